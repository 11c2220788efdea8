//! Semantic analysis: name resolution, type checking and the rules of the language.
//!
//! The result is a typed tree ([`hir`]) in which every name is resolved and every conversion is
//! explicit. Nothing here knows the IR or JSON.
//!
//! [`analyze`] runs these steps:
//!
//! 1. `declare` gives every declaration an id, and `names` resolves imports and inheritance.
//! 2. `declare` resolves the types of all declarations.
//! 3. `contracts` checks each contract against its bases, and `check` checks all bodies in
//!    parallel.
//! 4. The whole-program checks run on the typed tree.
//! 5. `instantiate` monomorphizes generic code and evaluates compile-time expressions, if a file
//!    uses the `next` language.
//!
//! An expression with an error gets the type [`ty::Ty::ERROR`], which silences the errors that
//! would follow from it.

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

use crate::hir::{Annotations, ContractId, Declarations, Program};
use crate::instantiate::LengthConstants;
pub use crate::instantiate::{ConstEvalRequest, ConstValue, Evaluate};
use crate::names::NameTables;
use crate::report::Reporter;
use crate::suggestions::NameList;

/// A file that was parsed without errors.
#[derive(Clone)]
pub struct ParsedSource<'a> {
    /// The source unit name, by which imports and outputs refer to the file.
    pub name: &'a str,
    /// The file's syntax tree.
    pub syntax: &'a ast::SourceUnit<'a>,
    /// The file that each `import` directive names, in source order.
    pub imports: Vec<FileId>,
}

/// The compiler settings that affect analysis.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The EVM version, and the solc release whose rules apply.
    pub target: Target,
    /// Whether the optimizer is on, which rules out `msize`.
    pub optimize: bool,
    /// Whether the side effects of an expression that names a type run wherever it is written, as
    /// they do under `viaIR`.
    pub evaluates_type_expressions: bool,
    /// Whether the reason of a `require` or `revert` is left unevaluated if it is a constant
    /// expression. The legacy semantics do so when revert strings are stripped.
    pub skips_constant_reasons: bool,
    /// Whether to fill [`Analysis::annotations`].
    pub annotate: bool,
}

/// The result of [`analyze`].
pub struct Analysis<'a> {
    /// The typed tree. It is `None` exactly if one of the diagnostics is an error.
    pub program: Option<Program<'a>>,
    /// The errors and warnings that solc would give, in its order.
    pub diagnostics: Vec<Diagnostic>,
    /// The types and referents of syntax nodes, for the AST output.
    pub annotations: Annotations<'a>,
}

/// Everything that the checks produce apart from the typed tree.
struct CheckOutput<'a> {
    report: Reporter,
    /// The annotations from each checker that has made any.
    annotations: Vec<hir::PartialAnnotations<'a>>,
}

impl<'a> CheckOutput<'a> {
    /// Appends the diagnostics and the annotations of one checker.
    fn absorb(&mut self, report: Reporter, notes: hir::PartialAnnotations<'a>) {
        self.report.absorb(report);
        if !notes.is_empty() {
            self.annotations.push(notes);
        }
    }
}

/// The services and settings that all iterations of the analysis share.
#[derive(Clone, Copy)]
struct AnalysisSetup<'c, 'a> {
    arena: &'a Herd,
    options: Options,
    monitor: &'c Monitor,
    /// Runs an expression at compile time. The caller supplies it, since it needs the IR.
    evaluate: Evaluate<'c, 'a>,
    /// The values of the computed constants that array lengths need.
    lengths: &'c LengthConstants,
}

/// The read-only data that every check may consult.
#[derive(Clone, Copy)]
struct CheckContext<'c, 'a> {
    setup: AnalysisSetup<'c, 'a>,
    declarations: &'c Declarations<'a>,
    names: &'c NameTables<'a>,
}

impl<'c, 'a> std::ops::Deref for CheckContext<'c, 'a> {
    type Target = AnalysisSetup<'c, 'a>;

    fn deref(&self) -> &AnalysisSetup<'c, 'a> {
        &self.setup
    }
}

/// Checks the files `roots` and everything that they import.
///
/// In the `next` language, the length of an array may be a constant that calls a function, which
/// must be checked before it can run. Such a length is left open for one iteration, and everything
/// is checked again once it is known. Each iteration settles at least one constant, so the loop
/// ends. Classic Solidity needs a single iteration.
pub fn analyze<'a>(
    arena: &'a Herd,
    sources: &IndexVec<FileId, ParsedSource<'a>>,
    roots: &[FileId],
    options: Options,
    monitor: &Monitor,
    evaluate: Evaluate<'_, 'a>,
) -> Analysis<'a> {
    let order = names::import_order(sources, roots);
    let lengths = LengthConstants::default();
    let setup = AnalysisSetup {
        arena,
        options,
        monitor,
        evaluate,
        lengths: &lengths,
    };
    loop {
        if let Some(analysis) = analyze_once(setup, sources.clone(), &order) {
            return analysis;
        }
    }
}

