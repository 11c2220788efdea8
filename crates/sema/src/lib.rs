//! Names, types and checks. Gives a typed tree in which every name is resolved and every conversion
//! is explicit. Nothing here knows the IR or JSON.
//!
//! Declarations are resolved serially, and bodies are then checked in parallel. A fault gives
//! [`ty::Ty::ERROR`], which silences the errors that would follow from it.

mod check;
pub mod constant;
mod contracts;
mod declare;
mod getters;
pub mod hir;
mod ids;
mod instantiate;
mod layout;
mod names;
mod program_checks;
mod report;
mod reserved_names;
mod suggestions;
pub mod ty;
mod typing;
pub mod yul;

use bumpalo_herd::Herd;
use ferrosol_source::{Diagnostic, FileId, Monitor, Phase, Span};
use ferrosol_syntax::{Target, ast};
use ferrosol_target::U256;
use oxc_index::IndexVec;
use rayon::prelude::*;

use crate::hir::Declarations;
use crate::instantiate::Lengths;
pub use crate::instantiate::{ConstEvalRequest, ConstValue, Evaluate};
use crate::names::Names;
use crate::report::Reporter;

/// A file that has parsed, with the file that each of its imports names.
#[derive(Clone)]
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
    /// Whether an expression that names a type runs wherever it is written, as it does under `viaIR`.
    pub evaluates_types: bool,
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
        self.notes
            .extend((!notes.nodes.is_empty() || !notes.assembly.is_empty()).then_some(notes));
    }
}

/// What stays the same throughout one round of analysis.
#[derive(Clone, Copy)]
struct Setup<'c, 'a> {
    arena: &'a Herd,
    options: Options,
    monitor: &'c Monitor,
    evaluate: Evaluate<'c, 'a>,
    lengths: &'c Lengths,
}

/// What every check may consult.
#[derive(Clone, Copy)]
struct Context<'c, 'a> {
    setup: Setup<'c, 'a>,
    declarations: &'c Declarations<'a>,
    names: &'c Names<'a>,
}

impl<'c, 'a> std::ops::Deref for Context<'c, 'a> {
    type Target = Setup<'c, 'a>;

    fn deref(&self) -> &Setup<'c, 'a> {
        &self.setup
    }
}

/// Checks the files `roots` and all that they import.
///
/// The length of an array may be a constant that calls a function, which must be checked before it can run. Such a
/// length is left open for a round, and all is checked again once it is known.
pub fn analyze<'a>(
    arena: &'a Herd,
    sources: &IndexVec<FileId, Source<'a>>,
    roots: &[FileId],
    options: Options,
    monitor: &Monitor,
    evaluate: Evaluate<'_, 'a>,
) -> Analysis<'a> {
    let order = names::import_order(sources, roots);
    let lengths = Lengths::default();
    let setup = Setup {
        arena,
        options,
        monitor,
        evaluate,
        lengths: &lengths,
    };
    loop {
        if let Some(analysis) = round(setup, sources.clone(), &order) {
            return analysis;
        }
    }
}

/// Gives `None` if it has learnt of lengths.
fn round<'a>(
    setup: Setup<'_, 'a>,
    sources: IndexVec<FileId, Source<'a>>,
    order: &[FileId],
) -> Option<Analysis<'a>> {
    let Setup { arena, options, .. } = setup;
    let mut report = Reporter::new(Phase::SyntaxCheck, Span::NONE);
    let (mut declarations, mut names) =
        declare::collect(arena, sources, order, options, &mut report);
    names::import(&declarations, &mut names, order, &mut report);
    names::inherit(&mut declarations, &mut names, &mut report);
    if report.has_fatal() {
        return Some(Analysis {
            program: None,
            diagnostics: report.finish(order, &declarations, &names),
            annotations: Default::default(),
        });
    }
    let mut findings = Findings {
        report,
        notes: Vec::new(),
    };
    declare::resolve(setup, &mut declarations, &mut names, &mut findings);

    let is_resolved = !findings.report.has_fatal();
    if is_resolved {
        let context = Context {
            setup,
            declarations: &declarations,
            names: &names,
        };
        declarations.documented_by = declare::documentation::check(context, &mut findings.report);
    }
    let context = Context {
        setup,
        declarations: &declarations,
        names: &names,
    };
    if is_resolved {
        contracts::check(context, order, &mut findings);
    }
    let (mut program, accesses) = check::all(context, &mut findings).into_program(declarations);
    let Findings { mut report, notes } = findings;
    if setup.lengths.are_wanted() {
        program_checks::among_constants(&program, &mut report);
        instantiate::lengths(setup, &mut program, &report);
        return None;
    }
    let is_sound = !report.failed_by(Phase::TypeCheck)
        && program_checks::check_bodies(&program, &accesses, &mut report);
    if program.declarations.has_next && !report.failed_by(Phase::Mutability) {
        setup.monitor.run("instantiate", "the sources", || {
            instantiate::all(setup, &mut program, &mut report)
        });
    }
    let contracts = (0..program.base_arguments.len())
        .into_par_iter()
        .map(hir::ContractId::new);
    program.reach = setup
        .monitor
        .spread(|| {
            contracts
                .map(|id| program.find_reach(id))
                .collect::<Vec<_>>()
        })
        .into();
    if is_sound {
        program_checks::check_contracts(&program, &mut report);
    }
    let declarations = &program.declarations;
    let diagnostics = report.finish(order, declarations, &names);
    let mut annotations = hir::Annotations::default();
    if options.annotate {
        annotations =
            hir::Annotations::new(declarations.units.iter().map(|unit| unit.syntax.id), notes);
        let exported = |(name, symbols): (&'a str, &names::Symbols<'a>)| {
            (
                name,
                symbols
                    .iter()
                    .filter_map(|&symbol| declarations.referent(symbol))
                    .collect(),
            )
        };
        for file in declarations.units.indices() {
            let mut exports: Vec<_> = names.files.iter(file).map(exported).collect();
            exports.sort_unstable_by_key(|&(name, _)| name);
            annotations.exports.push(exports);
        }
    }
    Some(Analysis {
        program: (!diagnostics.iter().any(Diagnostic::is_error)).then_some(program),
        diagnostics,
        annotations,
    })
}

/// Packs up to 32 bytes into the high end of a word, which is how a `bytesN` is represented.
pub fn left_aligned(bytes: &[u8]) -> U256 {
    let mut word = [0; 32];
    for (to, from) in word.iter_mut().zip(bytes) {
        *to = *from;
    }
    U256::from_be_bytes(word)
}
