//! Bounds a loop, by guessing how each word changes in a round and then checking the guess on any round.
//!
//! The first round gives the guess. In each trial a word that moves by a fixed step is its first value plus that many
//! times the rounds so far, an atom. A guess that fails is made weaker, so the trials end. What the last trial proves
//! of that atom on the way back bounds the rounds.
//!
//! A loop that has been met before takes its guess from then, which saves the first round. Trials check every guess,
//! so this is sound. If they show any other changes than those guessed, the loop starts over with a first round.

use std::cell::RefCell;
use std::rc::Rc;

use ferrosol_ir::Block as Node;
use rustc_hash::FxHashMap;

use crate::budget::Budget;
use crate::code::{Position, Site};
use crate::fact_lists::{Facts, Role};
use crate::facts::Prover;
use crate::formula::{Reason, SymbolKind};
use crate::memory::{Cell, Memory};
use crate::names::{Name, Reading};
use crate::polynomial::{Polynomial, Variable};
use crate::shrinking::Pairs;
use crate::state::State;
use crate::walk::{Exits, Failure, Round, Walk};
use crate::words::{Atom, Meaning, Sum, Word};

const ROUND_BITS: u32 = 32;
/// The bits that a word may gain in an outermost loop, which leaves its sums far from wrapping.
const MAX_GROWTH_BITS: u32 = 232;
/// A loop repeats the growth of one within it, which so has room for less: by its rounds, and by a few additions.
const BITS_PER_NESTING: u32 = ROUND_BITS + 8;

/// What a round does to a word of the stack or of memory, from the most telling.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Change {
    Step(i64),
    /// By an amount that has a bound.
    Grows,
    Any,
    /// Its cell is forgotten.
    Lost,
}

/// `first - step × rounds` is not negative at the start of any round.
#[derive(Clone, Debug, PartialEq)]
struct Invariant {
    first: Sum,
    step: i64,
}

/// The start of any round.
struct Trial {
    state: State,
    rounds: Atom,
    all_rounds: Variable,
    /// For each word that grows, the variable for all its growth.
    growths: Vec<Option<Variable>>,
    growth_bits: u32,
    /// What this trial's round has done to each word.
    seen: Vec<Change>,
}

/// What a loop has done when it was last met, in a form that does not depend on its callers.
struct Precedent {
    /// From the top of the stack, down to the last word that changed.
    stack: Vec<Change>,
    /// The cells at constant addresses that changed.
    cells: Vec<(Word, Change)>,
    keeps_site: bool,
}

/// By the first instruction of each header. A loop whose precedent has misled once has `None`.
#[derive(Default)]
pub(crate) struct Precedents(RefCell<FxHashMap<Position, Option<Rc<Precedent>>>>);

impl Precedent {
    fn new(entering: &State, changes: &[Change], keeps_site: bool) -> Precedent {
        let (stack, cells) = changes.split_at(entering.stack.len());
        let unchanged = stack
            .iter()
            .take_while(|&&change| change == Change::Step(0))
            .count();
        let cells = entering
            .memory
            .0
            .iter()
            .map(|cell| cell.address)
            .zip(cells.iter().copied());
        Precedent {
            stack: stack[unchanged..].iter().rev().copied().collect(),
            cells: cells
                .filter(|cell| cell.0.as_small().is_some() && cell.1 != Change::Step(0))
                .collect(),
            keeps_site,
        }
    }

    fn guess(&self, entering: &State) -> Vec<Change> {
        let stack = (0..entering.stack.len())
            .rev()
            .map(|depth| self.stack.get(depth).copied());
        let of_cell = |cell: &Cell| {
            self.cells
                .iter()
                .find(|known| known.0 == cell.address)
                .map(|known| known.1)
        };
        stack
            .chain(entering.memory.0.iter().map(of_cell))
            .map(|change| change.unwrap_or(Change::Step(0)))
            .collect()
    }
}

impl Change {
    fn or(self, other: Change) -> Change {
        match (self, other) {
            _ if self == other => self,
            (Change::Lost, _) | (_, Change::Lost) => Change::Lost,
            (Change::Step(0..) | Change::Grows, Change::Step(0..) | Change::Grows) => Change::Grows,
            _ => Change::Any,
        }
    }
}

impl Invariant {
    fn at(&self, rounds: Atom) -> Option<Sum> {
        self.first.combined(1, &Sum::of(rounds), -self.step)
    }
}

