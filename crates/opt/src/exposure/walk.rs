//! Proves one function bounded, in a single walk down its dominator tree.
//!
//! Needs a tidy function, in which every call to a function that is not bounded by itself has been inlined.
//!
//! What a branch or a check proves holds in the blocks that it dominates. There is no fixed point: at a loop's header
//! an induction variable is its start plus its step times the number of iterations so far, which is exact, and any
//! other number is unknown. What the header assumes beyond that is checked on each back edge.

use ferrosol_ir::{
    Block, Cfg, Dominators, Edge, Function, Inst, InstData, Marker, Op, Opcode, Terminator, U256,
    Value,
};
use oxc_index::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use super::access::Checker;
use super::induction;
use super::lengths::Lengths;
use super::linear::Linear;
use super::prover::Mark;
use super::state::State;
use super::values::{self, Base, MAX_SIZE, Proof, Unproved, Values, Word, require};

/// Gas is below 2^64, and each iteration of a loop takes some.
const MAX_ITERATIONS: i128 = 1 << 64;

/// What a function that passes the proof does that its callers or the back end must know of.
#[derive(Clone, Copy, Default)]
pub(super) struct Findings {
    pub stores_lengths: bool,
    /// Whether it may read bytes past the free memory pointer that it has not written.
    pub reads_leftovers: bool,
    pub overwrites_frames: bool,
}

/// `callees_store_lengths` says whether a function that is called may change the length of an array.
pub(super) fn prove(function: &Function, callees_store_lengths: bool) -> Proof<Findings> {
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(&cfg);
    let mut walk = Walk::new(function, &cfg, !callees_store_lengths);
    let mut proof = walk.run(&dominators);
    if walk.lengths.are_stored && !callees_store_lengths {
        // The walk has stopped at a store which shows that lengths are not constant after all.
        walk = Walk::new(function, &cfg, false);
        proof = walk.run(&dominators);
    }
    proof?;
    Ok(Findings {
        stores_lengths: walk.lengths.are_stored,
        ..walk.findings
    })
}

/// What holds on all the forward edges into a block.
#[derive(Clone)]
struct Arrival {
    state: Option<State>,
    /// `None` for a number that differs between the edges.
    arguments: Vec<Option<Word>>,
    condition: Option<Condition>,
}

/// What a terminator has found out by taking one of its edges.
#[derive(Clone, Copy, PartialEq)]
enum Condition {
    /// Whether a value is other than zero.
    Truth(Value, bool),
    Equals(Value, U256),
}

struct Walk<'w> {
    function: &'w Function,
    cfg: &'w Cfg,
    values: Values<'w>,
    lengths: Lengths,
    /// `None` in Solidity code.
    state: Option<State>,
    arrivals: IndexVec<Block, Option<Arrival>>,
    /// The state at the header of each loop that lies within an assembly block.
    loop_states: FxHashMap<Block, State>,
    calldata_size: Linear,
    findings: Findings,
}

