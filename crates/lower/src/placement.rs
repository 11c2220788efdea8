//! Decides for each entry point how its code uses memory.
//!
//! With the optimizer on, every contract is first lowered provisionally, as if its assembly were bounded: objects may
//! be split into values, and encodings lie wherever is cheapest. The exposure analysis then tries to prove that. An
//! entry point for which it cannot is lowered again, with all the functions that it reaches, to leave memory exactly as
//! solc does. A bounded entry point shares such a function and needs no copy. That is sound because exposed code keeps
//! all that bounded code relies on: it makes whole objects with clean contents, below the free memory pointer, and
//! it lets nothing that lay past that pointer reach an output, unless the analysis exposes all of its callers for that.
//!
//! With the optimizer off there is no analysis, and all the code of a contract is exposed if any of it could be.

use ferrosol_ir::{CallGraph, Exposure, FuncId, Function, MemoryModel, Notes, Opcode};
use ferrosol_sema::hir::FunctionId;
use oxc_index::IndexVec;
use rustc_hash::FxHashMap;

use crate::SharedLowering;
use crate::instances::{CodeUnit, ContractContext};

/// The exposure analysis. It gets all functions with their markers, and removes those.
pub type Analysis<'f> = &'f dyn Fn(&mut IndexVec<FuncId, Function>) -> IndexVec<FuncId, Exposure>;

/// The entry points of one piece of code that are not bounded.
#[derive(Clone, Default)]
pub(crate) struct ExposedEntryPoints {
    /// For creation code, [`CodeUnit::Entry`]. Each has whether its heap must start where solc's does.
    units: FxHashMap<CodeUnit, bool>,
    /// They may share functions, so all have the weakest model that one of them needs.
    model: MemoryModel,
}

impl ExposedEntryPoints {
    /// Without an analysis: all of `units`, if any of `functions` may depend on how memory is laid out.
    pub(crate) fn assumed<'f>(
        shared: &SharedLowering,
        functions: impl IntoIterator<Item = &'f FunctionId>,
        units: Vec<CodeUnit>,
    ) -> ExposedEntryPoints {
        let mut uses = functions
            .into_iter()
            .map(|&id| &shared.program.function_uses[id]);
        let may_see_layout = uses.any(|uses| uses.has_assembly || uses.calls_pointer);
        // Without the size of return data, a call that returns too little shows its output area.
        if !may_see_layout && shared.options.evm_version.has(Opcode::ReturnDataSize) {
            return ExposedEntryPoints::default();
        }
        ExposedEntryPoints {
            units: units.into_iter().map(|unit| (unit, true)).collect(),
            model: MemoryModel::Measured,
        }
    }

    /// What the analysis has found in the provisional code of a context, which starts at `entry`.
    pub(crate) fn found(
        shared: &SharedLowering,
        context: &ContractContext,
        entry: FuncId,
        exposures: &IndexVec<FuncId, Exposure>,
    ) -> ExposedEntryPoints {
        let program = shared.program;
        let mut exposed = ExposedEntryPoints::default();
        let Some(contract) = context.contract else {
            return exposed;
        };
        let is_all_marked = shared.options.semantics.marks_allow_spills
            && !exposures[entry].notes.contains(Notes::UNMARKED);
        for unit in CodeUnit::entry_points(program, contract, context.stage) {
            let mut exposure = exposures[if unit == CodeUnit::Entry {
                entry
            } else {
                context.instances[&unit]
            }];
            if exposure.notes.contains(Notes::SEES_LAYOUT) {
                exposure.model = exposure.model.max(MemoryModel::Exposed);
                exposure.is_relocatable = false;
            }
            if exposure.model == MemoryModel::Bounded {
                continue;
            }
            // A mark that is plainly false is not relied on, since the code works where solc needs no spills.
            let is_licensed = is_all_marked
                && !exposure
                    .notes
                    .intersects(Notes::FIXED_ADDRESS | Notes::SEES_LAYOUT);
            // During construction, functions find the immutables at the start of the heap.
            let pins_heap = unit == CodeUnit::Entry || !(exposure.is_relocatable || is_licensed);
            exposed.units.insert(unit, pins_heap);
            exposed.model = exposed.model.max(exposure.model);
        }
        exposed
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.units.is_empty()
    }

    pub(crate) fn model_of(&self, entry_point: CodeUnit) -> MemoryModel {
        if self.units.contains_key(&entry_point) {
            self.model
        } else {
            MemoryModel::Bounded
        }
    }

    /// Whether the heap must start at [`ferrosol_ir::Op::HEAP_BASE`], with no spill slots below it.
    pub(crate) fn pins_heap(&self, entry_point: CodeUnit) -> bool {
        self.units.get(&entry_point) == Some(&true)
    }
}

/// Gives each function that has been lowered again what the analysis found out about its provisional form.
pub(crate) fn carry_over_hazards(
    functions: &mut IndexVec<FuncId, Function>,
    provisional: &ContractContext,
    last: &ContractContext,
) {
    for (unit, &id) in &last.instances {
        // A constant that was folded has no provisional form, and has no assembly either.
        if matches!(unit, CodeUnit::Constant { .. }) {
            continue;
        }
        let hazards = functions[provisional.instances[unit]].attributes;
        functions[id].attributes.add_hazards(hazards);
    }
}

/// Empties the functions that no object reaches any more, so that no time is spent on them.
pub(crate) fn drop_unreached(program: &mut ferrosol_ir::Program) {
    let graph = CallGraph::new(&program.functions);
    let reached = graph.reachable_from(program.objects.iter().map(|object| object.entry));
    for (id, function) in program.functions.iter_mut_enumerated() {
        if !reached.contains(&id) {
            *function = crate::registry::empty_function();
        }
    }
}
