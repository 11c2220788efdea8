//! Keeps a pass from enlarging the stack frames of a recursion.
//!
//! Each value that is live across a recursive call takes a word of the stack at every level.
//! Lowering keeps only the source's live variables there, and the back end adds only the return
//! address. So the recursion gets as deep as the source allows, provided that no pass adds to those
//! values.
//!
//! Many passes could: any that reuses a value, moves it out of a loop, or rewrites an expression in
//! terms of earlier ones. So the frames are measured before and after each optional pass, and the
//! pass is undone if one has grown.

use ferrosol_ir::{Cfg, Function, Op, Site, Value, liveness};
use ferrosol_source::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::body::{AnalyzedBody, PassContext};
use crate::passes::{dead_code_elimination, simplify_cfg};

/// Identifies a call in the source. The copies that unrolling makes of a call all have the same
/// one.
#[derive(PartialEq, Eq, Hash)]
struct SourceCall {
    op: Op,
    span: Span,
    site: Site,
}

/// Runs a pass, and undoes it if it keeps more values across a call that may recurse.
pub(super) fn run_without_growth(
    pass: fn(&mut AnalyzedBody, &PassContext),
    body: &mut AnalyzedBody,
    context: &PassContext,
) {
    let original = body.clone();
    pass(body, context);

    let before = measure_frames(&original.function, context);
    let after = measure_frames(&body.function, context);
    let has_grown = after
        .iter()
        .any(|(call, size)| before.get(call).is_some_and(|old_size| size > old_size));
    if has_grown {
        // The pass may be the one that updates the facts about calls, so the old ones may be wrong.
        *body = AnalyzedBody {
            calls: None,
            ..original
        };
    }
}

/// The most values that are live across each call that may recurse.
fn measure_frames(function: &Function, context: &PassContext) -> FxHashMap<SourceCall, usize> {
    // Passes leave their dead code to later ones, and its operands must not count.
    let mut cleaned = AnalyzedBody::new(function.clone());
    simplify_cfg::run(&mut cleaned, context);
    dead_code_elimination::run(&mut cleaned, context);
    let function = &cleaned.function;

    let cfg = Cfg::new(function);
    let return_address = function.values.next_idx();
    let is_ignored = |value: Value| value == return_address || function.is_constant(value);
    let live_in = liveness::live_in(function, &cfg, return_address, is_ignored);

    let mut sizes = FxHashMap::default();
    for &block in &cfg.reverse_postorder {
        if !function
            .block_insts(block)
            .any(|inst| context.may_recurse(inst.op))
        {
            continue;
        }
        let terminator = &function.blocks[block].terminator;
        let mut live: FxHashSet<Value> = terminator
            .uses()
            .filter(|&value| !is_ignored(value))
            .collect();
        for edge in terminator.edges() {
            live.extend(&live_in[edge.target]);
        }

        for inst in function.block_insts(block).rev() {
            for result in inst.results.iter() {
                live.remove(&result);
            }
            if context.may_recurse(inst.op) {
                let call = SourceCall {
                    op: inst.op,
                    span: inst.origin.span,
                    site: inst.origin.site,
                };
                let size = sizes.entry(call).or_insert(0);
                *size = live.len().max(*size);
            }
            live.extend(inst.args.iter().copied().filter(|&arg| !is_ignored(arg)));
        }
    }
    sizes
}
