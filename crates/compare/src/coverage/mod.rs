//! Accumulates which branches of each entry point have been reached, in each build.
//!
//! Only transactions on which the builds agree count. A frame is credited to the contract whose code
//! it runs, at any depth, so replayed tests and generated calls add up.
//!
//! Taking a branch is not enough, because a revert hides what the branch has done. A branch is
//! *reached* by a call that takes it and then succeeds, or then reverts without a write, a log or a
//! panic. If no call can succeed after the branch, any call that takes it reaches it.

mod index;
mod report;
mod trace;

use std::cell::OnceCell;
use std::collections::BTreeSet;

use ferrosol_chain::{Address, Probe};
use ferrosol_target::U256;
use rustc_hash::{FxHashMap, FxHashSet};

use self::index::CodeIndex;
pub(crate) use self::index::EntryId;
pub use self::report::{Branches, ContractReport, FunctionReport, MissedBranch};
pub(crate) use self::trace::Trace;
use self::trace::{Comparison, FrameTrace, Tracer};
use crate::abi::{AbiFunction, EntryKind};
use crate::branches::BranchMap;
use crate::build::Contract;
use crate::code::Edge;
use crate::source_map;

/// More products than this are nothing new, because a loop can make any number.
const MAX_PRODUCTS: usize = 64;

/// What has been tested of a set of contracts.
pub struct Coverage<'c> {
    contracts: &'c [Contract],
    builds: Vec<BuildCoverage<'c>>,
    /// How many things have been seen for the first time.
    discoveries: usize,
}

struct BuildCoverage<'c> {
    index: CodeIndex<'c>,
    /// The frames that have been neither committed nor discarded.
    pending: Trace,
    committed: Trace,
    /// By contract, and then by entry point.
    records: Vec<Vec<EntryRecord>>,
}

/// The best that a call has done after it took an edge.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum EdgeProgress {
    Hidden,
    Reverted,
    Succeeded,
}

#[derive(Default)]
struct EntryRecord {
    calls: u64,
    successes: u64,
    inconclusive_calls: u64,
    gas: u64,
    edges: FxHashMap<Edge, EdgeProgress>,
    /// Where an ordered comparison has had equal operands, with whether that call succeeded. Only
    /// there do `<` and `<=` differ.
    ties: FxHashSet<(usize, bool)>,
    /// Where an ordered comparison has had operands of which neither is zero. Getting there often
    /// takes a state that no branch tells from others.
    nonzero_comparisons: FxHashSet<usize>,
    /// For the last edge of calls that have failed, their most products that were not zero.
    most_products: FxHashMap<Edge, usize>,
    /// How many things its calls have been the first to show.
    discoveries: usize,
}

/// What a transaction tells about how to get further.
pub(crate) struct Hints {
    pub open: Vec<OpenComparison>,
    /// The slots of storage that it has read, each with its account.
    pub loads: Vec<(Address, U256)>,
}

/// A comparison that could lead somewhere new.
#[derive(Clone, Copy)]
pub(crate) struct OpenComparison {
    pub operands: [U256; 2],
    /// The build, the entry point and the offset.
    pub place: (usize, EntryId, usize),
    pub goal: Goal,
}

/// What another outcome of a comparison could give.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Goal {
    /// A branch that has not been reached.
    Branch(Edge),
    /// The way that successful calls go, which this call has left.
    Success,
    /// Equal operands.
    Tie,
    /// An edge that has not been taken, and is no branch.
    Edge,
}

