//! Moves the dispatcher's check for Ether into the entry points, if that is profitable. Users know
//! the pass as `ether-check`.
//!
//! A contract without payable functions checks once, before it looks at the selector. That is the
//! least code, but it takes a jump of its own. Most entry points start with a guard on their
//! arguments that fails in the same way, and `join-guards` can add the check to that.
//!
//! Ensures: every path from the dispatcher meets a copy of the check, or fails as the check does,
//! before it has any effect. It passes only pure operations and other guards that fail alike.

use ferrosol_ir::tuning::passes::ether_check::{
    CHECK_BYTES, CHECK_GAS, JOINED_CHECK_BYTES, JOINED_CHECK_GAS,
};
use ferrosol_ir::{
    Block, Failure, FuncId, Function, Inst, Module, Op, Opcode, Origin, Site, Terminator,
};
use indexmap::IndexSet;

use super::edit::{create_inst, remove_insts};
use crate::body::{Bodies, PassContext};

const GUARD: Op = Op::Guard(Failure::Empty);

/// A block that needs a copy of the check at its start.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct CheckSite {
    function: FuncId,
    block: Block,
}

pub(crate) fn run(bodies: &mut Bodies, context: &PassContext) {
    let dispatcher = &bodies[Module::ENTRY].function;
    let Some(check) = find_check(dispatcher) else {
        return;
    };
    let sites = find_sites(bodies);

    let model = context.model;
    let mut price = -model.price(CHECK_BYTES, 0.0, 0.0);
    for site in &sites {
        let function = &bodies[site.function].function;
        price += match first_guard(function, site.block) {
            Some(_) => {
                let gas = JOINED_CHECK_GAS - CHECK_GAS;
                model.price(JOINED_CHECK_BYTES, gas, function.frequency)
            }
            // The back end may still join it with the comparison of the selector.
            None => {
                let bytes = f32::midpoint(CHECK_BYTES, JOINED_CHECK_BYTES);
                model.price(
                    bytes,
                    (JOINED_CHECK_GAS - CHECK_GAS) / 2.0,
                    function.frequency,
                )
            }
        };
    }
    if price >= 0.0 {
        return;
    }

    remove_insts(&mut bodies[Module::ENTRY].function, vec![check]);
    for site in sites {
        insert_check(&mut bodies[site.function].function, site.block);
    }
}

/// Whether the check may change places with an operation.
fn commutes_with_check(op: Op) -> bool {
    op == GUARD || op.effects().is_pure()
}

/// The guard on the call's value, if nothing keeps it from moving down to a switch that ends the
/// first block.
fn find_check(dispatcher: &Function) -> Option<Inst> {
    let block = &dispatcher.blocks[Block::ENTRY];
    if !matches!(block.terminator, Terminator::Switch { .. }) {
        return None;
    }
    let is_check = |&inst: &Inst| {
        let data = &dispatcher.insts[inst];
        let is_value = |value| {
            let definition = dispatcher.definition(value);
            definition.is_some_and(|inst| inst.op == Op::Evm(Opcode::CallValue))
        };
        data.op == GUARD && is_value(data.args[0])
    };
    let insts = block.insts.iter().rev().copied();
    insts
        .take_while(|&inst| commutes_with_check(dispatcher.insts[inst].op))
        .find(is_check)
}

/// Where the check has to go for each target of the dispatcher's switch.
fn find_sites(bodies: &Bodies) -> IndexSet<CheckSite> {
    let dispatcher = &bodies[Module::ENTRY].function;
    let mut sites = IndexSet::new();
    for edge in dispatcher.blocks[Block::ENTRY].terminator.edges() {
        let mut ops = dispatcher.block_insts(edge.target).map(|inst| inst.op);
        let site = match ops.find(|&op| !commutes_with_check(op)) {
            Some(Op::Fail(Failure::Empty)) => continue,
            Some(Op::Call(callee)) if bodies[callee].function.attributes.is_entry_point => {
                CheckSite {
                    function: callee,
                    block: Block::ENTRY,
                }
            }
            _ => CheckSite {
                function: Module::ENTRY,
                block: edge.target,
            },
        };
        sites.insert(site);
    }
    sites
}

/// The index of a guard that fails as the check does, and that only pure operations precede.
fn first_guard(function: &Function, block: Block) -> Option<usize> {
    let ops = function.block_insts(block).map(|inst| inst.op);
    ops.take_while(|&op| commutes_with_check(op))
        .position(|op| op == GUARD)
}

/// Puts a check just before the block's first guard and gives it the same origin, so that the two
/// can be joined. Without such a guard, it comes first.
fn insert_check(function: &mut Function, block: Block) {
    let (index, origin) = match first_guard(function, block) {
        Some(index) => {
            let guard = function.blocks[block].insts[index];
            (index, function.insts[guard].origin)
        }
        None => {
            let span = function.span;
            let site = Site::ROOT;
            (0, Origin { span, site })
        }
    };
    let value = create_inst(function, Opcode::CallValue, &[], origin);
    let condition = function.insts[value].result();
    let check = create_inst(function, GUARD, &[condition], origin);
    let insts = &mut function.blocks[block].insts;
    insts.splice(index..index, [value, check]);
}
