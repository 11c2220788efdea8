//! What is known of a function before its stack is laid out.

use ferrosol_ir::cost::{block_frequencies, reverting_blocks};
use ferrosol_ir::liveness::{self, LiveIn};
use ferrosol_ir::{
    Block, CallGraph, Cfg, FuncId, Function, InstData, Loops, Module, Op, Origin, Site, Terminator,
    Value,
};
use fixedbitset::FixedBitSet;
use oxc_index::{IndexVec, index_vec};

use super::spills::{self, Spilling};
use super::{Economy, Spilled};
use crate::{Options, constants, traces, trees};

#[derive(Clone, Copy)]
pub(super) struct Callee {
    pub returns: bool,
    /// Whether it stands for no source text.
    pub is_routine: bool,
    /// Whether it lies on a cycle of calls.
    pub is_recursive: bool,
    pub reaches_recursion: bool,
    /// Whether it can end the call without reverting.
    pub exits: bool,
    pub needs: traces::Needs,
    pub is_entry_point: bool,
    /// Whether the return address lies beneath its arguments.
    pub takes_address_first: bool,
}

pub(super) struct Plan<'p> {
    pub id: FuncId,
    pub function: &'p Function,
    pub callees: &'p IndexVec<FuncId, Callee>,
    pub graph: &'p CallGraph,
    pub options: &'p Options,
    pub economy: Economy,
    pub cfg: Cfg,
    /// A value past the function's own.
    pub return_address: Value,
    /// The values that are one instruction without operands, and are made anew at each use.
    pub free: FixedBitSet,
    pub deferred: FixedBitSet,
    pub spilling: Spilling,
    /// The values that are spilled from the start.
    pub spilled: Spilled,
    /// Without those values, unless the function is recursive. [`Plan::all_live_in`] has them.
    pub live_in: LiveIn,
    pub frequencies: IndexVec<Block, f32>,
    /// The blocks from which control neither returns nor meets other paths, so that nothing need be cleared.
    pub takes_junk: IndexVec<Block, bool>,
    /// The number of inlined calls in earlier functions.
    pub first_site: u32,
    /// How many stacks the search keeps.
    pub beam_width: usize,
    /// What it takes to push each value, in `DUP`s.
    pub push_costs: IndexVec<Value, f32>,
}

impl<'p> Plan<'p> {
    pub(super) fn new(
        id: FuncId,
        function: &'p Function,
        callees: &'p IndexVec<FuncId, Callee>,
        graph: &'p CallGraph,
        options: &'p Options,
        economy: Economy,
        spilling: Spilling,
    ) -> Self {
        let cfg = Cfg::new(function);
        let return_address = function.values.next_idx();
        let mut free = FixedBitSet::with_capacity(function.values.len() + 1);
        free.extend(
            function
                .values
                .indices()
                .filter(|&value| function.is_constant(value))
                .map(Value::index),
        );
        let is_push = |inst: &&InstData| {
            inst.args.is_empty()
                && inst.results.len() == 1
                && inst.op.effects().is_pure()
                && !matches!(inst.op, Op::LoadImmutable(_) | Op::LinkSymbol(_))
        };
        free.extend(
            function
                .placed_insts()
                .filter(is_push)
                .map(|inst| inst.result().index()),
        );
        free.set(return_address.index(), id == Module::ENTRY);
        let is_free = |value: Value| free[value.index()];
        let deferred = trees::deferred(function, &cfg, is_free);
        let loops = Loops::new(&cfg);
        let is_kept = |value: Value| !is_free(value) && !deferred[value.index()];
        let (spilling, spilled) = spills::choose(
            function,
            &cfg,
            &loops,
            is_kept,
            spilling,
            options.stack_reach,
        );
        // Nothing carries a spilled value along edges. Only a recursive call has to know whether it is live.
        let is_recursive = callees[id].is_recursive;
        let is_untracked =
            |value: Value| is_free(value) || (!is_recursive && spilled.contains(&value));
        let live_in = liveness::live_in(function, &cfg, return_address, is_untracked);
        let reverting = reverting_blocks(function, &cfg, |callee| {
            !callees[callee].returns && !callees[callee].exits
        });
        let mut takes_junk = index_vec![false; function.blocks.len()];
        for &block in cfg.order.iter().rev() {
            if function
                .block_insts(block)
                .any(|inst| needs_bare_frame(inst, callees, economy))
            {
                continue;
            }
            takes_junk[block] = match &function.blocks[block].terminator {
                Terminator::Return(_) => id == Module::ENTRY,
                terminator => terminator.edges().iter().all(|edge| {
                    takes_junk[edge.target]
                        && (cfg.predecessors(edge.target).len() == 1
                            || edge.args.is_empty() && live_in[edge.target].is_empty())
                }),
            };
        }
        let frequencies = block_frequencies(function, &cfg, &loops, &reverting);
        let push_cost = |value: Value| {
            function
                .as_constant(value)
                .filter(|word| word.bit_len() > 8)
                .map_or(1.0, |&word| {
                    constants::price(word, function.frequency, options)
                        / options.cost.price(1.0, 3.0, function.frequency)
                })
        };
        let push_costs = function
            .values
            .indices()
            .map(push_cost)
            .chain([1.0])
            .collect();
        Plan {
            id,
            function,
            callees,
            graph,
            options,
            economy,
            cfg,
            return_address,
            free,
            deferred,
            spilling,
            spilled,
            live_in,
            frequencies,
            takes_junk,
            first_site: 0,
            beam_width: 1,
            push_costs,
        }
    }

    pub(super) fn needs_bare_frame(&self, inst: &InstData) -> bool {
        needs_bare_frame(inst, self.callees, self.economy)
    }

    /// The values that are live where each block starts, on the stack or in memory.
    pub(super) fn all_live_in(&self) -> LiveIn {
        liveness::live_in(self.function, &self.cfg, self.return_address, |value| {
            self.free[value.index()]
        })
    }

    pub(super) fn site(&self, origin: Origin) -> u32 {
        if origin.site == Site::ROOT {
            0
        } else {
            self.first_site + origin.site.raw()
        }
    }

    pub(super) fn definition(&self, value: Value) -> Option<&'p InstData> {
        (value != self.return_address)
            .then(|| self.function.definition(value))
            .flatten()
    }

    /// Whether a spilled value is computed again from constants, and needs no slot.
    pub(super) fn is_cheap(&self, value: Value) -> bool {
        self.definition(value).is_some_and(|inst| {
            inst.op.effects().is_pure() && inst.args.iter().all(|arg| self.free[arg.index()])
        })
    }
}

/// Whether `inst` is a call beneath whose arguments each live value may lie once, and nothing else.
///
/// A recursion repeats its frames, so one spare word in them could overflow at a depth that the source allows.
fn needs_bare_frame(inst: &InstData, callees: &IndexVec<FuncId, Callee>, economy: Economy) -> bool {
    matches!(inst.op, Op::Call(callee) if callees[callee].reaches_recursion || economy != Economy::None)
}
