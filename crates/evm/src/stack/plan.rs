//! The facts that the scheduler works from. They are computed before a walk, which only reads them.
//!
//! Each value is of one of three kinds:
//!
//! - A *free* value is a constant, or the result of a pure instruction without operands, such as
//!   `CALLER`. It is pushed anew at each use.
//! - A *deferred* value is an inner node of an expression tree. It is computed just before its one
//!   use. See [`crate::trees`].
//! - Any other value has to be kept from its definition to its last use, on the stack or spilled.

use std::cell::OnceCell;

use ferrosol_ir::cost::{block_frequencies, reverting_blocks};
use ferrosol_ir::liveness::{self, LiveIn};
use ferrosol_ir::tuning::backend::{MIN_BYTES_PER_INST, WIDTH_PER_REPLANNING_WALK};
use ferrosol_ir::{
    Block, CallGraph, Cfg, Edge, FuncId, Function, InstData, Loops, Module, Op, Origin, Site,
    Spaces, Terminator, Value,
};
use ferrosol_target::SHORT_STACK_REACH;
use fixedbitset::FixedBitSet;
use oxc_index::{IndexVec, index_vec};

use super::spills::{self, SpillStrategy};
use super::{SpillSet, Stack};
use crate::traces::{self, TraceNeeds};
use crate::{Options, constants, trees};

/// The cost of a `DUP` or a `SWAP`. It is the unit of the scheduler's costs.
pub(super) const MOVE_COST: f32 = 1.0;

const POP_GAS: f32 = 2.0;

/// How much a function gives up to keep the stack low.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum HeightPolicy {
    /// Junk stays wherever that is cheaper than popping it.
    Relaxed,
    /// Only live values stay on the stack during a call.
    MinimalFrames,
    /// Every value is kept in memory.
    SpillAll,
}

impl HeightPolicy {
    /// The next policy to try. The strictest one stays as it is.
    pub(super) fn stricter(self) -> HeightPolicy {
        match self {
            HeightPolicy::Relaxed => HeightPolicy::MinimalFrames,
            HeightPolicy::MinimalFrames | HeightPolicy::SpillAll => HeightPolicy::SpillAll,
        }
    }
}

/// What a caller has to know about a function.
#[derive(Clone, Copy)]
pub(super) struct CalleeSummary {
    /// Whether control can come back to the caller.
    pub returns: bool,
    /// Whether the compiler has generated it, so that it stands for no source text.
    pub is_routine: bool,
    /// Whether it lies on a cycle of calls.
    pub is_recursive: bool,
    /// Whether calls lead from it to such a cycle.
    pub reaches_recursion: bool,
    /// Whether it can end the contract's execution without reverting.
    pub exits: bool,
    /// Whether it may call a contract, log or store.
    pub changes_world: bool,
    pub trace_needs: TraceNeeds,
    /// Whether only the dispatcher calls it.
    pub is_entry_point: bool,
    /// Whether the return address lies beneath its arguments.
    pub takes_address_first: bool,
}

/// The facts that all functions of a module share.
pub(super) struct ModulePlan<'p> {
    pub options: &'p Options,
    pub graph: &'p CallGraph,
    callees: IndexVec<FuncId, CalleeSummary>,
    beam_width: usize,
}

impl<'p> ModulePlan<'p> {
    pub(super) fn new(module: &Module, graph: &'p CallGraph, options: &'p Options) -> Self {
        // Code that is far past the chain's limit on size, as tests are, gets a greedy schedule.
        let min_size = MIN_BYTES_PER_INST * crate::count_insts(module);
        let is_worth_searching =
            options.optimize && min_size <= options.evm_version.code_size_limit();
        let beam_width = if is_worth_searching {
            options.search_width
        } else {
            1
        };
        ModulePlan {
            options,
            graph,
            callees: summarize_callees(module, graph),
            beam_width,
        }
    }
}

