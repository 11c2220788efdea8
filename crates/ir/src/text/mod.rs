//! The IR as text, which parses back to the same graph.
//!
//! ```text
//! fn @main() {                       ; the first function of a module is its entry
//!   v0 = calldataload 0
//!   v1, v2 = @split(v0)
//!   guard.panic11 v2
//!   branch v1, b1(v1), b2
//! b1(v3):
//!   sstore 0, v3
//!   ret
//! b2:
//!   revert 0, 0                      ; `unreachable` is implied after an operation that halts
//! }
//!
//! fn @split(v0) -> 2 inline_never {
//!   switch v0, 1: b1(7), 2: b1(9), default: b1(v0)
//! b1(v1):
//!   v2 = checked_add.u8 v1, 1
//!   ret v1, v2
//! }
//! ```
//!
//! The printer lists the reachable blocks in reverse postorder and numbers blocks and values as it
//! meets them, so equal graphs give equal text. The parser takes any names. Spans are not printed.

mod cursor;
mod mnemonic;
mod parse;
mod print;

pub use cursor::ParseError;
pub use parse::{parse_module, parse_program, parse_source};
pub use print::{FunctionNames, Listing, print_function, print_module, print_program};
