//! Makes a constructor write immutables and `code` variables into the code that it deploys.
//!
//! On the EVM a constructor copies the runtime code to memory, patches each `PUSH32` that loads an
//! immutable, appends the data of `code` variables, and returns the result. The lowered IR of a
//! constructor is the same for Wasm, but the code that it copies is an [`Image`], which has one
//! word for each immutable in a data segment. This module rewrites the constructor to match:
//!
//! - [`store_immutables`] turns each `set_immutable` into a store to the immutable's word.
//! - [`Immutables::append_code_data`] deals with the data of `code` variables. A module is not
//!   valid with loose bytes after it, so the data becomes the content of the image's last segment.
//!   Before the constructor returns, it adds the size of the data to each length that covers that
//!   segment.
//!
//! Both work on optimized IR, in which nothing is moved any more. Their result suits both back
//! ends, which matters because a Stylus constructor is compiled for the EVM.
//!
//! Here the image is at `start`, has 1,000 bytes, and has the word of `x` at offset 960:
//!
//! ```text
//! set_immutable x, start, v     becomes     place = add start, 960
//!                                           mstore place, v
//!
//! return start, 1040            becomes     length = call @close_image(start, 1040)
//!                                           return start, length
//! ```
//!
//! On Ewasm, `close_image` adds 40 to the sizes of the data section and of its last segment, and
//! returns 1,040. On Stylus the compressed stream has to end in a terminator. The image's own
//! terminator is left in place, and becomes a first byte of the data that nothing reads. So
//! `close_image` writes a new one, adds 41 to both sizes and to that of the uncompressed block, and
//! returns 1,041.

use std::collections::BTreeMap;
use std::fmt::Write;

use ferrosol_ir::{
    Block, Function, InstData, Module, Op, Opcode, Origin, SymbolId, U256, Value, Values, text,
};
use indexmap::IndexSet;

use crate::WORD_BYTES;
use crate::image::{Image, MAX_CODE_DATA_BYTES, PatchedLength};

/// Runtime code reads `code` variables with `codecopy`, and finds their data at this offset. It is
/// far past the embedded data, which `codecopy` sees from offset zero.
pub(crate) const CODE_DATA_OFFSET: usize = 1 << 28;

/// The immutables that one object reads.
#[derive(Clone, Debug)]
pub struct Immutables {
    /// In the order of their words in the image.
    pub(crate) symbols: IndexSet<SymbolId>,
    /// Those that hold the offset at which the data of a `code` variable starts.
    code_offsets: IndexSet<SymbolId>,
}

impl Immutables {
    /// Collects the immutables that `module` loads. `is_code_offset` tells which of them belong to
    /// `code` variables.
    pub fn of(module: &Module, is_code_offset: impl Fn(SymbolId) -> bool) -> Immutables {
        let mut symbols = IndexSet::new();
        for inst in module.functions.iter().flat_map(Function::placed_insts) {
            if let Op::LoadImmutable(symbol) = inst.op {
                symbols.insert(symbol);
            }
        }
        let mut code_offsets = symbols.clone();
        code_offsets.retain(|&symbol| is_code_offset(symbol));
        Immutables {
            symbols,
            code_offsets,
        }
    }

    /// Whether the object reads any `code` variable.
    pub(crate) fn has_code_data(&self) -> bool {
        !self.code_offsets.is_empty()
    }

    /// Each immutable with the offset of its word in the image's code.
    pub fn references(&self, image: &Image) -> impl Iterator<Item = (SymbolId, usize)> {
        let offsets = (image.immutables_offset..).step_by(WORD_BYTES);
        self.symbols.iter().copied().zip(offsets)
    }

    /// Makes the constructor of a contract with `code` variables put their data into `image`.
    ///
    /// The constructor already copies the image to memory, writes the data after it, and returns
    /// both. It remains to translate the offsets of the variables, which count from the start of
    /// the image, and to count the data in the image's lengths.
    pub fn append_code_data(&self, image: &Image, constructor: &mut Module) {
        let close_image = constructor.functions.next_idx();
        // The old terminator is the first byte of the data, so the variables start after it.
        let offset_shift = CODE_DATA_OFFSET + image.terminator_bytes() - image.code.len();

        let mut has_return = false;
        rewrite(constructor, |editor, inst| match inst.op {
            Op::SetImmutable(symbol) if self.code_offsets.contains(&symbol) => {
                let offset = editor.add_constant(inst.args[1], offset_shift);
                editor.push_effect(inst.op, &[inst.args[0], offset]);
                InstAction::Replaced
            }
            Op::Evm(Opcode::Return) => {
                let length = editor.push_value(Op::Call(close_image), &inst.args);
                editor.push_effect(inst.op, &[inst.args[0], length]);
                has_return = true;
                InstAction::Replaced
            }
            _ => InstAction::Keep,
        });

        if has_return {
            let routine = text::parse_module(&self.close_image_routine(image));
            let routine = routine.expect("the routine is well formed");
            constructor.functions.extend(routine.functions);
        }
    }

