//! The final code: the IR block by block, the opcodes, and the bytes that each declaration takes.
//!
//! Each line of IR and each opcode has its place and the chain of inlined calls that put it there. The two together
//! tell the copies of a source line apart, and match a copy's IR with its opcodes.

use std::collections::BTreeMap;

use ferrosol_evm::{Bytecode, Layout, LayoutDump};
use ferrosol_ir::text::{FunctionNames, Listing};
use ferrosol_ir::{Block, Function, Opcode, Origin, Site, Terminator, U256, Value};
use ferrosol_source::Span;
use serde_json::{Value as Json, json};

use super::names::Declared;
use super::places::Places;

pub(super) fn functions(workings: &LayoutDump, places: &mut Places) -> Vec<Json> {
    let names = FunctionNames::new(&workings.module.functions);
    let mut functions = Vec::new();
    for (function, layout) in workings.module.functions.iter().zip(&workings.layouts) {
        let listing = Listing::new(function, &names);
        let blocks: Vec<Json> = listing
            .cfg
            .order
            .iter()
            .map(|&id| block(function, layout, &listing, id, places))
            .collect();
        functions.push(
            json!({ "name": &*function.name, "place": places.of(function.span), "blocks": blocks }),
        );
    }
    functions
}

fn block(
    function: &Function,
    layout: &Layout,
    listing: &Listing,
    block: Block,
    places: &mut Places,
) -> Json {
    let data = &function.blocks[block];
    let word = |word: Option<Value>| match word {
        Some(value) if value == layout.return_address => "return".to_owned(),
        Some(value) => listing.value(value).to_string(),
        None => "_".to_owned(),
    };
    let live: Vec<String> = data
        .params
        .iter()
        .chain(&layout.live_in[block])
        .map(|&value| word(Some(value)))
        .collect();
    let stack: Vec<String> = layout.stacks[block].iter().copied().map(word).collect();

    let mut lines = Vec::new();
    for (text, origin) in listing.lines(block) {
        lines.push(json!([
            text,
            places.of(origin.span),
            places.chain(inlined_calls(function, origin))
        ]));
    }
    let mut edges = Vec::new();
    for (index, edge) in data.terminator.edges().iter().enumerate() {
        edges.push(json!({
            "target": listing.cfg.position(edge.target),
            "condition": condition(&data.terminator, index, listing),
            "isBack": listing.cfg.is_back_edge(block, edge.target),
        }));
    }
    json!({ "label": listing.label(block, &data.params), "lines": lines, "live": live, "stack": stack, "edges": edges })
}

/// The calls through which code came into a function, from the innermost.
fn inlined_calls(function: &Function, origin: Origin) -> impl Iterator<Item = Span> {
    let outer =
        |origin: &Origin| (origin.site != Site::ROOT).then(|| function.sites[origin.site].call);
    std::iter::successors(outer(&origin), outer).map(|call| call.span)
}

/// When a terminator takes its edge with this index, unless it always does.
fn condition(terminator: &Terminator, index: usize, listing: &Listing) -> Option<String> {
    match terminator {
        Terminator::Branch { condition, .. } => Some(format!(
            "{} {} 0",
            listing.value(*condition),
            if index == 0 { "!=" } else { "==" }
        )),
        Terminator::Switch { cases, .. } => Some(
            cases
                .get(index)
                .map_or("default".to_owned(), |case| format!("{case:#x}")),
        ),
        Terminator::Jump(_) | Terminator::Return(_) | Terminator::Unreachable => None,
    }
}

pub(super) fn opcodes(bytecode: &Bytecode, places: &mut Places) -> Vec<Json> {
    let code = &bytecode.bytes[..bytecode.code_size];
    let mut opcodes = Vec::new();
    for (offset, entry) in Opcode::offsets(code).zip(&bytecode.source_map) {
        let mut text = Opcode::mnemonic(code[offset]).unwrap_or_default();
        let operand = Opcode::operand(code, offset);
        if !operand.is_empty() {
            text = format!("{text} {:#x}", U256::from_be_slice(operand));
        }
        let chain = places.chain(bytecode.inlined_calls(entry).map(|inlined| inlined.call));
        opcodes.push(json!([text, places.of(entry.span), chain, offset]));
    }
    opcodes
}

/// The declarations that have code, with its size.
pub(super) fn declared(bytecode: &Bytecode, declared: &Declared, places: &mut Places) -> Vec<Json> {
    let code = &bytecode.bytes[..bytecode.code_size];
    let mut sizes: BTreeMap<(Span, &str), usize> = BTreeMap::new();
    for (offset, entry) in Opcode::offsets(code).zip(&bytecode.source_map) {
        if let Some(declaration) = declared.around(entry.span) {
            *sizes.entry(declaration).or_default() += 1 + Opcode::operand(code, offset).len();
        }
    }
    let describe = |((span, name), bytes): ((Span, &str), usize)| {
        let last = places.of(Span {
            start: span.end,
            ..span
        });
        json!({ "name": name, "bytes": bytes, "place": places.of(span), "last": last })
    };
    sizes.into_iter().map(describe).collect()
}
