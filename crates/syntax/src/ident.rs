//! Identifiers, which the Solidity tree and the Yul tree share.

use ferrosol_source::Span;

/// One occurrence of a name in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ident<'a> {
    /// The name as it is written.
    pub text: &'a str,
    /// Where it is written.
    pub span: Span,
}
