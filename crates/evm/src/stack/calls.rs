//! Internal calls and returns.

use ferrosol_ir::{Block, FuncId, InstData, Module, Op, Opcode, Terminator, Value};
use rustc_hash::FxHashSet;

use super::moves::Stack;
use super::schedule::Step;
use super::{Slot, Walker};
use crate::asm::{Exit, Instr, Label};
use crate::{Jump, MapEntry};

impl<'w> Walker<'w> {
    fn jump(&mut self, kind: Jump) {
        let origin = self.origin;
        self.origin = MapEntry { jump: kind, ..origin };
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
        let from_here = plan.function.block_insts(self.block).skip_while(|&other| !std::ptr::eq(other, inst));
        let yet_to_be_defined: FxHashSet<Value> = from_here.flat_map(|later| later.results.iter()).collect();
        let is_live = |value: Value| {
            let uses_here = inst.args.iter().filter(|&&arg| arg == value).count() as u32;
            self.remaining[value] > uses_here && !plan.deferred[value.index()] && !yet_to_be_defined.contains(&value)
        };
        self.spilled.iter().copied().filter(|&value| is_live(value) && !plan.is_cheap(value)).collect()
    }

    /// The stack without its dead words, its second copies, and the values that can be pushed anew.
    pub(super) fn bare_frame(&self, stack: &[Slot]) -> Stack {
        let mut frame = Stack::new();
        for &slot in stack {
            let is_needed = slot.is_some_and(|value| self.remaining[value] > 0 && !self.is_pushable(value));
            frame.push(if is_needed && !frame.contains(&slot) { slot } else { None });
        }
        // Filling each hole from the top takes the fewest swaps.
        while let Some(hole) = frame.iter().rposition(Option::is_none) {
            frame.swap_remove(hole);
        }
        frame
    }

    /// Whether the stack that a call leaves has a bare frame beneath the call's results.
    pub(super) fn has_bare_frame(&self, stack: &[Slot], call: &InstData) -> bool {
        let result_count = call.results.iter().filter(|&result| !self.is_spilled(result)).count();
        let frame = &stack[..stack.len() - result_count];
        self.bare_frame(frame).len() == frame.len()
    }

    pub(super) fn call(&mut self, callee: FuncId) {
        let (plan, target) = (self.plan, Label::new(callee.index()));
        let returns = plan.callees[callee].returns;
        self.usage.note_call(callee, self.forgotten + self.stack.len());
        // The mark on a jump lets a debugger name the statement that went into a reverting routine, which has no source range.
        let needs_mark = !plan.options.optimize || (plan.callees[callee].is_routine && !plan.callees[callee].exits);
        if !returns && !needs_mark {
            self.end_with(Exit::Goto(target));
            // Nothing follows, but the rest of the block needs a place to go.
            self.label = self.code.new_block(0.0);
        } else {
            let after = self.code.new_block(self.frequency());
            returns.then(|| self.emit(Instr::PushLabel(after)));
            self.emit(Instr::PushLabel(target));
            self.jump(Jump::In);
            self.label = after;
            self.code.blocks[after].origin = self.origin;
        }
    }

    /// The call that ends a block, if the function returns just what that does.
    pub(super) fn tail_call(&self, block: Block) -> Option<&'w InstData> {
        let plan = self.plan;
        let (Terminator::Return(values), Some(last)) =
            (&plan.function.blocks[block].terminator, plan.function.block_insts(block).next_back())
        else {
            return None;
        };
        let is_call = matches!(last.op, Op::Call(callee) if plan.callees[callee].returns);
        // A call through a function pointer passes a routine. That must add no frame to a recursion, optimized or not.
        let own = plan.callees[plan.id];
        let is_wanted = plan.options.optimize || (own.is_routine && own.is_recursive);
        (is_call && is_wanted && plan.id != Module::ENTRY && last.results.iter().eq(values.iter().copied()))
            .then_some(last)
    }

    /// The callee returns straight to this function's caller.
    pub(super) fn jump_to_callee(&mut self, call: &InstData, mut steps: Vec<Step<'w>>) {
        let Op::Call(callee) = call.op else { return };
        self.add_operand_steps(&call.args, false, &mut steps);
        self.schedule(&steps, |walker, stack| walker.return_cost(stack, &call.args));
        self.stand_for(call.origin);
        self.leave_only(&call.args);
        self.usage.note_call(callee, self.forgotten);
        self.end_with(Exit::Goto(Label::new(callee.index())));
    }

    pub(super) fn give_back(&mut self, values: &[Value]) {
        if self.plan.id == Module::ENTRY {
            return self.emit(Instr::Op(Opcode::Stop));
        }
        self.leave_only(values);
        self.jump(Jump::Out);
    }

    pub(super) fn return_cost(&self, stack: &[Slot], values: &[Value]) -> f32 {
        if self.plan.id == Module::ENTRY { 0.0 } else { self.shuffle_cost(stack, &self.with_return_address(values)) }
    }

    fn leave_only(&mut self, values: &[Value]) {
        self.shuffle(&self.with_return_address(values));
    }

    fn with_return_address(&self, values: &[Value]) -> Stack {
        values.iter().chain([&self.plan.return_address]).copied().map(Some).collect()
    }
}
