//! Internal calls and returns.

use ferrosol_ir::{Block, FuncId, InstData, Module, Op, Opcode, Terminator, Value};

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

    pub(super) fn call(&mut self, callee: FuncId, inst: &InstData) {
        let (plan, target) = (self.plan, Label::new(callee.index()));
        let returns = plan.callees[callee].returns;
        // The callee may come back into this function and use its slots, so the live ones are lifted.
        let mut lifted: Vec<Value> = Vec::new();
        if returns && plan.graph.same_component(plan.id, callee) {
            lifted.extend(self.spilled.iter().filter(|&&value| self.remaining[value] > 0 && !plan.is_cheap(value)));
            lifted.retain(|value| !inst.results.iter().any(|result| result == *value) && !plan.deferred[value.index()]);
        }
        lifted.iter().for_each(|&value| self.remaining[value] += 1);
        self.take_in_order(lifted.iter().chain(&inst.args).copied().collect(), false);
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
        self.stack.extend(lifted.iter().copied().chain(inst.results.iter()).map(Some));
        self.store_spilled(lifted.len() + inst.results.len());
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
        (is_call && plan.options.optimize && plan.id != Module::ENTRY && last.results.iter().eq(values.iter().copied()))
            .then_some(last)
    }

    /// The callee returns straight to this function's caller.
    pub(super) fn jump_to_callee(&mut self, call: &InstData) {
        let Op::Call(callee) = call.op else { return };
        let plan = self.plan;
        for inst in call.args.iter().filter(|arg| plan.deferred[arg.index()]).filter_map(|&arg| plan.definition(arg)) {
            self.instruction(inst);
        }
        self.stand_for(call.origin);
        self.leave_only(&call.args);
        self.end_with(Exit::Goto(Label::new(callee.index())));
    }

    pub(super) fn give_back(&mut self, values: &[Value]) {
        if self.plan.id == Module::ENTRY {
            return self.emit(Instr::Op(Opcode::Stop));
        }
        self.leave_only(values);
        self.jump(Jump::Out);
    }

    fn leave_only(&mut self, values: &[Value]) {
        let target: Vec<Slot> = values.iter().chain([&self.plan.return_address]).copied().map(Some).collect();
        self.shuffle(&target);
    }
}
