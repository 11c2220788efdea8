//! What Nitro, the node of Arbitrum chains, accepts of a Stylus program and charges for it.
//!
//! The figures are the defaults in Nitro's source for Stylus version 2 and ArbOS 50. A chain's owner can change some.
//! The compiler checks and prices its modules by them, and the test host meters by them.

mod activation;
pub mod prices;

pub use activation::{
    Activation, Charge, MAX_MODULE_BYTES, MAX_PAGES, MAX_STACK_WORDS, MeteredFunction, activate,
};
