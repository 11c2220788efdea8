//! The steps of compiling Solidity: load, analyze, lower, generate code, and make the outputs.
//!
//! Every contract of the selected files and their imports is checked. Code is generated only for
//! the contracts whose selected outputs need it, and for those that they create.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use bumpalo_herd::Herd;
use ferrosol_artifacts::Numbering;
use ferrosol_artifacts::ast::{self, Analyzed, AstPrinter};
use ferrosol_lower::{Lowered, Semantics};
use ferrosol_sema::hir::{ContractId, Program};
use ferrosol_source::{Diagnostic, ErrorType, FileId, Phase, Sources, code};
use ferrosol_syntax::ast::SourceUnit;
use oxc_index::IndexVec;
use rayon::prelude::*;

use crate::backend::{CodeObjects, EarlierResults};
use crate::contracts::Contracts;
use crate::input::{Artifact, RevertStrings, Selection};
use crate::interfaces::Interfaces;
use crate::message::Message;
use crate::output::{ListedSource, Output};
use crate::session::Session;
use crate::stream::{AnswerStream, ListedContract};
use crate::{code_outputs, codegen, load, profiled, standard};

/// Compiles the `given` sources and all that they import. If the answer is written to `stream`, the
/// output that is returned is empty.
pub(crate) fn compile<'a>(
    session: &Session<'a>,
    arena: &'a Herd,
    given: Sources<'a>,
    stream: Option<&AnswerStream>,
) -> Output {
    let loaded = load::load(session, arena, given);
    let sources = &loaded.sources;
    let mut diagnostics = loaded.diagnostics;
    let trees: Option<IndexVec<FileId, _>> = loaded.trees.into_iter().collect();
    let trees = match trees {
        Some(trees) if !diagnostics.iter().any(Diagnostic::is_error) => trees,
        _ => return Output::failure(Message::from_diagnostics(sources, diagnostics)),
    };

    let parsed = ParsedSources {
        session,
        sources,
        numbering: Numbering::new(sources, trees.iter().map(|tree| tree.id)),
        trees,
    };
    let mut output = Output::default();
    if session.settings().stop_after.is_some() {
        output.errors = Message::from_diagnostics(sources, diagnostics);
        return parsed.add_files(output, None, stream);
    }

    let analysis = parsed.analyze(arena, loaded.imports);
    diagnostics.extend(analysis.diagnostics);
    let Some(program) = analysis.program else {
        return Output::failure(Message::from_diagnostics(sources, diagnostics));
    };
    diagnostics.extend(parsed.generate_outputs(&program, &mut output, stream));
    output.errors = Message::from_diagnostics(sources, diagnostics);
    let analyzed = Analyzed {
        program: &program,
        annotations: &analysis.annotations,
    };
    let output = parsed.add_files(output, Some(analyzed), stream);
    session.options().discard((program, analysis.annotations));
    output
}

/// The sources of a compilation, all of which have been parsed without an error.
struct ParsedSources<'p, 'a> {
    session: &'p Session<'a>,
    sources: &'p Sources<'a>,
    trees: IndexVec<FileId, &'a SourceUnit<'a>>,
    numbering: Numbering,
}

