//! A function under optimization, with what passes have learnt about it, and what they may consult.

use ferrosol_ir::cost::{self, CostModel};
use ferrosol_ir::{Block, Cfg, Effects, FuncId, Function, Loops, Op, Value};
use ferrosol_source::Span;
use fixedbitset::FixedBitSet;
use oxc_index::IndexVec;

use crate::lattice::Fact;
use crate::summary::Summary;
use crate::{Decision, Settings};

#[derive(Clone)]
pub(crate) struct Body {
    pub function: Function,
    /// What holds of each parameter at every call. Empty if nothing is known.
    pub parameters: Vec<Fact>,
    /// What holds of each result. Empty if nothing is known.
    pub results: Vec<Fact>,
    /// What held of the arguments of each call when the function was last simplified, if it has been.
    pub calls: Option<Vec<(FuncId, Vec<Fact>)>>,
    /// The values known to point into the heap.
    pub heap_pointers: FixedBitSet,
    /// The values known to lie below 2^128.
    pub small_values: FixedBitSet,
    /// Whether the function has changed since it was last simplified.
    pub stale: bool,
    /// Whether it has been simplified since its summary was made.
    pub is_changed: bool,
    /// Whether the function is the entry of an object, and so finds memory untouched.
    pub starts_object: bool,
}

impl Body {
    pub(crate) fn new(function: Function) -> Body {
        Body {
            function,
            parameters: Vec::new(),
            results: Vec::new(),
            calls: None,
            heap_pointers: FixedBitSet::new(),
            small_values: FixedBitSet::new(),
            stale: true,
            is_changed: false,
            starts_object: false,
        }
    }

    /// Stands where a function has been taken out or is no longer called.
    pub(crate) fn empty() -> Body {
        let mut function = Function::new("", Span::NONE, 0, 0);
        function.attributes.inlining = ferrosol_ir::Inlining::Never;
        Body::new(function)
    }

    pub(crate) fn is_small(&self, value: Value) -> bool {
        self.small_values.contains(value.index())
            || self
                .function
                .as_constant(value)
                .is_some_and(|word| word.bit_len() <= 128)
    }

    pub(crate) fn is_heap_pointer(&self, value: Value) -> bool {
        self.heap_pointers.contains(value.index())
    }
}

/// Moves a function out of its table.
pub(crate) fn take(function: &mut Function) -> Function {
    std::mem::replace(
        function,
        Function::new(function.name.clone(), Span::NONE, 0, 0),
    )
}

#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub settings: &'a Settings,
    pub summaries: &'a IndexVec<FuncId, Summary>,
    /// The functions of the whole program that have been prepared.
    pub prepared: &'a IndexVec<FuncId, Function>,
    pub model: CostModel,
    /// Whether the function under optimization is on a cycle of calls, or leads to one.
    pub reaches_recursion: bool,
}

impl Context<'_> {
    pub(crate) fn effects(&self, op: Op) -> Effects {
        match op {
            Op::Call(callee) => self.summaries[callee].effects,
            _ => op.effects(),
        }
    }

    /// Whether an operation is a call that may recurse. Each value that is live across it takes a word of the stack that
    /// the recursion could have used, and within the cycle one at every level.
    pub(crate) fn may_recurse(&self, op: Op) -> bool {
        matches!(op, Op::Call(callee) if self.summaries[callee].reaches_recursion)
    }

    /// Tells the journal, if there is one, why something is done or is not.
    pub(crate) fn decide(&self, is_done: bool, decision: impl FnOnce() -> Decision) {
        if let Some(journal) = &self.settings.journal {
            journal.decide(is_done, decision());
        }
    }

    /// How often each block runs in one call of its function.
    pub(crate) fn block_frequencies(&self, function: &Function) -> IndexVec<Block, f32> {
        let cfg = Cfg::new(function);
        cost::block_frequencies(
            function,
            &cfg,
            &Loops::new(&cfg),
            &self.reverting_blocks(function, &cfg),
        )
    }

    pub(crate) fn reverting_blocks(&self, function: &Function, cfg: &Cfg) -> IndexVec<Block, bool> {
        cost::reverting_blocks(function, cfg, |callee| {
            self.summaries[callee].always_reverts()
        })
    }
}
