//! Bounds a word by a polynomial in the values that the user can name.
//!
//! The atoms of the word's sum are eliminated one by one, newest first. One with a negative
//! coefficient can only lower the sum, so it is dropped. One with a name becomes its variable. Any
//! other is replaced by an upper bound from the prover, which may cancel or bring in other atoms.
//!
//! ```text
//! sum     32 * i + 64                   i has no name
//! fact    n - i - 1 >= 0                n is the atom of a.length
//! bound   32 * a.length + 32
//! ```

use ferrosol_ir::Opcode;

use super::Walk;
use crate::formula::SymbolKind;
use crate::polynomial::Polynomial;
use crate::prover::fact_lists::Facts;
use crate::prover::sum::{Atom, Sum, SumTerm};
use crate::prover::words::{AtomKey, AtomOrigin, PhiInput, Word};

/// A bound whose constant reaches this comes from a check for overflow. It is true but useless.
const USEFUL_CONSTANT_LIMIT: i128 = 1 << 24;
/// How many of the prover's bounds one search may try.
const MAX_TRIES: u32 = 48;
/// How many facts may be combined to prove a side condition of one of those bounds.
const SIDE_CONDITION_DEPTH: u32 = 2;
/// Added before a count is rounded down, so that an error of floating point cannot lose one.
const ROUNDING_MARGIN: f64 = 1e-6;

/// How to bound an argument that has both a name and a fact that limits it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum BoundPreference {
    /// By its own symbol.
    Symbols,
    /// By the fact. That suits an address: the index in `a[i]` is better bounded by `a.length`.
    Checks,
}

/// The state of the search for one bound.
struct BoundSearch {
    facts: Facts,
    preference: BoundPreference,
    tries_left: u32,
}

