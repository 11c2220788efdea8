//! Every pass, with the invariants that it needs of its input and those that it ensures of its
//! output, and the sequences in which the passes on single functions run.
//!
//! [`super::manager`] checks the invariants whenever it verifies, so a wrong order of passes fails
//! at the pass that would suffer from it. Each constant has the standard name of its
//! transformation, and holds the name that users see.

use ferrosol_ir::{Cfg, Function, Op, Terminator};

use crate::body::{AnalyzedBody, PassContext};
use crate::names;
use crate::passes::{
    block_copies, code_hoisting, compact, dead_code_elimination, dead_store_elimination,
    early_release, early_returns, expand, if_conversion, join_guards, loops, peephole,
    place_objects, reclaim, redundant_scratch, simplify, simplify_cfg, sink, sroa,
    tail_duplication,
};

/// An invariant of a function that a pass may need or ensure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum IrForm {
    /// No unreachable block holds code.
    Pruned,
    /// There is no [`Op::Object`] and no [`Op::Reclaim`].
    Placed,
    /// There is no semantic operation at all.
    WordLevel,
}

impl IrForm {
    pub(super) fn holds(self, function: &Function) -> bool {
        match self {
            IrForm::Pruned => {
                let cfg = Cfg::new(function);
                function.blocks.iter_enumerated().all(|(block, data)| {
                    let is_empty =
                        data.insts.is_empty() && data.terminator == Terminator::Unreachable;
                    is_empty || cfg.is_reachable(block)
                })
            }
            IrForm::Placed => !function
                .placed_insts()
                .any(|inst| matches!(inst.op, Op::Object(_) | Op::Reclaim)),
            IrForm::WordLevel => !function.placed_insts().any(|inst| inst.op.is_semantic()),
        }
    }
}

/// What the pass manager knows about a pass.
pub(super) struct PassInfo {
    /// The name that users see.
    pub name: &'static str,
    /// Whether it runs whatever the settings say. The others can be turned off by name.
    pub is_required: bool,
    /// What must hold of its input.
    pub needs: &'static [IrForm],
    /// What holds of its output.
    pub ensures: &'static [IrForm],
}

/// A pass that changes one function and needs only the summaries of the others.
pub(super) struct FunctionPass {
    pub info: PassInfo,
    pub run: fn(&mut AnalyzedBody, &PassContext),
}

const fn optional(name: &'static str) -> PassInfo {
    PassInfo {
        name,
        is_required: false,
        needs: &[],
        ensures: &[],
    }
}

const fn required(name: &'static str) -> PassInfo {
    PassInfo {
        is_required: true,
        ..optional(name)
    }
}

impl PassInfo {
    const fn needs(self, needs: &'static [IrForm]) -> PassInfo {
        PassInfo { needs, ..self }
    }

    const fn ensures(self, ensures: &'static [IrForm]) -> PassInfo {
        PassInfo { ensures, ..self }
    }

    const fn runs(self, run: fn(&mut AnalyzedBody, &PassContext)) -> FunctionPass {
        FunctionPass { info: self, run }
    }
}

const PRUNED: &[IrForm] = &[IrForm::Pruned];
const PLACED: &[IrForm] = &[IrForm::Placed];

// The required passes on one function.

pub(super) const SIMPLIFY_CFG: FunctionPass =
    required("tidy").ensures(PRUNED).runs(simplify_cfg::run);
pub(super) const COMPACT: FunctionPass = required("compact").ensures(PRUNED).runs(compact::run);
pub(super) const DEAD_CODE_ELIMINATION: FunctionPass = required("dead-code")
    .needs(PRUNED)
    .runs(dead_code_elimination::run);
const PLACE_OBJECTS: FunctionPass = required("place-objects")
    .ensures(PLACED)
    .runs(place_objects::run);
const EARLY_RELEASE: FunctionPass = required("early-release").runs(early_release::run);
const EXPAND: FunctionPass = required("expand")
    .needs(PRUNED)
    .ensures(&[IrForm::Placed, IrForm::WordLevel])
    .runs(expand::run);

// The optional passes on one function.

const SIMPLIFY: FunctionPass = optional(names::SIMPLIFY).needs(PRUNED).runs(simplify::run);
const DEAD_STORE_ELIMINATION: FunctionPass = optional(names::DEAD_STORES)
    .needs(PRUNED)
    .runs(dead_store_elimination::run);
const SROA: FunctionPass = optional(names::SPLIT_OBJECTS).needs(PRUNED).runs(sroa::run);
pub(super) const RECLAIM: FunctionPass = optional(names::RECLAIM).needs(PRUNED).runs(reclaim::run);
const REMOVE_REDUNDANT_RECLAIMS: FunctionPass = optional(names::RECLAIM)
    .needs(PRUNED)
    .runs(reclaim::remove_redundant);
const CODE_HOISTING: FunctionPass = optional(names::HOIST_COMMON)
    .needs(PRUNED)
    .runs(code_hoisting::run);
const UNROLL: FunctionPass = optional(names::UNROLL).needs(PRUNED).runs(loops::unroll);
const PARTIAL_UNROLL: FunctionPass = optional(names::UNROLL)
    .needs(PRUNED)
    .runs(loops::unroll_partially);
