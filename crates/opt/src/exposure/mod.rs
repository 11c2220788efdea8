//! The exposure analysis: can inline assembly tell how the compiler uses memory?
//!
//! Needs functions as lowering makes them for [`MemoryModel::Bounded`], with their [`Marker`]s. Ensures that a function
//! is reported as bounded only if, in every run of it and of its callees, each access by assembly is on the allow-list
//! of [`access`], each reference that assembly assigns leads to a whole object of its type, and no address is used as a
//! number. Whatever is not proved is exposed, and lowering then leaves memory exactly as solc does.
//!
//! The argument is an induction over a run. While all references are whole objects with clean contents, the
//! compiler's own accesses stay within them and act alike in any layout. Each step of bounded assembly acts alike in
//! any layout too, and keeps that invariant. So no run can tell the two layouts apart.
//!
//! Code whose only fault is to read unallocated memory that it has not written is exposed, but relocatable: it cannot
//! tell where the heap starts, so spill slots may lie below.
//!
//! Functions are analyzed callees first, each knowing nothing of its arguments. One that fails may only lack what
//! its callers know, such as that an index is in range. So its callers are analyzed with a copy of it inlined.

mod access;
mod demanded;
mod induction;
mod lengths;
mod linear;
mod prover;
mod state;
mod values;
mod walk;

use ferrosol_ir::{
    Block, CallGraph, Exposure, FuncId, Function, Marker, MemoryModel, Monitor, Notes, Op, Opcode,
    Terminator,
};
use oxc_index::{IndexVec, index_vec};
use rayon::prelude::*;

use self::values::{Proof, Unproved};
use self::walk::Findings;
use crate::analysis::Replacements;
use crate::passes::copy::inline_call;
use crate::passes::tidy;

/// Through how many levels of Solidity callers a proof is tried again.
const MAX_CONTEXT_DEPTH: u8 = 3;
/// How many instructions may be inlined into one function for its proof.
const MAX_INLINED: usize = 3000;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Verdict {
    #[default]
    Bounded,
    /// Only a caller can prove it bounded. So many levels of Solidity functions have failed to.
    NeedsContext(u8),
    Exposed,
}

/// What is known of a function together with its callees.
#[derive(Clone, Copy, Default)]
struct Summary {
    verdict: Verdict,
    findings: Findings,
    reads_memory_size: bool,
    notes: Notes,
}

/// What a function holds itself.
#[derive(Clone, Copy, Default)]
struct Contents {
    has_markers: bool,
    has_assembly: bool,
    is_yul_function: bool,
    touches_memory: bool,
    reads_memory_size: bool,
    notes: Notes,
}

/// Analyzes all functions, removes their markers, and sets the attributes that tell of their hazards.
pub fn find_exposure(
    functions: &mut IndexVec<FuncId, Function>,
    monitor: &Monitor,
) -> IndexVec<FuncId, Exposure> {
    let scan = |function: &Function| (Contents::of(function), function.callees().collect());
    let (contents, callees): (Vec<Contents>, Vec<Vec<FuncId>>) =
        monitor.spread(|| functions.raw.par_iter().map(scan).unzip());
    let graph = CallGraph::from_callees(IndexVec::from_vec(callees));
    let mut summaries = index_vec![Summary::default(); functions.len()];
    for level in graph.levels() {
        let analysis = Analysis {
            functions,
            contents: &contents,
            graph: &graph,
            summaries: &summaries,
            monitor,
        };
        let found: Vec<Summary> = monitor.spread(|| {
            level
                .par_iter()
                .map(|component| analysis.summarize(component))
                .collect()
        });
        for (component, summary) in level.into_iter().zip(found) {
            for &id in component {
                summaries[id] = summary;
            }
        }
    }
    for ((function, contents), summary) in functions.iter_mut().zip(&contents).zip(&summaries) {
        function.attributes.overwrites_frames = summary.findings.overwrites_frames;
        if contents.has_markers {
            remove_markers(function);
        }
    }
    summaries.iter().map(Summary::exposure).collect()
}

impl Contents {
    fn of(function: &Function) -> Contents {
        let mut contents = Contents::default();
        for inst in function.placed_insts() {
            match inst.op {
                Op::Marker(marker) => {
                    contents.has_markers = true;
                    contents.has_assembly |= marker == Marker::Begin;
                    contents.is_yul_function |= marker == Marker::YulFunction;
                    if let Marker::Note(notes) = marker {
                        contents.notes |= notes;
                    }
                }
                Op::Evm(Opcode::MSize) => contents.reads_memory_size = true,
                Op::Evm(opcode) => contents.touches_memory |= !opcode.memory_ranges().is_empty(),
                _ => {}
            }
        }
        contents
    }
}

impl Summary {
    fn exposure(&self) -> Exposure {
        let is_relocatable = self.verdict == Verdict::Bounded && !self.reads_memory_size;
        let model = if self.reads_memory_size {
            MemoryModel::Measured
        } else if is_relocatable && !self.findings.reads_leftovers {
            MemoryModel::Bounded
        } else {
            MemoryModel::Exposed
        };
        Exposure {
            model,
            is_relocatable,
            notes: self.notes,
        }
    }
}

struct Analysis<'a> {
    functions: &'a IndexVec<FuncId, Function>,
    contents: &'a [Contents],
    graph: &'a CallGraph,
    /// Of the lower levels of the call graph. The others are still bounded and have no findings.
    summaries: &'a IndexVec<FuncId, Summary>,
    monitor: &'a Monitor,
}

