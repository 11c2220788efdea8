//! Improves the stack code, and puts its blocks in order.

mod attribution;
mod coverage;
mod order;
mod outline;
mod peephole;
mod sharing;

use ferrosol_ir::Opcode;
use oxc_index::{IndexVec, index_vec};

use self::attribution::Erasable;
use crate::Options;
use crate::asm::{Code, Exit, Instr, Item, Label, Role};

/// The most empty blocks that a jump is led past.
const MAX_SKIPS: usize = 8;

/// Gives the reachable blocks in their final order.
pub(crate) fn run(code: &mut Code, options: &Options) -> Vec<Label> {
    if !options.optimize {
        skip_empty_blocks(code);
        let order = order::run(code, options);
        return if options.is_traced {
            coverage::place_probes(code, &order)
        } else {
            order
        };
    }
    if options.is_traced {
        attribution::open_frames(code);
    }
    join_blocks(code);
    for block in &mut code.blocks {
        peephole::run(block);
        peephole::drop_negation(block);
    }
    skip_empty_blocks(code);
    let erasable = Erasable::prepare(code);
    skip_empty_blocks(code);
    sharing::merge_equal_blocks(code, &erasable);
    sharing::merge_tails(code, &erasable, options);
    attribution::mark_reasons(code);
    copy_stops(code);
    outline::run(code, options);
    skip_empty_blocks(code);
    order::run(code, options)
}

/// Joins each block to the one jump that leads to it, so that the peephole sees across.
fn join_blocks(code: &mut Code) {
    let labels = reachable(code);
    let mut mentions = index_vec![0_u32; code.blocks.len()];
    for label in labels.iter().flat_map(|&label| code.successors(label)) {
        mentions[label] += 1;
    }
    for label in labels {
        while let Exit::Goto(next) = code.blocks[label].exit
            && code.blocks[label].role == Role::Plain
            && mentions[next] == 1
            && code.blocks[next].landing.is_none()
            && next != label
        {
            let taken = code.blocks[next].split_off(0);
            code.blocks[next].exit = Exit::None;
            let block = &mut code.blocks[label];
            block.items.extend(taken.items);
            (block.exit, block.origin, block.role) = (taken.exit, taken.origin, taken.role);
        }
    }
}

/// Replaces each jump to a lone `STOP` by a `STOP`.
fn copy_stops(code: &mut Code) {
    for label in code.blocks.indices() {
        if let Exit::Goto(target) = code.blocks[label].exit
            && let [
                stop @ Item {
                    instr: Instr::Op(Opcode::Stop),
                    ..
                },
            ] = code.blocks[target].items[..]
        {
            code.blocks[label].items.push(stop);
            code.blocks[label].exit = Exit::None;
        }
    }
}

/// Leads jumps past empty blocks. Each way of a decision keeps its own, which runs only when that way is taken.
fn skip_empty_blocks(code: &mut Code) {
    let onward = |&label: &Label| {
        let block = &code.blocks[label];
        let names_failure =
            matches!(block.role, Role::Failure | Role::Reason) && !block.origin.span.is_none();
        // A debugger knows a function by the span at which a call lands.
        let is_landing = block
            .landing
            .is_some_and(|origin| !origin.span.range().is_empty());
        match block.exit {
            Exit::Goto(next) if block.items.is_empty() && !names_failure && !is_landing => {
                Some(next)
            }
            _ => None,
        }
    };
    let last = |label| {
        std::iter::successors(Some(label), onward)
            .take(MAX_SKIPS)
            .last()
            .unwrap_or(label)
    };
    let mut targets: IndexVec<Label, Label> = code.blocks.indices().map(last).collect();
    for block in code
        .blocks
        .iter()
        .filter(|block| block.role == Role::Decision)
    {
        for way in block.exit.targets() {
            targets[way] = way;
        }
    }
    code.map_labels(|label| targets[label]);
}

/// The blocks that the start reaches, in the order of their labels.
fn reachable(code: &Code) -> Vec<Label> {
    let mut seen = index_vec![false; code.blocks.len()];
    let mut pending = vec![Code::START];
    while let Some(label) = pending.pop() {
        if !std::mem::replace(&mut seen[label], true) {
            pending.extend(code.successors(label));
        }
    }
    seen.indices().filter(|&label| seen[label]).collect()
}
