//! Returns in place of jumping to a block that only returns. The stack is then put in order once, and not twice.

use ferrosol_ir::{Terminator, Value};

use super::tidy;
use crate::body::{Body, Context};

pub(crate) fn run(body: &mut Body, context: &Context) {
    let function = &mut body.function;
    let mut is_changed = false;
    for block in function.blocks.indices() {
        let Terminator::Jump(edge) = &function.blocks[block].terminator else {
            continue;
        };
        let target = &function.blocks[edge.target];
        let (Terminator::Return(values), []) = (&target.terminator, &target.insts[..]) else {
            continue;
        };
        let passed = |&value: &Value| {
            target
                .params
                .iter()
                .position(|&parameter| parameter == value)
                .map_or(value, |index| edge.args[index])
        };
        let terminator = Terminator::Return(values.iter().map(passed).collect());
        let origin = target.origin;
        (
            function.blocks[block].terminator,
            function.blocks[block].origin,
            is_changed,
        ) = (terminator, origin, true);
    }
    if is_changed {
        tidy::run(body, context);
    }
}
