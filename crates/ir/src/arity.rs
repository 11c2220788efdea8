//! The numbers of words that an operation or a function takes and gives.

/// How many operands an instruction has, and how many results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arity {
    /// The number of operands. For a call, it is the number of the callee's parameters.
    pub operands: usize,
    /// The number of results.
    pub results: usize,
}

impl Arity {
    /// The arity with these numbers of operands and of results.
    pub const fn new(operands: usize, results: usize) -> Arity {
        Arity { operands, results }
    }
}
