//! Inline assembly: the Solidity names that it reads and writes, and the markers around it.
//!
//! While a function is lowered for the exposure analysis, a block does not work directly on the
//! variables that refer to memory. It takes the address of each at its start, and writes back those
//! that it assigns at its end. So the analysis sees every place where a reference becomes a plain
//! word, or a plain word becomes a reference.

use std::cell::Cell;

use ferrosol_ir::{
    Content, Extent, Inst, Marker, Notes, Op, Opcode, Shape, Value, Values, Variable,
};
use ferrosol_sema::hir::yul::{self, Assembly, Callee, SolidityRef, Suffix};
use ferrosol_sema::hir::{LocalId, VariableKind};
use ferrosol_sema::ty::{DataLocation, Ty, TyKind};
use indexmap::IndexMap;

use crate::LateBoundSymbol;
use crate::body::Lowerer;
use crate::emitter::Emitter;
use crate::local_uses::find_locals;
use crate::routines::{Coder, refers_to_memory};
use crate::yul::{YulHost, reaches_from_fixed_address};

impl<'a> Lowerer<'_, 'a> {
    pub(crate) fn lower_assembly(&self, assembly: &Assembly<'a>) {
        // The references to memory that the block names, each with whether it assigns them.
        let mut references = IndexMap::new();
        if self.context.is_provisional {
            find_locals(assembly.code.statements, &mut references);
            references.retain(|&id, _| refers_to_memory(self.frame.lvalue(id).ty));
        }

        let note = self.leave_note();
        self.leave_marker(Marker::Begin, &[]);
        let host = InlineHost {
            lowerer: self,
            addresses: references
                .keys()
                .map(|&id| (id, self.take_address(id)))
                .collect(),
            notes: Cell::default(),
        };
        self.lower_yul(&host, &assembly.code);
        let mut notes = host.notes.get();
        for (&id, &is_assigned) in &references {
            if is_assigned {
                self.write_back_address(id, host.addresses[&id]);
                notes |= Notes::UNMARKED;
            }
        }
        self.leave_marker(Marker::End, &[]);

        if assembly.marked_memory_safe {
            notes.remove(Notes::UNMARKED);
        }
        if let Some(inst) = note {
            self.builder().function.insts[inst].op = Op::Marker(Marker::Note(notes));
        }
    }

    /// Returns a new variable that holds the reference in a local as a plain word.
    fn take_address(&self, id: LocalId) -> Variable {
        let local = self.frame.lvalue(id);
        let marker = Op::Marker(Marker::AddressOf(self.shape(local.ty)));
        let address = self.op(marker, &self.load(&local, self.coder));
        self.declare(address)
    }

    /// Assigns the plain word in `address` to a local, as a reference.
    fn write_back_address(&self, id: LocalId, address: Variable) {
        let local = self.frame.lvalue(id);
        let marker = Op::Marker(Marker::ReferenceTo(self.shape(local.ty)));
        let reference = self.op(marker, &[self.get(address)]);
        self.store(&local, local.ty, &[reference]);
    }

    /// Emits the statements of a block, and defines its Yul functions.
    fn lower_yul(&self, host: &InlineHost<'_, 'a>, code: &yul::Code<'a>) {
        let registry = &self.shared.registry;
        let ids = code.functions.iter().map(|_| registry.reserve()).collect();
        let functions = crate::yul::lower(self, host, code, &ids);
        for (mut function, id) in functions.into_iter().zip(ids) {
            function.attributes.memory = self.memory.model;
            registry.define(id, function);
        }
    }

    /// Emits an empty note that can be filled in later, and returns its instruction if there is
    /// one. A block may never reach its end, so its note comes first.
    fn leave_note(&self) -> Option<Inst> {
        let inst = self.builder().function.insts.next_idx();
        self.leave_marker(Marker::Note(Notes::empty()), &[]);
        (inst < self.builder().function.insts.len()).then_some(inst)
    }

    /// Emits a marker for the exposure analysis, if that is going to see this code.
    pub(crate) fn leave_marker(&self, marker: Marker, args: &[Value]) {
        if self.context.is_provisional {
            self.effect(Op::Marker(marker), args);
        }
    }

    /// Describes the object that a reference of this type points to, for the exposure analysis.
    fn shape(&self, ty: Ty<'a>) -> Shape {
        let content_of = |part: Ty<'a>| match self.bare(part) {
            part if !part.is_value_type() || refers_to_memory(part) => Content::References,
            part if self.fills_word(part) => Content::Plain,
            _ => Content::Narrow,
        };
        let fixed = |words: usize| Extent::Fixed(words.try_into().unwrap_or(u16::MAX));
        let (extent, content) = match *ty {
            TyKind::Bytes(DataLocation::Memory) | TyKind::String(DataLocation::Memory) => {
                (Extent::Bytes, Content::Plain)
            }
            TyKind::Array {
                element,
                length,
                location: DataLocation::Memory,
            } => (
                length.map_or(Extent::Words, |length| fixed(length.saturating_to())),
                content_of(element),
            ),
            TyKind::Struct(id, DataLocation::Memory) => {
                let content = self
                    .field_types(id)
                    .map(content_of)
                    .max()
                    .unwrap_or(Content::Plain);
                (fixed(self.field_types(id).len()), content)
            }
            // No access to anything else is allowed.
            _ => (Extent::Fixed(0), Content::References),
        };
        Shape { extent, content }
    }
}

