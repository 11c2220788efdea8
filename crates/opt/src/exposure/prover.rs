//! Proves linear inequalities from those that are known to hold at one point of a function.
//!
//! The method is Fourier-Motzkin elimination, directed by the goal. To prove `g ≥ 0`, the prover
//! subtracts a positive multiple of a known `c ≥ 0` so that one variable cancels, and then proves
//! what is left. It succeeds when the bounds of the remaining variables alone show the rest. Every
//! variable is at least 0, and some have a maximum.
//!
//! Each inequality is normalized for the integers, as in Pugh's Omega test ("The Omega Test: a fast
//! and practical integer programming algorithm for dependence analysis", 1991).
//!
//! This shows that the word at index `i` lies in an array of `n` words, given `i < m` and `m ≤ n`:
//!
//! ```text
//! known:  m - i - 1 ≥ 0     n - m ≥ 0
//! goal:   32·n - 32·i - 32 ≥ 0
//!         n - i - 1 ≥ 0     normalized
//!         n - m ≥ 0         minus the first inequality, which cancels i
//!         0 ≥ 0             minus the second, which cancels m
//! ```
//!
//! Every step is a valid inference, so the prover is sound. A budget of steps makes it quick but
//! incomplete: callers must treat an inequality that is not proved as one that may be false.

use ferrosol_ir::tuning::analysis::{MAX_PROOF_DEPTH, MAX_PROOF_STEPS};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::linear::{LinearForm, LinearTerm, LinearVariable, MAX_MAGNITUDE};

/// A stack of assumed inequalities, and a search for what follows from them.
#[derive(Default)]
pub(super) struct InequalityProver {
    /// The forms that are known not to be negative, oldest first.
    assumptions: Vec<LinearForm>,
    /// For each variable, the indices of the assumptions that mention it, in ascending order.
    occurrences: FxHashMap<LinearVariable, SmallVec<[u32; 4]>>,
    /// Upper bounds that hold wherever the variable is defined. They are never rolled back.
    maxima: FxHashMap<LinearVariable, i128>,
}

/// A point to which [`InequalityProver::roll_back`] returns.
#[derive(Clone, Copy)]
pub(super) struct ProverCheckpoint(usize);

impl InequalityProver {
    pub(super) fn checkpoint(&self) -> ProverCheckpoint {
        ProverCheckpoint(self.assumptions.len())
    }

    /// Forgets the assumptions that were made after a checkpoint.
    pub(super) fn roll_back(&mut self, checkpoint: ProverCheckpoint) {
        for form in self.assumptions.drain(checkpoint.0..) {
            for term in form.terms {
                self.occurrences.entry(term.variable).or_default().pop();
            }
        }
    }

    /// Records an upper bound that holds wherever the variable is defined.
    pub(super) fn set_maximum(&mut self, variable: LinearVariable, maximum: i128) {
        self.maxima.insert(variable, maximum);
    }

    /// Records that `low ≤ high`. An inequality that is too large to work with is dropped.
    pub(super) fn assume_at_most(&mut self, low: &LinearForm, high: &LinearForm) {
        let form = (high - low).normalized();
        if !form.is_within_limits() || self.follows_from_bounds(&form) {
            return;
        }
        let index = self.assumptions.len() as u32;
        for term in &form.terms {
            self.occurrences
                .entry(term.variable)
                .or_default()
                .push(index);
        }
        self.assumptions.push(form);
    }

    pub(super) fn assume_equal(&mut self, a: &LinearForm, b: &LinearForm) {
        self.assume_at_most(a, b);
        self.assume_at_most(b, a);
    }

    /// Whether `low ≤ high` can be proved.
    pub(super) fn proves_at_most(&self, low: &LinearForm, high: &LinearForm) -> bool {
        let goal = high - low;
        let mut steps_left = MAX_PROOF_STEPS;
        // Most proofs are short, so the search uses iterative deepening.
        (0..=MAX_PROOF_DEPTH).any(|depth| self.search(goal.clone(), depth, &mut steps_left))
    }

    /// Whether `0 ≤ form ≤ MAX_MAGNITUDE` can be proved. Such a form has not wrapped, and cannot
    /// wrap when an address is added to it.
    pub(super) fn proves_small(&self, form: &LinearForm) -> bool {
        self.proves_at_most(&LinearForm::constant(0), form)
            && self.proves_at_most(form, &LinearForm::constant(MAX_MAGNITUDE))
    }

    /// Tries to prove `goal ≥ 0` with at most `depth` assumptions.
    fn search(&self, goal: LinearForm, depth: u32, steps_left: &mut u32) -> bool {
        let goal = goal.normalized();
        if self.follows_from_bounds(&goal) {
            return true;
        }
        if depth == 0 {
            return false;
        }

        for &term in self.terms_to_eliminate(&goal) {
            let Some(occurrences) = self.occurrences.get(&term.variable) else {
                continue;
            };
            // The newest assumptions come from the nearest checks, so they are tried first.
            for &index in occurrences.iter().rev() {
                if *steps_left == 0 {
                    return false;
                }
                *steps_left -= 1;
                if let Some(rest) = eliminate(&goal, term, &self.assumptions[index as usize])
                    && self.search(rest, depth - 1, steps_left)
                {
                    return true;
                }
            }
        }
        false
    }

