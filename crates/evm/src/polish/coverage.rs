//! Arranges unoptimized code so that `forge coverage` reports what has run.
//!
//! forge counts one instruction for each item. For a statement that is the first whose span starts within it. For a
//! branch it takes the last `PUSH; JUMPI` whose `PUSH` starts within the statement, and counts the jump's target and
//! the instruction after the jump. Two things would mislead it:
//!
//! - A modifier's code is copied to each use, and only one copy would count. So all copies of a mark call one probe,
//!   a `JUMPDEST` that returns at once and stands where the first copy does.
//! - A decision comes before those within its arms, which would be taken for it. So its branch moves to the end
//!   of the code. All copies of a decision share one branch there.

use ferrosol_ir::Opcode;
use ferrosol_source::Span;
use indexmap::IndexMap;
use oxc_index::{IndexVec, index_vec};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::MapEntry;
use crate::asm::{Block, Code, Exit, Instr, Item, Label, Role};

/// Gives the order of the blocks with the probes among them.
pub(super) fn place_probes(code: &mut Code, order: &[Label]) -> Vec<Label> {
    hide_other_branches(code, order);
    let mut placed = probe_copied_marks(code, order);
    probe_decisions(code, &mut placed);
    placed
}

fn items(instrs: &[Instr], origin: MapEntry) -> Vec<Item> {
    instrs.iter().map(|&instr| Item { instr, origin }).collect()
}

fn add_probe(code: &mut Code, span: Span, instrs: &[Instr], exit: Exit) -> Label {
    let origin = MapEntry {
        is_probe: true,
        ..MapEntry::at(span)
    };
    code.blocks
        .push(Block::new(items(instrs, origin), exit, origin, 0.0))
}

fn probe_copied_marks(code: &mut Code, order: &[Label]) -> Vec<Label> {
    let mut copies: FxHashMap<Span, u32> = FxHashMap::default();
    for &label in order {
        let block = &mut code.blocks[label];
        if block.role == Role::Decision {
            // The last mark has only made the block a decision.
            let index = block
                .items
                .iter()
                .rposition(Item::is_mark)
                .expect("a decision is marked");
            block.items.remove(index);
        }
        // The mark of an expression also serves the statement that starts with it.
        drop_marks(block, |mark, next| {
            next.is_mark() && mark.contains(next.origin.span)
        });
        for mark in block.items.iter().filter(|item| item.is_mark()) {
            *copies.entry(mark.origin.span).or_default() += 1;
        }
    }

    let mut probes: FxHashMap<Span, Label> = FxHashMap::default();
    let mut placed = Vec::with_capacity(order.len());
    let is_copied = |item: &Item| item.is_mark() && copies[&item.origin.span] > 1;
    for &(mut label) in order {
        placed.push(label);
        while let Some(index) = code.blocks[label].items.iter().position(is_copied) {
            let rest = code.blocks[label].split_off(index + 1);
            let span = code.blocks[label]
                .items
                .pop()
                .expect("the mark is last")
                .origin
                .span;
            let probe = *probes.entry(span).or_insert_with(|| {
                let probe = add_probe(code, span, &[Instr::Op(Opcode::Jump)], Exit::None);
                placed.push(probe);
                probe
            });
            let after = code.blocks.push(rest);
            call(&mut code.blocks[label], probe, after);
            placed.push(after);
            label = after;
        }
    }
    for &label in &placed {
        lend_spans(&mut code.blocks[label]);
        drop_marks(&mut code.blocks[label], |mark, next| {
            mark.contains(next.origin.span)
        });
    }
    placed
}

/// Ends a block with a call that has no span, and which is no frame of a stack trace.
fn call(block: &mut Block, probe: Label, after: Label) {
    block.items.push(Item {
        instr: Instr::PushLabel(after),
        origin: MapEntry::NONE,
    });
    (block.exit, block.origin) = (Exit::Goto(probe), MapEntry::NONE);
}

/// Narrows the span of a push, copy or swap to that of the mark before it, so that it can do the mark's work.
fn lend_spans(block: &mut Block) {
    for index in 1..block.items.len() {
        let mark = block.items[index - 1];
        let next = &mut block.items[index];
        let only_moves = matches!(
            next.instr,
            Instr::Push(_) | Instr::PushWord(_) | Instr::Dup(_) | Instr::Swap(_)
        );
        if mark.is_mark() && only_moves && next.origin.span.contains(mark.origin.span) {
            next.origin.span = mark.origin.span;
        }
    }
}

