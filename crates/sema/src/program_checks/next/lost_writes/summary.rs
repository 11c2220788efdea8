//! The summary of a function: what its callers need to know about its accesses to memory.

use std::collections::BTreeSet;

use ferrosol_source::Span;

use super::references::{AccessPath, PointsToSet};

/// How a temporary object is created.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TemporaryKind {
    /// A copy from storage, calldata or code.
    Conversion,
    /// Such a copy that is made for a slice to refer to. No variable can name it, because a slice
    /// is only a view.
    View,
    /// A copy of the elements of a slice. It shares the objects that the elements refer to.
    SliceConversion,
    /// The copy that is made when a data enum is read from outside memory.
    Payload,
    /// The variable of a pattern itself, as opposed to what it refers to.
    Binding,
    /// A copy or a new object that a user-defined `[]` returns.
    Subscript,
    /// A new object, which is not a copy of anything.
    Allocation,
}

/// An object in memory that an expression creates.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct TemporaryObject {
    /// The expression that creates it.
    pub span: Span,
    pub kind: TemporaryKind,
    /// Whether code or a type of the `next` language creates it.
    pub is_next: bool,
}

/// How an object is read.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ReadKind {
    /// A value is read out of the object, or the object is an argument of an event or an error.
    Value,
    /// The object is copied, encoded, returned or given a name.
    Whole,
    /// A reference to the object is stored in another one, through which it may be read at any
    /// time.
    Escape,
}

/// What becomes of a write. Evidence from several places is combined by taking the maximum.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum WriteFate {
    /// Nothing observes the write. For a temporary, this is an error.
    Unread,
    /// The write may be read back or may go to another object, or the code that makes it has
    /// another purpose. For a temporary, this is a warning.
    Doubtful,
    /// The changed object is used whole.
    Kept,
}

/// A read of a part of an argument.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ParameterRead {
    pub parameter: usize,
    pub path: AccessPath,
    pub kind: ReadKind,
}

/// A write to a part of an argument.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ParameterWrite {
    pub parameter: usize,
    pub path: AccessPath,
    /// What becomes of the write within the function.
    pub fate: WriteFate,
}

/// What a function or a modifier does with its arguments, and what it returns.
#[derive(Default, PartialEq)]
pub(super) struct AccessSummary {
    pub reads: BTreeSet<ParameterRead>,
    /// The reads of a modifier that may come after its `_`.
    pub late_reads: BTreeSet<ParameterRead>,
    /// Whether a modifier may run its `_` more than once.
    pub repeats_body: bool,
    pub writes: BTreeSet<ParameterWrite>,
    /// What the results refer to. A temporary in this set is an index into `temporaries`.
    pub results: PointsToSet,
    /// The temporaries that are returned, at most one of each kind.
    pub temporaries: Vec<TemporaryObject>,
    /// Whether the function does anything that can be observed outside memory.
    pub has_effects: bool,
    /// Whether it writes the result of arithmetic that may revert. A call may then be a dry run,
    /// which is made only to see whether it reverts.
    pub has_checks: bool,
}

impl AccessSummary {
    /// Adds a returned temporary and returns its index. Temporaries of one kind share an entry,
    /// because callers need not tell them apart.
    pub(super) fn add_temporary(&mut self, temporary: TemporaryObject) -> usize {
        if let Some(index) = self
            .temporaries
            .iter()
            .position(|other| other.kind == temporary.kind)
        {
            return index;
        }
        self.temporaries.push(temporary);
        self.temporaries.len() - 1
    }
}
