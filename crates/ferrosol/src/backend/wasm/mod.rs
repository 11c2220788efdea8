//! The driver's side of the Wasm back end. The crate `ferrosol_wasm` generates the modules.
//!
//! On Ewasm every object is a module. On Stylus only the deployed code is.
//!
//! A module is made from the IR alone. The EVM's code generator runs only for what is EVM code:
//!
//! - On Stylus, a constructor and the contracts that a program creates are EVM code (`stylus`).
//! - The gas analysis reads only EVM code, so `gas_model` makes a stand-in for cost estimates.

mod builder;
mod gas_model;
mod optimize;
mod stylus;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use ferrosol_artifacts::{Json, code, json};
use ferrosol_ir::ObjectId;
use ferrosol_source::{Diagnostic, ErrorType, Phase, Span};
use ferrosol_wasm::{BuiltModule, Error, Host};
use oxc_index::IndexVec;

use self::builder::ContractBuilder;
use super::evm::{self, EvmCode};
use super::{Backend, BackendJob, CodeContext, CodeObjects, GasModel, OptimizedObjects};
use crate::input::{Artifact, CodePart};

/// A program that is compiled for a Wasm host.
pub(crate) struct WasmBackend {
    host: Host,
    objects: IndexVec<ObjectId, WasmObject>,
    /// The code of the contracts that a Stylus program creates. It is empty on Ewasm.
    evm_code: EvmCode,
}

#[derive(Default)]
struct WasmObject {
    /// An object goes through LLVM at most once, however many others embed it.
    built: OnceLock<Result<BuiltModule, Error>>,
    /// For runtime code: whether an output of its own contract has needed any module. Only then is
    /// its size checked, so that a request for other outputs does not run LLVM.
    is_requested: AtomicBool,
}

/// The objects of one contract, by their roles on a Wasm host.
struct Deployment {
    /// The creation code. A Yul object may be runtime code alone.
    deployer: Option<ObjectId>,
    runtime: ObjectId,
}

impl Deployment {
    /// Returns `None` for a contract without code.
    fn of(objects: &CodeObjects) -> Option<Deployment> {
        Some(match objects.runtime {
            Some(runtime) => Deployment {
                deployer: objects.creation,
                runtime,
            },
            // A Yul object that deploys nothing is taken to be runtime code.
            None => Deployment {
                deployer: None,
                runtime: objects.creation?,
            },
        })
    }
}

impl WasmBackend {
    /// Returns `None` for a contract without code.
    fn builder<'b>(
        &'b self,
        context: CodeContext<'b>,
        objects: CodeObjects,
    ) -> Option<ContractBuilder<'b>> {
        let Deployment { deployer, runtime } = Deployment::of(&objects)?;
        Some(ContractBuilder {
            backend: self,
            context,
            deployer,
            runtime,
        })
    }
}

impl Backend for WasmBackend {
    fn compile(job: &BackendJob) -> Result<(Self, OptimizedObjects), Diagnostic> {
        let session = job.prepared.session;
        let host = session.settings().target.host();
        let host = host.expect("the target is a Wasm host");
        let mut optimized = optimize::optimize_objects(job)?;

        let evm_code = match host {
            Host::Stylus => stylus::compile_evm_parts(job, &mut optimized)?,
            Host::Ewasm => {
                for _ in &optimized {
                    session.options().progress.advance();
                }
                EvmCode::default()
            }
        };
        let backend = WasmBackend {
            host,
            objects: optimized.iter().map(|_| WasmObject::default()).collect(),
            evm_code,
        };
        Ok((backend, optimized))
    }

    fn artifact(
        &self,
        context: CodeContext,
        objects: CodeObjects,
        artifact: Artifact,
    ) -> Result<Option<Json>, Diagnostic> {
        match self.builder(context, objects) {
            Some(builder) => describe(&builder, artifact).map_err(to_diagnostic),
            // A contract without code has the same empty outputs on every target.
            None => Ok(evm::artifact(
                &EvmCode::default(),
                context,
                objects,
                artifact,
            )),
        }
    }

    fn gas_model<'m>(
        &'m self,
        context: CodeContext<'m>,
        creation: ObjectId,
        runtime: ObjectId,
    ) -> Result<GasModel<'m>, Diagnostic> {
        let builder = ContractBuilder {
            backend: self,
            context,
            deployer: Some(creation),
            runtime,
        };
        gas_model::build(&builder).map_err(to_diagnostic)
    }

    fn size_warnings(
        &self,
        context: CodeContext,
        objects: CodeObjects,
        span: Span,
    ) -> Vec<Diagnostic> {
        let Some(builder) = self.builder(context, objects) else {
            return Vec::new();
        };
        let runtime = &self.objects[builder.runtime];
        if !runtime.is_requested.load(Ordering::Relaxed) {
            return Vec::new();
        }

        let size = builder.deployed_code().map_or(0, <[u8]>::len);
        let limit = context.session.target.evm_version.code_size_limit();
        if size <= limit {
            return Vec::new();
        }
        let host = self.host;
        let message = format!("The deployed code has {size} bytes, and {host:?} accepts {limit}.");
        let phase = Phase::CodeGeneration;
        vec![Diagnostic::uncoded(
            phase,
            ErrorType::Warning,
            span,
            message,
        )]
    }
}

/// Makes an output of a contract that has code. Those about EVM instructions are left out.
fn describe(builder: &ContractBuilder, artifact: Artifact) -> Result<Option<Json>, Error> {
    let hex = |bytes: &[u8]| json(&const_hex::encode(bytes));
    let output = match artifact {
        Artifact::Llvm => json(&builder.llvm_text()?),
        Artifact::Wasm => hex(&builder.built(builder.runtime)?.image.module),
        Artifact::Creation(CodePart::Object) => match builder.deployer {
            Some(deployer) => hex(&builder.deployer_code(deployer)?),
            None => hex(builder.deployed_code()?),
        },
        Artifact::Runtime(CodePart::Object) => hex(builder.deployed_code()?),
        Artifact::Runtime(CodePart::ImmutableReferences) => {
            let deployed = builder.embeddable_image(builder.runtime)?;
            let describer = builder.context.describer;
            code::immutable_references(&deployed, |symbol| describer.immutable_key(symbol))
        }
        _ => return Ok(None),
    };
    Ok(Some(output))
}

fn to_diagnostic(error: Error) -> Diagnostic {
    let kind = ErrorType::CodeGeneration;
    Diagnostic::uncoded(Phase::CodeGeneration, kind, error.span, error.message)
}
