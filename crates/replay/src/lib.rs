//! Runs a project's own calls on several builds of its contracts: those of its forge tests, or
//! those that a `calls.json` lists.
//!
//! A [`Recorder`] has forge run the tests once. [`Recording::replay`] then rebuilds the world of
//! each test on the embedded EVM, with each build in turn at the same addresses, and compares every
//! call, result, event and store. Each replay is also held to the recording, so a test whose world
//! could not be rebuilt is reported as not replayed, and never as agreeing.
//!
//! The same calls give a profile, when they run on one build under an observer.

mod calls;
mod comparison;
mod player;
mod recording;
mod report;
mod stage;

pub use calls::{CallsFile, SetUp, is_function_named};
pub use recording::{Recorder, Recording};
pub use report::{Replayed, TestReport, TestReports, TestVerdict};
