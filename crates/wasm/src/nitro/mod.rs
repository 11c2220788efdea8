//! What Nitro, the node of Arbitrum chains, accepts of a Stylus program and charges for it.
//!
//! The figures are the defaults in Nitro's source for Stylus version 2 and ArbOS 50. A chain's
//! owner can change some of them. The compiler checks and prices its modules by these figures, and
//! the host in the tests meters by them.

mod activation;
mod metering;
pub mod prices;

pub use activation::{ActivatedModule, MAX_MODULE_BYTES, MAX_PAGES, MAX_STACK_WORDS, activate};
pub use metering::{MeterCharge, MeteredFunction};

use crate::Error;

fn unsupported(what: &str) -> Error {
    Error::general(format!(
        "The module has {what}, which Stylus does not support."
    ))
}
