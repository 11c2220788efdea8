//! Compiles input that is objects and no contracts: Yul, and the IR's text form.

use ferrosol_artifacts::Numbering;
use ferrosol_ir::{Data, ObjectId, Op, Program, SymbolId};
use ferrosol_source::{Diagnostic, ErrorType, Phase, Sources, Span};

use crate::codegen::{self, Describer};
use crate::{Message, Output, Session};

pub(crate) struct Objects {
    pub program: Program,
    pub root: ObjectId,
    /// What is reported as `deployedBytecode`.
    pub deployed: Option<ObjectId>,
}

pub(crate) fn compile(
    session: &Session,
    sources: &Sources,
    read: impl FnOnce(&mut Vec<Diagnostic>) -> Option<Objects>,
) -> Output {
    if sources.len() != 1 {
        return Output::failure([Message::general(
            ErrorType::Json,
            "A request in this language has exactly one source.",
        )]);
    }
    let (mut output, mut diagnostics) = (Output::default(), Vec::new());
    if let Some(objects) = read(&mut diagnostics) {
        diagnostics.extend(describe(session, sources, objects, &mut output).unwrap_or_else(|error| vec![error]));
    }
    // As in solc, diagnostics of Yul input have no codes.
    let messages = Message::from_diagnostics(sources, diagnostics);
    Output { errors: messages.into_iter().map(|message| Message { code: None, ..message }).collect(), ..output }
}

/// Gives the warnings.
fn describe(
    session: &Session,
    sources: &Sources,
    Objects { program, root, deployed }: Objects,
    output: &mut Output,
) -> Result<Vec<Diagnostic>, Diagnostic> {
    if let Some(symbol) = unset_immutable(&program, root, deployed) {
        let message = format!("The immutable `{}` is loaded but never set.", program.symbols[symbol]);
        return Err(Diagnostic::uncoded(Phase::CodeGeneration, ErrorType::CodeGeneration, Span::NONE, message));
    }
    let compiled = codegen::compile(session, program, Vec::new(), Vec::new())?;
    let (objects, file, name) = ([Some(root), deployed], sources.raw[0].name, &compiled.program.objects[root].name);
    let describer = Plain { sources, numbering: Numbering::new(sources, []), program: &compiled.program };
    let selection = session.input.settings.output_selection.for_contract(file, name);
    let (artifacts, diagnostics) =
        compiled.describe(session, selection, (objects, Span::NONE), &describer, |_, _| None);
    let language = if session.input.language == crate::Language::Yul { "Yul" } else { "SSA" };
    output.shared = codegen::shared_artifacts(session, sources, &describer.numbering, language, None);
    output.add_contract(file, name, artifacts);
    Ok(diagnostics)
}

/// An immutable that an object which `root` deploys loads, and that `root` does not set.
fn unset_immutable(program: &Program, root: ObjectId, deployed: Option<ObjectId>) -> Option<SymbolId> {
    let ops = |object| {
        program
            .module(object)
            .functions
            .iter()
            .flat_map(|function| function.placed_insts().map(|inst| inst.op))
            .collect::<Vec<Op>>()
    };
    if program.symbols.is_empty() {
        return None;
    }
    let own = ops(root);
    let embedded = own.iter().filter_map(|op| {
        if let Op::DataOffset(Data::Object(id)) | Op::DataSize(Data::Object(id)) = *op { Some(id) } else { None }
    });
    let mut loaded = embedded
        .chain(deployed)
        .filter(|&id| id != root)
        .flat_map(ops)
        .filter_map(|op| if let Op::LoadImmutable(symbol) = op { Some(symbol) } else { None });
    // An object further down has a symbol of its own for the same name.
    let sets = |op: &Op, name: &str| matches!(*op, Op::SetImmutable(symbol) if program.symbols[symbol] == name);
    loaded.find(|&symbol| !own.iter().any(|op| sets(op, &program.symbols[symbol])))
}

struct Plain<'p> {
    sources: &'p Sources<'p>,
    numbering: Numbering,
    program: &'p Program,
}

impl Describer for Plain<'_> {
    fn sources(&self) -> &Sources<'_> {
        self.sources
    }

    fn numbering(&self) -> &Numbering {
        &self.numbering
    }

    fn trailer(&self, _: ObjectId) -> Vec<u8> {
        Vec::new()
    }

    fn immutable_key(&self, symbol: SymbolId) -> String {
        self.program.symbols[symbol].clone()
    }

    fn function_id(&self, _: Span) -> Option<u64> {
        None
    }
}
