//! Runs the scheduler over a module, and runs it again until the code fits the EVM's stack.
//!
//! There are three nested loops. From the innermost:
//!
//! 1. [`walk_until_stable`] walks a function until a walk spills no further value. That chooses a
//!    few spills well, but many spills slowly, so the number of walks is limited.
//! 2. [`schedule_function`] starts over with a stricter [`SpillStrategy`] when that limit is hit.
//!    The strictest spills every value. Every operand is then one push, so this loop ends.
//! 3. [`schedule_module`] checks the height of the stack along every path of calls. If a path could
//!    overflow, it starts over with a stricter [`HeightPolicy`] for the functions on that path.
//!
//! Once a function has its code, [`replan_loops`] may walk it again to improve its loops.

use ferrosol_ir::tuning::backend::MIN_REPLANNING_GAIN;
use ferrosol_ir::{Block, CallGraph, FuncId, Function, Module, Monitor, Op, Value};
use oxc_index::{IndexVec, index_vec};

use super::checkpoint::CodeCheckpoint;
use super::edges::{LayoutHints, total_saving};
use super::plan::{HeightPolicy, ModulePlan, Plan};
use super::spills::SpillStrategy;
use super::{Scheduler, SpillSet, WalkResult};
use crate::asm::{BlockStarts, StackCode};
use crate::bytecode::InlinedCall;
use crate::check::{self, Claims};
use crate::dump::StackLayout;
use crate::failures::FailureBlocks;
use crate::frames::SpillFrames;
use crate::height::{self, MAX_HEIGHT, StackUsage};
use crate::{Error, Options, debug_convention, rematerialize};

/// The stack code of a module, and the memory that its spills need.
pub(crate) struct ScheduledModule {
    pub code: StackCode,
    pub frames: SpillFrames,
}

/// What the code of one function needs at run time.
struct FunctionResources {
    spill_slots: u32,
    usage: StackUsage,
}

/// The code of a module so far, and what its functions share.
struct ModuleScheduler<'s> {
    plan: &'s ModulePlan<'s>,
    monitor: &'s Monitor,
    code: StackCode,
    failures: FailureBlocks,
}

/// Schedules all functions, so that no path of calls without recursion overflows the stack. A
/// function that spills may be changed to spill less.
pub(crate) fn schedule_module(
    module: &mut Module,
    graph: &CallGraph,
    options: &Options,
    monitor: &Monitor,
) -> Result<ScheduledModule, Error> {
    let module_plan = ModulePlan::new(module, graph, options);
    let default_strategy = default_spill_strategy(module);
    let mut policies = index_vec![HeightPolicy::Relaxed; module.functions.len()];
    loop {
        let mut scheduler = ModuleScheduler {
            plan: &module_plan,
            monitor,
            code: create_entry_blocks(module, options),
            failures: FailureBlocks::default(),
        };
        let mut slot_counts = IndexVec::new();
        let mut usages = IndexVec::new();
        for (id, &policy) in policies.iter_enumerated() {
            let strategy = match policy {
                HeightPolicy::SpillAll => SpillStrategy::All,
                HeightPolicy::Relaxed | HeightPolicy::MinimalFrames => default_strategy,
            };
            let resources = scheduler.add_function(module, id, policy, strategy);
            slot_counts.push(resources.spill_slots);
            usages.push(resources.usage);
        }

        let overflowing = height::find_overflowing(graph, &usages);
        if overflowing.is_empty() {
            let frames = SpillFrames::new(graph, &slot_counts);
            let code = scheduler.code;
            return Ok(ScheduledModule { code, frames });
        }
        let is_strictest = |&id: &FuncId| policies[id] == HeightPolicy::SpillAll;
        if overflowing.iter().all(is_strictest) {
            return Err(overflow_error(module, &overflowing, &usages));
        }
        for id in overflowing {
            policies[id] = policies[id].stricter();
        }
    }
}