impl<'c> Coverage<'c> {
    /// Nothing has been reached yet.
    pub fn new(contracts: &'c [Contract]) -> Coverage<'c> {
        let build_count = contracts
            .first()
            .map_or(0, |contract| contract.builds.len());
        let new_records = |contract: &Contract| {
            contract
                .interface
                .entry_points()
                .map(|_| EntryRecord::default())
                .collect()
        };
        let new_build = |build| BuildCoverage {
            index: CodeIndex::new(contracts, build),
            pending: Trace::default(),
            committed: Trace::default(),
            records: contracts.iter().map(new_records).collect(),
        };
        Coverage {
            contracts,
            builds: (0..build_count).map(new_build).collect(),
            discoveries: 0,
        }
    }

    /// Coverage for another thread. It knows what has been reached, and counts calls from zero.
    pub(crate) fn fork(&self) -> Coverage<'c> {
        let fork_build = |build: &BuildCoverage<'c>| {
            let fork_all =
                |records: &Vec<EntryRecord>| records.iter().map(EntryRecord::fork).collect();
            BuildCoverage {
                index: build.index.clone(),
                pending: Trace::default(),
                committed: Trace::default(),
                records: build.records.iter().map(fork_all).collect(),
            }
        };
        Coverage {
            contracts: self.contracts,
            builds: self.builds.iter().map(fork_build).collect(),
            discoveries: 0,
        }
    }

    /// Adds what a [fork](Coverage::fork) has counted.
    pub(crate) fn merge(&mut self, fork: Coverage) {
        for (build, other) in self.builds.iter_mut().zip(fork.builds) {
            build.index.merge(other.index);
            let records = build.records.iter_mut().flatten();
            for (record, other) in records.zip(other.records.into_iter().flatten()) {
                record.merge(other);
            }
        }
    }

    /// Watches a transaction on one build's chain. What it sees counts after [`Coverage::commit`].
    pub fn probe(&mut self, build: usize) -> impl Probe + use<'_, 'c> {
        let build = &mut self.builds[build];
        Tracer {
            index: &mut build.index,
            trace: &mut build.pending,
            last_difference: [U256::ZERO; 2],
        }
    }

    /// Counts what the probes have seen, because the builds agree on it.
    pub fn commit(&mut self) {
        self.drop_unmatched_frames();
        for build in &mut self.builds {
            build.committed = std::mem::take(&mut build.pending);
            self.discoveries += build.record_committed();
        }
    }

    /// A caller may ignore what its callee returns, so the builds can agree on a transaction and
    /// still differ in an inner frame. Such a frame counts for nothing.
    fn drop_unmatched_frames(&mut self) {
        if self
            .builds
            .iter()
            .all(|build| build.pending.frames.len() <= 1)
        {
            return;
        }
        let outcomes_of = |build: &BuildCoverage| -> FxHashSet<u64> {
            build
                .pending
                .frames
                .iter()
                .map(|frame| frame.outcome)
                .collect()
        };
        let outcomes: Vec<_> = self.builds.iter().map(outcomes_of).collect();
        for build in &mut self.builds {
            let Trace {
                frames,
                comparisons,
                ..
            } = &mut build.pending;
            for frame in frames.iter_mut().skip(1) {
                if !outcomes.iter().all(|seen| seen.contains(&frame.outcome)) {
                    frame.entries.clear();
                }
            }
            comparisons.retain(|comparison| !frames[comparison.frame].entries.is_empty());
        }
    }

    /// Forgets what the probes have seen.
    pub fn discard(&mut self) {
        for build in &mut self.builds {
            build.pending = Trace::default();
            build.committed = Trace::default();
        }
    }

    /// Counts the outermost call as one that could not be compared.
    pub(crate) fn discard_as_inconclusive(&mut self) {
        let build = &mut self.builds[0];
        for id in build
            .pending
            .frames
            .iter()
            .take(1)
            .flat_map(|frame| &frame.entries)
        {
            build.records[id.contract][id.entry].inconclusive_calls += 1;
        }
        self.discard();
    }

    /// A number that grows whenever a transaction does something new.
    pub(crate) fn discoveries(&self) -> usize {
        self.discoveries
    }

    /// Like [`Coverage::discoveries`], for the code of one contract.
    pub(crate) fn discoveries_in(&self, contract: usize) -> usize {
        let records = self
            .builds
            .iter()
            .flat_map(|build| &build.records[contract]);
        records.map(|record| record.discoveries).sum()
    }

    pub(crate) fn inconclusive_calls(&self, id: EntryId) -> u64 {
        self.builds[0].record(id).inconclusive_calls
    }

    /// The first build's trace of the last transaction, if that was committed.
    pub(crate) fn last_trace(&self) -> &Trace {
        &self.builds[0].committed
    }

    /// Whether the last transaction has taken the branch that a comparison was to lead to.
    pub(crate) fn has_taken_branch(&self, comparison: &OpenComparison) -> bool {
        let Goal::Branch(edge) = comparison.goal else {
            return false;
        };
        let (build, id, _) = comparison.place;
        let mut frames = self.builds[build].committed.frames.iter();
        frames.any(|frame| frame.entries.contains(&id) && frame.edges.contains(&edge))
    }

    /// The hints of the last transaction.
    pub(crate) fn hints(&self) -> Hints {
        let mut open = Vec::new();
        for (index, build) in self.builds.iter().enumerate() {
            for comparison in &build.committed.comparisons {
                if let Some(goal) = build.goal_of(comparison) {
                    let id = build.committed.frames[comparison.frame].entries[0];
                    open.push(OpenComparison {
                        operands: comparison.operands,
                        place: (index, id, comparison.offset),
                        goal,
                    });
                }
            }
        }
        let loads = self.last_trace().loads.clone();
        Hints { open, loads }
    }

    /// Whether an entry point has a call that succeeded, or needs none, and has no missed branch.
    pub(crate) fn is_complete(&self, id: EntryId) -> bool {
        self.builds.iter().all(|build| {
            let map = build.branch_map(id);
            let is_reached =
                build.record(id).successes > 0 || map.is_some_and(|map| !map.can_succeed);
            is_reached && build.missed_edges(id).next().is_none()
        })
    }

    /// Each `JUMPI` that an agreed call has run in one piece of code, with whether it has jumped.
    pub fn taken_edges(
        &self,
        contract: usize,
        build: usize,
        is_creation: bool,
    ) -> Vec<(usize, bool)> {
        let (constructor, others) = self.builds[build].records[contract].split_at(1);
        let records = if is_creation { constructor } else { others };
        let edges: BTreeSet<&Edge> = records
            .iter()
            .flat_map(|record| record.edges.keys())
            .collect();
        edges
            .into_iter()
            .map(|edge| (edge.offset(), edge.is_taken()))
            .collect()
    }

    /// The coverage of the contract with this index.
    pub fn report(&self, contract: usize) -> ContractReport {
        let entry_points = self.contracts[contract]
            .interface
            .entry_points()
            .enumerate();
        let report =
            |(entry, function)| self.function_report(EntryId { contract, entry }, function);
        ContractReport {
            sizes: self
                .builds
                .iter()
                .map(|build| build.index.runtime_size(contract))
                .collect(),
            functions: entry_points.map(report).collect(),
        }
    }

    fn function_report(&self, id: EntryId, function: &AbiFunction) -> FunctionReport {
        let records: Vec<&EntryRecord> = self.builds.iter().map(|build| build.record(id)).collect();
        let mean_gas: Option<Vec<u64>> = records
            .iter()
            .map(|record| record.gas.checked_div(record.successes))
            .collect();
        let mut maps = self.builds.iter().map(|build| build.branch_map(id));
        FunctionReport {
            signature: function.signature.clone(),
            calls: records[0].calls,
            successes: records[0].successes,
            can_succeed: maps.any(|map| map.is_none_or(|map| map.can_succeed)),
            inconclusive_calls: records[0].inconclusive_calls,
            mean_gas: mean_gas.unwrap_or_default(),
            branches: self.branches(id, function.kind),
        }
    }

    fn branches(&self, id: EntryId, kind: EntryKind) -> Option<Branches> {
        let mut branches = Branches::default();
        for (index, build) in self.builds.iter().enumerate() {
            // A run that has left the map shows that the map is wrong. That of `fallback` has only
            // one of the ways through the dispatcher.
            let map = build.branch_map(id)?;
            let mut taken = build.record(id).edges.keys();
            if kind != EntryKind::Fallback && !taken.all(|edge| map.edges.contains(edge)) {
                return None;
            }
            branches.total += map.branches.len();

            let code = &self.contracts[id.contract].builds[index];
            let layout = if kind == EntryKind::Constructor {
                &code.creation_layout
            } else {
                &code.runtime_layout
            };
            let bytes = build.index.code(id)?;
            let mapped = OnceCell::new();
            for edge in build.missed_edges(id) {
                let mapped = mapped.get_or_init(|| {
                    source_map::read(bytes, layout.source_map.as_deref().unwrap_or_default())
                });
                let instruction = mapped
                    .iter()
                    .find(|instruction| instruction.offset == edge.offset());
                branches.missed.push(MissedBranch {
                    build: index,
                    offset: edge.offset(),
                    range: instruction.and_then(|instruction| instruction.range),
                });
            }
        }
        branches.reached = branches.total - branches.missed.len();
        Some(branches)
    }
}

