//! Scalar replacement of aggregates (SROA): keeps each word of an object in an SSA value, so that
//! the object needs no memory. Users know the pass as `split-objects`.
//!
//! # Algorithm
//!
//! 1. One walk in reverse postorder follows the address of each [`Op::Object`] through additions of
//!    whole words, and collects the loads and stores through it. Any other use of such an address
//!    rules the object out, and so does an access past its end.
//! 2. Each word of a remaining object is treated as a variable. A store defines it, and a load is
//!    replaced by the definition that reaches it, with block parameters where paths meet.
//!
//! This is sound because only an object's own address leads to it, and step 1 has seen every use of
//! that address. A word that is read before it is written may have any content, so zero will do.
//!
//! # Example
//!
//! ```text
//! before                     after
//!   p = object.2               branch c, then, join(a)
//!   q = add 32, p            then:
//!   mstore q, a                jump join(b)
//!   branch c, then, join     join(x):
//! then:                        ret x
//!   mstore q, b
//!   jump join
//! join:
//!   x = mload q
//!   ret x
//! ```
//!
//! The addition for `q` is not shown afterwards: it is left for dead code elimination.

use std::ops::Range;

use ferrosol_ir::tuning::passes::sroa::MAX_OBJECT_WORDS;
use ferrosol_ir::{Block, Cfg, Function, Inst, InstData, Op, Opcode, Timeline, U256, Value};
use rustc_hash::FxHashMap;

use super::edit::remove_insts;
use crate::analysis::Replacements;
use crate::analysis::memory::as_word_count;
use crate::analysis::ssa::SsaUpdater;
use crate::body::{AnalyzedBody, PassContext};

/// Splits every object of the function that can be split.
pub(crate) fn run(body: &mut AnalyzedBody, context: &PassContext) {
    let function = &mut body.function;
    // At every level of a recursion, the fields would take a word of the stack each. The address
    // takes only one.
    if function
        .placed_insts()
        .any(|inst| context.may_recurse(inst.op))
    {
        return;
    }
    if !function
        .placed_insts()
        .any(|inst| object_words(inst).is_some())
    {
        return;
    }

    let cfg = Cfg::new(function);
    let mut splitter = ObjectSplitter {
        cfg: &cfg,
        timeline: Timeline::of(&cfg),
        zero: function.constant(U256::ZERO),
        replacements: Replacements::default(),
    };
    let mut removed = Vec::new();
    for object in find_splittable_objects(function, &cfg, object_words) {
        for word in 0..MAX_OBJECT_WORDS {
            splitter.promote_word(function, &object, word);
        }
        removed.extend(object.accesses.iter().map(|access| access.inst));
        removed.push(object.definition);
        // Only dead additions still use the address, so any value can stand in for it.
        let address = function.insts[object.definition].result();
        splitter.replacements.insert(address, splitter.zero);
    }

    if !removed.is_empty() {
        remove_insts(function, removed);
        splitter.replacements.apply(function);
        body.is_stale = true;
    }
}

fn object_words(inst: &InstData) -> Option<u32> {
    match inst.op {
        Op::Object(words) => Some(words),
        _ => None,
    }
}

/// An object that may be split, with the accesses to it.
pub(super) struct ObjectUses {
    /// The instruction that gives the object's address.
    pub definition: Inst,
    /// The block of that instruction.
    block: Block,
    /// In words.
    size: u32,
    /// In reverse postorder.
    accesses: Vec<FieldAccess>,
    /// Whether the address has a use that is not one of the accesses.
    has_other_use: bool,
}

/// A load, a store or a zero fill of whole words of an object.
struct FieldAccess {
    block: Block,
    inst: Inst,
    words: Range<u32>,
}

/// The address of one word of an object.
#[derive(Clone, Copy)]
struct FieldAddress {
    /// An index into the list of objects.
    object: usize,
    word: u32,
}

/// What an instruction does with an operand that is the address of a field.
enum AddressUse {
    /// It loads or stores so many words.
    Access {
        word_count: u32,
    },
    /// Its result is the address so many words further on.
    Offset {
        word_count: u32,
    },
    Other,
}

