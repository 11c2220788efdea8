//! Splits an object into one value for each of its words, if its address serves only to load and store them.
//!
//! Nothing else can then name the object, so it needs no memory. A word that is read before it is written may have
//! any content, and is taken to be zero.

use ferrosol_ir::{Block, Cfg, Function, Inst, InstData, Op, Opcode, Timeline, U256, Value};
use rustc_hash::FxHashMap;

use crate::analysis::Replacements;
use crate::analysis::ssa::Updater;
use crate::body::{Body, Context};

/// A larger object would crowd the stack.
const MAX_WORDS: u32 = 12;

/// What one instruction does to words of an object.
#[derive(Clone, Copy)]
pub(super) struct Access {
    block: Block,
    inst: Inst,
    words: (u32, u32),
}

/// The accesses to each candidate, in reverse postorder. A candidate that has any other use is left out.
pub(super) fn accesses(
    function: &Function,
    cfg: &Cfg,
    size_of: impl Fn(&InstData) -> Option<u32>,
) -> Vec<(Block, Inst, Vec<Access>)> {
    // For each address, the index of its object and its word.
    let mut addresses: FxHashMap<Value, (usize, u32)> = FxHashMap::default();
    let mut objects: Vec<(Block, Inst, u32, Option<Vec<Access>>)> = Vec::new();
    let words = |value: Value| {
        function
            .as_constant(value)
            .filter(|bytes| bytes.trailing_zeros() >= 5)
            .and_then(|&bytes| u16::try_from(bytes >> 5).ok())
            .map(u32::from)
    };
    for &block in &cfg.order {
        for &id in &function.blocks[block].insts {
            let inst = &function.insts[id];
            for (index, (object, word)) in inst
                .args
                .iter()
                .enumerate()
                .filter_map(|(index, arg)| Some((index, *addresses.get(arg)?)))
                .collect::<Vec<_>>()
            {
                let count = match (inst.op, index) {
                    (Op::Evm(Opcode::MLoad | Opcode::MStore), 0) => Some(1),
                    (Op::Evm(Opcode::CallDataCopy), 0)
                        if is_past_calldata(function, inst.args[1]) =>
                    {
                        words(inst.args[2])
                    }
                    (Op::Evm(Opcode::Add), 1)
                        if let Some(offset) =
                            words(inst.args[0]).filter(|offset| word + offset <= MAX_WORDS) =>
                    {
                        addresses.insert(inst.result(), (object, word + offset));
                        continue;
                    }
                    _ => None,
                };
                let (_, _, size, found) = &mut objects[object];
                match (count.filter(|count| word + count <= *size), found.as_mut()) {
                    (Some(count), Some(found)) => found.push(Access {
                        block,
                        inst: id,
                        words: (word, word + count),
                    }),
                    _ => *found = None,
                }
            }
            if let Some(size) = size_of(inst).filter(|&size| size <= MAX_WORDS) {
                addresses.insert(inst.result(), (objects.len(), 0));
                objects.push((block, id, size, Some(Vec::new())));
            }
        }
        for &(object, _) in function.blocks[block]
            .terminator
            .uses()
            .filter_map(|value| addresses.get(&value))
        {
            objects[object].3 = None;
        }
    }
    objects
        .into_iter()
        .filter_map(|(block, inst, _, found)| Some((block, inst, found?)))
        .collect()
}

fn is_past_calldata(function: &Function, offset: Value) -> bool {
    function
        .definition(offset)
        .is_some_and(|inst| inst.op == Op::Evm(Opcode::CallDataSize))
}

pub(crate) fn run(body: &mut Body, context: &Context) {
    let function = &mut body.function;
    // The fields would take the stack at every level of the recursion, where the object takes one word.
    if function
        .placed_insts()
        .any(|inst| context.may_recurse(inst.op))
    {
        return;
    }
    let size_of = |inst: &InstData| {
        if let Op::Object(words) = inst.op {
            Some(words)
        } else {
            None
        }
    };
    if !function.placed_insts().any(|inst| size_of(inst).is_some()) {
        return;
    }
    let cfg = Cfg::new(function);
    let zero = function.constant(U256::ZERO);
    let timeline = Timeline::of(&cfg);
    let mut replacements = Replacements::default();
    let mut removed = Vec::new();
    for (home, object, accesses) in accesses(function, &cfg, size_of) {
        for word in 0..MAX_WORDS {
            let of_word = || {
                accesses
                    .iter()
                    .filter(|access| (access.words.0..access.words.1).contains(&word))
            };
            let stored = |function: &Function, access: &Access| match &function.insts[access.inst] {
                InstData {
                    op: Op::Evm(Opcode::MLoad),
                    ..
                } => None,
                InstData {
                    op: Op::Evm(Opcode::MStore),
                    args,
                    ..
                } => Some((access.block, args[1])),
                _ => Some((access.block, zero)),
            };
            let mut updater = Updater::new(
                &cfg,
                &timeline,
                [(home, zero)]
                    .into_iter()
                    .chain(of_word().filter_map(|access| stored(function, access))),
            );
            let mut latest = (home, zero);
            for access in of_word() {
                if let Some(store) = stored(function, access) {
                    latest = store;
                } else {
                    let value = if latest.0 == access.block {
                        latest.1
                    } else {
                        updater.at_start(function, access.block)
                    };
                    replacements.insert(function.insts[access.inst].result(), value);
                }
            }
        }
        removed.extend(accesses.iter().map(|access| access.inst).chain([object]));
        replacements.insert(function.insts[object].result(), zero);
    }
    if !removed.is_empty() {
        removed.sort_unstable();
        for block in function.blocks.iter_mut() {
            block
                .insts
                .retain(|inst| removed.binary_search(inst).is_err());
        }
        replacements.apply(function);
        body.stale = true;
    }
}
