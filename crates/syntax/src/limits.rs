//! How deep a syntax tree may be. Later stages recurse over trees and rely on these bounds.
//!
//! The two limits share one budget: a path through the tree may spend half of it on each.

/// The most statements, expressions, types or Yul objects that may enclose one another.
pub const MAX_NESTING: u32 = 1024;

/// The most links in a chain that is flat on the page but deep in the tree: `a + b + c`, `a.b[i](x)`
/// or `else if`.
pub const MAX_CHAIN: u32 = 8192;
