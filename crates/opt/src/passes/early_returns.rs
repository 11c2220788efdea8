//! Tail duplication of returns: replaces a jump to a block that only returns by the return itself.
//! Users know the pass as `early-returns`.
//!
//! The back end then shuffles the stack once for the return, and not also for the jump.

use ferrosol_ir::Terminator;

use super::edit::translate_through_edge;
use super::simplify_cfg;
use crate::body::{AnalyzedBody, PassContext};

/// Copies each bare return into the blocks that jump to it.
pub(crate) fn run(body: &mut AnalyzedBody, context: &PassContext) {
    let function = &mut body.function;
    let mut is_changed = false;
    for block in function.blocks.indices() {
        let Terminator::Jump(edge) = &function.blocks[block].terminator else {
            continue;
        };
        let target = &function.blocks[edge.target];
        let Terminator::Return(values) = &target.terminator else {
            continue;
        };
        if !target.insts.is_empty() {
            continue;
        }

        let values = values
            .iter()
            .map(|&value| translate_through_edge(value, edge, target))
            .collect();
        let origin = target.origin;
        function.blocks[block].terminator = Terminator::Return(values);
        function.blocks[block].origin = origin;
        is_changed = true;
    }
    if is_changed {
        simplify_cfg::run(body, context);
    }
}
