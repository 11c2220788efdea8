//! The EVM back end, which turns word-level IR into bytecode.
//!
//! [`assemble`] does nearly all the work. It needs nothing of other objects, so all objects can be
//! compiled in parallel. Its steps are:
//!
//! 1. Prepare the IR for stack traces (`traces`), and choose each function's calling convention.
//! 2. Schedule the stack, which gives a graph of blocks of stack code (`stack`, `asm`). A
//!    function that spills is changed to spill less (`rematerialize`), and scheduled again.
//! 3. If anything is spilled, find memory for the spill slots (`frames`, `shift`). That may change
//!    the IR, which is then scheduled again.
//! 4. Run the peephole optimizer, tail merging, outlining and block layout (`asm_passes`).
//!
//! [`ObjectAssembly::link`] then fixes the addresses, given the bytecode of the embedded objects.
//! On request, `check` shows that the stack code does what the IR does, and the bytes likewise.

mod asm;
mod asm_passes;
mod bytecode;
mod check;
mod constants;
mod debug_convention;
mod dump;
mod expected_gas;
mod failures;
mod frames;
mod height;
mod link;
mod locals;
mod rematerialize;
mod shift;
mod stack;
mod traces;
mod trees;

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use ferrosol_ir::cost::CostModel;
use ferrosol_ir::tuning::backend::{BEAM_WIDTH, MAX_SHORT_ADDRESS_INSTS, MAX_STACK_REACH};
use ferrosol_ir::{BlobId, CallGraph, EvmVersion, Module, Monitor, Object, ObjectId};
use ferrosol_source::Span;
use oxc_index::IndexVec;

use crate::asm::{MAX_SHORT_ADDRESS, SIMPLE_INSTRUCTION_GAS};
pub use crate::bytecode::{
    Bytecode, FunctionEntry, InlinedCall, JumpKind, SourceMapEntry, SymbolReference,
};
pub use crate::check::bytes::LinkInputs;
use crate::check::bytes::Reference;
use crate::check::spills::SpillLayout;
pub use crate::dump::{LayoutDump, StackLayout};
pub use crate::link::{AssemblyLine, ObjectAssembly};
pub use crate::locals::{VariableLocation, VariableLocations};
use crate::stack::{choose_conventions, schedule_module};

/// The bytes of each data section and `verbatim` block of a program.
pub type Blobs = IndexVec<BlobId, Box<[u8]>>;

/// The settings for compiling one object.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Decides which opcodes the back end may add, such as `PUSH0` and the shifts.
    pub evm_version: EvmVersion,
    /// Whether to optimize. If not, statements and branches stay apart, for coverage tools and
    /// stack traces.
    pub optimize: bool,
    /// Whether tools will make stack traces from the source map, as they do for Solidity.
    pub is_traced: bool,
    /// Weighs bytes against gas in every choice.
    pub cost: CostModel,
    /// The largest `n` for which `DUPn` and `SWAPn` are used. Tests lower it to exercise spilling.
    pub stack_reach: usize,
    /// How many stacks the scheduler's search follows at once in optimized code. A wider search
    /// also tries more layouts for loops. Its time grows about in proportion.
    pub search_width: usize,
    /// Whether to check the stack code against the IR, and panic where they differ. It also keeps
    /// that code for [`ObjectAssembly::verify`].
    pub verify: bool,
    /// Whether to keep [`ObjectAssembly::layout_dump`].
    pub dumps_layouts: bool,
    /// Whether all addresses are assumed to fit two bytes, as a jump table needs.
    has_short_addresses: bool,
}

impl Options {
    /// The values that [`Options::stack_reach`] can take on every EVM version. One with `DUPN` and
    /// `SWAPN` allows more. Others are clamped.
    pub const STACK_REACH: RangeInclusive<usize> = 2..=16;

    /// Options with the full reach of the stack, and without tracing, checks or dumps.
    pub fn new(evm_version: EvmVersion, optimize: bool, cost: CostModel) -> Options {
        Options {
            evm_version,
            optimize,
            is_traced: false,
            cost,
            stack_reach: evm_version.stack_reach().min(MAX_STACK_REACH),
            search_width: BEAM_WIDTH,
            verify: false,
            dumps_layouts: false,
            has_short_addresses: true,
        }
    }

