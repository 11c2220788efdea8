//! Works out what Hardhat needs of the code, to make stack traces from its source map.
//!
//! Hardhat opens a frame at each jump that is marked as a call. It finds the failing line like
//! this:
//!
//! - For a panic or a custom error, it takes the last instruction that has a span. So the code that
//!   reverts may be shared.
//! - For a reason string or a revert without data, it takes the `REVERT` itself, and only once a
//!   marked jump has landed on a span. So such a `REVERT` is never shared among sites, unless it
//!   lies in a routine that each site calls by a marked jump.
//! - It takes a failure that has neither data nor a span for one of the compiler's own checks.
//!   Before the first frame it blames the arguments. After that it blames an account without code,
//!   or what a call has returned.
//!
//! The optimizer inlines a function into its entry point, which leaves no marked jump.
//! [`mark_frames`] puts one back where a failure needs it.

use ferrosol_ir::{
    Block, CallGraph, Cfg, Dominators, Failure, FuncId, Function, InstData, Loops, Module, Op,
    Opcode, Origin, Site, Spaces, U256, Value, Values,
};
use indexmap::IndexMap;
use oxc_index::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

/// The size of the shortest `Error(string)`: a selector, an offset and a length.
const MIN_REASON_BYTES: usize = 4 + 2 * 32;
/// The shift that aligns a selector at the high end of a word.
const SELECTOR_SHIFT: usize = 224;

/// What an instruction, or a function with all its callees, needs for its stack traces to be right.
#[derive(Clone, Copy, Default)]
pub(crate) struct TraceNeeds {
    /// Whether tools report the location of anything in it. They can name a call of it only if that
    /// is a marked jump.
    pub is_reported: bool,
    /// Whether it has a failure that is traced to its line only if some frame is open.
    pub any_frame: bool,
    /// Whether it has a failure without a span, which is traced no further than to the call's
    /// frame.
    pub own_frame: bool,
}

/// An instruction whose location tools report.
struct ReportedInst<'f> {
    block: Block,
    inst: &'f InstData,
    needs: TraceNeeds,
}

/// Computes the needs of every function, from its callees up.
pub(crate) fn compute_needs(module: &Module, graph: &CallGraph) -> IndexVec<FuncId, TraceNeeds> {
    // A callee on a cycle may not have been visited yet, and is assumed to need everything.
    let everything = TraceNeeds {
        is_reported: true,
        any_frame: true,
        own_frame: true,
    };
    let mut needs = index_vec![everything; module.functions.len()];
    for id in graph.bottom_up() {
        let mut total = TraceNeeds::default();
        for reported in find_reported_insts(module, &module.functions[id], &needs) {
            total.is_reported |= reported.needs.is_reported;
            total.any_frame |= reported.needs.any_frame;
            total.own_frame |= reported.needs.own_frame;
        }
        needs[id] = total;
    }
    needs
}

fn find_reported_insts<'f>(
    module: &Module,
    function: &'f Function,
    callee_needs: &IndexVec<FuncId, TraceNeeds>,
) -> Vec<ReportedInst<'f>> {
    let mut reported = Vec::new();
    for block in function.blocks.indices() {
        let mut last_external_call = None;
        for inst in function.block_insts(block) {
            let mut needs = inst_needs(module, function, inst, callee_needs);
            // A failure that has the span of the last external call is blamed on what that call has
            // returned, with or without a frame.
            if last_external_call == Some(inst.origin) && !is_code_check(function, inst) {
                needs.any_frame = false;
            }
            if let Op::Evm(opcode) = inst.op
                && opcode.effects().writes.contains(Spaces::RETURN_DATA)
            {
                last_external_call = Some(inst.origin);
            }
            if needs.is_reported {
                reported.push(ReportedInst { block, inst, needs });
            }
        }
    }
    reported
}

fn inst_needs(
    module: &Module,
    function: &Function,
    inst: &InstData,
    callee_needs: &IndexVec<FuncId, TraceNeeds>,
) -> TraceNeeds {
    let has_span = !inst.origin.span.is_none();
    let mut needs = TraceNeeds {
        is_reported: true,
        any_frame: false,
        own_frame: false,
    };
    match inst.op {
        Op::Call(id) => {
            let callee = &module.functions[id];
            needs = callee_needs[id];
            if has_span && !callee.span.is_none() {
                // A call that returns is a marked jump, which opens the frame by itself.
                needs.any_frame = needs.any_frame && !callee.can_return();
                needs.own_frame = false;
            }
        }
        Op::Guard(Failure::Empty | Failure::Bare) | Op::Fail(Failure::Empty | Failure::Bare) => {
            needs.any_frame = true;
        }
        Op::Evm(Opcode::Revert) if raises_custom_error(function, inst) => {}
        Op::Evm(Opcode::Revert | Opcode::Invalid) => {
            needs.any_frame = has_span;
            needs.own_frame = !has_span;
        }
        op => needs.is_reported = op.effects().is_reported(),
    }
    needs
}

/// Whether an instruction is the guard that fails if an account has no code.
pub(crate) fn is_code_check(function: &Function, inst: &InstData) -> bool {
    if inst.op != Op::Guard(Failure::Empty) {
        return false;
    }
    defining_opcode(function, inst.args[0], Opcode::IsZero).is_some_and(|is_zero| {
        defining_opcode(function, is_zero.args[0], Opcode::ExtCodeSize).is_some()
    })
}