impl Analysis<'_> {
    /// One summary serves all the functions on a cycle. They take each other to be bounded, which holds if all are.
    fn summarize(&self, component: &[FuncId]) -> Summary {
        let is_recursive = self.graph.is_recursive(component[0]);
        let mut summary = Summary::default();
        for &id in component {
            summary.reads_memory_size |= self.contents[id.index()].reads_memory_size;
            summary.notes |= self.contents[id.index()].notes;
            for callee in self.graph.callees[id]
                .iter()
                .map(|&callee| &self.summaries[callee])
            {
                summary.reads_memory_size |= callee.reads_memory_size;
                summary.notes |= callee.notes;
                summary.findings.stores_lengths |= callee.findings.stores_lengths;
                summary.findings.reads_leftovers |= callee.findings.reads_leftovers;
            }
        }
        for &id in component {
            // Whether another function on the cycle stores a length is not known yet.
            match self.prove(id, summary.findings.stores_lengths || is_recursive) {
                Ok(findings) => {
                    summary.findings.stores_lengths |= findings.stores_lengths;
                    summary.findings.reads_leftovers |= findings.reads_leftovers;
                    summary.findings.overwrites_frames |= findings.overwrites_frames;
                }
                Err(_) if is_recursive => summary.verdict = Verdict::Exposed,
                Err(verdict) => summary.verdict = verdict,
            }
        }
        summary
    }

    fn prove(&self, id: FuncId, callees_store_lengths: bool) -> Result<Findings, Verdict> {
        let function = &self.functions[id];
        let contents = self.contents[id.index()];
        let mut callee_depth = None;
        for &callee in &self.graph.callees[id] {
            match self.summaries[callee].verdict {
                Verdict::Bounded => {}
                Verdict::NeedsContext(depth) => callee_depth = callee_depth.max(Some(depth)),
                Verdict::Exposed => return Err(Verdict::Exposed),
            }
        }
        if contents.is_yul_function && (contents.touches_memory || callee_depth.is_some()) {
            // It is a part of its block, and has no meaning without that block's state.
            return Err(Verdict::NeedsContext(0));
        }
        if !contents.has_assembly && callee_depth.is_none() {
            return Ok(Findings::default());
        }
        let attempt = || walk::prove(&self.with_context(function)?, callees_store_lengths);
        self.monitor
            .run("exposure", &function.name, attempt)
            .map_err(|Unproved| {
                let depth = callee_depth.unwrap_or(0);
                let caller_may_help =
                    !function.parameters().is_empty() && depth < MAX_CONTEXT_DEPTH;
                if caller_may_help {
                    Verdict::NeedsContext(depth + 1)
                } else {
                    Verdict::Exposed
                }
            })
    }

    /// A tidy copy of a function, with all the callees that need its context inlined.
    fn with_context(&self, function: &Function) -> Proof<Function> {
        let mut copy = function.clone();
        let mut replacements = Replacements::default();
        let needs_context = |op: Op| match op {
            Op::Call(callee) if self.summaries[callee].verdict != Verdict::Bounded => Some(callee),
            _ => None,
        };
        // Inlining appends blocks, so this also reaches the copied code and the rest of a block that was split.
        let mut block = Block::ENTRY;
        while block < copy.blocks.len() {
            let first = copy
                .block_insts(block)
                .enumerate()
                .find_map(|(index, inst)| Some((index, needs_context(inst.op)?)));
            if let Some((index, callee)) = first {
                values::require(copy.insts.len() <= function.insts.len() + MAX_INLINED)?;
                let data = &mut copy.blocks[block];
                let rest = data.insts.split_off(index + 1);
                let terminator = std::mem::take(&mut data.terminator);
                let call = data.insts.remove(index);
                let (exit, _) = inline_call(
                    &mut copy,
                    block,
                    call,
                    &self.functions[callee],
                    &mut replacements,
                );
                copy.blocks[exit].insts = rest;
                copy.blocks[exit].terminator = terminator;
            }
            block += 1;
        }
        replacements.apply(&mut copy);
        self.cut_after_final_calls(&mut copy);
        tidy::simplify_cfg(&mut copy, true);
        Ok(copy)
    }

    /// Ends each block at a call that never returns, so that a check such as `if (short) fail();` proves something.
    fn cut_after_final_calls(&self, function: &mut Function) {
        for block in function.blocks.indices() {
            let is_final =
                |op: Op| matches!(op, Op::Call(callee) if !self.functions[callee].can_return());
            let position = function
                .block_insts(block)
                .position(|inst| is_final(inst.op));
            if let Some(position) = position {
                function.blocks[block].insts.truncate(position + 1);
                function.blocks[block].terminator = Terminator::Unreachable;
            }
        }
    }
}

fn remove_markers(function: &mut Function) {
    let mut replacements = Replacements::default();
    for block in &mut function.blocks {
        block.insts.retain(|&inst| {
            let inst = &function.insts[inst];
            if let Op::Marker(Marker::AddressOf(_) | Marker::ReferenceTo(_)) = inst.op {
                replacements.insert(inst.result(), inst.args[0]);
            }
            // Escape analysis does not follow an address through assembly.
            function.attributes.leaks_memory |=
                matches!(inst.op, Op::Marker(Marker::ReferenceTo(_)));
            !matches!(inst.op, Op::Marker(_))
        });
    }
    replacements.apply(function);
}
