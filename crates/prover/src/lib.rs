//! Proves that two builds of a contract behave alike, one entry point at a time.
//!
//! The prover runs the two final bytecodes side by side on symbolic inputs (`prover`). Their words
//! are normalized terms (`term`), simplified under the path condition (`path`), so most comparisons
//! hold by construction. An SMT solver settles the rest (`solver`), and a difference is reported
//! only after it has been run on a real EVM (`counterexample`). `docs/proofs.md` explains the
//! method and lists its assumptions.
//!
//! This crate is there to find the compiler's mistakes, so of the compiler's crates it uses only
//! `ferrosol-target`, the table of facts about the EVM.

mod bounds;
mod calldata;
mod counterexample;
mod machine;
mod path;
mod prover;
mod runtime;
mod solver;
mod term;
mod trace;

use std::io;
use std::path::Path;
use std::time::Duration;

use ferrosol_compare::{AbiFunction, Contract, Divergence, EntryKind};
use ferrosol_target::EvmVersion;

pub use self::bounds::Bounds;

use self::prover::{Failure, Prover};

/// One entry point whose two builds are to be proved equivalent.
pub struct ProofTask<'a> {
    /// The contract, and those that it may create.
    pub contracts: &'a [Contract],
    /// An index into `contracts`.
    pub contract: usize,
    /// One of the contract's entry points, or [`other_calldata`].
    pub function: &'a AbiFunction,
    /// The version that the code runs on.
    pub evm_version: EvmVersion,
    /// The time for the whole proof.
    pub time_limit: Duration,
    /// The Z3 executable.
    pub solver: &'a Path,
}

/// What is known of an entry point after an attempt at its proof.
#[derive(Debug)]
pub enum ProofResult {
    /// The builds do the same for every input and every state.
    Proved,
    /// They do the same wherever these bounds hold.
    ProvedWithinBounds(Bounds),
    /// They differ on this script, which has been run.
    Different(Box<Divergence>),
    /// They may differ in this way on some path, but no script has shown it. Tests that agree are no
    /// evidence against that, since a script may be unable to see the difference.
    Unconfirmed(String),
    /// Nothing is known, for this reason.
    Undecided(String),
}

/// The entry point that stands for all calls that select no function.
pub fn other_calldata() -> AbiFunction {
    AbiFunction {
        kind: EntryKind::Fallback,
        signature: "fallback".to_owned(),
        is_payable: true,
        is_callable: true,
        ..AbiFunction::default()
    }
}

/// Tries to prove that both builds of an entry point do the same. It fails only if the solver
/// cannot be run.
pub fn prove(task: &ProofTask) -> io::Result<ProofResult> {
    Ok(match Prover::new(task)?.prove() {
        Ok(bounds) if bounds.is_empty() => ProofResult::Proved,
        Ok(bounds) => ProofResult::ProvedWithinBounds(bounds),
        Err(Failure::Different(divergence)) => ProofResult::Different(divergence),
        Err(Failure::Unconfirmed(reason)) => ProofResult::Unconfirmed(reason),
        Err(Failure::Undecided(reason)) => ProofResult::Undecided(reason),
        Err(Failure::Unanswered) => ProofResult::Unconfirmed(
            "the builds may differ on a path that is too hard for the solver".to_owned(),
        ),
        Err(Failure::Exhausted) => ProofResult::Undecided("the proof takes too long".to_owned()),
        Err(Failure::TooManyShapes) => {
            ProofResult::Undecided("its arguments are too many or too large".to_owned())
        }
        Err(Failure::Solver(error)) => return Err(error),
    })
}
