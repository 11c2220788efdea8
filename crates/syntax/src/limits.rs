//! How deep a syntax tree may be. Later stages recurse over trees and rely on these bounds.
//!
//! The two limits share one budget. For example, a path through the tree that has half the maximum
//! nesting may have only half the maximum chain length.

/// The most statements, expressions, types or Yul objects that may enclose one another.
pub const MAX_NESTING: u32 = 1024;

/// The most links in a chain that looks flat in the source but is deep in the tree, such as
/// `a + b + c`, `a.b[i](x)` or `else if`.
pub const MAX_CHAIN: u32 = 8192;
