//! One object as a module in LLVM's text form.

use std::cell::RefCell;
use std::fmt::Write;

use ferrosol_ir::text::FunctionNames;
use ferrosol_ir::{CallGraph, Data, FuncId, Function, Module, ObjectId, SymbolId, U256};
use ferrosol_opt::Widths;
use indexmap::{IndexMap, IndexSet};
use oxc_index::{IndexVec, index_vec};

use crate::hot::{self, HotBlocks};
use crate::image::FilledArea;
use crate::immutables::CODE_DATA_OFFSET;
use crate::pipeline::Strategy;
use crate::runtime::Runtime;
use crate::{Error, Host, Immutables, Pipeline, function};

/// What the routines may take of the stack, and what a call takes beside its slots.
const ROUTINE_STACK: usize = 4096;
const FRAME_OVERHEAD: usize = 64;
/// Ten times what an account holds. Factories that embed factories can double at each level.
const MAX_EMBEDDED_BYTES: usize = 256 << 10;

pub struct TranslationUnit<'u> {
    /// At the word level, and without `set_immutable`.
    pub module: &'u Module,
    pub immutables: &'u Immutables,
    pub id: ObjectId,
    pub host: Host,
    pub is_deployer: bool,
    pub heap_base: u32,
    /// The bytes of all that it embeds.
    pub data: IndexMap<Data, &'u [u8]>,
    /// The address of a library, or else its name.
    pub library: &'u dyn Fn(SymbolId) -> Result<U256, String>,
}

pub(crate) struct LlvmModule {
    pub text: String,
    pub pipeline: Pipeline,
    pub host: Host,
    pub stack_size: usize,
    /// It follows the stack, and LLVM's own data follows it.
    pub filled_area: FilledArea,
    pub is_deployer: bool,
    /// The blocks of all functions, in order. The line of each in the debug information is its index plus one.
    pub block_count: usize,
}

/// What the functions of a module share.
pub(crate) struct Shared<'s> {
    pub unit: &'s TranslationUnit<'s>,
    pub strategy: Strategy,
    pub runtime: Runtime,
    pub graph: CallGraph,
    pub hot: HotBlocks,
    pub widths: IndexVec<FuncId, Widths>,
    pub constants: RefCell<IndexSet<U256>>,
    names: FunctionNames,
}

impl Shared<'_> {
    pub(crate) fn name(&self, id: FuncId) -> String {
        if id == Module::ENTRY {
            "entry".to_owned()
        } else {
            format!("fn.{}", self.names.get(id))
        }
    }

    /// Where data starts in what the module sees as its code, and its size. The module itself is all of that.
    pub(crate) fn place_of(&self, data: Data) -> [usize; 2] {
        let index = self
            .unit
            .data
            .get_index_of(&data)
            .unwrap_or(self.unit.data.len());
        let before = self
            .unit
            .data
            .values()
            .take(index)
            .map(|bytes| bytes.len())
            .sum();
        self.unit
            .data
            .get(&data)
            .map_or([0, before], |bytes| [before, bytes.len()])
    }
}

/// What a pipeline gives to LLVM.
pub fn llvm_text(unit: &TranslationUnit, pipeline: Pipeline) -> Result<String, Error> {
    Ok(translate(unit, pipeline.strategy(), false)?.text)
}

