//! Finishes the optimization of each object for a Wasm host, and decides whether the build needs
//! any EVM code besides.
//!
//! A module's IR depends on the request's settings alone. The searches of the EVM back end, which
//! react to spills and to the size of EVM code, have no part in it.

use ferrosol_ir::{Data, ObjectId, Program};
use oxc_index::IndexVec;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::backend::{BackendJob, OptimizedObject, OptimizedObjects};

pub(super) fn optimize_objects(job: &BackendJob) -> OptimizedObjects {
    let prepared = job.prepared;
    let optimize = |index| {
        let id = ObjectId::new(index);
        let mut settings = job.settings.clone();
        let mut profiles = job.earlier.profiles.iter();
        if let Some((_, counts)) = profiles.find(|(profiled, _)| *profiled == id) {
            settings.counts = Some(counts.clone());
        }
        let module = prepared.optimize(id, &settings);
        OptimizedObject { module, settings }
    };
    let indices = (0..prepared.program.objects.len()).into_par_iter();
    let monitor = &prepared.session.monitor;
    IndexVec::from_vec(monitor.run_parallel(|| indices.map(optimize).collect()))
}

/// Whether any object holds the code of another contract, as one does that uses `new`.
///
/// In a program without that, each piece of creation code embeds its own runtime code and nothing
/// else, and nothing else embeds that runtime code.
pub(super) fn embeds_other_contracts(program: &Program, objects: &OptimizedObjects) -> bool {
    let mut deployers = FxHashSet::default();
    let mut deployed = FxHashSet::default();
    for (outer, object) in objects.iter_enumerated() {
        let mut embedded = program.used_data(outer, &object.module);
        embedded.extend(&program.objects[outer].pinned);
        for data in embedded {
            let Data::Object(inner) = data else {
                continue;
            };
            let is_deployment = program.objects[outer].is_creation
                && !program.objects[inner].is_creation
                && deployers.insert(outer)
                && deployed.insert(inner);
            if !is_deployment {
                return true;
            }
        }
    }
    false
}
