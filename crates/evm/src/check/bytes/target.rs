//! Runs the final bytes on terms.

use ferrosol_ir::{BlobId, Opcode};
use ferrosol_target::Instruction;

use super::LinkedObject;
use super::image::CodeImage;
use super::stack::{Access, OpenStack};
use crate::check::terms::{StackTerm, StackTermTable, StackTerms};
use crate::check::{CheckResult, require};

/// The bytes are taken to be in an endless loop after so many steps without an event, for each
/// byte of code. It is more than one because outlined routines are shared.
const MAX_SILENT_STEPS_PER_BYTE: usize = 4;

/// A step of the bytes that the stack code must match.
#[derive(Clone)]
pub(super) enum TargetEvent {
    Access(Access),
    /// The state is left as it is when the branch is not taken.
    Branch {
        condition: StackTerm,
        then: usize,
    },
    /// A jump to a word that is not a constant.
    ComputedJump(StackTerm),
    Verbatim(BlobId),
}

#[derive(Clone)]
pub(super) struct TargetState {
    /// The address of the next instruction.
    pub address: usize,
    pub stack: OpenStack,
    /// Whether any instruction has run.
    pub has_moved: bool,
    /// The second half of a joined branch, which is to be matched before any instruction runs.
    pub pending: Option<TargetEvent>,
    /// The instructions that have run since the last event.
    silent_steps: usize,
}

impl TargetState {
    pub(super) fn at(address: usize) -> TargetState {
        TargetState {
            address,
            stack: OpenStack::default(),
            has_moved: false,
            pending: None,
            silent_steps: 0,
        }
    }

    /// Runs up to the next event, and through it.
    pub(super) fn run(
        &mut self,
        object: &LinkedObject,
        image: &CodeImage,
        terms: &mut StackTermTable,
    ) -> CheckResult<TargetEvent> {
        loop {
            if let Some(event) = self.step(object, image, terms)? {
                self.silent_steps = 0;
                return Ok(event);
            }
        }
    }

    /// Runs one instruction.
    pub(super) fn step(
        &mut self,
        object: &LinkedObject,
        image: &CodeImage,
        terms: &mut StackTermTable,
    ) -> CheckResult<Option<TargetEvent>> {
        if let Some(event) = self.pending.take() {
            return Ok(Some(event));
        }
        self.has_moved = true;
        self.silent_steps += 1;
        let max_steps = MAX_SILENT_STEPS_PER_BYTE * image.size();
        require(self.silent_steps <= max_steps, "it loops for ever")?;

        let address = self.address;
        let Some(instruction) = image.instruction_at(address) else {
            let blob = object.placement.verbatim.get(&address);
            let &blob = blob.ok_or("it runs out of the code")?;
            self.address += object.inputs.blobs[blob].len();
            return Ok(Some(TargetEvent::Verbatim(blob)));
        };
        self.address += instruction.size();

        match instruction {
            Instruction::Push { width, value } => {
                let exists = width > 0 || object.evm_version.has_push0();
                require(exists, "the EVM version has no PUSH0")?;
                self.stack.push(match image.placeholders.get(&address) {
                    Some(&placeholder) => terms.apply(placeholder, StackTerms::new(), 0),
                    None => terms.constant(value),
                });
            }
            Instruction::Dup(n) => self.stack.dup(n, terms),
            Instruction::Swap(n) => self.stack.swap(n, terms),
            Instruction::Op(Opcode::Jump) => {
                let target = self.stack.pop(terms);
                match terms.as_constant(target) {
                    Some(word) => self.address = image.jump_destination(word)?,
                    None => return Ok(Some(TargetEvent::ComputedJump(target))),
                }
            }
            Instruction::Op(Opcode::JumpI) => {
                let target = self.stack.pop(terms);
                let word = terms.as_constant(target);
                let then = image.jump_destination(word.ok_or("a branch has no fixed target")?)?;
                let condition = self.stack.pop(terms);
                return Ok(Some(TargetEvent::Branch { condition, then }));
            }
            Instruction::Op(opcode) => {
                // An opcode that is not pure is matched by the same one in the stack code.
                let may_run = object.evm_version.has(opcode) || !opcode.effects().is_pure();
                require(may_run, "the EVM version lacks an opcode")?;
                return Ok(self.stack.execute(opcode, terms).map(TargetEvent::Access));
            }
            Instruction::Unknown(_) => return Err("it runs a byte that is no opcode"),
        }
        Ok(None)
    }
}
