//! Bounds a word by a polynomial in what the user can name.
//!
//! Atoms that are taken away are dropped. Each other atom is replaced by its variable if it has one, and otherwise by
//! what a fact or its definition limits it to.

use ferrosol_ir::Opcode;

use crate::fact_lists::Facts;
use crate::formula::SymbolKind;
use crate::polynomial::Polynomial;
use crate::walk::Walk;
use crate::words::{Atom, Key, Meaning, Sum, Word, Words};

/// A limit above this comes from a check for overflow, and says nothing of use.
const USEFUL: i128 = 1 << 24;
/// The limits that one search tries.
const MAX_TRIES: u32 = 48;

struct Search {
    facts: Facts,
    /// Whether an argument is better bounded by a check, as an index is.
    prefers_checks: bool,
    tries: u32,
}

impl Walk<'_> {
    pub(crate) fn most(&mut self, word: Word, facts: Facts) -> Option<Polynomial> {
        let sum = self.prover.words.sum(word);
        self.prover
            .proves(&sum, facts)
            .then(|| self.most_of_sum(&sum, facts, false))?
    }

    /// Of an address or a size. One that is just below zero needs no bound, since it takes all the gas.
    pub(crate) fn extent(
        &mut self,
        word: Word,
        facts: Facts,
        is_address: bool,
    ) -> Option<Polynomial> {
        let sum = self.prover.words.sum(word);
        let is_exact =
            sum.terms.iter().all(|term| term.1 > 0) || self.prover.is_modest(&sum, facts);
        (is_exact || self.prover.proves(&sum, facts))
            .then(|| self.most_of_sum(&sum, facts, is_address))?
    }

    /// What the oldest useful fact allows for the rounds of a loop, the current one included.
    pub(crate) fn most_rounds(&mut self, rounds: Atom, facts: Facts) -> Vec<Polynomial> {
        let limits = self
            .prover
            .limits(rounds, facts, 0)
            .into_iter()
            .rev()
            .filter(is_useful);
        let most = |limit: Sum| {
            let step = -limit.coefficient(rounds);
            let rest = limit.combined(1, &Sum::of(rounds), step)?.plus(step.into());
            let most = self.most_of_sum(&rest, facts, false)? * (1.0 / step as f64);
            Some(if most.terms.is_empty() {
                (most.constant + 1e-6).floor().into()
            } else {
                most
            })
        };
        limits.filter_map(most).collect()
    }

    pub(crate) fn most_of_sum(
        &mut self,
        sum: &Sum,
        facts: Facts,
        prefers_checks: bool,
    ) -> Option<Polynomial> {
        self.prover.budget.spend(1 + sum.terms.len());
        if self.prover.budget.is_exhausted() {
            return None;
        }
        let mut search = Search {
            facts,
            prefers_checks,
            tries: MAX_TRIES,
        };
        let most = ferrosol_source::with_stack(|| self.search(sum.clone(), &mut search))?;
        Some(self.symbols.resolve(most).without_negative_constant())
    }

    fn search(&mut self, mut sum: Sum, search: &mut Search) -> Option<Polynomial> {
        let mut most = Polynomial::default();
        while let Some(index) = sum.terms.iter().rposition(|term| term.1 > 0) {
            let (atom, coefficient) = sum.terms[index];
            let kind = self.prover.words.atoms[atom]
                .reading
                .as_ref()
                .map(|reading| reading.kind);
            let checks_first = search.prefers_checks && kind == Some(SymbolKind::Argument);
            let mut own = if checks_first {
                None
            } else {
                self.own_bound(atom, search.facts)
            };
            if own.is_none() {
                if let Some(rest) = self.by_limits(&sum, (atom, coefficient), search) {
                    most.grow(&rest);
                    return Some(most);
                }
                own = checks_first
                    .then(|| self.own_bound(atom, search.facts))
                    .flatten();
            }
            most.grow(&(own? * coefficient as f64));
            sum.terms.remove(index);
        }
        Some(most + sum.constant as f64)
    }

    fn by_limits(
        &mut self,
        sum: &Sum,
        (atom, coefficient): (Atom, i64),
        search: &mut Search,
    ) -> Option<Polynomial> {
        let limits = self.prover.limits(atom, search.facts, 2);
        limits.into_iter().filter(is_useful).find_map(|limit| {
            search.tries = search.tries.checked_sub(1)?;
            let factor = -limit.coefficient(atom);
            Some(
                self.search(sum.combined(factor, &limit, coefficient)?, search)?
                    * (1.0 / factor as f64),
            )
        })
    }

    fn own_bound(&mut self, atom: Atom, facts: Facts) -> Option<Polynomial> {
        if let Some(known) = self.atom_bounds.get(&atom) {
            return known.clone();
        }
        let data = &self.prover.words.atoms[atom];
        let most = match (&data.reading, data.meaning.clone()) {
            (Some(reading), _) => {
                let variable = self.symbols.variable(reading);
                self.named.insert(atom, variable);
                Some(variable.into())
            }
            (_, Meaning::Rounds(variable) | Meaning::Growth(variable)) => Some(variable.into()),
            (_, Meaning::Either(sides)) => {
                self.most(sides[0].0, sides[0].1).and_then(|mut most| {
                    most.raise(&self.most(sides[1].0, sides[1].1)?);
                    Some(most)
                })
            }
            (_, Meaning::Abbreviation(word, facts)) => self.extent(word, facts, true),
            (_, Meaning::Keyed(Key::Result(Opcode::Mul, factors))) => {
                return self.most_of_product(atom, factors, facts);
            }
            _ => return None,
        };
        self.atom_bounds.insert(atom, most.clone());
        most
    }

    /// This bound depends on the way, and so is not kept.
    fn most_of_product(
        &mut self,
        product: Atom,
        [a, b]: [Word; 2],
        facts: Facts,
    ) -> Option<Polynomial> {
        // A check for overflow limits a factor by the product, which must not lead the search back here.
        self.atom_bounds.insert(product, None);
        let most = self
            .most(a, facts)
            .and_then(|first| Some(first.times(&self.most(b, facts)?, self.prover.budget)));
        self.atom_bounds.remove(&product);
        most
    }
}

fn is_useful(limit: &Sum) -> bool {
    limit.constant < USEFUL && limit.coefficient(Words::LARGEST) == 0
}
