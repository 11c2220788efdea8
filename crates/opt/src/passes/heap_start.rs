//! Sets the free memory pointer once before the dispatcher, if enough entry points set it in the
//! same way. Users know the pass as `heap-start`.
//!
//! Each entry point starts by setting the pointer. So the optimizer knows its value there, and can
//! remove the store where nothing reads it. Sharing the stores that are left saves bytes, but costs
//! gas in the entry points that need none. It is sound because the attribute `is_entry_point`
//! promises that memory is untouched until the function is called.
//!
//! A store that stays moves down past the checks of the arguments. The back end can then join the
//! first of those with the dispatcher's comparison.

use ferrosol_ir::tuning::passes::heap_start::{STORE_BYTES, STORE_GAS};
use ferrosol_ir::{Block, Failure, FuncId, Function, Inst, Module, Op, Opcode, Spaces, U256};
use indexmap::IndexSet;

use super::edit::create_inst;
use crate::body::{Bodies, PassContext};

/// Moves the entry points' initial stores into the object's entry, if that is profitable.
pub(crate) fn run(bodies: &mut Bodies, context: &PassContext) {
    let entry_points: IndexSet<FuncId> = bodies[Module::ENTRY]
        .function
        .callees()
        .filter(|&callee| bodies[callee].function.attributes.is_entry_point)
        .collect();
    let mut stores: Vec<(FuncId, Inst)> = Vec::new();
    let mut frequency_without_store = 0.0;
    for id in entry_points {
        let function = &mut bodies[id].function;
        delay_initial_store(function);
        match find_initial_store(function) {
            Some(store) => stores.push((id, store)),
            None => frequency_without_store += function.frequency,
        }
    }

    let added_bytes = STORE_BYTES * (1.0 - stores.len() as f32);
    let model = context.model;
    if model.price(added_bytes, STORE_GAS, frequency_without_store) >= 0.0 {
        return;
    }

    for (id, store) in stores {
        bodies[id].function.blocks[Block::ENTRY]
            .insts
            .retain(|&inst| inst != store);
    }
    insert_initial_store(&mut bodies[Module::ENTRY].function);
}

/// If a function's first effect is to set the free memory pointer, moves that past the guards which
/// follow it and revert without data. Those do not read memory.
fn delay_initial_store(function: &mut Function) {
    let insts = &function.blocks[Block::ENTRY].insts;
    let is_pure = |inst: Inst| function.insts[inst].op.effects().is_pure();
    let Some(first) = insts.iter().position(|&inst| !is_pure(inst)) else {
        return;
    };
    if !sets_free_pointer(function, insts[first]) {
        return;
    }
    let mut last_guard = first;
    for (index, &inst) in insts.iter().enumerate().skip(first + 1) {
        if function.insts[inst].op == Op::Guard(Failure::Empty) {
            last_guard = index;
        } else if !is_pure(inst) {
            break;
        }
    }
    function.blocks[Block::ENTRY].insts[first..=last_guard].rotate_left(1);
}

fn sets_free_pointer(function: &Function, inst: Inst) -> bool {
    let data = &function.insts[inst];
    data.op == Op::Evm(Opcode::MStore)
        && function.as_constant(data.args[0]) == Some(&U256::from(Op::FREE_POINTER))
}

/// The store that points the free memory pointer at the start of the heap, if it comes before any
/// other use of memory.
fn find_initial_store(function: &Function) -> Option<Inst> {
    let first = *function.blocks[Block::ENTRY].insts.iter().find(|&&inst| {
        let effects = function.insts[inst].op.effects();
        (effects.reads | effects.writes).contains(Spaces::MEMORY)
    })?;
    let starts_heap = sets_free_pointer(function, first)
        && function.definition(function.insts[first].args[1])?.op == Op::HeapStart(0);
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
