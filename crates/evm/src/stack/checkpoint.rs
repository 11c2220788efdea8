//! Lets the driver price the code of a walk, and take it back.

use ferrosol_ir::FuncId;

use crate::Options;
use crate::asm::{AsmBlock, BlockRole, Exit, Label, SIMPLE_INSTRUCTION_GAS, StackCode};
use crate::failures::FailureBlocks;

/// How far the code of an object had come before a function was scheduled.
#[derive(Clone, Copy)]
pub(super) struct CodeCheckpoint {
    /// The function's entry, which is older than its other blocks.
    entry: Label,
    first_label: Label,
    first_table: usize,
    first_inlined_call: usize,
    first_layout: usize,
}

impl CodeCheckpoint {
    pub(super) fn new(id: FuncId, code: &StackCode) -> CodeCheckpoint {
        CodeCheckpoint {
            entry: Label::of_function(id),
            first_label: code.blocks.next_idx(),
            first_table: code.tables.len(),
            first_inlined_call: code.inlined_calls.len(),
            first_layout: code.layouts.len(),
        }
    }

    /// Estimates the price of the function's code, for a comparison with another walk. Walks differ
    /// only in their moves, so every instruction is given the gas of one.
    pub(super) fn price_since(self, code: &StackCode, options: &Options) -> f32 {
        let block_price = |block: &AsmBlock| {
            let bytes: usize = block.instrs().map(|instr| code.estimated_size(instr)).sum();
            let gas = SIMPLE_INSTRUCTION_GAS * block.items.len() as f32;
            options.cost.price(bytes as f32, gas, block.frequency)
        };
        let other_blocks = code.blocks.raw[self.first_label.index()..].iter();
        block_price(&code.blocks[self.entry]) + other_blocks.map(block_price).sum::<f32>()
    }

    /// Removes the function's code.
    pub(super) fn roll_back(self, code: &mut StackCode, failures: &mut FailureBlocks) {
        code.blocks.truncate(self.first_label.index());
        code.tables.truncate(self.first_table);
        code.inlined_calls.truncate(self.first_inlined_call);
        code.layouts.truncate(self.first_layout);
        let entry = &mut code.blocks[self.entry];
        entry.items.clear();
        entry.exit = Exit::None;
        entry.role = BlockRole::Plain;
        failures.forget_from(self.first_label);
    }
}
