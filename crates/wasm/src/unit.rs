//! The input of the back end, and the facts about it that all its functions share.

use std::cell::RefCell;
use std::ops::Range;

use ferrosol_ir::text::FunctionNames;
use ferrosol_ir::{CallGraph, Data, FuncId, Module, ObjectId, SymbolId, U256};
use ferrosol_opt::Widths;
use indexmap::{IndexMap, IndexSet};
use oxc_index::IndexVec;

use crate::Host;
use crate::hot::{self, HotBlocks};
use crate::immutables::Immutables;
use crate::pipeline::{Pipeline, Strategy};
use crate::runtime::Runtime;

/// One object of a program, with all that is needed to make a Wasm module of it.
pub struct TranslationUnit<'u> {
    /// The object's IR. It must be at the word level, and free of `set_immutable`.
    pub module: &'u Module,
    /// The immutables that the IR loads.
    pub immutables: &'u Immutables,
    /// The object's id in its program, by which the IR can refer to its own code.
    pub id: ObjectId,
    /// Decides which routines and imports the module has.
    pub host: Host,
    /// Whether this is Ewasm creation code, which finds its arguments in its last section.
    pub is_deployer: bool,
    /// The address in the EVM's memory at which the heap starts.
    pub heap_base: u32,
    /// The bytes of each blob and object that it embeds, in the order in which they are laid out.
    pub data: IndexMap<Data, &'u [u8]>,
    /// Returns the address of a library, or the library's name if the address is not known.
    pub library: &'u dyn Fn(SymbolId) -> Result<U256, String>,
}

impl TranslationUnit<'_> {
    /// The bytes of all that the object embeds.
    pub(crate) fn data_size(&self) -> usize {
        self.data.values().map(|bytes| bytes.len()).sum()
    }

    /// Where some data lies in what `codecopy` sees, which is the embedded data and nothing else.
    /// The object itself is all of that.
    pub(crate) fn data_range(&self, data: Data) -> Range<usize> {
        let mut start = 0;
        for (&embedded, bytes) in &self.data {
            if embedded == data {
                return start..start + bytes.len();
            }
            start += bytes.len();
        }
        0..start
    }
}

/// What the translations of all functions of a module share.
pub(crate) struct ModuleContext<'c> {
    pub unit: &'c TranslationUnit<'c>,
    pub strategy: Strategy,
    pub runtime: Runtime,
    pub call_graph: CallGraph,
    pub hot_blocks: HotBlocks,
    /// Which values of each function are narrow.
    pub widths: IndexVec<FuncId, Widths>,
    /// The constant pool: the words that routines read by address, in the order of their first use.
    pub constants: RefCell<IndexSet<U256>>,
    names: FunctionNames,
}

impl<'c> ModuleContext<'c> {
    pub(crate) fn new(unit: &'c TranslationUnit<'c>, strategy: Strategy) -> Self {
        let functions = &unit.module.functions;
        let call_graph = CallGraph::new(functions);
        let hot_blocks = if strategy.pipeline == Pipeline::Speed {
            hot::find_hot_blocks(functions, &call_graph)
        } else {
            hot::no_hot_blocks(functions)
        };
        ModuleContext {
            unit,
            strategy,
            runtime: Runtime::new(unit.host),
            call_graph,
            hot_blocks,
            widths: ferrosol_opt::infer_widths(unit.module),
            constants: RefCell::default(),
            names: FunctionNames::new(functions),
        }
    }

    /// A function's name in LLVM IR. The prefix keeps it apart from the runtime's routines.
    pub(crate) fn function_name(&self, id: FuncId) -> String {
        if id == Module::ENTRY {
            "entry".to_owned()
        } else {
            format!("fn.{}", self.names.get(id))
        }
    }
}
