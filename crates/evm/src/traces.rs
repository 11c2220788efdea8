//! What tools need of the code to make stack traces from its source map.
//!
//! Hardhat opens a frame at each jump that is marked as a call, and finds the failing line like this:
//!
//! - For a panic or a custom error, it takes the last instruction that has a span. The code that reverts may be shared.
//! - For a reason or no data, it takes the `REVERT` itself, and only once a marked jump has landed on a span. So such a
//!   `REVERT` is never shared among sites, unless it lies in a routine that each site calls by a marked jump.
//! - A failure without data or span is a check of the compiler's own. Before the first frame it blames the arguments,
//!   and after it an account without code, or what a call has returned.
//!
//! The optimizer inlines a function into its entry point, which leaves no marked jump. [`mark_frames`] puts one back
//! where a failure needs it.
//!
//! forge decodes the arguments of an internal call when the `JUMPDEST` has the span of a function, and reads them
//! from the top of the stack. So only functions that have their arguments there get that span.

use ferrosol_ir::{
    Block, CallGraph, Cfg, Dominators, Failure, FuncId, Function, InstData, Loops, Module, Op,
    Opcode, Origin, Site, Spaces, U256, Value, Values,
};
use ferrosol_source::Span;
use indexmap::IndexMap;
use oxc_index::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use crate::{MapEntry, Options};

/// The size of the shortest `Error(string)`.
const MIN_REASON_BYTES: usize = 4 + 2 * 32;

/// What a function, with those that it calls, asks of its callers.
#[derive(Clone, Copy, Default)]
pub(crate) struct Needs {
    /// Whether tools report the place of anything in it. They can name the call only if that is a marked jump.
    pub is_reported: bool,
    /// Whether a failure is traced to its line only if some frame is open.
    pub any_frame: bool,
    /// Whether a failure is traced no further than to the frame of the call.
    pub own_frame: bool,
}

pub(crate) fn needs(module: &Module, graph: &CallGraph) -> IndexVec<FuncId, Needs> {
    let unknown = Needs {
        is_reported: true,
        any_frame: true,
        own_frame: true,
    };
    let mut needs = index_vec![unknown; module.functions.len()];
    for id in graph.bottom_up() {
        let mut all = Needs::default();
        for (_, _, own) in needs_of_each(module, &module.functions[id], &needs) {
            all.is_reported |= own.is_reported;
            all.any_frame |= own.any_frame;
            all.own_frame |= own.own_frame;
        }
        needs[id] = all;
    }
    needs
}

/// The instructions of a function whose place tools report, each with its block and its needs.
fn needs_of_each<'f>(
    module: &Module,
    function: &'f Function,
    known: &IndexVec<FuncId, Needs>,
) -> Vec<(Block, &'f InstData, Needs)> {
    let mut reported = Vec::new();
    for block in function.blocks.indices() {
        let mut last_call = None;
        for inst in function.block_insts(block) {
            let mut needs = needs_of(module, function, inst, known);
            // A failure that has the span of the last call is blamed on what that has returned, with or without a frame.
            if last_call == Some(inst.origin) && !is_code_check(function, inst) {
                needs.any_frame = false;
            }
            if matches!(inst.op, Op::Evm(opcode) if opcode.effects().writes.contains(Spaces::RETURN_DATA))
            {
                last_call = Some(inst.origin);
            }
            if needs.is_reported {
                reported.push((block, inst, needs));
            }
        }
    }
    reported
}

/// Whether an instruction is the guard that fails if an account has no code.
pub(crate) fn is_code_check(function: &Function, inst: &InstData) -> bool {
    let operand_of = |value: Value, opcode: Opcode| {
        function
            .definition(value)
            .filter(|inst| inst.op == Op::Evm(opcode))
            .map(|inst| inst.args[0])
    };
    inst.op == Op::Guard(Failure::Empty)
        && operand_of(inst.args[0], Opcode::IsZero)
            .is_some_and(|size| operand_of(size, Opcode::ExtCodeSize).is_some())
}

