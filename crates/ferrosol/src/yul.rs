//! The front end for Yul: from the text of an object to its IR.

use bumpalo_herd::Herd;
use ferrosol_source::{Diagnostic, FileId, Sources};

use crate::objects::ObjectFile;
use crate::session::Session;

/// Parses, checks and lowers the only source. Returns `None` if it has an error.
pub(crate) fn read<'a>(
    session: &Session<'a>,
    arena: &'a Herd,
    sources: &Sources<'a>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<ObjectFile> {
    let file = &sources.raw[0];
    let arena = arena.get();
    let monitor = &session.monitor;

    let parsed = monitor.run("parse", file.name, || {
        ferrosol_syntax::parse_yul(&arena, FileId::new(0), file.text, session.target)
    });
    diagnostics.extend(parsed.diagnostics);
    let tree = parsed.tree?;

    let (object, analysis_diagnostics) = monitor.run("analyze", file.name, || {
        ferrosol_sema::yul::analyze_object(&arena, tree, session.target)
    });
    diagnostics.extend(analysis_diagnostics);
    let object = object?;

    let lowered = monitor.run("lower", file.name, || {
        ferrosol_lower::lower_yul_object(&object)
    });
    Some(ObjectFile {
        program: lowered.program,
        root: lowered.root,
        deployed: lowered.deployed,
    })
}
