//! Translates one object to a module of LLVM IR in text form.
//!
//! The text has the object's functions, then its data and constants, and then the runtime.

use std::fmt::Write;

use ferrosol_ir::{CallGraph, FuncId, Module};
use oxc_index::{IndexVec, index_vec};

use crate::debug_lines::{self, FunctionLines};
use crate::image::FilledArea;
use crate::immutables::CODE_DATA_OFFSET;
use crate::pipeline::{Pipeline, Strategy};
use crate::unit::{ModuleContext, TranslationUnit};
use crate::{Error, Host, WORD_BYTES, function};

/// The bytes of the stack that are reserved for the runtime's routines.
const ROUTINE_STACK_BYTES: usize = 4096;
/// The bytes of the stack that a call takes beside its slots.
const FRAME_OVERHEAD_BYTES: usize = 64;
/// The linker demands that the size of the stack be a multiple of this.
const STACK_ALIGNMENT: usize = 16;
/// The limit on embedded data, which is ten times what an account holds. Factories that embed
/// factories can double in size at each level.
const MAX_EMBEDDED_BYTES: usize = 256 << 10;

/// A module of LLVM IR, with what the tools need to know to build it.
pub(crate) struct LlvmModule {
    pub text: String,
    pub pipeline: Pipeline,
    pub host: Host,
    /// The bytes of the stack, which starts at address zero.
    pub stack_size: usize,
    /// It follows the stack, and LLVM's own data follows it.
    pub filled_area: FilledArea,
    pub is_deployer: bool,
    /// The number of IR blocks in all functions.
    pub block_count: usize,
}

/// Returns the LLVM IR that a pipeline gives to LLVM's optimizer at its first try.
pub fn llvm_text(unit: &TranslationUnit, pipeline: Pipeline) -> Result<String, Error> {
    let module = translate(unit, pipeline.strategy(), false)?;
    Ok(module.text)
}

/// Translates an object. `has_debug_lines` adds the information by which costs are traced back.
pub(crate) fn translate(
    unit: &TranslationUnit,
    strategy: Strategy,
    has_debug_lines: bool,
) -> Result<LlvmModule, Error> {
    let context = ModuleContext::new(unit, strategy);
    let functions = &unit.module.functions;
    let mut text = String::from("target triple = \"wasm32-unknown-unknown\"\n\n");

    let mut frame_sizes = IndexVec::new();
    let mut block_count = 0;
    for (id, function) in functions.iter_enumerated() {
        let lines = has_debug_lines.then_some(FunctionLines::after(block_count));
        let translated = function::translate(&context, id, lines)?;
        text += &translated.text;
        frame_sizes.push(WORD_BYTES * translated.stack_slots + FRAME_OVERHEAD_BYTES);
        block_count += function.blocks.len();
    }

    let stack_size = stack_size(&context.call_graph, &frame_sizes);
    let filled_area = FilledArea {
        address: stack_size,
        immutable_count: unit.immutables.symbols.len(),
        has_code_data: unit.immutables.has_code_data(),
    };
    write_embedded_data(&mut text, unit)?;
    write_constant_pool(&mut text, &context);
    write_filled_area(&mut text, filled_area);
    text.push('\n');
    text += &context.runtime.text;
    if has_debug_lines {
        text += &debug_lines::metadata(functions);
    }

    Ok(LlvmModule {
        text,
        pipeline: strategy.pipeline,
        host: unit.host,
        stack_size,
        filled_area,
        is_deployer: unit.is_deployer,
        block_count,
    })
}

/// Defines the globals that the routines for `codecopy` and `codesize` read.
fn write_embedded_data(text: &mut String, unit: &TranslationUnit) -> Result<(), Error> {
    let size = unit.data_size();
    if size > MAX_EMBEDDED_BYTES {
        return Err(Error::general(format!(
            "The module embeds {size} bytes of data and of the contracts that it creates, and the \
             limit is {MAX_EMBEDDED_BYTES}. Deploy those contracts separately."
        )));
    }

    _ = write!(text, "@data = internal constant [{size} x i8] c\"");
    for byte in unit.data.values().copied().flatten() {
        _ = write!(text, "\\{byte:02X}");
    }
    let is_deployer = unit.is_deployer;
    _ = writeln!(
        text,
        "\"
@code = internal global ptr @data
@code.size = internal global i32 {size}
@is_deployer = internal constant i1 {is_deployer}"
    );
    Ok(())
}

fn write_constant_pool(text: &mut String, context: &ModuleContext) {
    for (index, word) in context.constants.borrow().iter().enumerate() {
        _ = writeln!(
            text,
            "@word{index} = private unnamed_addr constant i256 u{word:#066x}, align 8"
        );
    }
}

/// Tells the routines in `memory.ll` where to find what the constructor has written.
fn write_filled_area(text: &mut String, area: FilledArea) {
    let immutables = area.address;
    let code_data = area.code_data_address();
    let code_data_size = area.code_data_capacity();
    _ = writeln!(
        text,
        "@immutables = internal constant ptr inttoptr (i32 {immutables} to ptr)
@code_data = internal constant ptr inttoptr (i32 {code_data} to ptr)
@code_data.size = internal constant i32 {code_data_size}
@code_data.offset = internal constant i64 {CODE_DATA_OFFSET}"
    );
}

/// An upper bound on the bytes of the stack that a call of the module uses.
///
/// It is the need of the deepest chain of calls, plus one copy of every frame, because LLVM merges
/// frames when it inlines. A recursive function keeps its slots elsewhere, so a cycle of calls
/// counts only once.
fn stack_size(graph: &CallGraph, frame_sizes: &IndexVec<FuncId, usize>) -> usize {
    let mut deepest_chain = index_vec![0; frame_sizes.len()];
    for component in &graph.components {
        let callees = component.iter().flat_map(|&id| &graph.callees[id]);
        let callee_need = callees.map(|&callee| deepest_chain[callee]).max();
        for &id in component {
            deepest_chain[id] = callee_need.unwrap_or(0) + frame_sizes[id];
        }
    }
    let all_frames: usize = frame_sizes.iter().sum();
    let size = ROUTINE_STACK_BYTES + deepest_chain[Module::ENTRY] + all_frames;
    size.next_multiple_of(STACK_ALIGNMENT)
}