    /// Writes, as SSA text, a function that takes the range of memory that a constructor returns,
    /// completes the image in it, and returns the length to deploy.
    ///
    /// Assembly in a constructor may return other code, which must stay as it is. The image is
    /// recognized by one of its own words, which assembly has no way to copy: a contract with
    /// `code` variables has no `runtimeCode`.
    fn close_image_routine(&self, image: &Image) -> String {
        let image_size = image.code.len();
        let sample_offset = image.fixed_bytes - WORD_BYTES;
        let expected = U256::from_be_slice(&image.code[sample_offset..image.fixed_bytes]);
        let closing = if self.has_code_data() {
            patch_lengths(image)
        } else {
            // The runtime code reads none of the data, so it is left out.
            format!("  ret {image_size}")
        };
        format!(
            "fn @close_image(start, length) -> 1 {{
  is_short = lt length, {image_size}
  branch is_short, other, compare
compare:
  sample = add start, {sample_offset}
  found = mload sample
  is_image = eq found, {expected:#x}
  branch is_image, close, other
other:
  ret length
close:
{closing}
}}"
        )
    }
}

/// Writes the instructions of `close_image` that add the size of the data to each length of the
/// image. They revert if the module's memory has no room for the data.
fn patch_lengths(image: &Image) -> String {
    let image_size = image.code.len();
    let terminator_bytes = image.terminator_bytes();
    let mut text = format!(
        "  total = add length, {terminator_bytes}
  added = sub total, {image_size}
  is_too_long = gt added, {MAX_CODE_DATA_BYTES}
  guard.empty is_too_long
"
    );
    if let Some(terminator) = image.terminator {
        _ = writeln!(text, "  last = add start, length");
        _ = writeln!(text, "  mstore8 last, {terminator}");
    }
    for length in &image.lengths {
        patch_length(&mut text, length);
    }
    text + "  ret total"
}

/// Writes instructions that do at run time what `LengthEncoding::encode` does at compile time. The
/// names of their values end in an offset, which keeps them distinct.
fn patch_length(text: &mut String, length: &PatchedLength) {
    let PatchedLength {
        offset,
        value,
        encoding,
    } = *length;
    let scale = encoding.scale;
    let mask = encoding.mask();
    _ = writeln!(text, "  value{offset} = add added, {value}");
    _ = writeln!(text, "  scaled{offset} = mul value{offset}, {scale}");
    for (index, flags) in encoding.flags.into_iter().enumerate() {
        let at = offset + index;
        let shift = index * encoding.bits;
        _ = writeln!(text, "  shifted{at} = shr {shift}, scaled{offset}");
        _ = writeln!(text, "  digit{at} = and shifted{at}, {mask}");
        _ = writeln!(text, "  byte{at} = or digit{at}, {flags}");
        _ = writeln!(text, "  place{at} = add start, {at}");
        _ = writeln!(text, "  mstore8 place{at}, byte{at}");
    }
}

/// Replaces each `set_immutable` by a store to each offset that `references` gives for its symbol.
/// The offsets count from the instruction's first operand, the address of the code in memory.
pub fn store_immutables(module: &mut Module, references: impl Iterator<Item = (SymbolId, usize)>) {
    let mut offsets: BTreeMap<SymbolId, Vec<usize>> = BTreeMap::new();
    for (symbol, offset) in references {
        offsets.entry(symbol).or_default().push(offset);
    }
    rewrite(module, |editor, inst| {
        let Op::SetImmutable(symbol) = inst.op else {
            return InstAction::Keep;
        };
        // An immutable that is never loaded has no offset, and needs no store.
        for &offset in offsets.get(&symbol).into_iter().flatten() {
            let place = editor.add_constant(inst.args[0], offset);
            editor.push_effect(Opcode::MStore.into(), &[place, inst.args[1]]);
        }
        InstAction::Replaced
    });
}

/// What [`rewrite`] does with an instruction.
enum InstAction {
    Keep,
    /// The instruction is dropped, so it must have no result.
    Replaced,
}

/// Offers each instruction of a module to `visit`, which can put others in its place.
fn rewrite(module: &mut Module, mut visit: impl FnMut(&mut BlockEditor, &InstData) -> InstAction) {
    for function in &mut module.functions {
        for block in function.blocks.indices() {
            for inst in std::mem::take(&mut function.blocks[block].insts) {
                let data = function.insts[inst].clone();
                let mut editor = BlockEditor {
                    function,
                    block,
                    origin: data.origin,
                };
                match visit(&mut editor, &data) {
                    InstAction::Keep => function.blocks[block].insts.push(inst),
                    InstAction::Replaced => {}
                }
            }
        }
    }
}

/// Appends instructions to a block, with the origin of the instruction that they replace.
struct BlockEditor<'e> {
    function: &'e mut Function,
    block: Block,
    origin: Origin,
}

impl BlockEditor<'_> {
    fn push_effect(&mut self, op: Op, args: &[Value]) {
        self.push(op, args, 0);
    }

    fn push_value(&mut self, op: Op, args: &[Value]) -> Value {
        self.push(op, args, 1).result()
    }

    fn add_constant(&mut self, value: Value, number: usize) -> Value {
        let constant = self.function.constant(U256::from(number));
        self.push_value(Opcode::Add.into(), &[value, constant])
    }

    fn push(&mut self, op: Op, args: &[Value], result_count: usize) -> &InstData {
        let args = Values::from_slice(args);
        let inst = self.function.add_inst(op, args, result_count, self.origin);
        self.function.blocks[self.block].insts.push(inst);
        &self.function.insts[inst]
    }
}
