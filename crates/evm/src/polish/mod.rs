//! Improves the stack code, and puts its blocks in order.

mod order;
mod peephole;
mod sharing;

use oxc_index::{IndexVec, index_vec};

use crate::Options;
use crate::asm::{Code, Exit, Label};

/// The most empty blocks that a jump is led past.
const MOST_SKIPS: usize = 8;

/// Gives the reachable blocks in their final order.
pub(crate) fn run(code: &mut Code, options: &Options) -> Vec<Label> {
    code.blocks.iter_mut().for_each(if options.optimize { peephole::run } else { peephole::drop_idle_marks });
    if options.optimize {
        code.blocks.iter_mut().for_each(peephole::drop_negation);
        skip_empty_blocks(code);
        sharing::merge_equal_blocks(code);
        sharing::merge_tails(code, options);
        skip_empty_blocks(code);
    }
    order::run(code, options)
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
    code.blocks.iter_mut().for_each(|block| block.map_labels(|label| targets[label]));
}

/// The blocks that the start reaches, in the order of their labels.
fn reachable(code: &Code) -> Vec<Label> {
    let mut seen = index_vec![false; code.blocks.len()];
    let mut pending = vec![Code::START];
    while let Some(label) = pending.pop() {
        if !std::mem::replace(&mut seen[label], true) {
            pending.extend(code.blocks[label].pushed().chain(code.blocks[label].exit.targets()));
        }
    }
    seen.indices().filter(|&label| seen[label]).collect()
}
