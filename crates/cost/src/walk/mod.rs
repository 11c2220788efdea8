//! The walk: an abstract interpretation of the code that adds up gas along every path.
//!
//! The nodes of a function are visited in reverse postorder, so each is run after all that lead to
//! it. Where paths meet, their [states](WalkState) are joined and the higher cost counts. A branch
//! adds its condition to the facts of each side, and a side that contradicts its facts is dropped.
//!
//! ```text
//! if (x < 10) { a } else { b }    c
//!
//! a runs with the fact 9 - x >= 0, and b with the fact x - 10 >= 0.
//! c runs once, with neither fact, starting from the larger of the gas after a and after b.
//! ```
//!
//! There is no fixpoint over the whole graph. A loop acts as a single node, which [`loops`] runs,
//! and a call is handed to [`calls`]. Both come back to [`Walk::run_region`] for their bodies.
//! [`step`] runs the instructions of one block.

mod bounds;
mod calls;
mod endings;
mod lines;
mod loops;
mod naming;
mod pricing;
mod selector;
mod step;

use std::collections::BTreeMap;
use std::rc::Rc;

use ferrosol_ir::{Block as Node, Opcode};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::calls::MemoryWrites;
pub(crate) use self::calls::{CallStrategy, SummaryCache};
use self::endings::FixedRevertCost;
use self::lines::{LineCharges, LinePrice};
pub(crate) use self::loops::GuessCache;
use crate::GasAnalysis;
use crate::budget::StepBudget;
use crate::calldata::SELECTOR_BYTES;
use crate::code::{DecodedCode, Position};
use crate::entry::EntryPoint;
use crate::formula::{self, Formula, UnboundedReason};
use crate::graph::{EdgeTarget, FunctionId, NodeData, RecoveredFunction};
use crate::memory::{FREE_POINTER, KnownMemory};
use crate::polynomial::{Polynomial, Variable};
use crate::prices::{self, GasSchedule};
use crate::prover::Prover;
use crate::prover::fact_lists::Facts;
use crate::prover::sum::Atom;
use crate::prover::words::Word;
use crate::site::Site;
use crate::state::WalkState;
use crate::variables::VariableTable;

/// How many states may reach one node without being joined. See [`Walk::add_path`].
const MAX_PATHS: usize = 8;
/// Floating point counts exactly up to this number, which is far above the gas of any block.
const MAX_COEFFICIENT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

/// Why and where a walk gave up.
#[derive(Clone, Copy)]
pub(crate) struct WalkError {
    pub reason: UnboundedReason,
    pub site: Site,
}

impl WalkError {
    fn new(reason: UnboundedReason, site: Site) -> WalkError {
        WalkError { reason, site }
    }
}

/// A path that leaves a node, a loop or a function.
struct PathExit {
    successor: EdgeTarget,
    state: WalkState,
}

/// How the paths through one iteration of a loop, or through a function, end.
#[derive(Default)]
struct RegionOutcome {
    /// The states that go back to the loop's header.
    back_edges: Vec<WalkState>,
    exits: Vec<PathExit>,
}

/// An edge that a path may take, with the facts that hold if it does.
#[derive(Clone, Copy)]
struct FeasibleEdge {
    successor: EdgeTarget,
    facts: Facts,
}

/// Bounds on the gas and on the bytes of memory that some paths use.
#[derive(Clone, Default)]
struct ResourceUsage {
    gas: Polynomial,
    memory_size: Polynomial,
}

impl ResourceUsage {
    fn of(state: WalkState) -> ResourceUsage {
        ResourceUsage {
            gas: state.gas,
            memory_size: state.memory_size,
        }
    }

    /// Makes the bounds cover one more path.
    fn raise_to(&mut self, state: &WalkState) {
        self.gas.raise_to(&state.gas);
        self.memory_size.raise_to(&state.memory_size);
    }
}

/// The function that is being walked, with the values that two fields of [`Walk`] had at its call.
#[derive(Clone, Copy)]
struct FunctionActivation<'a> {
    function: &'a RecoveredFunction,
    loop_depth: u32,
    exited_loops: Option<u32>,
}

