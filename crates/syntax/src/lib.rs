//! Lexer, parser and syntax tree for Solidity and Yul. Nothing here knows what a name means.
//!
//! Like solc's parser, this one gives up on a file at the first error that leaves its structure in
//! doubt. It reports lesser errors and continues. The depth of every tree is bounded: see
//! [`limits`].
//!
//! Offsets are 32 bits wide, so the caller must limit the size of a file. The compiler's loader
//! accepts at most 1 GiB.

pub mod ast;
mod feature;
mod ident;
mod lex_error;
mod lexer;
pub mod limits;
pub mod natspec;
mod parser;
mod token;
mod version_range;
pub mod yul;

use bumpalo_herd::Member;
use ferrosol_source::{Diagnostic, FileId};
use ferrosol_target::{EvmVersion, Release};

pub use crate::feature::Feature;
use crate::lexer::Grammar;
use crate::parser::Parser;

/// The settings that decide which syntax and which built-in functions exist.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// The solc release that ferrosol stands in for.
    pub release: Release,
    /// The EVM version that the code is compiled for.
    pub evm_version: EvmVersion,
}

/// The outcome of parsing one file.
#[derive(Debug)]
pub struct Parsed<'a, T> {
    /// The root node. It is `None` if and only if one of the diagnostics is an error.
    pub tree: Option<&'a T>,
    /// The errors and warnings, in the order in which they were found.
    pub diagnostics: Vec<Diagnostic>,
}

/// Parses a Solidity file.
pub fn parse<'a>(
    arena: &Member<'a>,
    file: FileId,
    text: &'a str,
    target: Target,
) -> Parsed<'a, ast::SourceUnit<'a>> {
    Parser::new(arena, file, text, target, Grammar::of_file(text)).run(Parser::parse_source_unit)
}

/// Parses a Yul file: an object, or a block, which stands for an object named `object`.
pub fn parse_yul<'a>(
    arena: &Member<'a>,
    file: FileId,
    text: &'a str,
    target: Target,
) -> Parsed<'a, yul::ast::Object<'a>> {
    Parser::new(arena, file, text, target, Grammar::Yul).run(Parser::parse_yul_file)
}
