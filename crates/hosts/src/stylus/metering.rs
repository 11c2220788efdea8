//! Instruments a module to count its ink and its stack, at the places where Nitro does.
//!
//! Both counters are exported globals. The module traps once its ink is negative, or no stack is
//! left. New globals and exports come after the module's own, so no index changes.

use ferrosol_wasm::nitro::{
    ActivatedModule, MAX_STACK_WORDS, MeterCharge, MeteredFunction, prices,
};
use wasm_encoder::{
    BlockType, ConstExpr, Encode, ExportKind, GlobalType, InstructionSink, RawSection, SectionId,
    ValType,
};
use wasmparser::{FunctionBody, ImportSectionReader, Parser, Payload, Result, SectionLimited};

pub(super) const INK_EXPORT: &str = "ink_left";
pub(super) const STACK_EXPORT: &str = "stack_left";

/// The indices that the added instructions refer to.
#[derive(Clone, Copy, Default)]
struct MeterIndices {
    ink_global: u32,
    stack_global: u32,
    /// A global through which an operand is duplicated, since Wasm has no instruction for that.
    scratch_global: u32,
    /// The import `pay_for_memory_grow`.
    pay_for_pages: u32,
}

/// The entries of a section, still encoded.
#[derive(Clone, Copy, Default)]
struct RawEntries<'m> {
    count: u32,
    bytes: &'m [u8],
}

impl<'m> RawEntries<'m> {
    fn of<T>(section: &SectionLimited<T>, module: &'m [u8]) -> Self {
        RawEntries {
            count: section.count(),
            bytes: &module[section.original_position()..section.range().end],
        }
    }

    /// Starts a section that has these entries, and to which the caller appends `added` more.
    fn extended_by(self, added: usize) -> Vec<u8> {
        let mut section = Vec::new();
        (self.count + added as u32).encode(&mut section);
        section.extend(self.bytes);
        section
    }
}

/// Returns the module with its counters, and with the charges that its activation has found.
pub(super) fn instrument(module: &[u8], activation: &ActivatedModule) -> Result<Vec<u8>> {
    let mut out = wasm_encoder::Module::new();
    let mut indices = MeterIndices::default();
    let mut globals = RawEntries::default();
    let mut code = wasm_encoder::CodeSection::new();
    for payload in Parser::new(0).parse_all(module) {
        let payload = payload?;
        if let Payload::ImportSection(imports) = &payload {
            indices.pay_for_pages = find_page_payment(imports.clone());
        }
        match payload {
            Payload::GlobalSection(section) => globals = RawEntries::of(&section, module),
            // The section of globals may be absent. It belongs just before the exports.
            Payload::ExportSection(section) => {
                indices.ink_global = globals.count;
                indices.stack_global = globals.count + 1;
                indices.scratch_global = globals.count + 2;
                let exports = RawEntries::of(&section, module);
                out.section(&RawSection {
                    id: SectionId::Global as u8,
                    data: &global_section(globals),
                });
                out.section(&RawSection {
                    id: SectionId::Export as u8,
                    data: &export_section(exports, indices),
                });
            }
            Payload::CodeSectionStart { .. } => {}
            Payload::CodeSectionEntry(body) => {
                let function = &activation.functions[code.len() as usize];
                code.raw(&instrument_function(module, &body, function, indices)?);
                if code.len() as usize == activation.functions.len() {
                    out.section(&code);
                }
            }
            other => {
                if let Some((id, range)) = other.as_section() {
                    let data = &module[range];
                    out.section(&RawSection { id, data });
                }
            }
        }
    }
    Ok(out.finish())
}

fn find_page_payment(imports: ImportSectionReader) -> u32 {
    let index = imports
        .into_iter()
        .position(|import| import.is_ok_and(|import| import.name == "pay_for_memory_grow"));
    index.expect("activation requires this import") as u32
}

/// Adds the globals for the ink, the stack and the scratch value, in that order.
fn global_section(globals: RawEntries) -> Vec<u8> {
    let added = [
        (ValType::I64, ConstExpr::i64_const(0)),
        (ValType::I64, ConstExpr::i64_const(MAX_STACK_WORDS as i64)),
        (ValType::I32, ConstExpr::i32_const(0)),
    ];
    let mut section = globals.extended_by(added.len());
    for (val_type, initial_value) in added {
        let global = GlobalType {
            val_type,
            mutable: true,
            shared: false,
        };
        global.encode(&mut section);
        initial_value.encode(&mut section);
    }
    section
}

fn export_section(exports: RawEntries, indices: MeterIndices) -> Vec<u8> {
    let added = [
        (INK_EXPORT, indices.ink_global),
        (STACK_EXPORT, indices.stack_global),
    ];
    let mut section = exports.extended_by(added.len());
    for (name, index) in added {
        name.encode(&mut section);
        ExportKind::Global.encode(&mut section);
        index.encode(&mut section);
    }
    section
}

/// Copies a function's body, and inserts the instructions for each of its charges.
fn instrument_function(
    module: &[u8],
    body: &FunctionBody,
    function: &MeteredFunction,
    indices: MeterIndices,
) -> Result<Vec<u8>> {
    // The declarations of locals come first. Then the function takes its frame from the stack.
    let mut copied_up_to = body.get_operators_reader()?.original_position();
    let mut out = module[body.range().start..copied_up_to].to_vec();
    let frame_words = function.frame_words as i64;
    let mut sink = InstructionSink::new(&mut out);
    sink.global_get(indices.stack_global).i64_const(frame_words);
    emit_deduction(&mut sink, indices.stack_global, 1);

    // The function's last `end` returns as well.
    let final_return = (body.range().end - 1, MeterCharge::Return);
    for &(offset, charge) in function.charges.iter().chain([&final_return]) {
        out.extend(&module[copied_up_to..offset]);
        copied_up_to = offset;
        emit_charge(
            &mut InstructionSink::new(&mut out),
            charge,
            frame_words,
            indices,
        );
    }
    out.extend(&module[copied_up_to..body.range().end]);
    Ok(out)
}

/// Emits code that leaves the operand stack as it finds it.
fn emit_charge(
    sink: &mut InstructionSink,
    charge: MeterCharge,
    frame_words: i64,
    indices: MeterIndices,
) {
    let ink = indices.ink_global;
    let stack = indices.stack_global;
    let scratch = indices.scratch_global;
    match charge {
        MeterCharge::Block(price) => {
            sink.global_get(ink).i64_const(price as i64);
            emit_deduction(sink, ink, 0);
        }
        // The top operand is the number of bytes to copy or to fill.
        MeterCharge::Bytes => {
            sink.global_set(scratch).global_get(scratch);
            sink.global_get(ink);
            sink.global_get(scratch).i64_extend_i32_u();
            sink.i64_const(prices::COPIED_BYTE_INK as i64).i64_mul();
            emit_deduction(sink, ink, 0);
        }
        // The top operand is the number of pages to add.
        MeterCharge::Pages => {
            sink.global_set(scratch).global_get(scratch);
            sink.global_get(scratch).call(indices.pay_for_pages);
        }
        MeterCharge::Return => {
            sink.global_get(stack).i64_const(frame_words);
            sink.i64_add().global_set(stack);
        }
    }
}

/// Emits code that takes a counter's value and an amount from the operand stack, stores their
/// difference in the counter, and traps if that is below `minimum`.
fn emit_deduction(sink: &mut InstructionSink, counter: u32, minimum: i64) {
    sink.i64_sub().global_set(counter);
    sink.global_get(counter).i64_const(minimum).i64_lt_s();
    sink.if_(BlockType::Empty).unreachable().end();
}
