//! Replaces a jump by a copy of the code that it leads to, where the gas is worth the bytes.
//!
//! Only one block can fall through into a join, and block layout picks the hottest. Each of the
//! others may get a copy of the code from the join up to the next jump that is needed anyway: a
//! call, a return, a branch, or the end of the contract's call. The cost model decides, so this
//! mostly happens in loops and at high `runs`.
//!
//! ```text
//! before                          after
//! A: p  goto T                    A: p  goto T
//! B: q  goto T                    B: q  r  JUMP
//! T: r  JUMP                      T: r  JUMP
//! ```
//!
//! The header of a loop is never copied. That would give the loop a second entry, and the gas
//! formulas could no longer bound it.

use ferrosol_ir::tuning::backend::MAX_DUPLICATED_BYTES;
use oxc_index::{IndexVec, index_vec};

use super::peephole;
use crate::Options;
use crate::asm::{Exit, Instr, JUMP_BYTES, JUMP_GAS, Label, SIMPLE_INSTRUCTION_GAS, StackCode};

pub(super) fn run(code: &mut StackCode, options: &Options) {
    let labels = code.reachable_blocks();
    let is_loop_header = find_loop_headers(code);
    let hottest_sources = find_hottest_sources(code, &labels);
    for label in labels {
        if let Exit::Goto(target) = code.blocks[label].exit
            && hottest_sources[target] != Some(label)
            && let Some(tail) = find_tail(code, target, &is_loop_header)
            && !tail.contains(&label)
            && copy_price(code, label, &tail, options) < 0.0
        {
            append_copy(code, label, &tail);
        }
    }
}

/// For each block, the hottest of those that leave for it by a plain jump.
fn find_hottest_sources(code: &StackCode, labels: &[Label]) -> IndexVec<Label, Option<Label>> {
    let mut sources: IndexVec<Label, Option<Label>> = index_vec![None; code.blocks.len()];
    for &label in labels {
        let block = &code.blocks[label];
        if let Exit::Goto(target) = block.exit
            && sources[target].is_none_or(|other| code.blocks[other].frequency < block.frequency)
        {
            sources[target] = Some(label);
        }
    }
    sources
}

/// Marks the targets of back edges in a depth-first search.
fn find_loop_headers(code: &StackCode) -> IndexVec<Label, bool> {
    let mut is_header = index_vec![false; code.blocks.len()];
    let mut is_visited = is_header.clone();
    let mut is_on_path = is_header.clone();
    let mut path = vec![(Label::START, code.successors(Label::START))];
    is_visited[Label::START] = true;
    is_on_path[Label::START] = true;
    while let Some((label, successors)) = path.last_mut() {
        let Some(successor) = successors.next() else {
            is_on_path[*label] = false;
            path.pop();
            continue;
        };
        is_header[successor] |= is_on_path[successor];
        if !is_visited[successor] {
            is_visited[successor] = true;
            is_on_path[successor] = true;
            path.push((successor, code.successors(successor)));
        }
    }
    is_header
}

/// The blocks from `first` on that follow each other by plain jumps, if all may be copied.
fn find_tail(
    code: &StackCode,
    first: Label,
    is_loop_header: &IndexVec<Label, bool>,
) -> Option<Vec<Label>> {
    let is_unique = |instr: Instr| {
        matches!(
            instr,
            Instr::JumpTable(_) | Instr::Verbatim(_) | Instr::SetImmutable(_)
        )
    };
    let mut tail = Vec::new();
    let mut bytes = 0;
    let mut label = first;
    loop {
        let block = &code.blocks[label];
        // Each block counts for a byte more, so that a chain of empty ones is short too.
        bytes += 1 + code.body_size(label);
        let is_entry_point = code.is_entry_point.get(label.index()) == Some(&true);
        if bytes > MAX_DUPLICATED_BYTES
            || is_loop_header[label]
            || is_entry_point
            || block.instrs().any(is_unique)
        {
            return None;
        }
        tail.push(label);
        match block.exit {
            Exit::Goto(next) => label = next,
            Exit::None | Exit::Branch { .. } => return Some(tail),
        }
    }
}

/// The price of a copy of `tail` at the end of the block `label`, less that of the jump to it.
fn copy_price(code: &StackCode, label: Label, tail: &[Label], options: &Options) -> f32 {
    let mut bytes: usize = tail.iter().map(|&piece| code.body_size(piece)).sum();
    let mut saved_gas = JUMP_GAS;
    if let Exit::Branch { then, otherwise } = code.blocks[tail[tail.len() - 1]].exit {
        // The copy falls into neither target. The colder one takes a second jump, and the branch
        // may have to be inverted for that.
        let [then, otherwise] = [then, otherwise].map(|target| code.blocks[target].frequency);
        if then + otherwise > 0.0 {
            saved_gas *= then.max(otherwise) / (then + otherwise);
        }
        saved_gas -= SIMPLE_INSTRUCTION_GAS;
        bytes += 2 * (JUMP_BYTES + 1);
    }
    let added_bytes = bytes as f32 - JUMP_BYTES as f32;
    let frequency = code.blocks[label].frequency;
    options.cost.price(added_bytes, -saved_gas, frequency)
}

fn append_copy(code: &mut StackCode, label: Label, tail: &[Label]) {
    let frequency = code.blocks[label].frequency;
    for &piece in tail {
        let original = &mut code.blocks[piece];
        original.frequency = (original.frequency - frequency).max(0.0);
        let copy = original.clone();
        let block = &mut code.blocks[label];
        block.items.extend(copy.items);
        block.set_exit(copy.exit, copy.origin);
    }
    peephole::run(&mut code.blocks[label]);
}
