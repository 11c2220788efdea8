//! Inlining: replaces a call by a copy of its callee. Users know the pass as `inline`. Without the
//! optimizer, the required pass `inline-reverts` runs the same code under [`InlinePolicy::All`].
//!
//! # Algorithm
//!
//! The caller's blocks are on a worklist. A block is rebuilt instruction by instruction. At a call
//! that is inlined, the block ends in a jump into the copy, and the rest of it continues in a new
//! block to which the copy's returns jump. The copied blocks join the worklist, so calls within
//! them are considered too. No recursive function is a candidate, so the worklist runs empty.
//!
//! Under [`InlinePolicy::ByCost`], the first of these rules that applies decides a call:
//!
//! 1. A callee that is marked `@custom:inline always`, or is no larger than the call, is inlined.
//! 2. A callee whose values would crowd the caller's stack is not.
//! 3. A callee with no other call left is inlined, since its code only moves.
//! 4. A copy that exceeds the growth budget of the caller or of the object is not made.
//! 5. Otherwise the cost model weighs the bytes that are added against the gas that is saved.
//!
//! The size of a copy allows for what constant arguments would fold, and for an object that the
//! callee returns and that SROA could then split.
//!
//! # Example
//!
//! ```text
//! fn @caller(a) {             fn @caller(a) {
//!   r = @double(a)              jump entry
//!   sstore 0, r               entry:
//!   ret                         y = add a, a
//! }                             jump exit(y)
//! fn @double(x) -> 1 {        exit(r):
//!   y = add x, x                sstore 0, r
//!   ret y                       ret
//! }                           }
//! ```
//!
//! `simplify_cfg` later joins the three blocks.

use std::fmt;

use ferrosol_ir::tuning::passes::inline as tuning;
use ferrosol_ir::{Block, Cfg, FuncId, Function, Inlining, Inst, InstData, Op};
use oxc_index::{IndexVec, index_vec};

use super::copy::inline_call;
use super::sroa;
use crate::analysis::Replacements;
use crate::analysis::evaluate::{self, InlineCost};
use crate::analysis::size::{CALL_BYTES, CALL_GAS, FRAME_BYTES, constant_bytes};
use crate::body::{AnalyzedBody, PassContext};
use crate::journal::{Decision, describe_size_change};
use crate::names;

/// Which of the candidate calls to inline.
pub(crate) enum InlinePolicy<'p> {
    /// The calls that are no smaller than their callee, and those to a callee that is marked to be
    /// inlined. This is right for every caller, so it needs no knowledge of the object.
    Shrinking,
    /// Every candidate.
    All,
    /// The calls that the cost model favours and that leave room on the stack.
    ByCost {
        /// What the callers of one object share.
        budget: &'p mut InlineBudget,
        /// The function into which calls are inlined.
        caller: FuncId,
    },
}

/// What inlining keeps up to date across the functions of one object.
pub(crate) struct InlineBudget {
    /// The number of calls to each function.
    pub call_counts: IndexVec<FuncId, u32>,
    /// The bytes that copies may still add to the object.
    pub remaining_bytes: f32,
}

/// Inlines calls into `body`. `inlinable` gives the code of each function that may be inlined.
pub(crate) fn run<'f>(
    body: &mut AnalyzedBody,
    context: &PassContext,
    inlinable: impl Fn(FuncId) -> Option<&'f Function>,
    policy: InlinePolicy,
) {
    let function = &mut body.function;
    let mut inliner = Inliner {
        context,
        inlinable,
        policy,
        remaining_bytes: tuning::CALLER_GROWTH_BYTES + function.insts.len() as f32,
        splittable_calls: Vec::new(),
        worklist: Vec::new(),
        replacements: Replacements::default(),
        has_inlined: false,
    };
    if !inliner.has_work(function) {
        return;
    }

    inliner.fill_worklist(function);
    inliner.splittable_calls = inliner.find_splittable_calls(function);
    while let Some(pending) = inliner.worklist.pop() {
        inliner.visit_block(function, pending);
    }
    inliner.replacements.apply(function);
    body.is_stale |= inliner.has_inlined;
}

