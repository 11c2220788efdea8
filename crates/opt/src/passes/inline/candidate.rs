//! A call that may be inlined, and what the call itself costs.

use std::fmt;

use ferrosol_ir::tuning::passes::inline as tuning;
use ferrosol_ir::{FuncId, Function, Inlining, Inst};

use crate::analysis::size::{CALL_BYTES, CALL_GAS};
use crate::body::PassContext;
use crate::journal::Decision;

/// A call that may be inlined.
#[derive(Clone, Copy)]
pub(super) struct InlineCandidate<'f> {
    pub call: Inst,
    pub callee_id: FuncId,
    pub callee: &'f Function,
    /// The estimated size of the callee.
    pub bytes: f32,
}

impl InlineCandidate<'_> {
    /// Why every policy inlines the call, if it does.
    pub(super) fn reason_to_always_inline(&self) -> Option<&'static str> {
        if self.callee.attributes.inlining == Inlining::Always {
            Some("it is marked `@custom:inline always`")
        } else if self.bytes <= self.call_bytes() {
            Some("it is no larger than the call")
        } else {
            None
        }
    }

    /// The number of arguments and results that the call has to move on the stack.
    fn operand_count(&self) -> f32 {
        (self.callee.parameters().len() + self.callee.result_count) as f32
    }

    /// The estimated size of the call itself.
    pub(super) fn call_bytes(&self) -> f32 {
        let mut jump_bytes = CALL_BYTES;
        if !self.callee.can_return() {
            jump_bytes /= tuning::NO_RETURN_BYTES_DIVISOR;
        }
        jump_bytes + tuning::OPERAND_BYTES * self.operand_count()
    }

    /// The estimated gas of the call and the return.
    pub(super) fn call_gas(&self) -> f32 {
        let mut jump_gas = CALL_GAS;
        if !self.callee.can_return() {
            jump_gas /= tuning::NO_RETURN_GAS_DIVISOR;
        }
        jump_gas + tuning::OPERAND_GAS * self.operand_count()
    }

    /// Tells the journal, if there is one, why the call is inlined or not.
    pub(super) fn record_decision(
        &self,
        caller: &Function,
        context: &PassContext,
        is_inlined: bool,
        reason: fmt::Arguments,
    ) {
        // The compiler's own routines have no span. They would bury the user's functions.
        if self.callee.span.is_none() {
            return;
        }
        context.record_decision(is_inlined, || {
            let not = if is_inlined { "" } else { "not " };
            let text = format!("`{}` is {not}inlined: {reason}.", self.callee.name);
            Decision::new(caller, caller.insts[self.call].origin, "inlining", text)
        });
    }
}