/// Finds the objects whose addresses are used only to load and store their words.
///
/// `size_of` tells which instructions define an object, and of how many words. The inliner passes
/// calls off as such definitions, to learn what could be split after inlining.
pub(super) fn find_splittable_objects(
    function: &Function,
    cfg: &Cfg,
    size_of: impl Fn(&InstData) -> Option<u32>,
) -> Vec<ObjectUses> {
    let mut addresses: FxHashMap<Value, FieldAddress> = FxHashMap::default();
    let mut objects: Vec<ObjectUses> = Vec::new();
    for &block in &cfg.reverse_postorder {
        for &inst in &function.blocks[block].insts {
            let data = &function.insts[inst];
            // A definition comes before its uses, so every address among the operands is known.
            for (position, arg) in data.args.iter().enumerate() {
                let Some(&address) = addresses.get(arg) else {
                    continue;
                };
                let object = &mut objects[address.object];
                let word = address.word;
                match classify_use(function, data, position) {
                    AddressUse::Access { word_count } if word + word_count <= object.size => {
                        let words = word..word + word_count;
                        object.accesses.push(FieldAccess { block, inst, words });
                    }
                    AddressUse::Offset { word_count } if word + word_count <= MAX_OBJECT_WORDS => {
                        let word = word + word_count;
                        addresses.insert(data.result(), FieldAddress { word, ..address });
                    }
                    _ => object.has_other_use = true,
                }
            }

            if let Some(size) = size_of(data)
                && size <= MAX_OBJECT_WORDS
            {
                addresses.insert(
                    data.result(),
                    FieldAddress {
                        object: objects.len(),
                        word: 0,
                    },
                );
                objects.push(ObjectUses {
                    definition: inst,
                    block,
                    size,
                    accesses: Vec::new(),
                    has_other_use: false,
                });
            }
        }

        // An address that is returned or passed along an edge cannot be followed any further.
        for value in function.blocks[block].terminator.uses() {
            if let Some(address) = addresses.get(&value) {
                objects[address.object].has_other_use = true;
            }
        }
    }
    objects.retain(|object| !object.has_other_use);
    objects
}

/// Classifies the use of an address as the operand of `inst` at `position`.
fn classify_use(function: &Function, inst: &InstData, position: usize) -> AddressUse {
    match (inst.op, position) {
        (Op::Evm(Opcode::MLoad | Opcode::MStore), 0) => AddressUse::Access { word_count: 1 },
        (_, 0)
            if is_zero_fill(function, inst)
                && let Some(word_count) = as_word_count(function, inst.args[2]) =>
        {
            AddressUse::Access { word_count }
        }
        (Op::Evm(Opcode::Add), 1)
            if let Some(word_count) = as_word_count(function, inst.args[0]) =>
        {
            AddressUse::Offset { word_count }
        }
        _ => AddressUse::Other,
    }
}

/// Whether an instruction copies from the end of the calldata, and so fills memory with zeros.
pub(super) fn is_zero_fill(function: &Function, inst: &InstData) -> bool {
    inst.op == Op::Evm(Opcode::CallDataCopy)
        && function
            .definition(inst.args[1])
            .is_some_and(|source| source.op == Op::Evm(Opcode::CallDataSize))
}

/// Builds the SSA form of the words of objects.
struct ObjectSplitter<'c> {
    cfg: &'c Cfg,
    timeline: Timeline,
    /// The constant zero.
    zero: Value,
    /// Maps the result of each load to the value that it would read.
    replacements: Replacements,
}

impl ObjectSplitter<'_> {
    /// Replaces the loads of one word of an object by the values that are stored there.
    fn promote_word(&mut self, function: &mut Function, object: &ObjectUses, word: u32) {
        let accesses = object
            .accesses
            .iter()
            .filter(|access| access.words.contains(&word));
        let stores = accesses.clone().filter_map(|access| {
            let value = self.stored_value(function, access)?;
            Some((access.block, value))
        });
        let definitions = std::iter::once((object.block, self.zero)).chain(stores);
        let mut updater = SsaUpdater::new(self.cfg, &self.timeline, definitions);

        // The updater knows only the ends of blocks, so stores within a block are tracked here.
        let mut latest_block = object.block;
        let mut latest_value = self.zero;
        for access in accesses {
            if let Some(value) = self.stored_value(function, access) {
                latest_block = access.block;
                latest_value = value;
                continue;
            }
            let loaded = if latest_block == access.block {
                latest_value
            } else {
                updater.value_at_start(function, access.block)
            };
            self.replacements
                .insert(function.insts[access.inst].result(), loaded);
        }
    }

    /// The value that an access writes to each of its words, or `None` for a load.
    fn stored_value(&self, function: &Function, access: &FieldAccess) -> Option<Value> {
        let inst = &function.insts[access.inst];
        match inst.op {
            Op::Evm(Opcode::MLoad) => None,
            Op::Evm(Opcode::MStore) => Some(inst.args[1]),
            _ => Some(self.zero),
        }
    }
}
