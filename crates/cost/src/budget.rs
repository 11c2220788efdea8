//! Limits the work of the analysis, so that its time is linear in the size of the code.
//!
//! Work is counted in steps and never by a clock, so the same code always gets the same formulas. A
//! step is one instruction, one goal of a proof, or a similar amount of copying.

use std::cell::Cell;

/// The steps that one walk may take.
pub(crate) struct StepBudget {
    limit: u64,
    spent: Cell<u64>,
}

/// The steps that the entry points of one piece of code share.
pub(crate) struct StepPool {
    left: Cell<u64>,
}

/// Copying or searching this many items of a list counts as one step.
pub(crate) const ITEMS_PER_STEP: usize = 8;
/// The steps that every walk gets, however few are left in its pool.
const MIN_STEPS: u64 = 30_000;
/// What each instruction of the code adds to a pool, or to the budget of a summary.
const STEPS_PER_INSTRUCTION: u64 = 100;
/// What every pool starts with. Small code that is dense with loops needs more steps than its size
/// would give it.
const POOL_BASE_STEPS: u64 = 1_000_000;

impl StepBudget {
    fn new(limit: u64) -> StepBudget {
        StepBudget {
            limit,
            spent: Cell::new(0),
        }
    }

    /// A budget for work that must not affect the result of a walk.
    pub(crate) fn unlimited() -> StepBudget {
        StepBudget::new(u64::MAX)
    }

    /// The budget for summarizing a function that has this many instructions.
    pub(crate) fn for_summary(instructions: u64) -> StepBudget {
        StepBudget::new(MIN_STEPS + STEPS_PER_INSTRUCTION * instructions)
    }

    pub(crate) fn spend(&self, steps: usize) {
        self.spent
            .set(self.spent.get().saturating_add(steps as u64));
    }

    /// Pays for copying or searching a list of words, facts or terms.
    pub(crate) fn spend_on_items(&self, count: usize) {
        self.spend(count / ITEMS_PER_STEP);
    }

    /// Spends all that is left, to give up on work that is too large to begin.
    pub(crate) fn exhaust(&self) {
        self.spent.set(self.limit);
    }

    pub(crate) fn left(&self) -> u64 {
        self.limit.saturating_sub(self.spent.get())
    }

    pub(crate) fn is_exhausted(&self) -> bool {
        self.left() == 0
    }
}

impl StepPool {
    /// The pool for code that has this many instructions.
    pub(crate) fn new(instructions: usize) -> StepPool {
        StepPool {
            left: Cell::new(POOL_BASE_STEPS + STEPS_PER_INSTRUCTION * instructions as u64),
        }
    }

    /// Offers a walk half of what is left, so that no entry point starves those after it.
    pub(crate) fn offer(&self) -> StepBudget {
        StepBudget::new(MIN_STEPS + self.left.get() / 2)
    }

    /// Takes what a walk has spent beyond the steps that every walk gets.
    pub(crate) fn deduct(&self, budget: &StepBudget) {
        let spent = budget.spent.get().min(budget.limit);
        self.left
            .set(self.left.get() - spent.saturating_sub(MIN_STEPS));
    }
}
