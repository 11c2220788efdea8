//! Copies blocks of a loop, to run in front of it.

use ferrosol_ir::{Block, Cfg, Function, Timeline, Value, Values};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::analysis::ssa::Updater;

/// Leads the jump from `before` through `count` copies of `blocks`, of which the first is a loop's header. A copy's
/// edge to the header goes on to the next copy, and that of the last to `end`. Every other edge out keeps its target.
pub(super) fn peel(
    function: &mut Function,
    before: Block,
    blocks: &[Block],
    count: usize,
    end: Block,
) {
    let header = blocks[0];
    let mut definitions: IndexMap<Value, Vec<(Block, Value)>, FxBuildHasher> = IndexMap::default();
    let mut inside: FxHashSet<Block> = blocks.iter().copied().collect();
    let mut next = end;
    for _ in 0..count {
        let copies: FxHashMap<Block, Block> = blocks
            .iter()
            .map(|&block| {
                (
                    block,
                    function.add_block(function.blocks[block].params.len()),
                )
            })
            .collect();
        let mut values: FxHashMap<Value, Value> = FxHashMap::default();
        for (&block, copy) in blocks.iter().map(|block| (block, copies[block])) {
            let mut define = |values: &mut FxHashMap<Value, Value>, old: Value, new: Value| {
                values.insert(old, new);
                definitions
                    .entry(old)
                    .or_insert_with(|| vec![(block, old)])
                    .push((copy, new));
            };
            let mut data = function.blocks[block].clone();
            for (&old, &new) in data.params.iter().zip(&function.blocks[copy].params) {
                define(&mut values, old, new);
            }
            for inst in &mut data.insts {
                let old = function.insts[*inst].clone();
                let args: Values = old
                    .args
                    .iter()
                    .map(|arg| *values.get(arg).unwrap_or(arg))
                    .collect();
                *inst = function.add_inst(old.op, args, old.results.len(), old.origin);
                for (old, new) in old.results.iter().zip(function.insts[*inst].results.iter()) {
                    define(&mut values, old, new);
                }
            }
            data.terminator
                .map_uses(|value| *values.get(&value).unwrap_or(&value));
            for edge in data.terminator.edges_mut() {
                edge.target = if edge.target == header {
                    next
                } else {
                    *copies.get(&edge.target).unwrap_or(&edge.target)
                };
            }
            data.params = function.blocks[copy].params.clone();
            function.blocks[copy] = data;
        }
        inside.extend(copies.values());
        next = copies[&header];
    }
    function.blocks[before].terminator.edges_mut()[0].target = next;
    repair(function, &definitions, &inside);
}

/// Gives each use outside the copied blocks the value of whichever copy has run.
fn repair(
    function: &mut Function,
    definitions: &IndexMap<Value, Vec<(Block, Value)>, FxBuildHasher>,
    inside: &FxHashSet<Block>,
) {
    let cfg = Cfg::new(function);
    let mut uses: Vec<(usize, Block)> = Vec::new();
    for &block in cfg.order.iter().filter(|block| !inside.contains(block)) {
        let used = function
            .block_insts(block)
            .flat_map(|inst| inst.args.iter().copied())
            .chain(function.blocks[block].terminator.uses());
        uses.extend(used.filter_map(|value| Some((definitions.get_index_of(&value)?, block))));
    }
    uses.sort_unstable();
    uses.dedup();
    // All arguments that are added here are right as they are, so the old uses are told apart by their places.
    let argument_counts: FxHashMap<Block, Vec<usize>> = uses
        .iter()
        .map(|&(_, block)| {
            (
                block,
                function.blocks[block]
                    .terminator
                    .edges()
                    .iter()
                    .map(|edge| edge.args.len())
                    .collect(),
            )
        })
        .collect();
    let timeline = Timeline::of(&cfg);
    for of_value in uses.chunk_by(|a, b| a.0 == b.0) {
        let (&old, copies) = definitions
            .get_index(of_value[0].0)
            .expect("the index is from the map");
        let mut updater = Updater::new(&cfg, &timeline, copies.iter().copied());
        for &(_, block) in of_value {
            let new = updater.at_start(function, block);
            let replace = |value: &mut Value| *value = if *value == old { new } else { *value };
            let data = &mut function.blocks[block];
            for &inst in data.insts.iter() {
                function.insts[inst].args.iter_mut().for_each(replace);
            }
            data.terminator.operands_mut().iter_mut().for_each(replace);
            for (edge, &count) in data
                .terminator
                .edges_mut()
                .iter_mut()
                .zip(&argument_counts[&block])
            {
                edge.args[..count].iter_mut().for_each(replace);
            }
        }
    }
}
