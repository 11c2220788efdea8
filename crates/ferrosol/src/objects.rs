//! Compiles input that is objects and no contracts: Yul, and the IR's text form.

use std::collections::{BTreeMap, BTreeSet};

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
    let mut output = Output::default();
    let mut diagnostics = Vec::new();
    if let Some(objects) = read(&mut diagnostics) {
        diagnostics.extend(
            describe(session, sources, objects, &mut output).unwrap_or_else(|error| vec![error]),
        );
    }
    // As in solc, diagnostics of Yul input have no codes.
    let messages = Message::from_diagnostics(sources, diagnostics);
    Output {
        errors: messages
            .into_iter()
            .map(|message| Message {
                code: None,
                ..message
            })
            .collect(),
        ..output
    }
}

/// Gives the warnings.
fn describe(
    session: &Session,
    sources: &Sources,
    Objects {
        program,
        root,
        deployed,
    }: Objects,
    output: &mut Output,
) -> Result<Vec<Diagnostic>, Diagnostic> {
    if let Some(message) = immutable_fault(&program, root, deployed) {
        return Err(Diagnostic::uncoded(
            Phase::CodeGeneration,
            ErrorType::CodeGeneration,
            Span::NONE,
            message,
        ));
    }
    let compiled = codegen::compile(session, program, Vec::new(), Vec::new())?;
    let objects = [Some(root), deployed];
    let file = sources.raw[0].name;
    let name = &compiled.program.objects[root].name;
    let describer = Plain {
        sources,
        numbering: Numbering::new(sources, []),
        program: &compiled.program,
    };
    let selection = session
        .input
        .settings
        .output_selection
        .for_contract(file, name);
    let (artifacts, diagnostics) = compiled.describe(
        session,
        selection,
        (objects, Span::NONE),
        &describer,
        |_, _| None,
    );
    let language = if session.input.language == crate::Language::Yul {
        "Yul"
    } else {
        "SSA"
    };
    output.shared =
        codegen::shared_artifacts(session, sources, &describer.numbering, language, None);
    output.add_contract(file, name, artifacts);
    Ok([compiled.warnings.clone(), diagnostics].concat())
}

/// What is wrong with the immutables that the objects which `root` deploys load.
fn immutable_fault(
    program: &Program,
    root: ObjectId,
    deployed: Option<ObjectId>,
) -> Option<String> {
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
    let mut embedded = Vec::new();
    for op in &own {
        if let Some(Data::Object(id)) = op.data() {
            embedded.push(id);
        }
    }
    // An object further down has a symbol of its own, which its parent sets.
    let mut set_anywhere = BTreeSet::new();
    for inst in program
        .functions
        .iter()
        .flat_map(|function| function.placed_insts())
    {
        if let Op::SetImmutable(symbol) = inst.op {
            set_anywhere.insert(symbol);
        }
    }
    let mut loaders = BTreeMap::new();
    for object in embedded
        .iter()
        .copied()
        .chain(deployed)
        .filter(|&id| id != root)
    {
        for op in ops(object) {
            let Op::LoadImmutable(symbol) = op else {
                continue;
            };
            let name = &program.symbols[symbol];
            if !set_anywhere.contains(&symbol) {
                return Some(format!("The immutable `{name}` is loaded but never set."));
            }
            // The offsets of two objects cannot both be right for the one copy that is patched.
            let is_patched = embedded.contains(&object) && own.contains(&Op::SetImmutable(symbol));
            if is_patched && *loaders.entry(symbol).or_insert(object) != object {
                return Some(format!(
                    "Two objects load the immutable `{name}`. Give each a name of its own."
                ));
            }
        }
    }
    None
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
