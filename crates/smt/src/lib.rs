//! The EVM's arithmetic in SMT-LIB, and a Z3 process that answers questions about it.
//!
//! Every script can use the sort `Word`, which is a bit vector. Each opcode whose result depends
//! only on its operands is a function on words, named as in Yul after a `$`. For example, this
//! script is unsatisfiable, which proves that division by zero gives zero:
//!
//! ```text
//! (declare-const x Word)
//! (assert (distinct ($div x (_ bv0 256)) (_ bv0 256)))
//! ```
//!
//! The width of a word is a parameter, since some proofs are too slow at 256 bits. A test compares
//! the definitions with the constant folder's `eval` on boundary words.

mod solver;
#[cfg(test)]
mod tests;
mod words;

pub use solver::{CoreOrModel, Question, Satisfiability, Solver};
pub use words::{literal, prelude};
