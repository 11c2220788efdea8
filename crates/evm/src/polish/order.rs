//! Orders the blocks so that the dearest jumps become falls (Pettis and Hansen's chains), and so that
//! the blocks most often named get the short addresses.

use oxc_index::{IndexVec, index_vec};

use super::{peephole, reachable};
use crate::Options;
use crate::asm::{Code, Exit, Label};

/// The addresses that one byte holds.
const SHORT_ADDRESSES: usize = 256;

pub(super) fn run(code: &mut Code, options: &Options) -> Vec<Label> {
    let labels = reachable(code);
    let mut falls: Vec<(f32, Label, Label)> = Vec::new();
    for &label in &labels {
        let block = &code.blocks[label];
        let saved = |target: Label| {
            options.cost.price(
                4.0,
                12.0,
                block.frequency.min(code.blocks[target].frequency),
            )
        };
        match block.exit {
            Exit::None => {}
            Exit::Goto(target) => falls.push((
                options.cost.price(4.0, 12.0, block.frequency),
                label,
                target,
            )),
            // Either way on spares the second jump, and the conditional one costs the same whether taken or not.
            Exit::Branch { then, otherwise } => {
                let negation = if peephole::negates_freely(block) {
                    1.0
                } else {
                    options.cost.price(1.0, 3.0, block.frequency)
                };
                // It has two ways to fall, so a block that has only one comes first.
                let worth = 0.99 * saved(then).min(saved(otherwise));
                falls.extend([(worth, label, otherwise), (worth - negation, label, then)]);
            }
        }
    }
    if !options.optimize {
        // Coverage tools take a statement's first instruction in the code for its start, and the sense of a branch as given.
        falls.retain(|&(_, from, to)| {
            from < to && !matches!(code.blocks[from].exit, Exit::Branch { then, .. } if then == to)
        });
    }
    falls.sort_by(|a, b| b.0.total_cmp(&a.0));

    let mut next: IndexVec<Label, Option<Label>> = index_vec![None; code.blocks.len()];
    let mut is_fallen_into = index_vec![false; code.blocks.len()];
    // For the first and the last block of a chain, the other of the two.
    let mut other_end: IndexVec<Label, Label> = code.blocks.indices().collect();
    for (_, from, to) in falls {
        if next[from].is_none() && !is_fallen_into[to] && other_end[from] != to && to != Code::START
        {
            (next[from], is_fallen_into[to]) = (Some(to), true);
            let first = other_end[from];
            let last = other_end[to];
            (other_end[first], other_end[last]) = (last, first);
        }
    }
    let mut mentions = index_vec![0_usize; code.blocks.len()];
    for &label in &labels {
        if let Exit::Branch { then, otherwise } = code.blocks[label].exit {
            let is_hotter = options.optimize
                && next[label].is_none()
                && code.blocks[otherwise].frequency > 2.0 * code.blocks[then].frequency;
            if next[label] == Some(then) || is_hotter {
                peephole::negate(&mut code.blocks[label]);
            }
        }
        let block = &code.blocks[label];
        for target in block.pushed().chain(
            block
                .exit
                .targets()
                .filter(|&target| next[label] != Some(target)),
        ) {
            mentions[target] += 1;
        }
    }

    let chain = |first: Label| std::iter::successors(Some(first), |&label| next[label]);
    let mut firsts: Vec<Label> = labels
        .into_iter()
        .filter(|&label| !is_fallen_into[label])
        .collect();
    if options.optimize {
        firsts[1..].sort_by_cached_key(|&first| {
            let bytes: usize = chain(first)
                .flat_map(|label| &code.blocks[label].items)
                .map(|item| code.size_of(item.instr))
                .sum();
            let density = SHORT_ADDRESSES
                * chain(first).map(|label| mentions[label]).sum::<usize>()
                / (bytes + 4);
            std::cmp::Reverse(density)
        });
    } else {
        // An entry point has the span of its function, which is to count as run also when it is called from within.
        firsts[1..].sort_by_key(|first| {
            code.is_entry_point
                .get(first.index())
                .copied()
                .unwrap_or(true)
        });
    }
    firsts.into_iter().flat_map(chain).collect()
}
