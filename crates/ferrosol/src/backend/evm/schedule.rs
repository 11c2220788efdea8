//! The order in which the objects of a program are compiled, and how they share the threads.
//!
//! 1. All objects are compiled at once, since assembly needs nothing of other objects.
//! 2. Runtime code is fitted to the size limit. An object's size includes what it embeds, so this
//!    goes in waves, from the innermost objects outward.
//! 3. Objects that have a profile are compiled again, within the size that they have reached.

use std::cmp::Reverse;

use ferrosol_ir::{Data, FuncId, Object, ObjectId, Program};
use ferrosol_source::{Diagnostic, ErrorType, Phase, Span};
use oxc_index::{IndexVec, index_vec};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::attempts::{Attempt, ObjectCompiler};
use crate::backend::BackendJob;

/// The limit on an object together with all that it embeds. Contracts that create one another can
/// double that size at each level, and would exhaust the compiler's memory.
pub(crate) const MAX_OBJECT_BYTES: usize = 16 << 20;
/// The room that is left for the metadata trailer, which is not made until the object is linked.
const MAX_TRAILER_BYTES: usize = 72;

pub(super) type Attempts = IndexVec<ObjectId, Attempt>;

/// Returns the final choice for each object.
pub(super) fn compile_objects(job: &BackendJob) -> Result<Attempts, Diagnostic> {
    let monitor = &job.prepared.session.monitor;
    let mut attempts = monitor.run_parallel(|| compile_each(job))?;
    monitor.run_parallel(|| fit_to_size_limit(job, &mut attempts))?;
    if job.settings.optimize {
        monitor.run_parallel(|| apply_profiles(job, &mut attempts));
    }
    Ok(attempts)
}

fn object_compiler<'j>(job: &BackendJob<'j>, id: ObjectId) -> ObjectCompiler<'j> {
    ObjectCompiler {
        prepared: job.prepared,
        id,
    }
}

/// Compiles every object with the settings of the request. If several fail, the error is that of
/// the first object, whichever thread finished first.
fn compile_each(job: &BackendJob) -> Result<Attempts, Diagnostic> {
    let progress = &job.prepared.session.options().progress;
    let compile = |id: ObjectId| {
        let compiler = object_compiler(job, id);
        let result = if job.wants(id) {
            compiler.compile(job.settings)
        } else {
            compiler.compile_empty(job.settings)
        };
        if result.is_ok() {
            progress.advance();
        }
        (id, result)
    };
    let order = largest_first(job.prepared.program);
    let mut results: Vec<_> = order.into_iter().par_bridge().map(compile).collect();
    results.sort_unstable_by_key(|&(id, _)| id);

    let attempts: Result<Attempts, _> = results.into_iter().map(|(_, result)| result).collect();
    attempts.map_err(|error| compiler_error(error.span, error.message))
}

/// Sorts the objects by the number of instructions that they reach, so that no large one is left
/// to run alone at the end.
fn largest_first(program: &Program) -> Vec<ObjectId> {
    let functions = program.functions.raw.par_iter();
    let callees: Vec<Vec<FuncId>> = functions
        .map(|function| function.callees().collect())
        .collect();
    let count_instructions = |object: &Object| {
        let mut reached = FxHashSet::default();
        let mut pending = vec![object.entry];
        let mut count = 0;
        while let Some(id) = pending.pop() {
            count += program.functions[id].insts.len();
            for &callee in &callees[id.index()] {
                if reached.insert(callee) {
                    pending.push(callee);
                }
            }
        }
        count
    };
    let objects = program.objects.raw.par_iter();
    let sizes: Vec<usize> = objects.map(count_instructions).collect();

    let mut ids: Vec<ObjectId> = program.objects.indices().collect();
    ids.sort_by_key(|id| Reverse(sizes[id.index()]));
    ids
}

/// Replaces each piece of runtime code that is somewhat too large. An object is never made smaller
/// for the sake of one that embeds it, because its code must not depend on what else is compiled.
fn fit_to_size_limit(job: &BackendJob, attempts: &mut Attempts) -> Result<(), Diagnostic> {
    let program = job.prepared.program;
    let mut sizes = index_vec![None; attempts.len()];
    loop {
        let wave = next_wave(program, attempts, &sizes);
        if wave.is_empty() {
            return Ok(());
        }
        let shrink = |&ReadyObject { id, data_bytes }: &ReadyObject| {
            if program.objects[id].is_creation || !job.wants(id) {
                return None;
            }
            object_compiler(job, id).shrink_to_fit(&attempts[id].assembly, data_bytes, job.settings)
        };
        let shrunk: Vec<Option<Attempt>> = wave.par_iter().with_max_len(1).map(shrink).collect();

        for (ReadyObject { id, data_bytes }, shrunk) in wave.into_iter().zip(shrunk) {
            if let Some(attempt) = shrunk {
                attempts[id] = attempt;
            }
            let size = attempts[id].assembly.estimated_code_size() + data_bytes;
            if size > MAX_OBJECT_BYTES {
                return Err(too_large_error(program, id));
            }
            sizes[id] = Some(size);
        }
    }
}

/// An object that can be fitted, because the sizes of all that it embeds are known.
struct ReadyObject {
    id: ObjectId,
    /// The bytes that follow its instructions: embedded objects, data and the trailer.
    data_bytes: usize,
}

fn next_wave(
    program: &Program,
    attempts: &Attempts,
    sizes: &IndexVec<ObjectId, Option<usize>>,
) -> Vec<ReadyObject> {
    let size_of = |data: Data| match data {
        Data::Object(id) => sizes[id],
        Data::Blob(id) => Some(program.blobs[id].len()),
    };
    let mut wave = Vec::new();
    for (id, attempt) in attempts.iter_enumerated() {
        if sizes[id].is_some() {
            continue;
        }
        let embedded_bytes: Option<usize> = attempt.assembly.data().map(size_of).sum();
        if let Some(embedded_bytes) = embedded_bytes {
            let data_bytes = embedded_bytes + MAX_TRAILER_BYTES;
            wave.push(ReadyObject { id, data_bytes });
        }
    }
    wave
}

fn apply_profiles(job: &BackendJob, attempts: &mut Attempts) {
    let profiles = job.earlier.profiles.par_iter();
    let improved: Vec<(ObjectId, Attempt)> = profiles
        .filter(|(id, _)| job.wants(*id))
        .filter_map(|&(id, ref counts)| {
            let attempt = object_compiler(job, id).apply_profile(&attempts[id], counts)?;
            Some((id, attempt))
        })
        .collect();
    for (id, attempt) in improved {
        attempts[id] = attempt;
    }
}

/// The error for an object that is past [`MAX_OBJECT_BYTES`].
pub(crate) fn too_large_error(program: &Program, id: ObjectId) -> Diagnostic {
    let message = format!(
        "This code, with all that it embeds, is past the limit of {} MiB. Both the constructor \
         and the functions of a contract hold a copy of each contract that they create. Deploy \
         those separately, and pass their addresses.",
        MAX_OBJECT_BYTES >> 20
    );
    compiler_error(program.functions[program.objects[id].entry].span, message)
}

fn compiler_error(span: Span, message: String) -> Diagnostic {
    Diagnostic::uncoded(Phase::CodeGeneration, ErrorType::Compiler, span, message)
}