/// The instruction that defines `value`, if it has the given opcode.
fn defining_opcode(function: &Function, value: Value, opcode: Opcode) -> Option<&InstData> {
    let definition = function.definition(value);
    definition.filter(|inst| inst.op == Op::Evm(opcode))
}

/// Whether a `REVERT` is sure to give data, and that data is no `Error(string)`.
pub(crate) fn raises_custom_error(function: &Function, revert: &InstData) -> bool {
    let Some(&length) = function.as_constant(revert.args[1]) else {
        return false;
    };
    if length < U256::from(MIN_REASON_BYTES) {
        return !length.is_zero();
    }
    let selector = U256::from(Failure::ERROR_SELECTOR);
    !function.has_constant(selector) && !function.has_constant(selector << SELECTOR_SHIFT)
}

/// Puts an [`Op::Mark`] wherever optimized code is to open a frame for a function that was inlined
/// into an entry point. A late pass turns each such mark into a marked jump.
pub(crate) fn mark_frames(module: &mut Module, graph: &CallGraph) {
    let callee_needs = compute_needs(module, graph);
    for id in module.functions.indices() {
        let function = &module.functions[id];
        if id != Module::ENTRY && !function.attributes.is_entry_point {
            continue;
        }
        for (site, blocks) in find_blocks_needing_frames(module, function, &callee_needs) {
            insert_frame_mark(&mut module.functions[id], site, &blocks);
        }
    }
}

/// Finds the blocks that need a frame, grouped by the outermost inlined call that holds them.
fn find_blocks_needing_frames(
    module: &Module,
    function: &Function,
    callee_needs: &IndexVec<FuncId, TraceNeeds>,
) -> IndexMap<Site, Vec<Block>> {
    let delegating_blocks = find_delegating_blocks(function);
    let mut blocks_by_site: IndexMap<Site, Vec<Block>> = IndexMap::new();
    for ReportedInst { block, inst, needs } in find_reported_insts(module, function, callee_needs) {
        let is_traced_anyway = match inst.op {
            // The call of a function that has a span opens the frame by itself.
            Op::Call(callee) => !module.functions[callee].span.is_none(),
            // Without a frame, a trace names the start of the function. For a getter that is right.
            Op::Guard(Failure::Bare) => inst.origin.span == function.span,
            _ => false,
        };
        let site = inst.origin.site;
        if !needs.any_frame || site == Site::ROOT || is_traced_anyway {
            continue;
        }

        let outermost = outermost_site(function, site);
        let blocks = blocks_by_site.entry(outermost).or_default();
        blocks.push(block);
        // Hardhat follows a failure through a proxy only if no frame opens after the proxy's call.
        if forwards_return_data(function, inst)
            && let Some(&delegating) = delegating_blocks.get(&site)
        {
            blocks.push(delegating);
        }
    }
    blocks_by_site
}

/// For each inlined call that makes a `DELEGATECALL`, the last block in which it does.
fn find_delegating_blocks(function: &Function) -> FxHashMap<Site, Block> {
    let mut blocks = FxHashMap::default();
    for block in function.blocks.indices() {
        for inst in function.block_insts(block) {
            if inst.op == Op::Evm(Opcode::DelegateCall) {
                blocks.insert(inst.origin.site, block);
            }
        }
    }
    blocks
}

/// Whether an instruction is a `REVERT` with as much data as the last call has returned.
fn forwards_return_data(function: &Function, inst: &InstData) -> bool {
    inst.op == Op::Evm(Opcode::Revert)
        && defining_opcode(function, inst.args[1], Opcode::ReturnDataSize).is_some()
}

fn outermost_site(function: &Function, mut site: Site) -> Site {
    while function.sites[site].call.site != Site::ROOT {
        site = function.sites[site].call.site;
    }
    site
}

/// Marks a point that runs at most once, before all of `blocks` and after the arguments have been
/// checked.
fn insert_frame_mark(function: &mut Function, site: Site, blocks: &[Block]) {
    let block = common_dominator_outside_loops(function, blocks);
    let index = index_after_argument_checks(function, block);
    let origin = Origin {
        span: function.sites[site].callee,
        site: Site::ROOT,
    };
    let mark = function.add_inst(Op::Mark, Values::new(), 0, origin);
    function.blocks[block].insts.insert(index, mark);
}

fn common_dominator_outside_loops(function: &Function, blocks: &[Block]) -> Block {
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(&cfg);
    let loops = Loops::new(&cfg);
    let mut common = blocks[0];
    for &block in blocks {
        while !dominators.dominates(common, block) || loops.depth(common) > 0 {
            common = dominators.immediate_dominator(common);
        }
    }
    common
}

/// The index after the last guard or call that precedes any inlined code which can fail or call
/// out.
///
/// The entry point's own code may also follow the inlined function, so the scan must stop there.
fn index_after_argument_checks(function: &Function, block: Block) -> usize {
    let mut after_checks = 0;
    for (index, inst) in function.block_insts(block).enumerate() {
        let writes = inst.op.effects().writes;
        let is_inlined = inst.origin.site != Site::ROOT;
        if is_inlined && writes.intersects(Spaces::REVERT | Spaces::RETURN_DATA) {
            break;
        }
        if matches!(inst.op, Op::Guard(_) | Op::Call(_)) {
            after_checks = index + 1;
        }
    }
    after_checks
}
