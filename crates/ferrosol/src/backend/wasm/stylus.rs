//! Compiles the parts of a Stylus build that are EVM code.
//!
//! A Stylus program is deployed by an EVM constructor. A contract that a program or its constructor
//! creates is EVM code too, because a new program could not be called until it is activated. The
//! EVM back end is given those objects, and no others.

use ferrosol_ir::{Data, ObjectId};
use ferrosol_source::Diagnostic;
use rustc_hash::FxHashSet;

use super::Deployment;
use crate::backend::evm::{EvmBackend, EvmCode};
use crate::backend::{Backend, BackendJob, OptimizedObjects};

/// Also replaces the IR of each constructor by the IR that the EVM back end has chosen for it.
pub(super) fn compile_evm_parts(
    job: &BackendJob,
    optimized: &mut OptimizedObjects,
) -> Result<EvmCode, Diagnostic> {
    let deployments: Vec<Deployment> = job.contracts.iter().filter_map(Deployment::of).collect();
    let constructors = || {
        deployments
            .iter()
            .filter_map(|deployment| deployment.deployer)
    };

    let mut wanted = other_contracts(job, &deployments);
    wanted.extend(constructors());
    let (backend, evm_objects) = EvmBackend::compile(&BackendJob {
        only: Some(&wanted),
        ..*job
    })?;

    let constructors: FxHashSet<ObjectId> = constructors().collect();
    for (id, object) in evm_objects.into_iter_enumerated() {
        if constructors.contains(&id) {
            optimized[id] = object;
        }
    }
    Ok(backend.code)
}

/// All objects that are embedded at any depth, except that a constructor's own program is not one.
fn other_contracts(job: &BackendJob, deployments: &[Deployment]) -> FxHashSet<ObjectId> {
    let embedded_by = |id: ObjectId| {
        let embedded = job.prepared.program.embedded(id).into_iter();
        embedded.filter_map(|data| match data {
            Data::Object(inner) => Some(inner),
            Data::Blob(_) => None,
        })
    };

    let mut pending = Vec::new();
    for deployment in deployments {
        pending.extend(embedded_by(deployment.runtime));
        if let Some(deployer) = deployment.deployer {
            pending.extend(embedded_by(deployer).filter(|&inner| inner != deployment.runtime));
        }
    }
    let mut found = FxHashSet::default();
    while let Some(id) = pending.pop() {
        if found.insert(id) {
            pending.extend(embedded_by(id));
        }
    }
    found
}
