//! Collects the selected outputs of a contract or a Yul object.
//!
//! An output comes from one of three places: the front end knows those about the source, such as
//! the ABI; this module prints the IR, which is the same for all targets; and the back end
//! describes the final code.

use ferrosol_artifacts::{Json, Numbering, ethdebug, json, yul};
use ferrosol_ir::{Module, ObjectId, SymbolId};
use ferrosol_sema::hir;
use ferrosol_source::{Diagnostic, Sources, Span};

use crate::backend::{CodeContext, CodeObjects};
use crate::codegen::CompiledProgram;
use crate::describer::Describer;
use crate::input::{Artifact, Selection};
use crate::output::Artifacts;
use crate::session::Session;

/// A contract or a Yul object whose outputs are wanted.
pub(crate) struct OutputRequest {
    pub selection: Selection,
    pub objects: CodeObjects,
    /// Where diagnostics about the code as a whole are reported.
    pub span: Span,
}

/// The answer to an [`OutputRequest`].
pub(crate) struct CollectedOutputs {
    /// Empty if there is an error.
    pub artifacts: Artifacts,
    /// The warnings about the code, or the one error that has kept an output from being made.
    pub diagnostics: Vec<Diagnostic>,
}

/// Makes the selected outputs. `source_artifact` makes those that belong to the source language,
/// and returns `None` for the others. An output that nobody makes is left out.
pub(crate) fn collect(
    compiled: &CompiledProgram,
    context: CodeContext,
    request: OutputRequest,
    source_artifact: impl Fn(Artifact) -> Result<Option<Json>, Diagnostic>,
) -> CollectedOutputs {
    let objects = request.objects;
    let make = |artifact| match source_artifact(artifact)? {
        Some(output) => Ok(Some(output)),
        None => code_artifact(compiled, context, objects, artifact),
    };

    let mut artifacts = Artifacts::default();
    for artifact in request.selection.iter() {
        match make(artifact) {
            Ok(Some(output)) => artifacts.push(artifact, output),
            Ok(None) => {}
            Err(mut error) => {
                if error.span.is_none() {
                    error.span = request.span;
                }
                return CollectedOutputs {
                    artifacts: Artifacts::default(),
                    diagnostics: vec![error],
                };
            }
        }
    }
    CollectedOutputs {
        artifacts,
        diagnostics: compiled
            .backend
            .size_warnings(context, objects, request.span),
    }
}

/// Makes an output that shows the IR or the final code.
fn code_artifact(
    compiled: &CompiledProgram,
    context: CodeContext,
    objects: CodeObjects,
    artifact: Artifact,
) -> Result<Option<Json>, Diagnostic> {
    let program = &compiled.program;
    let text = match artifact {
        Artifact::Ssa => objects.creation.map(|root| {
            let excerpt = program.excerpt(root, |id| &compiled.optimized[id].module);
            ferrosol_ir::text::print_program(&excerpt)
        }),
        Artifact::Ir | Artifact::IrOptimized => objects.creation.map(|root| {
            let modules = PrintedModules {
                compiled,
                describer: context.describer,
                is_optimized: artifact == Artifact::IrOptimized,
            };
            yul::print_object(program, root, &modules, context.session.target.evm_version)
        }),
        _ => return compiled.backend.artifact(context, objects, artifact),
    };
    Ok(Some(json(&text.unwrap_or_default())))
}

/// The IR that is printed as Yul, from before or after optimization.
struct PrintedModules<'m> {
    compiled: &'m CompiledProgram,
    describer: &'m dyn Describer,
    is_optimized: bool,
}

impl yul::Objects for PrintedModules<'_> {
    fn module(&self, object: ObjectId) -> &Module {
        if self.is_optimized {
            &self.compiled.optimized[object].module
        } else {
            &self.compiled.unoptimized[object]
        }
    }

    fn trailer(&self, object: ObjectId) -> Vec<u8> {
        self.describer.trailer(object)
    }

    fn immutable_key(&self, symbol: SymbolId) -> String {
        self.describer.immutable_key(symbol)
    }
}

/// Makes the selected outputs that describe the whole compilation. Only Solidity has a `program`.
pub(crate) fn shared_artifacts(
    session: &Session,
    sources: &Sources,
    numbering: &Numbering,
    program: Option<&hir::Program>,
) -> Artifacts {
    let language = session.input.language.name();
    let compilation = || ethdebug::compilation(sources, numbering, language);
    let selected = session.selected_anywhere;

    let mut artifacts = Artifacts::default();
    if selected.contains(Artifact::EthdebugCompilation) {
        artifacts.push(Artifact::EthdebugCompilation, json(&compilation()));
    }
    if selected.contains(Artifact::EthdebugResources) {
        let symbols = program.map(|program| ethdebug::DebugSymbols::new(program, numbering));
        let resources = ethdebug::resources(compilation(), symbols.as_ref());
        artifacts.push(Artifact::EthdebugResources, json(&resources));
    }
    artifacts
}
