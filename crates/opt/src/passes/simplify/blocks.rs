//! The walk over blocks: what edges carry into a block, and what a loop leaves standing.

use ferrosol_ir::{
    Block, Cfg, Edge, Function, Inst, Loops, Op, Opcode, Spaces, Terminator, U256, Value, Values,
};
use rustc_hash::FxHashMap;

use super::Simplifier;
use super::state::State;
use crate::analysis::Fact;
use crate::analysis::knowledge::Mark;
use crate::body::Context;

/// How many operations deep a value is looked into before the walk has reached it.
const LOOKAHEAD: u32 = 4;

/// What holds on all the forward edges into a block.
#[derive(Clone)]
pub(super) struct Arrival {
    state: State,
    /// For each parameter, its fact, and its argument if that is always the same.
    arguments: Vec<(Fact, Option<Value>)>,
    /// A value that is known to be zero or not.
    condition: Option<(Value, bool)>,
}

pub(super) fn writes_in_loops(
    function: &Function,
    cfg: &Cfg,
    context: &Context,
) -> FxHashMap<Block, Vec<Inst>> {
    let mut writes: FxHashMap<Block, Vec<Inst>> = FxHashMap::default();
    if cfg.order.iter().any(|&block| cfg.is_loop_header(block)) {
        let loops = Loops::new(cfg);
        let changes_state = |inst: &Inst| {
            let op = function.insts[*inst].op;
            !Spaces::REVERT.contains(context.effects(op).writes)
                || matches!(op, Op::MappingSlot | Op::DataSlot | Op::Call(_))
        };
        for &block in &cfg.order {
            for header in loops.around(block) {
                writes.entry(header).or_default().extend(
                    function.blocks[block]
                        .insts
                        .iter()
                        .copied()
                        .filter(changes_state),
                );
            }
        }
    }
    writes
}

