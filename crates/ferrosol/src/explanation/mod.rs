//! The output `explanation`: all that the explorer shows of a contract's runtime code.
//!
//! Its shape is described in the explorer's `data.js`, and may change with each release.
//!
//! An ordinary compilation keeps no record of its steps. So the object is compiled once more,
//! alone, with a journal and with distinct names for its functions. That gives the same code, which
//! depends on none of these. A function keeps its name through all passes while its id changes, so
//! the name connects the lowered function, the journal's entries and the final function.

mod code;
mod entry_points;
mod history;
mod names;
mod places;

use std::sync::Arc;

use ferrosol_cost::GasFormulas;
use ferrosol_evm::{Bytecode, LayoutDump};
use ferrosol_ir::{BlobId, Data, FuncId, Module, ObjectId, Op, Program, SymbolId};
use ferrosol_opt::{Journal, OptimizerSettings};
use ferrosol_sema::hir::ContractId;
use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};

use self::names::DeclarationNames;
use self::places::SourceTables;
use crate::backend::{Preparation, PreparedProgram, evm};
use crate::interfaces::Interfaces;
use crate::session::Session;

/// The runtime code of a contract, with what its first compilation has left.
pub(crate) struct ExplainedObject<'o> {
    pub contract: ContractId,
    pub id: ObjectId,
    /// The whole program before any pass.
    pub lowered: &'o Program,
    /// The settings of the passes that all objects share.
    pub requested_settings: &'o OptimizerSettings,
    /// The settings that the back end has chosen for this object.
    pub chosen_settings: &'o OptimizerSettings,
    pub bytecode: &'o Bytecode,
    /// The contract's gas formulas, with the share of each source line.
    pub formulas: GasFormulas,
}

/// The functions of the object at one point: before the first pass, or after the last.
struct NamedFunctions<'m> {
    module: &'m Module,
    ids: FxHashMap<&'m str, FuncId>,
}

impl<'m> NamedFunctions<'m> {
    fn new(module: &'m Module) -> Self {
        let ids = module
            .functions
            .iter_enumerated()
            .map(|(id, function)| (&*function.name, id))
            .collect();
        NamedFunctions { module, ids }
    }
}

pub(crate) fn explain(interfaces: &Interfaces, object: &ExplainedObject) -> Json {
    let declarations = &interfaces.program.declarations;
    let names = DeclarationNames::new(declarations);
    let mut module = object.lowered.module(object.id);
    names.rename_functions(&mut module);
    renumber_data(&mut module);

    let journal = Arc::new(Journal::default());
    let dump = compile_again(interfaces.session, object, module.clone(), &journal);
    let lowered = NamedFunctions::new(&module);
    let finished = NamedFunctions::new(&dump.module);
    let entries = journal.entries();

    // Files and chains of calls are numbered as they are met, so the order of these steps shows in
    // the output, and the two tables are complete only after all of them.
    let tables = &mut SourceTables::new(interfaces.sources);
    let decisions = history::decisions(&entries, &lowered, &finished, &dump.layouts, tables);
    let declared = code::declaration_sizes(object.bytecode, &names, tables);
    let entry_points =
        entry_points::describe(declarations, object.contract, &module, &dump.module, tables);
    let functions = code::functions(&dump, tables);
    let histories = history::histories(&entries, &lowered, tables);
    let opcodes = code::opcodes(object.bytecode, tables);

    let mut explanation = json!({
        "codeSize": object.bytecode.code_size,
        "decisions": decisions,
        "declared": declared,
        "entryPoints": entry_points,
        "formulas": object.formulas,
        "functions": functions,
        "histories": histories,
        "opcodes": opcodes,
    });
    explanation["chains"] = tables.describe_chains();
    explanation["files"] = tables.describe_files();
    explanation
}

/// Numbers symbols and blobs in the order in which they are met.
///
/// The listings show these ids, and the original ones depend on the threads that lowered the
/// program. The module is never linked, so nothing looks the new ones up.
fn renumber_data(module: &mut Module) {
    let mut symbols = IndexSet::new();
    let mut blobs = IndexSet::new();
    let mut symbol = |id: SymbolId| SymbolId::new(symbols.insert_full(id).0);
    let mut blob = |id: BlobId| Data::Blob(BlobId::new(blobs.insert_full(id).0));
    for function in &mut module.functions {
        function.map_ops(|op| match op {
            Op::LoadImmutable(id) => Op::LoadImmutable(symbol(id)),
            Op::LinkSymbol(id) => Op::LinkSymbol(symbol(id)),
            Op::DataOffset(Data::Blob(id)) => Op::DataOffset(blob(id)),
            Op::DataSize(Data::Blob(id)) => Op::DataSize(blob(id)),
            _ => op,
        });
    }
}

/// Compiles `module`, the object's lowered functions, and records each step in `journal`.
fn compile_again(
    session: &Session,
    object: &ExplainedObject,
    module: Module,
    journal: &Arc<Journal>,
) -> LayoutDump {
    let with_journal = |settings: &OptimizerSettings| OptimizerSettings {
        journal: Some(journal.clone()),
        ..settings.clone()
    };
    let mut program = Program {
        functions: module.functions,
        objects: object.lowered.objects.clone(),
        ..Program::default()
    };
    program.objects[object.id].entry = Module::ENTRY;

    let settings = with_journal(object.requested_settings);
    let shared = ferrosol_opt::prepare(&mut program, &settings, &session.monitor);
    let prepared = PreparedProgram {
        session,
        program: &program,
        preparation: Preparation::InPlace(&shared),
    };

    let settings = with_journal(object.chosen_settings);
    let optimized = prepared.optimize(object.id, &settings);
    let assembly = evm::assemble(session, &program, object.id, optimized, &settings)
        .expect("the object has been compiled before");
    let dump = assembly.layout_dump;
    dump.expect("the assembler keeps its layouts when there is a journal")
}
