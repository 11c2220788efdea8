//! Emits internal calls, tail calls and returns. The [parent module](super) has the convention.
//!
//! ```text
//! caller:  <arguments>  PUSH after  PUSH callee  JUMP  after: <results>
//! callee:  …  <results>  <return address>  JUMP
//! ```

use ferrosol_ir::{Block, FuncId, InstData, Module, Op, Opcode, Terminator, Value};

use super::steps::SearchStep;
use super::{Scheduler, Stack, StackWord};
use crate::asm::{BlockRole, Exit, Instr, Label};
use crate::bytecode::JumpKind;

// What lies beneath the arguments of a call.
impl Scheduler<'_> {
    /// The spilled values that have to be saved on the stack during `inst`.
    ///
    /// All activations of a function share its spill slots. So if `inst` is a call that may come
    /// back into this function's cycle, the slots that are live afterwards are caller-saved.
    pub(super) fn caller_saved_values(&self, inst: &InstData) -> Vec<Value> {
        let plan = self.plan;
        let Op::Call(callee) = inst.op else {
            return Vec::new();
        };
        let may_overwrite_slots =
            plan.callees[callee].returns && plan.graph.same_component(plan.id, callee);
        if !may_overwrite_slots {
            return Vec::new();
        }

        let uses_by_call = |value: Value| inst.args.iter().filter(|&&arg| arg == value).count();
        let is_live_across = |value: Value| {
            self.remaining_uses[value] > 0
                && !self.undefined.contains(value.index())
                && !plan.is_deferred(value)
                && self.remaining_uses[value] as usize > uses_by_call(value)
        };
        let spilled = self.spilled.iter().copied();
        spilled
            .filter(|&value| is_live_across(value) && plan.needs_spill_slot(value))
            .collect()
    }

    /// The stack without its junk, its second copies, and the values that can be pushed anew.
    pub(super) fn minimal_frame(&self, stack: &[StackWord]) -> Stack {
        let is_needed = |value: Value| self.remaining_uses[value] > 0 && !self.is_pushable(value);
        let mut frame = Stack::new();
        for &word in stack {
            if word.is_some_and(is_needed) && !frame.contains(&word) {
                frame.push(word);
            } else {
                frame.push(None);
            }
        }
        // Filling each hole from the top takes the fewest swaps.
        while let Some(hole) = frame.iter().rposition(Option::is_none) {
            frame.swap_remove(hole);
        }
        frame
    }
}

// Calls.
impl Scheduler<'_> {
    /// Whether `inst` is a call that needs a new return address beneath its arguments.
    pub(super) fn passes_continuation_first(&self, inst: &InstData) -> bool {
        let Op::Call(callee) = inst.op else {
            return false;
        };
        let is_tail_call = self.tail_call.is_some_and(|call| std::ptr::eq(call, inst));
        self.plan.callees[callee].takes_address_first && !is_tail_call
    }

    /// How many words an instruction takes from the top of the stack.
    pub(super) fn operand_count(&self, inst: &InstData) -> usize {
        inst.args.len() + usize::from(self.passes_continuation_first(inst))
    }

    /// Pushes the address at which the next call is to come back.
    pub(super) fn emit_continuation(&mut self) {
        let label = self.continuation_label();
        self.emit(Instr::PushLabel(label));
    }

    fn continuation_label(&mut self) -> Label {
        let frequency = self.frequency();
        *self
            .continuation
            .get_or_insert_with(|| self.code.new_block(frequency))
    }

    /// Emits a call. Its operands are on top, but have already left the model of the stack.
    pub(super) fn emit_call(&mut self, id: FuncId) {
        let callee = self.plan.callees[id];
        self.usage
            .record_call(id, self.abandoned_words + self.stack.len());
        if !callee.returns && !self.needs_trace_frame(id) {
            self.emit_call_as_goto(id);
            return;
        }

        if callee.takes_address_first {
            // The next call has another address, so a spare copy of this one must not serve it.
            for word in &mut self.stack {
                word.take_if(|value| *value == self.plan.continuation);
            }
        } else if callee.returns {
            self.emit_continuation();
        }
        let after = self.continuation_label();
        self.continuation = None;
        self.emit(Instr::PushLabel(Label::of_function(id)));
        self.emit_marked_jump(JumpKind::In);

        self.label = after;
        self.code.blocks[after].origin = self.location;
    }

    /// Goes to a function that never returns by a plain jump, which may become a fall-through.
    fn emit_call_as_goto(&mut self, id: FuncId) {
        let callee = self.plan.callees[id];
        self.set_exit(Exit::Goto(Label::of_function(id)));
        if callee.is_routine && !callee.exits {
            let gives_reason = self.plan.options.is_traced
                && callee.trace_needs.own_frame
                && !self.location.span.is_none();
            self.set_role(if gives_reason {
                BlockRole::Reason
            } else {
                BlockRole::Failure
            });
        }
        // Nothing runs after the call, but the rest of the IR block needs a place for its code.
        self.label = self.code.new_block(0.0);
    }

    /// Whether a call that never returns must still be marked as a call, so that stack traces have
    /// a frame for it.
    fn needs_trace_frame(&self, id: FuncId) -> bool {
        let plan = self.plan;
        let callee = plan.callees[id];
        if callee.is_entry_point {
            // Hardhat blames the arguments of a call only for a failure before the first frame.
            return false;
        }
        if !plan.options.optimize {
            return true;
        }
        if !plan.options.is_traced {
            return false;
        }
        if callee.is_routine {
            // The jump to a routine that only reverts is marked later, when it is known how much of
            // the call site is shared.
            return callee.trace_needs.is_reported && callee.exits;
        }
        let is_outermost = plan.callees[plan.id].is_entry_point || plan.id == Module::ENTRY;
        callee.trace_needs.any_frame && is_outermost
    }

    /// Emits a `JUMP` that the source map marks as a call or a return.
    fn emit_marked_jump(&mut self, kind: JumpKind) {
        let location = self.location;
        self.location = location.with_jump(kind);
        self.emit(Instr::Op(Opcode::Jump));
        self.location = location;
    }
}

