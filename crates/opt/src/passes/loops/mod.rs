//! The loop passes, and the driver that applies them to each loop of a function, innermost first.
//!
//! | Name for users  | Transformations                                 |
//! |-----------------|-------------------------------------------------|
//! | `hoist`         | Loop rotation, [`licm`], [`scalar_promotion`]   |
//! | `unroll`        | Full unrolling ([`unroll()`]), [`partial_unroll`] |
//! | `step-pointers` | [`strength_reduction`]                          |
//!
//! Needs: no unreachable block holds code. The passes handle only loops with one entry edge and one
//! back edge (see [`NaturalLoop`]). They leave folding and dead code to the passes that follow.

mod elements;
mod induction;
mod licm;
mod natural_loop;
mod partial_unroll;
mod peel;
mod scalar_promotion;
mod strength_reduction;
mod trend;
mod unroll;

use ferrosol_ir::tuning::passes::loops::MAX_LOOPS_PER_FUNCTION;
use ferrosol_ir::{Cfg, Function};

use self::natural_loop::NaturalLoop;
pub(super) use self::peel::peel;
pub(super) use self::trend::Trend;
use crate::body::{AnalyzedBody, PassContext};

/// Whether the description of a loop still fits the function after a transformation.
#[derive(PartialEq)]
enum LoopShape {
    Preserved,
    /// Blocks or edges have changed, so the loop has to be analyzed again.
    Changed,
}

/// A transformation of one loop.
type LoopTransform = fn(&mut AnalyzedBody, &mut NaturalLoop, &PassContext) -> LoopShape;

/// Whether a function has a loop.
pub(crate) fn has_loop(function: &Function) -> bool {
    if function.blocks.len() == 1 {
        return false;
    }
    let cfg = Cfg::new(function);
    let mut blocks = cfg.reverse_postorder.iter();
    blocks.any(|&block| cfg.is_loop_header(block))
}

/// Moves invariant code in front of each loop, and stores to invariant slots behind it.
pub(crate) fn hoist(body: &mut AnalyzedBody, context: &PassContext) {
    let transforms = [
        licm::rotate_if_profitable,
        licm::run,
        scalar_promotion::peel_first_store,
        scalar_promotion::run,
    ];
    transform_loops(body, context, &transforms);
}

/// Replaces short loops with a constant trip count by copies of their bodies.
pub(crate) fn unroll(body: &mut AnalyzedBody, context: &PassContext) {
    transform_loops(body, context, &[unroll::run]);
}

/// Lets short loops of unknown length run several iterations for one test.
pub(crate) fn unroll_partially(body: &mut AnalyzedBody, context: &PassContext) {
    if partial_unroll::may_pay(&body.function, context) {
        transform_loops(body, context, &[partial_unroll::run]);
    }
}

/// Replaces loop counters by the pointers that they index.
pub(crate) fn reduce_strength(body: &mut AnalyzedBody, context: &PassContext) {
    transform_loops(body, context, &[strength_reduction::run]);
}

fn transform_loops(body: &mut AnalyzedBody, context: &PassContext, transforms: &[LoopTransform]) {
    let cfg = Cfg::new(&body.function);
    // In postorder, an inner header comes before the outer one. A loop is identified by its latch,
    // because rotation gives it another header.
    let headers = cfg
        .reverse_postorder
        .iter()
        .rev()
        .filter(|&&block| cfg.is_loop_header(block));
    let latches = headers.filter_map(|&header| cfg.predecessors(header).last());

    for &latch in latches.take(MAX_LOOPS_PER_FUNCTION) {
        let mut analyzed = None;
        for transform in transforms {
            if analyzed.is_none() {
                analyzed = NaturalLoop::around(&mut body.function, latch, context);
            }
            let Some(natural_loop) = &mut analyzed else {
                break;
            };
            if transform(body, natural_loop, context) == LoopShape::Changed {
                analyzed = None;
            }
        }
    }
}
