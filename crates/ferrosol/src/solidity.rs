//! The steps of compiling Solidity. Everything is checked, but only selected contracts get code.

use bumpalo_herd::Herd;
use ferrosol_artifacts::Numbering;
use ferrosol_lower::{RevertStrings, Semantics};
use ferrosol_sema::hir::{ContractId, Program};
use ferrosol_source::{Diagnostic, ErrorType, FileId, Phase, Sources};
use rayon::prelude::*;

use crate::contracts::Contracts;
use crate::load::{self, Loaded};
use crate::{Message, Output, Session, SourceOutput, codegen};

pub(crate) fn compile<'a>(session: &Session<'a>, arena: &'a Herd, given: Sources<'a>) -> Output {
    let settings = &session.input.settings;
    let Loaded { sources, trees, imports, mut diagnostics } = load::load(session, arena, given);
    let mut output = Output::default();
    if let Some(trees) =
        trees.into_iter().collect::<Option<Vec<_>>>().filter(|_| !diagnostics.iter().any(Diagnostic::is_error))
    {
        let numbering = Numbering::new(&sources, trees.iter().map(|tree| tree.id));
        let mut roots: Vec<FileId> =
            sources.indices().filter(|&file| settings.output_selection.mentions(sources[file].name)).collect();
        roots.sort_by_key(|&file| sources[file].name);
        let units = sources.iter().zip(trees).zip(imports).map(|((file, syntax), imports)| ferrosol_sema::Source {
            name: file.name,
            syntax,
            imports,
        });
        if settings.stop_after.is_none() {
            let options =
                ferrosol_sema::Options { target: session.target, optimize: settings.optimizer.covers_assembly() };
            let analysis = session
                .monitor
                .run("analyze", "the sources", || ferrosol_sema::analyze(arena, units.collect(), &roots, options));
            diagnostics.extend(analysis.diagnostics);
            if let Some(program) = analysis.program {
                diagnostics.extend(
                    contracts(session, &sources, &program, &numbering, &mut output).unwrap_or_else(|errors| errors),
                );
                session.input.options.discard(program);
            }
        }
        if !diagnostics.iter().any(Diagnostic::is_error) {
            output.sources = sources
                .iter_enumerated()
                .map(|(id, file)| (file.name.to_owned(), SourceOutput { ast: None, id: numbering.source_index(id) }))
                .collect();
        }
    }
    output.errors = Message::from_diagnostics(&sources, diagnostics);
    output
}

/// Adds what is selected of each contract to `output`, and gives the warnings.
fn contracts<'a>(
    session: &Session,
    sources: &Sources<'a>,
    program: &Program<'a>,
    numbering: &Numbering,
    output: &mut Output,
) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
    let (settings, declarations) = (&session.input.settings, &program.declarations);
    let selection = |id: ContractId| {
        settings
            .output_selection
            .for_contract(sources[declarations.contracts[id].file].name, declarations.contracts[id].name)
    };
    let with_code: Vec<ContractId> = declarations
        .contracts
        .indices()
        .filter(|&id| declarations.is_deployable(id) && selection(id).needs_code())
        .collect();
    let revert_strings = match settings.debug.revert_strings {
        crate::RevertStrings::Default => RevertStrings::Default,
        crate::RevertStrings::Strip => RevertStrings::Strip,
        crate::RevertStrings::Debug => RevertStrings::Debug,
    };
    let options = ferrosol_lower::Options {
        evm_version: session.target.evm_version,
        semantics: Semantics::new(settings.via_ir()),
        revert_strings,
    };
    let lowered = ferrosol_lower::lower_contracts(program, &with_code, options, &session.monitor)?;
    let compiled = codegen::compile(session, lowered.program).map_err(|error| vec![error])?;

    let contracts =
        Contracts::new(session, sources, program, numbering, &compiled, (lowered.contracts, lowered.symbols));
    let describe = |index| contracts.describe(ContractId::new(index), selection(ContractId::new(index)));
    let described: Vec<_> = (0..declarations.contracts.len()).into_par_iter().with_max_len(1).map(describe).collect();
    let asks_for_v1 = with_code
        .iter()
        .map(|&id| &declarations.contracts[id])
        .filter(|it| settings.via_ir() && declarations.units[it.file].abi_coder_v1);
    let message = "With `viaIR` this contract gets ABI coder v2, whatever its file asks for.";
    let mut warnings: Vec<_> = asks_for_v1
        .map(|it| Diagnostic::new(Phase::CodeGeneration, ErrorType::Warning, 2066, it.syntax.span, message))
        .collect();
    for (contract, (artifacts, found)) in declarations.contracts.iter().zip(described) {
        output.add_contract(sources[contract.file].name, contract.name, artifacts);
        warnings.extend(found);
    }
    drop(contracts);
    session.input.options.discard(compiled);
    Ok(warnings)
}
