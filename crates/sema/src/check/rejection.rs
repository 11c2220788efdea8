//! An error that has been chosen but not yet reported.

use ferrosol_source::ErrorCode;

/// The reason why a rule rejects a construct. The caller adds the span and reports it.
#[derive(Clone, Copy)]
pub(super) struct Rejection {
    pub code: ErrorCode,
    /// The whole message, or the part of it that the caller appends to its own words.
    pub message: &'static str,
}

impl Rejection {
    pub(super) const fn new(code: ErrorCode, message: &'static str) -> Self {
        Rejection { code, message }
    }
}
