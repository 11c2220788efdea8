//! Finishes the optimization of each object for a Wasm host.
//!
//! A module's IR depends on the request alone. The searches of the EVM back end, which react to
//! spills and to the size of EVM code, have no part in it. LLVM is too slow to be run in a search,
//! so sizes are counted here in instructions of the IR.

use ferrosol_ir::{Data, Function, Module, ObjectId, Program};
use ferrosol_opt::OptimizerSettings;
use ferrosol_source::Diagnostic;
use oxc_index::{IndexVec, index_vec};
use rayon::prelude::*;

use crate::backend::evm::{MAX_OBJECT_BYTES, too_large_error};
use crate::backend::{BackendJob, OptimizedObject, OptimizedObjects};

/// The weights that are tried for the gas of profiled code, from the fastest code to the smallest.
const PROFILE_WEIGHTS: [f32; 4] = [4.0, 1.0, 0.25, 0.0625];
/// An instruction of the IR takes more bytes than this in a module, on average.
const MIN_BYTES_PER_INSTRUCTION: usize = 4;

pub(super) fn optimize_objects(job: &BackendJob) -> Result<OptimizedObjects, Diagnostic> {
    let program = job.prepared.program;
    let indices = (0..program.objects.len()).into_par_iter();
    let optimize_all = || {
        indices
            .map(|index| optimize(job, ObjectId::new(index)))
            .collect()
    };
    let objects = IndexVec::from_vec(job.prepared.session.monitor.run_parallel(optimize_all));

    let mut sizes = index_vec![None; objects.len()];
    for id in objects.indices() {
        check_size(program, &objects, id, &mut sizes)?;
    }
    Ok(objects)
}

/// With a profile, takes the fastest code whose instructions keep to the profile's budget.
fn optimize(job: &BackendJob, id: ObjectId) -> OptimizedObject {
    let with_settings = |settings: OptimizerSettings| OptimizedObject {
        module: job.prepared.optimize(id, &settings),
        settings,
    };
    let plain = with_settings(job.settings.clone());

    let mut profiles = job.earlier.profiles.iter();
    let Some((_, counts)) = profiles.find(|(profiled, _)| *profiled == id) else {
        return plain;
    };
    let percent = job
        .prepared
        .session
        .settings()
        .optimizer
        .profile_growth_percent();
    let max_count = count_instructions(&plain.module).saturating_mul(100 + percent) / 100;
    for profile_weight in PROFILE_WEIGHTS {
        let profiled = with_settings(OptimizerSettings {
            counts: Some(counts.clone()),
            profile_weight,
            ..job.settings.clone()
        });
        if count_instructions(&profiled.module) <= max_count {
            return profiled;
        }
    }
    plain
}

fn count_instructions(module: &Module) -> usize {
    module
        .functions
        .iter()
        .flat_map(Function::placed_insts)
        .count()
}

/// Returns a low estimate of an object's bytes with all that it embeds, or an error if even that is
/// past the limit. `sizes` holds the estimates that have been made so far.
fn check_size(
    program: &Program,
    objects: &OptimizedObjects,
    id: ObjectId,
    sizes: &mut IndexVec<ObjectId, Option<usize>>,
) -> Result<usize, Diagnostic> {
    if let Some(size) = sizes[id] {
        return Ok(size);
    }
    let module = &objects[id].module;
    let mut size = MIN_BYTES_PER_INSTRUCTION * count_instructions(module);
    for data in program.used_data(id, module) {
        size += match data {
            Data::Blob(blob) => program.blobs[blob].len(),
            Data::Object(inner) => check_size(program, objects, inner, sizes)?,
        };
    }
    if size > MAX_OBJECT_BYTES {
        return Err(too_large_error(program, id));
    }
    sizes[id] = Some(size);
    Ok(size)
}
