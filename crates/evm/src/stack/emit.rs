//! Emits single moves and instructions, and keeps the scheduler's model of the stack in step.
//!
//! Nothing here searches. This is also where a value is spilled on demand: if a value has to be
//! pushed and no copy is within reach, the spill set grows, and the model goes on as if the push
//! had worked. The driver sees that the set has grown, and discards the code of the walk.

use ferrosol_ir::{Block, InstData, Op, Opcode, Origin, U256, Value};

use super::plan::MOVE_COST;
use super::{Move, Scheduler};
use crate::asm::{AsmItem, BlockRole, Exit, Instr};
use crate::bytecode::{SourceMapEntry, VariableEvent};
use crate::constants::{self, RecipeStep};

impl Scheduler<'_> {
    /// Attributes the code that follows to `origin`.
    pub(super) fn set_location(&mut self, origin: Origin) {
        self.location = SourceMapEntry {
            modifier_depth: self.plan.function.sites[origin.site].modifier_depth,
            site: self.plan.site_number(origin),
            ..SourceMapEntry::at(origin.span)
        };
    }

    /// Appends an instruction. The caller updates the model of the stack.
    pub(super) fn emit(&mut self, instr: Instr) {
        let item = AsmItem::new(instr, self.location);
        self.code.blocks[self.label].items.push(item);
    }

    /// Ends the current block of stack code.
    pub(super) fn set_exit(&mut self, exit: Exit) {
        self.code.blocks[self.label].set_exit(exit, self.location);
    }

    /// Says what tools are to make of the end of the current block of stack code.
    pub(super) fn set_role(&mut self, role: BlockRole) {
        self.code.blocks[self.label].role = role;
    }

    pub(super) fn emit_move(&mut self, stack_move: Move) {
        match stack_move {
            Move::Push(value) => self.emit_push(value),
            Move::Pad => {
                self.emit(Instr::Push(0));
                self.stack.push(None);
                self.record_height();
            }
            Move::Swap(depth) => self.emit_swap(depth.into()),
            Move::Pop => {
                self.emit(Instr::Op(Opcode::Pop));
                self.stack.pop();
            }
        }
    }

    /// Brings the word at `depth` to the top. Depth zero needs no instruction.
    fn emit_swap(&mut self, depth: usize) {
        if depth > 0 {
            let top = self.stack.len() - 1;
            self.stack.swap(top, top - depth);
            self.emit(Instr::Swap(depth as u8));
        }
    }

    /// Puts a copy of a value on top, or spills the value if it is out of reach.
    pub(super) fn emit_push(&mut self, value: Value) {
        let is_pushable = self.is_pushable(value);
        let prefers_dup = !is_pushable || self.plan.push_costs[value] > MOVE_COST;
        if prefers_dup && let Some(depth) = self.copy_depth(&self.stack, value) {
            self.emit(Instr::Dup(depth as u8 + 1));
        } else if is_pushable {
            self.materialize(value);
        } else {
            self.spill_to_reach(value);
        }
        self.stack.push(Some(value));
        self.record_height();
    }

    /// Emits the code that produces a pushable value anew. The caller adds it to the model.
    fn materialize(&mut self, value: Value) {
        let plan = self.plan;
        if value == plan.continuation {
            self.emit_continuation();
        } else if let Some(inst) = plan.rematerialization(value) {
            for &arg in inst.args.iter().rev() {
                self.emit_push(arg);
            }
            self.stack.truncate(self.stack.len() - inst.args.len());
            self.emit(Instr::from_op(inst.op));
        } else if let Some(slot) = self.spilled.get_index_of(&value) {
            self.emit(Instr::SpillSlot(plan.id, slot as u32));
            self.emit(Instr::Op(Opcode::MLoad));
        } else {
            let word = plan.function.as_constant(value);
            self.emit_constant(*word.expect("a free value without a definition is a constant"));
        }
    }

    /// Emits the cheapest code for a constant. The caller updates the model of the stack.
    pub(super) fn emit_constant(&mut self, word: U256) {
        if let Ok(small) = u32::try_from(word) {
            self.emit(Instr::Push(small));
            return;
        }
        for step in constants::cheapest_recipe(word, self.frequency(), self.plan.options) {
            let instr = match step {
                RecipeStep::Push(word) => self.code.intern_push(word),
                RecipeStep::Op(opcode) => Instr::Op(opcode),
            };
            self.emit(instr);
        }
    }

    /// Moves the top of the stack to the spill slot of `value`, or pops it if `value` needs none.
    pub(super) fn emit_spill_store(&mut self, value: Value) {
        if let Some(slot) = self.spilled.get_index_of(&value)
            && self.plan.needs_spill_slot(value)
        {
            self.emit(Instr::SpillSlot(self.plan.id, slot as u32));
            self.emit(Instr::Op(Opcode::MStore));
        } else {
            self.emit(Instr::Op(Opcode::Pop));
        }
        self.stack.pop();
    }

    /// Stores the spilled values among the top `count` words, which have just been defined.
    pub(super) fn store_spilled_definitions(&mut self, mut count: usize) {
        while let Some(depth) = self.nearest_spilled(count) {
            // If the value is out of reach, the word on top is in its way and is spilled instead.
            if depth <= self.reach() {
                self.emit_swap(depth);
            }
            match self.stack[self.stack.len() - 1] {
                Some(value) => {
                    self.spilled.insert(value);
                    self.emit_spill_store(value);
                }
                None => self.emit_move(Move::Pop),
            }
            count -= 1;
        }
    }

    /// The depth of the nearest spilled value among the top `count` words.
    fn nearest_spilled(&self, count: usize) -> Option<usize> {
        if self.spilled.is_empty() {
            return None;
        }
        let mut words = self.stack.iter().rev().take(count);
        words.position(|word| word.is_some_and(|value| self.is_spilled(value)))
    }

    /// Emits the instructions at the start of the function that only give the parameters their
    /// names for a debugger, and returns their number. The parameters stay where they are.
    pub(super) fn bind_parameters(&mut self) -> usize {
        let mut count = 0;
        for inst in self.plan.function.block_insts(Block::ENTRY) {
            let Op::DebugValue(variable) = inst.op else {
                break;
            };
            let parameter = inst.args[0];
            let mut words = self.stack.iter().rev();
            let depth = words.position(|&word| word == Some(parameter));
            let Some(Ok(depth)) = depth.map(u8::try_from) else {
                break;
            };
            // The optimizer leaves only the names that ask for a word to be shown on top.
            if self.plan.options.optimize
                || self.remaining_uses[parameter] != 1
                || !self.plan.function.parameters().contains(&parameter)
            {
                break;
            }

            self.set_location(inst.origin);
            self.emit(Instr::Variable(VariableEvent::BindBeneath(variable, depth)));
            let position = self.stack.len() - 1 - usize::from(depth);
            self.stack[position] = Some(inst.result());
            self.remaining_uses[parameter] = 0;
            self.undefined.remove(inst.result().index());
            count += 1;
        }
        count
    }

    /// Emits an IR instruction whose operands are on top, in reverse if it `is_commuted`.
    ///
    /// The `caller_saved` values of a call lie beneath its arguments, and go back to their spill
    /// slots afterwards.
    pub(super) fn emit_inst(&mut self, inst: &InstData, is_commuted: bool, caller_saved: &[Value]) {
        // The end of a variable's scope keeps its operand alive up to here, but does not take it.
        if !matches!(inst.op, Op::DebugEnd(_)) {
            self.stack
                .truncate(self.stack.len() - self.operand_count(inst));
        }

        match inst.op {
            Op::Call(callee) => self.emit_call(callee),
            Op::Guard(failure) => self.emit_guard(failure, inst),
            Op::Fail(failure) => self.emit_fail(failure),
            Op::Evm(Opcode::Revert) => self.emit_revert(inst),
            Op::Evm(opcode) if is_commuted => {
                let commuted = opcode.commuted().expect("the opcode commutes");
                self.emit(Instr::Op(commuted));
            }
            op => self.emit(Instr::from_op(op)),
        }

        for result in inst.results.iter() {
            self.stack.push(Some(result));
        }
        self.record_height();
        self.store_spilled_definitions(caller_saved.len() + inst.results.len());
    }
}
