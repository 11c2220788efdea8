//! Guards and reverts, with the origins by which stack traces find them. See [`crate::traces`].

use ferrosol_ir::{Failure, InstData, Opcode};

use super::Walker;
use crate::asm::{Exit, Instr, Role};
use crate::{MapEntry, traces};

impl Walker<'_> {
    pub(super) fn guard(&mut self, failure: Failure, inst: &InstData) {
        let origin = self.origin;
        let target = self
            .failures
            .block(self.code, failure, origin, self.plan.options);
        // Hardhat knows a call to an account without code by `EXTCODESIZE ISZERO` being the last that has a span.
        // It knows bad arguments by the call's data, so their checks need no span, and can be shared.
        let checks_arguments =
            self.plan.function.attributes.is_entry_point && origin.span == self.plan.function.span;
        if failure == Failure::Empty
            && (checks_arguments || traces::is_code_check(self.plan.function, inst))
        {
            self.origin = MapEntry::NONE;
        }
        self.emit(Instr::PushLabel(target));
        self.emit(Instr::Op(Opcode::JumpI));
        self.origin = origin;
    }

    pub(super) fn fail(&mut self, failure: Failure) {
        let target = self
            .failures
            .block(self.code, failure, self.origin, self.plan.options);
        self.end_with(Exit::Goto(target));
        if self.code.blocks[target].origin.span.is_none() {
            self.code.blocks[self.label].role = Role::Failure;
        }
    }

    pub(super) fn revert(&mut self, inst: &InstData) {
        let options = self.plan.options;
        if options.optimize
            && (!options.is_traced || traces::raises_custom_error(self.plan.function, inst))
        {
            self.end_with(Exit::None);
            self.code.blocks[self.label].role = Role::Failure;
            // Hardhat gives no trace for a `REVERT` in a modifier unless there is a frame, and there may be none.
            if self.origin.modifier_depth > 0 {
                self.origin = MapEntry::NONE;
            }
        }
        self.emit(Instr::Op(Opcode::Revert));
    }
}
