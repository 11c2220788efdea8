//! The steps of compiling Solidity: load, analyze, lower, generate code, and make the outputs.
//!
//! Every contract of the selected files and their imports is checked. Code is generated only for
//! the contracts whose selected outputs need it, and for those that they create.

use std::collections::BTreeMap;

use bumpalo_herd::Herd;
use ferrosol_artifacts::Numbering;
use ferrosol_artifacts::ast::{self, Analyzed};
use ferrosol_lower::{Lowered, Semantics};
use ferrosol_sema::hir::ContractId;
use ferrosol_source::{Diagnostic, ErrorType, FileId, Phase, Sources, code};
use ferrosol_syntax::ast::SourceUnit;
use oxc_index::IndexVec;
use rayon::prelude::*;

use crate::backend::{CodeObjects, EarlierResults};
use crate::code_outputs::{self, CollectedOutputs};
use crate::contracts::Contracts;
use crate::input::{Artifact, RevertStrings, Selection};
use crate::interfaces::Interfaces;
use crate::message::Message;
use crate::output::{Output, SourceOutput};
use crate::session::Session;
use crate::{codegen, load, profiled, standard};

/// Compiles the `given` sources and all that they import.
pub(crate) fn compile<'a>(session: &Session<'a>, arena: &'a Herd, given: Sources<'a>) -> Output {
    let loaded = load::load(session, arena, given);
    let mut diagnostics = loaded.diagnostics;
    let mut output = Output::default();

    let trees: Option<IndexVec<FileId, _>> = loaded.trees.into_iter().collect();
    if let Some(trees) = trees
        && !diagnostics.iter().any(Diagnostic::is_error)
    {
        let parsed = ParsedSources {
            session,
            sources: &loaded.sources,
            numbering: Numbering::new(&loaded.sources, trees.iter().map(|tree| tree.id)),
            trees,
        };
        if session.settings().stop_after.is_some() {
            output.sources = parsed.describe_files(None);
        } else {
            let analysis = parsed.analyze(arena, loaded.imports);
            diagnostics.extend(parsed.generate_outputs(analysis, &mut output));
        }
    }

    output.errors = Message::from_diagnostics(&loaded.sources, diagnostics);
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

    /// Fills `output` if the analysis has found no error. Returns the diagnostics of the analysis
    /// and of all later steps.
    fn generate_outputs(
        &self,
        analysis: ferrosol_sema::Analysis<'a>,
        output: &mut Output,
    ) -> Vec<Diagnostic> {
        let session = self.session;
        let mut diagnostics = analysis.diagnostics;
        let Some(program) = analysis.program else {
            return diagnostics;
        };

        let interfaces = Interfaces::new(session, self.sources, &program, &self.numbering);
        match compile_contracts(&interfaces, output) {
            Ok(warnings) => diagnostics.extend(warnings),
            Err(errors) => diagnostics.extend(errors),
        }
        drop(interfaces);

        output.shared =
            code_outputs::shared_artifacts(session, self.sources, &self.numbering, Some(&program));
        output.sources = self.describe_files(Some(Analyzed {
            program: &program,
            annotations: &analysis.annotations,
        }));
        session.options().discard((program, analysis.annotations));
        diagnostics
    }

    /// Makes the `sources` section of the output. Without `analyzed`, an AST has syntax alone.
    fn describe_files(&self, analyzed: Option<Analyzed<'_, 'a>>) -> BTreeMap<String, SourceOutput> {
        let describe = |file: FileId| {
            let name = self.sources[file].name;
            let has_ast = self.session.settings().output_selection.has_ast(name);
            let output = SourceOutput {
                ast: has_ast.then(|| self.print_ast(file, analyzed)),
                id: self.numbering.source_index(file),
            };
            (name.to_owned(), output)
        };
        let outputs = (0..self.sources.len())
            .into_par_iter()
            .map(FileId::new)
            .filter(|&file| self.is_listed(file))
            .map(describe);
        self.session.monitor.run_parallel(|| outputs.collect())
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

    fn print_ast(&self, file: FileId, analyzed: Option<Analyzed<'_, 'a>>) -> String {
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
            ast::write_ast(&unit, analyzed, &self.numbering, session.target)
        })
    }
}

/// Generates code, and adds the selected outputs of each contract to `output`. Returns the
/// diagnostics about the code, or else the errors that have kept it from being generated.
fn compile_contracts(
    interfaces: &Interfaces,
    output: &mut Output,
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
    let described = describe_contracts(interfaces, &contracts);

    diagnostics.extend_from_slice(&compiled.warnings);
    diagnostics.extend(abi_coder_warnings(interfaces, &selected));
    for (contract, collected) in declarations.contracts.iter().zip(described) {
        let file_name = interfaces.sources[contract.file].name;
        output.add_contract(file_name, contract.name, collected.artifacts);
        diagnostics.extend(collected.diagnostics);
    }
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
    // Only optimized code gains from a proof that inline assembly keeps to its own memory.
    let find_exposure = |functions: &mut _| ferrosol_opt::find_exposure(functions, monitor);
    let is_optimized = session.settings().optimizer.is_on();
    let memory_analysis =
        is_optimized.then_some(&find_exposure as ferrosol_lower::ExposureAnalyzer);
    ferrosol_lower::lower_contracts(
        interfaces.program,
        contracts,
        |_| false,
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

/// Makes the outputs of all contracts, with or without code, in the order of their ids.
fn describe_contracts(interfaces: &Interfaces, contracts: &Contracts) -> Vec<CollectedOutputs> {
    let declarations = &interfaces.program.declarations;
    let needs_metadata = |&id: &ContractId| {
        let selection = selection_of(interfaces, id);
        let has_code = declarations.is_deployable(id) && selection.needs_code();
        selection.contains(Artifact::Metadata) || (has_code && interfaces.hashes_metadata())
    };
    let with_metadata: Vec<ContractId> = declarations
        .contracts
        .indices()
        .filter(needs_metadata)
        .collect();
    let monitor = &interfaces.session.monitor;
    monitor.run_parallel(|| interfaces.hash_files(&with_metadata));

    let described = (0..declarations.contracts.len())
        .into_par_iter()
        .with_max_len(1)
        .map(ContractId::new)
        .map(|id| contracts.describe(id, selection_of(interfaces, id)));
    monitor.run_parallel(|| described.collect())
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
