//! A log for finding out why a proof fails or is slow.
//!
//! It goes to standard error if `FERROSOL_PROVER_TRACE` is set.

use std::sync::LazyLock;

/// How many levels of a term the log shows.
pub(crate) const DEPTH: usize = 5;

pub(crate) static IS_ON: LazyLock<bool> =
    LazyLock::new(|| std::env::var_os("FERROSOL_PROVER_TRACE").is_some());

/// Prints a line of the log. Its arguments are evaluated only if the log is on.
macro_rules! trace {
    ($($arguments:tt)*) => {
        if *$crate::trace::IS_ON {
            eprintln!($($arguments)*);
        }
    };
}

pub(crate) use trace;
