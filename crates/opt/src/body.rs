//! What a pass works on: a function with the facts that passes have learned about it
//! ([`AnalyzedBody`]), and the rest of the program as the pass may see it ([`PassContext`]).

use ferrosol_ir::cost::{self, CostModel};
use ferrosol_ir::{Block, CallGraph, Cfg, Effects, FuncId, Function, Loops, Op, Spaces, Value};
use ferrosol_source::Span;
use fixedbitset::FixedBitSet;
use oxc_index::IndexVec;

use crate::journal::Decision;
use crate::lattice::LatticeValue;
use crate::settings::OptimizerSettings;
use crate::summary::FunctionSummary;

/// A value is small if it has at most this many bits.
pub(crate) const SMALL_VALUE_BITS: usize = 128;

/// The functions of one object.
pub(crate) type Bodies = IndexVec<FuncId, AnalyzedBody>;

/// What a call to each function can do.
pub(crate) type FunctionSummaries = IndexVec<FuncId, FunctionSummary>;

/// What holds of the arguments of one call.
#[derive(Clone)]
pub(crate) struct CallFacts {
    pub callee: FuncId,
    pub arguments: Vec<LatticeValue>,
}

/// A function under optimization, with the facts that passes have learned about it.
#[derive(Clone)]
pub(crate) struct AnalyzedBody {
    pub function: Function,
    /// What holds of each parameter at every call. Empty if nothing is known.
    pub parameters: Vec<LatticeValue>,
    /// What holds of each result. Empty if nothing is known.
    pub results: Vec<LatticeValue>,
    /// The facts about each call from the last run of `simplify`, if there has been one.
    pub calls: Option<Vec<CallFacts>>,
    /// The values known to point into the heap.
    pub heap_pointers: FixedBitSet,
    /// The values known to have at most [`SMALL_VALUE_BITS`] bits.
    pub small_values: FixedBitSet,
    /// Whether the function has changed since it was last simplified.
    pub is_stale: bool,
    /// Whether it has been simplified since its summary was made.
    pub has_outdated_summary: bool,
    /// Whether the function is the entry of an object, and so finds memory untouched.
    pub starts_object: bool,
}

impl AnalyzedBody {
    /// Wraps a function about which nothing is known yet.
    pub(crate) fn new(function: Function) -> AnalyzedBody {
        AnalyzedBody {
            function,
            parameters: Vec::new(),
            results: Vec::new(),
            calls: None,
            heap_pointers: FixedBitSet::new(),
            small_values: FixedBitSet::new(),
            is_stale: true,
            has_outdated_summary: false,
            starts_object: false,
        }
    }

    /// An empty body that takes the place of a function which is being worked on or has no callers.
    pub(crate) fn placeholder() -> AnalyzedBody {
        let mut function = Function::new("", Span::NONE, 0, 0);
        function.attributes.inlining = ferrosol_ir::Inlining::Never;
        AnalyzedBody::new(function)
    }

    /// Whether a value is known to have at most [`SMALL_VALUE_BITS`] bits.
    pub(crate) fn is_small(&self, value: Value) -> bool {
        self.small_values.contains(value.index())
            || self
                .function
                .as_constant(value)
                .is_some_and(|word| word.bit_len() <= SMALL_VALUE_BITS)
    }

    pub(crate) fn is_heap_pointer(&self, value: Value) -> bool {
        self.heap_pointers.contains(value.index())
    }
}

/// Moves a function out of its table, and leaves an empty one of the same name.
pub(crate) fn take_function(function: &mut Function) -> Function {
    let empty = Function::new(function.name.clone(), Span::NONE, 0, 0);
    std::mem::replace(function, empty)
}

/// The call graph of an object's functions as they currently are.
pub(crate) fn call_graph(bodies: &Bodies) -> CallGraph {
    let callees = bodies.iter().map(|body| body.function.callees().collect());
    CallGraph::from_callees(callees.collect())
}

/// What a pass may consult besides its own function.
#[derive(Clone, Copy)]
pub(crate) struct PassContext<'a> {
    pub settings: &'a OptimizerSettings,
    /// Indexed like the callees of the function under optimization.
    pub summaries: &'a FunctionSummaries,
    /// The functions of the whole program, as far as they have been prepared.
    pub prepared: &'a IndexVec<FuncId, Function>,
    pub model: CostModel,
    /// Whether the function under optimization is on a cycle of calls, or leads to one.
    pub reaches_recursion: bool,
}

impl<'a> PassContext<'a> {
    /// The same context with other summaries.
    pub(crate) fn with_summaries(self, summaries: &'a FunctionSummaries) -> PassContext<'a> {
        PassContext { summaries, ..self }
    }

    /// The most that an operation can do. For a call, the summary of its callee says that.
    pub(crate) fn effects(&self, op: Op) -> Effects {
        match op {
            Op::Call(callee) => self.summaries[callee].effects,
            _ => op.effects(),
        }
    }

    /// Whether an operation is a call that may recurse. Each value that is live across such a call
    /// takes a word of the stack that the recursion could have used. Within the cycle, it takes one
    /// at every level.
    pub(crate) fn may_recurse(&self, op: Op) -> bool {
        matches!(op, Op::Call(callee) if self.summaries[callee].reaches_recursion)
    }

    /// Tells the journal, if there is one, why a transformation is applied or rejected.
    pub(crate) fn record_decision(&self, is_applied: bool, decision: impl FnOnce() -> Decision) {
        if let Some(journal) = &self.settings.journal {
            journal.record_decision(is_applied, decision());
        }
    }

    /// How often each block runs in one call of its function.
    pub(crate) fn block_frequencies(&self, function: &Function) -> IndexVec<Block, f32> {
        let cfg = Cfg::new(function);
        let loops = Loops::new(&cfg);
        let reverting = self.reverting_blocks(function, &cfg);
        cost::block_frequencies(function, &cfg, &loops, &reverting, |callee| {
            self.summaries[callee]
                .effects
                .writes
                .intersects(Spaces::OUTSIDE)
        })
    }

    /// Whether each block leads only to a revert.
    pub(crate) fn reverting_blocks(&self, function: &Function, cfg: &Cfg) -> IndexVec<Block, bool> {
        cost::reverting_blocks(function, cfg, |callee| {
            self.summaries[callee].always_reverts()
        })
    }
}
