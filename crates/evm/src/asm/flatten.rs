//! Turns a graph of blocks into one sequence of instructions, given the order of the blocks.

use std::ops::Range;

use ferrosol_ir::{Opcode, U256};
use oxc_index::{IndexVec, index_vec};

use super::{AsmBlock, AsmItem, BlockRole, Exit, Instr, JumpTable, Label, StackCode};
use crate::bytecode::{InlinedCall, JumpKind, SourceMapEntry};

/// Instructions in their final order. The other fields are those of [`StackCode`].
#[derive(Clone, Debug)]
pub(crate) struct FlatCode {
    pub items: Vec<AsmItem>,
    pub words: Vec<U256>,
    /// The number of labels. There is one for each block, and then one for the row of each table.
    pub label_count: usize,
    pub tables: Vec<JumpTable>,
    pub inlined_calls: Vec<InlinedCall>,
    pub spill_area: Range<usize>,
    pub aliases: IndexVec<Label, Label>,
}

impl FlatCode {
    /// The table whose row of jumps starts at `label`, if there is one.
    pub(crate) fn table_with_row_at(&self, label: Label) -> Option<&JumpTable> {
        let block_count = self.label_count - self.tables.len();
        let index = label.index().checked_sub(block_count)?;
        Some(&self.tables[index])
    }

    /// Finds out which labels need a `JUMPDEST`.
    fn mark_jump_targets(&mut self) {
        let mut is_used = index_vec![false; self.label_count];
        for &label in self.tables.iter().flat_map(|table| &table.targets) {
            is_used[label] = true;
        }
        for item in &self.items {
            if let Instr::PushLabel(label) = item.instr {
                is_used[label] = true;
            }
        }
        for item in &mut self.items {
            if let Instr::Label { label, is_target } = &mut item.instr {
                *is_target = is_used[*label];
            }
        }
    }

    /// Drops each mark at the start of a block whose own `JUMPDEST` has the same origin.
    fn drop_redundant_marks(&mut self) {
        self.items.dedup_by(|item, previous| {
            let follows_jumpdest =
                matches!(previous.instr, Instr::Label { is_target, .. } if is_target);
            item.is_mark() && follows_jumpdest && previous.origin == item.origin
        });
    }
}

impl StackCode {
    /// Puts the blocks in `order`, with a jump wherever one does not fall through to its successor.
    pub(crate) fn flatten(self, order: &[Label]) -> FlatCode {
        // Most blocks add a label and one jump.
        let item_count = |&label: &Label| self.blocks[label].items.len() + 3;
        let mut items = Vec::with_capacity(order.iter().map(item_count).sum());
        for (index, &label) in order.iter().enumerate() {
            self.append_body(label, &mut items);
            let next = order.get(index + 1).copied();
            append_exit(&self.blocks[label], next, &mut items);
        }
        for &label in order {
            self.append_row(label, &mut items);
        }

        let mut flat = FlatCode {
            items,
            words: self.words.into_iter().collect(),
            label_count: self.blocks.len() + self.tables.len(),
            tables: self.tables,
            inlined_calls: self.inlined_calls,
            spill_area: self.spill_area,
            aliases: self.aliases,
        };
        flat.mark_jump_targets();
        flat.drop_redundant_marks();
        flat
    }

    /// Appends the label and the instructions of a block, with its jump table expanded.
    fn append_body(&self, label: Label, items: &mut Vec<AsmItem>) {
        let block = &self.blocks[label];
        let first_origin = block.items.first().map_or(block.origin, |item| item.origin);
        let origin = block.entry_origin.unwrap_or(first_origin);
        let start = Instr::Label {
            label,
            is_target: false,
        };
        items.push(AsmItem::new(start, origin.with_jump(JumpKind::Regular)));
        items.extend(&block.items);

        if let Some(last) = block.items.last()
            && let Instr::JumpTable(index) = last.instr
        {
            items.pop();
            for instr in self.tables[index as usize].expand(index, self.row_label(index)) {
                items.push(AsmItem::new(instr, last.origin));
            }
        }
    }

    /// Appends the row of the jump table that ends a block, if there is one.
    fn append_row(&self, label: Label, items: &mut Vec<AsmItem>) {
        if let Some(last) = self.blocks[label].items.last()
            && let Instr::JumpTable(index) = last.instr
        {
            for instr in self.tables[index as usize].expand_row(self.row_label(index)) {
                items.push(AsmItem::new(instr, last.origin));
            }
        }
    }

    fn row_label(&self, table_index: u32) -> Label {
        Label::new(self.blocks.len() + table_index as usize)
    }
}

/// Appends the jumps of a block's exit. `next` is the block that follows it in the code.
fn append_exit(block: &AsmBlock, next: Option<Label>, items: &mut Vec<AsmItem>) {
    let push_origin = match block.role {
        BlockRole::Uncounted => SourceMapEntry::NONE,
        _ => block.origin,
    };
    let mut append_jump = |target: Label, opcode: Opcode| {
        items.push(AsmItem::new(Instr::PushLabel(target), push_origin));
        items.push(AsmItem::new(Instr::Op(opcode), block.origin));
    };

    let successor = match block.exit {
        Exit::None => return,
        Exit::Goto(target) => target,
        Exit::Branch { then, otherwise } => {
            append_jump(then, Opcode::JumpI);
            otherwise
        }
    };
    if next != Some(successor) {
        append_jump(successor, Opcode::Jump);
    }
}
