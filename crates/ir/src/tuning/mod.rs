//! The tuning weights of the cost model, the optimizer and the back end.
//!
//! A weight here changes how good the code is and how long a build takes. None of them can change
//! what a program does. Facts about the EVM, and limits that soundness rests on, stay beside the
//! code that needs them.
//!
//! # How to tune a weight again
//!
//! Change one weight at a time, and compare a release build with one from before the change:
//!
//! - `cargo xtask gas` measures the gas of calls to real contracts.
//! - `cargo xtask bench` measures the time of a build.
//!
//! Keep the change if gas or size improves by geometric mean and the other does not get worse. Then
//! refresh the snapshots with `UPDATE_EXPECT=1 cargo test --workspace`. Each weight's comment says
//! what it means and which way the output moves when it grows.

pub mod analysis;
pub mod backend;
pub mod cost;
pub mod passes;
pub mod search;