    /// The terms that the next step may cancel. A term that can lower the goal without limit must
    /// cancel at some step, so if there is one, the search need not try any other.
    fn terms_to_eliminate<'g>(&self, goal: &'g LinearForm) -> &'g [LinearTerm] {
        let is_unbounded =
            |term: &&LinearTerm| term.coefficient < 0 && !self.maxima.contains_key(&term.variable);
        match goal.terms.iter().find(is_unbounded) {
            Some(term) => std::slice::from_ref(term),
            None => &goal.terms,
        }
    }

    /// Whether a form cannot be negative, whatever values its variables take within their bounds.
    fn follows_from_bounds(&self, form: &LinearForm) -> bool {
        let mut minimum = form.constant;
        for term in form.terms.iter().filter(|term| term.coefficient < 0) {
            let Some(&maximum) = self.maxima.get(&term.variable) else {
                return false;
            };
            minimum = minimum.saturating_add(term.coefficient.saturating_mul(maximum));
        }
        minimum >= 0
    }
}

/// What is left to prove of `goal` after a multiple of `assumption` has cancelled one of its terms.
///
/// Only a positive multiple of an inequality may be subtracted, so the variable must have the same
/// sign in both.
fn eliminate(goal: &LinearForm, term: LinearTerm, assumption: &LinearForm) -> Option<LinearForm> {
    let assumed_coefficient = assumption.coefficient(term.variable);
    if assumed_coefficient.signum() != term.coefficient.signum() {
        return None;
    }
    let scaled_goal = goal.scaled(assumed_coefficient.abs())?;
    let scaled_assumption = assumption.scaled(term.coefficient.abs())?;
    Some(&scaled_goal - &scaled_assumption)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exposure::linear::tests::form;

    fn assuming(forms: &[LinearForm]) -> InequalityProver {
        let mut prover = InequalityProver::default();
        for form in forms {
            prover.assume_at_most(&LinearForm::constant(0), form);
        }
        prover
    }

    fn proves(prover: &InequalityProver, goal: &LinearForm) -> bool {
        prover.proves_at_most(&LinearForm::constant(0), goal)
    }

    fn holds_at(form: &LinearForm, point: [i128; 3]) -> bool {
        let mut value = form.constant;
        for term in &form.terms {
            value += term.coefficient * point[term.variable.0 as usize];
        }
        value >= 0
    }

    /// Whatever is proved from random inequalities holds at every point of a small grid that
    /// satisfies them.
    #[test]
    fn proofs_are_sound() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut random_form = || form(rng.i128(-9..=9), &[(); 3].map(|()| rng.i128(-4..=4)));
        let mut proved = 0;
        for _ in 0..2000 {
            let known = [random_form(), random_form(), random_form()];
            let goal = random_form();
            let mut prover = assuming(&known);
            prover.set_maximum(LinearVariable(0), 5);
            if !proves(&prover, &goal) {
                continue;
            }
            proved += 1;
            for index in 0..6 * 8 * 8 {
                let point = [index / 64, index / 8 % 8, index % 8];
                if known.iter().all(|form| holds_at(form, point)) {
                    assert!(
                        holds_at(&goal, point),
                        "{known:?} does not give {goal:?} at {point:?}"
                    );
                }
            }
        }
        assert!(proved > 200, "only {proved} goals were proved");
    }

    /// The example at the top of this module, over the variables `i`, `m` and `n`.
    #[test]
    fn inequalities_chain() {
        let prover = assuming(&[form(-1, &[-1, 1]), form(0, &[0, -1, 1])]);
        assert!(proves(&prover, &form(-32, &[-32, 0, 32])));
        assert!(!proves(&prover, &form(-33, &[-32, 0, 32])));
    }

    #[test]
    fn a_strict_bound_on_multiples_leaves_room_for_one_more() {
        let prover = assuming(&[form(-1, &[-32, 32])]);
        assert!(proves(&prover, &form(-32, &[-32, 32])));
        assert!(!proves(&prover, &form(-33, &[-32, 32])));
    }

    #[test]
    fn rolling_back_forgets_only_later_assumptions() {
        let mut prover = assuming(&[form(9, &[-1])]);
        let checkpoint = prover.checkpoint();
        prover.assume_equal(&form(0, &[1]), &form(4, &[]));
        assert!(proves(&prover, &form(4, &[-1])));
        assert!(proves(&prover, &form(-4, &[1])));

        prover.roll_back(checkpoint);
        assert!(proves(&prover, &form(9, &[-1])));
        assert!(!proves(&prover, &form(8, &[-1])));
        assert!(!proves(&prover, &form(-1, &[1])));
    }

    #[test]
    fn a_small_form_needs_both_bounds() {
        let mut prover = InequalityProver::default();
        assert!(!prover.proves_small(&form(0, &[1])));
        prover.set_maximum(LinearVariable(0), MAX_MAGNITUDE);
        assert!(prover.proves_small(&form(0, &[1])));
        assert!(!prover.proves_small(&form(1, &[1])));
        assert!(!prover.proves_small(&form(-1, &[1])));
    }
}
