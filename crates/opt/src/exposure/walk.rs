//! Proves one function bounded, in a single walk down its dominator tree.
//!
//! Needs a function whose control-flow graph is simplified, and in which every call to a function
//! that is not bounded by itself has been inlined.
//!
//! The walk is an abstract interpretation. It visits each block after the sources of all its
//! forward edges, and joins what those edges carry. What a branch or a check proves holds in the
//! blocks that it dominates, so the prover's assumptions are a stack that follows the dominator
//! tree.
//!
//! There is no iteration to a fixed point. At a loop's header, the walk assumes an invariant, and
//! then checks it on each back edge:
//!
//! - An induction variable is its first value plus its step times `k`, where the variable `k`
//!   counts the iterations so far. This is true by construction.
//! - Any other parameter that starts as a number is an opaque number. One that starts as an address
//!   is unknown, and may not be used.
//! - The words below the heap are in no worse a state than on entry to the loop.
//!
//! This loop sums an array `a` of `n` words:
//!
//! ```text
//! end := add(add(a, 32), shl(5, mload(a)))     end is  a + 32 + 32·n
//! for { let p := add(a, 32) }                  in the header, p is  a + 32 + 32·k
//!     lt(p, end)                               in the body, 32·k < 32·n, so k + 1 ≤ n
//!     { p := add(p, 32) }
//! { sum := add(sum, mload(p)) }                needs 32 + 32·k + 32 ≤ 32 + 32·n, which follows
//! ```

use ferrosol_ir::{
    Block, Cfg, Dominators, Edge, Function, Inst, InstData, Marker, Op, Opcode, Terminator, U256,
    Value,
};
use oxc_index::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use super::access::AccessChecker;
use super::induction;
use super::lengths::ArrayLengths;
use super::linear::LinearForm;
use super::proof::{BoundsResult, MAX_SIZE, MemoryHazards, Unproved, require};
use super::prover::ProverCheckpoint;
use super::state::{AssemblyState, FREE_POINTER_WORD, ZERO_SLOT_WORD};
use super::values::{AddressBase, Evaluated, SymbolicValue, ValueTable};

/// No loop runs longer than this, because gas is below 2^64 and each iteration takes some.
const MAX_ITERATIONS: i128 = 1 << 64;

/// Proves a function bounded, apart from the hazards that it returns. `callees_store_lengths` says
/// whether a function that it calls may change the length of an array.
pub(super) fn prove_bounded(
    function: &Function,
    callees_store_lengths: bool,
) -> BoundsResult<MemoryHazards> {
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(&cfg);

    // More can be proved if lengths are constant, so the first attempt assumes that where it may.
    let assume_constant_lengths = !callees_store_lengths;
    let mut walk = BoundsWalk::new(function, &cfg, assume_constant_lengths);
    let mut result = walk.run(&dominators);
    if assume_constant_lengths && walk.lengths.has_seen_store {
        walk = BoundsWalk::new(function, &cfg, false);
        result = walk.run(&dominators);
    }
    result?;
    Ok(MemoryHazards {
        stores_lengths: walk.lengths.has_seen_store,
        ..walk.hazards
    })
}

/// The join of all the forward edges into a block that the walk has seen so far.
#[derive(Clone)]
struct IncomingEdges {
    /// `None` in Solidity code.
    state: Option<AssemblyState>,
    /// One entry for each parameter of the block.
    arguments: Vec<Evaluated>,
    /// What is known on all of the edges.
    condition: Option<EdgeCondition>,
}

/// What is known because a terminator has taken one of its edges.
#[derive(Clone, Copy, PartialEq)]
enum EdgeCondition {
    /// A branch has found whether its condition is true.
    Branch { condition: Value, is_true: bool },
    /// A switch has found that its operand equals a case.
    Case { value: Value, case: U256 },
}

impl EdgeCondition {
    /// The condition of a terminator's edge at `index`. The default of a switch has none.
    fn of(terminator: &Terminator, index: usize) -> Option<EdgeCondition> {
        match *terminator {
            Terminator::Branch { condition, .. } => Some(EdgeCondition::Branch {
                condition,
                is_true: index == 0,
            }),
            Terminator::Switch {
                value, ref cases, ..
            } => {
                let case = *cases.get(index)?;
                Some(EdgeCondition::Case { value, case })
            }
            _ => None,
        }
    }
}

/// A block on the path from the root of the dominator tree to the current block.
struct DominatorScope {
    block: Block,
    /// The prover's assumptions from before the block.
    checkpoint: ProverCheckpoint,
}