/// The facts about one function.
pub(super) struct Plan<'p> {
    pub id: FuncId,
    pub function: &'p Function,
    pub callees: &'p IndexVec<FuncId, CalleeSummary>,
    pub graph: &'p CallGraph,
    pub options: &'p Options,
    /// How many states the search keeps.
    pub beam_width: usize,
    policy: HeightPolicy,
    /// The number of inlined calls in the functions before this one.
    first_site: u32,

    pub cfg: Cfg,
    /// The return address is scheduled like any value. Its number follows the function's own.
    pub return_address: Value,
    /// The address at which the next call is to come back, if it goes beneath the arguments. It is
    /// a free value, and its number follows that of the return address.
    pub continuation: Value,
    free: FixedBitSet,
    deferred: FixedBitSet,
    /// The strategy that chose `initial_spills`.
    pub strategy: SpillStrategy,
    /// The values that are spilled before the first walk.
    pub initial_spills: SpillSet,
    /// The values that are live into each block, without the free ones. Unless the function is
    /// recursive, the initial spills are left out too. [`Plan::live_in_with_spills`] has them.
    pub live_in: LiveIn,
    /// How often each block is expected to run in one call of the function.
    frequencies: IndexVec<Block, f32>,
    /// For each block, whether junk may stay for good, because control neither returns from there
    /// nor joins another path that needs anything on the stack.
    pub tolerates_junk: IndexVec<Block, bool>,
    /// What it costs to push each value, in units of [`MOVE_COST`].
    pub push_costs: IndexVec<Value, f32>,
    /// What a `POP` costs, in the same units. It takes less gas than other moves.
    pub pop_cost: f32,
    /// What spilling each value would cost. It is computed when the first is out of reach.
    pub spill_prices: OnceCell<IndexVec<Value, f32>>,
}

impl<'p> Plan<'p> {
    pub(super) fn new(
        module_plan: &'p ModulePlan<'p>,
        function: &'p Function,
        id: FuncId,
        policy: HeightPolicy,
        strategy: SpillStrategy,
        first_site: u32,
    ) -> Self {
        let callees = &module_plan.callees;
        let options = module_plan.options;
        let cfg = Cfg::new(function);
        let loops = Loops::new(&cfg);
        let return_address = function.values.next_idx();
        let continuation = return_address + 1;

        let mut free = find_free_values(function);
        // The module's entry has no caller, so it has no address to keep.
        free.set(return_address.index(), id == Module::ENTRY);
        free.insert(continuation.index());
        let is_free = |value: Value| free[value.index()];
        let mut deferred = trees::find_deferred(function, &cfg, is_free);
        deferred.grow(free.len());

        let is_kept = |value: Value| !is_free(value) && !deferred[value.index()];
        let reach = options.stack_reach;
        let spills = spills::choose(function, &cfg, &loops, is_kept, strategy, reach);

        // No edge carries a spilled value. Only a recursive call has to know whether one is live.
        let is_recursive = callees[id].is_recursive;
        let is_untracked =
            |value: Value| is_free(value) || (!is_recursive && spills.values.contains(&value));
        let live_in = liveness::live_in(function, &cfg, return_address, is_untracked);

        let always_reverts = |callee: FuncId| !callees[callee].returns && !callees[callee].exits;
        let reverting = reverting_blocks(function, &cfg, always_reverts);

        let mut plan = Plan {
            id,
            function,
            callees,
            graph: module_plan.graph,
            options,
            beam_width: module_plan.beam_width,
            policy,
            first_site,
            return_address,
            continuation,
            free,
            deferred,
            strategy: spills.strategy,
            initial_spills: spills.values,
            live_in,
            frequencies: block_frequencies(function, &cfg, &loops, &reverting, |callee| {
                callees[callee].changes_world
            }),
            tolerates_junk: index_vec![false; function.blocks.len()],
            push_costs: compute_push_costs(function, options),
            pop_cost: compute_pop_cost(function, options),
            spill_prices: OnceCell::new(),
            cfg,
        };
        // Successors come first. The target of a back edge is still `false`, so no loop qualifies.
        for &block in plan.cfg.reverse_postorder.iter().rev() {
            plan.tolerates_junk[block] = plan.can_junk_stay(block);
        }
        plan
    }