/// The surroundings of one block of inline assembly.
struct InlineHost<'i, 'a> {
    lowerer: &'i Lowerer<'i, 'a>,
    /// The variable that stands for each reference to memory while the block runs.
    addresses: IndexMap<LocalId, Variable>,
    /// What the opcodes so far imply about the block, unless it is marked `memory-safe`.
    notes: Cell<Notes>,
}

impl InlineHost<'_, '_> {
    /// Returns which word of a local variable a name stands for. The `.offset` of a storage
    /// reference is always zero, and has no word.
    fn word_of(&self, id: LocalId, suffix: Option<Suffix>) -> Option<usize> {
        let is_second = matches!(suffix, Some(Suffix::Length | Suffix::Selector));
        let is_always_zero =
            suffix == Some(Suffix::Offset) && self.lowerer.frame.lvalue(id).ty.is_in_storage();
        (!is_always_zero).then_some(usize::from(is_second))
    }
}

impl<'a> YulHost<'a> for InlineHost<'_, 'a> {
    fn read(&self, emitter: &Emitter, name: SolidityRef) -> Value {
        let lowerer = self.lowerer;
        match name {
            SolidityRef::Local(id, _) if let Some(&address) = self.addresses.get(&id) => {
                emitter.get(address)
            }
            SolidityRef::Local(id, suffix) => match self.word_of(id, suffix) {
                Some(index) => lowerer.load(&lowerer.frame.lvalue(id), lowerer.coder)[index],
                None => emitter.value(0),
            },
            SolidityRef::Library(id) => emitter.op(
                Op::LinkSymbol(lowerer.shared.registry.symbol(LateBoundSymbol::Library(id))),
                &[],
            ),
            SolidityRef::Variable(id, _)
                if lowerer.declarations.variables[id].kind == VariableKind::Constant =>
            {
                let lowerer = Lowerer::new(
                    lowerer.code.with_emitter(emitter),
                    lowerer.context,
                    lowerer.frame,
                );
                lowerer.load(&lowerer.variable(id), Coder::CALLDATA)[0]
            }
            SolidityRef::Variable(id, Some(Suffix::Slot)) => {
                emitter.value(lowerer.context.positions[&id].slot)
            }
            SolidityRef::Variable(id, _) => emitter.value(lowerer.context.positions[&id].offset),
        }
    }

    fn write(&self, emitter: &Emitter, name: SolidityRef, value: Value) {
        let SolidityRef::Local(id, suffix) = name else {
            unreachable!("assembly assigns only to local variables")
        };
        if let Some(&address) = self.addresses.get(&id) {
            return emitter.set(address, value);
        }
        let lvalue = self.lowerer.frame.lvalue(id);
        let mut words = self.lowerer.load(&lvalue, self.lowerer.coder);
        if let Some(index) = self.word_of(id, suffix) {
            words[index] = value;
        }
        self.lowerer.store(&lvalue, lvalue.ty, &words);
    }

    fn follows_source(&self) -> bool {
        self.lowerer.shared.options.follows_source
    }

    fn start_function(&self, emitter: &Emitter) {
        if self.lowerer.context.is_provisional {
            emitter.effect(Op::Marker(Marker::YulFunction), &[]);
        }
    }

    fn note_opcode(&self, emitter: &Emitter, opcode: Opcode, arguments: &[Value]) {
        let mut notes = self.notes.get();
        if !opcode.memory_ranges().is_empty() {
            notes |= Notes::UNMARKED;
        }
        if reaches_from_fixed_address(
            &emitter.builder().function,
            opcode,
            arguments,
            Op::HEAP_BASE,
        ) {
            notes |= Notes::FIXED_ADDRESS;
        }
        self.notes.set(notes);
    }

    fn emit_builtin(&self, _: &Emitter, _: Callee<'a>, _: &[Value]) -> Values {
        unreachable!("inline assembly has no built-ins but opcodes")
    }
}
