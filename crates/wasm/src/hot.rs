//! Finds the blocks in which the `speed` pipeline inlines the arithmetic on words.
//!
//! On Stylus a call to a routine costs about one gas, which is more than most routines' own work. But each byte of a
//! module costs every call to the contract an eighth of a gas, so inlining pays only where code repeats. A loop that
//! touches storage, logs or other accounts spends most of its gas there, and is left as it is.
//!
//! A recursive function is never hot: inlining adds locals, and Stylus limits those of all running functions together.

use ferrosol_ir::{
    Block, CallGraph, Cfg, FuncId, Function, InstData, Loops, Op, Spaces, Terminator,
};
use oxc_index::{IndexVec, index_vec};

pub(crate) type HotBlocks = IndexVec<FuncId, IndexVec<Block, bool>>;

pub(crate) fn no_blocks(functions: &IndexVec<FuncId, Function>) -> HotBlocks {
    functions
        .iter()
        .map(|function| index_vec![false; function.blocks.len()])
        .collect()
}

/// The blocks of loops that only compute, and those of the functions that they call.
pub(crate) fn hot_blocks(functions: &IndexVec<FuncId, Function>, graph: &CallGraph) -> HotBlocks {
    let mut uses_state = index_vec![false; functions.len()];
    for component in &graph.components {
        let any = component
            .iter()
            .flat_map(|&id| functions[id].placed_insts())
            .any(|inst| touches_state(inst, &uses_state));
        for &id in component {
            uses_state[id] = any;
        }
    }

    let mut hot = no_blocks(functions);
    let mut has_hot_caller = index_vec![false; functions.len()];
    for id in graph
        .bottom_up()
        .rev()
        .filter(|&id| !graph.is_recursive(id))
    {
        let function = &functions[id];
        let cfg = Cfg::new(&functions[id]);
        let loops = Loops::new(&cfg);
        // By the header of each loop.
        let mut loop_uses_state = index_vec![false; function.blocks.len()];
        for &block in &cfg.order {
            if function
                .block_insts(block)
                .any(|inst| touches_state(inst, &uses_state))
            {
                for header in loops.around(block) {
                    loop_uses_state[header] = true;
                }
            }
        }
        for &block in &cfg.order {
            let in_computing_loop = loops
                .around(block)
                .next()
                .is_some_and(|header| !loop_uses_state[header]);
            let halts = matches!(function.blocks[block].terminator, Terminator::Unreachable);
            if halts || !(in_computing_loop || has_hot_caller[id]) {
                continue;
            }
            hot[id][block] = true;
            for inst in function.block_insts(block) {
                if let Op::Call(callee) = inst.op {
                    has_hot_caller[callee] = true;
                }
            }
        }
    }
    hot
}

fn touches_state(inst: &InstData, uses_state: &IndexVec<FuncId, bool>) -> bool {
    match inst.op {
        Op::Call(callee) => uses_state[callee],
        Op::Evm(opcode) => (opcode.effects().reads | opcode.effects().writes)
            .intersects(Spaces::STATE | Spaces::LOG),
        _ => false,
    }
}