fn needs_of(
    module: &Module,
    function: &Function,
    inst: &InstData,
    known: &IndexVec<FuncId, Needs>,
) -> Needs {
    let has_span = !inst.origin.span.is_none();
    match inst.op {
        Op::Call(callee) if module.functions[callee].span.is_none() || !has_span => known[callee],
        Op::Call(callee) => {
            // A call that returns is a marked jump, which opens the frame by itself.
            let any_frame = known[callee].any_frame && !module.functions[callee].can_return();
            Needs {
                any_frame,
                own_frame: false,
                ..known[callee]
            }
        }
        Op::Guard(Failure::Empty | Failure::Bare) | Op::Fail(Failure::Empty | Failure::Bare) => {
            Needs {
                is_reported: true,
                any_frame: true,
                own_frame: false,
            }
        }
        Op::Evm(Opcode::Revert) if raises_custom_error(function, inst) => Needs {
            is_reported: true,
            ..Needs::default()
        },
        Op::Evm(Opcode::Revert | Opcode::Invalid) => Needs {
            is_reported: true,
            any_frame: has_span,
            own_frame: !has_span,
        },
        op => Needs {
            is_reported: op.effects().is_reported(),
            ..Needs::default()
        },
    }
}

/// Whether a `REVERT` is sure to give data, and that is no `Error(string)`.
pub(crate) fn raises_custom_error(function: &Function, revert: &InstData) -> bool {
    let Some(&length) = function.as_constant(revert.args[1]) else {
        return false;
    };
    if length < U256::from(MIN_REASON_BYTES) {
        return !length.is_zero();
    }
    let selector = U256::from(Failure::ERROR_SELECTOR);
    !function.has_constant(selector) && !function.has_constant(selector << 224)
}

/// Puts an [`Op::Mark`] wherever optimized code is to open a frame for a function that was inlined into an entry point.
pub(crate) fn mark_frames(module: &mut Module, graph: &CallGraph) {
    let needs = needs(module, graph);
    for id in module.functions.indices() {
        let function = &module.functions[id];
        if id != Module::ENTRY && !function.attributes.is_entry_point {
            continue;
        }
        let delegating = delegating_blocks(function);
        // The blocks that need a frame, by the inlined function that holds them.
        let mut needing: IndexMap<Site, Vec<Block>> = IndexMap::new();
        for (block, inst, needs) in needs_of_each(module, function, &needs) {
            let is_traced = match inst.op {
                // The call of a function that has a span opens the frame by itself.
                Op::Call(callee) => !module.functions[callee].span.is_none(),
                // Without a frame, a trace names the start of the function, and that is all there is to a getter.
                Op::Guard(Failure::Bare) => inst.origin.span == function.span,
                _ => false,
            };
            if needs.any_frame && inst.origin.site != Site::ROOT && !is_traced {
                let blocks = needing
                    .entry(outermost(function, inst.origin.site))
                    .or_default();
                blocks.push(block);
                // Hardhat follows a failure through a proxy only if no frame is opened after the proxy's call.
                if passes_on_failure(function, inst) {
                    blocks.extend(delegating.get(&inst.origin.site));
                }
            }
        }
        for (site, blocks) in needing {
            open_frame(&mut module.functions[id], site, &blocks);
        }
    }
}

/// The blocks that have a `DELEGATECALL`, by the inlined function that makes it.
fn delegating_blocks(function: &Function) -> FxHashMap<Site, Block> {
    let mut blocks = FxHashMap::default();
    for block in function.blocks.indices() {
        for inst in function
            .block_insts(block)
            .filter(|inst| inst.op == Op::Evm(Opcode::DelegateCall))
        {
            blocks.insert(inst.origin.site, block);
        }
    }
    blocks
}

