//! Estimates how often each external function is called, where there is no profile.
//!
//! Three kinds of evidence count. A function that changes no state is mostly called off the chain,
//! where gas is free. One that only the owner may call is rare. And the token standards have a few
//! functions that make up most of a token's calls.
//!
//! The estimate only steers where bytes are spent, so a wrong one costs gas or size and nothing else.

use ferrosol_ir::tuning::passes::call_mix as tuning;
use ferrosol_ir::{
    Block, FuncId, Function, Module, Op, Opcode, ProfileCounts, Spaces, Terminator, U256, Value,
};

use crate::body::{Bodies, FunctionSummaries};

/// The selectors of the standard functions that are called most often.
const COMMON_SELECTORS: [u32; 6] = [
    0xa905_9cbb, // transfer(address,uint256)
    0x23b8_72dd, // transferFrom(address,address,uint256)
    0x095e_a7b3, // approve(address,uint256)
    0x70a0_8231, // balanceOf(address)
    0x4284_2e0e, // safeTransferFrom(address,address,uint256)
    0xf242_432a, // safeTransferFrom(address,address,uint256,uint256,bytes)
];

/// Returns the relative number of calls to each selector, if the object has a dispatcher.
pub(crate) fn estimate(bodies: &Bodies, summaries: &FunctionSummaries) -> Option<ProfileCounts> {
    let dispatcher = &bodies[Module::ENTRY].function;
    let mut counts = ProfileCounts::default();
    let mut has_entry_point = false;
    for block in &dispatcher.blocks {
        let Terminator::Switch { cases, edges, .. } = &block.terminator else {
            continue;
        };
        for (&selector, edge) in cases.iter().zip(edges) {
            let entry_point = first_callee(dispatcher, edge.target)
                .filter(|&id| bodies[id].function.attributes.is_entry_point);
            has_entry_point |= entry_point.is_some();
            let weight = entry_point.map_or(1.0, |id| weight_of(bodies, summaries, selector, id));
            counts.selectors.insert(selector, weight);
        }
    }
    counts.unmatched = tuning::READ_ONLY_WEIGHT;
    has_entry_point.then_some(counts)
}

fn weight_of(bodies: &Bodies, summaries: &FunctionSummaries, selector: U256, id: FuncId) -> f32 {
    let writes = summaries[id].effects.writes;
    if COMMON_SELECTORS.map(U256::from).contains(&selector) {
        tuning::COMMON_WEIGHT
    } else if !writes.intersects(Spaces::STORAGE | Spaces::TRANSIENT) {
        tuning::READ_ONLY_WEIGHT
    } else if checks_owner(bodies, id, tuning::MAX_OWNER_CHECK_DEPTH) {
        tuning::OWNER_ONLY_WEIGHT
    } else {
        1.0
    }
}

fn first_callee(function: &Function, block: Block) -> Option<FuncId> {
    function.block_insts(block).find_map(|inst| match inst.op {
        Op::Call(callee) => Some(callee),
        _ => None,
    })
}

/// Whether a function starts by comparing its caller with an address in a fixed slot of storage.
fn checks_owner(bodies: &Bodies, id: FuncId, depth_left: u32) -> bool {
    let function = &bodies[id].function;
    function
        .block_insts(Block::ENTRY)
        .any(|inst| match (inst.op, &inst.args[..]) {
            (Op::Call(callee), _) => depth_left > 0 && checks_owner(bodies, callee, depth_left - 1),
            (Op::Evm(Opcode::Eq), &[a, b]) => {
                (is_caller(function, a) && is_state_variable(function, b))
                    || (is_caller(function, b) && is_state_variable(function, a))
            }
            _ => false,
        })
}

fn is_caller(function: &Function, value: Value) -> bool {
    function
        .definition(value)
        .is_some_and(|inst| inst.op == Op::Evm(Opcode::Caller))
}

/// Whether a value is loaded from a constant slot, or is a packed member of such a word.
fn is_state_variable(function: &Function, mut value: Value) -> bool {
    while let Some(inst) = function.definition(value) {
        match (inst.op, &inst.args[..]) {
            (Op::Evm(Opcode::SLoad), &[slot]) => return function.is_constant(slot),
            (Op::Evm(Opcode::And | Opcode::Shr), &[a, b]) if function.is_constant(a) => value = b,
            (Op::Evm(Opcode::And), &[a, b]) if function.is_constant(b) => value = a,
            _ => break,
        }
    }
    false
}