/// Drops each mark whose work is done by the instruction that follows it.
fn drop_marks(block: &mut Block, is_idle: impl Fn(Span, &Item) -> bool) {
    let mut next: Option<Item> = None;
    block.items.reverse();
    block.items.retain(|item| {
        if item.is_mark() && next.is_some_and(|next| is_idle(item.origin.span, &next)) {
            return false;
        }
        if !matches!(item.instr, Instr::Name(_)) {
            next = Some(*item);
        }
        true
    });
    block.items.reverse();
}

fn probe_decisions(code: &mut Code, placed: &mut Vec<Label>) {
    let mut positions: IndexVec<Label, usize> = index_vec![0; code.blocks.len()];
    let mut copies: IndexMap<Span, Vec<Label>, FxBuildHasher> = IndexMap::default();
    for (position, &label) in placed.iter().enumerate() {
        positions[label] = position;
        if code.blocks[label].role == Role::Decision {
            copies
                .entry(code.blocks[label].origin.span)
                .or_default()
                .push(label);
        }
    }
    // Each decision is followed by those within it, which are settled before it.
    copies.sort_by_cached_key(|span, _| (span.file, span.start, std::cmp::Reverse(span.end)));
    let mut counted_at = vec![0; copies.len()];
    for (index, (&span, labels)) in copies.iter().enumerate().rev() {
        let starts_within = |inner: &&Span| inner.file == span.file && inner.start <= span.end;
        let inner_count = copies[index + 1..].keys().take_while(starts_within).count();
        let position = positions[labels[0]];
        if labels.len() == 1
            && counted_at[index + 1..][..inner_count]
                .iter()
                .all(|&inner| inner < position)
        {
            counted_at[index] = position;
        } else {
            counted_at[index] = placed.len();
            match labels[..] {
                [only] => placed.push(move_decision(code, only)),
                _ => placed.extend(probe_decision(code, span, labels)),
            }
        }
    }
}

/// Gives a block with nothing but the branch of a decision, which then jumps there.
fn move_decision(code: &mut Code, label: Label) -> Label {
    let block = &mut code.blocks[label];
    let branch = block.split_off(block.items.len());
    let moved = code.blocks.push(branch);
    code.blocks[label].exit = Exit::Goto(moved);
    moved
}

/// Leads all copies of a decision through one branch, and gives the blocks of that.
fn probe_decision(code: &mut Code, span: Span, copies: &[Label]) -> [Label; 3] {
    let origin = MapEntry::at(span);
    // The probe takes the condition and the addresses of both ways, and goes on to one of them.
    let mut add = |instrs: &[Instr], exit: Exit| add_probe(code, span, instrs, exit);
    let pop = Instr::Op(Opcode::Pop);
    let jump = Instr::Op(Opcode::Jump);
    let then = add(&[pop, jump], Exit::None);
    let otherwise = add(&[Instr::Swap(1), pop, jump], Exit::None);
    let test = add(&[Instr::Swap(2)], Exit::Branch { then, otherwise });
    code.blocks[test].role = Role::Decision;
    for &label in copies {
        let block = &mut code.blocks[label];
        let Exit::Branch { then, otherwise } = block.exit else {
            unreachable!("a decision is a branch")
        };
        block.items.extend(items(
            &[Instr::PushLabel(otherwise), Instr::PushLabel(then)],
            origin,
        ));
        (block.exit, block.role) = (Exit::Goto(test), Role::Plain);
    }
    [test, otherwise, then]
}

/// Takes the span from the `PUSH` of every branch that is no decision, so that forge passes over it.
fn hide_other_branches(code: &mut Code, order: &[Label]) {
    for &label in order {
        let block = &mut code.blocks[label];
        if block.role != Role::Decision && matches!(block.exit, Exit::Branch { .. }) {
            block.role = Role::Uncounted;
        }
        let items = &mut block.items;
        for index in 1..items.len() {
            if items[index].instr == Instr::Op(Opcode::JumpI) {
                items[index - 1].origin = MapEntry::NONE;
            }
        }
    }
}
