//! The late passes, which improve the stack code and put its blocks in order.
//!
//! They run after the scheduler and know nothing of IR values. All code gets the cheapest shifts and
//! masks, and jump threading. Optimized code also gets a peephole optimizer, joined selector guards,
//! tail merging, tail duplication, outlining, inverted guards and block layout. Unoptimized code
//! gets a plain layout, and probes and shared immutables for coverage tools. Timings call this step
//! `polish`.

mod attribution;
mod bit_fields;
mod block_layout;
mod coverage;
mod jumps;
mod negated_guards;
mod outline;
mod peephole;
mod selector_guards;
mod shared_immutables;
mod tail_duplication;
mod tail_merging;

use crate::Options;
use crate::asm::{Label, StackCode};

/// Runs the passes, and returns the reachable blocks in their final order.
pub(crate) fn run(code: &mut StackCode, options: &Options) -> Vec<Label> {
    if options.optimize {
        run_optimized(code, options)
    } else {
        run_unoptimized(code, options)
    }
}

fn run_optimized(code: &mut StackCode, options: &Options) -> Vec<Label> {
    if options.is_traced {
        attribution::open_frames(code);
    }

    jumps::join_blocks(code);
    for block in &mut code.blocks {
        peephole::run(block);
    }
    bit_fields::run(code, options);
    jumps::thread_jumps(code);
    selector_guards::run(code, options);

    // This clears the blocks' roles, so that more empty blocks can be skipped.
    let span_policies = attribution::prepare_for_sharing(code);
    jumps::thread_jumps(code);
    tail_merging::merge_equal_blocks(code, &span_policies, options);
    tail_merging::merge_tails(code, &span_policies, options);
    attribution::mark_reason_jumps(code);

    jumps::duplicate_stops(code);
    tail_duplication::run(code, options);
    outline::run(code, options);
    negated_guards::run(code, options);
    jumps::thread_jumps(code);
    block_layout::order_blocks(code, options)
}

fn run_unoptimized(code: &mut StackCode, options: &Options) -> Vec<Label> {
    bit_fields::run(code, options);
    jumps::thread_jumps(code);
    let order = block_layout::order_blocks(code, options);
    if options.is_traced {
        let order = coverage::place_probes(code, &order);
        shared_immutables::run(code, order)
    } else {
        order
    }
}
