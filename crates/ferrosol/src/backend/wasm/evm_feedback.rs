//! Optimizes the objects of a Wasm build, and consults the EVM back end where that has a say.
//!
//! A program has the same optimized IR on every target, and a program that is rejected for the EVM
//! is rejected for Wasm too. Both facts depend on EVM code:
//!
//! - With the optimizer on, an object's settings are chosen by the spills and the size of its EVM
//!   code. So the EVM back end compiles the program, and its IR is taken over.
//! - With the optimizer off there is nothing to choose, and the EVM back end could only report an
//!   error. It is skipped unless the program comes near one of its limits.

use ferrosol_ir::{CallGraph, Data, Function, Module, ObjectId, Op, Program};
use ferrosol_source::Diagnostic;
use oxc_index::{IndexVec, index_vec};
use rayon::prelude::*;

use crate::backend::evm::{EvmBackend, EvmCode, MAX_OBJECT_BYTES};
use crate::backend::{Backend, BackendJob, OptimizedObject, OptimizedObjects};

/// Half of the EVM's stack. A path of calls that is estimated to need more may overflow it.
const MAX_SAFE_STACK_WORDS: usize = 512;
/// The words that a function with all its values spilled needs for its return address and for the
/// operands of one instruction.
const FRAME_OVERHEAD_WORDS: usize = 16;
/// Several times the bytes of EVM code that an instruction, an operand or an edge takes.
const MAX_BYTES_PER_ITEM: usize = 256;

/// Returns the program's EVM code, which may be yet to be assembled, and its optimized IR.
pub(super) fn optimize_objects(
    job: &BackendJob,
) -> Result<(EvmCode, OptimizedObjects), Diagnostic> {
    if !job.settings.optimize {
        let objects = finish_unoptimized(job);
        if is_far_from_evm_limits(job.prepared.program, &objects) {
            for _ in &objects {
                job.prepared.session.options().progress.advance();
            }
            return Ok((EvmCode::on_demand(objects.len()), objects));
        }
    }
    let (backend, objects) = EvmBackend::compile(job)?;
    Ok((backend.code, objects))
}

/// Runs the passes that every object needs even when the optimizer is off.
fn finish_unoptimized(job: &BackendJob) -> OptimizedObjects {
    let prepared = job.prepared;
    let finish = |index| OptimizedObject {
        module: prepared.optimize(ObjectId::new(index), job.settings),
        settings: job.settings.clone(),
    };
    let objects = (0..prepared.program.objects.len()).into_par_iter();
    IndexVec::from_vec(
        prepared
            .session
            .monitor
            .spread(|| objects.map(finish).collect()),
    )
}

/// Whether the EVM back end has no cause to reject the program. It has three: `verbatim` in code
/// that must spill, a stack that overflows even with every value spilled, and an object's size.
fn is_far_from_evm_limits(program: &Program, objects: &OptimizedObjects) -> bool {
    let mut sizes = index_vec![None; objects.len()];
    objects.iter_enumerated().all(|(id, object)| {
        !has_verbatim(&object.module)
            && has_shallow_stack(&object.module)
            && overestimate_size(program, objects, id, &mut sizes) <= MAX_OBJECT_BYTES
    })
}

fn has_verbatim(module: &Module) -> bool {
    let mut insts = module.functions.iter().flat_map(Function::placed_insts);
    insts.any(|inst| matches!(inst.op, Op::Verbatim(_)))
}

/// Whether every path of calls fits the stack with room to spare when all values are spilled. A
/// recursive function keeps its live values on the stack even then, so it never counts as shallow.
fn has_shallow_stack(module: &Module) -> bool {
    let graph = CallGraph::new(&module.functions);
    let mut heights = index_vec![0; module.functions.len()];
    for id in graph.bottom_up() {
        let function = &module.functions[id];
        let block_parameters = function.blocks.iter().map(|block| block.params.len());
        let frame =
            block_parameters.max().unwrap_or(0) + function.result_count + FRAME_OVERHEAD_WORDS;
        let callee_heights = function.callees().map(|callee| heights[callee]);
        let height = frame + callee_heights.max().unwrap_or(0);
        if graph.is_recursive(id) || height > MAX_SAFE_STACK_WORDS {
            return false;
        }
        heights[id] = height;
    }
    true
}

/// A generous estimate of an object's bytes on the EVM, with all that it embeds. `sizes` holds the
/// estimates that have been made so far.
fn overestimate_size(
    program: &Program,
    objects: &OptimizedObjects,
    id: ObjectId,
    sizes: &mut IndexVec<ObjectId, Option<usize>>,
) -> usize {
    if let Some(size) = sizes[id] {
        return size;
    }
    // This ends the recursion if objects embed each other.
    sizes[id] = Some(usize::MAX);

    let module = &objects[id].module;
    let items: usize = module.functions.iter().map(count_items).sum();
    let mut size = items.saturating_mul(MAX_BYTES_PER_ITEM);
    let mut embedded = program.used_data(id, module);
    embedded.extend(&program.objects[id].pinned);
    for data in embedded {
        size = size.saturating_add(match data {
            Data::Blob(blob) => program.blobs[blob].len(),
            Data::Object(inner) => overestimate_size(program, objects, inner, sizes),
        });
    }
    sizes[id] = Some(size);
    size
}

/// Counts the instructions, terminators, operands and edges of a function.
fn count_items(function: &Function) -> usize {
    let mut count = 0;
    for inst in function.placed_insts() {
        count += 1 + inst.args.len();
    }
    for block in &function.blocks {
        count += 1 + block.terminator.uses().count() + block.terminator.edges().len();
    }
    count
}
