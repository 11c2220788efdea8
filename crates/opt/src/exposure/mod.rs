//! The exposure analysis: can inline assembly tell how the compiler uses memory?
//!
//! Needs functions as lowering makes them for [`MemoryModel::Bounded`], with their [`Marker`]s.
//! Ensures that a function is reported as *bounded* only if, in every run of it and of its callees:
//!
//! - each access to memory by assembly is on the allow-list of [`access`];
//! - each reference that assembly assigns points to a whole object of its type;
//! - no address is used as a number.
//!
//! Whatever is not proved is *exposed*, and lowering then leaves memory exactly as solc does.
//!
//! # Why this is sound
//!
//! The argument is an induction over a run. The invariant is that all references point to whole
//! objects with clean contents. While it holds, the compiler's own accesses stay within their
//! objects, and so behave alike in any layout of memory. Each step of bounded assembly also behaves
//! alike in any layout, and keeps the invariant. So no run can tell two layouts apart.
//!
//! Code that would be bounded, except that it reads unallocated memory that it has not written, is
//! exposed but *relocatable*. It cannot tell where the heap starts, so spill slots may lie below
//! it.
//!
//! Code that would be bounded, except that it may read any address, is exposed but leaves the heap
//! *intact*. A read changes nothing, and the proof holds for any number that it yields, so the
//! invariant still holds. Such code needs solc's layout, but none of the checks and the cleaning
//! that guard against a damaged heap.
//!
//! # The algorithm
//!
//! This module goes bottom-up over the call graph, and [`walk`] proves one function at a time,
//! knowing nothing about its arguments. A function that fails may only lack what its callers know.
//! So each caller is analyzed with a copy of that function inlined, by [`context`]. If a
//! proof fails, it is tried again with the small callees inlined too.
//!
//! ```text
//! function at(uint[] memory a, uint i) returns (uint r) {
//!     assembly { r := mload(add(add(a, 32), mul(i, 32))) }    // Fails alone: i may be any number.
//! }
//! function sum(uint[] memory a) returns (uint r) {
//!     for (uint i; i < a.length; i++) r += at(a, i);          // Bounded, with `at` inlined.
//! }
//! ```

mod access;
mod context;
mod demanded;
mod induction;
mod interval;
mod lengths;
mod linear;
mod proof;
mod prover;
mod state;
mod values;
mod walk;

use ferrosol_ir::tuning::analysis::{MAX_CALLER_DEPTH, MAX_HELPER_INSTS};
use ferrosol_ir::{
    CallGraph, Exposure, FuncId, Function, Marker, MemoryModel, Monitor, Notes, Op, Opcode,
};
use oxc_index::{IndexVec, index_vec};
use rayon::prelude::*;

use self::proof::{BoundsResult, MemoryHazards, Unproved};
use crate::analysis::Replacements;

/// Finds the exposure of every function. Also removes the markers, and sets the attributes that
/// tell later stages about hazards.
pub fn find_exposure(
    functions: &mut IndexVec<FuncId, Function>,
    monitor: &Monitor,
) -> IndexVec<FuncId, Exposure> {
    let scan = |function: &Function| (LocalFeatures::of(function), function.callees().collect());
    let (features, callees): (Vec<LocalFeatures>, Vec<Vec<FuncId>>) =
        monitor.run_parallel(|| functions.raw.par_iter().map(scan).unzip());
    let features = IndexVec::from_vec(features);
    let graph = CallGraph::from_callees(IndexVec::from_vec(callees));

    let mut analysis = ExposureAnalysis {
        functions,
        features: &features,
        graph: &graph,
        summaries: index_vec![ExposureSummary::default(); functions.len()],
        monitor,
    };
    for level in graph.levels() {
        analysis.summarize_level(&level);
    }
    let summaries = analysis.summaries;

    for (id, function) in functions.iter_mut_enumerated() {
        function.attributes.overwrites_frames = summaries[id].hazards.overwrites_frames;
        if features[id].has_markers {
            remove_markers(function);
        }
    }
    summaries.iter().map(ExposureSummary::exposure).collect()
}

/// How the proof for a function has ended.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Boundedness {
    /// It is bounded whatever its arguments are.
    #[default]
    Bounded,
    /// It may be bounded within a caller. The proof has failed in `depth` levels of Solidity
    /// functions so far.
    NeedsContext { depth: u8 },
    /// It is exposed, and so are all its callers.
    Exposed,
}

/// What is known about a function together with its callees.
#[derive(Clone, Copy, Default)]
struct ExposureSummary {
    boundedness: Boundedness,
    /// Whether it is not proved to leave the heap intact, whatever its arguments are.
    may_damage_heap: bool,
    hazards: MemoryHazards,
    reads_memory_size: bool,
    notes: Notes,
}

