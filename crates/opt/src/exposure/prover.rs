//! Proves linear inequalities from those that are known to hold at one point of a function.
//!
//! The method is Fourier-Motzkin elimination, directed by the goal. To prove `g ≥ 0`, it subtracts a positive multiple
//! of a known `c ≥ 0` so that one symbol cancels, and proves what is left. It succeeds when the bounds of the
//! remaining symbols alone show the rest. Every step is a valid inference, and a budget of steps makes the search
//! incomplete but quick: an inequality that is not proved counts as false.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::linear::{Linear, MAX_MODEST, Symbol};

/// How many known inequalities one proof may use.
const MAX_DEPTH: u32 = 5;
/// How many eliminations one proof may try.
const MAX_STEPS: u32 = 400;

#[derive(Default)]
pub(super) struct Prover {
    /// Forms that are known not to be negative, from the oldest.
    known: Vec<Linear>,
    /// The indices in `known` of the forms that have a symbol.
    mentions: FxHashMap<Symbol, SmallVec<[u32; 4]>>,
    /// Upper bounds that hold wherever the symbol has a meaning.
    maxima: FxHashMap<Symbol, i128>,
}

/// A point to which [`Prover::undo`] goes back.
#[derive(Clone, Copy)]
pub(super) struct Mark(usize);

impl Prover {
    pub(super) fn mark(&self) -> Mark {
        Mark(self.known.len())
    }

    pub(super) fn undo(&mut self, mark: Mark) {
        for form in self.known.drain(mark.0..) {
            for (symbol, _) in form.terms {
                self.mentions.entry(symbol).or_default().pop();
            }
        }
    }

    pub(super) fn set_maximum(&mut self, symbol: Symbol, maximum: i128) {
        self.maxima.insert(symbol, maximum);
    }

    /// Records that `low ≤ high`.
    pub(super) fn assume_at_most(&mut self, low: &Linear, high: &Linear) {
        let form = (high - low).reduced();
        if !form.is_modest() || self.follows_from_bounds(&form) {
            return;
        }
        for &(symbol, _) in &form.terms {
            self.mentions
                .entry(symbol)
                .or_default()
                .push(self.known.len() as u32);
        }
        self.known.push(form);
    }

    pub(super) fn assume_equal(&mut self, a: &Linear, b: &Linear) {
        self.assume_at_most(a, b);
        self.assume_at_most(b, a);
    }

    /// Whether `low ≤ high` is proved.
    pub(super) fn at_most(&self, low: &Linear, high: &Linear) -> bool {
        let goal = high - low;
        let mut steps = MAX_STEPS;
        // Short proofs are the rule, so the search deepens by one step at a time.
        (0..=MAX_DEPTH).any(|depth| self.search(goal.clone(), depth, &mut steps))
    }

    /// Whether a form is proved to lie far from both ends of a word's range, so that adding an address cannot wrap.
    pub(super) fn is_small(&self, form: &Linear) -> bool {
        self.at_most(&Linear::constant(0), form)
            && self.at_most(form, &Linear::constant(MAX_MODEST))
    }

    fn search(&self, goal: Linear, depth: u32, steps: &mut u32) -> bool {
        let goal = goal.reduced();
        if self.follows_from_bounds(&goal) {
            return true;
        }
        if depth == 0 {
            return false;
        }
        // A symbol that lowers the goal without limit must cancel at some step, so it may as well be this one.
        let unlimited = goal
            .terms
            .iter()
            .position(|term| term.1 < 0 && !self.maxima.contains_key(&term.0));
        let candidates = unlimited.map_or(&goal.terms[..], |index| &goal.terms[index..=index]);
        for &(symbol, coefficient) in candidates {
            for &index in self.mentions.get(&symbol).into_iter().flatten().rev() {
                if *steps == 0 {
                    return false;
                }
                *steps -= 1;
                if let Some(rest) =
                    eliminate(&goal, &self.known[index as usize], symbol, coefficient)
                    && self.search(rest, depth - 1, steps)
                {
                    return true;
                }
            }
        }
        false
    }

    /// Whether a form cannot be negative, whatever values its symbols take within their bounds.
    fn follows_from_bounds(&self, form: &Linear) -> bool {
        let mut least = form.constant;
        for &(symbol, coefficient) in form.terms.iter().filter(|term| term.1 < 0) {
            let Some(&maximum) = self.maxima.get(&symbol) else {
                return false;
            };
            least = least.saturating_add(coefficient.saturating_mul(maximum));
        }
        least >= 0
    }
}

/// What is left to prove of `goal` once `known` has cancelled `symbol`, whose coefficient in the goal is given.
fn eliminate(goal: &Linear, known: &Linear, symbol: Symbol, coefficient: i128) -> Option<Linear> {
    let other = known.coefficient(symbol);
    if other.signum() != coefficient.signum() {
        return None;
    }
    Some(&goal.scaled(other.abs())? - &known.scaled(coefficient.abs())?)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whatever is proved from random inequalities holds at every point of a small grid that satisfies them.
    #[test]
    fn proofs_are_sound() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut random_form = || {
            let mut form = Linear::constant(rng.i128(-9..=9));
            for symbol in 0..3 {
                form = &form
                    + &Linear::symbol(Symbol(symbol))
                        .scaled(rng.i128(-4..=4))
                        .unwrap();
            }
            form
        };
        let value = |form: &Linear, point: [i128; 3]| {
            form.constant
                + form
                    .terms
                    .iter()
                    .map(|&(symbol, factor)| factor * point[symbol.0 as usize])
                    .sum::<i128>()
        };
        let mut proved = 0;
        for _ in 0..2000 {
            let known = [random_form(), random_form(), random_form()];
            let goal = random_form();
            let mut prover = Prover::default();
            prover.set_maximum(Symbol(0), 5);
            for form in &known {
                prover.assume_at_most(&Linear::constant(0), form);
            }
            if prover.at_most(&Linear::constant(0), &goal) {
                proved += 1;
                for index in 0..6 * 8 * 8 {
                    let point = [index / 64, index / 8 % 8, index % 8];
                    let holds = |form: &Linear| value(form, point) >= 0;
                    assert!(
                        !known.iter().all(holds) || holds(&goal),
                        "{known:?} does not give {goal:?} at {point:?}"
                    );
                }
            }
        }
        assert!(proved > 200, "only {proved} goals were proved");
    }

    #[test]
    fn a_strict_bound_on_multiples_leaves_room_for_one_more() {
        let [index, length] =
            [0, 1].map(|symbol| Linear::symbol(Symbol(symbol)).scaled(32).unwrap());
        let mut prover = Prover::default();
        let before = prover.mark();
        prover.assume_at_most(&(&index + 1), &length);
        assert!(prover.at_most(&(&index + 32), &length));
        assert!(!prover.at_most(&(&index + 33), &length));
        prover.undo(before);
        assert!(!prover.at_most(&(&index + 32), &length));
    }
}
