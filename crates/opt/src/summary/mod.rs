//! Function summaries: what a call to a function can do, as its caller sees it.
//!
//! These are only the types. The modules of `analysis` compute them from a function's code and from
//! the summaries of its callees. Declared mutability plays no part.

mod places;
mod sources;

use std::sync::Arc;

use ferrosol_ir::{Block, Effects, FuncId, Spaces};
use oxc_index::IndexVec;

pub(crate) use self::places::{MemorySet, PlaceSet, SlotSet};
pub(crate) use self::sources::AddressSources;
use crate::lattice::LatticeValue;

/// All that the optimizer knows about a callee without looking at its code.
#[derive(Clone, Debug)]
pub(crate) struct FunctionSummary {
    /// The spaces that it may read and write.
    pub effects: Effects,
    /// The places within memory and storage that it may read and write.
    pub mod_ref: ModRef,
    /// Whether a call to it may return.
    pub can_return: bool,
    /// Whether it has no loop and no recursion, so that a call without effects may be removed.
    pub terminates: bool,
    /// Whether a call that has returned would return the same again for the same arguments, and has
    /// changed nothing but scratch memory. Code that ends the contract's call may do anything.
    pub is_repeatable: bool,
    /// Whether it is on a cycle of calls, or leads to one.
    pub reaches_recursion: bool,
    /// What holds of each result. Empty if nothing is known.
    pub results: Vec<LatticeValue>,
    /// The estimated size of its code.
    pub bytes: f32,
    /// Its use of the stack. `None` if the optimizer is off, since only inlining needs it.
    pub pressure: Option<Arc<StackPressure>>,
    /// Whether it seems to move the free memory pointer on a path that returns.
    pub allocates: bool,
    /// Found while the function is prepared, when allocations are still single operations.
    pub escapes: EscapeSummary,
    /// If its only result is a new object, the size of that object in words.
    pub object_words: Option<u32>,
    /// The function among the prepared ones that does the same.
    pub prepared: Option<FuncId>,
}

impl FunctionSummary {
    /// The summary that assumes the worst. The functions on a cycle see each other so.
    pub(crate) const UNKNOWN: FunctionSummary = FunctionSummary {
        effects: Effects::ALL,
        mod_ref: ModRef {
            read: PlaceSet::ALL,
            written: PlaceSet::ALL,
        },
        can_return: true,
        terminates: false,
        is_repeatable: false,
        reaches_recursion: true,
        results: Vec::new(),
        bytes: f32::INFINITY,
        pressure: None,
        allocates: true,
        escapes: EscapeSummary::UNKNOWN,
        object_words: None,
        prepared: None,
    };

    /// Whether a call can neither return nor end the contract's call with success.
    pub(crate) fn always_reverts(&self) -> bool {
        !self.can_return && !self.effects.writes.contains(Spaces::EXIT)
    }
}

/// The places that a call may modify, and those that it may reference.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ModRef {
    /// The places whose contents from before the call may be read.
    pub read: PlaceSet,
    /// The places that may have changed when the call returns.
    pub written: PlaceSet,
}

/// How many values a function keeps on the stack at once.
#[derive(Clone, Debug, Default)]
pub(crate) struct StackPressure {
    /// The greatest number of values that are live at any point.
    pub max_live: usize,
    /// For each block, the greatest number of values that are live across one of its calls.
    pub across_calls: IndexVec<Block, u8>,
}

/// What a function, or one iteration of a loop, does with addresses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct EscapeSummary {
    /// The sources of each result. A result that is missing here may come from anywhere.
    pub results: Vec<AddressSources>,
    /// What may be stored in the memory that the code allocates.
    pub fresh_contents: AddressSources,
    /// What may be stored in any other memory.
    pub escaped: AddressSources,
    /// Whether the compiler's own code allocates there. A store to the free memory pointer by
    /// assembly does not count, since it may have any purpose.
    pub allocates: bool,
}

impl EscapeSummary {
    /// The summary in which everything escapes.
    pub(crate) const UNKNOWN: EscapeSummary = EscapeSummary {
        results: Vec::new(),
        fresh_contents: AddressSources::ALL,
        escaped: AddressSources::ALL,
        allocates: true,
    };

    /// Whether no address of the memory that a function allocates is left when it has returned.
    pub(crate) fn leaves_only_garbage(&self, result_count: usize) -> bool {
        self.results.len() == result_count
            && !self.escaped.may_be_fresh()
            && !self.results.iter().any(|result| result.may_be_fresh())
    }
}
