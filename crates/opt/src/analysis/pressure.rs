//! Stack pressure, the counterpart of register pressure: how many values are live at once.

use ferrosol_ir::tuning::analysis::MAX_COUNTED_PRESSURE;
use ferrosol_ir::{Cfg, Function, Op, Value, liveness};
use oxc_index::index_vec;
use rustc_hash::FxHashSet;

use crate::summary::StackPressure;

/// Counts the live values at each point of a function, by a backward walk through each block.
pub(super) fn analyze(function: &Function, cfg: &Cfg) -> StackPressure {
    // Liveness wants a value for the return address, which does not count here.
    let return_address = function.values.next_idx();
    let is_ignored = |value: Value| value == return_address || is_rematerializable(function, value);
    let live_in = liveness::live_in_up_to(
        MAX_COUNTED_PRESSURE,
        function,
        cfg,
        return_address,
        is_ignored,
    );
    let add_uses = |live: &mut FxHashSet<Value>, values: &[Value]| {
        for &value in values {
            if live.len() < MAX_COUNTED_PRESSURE && !is_ignored(value) {
                live.insert(value);
            }
        }
    };

    let mut max_live = 0;
    let mut across_calls = index_vec![0_u8; function.blocks.len()];
    let mut live = FxHashSet::default();
    for &block in &cfg.reverse_postorder {
        let terminator = &function.blocks[block].terminator;
        live.clear();
        add_uses(&mut live, terminator.operands());
        for edge in terminator.edges() {
            add_uses(&mut live, &edge.args);
            add_uses(&mut live, &live_in[edge.target]);
        }
        max_live = live.len().max(max_live);

        for inst in function.block_insts(block).rev() {
            for result in inst.results.iter() {
                live.remove(&result);
            }
            if let Op::Call(_) = inst.op {
                across_calls[block] = across_calls[block].max(live.len() as u8);
            }
            add_uses(&mut live, &inst.args);
            max_live = live.len().max(max_live);
        }
    }
    StackPressure {
        max_live,
        across_calls,
    }
}

/// Whether a value can be pushed again where it is used, and so needs no place on the stack.
fn is_rematerializable(function: &Function, value: Value) -> bool {
    match function.definition(value) {
        Some(inst) => inst.args.is_empty() && inst.op.effects().is_pure(),
        None => function.is_constant(value),
    }
}
