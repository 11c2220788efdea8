//! Arranges unoptimized code so that `forge coverage` reports what has really run.
//!
//! forge counts one instruction for each item. For a statement, that is the first instruction whose
//! span starts within it. For a branch, it finds the last `PUSH; JUMPI` whose `PUSH` starts within
//! the statement, and counts the jump's target and the instruction after the jump. Each statement
//! has a mark for this purpose, and each branch in the source is a *decision*.
//!
//! Two things would mislead forge:
//!
//! - A modifier's code is copied to each use, and only one copy would count. So all copies of a
//!   mark call one *probe*: a `JUMPDEST` that returns at once, and that stands where the first copy
//!   does.
//! - A decision comes before the decisions within its arms, and forge would take one of those for
//!   it. So its branch moves to the end of the code. All copies of a decision share one branch
//!   there.

use std::cmp::Reverse;

use ferrosol_ir::Opcode;
use ferrosol_source::Span;
use indexmap::IndexMap;
use oxc_index::{IndexVec, index_vec};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::asm::{AsmBlock, AsmItem, BlockRole, Exit, Instr, Label, StackCode};
use crate::bytecode::SourceMapEntry;

/// Adds the probes, and returns the order of the blocks with the probes among them.
pub(super) fn place_probes(code: &mut StackCode, order: &[Label]) -> Vec<Label> {
    for &label in order {
        hide_other_branches(&mut code.blocks[label]);
        drop_superfluous_marks(&mut code.blocks[label]);
    }
    let mut order = probe_copied_marks(code, order);
    for &label in &order {
        merge_marks_into_code(&mut code.blocks[label]);
    }
    place_decisions(code, &mut order);
    order
}

/// Takes the span from the `PUSH` of every branch that is no decision, so that forge ignores it.
fn hide_other_branches(block: &mut AsmBlock) {
    if block.role != BlockRole::Decision && matches!(block.exit, Exit::Branch { .. }) {
        block.role = BlockRole::Uncounted;
    }
    for index in 1..block.items.len() {
        if matches!(block.items[index].instr, Instr::Op(Opcode::JumpI)) {
            block.items[index - 1].origin = SourceMapEntry::NONE;
        }
    }
}

fn drop_superfluous_marks(block: &mut AsmBlock) {
    if block.role == BlockRole::Decision {
        // The last mark has only served to make the block a decision.
        let last_mark = block.items.iter().rposition(AsmItem::is_mark);
        block.items.remove(last_mark.expect("a decision is marked"));
    }
    // The mark of an expression also serves the statement that starts with it.
    drop_marks_before(block, AsmItem::is_mark);
}

/// Drops each mark that the next instruction can stand in for, to save its byte and its gas.
fn merge_marks_into_code(block: &mut AsmBlock) {
    // No tool reports the location of a push, a copy or a swap, so it can take the mark's span.
    for index in 1..block.items.len() {
        let previous = block.items[index - 1];
        let item = &mut block.items[index];
        let only_moves = matches!(
            item.instr,
            Instr::Push(_) | Instr::PushWord(_) | Instr::Dup(_) | Instr::Swap(_)
        );
        if previous.is_mark() && only_moves && item.origin.span.contains(previous.origin.span) {
            item.origin.span = previous.origin.span;
        }
    }
    drop_marks_before(block, |_| true);
}

/// Drops each mark whose span contains that of the next instruction, if that `can_stand_in`.
fn drop_marks_before(block: &mut AsmBlock, can_stand_in: impl Fn(&AsmItem) -> bool) {
    // Going backwards, the next instruction is always one that stays.
    let mut next: Option<AsmItem> = None;
    block.items.reverse();
    block.items.retain(|item| {
        if item.is_mark()
            && let Some(next) = &next
            && can_stand_in(next)
            && item.origin.span.contains(next.origin.span)
        {
            return false;
        }
        if !matches!(item.instr, Instr::Variable(_)) {
            next = Some(*item);
        }
        true
    });
    block.items.reverse();
}

fn add_probe(code: &mut StackCode, span: Span, instrs: &[Instr], exit: Exit) -> Label {
    let origin = SourceMapEntry {
        is_probe: true,
        ..SourceMapEntry::at(span)
    };
    code.new_cold_block(instrs, exit, origin)
}

