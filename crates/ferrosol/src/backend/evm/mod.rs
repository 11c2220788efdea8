//! The driver's side of the EVM back end. The crate `ferrosol_evm` generates the code.
//!
//! `schedule` orders the work on all objects, `search` finds the best of the `attempts` at one
//! object, `link` makes the final bytes, `outputs` renders them, and `size_limits` warns of their
//! size.

mod attempts;
mod link;
mod outputs;
mod schedule;
mod search;
mod size_limits;

use std::borrow::Cow;

use ferrosol_artifacts::Json;
use ferrosol_cost::Unit;
use ferrosol_evm::ObjectAssembly;
use ferrosol_ir::{Module, Object, ObjectId, Program};
use ferrosol_opt::OptimizerSettings;
use ferrosol_source::{Diagnostic, Span};

pub(super) use self::link::{EvmCode, link_libraries};
pub(super) use self::outputs::artifact;
pub(super) use self::schedule::{MAX_OBJECT_BYTES, too_large_error};
use super::{
    Backend, BackendJob, CodeContext, CodeObjects, GasModel, OptimizedObject, OptimizedObjects,
    Preparation, PreparedProgram,
};
use crate::input::{Artifact, Language};
use crate::session::Session;

/// A program that is compiled for the EVM.
pub(crate) struct EvmBackend {
    pub code: EvmCode,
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
}

impl Backend for EvmBackend {
    fn compile(job: &BackendJob) -> Result<(Self, OptimizedObjects), Diagnostic> {
        let attempts = schedule::compile_objects(job)?;

        let mut assemblies = Vec::with_capacity(attempts.len());
        let mut optimized = OptimizedObjects::with_capacity(attempts.len());
        for attempt in attempts {
            assemblies.push(attempt.assembly);
            optimized.push(OptimizedObject {
                module: attempt.module,
                settings: attempt.settings,
            });
        }

        let code = EvmCode::assembled(assemblies);
        Ok((EvmBackend { code }, optimized))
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
    let options = assembly_options(session, object, settings);
    ferrosol_evm::assemble(module, id, object, &options, &session.monitor)
}

/// The instructions that an earlier build has made of the object `id` with these settings.
fn find_in_cache(
    prepared: PreparedProgram,
    id: ObjectId,
    settings: &OptimizerSettings,
) -> Option<ObjectAssembly> {
    let Preparation::OnDemand(cache) = prepared.preparation else {
        return None;
    };
    let options = assembly_options(prepared.session, &prepared.program.objects[id], settings);
    cache.find(id, settings, &options)
}

/// Keeps the instructions of an object for later builds, if there is a cache. They must be what
/// [`assemble`] makes of [`PreparedProgram::optimize`], and depend on nothing but the settings.
fn add_to_cache(
    prepared: PreparedProgram,
    id: ObjectId,
    settings: &OptimizerSettings,
    assembly: &ObjectAssembly,
) {
    if let Preparation::OnDemand(cache) = prepared.preparation {
        let options = assembly_options(prepared.session, &prepared.program.objects[id], settings);
        cache.add(id, settings, &options, assembly);
    }
}

fn assembly_options(
    session: &Session,
    object: &Object,
    settings: &OptimizerSettings,
) -> ferrosol_evm::Options {
    let cost_model = settings.cost_model(object);
    let mut options =
        ferrosol_evm::Options::new(settings.evm_version, settings.optimize, cost_model);
    options.is_traced = session.input.language == Language::Solidity;
    options.search_width = settings.search_width;
    options.verify = session.options().verify;
    options.dumps_layouts = settings.journal.is_some();
    if let Some(stack_reach) = session.options().stack_reach {
        options.stack_reach = stack_reach.into();
    }
    options
}