impl ExposureSummary {
    fn exposure(&self) -> Exposure {
        let is_relocatable = self.boundedness == Boundedness::Bounded && !self.reads_memory_size;
        let model = if self.reads_memory_size {
            MemoryModel::Measured
        } else if is_relocatable && !self.hazards.reads_uninitialized {
            MemoryModel::Bounded
        } else {
            MemoryModel::Exposed
        };
        Exposure {
            model,
            is_relocatable,
            keeps_heap_intact: !self.may_damage_heap,
            notes: self.notes,
        }
    }
}

/// What has been proved of one function.
struct FunctionProof {
    boundedness: Boundedness,
    /// Its hazards, if it leaves the heap intact.
    hazards: BoundsResult<MemoryHazards>,
}

/// What a function's own instructions contain, apart from its callees.
#[derive(Clone, Copy, Default)]
struct LocalFeatures {
    has_markers: bool,
    has_assembly: bool,
    /// Whether an assembly block defines the function.
    is_yul_function: bool,
    touches_memory: bool,
    reads_memory_size: bool,
    notes: Notes,
}

impl LocalFeatures {
    fn of(function: &Function) -> LocalFeatures {
        let mut features = LocalFeatures::default();
        for inst in function.placed_insts() {
            match inst.op {
                Op::Marker(marker) => {
                    features.has_markers = true;
                    features.has_assembly |= marker == Marker::Begin;
                    features.is_yul_function |= marker == Marker::YulFunction;
                    if let Marker::Note(notes) = marker {
                        features.notes |= notes;
                    }
                }
                Op::Evm(Opcode::MSize) => features.reads_memory_size = true,
                Op::Evm(opcode) => features.touches_memory |= !opcode.memory_ranges().is_empty(),
                _ => {}
            }
        }
        features
    }
}

/// The bottom-up pass over the call graph.
struct ExposureAnalysis<'a> {
    functions: &'a IndexVec<FuncId, Function>,
    features: &'a IndexVec<FuncId, LocalFeatures>,
    graph: &'a CallGraph,
    /// Final for the levels that are done. The other functions appear bounded and free of hazards.
    summaries: IndexVec<FuncId, ExposureSummary>,
    monitor: &'a Monitor,
}