/// Replaces each mark that has several copies by a call of its probe. Returns the new order.
fn probe_copied_marks(code: &mut StackCode, order: &[Label]) -> Vec<Label> {
    let mut copy_counts: FxHashMap<Span, u32> = FxHashMap::default();
    for item in order.iter().flat_map(|&label| &code.blocks[label].items) {
        if item.is_mark() {
            *copy_counts.entry(item.origin.span).or_default() += 1;
        }
    }
    let is_copied_mark = |item: &AsmItem| item.is_mark() && copy_counts[&item.origin.span] > 1;

    let mut probes: FxHashMap<Span, Label> = FxHashMap::default();
    let mut new_order = Vec::with_capacity(order.len());
    for mut label in order.iter().copied() {
        new_order.push(label);
        while let Some(index) = code.blocks[label].items.iter().position(is_copied_mark) {
            let rest = code.blocks[label].split_off(index + 1);
            let span = code.blocks[label].items.remove(index).origin.span;
            let probe = *probes.entry(span).or_insert_with(|| {
                let probe = add_probe(code, span, &[Instr::Op(Opcode::Jump)], Exit::None);
                new_order.push(probe);
                probe
            });
            let continuation = code.blocks.push(rest);
            new_order.push(continuation);

            // The call has no span and is not marked, so it is no frame of a stack trace.
            let block = &mut code.blocks[label];
            block.push(Instr::PushLabel(continuation), SourceMapEntry::NONE);
            block.set_exit(Exit::Goto(probe), SourceMapEntry::NONE);
            label = continuation;
        }
    }
    new_order
}

/// Makes sure that each decision has one branch, which comes after those of the decisions within
/// it.
fn place_decisions(code: &mut StackCode, order: &mut Vec<Label>) {
    let mut positions: IndexVec<Label, usize> = index_vec![0; code.blocks.len()];
    let mut decisions: IndexMap<Span, Vec<Label>, FxBuildHasher> = IndexMap::default();
    for (position, &label) in order.iter().enumerate() {
        positions[label] = position;
        let block = &code.blocks[label];
        if block.role == BlockRole::Decision {
            decisions.entry(block.origin.span).or_default().push(label);
        }
    }
    // Each decision is followed by those within it. Going backwards, they are placed before it is.
    decisions.sort_by_cached_key(|span, _| (span.file, span.start, Reverse(span.end)));

    let mut branch_positions = vec![0; decisions.len()];
    for (index, (&span, copies)) in decisions.iter().enumerate().rev() {
        let starts_within = |inner: &&Span| inner.file == span.file && inner.start <= span.end;
        let later_spans = decisions[index + 1..].keys();
        let inner_count = later_spans.take_while(starts_within).count();
        let inner_positions = &branch_positions[index + 1..][..inner_count];
        let position = positions[copies[0]];
        let is_after_inner = inner_positions.iter().all(|&inner| inner < position);

        branch_positions[index] = order.len();
        match copies[..] {
            [_] if is_after_inner => branch_positions[index] = position,
            [only] => order.push(split_off_branch(code, only)),
            _ => order.extend(share_branch(code, span, copies)),
        }
    }
}

/// Moves the branch of a decision into a new block, which the decision then jumps to.
fn split_off_branch(code: &mut StackCode, label: Label) -> Label {
    let block = &mut code.blocks[label];
    let branch = block.split_off(block.items.len());
    let branch = code.blocks.push(branch);
    code.blocks[label].exit = Exit::Goto(branch);
    branch
}

/// Leads all copies of a decision through one branch, and returns the blocks of that in order.
///
/// Each copy pushes the addresses of its two targets above its condition. The shared code tests the
/// condition, drops one address, and jumps to the other.
fn share_branch(code: &mut StackCode, span: Span, copies: &[Label]) -> [Label; 3] {
    let pop = Instr::Op(Opcode::Pop);
    let jump = Instr::Op(Opcode::Jump);
    let then = add_probe(code, span, &[pop, jump], Exit::None);
    let otherwise = add_probe(code, span, &[Instr::Swap(1), pop, jump], Exit::None);
    let branch = Exit::Branch { then, otherwise };
    let test = add_probe(code, span, &[Instr::Swap(2)], branch);
    code.blocks[test].role = BlockRole::Decision;

    for &label in copies {
        let block = &mut code.blocks[label];
        let Exit::Branch { then, otherwise } = block.exit else {
            unreachable!("a decision is a branch");
        };
        block.push(Instr::PushLabel(otherwise), SourceMapEntry::at(span));
        block.push(Instr::PushLabel(then), SourceMapEntry::at(span));
        block.exit = Exit::Goto(test);
        block.role = BlockRole::Plain;
    }
    [test, otherwise, then]
}
