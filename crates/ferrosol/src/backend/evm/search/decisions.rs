//! Hill climbing over the decisions of the optimizer, for `--effort high`.
//!
//! Each step changes one thing, compiles the whole object, and keeps the change if the cost model
//! prices the final code lower. That price has the true size, and the true gas of each block at its
//! estimated frequency. So it sees what the optimizer's own estimates cannot: what folds after
//! inlining, what the stack layout costs, and what tail merging shares.
//!
//! The steps first change the weight that the estimates give to gas. Where size is all that counts,
//! they then leave out each pass in turn. Last, they reverse the inlining of one function after
//! another, the most promising first.
//!
//! The frequencies are comparable only while loops keep their shape. An unrolled loop is taken to
//! run as often as any other, and so seems dearer than it is. A change that prevents unrolling would
//! thus seem to pay, and so changes towards smaller code are tried only where bytes weigh much.

use ferrosol_ir::cost::CostModel;
use ferrosol_ir::tuning::search::{
    COMPACT_RUNS, HIGH_EFFORT_BEAM_WIDTH, MAX_RUNS_TO_OMIT_PASSES, MAX_SEARCH_STEPS,
    MAX_SEARCHED_BYTES,
};
use ferrosol_opt::{InlineChoice, InlineOverride, OptimizerSettings, pass_names};
use indexmap::IndexMap;

use crate::backend::evm::attempts::{Attempt, ObjectCompiler};

/// The factors on `runs` that are tried, in case the estimates lean one way throughout.
const RUNS_FACTORS: [f32; 4] = [0.5, 2.0, 8.0, 32.0];

/// Returns the cheapest code of at most `max_size` bytes that the search finds.
pub(super) fn search(compiler: &ObjectCompiler, start: Attempt, max_size: usize) -> Attempt {
    let runs = start.settings.runs;
    let size = compiler.exact_size(&start).max(1);
    let model = CostModel::runtime(runs);
    let mut search = Search {
        compiler,
        model,
        max_size,
        may_shrink: runs <= COMPACT_RUNS,
        steps_left: (MAX_SEARCHED_BYTES / size).min(MAX_SEARCH_STEPS),
        best_price: price(compiler, model, &start),
        best: start,
    };

    for factor in RUNS_FACTORS {
        if factor > 1.0 || search.may_shrink {
            search.try_change(|settings| settings.runs = (runs as f32 * factor) as u64);
        }
    }
    for pass in pass_names() {
        if runs <= MAX_RUNS_TO_OMIT_PASSES && search.best.settings.passes.includes(pass) {
            search.try_change(|settings| settings.passes = settings.passes.except(pass));
        }
    }
    // A reversal exposes other calls to the inliner, so its decisions are listed again.
    let mut tried = Vec::new();
    while search.steps_left > 0 && search.reverse_inlining(&mut tried) {}

    // The wide beam is too slow for every step, so it gets one of its own.
    search.steps_left = 1;
    search.try_change(|settings| settings.search_width = HIGH_EFFORT_BEAM_WIDTH);
    search.best
}

struct Search<'s> {
    compiler: &'s ObjectCompiler<'s>,
    /// The judge's prices. They stay the same whatever `runs` an attempt has.
    model: CostModel,
    max_size: usize,
    /// Whether changes towards smaller code are tried.
    may_shrink: bool,
    steps_left: usize,
    best: Attempt,
    best_price: f32,
}

impl Search<'_> {
    /// Tries each reversal that is not yet in `tried`. Returns whether any has paid.
    fn reverse_inlining(&mut self, tried: &mut Vec<InlineOverride>) -> bool {
        let compiler = self.compiler;
        let choices = compiler
            .prepared
            .inline_choices(compiler.id, &self.best.settings);
        let mut has_improved = false;
        for reversal in most_promising_first(choices) {
            if (reversal.inlines || self.may_shrink) && !tried.contains(&reversal) {
                tried.push(reversal);
                has_improved |=
                    self.try_change(|settings| settings.inline_overrides.push(reversal));
            }
        }
        has_improved
    }

    /// Compiles with a change to the best settings, and keeps the result if it is cheaper.
    fn try_change(&mut self, change: impl FnOnce(&mut OptimizerSettings)) -> bool {
        if self.steps_left == 0 {
            return false;
        }
        self.steps_left -= 1;

        let mut settings = self.best.settings.clone();
        change(&mut settings);
        let Ok(attempt) = self.compiler.compile(&settings) else {
            return false;
        };
        let price = price(self.compiler, self.model, &attempt);
        let is_better = price < self.best_price && self.compiler.fits(&attempt, self.max_size);
        if is_better {
            self.best = attempt;
            self.best_price = price;
        }
        is_better
    }
}

fn price(compiler: &ObjectCompiler, model: CostModel, attempt: &Attempt) -> f32 {
    let size = compiler.exact_size(attempt);
    model.price(size as f32, attempt.assembly.expected_gas(), 1.0)
}

/// Orders the distinct reversals by the sum of the promises of their calls.
fn most_promising_first(choices: Vec<InlineChoice>) -> Vec<InlineOverride> {
    let mut promises: IndexMap<InlineOverride, f32> = IndexMap::new();
    for choice in choices {
        *promises.entry(choice.reversal).or_default() += choice.promise;
    }
    promises.sort_by(|_, a, _, b| b.total_cmp(a));
    promises.into_keys().collect()
}