impl<'a> ParsedSources<'_, 'a> {
    /// Resolves names and checks types. `imports` has the file that each import of a file names.
    fn analyze(
        &self,
        arena: &'a Herd,
        imports: IndexVec<FileId, Vec<FileId>>,
    ) -> ferrosol_sema::Analysis<'a> {
        let session = self.session;
        let settings = session.settings();
        let sources = self.sources;

        let mut roots: Vec<FileId> = sources
            .indices()
            .filter(|&file| settings.output_selection.mentions(sources[file].name))
            .collect();
        roots.sort_by_key(|&file| sources[file].name);

        let mut units = IndexVec::with_capacity(sources.len());
        for (file, imports) in imports.into_iter_enumerated() {
            units.push(ferrosol_sema::ParsedSource {
                name: sources[file].name,
                syntax: self.trees[file],
                imports,
            });
        }

        let options = ferrosol_sema::Options {
            target: session.target,
            optimize: settings.optimizer.runs_yul_optimizer(),
            evaluates_type_expressions: settings.via_ir(),
            skips_constant_reasons: !settings.via_ir()
                && settings.debug.revert_strings == RevertStrings::Strip,
            annotate: session.selected_anywhere.contains(Artifact::Ast),
        };
        let monitor = &session.monitor;
        monitor.run("analyze", "the sources", || {
            // Analysis evaluates an expression at compile time by having it lowered and run.
            ferrosol_sema::analyze(
                arena,
                &units,
                &roots,
                options,
                monitor,
                &|program, request| {
                    ferrosol_lower::evaluate(program, request, lowering_options(session))
                },
            )
        })
    }

    /// Adds the outputs of the whole compilation to `output`, and those of the contracts too unless
    /// there is a `stream`. Returns the diagnostics of all steps after the analysis.
    fn generate_outputs(
        &self,
        program: &Program<'a>,
        output: &mut Output,
        stream: Option<&AnswerStream>,
    ) -> Vec<Diagnostic> {
        let session = self.session;
        let interfaces = Interfaces::new(session, self.sources, program, &self.numbering);
        let kept = Mutex::new(&mut *output);
        let receive = |index, contract: ListedContract| match stream {
            Some(stream) => stream.add_contract(index, contract),
            None => lock(&kept).add_contract(&contract.file, &contract.name, contract.artifacts),
        };
        let diagnostics = match compile_contracts(&interfaces, receive) {
            Ok(warnings) => warnings,
            Err(errors) => errors,
        };
        drop(interfaces);

        output.shared =
            code_outputs::shared_artifacts(session, self.sources, &self.numbering, Some(program));
        diagnostics
    }

    /// Completes `output` with its `sources`, or else writes both to `stream`. Without `analyzed`,
    /// an AST has syntax alone.
    fn add_files(
        &self,
        mut output: Output,
        analyzed: Option<Analyzed<'_, 'a>>,
        stream: Option<&AnswerStream>,
    ) -> Output {
        if let Some(stream) = stream {
            stream.add_messages(output);
            self.describe_files(analyzed, |index, source| stream.add_source(index, source));
            return Output::default();
        }

        let kept = Mutex::new(&mut output.sources);
        self.describe_files(analyzed, |_, source| {
            let (name, outputs) = source.to_entry();
            lock(&kept).insert(name, outputs);
        });
        output
    }

    /// Calls `receive` with the index and the content of each member of `sources`, from several
    /// threads and roughly in order.
    fn describe_files(
        &self,
        analyzed: Option<Analyzed<'_, 'a>>,
        receive: impl Fn(usize, ListedSource) + Sync,
    ) {
        let session = self.session;
        let new_printer = || AstPrinter::new(analyzed, &self.numbering, session.target);
        let describe = |printer: &mut AstPrinter<'_, 'a>, (index, &file): (usize, &FileId)| {
            let name = self.sources[file].name;
            let has_ast = session.settings().output_selection.has_ast(name);
            receive(
                index,
                ListedSource {
                    name,
                    id: self.numbering.source_index(file),
                    ast: has_ast.then(|| self.print_ast(file, printer)),
                },
            );
        };
        let files = self.numbering.files_by_name().iter();
        let listed = files.filter(|&&file| self.is_listed(file)).enumerate();
        session
            .monitor
            .run_parallel(|| listed.par_bridge().for_each_init(new_printer, describe));
    }

    /// Hardhat aborts on a source that it did not send. So a module of the standard library is
    /// listed only if the request names it.
    fn is_listed(&self, file: FileId) -> bool {
        let name = self.sources[file].name;
        let input = self.session.input;
        standard::module(name).is_none()
            || input.sources.contains_key(name)
            || input.settings.output_selection.0.contains_key(name)
    }

    fn print_ast<'t>(&self, file: FileId, printer: &'t mut AstPrinter<'_, 'a>) -> &'t str {
        let session = self.session;
        let source = &self.sources[file];
        let syntax = self.trees[file];
        session.monitor.run("ast", source.name, || {
            let import_paths = load::imports_of(syntax)
                .map(|import| load::imported_name(source.name, import, session.settings()))
                .collect();
            let unit = ast::AstInput {
                source,
                syntax,
                import_paths,
            };
            printer.print(&unit)
        })
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Generates code, and hands the selected outputs of each contract to `receive`. Returns the
/// diagnostics about the code, or else the errors that have kept it from being generated.
fn compile_contracts(
    interfaces: &Interfaces,
    receive: impl Fn(usize, ListedContract) + Sync,
) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
    let session = interfaces.session;
    let declarations = &interfaces.program.declarations;
    let selected: Vec<ContractId> = declarations
        .contracts
        .indices()
        .filter(|&id| declarations.is_deployable(id) && selection_of(interfaces, id).needs_code())
        .collect();
    let needed = ferrosol_lower::with_embedded_contracts(interfaces.program, &selected);

    let lowered = lower(interfaces, &needed)?;
    let mut earlier = EarlierResults::default();
    let mut diagnostics = Vec::new();
    for &id in &needed {
        match profiled::counts(interfaces, id) {
            Ok(Some(counts)) => {
                let runtime = lowered.contracts[&id].runtime;
                earlier.profiles.push((runtime, counts));
            }
            Ok(None) => {}
            Err(stale_profile) => diagnostics.push(stale_profile),
        }
    }

    let mut code_objects = Vec::new();
    for objects in lowered.contracts.values() {
        code_objects.push(CodeObjects {
            creation: Some(objects.creation),
            runtime: Some(objects.runtime),
        });
    }
    let compiled = codegen::compile(session, lowered.program, &code_objects, earlier)
        .map_err(|error| vec![error])?;
    let contracts = Contracts::new(interfaces, &compiled, lowered.contracts, lowered.symbols);
    let described = describe_contracts(interfaces, &contracts, receive);

    diagnostics.extend_from_slice(&compiled.warnings);
    diagnostics.extend(abi_coder_warnings(interfaces, &selected));
    diagnostics.extend(described);
    drop(contracts);
    session.options().discard(compiled);
    Ok(diagnostics)
}

