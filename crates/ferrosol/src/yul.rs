//! The steps from the text of a Yul object to its IR.

use bumpalo_herd::Herd;
use ferrosol_lower::LoweredYul;
use ferrosol_source::{Diagnostic, FileId, Sources};

use crate::Session;
use crate::objects::Objects;

pub(crate) fn read<'a>(
    session: &Session<'a>,
    arena: &'a Herd,
    sources: &Sources<'a>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Objects> {
    let file = &sources.raw[0];
    let arena = arena.get();
    let monitor = &session.monitor;
    let parsed = monitor.run("parse", file.name, || {
        ferrosol_syntax::parse_yul(&arena, FileId::new(0), file.text, session.target)
    });
    diagnostics.extend(parsed.diagnostics);
    let tree = parsed.tree?;
    let (object, found) = monitor.run("analyze", file.name, || {
        ferrosol_sema::yul::analyze_object(&arena, tree, session.target)
    });
    diagnostics.extend(found);
    let object = object?;
    let LoweredYul {
        program,
        root,
        deployed,
    } = monitor.run("lower", file.name, || ferrosol_lower::lower_object(&object));
    Some(Objects {
        program,
        root,
        deployed,
    })
}
