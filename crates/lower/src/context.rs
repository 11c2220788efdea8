//! What the planner decides about one piece of a contract's code, and what lowering then reads.

use ferrosol_ir::{FuncId, MemoryModel, U256};
use ferrosol_sema::hir::{
    CodeKind, ContractId, Declarations, ExternalTarget, FunctionId, FunctionRef, Program,
    StoragePosition, VariableId,
};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::SharedLowering;
use crate::options::MemoryQuirks;
use crate::routines::{Coder, MemoryMode};

/// A piece of the source that becomes one IR function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum LoweringUnit {
    /// The creation code, or the dispatcher of the runtime code.
    Entry,
    Function(FunctionId),
    /// The getter of a public state variable.
    Getter(VariableId),
    /// A function without its first `skipped` modifiers: what a `_` in the last of those runs.
    Rest {
        function: FunctionId,
        skipped: usize,
    },
    /// The definition of a large constant, for uses with these arithmetic checks and this coder.
    Constant {
        id: VariableId,
        is_checked: bool,
        coder: Coder,
    },
}

impl LoweringUnit {
    /// Returns the units at which a call of a contract's creation or runtime code can start. The
    /// runtime list has what the dispatcher calls, but not the dispatcher.
    pub(crate) fn entry_points(
        program: &Program,
        contract: ContractId,
        stage: CodeKind,
    ) -> Vec<LoweringUnit> {
        match stage {
            CodeKind::Creation => vec![LoweringUnit::Entry],
            CodeKind::Runtime => program
                .entry_points(contract)
                .map(LoweringUnit::from)
                .collect(),
        }
    }

    /// Returns the name of the IR function.
    pub(crate) fn name<'a>(
        self,
        declarations: &Declarations<'a>,
        contract: Option<ContractId>,
    ) -> &'a str {
        match self {
            LoweringUnit::Entry => contract.map_or("", |id| declarations.contracts[id].name),
            LoweringUnit::Function(id) | LoweringUnit::Rest { function: id, .. } => {
                match declarations.functions[id].name {
                    "" => "fallback",
                    name => name,
                }
            }
            LoweringUnit::Getter(id) | LoweringUnit::Constant { id, .. } => {
                declarations.variables[id].name
            }
        }
    }
}

impl From<ExternalTarget> for LoweringUnit {
    fn from(target: ExternalTarget) -> LoweringUnit {
        match target {
            ExternalTarget::Function(id) => LoweringUnit::Function(id),
            ExternalTarget::Getter(id) => LoweringUnit::Getter(id),
        }
    }
}

/// An IR function that has been planned and must be lowered.
pub(crate) struct LoweringJob {
    pub id: FuncId,
    /// An index into the planner's contexts.
    pub context: usize,
    pub unit: LoweringUnit,
    pub memory: MemoryMode,
}

/// What the names in functions mean within the creation code or the runtime code of one contract.
pub(crate) struct ContractContext {
    /// `None` for an evaluation at compile time.
    pub contract: Option<ContractId>,
    pub stage: CodeKind,
    /// Whether the code is lowered for the exposure analysis, and so contains markers.
    pub is_provisional: bool,
    pub exposed: ExposedEntryPoints,
    /// Whether data that is declared `code` lies in memory, as it does during construction.
    pub code_is_in_memory: bool,
    /// The coder of the contract's file. It applies to all code outside the bodies of functions and
    /// modifiers, inherited or not: the dispatcher, getters, initializers, base arguments and the
    /// arguments of the first modifier.
    pub coder: Coder,
    /// The layout of storage and of transient storage.
    pub positions: FxHashMap<VariableId, StoragePosition>,
    /// The variables that have a word at the start of the constructor's heap, in that order:
    /// immutables, `code` variables, and the constants in code that the constructor reads.
    pub constructor_slots: Vec<VariableId>,
    /// The functions whose address is taken. A pointer to one is its index here plus one.
    pub pointers: IndexSet<FunctionId, FxBuildHasher>,
    /// The IR function for each unit that the code reaches.
    pub instances: FxHashMap<LoweringUnit, FuncId>,
    /// The constants that the code names and that are too large to expand at each use.
    pub large_constants: FxHashMap<VariableId, ConstantSummary>,
}