/// The words of a state, at the places that `entering` has.
fn words_of<'s>(entering: &'s State, state: &'s State) -> impl Iterator<Item = Option<Word>> {
    state.stack.iter().copied().map(Some).chain(
        state
            .memory
            .cells_at(&entering.memory)
            .map(|cell| Some(cell?.value)),
    )
}

impl Pairs {
    fn new(entering: &State, start: &State, round: &Round) -> Pairs {
        let ends = round
            .again
            .iter()
            .map(|state| (words_of(entering, state).collect(), state.facts));
        Pairs {
            start: words_of(entering, start).collect(),
            ends: ends.collect(),
        }
    }
}

impl Walk<'_> {
    /// Gives the ways out, with the price of all rounds.
    pub(crate) fn run_loop(&mut self, header: Node, mut entering: State) -> Result<Exits, Failure> {
        let before = std::mem::take(&mut entering.gas);
        let charged = self.charges.list.len();
        self.loop_depth += 1;
        let (trial, mut round) = match self.follow_precedent(header, &mut entering, charged)? {
            Some((trial, round)) => (Some(trial), round),
            None => self.run_from_first_round(header, &mut entering, charged)?,
        };
        if let Some(trial) = trial {
            self.price_rounds(header, &entering, &trial, &mut round, charged)?;
        }
        self.loop_depth -= 1;
        self.check_budget(entering.site)?;
        for (_, state) in &mut round.exits {
            self.prover.budget.spend_on_items(before.terms.len());
            let within = self
                .symbols
                .resolve(std::mem::replace(&mut state.gas, before.clone()));
            state.gas.grow(&within);
        }
        Ok(round.exits)
    }

    /// There is no trial if the first round is the only one.
    fn run_from_first_round(
        &mut self,
        header: Node,
        entering: &mut State,
        charged: usize,
    ) -> Result<(Option<Trial>, Round), Failure> {
        let first = self.run_region(Some(header), vec![entering.clone()])?;
        if first.again.is_empty() {
            return Ok((None, first));
        }
        self.has_loop = true;
        // The header is reached from before the loop and from the end of each round.
        let keeps_site = first.again.iter().all(|state| state.site == entering.site);
        if !keeps_site {
            entering.site = Site::Unknown;
        }
        let guess = self.changes(entering, entering, &first, self.growth_bits(), None);
        let (trial, round) = self.settle(header, entering, &guess, charged)?;
        if !round.again.is_empty() {
            let precedent = || Some(Rc::new(Precedent::new(entering, &trial.seen, keeps_site)));
            let key = self.activation.function.nodes[header].first;
            self.analysis
                .precedents
                .0
                .borrow_mut()
                .entry(key)
                .or_insert_with(precedent);
        }
        Ok((Some(trial), round))
    }

    fn follow_precedent(
        &mut self,
        header: Node,
        entering: &mut State,
        charged: usize,
    ) -> Result<Option<(Trial, Round)>, Failure> {
        let precedents = &self.analysis.precedents.0;
        let key = self.activation.function.nodes[header].first;
        let Some(precedent) = precedents.borrow().get(&key).cloned().flatten() else {
            return Ok(None);
        };
        let guess = precedent.guess(entering);
        // A trial would forget such a constant, which may end the loop in its first round.
        let is_forgotten =
            |(word, &change): (Word, &Change)| change == Change::Any && word.as_small().is_some();
        if words_of(entering, entering)
            .flatten()
            .zip(&guess)
            .any(is_forgotten)
        {
            return Ok(None);
        }
        let site = entering.site;
        let had_loop = std::mem::replace(&mut self.has_loop, true);
        if !precedent.keeps_site {
            entering.site = Site::Unknown;
        }
        let (trial, round) = self.settle(header, entering, &guess, charged)?;
        let is_site_true =
            !precedent.keeps_site || round.again.iter().all(|state| state.site == site);
        if !round.again.is_empty() && trial.seen == guess && is_site_true {
            return Ok(Some((trial, round)));
        }
        if !round.again.is_empty() {
            precedents.borrow_mut().insert(key, None);
        }
        entering.site = site;
        self.has_loop = had_loop;
        self.charges.list.truncate(charged);
        Ok(None)
    }

    fn growth_bits(&self) -> u32 {
        MAX_GROWTH_BITS.saturating_sub(BITS_PER_NESTING * (self.loop_depth - 1))
    }

    /// Runs trials until one confirms what it has assumed. `charged` is the number of charges before the loop.
    fn settle(
        &mut self,
        header: Node,
        entering: &State,
        guess: &[Change],
        charged: usize,
    ) -> Result<(Trial, Round), Failure> {
        let growth_bits = self.growth_bits();
        let mut invariants = self.counter_invariants(entering, guess);
        let mut changes = guess.to_vec();
        let mut tried = invariants.clone();
        let mut most_rounds = None;
        loop {
            // Run any round, assuming the guessed changes and the invariants that have not failed yet.
            self.charges.list.truncate(charged);
            let mut trial = self.trial(entering, &changes, growth_bits);
            let assumed = most_rounds.map(|most| Invariant {
                first: Sum::default().plus(most),
                step: 1,
            });
            for fact in invariants
                .iter()
                .chain(&assumed)
                .filter_map(|invariant| invariant.at(trial.rounds))
            {
                self.prover.add(&mut trial.state.facts, fact);
            }
            let round = self.run_region(Some(header), vec![trial.state.clone()])?;

            // A new candidate for an invariant may prove what has failed so far, so the guess starts over with it.
            let found = self.inequality_invariants(entering, trial.rounds, &round);
            if let Some(new) = found
                .into_iter()
                .find(|it| tried.len() < guess.len() + 2 && !tried.contains(it))
            {
                tried.push(new.clone());
                invariants.push(new);
                changes = guess.to_vec();
                continue;
            }

            // Keep the invariants that hold again at the end of the round.
            let count = invariants.len();
            let shrinking = self
                .prover
                .rounds_of_dividing(&Pairs::new(entering, &trial.state, &round), trial.rounds);
            invariants.retain(|invariant| {
                let next = invariant
                    .at(trial.rounds)
                    .map(|now| now.plus((-invariant.step).into()));
                next.is_some_and(|next| {
                    round
                        .again
                        .iter()
                        .all(|state| self.prover.proves(&next, state.facts))
                })
            });

            // A loop that divides a word has few rounds. Knowing that, the cells that were lost may be kept.
            let limit = shrinking.map(|most| Invariant {
                first: Sum::default().plus(most),
                step: 0,
            });
            if let Some(limit) = limit.filter(|limit| !tried.contains(limit)) {
                tried.push(limit);
                most_rounds = shrinking;
                for it in changes
                    .iter_mut()
                    .zip(guess)
                    .filter(|it| *it.0 == Change::Lost)
                {
                    *it.0 = *it.1;
                }
                continue;
            }

            // Weaken the guess to what the round has done. If that changes nothing, it holds by induction.
            trial.seen = self.changes(entering, &trial.state, &round, growth_bits, Some(&trial));
            let weaker: Vec<Change> = changes
                .iter()
                .zip(&trial.seen)
                .map(|(change, &seen)| change.or(seen))
                .collect();
            let is_unfounded = most_rounds
                .take_if(|most| shrinking != Some(*most))
                .is_some();
            if round.again.is_empty()
                || (weaker == changes && invariants.len() == count && !is_unfounded)
            {
                return Ok((trial, round));
            }
            changes = weaker;
        }
    }

    fn trial(&mut self, entering: &State, changes: &[Change], growth_bits: u32) -> Trial {
        let all_rounds = self.symbols.placeholder();
        let words = &mut self.prover.words;
        let rounds = words.atoms.next_idx();
        let so_far = words.fresh(Meaning::Rounds(all_rounds), ROUND_BITS);
        let growths: Vec<_> = changes
            .iter()
            .map(|&it| (it == Change::Grows).then(|| self.symbols.placeholder()))
            .collect();
        let general = |((first, change), growth): ((Option<Word>, &Change), &Option<Variable>)| {
            let word = match (*change, *growth) {
                (Change::Lost, _) => return None,
                (Change::Step(0), _) => first,
                (Change::Step(step), _) => words.combined(first?, 1, so_far, step),
                (_, Some(growth)) => {
                    let grown = words.fresh(Meaning::Growth(growth), growth_bits);
                    words.combined(first?, 1, grown, 1)
                }
                _ => None,
            };
            Some(word.unwrap_or_else(|| words.unknown()))
        };
        let mut general = words_of(entering, entering)
            .zip(changes)
            .zip(&growths)
            .map(general);
        let stack = general
            .by_ref()
            .take(entering.stack.len())
            .flatten()
            .collect();
        let cells = entering
            .memory
            .0
            .iter()
            .zip(general)
            .filter_map(|(cell, value)| {
                Some(Cell {
                    value: value?,
                    ..*cell
                })
            });
        let state = State {
            stack,
            memory: Memory(Rc::new(cells.collect())),
            returned: None,
            ..entering.clone()
        };
        Trial {
            state,
            rounds,
            all_rounds,
            growths,
            growth_bits,
            seen: Vec::new(),
        }
    }

    /// What the ways back have done to each word since `start`.
    fn changes(
        &mut self,
        entering: &State,
        start: &State,
        round: &Round,
        bits: u32,
        trial: Option<&Trial>,
    ) -> Vec<Change> {
        let mut changes: Vec<Option<Change>> =
            vec![None; entering.stack.len() + entering.memory.0.len()];
        for state in &round.again {
            self.prover.budget.spend(changes.len());
            for (change, pair) in changes
                .iter_mut()
                .zip(words_of(entering, start).zip(words_of(entering, state)))
            {
                let seen = match pair {
                    (Some(old), Some(new))
                        if old.terms == new.terms
                            && (new.constant - old.constant).abs() >> 32 == 0 =>
                    {
                        Change::Step((new.constant - old.constant) as i64)
                    }
                    (Some(old), Some(new)) => self
                        .growth([old, new], state.facts, bits, trial)
                        .map_or(Change::Any, |_| Change::Grows),
                    _ => Change::Lost,
                };
                *change = Some(change.map_or(seen, |change| change.or(seen)));
            }
        }
        changes.into_iter().flatten().collect()
    }

    /// The most that a word has grown by, if that does not feed on itself.
    fn growth(
        &mut self,
        [old, new]: [Word; 2],
        facts: Facts,
        bits: u32,
        trial: Option<&Trial>,
    ) -> Option<Polynomial> {
        let added = self.prover.words.difference(new, old)?;
        (self.prover.bits(&added, facts) + ROUND_BITS <= bits && self.prover.proves(&added, facts))
            .then_some(())?;
        let is_own = |variable| trial.is_some_and(|trial| trial.growths.contains(&Some(variable)));
        self.most_of_sum(&added, facts, false)
            .filter(|most| !most.variables().any(is_own))
    }

    /// A counter that goes down may stay at or above zero, and one that goes up from any word may never wrap.
    fn counter_invariants(&self, entering: &State, changes: &[Change]) -> Vec<Invariant> {
        let invariant = |(word, change): (Option<Word>, &Change)| {
            let first = self.prover.words.sum(word?);
            let facts = entering.facts;
            match *change {
                Change::Step(step @ ..=-1) if self.prover.proves(&first, facts) => {
                    Some(Invariant { first, step: -step })
                }
                Change::Step(1)
                    if !self.prover.is_modest(&first, facts) && self.prover.fits(&first, facts) =>
                {
                    Some(Invariant {
                        first: Prover::headroom(&first)?,
                        step: 1,
                    })
                }
                _ => None,
            }
        };
        words_of(entering, entering)
            .zip(changes)
            .filter_map(invariant)
            .collect()
    }

    /// A loop that goes on while two words differ may never let one pass the other.
    fn inequality_invariants(
        &self,
        entering: &State,
        rounds: Atom,
        round: &Round,
    ) -> Vec<Invariant> {
        let invariant = |difference: &Sum| {
            let falling = if difference.coefficient(rounds) < 0 {
                difference.clone()
            } else {
                difference.negated()
            };
            let step = -falling.coefficient(rounds);
            let first = falling.combined(1, &Sum::of(rounds), step)?;
            let is_fixed = first.terms.iter().all(|term| term.0 < rounds);
            (is_fixed && self.prover.proves(&first, entering.facts))
                .then_some(Invariant { first, step })
        };
        let facts = round.again.first().map_or(Facts::NONE, |state| state.facts);
        self.prover
            .lists
            .about(rounds, Role::Inequality, facts)
            .filter_map(|fact| invariant(fact.1))
            .collect()
    }

    fn price_rounds(
        &mut self,
        header: Node,
        entering: &State,
        trial: &Trial,
        round: &mut Round,
        charged: usize,
    ) -> Result<(), Failure> {
        let is_own =
            |variable| variable == trial.all_rounds || trial.growths.contains(&Some(variable));
        let limit = |walk: &mut Self, facts: Facts| {
            let fixed = walk
                .most_rounds(trial.rounds, facts)
                .into_iter()
                .filter(|most| !most.variables().any(is_own));
            // An invariant holds before the test too, and so allows one more.
            fixed.reduce(|first, next| {
                if next.terms == first.terms && next.constant < first.constant {
                    next
                } else {
                    first
                }
            })
        };
        let mut rounds = Some(Polynomial::default());
        let mut price = Polynomial::default();
        let mut reach = Polynomial::default();
        for state in &round.again {
            rounds = rounds
                .zip(limit(self, state.facts))
                .map(|(mut rounds, most)| {
                    rounds.raise(&most);
                    rounds
                });
            price.raise(&state.gas);
            reach.raise(&state.reach);
        }
        let rounds = rounds
            .or_else(|| self.rounds_of_search(entering, trial, round))
            .unwrap_or_else(|| {
                let site = self.loop_site(header, entering, round);
                let variable = self.symbols.variable(&Reading {
                    kind: SymbolKind::Iterations,
                    name: Name::Loop,
                    site,
                });
                self.symbols
                    .see(variable, self.activation.function.nodes[header].first);
                variable.into()
            });
        self.symbols.define(trial.all_rounds, rounds.clone());
        self.define_growths(entering, trial, round)?;

        // After the loop's test, the round in progress is one of those that are counted.
        let is_counted =
            |walk: &mut Self, facts: Facts| limit(walk, facts).is_some_and(|most| most == rounds);
        let all = rounds.times(&price, self.prover.budget);
        for (_, state) in &mut round.exits {
            if is_counted(self, state.facts) {
                state.gas.lessen(&price);
            }
            state.gas.grow(&all);
            state.reach.raise(&reach);
            state.reach = self.symbols.resolve(std::mem::take(&mut state.reach));
        }

        // So it is for each charge whose path has passed that test. The others run once more.
        let last_facts = round.again.first().map_or(Facts::NONE, |state| state.facts);
        let tests: Vec<Facts> = self
            .prover
            .lists
            .about(trial.rounds, Role::UpperBound, last_facts)
            .map(|it| it.0)
            .collect();
        let test = tests
            .into_iter()
            .rev()
            .find(|&facts| is_counted(self, facts));
        for charge in self.charges.list[charged..]
            .iter_mut()
            .filter(|charge| charge.loops_left < self.loop_depth)
        {
            let has_passed = test.is_some_and(|test| self.prover.lists.extends(charge.facts, test));
            let times = rounds.clone() + if has_passed { 0.0 } else { 1.0 };
            charge.price = charge.price.times(&times, &Budget::unlimited());
        }
        Ok(())
    }

    /// Where a loop goes round, if it does so in one place, and otherwise where its rounds start.
    fn loop_site(&self, header: Node, entering: &State, round: &Round) -> Site {
        let back = round
            .again
            .iter()
            .map(|state| state.site)
            .reduce(Site::join);
        if let Some(site @ Site::At(_)) = back {
            return site;
        }
        let spans = self
            .analysis
            .code
            .block(self.activation.function.nodes[header].first)
            .map(|it| it.1.span);
        spans
            .filter(|span| !span.is_none())
            .last()
            .map_or(entering.site, Site::At)
    }

    /// A search takes as many rounds as the upper end of its range has bits.
    fn rounds_of_search(
        &mut self,
        entering: &State,
        trial: &Trial,
        round: &Round,
    ) -> Option<Polynomial> {
        let upper = self
            .prover
            .upper_end_of_search(&Pairs::new(entering, &trial.state, round), trial.rounds)?;
        let most = self.most(words_of(entering, entering).nth(upper)??, entering.facts);
        Some(self.symbols.bits(most))
    }

    fn define_growths(
        &mut self,
        entering: &State,
        trial: &Trial,
        round: &Round,
    ) -> Result<(), Failure> {
        let words = Pairs::new(entering, &trial.state, round);
        for (index, growth) in trial.growths.iter().enumerate() {
            let (Some(old), Some(growth)) = (words.start[index], *growth) else {
                continue;
            };
            let mut most = Polynomial::default();
            for (end, facts) in &words.ends {
                let new = end[index].expect("a word that grows is not lost");
                let grown = if old.terms == new.terms {
                    Some(Polynomial::from((new.constant - old.constant) as f64))
                } else {
                    self.growth([old, new], *facts, trial.growth_bits, Some(trial))
                };
                // The trial has proved this once, so only a limit on the prover can make it fail now.
                most.raise(&grown.ok_or(Failure {
                    reason: Reason::TooComplex,
                    site: entering.site,
                })?);
            }
            self.symbols.define(
                growth,
                most.times(&trial.all_rounds.into(), self.prover.budget),
            );
        }
        Ok(())
    }
}
