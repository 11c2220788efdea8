//! Compiles the languages that have objects but no contracts: Yul, and the IR's text form.

use std::collections::{BTreeMap, BTreeSet};

use ferrosol_artifacts::Numbering;
use ferrosol_ir::{Data, Function, ObjectId, Op, Program, SymbolId};
use ferrosol_source::{Diagnostic, ErrorType, Phase, Sources, Span};

use crate::backend::{CodeObjects, EarlierResults};
use crate::code_outputs::{self, OutputRequest};
use crate::codegen;
use crate::describer::Describer;
use crate::message::Message;
use crate::output::Output;
use crate::session::Session;

/// The IR of a source file, with the objects that its outputs describe.
pub(crate) struct ObjectFile {
    pub program: Program,
    /// The outermost object, which is reported as `bytecode`.
    pub root: ObjectId,
    /// The object that is reported as `deployedBytecode`.
    pub deployed: Option<ObjectId>,
}

/// Compiles the request's only source. `read` is the language's front end: it adds its diagnostics
/// to the list that it is given, and returns `None` if there is an error among them.
pub(crate) fn compile(
    session: &Session,
    sources: &Sources,
    read: impl FnOnce(&mut Vec<Diagnostic>) -> Option<ObjectFile>,
) -> Output {
    if sources.len() != 1 {
        let text = "A request in this language has exactly one source.";
        return Output::failure([Message::general(ErrorType::Json, text)]);
    }

    let mut output = Output::default();
    let mut diagnostics = Vec::new();
    if let Some(file) = read(&mut diagnostics) {
        match generate_outputs(session, sources, file, &mut output) {
            Ok(warnings) => diagnostics.extend(warnings),
            Err(error) => diagnostics.push(error),
        }
    }

    output.errors = Message::from_diagnostics(sources, diagnostics);
    // As in solc, the diagnostics of Yul input have no codes.
    for message in &mut output.errors {
        message.code = None;
    }
    output
}

/// Adds the selected outputs to `output`, and returns the diagnostics about the code.
fn generate_outputs(
    session: &Session,
    sources: &Sources,
    file: ObjectFile,
    output: &mut Output,
) -> Result<Vec<Diagnostic>, Diagnostic> {
    check_immutables(&file).map_err(|message| {
        let kind = ErrorType::CodeGeneration;
        Diagnostic::uncoded(Phase::CodeGeneration, kind, Span::NONE, message)
    })?;
    let objects = CodeObjects {
        creation: Some(file.root),
        runtime: file.deployed,
    };
    let compiled = codegen::compile(session, file.program, &[objects], EarlierResults::default())?;

    let file_name = sources.raw[0].name;
    let object_name = &compiled.program.objects[file.root].name;
    let describer = ObjectDescriber {
        sources,
        numbering: Numbering::new(sources, []),
        program: &compiled.program,
    };
    let output_selection = &session.settings().output_selection;
    let request = OutputRequest {
        selection: output_selection.for_contract(file_name, object_name),
        objects,
        span: Span::NONE,
    };
    let context = compiled.context(session, &describer);
    let collected = code_outputs::collect(&compiled, context, request, |_| Ok(None));

    output.shared = code_outputs::shared_artifacts(session, sources, &describer.numbering, None);
    output.add_contract(file_name, object_name, collected.artifacts);
    let mut diagnostics = compiled.warnings;
    diagnostics.extend(collected.diagnostics);
    Ok(diagnostics)
}

/// Checks that the immutables which the root's inner objects load can be given their values.
fn check_immutables(file: &ObjectFile) -> Result<(), String> {
    let program = &file.program;
    if program.symbols.is_empty() {
        return Ok(());
    }

    let root_ops = ops_of(program, file.root);
    let mut embedded = Vec::new();
    for op in &root_ops {
        if let Some(Data::Object(id)) = op.data() {
            embedded.push(id);
        }
    }

    // Not only the root sets immutables: an object further down has symbols of its own, which its
    // parent sets.
    let mut set_anywhere = BTreeSet::new();
    for inst in program.functions.iter().flat_map(Function::placed_insts) {
        if let Op::SetImmutable(symbol) = inst.op {
            set_anywhere.insert(symbol);
        }
    }

    let mut first_loaders = BTreeMap::new();
    let inner_objects = embedded.iter().copied().chain(file.deployed);
    for object in inner_objects.filter(|&id| id != file.root) {
        for op in ops_of(program, object) {
            let Op::LoadImmutable(symbol) = op else {
                continue;
            };
            let name = &program.symbols[symbol];
            if !set_anywhere.contains(&symbol) {
                return Err(format!("The immutable `{name}` is loaded but never set."));
            }
            // The root patches one copy of some code, and the offsets of two objects cannot both
            // be right for it.
            let is_set_by_root =
                embedded.contains(&object) && root_ops.contains(&Op::SetImmutable(symbol));
            if is_set_by_root && *first_loaders.entry(symbol).or_insert(object) != object {
                return Err(format!(
                    "Two objects load the immutable `{name}`. Give each a name of its own."
                ));
            }
        }
    }
    Ok(())
}

/// The operations of all functions that an object reaches.
fn ops_of(program: &Program, object: ObjectId) -> Vec<Op> {
    let module = program.module(object);
    let insts = module.functions.iter().flat_map(Function::placed_insts);
    insts.map(|inst| inst.op).collect()
}

/// Describes objects that have no metadata and no AST.
struct ObjectDescriber<'d> {
    sources: &'d Sources<'d>,
    numbering: Numbering,
    program: &'d Program,
}

impl Describer for ObjectDescriber<'_> {
    fn sources(&self) -> &Sources<'_> {
        self.sources
    }

    fn numbering(&self) -> &Numbering {
        &self.numbering
    }

    fn immutable_key(&self, symbol: SymbolId) -> String {
        self.program.symbols[symbol].clone()
    }
}
