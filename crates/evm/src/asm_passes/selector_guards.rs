//! Joins a comparison of the selector with the first guard of the entry point that it leads to.
//!
//! The last comparison of a search reverts if the selector differs, and an entry point mostly
//! starts with a guard that reverts in the same way. One jump can serve both.
//!
//! ```text
//! before:  DUP1 PUSH4 selector SUB PUSH fail JUMPI   <condition>                         PUSH fail JUMPI
//! after:                                             <condition> DUPn PUSH4 selector SUB OR PUSH fail JUMPI
//! ```
//!
//! The code of the condition now also runs for a wrong selector. That is sound because it is pure
//! and leaves the stack beneath it alone, and because a guard's target accepts any stack.
//!
//! A condition that follows an offset within calldata is not joined. A prover could then show only
//! for bounded calldata that a wrong selector is rejected.

use ferrosol_ir::Opcode;

use crate::Options;
use crate::asm::{AsmBlock, AsmItem, Exit, Instr, Label, StackCode};

/// The guard that a block starts with, after nothing but pure instructions.
struct FirstGuard {
    /// The index of the push of `failure`.
    index: usize,
    failure: Label,
    /// The words that the block has pushed by then, with the condition.
    height: usize,
}

pub(super) fn run(code: &mut StackCode, options: &Options) {
    if !code.is_entry_point.contains(&true) {
        return;
    }
    let labels = code.reachable_blocks();
    let reference_counts = code.reference_counts(&labels);
    for label in labels {
        let Exit::Branch { then, otherwise } = code.blocks[label].exit else {
            continue;
        };
        if code.is_entry_point.get(then.index()) == Some(&true)
            && reference_counts[then] == 1
            && let Some(selector) = compared_selector(&code.blocks[label])
            && let Some(guard) = find_first_guard(&code.blocks[then])
            && guard.height < options.stack_reach
            && only_leads_to(code, otherwise, guard.failure)
        {
            let block = &mut code.blocks[label];
            block.items.truncate(block.items.len() - 3);
            block.exit = Exit::Goto(then);
            add_comparison(&mut code.blocks[then], &guard, selector);
        }
    }
}

/// The push of the selector, if the block ends in `DUP1 PUSH EQ`.
fn compared_selector(block: &AsmBlock) -> Option<Instr> {
    match block.items.last_chunk()?.map(|item| item.instr) {
        [Instr::Dup(1), push @ Instr::Push(_), Instr::Op(Opcode::Eq)] => Some(push),
        _ => None,
    }
}

fn find_first_guard(block: &AsmBlock) -> Option<FirstGuard> {
    let mut height = 0;
    for (index, instr) in block.instrs().enumerate() {
        match instr {
            Instr::PushLabel(failure) => {
                let is_guard = block.items.get(index + 1)?.instr == Instr::Op(Opcode::JumpI);
                return (is_guard && height > 0).then_some(FirstGuard {
                    index,
                    failure,
                    height,
                });
            }
            Instr::Push(_) | Instr::PushWord(_) | Instr::LoadImmutable(_) => height += 1,
            Instr::Dup(n) if usize::from(n) <= height => height += 1,
            Instr::Swap(n) if usize::from(n) < height => {}
            Instr::Op(Opcode::CallDataLoad) if !follows_push(block, index) => return None,
            Instr::Op(opcode) if opcode.effects().is_pure() && opcode.outputs() == 1 => {
                height = height.checked_sub(opcode.inputs())? + 1;
            }
            _ => return None,
        }
    }
    None
}

fn follows_push(block: &AsmBlock, index: usize) -> bool {
    let previous = block.items[..index].last();
    previous.is_some_and(|item| matches!(item.instr, Instr::Push(_)))
}

/// Whether `label` is `target`, or an empty block that goes there.
fn only_leads_to(code: &StackCode, label: Label, target: Label) -> bool {
    let block = &code.blocks[label];
    label == target || (block.items.is_empty() && block.exit == Exit::Goto(target))
}

/// Makes the guard fail also if the word beneath the block's own is not the selector.
fn add_comparison(block: &mut AsmBlock, guard: &FirstGuard, selector: Instr) {
    let origin = block.items[guard.index - 1].origin;
    let comparison = [
        Instr::Dup(guard.height as u8 + 1),
        selector,
        Instr::Op(Opcode::Sub),
        Instr::Op(Opcode::Or),
    ];
    let items = comparison.map(|instr| AsmItem::new(instr, origin));
    block.items.splice(guard.index..guard.index, items);
}
