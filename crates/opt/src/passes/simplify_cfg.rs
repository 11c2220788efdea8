//! Control-flow graph simplification. Users know the pass as `tidy`. It is required.
//!
//! It takes these steps once each:
//!
//! 1. Fold branches that can go only one way, and empty the blocks that cannot be reached.
//! 2. Remove the block parameters that always get the same value (trivial phis).
//! 3. Thread jumps past empty blocks, and turn a branch to a failure into a guard.
//! 4. Repeat step 1, and merge each block into its predecessor if they always run in sequence.
//!
//! No edge is threaded past a loop header, so the graph stays reducible.
//!
//! Ensures: no unreachable block holds code.

use ferrosol_ir::tuning::passes::simplify_cfg::MAX_THREADED_BLOCKS;
use ferrosol_ir::{Block, Cfg, Edge, Function, Op, Opcode, Terminator, Value};
use oxc_index::{IndexVec, index_vec};

use super::edit::{append_inst, retain_parameters, translate_through_edge};
use crate::analysis::{Replacements, use_counts};
use crate::body::{AnalyzedBody, PassContext};

/// Simplifies the graph of a function. Jumps are threaded only when optimizing.
pub(crate) fn run(body: &mut AnalyzedBody, context: &PassContext) {
    simplify_cfg(&mut body.function, context.settings.optimize);
}

/// Simplifies the graph of a function. Without `should_thread_jumps`, every branch of the source
/// keeps a block of its own.
pub(crate) fn simplify_cfg(function: &mut Function, should_thread_jumps: bool) {
    if function.blocks.len() == 1 {
        return;
    }
    let cfg = prune(function);
    remove_trivial_parameters(function, &cfg);
    if should_thread_jumps {
        thread_jumps(function, &cfg);
    }
    let cfg = prune(function);
    merge_blocks(function, &cfg);
}

/// Folds terminators, empties the unreachable blocks, and returns the resulting graph.
fn prune(function: &mut Function) -> Cfg {
    for block in function.blocks.indices() {
        if let Some(edge) = only_possible_edge(function, block) {
            function.blocks[block].terminator = Terminator::Jump(edge.clone());
        }
    }

    let cfg = Cfg::new(function);
    for (block, data) in function.blocks.iter_mut_enumerated() {
        if !cfg.is_reachable(block) {
            data.insts.clear();
            data.params.clear();
            data.terminator = Terminator::Unreachable;
        }
    }
    cfg
}

/// The edge that a block's branch or switch always takes, if there is one.
fn only_possible_edge(function: &Function, block: Block) -> Option<&Edge> {
    match &function.blocks[block].terminator {
        Terminator::Switch { edges, .. } if edges.len() == 1 => Some(&edges[0]),
        // A branch that coverage tools count has to stay.
        Terminator::Branch {
            condition,
            edges: [then, otherwise],
        } if !function.ends_in_decision(block) => match function.as_constant(*condition) {
            Some(word) if word.is_zero() => Some(otherwise),
            Some(_) => Some(then),
            None => (then == otherwise).then_some(then),
        },
        _ => None,
    }
}

/// Removes each block parameter whose arguments are all one value, or the parameter itself.
fn remove_trivial_parameters(function: &mut Function, cfg: &Cfg) {
    let mut blocks: Vec<Block> = cfg.reverse_postorder[1..]
        .iter()
        .copied()
        .filter(|&block| !function.blocks[block].params.is_empty())
        .collect();
    let has_loops = blocks.iter().any(|&block| cfg.is_loop_header(block));
    let mut incoming: IndexVec<Block, Vec<&Edge>> = index_vec![Vec::new(); function.blocks.len()];
    for &block in &cfg.reverse_postorder {
        for edge in function.blocks[block].terminator.edges() {
            if !edge.args.is_empty() {
                incoming[edge.target].push(edge);
            }
        }
    }

    let mut replacements = Replacements::default();
    let mut has_replacements = false;
    loop {
        let mut is_changed = false;
        for &block in &blocks {
            let parameters = &function.blocks[block].params;
            is_changed |=
                replace_trivial_parameters(parameters, &incoming[block], &mut replacements);
        }
        has_replacements |= is_changed;
        // Without loops, one sweep in reverse postorder finds them all.
        if !is_changed || !has_loops {
            break;
        }
        // Nested loops lose their parameters from the inside out, so the sweeps alternate in
        // direction.
        blocks.reverse();
    }

    if has_replacements {
        retain_parameters(function, |parameter| {
            replacements.resolve(parameter) == parameter
        });
        replacements.apply(function);
    }
}

