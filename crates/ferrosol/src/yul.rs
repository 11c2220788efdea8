//! The steps of compiling a Yul object.

use bumpalo_herd::Herd;
use ferrosol_artifacts::Numbering;
use ferrosol_ir::{Data, ObjectId, Op, Program, SymbolId};
use ferrosol_source::{Diagnostic, ErrorType, FileId, Phase, Sources, Span};

use crate::codegen::{self, Describer};
use crate::{Artifacts, Message, Output, Session};

pub(crate) fn compile<'a>(session: &Session<'a>, arena: &'a Herd, sources: &Sources<'a>) -> Output {
    if sources.len() != 1 {
        return Output::failure([Message::general(ErrorType::Json, "A Yul request has exactly one source.")]);
    }
    let (mut output, mut diagnostics) = (Output::default(), Vec::new());
    object(session, arena, sources, &mut output, &mut diagnostics);
    // As in solc, diagnostics of Yul input have no codes.
    output.errors = Message::from_diagnostics(sources, diagnostics)
        .into_iter()
        .map(|message| Message { code: None, ..message })
        .collect();
    output
}

fn object<'a>(
    session: &Session<'a>,
    arena: &'a Herd,
    sources: &Sources<'a>,
    output: &mut Output,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<()> {
    let (file, arena, monitor) = (&sources.raw[0], arena.get(), &session.monitor);
    let parsed = monitor
        .run("parse", file.name, || ferrosol_syntax::parse_yul(&arena, FileId::new(0), file.text, session.target));
    diagnostics.extend(parsed.diagnostics);
    let tree = parsed.tree?;
    let (object, found) =
        monitor.run("analyze", file.name, || ferrosol_sema::yul::analyze_object(&arena, tree, session.target));
    diagnostics.extend(found);
    let object = object?;
    let lowered = monitor.run("lower", file.name, || ferrosol_lower::lower_object(&object));
    if let Some(symbol) = unset_immutable(&lowered.program, lowered.root, lowered.deployed) {
        let message = format!("The immutable `{}` is loaded but never set.", lowered.program.symbols[symbol]);
        diagnostics.push(Diagnostic::uncoded(Phase::CodeGeneration, ErrorType::CodeGeneration, Span::NONE, message));
        return None;
    }
    let compiled =
        codegen::compile(session, lowered.program, Vec::new()).map_err(|error| diagnostics.push(error)).ok()?;

    let (objects, describer) = (
        [Some(lowered.root), lowered.deployed],
        Plain { sources, numbering: Numbering::new(sources, []), program: &compiled.program },
    );
    let selected = session.input.settings.output_selection.for_contract(file.name, object.name).iter();
    let artifacts =
        selected.filter_map(|artifact| Some((artifact, compiled.artifact(session, artifact, objects, &describer)?)));
    output.shared = codegen::shared_artifacts(session, sources, &describer.numbering, "Yul", None);
    output.add_contract(file.name, object.name, Artifacts(artifacts.collect()));
    diagnostics.extend(compiled.size_warnings(session, objects, Span::NONE, &describer));
    Some(())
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
    loaded.find(|&symbol| !own.contains(&Op::SetImmutable(symbol)))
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