impl ContractContext {
    /// Returns the context of code that runs at compile time.
    pub(crate) fn without_contract(coder: Coder) -> ContractContext {
        ContractContext {
            contract: None,
            stage: CodeKind::Runtime,
            is_provisional: false,
            exposed: ExposedEntryPoints::default(),
            code_is_in_memory: false,
            coder,
            positions: FxHashMap::default(),
            constructor_slots: Vec::new(),
            pointers: IndexSet::default(),
            instances: FxHashMap::default(),
            large_constants: FxHashMap::default(),
        }
    }

    /// Returns how a bounded function uses memory.
    pub(crate) fn bounded_memory(&self) -> MemoryMode {
        MemoryMode {
            model: MemoryModel::Bounded,
            has_intact_heap: true,
            quirks: MemoryQuirks::default(),
            code_is_in_memory: self.code_is_in_memory,
        }
    }

    /// Returns how an entry point uses memory.
    pub(crate) fn memory_of(
        &self,
        entry_point: LoweringUnit,
        shared: &SharedLowering,
    ) -> MemoryMode {
        let Some(exposed) = self.exposed.units.get(&entry_point) else {
            return self.bounded_memory();
        };
        let memory = MemoryMode {
            model: self.exposed.model,
            has_intact_heap: false,
            quirks: shared.options.semantics.memory,
            code_is_in_memory: self.code_is_in_memory,
        };
        if exposed.has_intact_heap {
            memory.with_intact_heap()
        } else {
            memory
        }
    }

    /// Returns the index of a variable's word in the constructor's heap, if it has one.
    pub(crate) fn constructor_slot(&self, id: VariableId) -> Option<usize> {
        self.constructor_slots.iter().position(|&other| other == id)
    }

    /// Resolves a virtual or `super` reference in this contract.
    pub(crate) fn resolve(&self, declarations: &Declarations, named: FunctionRef) -> FunctionId {
        self.contract.map_or(named.declared(), |contract| {
            declarations.resolve(contract, named)
        })
    }

    /// Returns the index in `pointers` of the function that a reference resolves to.
    pub(crate) fn pointer_index(
        &self,
        declarations: &Declarations,
        named: FunctionRef,
    ) -> Option<usize> {
        self.pointers
            .get_index_of(&self.resolve(declarations, named))
    }
}

/// What an entry point that is not bounded needs of its heap.
#[derive(Clone, Copy)]
pub(crate) struct ExposedEntryPoint {
    /// Whether the heap must start where solc's does.
    pub pins_heap: bool,
    /// See [`MemoryMode::has_intact_heap`].
    pub has_intact_heap: bool,
}

/// The entry points of one piece of code that are not bounded.
#[derive(Clone, Default)]
pub(crate) struct ExposedEntryPoints {
    /// Creation code has the single entry point [`LoweringUnit::Entry`].
    pub units: FxHashMap<LoweringUnit, ExposedEntryPoint>,
    /// The entry points may share functions, so all have the weakest model that any of them needs.
    pub model: MemoryModel,
}

impl ExposedEntryPoints {
    pub(crate) fn is_empty(&self) -> bool {
        self.units.is_empty()
    }

    /// Returns whether the heap must start at [`ferrosol_ir::Op::HEAP_BASE`], with no spill slots
    /// below it.
    pub(crate) fn pins_heap(&self, entry_point: LoweringUnit) -> bool {
        let exposed = self.units.get(&entry_point);
        exposed.is_some_and(|exposed| exposed.pins_heap)
    }
}

/// What is known about a constant. Each field also covers the constants that it names.
#[derive(Clone, Copy)]
pub(crate) struct ConstantSummary {
    /// The number of expressions in its full expansion.
    pub size: usize,
    pub uses_memory: bool,
    /// Whether it can be lowered without a contract.
    pub is_closed: bool,
    /// The value of a large constant with checked arithmetic, if folding has found it.
    pub checked: Option<U256>,
    /// The same with unchecked arithmetic.
    pub unchecked: Option<U256>,
}

impl ConstantSummary {
    /// Returns the word that can replace the constant in this kind of code. Exposed code can
    /// observe the memory that an evaluation uses, and so must still perform it.
    pub(crate) fn folded(self, model: MemoryModel, is_checked: bool) -> Option<U256> {
        let word = if is_checked {
            self.checked
        } else {
            self.unchecked
        };
        let can_skip_evaluation = model == MemoryModel::Bounded || !self.uses_memory;
        if can_skip_evaluation { word } else { None }
    }
}
