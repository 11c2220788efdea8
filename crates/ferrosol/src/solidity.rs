//! The steps of compiling Solidity. Everything is checked, but only selected contracts get code.

use bumpalo_herd::Herd;
use ferrosol_artifacts::Numbering;
use ferrosol_artifacts::ast::{self, Analyzed};
use ferrosol_lower::{RevertStrings, Semantics};
use ferrosol_sema::hir::{ContractId, Program};
use ferrosol_source::{Diagnostic, ErrorType, FileId, Phase, Sources, code};
use rayon::prelude::*;

use crate::cache::Cache;
use crate::contracts::Contracts;
use crate::interfaces::Interfaces;
use crate::load::{self, Loaded};
use crate::{Artifact, Message, Output, Session, SourceOutput, codegen, profiled, standard};

pub(crate) fn compile<'a>(session: &Session<'a>, arena: &'a Herd, given: Sources<'a>) -> Output {
    let settings = &session.input.settings;
    let Loaded {
        sources,
        trees,
        imports,
        mut diagnostics,
    } = load::load(session, arena, given);
    let mut output = Output::default();
    if let Some(trees) = trees
        .into_iter()
        .collect::<Option<Vec<_>>>()
        .filter(|_| !diagnostics.iter().any(Diagnostic::is_error))
    {
        let numbering = Numbering::new(&sources, trees.iter().map(|tree| tree.id));
        let mut roots: Vec<FileId> = sources
            .indices()
            .filter(|&file| settings.output_selection.mentions(sources[file].name))
            .collect();
        roots.sort_by_key(|&file| sources[file].name);
        let describe_sources = |analyzed: Option<Analyzed<'_, 'a>>| {
            let describe = |index| {
                let id = FileId::new(index);
                let source = &sources.raw[index];
                let syntax = trees[index];
                let ast = settings.output_selection.has_ast(source.name).then(|| {
                    session.monitor.run("ast", source.name, || {
                        let import_paths = load::imports_of(syntax)
                            .map(|import| load::imported_name(source.name, import, settings))
                            .collect();
                        ast::ast(
                            &ast::Unit {
                                source,
                                syntax,
                                import_paths,
                            },
                            analyzed,
                            &numbering,
                            session.target,
                        )
                    })
                });
                (
                    source.name.to_owned(),
                    SourceOutput {
                        ast,
                        id: numbering.source_index(id),
                    },
                )
            };
            // Hardhat aborts on a source that it did not send.
            let is_listed = |&index: &usize| {
                let name = sources.raw[index].name;
                standard::module(name).is_none()
                    || session.input.sources.contains_key(name)
                    || settings.output_selection.0.contains_key(name)
            };
            session.monitor.spread(|| {
                (0..sources.len())
                    .into_par_iter()
                    .filter(is_listed)
                    .map(describe)
                    .collect()
            })
        };
        if settings.stop_after.is_some() {
            output.sources = describe_sources(None);
        } else {
            let units =
                sources
                    .iter()
                    .zip(&trees)
                    .zip(imports)
                    .map(|((file, &syntax), imports)| ferrosol_sema::Source {
                        name: file.name,
                        syntax,
                        imports,
                    });
            let annotate = settings.output_selection.anywhere().contains(Artifact::Ast);
            let options = ferrosol_sema::Options {
                target: session.target,
                optimize: settings.optimizer.covers_assembly(),
                evaluates_types: settings.via_ir(),
                annotate,
            };
            let analysis = session.monitor.run("analyze", "the sources", || {
                ferrosol_sema::analyze(
                    arena,
                    &units.collect(),
                    &roots,
                    options,
                    &session.monitor,
                    &|program, question| {
                        ferrosol_lower::evaluate(program, question, lowering(session))
                    },
                )
            });
            diagnostics.extend(analysis.diagnostics);
            if let Some(program) = analysis.program {
                diagnostics.extend(
                    contracts(session, &sources, &program, &numbering, &mut output)
                        .unwrap_or_else(|errors| errors),
                );
                output.shared = codegen::shared_artifacts(
                    session,
                    &sources,
                    &numbering,
                    "Solidity",
                    Some(&program),
                );
                output.sources = describe_sources(Some(Analyzed {
                    program: &program,
                    annotations: &analysis.annotations,
                }));
                session
                    .input
                    .options
                    .discard((program, analysis.annotations));
            }
        }
    }
    output.errors = Message::from_diagnostics(&sources, diagnostics);
    output
}

