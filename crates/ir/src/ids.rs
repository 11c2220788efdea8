//! The ids of the IR. Each is a dense index into a table of a function or of a program.

use oxc_index::define_index_type;

define_index_type! {
    /// An SSA value of one function: a constant, a block's parameter or an instruction's result.
    pub struct Value = u32;
    DEBUG_FORMAT = "v{}";
    DISABLE_MAX_INDEX_CHECK = true;
}

define_index_type! {
    /// A basic block of one function.
    pub struct Block = u32;
    DEBUG_FORMAT = "b{}";
    DISABLE_MAX_INDEX_CHECK = true;
}

define_index_type! {
    /// An instruction of one function.
    pub struct Inst = u32;
    DEBUG_FORMAT = "i{}";
    DISABLE_MAX_INDEX_CHECK = true;
}

define_index_type! {
    /// An inlining site of one function: a link in a chain of inlined calls and modifiers.
    pub struct Site = u32;
}

define_index_type! {
    /// A function of a program or of a module.
    pub struct FuncId = u32;
    DEBUG_FORMAT = "f{}";
}

define_index_type! {
    /// One piece of bytecode that a program defines.
    pub struct ObjectId = u32;
}

define_index_type! {
    /// A string of bytes that code can embed.
    pub struct BlobId = u32;
}

define_index_type! {
    /// The name of an immutable or of a library.
    pub struct SymbolId = u32;
}

impl Block {
    /// The block in which every function starts.
    pub const ENTRY: Block = Block::from_raw_unchecked(0);
}

impl Site {
    /// The site of a function's own code, which has not been inlined.
    pub const ROOT: Site = Site::from_raw_unchecked(0);
}
