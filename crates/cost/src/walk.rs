//! Walks the graph of a function, each node after all that lead to it, and adds up the gas on the way.

use std::collections::BTreeMap;
use std::rc::Rc;

use ferrosol_ir::{Block as Node, Opcode};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::budget::Budget;
use crate::calls::{Inlining, Writes};
use crate::code::{Action, Code, Position, Site};
use crate::endings::FixedRevert;
use crate::facts::Prover;
use crate::formula::{self, Formula, Reason};
use crate::graph::{Function, FunctionId, NodeData, Target};
use crate::lines::Charges;
use crate::memory::Memory;
use crate::polynomial::{Polynomial, Variable};
use crate::state::State;
use crate::symbols::Symbols;
use crate::words::Atom;
use crate::{Analysis, Entry, GasSchedule};

/// Paths that have used different amounts of memory are kept apart, up to so many, so that the bound is exact.
const MAX_PATHS: usize = 8;
/// Floating point counts exactly up to this number, which is far above the gas of any block.
const MAX_COEFFICIENT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

/// The states in which the paths so far reach one node.
pub(crate) type Paths = Vec<State>;
pub(crate) type Exits = Vec<(Target, State)>;

#[derive(Clone, Copy)]
pub(crate) struct Failure {
    pub reason: Reason,
    pub site: Site,
}

pub(crate) struct Walk<'a> {
    pub analysis: &'a Analysis<'a>,
    pub entry: Entry<'a>,
    pub inlining: Inlining,
    pub prover: Prover<'a>,
    pub symbols: Symbols<'a>,
    pub atom_bounds: FxHashMap<Atom, Option<Polynomial>>,
    /// The atoms for which a variable has stood.
    pub named: FxHashMap<Atom, Variable>,
    /// Where each atom that has a name is yielded.
    pub sightings: Vec<(Atom, Position)>,
    pub charges: Charges,
    pub fixed_reverts: FxHashMap<Position, Rc<FixedRevert>>,
    /// A state that holds nothing, which is cheaper to copy than to make.
    blank: State,
    pub has_loop: bool,
    /// Whether anything can yet load what is stored.
    pub follows_memory: bool,
    /// What the code that may return has written to memory.
    pub writes: Writes,
    pub position: Position,
    pub activation: Activation<'a>,
    /// The calls that are being walked, each by the block that makes it.
    pub call_stack: Vec<Position>,
    /// The loops that are being walked, those of the callers included.
    pub loop_depth: u32,
    /// If the current code never returns, the number of the callers' loops, whose rounds it is no part of.
    pub loops_left: Option<u32>,
    /// The most that any path has taken when it halts.
    pub halted: Option<Usage>,
    /// The most that one such path has taken in gas and memory together, leaving out the symbols.
    most_together: f64,
}

/// The function whose graph is being walked, and the values of two fields of [`Walk`] at its call.
#[derive(Clone, Copy)]
pub(crate) struct Activation<'a> {
    pub function: &'a Function,
    pub loop_depth: u32,
    pub loops_left: Option<u32>,
}

/// Bounds on the gas and on the bytes of memory.
#[derive(Clone, Default)]
pub(crate) struct Usage {
    pub gas: Polynomial,
    pub reach: Polynomial,
}

/// How the paths through a loop's body, or through a function, end.
#[derive(Default)]
pub(crate) struct Round {
    pub again: Vec<State>,
    pub exits: Exits,
}