impl ExposureAnalysis<'_> {
    /// Summarizes, in parallel, strongly connected components that do not call each other.
    fn summarize_level(&mut self, level: &[&[FuncId]]) {
        let summaries: Vec<ExposureSummary> = self.monitor.run_parallel(|| {
            level
                .par_iter()
                .map(|component| self.summarize_component(component))
                .collect()
        });
        for (&component, summary) in level.iter().zip(summaries) {
            for &id in component {
                self.summaries[id] = summary;
            }
        }
    }

    /// One summary serves all the functions on a cycle. Each is proved on the assumption that the
    /// others are bounded, which is sound if all the proofs succeed.
    fn summarize_component(&self, component: &[FuncId]) -> ExposureSummary {
        let mut summary = ExposureSummary::default();
        for &id in component {
            summary.reads_memory_size |= self.features[id].reads_memory_size;
            summary.notes |= self.features[id].notes;
            for &callee in &self.graph.callees[id] {
                let callee = &self.summaries[callee];
                summary.reads_memory_size |= callee.reads_memory_size;
                summary.notes |= callee.notes;
                summary.hazards.stores_lengths |= callee.hazards.stores_lengths;
                summary.hazards.reads_uninitialized |= callee.hazards.reads_uninitialized;
            }
        }

        let is_recursive = self.graph.is_recursive(component[0]);
        for &id in component {
            // It is not yet known whether another function on the cycle stores a length.
            let callees_store_lengths = summary.hazards.stores_lengths || is_recursive;
            let proof = self.prove_function(id, callees_store_lengths);
            match proof.hazards {
                Ok(hazards) => summary.hazards.stores_lengths |= hazards.stores_lengths,
                Err(Unproved) => summary.may_damage_heap = true,
            }
            match (proof.boundedness, proof.hazards) {
                (Boundedness::Bounded, Ok(hazards)) => {
                    summary.hazards.reads_uninitialized |= hazards.reads_uninitialized;
                    summary.hazards.overwrites_frames |= hazards.overwrites_frames;
                }
                // A recursive function cannot be inlined, so no caller can help it.
                _ if is_recursive => summary.boundedness = Boundedness::Exposed,
                (boundedness, _) => summary.boundedness = boundedness,
            }
        }
        summary
    }

    /// Proves one function bounded, or else at least that it leaves the heap intact.
    fn prove_function(&self, id: FuncId, callees_store_lengths: bool) -> FunctionProof {
        // The greatest depth among the callees that need context, if there are any.
        let mut callee_depth = None;
        let mut calls_exposed = false;
        for &callee in &self.graph.callees[id] {
            let callee = &self.summaries[callee];
            match callee.boundedness {
                Boundedness::Bounded => {}
                Boundedness::NeedsContext { depth } => callee_depth = callee_depth.max(Some(depth)),
                Boundedness::Exposed if callee.may_damage_heap => {
                    return FunctionProof {
                        boundedness: Boundedness::Exposed,
                        hazards: Err(Unproved),
                    };
                }
                Boundedness::Exposed => calls_exposed = true,
            }
        }

        let features = self.features[id];
        if features.is_yul_function && (features.touches_memory || callee_depth.is_some()) {
            // A Yul function is part of its assembly block, and needs that block's state.
            return FunctionProof {
                boundedness: Boundedness::NeedsContext { depth: 0 },
                hazards: Err(Unproved),
            };
        }

        // To show that the heap stays intact, only the callees that may damage it need context.
        let may_damage_heap = |callee: FuncId| self.summaries[callee].may_damage_heap;
        let prove_intact = || self.prove_in_context(id, callees_store_lengths, may_damage_heap);
        if calls_exposed {
            return FunctionProof {
                boundedness: Boundedness::Exposed,
                hazards: prove_intact(),
            };
        }

        let is_unbounded =
            |callee: FuncId| self.summaries[callee].boundedness != Boundedness::Bounded;
        let is_bounded = |hazards: MemoryHazards| !hazards.reads_anywhere;
        let mut hazards = self.prove_in_context(id, callees_store_lengths, is_unbounded);
        if !hazards.is_ok_and(is_bounded) && self.has_callee(id, |callee| self.is_small(callee)) {
            // The bound that is missing may come from a check or a result in a small callee.
            let is_inlined = |callee| is_unbounded(callee) || self.is_small(callee);
            hazards = self
                .prove_in_context(id, callees_store_lengths, is_inlined)
                .or(hazards);
        }
        if hazards.is_ok_and(is_bounded) {
            return FunctionProof {
                boundedness: Boundedness::Bounded,
                hazards,
            };
        }
        // The attempts may have failed only because they have inlined too much.
        let only_reads = |callee: FuncId| is_unbounded(callee) && !may_damage_heap(callee);
        if hazards.is_err() && self.has_callee(id, only_reads) {
            hazards = prove_intact();
        }

        let depth = callee_depth.unwrap_or(0);
        let caller_may_help =
            !self.functions[id].parameters().is_empty() && depth < MAX_CALLER_DEPTH;
        let boundedness = if caller_may_help {
            Boundedness::NeedsContext { depth: depth + 1 }
        } else {
            Boundedness::Exposed
        };
        FunctionProof {
            boundedness,
            hazards,
        }
    }

    /// Checks the assembly of a function, and that of each callee that `needs_context`.
    fn prove_in_context(
        &self,
        id: FuncId,
        callees_store_lengths: bool,
        needs_context: impl Fn(FuncId) -> bool,
    ) -> BoundsResult<MemoryHazards> {
        if !self.features[id].has_assembly && !self.has_callee(id, &needs_context) {
            return Ok(MemoryHazards::default());
        }
        let function = &self.functions[id];
        self.monitor.run("exposure", &function.name, || {
            let inlined = context::inline_callees(function, self.functions, needs_context)?;
            walk::prove_bounded(&inlined, callees_store_lengths)
        })
    }

    fn has_callee(&self, id: FuncId, predicate: impl Fn(FuncId) -> bool) -> bool {
        self.graph.callees[id].iter().copied().any(predicate)
    }

    /// Whether a function is cheap to inline for what it shows. One without a span is a routine of
    /// the compiler, which may handle an array that has no length yet.
    fn is_small(&self, id: FuncId) -> bool {
        let function = &self.functions[id];
        function.insts.len() <= MAX_HELPER_INSTS
            && !function.span.is_none()
            && !self.graph.is_recursive(id)
    }
}

/// Removes a function's markers. One that has a result is replaced by its operand.
fn remove_markers(function: &mut Function) {
    let mut replacements = Replacements::default();
    for block in &mut function.blocks {
        block.insts.retain(|&inst| {
            let inst = &function.insts[inst];
            let Op::Marker(marker) = inst.op else {
                return true;
            };
            if let Marker::AddressOf(_) | Marker::ReferenceTo(_) = marker {
                replacements.insert(inst.result(), inst.args[0]);
            }
            if let Marker::ReferenceTo(_) = marker {
                // Escape analysis does not follow an address through assembly.
                function.attributes.leaks_memory = true;
            }
            false
        });
    }
    replacements.apply(function);
}
