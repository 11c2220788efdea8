//! The borders of blocks: folds terminators, and carries knowledge along edges and into loops.
//!
//! Each forward edge that can be taken is joined into the [`BlockInput`] of its target. A block
//! that gets no input is unreachable.
//!
//! The graph is reducible, so a loop is entered only through its header. The walk reaches the
//! header before the loop's back edges, and never comes back. So the header must assume only what
//! every iteration preserves, which it finds by looking ahead into the loop:
//!
//! - It forgets every available load that some instruction of the loop may overwrite.
//! - A parameter gets the join of its initial fact and an estimate of its next value. The estimate
//!   assumes nothing about the ranges and bits of the parameters, so it holds in every iteration.
//! - A parameter is a heap pointer if it is one on entry and each iteration keeps it one. That
//!   says that the value is the free memory pointer of some moment plus an offset, and
//!   [`crate::analysis::memory`] decides when it separates two accesses.
//! - Those facts are then sharpened by the tests that an iteration passes on its way to a back
//!   edge, and by the [`Trend`] of the parameter.
//! - Facts about values from outside the loop stay, because the loop cannot change those values.
//!   They include the outcome of a branch that leads to the header.
//!
//! ```text
//!   jump head(0, object)
//! head(i, p):
//!   sum = add 1, i
//!   next = and 255, sum      ; at most 255 whatever `i` is, so `i` is at most 255
//!   q = add 32, p            ; a heap pointer if `p` is one, so by induction `p` is one
//!   jump head(next, q)
//! ```