/// Runs one iteration. Returns `None` if it has computed constants that array lengths were waiting
/// for, so that the analysis must start over.
fn analyze_once<'a>(
    setup: AnalysisSetup<'_, 'a>,
    sources: IndexVec<FileId, ParsedSource<'a>>,
    order: &[FileId],
) -> Option<Analysis<'a>> {
    let mut report = Reporter::new(Phase::SyntaxCheck, Span::NONE);
    let (mut declarations, mut names) =
        declare::collect(setup.arena, sources, order, setup.options, &mut report);
    names::resolve_imports(&declarations, &mut names, order, &mut report);
    names::resolve_inheritance(&mut declarations, &mut names, &mut report);

    // Analysis goes on after a fatal error, because each step can still find errors that solc
    // reports before that one.
    let mut findings = CheckOutput {
        report,
        annotations: Vec::new(),
    };
    declare::resolve(setup, &mut declarations, &mut names, &mut findings);
    let context = CheckContext {
        setup,
        declarations: &declarations,
        names: &names,
    };
    declarations.inheritdoc_bases = declare::documentation::check(context, &mut findings.report);

    let context = CheckContext {
        setup,
        declarations: &declarations,
        names: &names,
    };
    // These checks need complete declarations, and their errors come after any that is fatal here.
    if !findings.report.has_fatal() {
        contracts::check(context, order, &mut findings);
    }
    let checked = check::check_all(context, &mut findings);
    let (mut program, accesses) = checked.into_program(declarations);
    let CheckOutput {
        mut report,
        annotations: notes,
    } = findings;
    if setup.lengths.has_pending() {
        program_checks::check_constant_cycles(&program, &mut report);
        instantiate::evaluate_pending_lengths(setup, &mut program, &report);
        return None;
    }
    check_whole_program(setup, &mut program, &accesses, &mut report);

    let diagnostics = final_diagnostics(report, order, &program.declarations, &names);
    let annotations = if setup.options.annotate {
        merge_annotations(setup.arena, &program.declarations, &names, notes)
    } else {
        Annotations::default()
    };
    let has_error = diagnostics.iter().any(Diagnostic::is_error);
    Some(Analysis {
        program: (!has_error).then_some(program),
        diagnostics,
        annotations,
    })
}

/// Runs the checks that need all bodies, instantiates generic code, and finds what each contract
/// can reach.
fn check_whole_program<'a>(
    setup: AnalysisSetup<'_, 'a>,
    program: &mut Program<'a>,
    accesses: &IndexVec<hir::FunctionId, Vec<check::StateAccess>>,
    report: &mut Reporter,
) {
    let can_check_contracts = !report.has_failed_by(Phase::TypeCheck)
        && program_checks::check_bodies(program, accesses, report);

    if program.declarations.has_next && !report.has_failed_by(Phase::Mutability) {
        setup.monitor.run("instantiate", "the sources", || {
            instantiate::make_concrete(setup, program, report)
        });
    }

    let contracts = (0..program.base_arguments.len())
        .into_par_iter()
        .map(ContractId::new);
    let reach: Vec<_> = setup
        .monitor
        .run_parallel(|| contracts.map(|id| program.compute_reachable(id)).collect());
    program.reachable = reach.into();

    if can_check_contracts {
        program_checks::check_contracts(program, report);
    }
}

/// Selects the diagnostics to show, and adds spelling suggestions to the first of them.
fn final_diagnostics<'a>(
    report: Reporter,
    order: &[FileId],
    declarations: &Declarations<'a>,
    names: &NameTables<'a>,
) -> Vec<Diagnostic> {
    report.finish(order, declarations, |list| match list {
        NameList::InScope(scope) => names.in_scope(scope).map(|(name, _)| name).collect(),
        NameList::Fields(id) => {
            let fields = declarations.structs[id].syntax.fields;
            fields.iter().map(|field| field.name_text()).collect()
        }
        NameList::Interface(id) => {
            let interface = &declarations.contracts[id].interface;
            interface.iter().map(|function| function.name()).collect()
        }
    })
}

/// Merges the annotations of all checkers, and adds the names that each file exports.
fn merge_annotations<'a>(
    arena: &'a Herd,
    declarations: &Declarations<'a>,
    names: &NameTables<'a>,
    notes: Vec<hir::PartialAnnotations<'a>>,
) -> Annotations<'a> {
    let unit_ids = declarations.units.iter().map(|unit| unit.syntax.id);
    let mut annotations = Annotations::new(&arena.get(), unit_ids, notes);
    for file in declarations.units.indices() {
        let mut exports = Vec::new();
        for (name, symbols) in names.files.iter(file) {
            let referents = symbols
                .iter()
                .filter_map(|&symbol| declarations.referent(symbol));
            exports.push((name, referents.collect()));
        }
        exports.sort_unstable_by_key(|&(name, _)| name);
        annotations.exports.push(exports);
    }
    annotations
}

/// Packs up to 32 bytes into the high end of a word, which is how a `bytesN` is represented.
pub fn left_aligned(bytes: &[u8]) -> U256 {
    let mut word = [0; 32];
    for (to, from) in word.iter_mut().zip(bytes) {
        *to = *from;
    }
    U256::from_be_bytes(word)
}
