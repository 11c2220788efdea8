//! Keeps one copy of equal blocks, and of equal ends of blocks. The latter is known as tail merging
//! or cross-jumping.
//!
//! Stack code names no registers and means the same wherever it stands. So two sequences can be
//! shared if they have equal instructions and an equal exit. Where a [`SpanPolicy`] says that spans
//! may not be lost, those must be equal too. Shared code keeps only the origins that hold for all
//! who share it.
//!
//! # Algorithm
//!
//! [`merge_equal_blocks`] hashes whole blocks, and redirects all uses of a block to an equal one.
//!
//! [`merge_tails`] visits the blocks from the hottest, so that hot code stays in one piece and cold
//! code pays for the jumps. For each block it hashes every tail that is worth a jump, and looks it
//! up in a table of the tails seen so far. A tail that is new is entered. The longest tail that
//! another block has is shared: that block is cut where the tail starts, and this one jumps there.
//! The instructions are compared before anything is merged, so a collision only loses a chance.
//!
//! A block may be cut several times, while the table still names it by its first label. So each
//! [`Cut`] is recorded, and the *pieces* of the original block can be found by following the cuts.
//!
//! # Example
//!
//! Each letter is a run of instructions.
//!
//! ```text
//! before         after B is visited      after C is visited
//! A: p q r s     A: p  goto T            A: p  goto T
//! B: x q r s     T: q r s                T: q  goto U
//! C: y r s       B: x  goto T            U: r s
//!                C: y r s                B: x  goto T
//!                                        C: y  goto U
//! ```

use std::hash::{Hash, Hasher};

use ferrosol_ir::PortableHasher;
use ferrosol_ir::tuning::backend::{
    MAX_MERGED_TAIL_ITEMS, MAX_UNMERGED_BLOCK_ITEMS, MERGED_TAIL_GAS_WEIGHT,
};
use oxc_index::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use super::attribution::SpanPolicy;
use crate::Options;
use crate::asm::{AsmBlock, AsmItem, Exit, JUMP_BYTES, JUMP_GAS, Label, StackCode};
use crate::bytecode::{JumpKind, SourceMapEntry};

/// Redirects the uses of each block to an equal block, if there is one.
pub(super) fn merge_equal_blocks(
    code: &mut StackCode,
    policies: &IndexVec<Label, SpanPolicy>,
    options: &Options,
) {
    let labels = code.reachable_blocks();
    let mut may_be_fallen_into = index_vec![false; code.blocks.len()];
    for target in labels
        .iter()
        .flat_map(|&label| code.blocks[label].exit.targets())
    {
        may_be_fallen_into[target] = true;
    }

    let mut replacements: IndexVec<Label, Label> = code.blocks.indices().collect();
    let mut by_hash: FxHashMap<u64, Label> = FxHashMap::default();
    // Later blocks are mostly the successors of earlier ones, so merging them first can make those
    // equal too.
    for label in labels.into_iter().rev() {
        if label == Label::START {
            continue;
        }
        code.blocks[label].map_labels(|target| replacements[target]);
        let block = &code.blocks[label];
        let hash = hash_block(block, policies[label]);
        let kept = *by_hash.entry(hash).or_insert(label);
        if kept != label
            && (!may_be_fallen_into[label] || is_worth_a_jump(code, label, options))
            && code.blocks[kept].exit == block.exit
            && code.blocks[kept].instrs().eq(block.instrs())
        {
            replacements[label] = kept;
            absorb_block(code, kept, label);
        }
    }
    code.map_labels(|target| replacements[target]);
}

/// Whether a jump to a block's twin is cheaper than falling into the block.
fn is_worth_a_jump(code: &StackCode, label: Label, options: &Options) -> bool {
    let block = &code.blocks[label];
    let is_short = block.exit == Exit::None && block.items.len() <= MAX_UNMERGED_BLOCK_ITEMS;
    let bytes = code.body_size(label) + JUMP_BYTES * block.exit.targets().count();
    let price = options
        .cost
        .price(-(bytes as f32), JUMP_GAS, block.frequency);
    block.frequency == 0.0 || (!is_short && price < 0.0)
}

