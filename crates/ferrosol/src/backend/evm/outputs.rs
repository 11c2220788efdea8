//! The outputs that describe EVM code: the parts of `evm.bytecode` and `evm.deployedBytecode`, and
//! the listings of assembly.

use ferrosol_artifacts::code::{self, AssemblyPrinter};
use ferrosol_artifacts::{Json, ethdebug, json};
use ferrosol_evm::Bytecode;
use ferrosol_ir::{ObjectId, Program};
use ferrosol_source::Span;

use super::link::EvmCode;
use crate::backend::{CodeContext, CodeObjects};
use crate::input::{Artifact, CodePart, DebugInfo};

/// Returns `None` for an output that does not describe EVM code. For a contract without code, the
/// outputs are empty.
pub(crate) fn artifact(
    evm_code: &EvmCode,
    context: CodeContext,
    objects: CodeObjects,
    artifact: Artifact,
) -> Option<Json> {
    let (object, part, environment) = match artifact {
        Artifact::Creation(part) => (objects.creation, part, "create"),
        Artifact::Runtime(part) => (objects.runtime, part, "call"),
        Artifact::Assembly | Artifact::LegacyAssembly => {
            return Some(listing(evm_code, context, objects.creation, artifact));
        }
        _ => return None,
    };

    let empty = Bytecode::default();
    let code = DescribedCode {
        context,
        object,
        creation: objects.creation,
        environment,
        bytecode: object.map_or(&empty, |id| evm_code.bytecode(context, id)),
    };
    let monitor = &context.session.monitor;
    Some(monitor.run("code-outputs", artifact.name(), || code.part(part)))
}

/// Lists the instructions of `root` and of all that it embeds, as text or as solc's JSON.
fn listing(
    evm_code: &EvmCode,
    context: CodeContext,
    root: Option<ObjectId>,
    artifact: Artifact,
) -> Json {
    let debug_settings = &context.session.settings().debug;
    let listing = AssemblyPrinter {
        program: context.program,
        assembly: &|id| evm_code.assembly(id),
        trailer: &|id| context.describer.trailer(id),
        sources: context.describer.sources(),
        numbering: context.describer.numbering(),
        shows_locations: debug_settings.includes(DebugInfo::Location),
    };
    if artifact == Artifact::Assembly {
        json(&root.map(|root| listing.text(root)).unwrap_or_default())
    } else {
        json(&root.map(|root| listing.json(root)))
    }
}

/// The creation code or the runtime code of a contract.
struct DescribedCode<'c> {
    context: CodeContext<'c>,
    object: Option<ObjectId>,
    /// The contract's creation code, which has the contract's name and span.
    creation: Option<ObjectId>,
    /// ethdebug's word for when the code runs.
    environment: &'static str,
    bytecode: &'c Bytecode,
}

impl DescribedCode<'_> {
    fn part(&self, part: CodePart) -> Json {
        let bytecode = self.bytecode;
        let program = self.context.program;
        let describer = self.context.describer;
        match part {
            CodePart::Object => code::object(bytecode, &program.symbols),
            CodePart::Opcodes => code::opcodes(&bytecode.bytes),
            CodePart::SourceMap => {
                let contract = self.object.map_or(Span::NONE, |id| span_of(program, id));
                code::source_map(bytecode, contract, describer.numbering())
            }
            CodePart::LinkReferences => code::link_references(bytecode, &program.symbols),
            CodePart::ImmutableReferences => {
                code::immutable_references(bytecode, |symbol| describer.immutable_key(symbol))
            }
            CodePart::TrailerReferences => code::trailer_references(bytecode),
            CodePart::FunctionDebugData => {
                code::function_debug_data(bytecode, |span| describer.function_id(span))
            }
            // The list is always empty. Generated code has no source text of its own, and takes
            // the span of what it was generated for.
            CodePart::GeneratedSources => json(&[(); 0]),
            CodePart::Ethdebug => self.ethdebug_program(),
        }
    }

    fn ethdebug_program(&self) -> Json {
        let (Some(_), Some(creation)) = (self.object, self.creation) else {
            return json(&());
        };
        let program = self.context.program;
        let describer = self.context.describer;
        let contract = (&*program.objects[creation].name, span_of(program, creation));
        describer.with_debug_symbols(&|symbols| {
            let numbering = describer.numbering();
            ethdebug::program(
                self.bytecode,
                contract,
                self.environment,
                numbering,
                symbols,
            )
        })
    }
}

/// The span of the contract or Yul object that an object was made from.
fn span_of(program: &Program, id: ObjectId) -> Span {
    program.functions[program.objects[id].entry].span
}