    /// These options with the reach clamped, and with a first guess at the size of addresses.
    fn adjusted_for(mut self, module: &Module) -> Options {
        let min_reach = *Options::STACK_REACH.start();
        let max_reach = self.evm_version.stack_reach().min(MAX_STACK_REACH);
        self.stack_reach = self.stack_reach.clamp(min_reach, max_reach);
        self.search_width = self.search_width.max(1);
        self.has_short_addresses = count_insts(module) <= MAX_SHORT_ADDRESS_INSTS;
        self
    }

    /// The price of a simple instruction of one byte, such as a `DUP`, that runs this often.
    fn instruction_price(&self, frequency: f32) -> f32 {
        self.cost.price(1.0, SIMPLE_INSTRUCTION_GAS, frequency)
    }
}

/// The reason why the back end cannot compile a program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The function or the instruction to blame.
    pub span: Span,
    /// What is wrong and what the user can do about it.
    pub message: String,
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Compiles `module`, which is the word-level IR of the object `id`.
///
/// # Errors
///
/// Fails if the arguments and results of calls could overflow the stack, or if code with `verbatim`
/// has to spill and no memory is reserved for that.
pub fn assemble(
    mut module: Module,
    id: ObjectId,
    object: &Object,
    options: &Options,
    monitor: &Monitor,
) -> Result<ObjectAssembly, Error> {
    let mut options = options.adjusted_for(&module);
    let graph = CallGraph::new(&module.functions);
    if options.optimize && options.is_traced && !object.is_creation {
        traces::mark_frames(&mut module, &graph);
    }
    monitor.run("stack-layout", &object.name, || {
        choose_conventions(&mut module, &graph, &options);
    });

    let mut scheduled = schedule_module(&mut module, &graph, &options, monitor)?;

    // The spill slots go where the heap would start. If that is unknown or unsafe, they go at
    // address zero, and all other memory moves up.
    let heap_base = object.heap_base.unwrap_or(0);
    let is_shifted = !scheduled.frames.is_empty()
        && (object.heap_base.is_none() || scheduled.frames.are_exposed(&module, &graph));
    if is_shifted {
        monitor.run("shift-memory", &object.name, || {
            shift::shift_memory(&mut module, heap_base, options.evm_version)
        })?;
        scheduled = schedule_module(&mut module, &graph, &options, monitor)?;
    }
    let spill_base = if is_shifted { 0 } else { heap_base };

    // If the code turns out too long for its jump tables, it is made once more without any.
    let mut reference = None;
    let order = loop {
        if options.verify {
            let spills = SpillLayout::new(&scheduled.code, &scheduled.frames, spill_base);
            spills.check(&graph, spill_base, &object.name);
            reference = Some(Reference::new(&mut scheduled.code, spills, object));
        }
        let code = &mut scheduled.code;
        let order = monitor.run("polish", &object.name, || {
            scheduled.frames.assign_addresses(spill_base, code);
            asm_passes::run(code, &options)
        });
        if code.tables.is_empty() || code.max_size(&order) <= MAX_SHORT_ADDRESS {
            break order;
        }
        options.has_short_addresses = false;
        scheduled = schedule_module(&mut module, &graph, &options, monitor)?;
    };

    let mut code = scheduled.code;
    Ok(monitor.run("assemble", &object.name, || {
        let layouts = std::mem::take(&mut code.layouts);
        let expected_gas = expected_gas::estimate(&code, &order);
        let mut assembly = ObjectAssembly::new(code.flatten(&order), id, object, &module, &options);
        assembly.is_shifted = is_shifted;
        assembly.expected_gas = expected_gas;
        assembly.reference = reference.map(Arc::new);
        if options.dumps_layouts {
            assembly.layout_dump = Some(LayoutDump { module, layouts });
        }
        assembly
    }))
}

/// The number of instructions in all functions, as a rough measure of a module's size.
fn count_insts(module: &Module) -> usize {
    let functions = module.functions.iter();
    functions.map(|function| function.insts.len()).sum()
}

/// Returns the lowest price among the candidates, with the first candidate that has it.
fn cheapest<T>(
    candidates: impl IntoIterator<Item = T>,
    price: impl Fn(&T) -> f32,
) -> Option<(f32, T)> {
    candidates
        .into_iter()
        .map(|candidate| (price(&candidate), candidate))
        .min_by(|(a, _), (b, _)| a.total_cmp(b))
}