/// Records a replacement for each trivial parameter of one block, and says whether any was new.
fn replace_trivial_parameters(
    parameters: &[Value],
    incoming: &[&Edge],
    replacements: &mut Replacements,
) -> bool {
    let mut is_changed = false;
    for (index, &parameter) in parameters.iter().enumerate() {
        if replacements.resolve(parameter) != parameter {
            continue;
        }
        let arguments = incoming
            .iter()
            .map(|edge| replacements.resolve(edge.args[index]));
        let mut others = arguments.filter(|&argument| argument != parameter);
        if let Some(first) = others.next()
            && others.all(|other| other == first)
        {
            replacements.insert(parameter, first);
            is_changed = true;
        }
    }
    is_changed
}

/// Leads each edge past the empty blocks whose way out it determines.
fn thread_jumps(function: &mut Function, cfg: &Cfg) {
    let uses = use_counts(function);
    let can_bypass: IndexVec<Block, bool> = function
        .blocks
        .indices()
        .map(|block| can_bypass(function, cfg, &uses, block))
        .collect();

    for &block in cfg.reverse_postorder.iter().rev() {
        let mut terminator = std::mem::take(&mut function.blocks[block].terminator);
        for edge in terminator.edges_mut() {
            for _ in 0..MAX_THREADED_BLOCKS {
                if !can_bypass[edge.target] {
                    break;
                }
                let Some(next) = edge_past_target(function, edge) else {
                    break;
                };
                *edge = next;
            }
        }
        function.blocks[block].terminator = terminator;
        convert_branch_to_guard(function, block);
    }
}

/// Whether a block is empty, is no loop header, and defines no value that another block uses.
fn can_bypass(function: &Function, cfg: &Cfg, uses: &IndexVec<Value, u32>, block: Block) -> bool {
    let data = &function.blocks[block];
    let is_used_only_here = |&parameter: &Value| {
        let local_uses = data
            .terminator
            .uses()
            .filter(|&used| used == parameter)
            .count();
        local_uses == uses[parameter] as usize
    };
    data.insts.is_empty()
        && cfg.is_reachable(block)
        && !cfg.is_loop_header(block)
        && data.params.iter().all(is_used_only_here)
}

/// The edge on which control leaves the target of `edge`, if `edge` determines it.
fn edge_past_target(function: &Function, edge: &Edge) -> Option<Edge> {
    let target = &function.blocks[edge.target];
    // The block was empty at the start, but its branch may have become a guard since.
    if !target.insts.is_empty() {
        return None;
    }
    let translate = |value: Value| translate_through_edge(value, edge, target);
    let next = match &target.terminator {
        Terminator::Jump(next) => next,
        Terminator::Branch {
            condition,
            edges: [then, otherwise],
        } => {
            let word = function.as_constant(translate(*condition))?;
            if word.is_zero() { otherwise } else { then }
        }
        _ => return None,
    };
    Some(Edge {
        target: next.target,
        args: next.args.iter().map(|&arg| translate(arg)).collect(),
    })
}

/// Replaces a branch to a block that only fails by a guard and a jump along the other edge.
fn convert_branch_to_guard(function: &mut Function, block: Block) {
    let Terminator::Branch {
        mut condition,
        edges: [ref then, ref otherwise],
    } = function.blocks[block].terminator
    else {
        return;
    };
    let failure_at = |edge: &Edge| {
        let first = function.block_insts(edge.target).next()?;
        match first.op {
            Op::Fail(failure) => Some((failure, first.origin)),
            _ => None,
        }
    };
    let then_failure = failure_at(then);
    let Some((failure, origin)) = then_failure.or_else(|| failure_at(otherwise)) else {
        return;
    };
    let fails_if_nonzero = then_failure.is_some();
    let surviving_edge = if fails_if_nonzero { otherwise } else { then }.clone();

    if !fails_if_nonzero {
        let negation = append_inst(function, block, Opcode::IsZero, &[condition], origin);
        condition = function.insts[negation].result();
    }
    append_inst(function, block, Op::Guard(failure), &[condition], origin);
    function.blocks[block].terminator = Terminator::Jump(surviving_edge);
}

/// Appends each block that is entered by a single jump to the block that jumps to it.
fn merge_blocks(function: &mut Function, cfg: &Cfg) {
    let mut replacements = Replacements::default();
    // A block that has been merged is left without a terminator, so its own turn does nothing.
    for &block in &cfg.reverse_postorder {
        while let Terminator::Jump(edge) = &function.blocks[block].terminator
            && cfg.predecessors(edge.target).len() == 1
        {
            let Edge { target, args } = edge.clone();
            let successor = &mut function.blocks[target];
            for (parameter, argument) in successor.params.drain(..).zip(args) {
                replacements.insert(parameter, argument);
            }
            let insts = std::mem::take(&mut successor.insts);
            let terminator = std::mem::take(&mut successor.terminator);
            let origin = successor.origin;

            let data = &mut function.blocks[block];
            data.insts.extend(insts);
            data.terminator = terminator;
            data.origin = origin;
        }
    }
    replacements.apply(function);
}