// Tail calls and returns.
impl<'a> Scheduler<'a> {
    /// The call that ends a block, if the block returns just its results and it can become a jump.
    pub(super) fn find_tail_call(&self, block: Block) -> Option<&'a InstData> {
        let plan = self.plan;
        let Terminator::Return(values) = &plan.function.blocks[block].terminator else {
            return None;
        };
        let call = plan.function.block_insts(block).next_back()?;
        let Op::Call(callee) = call.op else {
            return None;
        };
        let caller = plan.callees[plan.id];
        let callee = plan.callees[callee];

        let is_possible = callee.returns
            && plan.id != Module::ENTRY
            && call.results.iter().eq(values.iter().copied());
        // Tools trace a failure or a cost in a routine to its call, so that must leave a frame.
        let needs_frame = plan.options.is_traced
            && !caller.is_routine
            && callee.is_routine
            && callee.trace_needs.is_reported;
        // A call through a function pointer goes through a routine. That routine must add no frame
        // to a recursion, with the optimizer or without.
        let is_required = caller.is_recursive && caller.is_routine;
        let is_wanted = is_required || (plan.options.optimize && !needs_frame);
        (is_possible && is_wanted).then_some(call)
    }

    /// Emits the steps of the current block, and then a jump to the callee of its tail call. The
    /// callee returns straight to this function's caller.
    pub(super) fn emit_block_with_tail_call(&mut self, call: &InstData, steps: &[SearchStep<'a>]) {
        let Op::Call(callee) = call.op else {
            unreachable!("a tail call is a call");
        };
        let target = self.plan.entry_stack(callee, &call.args);
        self.schedule(steps, |scheduler, stack| {
            scheduler.shuffle_cost(stack, &target)
        });

        self.set_location(call.origin);
        self.emit_shuffle(&target);
        self.usage.record_call(callee, self.abandoned_words);
        self.set_exit(Exit::Goto(Label::of_function(callee)));
    }

    /// Returns to the caller. The module's entry has none, and stops.
    pub(super) fn emit_return(&mut self, values: &[Value]) {
        if self.plan.id == Module::ENTRY {
            self.emit(Instr::Op(Opcode::Stop));
        } else {
            self.emit_shuffle(&self.return_stack(values));
            self.emit_marked_jump(JumpKind::Out);
        }
    }

    /// The cost of the moves that [`Scheduler::emit_return`] would need on `stack`.
    pub(super) fn return_cost(&self, stack: &[StackWord], values: &[Value]) -> f32 {
        if self.plan.id == Module::ENTRY {
            0.0
        } else {
            self.shuffle_cost(stack, &self.return_stack(values))
        }
    }

    /// The results with the return address on top.
    fn return_stack(&self, values: &[Value]) -> Stack {
        let words = values.iter().copied().chain([self.plan.return_address]);
        words.map(Some).collect()
    }
}