/// One walk, of an entry point or of a function that is being summarized.
pub(crate) struct Walk<'a> {
    analysis: &'a GasAnalysis<'a>,
    entry: EntryPoint<'a>,
    call_strategy: CallStrategy,
    prover: Prover<'a>,
    variables: VariableTable<'a>,

    /// The instruction that is running, or that ran last.
    position: Position,
    activation: FunctionActivation<'a>,
    /// The calls that are being walked, each by the block that makes it.
    call_stack: Vec<Position>,
    /// The number of loops that are being walked, those of the callers included.
    loop_depth: u32,
    /// `Some` if the current code never returns to its caller. It has then left the callers' loops
    /// for good, and this is their number.
    exited_loops: Option<u32>,
    /// Whether stores are recorded. That is useless in an ending that loads nothing.
    tracks_memory: bool,

    /// The bounds on atoms that hold on every path, as far as they have been asked for.
    atom_bounds: FxHashMap<Atom, Option<Polynomial>>,
    /// The variable of each named atom that has been part of a bound.
    atom_variables: FxHashMap<Atom, Variable>,
    /// Each named atom, with an instruction that has yielded it.
    named_results: Vec<(Atom, Position)>,
    fixed_reverts: FxHashMap<Position, Rc<FixedRevertCost>>,
    /// A state that holds nothing. It is cheaper to clone than to make.
    blank_state: WalkState,

    /// Whether some loop may run more than one iteration.
    has_loop: bool,
    charges: LineCharges,
    /// What the code that may return has written to memory, for a summary.
    writes: MemoryWrites,
    /// The most that any path has used when it halts.
    halted: Option<ResourceUsage>,
    /// The most that one halting path has paid for gas and memory together, without the symbols.
    max_constant_total: f64,
}

