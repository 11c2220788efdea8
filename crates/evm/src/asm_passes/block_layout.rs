//! Orders the blocks, so that the most expensive jumps become fall-throughs.
//!
//! This is the bottom-up positioning of Pettis and Hansen ("Profile Guided Code Positioning",
//! 1990). Every block starts as a chain of its own. The edges are visited from the most valuable,
//! and an edge joins two chains if it leads from the end of one to the start of another.
//!
//! The chains are then sorted by how often their labels are pushed for each byte of their code. An
//! address below 256 takes one byte to push, and that way the most pushes get one. The first chain
//! has to stay first. If it is long, it may be cut, so that it does not take all those addresses.

use std::cmp::Reverse;

use ferrosol_ir::tuning::backend::{
    BRANCH_FALL_THROUGH_DISCOUNT, FREE_INVERSION_PRICE, HOT_OUTCOME_RATIO, MAX_FIRST_CHAIN_CUTS,
};
use oxc_index::{IndexVec, index_vec};

use super::peephole;
use crate::Options;
use crate::asm::{Exit, Instr, JUMP_BYTES, JUMP_GAS, Label, StackCode};

/// The number of addresses that one byte holds.
const ONE_BYTE_ADDRESSES: usize = 256;

/// An edge that could become a fall-through.
struct FallThrough {
    from: Label,
    to: Label,
    /// The price that this would save.
    saving: f32,
}

/// Sequences of blocks in which each falls through to the next.
struct BlockChains {
    next: IndexVec<Label, Option<Label>>,
    has_previous: IndexVec<Label, bool>,
}

/// Returns the reachable blocks in their final order, and inverts branches to suit it.
pub(super) fn order_blocks(code: &mut StackCode, options: &Options) -> Vec<Label> {
    let labels = code.reachable_blocks();
    let mut candidates = list_fall_throughs(code, &labels, options);
    if !options.optimize {
        candidates.retain(|candidate| keeps_source_order(code, candidate));
    }
    candidates.sort_by(|a, b| b.saving.total_cmp(&a.saving));
    let mut chains = BlockChains::new(code, &candidates);

    // The first chain has the start of the code, and stays first.
    let mut heads = labels.clone();
    heads.retain(|&label| !chains.has_previous[label]);
    if options.optimize {
        let push_counts = count_pushes(code, &labels, &chains);
        heads[1..].sort_by_cached_key(|&head| Reverse(chains.density(head, code, &push_counts)));
        if let Some(last) = find_first_chain_cut(code, &chains, &heads, &push_counts, options) {
            heads.extend(chains.next[last].take());
        }
    } else {
        // An entry point has the span of its function, and coverage tools count the first
        // instruction with that span. Other functions come first, so that internal calls count too.
        let is_entry_point = |head: &Label| code.is_entry_point.get(head.index()).copied();
        heads[1..].sort_by_key(|head| is_entry_point(head) != Some(false));
    }
    invert_branches(code, &labels, &chains, options);
    let chains_in_order = heads.into_iter().map(|head| chains.blocks_from(head));
    chains_in_order.flatten().collect()
}

fn list_fall_throughs(code: &StackCode, labels: &[Label], options: &Options) -> Vec<FallThrough> {
    let jump_price = |frequency: f32| options.cost.price(JUMP_BYTES as f32, JUMP_GAS, frequency);
    let mut candidates = Vec::new();
    for &from in labels {
        let block = &code.blocks[from];
        let mut add = |to: Label, saving: f32| candidates.push(FallThrough { from, to, saving });
        match block.exit {
            Exit::None => {}
            Exit::Goto(target) => add(target, jump_price(block.frequency)),
            Exit::Branch { then, otherwise } => {
                // `JUMPI` costs the same whether it is taken or not. Falling through to either
                // target saves the second jump, which would have served the colder one.
                let edge_price =
                    |to: Label| jump_price(block.frequency.min(code.blocks[to].frequency));
                let saving =
                    BRANCH_FALL_THROUGH_DISCOUNT * edge_price(then).min(edge_price(otherwise));
                let inversion_price = if peephole::inverts_for_free(block) {
                    FREE_INVERSION_PRICE
                } else {
                    options.instruction_price(block.frequency)
                };
                add(otherwise, saving);
                add(then, saving - inversion_price);
            }
        }
    }
    candidates
}

/// Coverage tools take the first instruction of a statement in the code for its start, and the
/// sense of a branch as it is given. So unoptimized code moves no block back and inverts no branch.
fn keeps_source_order(code: &StackCode, candidate: &FallThrough) -> bool {
    let exit = code.blocks[candidate.from].exit;
    let inverts = matches!(exit, Exit::Branch { then, .. } if then == candidate.to);
    candidate.from < candidate.to && !inverts
}

