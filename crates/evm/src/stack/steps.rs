//! Lists the steps over which the [search](super::schedule) runs for one block.
//!
//! The list has the block's [expression trees](crate::trees) in order, each with its operands
//! before its root. An operand is [*deferred*](super::plan) if it is an inner node of a tree, so
//! that an earlier step computes it. Its result lands on top of the stack, so the operands that
//! belong beneath it get a chance to be *lined up* first.
//!
//! ```text
//! size = add 32, n          line up: topic            log1 wants `topic size data` on top
//! log1 data, size, topic    add 32, n
//!                           log1 data, size, topic
//! ```

use ferrosol_ir::tuning::backend::EXPENSIVE_PUSH_COST;
use ferrosol_ir::{InstData, Op, Opcode, Origin, Terminator, Value};
use smallvec::SmallVec;

use super::Scheduler;

/// One level of the search.
#[derive(Clone, Copy)]
pub(super) enum SearchStep<'f> {
    /// A chance to push a long constant beneath a tree, from where several uses can copy it.
    KeepConstant {
        value: Value,
        /// The origin of the first tree that needs the constant.
        user: Origin,
    },
    /// A chance to put the first `count` operands of an instruction on top, before the next one is
    /// computed.
    LineUp { user: &'f InstData, count: usize },
    /// An instruction, which needs its operands on top.
    Inst(&'f InstData),
    /// The operand of a branch or a switch, which must end up on top. The step removes it from the
    /// model of the stack but emits no `POP`, since the terminator takes it over.
    Condition(Value),
}

impl<'f> SearchStep<'f> {
    pub(super) fn inst(self) -> Option<&'f InstData> {
        match self {
            SearchStep::Inst(inst) => Some(inst),
            _ => None,
        }
    }
}

/// The values that a step wants on top of the stack, with the deepest first.
pub(super) type WantedValues = SmallVec<[Value; 8]>;

impl<'a> Scheduler<'a> {
    /// Lists the steps for the current block, without those of its first `skipped` instructions.
    pub(super) fn list_steps(&mut self, skipped: usize, steps: &mut Vec<SearchStep<'a>>) {
        let function = self.plan.function;
        steps.clear();
        for &inst in &self.scheduled_insts()[skipped..] {
            let inst = &function.insts[inst];
            if self.is_tree_root(inst) {
                self.add_root_steps(inst, steps);
            }
        }

        let root_step_count = steps.len();
        if let Some(call) = self.tail_call {
            self.add_operand_steps(call, steps);
        } else if let Terminator::Branch {
            condition: value, ..
        }
        | Terminator::Switch { value, .. } = function.blocks[self.block].terminator
        {
            self.add_value_steps(value, steps);
            steps.push(SearchStep::Condition(value));
        }
        self.for_each_use_in(&steps[..root_step_count], |uses| *uses += 1);
    }

    /// Whether an instruction is emitted where it stands. Any other is emitted where it is used.
    fn is_tree_root(&self, inst: &InstData) -> bool {
        if inst.results.len() != 1 {
            return true;
        }
        !self.plan.is_free(inst.result()) && !self.plan.is_deferred(inst.result())
    }

    /// Appends the steps of a whole expression tree.
    fn add_root_steps(&mut self, root: &'a InstData, steps: &mut Vec<SearchStep<'a>>) {
        let first = steps.len();
        self.add_operand_steps(root, steps);
        steps.push(SearchStep::Inst(root));

        if self.plan.options.optimize
            && let Some(value) = self.find_reused_constant(&steps[first..])
        {
            let user = root.origin;
            steps.insert(first, SearchStep::KeepConstant { value, user });
        }
        self.for_each_use_in(&steps[first..], |uses| *uses -= 1);
    }

    /// Visits the count of remaining uses of a value for each use by the steps. While the list is
    /// made, they are counted off, so that each tree can tell what it uses up.
    fn for_each_use_in(&mut self, steps: &[SearchStep], visit: impl Fn(&mut u32)) {
        if !self.plan.options.optimize {
            return;
        }
        for inst in steps.iter().filter_map(|step| step.inst()) {
            for &arg in &inst.args {
                visit(&mut self.remaining_uses[arg]);
            }
        }
    }

    /// Finds an operand of the steps that is expensive to push, and has several uses in the block.
    fn find_reused_constant(&self, steps: &[SearchStep]) -> Option<Value> {
        let insts = steps.iter().filter_map(|step| step.inst());
        let mut operands = insts.flat_map(|inst| inst.args.iter().copied());
        operands.find(|&value| {
            self.remaining_uses[value] > 1 && self.plan.push_costs[value] > EXPENSIVE_PUSH_COST
        })
    }

