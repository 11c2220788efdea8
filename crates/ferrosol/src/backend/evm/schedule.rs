//! The order in which the objects of a program are compiled, and how they share the threads.
//!
//! 1. All objects are compiled at once, since assembly needs nothing of other objects.
//! 2. Runtime code goes through the searches, which keep it within the size limit. An object's size
//!    includes what it embeds, so this goes in waves, from the innermost objects outward.

use std::cmp::Reverse;

use ferrosol_ir::tuning::search::{MAX_OFF_CHAIN_RUNS, OFF_CHAIN_BEAM_WIDTH};
use ferrosol_ir::{Data, ObjectId, Program};
use ferrosol_opt::OptimizerSettings;
use ferrosol_source::{Diagnostic, ErrorType, Phase, Span};
use oxc_index::{IndexVec, index_vec};
use rayon::prelude::*;

use super::attempts::{Attempt, ObjectCompiler};
use super::search;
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
    let attempts = monitor.run_parallel(|| compile_each(job))?;
    monitor.run_parallel(|| search_in_waves(job, attempts))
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
            compiler.compile(&first_settings(job, id))
        } else {
            compiler.compile_empty(job.settings)
        };
        if result.is_ok() {
            progress.advance();
        }
        (id, result)
    };
    // The largest objects come first, so that none of them is left to run alone at the end.
    let mut order: Vec<ObjectId> = job.surveys.indices().collect();
    order.sort_by_key(|&id| Reverse(job.surveys[id].inst_count));
    let mut results: Vec<_> = order.into_iter().par_bridge().map(compile).collect();
    results.sort_unstable_by_key(|&(id, _)| id);

    let attempts: Result<Attempts, _> = results.into_iter().map(|(_, result)| result).collect();
    attempts.map_err(|error| compiler_error(error.span, error.message))
}

/// No time is spent on turning bytes into speed for code that no chain will run.
fn first_settings(job: &BackendJob, id: ObjectId) -> OptimizerSettings {
    let mut settings = job.settings.clone();
    if job.surveys[id].is_off_chain() {
        settings.runs = settings.runs.min(MAX_OFF_CHAIN_RUNS);
        settings.search_width = OFF_CHAIN_BEAM_WIDTH;
    }
    settings
}

/// Improves each piece of runtime code. An object is never made smaller for the sake of one that
/// embeds it, because its code must not depend on what else is compiled.
fn search_in_waves(job: &BackendJob, attempts: Attempts) -> Result<Attempts, Diagnostic> {
    let program = job.prepared.program;
    let mut sizes = index_vec![None; attempts.len()];
    let mut attempts: IndexVec<ObjectId, Option<Attempt>> =
        attempts.into_iter().map(Some).collect();
    loop {
        let wave = take_wave(program, &mut attempts, &sizes);
        if wave.is_empty() {
            return Ok(attempts.into_iter().flatten().collect());
        }
        let wave = wave.into_par_iter().with_max_len(1);
        let improved: Vec<ReadyObject> = wave.map(|object| improve(job, object)).collect();

        for ReadyObject {
            id,
            attempt,
            data_bytes,
        } in improved
        {
            let size = attempt.assembly.estimated_code_size() + data_bytes;
            if size > MAX_OBJECT_BYTES {
                return Err(too_large_error(program, id));
            }
            sizes[id] = Some(size);
            attempts[id] = Some(attempt);
        }
    }
}

fn improve(job: &BackendJob, object: ReadyObject) -> ReadyObject {
    let id = object.id;
    let mut profiles = job.earlier.profiles.iter();
    let counts = profiles.find_map(|(profiled, counts)| (*profiled == id).then_some(counts));
    let is_worth_searching = job.settings.optimize
        && job.wants(id)
        && !job.prepared.program.objects[id].is_creation
        && (!job.surveys[id].is_off_chain() || counts.is_some());
    if !is_worth_searching {
        return object;
    }
    let compiler = object_compiler(job, id);
    ReadyObject {
        attempt: search::improve(&compiler, object.attempt, object.data_bytes, counts),
        ..object
    }
}

/// An object that can be fitted, because the sizes of all that it embeds are known.
struct ReadyObject {
    id: ObjectId,
    attempt: Attempt,
    /// The bytes that follow its instructions: embedded objects, data and the trailer.
    data_bytes: usize,
}

fn take_wave(
    program: &Program,
    attempts: &mut IndexVec<ObjectId, Option<Attempt>>,
    sizes: &IndexVec<ObjectId, Option<usize>>,
) -> Vec<ReadyObject> {
    let size_of = |data: Data| match data {
        Data::Object(id) => sizes[id],
        Data::Blob(id) => Some(program.blobs[id].len()),
    };
    let mut wave = Vec::new();
    for (id, slot) in attempts.iter_mut_enumerated() {
        if sizes[id].is_none()
            && let Some(attempt) = slot
            && let Some(embedded_bytes) =
                attempt.assembly.data().map(size_of).sum::<Option<usize>>()
        {
            wave.extend(slot.take().map(|attempt| ReadyObject {
                id,
                attempt,
                data_bytes: embedded_bytes + MAX_TRAILER_BYTES,
            }));
        }
    }
    wave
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
