//! Sets the free memory pointer once before the dispatcher, if enough of its targets set it alike.
//!
//! Each target starts by setting the pointer, so that the optimizer knows it there, and drops the
//! store where nothing reads it. The attribute `is_entry_point` promises that memory is untouched until then.

use ferrosol_ir::{Block, FuncId, Function, Inst, Module, Op, Opcode, Spaces, U256, Values};
use oxc_index::IndexVec;

use crate::body::{Body, Context};

const STORE_BYTES: f32 = 5.0;
const STORE_GAS: f32 = 15.0;

/// The store that starts the heap, if it comes before any other use of memory.
fn initial_store(function: &Function) -> Option<Inst> {
    let touches = |op: Op| (op.effects().reads | op.effects().writes).contains(Spaces::MEMORY);
    let first = *function.blocks[Block::ENTRY]
        .insts
        .iter()
        .find(|&&inst| touches(function.insts[inst].op))?;
    let data = &function.insts[first];
    let starts_heap = data.op == Op::Evm(Opcode::MStore)
        && function.as_constant(data.args[0]) == Some(&U256::from(Op::FREE_POINTER))
        && function.definition(data.args[1])?.op == Op::HeapStart(0);
    starts_heap.then_some(first)
}

pub(crate) fn run(bodies: &mut IndexVec<FuncId, Body>, context: &Context) {
    let entry = &bodies[Module::ENTRY].function;
    let targets: Vec<FuncId> = entry
        .callees()
        .filter(|&callee| bodies[callee].function.attributes.is_entry_point)
        .collect();
    let setting: Vec<(FuncId, Inst)> = targets
        .iter()
        .filter_map(|&id| Some((id, initial_store(&bodies[id].function)?)))
        .collect();
    let idle_share = 1.0 - setting.len() as f32 / targets.len().max(1) as f32;
    if context.model.for_dispatch().price(
        STORE_BYTES * (1.0 - setting.len() as f32),
        STORE_GAS,
        idle_share,
    ) >= 0.0
    {
        return;
    }
    for (id, store) in setting {
        bodies[id].function.blocks[Block::ENTRY]
            .insts
            .retain(|&inst| inst != store);
    }
    let entry = &mut bodies[Module::ENTRY].function;
    let origin = entry.blocks[Block::ENTRY].origin;
    let start = entry.add_inst(Op::HeapStart(0), Values::new(), 1, origin);
    let args = [
        entry.constant(U256::from(Op::FREE_POINTER)),
        entry.insts[start].result(),
    ];
    let store = entry.add_inst(Opcode::MStore.into(), Values::from_slice(&args), 0, origin);
    entry.blocks[Block::ENTRY]
        .insts
        .splice(0..0, [start, store]);
}
