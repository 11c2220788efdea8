//! Keeps one copy of equal blocks, and of equal ends of blocks.
//!
//! Stack code means the same wherever it stands, so equal instructions with an equal exit are all it takes. Where
//! spans may not be lost, as [`Erasable`] tells, they must be equal too. What is shared keeps only the origins that
//! hold for all who share it.

use std::hash::{Hash, Hasher};

use oxc_index::IndexVec;
use rustc_hash::{FxHashMap, FxHasher};

use super::attribution::Erasable;
use super::reachable;
use crate::asm::{Block, Code, Exit, Instr, Item, Label};
use crate::{Jump, MapEntry, Options, traces};

/// What the jump to a shared tail takes.
const JUMP_BYTES: f32 = 4.0;
const JUMP_GAS: f32 = 12.0;
/// The longest tail that is looked for.
const MAX_SHARED: usize = 48;

fn instrs(block: &Block) -> impl DoubleEndedIterator<Item = Instr> {
    block.items.iter().map(|item| item.instr)
}

/// Leaves the last items of a block with the origins that they have in common with `others`, which come last first.
fn keep_common_origins(block: &mut Block, others: &mut impl Iterator<Item = Item>) {
    for (item, other) in block.items.iter_mut().rev().zip(others) {
        item.origin = item.origin.common(other.origin);
    }
}

/// A call opens a frame only if it lands on a span. So a shared block starts at the first span that its sharers have in common.
fn share_landing(block: &mut Block) {
    let common = block
        .items
        .iter()
        .map(|item| item.origin.span)
        .find(|span| !span.is_none());
    block.landing =
        Some(common.map_or(MapEntry::NONE, |span| MapEntry::at(traces::start_of(span))));
}

pub(super) fn merge_equal_blocks(code: &mut Code, erasable: &IndexVec<Label, Erasable>) {
    let mut standing_for: IndexVec<Label, Label> = code.blocks.indices().collect();
    let mut by_hash: FxHashMap<u64, Label> = FxHashMap::default();
    // Later blocks are mostly the successors of earlier ones, so that merging them can make those equal too.
    for label in reachable(code)
        .into_iter()
        .rev()
        .filter(|&label| label != Code::START)
    {
        code.blocks[label].map_labels(|target| standing_for[target]);
        let block = &code.blocks[label];
        let mut hasher = FxHasher::default();
        for instr in instrs(block) {
            instr.hash(&mut hasher);
        }
        block.exit.hash(&mut hasher);
        erasable[label].keys(block).last().hash(&mut hasher);
        let first = *by_hash.entry(hasher.finish()).or_insert(label);
        // A short block that is fallen into costs less than the jump to its twin.
        let is_worth = block.exit != Exit::None || block.frequency == 0.0 || block.items.len() > 2;
        if first != label
            && is_worth
            && code.blocks[first].exit == block.exit
            && instrs(&code.blocks[first]).eq(instrs(block))
        {
            standing_for[label] = first;
            let [kept, other] = code
                .blocks
                .raw
                .get_disjoint_mut([first.index(), label.index()])
                .expect("they differ");
            keep_common_origins(kept, &mut other.items.iter().rev().copied());
            kept.origin = kept.origin.common(other.origin);
            if kept.landing != other.landing {
                share_landing(kept);
            }
            kept.frequency += other.frequency;
        }
    }
    code.map_labels(|target| standing_for[target]);
}

pub(super) fn merge_tails(
    code: &mut Code,
    erasable: &IndexVec<Label, Erasable>,
    options: &Options,
) {
    // A block that has each end, by the hash of that end, and of its spans where they must stay.
    let mut tails: FxHashMap<(u64, Option<u64>), Label> = FxHashMap::default();
    let mut labels = reachable(code);
    labels.sort_by(|&a, &b| {
        code.blocks[b]
            .frequency
            .total_cmp(&code.blocks[a].frequency)
    });
    // For a block that has been cut, where its end went and how many items that has.
    let mut continued: FxHashMap<Label, (Label, usize)> = FxHashMap::default();
    for label in labels {
        let block = &code.blocks[label];
        let mut hasher = FxHasher::default();
        block.exit.hash(&mut hasher);
        let exit_bytes = if block.exit == Exit::None || erasable[label].keeps_jump() {
            0
        } else {
            4
        };
        let mut bytes = exit_bytes;
        let mut best = None;
        let items = block
            .items
            .iter()
            .rev()
            .zip(erasable[label].keys(block).skip(1));
        for (count, (item, spans)) in (1..=MAX_SHARED).zip(items) {
            item.instr.hash(&mut hasher);
            bytes += code.size_of(item.instr);
            if options
                .cost
                .price(JUMP_BYTES + 1.0 - bytes as f32, JUMP_GAS, block.frequency)
                >= 0.0
            {
                continue;
            }
            let other = *tails.entry((hasher.finish(), spans)).or_insert(label);
            if other != label {
                best = Some((other, count));
            }
        }
        if let Some((other, count)) = best {
            share_tail(code, &mut continued, label, other, count);
        }
    }
}

/// Makes `label` jump into the last `count` items of what was the block `other`, if they are the same.
fn share_tail(
    code: &mut Code,
    continued: &mut FxHashMap<Label, (Label, usize)>,
    label: Label,
    mut other: Label,
    count: usize,
) {
    let mut pieces = vec![other];
    while let Some(&(next, _)) = continued.get(&pieces[pieces.len() - 1]) {
        pieces.push(next);
    }
    let theirs = pieces
        .iter()
        .rev()
        .flat_map(|&piece| instrs(&code.blocks[piece]).rev())
        .take(count);
    if code.blocks[pieces[pieces.len() - 1]].exit != code.blocks[label].exit
        || !theirs.eq(instrs(&code.blocks[label]).rev().take(count))
    {
        return;
    }
    while let Some(&(next, _)) = continued.get(&other).filter(|&&(_, later)| later >= count) {
        other = next;
    }
    let own = count - continued.get(&other).map_or(0, |&(_, later)| later);
    let mut target = other;
    if own < code.blocks[other].items.len() {
        let block = &mut code.blocks[other];
        let tail = block.split_off(block.items.len() - own);
        target = code.blocks.push(tail);
        jump_on(&mut code.blocks[other], target);
        continued
            .insert(other, (target, count))
            .map(|rest| continued.insert(target, rest));
    }
    let block = &mut code.blocks[label];
    let dropped = block.split_off(block.items.len() - count);
    jump_on(block, target);

    let shared: Vec<Label> =
        std::iter::successors(Some(target), |piece| Some(continued.get(piece)?.0)).collect();
    let mut others = dropped.items.into_iter().rev();
    for &piece in shared.iter().rev() {
        let block = &mut code.blocks[piece];
        keep_common_origins(block, &mut others);
        if continued.contains_key(&piece) {
            jump_on(block, continued[&piece].0);
        } else {
            block.origin = block.origin.common(dropped.origin);
        }
    }
    if code.blocks[target].landing.is_some() {
        share_landing(&mut code.blocks[target]);
    }
    continued.insert(label, (target, count));
}

/// Ends a block that has been cut with a jump that adds no span of its own.
fn jump_on(block: &mut Block, target: Label) {
    block.exit = Exit::Goto(target);
    block.origin = block.items.last().map_or(MapEntry::NONE, |item| MapEntry {
        jump: Jump::Regular,
        ..item.origin
    });
}
