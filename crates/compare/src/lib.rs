//! Compares builds of one contract, by running them and by proof.
//!
//! [`run`] makes the same seeded calls on each build, and requires the same status, return data,
//! logs, outgoing calls and storage. [`prove`] follows every path of one function in two builds,
//! and asks a solver whether they can differ.
//!
//! This crate is there to find the compiler's mistakes, so it must not share the compiler's
//! assumptions. It sees only bytecode and Standard JSON, its ABI coder is alloy's, and its EVM is
//! revm. Of the compiler's crates it uses only `ferrosol-target`, the table of facts about the EVM.

mod abi;
mod build;
mod catalogue;
mod code;
mod differential;
mod generator;
pub mod json_values;
mod lockstep;
mod proof;
mod recorder;
mod script;
pub mod source_map;

pub use abi::{AbiFunction, Interface};
pub use build::{Build, Library, ask_compiler, run_compiler};
pub use catalogue::{Catalogue, CodeIdentity, CompiledContract};
pub use differential::{Agreement, Campaign, FunctionUsage, exercise, run};
pub use generator::sample_arguments;
pub use lockstep::{Divergence, Mismatch};
pub use proof::{ProofResult, prove};
pub use recorder::ProfileRecorder;
pub use script::{Call, Script};
