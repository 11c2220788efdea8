//! Internal calls and returns.

use ferrosol_ir::{Block, FuncId, InstData, Module, Op, Opcode, Terminator, Value};

use super::moves::Stack;
use super::plan::Plan;
use super::schedule::Step;
use super::{Slot, Walker};
use crate::asm::{Exit, Instr, Label, Role};
use crate::{Jump, MapEntry};

impl Plan<'_> {
    /// The stack that a function starts with, if it is to return to this one's caller.
    pub(super) fn entry_stack(&self, id: FuncId, arguments: &[Value]) -> Stack {
        let mut stack: Stack = arguments.iter().copied().map(Some).collect();
        if id != Module::ENTRY && self.callees[id].returns {
            let index = if self.callees[id].takes_address_first {
                0
            } else {
                stack.len()
            };
            stack.insert(index, Some(self.return_address));
        }
        stack
    }
}

impl<'w> Walker<'w> {
    fn jump(&mut self, kind: Jump) {
        let origin = self.origin;
        self.origin = MapEntry {
            jump: kind,
            ..origin
        };
        self.emit(Instr::Op(Opcode::Jump));
        self.origin = origin;
    }

    /// The callee may come back into this function and use its slots, so the live ones are lifted onto the stack.
    pub(super) fn lifted_around(&self, inst: &InstData) -> Vec<Value> {
        let plan = self.plan;
        if !matches!(inst.op, Op::Call(callee) if plan.callees[callee].returns && plan.graph.same_component(plan.id, callee))
        {
            return Vec::new();
        }
        let is_live = |value: Value| {
            let uses_here = || inst.args.iter().filter(|&&arg| arg == value).count() as u32;
            self.remaining[value] > 0
                && !self.undefined.contains(value.index())
                && !plan.deferred[value.index()]
                && self.remaining[value] > uses_here()
        };
        self.spilled
            .iter()
            .copied()
            .filter(|&value| is_live(value) && !plan.is_cheap(value))
            .collect()
    }

    /// The stack without its dead words, its second copies, and the values that can be pushed anew.
    pub(super) fn bare_frame(&self, stack: &[Slot]) -> Stack {
        let mut frame = Stack::new();
        for &slot in stack {
            let is_needed =
                slot.is_some_and(|value| self.remaining[value] > 0 && !self.is_pushable(value));
            frame.push(if is_needed && !frame.contains(&slot) {
                slot
            } else {
                None
            });
        }
        // Filling each hole from the top takes the fewest swaps.
        while let Some(hole) = frame.iter().rposition(Option::is_none) {
            frame.swap_remove(hole);
        }
        frame
    }

    /// Whether the stack that a call leaves has a bare frame beneath the call's results.
    pub(super) fn has_bare_frame(&self, stack: &[Slot], call: &InstData) -> bool {
        let result_count = call
            .results
            .iter()
            .filter(|&result| !self.is_spilled(result))
            .count();
        let frame = &stack[..stack.len() - result_count];
        self.bare_frame(frame).len() == frame.len()
    }

    pub(super) fn call(&mut self, callee: FuncId, argument_count: usize) {
        let plan = self.plan;
        let target = Label::new(callee.index());
        let returns = plan.callees[callee].returns;
        self.usage
            .note_call(callee, self.forgotten + self.stack.len());
        if !returns && !self.opens_frame(callee) {
            self.end_with(Exit::Goto(target));
            let callee = plan.callees[callee];
            if callee.is_routine && !callee.exits {
                let gives_reason =
                    plan.options.is_traced && callee.needs.own_frame && !self.origin.span.is_none();
                self.code.blocks[self.label].role = if gives_reason {
                    Role::Reason
                } else {
                    Role::Failure
                };
            }
            // Nothing follows, but the rest of the block needs a place to go.
            self.label = self.code.new_block(0.0);
            return;
        }
        let after = self.code.new_block(self.frequency());
        if returns {
            self.emit(Instr::PushLabel(after));
        }
        if plan.callees[callee].takes_address_first {
            for depth in (1..=argument_count).rev() {
                self.emit(Instr::Swap(depth as u8));
            }
        }
        self.emit(Instr::PushLabel(target));
        self.jump(Jump::In);
        self.label = after;
        self.code.blocks[after].origin = self.origin;
    }

    /// Whether a call that never returns must still be a marked jump, so that stack traces have a frame for it.
    fn opens_frame(&self, callee: FuncId) -> bool {
        let plan = self.plan;
        let own = plan.callees[plan.id];
        let callee = plan.callees[callee];
        if callee.is_entry_point {
            // Hardhat blames the arguments of a call only for a failure that comes before any frame.
            false
        } else if !plan.options.optimize {
            true
        } else if callee.is_routine {
            // The jump to one that only reverts is marked later, when it is known how much of the site is shared.
            plan.options.is_traced && callee.needs.is_reported && callee.exits
        } else {
            plan.options.is_traced
                && callee.needs.any_frame
                && (own.is_entry_point || plan.id == Module::ENTRY)
        }
    }

    /// The call that ends a block, if the function returns just what that does.
    pub(super) fn tail_call(&self, block: Block) -> Option<&'w InstData> {
        let plan = self.plan;
        let (Terminator::Return(values), Some(last)) = (
            &plan.function.blocks[block].terminator,
            plan.function.block_insts(block).next_back(),
        ) else {
            return None;
        };
        let Op::Call(callee) = last.op else {
            return None;
        };
        let own = plan.callees[plan.id];
        let callee = plan.callees[callee];
        // A failure or a cost in a routine is traced to the call of it, which must therefore leave a frame.
        let is_blamed = plan.options.is_traced
            && !own.is_routine
            && callee.is_routine
            && callee.needs.is_reported;
        // A call through a function pointer passes a routine. That must add no frame to a recursion, optimized or not.
        let is_wanted =
            (own.is_recursive && own.is_routine) || (plan.options.optimize && !is_blamed);
        (callee.returns
            && is_wanted
            && plan.id != Module::ENTRY
            && last.results.iter().eq(values.iter().copied()))
        .then_some(last)
    }

    /// The callee returns straight to this function's caller.
    pub(super) fn jump_to_callee(&mut self, call: &InstData, mut steps: Vec<Step<'w>>) {
        let Op::Call(callee) = call.op else { return };
        self.add_operand_steps(&call.args, false, call.origin, &mut steps);
        let wanted = self.plan.entry_stack(callee, &call.args);
        self.schedule(&steps, |walker, stack| walker.shuffle_cost(stack, &wanted));
        self.stand_for(call.origin);
        self.shuffle(&wanted);
        self.usage.note_call(callee, self.forgotten);
        self.end_with(Exit::Goto(Label::new(callee.index())));
    }

    pub(super) fn give_back(&mut self, values: &[Value]) {
        if self.plan.id == Module::ENTRY {
            return self.emit(Instr::Op(Opcode::Stop));
        }
        self.shuffle(&self.with_return_address(values));
        self.jump(Jump::Out);
    }

    pub(super) fn return_cost(&self, stack: &[Slot], values: &[Value]) -> f32 {
        if self.plan.id == Module::ENTRY {
            0.0
        } else {
            self.shuffle_cost(stack, &self.with_return_address(values))
        }
    }

    fn with_return_address(&self, values: &[Value]) -> Stack {
        values
            .iter()
            .chain([&self.plan.return_address])
            .copied()
            .map(Some)
            .collect()
    }
}