impl Simplifier<'_> {
    pub(super) fn walk(&mut self, parameters: &[Fact]) {
        for (&parameter, fact) in self.function.parameters().iter().zip(parameters) {
            self.known.define(parameter, *fact);
        }
        self.visit_block();
        self.after_entry = self.known.mark();
        let mut open: Vec<(Block, Mark)> = Vec::new();
        for block in self.dominators.preorder(self.cfg).into_iter().skip(1) {
            while let Some((_, mark)) =
                open.pop_if(|(ancestor, _)| !self.dominators.dominates(*ancestor, block))
            {
                self.known.undo(mark);
            }
            let Some(arrival) = self.arrivals[block].take() else {
                let data = &mut self.function.blocks[block];
                (data.insts, data.terminator) = (Vec::new(), Terminator::Unreachable);
                continue;
            };
            open.push((block, self.known.mark()));
            self.enter(block, arrival);
            self.visit_block();
        }
    }

    fn enter(&mut self, block: Block, arrival: Arrival) {
        (self.block, self.state) = (block, arrival.state);
        if let Some((condition, truth)) = arrival.condition {
            self.known.assume(self.function, condition, truth);
        }
        let parameters = self.function.blocks[block].params.clone();
        if self.cfg.is_loop_header(block) {
            return self.enter_loop(&parameters, &arrival.arguments);
        }
        for (&parameter, (fact, argument)) in parameters.iter().zip(arrival.arguments) {
            self.known.define(parameter, fact);
            if let Some(argument) = argument {
                self.replace(parameter, argument);
                self.known.narrow(self.function, argument, &fact);
            }
        }
    }

    fn enter_loop(&mut self, parameters: &[Value], initial: &[(Fact, Option<Value>)]) {
        let header = self.block;
        let latches = self
            .cfg
            .predecessors(header)
            .iter()
            .filter(|&&from| self.cfg.is_back_edge(from, header));
        let edges = latches.flat_map(|&latch| self.function.blocks[latch].terminator.edges());
        let back_edges: Vec<Values> = edges
            .filter(|edge| edge.target == header)
            .map(|edge| edge.args.clone())
            .collect();

        // Suppose that pointers stay pointers, and drop those for which one round does not bear it out.
        let mut supposed: Vec<Fact> = initial
            .iter()
            .map(|(fact, _)| Fact {
                heap: fact.heap,
                ..Fact::ANY
            })
            .collect();
        let facts = loop {
            for (&parameter, fact) in parameters.iter().zip(&supposed) {
                self.known.define(parameter, *fact);
            }
            let after_round = |(index, (first, _)): (usize, &(Fact, _))| {
                back_edges.iter().fold(*first, |fact, args| {
                    fact.union(&self.foresee(args[index], LOOKAHEAD))
                })
            };
            let facts: Vec<Fact> = initial.iter().enumerate().map(after_round).collect();
            if facts
                .iter()
                .zip(&supposed)
                .all(|(fact, supposed)| fact.heap || !supposed.heap)
            {
                break facts;
            }
            for (supposed, fact) in supposed.iter_mut().zip(&facts) {
                supposed.heap &= fact.heap;
            }
        };
        for (&parameter, fact) in parameters.iter().zip(facts) {
            self.known.define(parameter, fact);
        }

        let mut state = std::mem::take(&mut self.state);
        for inst in self.loop_writes.remove(&header).unwrap_or_default() {
            self.forget_numbers_if_recursive(self.function.insts[inst].op);
            let inst = &self.function.insts[inst];
            let args: Values = inst
                .args
                .iter()
                .map(|&arg| self.replacements.resolve(arg))
                .collect();
            state.forget_writes(self.function, self.context, inst.op, &args, |value| {
                self.foresee(value, LOOKAHEAD).heap
            });
        }
        self.state = state;
    }

    /// What holds of a value that the walk may not have reached.
    fn foresee(&self, value: Value, depth: u32) -> Fact {
        let value = self.replacements.resolve(value);
        match self.function.definition(value) {
            Some(inst) if depth > 0 && !self.known.is_visited(value) => {
                let operand = |index: usize| {
                    inst.args
                        .get(index)
                        .map_or(Fact::ANY, |&arg| self.foresee(arg, depth - 1))
                };
                Fact::of_result(inst.op, &operand(0), &operand(1))
            }
            _ => self.known.fact(self.function, value),
        }
    }

    pub(super) fn visit_terminator(&mut self) {
        let data = &mut self.function.blocks[self.block];
        self.origin = data.origin;
        let mut terminator = std::mem::take(&mut data.terminator);
        terminator.map_uses(|value| self.current(value));
        let mut terminator = self.decide(terminator);
        match &mut terminator {
            Terminator::Jump(edge) => {
                let state = std::mem::take(&mut self.state);
                self.take_edge(edge, state, None);
            }
            Terminator::Branch {
                condition,
                edges: [then, otherwise],
            } => {
                let state = std::mem::take(&mut self.state);
                self.take_edge(then, state.clone(), Some((*condition, true)));
                self.take_edge(otherwise, state, Some((*condition, false)));
            }
            Terminator::Switch { edges, .. } => {
                for edge in edges.iter_mut() {
                    self.take_edge(edge, self.state.clone(), None);
                }
            }
            Terminator::Return(values) => {
                let facts = values
                    .iter()
                    .map(|&value| self.known.fact(self.function, value));
                match &mut self.results {
                    Some(results) => {
                        for (result, fact) in results.iter_mut().zip(facts) {
                            *result = result.union(&fact);
                        }
                    }
                    None => self.results = Some(facts.collect()),
                }
            }
            Terminator::Unreachable => {}
        }
        self.function.blocks[self.block].terminator = terminator;
    }

    /// Drops the edges that cannot be taken, and the negations of a condition.
    fn decide(&mut self, terminator: Terminator) -> Terminator {
        match terminator {
            Terminator::Branch {
                mut condition,
                mut edges,
            } => loop {
                condition = self.as_condition(condition);
                if let Some(truth) = self.known.truth(self.function, condition) {
                    let [then, otherwise] = edges;
                    return Terminator::Jump(if truth { then } else { otherwise });
                }
                match self
                    .function
                    .definition(condition)
                    .filter(|inst| inst.op == Op::Evm(Opcode::IsZero))
                {
                    Some(negation) => condition = negation.args[0],
                    None => return Terminator::Branch { condition, edges },
                }
                edges.swap(0, 1);
            },
            Terminator::Switch {
                value,
                cases,
                mut edges,
            } => {
                if let Some(word) = self.function.as_constant(value) {
                    return Terminator::Jump(
                        edges.swap_remove(
                            cases
                                .iter()
                                .position(|case| case == word)
                                .unwrap_or(cases.len()),
                        ),
                    );
                }
                let covers_bool = cases.len() == 2 && cases.iter().all(|&case| case <= U256::ONE);
                if cases.len() != 1
                    && !(covers_bool && self.known.fact(self.function, value).is_bool())
                {
                    return Terminator::Switch {
                        value,
                        cases,
                        edges,
                    };
                }
                let case = self.function.constant(cases[0]);
                let condition = self.build(Opcode::Eq, &[case, value]);
                self.decide(Terminator::Branch {
                    condition,
                    edges: [edges[0].clone(), edges[1].clone()],
                })
            }
            _ => terminator,
        }
    }

    fn take_edge(&mut self, edge: &mut Edge, state: State, condition: Option<(Value, bool)>) {
        if self.cfg.is_back_edge(self.block, edge.target) {
            return;
        }
        let mark = self.known.mark();
        if let Some((condition, truth)) = condition.filter(|_| !edge.args.is_empty()) {
            self.known.assume(self.function, condition, truth);
        }
        let arguments = edge
            .args
            .iter()
            .map(|&arg| (self.known.fact(self.function, arg), Some(arg)));
        match &mut self.arrivals[edge.target] {
            Some(arrival) => {
                arrival.state.intersect(&state);
                arrival.condition = arrival.condition.filter(|&known| Some(known) == condition);
                for ((fact, argument), (new_fact, new_argument)) in
                    arrival.arguments.iter_mut().zip(arguments)
                {
                    *fact = fact.union(&new_fact);
                    *argument = argument.filter(|&known| Some(known) == new_argument);
                }
            }
            slot => {
                *slot = Some(Arrival {
                    state,
                    arguments: arguments.collect(),
                    condition,
                })
            }
        }
        self.known.undo(mark);
    }
}