impl BuildCoverage<'_> {
    fn record(&self, id: EntryId) -> &EntryRecord {
        &self.records[id.contract][id.entry]
    }

    fn branch_map(&self, id: EntryId) -> Option<&BranchMap> {
        self.index.branch_map(id)
    }

    /// Whether an edge is a branch that has not been reached.
    fn is_missed(&self, id: EntryId, edge: Edge) -> bool {
        let progress = self.record(id).edges.get(&edge).copied();
        if progress >= Some(EdgeProgress::Reverted) {
            return false;
        }
        let can_succeed = self.branch_map(id).and_then(|map| map.branches.get(&edge));
        can_succeed.is_some_and(|&can_succeed| can_succeed || progress.is_none())
    }

    fn goal_of(&self, comparison: &Comparison) -> Option<Goal> {
        let frame = &self.committed.frames[comparison.frame];
        let id = frame.entries[0];
        let record = self.record(id);
        let wants_tie =
            comparison.is_ordered && !record.ties.contains(&(comparison.offset, frame.is_kept));
        let Some(&edge) = frame.edges.get(comparison.next_edge) else {
            return wants_tie.then_some(Goal::Tie);
        };

        let has_succeeded = |edge| record.edges.get(&edge) == Some(&EdgeProgress::Succeeded);
        let map = self.branch_map(id);
        let can_succeed = |edge| map.and_then(|map| map.branches.get(&edge)).copied();
        let other = edge.opposite();
        let is_wrong_turn =
            !frame.is_kept && !has_succeeded(edge) && can_succeed(edge) != Some(true);
        let other_is_better = match can_succeed(other) {
            Some(can_succeed) => can_succeed,
            None => has_succeeded(other) || frame.edges.last() == Some(&edge),
        };
        if is_wrong_turn && other_is_better {
            Some(Goal::Success)
        } else if self.is_missed(id, other) {
            Some(Goal::Branch(other))
        } else if wants_tie && (can_succeed(edge).is_some() || map.is_none()) {
            Some(Goal::Tie)
        } else {
            let is_possible = map.is_none_or(|map| map.edges.contains(&other));
            (is_possible && !record.edges.contains_key(&other)).then_some(Goal::Edge)
        }
    }

    fn missed_edges(&self, id: EntryId) -> impl Iterator<Item = Edge> {
        let branches = self
            .branch_map(id)
            .into_iter()
            .flat_map(|map| map.branches.keys());
        branches
            .copied()
            .filter(move |&edge| self.is_missed(id, edge))
    }

    /// Returns the number of things that the committed trace is the first to show.
    fn record_committed(&mut self) -> usize {
        let mut discoveries = 0;
        for frame in &self.committed.frames {
            for id in &frame.entries {
                discoveries += self.records[id.contract][id.entry].add_frame(frame);
            }
        }
        for comparison in &self.committed.comparisons {
            let frame = &self.committed.frames[comparison.frame];
            let id = frame.entries[0];
            let record = &mut self.records[id.contract][id.entry];
            discoveries += record.add_comparison(comparison, frame.is_kept);
        }
        discoveries
    }
}

