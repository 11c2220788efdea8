//! Sets the free memory pointer once before the dispatcher, if enough entry points set it in the
//! same way. Users know the pass as `heap-start`.
//!
//! Each entry point starts by setting the pointer. So the optimizer knows its value there, and can
//! remove the store where nothing reads it. Sharing the stores that are left saves bytes, but costs
//! gas in the entry points that need none. It is sound because the attribute `is_entry_point`
//! promises that memory is untouched until the function is called.

use ferrosol_ir::tuning::passes::heap_start::{STORE_BYTES, STORE_GAS};
use ferrosol_ir::{Block, FuncId, Function, Inst, Module, Op, Opcode, Spaces, U256};

use super::edit::create_inst;
use crate::body::{Bodies, PassContext};

/// Moves the entry points' initial stores into the object's entry, if that is profitable.
pub(crate) fn run(bodies: &mut Bodies, context: &PassContext) {
    let mut entry_point_count: usize = 0;
    let mut stores: Vec<(FuncId, Inst)> = Vec::new();
    for callee in bodies[Module::ENTRY].function.callees() {
        let function = &bodies[callee].function;
        if !function.attributes.is_entry_point {
            continue;
        }
        entry_point_count += 1;
        if let Some(store) = find_initial_store(function) {
            stores.push((callee, store));
        }
    }

    let share_without_store = 1.0 - stores.len() as f32 / entry_point_count.max(1) as f32;
    let added_bytes = STORE_BYTES * (1.0 - stores.len() as f32);
    if context
        .model
        .for_dispatch()
        .price(added_bytes, STORE_GAS, share_without_store)
        >= 0.0
    {
        return;
    }

    for (id, store) in stores {
        bodies[id].function.blocks[Block::ENTRY]
            .insts
            .retain(|&inst| inst != store);
    }
    insert_initial_store(&mut bodies[Module::ENTRY].function);
}

/// The store that points the free memory pointer at the start of the heap, if it comes before any
/// other use of memory.
fn find_initial_store(function: &Function) -> Option<Inst> {
    let first = *function.blocks[Block::ENTRY].insts.iter().find(|&&inst| {
        let effects = function.insts[inst].op.effects();
        (effects.reads | effects.writes).contains(Spaces::MEMORY)
    })?;
    let data = &function.insts[first];
    let starts_heap = data.op == Op::Evm(Opcode::MStore)
        && function.as_constant(data.args[0]) == Some(&U256::from(Op::FREE_POINTER))
        && function.definition(data.args[1])?.op == Op::HeapStart(0);
    starts_heap.then_some(first)
}

fn insert_initial_store(function: &mut Function) {
    let origin = function.blocks[Block::ENTRY].origin;
    let heap_start = create_inst(function, Op::HeapStart(0), &[], origin);
    let address = function.constant(U256::from(Op::FREE_POINTER));
    let args = [address, function.insts[heap_start].result()];
    let store = create_inst(function, Opcode::MStore, &args, origin);
    function.blocks[Block::ENTRY]
        .insts
        .splice(0..0, [heap_start, store]);
}
