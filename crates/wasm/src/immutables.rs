//! Makes a constructor write immutables and `code` data into the code that it deploys, as it does on the EVM.
//!
//! [`Image`] has the places. The rewriting works on optimized IR, in which nothing is moved any more, and its result
//! suits both back ends: a Stylus constructor is compiled for the EVM.

use std::collections::BTreeMap;

use ferrosol_ir::{
    Block, Function, InstData, Module, Op, Opcode, Origin, SymbolId, U256, Value, Values, text,
};
use indexmap::IndexSet;

use crate::Image;
use crate::image::{Length, MAX_CODE_DATA_BYTES};

/// To runtime code, the data of `code` variables starts at this offset of its code, far past the data that it embeds.
pub(crate) const CODE_DATA_OFFSET: usize = 1 << 28;

/// The immutables that one object reads, in the order of their words.
#[derive(Clone, Debug)]
pub struct Immutables {
    pub(crate) symbols: IndexSet<SymbolId>,
    /// Those that say where the data of a `code` variable starts.
    code_offsets: IndexSet<SymbolId>,
}

impl Immutables {
    pub fn of(module: &Module, is_code_offset: impl Fn(SymbolId) -> bool) -> Immutables {
        let mut symbols = IndexSet::new();
        for inst in module.functions.iter().flat_map(Function::placed_insts) {
            if let Op::LoadImmutable(symbol) = inst.op {
                symbols.insert(symbol);
            }
        }
        let code_offsets = symbols
            .iter()
            .copied()
            .filter(|&symbol| is_code_offset(symbol))
            .collect();
        Immutables {
            symbols,
            code_offsets,
        }
    }

    pub(crate) fn has_code_data(&self) -> bool {
        !self.code_offsets.is_empty()
    }

    /// Each immutable with the offset of its word in the image's code.
    pub fn references(&self, image: &Image) -> impl Iterator<Item = (SymbolId, usize)> {
        self.symbols
            .iter()
            .enumerate()
            .map(|(index, &symbol)| (symbol, image.immutables + 32 * index))
    }

    /// Makes the constructor of a contract with `code` variables put their data into the image.
    ///
    /// The constructor copies the image to memory, writes the data after it, and returns both. It remains to count the
    /// data in the image's lengths, and to translate the offsets of the variables.
    pub fn append_code_data(&self, image: &Image, constructor: &mut Module) {
        let routine = constructor.functions.next_idx();
        // The old terminator stays where it is, and so becomes the first byte of the data.
        let distance =
            CODE_DATA_OFFSET + usize::from(image.terminator.is_some()) - image.code.len();
        let mut is_called = false;
        rewrite(constructor, |editor, inst| match inst.op {
            Op::SetImmutable(symbol) if self.code_offsets.contains(&symbol) => {
                let offset = editor.add(inst.args[1], distance);
                editor.effect(inst.op, &[inst.args[0], offset]);
                true
            }
            Op::Evm(Opcode::Return) => {
                let length = editor.compute(Op::Call(routine), &inst.args);
                editor.effect(inst.op, &[inst.args[0], length]);
                is_called = true;
                true
            }
            _ => false,
        });
        if is_called {
            let parsed = text::parse_module(&self.closing_routine(image))
                .expect("the routine is well formed");
            constructor.functions.extend(parsed.functions);
        }
    }

    /// A function in SSA text that takes the range that a constructor returns, and gives the length to deploy.
    ///
    /// Assembly in a constructor may return other code, which must stay as it is. The image is recognized by a word of
    /// its own, which no assembly can copy: a contract with `code` variables has no `runtimeCode`.
    fn closing_routine(&self, image: &Image) -> String {
        let own = image.code.len();
        let sample = image.fixed_bytes - 32;
        let expected = U256::from_be_slice(&image.code[sample..image.fixed_bytes]);
        // Data that nothing reads is left out.
        let closing = if self.has_code_data() {
            Self::counting(image)
        } else {
            format!("  ret {own}")
        };
        format!(
            "fn @close_image(start, length) -> 1 {{
  is_short = lt length, {own}
  branch is_short, other, compare
compare:
  sample = add start, {sample}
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

    /// The instructions that add the data to each length of the image.
    fn counting(image: &Image) -> String {
        let own = image.code.len();
        let terminator_bytes = usize::from(image.terminator.is_some());
        let mut body = format!(
            "  total = add length, {terminator_bytes}\n  added = sub total, {own}\n  \
             is_too_long = gt added, {MAX_CODE_DATA_BYTES}\n  guard.empty is_too_long\n"
        );
        if let Some(terminator) = image.terminator {
            body += &format!("  last = add start, length\n  mstore8 last, {terminator}\n");
        }
        for &Length {
            offset,
            value,
            encoding,
        } in &image.lengths
        {
            body += &format!("  value{offset} = add added, {value}\n");
            body += &format!("  scaled{offset} = mul value{offset}, {}\n", encoding.scale);
            for (index, flags) in encoding.flags.into_iter().enumerate() {
                let at = offset + index;
                let shift = index * encoding.bits;
                let mask = encoding.mask();
                body += &format!(
                    "  shifted{at} = shr {shift}, scaled{offset}\n  digit{at} = and shifted{at}, {mask}\n  \
                     byte{at} = or digit{at}, {flags}\n  place{at} = add start, {at}\n  mstore8 place{at}, byte{at}\n"
                );
            }
        }
        body + "  ret total"
    }
}

/// Replaces each `set_immutable` by a store to each of the immutable's offsets, which count from its first operand.
pub fn store_immutables(module: &mut Module, references: impl Iterator<Item = (SymbolId, usize)>) {
    let mut offsets: BTreeMap<SymbolId, Vec<usize>> = BTreeMap::new();
    for (symbol, offset) in references {
        offsets.entry(symbol).or_default().push(offset);
    }
    rewrite(module, |editor, inst| {
        let Op::SetImmutable(symbol) = inst.op else {
            return false;
        };
        for &offset in offsets.get(&symbol).into_iter().flatten() {
            let place = editor.add(inst.args[0], offset);
            editor.effect(Opcode::MStore.into(), &[place, inst.args[1]]);
        }
        true
    });
}

/// Appends instructions to a block.
struct Editor<'e> {
    function: &'e mut Function,
    block: Block,
    origin: Origin,
}

impl Editor<'_> {
    fn push(&mut self, op: Op, args: &[Value], result_count: usize) -> &InstData {
        let inst = self
            .function
            .add_inst(op, Values::from_slice(args), result_count, self.origin);
        self.function.blocks[self.block].insts.push(inst);
        &self.function.insts[inst]
    }

    fn effect(&mut self, op: Op, args: &[Value]) {
        self.push(op, args, 0);
    }

    fn compute(&mut self, op: Op, args: &[Value]) -> Value {
        self.push(op, args, 1).result()
    }

    fn add(&mut self, value: Value, number: usize) -> Value {
        let constant = self.function.constant(U256::from(number));
        self.compute(Opcode::Add.into(), &[value, constant])
    }
}

/// `replace` tells whether it has written something in place of an instruction, which must have no result.
fn rewrite(module: &mut Module, mut replace: impl FnMut(&mut Editor, &InstData) -> bool) {
    for function in &mut module.functions {
        for block in function.blocks.indices() {
            for inst in std::mem::take(&mut function.blocks[block].insts) {
                let data = function.insts[inst].clone();
                if !replace(
                    &mut Editor {
                        function,
                        block,
                        origin: data.origin,
                    },
                    &data,
                ) {
                    function.blocks[block].insts.push(inst);
                }
            }
        }
    }
}
