//! The driver's side of the EVM back end. The crate `ferrosol_evm` generates the code.
//!
//! `schedule` orders the work on all objects, `attempts` searches for the settings of one object,
//! `link` makes the final bytes, `outputs` renders them, and `size_limits` warns of their size.

mod attempts;
mod link;
mod outputs;
mod schedule;
mod size_limits;

use std::borrow::Cow;

use ferrosol_artifacts::Json;
use ferrosol_cost::Unit;
use ferrosol_evm::{Bytecode, ObjectAssembly};
use ferrosol_ir::{Module, ObjectId, Program};
use ferrosol_opt::OptimizerSettings;
use ferrosol_source::{Diagnostic, Span};
use oxc_index::IndexVec;
use serde::{Deserialize, Serialize};

pub(super) use self::link::{EvmCode, link_libraries};
pub(super) use self::outputs::artifact;
pub(super) use self::schedule::{MAX_OBJECT_BYTES, too_large_error};
use super::{
    Backend, BackendJob, CodeContext, CodeObjects, GasModel, OptimizedObject, OptimizedObjects,
};
use crate::input::{Artifact, Language};
use crate::session::Session;

/// A program that is compiled for the EVM.
pub(crate) struct EvmBackend {
    pub code: EvmCode,
    /// The size that is assumed for each object when the objects that embed it are fitted.
    estimated_sizes: IndexVec<ObjectId, usize>,
}

/// What the cache keeps of an object.
#[derive(Serialize, Deserialize)]
pub(crate) struct CachedObject {
    pub bytecode: Bytecode,
    /// The exact size would not do: an object that embeds this one must get the same settings as
    /// in a build without a cache.
    estimated_size: usize,
}

impl EvmBackend {
    /// The gas model of EVM code is the code itself.
    pub(crate) fn exact_gas_model(
        &self,
        context: CodeContext,
        creation: ObjectId,
        runtime: ObjectId,
    ) -> GasModel<'_> {
        let creation = self.code.bytecode(context, creation);
        let runtime = self.code.bytecode(context, runtime);
        GasModel {
            creation: Some(creation),
            runtime: Cow::Borrowed(runtime),
            prices: None,
            unit: Unit::Gas,
            deployed_size: runtime.bytes.len(),
        }
    }

    pub(crate) fn to_cached(&self, context: CodeContext, id: ObjectId) -> CachedObject {
        CachedObject {
            bytecode: self.code.bytecode(context, id).clone(),
            estimated_size: self.estimated_sizes[id],
        }
    }
}

impl Backend for EvmBackend {
    fn compile(job: &BackendJob) -> Result<(Self, OptimizedObjects), Diagnostic> {
        let compiled = schedule::compile_objects(job)?;

        let mut assemblies = Vec::with_capacity(compiled.attempts.len());
        let mut optimized = OptimizedObjects::with_capacity(compiled.attempts.len());
        for attempt in compiled.attempts {
            assemblies.push(attempt.assembly);
            optimized.push(OptimizedObject {
                module: attempt.module,
                settings: attempt.settings,
            });
        }

        let mut code = EvmCode::assembled(assemblies);
        for (id, cached) in &job.earlier.cached {
            code.set_bytecode(*id, cached.bytecode.clone());
        }
        let backend = EvmBackend {
            code,
            estimated_sizes: compiled.estimated_sizes,
        };
        Ok((backend, optimized))
    }

    fn artifact(
        &self,
        context: CodeContext,
        objects: CodeObjects,
        artifact: Artifact,
    ) -> Result<Option<Json>, Diagnostic> {
        Ok(outputs::artifact(&self.code, context, objects, artifact))
    }

    fn gas_model<'m>(
        &'m self,
        context: CodeContext<'m>,
        creation: ObjectId,
        runtime: ObjectId,
    ) -> Result<GasModel<'m>, Diagnostic> {
        Ok(self.exact_gas_model(context, creation, runtime))
    }

    fn size_warnings(
        &self,
        context: CodeContext,
        objects: CodeObjects,
        span: Span,
    ) -> Vec<Diagnostic> {
        size_limits::warnings(&self.code, context, objects, span)
    }

    fn as_evm(&self) -> Option<&EvmBackend> {
        Some(self)
    }
}

/// Generates the instructions for `module`, the optimized IR of the object `id`.
pub(crate) fn assemble(
    session: &Session,
    program: &Program,
    id: ObjectId,
    module: Module,
    settings: &OptimizerSettings,
) -> Result<ObjectAssembly, ferrosol_evm::Error> {
    let object = &program.objects[id];
    let cost_model = settings.cost_model(object);
    let mut options =
        ferrosol_evm::Options::new(settings.evm_version, settings.optimize, cost_model);
    options.is_traced = session.input.language == Language::Solidity;
    options.verify = session.options().verify;
    options.dumps_layouts = settings.journal.is_some();
    if let Some(stack_reach) = session.options().stack_reach {
        options.stack_reach = stack_reach.into();
    }
    ferrosol_evm::assemble(module, id, object, &options, &session.monitor)
}
