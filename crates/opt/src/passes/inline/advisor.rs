//! Decides which calls of an object are worth inlining.
//!
//! The first of these rules that applies decides a call:
//!
//! 1. A callee for which the settings have an override is treated as that says.
//! 2. A callee whose values would crowd the caller's stack is not inlined.
//! 3. A callee with no other call left is inlined, since its code only moves.
//! 4. A copy that exceeds the growth budget of the caller or of the object is not made.
//! 5. Otherwise the cost model weighs the bytes that are added against the gas that is saved. At
//!    high `runs`, that gas weighs less as the object [grows](super::growth).
//!
//! The size of a copy leaves out the code that only reverts, which all copies share. It also allows
//! for what constant arguments would fold, and for an object that the callee returns and that SROA
//! could then split. Any decision is correct, so all of this affects only size and gas.

use std::fmt;

use ferrosol_ir::tuning::passes::inline as tuning;
use ferrosol_ir::{Block, FuncId, Function};
use oxc_index::IndexVec;
use rustc_hash::FxHashMap;

use super::candidate::InlineCandidate;
use super::growth::GrowthAllowance;
use crate::analysis::evaluate::{self, InlineCost};
use crate::analysis::size::{FRAME_BYTES, constant_bytes};
use crate::body::PassContext;
use crate::journal::describe_size_change;
use crate::names;
use crate::settings::InlineOverride;

/// What inlining keeps up to date during one sweep over the functions of an object.
pub(crate) struct InlineAdvisor {
    /// The number of calls to each function.
    pub call_counts: IndexVec<FuncId, u32>,
    /// The decisions that estimates have made, in order.
    pub choices: Vec<InlineChoice>,
    /// It is carried from one sweep to the next.
    pub allowance: GrowthAllowance,
    /// The bytes that copies may still add to the object.
    object_budget: f32,
    /// The bytes that copies may still add to the current caller.
    caller_budget: f32,
    /// A sweep changes a function only after all its callers, so these stay valid.
    callees: FxHashMap<FuncId, CalleeEstimate>,
}

/// The decision for one call, which a search may find to be wrong.
#[derive(Clone, Copy, Debug)]
pub struct InlineChoice {
    /// The override that would reverse it.
    pub reversal: InlineOverride,
    /// What that would save by the cost model, if the estimates erred in its favour.
    pub promise: f32,
}

/// The surroundings of a call.
#[derive(Clone, Copy)]
pub(super) struct CallSite<'f> {
    pub caller: &'f Function,
    /// How often the call runs in one call of the contract.
    pub frequency: f32,
    /// The number of values that are live across it.
    pub stack_height: usize,
    /// Whether it returns a new object which the caller only loads from and stores to.
    pub is_result_splittable: bool,
}

struct CalleeEstimate {
    block_frequencies: IndexVec<Block, f32>,
    /// The cost of a copy whose arguments are unknown.
    plain_copy: InlineCost,
}

/// What a copy of the callee would change at one call.
#[derive(Clone, Copy)]
struct CopyEstimate {
    /// The bytes by which the caller grows.
    growth: f32,
    /// The same, less this call's share of the callee, which disappears with its last call.
    added_bytes: f32,
    /// The gas that each execution saves.
    gas_saved: f32,
}

impl InlineAdvisor {
    /// An advisor for an object of `inst_count` instructions.
    pub(crate) fn new(
        call_counts: IndexVec<FuncId, u32>,
        inst_count: usize,
        allowance: GrowthAllowance,
    ) -> InlineAdvisor {
        InlineAdvisor {
            call_counts,
            choices: Vec::new(),
            allowance,
            object_budget: growth_budget(tuning::OBJECT_GROWTH_BYTES, inst_count),
            caller_budget: 0.0,
            callees: FxHashMap::default(),
        }
    }

    pub(super) fn start_caller(&mut self, caller: &Function) {
        self.caller_budget = growth_budget(tuning::CALLER_GROWTH_BYTES, caller.insts.len());
    }

    pub(super) fn count_inlined_call(&mut self, candidate: InlineCandidate) {
        self.call_counts[candidate.callee_id] -= 1;
        // If the callee stays, each of its own calls exists once more. If not, they only move.
        if self.call_counts[candidate.callee_id] > 0 {
            for inner in candidate.callee.callees() {
                self.call_counts[inner] += 1;
            }
        }
    }

    /// Decides a call by the rules in the module's comment, and tells the journal why.
    pub(super) fn should_inline(
        &mut self,
        context: &PassContext,
        candidate: InlineCandidate,
        site: CallSite,
    ) -> bool {
        let callee = candidate.callee_id;
        let mut overrides = context.settings.inline_overrides.iter();
        if let Some(&InlineOverride { inlines, .. }) = overrides.rfind(|it| it.callee == callee) {
            let reason = format_args!("a search has found that to be cheaper");
            candidate.record_decision(site.caller, context, inlines, reason);
            return inlines;
        }

        let is_inlined = self.decide(context, candidate, site);
        if context.settings.lists_choices {
            self.list_choice(context, candidate, site, is_inlined);
        }
        is_inlined
    }