impl ModuleScheduler<'_> {
    /// Appends the code of one function. If that spills, it tries again with fewer live values.
    fn add_function(
        &mut self,
        module: &mut Module,
        id: FuncId,
        policy: HeightPolicy,
        strategy: SpillStrategy,
    ) -> FunctionResources {
        let ModuleScheduler { plan, monitor, .. } = *self;
        let name = module.functions[id].name.clone();
        let checkpoint = CodeCheckpoint::new(id, &self.code);
        let mut schedule = |module: &Module| {
            let ModuleScheduler { code, failures, .. } = self;
            checkpoint.roll_back(code, failures);
            monitor.run("stack-layout", &name, || {
                schedule_function(plan, module, id, policy, strategy, code, failures)
            })
        };

        let resources = schedule(module);
        // Computing a sum again keeps its operand alive for longer, which could add a word to each
        // frame of a recursion.
        if resources.spill_slots == 0 || !plan.options.optimize || plan.graph.is_recursive(id) {
            return resources;
        }
        let function = &mut module.functions[id];
        if monitor.run("recompute", &name, || rematerialize::run(function)) {
            schedule(module)
        } else {
            resources
        }
    }
}

/// Code around `verbatim` may have no memory to spill to, so there an estimate must not cause a
/// spill.
fn default_spill_strategy(module: &Module) -> SpillStrategy {
    let mut insts = module.functions.iter().flat_map(Function::placed_insts);
    if insts.any(|inst| matches!(inst.op, Op::Verbatim(_))) {
        SpillStrategy::OnDemand
    } else {
        SpillStrategy::IfCrowded
    }
}

/// Starts the code with an empty block for each function, so that a call can name its target before
/// that is scheduled.
fn create_entry_blocks(module: &Module, options: &Options) -> StackCode {
    let mut code = StackCode::default();
    for function in &module.functions {
        let entry = code.new_block(function.frequency);
        code.blocks[entry].entry_origin = Some(debug_convention::entry_origin(function, options));
        code.is_entry_point.push(function.attributes.is_entry_point);
    }
    code
}

/// Blames the function with the tallest stack. All its values are spilled, so what is left on the
/// stack is the arguments and the results of calls.
fn overflow_error(
    module: &Module,
    overflowing: &[FuncId],
    usages: &IndexVec<FuncId, StackUsage>,
) -> Error {
    let tallest = overflowing
        .iter()
        .max_by_key(|&&id| usages[id].max_height())
        .expect("some function overflows");
    let function = &module.functions[*tallest];
    let message = format!(
        "`{}` may need more than the {MAX_HEIGHT} words of the EVM's stack. \
         Pass fewer arguments and results.",
        function.name
    );
    Error {
        span: function.span,
        message,
    }
}

/// Appends the code of one function.
fn schedule_function(
    module_plan: &ModulePlan,
    module: &Module,
    id: FuncId,
    policy: HeightPolicy,
    strategy: SpillStrategy,
    code: &mut StackCode,
    failures: &mut FailureBlocks,
) -> FunctionResources {
    let options = module_plan.options;
    let function = &module.functions[id];
    let first_site = code.inlined_calls.len() as u32;
    let mut plan = Plan::new(module_plan, function, id, policy, strategy, first_site);
    record_inlined_calls(&plan, code);

    let checkpoint = CodeCheckpoint::new(id, code);
    let (mut walk, spilled) = loop {
        if let Some(stable) = walk_until_stable(&plan, checkpoint, code, failures) {
            break stable;
        }
        let stricter = plan.strategy.stricter(options.stack_reach);
        plan = Plan::new(module_plan, function, id, policy, stricter, first_site);
    };

    if !walk.hints.is_empty() {
        walk = replan_loops(&plan, walk, &spilled, checkpoint, code, failures);
    }

    if options.dumps_layouts {
        let layout = describe_layout(&plan, &walk.starts, &spilled);
        code.layouts.push(layout);
    }
    if options.verify {
        verify(module, &plan, &walk, &spilled, code, failures);
    }

    // A rematerialized value has an index like any other spilled value, but never uses its slot.
    let needs_memory = spilled.iter().any(|&value| plan.needs_spill_slot(value));
    let spill_slots = if needs_memory { spilled.len() } else { 0 };
    FunctionResources {
        spill_slots: spill_slots as u32,
        usage: walk.usage,
    }
}

/// Adds the function's inlined calls to the table of the whole object.
fn record_inlined_calls(plan: &Plan, code: &mut StackCode) {
    // The first site is the function itself.
    for site in plan.function.sites.iter().skip(1) {
        code.inlined_calls.push(InlinedCall {
            call: site.call.span,
            callee: site.callee,
            outer: plan.site_number(site.call),
        });
    }
}

