//! Removes jumps that the graph of blocks does not need.

use ferrosol_ir::Opcode;
use ferrosol_ir::tuning::backend::MAX_THREADED_BLOCKS;
use oxc_index::IndexVec;

use crate::asm::{AsmBlock, BlockRole, Exit, Instr, Label, StackCode};

/// Appends each block that only one jump leads to to the block of that jump, so that the peephole
/// optimizer sees across.
pub(super) fn join_blocks(code: &mut StackCode) {
    let labels = code.reachable_blocks();
    let reference_counts = code.reference_counts(&labels);
    for label in labels {
        while let Exit::Goto(next) = code.blocks[label].exit
            && code.blocks[label].role == BlockRole::Plain
            && reference_counts[next] == 1
            && code.blocks[next].entry_origin.is_none()
            && next != label
        {
            let appended = code.blocks[next].split_off(0);
            code.blocks[next].exit = Exit::None;

            let block = &mut code.blocks[label];
            block.items.extend(appended.items);
            block.set_exit(appended.exit, appended.origin);
            block.role = appended.role;
        }
    }
}

/// Replaces each jump to a lone `STOP` by a `STOP`.
pub(super) fn duplicate_stops(code: &mut StackCode) {
    for label in code.blocks.indices() {
        if let Exit::Goto(target) = code.blocks[label].exit
            && let [only] = code.blocks[target].items[..]
            && only.instr == Instr::Op(Opcode::Stop)
        {
            code.blocks[label].items.push(only);
            code.blocks[label].exit = Exit::None;
        }
    }
}

/// Jump threading: redirects each use of a label past empty blocks that only jump on.
pub(super) fn thread_jumps(code: &mut StackCode) {
    let final_target = |mut label: Label| {
        // The limit also ends the search in a loop of empty blocks.
        for _ in 0..MAX_THREADED_BLOCKS {
            match forwarding_target(&code.blocks[label]) {
                Some(next) => label = next,
                None => break,
            }
        }
        label
    };
    let mut targets: IndexVec<Label, Label> = code.blocks.indices().map(final_target).collect();

    // Coverage tools count each outcome of a decision by a block that runs only for that outcome.
    for block in &code.blocks {
        if block.role == BlockRole::Decision {
            for outcome in block.exit.targets() {
                targets[outcome] = outcome;
            }
        }
    }
    code.map_labels(|label| targets[label]);
}

/// Where a block leads, if it does nothing else and no tool needs its span.
fn forwarding_target(block: &AsmBlock) -> Option<Label> {
    let Exit::Goto(next) = block.exit else {
        return None;
    };
    let locates_failure = matches!(block.role, BlockRole::Failure | BlockRole::Reason)
        && !block.origin.span.is_none();
    // A debugger recognizes a function by the span at which a call lands.
    let names_function = block
        .entry_origin
        .is_some_and(|origin| !origin.span.range().is_empty());
    (block.items.is_empty() && !locates_failure && !names_function).then_some(next)
}