impl Walk<'_> {
    /// Bounds a word. That needs its sum not to be negative, since the word would then be huge.
    pub(super) fn bound_word(&mut self, word: Word, facts: Facts) -> Option<Polynomial> {
        let sum = self.prover.words.sum(word);
        if !self.prover.proves(&sum, facts) {
            return None;
        }
        self.bound_sum(&sum, facts)
    }

    /// Bounds an address or a size of memory. Its sum may be slightly negative: the access then
    /// runs out of gas, and no bound has to cover that.
    pub(super) fn bound_extent(
        &mut self,
        word: Word,
        facts: Facts,
        preference: BoundPreference,
    ) -> Option<Polynomial> {
        let sum = self.prover.words.sum(word);
        let is_safe = sum.terms.iter().all(SumTerm::is_positive)
            || self.prover.is_narrow(&sum, facts)
            || self.prover.proves(&sum, facts);
        if !is_safe {
            return None;
        }
        self.bound_sum_with(&sum, facts, preference)
    }

    /// Lists the bounds on `counter + 1`, the iterations of a loop with the current one included.
    /// The bounds from older facts come first.
    pub(super) fn bounds_on_iterations(&mut self, counter: Atom, facts: Facts) -> Vec<Polynomial> {
        let limits = self.prover.upper_bounds(counter, facts, 0);
        let useful = limits.iter().rev().filter(|limit| is_useful(limit));
        useful
            .filter_map(|limit| self.iterations_within(limit, counter, facts))
            .collect()
    }

    /// Turns the fact `rest - step * counter >= 0` into `counter + 1 <= (rest + step) / step`.
    fn iterations_within(
        &mut self,
        limit: &Sum,
        counter: Atom,
        facts: Facts,
    ) -> Option<Polynomial> {
        let step = -limit.coefficient(counter);
        let rest = limit.combined(1, &Sum::of(counter), step)?;
        let mut bound = self.bound_sum(&rest.plus(step.into()), facts)? * (1.0 / step as f64);
        if bound.terms.is_empty() {
            bound.constant = (bound.constant + ROUNDING_MARGIN).floor();
        }
        Some(bound)
    }

    /// Bounds a sum as an integer.
    pub(super) fn bound_sum(&mut self, sum: &Sum, facts: Facts) -> Option<Polynomial> {
        self.bound_sum_with(sum, facts, BoundPreference::Symbols)
    }

    fn bound_sum_with(
        &mut self,
        sum: &Sum,
        facts: Facts,
        preference: BoundPreference,
    ) -> Option<Polynomial> {
        self.prover.budget.spend(1 + sum.terms.len());
        if self.prover.budget.is_exhausted() {
            return None;
        }
        let mut search = BoundSearch {
            facts,
            preference,
            tries_left: MAX_TRIES,
        };
        let bound = ferrosol_source::with_stack(|| self.eliminate_atoms(sum.clone(), &mut search))?;
        Some(self.variables.resolve(bound).without_negative_constant())
    }

    /// Takes the steps that the module describes. The result may have a negative constant.
    fn eliminate_atoms(&mut self, mut sum: Sum, search: &mut BoundSearch) -> Option<Polynomial> {
        let mut bound = Polynomial::default();
        while let Some(index) = sum.terms.iter().rposition(SumTerm::is_positive) {
            let term = sum.terms[index];
            let named = self.prover.words.atoms[term.atom].named.as_ref();
            let is_argument = named.is_some_and(|named| named.kind == SymbolKind::Argument);
            let tries_facts_first = is_argument && search.preference == BoundPreference::Checks;

            let mut atom_bound = None;
            if !tries_facts_first {
                atom_bound = self.bound_atom(term.atom, search.facts);
            }
            if atom_bound.is_none()
                && let Some(rest) = self.eliminate_by_facts(&sum, term, search)
            {
                bound.accumulate(&rest);
                return Some(bound);
            }
            if tries_facts_first {
                atom_bound = self.bound_atom(term.atom, search.facts);
            }
            bound.accumulate(&(atom_bound? * term.coefficient as f64));
            sum.terms.remove(index);
        }
        Some(bound + sum.constant as f64)
    }

    /// Bounds all of `sum`, by cancelling `term` with each upper bound on its atom in turn.
    fn eliminate_by_facts(
        &mut self,
        sum: &Sum,
        term: SumTerm,
        search: &mut BoundSearch,
    ) -> Option<Polynomial> {
        let limits = self
            .prover
            .upper_bounds(term.atom, search.facts, SIDE_CONDITION_DEPTH);
        for limit in limits.into_iter().filter(is_useful) {
            search.tries_left = search.tries_left.checked_sub(1)?;
            // The limit is not negative, so adding a multiple of it cannot lower the scaled sum.
            let scale = -limit.coefficient(term.atom);
            if let Some(scaled) = sum.combined(scale, &limit, term.coefficient)
                && let Some(bound) = self.eliminate_atoms(scaled, search)
            {
                return Some(bound * (1.0 / scale as f64));
            }
        }
        None
    }

    /// Bounds an atom by its name or by its origin.
    fn bound_atom(&mut self, atom: Atom, facts: Facts) -> Option<Polynomial> {
        if let Some(known) = self.atom_bounds.get(&atom) {
            return known.clone();
        }
        let data = &self.prover.words.atoms[atom];
        let bound = if let Some(named) = &data.named {
            let variable = self.variables.variable_for(named);
            self.atom_variables.insert(atom, variable);
            Some(variable.into())
        } else {
            match data.origin {
                AtomOrigin::LoopCounter(total) | AtomOrigin::LoopGrowth(total) => {
                    Some(total.into())
                }
                AtomOrigin::Phi(ref inputs) => self.bound_phi(**inputs),
                AtomOrigin::Abbreviation(word, facts) => {
                    self.bound_extent(word, facts, BoundPreference::Checks)
                }
                AtomOrigin::Interned(AtomKey::Operation(Opcode::Mul, [a, b])) => {
                    // This bound depends on the path, so it is not cached. While it is sought, the
                    // atom counts as unbounded: a check for overflow limits each factor by the
                    // product, which would lead the search back here.
                    self.atom_bounds.insert(atom, None);
                    let bound = self.bound_product(a, b, facts);
                    self.atom_bounds.remove(&atom);
                    return bound;
                }
                AtomOrigin::Interned(_) | AtomOrigin::Unknown => return None,
            }
        };
        self.atom_bounds.insert(atom, bound.clone());
        bound
    }

    /// Bounds each input under the facts of its own path, and takes the larger.
    fn bound_phi(&mut self, [first, second]: [PhiInput; 2]) -> Option<Polynomial> {
        let mut bound = self.bound_word(first.value, first.facts)?;
        bound.raise_to(&self.bound_word(second.value, second.facts)?);
        Some(bound)
    }

    fn bound_product(&mut self, a: Word, b: Word, facts: Facts) -> Option<Polynomial> {
        let a = self.bound_word(a, facts)?;
        let b = self.bound_word(b, facts)?;
        Some(a.times(&b, self.prover.budget))
    }
}

fn is_useful(limit: &Sum) -> bool {
    limit.constant < USEFUL_CONSTANT_LIMIT && limit.coefficient(Atom::MAX_WORD) == 0
}
