//! The steps of reading the IR's text form. The first object is the one that is deployed.

use ferrosol_ir::{Data, Module, Object, ObjectId, text};
use ferrosol_source::{Diagnostic, ErrorType, FileId, Phase, Sources};

use crate::Session;
use crate::objects::Objects;

pub(crate) fn read(
    session: &Session,
    sources: &Sources,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Objects> {
    let file = FileId::new(0);
    let evm_version = session.target.evm_version;
    let mut refuse = |kind, span, message: String| {
        let mut letters = message.chars();
        let sentence: String = letters
            .next()
            .into_iter()
            .flat_map(char::to_uppercase)
            .chain(letters)
            .chain(['.'])
            .collect();
        diagnostics.push(Diagnostic::uncoded(
            Phase::CodeGeneration,
            kind,
            span,
            sentence,
        ));
    };
    let parsed = session.monitor.run("parse", sources[file].name, || {
        text::parse_source(sources[file].text, Some(file))
    });
    let mut program = parsed
        .map_err(|error| refuse(ErrorType::Parser, error.span, error.message))
        .ok()?;
    if program.functions.is_empty() {
        refuse(
            ErrorType::Parser,
            ferrosol_source::Span::whole_file(file),
            "there is no function".to_owned(),
        );
        return None;
    } else if program.objects.is_empty() {
        let name = program.functions[Module::ENTRY].name.to_string();
        program.objects.push(Object {
            name,
            entry: Module::ENTRY,
            is_creation: false,
            heap_base: None,
            pinned: Vec::new(),
        });
    }
    let has_opcode = |opcode| evm_version.has(opcode) || ferrosol_opt::can_expand(opcode);
    program
        .verify(has_opcode)
        .map_err(|error| refuse(ErrorType::Type, error.span, error.to_string()))
        .ok()?;
    program.spread_memory_models();
    program.keep_to_written_reclaims();
    let root = ObjectId::new(0);
    let deployed = program
        .embedded(root)
        .into_iter()
        .find_map(|data| match data {
            Data::Object(id) if !program.objects[id].is_creation => Some(id),
            _ => None,
        });
    Some(Objects {
        program,
        root,
        deployed,
    })
}
