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
//! [`advisor`] decides each call under [`InlinePolicy::ByCost`], and [`partial`] splits functions
//! beforehand so that a part of them can be inlined.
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

mod advisor;
mod candidate;
mod growth;
pub(crate) mod partial;

use ferrosol_ir::{Block, Cfg, FuncId, Function, Inlining, Inst, InstData, Op};
use oxc_index::{IndexVec, index_vec};

use self::advisor::CallSite;
pub(crate) use self::advisor::InlineAdvisor;
pub use self::advisor::InlineChoice;
use self::candidate::InlineCandidate;
pub(crate) use self::growth::GrowthAllowance;
use super::copy::inline_call;
use super::sroa;
use crate::analysis::Replacements;
use crate::body::{AnalyzedBody, PassContext};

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
        advisor: &'p mut InlineAdvisor,
        /// The function into which calls are inlined.
        caller: FuncId,
    },
}

/// Inlines calls into `body`. `inlinable` gives the code of each function that may be inlined.
pub(crate) fn run<'f>(
    body: &mut AnalyzedBody,
    context: &PassContext,
    inlinable: impl Fn(FuncId) -> Option<&'f Function>,
    mut policy: InlinePolicy,
) {
    let function = &mut body.function;
    if let InlinePolicy::ByCost { advisor, .. } = &mut policy {
        advisor.start_caller(function);
    }
    let mut inliner = Inliner {
        context,
        inlinable,
        policy,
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
            InlinePolicy::Shrinking => {
                candidates.any(|candidate| candidate.reason_to_always_inline().is_some())
            }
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

        if let InlinePolicy::ByCost { advisor, .. } = &mut self.policy {
            advisor.count_inlined_call(candidate);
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

    fn should_inline(
        &mut self,
        caller: &Function,
        candidate: InlineCandidate,
        block: PendingBlock,
    ) -> bool {
        if matches!(self.policy, InlinePolicy::All) {
            return true;
        }
        let context = self.context;
        if let Some(reason) = candidate.reason_to_always_inline() {
            candidate.record_decision(caller, context, true, format_args!("{reason}"));
            return true;
        }
        let InlinePolicy::ByCost { advisor, .. } = &mut self.policy else {
            return false;
        };
        let site = CallSite {
            caller,
            frequency: block.frequency,
            stack_height: block.stack_height,
            is_result_splittable: self.splittable_calls.contains(&candidate.call),
        };
        advisor.should_inline(context, candidate, site)
    }
}
