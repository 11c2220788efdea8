//! The back end's result: the bytes of an object, and what tools need to know about them.

use std::ops::Range;
use std::sync::Arc;

use ferrosol_ir::{LocalWord, SymbolId};
use ferrosol_source::Span;

/// A linked object.
#[derive(Clone, Debug, Default)]
pub struct Bytecode {
    /// The code and the data after it. Library addresses and immutables are zeros.
    pub bytes: Vec<u8>,
    /// The length of the object's own instructions, which the data follows.
    pub code_size: usize,
    /// Where the 20 bytes of each library address go, in embedded objects too, in order of offset.
    pub link_references: Vec<SymbolReference>,
    /// Where the 32 bytes of each immutable go in the object's own code, in order of offset.
    pub immutable_references: Vec<SymbolReference>,
    /// Where each trailer lies, those of embedded objects too, in order of offset.
    pub trailers: Vec<Range<usize>>,
    /// One entry for each of the object's own instructions.
    pub source_map: Vec<SourceMapEntry>,
    /// The functions that still have an address of their own.
    pub functions: Vec<FunctionEntry>,
    /// The addresses in memory that hold spilled values.
    pub spill_area: Range<usize>,
    /// The offset of each instruction that pushes the address of another.
    pub address_pushes: Vec<usize>,
    /// For each computed jump, an offset in its block and the addresses that it can go to.
    pub jump_tables: Vec<(usize, Vec<usize>)>,
    /// The table that [`SourceMapEntry::site`] refers to.
    pub(crate) inlined_calls: Vec<InlinedCall>,
    /// Where variables get and lose their values, in order of instruction.
    pub(crate) variable_markers: Vec<VariableMarker>,
}

/// A place in the bytes that is filled in later, with a library's address or an immutable's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SymbolReference {
    /// The library or the immutable.
    pub symbol: SymbolId,
    /// The offset of the first byte to fill, which follows the opcode of the push.
    pub offset: usize,
}

/// Where one instruction comes from in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourceMapEntry {
    /// The source text, or [`Span::NONE`] for code that stands for none.
    pub span: Span,
    /// Whether the instruction is an internal call or a return.
    pub jump: JumpKind,
    /// How many modifiers the code is nested in, as solc's source maps count them.
    pub modifier_depth: u16,
    /// The number of the innermost of [`Bytecode::inlined_calls`], or zero if there is none.
    pub site: u32,
    /// Whether the instruction exists only for coverage tools, and serves several places in the
    /// code.
    pub is_probe: bool,
}

/// A call or a modifier that has been replaced by the code of its callee.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InlinedCall {
    /// The span of the call, or of the use of the modifier.
    pub call: Span,
    /// The span of the declaration that was inlined.
    pub callee: Span,
    /// The inlined call that contains this one, numbered as [`SourceMapEntry::site`] is.
    pub(crate) outer: u32,
}

/// How an instruction changes the stack of internal calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum JumpKind {
    /// It does not. Source maps write this as `-`.
    Regular,
    /// It is a call. Source maps write this as `i`.
    In,
    /// It is a return. Source maps write this as `o`.
    Out,
}

/// The address and the calling convention of a function in the final code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FunctionEntry {
    /// The function's name in the IR.
    pub name: Arc<str>,
    /// Its declaration, or [`Span::NONE`] if the compiler has generated it.
    pub span: Span,
    /// The offset of its `JUMPDEST`.
    pub offset: usize,
    /// The words that it takes, without the return address.
    pub parameter_count: usize,
    /// The words that it leaves.
    pub result_count: usize,
    /// Whether control can come back to the caller. If not, it takes no return address.
    pub returns: bool,
    /// Whether the return address lies beneath the arguments, and not on top of them.
    pub takes_address_first: bool,
}

/// A change in which word holds a local variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum VariableEvent {
    /// The top of the stack becomes the variable's value.
    Bind(LocalWord),
    /// The word that has so many others above it becomes the variable's value.
    BindBeneath(LocalWord, u8),
    /// The variable goes out of scope.
    Unbind(LocalWord),
}

/// A [`VariableEvent`] with its place in the final code.
#[derive(Clone, Copy, Debug)]
pub(crate) struct VariableMarker {
    /// The index of the instruction that the event comes before.
    pub before: usize,
    pub event: VariableEvent,
}

impl SourceMapEntry {
    /// The entry of code that stands for no source text.
    pub const NONE: SourceMapEntry = SourceMapEntry {
        span: Span::NONE,
        jump: JumpKind::Regular,
        modifier_depth: 0,
        site: 0,
        is_probe: false,
    };

    pub(crate) fn at(span: Span) -> SourceMapEntry {
        SourceMapEntry {
            span,
            ..SourceMapEntry::NONE
        }
    }

    /// An entry with an empty span. It names the line of a function, but tools do not take it for
    /// the function's declaration.
    pub(crate) fn at_start_of(span: Span) -> SourceMapEntry {
        SourceMapEntry::at(Span {
            end: span.start,
            ..span
        })
    }

    pub(crate) fn with_jump(self, jump: JumpKind) -> SourceMapEntry {
        SourceMapEntry { jump, ..self }
    }

    /// What is true of one instruction that stands for both entries.
    pub(crate) fn merge(self, other: SourceMapEntry) -> SourceMapEntry {
        if self == other {
            self
        } else if self.span == other.span {
            SourceMapEntry::at(self.span).with_jump(self.jump)
        } else {
            SourceMapEntry::NONE.with_jump(self.jump)
        }
    }
}

impl Bytecode {
    /// Wraps bytes to embed, of which nothing more is known.
    pub fn opaque(bytes: Vec<u8>) -> Bytecode {
        Bytecode {
            bytes,
            ..Bytecode::default()
        }
    }

    /// The inlined calls that contain an instruction, from the innermost.
    pub fn inlined_calls(&self, entry: &SourceMapEntry) -> impl Iterator<Item = &InlinedCall> {
        let look_up = |site: u32| self.inlined_calls.get((site as usize).checked_sub(1)?);
        std::iter::successors(look_up(entry.site), move |call| look_up(call.outer))
    }
}
