//! Runs the scheduler's stack code on terms. This gives each pseudo-instruction its meaning.

use ferrosol_ir::{BlobId, Data, Opcode, SymbolId, U256};
use smallvec::smallvec;

use super::stack::{Access, OpenStack};
use super::{LinkedObject, words};
use crate::asm::{Exit, Instr, Label};
use crate::check::CheckResult;
use crate::check::terms::{StackTerm, StackTermTable, StackTerms, SymbolicWord};

/// A step of the stack code that the bytes must match.
pub(super) enum SourceEvent {
    /// It has come to the start of a block.
    Arrival(Label),
    Access(Access),
    /// The state is left as it is when the branch is not taken.
    Branch {
        condition: StackTerm,
        then: Label,
    },
    /// A jump to a word that was on the stack from the start.
    Return(StackTerm),
    /// A jump through the table with this index.
    Table(u32),
    Verbatim(BlobId),
}

#[derive(Clone)]
pub(super) struct SourceState {
    label: Label,
    /// The index of the next instruction in the block.
    index: usize,
    /// Whether it has jumped to `label`, and has not reported that yet.
    is_arriving: bool,
    /// The stores of a `SetImmutable` that are still to come, with the next one last.
    pending_stores: Vec<StackTerms>,
    pub stack: OpenStack,
}

impl SourceState {
    pub(super) fn at(label: Label) -> SourceState {
        SourceState {
            label,
            index: 0,
            is_arriving: false,
            pending_stores: Vec::new(),
            stack: OpenStack::default(),
        }
    }

    pub(super) fn jump_to(&mut self, label: Label) {
        self.label = label;
        self.index = 0;
        self.is_arriving = true;
    }

    /// Runs up to the next event, and through it.
    pub(super) fn run(
        &mut self,
        object: &LinkedObject,
        terms: &mut StackTermTable,
    ) -> CheckResult<SourceEvent> {
        loop {
            if std::mem::take(&mut self.is_arriving) {
                return Ok(SourceEvent::Arrival(self.label));
            }
            if let Some(operands) = self.pending_stores.pop() {
                let opcode = Opcode::MStore;
                return Ok(SourceEvent::Access(Access { opcode, operands }));
            }

            let block = &object.reference.code.blocks[self.label];
            if let Some(item) = block.items.get(self.index) {
                self.index += 1;
                if let Some(event) = self.step(item.instr, object, terms)? {
                    return Ok(event);
                }
                continue;
            }
            match block.exit {
                Exit::None => return Err("the stack code ends without halting"),
                Exit::Goto(next) => self.jump_to(next),
                Exit::Branch { then, otherwise } => {
                    let condition = self.stack.pop(terms);
                    self.jump_to(otherwise);
                    return Ok(SourceEvent::Branch { condition, then });
                }
            }
        }
    }

    fn step(
        &mut self,
        instr: Instr,
        object: &LinkedObject,
        terms: &mut StackTermTable,
    ) -> CheckResult<Option<SourceEvent>> {
        match instr {
            Instr::Op(Opcode::Jump) => {
                let target = self.stack.pop(terms);
                match terms.as_label(target) {
                    Some(label) => self.jump_to(label),
                    None => return Ok(Some(SourceEvent::Return(target))),
                }
            }
            Instr::Op(Opcode::JumpI) => {
                let target = self.stack.pop(terms);
                let then = terms.as_label(target).ok_or("a guard has no label")?;
                let condition = self.stack.pop(terms);
                return Ok(Some(SourceEvent::Branch { condition, then }));
            }
            Instr::Op(opcode) => {
                return Ok(self.stack.execute(opcode, terms).map(SourceEvent::Access));
            }
            Instr::Dup(n) => self.stack.dup(n, terms),
            Instr::Swap(n) => self.stack.swap(n, terms),
            Instr::JumpTable(index) => return Ok(Some(SourceEvent::Table(index))),
            Instr::Verbatim(blob) if object.inputs.blobs[blob].is_empty() => {}
            Instr::Verbatim(blob) => return Ok(Some(SourceEvent::Verbatim(blob))),
            Instr::SetImmutable(symbol) => self.set_immutable(symbol, object, terms),
            Instr::Variable(_) => {}
            push => self.stack.push(pushed_term(push, object, terms)?),
        }
        Ok(None)
    }

    /// Queues a store to each placeholder of the immutable, in a copy of the embedded code.
    fn set_immutable(
        &mut self,
        symbol: SymbolId,
        object: &LinkedObject,
        terms: &mut StackTermTable,
    ) {
        let code = self.stack.pop(terms);
        let value = self.stack.pop(terms);
        for &id in &object.embedded_objects {
            for reference in &(object.inputs.embedded)(id).immutable_references {
                if reference.symbol == symbol {
                    let offset = terms.constant(U256::from(reference.offset));
                    let address = words::compute(Opcode::Add, smallvec![offset, code], terms);
                    self.pending_stores.push(smallvec![address, value]);
                }
            }
        }
        self.pending_stores.reverse();
    }
}

fn pushed_term(
    push: Instr,
    object: &LinkedObject,
    terms: &mut StackTermTable,
) -> CheckResult<StackTerm> {
    let spills = &object.reference.spills;
    let itself = Data::Object(object.id);
    let word = match push {
        Instr::Push(number) => U256::from(number),
        Instr::PushWord(index) => object.reference.code.words[index as usize],
        Instr::PushLabel(label) => return Ok(terms.intern(SymbolicWord::Address(label))),
        Instr::SpillSlot(function, slot) => U256::from(spills.slots[&function][&slot]),
        Instr::HeapStart(offset) => U256::from(spills.area.end) + U256::from(offset),
        Instr::DataOffset(data) if data == itself => U256::ZERO,
        Instr::DataSize(data) if data == itself => U256::from(object.bytecode.bytes.len()),
        Instr::DataOffset(data) => {
            let offset = object.placement.data.get(&data);
            U256::from(*offset.ok_or("embedded data is missing")?)
        }
        Instr::DataSize(data) => U256::from(object.inputs.content(data).len()),
        Instr::LinkSymbol(symbol)
            if let Some(address) = (object.inputs.library_address)(symbol) =>
        {
            U256::from_be_slice(&address)
        }
        Instr::LinkSymbol(_) | Instr::LoadImmutable(_) => {
            return Ok(terms.apply(push, StackTerms::new(), 0));
        }
        _ => return Err("the stack code has an instruction of flat code"),
    };
    Ok(terms.constant(word))
}