impl<'w> Walk<'w> {
    fn new(function: &'w Function, cfg: &'w Cfg, lengths_are_constant: bool) -> Walk<'w> {
        let mut values = Values::new(function);
        Walk {
            function,
            cfg,
            calldata_size: values.fresh(MAX_SIZE),
            values,
            lengths: Lengths::new(function, lengths_are_constant),
            state: None,
            arrivals: index_vec![None; function.blocks.len()],
            loop_states: FxHashMap::default(),
            findings: Findings::default(),
        }
    }

    fn run(&mut self, dominators: &Dominators) -> Proof {
        let mut ancestors: Vec<(Block, Mark)> = Vec::new();
        for block in dominators.preorder(self.cfg) {
            while let Some((_, mark)) =
                ancestors.pop_if(|(ancestor, _)| !dominators.dominates(*ancestor, block))
            {
                self.values.prover.undo(mark);
            }
            ancestors.push((block, self.values.prover.mark()));
            if let Some(arrival) = self.arrivals[block].take() {
                self.enter(block, arrival)?;
            }
            for &inst in &self.function.blocks[block].insts {
                self.visit(inst)?;
            }
            self.leave(block)?;
        }
        Ok(())
    }

    fn enter(&mut self, block: Block, arrival: Arrival) -> Proof {
        self.state = arrival.state;
        match arrival.condition {
            Some(Condition::Truth(value, truth)) => self.values.assume(value, truth),
            Some(Condition::Equals(value, word)) => self.values.assume_constant(value, word),
            None => {}
        }
        let mut arguments = arrival.arguments;
        if self.cfg.is_loop_header(block) {
            let iterations = self.values.fresh(MAX_ITERATIONS);
            for (index, argument) in arguments.iter_mut().enumerate() {
                if let Some(start) = argument.take() {
                    *argument = self.in_any_iteration(block, index, start, &iterations)?;
                }
            }
            if let Some(state) = &mut self.state {
                state.enter_loop();
                self.loop_states.insert(block, state.clone());
            }
        }
        for (&parameter, argument) in self.function.blocks[block].params.iter().zip(arguments) {
            if let Some(word) = argument {
                self.values.set(parameter, word);
            }
        }
        Ok(())
    }

    /// What a parameter of a loop's header is after so many iterations, if it is `start` at first.
    fn in_any_iteration(
        &self,
        header: Block,
        index: usize,
        start: Word,
        iterations: &Linear,
    ) -> Proof<Option<Word>> {
        let step = induction::step(self.function, self.cfg, header, index);
        let Some((step, distance)) =
            step.and_then(|step| Some((step, iterations.scaled(step.amount)?)))
        else {
            return Ok(if start.is_number() {
                None
            } else {
                Some(Word::Unknown)
            });
        };
        let stays_exact = step.is_checked && matches!(start, Word::Number { is_exact: true, .. });
        Ok(match values::sum(start, Word::exact(distance))? {
            Some(Word::Number { form, .. }) => Some(Word::Number {
                form,
                is_exact: stays_exact,
            }),
            other => other,
        })
    }

    fn visit(&mut self, id: Inst) -> Proof {
        let inst = &self.function.insts[id];
        match inst.op {
            Op::Marker(marker) => self.visit_marker(marker, id),
            Op::Evm(Opcode::MSize) => Err(Unproved),
            Op::Evm(Opcode::CallDataSize) => {
                self.values
                    .set(inst.result(), Word::exact(self.calldata_size.clone()));
                Ok(())
            }
            Op::Guard(_) => {
                self.values.require_numbers(&inst.args)?;
                self.values.assume(inst.args[0], false);
                Ok(())
            }
            _ if self.state.is_some() => self.visit_assembly(inst),
            Op::Evm(Opcode::MLoad) if self.lengths.is_named(inst.args[0]) => {
                let length = self.lengths.load(inst.args[0], &mut self.values);
                self.values.set(inst.result(), Word::exact(length));
                Ok(())
            }
            _ => self.values.evaluate(inst),
        }
    }

    fn visit_assembly(&mut self, inst: &InstData) -> Proof {
        let mut checker = self.checker()?;
        match inst.op {
            Op::Evm(Opcode::ReturnDataSize) => {
                let size = checker
                    .state
                    .return_data_size
                    .get_or_insert_with(|| checker.values.fresh(MAX_SIZE));
                checker.values.set(inst.result(), Word::exact(size.clone()));
            }
            Op::Evm(opcode) if !opcode.memory_ranges().is_empty() => {
                checker.access(opcode, inst)?;
                checker.findings.overwrites_frames |= checker.state.must_end;
            }
            // A call that is left here goes to a Yul function that touches no memory.
            _ => checker.values.evaluate(inst)?,
        }
        Ok(())
    }

    fn checker(&mut self) -> Proof<Checker<'_, 'w>> {
        let state = self.state.as_mut().ok_or(Unproved)?;
        Ok(Checker {
            function: self.function,
            values: &mut self.values,
            lengths: &mut self.lengths,
            state,
            findings: &mut self.findings,
        })
    }

    fn visit_marker(&mut self, marker: Marker, id: Inst) -> Proof {
        let inst = &self.function.insts[id];
        match marker {
            Marker::Begin => self.state = Some(State::new(id)),
            Marker::End => {
                let state = self.state.take().ok_or(Unproved)?;
                require(state.is_intact(Op::FREE_POINTER..Op::HEAP_BASE))?;
            }
            Marker::AddressOf(shape) => {
                self.values.require_numbers(&inst.args)?;
                self.values.set(
                    inst.result(),
                    Word::Address(Base::Object(inst.args[0], shape), Linear::constant(0)),
                );
            }
            Marker::ReferenceTo(shape) => self.checker()?.require_object(inst.args[0], shape)?,
            Marker::NewArray | Marker::MinLength if self.lengths.is_named(inst.args[0]) => {
                let length = self.values.integer(inst.args[1])?;
                let capacity = self.lengths.capacity(inst.args[0], &mut self.values);
                self.values.prover.assume_at_most(&length, &capacity);
                if marker == Marker::NewArray {
                    self.values.prover.assume_at_most(&capacity, &length);
                }
            }
            Marker::NewArray | Marker::MinLength | Marker::YulFunction | Marker::Note(_) => {}
        }
        Ok(())
    }

    fn leave(&mut self, block: Block) -> Proof {
        let terminator = &self.function.blocks[block].terminator;
        self.values.require_numbers(terminator.operands())?;
        for (index, edge) in terminator.edges().iter().enumerate() {
            if self.cfg.is_back_edge(block, edge.target) {
                self.check_back_edge(edge)?;
                continue;
            }
            let condition = match *terminator {
                Terminator::Branch { condition, .. } => {
                    Some(Condition::Truth(condition, index == 0))
                }
                Terminator::Switch {
                    value, ref cases, ..
                } => cases.get(index).map(|&word| Condition::Equals(value, word)),
                _ => None,
            };
            self.take_edge(edge, condition);
        }
        Ok(())
    }

    fn check_back_edge(&self, edge: &Edge) -> Proof {
        for (&parameter, &argument) in self.function.blocks[edge.target]
            .params
            .iter()
            .zip(&edge.args)
        {
            require(
                !self.values.get(parameter).is_number() || self.values.get(argument).is_number(),
            )?;
        }
        match (&self.state, self.loop_states.get(&edge.target)) {
            (Some(state), Some(header)) => require(state.preserves(header)),
            (state, header) => require(state.is_none() && header.is_none()),
        }
    }

    fn take_edge(&mut self, edge: &Edge, condition: Option<Condition>) {
        let arguments = edge.args.iter().map(|&argument| self.values.get(argument));
        let Some(arrival) = &mut self.arrivals[edge.target] else {
            let arguments = arguments.map(Some).collect();
            self.arrivals[edge.target] = Some(Arrival {
                state: self.state.clone(),
                arguments,
                condition,
            });
            return;
        };
        if arrival.condition != condition {
            arrival.condition = None;
        }
        // An assembly block is entered and left at one place each, so both paths are in the same one or in none.
        if let (Some(joined), Some(state)) = (&mut arrival.state, &self.state) {
            joined.join(state);
        }
        for (joined, argument) in arrival.arguments.iter_mut().zip(arguments) {
            if joined.as_ref() != Some(&argument) {
                let are_numbers =
                    joined.as_ref().is_none_or(Word::is_number) && argument.is_number();
                *joined = if are_numbers {
                    None
                } else {
                    Some(Word::Unknown)
                };
            }
        }
    }
}
