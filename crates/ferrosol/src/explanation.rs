//! The output `explanation`: all that the explorer shows of a contract's runtime code.
//!
//! The object is compiled once more, alone and with a journal. That gives the same code, which depends on nothing else.

use std::sync::Arc;

use ferrosol_evm::{Bytecode, Layout, Workings};
use ferrosol_ir::text::{FunctionNames, Listing};
use ferrosol_ir::{Block, FuncId, Function, Inlining, Module, ObjectId, Op, Opcode, Program, U256, Value};
use ferrosol_opt::{Journal, Settings};
use ferrosol_source::{FileId, Sources, Span};
use indexmap::IndexSet;
use serde_json::{Value as Json, json};

use crate::{GasFormulas, Session, codegen};

/// What is known of the object already.
pub(crate) struct Subject<'s> {
    pub lowered: &'s Program,
    pub id: ObjectId,
    /// Those of the request, and those that the object got in the end.
    pub settings: [&'s Settings; 2],
    pub bytecode: &'s Bytecode,
}

/// `declared` has the name and the span of each function in the sources.
pub(crate) fn explain(
    session: &Session,
    subject: Subject,
    sources: &Sources,
    mut declared: Vec<(String, Span)>,
    formulas: GasFormulas,
) -> Json {
    let (journal, mut places) = (Arc::new(Journal::default()), Places { sources, files: IndexSet::new() });
    let workings = compile_again(session, &subject, &journal);
    let names = FunctionNames::new(&workings.module.functions);
    let function = |(id, function): (FuncId, &Function)| {
        note_back_end(function, &workings.module, &workings.layouts[id], &journal);
        json!({ "name": names.get(id), "place": places.of(function.span), "blocks": blocks(function, &workings.layouts[id], &names, &mut places) })
    };
    let functions: Vec<Json> = workings.module.functions.iter_enumerated().map(function).collect();

    let code = &subject.bytecode.bytes[..subject.bytecode.code_size];
    declared.sort_by_key(|function| function.1);
    let mut bytes = vec![0; declared.len()];
    let instruction = |(offset, entry): (usize, &ferrosol_evm::MapEntry)| {
        let (operand, mnemonic) = (Opcode::operand(code, offset), Opcode::mnemonic(code[offset]).unwrap_or_default());
        let around = declared
            .partition_point(|function| (function.1.file, function.1.start) <= (entry.span.file, entry.span.start));
        if let Some(index) = around.checked_sub(1).filter(|&index| declared[index].1.contains(entry.span)) {
            bytes[index] += 1 + operand.len();
        }
        let text =
            if operand.is_empty() { mnemonic } else { format!("{mnemonic} {:#x}", U256::from_be_slice(operand)) };
        json!([offset, text, places.of(entry.span)])
    };
    let opcodes: Vec<Json> = Opcode::offsets(code).zip(&subject.bytecode.source_map).map(instruction).collect();
    let declared = declared.iter().zip(bytes).filter(|function| function.1 > 0).map(|((name, span), bytes)| {
        json!({ "name": name, "bytes": bytes, "place": places.of(*span), "last": places.of(Span { start: span.end, ..*span }) })
    });
    let declared: Vec<Json> = declared.collect();

    let entries = journal.entries();
    let decisions = entries
        .decisions
        .iter()
        .map(|(&(span, topic), text)| json!({ "place": places.of(span), "topic": topic, "text": text }));
    let changes = entries
        .changes
        .iter()
        .map(|it| json!({ "pass": it.pass, "function": &*it.function, "difference": it.difference }));
    json!({
        "changes": changes.collect::<Vec<_>>(),
        "codeSize": code.len(),
        "decisions": decisions.collect::<Vec<_>>(),
        "declared": declared,
        "files": places.files.iter().map(|&file| json!({ "name": sources[file].name, "text": sources[file].text })).collect::<Vec<_>>(),
        "formulas": formulas,
        "functions": functions,
        "opcodes": opcodes,
    })
}

fn compile_again(session: &Session, subject: &Subject, journal: &Arc<Journal>) -> Workings {
    let [asked, chosen] = subject.settings.map(|it| Settings { journal: Some(journal.clone()), ..it.clone() });
    let mut program = Program {
        functions: subject.lowered.module(subject.id).functions,
        objects: subject.lowered.objects.clone(),
        ..Program::default()
    };
    program.objects[subject.id].entry = Module::ENTRY;
    let shared = ferrosol_opt::prepare(&mut program, &asked, &session.monitor);
    let attempt = codegen::attempt(session, &program, &shared, subject.id, &chosen);
    attempt.ok().and_then(|attempt| attempt.assembly.workings).expect("it has compiled before")
}

/// Numbers the files as they are met.
struct Places<'p> {
    sources: &'p Sources<'p>,
    files: IndexSet<FileId>,
}

impl Places<'_> {
    /// The file's number, and the line from one.
    fn of(&mut self, span: Span) -> Option<[usize; 2]> {
        (!span.is_none())
            .then(|| [self.files.insert_full(span.file).0, self.sources[span.file].position(span.start).line + 1])
    }
}

fn blocks(function: &Function, layout: &Layout, names: &FunctionNames, places: &mut Places) -> Vec<Json> {
    let listing = Listing::new(function, names);
    let word = |word: Option<Value>| match word {
        Some(value) if value == layout.return_address => "return".to_owned(),
        Some(value) => listing.value(value).to_string(),
        None => "_".to_owned(),
    };
    let block = |&block: &Block| {
        let data = &function.blocks[block];
        let lines: Vec<Json> =
            listing.lines(block).map(|(text, origin)| json!([text, places.of(origin.span)])).collect();
        json!({
            "label": listing.label(block, &data.params),
            "lines": lines,
            "live": data.params.iter().chain(&layout.live_in[block]).map(|&value| word(Some(value))).collect::<Vec<_>>(),
            "next": data.terminator.edges().iter().map(|edge| listing.cfg.position(edge.target)).collect::<Vec<_>>(),
            "stack": layout.stacks[block].iter().copied().map(word).collect::<Vec<_>>(),
        })
    };
    listing.cfg.order.iter().map(block).collect()
}

/// The spills, and the calls that the inliner was never offered.
fn note_back_end(function: &Function, module: &Module, layout: &Layout, journal: &Journal) {
    for &value in &layout.spilled {
        let definition = (value != layout.return_address).then(|| function.definition(value)).flatten();
        let text = "A value is kept in memory, because the stack cannot reach it where it is used.";
        journal.decide(definition.map_or(function.span, |inst| inst.origin.span), "spilled", text.to_owned());
    }
    for inst in function.placed_insts() {
        if let Op::Call(callee) = inst.op
            && let Function { attributes, name, span, .. } = &module.functions[callee]
            && attributes.inlining == Inlining::Never
            && !attributes.is_entry_point
            && !span.is_none()
        {
            let text = format!("`{name}` is not inlined: it is recursive, or marked `@custom:inline never`.");
            journal.decide(inst.origin.span, "inlining", text);
        }
    }
}