    /// Applies all rules but the first. A copy that the cost model accepts is charged to the budgets.
    fn decide(
        &mut self,
        context: &PassContext,
        candidate: InlineCandidate,
        site: CallSite,
    ) -> bool {
        let decide = |is_inlined: bool, reason: fmt::Arguments| {
            candidate.record_decision(site.caller, context, is_inlined, reason);
            is_inlined
        };

        let height = site.stack_height;
        let pressure = &context.summaries[candidate.callee_id].pressure;
        let needed = pressure.as_ref().map_or(0, |pressure| pressure.max_live);
        if height + needed > max_stack_height(context) && needed > tuning::MAX_HARMLESS_PRESSURE {
            let reason = format_args!("its {needed} values would crowd the {height} on the stack");
            return decide(false, reason);
        }

        if self.call_counts[candidate.callee_id] == 1 {
            let reason = format_args!("no other call to it is left, so its code moves here");
            return decide(true, reason);
        }

        let CopyEstimate {
            growth,
            added_bytes,
            gas_saved,
        } = self.estimate_copy(context, candidate, site);
        if growth > self.caller_budget.min(self.object_budget) {
            let reason = format_args!("{growth:.0} more bytes are past the budget for growth");
            return decide(false, reason);
        }

        let frequency = site.frequency;
        let weighted_gas = gas_saved * self.allowance.discount();
        let is_profitable = context.model.price(added_bytes, -weighted_gas, frequency) < 0.0;
        if is_profitable {
            self.allowance.charge(added_bytes);
            self.caller_budget -= growth;
            self.object_budget -= growth;
        }
        let size = describe_size_change(added_bytes);
        let reason = format_args!(
            "a copy {size} and saves {gas_saved:.0} gas each time, at an estimated frequency of \
             {frequency:.2}"
        );
        decide(is_profitable, reason)
    }

    fn list_choice(
        &mut self,
        context: &PassContext,
        candidate: InlineCandidate,
        site: CallSite,
        is_inlined: bool,
    ) {
        let copy = self.estimate_copy(context, candidate, site);
        let price = |bytes: f32, gas: f32| context.model.price(bytes, gas, site.frequency);
        let price_of_inlining = price(copy.added_bytes, -copy.gas_saved);
        let expected_saving = if is_inlined {
            price_of_inlining
        } else {
            -price_of_inlining
        };
        let possible_error = tuning::ESTIMATE_ERROR * price(candidate.bytes, copy.gas_saved);
        self.choices.push(InlineChoice {
            reversal: InlineOverride {
                callee: candidate.callee_id,
                inlines: !is_inlined,
            },
            promise: expected_saving + possible_error,
        });
    }

    fn estimate_copy(
        &mut self,
        context: &PassContext,
        candidate: InlineCandidate,
        site: CallSite,
    ) -> CopyEstimate {
        let callee = self
            .callees
            .entry(candidate.callee_id)
            .or_insert_with(|| CalleeEstimate::new(context, candidate.callee));
        let caller = site.caller;
        let args = &caller.insts[candidate.call].args;
        let may_fold = context.settings.passes.includes(names::SPECIALIZE)
            && !candidate.callee.attributes.never_specialize
            && candidate.callee.insts.len() <= tuning::MAX_EXAMINED_INSTS
            && args.iter().any(|&arg| caller.is_constant(arg));
        let copy = if may_fold {
            let constants = args.iter().map(|&arg| caller.as_constant(arg).copied());
            evaluate::inline_cost(candidate.callee, &callee.block_frequencies, constants)
        } else {
            callee.plain_copy
        };

        // If the returned object can be split, its stores and loads disappear.
        let split_words = match context.summaries[candidate.callee_id].object_words {
            Some(words) if site.is_result_splittable => words as f32,
            _ => 0.0,
        };
        let copy_bytes = copy.bytes - tuning::OBJECT_WORD_BYTES * split_words;
        let gas_saved_within = copy.gas_saved + tuning::OBJECT_WORD_GAS * split_words;

        // The call no longer pushes its constants. About one byte of each is in `call_bytes`.
        let constants = args.iter().filter_map(|&arg| caller.as_constant(arg));
        let pushed_bytes: f32 = constants.map(|&word| constant_bytes(word) - 1.0).sum();
        let growth = copy_bytes - candidate.call_bytes() - pushed_bytes;

        let call_count = self.call_counts[candidate.callee_id] as f32;
        CopyEstimate {
            growth,
            added_bytes: growth - (callee.plain_copy.bytes + FRAME_BYTES) / call_count,
            gas_saved: candidate.call_gas() + gas_saved_within,
        }
    }
}

impl CalleeEstimate {
    fn new(context: &PassContext, callee: &Function) -> CalleeEstimate {
        let block_frequencies = context.block_frequencies(callee);
        CalleeEstimate {
            plain_copy: evaluate::inline_cost(callee, &block_frequencies, std::iter::empty()),
            block_frequencies,
        }
    }
}

/// The bytes that copies may add to code of `inst_count` instructions in one sweep.
fn growth_budget(fixed_bytes: f32, inst_count: usize) -> f32 {
    fixed_bytes + tuning::GROWTH_BYTES_PER_INST * inst_count as f32
}

/// The most values that caller and callee may keep on the stack together.
fn max_stack_height(context: &PassContext) -> usize {
    let limit = context.settings.max_stack_height;
    if context.settings.conserves_stack {
        0
    } else if context.reaches_recursion {
        limit.min(tuning::CAUTIOUS_STACK_HEIGHT)
    } else {
        limit
    }
}
