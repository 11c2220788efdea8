//! The EVM back end: word-level IR in, bytecode out.
//!
//! [`assemble`] does nearly all the work and needs nothing of other objects, so all objects can run
//! at once. [`Assembly::link`] then fixes the addresses, given the bytecode of what is embedded.

mod asm;
mod bytecode;
mod check;
mod constants;
mod failures;
mod frames;
mod link;
mod listing;
mod liveness;
mod locals;
mod polish;
mod shift;
mod stack;
mod trees;

use std::fmt;

pub use bytecode::{Bytecode, FunctionEntry, InlinedCall, Jump, MapEntry, Reference};
use ferrosol_ir::cost::CostModel;
use ferrosol_ir::{BlobId, CallGraph, EvmVersion, Module, Monitor, Object, ObjectId};
use ferrosol_source::Span;
pub use link::Assembly;
pub use listing::Line;
pub use locals::{Place, Whereabouts};
use oxc_index::IndexVec;

use crate::asm::Code;
use crate::frames::Frames;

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

/// Compiles the word-level `module` of the object `id`.
pub fn assemble(
    mut module: Module,
    id: ObjectId,
    object: &Object,
    options: &Options,
    monitor: &Monitor,
) -> Result<Assembly, Error> {
    let options = &Options {
        stack_reach: options.stack_reach.clamp(*Options::STACK_REACH.start(), *Options::STACK_REACH.end()),
        ..*options
    };
    let graph = CallGraph::new(&module.functions);
    let (mut code, mut frames) = stack::lay_out(&module, &graph, options, monitor);
    let safe_base =
        object.heap_base.filter(|_| !module.functions.iter().any(|function| function.attributes.unsafe_memory));
    let mut base = object.heap_base.unwrap_or(0);
    if frames.size() > 0 && safe_base.is_none() {
        monitor.run("shift-memory", &object.name, || shift::run(&mut module, base, options.evm_version))?;
        ((code, frames), base) = (stack::lay_out(&module, &graph, options, monitor), 0);
    }
    let order = monitor.run("polish", &object.name, || {
        Frames::place(&frames, base, &mut code);
        polish::run(&mut code, options)
    });
    Ok(monitor.run("assemble", &object.name, || {
        Assembly::new(Code::flatten(code, &order), id, object, &module, options.evm_version)
    }))
}
