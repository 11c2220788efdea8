//! Straightens the control-flow graph: drops what cannot be reached and parameters that are always
//! one value, jumps past empty blocks, turns a branch to a failure into a guard, and joins blocks
//! that always follow one another.
//!
//! No edge is ever led past a loop header, so the graph stays reducible.

use ferrosol_ir::{Block, Cfg, Edge, Failure, Function, Op, Opcode, Terminator, Value, Values};
use oxc_index::{IndexVec, index_vec};

use crate::analysis::{Replacements, use_counts};
use crate::body::{Body, Context};

/// The most empty blocks that one edge is led past.
const MAX_SKIPS: usize = 16;

pub(crate) fn run(body: &mut Body, context: &Context) {
    simplify_cfg(&mut body.function, context.settings.optimize);
}

/// Unless it `threads_jumps`, every branch of the source keeps a block of its own.
pub(crate) fn simplify_cfg(function: &mut Function, threads_jumps: bool) {
    if function.blocks.len() == 1 {
        return;
    }
    let cfg = prune(function);
    drop_constant_parameters(function, &cfg);
    if threads_jumps {
        skip_empty_blocks(function, &cfg);
    }
    let cfg = prune(function);
    join_blocks(function, &cfg);
}

fn prune(function: &mut Function) -> Cfg {
    for block in function.blocks.indices() {
        if let Terminator::Switch { edges, .. } = &function.blocks[block].terminator
            && let [only] = &edges[..]
        {
            function.blocks[block].terminator = Terminator::Jump(only.clone());
        } else if let Terminator::Branch { condition, edges } = &function.blocks[block].terminator
            && !function.ends_in_decision(block)
        {
            let taken = function
                .as_constant(*condition)
                .map(|word| usize::from(word.is_zero()))
                .or((edges[0] == edges[1]).then_some(0));
            for edge in taken.map(|index| edges[index].clone()) {
                function.blocks[block].terminator = Terminator::Jump(edge);
            }
        }
    }
    let cfg = Cfg::new(function);
    for (_, data) in function
        .blocks
        .iter_mut_enumerated()
        .filter(|(block, _)| !cfg.is_reachable(*block))
    {
        data.insts.clear();
        data.params.clear();
        data.terminator = Terminator::Unreachable;
    }
    cfg
}

fn drop_constant_parameters(function: &mut Function, cfg: &Cfg) {
    let mut with_parameters: Vec<Block> = cfg.order[1..]
        .iter()
        .copied()
        .filter(|&block| !function.blocks[block].params.is_empty())
        .collect();
    let has_loops = with_parameters
        .iter()
        .any(|&block| cfg.is_loop_header(block));
    let mut incoming: IndexVec<Block, Vec<&Edge>> = index_vec![Vec::new(); function.blocks.len()];
    for edge in cfg
        .order
        .iter()
        .flat_map(|&block| function.blocks[block].terminator.edges())
    {
        if !edge.args.is_empty() {
            incoming[edge.target].push(edge);
        }
    }
    let mut replacements = Replacements::default();
    let mut any = false;
    loop {
        let mut changed = false;
        for &block in &with_parameters {
            for (index, &parameter) in function.blocks[block].params.iter().enumerate() {
                if replacements.resolve(parameter) != parameter {
                    continue;
                }
                let mut others = incoming[block]
                    .iter()
                    .map(|edge| replacements.resolve(edge.args[index]))
                    .filter(|&arg| arg != parameter);
                if let Some(only) = others
                    .next()
                    .filter(|&first| others.all(|other| other == first))
                {
                    replacements.insert(parameter, only);
                    changed = true;
                }
            }
        }
        any |= changed;
        if !(changed && has_loops) {
            break;
        }
        // Nested loops lose their parameters from the inside out, so the sweeps take turns in direction.
        with_parameters.reverse();
    }
    if any {
        retain_parameters(function, |parameter| {
            replacements.resolve(parameter) == parameter
        });
        replacements.apply(function);
    }
}

/// Removes the parameters of inner blocks that fail `keep`, with their arguments.
pub(super) fn retain_parameters(function: &mut Function, keep: impl Fn(Value) -> bool) {
    for block in function.blocks.indices() {
        let mut terminator = std::mem::take(&mut function.blocks[block].terminator);
        for edge in terminator.edges_mut() {
            let mut parameters = function.blocks[edge.target].params.iter();
            edge.args
                .retain(|_| parameters.next().is_some_and(|&parameter| keep(parameter)));
        }
        function.blocks[block].terminator = terminator;
    }
    for block in function.blocks.iter_mut().skip(1) {
        block.params.retain(|parameter| keep(*parameter));
    }
}