impl<'a> Walk<'a> {
    pub(crate) fn new(
        analysis: &'a GasAnalysis<'a>,
        function: FunctionId,
        entry: EntryPoint<'a>,
        call_strategy: CallStrategy,
        budget: &'a StepBudget,
    ) -> Walk<'a> {
        Walk {
            analysis,
            entry,
            call_strategy,
            prover: Prover::new(budget),
            variables: VariableTable::new(analysis, entry, budget),
            position: DecodedCode::START,
            activation: FunctionActivation {
                function: &analysis.functions[function],
                loop_depth: 0,
                exited_loops: None,
            },
            call_stack: Vec::new(),
            loop_depth: 0,
            exited_loops: None,
            tracks_memory: true,
            atom_bounds: FxHashMap::default(),
            atom_variables: FxHashMap::default(),
            named_results: Vec::new(),
            fixed_reverts: FxHashMap::default(),
            blank_state: WalkState::new(KnownMemory::unknown(), Site::Unknown),
            has_loop: false,
            charges: LineCharges::new(analysis.by_line),
            writes: MemoryWrites::default(),
            halted: None,
            max_constant_total: 0.0,
        }
    }

    /// Walks the code from its start, and returns the formula for the entry point.
    pub(crate) fn run(mut self) -> Result<Formula, WalkError> {
        let mut state = WalkState::new(KnownMemory::initial(), Site::Unknown);
        if let EntryPoint::Function(..) = self.entry {
            let size = self.calldata_size(state.site);
            // No instruction has yielded this word.
            self.named_results.clear();
            let after_selector = self.prover.words.sum(size.plus(-SELECTOR_BYTES));
            self.prover.add_fact(&mut state.facts, after_selector);
        }
        self.run_region(None, vec![state])?;
        self.into_formula()
    }

    /// Fails if the budget is exhausted. From then on all proofs fail and polynomials are left
    /// incomplete, so no result may be used without this check.
    fn check_budget(&self, site: Site) -> Result<(), WalkError> {
        if self.prover.budget.is_exhausted() {
            return Err(WalkError::new(UnboundedReason::TooComplex, site));
        }
        Ok(())
    }

    /// Runs one iteration of the loop with this header, or else all of the current function.
    fn run_region(
        &mut self,
        header: Option<Node>,
        paths: Vec<WalkState>,
    ) -> Result<RegionOutcome, WalkError> {
        let activation = self.activation;
        let function = activation.function;
        let is_in_region = |node| header.is_none_or(|header| function.loops.contains(header, node));

        // The states that wait at each node, by the node's index in reverse postorder.
        let start = header.unwrap_or(Node::ENTRY);
        let mut pending = BTreeMap::from([(function.cfg.position(start), paths)]);
        let mut outcome = RegionOutcome::default();
        while let Some((index, paths)) = pending.pop_first() {
            let node = function.cfg.reverse_postorder[index];
            self.exited_loops = if function.nodes[node].may_return {
                activation.exited_loops
            } else {
                Some(activation.loop_depth)
            };
            let exits = if Some(node) != header && function.cfg.is_loop_header(node) {
                let entry = self.join_all(paths);
                ferrosol_source::with_stack(|| self.run_loop(node, entry))?
            } else {
                self.run_node(&function.nodes[node], paths)?
            };

            // A path that halts inside a loop is passed outwards as an exit, because it has yet to
            // pay for the loop's earlier iterations.
            let may_halt = self.loop_depth == 0;
            self.prover.budget.spend(exits.len());
            for PathExit { successor, state } in exits {
                match successor {
                    EdgeTarget::Cut(reason) => return Err(WalkError::new(reason, state.site)),
                    EdgeTarget::Ending(first) if may_halt => self.run_ending(first, state)?,
                    EdgeTarget::FixedRevert(first) if may_halt => {
                        self.run_fixed_revert(first, state)?
                    }
                    EdgeTarget::Halt if may_halt => self.record_halt(&state),
                    EdgeTarget::Node(next) if Some(next) == header => {
                        outcome.back_edges.push(state)
                    }
                    EdgeTarget::Node(next) if is_in_region(next) => {
                        let waiting = pending.entry(function.cfg.position(next));
                        self.add_path(waiting.or_insert_with(|| Vec::with_capacity(1)), state);
                    }
                    _ => outcome.exits.push(PathExit { successor, state }),
                }
            }
        }
        Ok(outcome)
    }

    /// Returns one state that holds on all of these paths, of which there must be at least one.
    fn join_all(&mut self, mut paths: Vec<WalkState>) -> WalkState {
        let mut joined = paths.remove(0);
        for state in &paths {
            joined.join(state, &mut self.prover);
        }
        joined
    }

    /// Adds a state to those that wait at a node, usually by joining it with one.
    ///
    /// A join would charge the gas of one path together with the memory of another. So while costs
    /// are still exact, paths that have used different amounts of memory are kept apart.
    fn add_path(&mut self, paths: &mut Vec<WalkState>, state: WalkState) {
        let memory_use =
            |state: &WalkState| (state.memory_size.constant, state.memory.load(FREE_POINTER));
        let may_stay_apart = paths.len() < MAX_PATHS && state.has_exact_cost() && !self.has_loop;
        let joins_with = |path: &WalkState| {
            !may_stay_apart || !path.has_exact_cost() || memory_use(path) == memory_use(&state)
        };
        match paths.iter().position(joins_with) {
            Some(index) => paths[index].join(&state, &mut self.prover),
            None => paths.push(state),
        }
    }

    /// Runs a node's block, and its call if it has one, on each path.
    fn run_node(
        &mut self,
        node: &NodeData,
        mut paths: Vec<WalkState>,
    ) -> Result<Vec<PathExit>, WalkError> {
        self.charges.begin_node();
        if let Some(callee) = node.callee {
            for state in &mut paths {
                self.charges.begin_path();
                self.run_block(node.first, state)?;
            }
            return self.run_call(node, callee, paths);
        }

        let mut exits = Vec::with_capacity(node.successors.len().min(2));
        for mut state in paths {
            self.charges.begin_path();
            let deciding_word = self.run_block(node.first, &mut state)?;
            let edges = self.feasible_edges(node, deciding_word, state.facts);
            self.fork(state, &edges, &mut exits);
        }
        Ok(exits)
    }

    /// Lists the edges that a path may take from a node. `deciding_word` is what
    /// [`Walk::run_block`] has returned.
    fn feasible_edges(
        &mut self,
        node: &NodeData,
        deciding_word: Option<Word>,
        facts: Facts,
    ) -> SmallVec<[FeasibleEdge; 2]> {
        let code = &self.analysis.code;
        let end = code.block_end(node.first);
        let mut edges = SmallVec::new();
        if code.instructions[end].opcode() == Some(Opcode::JumpI) {
            let condition = deciding_word.expect("a conditional jump has a condition");
            let known_outcome = self.decide_in_fallback(condition);
            for (&successor, is_taken) in node.successors.iter().zip([true, false]) {
                let mut facts = facts;
                if known_outcome != Some(!is_taken)
                    && self.prover.assume(&mut facts, condition, is_taken)
                {
                    edges.push(FeasibleEdge { successor, facts });
                }
            }
        } else if let Some(table) = code.jump_tables.get(&end) {
            let destination = deciding_word.and_then(Word::as_small);
            for (&successor, &case) in node.successors.iter().zip(table) {
                if destination.is_none_or(|offset| offset == code.instructions[case].offset.into())
                {
                    edges.push(FeasibleEdge { successor, facts });
                }
            }
        } else if let Some(&successor) = node.successors.first() {
            edges.push(FeasibleEdge { successor, facts });
        }
        edges
    }

    /// Adds an exit for each edge, in order. The state is moved to the last edge that needs all of
    /// it, and copied for the others.
    fn fork(&self, state: WalkState, edges: &[FeasibleEdge], exits: &mut Vec<PathExit>) {
        let first_exit = exits.len();
        let needs_whole_state =
            |edge: &FeasibleEdge| !matches!(edge.successor, EdgeTarget::FixedRevert(_));
        let owner = edges.iter().rposition(needs_whole_state);
        let exit_for = |edge: FeasibleEdge, state: WalkState| PathExit {
            successor: edge.successor,
            state: WalkState {
                facts: edge.facts,
                ..state
            },
        };

        for (index, edge) in edges.iter().enumerate() {
            if Some(index) == owner {
                continue;
            }
            self.prover.budget.spend_on_items(state.item_count());
            let copy = if needs_whole_state(edge) {
                state.clone()
            } else {
                WalkState {
                    gas: state.gas.clone(),
                    memory_size: state.memory_size.clone(),
                    site: state.site,
                    ..self.blank_state.clone()
                }
            };
            exits.push(exit_for(*edge, copy));
        }
        if let Some(index) = owner {
            exits.insert(first_exit + index, exit_for(edges[index], state));
        }
    }

    /// Makes the result cover a path that has ended the external call.
    fn record_halt(&mut self, state: &WalkState) {
        self.prover.budget.spend_on_items(state.item_count());
        self.halted.get_or_insert_default().raise_to(state);
        let total = state.gas.constant + prices::memory_expansion(state.memory_size.constant);
        self.max_constant_total = self.max_constant_total.max(total);
    }

    /// Replaces the placeholders of finished loops in both bounds.
    fn resolve_usage(&self, usage: ResourceUsage) -> ResourceUsage {
        ResourceUsage {
            gas: self.variables.resolve(usage.gas),
            memory_size: self.variables.resolve(usage.memory_size),
        }
    }

    /// The bounds over all halting paths. If the size of memory is a constant, its price is moved
    /// into the gas.
    fn total_usage(&mut self) -> Result<ResourceUsage, WalkError> {
        let halted = self.halted.take().unwrap_or_default();
        let mut total = self.resolve_usage(halted.clone());
        self.check_budget(Site::Unknown)?;

        if let GasSchedule::Other { .. } = self.analysis.schedule {
            total.memory_size = Polynomial::default();
        } else if total.memory_size.terms.is_empty() {
            let bytes = std::mem::take(&mut total.memory_size).constant;
            // The maximum over whole paths is tighter, but it is valid only if no placeholder has
            // added to a constant since those paths halted.
            if total.gas == halted.gas && halted.memory_size.terms.is_empty() {
                total.gas.constant = self.max_constant_total;
            } else {
                total.gas.constant += prices::memory_expansion(bytes);
            }
        }
        if !total.gas.is_below(MAX_COEFFICIENT) || !total.memory_size.is_below(MAX_COEFFICIENT) {
            return Err(WalkError::new(UnboundedReason::TooMuchGas, Site::Unknown));
        }
        Ok(total)
    }

    fn into_formula(mut self) -> Result<Formula, WalkError> {
        let total = self.total_usage()?;
        self.record_variable_uses();

        let mut variables: Vec<Variable> = total
            .gas
            .variables()
            .chain(total.memory_size.variables())
            .collect();
        variables.sort_unstable();
        variables.dedup();
        let symbols = variables
            .into_iter()
            .map(|variable| self.variables.to_symbol(variable));

        let gas = self.variables.to_terms(&total.gas);
        let memory = self.variables.to_terms(&total.memory_size);
        let mut text = formula::format_terms(&gas);
        if !memory.is_empty() {
            text += &format!(" + memory({})", formula::format_terms(&memory));
        }
        Ok(Formula {
            text,
            gas,
            memory,
            symbols: symbols.collect(),
            has_loop: self.has_loop,
            lines: self.line_costs(),
        })
    }
}
