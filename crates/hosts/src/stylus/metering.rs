//! Adds to a module the instructions that count its ink and its stack, at the places where Nitro adds its own.
//!
//! Both counters are exported globals. The module traps once the ink is negative, or no stack is left.

use ferrosol_wasm::nitro::{
    ActivatedModule, MAX_STACK_WORDS, MeterCharge, MeteredFunction, prices,
};
use wasm_encoder::{
    BlockType, ConstExpr, Encode, ExportKind, GlobalType, InstructionSink, RawSection, SectionId,
    ValType,
};
use wasmparser::{FunctionBody, Parser, Payload, Result};

pub(super) const INK: &str = "ink_left";
pub(super) const STACK: &str = "stack_left";

/// Of the globals that are added, and of the import `pay_for_memory_grow`.
#[derive(Clone, Copy, Default)]
struct Indices {
    ink: u32,
    stack: u32,
    scratch: u32,
    pay_for_pages: u32,
}

pub(super) fn instrument(module: &[u8], activation: &ActivatedModule) -> Result<Vec<u8>> {
    let mut out = wasm_encoder::Module::new();
    let mut indices = Indices::default();
    let mut globals: (u32, &[u8]) = (0, &[]);
    let mut code = wasm_encoder::CodeSection::new();
    for payload in Parser::new(0).parse_all(module) {
        let payload = payload?;
        if let Payload::ImportSection(imports) = &payload {
            let is_payment = |import: Result<wasmparser::Import>| {
                import.is_ok_and(|it| it.name == "pay_for_memory_grow")
            };
            indices.pay_for_pages = imports
                .clone()
                .into_iter()
                .position(is_payment)
                .expect("it is activated") as u32;
        }
        match payload {
            Payload::GlobalSection(section) => {
                globals = (
                    section.count(),
                    &module[section.original_position()..section.range().end],
                );
            }
            // The globals come just before the exports, and their section may be absent.
            Payload::ExportSection(section) => {
                let first = globals.0;
                indices = Indices {
                    ink: first,
                    stack: first + 1,
                    scratch: first + 2,
                    ..indices
                };
                let exports = (
                    section.count(),
                    &module[section.original_position()..section.range().end],
                );
                out.section(&RawSection {
                    id: SectionId::Global as u8,
                    data: &with_counters(globals),
                });
                out.section(&RawSection {
                    id: SectionId::Export as u8,
                    data: &with_exports(exports, indices),
                });
            }
            Payload::CodeSectionStart { .. } => {}
            Payload::CodeSectionEntry(body) => {
                code.raw(&metered(
                    module,
                    &body,
                    &activation.functions[code.len() as usize],
                    indices,
                )?);
                if code.len() as usize == activation.functions.len() {
                    out.section(&code);
                }
            }
            other => {
                if let Some((id, range)) = other.as_section() {
                    out.section(&RawSection {
                        id,
                        data: &module[range],
                    });
                }
            }
        }
    }
    Ok(out.finish())
}

/// The start of a section that has `added` more entries than these.
fn extended((count, entries): (u32, &[u8]), added: u32) -> Vec<u8> {
    let mut section = Vec::new();
    (count + added).encode(&mut section);
    section.extend(entries);
    section
}

fn with_counters(globals: (u32, &[u8])) -> Vec<u8> {
    let mut section = extended(globals, 3);
    for (val_type, value) in [
        (ValType::I64, ConstExpr::i64_const(0)),
        (ValType::I64, ConstExpr::i64_const(MAX_STACK_WORDS as i64)),
        (ValType::I32, ConstExpr::i32_const(0)),
    ] {
        GlobalType {
            val_type,
            mutable: true,
            shared: false,
        }
        .encode(&mut section);
        value.encode(&mut section);
    }
    section
}

fn with_exports(exports: (u32, &[u8]), indices: Indices) -> Vec<u8> {
    let mut section = extended(exports, 2);
    for (name, index) in [(INK, indices.ink), (STACK, indices.stack)] {
        name.encode(&mut section);
        ExportKind::Global.encode(&mut section);
        index.encode(&mut section);
    }
    section
}

fn metered(
    module: &[u8],
    body: &FunctionBody,
    function: &MeteredFunction,
    indices: Indices,
) -> Result<Vec<u8>> {
    let Indices {
        ink,
        stack,
        scratch,
        pay_for_pages,
    } = indices;
    let frame = function.frame_words as i64;
    let mut copied = body.get_operators_reader()?.original_position();
    let mut out = module[body.range().start..copied].to_vec();
    deduct(
        InstructionSink::new(&mut out)
            .global_get(stack)
            .i64_const(frame),
        stack,
        1,
    );

    // The function's last `end` returns as well.
    let last = (body.range().end - 1, MeterCharge::Return);
    for &(offset, charge) in function.charges.iter().chain([&last]) {
        out.extend(&module[copied..offset]);
        copied = offset;
        let sink = &mut InstructionSink::new(&mut out);
        match charge {
            MeterCharge::Block(price) => {
                deduct(sink.global_get(ink).i64_const(price as i64), ink, 0)
            }
            MeterCharge::Bytes => {
                sink.global_set(scratch)
                    .global_get(scratch)
                    .global_get(ink)
                    .global_get(scratch)
                    .i64_extend_i32_u();
                deduct(
                    sink.i64_const(prices::COPIED_BYTE_INK as i64).i64_mul(),
                    ink,
                    0,
                );
            }
            MeterCharge::Pages => {
                sink.global_set(scratch)
                    .global_get(scratch)
                    .global_get(scratch)
                    .call(pay_for_pages);
            }
            MeterCharge::Return => {
                sink.global_get(stack)
                    .i64_const(frame)
                    .i64_add()
                    .global_set(stack);
            }
        }
    }
    out.extend(&module[copied..body.range().end]);
    Ok(out)
}

/// With a counter's value and an amount on the stack, stores their difference, and traps if that is below `least`.
fn deduct(sink: &mut InstructionSink, counter: u32, least: i64) {
    sink.i64_sub().global_set(counter);
    sink.global_get(counter)
        .i64_const(least)
        .i64_lt_s()
        .if_(BlockType::Empty)
        .unreachable()
        .end();
}
