//! Finds the hot blocks, in which the `speed` pipeline inlines the arithmetic on wide words.
//!
//! On Stylus a call to a routine costs about one gas, which is more than most routines' own work.
//! But each byte of a module adds an eighth of a gas to every call of the contract, so inlining
//! pays only where code repeats. A loop that touches storage, logs or other accounts spends most of
//! its gas there, and is left as it is.
//!
//! A recursive function is never hot: inlining adds locals, and Stylus limits the locals of all
//! running functions together.

use ferrosol_ir::{
    Block, CallGraph, Cfg, FuncId, Function, InstData, Loops, Op, Spaces, Terminator,
};
use oxc_index::{IndexVec, index_vec};

/// Whether each block of each function is hot.
pub(crate) type HotBlocks = IndexVec<FuncId, IndexVec<Block, bool>>;

/// Whether each function touches state, by itself or through its callees.
type StateUsers = IndexVec<FuncId, bool>;

pub(crate) fn no_hot_blocks(functions: &IndexVec<FuncId, Function>) -> HotBlocks {
    functions
        .iter()
        .map(|function| index_vec![false; function.blocks.len()])
        .collect()
}

/// Finds the blocks of loops that only compute, and those of the functions that such blocks call.
pub(crate) fn find_hot_blocks(
    functions: &IndexVec<FuncId, Function>,
    graph: &CallGraph,
) -> HotBlocks {
    let state_users = find_state_users(functions, graph);
    let mut hot = no_hot_blocks(functions);
    let mut has_hot_caller = index_vec![false; functions.len()];

    // Callers come before their callees.
    for id in graph.bottom_up().rev() {
        if graph.is_recursive(id) {
            continue;
        }
        let function = &functions[id];
        let cfg = Cfg::new(function);
        let loops = Loops::new(&cfg);
        let loop_touches_state = find_stateful_loops(function, &cfg, &loops, &state_users);

        for &block in &cfg.reverse_postorder {
            let innermost_loop = loops.enclosing(block).next();
            let is_in_pure_loop = innermost_loop.is_some_and(|header| !loop_touches_state[header]);
            // A block that halts runs at most once.
            let halts = matches!(function.blocks[block].terminator, Terminator::Unreachable);
            if halts || !(is_in_pure_loop || has_hot_caller[id]) {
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

fn find_state_users(functions: &IndexVec<FuncId, Function>, graph: &CallGraph) -> StateUsers {
    let mut state_users = index_vec![false; functions.len()];
    // Callees come first, and the functions of one cycle of calls share their answer.
    for component in &graph.components {
        let uses_state = component
            .iter()
            .flat_map(|&id| functions[id].placed_insts())
            .any(|inst| touches_state(inst, &state_users));
        for &id in component {
            state_users[id] = uses_state;
        }
    }
    state_users
}

/// Tells for the header of each loop whether the loop, or one nested in it, touches state.
fn find_stateful_loops(
    function: &Function,
    cfg: &Cfg,
    loops: &Loops,
    state_users: &StateUsers,
) -> IndexVec<Block, bool> {
    let mut is_stateful = index_vec![false; function.blocks.len()];
    for &block in &cfg.reverse_postorder {
        let mut insts = function.block_insts(block);
        if insts.any(|inst| touches_state(inst, state_users)) {
            for header in loops.enclosing(block) {
                is_stateful[header] = true;
            }
        }
    }
    is_stateful
}

/// Whether an instruction reads or writes storage or other accounts, or writes a log.
fn touches_state(inst: &InstData, state_users: &StateUsers) -> bool {
    match inst.op {
        Op::Call(callee) => state_users[callee],
        Op::Evm(opcode) => {
            let effects = opcode.effects();
            (effects.reads | effects.writes).intersects(Spaces::STATE | Spaces::LOG)
        }
        _ => false,
    }
}
