//! Lexer, parser and syntax tree for Solidity and Yul. Nothing here knows what a name means.
//!
//! Like solc's, the parser gives up on a file at the first fault that leaves the structure in doubt, and
//! reports lesser faults as it goes. The depth of every tree is bounded: see [`limits`].

pub mod ast;
mod feature;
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
use crate::lexer::Language;
use crate::parser::Parser;

/// What the language depends on.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub release: Release,
    pub evm_version: EvmVersion,
}

/// The outcome of parsing one file.
#[derive(Debug)]
pub struct Parsed<'a, T> {
    /// `None` exactly if one of the diagnostics is an error.
    pub tree: Option<&'a T>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Parses a Solidity file.
pub fn parse<'a>(
    arena: &Member<'a>,
    file: FileId,
    text: &'a str,
    target: Target,
) -> Parsed<'a, ast::SourceUnit<'a>> {
    Parser::new(arena, file, text, target, Language::of_file(text)).run(Parser::source_unit)
}

/// Parses a Yul file: an object, or a block, which stands for an object named `object`.
pub fn parse_yul<'a>(
    arena: &Member<'a>,
    file: FileId,
    text: &'a str,
    target: Target,
) -> Parsed<'a, yul::ast::Object<'a>> {
    Parser::new(arena, file, text, target, Language::Yul).run(Parser::yul_file)
}
