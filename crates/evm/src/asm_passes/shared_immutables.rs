//! Shares the placeholders of immutables in unoptimized code, so that `forge coverage` knows the
//! deployed code.
//!
//! forge takes deployed code for an artifact's if few enough of their bytes differ, and drops the
//! hits of any other code. Each placeholder may differ in 32 bytes. So where placeholders are a large
//! part of the code, each immutable that is loaded more than once gets a routine that pushes it.

use ferrosol_ir::{Opcode, SymbolId};
use rustc_hash::FxHashMap;

use crate::asm::{AsmItem, Exit, Instr, Label, StackCode, WORD_BYTES};
use crate::bytecode::SourceMapEntry;

/// forge's limit on the bytes in which runtime code may differ from its artifact.
const MAX_DIFFERENT_PERCENT: usize = 15;

/// Returns the new order of the blocks.
pub(super) fn run(code: &mut StackCode, order: Vec<Label>) -> Vec<Label> {
    let mut load_counts: FxHashMap<SymbolId, usize> = FxHashMap::default();
    let items = order.iter().flat_map(|&label| &code.blocks[label].items);
    for symbol in items.filter_map(loaded_immutable) {
        *load_counts.entry(symbol).or_default() += 1;
    }
    let placeholder_bytes = WORD_BYTES * load_counts.values().sum::<usize>();
    if placeholder_bytes == 0 {
        return order;
    }
    // This leaves out the jumps, and so errs towards sharing.
    let code_bytes: usize = order.iter().map(|&label| code.body_size(label)).sum();
    if 100 * placeholder_bytes < MAX_DIFFERENT_PERCENT * code_bytes {
        return order;
    }

    let find_shared = |items: &[AsmItem]| {
        items.iter().enumerate().find_map(|(index, item)| {
            let symbol = loaded_immutable(item)?;
            (load_counts[&symbol] > 1).then_some((index, symbol))
        })
    };
    let mut routines: FxHashMap<SymbolId, Label> = FxHashMap::default();
    let mut routine_order = Vec::new();
    let mut new_order = Vec::with_capacity(order.len());
    for mut label in order {
        new_order.push(label);
        while let Some((index, symbol)) = find_shared(&code.blocks[label].items) {
            let routine = *routines.entry(symbol).or_insert_with(|| {
                let instrs = [
                    Instr::LoadImmutable(symbol),
                    Instr::Swap(1),
                    Instr::Op(Opcode::Jump),
                ];
                let routine = code.new_cold_block(&instrs, Exit::None, SourceMapEntry::NONE);
                routine_order.push(routine);
                routine
            });
            label = replace_by_call(code, label, index, routine);
            new_order.push(label);
        }
    }
    new_order.extend(routine_order);
    new_order
}

fn loaded_immutable(item: &AsmItem) -> Option<SymbolId> {
    match item.instr {
        Instr::LoadImmutable(symbol) => Some(symbol),
        _ => None,
    }
}

/// Calls `routine` in place of one item of a block, and returns the block that it returns to. The
/// jump is not marked as a call, so it is no frame of a stack trace.
fn replace_by_call(code: &mut StackCode, label: Label, index: usize, routine: Label) -> Label {
    let rest = code.blocks[label].split_off(index + 1);
    let continuation = code.blocks.push(rest);
    let block = &mut code.blocks[label];
    block.items[index].instr = Instr::PushLabel(continuation);
    block.set_exit(Exit::Goto(routine), SourceMapEntry::NONE);
    continuation
}
