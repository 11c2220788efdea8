//! Passes the content of a slot to a callee that would load it again.
//!
//! A load qualifies if its slot is a constant or a constant offset from a parameter, if nothing can
//! have changed the slot since the function's start, and if the content is available at every call.
//! Both questions are answered by [`AvailableLoads`], and so by the rules that `simplify` follows
//! within a function. No load is ever added.

use ferrosol_ir::tuning::passes::pass_slots::{LOAD_BYTES, LOAD_GAS, MAX_PARAMETERS};
use ferrosol_ir::tuning::passes::simplify::MAX_AVAILABLE_LOADS;
use ferrosol_ir::{Block, Cfg, FuncId, Function, Inst, Op, Opcode, Value, ValueDef};
use indexmap::IndexMap;
use oxc_index::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use super::{Call, argument_for, argument_price};
use crate::analysis::Replacements;
use crate::analysis::storage::SlotAddress;
use crate::body::{Bodies, PassContext};
use crate::passes::edit::remove_insts;
use crate::passes::simplify::AvailableLoads;

/// Slots of storage, each with the value that it holds.
type Contents = Vec<(Value, Value)>;

pub(super) struct LoadPromoter<'a> {
    /// The contents that each function has got as parameters.
    promoted: FxHashMap<FuncId, Contents>,
    /// What is known at each call. Filled on demand, once the caller has all its parameters.
    at_calls: FxHashMap<FuncId, FxHashMap<Inst, Contents>>,
    context: &'a PassContext<'a>,
}

impl<'a> LoadPromoter<'a> {
    pub(super) fn new(context: &'a PassContext<'a>) -> LoadPromoter<'a> {
        LoadPromoter {
            promoted: FxHashMap::default(),
            at_calls: FxHashMap::default(),
            context,
        }
    }

    /// Turns loads of a function into parameters.
    pub(super) fn promote_all(&mut self, id: FuncId, calls: &[Call], bodies: &mut Bodies) {
        let context = self.context;
        let mut replacements = Replacements::default();
        let mut removed = Vec::new();
        for (slot, loads) in initial_loads(&bodies[id].function, context) {
            let callee = &bodies[id].function;
            if callee.parameters().len() >= MAX_PARAMETERS {
                break;
            }
            let content_at = |&call: &Call| self.content_at(call, slot, callee, bodies);
            let Some(contents) = calls.iter().map(content_at).collect::<Option<Vec<_>>>() else {
                continue;
            };
            let shares = context.block_frequencies(callee);
            let price_of = |&(block, _): &(Block, Inst)| {
                let frequency = shares[block] * callee.frequency;
                context.model.price(LOAD_BYTES, LOAD_GAS, frequency)
            };
            if loads.iter().map(price_of).sum::<f32>() <= argument_price(callee, calls, context) {
                continue;
            }

            for (call, content) in calls.iter().zip(contents) {
                let caller = &mut bodies[call.caller].function;
                caller.insts[call.inst].args.push(content);
            }
            let callee = &mut bodies[id].function;
            let parameter = callee.add_parameter(Block::ENTRY);
            self.promoted.entry(id).or_default().push((slot, parameter));
            for (_, load) in loads {
                replacements.insert(callee.insts[load].result(), parameter);
                removed.push(load);
            }
        }
        remove_insts(&mut bodies[id].function, removed);
        replacements.apply(&mut bodies[id].function);
    }

    /// The value of a caller that a slot of its callee holds at the call.
    fn content_at(
        &mut self,
        call: Call,
        slot: Value,
        callee: &Function,
        bodies: &Bodies,
    ) -> Option<Value> {
        let caller = &bodies[call.caller].function;
        let mut wanted = SlotAddress::of(callee, slot);
        if let Some(parameter) = wanted.base {
            let argument = argument_for(parameter, callee, caller, call.inst)?;
            wanted = SlotAddress::of(caller, argument).plus(wanted.offset);
        }

        let at_calls = self.at_calls.entry(call.caller).or_insert_with(|| {
            let given = self.promoted.remove(&call.caller).unwrap_or_default();
            let mut at_calls = FxHashMap::default();
            walk(caller, &given, self.context, |_, inst, available| {
                if let Op::Call(_) = caller.insts[inst].op {
                    at_calls.insert(inst, available.results_of(Opcode::SLoad).collect());
                }
            });
            at_calls
        });
        let mut contents = at_calls[&call.inst].iter();
        let &(_, content) = contents.find(|&&(slot, _)| SlotAddress::of(caller, slot) == wanted)?;
        Some(content)
    }
}

/// For each slot that a caller could name, the loads that read what it held at the function's start.
fn initial_loads(
    function: &Function,
    context: &PassContext,
) -> IndexMap<Value, Vec<(Block, Inst)>> {
    // This value does not exist, so no store can be mistaken for it.
    let initial = function.values.next_idx();
    let is_parameter = |base: Value| function.values[base] == ValueDef::Parameter(Block::ENTRY);
    let mut given = Contents::new();
    for inst in function.placed_insts() {
        if inst.op == Op::Evm(Opcode::SLoad)
            && SlotAddress::of(function, inst.args[0])
                .base
                .is_none_or(is_parameter)
        {
            given.push((inst.args[0], initial));
        }
    }
    // The loads that the walk meets need room too.
    given.truncate(MAX_AVAILABLE_LOADS / 2);

    let mut loads: IndexMap<Value, Vec<(Block, Inst)>> = IndexMap::new();
    if given.is_empty() {
        return loads;
    }
    walk(function, &given, context, |block, inst, available| {
        let data = &function.insts[inst];
        if data.op == Op::Evm(Opcode::SLoad)
            && available.result_of(Opcode::SLoad, Some(data.args[0])) == Some(initial)
        {
            loads.entry(data.args[0]).or_default().push((block, inst));
        }
    });
    loads
}

/// Shows `visit` what is known of storage before each instruction, if `given` holds at the start.
fn walk(
    function: &Function,
    given: &Contents,
    context: &PassContext,
    mut visit: impl FnMut(Block, Inst, &AvailableLoads),
) {
    let cfg = Cfg::new(function);
    let mut at_end: IndexVec<Block, AvailableLoads> =
        index_vec![AvailableLoads::default(); function.blocks.len()];
    for &block in &cfg.reverse_postorder {
        let mut available = AvailableLoads::default();
        // The source of a back edge has not been visited yet, so nothing is known there.
        if let Some((&first, others)) = cfg.predecessors(block).split_first() {
            available = at_end[first].clone();
            for &other in others {
                available.intersect(&at_end[other]);
            }
        } else {
            for &(slot, content) in given {
                available.set_result(Opcode::SLoad, Some(slot), content);
            }
        }

        for &inst in &function.blocks[block].insts {
            visit(block, inst, &available);
            let data = &function.insts[inst];
            available.invalidate(function, context, data.op, &data.args, |_| false);
            let content = match data.op {
                Op::Evm(Opcode::SLoad) => data.result(),
                Op::Evm(Opcode::SStore) => data.args[1],
                _ => continue,
            };
            let slot = Some(data.args[0]);
            if available.result_of(Opcode::SLoad, slot).is_none() {
                available.set_result(Opcode::SLoad, slot, content);
            }
        }
        at_end[block] = available;
    }
}