/// The state of inlining into one caller.
struct Inliner<'a, Inlinable> {
    context: &'a PassContext<'a>,
    inlinable: Inlinable,
    policy: InlinePolicy<'a>,
    /// The bytes that copies may still add to this caller.
    remaining_bytes: f32,
    /// The calls that return a new object which the caller only loads from and stores to.
    splittable_calls: Vec<Inst>,
    worklist: Vec<PendingBlock>,
    /// Maps the results of inlined calls to the values that the copies return.
    replacements: Replacements,
    has_inlined: bool,
}

/// A block whose calls are yet to be considered.
#[derive(Clone, Copy)]
struct PendingBlock {
    block: Block,
    /// How often it runs in one call of the contract.
    frequency: f32,
    /// The number of values that are live across its calls.
    stack_height: usize,
}

/// A call that may be inlined.
#[derive(Clone, Copy)]
struct InlineCandidate<'f> {
    call: Inst,
    callee_id: FuncId,
    callee: &'f Function,
    /// The estimated size of the callee.
    bytes: f32,
}

/// What a copy of the callee would change at one call.
struct CopyEstimate {
    /// The bytes by which the caller grows.
    growth: f32,
    /// The gas that each execution saves.
    gas_saved: f32,
}

impl<'f, Inlinable: Fn(FuncId) -> Option<&'f Function>> Inliner<'_, Inlinable> {
    /// The function that an instruction calls, if it may be inlined.
    fn inlinable_callee(&self, inst: &InstData) -> Option<(FuncId, &'f Function)> {
        let Op::Call(id) = inst.op else {
            return None;
        };
        Some((id, (self.inlinable)(id)?))
    }

    fn candidate(&self, function: &Function, call: Inst) -> Option<InlineCandidate<'f>> {
        let (callee_id, callee) = self.inlinable_callee(&function.insts[call])?;
        let bytes = self.context.summaries[callee_id].bytes;
        Some(InlineCandidate {
            call,
            callee_id,
            callee,
            bytes,
        })
    }

    /// A quick test that spares most functions the analysis of block frequencies.
    fn has_work(&self, function: &Function) -> bool {
        let insts = function.blocks.iter().flat_map(|block| &block.insts);
        let mut candidates = insts.filter_map(|&inst| self.candidate(function, inst));
        match self.policy {
            InlinePolicy::Shrinking => candidates.any(|candidate| candidate.is_always_inlined()),
            InlinePolicy::All | InlinePolicy::ByCost { .. } => candidates.next().is_some(),
        }
    }

    fn fill_worklist(&mut self, function: &Function) {
        let shares = self.block_frequencies(function);
        self.worklist.reserve(shares.len());
        for (block, share) in shares.into_iter_enumerated() {
            let stack_height = match self.policy {
                InlinePolicy::ByCost { caller, .. } => self.live_across_calls(caller, block),
                InlinePolicy::Shrinking | InlinePolicy::All => 0,
            };
            let frequency = share * function.frequency;
            self.worklist.push(PendingBlock {
                block,
                frequency,
                stack_height,
            });
        }
    }

    /// How often each block runs in one call of its function.
    fn block_frequencies(&self, function: &Function) -> IndexVec<Block, f32> {
        if function.blocks.len() == 1 && function.can_return() {
            return index_vec![1.0];
        }
        self.context.block_frequencies(function)
    }

    /// The most values that are live across a call in one block of a function.
    fn live_across_calls(&self, id: FuncId, block: Block) -> usize {
        let Some(pressure) = &self.context.summaries[id].pressure else {
            return 0;
        };
        pressure
            .across_calls
            .get(block)
            .map_or(0, |&count| usize::from(count))
    }

    /// The size in words of the new object that an inlinable call returns, if it returns one.
    fn returned_object_words(&self, inst: &InstData) -> Option<u32> {
        let (id, _) = self.inlinable_callee(inst)?;
        self.context.summaries[id].object_words
    }

    fn find_splittable_calls(&self, function: &Function) -> Vec<Inst> {
        let object_words = |inst: &InstData| self.returned_object_words(inst);
        if !matches!(self.policy, InlinePolicy::ByCost { .. })
            || !function
                .placed_insts()
                .any(|inst| object_words(inst).is_some())
        {
            return Vec::new();
        }
        let objects = sroa::find_splittable_objects(function, &Cfg::new(function), object_words);
        objects
            .into_iter()
            .map(|object| object.definition)
            .collect()
    }

    /// Rebuilds a block, inlining the calls that the policy accepts.
    fn visit_block(&mut self, function: &mut Function, pending: PendingBlock) {
        if !function
            .block_insts(pending.block)
            .any(|inst| self.inlinable_callee(inst).is_some())
        {
            return;
        }
        let data = &mut function.blocks[pending.block];
        let insts = std::mem::take(&mut data.insts);
        let terminator = std::mem::take(&mut data.terminator);
        let origin = data.origin;

        // After each inlined call, the remaining instructions go to the block that it returns to.
        let mut current = pending.block;
        for inst in insts {
            if let Some(candidate) = self.candidate(function, inst)
                && self.should_inline(function, candidate, pending)
            {
                current = self.inline(function, current, candidate, pending);
            } else {
                function.blocks[current].insts.push(inst);
            }
        }
        function.blocks[current].terminator = terminator;
        function.blocks[current].origin = origin;
    }

    /// Ends `block` with a copy of the callee, and returns the block in which the caller continues.
    fn inline(
        &mut self,
        function: &mut Function,
        block: Block,
        candidate: InlineCandidate,
        site: PendingBlock,
    ) -> Block {
        let InlineCandidate {
            call,
            callee_id,
            callee,
            ..
        } = candidate;
        let (exit, copy) = inline_call(function, block, call, callee, &mut self.replacements);
        self.has_inlined = true;

        if let InlinePolicy::ByCost { budget, .. } = &mut self.policy {
            let counts = &mut budget.call_counts;
            counts[callee_id] -= 1;
            // If the callee stays, each of its own calls exists once more. If not, they only move.
            if counts[callee_id] > 0 {
                for inner in callee.callees() {
                    counts[inner] += 1;
                }
            }
        }

        // A callee has been through the shrinking policy itself, and has no such calls left. The
        // exception is a forced callee, in which large calls are put off until it is inlined.
        let may_hold_candidates = matches!(self.policy, InlinePolicy::ByCost { .. })
            || callee.attributes.inlining == Inlining::Always;
        if may_hold_candidates && callee.callees().next().is_some() {
            let shares = self.block_frequencies(callee);
            for copied in copy.blocks {
                let live_in_callee = self.live_across_calls(callee_id, copied.original);
                self.worklist.push(PendingBlock {
                    block: copied.copy,
                    frequency: site.frequency * shares[copied.original],
                    stack_height: site.stack_height + live_in_callee,
                });
            }
        }
        exit
    }

    /// Decides a call by the rules in the module's comment, and tells the journal why. A copy that
    /// the cost model accepts is charged to the budgets.
    fn should_inline(
        &mut self,
        caller: &Function,
        candidate: InlineCandidate,
        site: PendingBlock,
    ) -> bool {
        if matches!(self.policy, InlinePolicy::All) {
            return true;
        }
        let context = self.context;
        let decide = |is_inlined: bool, reason: fmt::Arguments| {
            candidate.record_decision(caller, context, is_inlined, reason);
            is_inlined
        };

        if candidate.callee.attributes.inlining == Inlining::Always {
            return decide(true, format_args!("it is marked `@custom:inline always`"));
        }
        if candidate.is_no_larger_than_call() {
            return decide(true, format_args!("it is no larger than the call"));
        }
        let InlinePolicy::ByCost { budget, .. } = &self.policy else {
            return false;
        };

        let height = site.stack_height;
        let pressure = &context.summaries[candidate.callee_id].pressure;
        let needed = pressure.as_ref().map_or(0, |pressure| pressure.max_live);
        let max_height = if context.settings.conserves_stack {
            0
        } else {
            tuning::MAX_STACK_HEIGHT
        };
        if height + needed > max_height && needed > tuning::MAX_HARMLESS_PRESSURE {
            let reason = format_args!("its {needed} values would crowd the {height} on the stack");
            return decide(false, reason);
        }

        let call_count = budget.call_counts[candidate.callee_id];
        if call_count == 1 {
            return decide(
                true,
                format_args!("no other call to it is left, so its code moves here"),
            );
        }

        let CopyEstimate { growth, gas_saved } = self.estimate_copy(caller, candidate);
        if growth > self.remaining_bytes.min(budget.remaining_bytes) {
            let reason = format_args!("{growth:.0} more bytes are past the budget for growth");
            return decide(false, reason);
        }

        // The callee disappears if all its calls are inlined, so each is credited with its share.
        let added_bytes = growth - (candidate.bytes + FRAME_BYTES) / call_count as f32;
        let frequency = site.frequency;
        let is_profitable = context.model.price(added_bytes, -gas_saved, frequency) < 0.0;
        if is_profitable {
            self.charge(growth);
        }
        let size = describe_size_change(added_bytes);
        let reason = format_args!(
            "a copy {size} and saves {gas_saved:.0} gas each time, at an estimated frequency of \
             {frequency:.2}"
        );
        decide(is_profitable, reason)
    }

    /// Takes bytes from the growth budgets of the caller and of the object.
    fn charge(&mut self, bytes: f32) {
        self.remaining_bytes -= bytes;
        if let InlinePolicy::ByCost { budget, .. } = &mut self.policy {
            budget.remaining_bytes -= bytes;
        }
    }

    fn estimate_copy(&self, caller: &Function, candidate: InlineCandidate) -> CopyEstimate {
        let call = &caller.insts[candidate.call];
        let folded = self.fold_constant_arguments(caller, candidate);

        // If the returned object can be split, its stores and loads disappear.
        let split_words = match self.returned_object_words(call) {
            Some(words) if self.splittable_calls.contains(&candidate.call) => words as f32,
            _ => 0.0,
        };
        let copy_bytes = folded.bytes - tuning::OBJECT_WORD_BYTES * split_words;
        let gas_saved_within = folded.gas_saved + tuning::OBJECT_WORD_GAS * split_words;

        // The call no longer pushes its constants. About one byte of each is in `call_bytes`.
        let constants = call.args.iter().filter_map(|&arg| caller.as_constant(arg));
        let pushed_bytes: f32 = constants.map(|&word| constant_bytes(word) - 1.0).sum();
        CopyEstimate {
            growth: copy_bytes - candidate.call_bytes() - pushed_bytes,
            gas_saved: candidate.call_gas() + gas_saved_within,
        }
    }

    /// Estimates what is left of the callee once the call's constant arguments are folded into it.
    fn fold_constant_arguments(&self, caller: &Function, candidate: InlineCandidate) -> InlineCost {
        let callee = candidate.callee;
        let args = &caller.insts[candidate.call].args;
        let may_fold = self.context.settings.passes.includes(names::SPECIALIZE)
            && !callee.attributes.never_specialize
            && callee.insts.len() <= tuning::MAX_EXAMINED_INSTS
            && args.iter().any(|&arg| caller.is_constant(arg));
        if !may_fold {
            return InlineCost {
                bytes: candidate.bytes,
                gas_saved: 0.0,
            };
        }
        evaluate::inline_cost(
            callee,
            args.iter().map(|&arg| caller.as_constant(arg).copied()),
        )
    }
}