/// Whether an instruction is a `REVERT` with as much data as the last call has returned.
fn passes_on_failure(function: &Function, inst: &InstData) -> bool {
    inst.op == Op::Evm(Opcode::Revert)
        && function
            .definition(inst.args[1])
            .is_some_and(|size| size.op == Op::Evm(Opcode::ReturnDataSize))
}

fn outermost(function: &Function, mut site: Site) -> Site {
    while function.sites[site].call.site != Site::ROOT {
        site = function.sites[site].call.site;
    }
    site
}

/// Marks one place that runs at most once, before all of `blocks` and after the arguments have been checked.
fn open_frame(function: &mut Function, site: Site, blocks: &[Block]) {
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(&cfg);
    let loops = Loops::new(&cfg);
    let mut place = blocks[0];
    for &block in blocks {
        while !dominators.dominates(place, block) || loops.depth(place) > 0 {
            place = dominators.parent(place);
        }
    }
    // The entry point's own code comes before the inlined function, and may also follow it.
    let before_inlined = function.block_insts(place).take_while(|inst| {
        inst.origin.site == Site::ROOT
            || !inst
                .op
                .effects()
                .writes
                .intersects(Spaces::REVERT | Spaces::RETURN_DATA)
    });
    let is_check = |inst: &InstData| matches!(inst.op, Op::Guard(_) | Op::Call(_));
    let index = before_inlined
        .enumerate()
        .filter(|(_, inst)| is_check(inst))
        .last()
        .map_or(0, |(index, _)| index + 1);
    let origin = Origin {
        span: function.sites[site].callee,
        site: Site::ROOT,
    };
    let mark = function.add_inst(Op::Mark, Values::new(), 0, origin);
    function.blocks[place].insts.insert(index, mark);
}

/// Moves the later words of wide parameters beneath all others, since forge reads one word for each parameter.
pub(crate) fn put_first_words_on_top(module: &mut Module) {
    let masks: IndexVec<FuncId, u64> = module
        .functions
        .iter()
        .map(|function| function.attributes.later_words)
        .collect();
    let reorder = |values: &mut Values, mask: u64| {
        let is_later = |index: usize| mask.unbounded_shr(index as u32) & 1 == 1;
        let (later, first): (Vec<_>, Vec<_>) = values
            .drain(..)
            .enumerate()
            .partition(|&(index, _)| is_later(index));
        values.extend(later.into_iter().chain(first).map(|(_, value)| value));
    };
    for (function, &mask) in module.functions.iter_mut().zip(&masks) {
        reorder(&mut function.blocks[Block::ENTRY].params, mask);
        for block in function.blocks.indices() {
            for &inst in &function.blocks[block].insts {
                if let InstData {
                    op: Op::Call(callee),
                    args,
                    ..
                } = &mut function.insts[inst]
                    && masks[*callee] != 0
                {
                    reorder(args, masks[*callee]);
                }
            }
        }
    }
}

/// Whether a function has its arguments on top of the stack, and its return address beneath them.
pub(crate) fn takes_address_first(function: &Function, options: &Options) -> bool {
    !options.optimize
        && !function.span.is_none()
        && (1..=options.stack_reach).contains(&function.parameters().len())
        && function.can_return()
}

/// The origin of a function's `JUMPDEST`.
pub(crate) fn landing(function: &Function, options: &Options) -> MapEntry {
    let has_arguments_on_top = function.parameters().is_empty()
        || !function.can_return()
        || takes_address_first(function, options);
    let has_wide_results = function
        .attributes
        .later_words
        .unbounded_shr(function.parameters().len() as u32)
        != 0;
    let is_decodable = !options.optimize && has_arguments_on_top && !has_wide_results;
    MapEntry::at(if is_decodable {
        function.span
    } else {
        start_of(function.span)
    })
}

/// An empty span, which names the line of a function and is not taken for its declaration.
pub(crate) fn start_of(span: Span) -> Span {
    Span {
        end: span.start,
        ..span
    }
}