    /// Appends the steps that compute the deferred operands of `user`, from the deepest.
    fn add_operand_steps(&self, user: &'a InstData, steps: &mut Vec<SearchStep<'a>>) {
        let plan = self.plan;
        if !user.args.iter().any(|&arg| plan.is_deferred(arg)) {
            return;
        }
        let mut operands = self.operands(user);
        if commutes(user.op) && self.should_compute_first(operands[1], operands[0]) {
            operands.reverse();
        }
        for (count, &value) in operands.iter().enumerate() {
            if !plan.is_deferred(value) {
                continue;
            }
            let follows_other_operand = count > 0 && !plan.is_deferred(operands[count - 1]);
            if (follows_other_operand && !commutes(user.op)) || self.precedes_gas(user, count) {
                steps.push(SearchStep::LineUp { user, count });
            }
            self.add_value_steps(value, steps);
        }
    }

    /// Whether the tree of `value` is better computed before that of `other`.
    ///
    /// A tree that uses up a recent value should come first, while that is still on top. Otherwise
    /// the larger tree does, so that fewer results wait on the stack.
    fn should_compute_first(&self, value: Value, other: Value) -> bool {
        let plan = self.plan;
        if !plan.options.optimize || !plan.is_deferred(value) || !plan.is_deferred(other) {
            return false;
        }
        let urgency = |root: Value| {
            let mut leaves = WantedValues::new();
            self.add_stacked_leaves(&[root], &mut leaves);
            let used_up = leaves
                .iter()
                .filter(|&&leaf| self.is_used_up(leaf, &leaves));
            (used_up.max().copied(), leaves.len())
        };
        urgency(value) > urgency(other)
    }

    /// Whether all the remaining uses of a value are among `uses`.
    pub(super) fn is_used_up(&self, value: Value, uses: &[Value]) -> bool {
        let count = uses.iter().filter(|&&other| other == value).count();
        self.remaining_uses[value] as usize == count
    }

    /// Whether the first `count` operands of `user` are all but its last, and that is a deferred
    /// `GAS`. They must then be lined up, so that the `GAS` comes directly before its call. The
    /// bundlers of ERC-4337 reject validation code that has it anywhere else.
    pub(super) fn precedes_gas(&self, user: &InstData, count: usize) -> bool {
        count > 0 && count + 1 == user.args.len() && self.takes_gas_last(user)
    }

    /// Whether the top operand of an opcode is a deferred `GAS`.
    pub(super) fn takes_gas_last(&self, user: &InstData) -> bool {
        let (Op::Evm(_), Some(&top)) = (user.op, user.args.first()) else {
            return false;
        };
        let definition = self.plan.deferred_definition(top);
        definition.is_some_and(|inst| inst.op == Op::Evm(Opcode::Gas))
    }

    /// Appends the steps that compute a value, if it is deferred.
    fn add_value_steps(&self, value: Value, steps: &mut Vec<SearchStep<'a>>) {
        if let Some(inst) = self.plan.deferred_definition(value) {
            self.add_operand_steps(inst, steps);
            steps.push(SearchStep::Inst(inst));
        }
    }

    /// What an instruction needs on top of the stack, with the deepest first.
    ///
    /// An opcode has its first operand on top, whereas a call has its first argument deepest. If
    /// the return address of a call lies beneath the arguments, it is an operand like them.
    pub(super) fn operands(&self, inst: &InstData) -> WantedValues {
        let mut operands = WantedValues::from_slice(&inst.args);
        if !matches!(inst.op, Op::Call(_)) {
            operands.reverse();
        } else if self.passes_continuation_first(inst) {
            operands.insert(0, self.plan.continuation);
        }
        operands
    }

    /// Appends the leaves of the trees of `values` that have to be found on the stack.
    pub(super) fn add_stacked_leaves(&self, values: &[Value], leaves: &mut WantedValues) {
        for &value in values {
            if let Some(inst) = self.plan.deferred_definition(value) {
                self.add_stacked_leaves(&inst.args, leaves);
            } else if !self.is_pushable(value) {
                leaves.push(value);
            }
        }
    }
}

/// Whether the two operands may come in either order, as those of `ADD` may, or of `LT` if it
/// becomes `GT`.
pub(super) fn commutes(op: Op) -> bool {
    matches!(op, Op::Evm(opcode) if opcode.commuted().is_some())
}