/// Walks the function until a walk needs no further spill, and keeps the code of that walk.
/// Returns `None` if it gives up.
fn walk_until_stable(
    plan: &Plan,
    checkpoint: CodeCheckpoint,
    code: &mut StackCode,
    failures: &mut FailureBlocks,
) -> Option<(WalkResult, SpillSet)> {
    let hints = LayoutHints::default();
    let reach = plan.options.stack_reach;
    let max_walks = plan.strategy.max_walks(plan.function, reach);
    let mut spilled = plan.initial_spills.clone();

    for walks_left in (0..max_walks).rev() {
        let spill_count = spilled.len();
        let walk =
            Scheduler::new(plan, code, failures, &mut spilled, &hints, walks_left == 0).walk();
        let has_given_up = walk.is_none();
        if let Some(walk) = walk
            && spilled.len() == spill_count
        {
            return Some((walk, spilled));
        }

        // The walk has found values out of reach, so its code is discarded.
        checkpoint.roll_back(code, failures);
        if has_given_up {
            break;
        }
    }
    None
}

/// Walks the function again with the layouts that its back edges recommend, for as long as that
/// makes the code cheaper. A walk that would spill more is not used.
fn replan_loops(
    plan: &Plan,
    mut best: WalkResult,
    spilled: &SpillSet,
    checkpoint: CodeCheckpoint,
    code: &mut StackCode,
    failures: &mut FailureBlocks,
) -> WalkResult {
    let mut best_price = checkpoint.price_since(code, plan.options);
    let mut best_hints = LayoutHints::default();
    let mut walk_with = |hints: &LayoutHints| {
        checkpoint.roll_back(code, failures);
        let mut new_spilled = spilled.clone();
        let walk = Scheduler::new(plan, code, failures, &mut new_spilled, hints, true).walk()?;
        let price = checkpoint.price_since(code, plan.options);
        (new_spilled.len() == spilled.len()).then_some((walk, price))
    };

    for _ in 0..plan.replanning_walks() {
        // Another walk takes as long as the first, so the hints must promise enough.
        let promised = total_saving(&best.hints) * plan.replanning_walks() as f32;
        if promised <= MIN_REPLANNING_GAIN * best_price {
            break;
        }
        let mut hints = best_hints.clone();
        hints.extend(best.hints);
        match walk_with(&hints) {
            Some((walk, price)) if price < best_price => {
                best = walk;
                best_price = price;
                best_hints = hints;
            }
            _ => {
                let (walk, _) = walk_with(&best_hints).expect("this walk has succeeded before");
                return walk;
            }
        }
    }
    best
}

/// Records the scheduler's choices for the explorer.
fn describe_layout(plan: &Plan, starts: &BlockStarts, spilled: &SpillSet) -> StackLayout {
    let stacks = starts.iter().map(|start| match start {
        Some(start) => start.stack.clone(),
        None => Vec::new(),
    });
    let spilled = spilled.iter().copied();
    let in_memory = spilled.filter(|&value| plan.needs_spill_slot(value));
    StackLayout {
        stacks: stacks.collect(),
        live_in: plan.live_in_with_spills(),
        spilled: in_memory.collect(),
        return_address: plan.return_address,
    }
}

/// Hands the function's code to the checker, which panics if it differs from the IR.
fn verify(
    module: &Module,
    plan: &Plan,
    walk: &WalkResult,
    spilled: &SpillSet,
    code: &StackCode,
    failures: &FailureBlocks,
) {
    let accepts_any_stack = |&block: &Block| plan.accepts_any_stack(block);
    let slot_content = |&value: &Value| plan.needs_spill_slot(value).then_some(value);
    let blocks = plan.function.blocks.indices();
    let claims = Claims {
        starts: &walk.starts,
        accept_any_stack: blocks.filter(accepts_any_stack).collect(),
        spill_slots: spilled.iter().map(slot_content).collect(),
        live_in: plan.live_in_with_spills(),
        return_address: plan.return_address,
        stack_reach: plan.options.evm_version.stack_reach(),
        max_height: walk.usage.max_height(),
        failures: failures.by_label(),
        takes_address_first: &|callee| plan.callees[callee].takes_address_first,
        may_reenter: &|callee| plan.graph.same_component(plan.id, callee),
    };
    check::check_function(module, plan.id, code, &claims);
}
