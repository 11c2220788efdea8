//! What lowering tells the exposure analysis about inline assembly, and what the analysis answers.
//!
//! Markers do nothing at run time, and exist only between lowering and that analysis. All the code
//! between a [`Marker::Begin`] and its [`Marker::End`] was written in assembly. Every other access
//! to memory is the compiler's own, and stays within its object as long as each reference points to
//! a whole object of its type.

use crate::MemoryModel;
use crate::arity::Arity;

/// A pseudo-operation for the exposure analysis. Each comment starts with its operands and result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Marker {
    /// `()`: an assembly block starts.
    Begin,
    /// `()`: the block ends, and Solidity code may run again.
    End,
    /// `()`: the first instruction of a function that an assembly block defines.
    YulFunction,
    /// `(reference) -> address`: assembly names a variable that refers to memory.
    AddressOf(Shape),
    /// `(address) -> reference`: assembly has assigned to such a variable.
    ReferenceTo(Shape),
    /// `(reference, length)`: a dynamic array has just been made with this length.
    NewArray,
    /// `(reference, length)`: a dynamic array has just been made with at least this length.
    MinLength,
    /// `()`: something that holds of every call of the contract that may come here.
    Note(Notes),
}

impl Marker {
    /// The numbers of operands and of results.
    pub fn arity(self) -> Arity {
        match self {
            Marker::Begin | Marker::End | Marker::YulFunction | Marker::Note(_) => Arity::new(0, 0),
            Marker::AddressOf(_) | Marker::ReferenceTo(_) => Arity::new(1, 1),
            Marker::NewArray | Marker::MinLength => Arity::new(2, 0),
        }
    }
}

bitflags::bitflags! {
    /// What lowering wants to know about each entry point. The analysis only passes these flags up
    /// the call graph.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Notes: u8 {
        /// Solidity code itself may depend on how memory is laid out. Either a function pointer may
        /// lead to a function with references of other types, or a call's output area is read
        /// though the callee may not have filled it.
        const SEES_LAYOUT = 1;
        /// An assembly block uses memory, and is not marked `memory-safe`.
        const UNMARKED = 1 << 1;
        /// Assembly uses a constant address, and may reach the heap from there.
        const FIXED_ADDRESS = 1 << 2;
    }
}

/// The layout of an object in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    /// How its size is found.
    pub extent: Extent,
    /// What its words may hold.
    pub content: Content,
}

impl Shape {
    /// Whether the object starts with a length.
    pub fn is_dynamic(self) -> bool {
        !matches!(self.extent, Extent::Fixed(_))
    }
}

/// The size of an object in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extent {
    /// A length, and then that many bytes.
    Bytes,
    /// A length, and then that many words.
    Words,
    /// A struct or a static array of this many words. `u16::MAX` also stands for any greater size.
    Fixed(u16),
}

/// What an object holds, apart from its length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Content {
    /// Values for which any bits are valid.
    Plain,
    /// Values, of which some leave bits of their word unused. Solidity code relies on those bits
    /// being clean.
    Narrow,
    /// Words that may be addresses.
    References,
}

/// What the analysis has found for a function, together with all that the function calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Exposure {
    /// How a call of the contract that starts in this function must treat memory.
    pub model: MemoryModel,
    /// Whether it is proved that assembly cannot tell where the heap starts. Exposed code has this
    /// property too if it is exposed only because it reads unwritten bytes past the free memory
    /// pointer.
    pub is_relocatable: bool,
    /// Whether it is proved that assembly leaves the heap *intact*: each reference points to a
    /// whole object with clean contents, below the free memory pointer. Exposed code has this
    /// property too if it is exposed only by what it reads.
    pub keeps_heap_intact: bool,
    /// The union of the notes in all those functions.
    pub notes: Notes,
}