    fn can_junk_stay(&self, block: Block) -> bool {
        let mut insts = self.function.block_insts(block);
        if insts.any(|inst| self.needs_minimal_frame(inst)) {
            return false;
        }
        let passes_junk_on = |edge: &Edge| {
            let is_only_edge = self.cfg.predecessors(edge.target).len() == 1;
            let carries_nothing = edge.args.is_empty() && self.live_in[edge.target].is_empty();
            self.tolerates_junk[edge.target] && (is_only_edge || carries_nothing)
        };
        match &self.function.blocks[block].terminator {
            Terminator::Return(_) => self.id == Module::ENTRY,
            terminator => terminator.edges().iter().all(passes_junk_on),
        }
    }

    /// Whether edges may leave any amount of junk for a block.
    pub(super) fn accepts_any_stack(&self, block: Block) -> bool {
        self.tolerates_junk[block] && !self.cfg.is_loop_header(block)
    }

    /// Whether `inst` is a call that needs a *minimal frame*: beneath its arguments, each live
    /// value may lie once, and nothing else.
    ///
    /// A recursion repeats its frames, so one spare word in them could overflow the stack at a
    /// depth that the source allows.
    pub(super) fn needs_minimal_frame(&self, inst: &InstData) -> bool {
        let Op::Call(callee) = inst.op else {
            return false;
        };
        self.callees[callee].reaches_recursion || self.policy != HeightPolicy::Relaxed
    }

    /// The stack that the function `id` starts with, if it is to return to this function's caller.
    pub(super) fn entry_stack(&self, id: FuncId, arguments: &[Value]) -> Stack {
        let callee = &self.callees[id];
        let mut stack: Stack = arguments.iter().copied().map(Some).collect();
        if id == Module::ENTRY || !callee.returns {
            return stack;
        }
        if callee.takes_address_first {
            stack.insert(0, Some(self.return_address));
        } else {
            stack.push(Some(self.return_address));
        }
        stack
    }

    pub(super) fn is_free(&self, value: Value) -> bool {
        self.free[value.index()]
    }

    pub(super) fn is_deferred(&self, value: Value) -> bool {
        self.deferred[value.index()]
    }

    /// How many further walks may try other layouts for loop headers. A wider search has more.
    pub(super) fn replanning_walks(&self) -> usize {
        self.beam_width / WIDTH_PER_REPLANNING_WALK
    }

    /// The number of values, including the two addresses.
    pub(super) fn value_count(&self) -> usize {
        self.continuation.index() + 1
    }

    /// The factor by which the windows on a tall stack are widened, so that they exceed the reach.
    pub(super) fn window_scale(&self) -> usize {
        self.options.stack_reach.div_ceil(SHORT_STACK_REACH)
    }

