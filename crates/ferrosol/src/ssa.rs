//! The front end for the IR's own text form. The first object of a file is its creation code.

use ferrosol_ir::{Data, Module, Object, ObjectId, Program, text};
use ferrosol_source::{Diagnostic, ErrorType, FileId, Phase, Sources, Span};

use crate::objects::ObjectFile;
use crate::session::Session;

/// Parses and verifies the only source. Returns `None` if it has an error.
pub(crate) fn read(
    session: &Session,
    sources: &Sources,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<ObjectFile> {
    let mut program = match parse_and_verify(session, sources) {
        Ok(program) => program,
        Err(error) => {
            diagnostics.push(error);
            return None;
        }
    };
    program.propagate_memory_models();
    program.disable_inferred_reclaims();

    let root = ObjectId::new(0);
    let mut embedded = program.embedded(root).into_iter();
    let deployed = embedded.find_map(|data| match data {
        Data::Object(id) if !program.objects[id].is_creation => Some(id),
        _ => None,
    });
    Some(ObjectFile {
        program,
        root,
        deployed,
    })
}

fn parse_and_verify(session: &Session, sources: &Sources) -> Result<Program, Diagnostic> {
    let file = FileId::new(0);
    let parsed = session.monitor.run("parse", sources[file].name, || {
        text::parse_source(sources[file].text, Some(file))
    });
    let mut program =
        parsed.map_err(|error| diagnostic(ErrorType::Parser, error.span, &error.message))?;
    if program.functions.is_empty() {
        let span = Span::whole_file(file);
        return Err(diagnostic(ErrorType::Parser, span, "there is no function"));
    }

    // A file without objects is runtime code that starts at its first function.
    if program.objects.is_empty() {
        program.objects.push(Object {
            name: program.functions[Module::ENTRY].name.to_string(),
            entry: Module::ENTRY,
            is_creation: false,
            heap_base: None,
            pinned: Vec::new(),
        });
    }

    let evm_version = session.target.evm_version;
    let has_opcode = |opcode| evm_version.has(opcode) || ferrosol_opt::can_expand(opcode);
    if let Err(error) = program.verify(has_opcode) {
        return Err(diagnostic(ErrorType::Type, error.span, &error.to_string()));
    }
    Ok(program)
}

/// Turns a phrase of the IR's parser or verifier into a sentence, as all diagnostics are.
fn diagnostic(kind: ErrorType, span: Span, phrase: &str) -> Diagnostic {
    let mut characters = phrase.chars();
    let mut sentence = String::new();
    if let Some(first) = characters.next() {
        sentence.extend(first.to_uppercase());
    }
    sentence.push_str(characters.as_str());
    sentence.push('.');
    Diagnostic::uncoded(Phase::CodeGeneration, kind, span, sentence)
}
