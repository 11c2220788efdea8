//! Loop peeling: copies blocks of a loop, so that the copies run in front of it.
//!
//! Three transformations are built on this. Peeling only the header rotates a loop. Peeling all its
//! blocks once takes off the first iteration. Peeling them once for each iteration unrolls it.
//! Tail duplication uses it too, to copy a single block that is no header for one of its edges.
//!
//! ```text
//! before:   preheader -> head -> body -> head
//! after:    preheader -> head' -> body' -> head -> body -> head
//! ```
//!
//! Afterwards each value of the copied blocks has several definitions. So the second step restores
//! SSA form: each use outside those blocks gets the definition that reaches it, through new block
//! parameters where paths meet.

use ferrosol_ir::{Block, Cfg, Function, Timeline, Value, Values};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::analysis::ssa::SsaUpdater;

/// For each value of the original blocks, its own definition and those of its copies.
type DefinitionsByValue = IndexMap<Value, Vec<(Block, Value)>, FxBuildHasher>;

/// Leads the jump from `preheader` through `count` copies of `blocks`, which are in reverse
/// postorder and start with the loop's header.
///
/// In each copy, an edge to the header goes to the next copy instead. In the last copy it goes to
/// `continuation`. Every other edge that leaves `blocks` keeps its target. Returns the copies of
/// the header.
pub(crate) fn peel(
    function: &mut Function,
    preheader: Block,
    blocks: &[Block],
    count: usize,
    continuation: Block,
) -> Vec<Block> {
    let mut peeler = Peeler {
        blocks,
        definitions: DefinitionsByValue::default(),
        region: blocks.iter().copied().collect(),
    };
    // The copies are made from the last to the first, so that each knows its successor.
    let mut next = continuation;
    let mut headers = Vec::with_capacity(count);
    for _ in 0..count {
        next = peeler.copy_blocks(function, next);
        headers.push(next);
    }
    function.blocks[preheader].terminator.edges_mut()[0].target = next;
    peeler.restore_ssa(function);
    headers
}

struct Peeler<'b> {
    /// The blocks to copy.
    blocks: &'b [Block],
    definitions: DefinitionsByValue,
    /// The original blocks and all their copies.
    region: FxHashSet<Block>,
}

/// A use of a copied value in a block outside the copied region.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct OutsideUse {
    /// The position of the value in [`Peeler::definitions`].
    value_index: usize,
    block: Block,
}

impl Peeler<'_> {
    /// Makes one copy whose back edges lead to `next`, and returns its header.
    fn copy_blocks(&mut self, function: &mut Function, next: Block) -> Block {
        let header = self.blocks[0];
        let mut block_copies = FxHashMap::default();
        for &block in self.blocks {
            let parameter_count = function.blocks[block].params.len();
            block_copies.insert(block, function.add_block(parameter_count));
        }

        let mut value_copies = FxHashMap::default();
        for &block in self.blocks {
            let copy = block_copies[&block];
            self.copy_block(function, block, copy, &mut value_copies);
            for edge in function.blocks[copy].terminator.edges_mut() {
                if edge.target == header {
                    edge.target = next;
                } else if let Some(&target) = block_copies.get(&edge.target) {
                    edge.target = target;
                }
            }
        }
        self.region.extend(block_copies.values());
        block_copies[&header]
    }

    /// Fills `copy` with the code of `block`. Its edges still lead to the original targets.
    fn copy_block(
        &mut self,
        function: &mut Function,
        block: Block,
        copy: Block,
        value_copies: &mut FxHashMap<Value, Value>,
    ) {
        let mut define = |value_copies: &mut FxHashMap<Value, Value>, old: Value, new: Value| {
            value_copies.insert(old, new);
            let definitions = self
                .definitions
                .entry(old)
                .or_insert_with(|| vec![(block, old)]);
            definitions.push((copy, new));
        };

        let mut data = function.blocks[block].clone();
        let new_parameters = function.blocks[copy].params.clone();
        for (&old, &new) in data.params.iter().zip(&new_parameters) {
            define(value_copies, old, new);
        }
        data.params = new_parameters;

        for inst in &mut data.insts {
            let original = &function.insts[*inst];
            let old_results = original.results;
            let args: Values = original
                .args
                .iter()
                .map(|arg| *value_copies.get(arg).unwrap_or(arg))
                .collect();
            *inst = function.add_inst(original.op, args, old_results.len(), original.origin);
            for (old, new) in old_results.iter().zip(function.insts[*inst].results.iter()) {
                define(value_copies, old, new);
            }
        }

        data.terminator
            .map_uses(|value| *value_copies.get(&value).unwrap_or(&value));
        function.blocks[copy] = data;
    }

    /// Gives each use outside the copied region the value of whichever copy ran last.
    fn restore_ssa(&self, function: &mut Function) {
        let cfg = Cfg::new(function);
        let uses = self.find_outside_uses(function, &cfg);

        // The updater appends arguments to edges. Those are right as they are, even where they name
        // an original value, so only the arguments that exist now may be replaced.
        let mut argument_counts: FxHashMap<Block, Vec<usize>> = FxHashMap::default();
        for &OutsideUse { block, .. } in &uses {
            let edges = function.blocks[block].terminator.edges();
            argument_counts.insert(block, edges.iter().map(|edge| edge.args.len()).collect());
        }

        let timeline = Timeline::of(&cfg);
        for uses_of_value in uses.chunk_by(|a, b| a.value_index == b.value_index) {
            let value_index = uses_of_value[0].value_index;
            let (&old, definitions) = self
                .definitions
                .get_index(value_index)
                .expect("the index is from the map");
            let mut updater = SsaUpdater::new(&cfg, &timeline, definitions.iter().copied());
            for &OutsideUse { block, .. } in uses_of_value {
                let new = updater.value_at_start(function, block);
                replace_in_block(function, block, old, new, &argument_counts[&block]);
            }
        }
    }

    /// The uses outside the region, sorted by value and without repeats.
    fn find_outside_uses(&self, function: &Function, cfg: &Cfg) -> Vec<OutsideUse> {
        let mut uses = Vec::new();
        for &block in &cfg.reverse_postorder {
            if self.region.contains(&block) {
                continue;
            }
            let operands = function
                .block_insts(block)
                .flat_map(|inst| inst.args.iter().copied());
            for value in operands.chain(function.blocks[block].terminator.uses()) {
                if let Some(value_index) = self.definitions.get_index_of(&value) {
                    uses.push(OutsideUse { value_index, block });
                }
            }
        }
        uses.sort_unstable();
        uses.dedup();
        uses
    }
}

/// Replaces the uses of `old` in a block. Of each edge, it looks only at as many arguments as
/// `argument_counts` says.
fn replace_in_block(
    function: &mut Function,
    block: Block,
    old: Value,
    new: Value,
    argument_counts: &[usize],
) {
    let replace = |values: &mut [Value]| {
        for value in values {
            if *value == old {
                *value = new;
            }
        }
    };
    let data = &mut function.blocks[block];
    for &inst in &data.insts {
        replace(&mut function.insts[inst].args);
    }
    replace(data.terminator.operands_mut());
    for (edge, &count) in data.terminator.edges_mut().iter_mut().zip(argument_counts) {
        replace(&mut edge.args[..count]);
    }
}