fn hash_block(block: &AsmBlock, policy: SpanPolicy) -> u64 {
    let mut hasher = PortableHasher::default();
    for instr in block.instrs() {
        instr.hash(&mut hasher);
    }
    block.exit.hash(&mut hasher);
    policy.tail_keys(block).last().hash(&mut hasher);
    hasher.finish()
}

/// Makes the origins and the frequency of `kept` hold for the equal block `removed` too.
fn absorb_block(code: &mut StackCode, kept: Label, removed: Label) {
    let indices = [kept.index(), removed.index()];
    let blocks = code.blocks.raw.get_disjoint_mut(indices);
    let [kept, removed] = blocks.expect("the labels differ");

    merge_origins(kept, &mut removed.items.iter().rev().copied());
    kept.origin = kept.origin.merge(removed.origin);
    if kept.entry_origin != removed.entry_origin {
        set_shared_entry_origin(kept);
    }
    kept.frequency += removed.frequency;
}

/// Merges the origins of a block's items, from the last, with those that it takes from `others`.
fn merge_origins(block: &mut AsmBlock, others: &mut impl Iterator<Item = AsmItem>) {
    for (item, other) in block.items.iter_mut().rev().zip(others) {
        item.origin = item.origin.merge(other.origin);
    }
}

/// A call opens a frame only if it lands on a span. So a shared function starts at the first span
/// that all who share it have in common.
fn set_shared_entry_origin(block: &mut AsmBlock) {
    let mut spans = block.items.iter().map(|item| item.origin.span);
    let first_span = spans.find(|span| !span.is_none());
    block.entry_origin = Some(first_span.map_or(SourceMapEntry::NONE, SourceMapEntry::at_start_of));
}

/// Replaces the end of each block by a jump into a hotter block that ends alike, where that pays.
pub(super) fn merge_tails(
    code: &mut StackCode,
    policies: &IndexVec<Label, SpanPolicy>,
    options: &Options,
) {
    let mut labels = code.reachable_blocks();
    let frequency = |label: Label| code.blocks[label].frequency;
    labels.sort_by(|&a, &b| frequency(b).total_cmp(&frequency(a)));

    let mut merger = TailMerger {
        code,
        options,
        owners: FxHashMap::default(),
        cuts: FxHashMap::default(),
    };
    for label in labels {
        if let Some(tail) = merger.find_longest_known_tail(label, policies[label])
            && merger.has_same_tail(label, tail)
        {
            merger.share_tail(label, tail);
        }
    }
}

/// What two tails must agree in to be shared.
#[derive(PartialEq, Eq, Hash)]
struct TailKey {
    /// The hash of the exit and the instructions.
    code: u64,
    /// The hash of the spans, if they must be kept.
    spans: Option<u64>,
}

/// The last `length` items that the block `owner` had before it was cut.
#[derive(Clone, Copy)]
struct BlockTail {
    owner: Label,
    length: usize,
}

/// Says where the end of a block has gone.
#[derive(Clone, Copy)]
struct Cut {
    /// The piece that the block jumps to.
    next: Label,
    /// The number of items in that piece and in all that follow it.
    tail_length: usize,
}

struct TailMerger<'m> {
    code: &'m mut StackCode,
    options: &'m Options,
    /// The first block that was seen to have each tail.
    owners: FxHashMap<TailKey, Label>,
    cuts: FxHashMap<Label, Cut>,
}

