//! Passes the slot of a mapping's entry to a callee that would hash the key again. Once the slot of
//! an outer mapping is a parameter, that of an inner one can follow.
//!
//! A hash depends only on its operands and cannot fail, so it has the same value in the caller. Its
//! one effect is to overwrite scratch memory. So a caller that does not have the slot computes it
//! only if scratch memory is dead at the call, and the callee may overwrite it anyway.

use ferrosol_ir::tuning::passes::expand::{HASH_BYTES, HASH_GAS};
use ferrosol_ir::tuning::passes::pass_slots::MAX_PARAMETERS;
use ferrosol_ir::{Block, Cfg, Dominators, FuncId, Function, Inst, Op, U256, Value, Values};
use oxc_index::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Call, argument_for, argument_price};
use crate::analysis::memory::MemoryRegion;
use crate::analysis::{Replacements, live_memory};
use crate::body::{AnalyzedBody, Bodies, PassContext};
use crate::passes::edit::{create_inst, is_slot_hash, remove_insts};

/// An operand of a hash. A constant is given by its word, because each function has its own value
/// for it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Operand {
    Constant(U256),
    Value(Value),
}

impl Operand {
    fn of(function: &Function, value: Value) -> Operand {
        match function.as_constant(value) {
            Some(&word) => Operand::Constant(word),
            None => Operand::Value(value),
        }
    }
}

/// A slot hash, in terms of the values of one function.
#[derive(Clone, PartialEq, Eq, Hash)]
struct SlotHash {
    op: Op,
    operands: SmallVec<[Operand; 2]>,
}

impl SlotHash {
    fn new(function: &Function, op: Op, args: &[Value]) -> SlotHash {
        let operands = args.iter().map(|&arg| Operand::of(function, arg));
        SlotHash {
            op,
            operands: operands.collect(),
        }
    }

    /// The same hash in terms of a caller, if all its operands are constants or parameters.
    fn at_call(&self, callee: &Function, caller: &Function, call: Inst) -> Option<SlotHash> {
        let mut translated = self.clone();
        for operand in &mut translated.operands {
            if let Operand::Value(value) = *operand {
                *operand = Operand::of(caller, argument_for(value, callee, caller, call)?);
            }
        }
        Some(translated)
    }
}

/// A value that holds the result of a hash.
struct Slot {
    value: Value,
    block: Block,
    /// The first position in that block at which it can be used.
    position: usize,
}

/// What is known about a function that makes calls.
struct CallerInfo {
    dominators: Dominators,
    frequencies: IndexVec<Block, f32>,
    /// The positions that the instructions had in their blocks before the pass.
    positions: IndexVec<Inst, usize>,
    slots: FxHashMap<SlotHash, Vec<Slot>>,
    /// The calls before which scratch memory may be overwritten.
    calls_with_dead_scratch: FxHashSet<Inst>,
}

impl CallerInfo {
    /// `given` has the hashes that the function gets as parameters.
    fn new(
        body: &AnalyzedBody,
        given: Vec<(SlotHash, Value)>,
        context: &PassContext,
    ) -> CallerInfo {
        let function = &body.function;
        let cfg = Cfg::new(function);
        let mut info = CallerInfo {
            dominators: Dominators::new(&cfg),
            frequencies: context.block_frequencies(function),
            positions: index_vec![0; function.insts.len()],
            slots: FxHashMap::default(),
            calls_with_dead_scratch: FxHashSet::default(),
        };
        for (hash, parameter) in given {
            info.add_slot(hash, parameter, Block::ENTRY, 0);
        }
        for &block in &cfg.reverse_postorder {
            for (position, &inst) in function.blocks[block].insts.iter().enumerate() {
                info.positions[inst] = position;
                let data = &function.insts[inst];
                if is_slot_hash(data.op) {
                    let hash = SlotHash::new(function, data.op, &data.args);
                    info.add_slot(hash, data.result(), block, position);
                }
            }
        }
        let scratch = MemoryRegion::scratch().area;
        for (call, live) in live_memory::live_before_calls(body, &cfg, context) {
            if !live.intersects(scratch) {
                info.calls_with_dead_scratch.insert(call);
            }
        }
        info
    }

    fn add_slot(&mut self, hash: SlotHash, value: Value, block: Block, position: usize) {
        self.slots.entry(hash).or_default().push(Slot {
            value,
            block,
            position,
        });
    }

    /// A value that holds a hash on every path to a call.
    fn available(&self, hash: &SlotHash, call: Call) -> Option<Value> {
        let mut slots = self.slots.get(hash)?.iter();
        let slot = slots.find(|slot| {
            self.dominators.dominates(slot.block, call.block)
                && (slot.block != call.block || slot.position <= self.positions[call.inst])
        })?;
        Some(slot.value)
    }
}

pub(super) struct HashPromoter<'a> {
    /// The hashes that each function has got as parameters.
    promoted: FxHashMap<FuncId, Vec<(SlotHash, Value)>>,
    /// Filled on demand, once a function has all its parameters.
    callers: FxHashMap<FuncId, CallerInfo>,
    context: &'a PassContext<'a>,
}