impl InlineCandidate<'_> {
    /// Whether every policy inlines the call.
    fn is_always_inlined(&self) -> bool {
        self.callee.attributes.inlining == Inlining::Always || self.is_no_larger_than_call()
    }

    fn is_no_larger_than_call(&self) -> bool {
        self.bytes <= self.call_bytes()
    }

    /// The number of arguments and results that the call has to move on the stack.
    fn operand_count(&self) -> f32 {
        (self.callee.parameters().len() + self.callee.result_count) as f32
    }

    /// The estimated size of the call itself.
    fn call_bytes(&self) -> f32 {
        let mut jump_bytes = CALL_BYTES;
        if !self.callee.can_return() {
            jump_bytes /= tuning::NO_RETURN_BYTES_DIVISOR;
        }
        jump_bytes + tuning::OPERAND_BYTES * self.operand_count()
    }

    /// The estimated gas of the call and the return.
    fn call_gas(&self) -> f32 {
        let mut jump_gas = CALL_GAS;
        if !self.callee.can_return() {
            jump_gas /= tuning::NO_RETURN_GAS_DIVISOR;
        }
        jump_gas + tuning::OPERAND_GAS * self.operand_count()
    }

    fn record_decision(
        &self,
        caller: &Function,
        context: &PassContext,
        is_inlined: bool,
        reason: fmt::Arguments,
    ) {
        // The compiler's own routines have no span. They would bury the user's functions.
        if self.callee.span.is_none() {
            return;
        }
        context.record_decision(is_inlined, || {
            let not = if is_inlined { "" } else { "not " };
            let text = format!("`{}` is {not}inlined: {reason}.", self.callee.name);
            Decision::new(caller, caller.insts[self.call].origin, "inlining", text)
        });
    }
}