impl TailMerger<'_> {
    /// Enters the tails of a block that are worth a jump, and returns the longest one that another
    /// block has entered before.
    fn find_longest_known_tail(&mut self, label: Label, policy: SpanPolicy) -> Option<BlockTail> {
        let block = &self.code.blocks[label];
        let mut hasher = PortableHasher::default();
        block.exit.hash(&mut hasher);
        // The block's own jump goes away with its tail.
        let saves_jump = block.exit != Exit::None && !policy.keeps_own_jump();
        let mut saved_bytes = if saves_jump { JUMP_BYTES } else { 0 };

        let mut longest = None;
        // The first key is that of the exit alone.
        let span_keys = policy.tail_keys(block).skip(1);
        let tail_items = block.instrs().rev().zip(span_keys);
        for (length, (instr, spans)) in (1..=MAX_MERGED_TAIL_ITEMS).zip(tail_items) {
            instr.hash(&mut hasher);
            saved_bytes += self.code.estimated_size(instr);

            // Sharing adds a jump here. The tail's `JUMPDEST` is about made up for by the chance of
            // a one-byte address.
            let added_bytes = JUMP_BYTES as f32 - saved_bytes as f32;
            let gas = MERGED_TAIL_GAS_WEIGHT * JUMP_GAS;
            let price = self.options.cost.price(added_bytes, gas, block.frequency);
            let previous = block.items[..block.items.len() - length].last();
            if price >= 0.0 || previous.is_some_and(|item| item.instr.is_gas_for(instr)) {
                continue;
            }
            let code = hasher.finish();
            let owner = *self.owners.entry(TailKey { code, spans }).or_insert(label);
            if owner != label {
                longest = Some(BlockTail { owner, length });
            }
        }
        longest
    }

    /// The piece `first`, and those that follow it through cuts.
    fn pieces_from(&self, first: Label) -> Vec<Label> {
        std::iter::successors(Some(first), |piece| Some(self.cuts.get(piece)?.next)).collect()
    }

    /// Whether the block `label` really ends in `tail`, and not only in something with its hash.
    fn has_same_tail(&self, label: Label, tail: BlockTail) -> bool {
        let blocks = &self.code.blocks;
        let pieces = self.pieces_from(tail.owner);
        let last_piece = pieces[pieces.len() - 1];
        let theirs = pieces.iter().flat_map(|&piece| blocks[piece].instrs());
        let theirs = theirs.rev().take(tail.length);
        let ours = blocks[label].instrs().rev().take(tail.length);
        blocks[last_piece].exit == blocks[label].exit && theirs.eq(ours)
    }

    /// Replaces the end of the block `label` by a jump to `tail`.
    fn share_tail(&mut self, label: Label, tail: BlockTail) {
        let target = self.cut_before(tail);
        let block = &mut self.code.blocks[label];
        let removed = block.split_off(block.items.len() - tail.length);
        end_with_jump(block, target);

        self.absorb_tail(target, removed);
        let cut = Cut {
            next: target,
            tail_length: tail.length,
        };
        self.cuts.insert(label, cut);
    }

    /// Returns the piece that starts where `tail` does, and makes one if there is none.
    fn cut_before(&mut self, tail: BlockTail) -> Label {
        // Find the piece in which the tail starts, and how many of the tail's items it holds.
        let mut piece = tail.owner;
        let mut items_in_piece = tail.length;
        while let Some(cut) = self.cuts.get(&piece) {
            if cut.tail_length < tail.length {
                items_in_piece -= cut.tail_length;
                break;
            }
            piece = cut.next;
        }

        let block = &mut self.code.blocks[piece];
        if items_in_piece >= block.items.len() {
            return piece;
        }
        let second_half = block.split_off(block.items.len() - items_in_piece);
        let new_piece = self.code.blocks.push(second_half);
        end_with_jump(&mut self.code.blocks[piece], new_piece);

        let cut = Cut {
            next: new_piece,
            tail_length: tail.length,
        };
        if let Some(later_cut) = self.cuts.insert(piece, cut) {
            self.cuts.insert(new_piece, later_cut);
        }
        new_piece
    }

    /// Makes the origins and the frequencies of the pieces from `first` on hold for the equal code `removed` too.
    fn absorb_tail(&mut self, first: Label, removed: AsmBlock) {
        let mut removed_items = removed.items.into_iter().rev();
        for piece in self.pieces_from(first).into_iter().rev() {
            let block = &mut self.code.blocks[piece];
            merge_origins(block, &mut removed_items);
            block.frequency += removed.frequency;
            match self.cuts.get(&piece) {
                // The jump takes its origin from the last item, which may just have changed.
                Some(cut) => end_with_jump(block, cut.next),
                None => block.origin = block.origin.merge(removed.origin),
            }
        }
        if self.code.blocks[first].entry_origin.is_some() {
            set_shared_entry_origin(&mut self.code.blocks[first]);
        }
    }
}

/// Ends a block that has been cut with a jump that adds no span of its own.
fn end_with_jump(block: &mut AsmBlock, target: Label) {
    let origin = match block.items.last() {
        Some(last) => last.origin.with_jump(JumpKind::Regular),
        None => SourceMapEntry::NONE,
    };
    block.set_exit(Exit::Goto(target), origin);
}
