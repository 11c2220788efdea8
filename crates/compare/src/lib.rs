//! Compares builds of the same contracts by running them.
//!
//! A [`World`] runs the steps of a [`Script`] on each build, and requires the same status, return
//! data, logs, outgoing calls, creations, immutables, balances, storage and transient storage.
//! [`fuzz`] searches for steps on which the builds differ, and [`Coverage`] tells how many of each
//! function's branches that search has reached. [`run`] is a much cheaper search, without guidance.
//!
//! This crate is there to find the compiler's mistakes, so it must not share the compiler's
//! assumptions. It sees only bytecode and Standard JSON, its ABI coder is alloy's, and its EVM is
//! revm. Of the compiler's crates it uses only `ferrosol-target`, the table of facts about the EVM.

mod abi;
mod addresses;
mod branches;
mod build;
mod catalogue;
mod code;
mod compiler;
mod coverage;
mod dictionary;
mod differential;
mod fuzz;
mod generator;
pub mod json_values;
mod recorder;
mod script;
pub mod source_map;
mod world;

pub use abi::{AbiFunction, EntryKind, Interface};
pub use build::{Build, CodeLayout, Contract, Library};
pub use catalogue::{Catalogue, CodeIdentity, CompiledContract};
pub use compiler::{ask_compiler, parse_answer, run_compiler};
pub use coverage::{Branches, ContractReport, Coverage, FunctionReport, MissedBranch};
pub use differential::{Agreement, exercise, run};
pub use fuzz::{Campaign, FuzzResult, Seed, fuzz};
pub use generator::sample_arguments;
pub use recorder::ProfileRecorder;
pub use script::{Answer, Call, Callback, Script, StateChange, Step, Store};
pub use world::{CodeReads, Divergence, Instance, Mismatch, RUNAWAY_FACTOR, World};
