//! The back end's result: bytes, and what tools need to know about them.

use std::ops::Range;
use std::sync::Arc;

use ferrosol_ir::SymbolId;
use ferrosol_source::{FileId, Span};
use serde::{Deserialize, Serialize};

use crate::locals::Naming;

/// Its stored form leaves out what only debuggers need: the inlined calls and the places of variables.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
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
    /// The addresses in memory at which values are kept that the stack cannot reach.
    pub spill_area: Range<usize>,
    /// The offset of each instruction that pushes the address of another.
    pub address_pushes: Vec<usize>,
    /// For each computed jump, an offset in its block and the addresses that it can go to.
    pub jump_tables: Vec<(usize, Vec<usize>)>,
    #[serde(skip)]
    pub(crate) inlined_calls: Vec<InlinedCall>,
    /// Each with the index of the instruction that it comes before.
    #[serde(skip)]
    pub(crate) namings: Vec<(usize, Naming)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reference {
    pub symbol: SymbolId,
    pub offset: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MapEntry {
    /// [`Span::NONE`] for code that stands for no source text.
    pub span: Span,
    pub jump: Jump,
    pub modifier_depth: u16,
    /// Stands for the innermost of [`Bytecode::inlined_calls`], or is zero.
    #[serde(skip)]
    pub site: u32,
    /// Whether the instruction is there for coverage tools alone, and serves several places in the code.
    #[serde(skip)]
    pub is_probe: bool,
}

/// A call or a modifier whose code stands in its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InlinedCall {
    pub call: Span,
    pub callee: Span,
    /// As in [`MapEntry`].
    pub(crate) outer: u32,
}

/// How a jump changes the stack of internal calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Jump {
    Regular,
    In,
    Out,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FunctionEntry {
    pub name: Arc<str>,
    pub span: Span,
    pub offset: usize,
    pub parameter_count: usize,
    pub result_count: usize,
    pub returns: bool,
    /// Whether the return address lies beneath the arguments, and not on top of them.
    pub takes_address_first: bool,
}

impl MapEntry {
    pub const NONE: MapEntry = MapEntry {
        span: Span::NONE,
        jump: Jump::Regular,
        modifier_depth: 0,
        site: 0,
        is_probe: false,
    };

    pub(crate) fn at(span: Span) -> MapEntry {
        MapEntry {
            span,
            ..MapEntry::NONE
        }
    }

    /// What is true of an instruction that stands for both entries.
    pub(crate) fn common(self, other: MapEntry) -> MapEntry {
        if self == other {
            self
        } else if self.span == other.span {
            MapEntry {
                jump: self.jump,
                ..MapEntry::at(self.span)
            }
        } else {
            MapEntry {
                jump: self.jump,
                ..MapEntry::NONE
            }
        }
    }
}

impl Bytecode {
    /// Bytes to embed, of which nothing more is known.
    pub fn opaque(bytes: Vec<u8>) -> Bytecode {
        Bytecode {
            bytes,
            ..Bytecode::default()
        }
    }

    /// Gives the files that the stored form names other ids.
    pub fn renumber_files(&mut self, mut file: impl FnMut(FileId) -> FileId) {
        let spans = self
            .source_map
            .iter_mut()
            .map(|entry| &mut entry.span)
            .chain(self.functions.iter_mut().map(|entry| &mut entry.span));
        for span in spans.filter(|span| !span.is_none()) {
            span.file = file(span.file);
        }
    }

    pub fn renumber_symbols(&mut self, mut symbol: impl FnMut(SymbolId) -> SymbolId) {
        for it in self
            .link_references
            .iter_mut()
            .chain(&mut self.immutable_references)
        {
            it.symbol = symbol(it.symbol);
        }
    }

    /// The calls through which an instruction came to be where it is, from the innermost.
    pub fn inlined_calls(&self, entry: &MapEntry) -> impl Iterator<Item = &InlinedCall> {
        let at = |site: u32| self.inlined_calls.get((site as usize).checked_sub(1)?);
        std::iter::successors(at(entry.site), move |call| at(call.outer))
    }
}
