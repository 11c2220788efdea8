//! Lexer, parser and syntax tree for Solidity and Yul. Nothing here knows what a name means.

pub mod ast;
pub mod yul;
