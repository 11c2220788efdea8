//! Names, types and checks. Gives a typed tree in which every name is resolved and every conversion
//! is explicit. Nothing here knows the IR or JSON.
//!
//! Declarations are resolved serially, and bodies are then checked in parallel. A fault gives
//! [`ty::Ty::ERROR`], which silences the errors that would follow from it.

mod check;
pub mod constant;
mod contracts;
mod declare;
pub mod hir;
mod layout;
mod names;
mod report;
pub mod ty;
mod whole;
pub mod yul;

use bumpalo_herd::Herd;
use ferrosol_source::{Diagnostic, FileId, Monitor, Phase, Span};
use ferrosol_syntax::{Target, ast};
use oxc_index::IndexVec;

pub use crate::check::left_aligned;
use crate::hir::Declarations;
use crate::names::Names;
use crate::report::Reporter;

/// A file that has parsed, with the file that each of its imports names.
pub struct Source<'a> {
    pub name: &'a str,
    pub syntax: &'a ast::SourceUnit<'a>,
    pub imports: Vec<FileId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub target: Target,
    /// Whether the optimizer is on, which rules out `msize`.
    pub optimize: bool,
    /// Whether to fill [`Analysis::annotations`].
    pub annotate: bool,
}

pub struct Analysis<'a> {
    /// `None` exactly if one of the diagnostics is an error.
    pub program: Option<hir::Program<'a>>,
    pub diagnostics: Vec<Diagnostic>,
    pub annotations: hir::Annotations<'a>,
}

/// All that checks give apart from the typed tree.
struct Findings<'a> {
    report: Reporter,
    notes: Vec<hir::Notes<'a>>,
}

impl<'a> Findings<'a> {
    fn absorb(&mut self, (report, notes): (Reporter, hir::Notes<'a>)) {
        self.report.absorb(report);
        self.notes.extend((!notes.nodes.is_empty() || !notes.assembly.is_empty()).then_some(notes));
    }
}

/// What every check may consult.
#[derive(Clone, Copy)]
struct Context<'c, 'a> {
    arena: &'a Herd,
    declarations: &'c Declarations<'a>,
    names: &'c Names<'a>,
    options: Options,
    monitor: &'c Monitor,
}

/// Checks the files `roots` and all that they import.
pub fn analyze<'a>(
    arena: &'a Herd,
    sources: IndexVec<FileId, Source<'a>>,
    roots: &[FileId],
    options: Options,
    monitor: &Monitor,
) -> Analysis<'a> {
    let order = names::import_order(&sources, roots);
    let mut report = Reporter::new(Phase::SyntaxCheck, Span::NONE);
    let (mut declarations, mut names) = declare::collect(arena, sources, &order, options, &mut report);
    names::import(&declarations, &mut names, &order, &mut report);
    names::inherit(&mut declarations, &mut names, &mut report);
    if report.has_fatal() {
        return Analysis {
            program: None,
            diagnostics: report.finish(&order, &declarations.units),
            annotations: Default::default(),
        };
    }
    let mut findings = Findings { report, notes: Vec::new() };
    declare::resolve(arena, &mut declarations, &mut names, options, monitor, &mut findings);

    let context = Context { arena, declarations: &declarations, names: &names, options, monitor };
    if !findings.report.has_fatal() {
        declare::documentation::check(context, &mut findings.report);
        contracts::check(context, &order, &mut findings);
    }
    let (program, accesses) = check::all(context, &mut findings).into_program(declarations, monitor);
    let (Findings { mut report, notes }, declarations) = (findings, &program.declarations);
    if !report.failed_by(Phase::TypeCheck) {
        whole::check(&program, &accesses, &mut report);
    }
    let diagnostics = report.finish(&order, &declarations.units);
    let mut annotations = hir::Annotations::default();
    if options.annotate {
        annotations = hir::Annotations::new(declarations.units.iter().map(|unit| unit.syntax.id), notes);
        let exported = |(&name, symbols): (&&'a str, &names::Symbols<'a>)| {
            (name, symbols.iter().filter_map(|&symbol| declarations.referent(symbol)).collect())
        };
        annotations.exports = names.files.iter().map(|table| table.iter().map(exported).collect()).collect();
    }
    Analysis { program: (!diagnostics.iter().any(Diagnostic::is_error)).then_some(program), diagnostics, annotations }
}
