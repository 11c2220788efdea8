//! The candidates for a fixed address, and the entry points that would have to make room for them.

use ferrosol_ir::tuning::passes::static_objects::MAX_AREA_WORDS;
use ferrosol_ir::{Block, CallGraph, FuncId, Function, Inst, MemoryModel, Module, Op};
use fixedbitset::FixedBitSet;
use oxc_index::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use crate::body::{Bodies, PassContext};

/// A set of sites, with one bit for each index into [`Sites::list`].
pub(super) type SiteSet = u128;

/// The indices of the sites in a set, in ascending order.
pub(super) fn members(mut set: SiteSet) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = set.trailing_zeros() as usize;
        set &= set.checked_sub(1)?;
        Some(index)
    })
}

/// An allocation site: one [`Op::Object`] in the code.
pub(super) struct Site {
    pub function: FuncId,
    pub block: Block,
    pub inst: Inst,
    pub words: u32,
    /// How often it is expected to run in one call of the contract.
    pub frequency: f32,
}

/// The sites of one contract that may get a fixed address.
pub(super) struct Sites {
    /// As many as a [`SiteSet`] can hold, the most frequent first.
    pub list: Vec<Site>,
    /// The entry points whose heap may be moved.
    pub entry_points: Vec<FuncId>,
    /// For each function, the indices into `entry_points` of those that reach it. `None` if other
    /// code reaches it too, or if a recursion does.
    pub reached_from: IndexVec<FuncId, Option<FixedBitSet>>,
    indices: FxHashMap<(FuncId, Inst), usize>,
}

impl Sites {
    pub(super) fn find(bodies: &Bodies, graph: &CallGraph, context: &PassContext) -> Sites {
        let entry_points: Vec<FuncId> = bodies
            .indices()
            .filter(|&id| id != Module::ENTRY && is_movable_entry_point(&bodies[id].function))
            .collect();
        let reached_from = find_reaching_entry_points(graph, &entry_points);

        let mut list = Vec::new();
        for (id, body) in bodies.iter_enumerated() {
            if reached_from[id].as_ref().is_some_and(|set| !set.is_clear()) {
                collect_sites(id, &body.function, context, &mut list);
            }
        }
        list.sort_by(|a, b| b.frequency.total_cmp(&a.frequency));
        list.truncate(SiteSet::BITS as usize);

        let keys = list.iter().map(|site| (site.function, site.inst));
        Sites {
            indices: keys.zip(0..).collect(),
            list,
            entry_points,
            reached_from,
        }
    }

    /// The index of an instruction in `list`, if it is a site.
    pub(super) fn index_of(&self, function: FuncId, inst: Inst) -> Option<usize> {
        self.indices.get(&(function, inst)).copied()
    }
}

/// Whether a function starts the heap for a call of the contract that cannot tell where it is.
fn is_movable_entry_point(function: &Function) -> bool {
    let attributes = function.attributes;
    attributes.is_entry_point
        && attributes.memory == MemoryModel::Bounded
        && !attributes.unsafe_memory
        && !attributes.leaks_memory
        && function
            .placed_insts()
            .any(|inst| matches!(inst.op, Op::HeapStart(_)))
}

/// Computes [`Sites::reached_from`].
fn find_reaching_entry_points(
    graph: &CallGraph,
    entry_points: &[FuncId],
) -> IndexVec<FuncId, Option<FixedBitSet>> {
    let mut reached_from = index_vec![Some(FixedBitSet::new()); graph.callees.len()];
    reached_from[Module::ENTRY] = None;
    for (index, &id) in entry_points.iter().enumerate() {
        reached_from[id] = Some(FixedBitSet::from_iter([index]));
    }

    for id in graph.bottom_up().rev() {
        if graph.is_recursive(id) {
            reached_from[id] = None;
        }
        let own = reached_from[id].clone();
        for &callee in &graph.callees[id] {
            if id == Module::ENTRY && entry_points.binary_search(&callee).is_ok() {
                continue;
            }
            match (&mut reached_from[callee], &own) {
                (Some(reached), Some(own)) => reached.union_with(own),
                (reached, _) => *reached = None,
            }
        }
    }
    reached_from
}

fn collect_sites(id: FuncId, function: &Function, context: &PassContext, list: &mut Vec<Site>) {
    let mut shares = None;
    for (block, data) in function.blocks.iter_enumerated() {
        for &inst in &data.insts {
            let Op::Object(words @ 1..=MAX_AREA_WORDS) = function.insts[inst].op else {
                continue;
            };
            let shares = shares.get_or_insert_with(|| context.block_frequencies(function));
            list.push(Site {
                function: id,
                block,
                inst,
                words,
                frequency: function.frequency * shares[block],
            });
        }
    }
}