    /// The instruction that defines a value, if the value is deferred.
    pub(super) fn deferred_definition(&self, value: Value) -> Option<&'p InstData> {
        if self.is_deferred(value) {
            self.function.definition(value)
        } else {
            None
        }
    }

    /// The instruction that defines a value. Unlike the function, it accepts the two addresses.
    pub(super) fn definition(&self, value: Value) -> Option<&'p InstData> {
        if value >= self.return_address {
            return None;
        }
        self.function.definition(value)
    }

    /// The instruction that can compute a value again anywhere, if it is pure and all its operands
    /// are free.
    pub(super) fn rematerialization(&self, value: Value) -> Option<&'p InstData> {
        self.definition(value).filter(|inst| {
            inst.op.effects().is_pure() && inst.args.iter().all(|&arg| self.is_free(arg))
        })
    }

    /// Whether a value has to go to memory if it is spilled, since it cannot be rematerialized.
    pub(super) fn needs_spill_slot(&self, value: Value) -> bool {
        self.rematerialization(value).is_none()
    }

    /// The values that are live into each block, whether on the stack or in memory.
    pub(super) fn live_in_with_spills(&self) -> LiveIn {
        let is_free = |value: Value| self.is_free(value);
        liveness::live_in(self.function, &self.cfg, self.return_address, is_free)
    }

    /// How often a block is expected to run in one call of the contract.
    pub(super) fn frequency_of(&self, block: Block) -> f32 {
        self.frequencies[block] * self.function.frequency
    }

    /// Estimates the share of the runs of `source` that leave it by `edge`.
    pub(super) fn edge_probability(&self, source: Block, edge: &Edge) -> f32 {
        // If neither block is expected to run, the quotient is NaN and `min` gives 1.
        (self.frequencies[edge.target] / self.frequencies[source]).min(1.0)
    }

    /// Numbers an origin's inlined call within the whole object, as the source map does.
    pub(super) fn site_number(&self, origin: Origin) -> u32 {
        if origin.site == Site::ROOT {
            0
        } else {
            self.first_site + origin.site.raw()
        }
    }
}

fn summarize_callees(module: &Module, graph: &CallGraph) -> IndexVec<FuncId, CalleeSummary> {
    let trace_needs = traces::compute_needs(module, graph);
    let mut callees: IndexVec<FuncId, CalleeSummary> = IndexVec::new();
    for (id, function) in module.functions.iter_enumerated() {
        callees.push(CalleeSummary {
            returns: function.can_return(),
            is_routine: function.span.is_none(),
            is_recursive: graph.is_recursive(id),
            reaches_recursion: graph.reaches_recursion(id),
            // These are the safe assumptions for a call within a cycle. They are refined below.
            exits: true,
            changes_world: true,
            trace_needs: trace_needs[id],
            is_entry_point: function.attributes.is_entry_point,
            takes_address_first: function.attributes.takes_address_first,
        });
    }

    for id in graph.bottom_up() {
        let exits = |inst: &InstData| match inst.op {
            Op::Call(callee) => callees[callee].exits,
            op => op.effects().writes.contains(Spaces::EXIT),
        };
        callees[id].exits = module.functions[id].placed_insts().any(exits);

        let changes_world = |inst: &InstData| match inst.op {
            Op::Call(callee) => callees[callee].changes_world,
            op => op.effects().writes.intersects(Spaces::OUTSIDE),
        };
        callees[id].changes_world = module.functions[id].placed_insts().any(changes_world);
    }
    callees
}

/// Finds the free values. The set has room for the two addresses.
fn find_free_values(function: &Function) -> FixedBitSet {
    let mut free = FixedBitSet::with_capacity(function.values.len() + 2);
    for value in function.values.indices() {
        if function.is_constant(value) {
            free.insert(value.index());
        }
    }
    for inst in function.placed_insts() {
        // An immutable or a library address takes too many bytes to repeat.
        let is_free = inst.args.is_empty()
            && inst.results.len() == 1
            && inst.op.effects().is_pure()
            && !matches!(inst.op, Op::LoadImmutable(_) | Op::LinkSymbol(_));
        if is_free {
            free.insert(inst.result().index());
        }
    }
    free
}

fn compute_pop_cost(function: &Function, options: &Options) -> f32 {
    let pop_price = options.cost.price(1.0, POP_GAS, function.frequency);
    pop_price / options.instruction_price(function.frequency)
}

/// Only a constant of more than one byte is taken to cost more than a `DUP`.
fn compute_push_costs(function: &Function, options: &Options) -> IndexVec<Value, f32> {
    let dup_price = options.instruction_price(function.frequency);
    let push_cost = |value: Value| match function.as_constant(value) {
        Some(&word) if word.byte_len() > 1 => {
            constants::price(word, function.frequency, options) / dup_price
        }
        _ => MOVE_COST,
    };
    let own_costs = function.values.indices().map(push_cost);
    let address_costs = [MOVE_COST; 2];
    own_costs.chain(address_costs).collect()
}