/// `has_lines` adds the debug information by which costs are traced back.
pub(crate) fn translate(
    unit: &TranslationUnit,
    strategy: Strategy,
    has_lines: bool,
) -> Result<LlvmModule, Error> {
    let functions = &unit.module.functions;
    let graph = CallGraph::new(functions);
    let hot = if strategy.pipeline == Pipeline::Speed {
        hot::hot_blocks(functions, &graph)
    } else {
        hot::no_blocks(functions)
    };
    let shared = Shared {
        unit,
        strategy,
        graph,
        hot,
        runtime: Runtime::new(unit.host),
        widths: ferrosol_opt::widths(unit.module),
        constants: RefCell::default(),
        names: FunctionNames::new(functions),
    };
    let mut code = String::from("target triple = \"wasm32-unknown-unknown\"\n\n");
    let mut frames = IndexVec::new();
    let mut block_count = 0;
    for (id, function) in functions.iter_enumerated() {
        let (text, slots) = function::translate(&shared, id, has_lines.then_some(block_count + 1))?;
        code += &text;
        frames.push(32 * slots + FRAME_OVERHEAD);
        block_count += function.blocks.len();
    }
    let size: usize = unit.data.values().map(|bytes| bytes.len()).sum();
    if size > MAX_EMBEDDED_BYTES {
        return Err(Error::general(format!(
            "The module embeds {size} bytes of data and of the contracts that it creates, and the limit is \
             {MAX_EMBEDDED_BYTES}. Deploy those contracts separately."
        )));
    }
    let mut data = String::with_capacity(3 * size);
    for byte in unit.data.values().flat_map(|bytes| *bytes) {
        write!(data, "\\{byte:02X}").expect("a string takes any text");
    }
    code += &format!(
        "@data = internal constant [{size} x i8] c\"{data}\"\n@code = internal global ptr @data\n"
    );
    code += &format!(
        "@code.size = internal global i32 {size}\n@is_deployer = internal constant i1 {}\n",
        unit.is_deployer
    );
    for (index, word) in shared.constants.borrow().iter().enumerate() {
        writeln!(
            code,
            "@word{index} = private unnamed_addr constant i256 u{word:#066x}, align 8"
        )
        .expect("a string takes any text");
    }
    let stack_size = (ROUTINE_STACK + stack_size(&shared.graph, &frames)).next_multiple_of(16);
    let filled_area = FilledArea {
        address: stack_size,
        immutable_count: unit.immutables.symbols.len(),
        has_code_data: unit.immutables.has_code_data(),
    };
    code += &filled_area_constants(filled_area);
    code += &format!("\n{}", shared.runtime.text);
    code.extend(has_lines.then(|| debug_information(functions)));
    Ok(LlvmModule {
        text: code,
        pipeline: strategy.pipeline,
        host: unit.host,
        stack_size,
        filled_area,
        is_deployer: unit.is_deployer,
        block_count,
    })
}

/// Tells the routines in `memory.ll` where to find what the constructor has written.
fn filled_area_constants(area: FilledArea) -> String {
    format!(
        "@immutables = internal constant ptr inttoptr (i32 {} to ptr)
@code_data = internal constant ptr inttoptr (i32 {} to ptr)
@code_data.size = internal constant i32 {}
@code_data.offset = internal constant i64 {CODE_DATA_OFFSET}
",
        area.address,
        area.code_data_address(),
        area.end() - area.code_data_address(),
    )
}

/// Of the deepest chain of calls. LLVM may merge frames by inlining, so each is taken to hold those of all its callees.
/// A recursive function keeps its slots elsewhere, and takes none of the stack.
fn stack_size(graph: &CallGraph, frames: &IndexVec<FuncId, usize>) -> usize {
    let mut needed = index_vec![0; frames.len()];
    for component in &graph.components {
        let callees = component.iter().flat_map(|&id| &graph.callees[id]);
        let below = callees.map(|&callee| needed[callee]).max().unwrap_or(0);
        for &id in component {
            needed[id] = below + frames[id];
        }
    }
    needed[Module::ENTRY] + frames.iter().sum::<usize>()
}

/// Node `2n + 10` is the location of line `n`, and the next node the function that starts there.
fn debug_information(functions: &IndexVec<FuncId, Function>) -> String {
    let mut text = String::from(
        "!llvm.dbg.cu = !{!0}\n!llvm.module.flags = !{!2}\n\
         !0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)\n\
         !1 = !DIFile(filename: \"blocks\", directory: \"\")\n!2 = !{i32 2, !\"Debug Info Version\", i32 3}\n\
         !3 = !DISubroutineType(types: !{})\n",
    );
    let mut first = 1;
    for function in functions {
        let scope = 2 * first + 11;
        text += &format!(
            "!{scope} = distinct !DISubprogram(name: \"f\", file: !1, line: {first}, scopeLine: {first}, type: !3, spFlags: DISPFlagDefinition, unit: !0)\n"
        );
        let lines = first..first + function.blocks.len();
        text.extend(lines.map(|line| {
            format!(
                "!{} = !DILocation(line: {line}, scope: !{scope})\n",
                2 * line + 10
            )
        }));
        first += function.blocks.len();
    }
    text
}
