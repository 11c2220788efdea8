//! Emits guards and reverts, with the source locations by which stack traces find them.
//!
//! [`crate::traces`] states the rules that the choices here follow.

use ferrosol_ir::{Failure, InstData, Opcode};

use super::Scheduler;
use crate::asm::{BlockRole, Exit, Instr, Label};
use crate::bytecode::SourceMapEntry;
use crate::traces;

impl Scheduler<'_> {
    /// Emits a jump to the code of `failure` that is taken unless the top of the stack is zero.
    pub(super) fn emit_guard(&mut self, failure: Failure, guard: &InstData) {
        let function = self.plan.function;
        let location = self.location;
        let target = self.failure_block(failure);

        // Hardhat recognizes bad arguments by the calldata. Their checks need no span, and so can
        // be shared. It recognizes a call to an account without code by `EXTCODESIZE ISZERO` being
        // the last code that has a span, so that jump must have none.
        let checks_arguments = function.attributes.is_entry_point && location.span == function.span;
        if failure == Failure::Empty && (checks_arguments || traces::is_code_check(function, guard))
        {
            self.location = SourceMapEntry::NONE;
        }
        self.emit(Instr::PushLabel(target));
        self.emit(Instr::Op(Opcode::JumpI));
        self.location = location;
    }

    /// Ends the block with a jump to the code of `failure`.
    pub(super) fn emit_fail(&mut self, failure: Failure) {
        let target = self.failure_block(failure);
        self.set_exit(Exit::Goto(target));
        if self.code.blocks[target].origin.span.is_none() {
            self.set_role(BlockRole::Failure);
        }
    }

    /// Emits `REVERT`, and allows it to be shared if no stack trace depends on its span.
    pub(super) fn emit_revert(&mut self, revert: &InstData) {
        let plan = self.plan;
        let can_be_shared = plan.options.optimize
            && (!plan.options.is_traced || traces::raises_custom_error(plan.function, revert));
        if can_be_shared {
            self.set_exit(Exit::None);
            self.set_role(BlockRole::Failure);
            // Hardhat gives no trace for a `REVERT` in a modifier unless a frame is open, and there
            // may be none.
            if self.location.modifier_depth > 0 {
                self.location = SourceMapEntry::NONE;
            }
        }
        self.emit(Instr::Op(Opcode::Revert));
    }

    fn failure_block(&mut self, failure: Failure) -> Label {
        self.failures
            .get_or_create(self.code, failure, self.location, self.plan.options)
    }
}