fn selection_of(interfaces: &Interfaces, id: ContractId) -> Selection {
    let contract = &interfaces.program.declarations.contracts[id];
    let file_name = interfaces.sources[contract.file].name;
    let output_selection = &interfaces.session.settings().output_selection;
    output_selection.for_contract(file_name, contract.name)
}

/// Lowers `contracts` to IR.
fn lower(interfaces: &Interfaces, contracts: &[ContractId]) -> Result<Lowered, Vec<Diagnostic>> {
    let session = interfaces.session;
    let monitor = &session.monitor;
    let find_exposure = |functions: &mut _| ferrosol_opt::find_exposure(functions, monitor);
    let is_analyzed = !session.options().assume_exposed;
    let memory_analysis = is_analyzed.then_some(&find_exposure as ferrosol_lower::ExposureAnalyzer);
    ferrosol_lower::lower_contracts(
        interfaces.program,
        contracts,
        lowering_options(session),
        memory_analysis,
        monitor,
    )
}

fn lowering_options(session: &Session) -> ferrosol_lower::Options {
    let settings = session.settings();
    let revert_strings = match settings.debug.revert_strings {
        RevertStrings::Default => ferrosol_lower::RevertStrings::Default,
        RevertStrings::Strip => ferrosol_lower::RevertStrings::Strip,
        RevertStrings::Debug => ferrosol_lower::RevertStrings::Debug,
    };
    ferrosol_lower::Options {
        evm_version: session.target.evm_version,
        semantics: Semantics::new(settings.via_ir()),
        revert_strings,
        follows_source: !settings.optimizer.is_on(),
    }
}

/// Makes the outputs of all contracts, with or without code, and returns their diagnostics. `receive`
/// is called from several threads, with each contract and its index in the order of the answer.
fn describe_contracts(
    interfaces: &Interfaces,
    contracts: &Contracts,
    receive: impl Fn(usize, ListedContract) + Sync,
) -> Vec<Diagnostic> {
    let declarations = &interfaces.program.declarations;
    let monitor = &interfaces.session.monitor;
    let names_of = |id: ContractId| {
        let contract = &declarations.contracts[id];
        (interfaces.sources[contract.file].name, contract.name)
    };
    let mut order: Vec<ContractId> = declarations.contracts.indices().collect();
    order.sort_by_key(|&id| names_of(id));

    let mut with_metadata = order.clone();
    with_metadata.retain(|&id| needs_metadata(interfaces, id));
    monitor.run_parallel(|| interfaces.hash_files(&with_metadata));

    let describe = |(index, id): (usize, ContractId)| {
        let collected = contracts.describe(id, selection_of(interfaces, id));
        let (file, name) = names_of(id);
        let contract = ListedContract {
            file: file.to_owned(),
            name: name.to_owned(),
            artifacts: collected.artifacts,
        };
        receive(index, contract);
        (id, collected.diagnostics)
    };
    let described = order.into_iter().enumerate().par_bridge().map(describe);
    let diagnostics: BTreeMap<ContractId, _> = monitor.run_parallel(|| described.collect());
    diagnostics.into_values().flatten().collect()
}

/// Whether a contract's metadata is an output, or is hashed for its code.
fn needs_metadata(interfaces: &Interfaces, id: ContractId) -> bool {
    let selection = selection_of(interfaces, id);
    let has_code = interfaces.program.declarations.is_deployable(id) && selection.needs_code();
    selection.contains(Artifact::Metadata) || (has_code && interfaces.hashes_metadata())
}

/// Warns of the contracts whose `pragma abicoder v1` has no effect.
fn abi_coder_warnings(interfaces: &Interfaces, contracts: &[ContractId]) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    if !interfaces.session.settings().via_ir() {
        return warnings;
    }
    let declarations = &interfaces.program.declarations;
    for &id in contracts {
        let contract = &declarations.contracts[id];
        if declarations.units[contract.file].abi_coder_v1 {
            warnings.push(Diagnostic::new(
                Phase::CodeGeneration,
                ErrorType::Warning,
                code::ABI_CODER_V1_WITH_VIA_IR,
                contract.syntax.span,
                "With `viaIR` this contract gets ABI coder v2, whatever its file asks for.",
            ));
        }
    }
    warnings
}
