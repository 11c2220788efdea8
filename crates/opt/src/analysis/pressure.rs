//! How many values a function keeps on the stack at once.

use ferrosol_ir::{Block, Cfg, Function, Op, Value, liveness};
use oxc_index::{IndexVec, index_vec};
use smallvec::SmallVec;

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
                || function.definition(value).is_some_and(|inst| inst.args.is_empty() && inst.op.effects().is_pure())
        };
        let live_in = liveness::live_in(function, cfg, return_address, is_free);
        let mut pressure = Pressure { most: 0, across_calls: index_vec![0; function.blocks.len()] };
        for &block in &cfg.order {
            let (terminator, mut live) = (&function.blocks[block].terminator, SmallVec::<[Value; 24]>::new());
            let add = |live: &mut SmallVec<_>, value: Value| {
                live.extend(
                    (!is_free(value) && !live.contains(&value) && live.len() < usize::from(u8::MAX)).then_some(value),
                )
            };
            terminator
                .uses()
                .chain(terminator.edges().iter().flat_map(|edge| live_in[edge.target].iter().copied()))
                .for_each(|value| add(&mut live, value));
            pressure.most = pressure.most.max(live.len());
            for inst in function.block_insts(block).rev() {
                live.retain(|value| !inst.results.iter().any(|result| result == *value));
                if let Op::Call(_) = inst.op {
                    pressure.across_calls[block] = pressure.across_calls[block].max(live.len() as u8);
                }
                inst.args.iter().for_each(|&arg| add(&mut live, arg));
                pressure.most = pressure.most.max(live.len());
            }
        }
        pressure
    }
}
