//! Walks the graph from the start of the code, each node after all that lead to it, and makes the formula.

use std::collections::BTreeMap;

use ferrosol_ir::{Block as Node, Opcode};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::code::{Action, Code, Position};
use crate::facts::{Facts, Prover};
use crate::formula::{self, Bound, Formula, LineCost, Place, Unbounded};
use crate::graph::{TOO_LARGE, Target};
use crate::memory::Memory;
use crate::polynomial::{Polynomial, Variable};
use crate::state::State;
use crate::symbols::Symbols;
use crate::words::Atom;
use crate::{Analysis, Entry, Tariff};

/// The blocks that one entry may run, counting each trial of a loop.
const MOST_BLOCKS: u32 = 400_000;
/// Ways that have used different amounts of memory are kept apart, up to so many, so that the bound is that of one of them.
const MOST_WAYS: usize = 8;

pub(crate) struct Failure {
    pub reason: &'static str,
    pub place: Position,
}

/// What an instruction costs in one node, or in any ending.
pub(crate) struct Charge {
    at: (Option<Node>, Position),
    place: Position,
    pub facts: Facts,
    pub price: Polynomial,
}

pub(crate) struct Walk<'a> {
    pub analysis: &'a Analysis<'a>,
    pub entry: Entry<'a>,
    pub prover: Prover<'a>,
    pub symbols: Symbols<'a>,
    pub atom_bounds: FxHashMap<Atom, Option<Polynomial>>,
    /// The atoms for which a variable has stood.
    pub named: FxHashMap<Atom, Variable>,
    /// Where each atom that has a name is yielded.
    pub sightings: Vec<(Atom, Position)>,
    /// Kept only for the costs by line.
    pub charges: Option<Vec<Charge>>,
    pub has_loop: bool,
    /// Whether anything can yet load what is stored.
    pub follows_memory: bool,
    pub position: Position,
    node: Option<Node>,
    blocks: u32,
    /// The most gas and memory of all ends, and the most of both together of those where they are numbers.
    ends: (Polynomial, Polynomial, f64),
}

/// How the ways through a loop's body end.
#[derive(Default)]
pub(crate) struct Round {
    pub again: Vec<State>,
    pub exits: Vec<(Target, State)>,
}

