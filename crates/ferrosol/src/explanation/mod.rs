//! The output `explanation`: all that the explorer shows of a contract's runtime code. Its shape is described in the
//! explorer's `data.js`, and may change with each release.
//!
//! The object is compiled once more, alone, with a journal and with distinct names for its functions. That gives the
//! same code, which depends on none of these. A function keeps its name through all passes, while its id changes, so
//! the name connects the lowered function, the journal's entries and the final function.

mod code;
mod entry_points;
mod history;
mod names;
mod places;

use std::sync::Arc;

use ferrosol_evm::{Bytecode, LayoutDump};
use ferrosol_ir::{BlobId, Data, FuncId, Module, ObjectId, Op, Program, SymbolId};
use ferrosol_opt::{Journal, Settings};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};

use self::names::Declared;
use self::places::Places;
use crate::costs::Costs;
use crate::{Session, codegen};

/// What is known of the object already.
pub(crate) struct Subject<'s> {
    pub lowered: &'s Program,
    pub id: ObjectId,
    /// Those of the request, and those that the object got in the end.
    pub settings: [&'s Settings; 2],
    pub bytecode: &'s Bytecode,
}

/// The functions of the object before the first pass, or after the last.
struct Stage<'s> {
    module: &'s Module,
    ids: FxHashMap<&'s str, FuncId>,
}

impl<'s> Stage<'s> {
    fn new(module: &'s Module) -> Stage<'s> {
        let ids = module
            .functions
            .iter_enumerated()
            .map(|(id, function)| (&*function.name, id))
            .collect();
        Stage { module, ids }
    }
}

pub(crate) fn explain(subject: Subject, costs: &Costs) -> Json {
    let declared = Declared::new(costs.declarations);
    let mut module = subject.lowered.module(subject.id);
    declared.name_functions(&mut module);
    renumber_data(&mut module);
    let journal = Arc::new(Journal::default());
    let workings = compile_again(costs.session, &subject, module.clone(), &journal);

    let lowered = Stage::new(&module);
    let finished = Stage::new(&workings.module);
    let entries = journal.entries();
    let mut places = Places::new(costs.sources);
    let mut explanation = json!({
        "codeSize": subject.bytecode.code_size,
        "decisions": history::decisions(&entries, &lowered, &finished, &workings.layouts, &mut places),
        "declared": code::declared(subject.bytecode, &declared, &mut places),
        "entryPoints": entry_points::describe(costs.declarations, costs.id, &lowered, &finished, &mut places),
        "formulas": costs.formulas(true),
        "functions": code::functions(&workings, &mut places),
        "histories": history::histories(&entries, &lowered, &mut places),
        "opcodes": code::opcodes(subject.bytecode, &mut places),
    });
    // These tables are complete only now.
    explanation["chains"] = places.chains();
    explanation["files"] = places.files();
    explanation
}

/// The listings show the ids of symbols and blobs, which depend on the threads that lowered the program. This numbers
/// them as they are met. The module is never linked, so nothing looks them up.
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

fn compile_again(
    session: &Session,
    subject: &Subject,
    module: Module,
    journal: &Arc<Journal>,
) -> LayoutDump {
    let [asked, chosen] = subject.settings.map(|it| Settings {
        journal: Some(journal.clone()),
        ..it.clone()
    });
    let mut program = Program {
        functions: module.functions,
        objects: subject.lowered.objects.clone(),
        ..Program::default()
    };
    program.objects[subject.id].entry = Module::ENTRY;
    let shared = ferrosol_opt::prepare(&mut program, &asked, &session.monitor);
    let attempt = codegen::attempt(session, &program, &shared, subject.id, &chosen);
    attempt
        .ok()
        .and_then(|attempt| attempt.assembly.workings)
        .expect("it has compiled before")
}