fn lowering(session: &Session) -> ferrosol_lower::Options {
    let settings = &session.input.settings;
    let revert_strings = match settings.debug.revert_strings {
        crate::RevertStrings::Default => RevertStrings::Default,
        crate::RevertStrings::Strip => RevertStrings::Strip,
        crate::RevertStrings::Debug => RevertStrings::Debug,
    };
    ferrosol_lower::Options {
        evm_version: session.target.evm_version,
        semantics: Semantics::new(settings.via_ir()),
        revert_strings,
        follows_source: !settings.optimizer.is_on(),
    }
}

/// Adds what is selected of each contract to `output`, and gives the warnings.
fn contracts<'a>(
    session: &Session,
    sources: &Sources<'a>,
    program: &Program<'a>,
    numbering: &Numbering,
    output: &mut Output,
) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
    let settings = &session.input.settings;
    let declarations = &program.declarations;
    let selection = |id: ContractId| {
        settings.output_selection.for_contract(
            sources[declarations.contracts[id].file].name,
            declarations.contracts[id].name,
        )
    };
    let with_code: Vec<ContractId> = declarations
        .contracts
        .indices()
        .filter(|&id| declarations.is_deployable(id) && selection(id).needs_code())
        .collect();
    let monitor = &session.monitor;
    let order = ferrosol_lower::with_embedded(program, &with_code);
    let interfaces = Interfaces::new(session, sources, program, numbering);
    let cache = Cache::open(&interfaces, &order);
    let found = cache
        .as_ref()
        .map(|cache| cache.find(&order))
        .unwrap_or_default();
    let find_exposure = |functions: &mut _| ferrosol_opt::find_exposure(functions, monitor);
    let analysis = session
        .input
        .settings
        .optimizer
        .is_on()
        .then_some(&find_exposure as ferrosol_lower::Analysis);
    let mut lowered = ferrosol_lower::lower_contracts(
        program,
        &order,
        |id| found.has(id),
        lowering(session),
        analysis,
        monitor,
    )?;
    let missing: Vec<ContractId> = order.iter().copied().filter(|&id| !found.has(id)).collect();
    let built = found.into_objects(&mut lowered, declarations);
    let mut counts = Vec::new();
    let mut warnings = Vec::new();
    for &id in &order {
        match profiled::counts(&interfaces, id) {
            Some(Ok(found)) if missing.contains(&id) => {
                counts.push((lowered.contracts[&id].runtime, found))
            }
            Some(Err(stale)) => warnings.push(stale),
            _ => {}
        }
    }
    let compiled =
        codegen::compile(session, lowered.program, built, counts).map_err(|error| vec![error])?;

    let contracts = Contracts::new(
        &interfaces,
        numbering,
        &compiled,
        (lowered.contracts, lowered.symbols),
    );
    let describe =
        |index| contracts.describe(ContractId::new(index), selection(ContractId::new(index)));
    let described: Vec<_> = monitor.spread(|| {
        (0..declarations.contracts.len())
            .into_par_iter()
            .with_max_len(1)
            .map(describe)
            .collect()
    });
    // A build that found these contracts in the cache would miss the warnings.
    if let Some(cache) = cache
        && compiled.warnings.is_empty()
    {
        cache.keep(&missing, &contracts);
    }
    warnings.extend_from_slice(&compiled.warnings);
    let asks_for_v1 = with_code
        .iter()
        .map(|&id| &declarations.contracts[id])
        .filter(|it| settings.via_ir() && declarations.units[it.file].abi_coder_v1);
    let message = "With `viaIR` this contract gets ABI coder v2, whatever its file asks for.";
    warnings.extend(asks_for_v1.map(|it| {
        Diagnostic::new(
            Phase::CodeGeneration,
            ErrorType::Warning,
            code::ABI_CODER_V1_WITH_VIA_IR,
            it.syntax.span,
            message,
        )
    }));
    for (contract, (artifacts, found)) in declarations.contracts.iter().zip(described) {
        output.add_contract(sources[contract.file].name, contract.name, artifacts);
        warnings.extend(found);
    }
    drop(contracts);
    session.input.options.discard(compiled);
    Ok(warnings)
}