impl<'a> Walk<'a> {
    pub(crate) fn new(analysis: &'a Analysis<'a>, entry: Entry<'a>, by_line: bool) -> Walk<'a> {
        Walk {
            analysis,
            entry,
            prover: Prover::new(),
            symbols: Symbols::new(analysis),
            atom_bounds: FxHashMap::default(),
            named: FxHashMap::default(),
            sightings: Vec::new(),
            charges: by_line.then(Vec::new),
            has_loop: false,
            follows_memory: true,
            position: Code::START,
            node: None,
            blocks: 0,
            ends: Default::default(),
        }
    }

    pub(crate) fn run(mut self) -> Bound {
        let mut state = State::new();
        if let Entry::Function(..) = self.entry {
            let size = self.calldata_size(&state);
            self.sightings.clear();
            let beyond_selector = self.prover.words.sum(size.plus(-4));
            self.prover.add(&mut state.facts, beyond_selector);
        }
        match self.run_region(None, state) {
            Ok(_) => Bound::Formula(self.into_formula()),
            Err(Failure { reason, place }) => {
                Bound::Unbounded(Unbounded { reason: reason.to_owned(), place: self.symbols.place(place) })
            }
        }
    }

    /// Runs one round of the loop with this header, or else all the code.
    pub(crate) fn run_region(&mut self, header: Option<Node>, state: State) -> Result<Round, Failure> {
        let graph = &self.analysis.graph;
        let mut pending: BTreeMap<usize, SmallVec<[State; 1]>> = BTreeMap::new();
        let (mut round, mut leaving) = (Round::default(), Vec::new());
        pending.insert(graph.cfg.position(header.unwrap_or(Node::ENTRY)), smallvec::smallvec![state]);
        while let Some((position, mut states)) = pending.pop_first() {
            let node = graph.cfg.order[position];
            if Some(node) != header && graph.cfg.is_loop_header(node) {
                let mut entering = states.remove(0);
                states.iter().for_each(|state| entering.join(state, &mut self.prover));
                leaving = self.run_loop(node, entering)?;
            } else {
                states.into_iter().try_for_each(|state| self.run_node(node, state, &mut leaving))?;
            }
            for (target, state) in leaving.drain(..) {
                match (target, header) {
                    (Target::Cut(reason), _) => return Err(Failure { reason, place: state.place }),
                    (Target::Ending(first), None) => self.run_ending(first, state)?,
                    (Target::Node(node), Some(header)) if node == header => round.again.push(state),
                    (Target::Node(node), _) if header.is_none_or(|header| graph.loops.contains(header, node)) => {
                        self.arrive(pending.entry(graph.cfg.position(node)).or_default(), state);
                    }
                    _ => round.exits.push((target, state)),
                }
            }
        }
        Ok(round)
    }

    fn arrive(&mut self, ways: &mut SmallVec<[State; 1]>, state: State) {
        let footprint = |state: &State| (state.reach.constant, state.memory.get(Memory::FREE_POINTER));
        let may_part = ways.len() < MOST_WAYS && state.is_plain() && !self.has_loop;
        match ways.iter().position(|way| !may_part || !way.is_plain() || footprint(way) == footprint(&state)) {
            Some(index) => ways[index].join(&state, &mut self.prover),
            None => ways.push(state),
        }
    }

    fn run_node(&mut self, node: Node, mut state: State, leaving: &mut Vec<(Target, State)>) -> Result<(), Failure> {
        let (code, data) = (&self.analysis.code, &self.analysis.graph.nodes[node]);
        (self.node, self.blocks) = (Some(node), self.blocks + 1);
        if self.blocks > MOST_BLOCKS {
            return Err(Failure { reason: TOO_LARGE, place: state.place });
        }
        let (operands, last) = (self.run_block(data.first, &mut state)?, code.instructions[data.first].last);
        match (code.instructions[last].action, code.tables.get(&last)) {
            (Action::Op(Opcode::JumpI), _) => {
                let decided = self.in_fallback(operands[1]);
                let facts = [true, false].map(|is_taken| {
                    let mut facts = state.facts;
                    (decided != Some(!is_taken) && self.prover.assume(&mut facts, operands[1], is_taken))
                        .then_some(facts)
                });
                if let [Some(facts), Some(_)] = facts {
                    leaving.push((data.targets[0], State { facts, ..state.clone() }));
                }
                if let Some(side) = facts.iter().rposition(Option::is_some) {
                    leaving.push((data.targets[side], State { facts: facts[side].unwrap_or(state.facts), ..state }));
                }
            }
            (Action::Op(opcode), _) if opcode.halts() => self.end(opcode, &state),
            (_, Some(table)) => {
                let is_possible =
                    |at: Position| operands[0].as_small().is_none_or(|it| it == code.instructions[at].offset.into());
                let targets = table.iter().zip(&data.targets).filter(|entry| is_possible(*entry.0));
                leaving.extend(targets.map(|entry| (*entry.1, state.clone())));
            }
            _ => leaving.push((data.targets[0], state)),
        }
        Ok(())
    }

    fn run_ending(&mut self, first: Position, mut state: State) -> Result<(), Failure> {
        let code = &self.analysis.code;
        let mut instructions = code.chain(first).flat_map(|block| code.block(block));
        (self.node, self.follows_memory) =
            (None, instructions.any(|(_, it)| matches!(it.action, Action::Op(Opcode::MLoad | Opcode::Keccak256))));
        code.chain(first).try_for_each(|block| self.run_block(block, &mut state).map(drop))?;
        self.follows_memory = true;
        if let Action::Op(opcode) = code.instructions[self.position].action {
            self.end(opcode, &state);
        }
        Ok(())
    }

    fn end(&mut self, opcode: Opcode, state: &State) {
        if opcode != Opcode::Invalid {
            self.ends.0.raise(&state.gas);
            self.ends.1.raise(&state.reach);
            self.ends.2 = self.ends.2.max(state.gas.constant + formula::memory_price(state.reach.constant));
        }
    }

    pub(crate) fn charge(&mut self, price: Polynomial, state: &State) {
        if let Some(charges) = &mut self.charges {
            charges.push(Charge { at: (self.node, self.position), place: state.place, facts: state.facts, price });
        }
    }

    fn into_formula(mut self) -> Formula {
        let (gas, reach, together) = std::mem::take(&mut self.ends);
        let (mut resolved, mut memory) = (self.symbols.resolve(gas.clone()), self.symbols.resolve(reach.clone()));
        if let Tariff::Other { .. } = self.analysis.tariff {
            memory = Polynomial::default();
        } else if memory.terms.is_empty() {
            let apart = resolved.constant + formula::memory_price(std::mem::take(&mut memory).constant);
            resolved.constant = if resolved == gas && reach.terms.is_empty() { together } else { apart };
        }
        for (atom, position) in std::mem::take(&mut self.sightings) {
            self.named.get(&atom).into_iter().for_each(|&variable| self.symbols.see(variable, position));
        }
        let mut variables: Vec<Variable> = resolved.variables().chain(memory.variables()).collect();
        variables.sort_unstable();
        variables.dedup();
        let symbol = |&variable: &Variable| {
            let mut symbol = self.symbols.symbol(variable);
            symbol.offsets.sort_unstable();
            symbol.offsets.dedup();
            symbol
        };
        let (gas, memory) = (self.symbols.terms(&resolved), self.symbols.terms(&memory));
        let of_memory =
            if memory.is_empty() { String::new() } else { format!(" + memory({})", formula::spelled(&memory)) };
        Formula {
            text: formula::spelled(&gas) + &of_memory,
            symbols: variables.iter().map(symbol).collect(),
            has_loop: self.has_loop,
            lines: self.lines(),
            gas,
            memory,
        }
    }

    fn lines(&self) -> Vec<LineCost> {
        let mut dearest: FxHashMap<_, (Position, Polynomial)> = FxHashMap::default();
        for charge in self.charges.iter().flatten() {
            let known = dearest.entry(charge.at).or_insert((charge.place, Polynomial::default()));
            known.1.raise(&self.symbols.resolve(charge.price.clone()));
        }
        let mut by_position: BTreeMap<Position, Polynomial> = BTreeMap::new();
        dearest.values().for_each(|(place, price)| by_position.entry(*place).or_default().grow(price));
        let mut lines: BTreeMap<Place, Polynomial> = BTreeMap::new();
        for (position, price) in by_position {
            self.symbols.place(position).into_iter().for_each(|place| lines.entry(place).or_default().grow(&price));
        }
        let line = |(place, price): (Place, Polynomial)| {
            let gas = self.symbols.terms(&price);
            LineCost { place, text: formula::spelled(&gas), gas }
        };
        lines.into_iter().map(line).collect()
    }
}