impl EntryRecord {
    fn fork(&self) -> EntryRecord {
        EntryRecord {
            edges: self.edges.clone(),
            ties: self.ties.clone(),
            ..EntryRecord::default()
        }
    }

    fn merge(&mut self, other: EntryRecord) {
        self.calls += other.calls;
        self.successes += other.successes;
        self.inconclusive_calls += other.inconclusive_calls;
        self.gas += other.gas;
        self.ties.extend(other.ties);
        for (edge, progress) in other.edges {
            let best = self.edges.entry(edge).or_insert(progress);
            *best = progress.max(*best);
        }
    }

    fn add_comparison(&mut self, comparison: &Comparison, is_kept: bool) -> usize {
        if !comparison.is_ordered {
            return 0;
        }
        let [a, b] = comparison.operands;
        let is_new_tie = a == b && self.ties.insert((comparison.offset, is_kept));
        let is_nonzero = !a.is_zero() && !b.is_zero();
        let is_new_nonzero = is_nonzero && self.nonzero_comparisons.insert(comparison.offset);
        usize::from(is_new_tie || is_new_nonzero)
    }

    fn add_frame(&mut self, frame: &FrameTrace) -> usize {
        let mut discoveries = usize::from(frame.is_kept && self.successes == 0);
        self.calls += 1;
        if frame.is_kept {
            self.successes += 1;
            self.gas += frame.gas;
        } else if let Some(&last) = frame.edges.last() {
            let products = frame.nonzero_products.min(MAX_PRODUCTS);
            let most = self.most_products.entry(last).or_insert(products);
            discoveries += usize::from(products > *most);
            *most = products.max(*most);
        }
        for (position, &edge) in frame.edges.iter().enumerate() {
            let progress = if frame.is_kept {
                EdgeProgress::Succeeded
            } else if position >= frame.edges_before_effect {
                EdgeProgress::Reverted
            } else {
                EdgeProgress::Hidden
            };
            if self.edges.get(&edge) < Some(&progress) {
                self.edges.insert(edge, progress);
                discoveries += 1;
            }
        }
        self.discoveries += discoveries;
        discoveries
    }
}
