//! Improves the stack code, and puts its blocks in order.

mod order;
mod outline;
mod peephole;
mod sharing;

use oxc_index::{IndexVec, index_vec};

use crate::Options;
use crate::asm::{Code, Exit, Label};

/// The most empty blocks that a jump is led past.
const MOST_SKIPS: usize = 8;

/// Gives the reachable blocks in their final order.
pub(crate) fn run(code: &mut Code, options: &Options) -> Vec<Label> {
    if options.optimize {
        join_blocks(code);
    }
    code.blocks.iter_mut().for_each(if options.optimize { peephole::run } else { peephole::drop_idle_marks });
    if options.optimize {
        code.blocks.iter_mut().for_each(peephole::drop_negation);
        skip_empty_blocks(code);
        sharing::merge_equal_blocks(code);
        sharing::merge_tails(code, options);
        outline::run(code, options);
    }
    skip_empty_blocks(code);
    order::run(code, options)
}

/// Joins each block to the one jump that leads to it, so that the peephole sees across.
fn join_blocks(code: &mut Code) {
    let labels = reachable(code);
    let mut mentions = index_vec![0_u32; code.blocks.len()];
    labels.iter().flat_map(|&label| code.successors(label)).for_each(|label| mentions[label] += 1);
    for label in labels {
        while let Exit::Goto(next) = code.blocks[label].exit
            && mentions[next] == 1
            && next.index() >= code.entries.len()
            && next != label
        {
            let block = &mut code.blocks[next];
            let (items, exit, origin) =
                (std::mem::take(&mut block.items), std::mem::replace(&mut block.exit, Exit::None), block.origin);
            let block = &mut code.blocks[label];
            block.items.extend(items);
            (block.exit, block.origin) = (exit, origin);
        }
    }
}

fn skip_empty_blocks(code: &mut Code) {
    let onward = |&label: &Label| {
        if let (Exit::Goto(next), []) = (code.blocks[label].exit, &code.blocks[label].items[..]) {
            Some(next)
        } else {
            None
        }
    };
    let last = |label| std::iter::successors(Some(label), onward).take(MOST_SKIPS).last().unwrap_or(label);
    let targets: IndexVec<Label, Label> = code.blocks.indices().map(last).collect();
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