use ferrosol_ir::tuning::passes::simplify::LOOP_LOOKAHEAD_DEPTH;
use ferrosol_ir::{
    Block, Cfg, Edge, Function, Inst, Loops, Op, Opcode, Terminator, U256, Value, Values,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Simplifier;
use super::available::AvailableLoads;
use crate::analysis::LatticeValue;
use crate::body::PassContext;
use crate::passes::edit::may_write;
use crate::passes::loops::Trend;

/// What holds on all the forward edges into a block.
#[derive(Clone)]
pub(super) struct BlockInput {
    available: AvailableLoads,
    /// One entry for each parameter of the block.
    arguments: Vec<IncomingArgument>,
    /// The outcome of a branch, if all the edges agree on it.
    outcome: Option<BranchOutcome>,
}

/// What the forward edges pass for one block parameter.
#[derive(Clone, Copy)]
struct IncomingArgument {
    fact: LatticeValue,
    /// The argument, if all the edges pass the same one.
    value: Option<Value>,
}

/// What taking one edge of a branch says about its condition.
#[derive(Clone, Copy, PartialEq)]
struct BranchOutcome {
    condition: Value,
    is_nonzero: bool,
}

impl BranchOutcome {
    /// What taking the edge at `index` says, if the terminator is a branch.
    fn of_edge(terminator: &Terminator, index: usize) -> Option<BranchOutcome> {
        match *terminator {
            Terminator::Branch { condition, .. } => Some(BranchOutcome {
                condition,
                is_nonzero: index == 0,
            }),
            _ => None,
        }
    }
}

/// An edge from a loop's body to its header.
struct BackEdge {
    args: Values,
    /// The outcomes of some branches in each iteration that ends with this edge.
    outcomes: SmallVec<[BranchOutcome; 2]>,
}

/// Lists, for each loop header, the instructions in its loop that may change the result of a load.
pub(super) fn collect_loop_writes(
    function: &Function,
    cfg: &Cfg,
    context: &PassContext,
) -> FxHashMap<Block, Vec<Inst>> {
    let mut writes: FxHashMap<Block, Vec<Inst>> = FxHashMap::default();
    if !cfg
        .reverse_postorder
        .iter()
        .any(|&block| cfg.is_loop_header(block))
    {
        return writes;
    }
    let loops = Loops::new(cfg);
    for &block in &cfg.reverse_postorder {
        for header in loops.enclosing(block) {
            let insts = function.blocks[block].insts.iter();
            let writers = insts.filter(|&&inst| may_write(function.insts[inst].op, context));
            writes.entry(header).or_default().extend(writers);
        }
    }
    writes
}

impl Simplifier<'_> {
    /// Makes `block` the current block, with the knowledge that holds at its start.
    pub(super) fn enter_block(&mut self, block: Block, input: BlockInput) {
        self.block = block;
        self.available = input.available;
        if let Some(outcome) = input.outcome {
            self.known
                .assume(self.function, outcome.condition, outcome.is_nonzero);
        }

        let parameters = self.function.blocks[block].params.clone();
        if self.cfg.is_loop_header(block) {
            // No parameter is replaced here, because a back edge may pass another argument. The
            // parameters come first, because the addresses that the loop writes may depend on them.
            self.define_loop_parameters(&parameters, &input.arguments);
            self.invalidate_loop_writes();
            return;
        }
        for (&parameter, argument) in parameters.iter().zip(input.arguments) {
            self.known.define(parameter, argument.fact);
            if let Some(value) = argument.value {
                // Every edge passes this value, so its definition dominates the block. It inherits
                // the parameter's fact, which the branches on those edges may have sharpened.
                self.replace(parameter, value);
                self.known.narrow(self.function, value, &argument.fact);
            }
        }
    }

    /// Gives the parameters of the current loop header facts that hold in every iteration.
    fn define_loop_parameters(&mut self, parameters: &[Value], initial: &[IncomingArgument]) {
        let back_edges = self.back_edges();

        // Optimistically assume that heap pointers stay heap pointers. Drop the assumptions that
        // one iteration does not preserve, and repeat until the rest support each other.
        let mut assumed: Vec<LatticeValue> = initial
            .iter()
            .map(|argument| LatticeValue {
                is_heap_pointer: argument.fact.is_heap_pointer,
                ..LatticeValue::ANY
            })
            .collect();
        let facts = loop {
            for (&parameter, fact) in parameters.iter().zip(&assumed) {
                self.known.define(parameter, *fact);
            }
            let facts = self.join_with_back_edges(initial, &back_edges);

            let mut is_stable = true;
            for (assumption, fact) in assumed.iter_mut().zip(&facts) {
                if assumption.is_heap_pointer && !fact.is_heap_pointer {
                    assumption.is_heap_pointer = false;
                    is_stable = false;
                }
            }
            if is_stable {
                break facts;
            }
        };

        for (&parameter, fact) in parameters.iter().zip(facts) {
            self.known.define(parameter, fact);
        }
        for (index, &parameter) in parameters.iter().enumerate() {
            self.bound_loop_parameter(parameter, index, &initial[index], &back_edges);
        }
    }

    /// Sharpens the fact about the parameter at `index` by induction over the iterations.
    fn bound_loop_parameter(
        &mut self,
        parameter: Value,
        index: usize,
        initial: &IncomingArgument,
        back_edges: &[BackEdge],
    ) {
        let mut tested = initial.fact;
        // The least value of the parameter in an iteration that is followed by another.
        let mut least = U256::MAX;
        for edge in back_edges {
            let mark = self.known.checkpoint();
            for outcome in &edge.outcomes {
                self.known
                    .assume(self.function, outcome.condition, outcome.is_nonzero);
            }
            tested = tested.join(&self.look_ahead(edge.args[index], LOOP_LOOKAHEAD_DEPTH));
            least = least.min(self.fact_of(parameter).min);
            self.known.roll_back(mark);
        }
        let mut fact = self.fact_of(parameter).meet(&tested);

        let next_values = back_edges.iter().map(|edge| edge.args[index]);
        let greatest = |step: Value| self.look_ahead(step, LOOP_LOOKAHEAD_DEPTH).max;
        let trend = Trend::of(
            self.function,
            self.cfg,
            parameter,
            next_values,
            least,
            &greatest,
        );
        if let Some(trend) = trend {
            fact = fact.meet(&trend.range(&initial.fact));
            if let Some(first) = initial.value
                && trend.never_rises()
            {
                self.known.define_ceiling(parameter, first);
            }
        }
        self.known.define(parameter, fact);
    }

    /// The back edges to the current block.
    fn back_edges(&self) -> Vec<BackEdge> {
        let header = self.block;
        let mut back_edges = Vec::new();
        for &source in self.cfg.predecessors(header) {
            if !self.cfg.is_back_edge(source, header) {
                continue;
            }
            let terminator = &self.function.blocks[source].terminator;
            for (index, edge) in terminator.edges().iter().enumerate() {
                if edge.target == header {
                    let at_end = BranchOutcome::of_edge(terminator, index);
                    let at_start = self.header_outcome_before(source);
                    back_edges.push(BackEdge {
                        args: edge.args.clone(),
                        outcomes: at_start.into_iter().chain(at_end).collect(),
                    });
                }
            }
        }
        back_edges
    }

    /// The outcome that the branch of the current header has on every path from there to `block`.
    fn header_outcome_before(&self, block: Block) -> Option<BranchOutcome> {
        let terminator = &self.function.blocks[self.block].terminator;
        let index = terminator.edges().iter().position(|edge| {
            self.cfg.predecessors(edge.target).len() == 1
                && self.dominators.dominates(edge.target, block)
        })?;
        BranchOutcome::of_edge(terminator, index)
    }

    /// For each parameter of a loop header, what holds both on entry and after an iteration.
    fn join_with_back_edges(
        &self,
        initial: &[IncomingArgument],
        back_edges: &[BackEdge],
    ) -> Vec<LatticeValue> {
        let mut facts = Vec::with_capacity(initial.len());
        for (index, argument) in initial.iter().enumerate() {
            let mut fact = argument.fact;
            for edge in back_edges {
                fact = fact.join(&self.look_ahead(edge.args[index], LOOP_LOOKAHEAD_DEPTH));
            }
            facts.push(fact);
        }
        facts
    }

    /// Forgets the available loads that the loop of the current header may overwrite.
    ///
    /// An address that the loop computes may differ in each iteration. One test still covers them
    /// all, because alias analysis looks only at how the address is computed.
    fn invalidate_loop_writes(&mut self) {
        let mut available = std::mem::take(&mut self.available);
        for inst in self.loop_writes.remove(&self.block).unwrap_or_default() {
            let op = self.function.insts[inst].op;
            // A value that the loop reuses from outside would be live across every call in it.
            self.forget_computations_if_recursive(op);

            let old_args = &self.function.insts[inst].args;
            let args: Values = old_args
                .iter()
                .map(|&arg| self.replacements.resolve(arg))
                .collect();
            let is_heap_pointer =
                |value| self.look_ahead(value, LOOP_LOOKAHEAD_DEPTH).is_heap_pointer;
            available.invalidate(self.function, self.context, op, &args, is_heap_pointer);
        }
        self.available = available;
    }

    /// What holds of a value that the walk may not have reached yet, judged by at most `depth`
    /// levels of the operations that compute it.
    ///
    /// The recursion stops at a value that the walk has reached, and uses its current fact. It also
    /// stops at every block parameter, so it never follows a cycle. A value that has not been
    /// reached and is not looked into may be any word.
    fn look_ahead(&self, value: Value, depth: u32) -> LatticeValue {
        let value = self.replacements.resolve(value);
        match self.function.definition(value) {
            Some(inst) if depth > 0 && !self.known.is_visited(value) => {
                let operand_fact = |index: usize| match inst.args.get(index) {
                    Some(&arg) => self.look_ahead(arg, depth - 1),
                    None => LatticeValue::ANY,
                };
                // No transfer function looks past the second operand.
                LatticeValue::of_result(inst.op, &operand_fact(0), &operand_fact(1))
            }
            _ => self.fact_of(value),
        }
    }

    /// Folds the terminator of the current block, and passes what is known on to its successors.
    pub(super) fn visit_terminator(&mut self) {
        let data = &mut self.function.blocks[self.block];
        self.origin = data.origin;
        let mut terminator = std::mem::take(&mut data.terminator);
        terminator.map_uses(|value| self.resolve(value));

        let mut terminator = match terminator {
            Terminator::Branch { condition, edges } => self.fold_branch(condition, edges),
            Terminator::Switch {
                value,
                cases,
                edges,
            } => self.fold_switch(value, cases, edges),
            other => other,
        };

        for index in 0..terminator.edges().len() {
            let outcome = BranchOutcome::of_edge(&terminator, index);
            self.decide_branch_at_target(&mut terminator.edges_mut()[index], outcome);
        }

        // Only the edges that are left make their targets reachable.
        match &terminator {
            Terminator::Jump(edge) => {
                let available = std::mem::take(&mut self.available);
                self.propagate(edge, available, None);
            }
            Terminator::Branch {
                edges: [then, otherwise],
                ..
            } => {
                let outcome = |index| BranchOutcome::of_edge(&terminator, index);
                let available = std::mem::take(&mut self.available);
                self.propagate(then, available.clone(), outcome(0));
                self.propagate(otherwise, available, outcome(1));
            }
            Terminator::Switch { edges, .. } => {
                for edge in edges {
                    self.propagate(edge, self.available.clone(), None);
                }
            }
            Terminator::Return(values) => self.record_results(values),
            Terminator::Unreachable => {}
        }
        self.function.blocks[self.block].terminator = terminator;
    }

    /// If the target of an edge only branches on an argument whose truth is known on this edge,
    /// passes a constant instead. Jump threading then leads the edge past the target.
    fn decide_branch_at_target(&mut self, edge: &mut Edge, outcome: Option<BranchOutcome>) {
        if edge.args.is_empty() || self.cfg.is_loop_header(edge.target) {
            return;
        }
        let Some(index) = self.tested_parameter(edge.target) else {
            return;
        };
        let argument = edge.args[index];

        let mark = self.known.checkpoint();
        if let Some(outcome) = outcome {
            self.known
                .assume(self.function, outcome.condition, outcome.is_nonzero);
        }
        // The outcome may decide an operand of the argument, as in `branch x, next(iszero x)`.
        let from_operands = match self.function.definition(argument) {
            Some(inst) if inst.op.effects().is_pure() => {
                self.known.of_result(self.function, inst.op, &inst.args)
            }
            _ => LatticeValue::ANY,
        };
        let truth = self.fact_of(argument).truth().or(from_operands.truth());
        self.known.roll_back(mark);

        if let Some(is_true) = truth {
            edge.args[index] = self.function.constant(U256::from(is_true));
        }
    }

    /// The index of the parameter that a block branches on, if nothing else uses that parameter,
    /// and the block does nothing but negate it.
    fn tested_parameter(&self, block: Block) -> Option<usize> {
        let data = &self.function.blocks[block];
        let Terminator::Branch { mut condition, .. } = data.terminator else {
            return None;
        };
        for inst in self.function.block_insts(block).rev() {
            if inst.op != Op::Evm(Opcode::IsZero) || inst.result() != condition {
                return None;
            }
            condition = inst.args[0];
        }
        let index = data.params.iter().position(|&param| param == condition)?;
        // This count is exact, since the walk has not reached any use of the parameter.
        (self.use_count(condition) == 1).then_some(index)
    }

    /// Joins the facts about the values of one return into those about the function's results.
    fn record_results(&mut self, values: &[Value]) {
        let facts = values
            .iter()
            .map(|&value| self.known.lookup(self.function, value));
        match &mut self.results {
            Some(results) => {
                for (result, fact) in results.iter_mut().zip(facts) {
                    *result = result.join(&fact);
                }
            }
            None => self.results = Some(facts.collect()),
        }
    }

    /// Makes a jump of a branch whose outcome is known. Otherwise strips the negations from its
    /// condition, and swaps the edges for each.
    fn fold_branch(&mut self, mut condition: Value, mut edges: [Edge; 2]) -> Terminator {
        loop {
            condition = self.simplify_condition(condition);
            if let Some(is_nonzero) = self.known.truth(self.function, condition) {
                let [then, otherwise] = edges;
                return Terminator::Jump(if is_nonzero { then } else { otherwise });
            }
            match self.function.definition(condition) {
                Some(negation) if negation.op == Op::Evm(Opcode::IsZero) => {
                    condition = negation.args[0];
                    edges.swap(0, 1);
                }
                _ => return Terminator::Branch { condition, edges },
            }
        }
    }

    /// Makes a jump of a switch on a constant, and a branch of one that can take only two edges.
    /// `edges` has one edge for each of the distinct `cases`, and then the default.
    fn fold_switch(&mut self, value: Value, cases: Vec<U256>, mut edges: Vec<Edge>) -> Terminator {
        if let Some(word) = self.function.as_constant(value) {
            let default = cases.len();
            let taken = cases
                .iter()
                .position(|case| case == word)
                .unwrap_or(default);
            return Terminator::Jump(edges.swap_remove(taken));
        }

        // A boolean with cases for both 0 and 1 never takes the default.
        let is_exhaustive_on_bool = cases.len() == 2
            && cases.iter().all(|&case| case <= U256::ONE)
            && self.fact_of(value).is_bool();
        if cases.len() != 1 && !is_exhaustive_on_bool {
            return Terminator::Switch {
                value,
                cases,
                edges,
            };
        }
        // The second edge is the default if there is one case, and the other case if there are two.
        let first_case = self.function.constant(cases[0]);
        let condition = self.build(Opcode::Eq, &[first_case, value]);
        self.fold_branch(condition, [edges[0].clone(), edges[1].clone()])
    }

    /// Joins what holds on an edge out of the current block into the input of the edge's target.
    fn propagate(
        &mut self,
        edge: &Edge,
        available: AvailableLoads,
        outcome: Option<BranchOutcome>,
    ) {
        // The header has allowed for its back edges already.
        if self.cfg.is_back_edge(self.block, edge.target) {
            return;
        }

        // The outcome may sharpen the facts about the arguments, but only on this edge.
        let mark = self.known.checkpoint();
        if let Some(outcome) = outcome
            && !edge.args.is_empty()
        {
            self.known
                .assume(self.function, outcome.condition, outcome.is_nonzero);
        }
        let arguments = edge.args.iter().map(|&arg| IncomingArgument {
            fact: self.known.lookup(self.function, arg),
            value: Some(arg),
        });

        match &mut self.block_inputs[edge.target] {
            Some(input) => {
                input.available.intersect(&available);
                if input.outcome != outcome {
                    input.outcome = None;
                }
                for (joined, argument) in input.arguments.iter_mut().zip(arguments) {
                    joined.fact = joined.fact.join(&argument.fact);
                    if joined.value != argument.value {
                        joined.value = None;
                    }
                }
            }
            empty => {
                *empty = Some(BlockInput {
                    available,
                    arguments: arguments.collect(),
                    outcome,
                })
            }
        }
        self.known.roll_back(mark);
    }
}