/// One attempt to prove a function bounded.
struct BoundsWalk<'f> {
    function: &'f Function,
    cfg: &'f Cfg,
    values: ValueTable<'f>,
    lengths: ArrayLengths,
    /// The state at the current instruction. It is `None` in Solidity code.
    state: Option<AssemblyState>,
    incoming: IndexVec<Block, Option<IncomingEdges>>,
    /// The state at the header of each loop that lies within an assembly block.
    header_states: FxHashMap<Block, AssemblyState>,
    /// The one variable that stands for every `CALLDATASIZE`.
    calldata_size: LinearForm,
    hazards: MemoryHazards,
}

impl<'f> BoundsWalk<'f> {
    fn new(function: &'f Function, cfg: &'f Cfg, assume_constant_lengths: bool) -> BoundsWalk<'f> {
        let mut values = ValueTable::new(function);
        let calldata_size = values.new_variable(MAX_SIZE);
        BoundsWalk {
            function,
            cfg,
            values,
            lengths: ArrayLengths::new(function, assume_constant_lengths),
            state: None,
            incoming: index_vec![None; function.blocks.len()],
            header_states: FxHashMap::default(),
            calldata_size,
            hazards: MemoryHazards::default(),
        }
    }

    fn run(&mut self, dominators: &Dominators) -> BoundsResult {
        let mut scopes: Vec<DominatorScope> = Vec::new();
        for block in dominators.preorder(self.cfg) {
            while let Some(scope) = scopes.pop_if(|scope| !dominators.dominates(scope.block, block))
            {
                self.values.prover.roll_back(scope.checkpoint);
            }
            scopes.push(DominatorScope {
                block,
                checkpoint: self.values.prover.checkpoint(),
            });

            if let Some(incoming) = self.incoming[block].take() {
                self.enter_block(block, incoming)?;
            }
            for &inst in &self.function.blocks[block].insts {
                self.visit_inst(inst)?;
            }
            self.visit_terminator(block)?;
        }
        Ok(())
    }

    fn enter_block(&mut self, block: Block, incoming: IncomingEdges) -> BoundsResult {
        self.state = incoming.state;
        match incoming.condition {
            Some(EdgeCondition::Branch { condition, is_true }) => {
                self.values.assume(condition, is_true);
            }
            Some(EdgeCondition::Case { value, case }) => self.values.assume_constant(value, case),
            None => {}
        }

        let mut arguments = incoming.arguments;
        if self.cfg.is_loop_header(block) {
            self.assume_loop_invariant(block, &mut arguments)?;
        }
        for (&parameter, argument) in self.function.blocks[block].params.iter().zip(arguments) {
            if let Some(symbolic) = argument {
                self.values.set(parameter, symbolic);
            }
        }
        Ok(())
    }

    /// Generalizes the arguments and the state from the first iteration of a loop to any iteration.
    fn assume_loop_invariant(
        &mut self,
        header: Block,
        arguments: &mut [Evaluated],
    ) -> BoundsResult {
        let iterations = self.values.new_variable(MAX_ITERATIONS);
        for (index, argument) in arguments.iter_mut().enumerate() {
            if let Some(initial) = argument.take() {
                *argument = self.parameter_after(&iterations, header, index, initial)?;
            }
        }
        if let Some(state) = &mut self.state {
            state.enter_loop();
            self.header_states.insert(header, state.clone());
        }
        Ok(())
    }

    /// The value of the header's parameter at `index` after a number of iterations.
    fn parameter_after(
        &self,
        iterations: &LinearForm,
        header: Block,
        index: usize,
        initial: SymbolicValue,
    ) -> BoundsResult<Evaluated> {
        if let Some(step) = induction::find_step(self.function, self.cfg, header, index)
            && let Some(distance) = iterations.scaled(step.amount)
        {
            let starts_exact = matches!(initial, SymbolicValue::Number { is_exact: true, .. });
            let mut current = initial.plus(SymbolicValue::exact(distance))?;
            if let Some(SymbolicValue::Number { is_exact, .. }) = &mut current {
                *is_exact = starts_exact && step.is_checked;
            }
            return Ok(current);
        }
        Ok(if initial.is_number() {
            None
        } else {
            Some(SymbolicValue::Unknown)
        })
    }

    fn visit_inst(&mut self, id: Inst) -> BoundsResult {
        let inst = &self.function.insts[id];
        match inst.op {
            Op::Marker(marker) => self.visit_marker(marker, id)?,
            Op::Evm(Opcode::MSize) => return Err(Unproved),
            Op::Evm(Opcode::CallDataSize) => {
                let size = self.calldata_size.clone();
                self.values.set(inst.result(), SymbolicValue::exact(size));
            }
            Op::Guard(_) => {
                self.values.require_numbers(&inst.args)?;
                self.values.assume(inst.args[0], false);
            }
            _ if self.state.is_some() => self.visit_assembly_inst(inst)?,
            // Solidity code reads a length, which a check may then compare with an index.
            Op::Evm(Opcode::MLoad) if self.lengths.is_tracked(inst.args[0]) => {
                let length = self.lengths.load(inst.args[0], &mut self.values);
                self.values.set(inst.result(), SymbolicValue::exact(length));
            }
            _ => self.values.evaluate(inst)?,
        }
        Ok(())
    }

    fn visit_assembly_inst(&mut self, inst: &InstData) -> BoundsResult {
        let mut checker = self.checker()?;
        match inst.op {
            Op::Evm(Opcode::ReturnDataSize) => {
                let known_size = &mut checker.state.return_data_size;
                let size = known_size.get_or_insert_with(|| checker.values.new_variable(MAX_SIZE));
                checker
                    .values
                    .set(inst.result(), SymbolicValue::exact(size.clone()));
            }
            Op::Evm(opcode) if !opcode.memory_ranges().is_empty() => {
                checker.check_access(opcode, inst)?;
                checker.hazards.overwrites_frames |= checker.state.must_halt;
            }
            // A call that has not been inlined goes to a Yul function that touches no memory.
            _ => checker.values.evaluate(inst)?,
        }
        Ok(())
    }

    /// The checker for the current assembly block. Fails in Solidity code.
    fn checker(&mut self) -> BoundsResult<AccessChecker<'_, 'f>> {
        let state = self.state.as_mut().ok_or(Unproved)?;
        Ok(AccessChecker {
            function: self.function,
            values: &mut self.values,
            lengths: &mut self.lengths,
            state,
            hazards: &mut self.hazards,
        })
    }

    fn visit_marker(&mut self, marker: Marker, id: Inst) -> BoundsResult {
        let inst = &self.function.insts[id];
        match marker {
            Marker::Begin => self.state = Some(AssemblyState::new(id)),
            Marker::End => {
                let state = self.state.take().ok_or(Unproved)?;
                require(state.is_intact(FREE_POINTER_WORD))?;
                require(state.is_intact(ZERO_SLOT_WORD))?;
            }
            Marker::AddressOf(shape) => {
                self.values.require_numbers(&inst.args)?;
                let base = AddressBase::Object(inst.args[0], shape);
                self.values.set(
                    inst.result(),
                    SymbolicValue::Address(base, LinearForm::constant(0)),
                );
            }
            Marker::ReferenceTo(shape) => {
                self.checker()?
                    .check_assigned_reference(inst.args[0], shape)?;
            }
            Marker::NewArray | Marker::MinLength if self.lengths.is_tracked(inst.args[0]) => {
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

    fn visit_terminator(&mut self, block: Block) -> BoundsResult {
        let terminator = &self.function.blocks[block].terminator;
        // An address escapes if it is returned, or if a branch depends on it.
        self.values.require_numbers(terminator.operands())?;
        for (index, edge) in terminator.edges().iter().enumerate() {
            if self.cfg.is_back_edge(block, edge.target) {
                self.check_loop_invariant(edge)?;
            } else {
                self.join_forward_edge(edge, EdgeCondition::of(terminator, index));
            }
        }
        Ok(())
    }

    /// Checks on a back edge what [`Self::assume_loop_invariant`] has assumed at its target.
    fn check_loop_invariant(&self, edge: &Edge) -> BoundsResult {
        let parameters = &self.function.blocks[edge.target].params;
        for (&parameter, &argument) in parameters.iter().zip(&edge.args) {
            if self.values.is_number(parameter) {
                require(self.values.is_number(argument))?;
            }
        }
        match (&self.state, self.header_states.get(&edge.target)) {
            (Some(state), Some(header_state)) => require(state.implies(header_state)),
            (None, None) => Ok(()),
            _ => Err(Unproved),
        }
    }

    /// Joins the current state and an edge's arguments into what is known at the edge's target.
    fn join_forward_edge(&mut self, edge: &Edge, condition: Option<EdgeCondition>) {
        let arguments = edge.args.iter().map(|&argument| self.values.get(argument));
        let Some(incoming) = &mut self.incoming[edge.target] else {
            self.incoming[edge.target] = Some(IncomingEdges {
                state: self.state.clone(),
                arguments: arguments.map(Some).collect(),
                condition,
            });
            return;
        };

        if incoming.condition != condition {
            incoming.condition = None;
        }
        // An assembly block has one entry and one exit, so both paths are in the same block or in
        // none.
        if let (Some(joined), Some(state)) = (&mut incoming.state, &self.state) {
            joined.join(state);
        }
        for (joined, argument) in incoming.arguments.iter_mut().zip(arguments) {
            if joined.as_ref() == Some(&argument) {
                continue;
            }
            let are_numbers =
                argument.is_number() && joined.as_ref().is_none_or(SymbolicValue::is_number);
            *joined = if are_numbers {
                None
            } else {
                Some(SymbolicValue::Unknown)
            };
        }
    }
}
