//! How many values a function keeps on the stack at once.

use ferrosol_ir::{Block, Cfg, Function, Op, Value, liveness};
use oxc_index::{IndexVec, index_vec};
use rustc_hash::FxHashSet;

/// No more values are counted. Far fewer already rule out inlining.
const MAX_COUNTED: usize = 64;

#[derive(Clone, Debug, Default)]
pub(crate) struct Pressure {
    pub most: usize,
    /// For each block, the most values that wait while one of its calls runs.
    pub across_calls: IndexVec<Block, u8>,
}

impl Pressure {
    pub(crate) fn of(function: &Function, cfg: &Cfg) -> Pressure {
        let return_address = function.values.next_idx();
        let is_free = |value: Value| {
            value == return_address
                || function.is_constant(value)
                || function
                    .definition(value)
                    .is_some_and(|inst| inst.args.is_empty() && inst.op.effects().is_pure())
        };
        let live_in = liveness::live_in_up_to(MAX_COUNTED, function, cfg, return_address, is_free);
        let add = |live: &mut FxHashSet<Value>, values: &[Value]| {
            for &value in values {
                if live.len() < MAX_COUNTED && !is_free(value) {
                    live.insert(value);
                }
            }
        };

        let mut pressure = Pressure {
            most: 0,
            across_calls: index_vec![0; function.blocks.len()],
        };
        let mut live = FxHashSet::default();
        for &block in &cfg.order {
            let terminator = &function.blocks[block].terminator;
            live.clear();
            add(&mut live, terminator.operands());
            for edge in terminator.edges() {
                add(&mut live, &edge.args);
                add(&mut live, &live_in[edge.target]);
            }
            pressure.most = pressure.most.max(live.len());
            for inst in function.block_insts(block).rev() {
                for result in inst.results.iter() {
                    live.remove(&result);
                }
                if let Op::Call(_) = inst.op {
                    pressure.across_calls[block] =
                        pressure.across_calls[block].max(live.len() as u8);
                }
                add(&mut live, &inst.args);
                pressure.most = pressure.most.max(live.len());
            }
        }
        pressure
    }
}
