//! Partial inlining: splits the slow path off a function that may return early, so that the inliner
//! can copy the test without the rest.
//!
//! The function's first block, the *head*, must end in a branch of which one edge returns at once.
//! All that the other edge leads to becomes a new function, the *tail*, whose parameters are the
//! values of the head that it uses. The same instructions run in the same order as before, with a
//! call between them. The head must change nothing but scratch memory, and must not read the free
//! memory pointer, so no allocation and no release of memory is parted from its counterpart.
//!
//! If no call to the head is inlined after all, the tail has only one call, and moves back.
//!
//! ```text
//! fn @accrue(id) {                  fn @accrue(id) {
//!   last = sload id                   last = sload id
//!   same = eq last, timestamp         same = eq last, timestamp
//!   branch same, done, slow           branch same, done, slow
//! slow:                             slow:
//!   ...                               @accrue_1(id, last)
//!   ret                               ret
//! done:                             done:
//!   ret                               ret
//! }                                 }
//! ```

use ferrosol_ir::tuning::passes::partial_inlining as tuning;
use ferrosol_ir::{
    Block, Cfg, Edge, FuncId, Function, Inlining, InstData, Op, Opcode, Spaces, Terminator, Value,
    Values,
};
use ferrosol_source::Span;
use oxc_index::IndexVec;

use crate::analysis::size::{CALL_GAS, block_bytes, function_bytes};
use crate::analysis::{FunctionSummary, Replacements, use_counts};
use crate::body::{AnalyzedBody, Bodies, FunctionSummaries, PassContext};
use crate::passes::simplify_cfg;

/// Splits the suitable functions among those that have several calls.
pub(crate) fn run(
    bodies: &mut Bodies,
    summaries: &mut FunctionSummaries,
    call_counts: &IndexVec<FuncId, u32>,
    base: PassContext,
) {
    for (id, &count) in call_counts.iter_enumerated() {
        if count < 2 {
            continue;
        }
        let tail_id = bodies.next_idx();
        let Some(tail) = split(&mut bodies[id], tail_id, &base.with_summaries(summaries)) else {
            continue;
        };
        let tail_summary = FunctionSummary::of(&tail, &base.with_summaries(summaries));
        summaries.push(tail_summary);
        bodies.push(tail);

        // The head still does what it did, so only the estimates in its summary change.
        let head_summary = FunctionSummary::of(&bodies[id], &base.with_summaries(summaries));
        summaries[id].bytes = head_summary.bytes;
        summaries[id].pressure = head_summary.pressure;
    }
}

/// Splits `body` if that may pay, and returns the tail, which must become the function `tail_id`.
fn split(body: &mut AnalyzedBody, tail_id: FuncId, context: &PassContext) -> Option<AnalyzedBody> {
    let function = &mut body.function;
    let slow = slow_edge(function)?;
    let head_bytes = block_bytes(function, Block::ENTRY);
    if function.attributes.inlining != Inlining::ByCost
        || head_bytes > tuning::MAX_HEAD_BYTES
        || context.model.price(head_bytes, -CALL_GAS, 1.0) > 0.0
    {
        return None;
    }

    let (tail, arguments) = extract_tail(function, slow, context);
    let tail_bytes = function_bytes(&tail.function);
    if !tail.function.can_return()
        || tail_bytes < tuning::MIN_TAIL_BYTES
        || arguments.len() > tuning::MAX_TAIL_PARAMETERS
    {
        return None;
    }

    let origin = function.blocks[Block::ENTRY].origin;
    let block = function.add_block(0);
    let call = function.add_inst(Op::Call(tail_id), arguments, function.result_count, origin);
    function.blocks[block].insts.push(call);
    function.blocks[block].terminator =
        Terminator::Return(function.insts[call].results.iter().collect());
    function.blocks[block].origin = origin;
    function.blocks[Block::ENTRY].terminator.edges_mut()[slow] = Edge::new(block, &[]);
    simplify_cfg::run(body, context);
    Some(tail)
}

/// The index of the edge out of the head that does not return at once.
fn slow_edge(function: &Function) -> Option<usize> {
    let Terminator::Branch { edges, .. } = &function.blocks[Block::ENTRY].terminator else {
        return None;
    };
    let is_harmless = |inst: &InstData| match inst.op {
        Op::MappingSlot | Op::DataSlot => true,
        // A parameter is taken to point below the free memory pointer, so none may be that pointer.
        Op::FreePointer => false,
        Op::Evm(Opcode::MLoad) => !function.is_constant(inst.args[0]),
        Op::Call(_) => false,
        op => Spaces::REVERT.contains(op.effects().writes),
    };
    if !function.block_insts(Block::ENTRY).all(is_harmless) {
        return None;
    }
    let returns_at_once = |edge: &Edge| {
        let target = &function.blocks[edge.target];
        target.insts.is_empty() && matches!(target.terminator, Terminator::Return(_))
    };
    edges.iter().position(returns_at_once).map(|fast| 1 - fast)
}

/// Copies what the slow edge leads to into a new function. Also returns the arguments for it.
fn extract_tail(function: &Function, slow: usize, context: &PassContext) -> (AnalyzedBody, Values) {
    let mut tail = AnalyzedBody::new(function.clone());
    // No declaration stands for the tail, so a call to it opens no frame in a stack trace. It
    // keeps the name, under which the explorer shows both parts.
    tail.function.span = Span::NONE;
    let entry = &mut tail.function.blocks[Block::ENTRY];
    entry.terminator = Terminator::Jump(entry.terminator.edges()[slow].clone());
    entry.insts.clear();
    entry.params.clear();

    // The blocks that only the fast edge leads to must not count as uses.
    let cfg = Cfg::new(&tail.function);
    for (block, data) in tail.function.blocks.iter_mut_enumerated() {
        if !cfg.is_reachable(block) {
            data.terminator = Terminator::Unreachable;
        }
    }
    let uses = use_counts(&tail.function);
    let results = function
        .block_insts(Block::ENTRY)
        .flat_map(|inst| inst.results.iter());
    let defined = function.parameters().iter().copied().chain(results);
    let arguments: Values = defined.filter(|&value: &Value| uses[value] > 0).collect();
    let mut replacements = Replacements::default();
    for &argument in &arguments {
        replacements.insert(argument, tail.function.add_parameter(Block::ENTRY));
    }
    replacements.apply(&mut tail.function);
    simplify_cfg::run(&mut tail, context);
    (tail, arguments)
}
