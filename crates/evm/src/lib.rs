//! The EVM back end: word-level IR in, bytecode out.
//!
//! [`assemble`] does nearly all the work and needs nothing of other objects, so all objects can run
//! at once. [`Assembly::link`] then fixes the addresses, given the bytecode of what is embedded.

mod bytecode;

use std::fmt;

use ferrosol_ir::cost::CostModel;
use ferrosol_ir::{BlobId, EvmVersion, Module, Monitor, Object, ObjectId};
use ferrosol_source::Span;
use oxc_index::IndexVec;

pub use bytecode::{Bytecode, FunctionEntry, Jump, MapEntry, Reference};

/// The bytes of each data section and `verbatim` block of a program.
pub type Blobs = IndexVec<BlobId, Box<[u8]>>;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub evm_version: EvmVersion,
    /// Without it, statements and branches stay apart for coverage tools and stack traces.
    pub optimize: bool,
    pub cost: CostModel,
    /// The deepest `DUP` and `SWAP` to use. Tests lower it to exercise spilling.
    pub stack_reach: usize,
    /// Whether to replay the stack code against the IR, and panic where they differ.
    pub verify: bool,
}

impl Options {
    /// The values that [`Options::stack_reach`] can take. Others are clamped.
    pub const STACK_REACH: std::ops::RangeInclusive<usize> = 2..=16;

    pub fn new(evm_version: EvmVersion, optimize: bool, cost: CostModel) -> Options {
        Options { evm_version, optimize, cost, stack_reach: *Options::STACK_REACH.end(), verify: false }
    }
}

/// A program that the back end cannot compile.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub span: Span,
    pub message: String,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// An object's final instructions, before addresses are known.
#[derive(Clone, Debug)]
pub struct Assembly {}

/// Compiles the word-level `module` of the object `id`.
pub fn assemble(
    _module: Module,
    _id: ObjectId,
    _object: &Object,
    _blobs: &Blobs,
    _options: &Options,
    _monitor: &Monitor,
) -> Result<Assembly, Error> {
    Err(Error { span: Span::NONE, message: "the back end is not built yet".into() })
}

impl Assembly {
    /// The other objects whose bytecode [`Assembly::link`] asks for.
    pub fn embedded_objects(&self) -> impl Iterator<Item = ObjectId> {
        std::iter::empty()
    }

    /// Lays out the code, then `INVALID`, the embedded objects and data, and last the `trailer`.
    pub fn link<'a>(&self, _embedded: impl Fn(ObjectId) -> &'a Bytecode, _blobs: &Blobs, _trailer: &[u8]) -> Bytecode {
        Bytecode::default()
    }

    /// The instructions as text, with labels. `symbols` names the immutables and libraries.
    pub fn listing(&self, _symbols: &IndexVec<ferrosol_ir::SymbolId, String>) -> String {
        String::new()
    }
}