/// Inverts each branch whose `then` target follows it. If neither target follows, the `JUMPI`
/// should lead to the one that is much hotter, since the other pays for a second jump.
fn invert_branches(
    code: &mut StackCode,
    labels: &[Label],
    chains: &BlockChains,
    options: &Options,
) {
    for &label in labels {
        let Exit::Branch { then, otherwise } = code.blocks[label].exit else {
            continue;
        };
        let should_invert = match chains.next[label] {
            Some(next) => next == then,
            None => {
                let threshold = HOT_OUTCOME_RATIO * code.blocks[then].frequency;
                options.optimize && code.blocks[otherwise].frequency > threshold
            }
        };
        if should_invert {
            peephole::invert_branch(&mut code.blocks[label]);
        }
    }
}

/// The block after which the first chain should jump to the rest of it, if that gives enough pushes
/// a one-byte address. The rest then comes last.
fn find_first_chain_cut(
    code: &StackCode,
    chains: &BlockChains,
    heads: &[Label],
    push_counts: &IndexVec<Label, usize>,
    options: &Options,
) -> Option<Label> {
    // The short pushes if the first chain has only so many blocks.
    let count_short_pushes = |length: usize| {
        let first = chains.blocks_from(heads[0]).take(length);
        let others = heads[1..].iter().flat_map(|&head| chains.blocks_from(head));
        let mut address = 0;
        let mut pushes = 0;
        for label in first.chain(others) {
            if address >= ONE_BYTE_ADDRESSES {
                break;
            }
            pushes += push_counts[label];
            address += usize::from(push_counts[label] > 0) + chains.size_of(label, code);
        }
        pushes as f32
    };

    let without_cut = count_short_pushes(usize::MAX);
    let price = |&(index, label): &(usize, Label)| {
        let added_bytes = (JUMP_BYTES + 1) as f32 + without_cut - count_short_pushes(index + 1);
        let frequency = code.blocks[label].frequency;
        let cost_model = options.cost;
        cost_model.price(added_bytes, JUMP_GAS, frequency)
    };
    let candidates = chains.blocks_from(heads[0]).take(MAX_FIRST_CHAIN_CUTS);
    let (price, (_, label)) = crate::cheapest(candidates.enumerate(), price)?;
    (price < 0.0).then_some(label)
}

/// Counts how often the final code will push each label.
fn count_pushes(
    code: &StackCode,
    labels: &[Label],
    chains: &BlockChains,
) -> IndexVec<Label, usize> {
    let mut push_counts = index_vec![0; code.blocks.len()];
    for &label in labels {
        let block = &code.blocks[label];
        let targets = block.exit.targets();
        let jumped_to = targets.filter(|&target| chains.next[label] != Some(target));
        for target in block.pushed_labels().chain(jumped_to) {
            push_counts[target] += 1;
        }
    }
    push_counts
}

impl BlockChains {
    /// Accepts each of the candidates, in order, that still can be a fall-through.
    fn new(code: &StackCode, candidates: &[FallThrough]) -> BlockChains {
        let mut next = index_vec![None; code.blocks.len()];
        let mut has_previous = index_vec![false; code.blocks.len()];
        // For the first and the last block of a chain, the other of the two.
        let mut other_end: IndexVec<Label, Label> = code.blocks.indices().collect();

        for &FallThrough { from, to, .. } in candidates {
            let joins_ends = next[from].is_none() && !has_previous[to];
            let closes_cycle = other_end[from] == to;
            if joins_ends && !closes_cycle && to != Label::START {
                next[from] = Some(to);
                has_previous[to] = true;
                let first = other_end[from];
                let last = other_end[to];
                other_end[first] = last;
                other_end[last] = first;
            }
        }
        BlockChains { next, has_previous }
    }

    fn blocks_from(&self, head: Label) -> impl Iterator<Item = Label> {
        std::iter::successors(Some(head), |&label| self.next[label])
    }

    /// The bytes that a block takes in its chain, with its jumps but without its `JUMPDEST`.
    fn size_of(&self, label: Label, code: &StackCode) -> usize {
        let block = &code.blocks[label];
        let jumps = block.exit.targets().count() - usize::from(self.next[label].is_some());
        let row_bytes = match block.last_instr() {
            Some(Instr::JumpTable(index)) => code.tables[index as usize].row_bytes(),
            _ => 0,
        };
        code.body_size(label) + JUMP_BYTES * jumps - row_bytes
    }

    /// How many pushes would be short if the one-byte addresses were filled with code like this
    /// chain's.
    fn density(
        &self,
        head: Label,
        code: &StackCode,
        push_counts: &IndexVec<Label, usize>,
    ) -> usize {
        let mut pushes = 0;
        let mut bytes = 1;
        for label in self.blocks_from(head) {
            pushes += push_counts[label];
            bytes += self.size_of(label, code);
        }
        ONE_BYTE_ADDRESSES * pushes / bytes
    }
}
