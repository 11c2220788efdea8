//! Every pass, with the forms that it needs its input in and those that it ensures of its output.
//!
//! [`super::manager`] checks both whenever it verifies, so a wrong order of passes fails at the pass that suffers.

use ferrosol_ir::{Cfg, Function, Op, Terminator};

use crate::body::{Body, Context};
use crate::passes::{
    copy, dead_code, dead_stores, early_release, expand, guards, loops, place, reclaim, returns,
    scalars, simplify, sink, tidy,
};

/// A property of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    /// No block that cannot be reached holds code.
    Pruned,
    /// There is no [`Op::Object`] and no [`Op::Reclaim`].
    Placed,
    /// There is no semantic operation at all.
    WordLevel,
}

impl Form {
    pub(super) fn holds(self, function: &Function) -> bool {
        match self {
            Form::Pruned => {
                let cfg = Cfg::new(function);
                function.blocks.iter_enumerated().all(|(block, data)| {
                    cfg.is_reachable(block)
                        || data.insts.is_empty() && data.terminator == Terminator::Unreachable
                })
            }
            Form::Placed => !function
                .placed_insts()
                .any(|inst| matches!(inst.op, Op::Object(_) | Op::Reclaim)),
            Form::WordLevel => !function.placed_insts().any(|inst| inst.op.is_semantic()),
        }
    }
}

pub(super) struct Pass {
    pub name: &'static str,
    /// Whether it runs whatever the settings say. The others can be turned off by their names.
    pub is_required: bool,
    pub needs: &'static [Form],
    pub ensures: &'static [Form],
}

/// A pass that needs nothing but one function.
pub(super) struct LocalPass {
    pub pass: Pass,
    pub run: fn(&mut Body, &Context),
}

const fn optional(name: &'static str) -> Pass {
    Pass {
        name,
        is_required: false,
        needs: &[],
        ensures: &[],
    }
}

const fn required(name: &'static str) -> Pass {
    Pass {
        is_required: true,
        ..optional(name)
    }
}

impl Pass {
    const fn needs(self, needs: &'static [Form]) -> Pass {
        Pass { needs, ..self }
    }

    const fn ensures(self, ensures: &'static [Form]) -> Pass {
        Pass { ensures, ..self }
    }

    const fn runs(self, run: fn(&mut Body, &Context)) -> LocalPass {
        LocalPass { pass: self, run }
    }
}

pub(super) const TIDY: LocalPass = required("tidy").ensures(&[Form::Pruned]).runs(tidy::run);
pub(super) const COMPACT: LocalPass = required("compact")
    .ensures(&[Form::Pruned])
    .runs(copy::compact);
pub(super) const DEAD_CODE: LocalPass = required("dead-code")
    .needs(&[Form::Pruned])
    .runs(dead_code::run);
pub(super) const RECLAIM: LocalPass = optional("reclaim")
    .needs(&[Form::Pruned])
    .runs(reclaim::run);
pub(super) const PLACE_OBJECTS: LocalPass = required("place-objects")
    .ensures(&[Form::Placed])
    .runs(place::run);
pub(super) const SCALARS: LocalPass = optional("split-objects")
    .needs(&[Form::Pruned])
    .runs(scalars::run);
pub(super) const HOIST: LocalPass = optional("hoist").needs(&[Form::Pruned]).runs(loops::hoist);
const IDLE_RECLAIMS: LocalPass = optional("reclaim")
    .needs(&[Form::Pruned])
    .runs(reclaim::drop_idle);
const SIMPLIFY: LocalPass = optional("simplify")
    .needs(&[Form::Pruned])
    .runs(simplify::run);
const DEAD_STORES: LocalPass = optional("dead-stores")
    .needs(&[Form::Pruned])
    .runs(dead_stores::run);
const UNROLL: LocalPass = optional("unroll")
    .needs(&[Form::Pruned])
    .runs(loops::unroll);
const POINTERS: LocalPass = optional("step-pointers")
    .needs(&[Form::Pruned])
    .runs(loops::step_pointers);
const EARLY_RELEASE: LocalPass = required("early-release").runs(early_release::run);
const RETURNS: LocalPass = optional("early-returns")
    .needs(&[Form::Pruned])
    .runs(returns::run);
const SINK: LocalPass = optional("sink").needs(&[Form::Pruned]).runs(sink::run);
const EXPAND: LocalPass = required("expand")
    .needs(&[Form::Pruned])
    .ensures(&[Form::Placed, Form::WordLevel])
    .runs(expand::run);
/// Facts are drawn from guards, so none may move until the semantic operations are gone.
const GUARDS: LocalPass = optional("join-guards")
    .needs(&[Form::WordLevel])
    .runs(guards::run);

pub(super) const INLINE: Pass = optional("inline");
/// Gives each statement that reverts a `REVERT` of its own, without the optimizer.
pub(super) const INLINE_REVERTS: Pass = required("inline-reverts");
/// Lets `simplify` use what holds of a function's arguments at every call.
pub(super) const SPECIALIZE: Pass = optional("specialize");
pub(super) const MERGE_FUNCTIONS: Pass = optional("merge-functions").needs(&[Form::Pruned]);
pub(super) const HEAP_START: Pass = optional("heap-start").needs(&[Form::Placed]);
pub(super) const ENDINGS: Pass = optional("move-endings").needs(&[Form::Pruned]);
pub(super) const SIGNATURES: Pass = optional("signatures").needs(&[Form::Pruned]);

/// For a function that is new or has changed. Unused loads go before the stores that they would keep.
pub(super) const IMPROVE: &[LocalPass] = &[
    TIDY,
    SIMPLIFY,
    TIDY,
    DEAD_CODE,
    DEAD_STORES,
    DEAD_CODE,
    COMPACT,
];
/// For each function of an object. A pass that changes something is followed by [`IMPROVE`].
pub(super) const FIRST_ROUND: &[LocalPass] = &[UNROLL, SCALARS];
pub(super) const SECOND_ROUND: &[LocalPass] =
    &[SCALARS, HOIST, POINTERS, IDLE_RECLAIMS, PLACE_OBJECTS];
/// For each function of an object, last.
pub(super) const LOWER: &[LocalPass] = &[EARLY_RELEASE, RETURNS, SINK, EXPAND, GUARDS, DEAD_CODE];

pub(crate) const INLINE_NAME: &str = INLINE.name;
pub(crate) const SPECIALIZE_NAME: &str = SPECIALIZE.name;

/// The passes that can be turned off.
pub fn pass_names() -> impl Iterator<Item = &'static str> {
    let local = [
        SIMPLIFY,
        DEAD_STORES,
        SCALARS,
        RECLAIM,
        UNROLL,
        HOIST,
        POINTERS,
        RETURNS,
        SINK,
        GUARDS,
    ];
    let wider = [
        INLINE,
        SPECIALIZE,
        SIGNATURES,
        MERGE_FUNCTIONS,
        ENDINGS,
        HEAP_START,
    ];
    local
        .map(|local| local.pass)
        .into_iter()
        .chain(wider)
        .map(|pass| pass.name)
}