/// Includes loop rotation and scalar promotion.
const LICM: FunctionPass = optional(names::HOIST).needs(PRUNED).runs(loops::hoist);
const STRENGTH_REDUCTION: FunctionPass = optional(names::STEP_POINTERS)
    .needs(PRUNED)
    .runs(loops::reduce_strength);
/// It runs after the passes across calls, since it hides from them where a pointer comes from.
pub(super) const TAIL_DUPLICATION: FunctionPass = optional(names::DUPLICATE_TAILS)
    .needs(&[IrForm::Pruned, IrForm::Placed])
    .runs(tail_duplication::run);
const EARLY_RETURNS: FunctionPass = optional(names::EARLY_RETURNS)
    .needs(PRUNED)
    .runs(early_returns::run);
const SINK: FunctionPass = optional(names::SINK).needs(PRUNED).runs(sink::run);
const IF_CONVERSION: FunctionPass = optional(names::IF_CONVERSION)
    .needs(&[IrForm::Pruned, IrForm::WordLevel])
    .runs(if_conversion::run);
const PEEPHOLE: FunctionPass = optional(names::PEEPHOLE)
    .needs(&[IrForm::WordLevel])
    .runs(peephole::run);
const BLOCK_COPIES: FunctionPass = optional(names::BLOCK_COPIES)
    .needs(&[IrForm::WordLevel])
    .runs(block_copies::run);
const REUSE_SCRATCH: FunctionPass = optional(names::REUSE_SCRATCH)
    .needs(&[IrForm::WordLevel])
    .runs(redundant_scratch::run);
/// A semantic operation may rely on an earlier guard, so no guard moves until those are gone.
const JOIN_GUARDS: FunctionPass = optional(names::JOIN_GUARDS)
    .needs(&[IrForm::WordLevel])
    .runs(join_guards::run);

// The passes that need more than one function. The pipeline calls each of them itself.

pub(super) const INLINE: PassInfo = optional(names::INLINE);
/// Without the optimizer, gives each statement that reverts a `REVERT` of its own, and inlines
/// the routines of a few instructions.
pub(super) const INLINE_REVERTS: PassInfo = required("inline-reverts");
/// Without the optimizer, moves each routine that has one call into its caller.
pub(super) const SINGLE_CALLS: PassInfo = required("inline-routines").needs(PRUNED).ensures(PRUNED);
/// Without the optimizer, removes the masks of values that are clean already.
pub(super) const REDUNDANT_CLEANUP: PassInfo = required("drop-masks").needs(PRUNED);
/// Interprocedural propagation: lets `simplify` use what holds of the arguments at every call.
pub(super) const SPECIALIZE: PassInfo = optional(names::SPECIALIZE);
pub(super) const MERGE_FUNCTIONS: PassInfo = optional(names::MERGE_FUNCTIONS).needs(PRUNED);
pub(super) const STATIC_OBJECTS: PassInfo = optional(names::STATIC_OBJECTS).needs(PRUNED);
pub(super) const FOLD_ADDRESSES: PassInfo = optional(names::FOLD_ADDRESSES).needs(PLACED);
pub(super) const DEAD_STORES_ACROSS_CALLS: PassInfo = optional(names::DEAD_STORES).needs(PRUNED);
pub(super) const PASS_SLOTS: PassInfo = optional(names::PASS_SLOTS).needs(PRUNED);
pub(super) const HEAP_START: PassInfo = optional(names::HEAP_START).needs(PLACED);
pub(super) const ETHER_CHECK: PassInfo = optional(names::ETHER_CHECK).needs(PLACED);
pub(super) const MOVE_ENDINGS: PassInfo = optional(names::MOVE_ENDINGS).needs(PRUNED);
pub(super) const DEAD_ARGUMENTS: PassInfo = optional(names::SIGNATURES).needs(PRUNED);

/// Runs on a function that is new or has changed. Dead code elimination comes before dead store
/// elimination too, because an unused load would keep a store alive.
pub(super) const CLEANUP: &[FunctionPass] = &[
    SIMPLIFY_CFG,
    SIMPLIFY,
    SIMPLIFY_CFG,
    DEAD_CODE_ELIMINATION,
    DEAD_STORE_ELIMINATION,
    DEAD_CODE_ELIMINATION,
    COMPACT,
];
/// Runs on each function in the first top-down sweep over an object. A pass that leaves the
/// function stale is followed by [`CLEANUP`].
pub(super) const FIRST_SWEEP: &[FunctionPass] = &[UNROLL, SROA];
/// Runs in the second sweep, in the same way.
pub(super) const SECOND_SWEEP: &[FunctionPass] = &[
    SROA,
    CODE_HOISTING,
    LICM,
    STRENGTH_REDUCTION,
    PARTIAL_UNROLL,
];
/// Runs on each function once the static objects have their addresses, and allocates the others.
pub(super) const PLACEMENT: &[FunctionPass] = &[REMOVE_REDUNDANT_RECLAIMS, PLACE_OBJECTS];
/// Runs last on each function of an object, and takes it to the word level.
pub(super) const LOWERING: &[FunctionPass] = &[
    EARLY_RELEASE,
    EARLY_RETURNS,
    SINK,
    EXPAND,
    IF_CONVERSION,
    PEEPHOLE,
    BLOCK_COPIES,
    REUSE_SCRATCH,
    JOIN_GUARDS,
    DEAD_CODE_ELIMINATION,
];
