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
mod height;
mod link;
mod listing;

mod locals;
mod polish;
mod recompute;
mod shift;
mod stack;
mod table;
mod traces;
mod trees;

use std::fmt;

pub use bytecode::{Bytecode, FunctionEntry, InlinedCall, Jump, MapEntry, Reference};
use ferrosol_ir::cost::CostModel;
use ferrosol_ir::{BlobId, CallGraph, EvmVersion, Module, Monitor, Object, ObjectId};
use ferrosol_source::Span;
pub use link::Assembly;
pub use listing::Line;
pub use locals::{Place, VariableLocations};
use oxc_index::IndexVec;
pub use stack::{Layout, LayoutDump};

use crate::asm::Code;
use crate::frames::Frames;

/// The bytes of each data section and `verbatim` block of a program.
pub type Blobs = IndexVec<BlobId, Box<[u8]>>;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub evm_version: EvmVersion,
    /// Without it, statements and branches stay apart for coverage tools and stack traces.
    pub optimize: bool,
    /// Whether tools will make stack traces from the source map, as they do for Solidity.
    pub is_traced: bool,
    pub cost: CostModel,
    /// The deepest `DUP` and `SWAP` to use. Tests lower it to exercise spilling.
    pub stack_reach: usize,
    /// Whether to replay the stack code against the IR, and panic where they differ.
    pub verify: bool,
    /// Whether to keep [`Assembly::workings`].
    pub explains: bool,
    /// Whether all addresses are taken to fit two bytes, as a jump table needs.
    has_short_addresses: bool,
}

impl Options {
    /// The values that [`Options::stack_reach`] can take. Others are clamped.
    pub const STACK_REACH: std::ops::RangeInclusive<usize> = 2..=16;

    pub fn new(evm_version: EvmVersion, optimize: bool, cost: CostModel) -> Options {
        Options {
            evm_version,
            optimize,
            is_traced: false,
            cost,
            stack_reach: *Options::STACK_REACH.end(),
            verify: false,
            explains: false,
            has_short_addresses: true,
        }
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
    let mut options = *options;
    options.stack_reach = options
        .stack_reach
        .clamp(*Options::STACK_REACH.start(), *Options::STACK_REACH.end());
    options.has_short_addresses = module
        .functions
        .iter()
        .map(|function| function.insts.len())
        .sum::<usize>()
        < usize::from(u16::MAX) / 2;
    let graph = CallGraph::new(&module.functions);
    if !options.optimize {
        traces::put_first_words_on_top(&mut module);
    } else if options.is_traced && !object.is_creation {
        traces::mark_frames(&mut module, &graph);
    }
    let (mut code, mut frames) = stack::lay_out(&module, &graph, &options, monitor)?;
    if frames.size() > 0 && options.optimize {
        let mut has_changed = false;
        monitor.run("recompute", &object.name, || {
            // Recomputing a sum keeps its operand alive for longer, which could add to the frame of a recursion.
            for id in frames.spilling().filter(|&id| !graph.is_recursive(id)) {
                has_changed |= recompute::run(&mut module.functions[id]);
            }
        });
        if has_changed {
            (code, frames) = stack::lay_out(&module, &graph, &options, monitor)?;
        }
    }
    let mut base = object.heap_base.unwrap_or(0);
    let is_shifted =
        frames.size() > 0 && (object.heap_base.is_none() || frames.are_exposed(&module, &graph));
    if is_shifted {
        monitor.run("shift-memory", &object.name, || {
            shift::run(&mut module, base, options.evm_version)
        })?;
        ((code, frames), base) = (stack::lay_out(&module, &graph, &options, monitor)?, 0);
    }
    let order = loop {
        let order = monitor.run("polish", &object.name, || {
            Frames::place(&frames, base, &mut code);
            polish::run(&mut code, &options)
        });
        if code.tables.is_empty() || code.most_bytes(&order) <= usize::from(u16::MAX) {
            break order;
        }
        options.has_short_addresses = false;
        (code, frames) = stack::lay_out(&module, &graph, &options, monitor)?;
    };
    Ok(monitor.run("assemble", &object.name, || {
        let layouts = std::mem::take(&mut code.layouts);
        let mut assembly =
            Assembly::new(Code::flatten(code, &order), id, object, &module, &options);
        assembly.is_shifted = is_shifted;
        assembly.workings = options.explains.then_some(LayoutDump { module, layouts });
        assembly
    }))
}
