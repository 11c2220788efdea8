//! Keeps a pass from enlarging the frames of a recursion.
//!
//! Each value that is live across a recursive call takes a word of the stack at every level. Lowering keeps only the
//! source's live variables there, and the back end adds only the return address. So the recursion gets as deep as the
//! source allows, provided that no pass adds to those values.
//!
//! Many passes could: whatever reuses a value, moves it out of a loop, or rewrites an expression in terms of earlier
//! ones. None of them is trusted not to. The frames are measured before and after each, and the pass is undone if one has grown.

use ferrosol_ir::{Block, Cfg, Function, Op, Site, Value, liveness};
use ferrosol_source::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{dead_code, tidy};
use crate::body::{Body, Context};

/// A call in the source. The copies that unrolling makes of a call all have the same one.
type CallSite = (Op, Span, Site);

/// Runs an optional pass unless it would keep more values across a call that may recurse.
pub(crate) fn run_without_growth(
    pass: fn(&mut Body, &Context),
    body: &mut Body,
    context: &Context,
) {
    let original = body.clone();
    pass(body, context);

    let before = frame_sizes(&original.function, context);
    let after = frame_sizes(&body.function, context);
    let has_grown = after
        .iter()
        .any(|(site, size)| before.get(site).is_some_and(|old_size| size > old_size));
    if has_grown {
        // The pass may have been what brings the list of calls up to date, so the old list is not to be trusted.
        *body = Body {
            calls: None,
            ..original
        };
    }
}

/// The most values that are live across each recursive call.
fn frame_sizes(function: &Function, context: &Context) -> FxHashMap<CallSite, usize> {
    // Passes leave their dead code to later ones, and its operands must not count.
    let mut cleaned = Body::new(function.clone());
    tidy::run(&mut cleaned, context);
    dead_code::run(&mut cleaned, context);
    let function = &cleaned.function;

    let cfg = Cfg::new(function);
    let return_address = function.values.next_idx();
    let is_free = |value: Value| value == return_address || function.is_constant(value);
    let live_in = liveness::live_in(function, &cfg, return_address, is_free);
    let has_recursive_call = |&block: &Block| {
        function
            .block_insts(block)
            .any(|inst| context.may_recurse(inst.op))
    };

    let mut sizes = FxHashMap::default();
    for block in cfg.order.iter().copied().filter(has_recursive_call) {
        let terminator = &function.blocks[block].terminator;
        let mut live: FxHashSet<Value> =
            terminator.uses().filter(|&value| !is_free(value)).collect();
        for edge in terminator.edges() {
            live.extend(&live_in[edge.target]);
        }
        for inst in function.block_insts(block).rev() {
            for result in inst.results.iter() {
                live.remove(&result);
            }
            if context.may_recurse(inst.op) {
                let size = sizes
                    .entry((inst.op, inst.origin.span, inst.origin.site))
                    .or_insert(0);
                *size = live.len().max(*size);
            }
            live.extend(inst.args.iter().copied().filter(|&arg| !is_free(arg)));
        }
    }
    sizes
}
