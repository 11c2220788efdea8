//! The final code: the IR block by block, the opcodes, and the bytes that each declaration takes.
//!
//! Each line of IR and each opcode has its place, and the chain of inlined calls that put it there.
//! The two together tell the copies of a source line apart, and match a copy's IR with its opcodes.

use std::collections::BTreeMap;

use ferrosol_evm::{Bytecode, LayoutDump, StackLayout};
use ferrosol_ir::text::{FunctionNames, Listing};
use ferrosol_ir::{Block, Function, Origin, Site, Terminator, Value};
use ferrosol_source::Span;
use ferrosol_target::{Instruction, instructions};
use serde_json::{Value as Json, json};

use super::names::DeclarationNames;
use super::places::SourceTables;

/// Describes each function of the final IR, with the stack at the start of each block.
pub(super) fn functions(dump: &LayoutDump, tables: &mut SourceTables) -> Vec<Json> {
    let names = FunctionNames::new(&dump.module.functions);
    let mut functions = Vec::new();
    for (function, layout) in dump.module.functions.iter().zip(&dump.layouts) {
        let listing = Listing::new(function, &names);
        let mut blocks = Vec::new();
        for &block in &listing.cfg.reverse_postorder {
            blocks.push(describe_block(function, layout, &listing, block, tables));
        }
        functions.push(json!({
            "name": &*function.name,
            "place": tables.place(function.span),
            "blocks": blocks,
        }));
    }
    functions
}

fn describe_block(
    function: &Function,
    layout: &StackLayout,
    listing: &Listing,
    block: Block,
    tables: &mut SourceTables,
) -> Json {
    let data = &function.blocks[block];
    // A word of the stack that holds no value is junk.
    let name_word = |word: Option<Value>| match word {
        Some(value) if value == layout.return_address => "return".to_owned(),
        Some(value) => listing.value(value).to_string(),
        None => "_".to_owned(),
    };
    let live_values = data.params.iter().chain(&layout.live_in[block]);
    let live: Vec<String> = live_values.map(|&value| name_word(Some(value))).collect();
    let stack_words = layout.stacks[block].iter().copied();
    let stack: Vec<String> = stack_words.map(name_word).collect();

    let mut lines = Vec::new();
    for (text, origin) in listing.lines(block) {
        let place = tables.place(origin.span);
        let chain = tables.chain(inlined_calls(function, origin));
        lines.push(json!([text, place, chain]));
    }

    let mut edges = Vec::new();
    for (index, edge) in data.terminator.edges().iter().enumerate() {
        edges.push(json!({
            "target": listing.cfg.position(edge.target),
            "condition": edge_condition(&data.terminator, index, listing),
            "isBack": listing.cfg.is_back_edge(block, edge.target),
        }));
    }

    json!({
        "label": listing.label(block, &data.params),
        "lines": lines,
        "live": live,
        "stack": stack,
        "edges": edges,
    })
}

/// The inlined calls through which code came into a function, from the innermost outward.
fn inlined_calls(function: &Function, origin: Origin) -> impl Iterator<Item = Span> {
    let enclosing_call =
        |origin: &Origin| (origin.site != Site::ROOT).then(|| function.sites[origin.site].call);
    std::iter::successors(enclosing_call(&origin), enclosing_call).map(|call| call.span)
}

/// Says when a terminator takes its edge with this index. Returns `None` if it always does.
fn edge_condition(terminator: &Terminator, index: usize, listing: &Listing) -> Option<String> {
    match terminator {
        Terminator::Branch { condition, .. } => {
            let comparison = if index == 0 { "!=" } else { "==" };
            Some(format!("{} {comparison} 0", listing.value(*condition)))
        }
        Terminator::Switch { cases, .. } => match cases.get(index) {
            Some(case) => Some(format!("{case:#x}")),
            None => Some("default".to_owned()),
        },
        Terminator::Jump(_) | Terminator::Return(_) | Terminator::Unreachable => None,
    }
}

/// Describes each instruction of the bytecode as `[text, place, chain, offset]`.
pub(super) fn opcodes(bytecode: &Bytecode, tables: &mut SourceTables) -> Vec<Json> {
    let code = &bytecode.bytes[..bytecode.code_size];
    let mut opcodes = Vec::new();
    for ((offset, instruction), entry) in instructions(code).zip(&bytecode.source_map) {
        let text = match instruction {
            Instruction::Push { width: 1.., value } => format!("{instruction} {value:#x}"),
            _ => instruction.to_string(),
        };
        let chain = tables.chain(bytecode.inlined_calls(entry).map(|inlined| inlined.call));
        opcodes.push(json!([text, tables.place(entry.span), chain, offset]));
    }
    opcodes
}

/// Lists the declarations that have code, each with its bytes and its first and last line.
pub(super) fn declaration_sizes(
    bytecode: &Bytecode,
    names: &DeclarationNames,
    tables: &mut SourceTables,
) -> Vec<Json> {
    let code = &bytecode.bytes[..bytecode.code_size];
    let mut sizes: BTreeMap<(Span, &str), usize> = BTreeMap::new();
    for ((_, instruction), entry) in instructions(code).zip(&bytecode.source_map) {
        if let Some(declaration) = names.enclosing(entry.span) {
            *sizes.entry(declaration).or_default() += instruction.size();
        }
    }

    let mut described = Vec::new();
    for ((span, name), bytes) in sizes {
        let end = Span::new(span.file, span.end, span.end);
        described.push(json!({
            "name": name,
            "bytes": bytes,
            "place": tables.place(span),
            "last": tables.place(end),
        }));
    }
    described
}