impl<'a> Walk<'a> {
    pub(crate) fn new(
        analysis: &'a Analysis<'a>,
        function: FunctionId,
        entry: Entry<'a>,
        inlining: Inlining,
        budget: &'a Budget,
    ) -> Walk<'a> {
        Walk {
            analysis,
            entry,
            inlining,
            prover: Prover::new(budget),
            symbols: Symbols::new(analysis, entry, budget),
            atom_bounds: FxHashMap::default(),
            named: FxHashMap::default(),
            sightings: Vec::new(),
            charges: Charges::new(analysis.by_line),
            fixed_reverts: FxHashMap::default(),
            blank: State::new(Memory::unknown(), Site::Unknown),
            has_loop: false,
            follows_memory: true,
            writes: Writes::default(),
            position: Code::START,
            activation: Activation {
                function: &analysis.functions[function],
                loop_depth: 0,
                loops_left: None,
            },
            call_stack: Vec::new(),
            loop_depth: 0,
            loops_left: None,
            halted: None,
            most_together: 0.0,
        }
    }

    /// Walks the code from its start.
    pub(crate) fn run(mut self) -> Result<Formula, Failure> {
        let mut state = State::new(Memory::new(), Site::Unknown);
        if let Entry::Function(..) = self.entry {
            let size = self.calldata_size(&state);
            self.sightings.clear();
            let beyond_selector = self.prover.words.sum(size.plus(-4));
            self.prover.add(&mut state.facts, beyond_selector);
        }
        self.run_region(None, vec![state])?;
        self.into_formula()
    }

    /// Once the budget is exhausted all proofs fail and polynomials are left incomplete, so no result may be used.
    pub(crate) fn check_budget(&self, site: Site) -> Result<(), Failure> {
        if self.prover.budget.is_exhausted() {
            Err(Failure {
                reason: Reason::TooComplex,
                site,
            })
        } else {
            Ok(())
        }
    }

    /// Runs one round of the loop with this header, or else all of the function.
    pub(crate) fn run_region(
        &mut self,
        header: Option<Node>,
        paths: Paths,
    ) -> Result<Round, Failure> {
        let Activation {
            function,
            loop_depth,
            loops_left,
        } = self.activation;
        let mut pending =
            BTreeMap::from([(function.cfg.position(header.unwrap_or(Node::ENTRY)), paths)]);
        let mut round = Round::default();
        while let Some((position, paths)) = pending.pop_first() {
            let node = function.cfg.reverse_postorder[position];
            self.loops_left = if function.nodes[node].may_return {
                loops_left
            } else {
                Some(loop_depth)
            };
            let exits = if Some(node) != header && function.cfg.is_loop_header(node) {
                let entering = self.joined(paths);
                ferrosol_source::with_stack(|| self.run_loop(node, entering))?
            } else {
                self.run_node(&function.nodes[node], paths)?
            };
            // What ends the call inside a loop waits until the price of the loop's earlier rounds is known.
            self.prover.budget.spend(exits.len());
            for (target, state) in exits {
                match target {
                    Target::Cut(reason) => {
                        return Err(Failure {
                            reason,
                            site: state.site,
                        });
                    }
                    Target::Ending(first) if self.loop_depth == 0 => {
                        self.run_ending(first, state)?
                    }
                    Target::FixedRevert(first) if self.loop_depth == 0 => {
                        self.run_fixed_revert(first, state)?
                    }
                    Target::Halt if self.loop_depth == 0 => self.halt(&state),
                    Target::Node(node) if Some(node) == header => round.again.push(state),
                    Target::Node(node)
                        if header.is_none_or(|header| function.loops.contains(header, node)) =>
                    {
                        self.arrive(
                            pending
                                .entry(function.cfg.position(node))
                                .or_insert_with(|| Vec::with_capacity(1)),
                            state,
                        );
                    }
                    _ => round.exits.push((target, state)),
                }
            }
        }
        Ok(round)
    }

    /// One state that holds on all of these paths, of which there is at least one.
    pub(crate) fn joined(&mut self, mut paths: Paths) -> State {
        let mut joined = paths.remove(0);
        for state in &paths {
            joined.join(state, &mut self.prover);
        }
        joined
    }

    fn arrive(&mut self, paths: &mut Paths, state: State) {
        let footprint =
            |state: &State| (state.reach.constant, state.memory.get(Memory::FREE_POINTER));
        let may_part = paths.len() < MAX_PATHS && state.is_plain() && !self.has_loop;
        match paths
            .iter()
            .position(|path| !may_part || !path.is_plain() || footprint(path) == footprint(&state))
        {
            Some(index) => paths[index].join(&state, &mut self.prover),
            None => paths.push(state),
        }
    }

    fn run_node(&mut self, node: &NodeData, mut paths: Paths) -> Result<Exits, Failure> {
        self.charges.begin_node();
        if let Some(callee) = node.callee {
            for state in &mut paths {
                self.charges.begin_path();
                self.run_block(node.first, state)?;
            }
            return self.run_call(node, callee, paths);
        }
        let code = &self.analysis.code;
        let last = code.instructions[node.first].last;
        let mut exits = Exits::with_capacity(node.targets.len().min(2));
        for mut state in paths {
            self.charges.begin_path();
            let operands = self.run_block(node.first, &mut state)?;
            let mut successors: SmallVec<[_; 2]> = SmallVec::new();
            if code.instructions[last].action == Action::Op(Opcode::JumpI) {
                let decided = self.in_fallback(operands[1]);
                for (&target, is_taken) in node.targets.iter().zip([true, false]) {
                    let mut facts = state.facts;
                    if decided != Some(!is_taken)
                        && self.prover.assume(&mut facts, operands[1], is_taken)
                    {
                        successors.push((target, facts));
                    }
                }
            } else if let Some(table) = code.tables.get(&last) {
                for (&target, &block) in node.targets.iter().zip(table) {
                    if operands[0]
                        .as_small()
                        .is_none_or(|offset| offset == code.instructions[block].offset.into())
                    {
                        successors.push((target, state.facts));
                    }
                }
            } else {
                successors.extend(node.targets.first().map(|&target| (target, state.facts)));
            }
            // The state itself goes to the last successor that needs all of it, and copies to the others.
            let heir = successors
                .iter()
                .rposition(|successor| !matches!(successor.0, Target::FixedRevert(_)));
            let heir_index = exits.len() + heir.unwrap_or(0);
            let heir = heir.map(|index| successors.remove(index));
            for (target, facts) in successors {
                self.prover.budget.spend_on_items(state.size());
                let copy = if let Target::FixedRevert(_) = target {
                    State {
                        gas: state.gas.clone(),
                        reach: state.reach.clone(),
                        site: state.site,
                        ..self.blank.clone()
                    }
                } else {
                    state.clone()
                };
                exits.push((target, State { facts, ..copy }));
            }
            if let Some((target, facts)) = heir {
                exits.insert(heir_index, (target, State { facts, ..state }));
            }
        }
        Ok(exits)
    }

    pub(crate) fn halt(&mut self, state: &State) {
        self.prover.budget.spend_on_items(state.size());
        let halted = self.halted.get_or_insert_default();
        halted.gas.raise(&state.gas);
        halted.reach.raise(&state.reach);
        self.most_together = self
            .most_together
            .max(state.gas.constant + formula::memory_price(state.reach.constant));
    }

    /// Gives each symbol the instructions that yield the atoms that it has stood for.
    pub(crate) fn record_sightings(&mut self) {
        for (atom, position) in std::mem::take(&mut self.sightings) {
            if let Some(&variable) = self.named.get(&atom) {
                self.symbols.see(variable, position);
            }
        }
    }

    fn into_formula(mut self) -> Result<Formula, Failure> {
        let halted = self.halted.take().unwrap_or_default();
        let mut gas = self.symbols.resolve(halted.gas.clone());
        let mut memory = self.symbols.resolve(halted.reach.clone());
        self.check_budget(Site::Unknown)?;
        if let GasSchedule::Other { .. } = self.analysis.tariff {
            memory = Polynomial::default();
        } else if memory.terms.is_empty() {
            let apart = gas.constant + formula::memory_price(std::mem::take(&mut memory).constant);
            gas.constant = if gas == halted.gas && halted.reach.terms.is_empty() {
                self.most_together
            } else {
                apart
            };
        }
        if !gas.is_below(MAX_COEFFICIENT) || !memory.is_below(MAX_COEFFICIENT) {
            return Err(Failure {
                reason: Reason::TooMuchGas,
                site: Site::Unknown,
            });
        }

        self.record_sightings();
        let mut variables: Vec<Variable> = gas.variables().chain(memory.variables()).collect();
        variables.sort_unstable();
        variables.dedup();
        let gas = self.symbols.terms(&gas);
        let memory = self.symbols.terms(&memory);
        let mut text = formula::spelled(&gas);
        if !memory.is_empty() {
            text += &format!(" + memory({})", formula::spelled(&memory));
        }
        Ok(Formula {
            text,
            symbols: variables
                .into_iter()
                .map(|variable| self.symbols.symbol(variable))
                .collect(),
            has_loop: self.has_loop,
            lines: self.line_costs(),
            gas,
            memory,
        })
    }
}