impl<'a> HashPromoter<'a> {
    pub(super) fn new(context: &'a PassContext<'a>) -> HashPromoter<'a> {
        HashPromoter {
            promoted: FxHashMap::default(),
            callers: FxHashMap::default(),
            context,
        }
    }

    /// Turns hashes of a function into parameters.
    pub(super) fn promote_all(&mut self, id: FuncId, calls: &[Call], bodies: &mut Bodies) {
        let function = &bodies[id].function;
        let is_input = |&arg: &Value| function.definition(arg).is_none();
        if !function
            .placed_insts()
            .any(|inst| is_slot_hash(inst.op) && inst.args.iter().all(is_input))
        {
            return;
        }

        let shares = self.context.block_frequencies(function);
        let mut replacements = Replacements::default();
        let mut promoted: Vec<(SlotHash, Value)> = Vec::new();
        let mut removed = Vec::new();
        for block in Cfg::new(function).reverse_postorder {
            for inst in bodies[id].function.blocks[block].insts.clone() {
                let function = &bodies[id].function;
                let data = &function.insts[inst];
                if !is_slot_hash(data.op) {
                    continue;
                }
                let result = data.result();
                let args = data.args.iter().map(|&arg| replacements.resolve(arg));
                let hash = SlotHash::new(function, data.op, &args.collect::<Values>());

                let earlier = promoted.iter().find(|(other, _)| *other == hash);
                let parameter = if let Some(&(_, parameter)) = earlier {
                    parameter
                } else if self.is_worth_promoting(id, calls, &hash, shares[block], bodies) {
                    let parameter = self.promote(id, calls, &hash, bodies);
                    promoted.push((hash, parameter));
                    parameter
                } else {
                    continue;
                };
                replacements.insert(result, parameter);
                removed.push(inst);
            }
        }
        remove_insts(&mut bodies[id].function, removed);
        replacements.apply(&mut bodies[id].function);
        self.promoted.insert(id, promoted);
    }

    /// Whether every caller can pass a hash that runs `share` times in a call, and that is cheaper.
    fn is_worth_promoting(
        &mut self,
        id: FuncId,
        calls: &[Call],
        hash: &SlotHash,
        share: f32,
        bodies: &Bodies,
    ) -> bool {
        let callee = &bodies[id].function;
        let is_constant = |operand: &Operand| matches!(operand, Operand::Constant(_));
        if callee.parameters().len() >= MAX_PARAMETERS || hash.operands.iter().all(is_constant) {
            return false;
        }
        let context = self.context;
        let written = context.summaries[id].mod_ref.written.memory;
        let overwrites_scratch = written.contains(MemoryRegion::scratch().area);

        let mut gain = context
            .model
            .price(HASH_BYTES, HASH_GAS, share * callee.frequency);
        for &call in calls {
            let caller = &bodies[call.caller];
            let Some(hash) = hash.at_call(callee, &caller.function, call.inst) else {
                return false;
            };
            let info = self.callers.entry(call.caller).or_insert_with(|| {
                let given = self.promoted.remove(&call.caller).unwrap_or_default();
                CallerInfo::new(caller, given, context)
            });
            let frequency = caller.function.frequency * info.frequencies[call.block];
            if info.available(&hash, call).is_some() {
                continue;
            }
            if !overwrites_scratch || !info.calls_with_dead_scratch.contains(&call.inst) {
                return false;
            }
            gain -= context.model.price(HASH_BYTES, HASH_GAS, frequency);
        }
        gain > argument_price(callee, calls, context)
    }

    /// Adds a parameter for a hash, and an argument to every call. Returns the parameter.
    fn promote(
        &mut self,
        id: FuncId,
        calls: &[Call],
        hash: &SlotHash,
        bodies: &mut Bodies,
    ) -> Value {
        for &call in calls {
            let hash = hash
                .at_call(
                    &bodies[id].function,
                    &bodies[call.caller].function,
                    call.inst,
                )
                .expect("the operands are parameters");
            let caller = &mut bodies[call.caller];
            let slot = match self.callers[&call.caller].available(&hash, call) {
                Some(slot) => slot,
                None => {
                    // The caller may need the same slot again after the call.
                    caller.is_stale = true;
                    insert_hash(&mut caller.function, &hash, call)
                }
            };
            caller.function.insts[call.inst].args.push(slot);
        }
        bodies[id].function.add_parameter(Block::ENTRY)
    }
}

/// Computes a hash just before a call, and returns its result.
fn insert_hash(function: &mut Function, hash: &SlotHash, call: Call) -> Value {
    let mut args = Values::new();
    for &operand in &hash.operands {
        args.push(match operand {
            Operand::Constant(word) => function.constant(word),
            Operand::Value(value) => value,
        });
    }
    let origin = function.insts[call.inst].origin;
    let inst = create_inst(function, hash.op, &args, origin);
    let insts = &mut function.blocks[call.block].insts;
    let position = insts.iter().position(|&other| other == call.inst);
    insts.insert(position.expect("the call is in its block"), inst);
    function.insts[inst].result()
}
