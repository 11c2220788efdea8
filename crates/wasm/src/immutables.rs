//! Keeps immutables and `code` data in storage, since neither a module nor its compressed form can be patched.
//!
//! It works on optimized code, in which nothing is moved any more. Every slot starts with [`slot_prefix`].

use ferrosol_ir::{Data, FuncId, Function, Module, ObjectId, Op, Opcode, SymbolId, U256, Value, Values, text};
use ferrosol_target::keccak256;
use indexmap::IndexMap;
use oxc_index::IndexVec;

/// The first 16 bytes of the hash of `ferrosol`, and then zeros.
pub fn slot_prefix() -> U256 {
    U256::from_be_bytes(keccak256("ferrosol")) >> 128 << 128
}

/// An offset in code from here on is one in the data that storage holds, whose words follow the prefix in order.
const STORED_CODE: u64 = 1 << 40;

/// Stands for `codecopy`.
const READ: &str = "fn @read_code(to, from, length, first, stored) {
  is_own = lt from, stored
  branch is_own, own, next(0)
own:
  codecopy to, from, length
  ret
next(done):
  left = sub length, done
  branch left, read, end
read:
  start = sub from, stored
  offset = add start, done
  index = shr 5, offset
  slot = add first, index
  word = sload slot
  within = and 31, offset
  target = add to, done
  is_short = lt left, 32
  is_part = or within, is_short
  branch is_part, part, whole
part:
  one = byte within, word
  mstore8 target, one
  after_byte = add 1, done
  jump next(after_byte)
whole:
  mstore target, word
  after_word = add 32, done
  jump next(after_word)
end:
  ret
}";

/// Stands for a deployer's `return`. It stores what follows the code.
const KEEP: &str = "fn @keep_data(start, length, first, own) {
  end = add start, length
  data = add start, own
  mstore end, 0
  jump next(data, first)
next(place, slot):
  is_left = lt place, end
  branch is_left, keep, done
keep:
  word = mload place
  sstore slot, word
  after = add 32, place
  following = add 1, slot
  jump next(after, following)
done:
  return start, own
}";

/// Those of one piece of runtime code.
pub struct Immutables {
    runtime: ObjectId,
    slots: IndexMap<SymbolId, U256>,
    /// The symbols that say where the data of a `code` variable starts.
    offsets: Vec<SymbolId>,
}

impl Immutables {
    pub fn of(
        runtime: ObjectId,
        module: &Module,
        names: &IndexVec<SymbolId, String>,
        is_offset: impl Fn(SymbolId) -> bool,
    ) -> Immutables {
        let mut slots: IndexMap<SymbolId, U256> = IndexMap::new();
        for inst in module.functions.iter().flat_map(Function::placed_insts) {
            if let Op::LoadImmutable(symbol) = inst.op
                && !slots.contains_key(&symbol)
            {
                let namesakes = slots.keys().filter(|&&other| names[other] == names[symbol]).count();
                slots.insert(
                    symbol,
                    slot_prefix() + (U256::from_be_bytes(keccak256(&names[symbol])) >> 128) + U256::from(namesakes),
                );
            }
        }
        Immutables { runtime, offsets: slots.keys().copied().filter(|&symbol| is_offset(symbol)).collect(), slots }
    }

    pub fn symbols(&self) -> impl Iterator<Item = SymbolId> {
        self.slots.keys().copied()
    }

    /// Makes the runtime code read them.
    pub fn load(&self, module: &mut Module) {
        let routine = module.functions.next_idx();
        rewrite(module, |function, op, args, _| match op {
            Op::LoadImmutable(symbol) => Some((Opcode::SLoad.into(), vec![function.constant(self.slots[&symbol])])),
            Op::Evm(Opcode::CodeCopy) if !self.offsets.is_empty() => {
                let more = [slot_prefix(), U256::from(STORED_CODE)].map(|word| function.constant(word));
                Some((Op::Call(routine), [args, &more].concat()))
            }
            _ => None,
        });
        self.add(module, routine, READ);
    }

    /// Makes a deployer write them.
    pub fn store(&self, module: &mut Module) {
        let (routine, size) = (module.functions.next_idx(), Op::DataSize(Data::Object(self.runtime)));
        let sets = |inst: &ferrosol_ir::InstData| matches!(inst.op, Op::SetImmutable(symbol) if self.slots.contains_key(&symbol));
        if !module.functions.iter().flat_map(Function::placed_insts).any(sets) {
            return;
        }
        rewrite(module, |function, op, args, compute| match op {
            Op::SetImmutable(symbol) => {
                let (slot, mut value) = (function.constant(*self.slots.get(&symbol)?), args[1]);
                if self.offsets.contains(&symbol) {
                    let (own, stored) = (compute(function, size, &[]), function.constant(U256::from(STORED_CODE)));
                    value = compute(function, Opcode::Sub.into(), &[value, own]);
                    value = compute(function, Opcode::Add.into(), &[value, stored]);
                }
                Some((Opcode::SStore.into(), vec![slot, value]))
            }
            Op::Evm(Opcode::Return) if !self.offsets.is_empty() => Some((
                Op::Call(routine),
                [args, &[function.constant(slot_prefix()), compute(function, size, &[])]].concat(),
            )),
            _ => None,
        });
        self.add(module, routine, KEEP);
    }

    /// Drops the writes that no runtime code reads.
    pub fn drop_the_rest(module: &mut Module) {
        rewrite(module, |_, op, _, _| matches!(op, Op::SetImmutable(_)).then_some((Op::Mark, Vec::new())));
    }

    fn add(&self, module: &mut Module, id: FuncId, routine: &str) {
        if module.functions.iter().any(|function| function.callees().any(|callee| callee == id)) {
            module.functions.extend(text::parse_module(routine).expect("the routine is well formed").functions);
        }
    }
}

type Compute<'c> = &'c mut dyn FnMut(&mut Function, Op, &[Value]) -> Value;

/// `replace` gives an instruction's new operation and operands, and may compute values in front of it.
fn rewrite(module: &mut Module, replace: impl Fn(&mut Function, Op, &[Value], Compute) -> Option<(Op, Vec<Value>)>) {
    for function in &mut module.functions {
        for block in function.blocks.indices() {
            for inst in std::mem::take(&mut function.blocks[block].insts) {
                let data = function.insts[inst].clone();
                let mut compute = |function: &mut Function, op: Op, args: &[Value]| {
                    let added = function.add_inst(op, Values::from_slice(args), 1, data.origin);
                    function.blocks[block].insts.push(added);
                    function.insts[added].result()
                };
                if let Some((op, args)) = replace(function, data.op, &data.args, &mut compute) {
                    (function.insts[inst].op, function.insts[inst].args) = (op, args.into());
                }
                function.blocks[block].insts.push(inst);
            }
        }
    }
}
