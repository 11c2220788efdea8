//! The back end's result: bytes, and what tools need to know about them.

use std::sync::Arc;

use ferrosol_ir::SymbolId;
use ferrosol_source::Span;

#[derive(Clone, Debug, Default)]
pub struct Bytecode {
    /// Library addresses and immutables are zeros.
    pub bytes: Vec<u8>,
    /// The length of the object's own instructions, which data follows.
    pub code_size: usize,
    /// The 20 bytes of each library address, those in embedded objects too, by offset.
    pub link_references: Vec<Reference>,
    /// The 32 bytes of each load of an immutable in the object's own code, by offset.
    pub immutable_references: Vec<Reference>,
    /// One entry for each of the object's own instructions.
    pub source_map: Vec<MapEntry>,
    /// The functions that still have an address of their own.
    pub functions: Vec<FunctionEntry>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference {
    pub symbol: SymbolId,
    pub offset: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MapEntry {
    /// [`Span::NONE`] for code that stands for no source text.
    pub span: Span,
    pub jump: Jump,
    pub modifier_depth: u16,
}

/// How a jump changes the stack of internal calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Jump {
    Regular,
    In,
    Out,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FunctionEntry {
    pub name: Arc<str>,
    pub span: Span,
    pub offset: usize,
    pub parameter_count: usize,
    pub result_count: usize,
}

impl MapEntry {
    pub const NONE: MapEntry = MapEntry { span: Span::NONE, jump: Jump::Regular, modifier_depth: 0 };
}
