//! The code of the reverts that need no operands, and so accept any stack.
//!
//! An object has one copy of each, without a span, and a stack trace names the jump that leads
//! there. Only a bare revert, which the source asks for without data, gets a copy for each site.
//! Without a span, Hardhat would take it for one of the compiler's own checks.

use ferrosol_ir::{Failure, Opcode};
use rustc_hash::FxHashMap;

use crate::Options;
use crate::asm::{Exit, Instr, Label, StackCode};
use crate::bytecode::SourceMapEntry;

/// `revert(0, 0)`.
const REVERT_WITHOUT_DATA: &[Instr] = &[Instr::Push(0), Instr::Push(0), Instr::Op(Opcode::Revert)];

/// Copies the return data to address 0, and reverts with it.
const REVERT_WITH_RETURN_DATA: &[Instr] = &[
    Instr::Op(Opcode::ReturnDataSize),
    Instr::Push(0),
    Instr::Push(0),
    Instr::Op(Opcode::ReturnDataCopy),
    Instr::Op(Opcode::ReturnDataSize),
    Instr::Push(0),
    Instr::Op(Opcode::Revert),
];

/// Reverts with `Panic(code)`, where the code is on top of the stack. The selector is stored as a
/// word at address 0, so the 36 bytes of data start at address 28.
const REVERT_WITH_PANIC: &[Instr] = &[
    Instr::Push(32),
    Instr::Op(Opcode::MStore),
    Instr::Push(Failure::PANIC_SELECTOR),
    Instr::Push(0),
    Instr::Op(Opcode::MStore),
    Instr::Push(36),
    Instr::Push(28),
    Instr::Op(Opcode::Revert),
];

/// The blocks of revert code that an object has so far.
#[derive(Default)]
pub(crate) struct FailureBlocks {
    shared: FxHashMap<Failure, Label>,
    /// The block with [`REVERT_WITH_PANIC`], which the blocks of all panics go on to.
    panic_tail: Option<Label>,
    by_label: FxHashMap<Label, Failure>,
}

impl FailureBlocks {
    /// The block that raises `failure` for a site at `origin`.
    pub(crate) fn get_or_create(
        &mut self,
        code: &mut StackCode,
        failure: Failure,
        origin: SourceMapEntry,
        options: &Options,
    ) -> Label {
        if failure == Failure::Bare && options.is_traced {
            return self.create(code, failure, origin);
        }
        if let Some(&label) = self.shared.get(&failure) {
            return label;
        }
        let label = self.create(code, failure, SourceMapEntry::NONE);
        self.shared.insert(failure, label);
        label
    }

    fn create(&mut self, code: &mut StackCode, failure: Failure, origin: SourceMapEntry) -> Label {
        let label = match failure {
            Failure::Empty | Failure::Bare => {
                code.new_cold_block(REVERT_WITHOUT_DATA, Exit::None, origin)
            }
            Failure::Bubble => code.new_cold_block(REVERT_WITH_RETURN_DATA, Exit::None, origin),
            Failure::Panic(panic_code) => {
                let tail = *self.panic_tail.get_or_insert_with(|| {
                    code.new_cold_block(REVERT_WITH_PANIC, Exit::None, SourceMapEntry::NONE)
                });
                code.new_cold_block(&[Instr::Push(panic_code.into())], Exit::Goto(tail), origin)
            }
        };
        self.by_label.insert(label, failure);
        label
    }

    /// Forgets the blocks from `first` on, which the scheduler is discarding.
    pub(crate) fn forget_from(&mut self, first: Label) {
        self.shared.retain(|_, label| *label < first);
        self.panic_tail.take_if(|label| *label >= first);
        self.by_label.retain(|label, _| *label < first);
    }

    /// The failure that each block raises.
    pub(crate) fn by_label(&self) -> &FxHashMap<Label, Failure> {
        &self.by_label
    }
}