fn skip_empty_blocks(function: &mut Function, cfg: &Cfg) {
    let uses = use_counts(function);
    let is_passable: IndexVec<Block, bool> = (function.blocks.iter_enumerated())
        .map(|(block, data)| {
            let stays_here = |&parameter: &Value| {
                data.terminator
                    .uses()
                    .filter(|&used| used == parameter)
                    .count()
                    == uses[parameter] as usize
            };
            data.insts.is_empty()
                && cfg.is_reachable(block)
                && !cfg.is_loop_header(block)
                && data.params.iter().all(stays_here)
        })
        .collect();
    for &block in cfg.order.iter().rev() {
        let mut terminator = std::mem::take(&mut function.blocks[block].terminator);
        for edge in terminator.edges_mut() {
            for _ in 0..MAX_SKIPS {
                let Some(next) = is_passable[edge.target]
                    .then(|| onward(function, edge))
                    .flatten()
                else {
                    break;
                };
                *edge = next;
            }
        }
        function.blocks[block].terminator = terminator;
        make_guard(function, block);
    }
}

/// The edge that control takes out of an empty block, if `edge` decides that.
fn onward(function: &Function, edge: &Edge) -> Option<Edge> {
    let data = Some(&function.blocks[edge.target]).filter(|data| data.insts.is_empty())?;
    let passed = |value: Value| {
        data.params
            .iter()
            .position(|&parameter| parameter == value)
            .map_or(value, |index| edge.args[index])
    };
    let next = match &data.terminator {
        Terminator::Jump(next) => next,
        Terminator::Branch { condition, edges } => {
            &edges[usize::from(function.as_constant(passed(*condition))?.is_zero())]
        }
        _ => return None,
    };
    Some(Edge {
        target: next.target,
        args: next.args.iter().map(|&arg| passed(arg)).collect(),
    })
}

fn only_failure(function: &Function, block: Block) -> Option<Failure> {
    match function.block_insts(block).next()?.op {
        Op::Fail(failure) => Some(failure),
        _ => None,
    }
}

fn make_guard(function: &mut Function, block: Block) {
    let Terminator::Branch {
        mut condition,
        ref edges,
    } = function.blocks[block].terminator
    else {
        return;
    };
    let Some((failing, failure)) =
        (0..2).find_map(|index| Some((index, only_failure(function, edges[index].target)?)))
    else {
        return;
    };
    let onward = edges[1 - failing].clone();
    let origin = function
        .block_insts(edges[failing].target)
        .next()
        .map_or(function.blocks[block].origin, |inst| inst.origin);
    if failing == 1 {
        let negation = function.add_inst(
            Opcode::IsZero.into(),
            Values::from_slice(&[condition]),
            1,
            origin,
        );
        function.blocks[block].insts.push(negation);
        condition = function.insts[negation].result();
    }
    let guard = function.add_inst(
        Op::Guard(failure),
        Values::from_slice(&[condition]),
        0,
        origin,
    );
    function.blocks[block].insts.push(guard);
    function.blocks[block].terminator = Terminator::Jump(onward);
}

fn join_blocks(function: &mut Function, cfg: &Cfg) {
    let mut replacements = Replacements::default();
    let mut absorbed = index_vec![false; function.blocks.len()];
    for &block in &cfg.order {
        while let Terminator::Jump(edge) = &function.blocks[block].terminator
            && !absorbed[block]
            && cfg.predecessors(edge.target).len() == 1
        {
            let Edge { target, args } = edge.clone();
            let next = &mut function.blocks[target];
            for (parameter, argument) in next.params.drain(..).zip(args) {
                replacements.insert(parameter, argument);
            }
            let insts = std::mem::take(&mut next.insts);
            let terminator = std::mem::take(&mut next.terminator);
            let origin = next.origin;
            let data = &mut function.blocks[block];
            data.insts.extend(insts);
            (data.terminator, data.origin, absorbed[target]) = (terminator, origin, true);
        }
    }
    replacements.apply(function);
}
