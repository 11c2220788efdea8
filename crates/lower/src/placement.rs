//! Decides for each entry point whether its code is bounded or exposed.
//!
//! *Bounded* code may place data wherever is cheapest: objects may be split into values, and
//! encodings may use scratch memory. *Exposed* code leaves memory exactly as solc does, because its
//! assembly may observe or change that layout.
//!
//! The decision is optimistic:
//!
//! 1. Every contract is lowered *provisionally*, as bounded code with markers around assembly.
//! 2. The exposure analysis, which is in the optimizer, tries to prove that the assembly is bounded
//!    too.
//! 3. An entry point for which it cannot is lowered again as exposed code, with all the functions
//!    that it reaches.
//!
//! ```text
//! a() calls h() and has assembly that the analysis cannot bound     a and h become exposed
//! b() calls h() and k()                                             b and k stay bounded
//! ```
//!
//! Here `b` calls the exposed `h`, and needs no copy of it. That is sound because exposed code
//! keeps all that bounded code relies on. It creates whole objects with clean contents, below the
//! free memory pointer. And it lets nothing from past that pointer reach an output, unless the
//! analysis exposes all its callers for that reason.
//!
//! An exposed entry point has an *intact heap* if its assembly is at fault only for what it reads.
//! It keeps solc's layout, but relies on whole objects and clean contents as bounded code does. A
//! function that it shares with an entry point without this property is lowered without it.
//!
//! Evaluation at compile time has no analysis, nor has the reference build of a differential test.
//! All their code is exposed if any of it could be.

use ferrosol_ir::{CallGraph, Exposure, FuncId, Function, MemoryModel, Notes, Opcode};
use ferrosol_sema::hir::FunctionId;
use oxc_index::IndexVec;

use crate::SharedLowering;
use crate::context::{ContractContext, ExposedEntryPoint, ExposedEntryPoints, LoweringUnit};

/// The exposure analysis. It receives all functions with their markers, removes the markers, and
/// returns its result for each function.
pub type ExposureAnalyzer<'f> =
    &'f dyn Fn(&mut IndexVec<FuncId, Function>) -> IndexVec<FuncId, Exposure>;

/// Decides without an analysis: all `entry_points` are exposed if any of `functions` may depend on
/// the layout of memory.
pub(crate) fn assume_exposed<'f>(
    shared: &SharedLowering,
    functions: impl IntoIterator<Item = &'f FunctionId>,
    entry_points: Vec<LoweringUnit>,
) -> ExposedEntryPoints {
    let may_see_layout = functions.into_iter().any(|&id| {
        let uses = &shared.program.function_uses[id];
        uses.has_assembly || uses.calls_pointer
    });
    // Without `RETURNDATASIZE`, a call that returns too little reveals what its output area held.
    if !may_see_layout && shared.options.evm_version.has(Opcode::ReturnDataSize) {
        return ExposedEntryPoints::default();
    }
    let unknown = ExposedEntryPoint {
        pins_heap: true,
        has_intact_heap: false,
    };
    ExposedEntryPoints {
        units: entry_points
            .into_iter()
            .map(|unit| (unit, unknown))
            .collect(),
        model: MemoryModel::Measured,
    }
}

/// Decides from the results of the analysis, for the provisional code of `context`, which starts at
/// `entry`.
pub(crate) fn find_exposed(
    shared: &SharedLowering,
    context: &ContractContext,
    entry: FuncId,
    exposures: &IndexVec<FuncId, Exposure>,
) -> ExposedEntryPoints {
    let mut exposed = ExposedEntryPoints::default();
    let Some(contract) = context.contract else {
        return exposed;
    };
    let is_all_memory_safe = shared.options.semantics.marks_allow_spills
        && !exposures[entry].notes.contains(Notes::UNMARKED);

    for unit in LoweringUnit::entry_points(shared.program, contract, context.stage) {
        let function = if unit == LoweringUnit::Entry {
            entry
        } else {
            context.instances[&unit]
        };
        let mut exposure = exposures[function];
        if exposure.notes.contains(Notes::SEES_LAYOUT) {
            exposure.model = exposure.model.max(MemoryModel::Exposed);
            exposure.is_relocatable = false;
            exposure.keeps_heap_intact = false;
        }
        if exposure.model == MemoryModel::Bounded {
            continue;
        }

        // A `memory-safe` annotation that is plainly false is not trusted. Such code does work with
        // solc, as long as solc needs no spill slots.
        let is_plainly_unsafe = exposure
            .notes
            .intersects(Notes::FIXED_ADDRESS | Notes::SEES_LAYOUT);
        let may_move_heap = exposure.is_relocatable || (is_all_memory_safe && !is_plainly_unsafe);
        // During construction, functions find the immutables at the start of the heap.
        let pins_heap = unit == LoweringUnit::Entry || !may_move_heap;
        let entry_point = ExposedEntryPoint {
            pins_heap,
            has_intact_heap: exposure.keeps_heap_intact,
        };
        exposed.units.insert(unit, entry_point);
        exposed.model = exposed.model.max(exposure.model);
    }
    exposed
}

/// Copies what the analysis found out about each provisional function to its replacement.
pub(crate) fn carry_over_hazards(
    functions: &mut IndexVec<FuncId, Function>,
    provisional: &ContractContext,
    last: &ContractContext,
) {
    for (unit, &id) in &last.instances {
        // A constant that was folded has no provisional form, and has no assembly either.
        if matches!(unit, LoweringUnit::Constant { .. }) {
            continue;
        }
        let hazards = functions[provisional.instances[unit]].attributes;
        functions[id].attributes.add_hazards(hazards);
    }
}

/// Empties the functions that no object reaches, so that the optimizer spends no time on them.
pub(crate) fn drop_unreached(program: &mut ferrosol_ir::Program) {
    let graph = CallGraph::new(&program.functions);
    let reached = graph.reachable_from(program.objects.iter().map(|object| object.entry));
    for (id, function) in program.functions.iter_mut_enumerated() {
        if !reached.contains(&id) {
            *function = crate::registry::empty_function();
        }
    }
}
