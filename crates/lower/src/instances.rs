//! Decides which functions are lowered, once for all the contracts in which they would come out the same.
//!
//! An instance is keyed by its declaration and by every fact that its lowering reads from a contract:
//! the places of its variables, its modifiers, its use of memory, its ABI coder, and the instances of its callees.
//! Equal keys thus mean equal code, and the first contract that asks supplies the context. A function on a cycle of
//! calls gets its id before its key is known, and is not shared.

use ferrosol_ir::{FuncId, MemoryModel, U256};
use ferrosol_sema::ConstEvalRequest;
use ferrosol_sema::hir::{
    ContractId, Declarations, ExternalTarget, FunctionId, FunctionRef, Program, Stage,
    StoragePosition, Uses, VariableId, VariableKind,
};
use ferrosol_source::with_stack;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::SharedLowering;
use crate::constants::{ConstantSummary, Constants};
use crate::placement::ExposedEntryPoints;
use crate::routines::{Coder, MemoryMode};

type FunctionSet = IndexSet<FunctionId, FxBuildHasher>;

/// The most copies of a function's code that the `_` of its modifiers make within one IR function.
const MAX_COPIES: usize = 4;
/// The same for a function that reaches a recursion. Each further IR function would put a return address on the stack
/// at every level, and so overflow it at a depth that solc's copies allow.
const MAX_COPIES_ABOVE_RECURSION: usize = 256;

/// Something that becomes one IR function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum CodeUnit {
    /// What runs first in a piece of code.
    Entry,
    Function(FunctionId),
    Getter(VariableId),
    /// A function without its first modifiers: what a `_` in the last of those runs.
    Rest {
        function: FunctionId,
        skipped: usize,
    },
    /// A large constant, as it is evaluated in one kind of place.
    Constant {
        id: VariableId,
        is_checked: bool,
        coder: Coder,
    },
}

pub(crate) struct LoweringJob {
    pub id: FuncId,
    pub context: usize,
    pub unit: CodeUnit,
    pub memory: MemoryMode,
}

/// What the code of one contract, at one stage, makes of the names in its functions.
pub(crate) struct ContractContext {
    /// `None` for an evaluation at compile time.
    pub contract: Option<ContractId>,
    pub stage: Stage,
    /// Whether the code is lowered for the exposure analysis, and so has markers.
    pub is_provisional: bool,
    pub exposed: ExposedEntryPoints,
    /// Whether what is declared `code` lies in memory, as it does during construction.
    pub code_is_in_memory: bool,
    /// The coder of the contract's file. It applies to all that is not in the body of a function or a modifier,
    /// inherited or not: the dispatcher, getters, initializers, base arguments and the first modifier's arguments.
    pub coder: Coder,
    pub positions: FxHashMap<VariableId, StoragePosition>,
    /// What has a word in the constructor's memory: immutables, `code` variables, and the constants in code that it reads.
    pub constructor_slots: Vec<VariableId>,
    /// The functions that are values, by their ids.
    pub pointers: FunctionSet,
    pub instances: FxHashMap<CodeUnit, FuncId>,
    /// The constants that the code names and that are too large to expand.
    pub large_constants: FxHashMap<VariableId, ConstantSummary>,
}

#[derive(PartialEq, Eq, Hash)]
enum InstanceFact {
    Position(StoragePosition),
    /// The index of a variable's word while it is in memory.
    Resident(Option<usize>),
    Modifier(FunctionId),
    Callee(FuncId),
    PointerId(Option<usize>),
    Memory(MemoryMode),
    Coder(Coder),
    Folded(U256),
}

pub(crate) struct Planner<'p, 'a> {
    shared: &'p SharedLowering<'p, 'a>,
    pub contexts: Vec<ContractContext>,
    /// What has been planned and not yet lowered.
    jobs: Vec<LoweringJob>,
    known: FxHashMap<(CodeUnit, Vec<InstanceFact>), FuncId>,
    /// The units whose keys are being found, with the id of each that has been reached again.
    open: FxHashMap<CodeUnit, Option<FuncId>>,
    /// The instances that are on a cycle of calls, or call one that is.
    above_recursion: FxHashSet<FuncId>,
    /// The model of the entry point that is being planned.
    model: MemoryModel,
    constants: Constants,
}

impl CodeUnit {
    /// Where a call of one piece of a contract's code can start.
    pub(crate) fn entry_points(
        program: &Program,
        contract: ContractId,
        stage: Stage,
    ) -> Vec<CodeUnit> {
        match stage {
            Stage::Creation => vec![CodeUnit::Entry],
            Stage::Runtime => program.entry_points(contract).map(CodeUnit::from).collect(),
        }
    }

    pub(crate) fn name<'a>(
        self,
        declarations: &Declarations<'a>,
        contract: Option<ContractId>,
    ) -> &'a str {
        match self {
            CodeUnit::Entry => contract.map_or("", |id| declarations.contracts[id].name),
            CodeUnit::Function(id) | CodeUnit::Rest { function: id, .. } => {
                Some(declarations.functions[id].name)
                    .filter(|name| !name.is_empty())
                    .unwrap_or("fallback")
            }
            CodeUnit::Getter(id) | CodeUnit::Constant { id, .. } => declarations.variables[id].name,
        }
    }
}

impl From<ExternalTarget> for CodeUnit {
    fn from(target: ExternalTarget) -> CodeUnit {
        match target {
            ExternalTarget::Function(id) => CodeUnit::Function(id),
            ExternalTarget::Getter(id) => CodeUnit::Getter(id),
        }
    }
}

impl ContractContext {
    /// For code that runs at compile time.
    pub(crate) fn without_contract(coder: Coder) -> ContractContext {
        ContractContext {
            contract: None,
            stage: Stage::Runtime,
            is_provisional: false,
            exposed: ExposedEntryPoints::default(),
            code_is_in_memory: false,
            coder,
            positions: FxHashMap::default(),
            constructor_slots: Vec::new(),
            pointers: FunctionSet::default(),
            instances: FxHashMap::default(),
            large_constants: FxHashMap::default(),
        }
    }

    pub(crate) fn memory(&self, model: MemoryModel, shared: &SharedLowering) -> MemoryMode {
        let quirks = if model == MemoryModel::Bounded {
            Default::default()
        } else {
            shared.options.semantics.memory
        };
        MemoryMode {
            model,
            quirks,
            code_is_in_memory: self.code_is_in_memory,
        }
    }

    pub(crate) fn constructor_slot(&self, id: VariableId) -> Option<usize> {
        self.constructor_slots.iter().position(|&other| other == id)
    }

    pub(crate) fn resolve(&self, declarations: &Declarations, named: FunctionRef) -> FunctionId {
        self.contract.map_or(named.declared(), |contract| {
            declarations.resolve(contract, named)
        })
    }
}

impl<'p, 'a> Planner<'p, 'a> {
    pub(crate) fn new(shared: &'p SharedLowering<'p, 'a>) -> Self {
        Planner {
            shared,
            contexts: Vec::new(),
            jobs: Vec::new(),
            known: FxHashMap::default(),
            open: FxHashMap::default(),
            above_recursion: FxHashSet::default(),
            model: MemoryModel::Bounded,
            constants: Constants::default(),
        }
    }

    pub(crate) fn take_jobs(&mut self) -> Vec<LoweringJob> {
        std::mem::take(&mut self.jobs)
    }

    pub(crate) fn plan_evaluation(&mut self, question: &ConstEvalRequest) {
        let mut context = ContractContext {
            exposed: ExposedEntryPoints::assumed(
                self.shared,
                question.functions,
                vec![CodeUnit::Entry],
            ),
            pointers: question.pointers.clone(),
            ..ContractContext::without_contract(Coder::of_file(
                self.shared,
                question.expr.span.file,
            ))
        };
        self.model = context.exposed.model_of(CodeUnit::Entry);
        self.gather(
            &mut context,
            question.uses,
            &mut Vec::new(),
            &mut FxHashSet::default(),
        );
        self.contexts.push(context);
    }

    /// Plans all that a piece of code reaches, and gives its entry. Until it is known which entry points are
    /// `exposed`, the code is provisional.
    pub(crate) fn plan(
        &mut self,
        contract: ContractId,
        stage: Stage,
        exposed: Option<ExposedEntryPoints>,
    ) -> FuncId {
        let program = self.shared.program;
        let is_creation = stage == Stage::Creation;
        let declarations = &program.declarations;
        let set_once = [VariableKind::Immutable, VariableKind::Code]
            .into_iter()
            .flat_map(|kind| declarations.state_variables(contract, kind));
        let mut context = ContractContext {
            contract: Some(contract),
            stage,
            is_provisional: exposed.is_none(),
            exposed: exposed.unwrap_or_default(),
            code_is_in_memory: is_creation && declarations.has_next,
            coder: Coder::of_file(
                self.shared,
                declarations.contracts[contract].syntax.span.file,
            ),
            positions: [VariableKind::Storage, VariableKind::Transient]
                .into_iter()
                .flat_map(|kind| declarations.state_layout(contract, kind))
                .collect(),
            constructor_slots: set_once.filter(|_| is_creation).collect(),
            pointers: program.reach[contract].pointers.clone(),
            instances: FxHashMap::default(),
            large_constants: FxHashMap::default(),
        };
        // A function takes the model of the first entry point that reaches it, so the exposed ones go first.
        let mut entry_points = CodeUnit::entry_points(program, contract, stage);
        entry_points.sort_by_key(|&unit| context.exposed.model_of(unit) == MemoryModel::Bounded);
        for unit in entry_points {
            self.model = context.exposed.model_of(unit);
            if unit == CodeUnit::Entry {
                let mut constants = FxHashSet::default();
                for uses in program.construction_uses(contract) {
                    self.gather(&mut context, uses, &mut Vec::new(), &mut constants);
                }
            } else {
                self.instance(&mut context, unit);
            }
        }
        let id = self.shared.registry.reserve();
        let memory = context.memory(context.exposed.model_of(CodeUnit::Entry), self.shared);
        self.jobs.push(LoweringJob {
            id,
            context: self.contexts.len(),
            unit: CodeUnit::Entry,
            memory,
        });
        if is_creation {
            let bases = &declarations.contracts[contract].linearization;
            for constructor in bases
                .iter()
                .filter_map(|&base| declarations.contracts[base].constructor)
            {
                self.plan_rests(&mut context, constructor, id);
            }
        }
        self.contexts.push(context);
        id
    }

    fn instance(&mut self, context: &mut ContractContext, unit: CodeUnit) -> FuncId {
        let program = self.shared.program;
        let registry = &self.shared.registry;
        if let Some(&id) = context.instances.get(&unit) {
            return id;
        } else if let Some(early) = self.open.get_mut(&unit) {
            let id = *early.get_or_insert_with(|| registry.reserve());
            self.above_recursion.insert(id);
            return id;
        }
        self.open.insert(unit, None);
        let memory = context.memory(self.model, self.shared);
        let mut facts = vec![
            InstanceFact::Memory(memory),
            InstanceFact::Coder(context.coder),
        ];
        let mut constants = FxHashSet::default();
        with_stack(|| match unit {
            CodeUnit::Function(id) => self.gather(
                context,
                &program.function_uses[id],
                &mut facts,
                &mut constants,
            ),
            CodeUnit::Constant { id, .. } => self.gather(
                context,
                &program.initializer_uses[id],
                &mut facts,
                &mut constants,
            ),
            CodeUnit::Getter(id) => self.variable(context, id, &mut facts, &mut constants),
            CodeUnit::Entry | CodeUnit::Rest { .. } => {
                unreachable!("these are planned with the code that they belong to")
            }
        });
        let reaches_recursion = facts.iter().any(
            |fact| matches!(fact, InstanceFact::Callee(callee) if self.above_recursion.contains(callee)),
        );
        let mut new_job = |id| {
            self.jobs.push(LoweringJob {
                id,
                context: self.contexts.len(),
                unit,
                memory,
            });
            id
        };
        let id = match self.open.remove(&unit).flatten() {
            Some(early) => new_job(early),
            None => *self
                .known
                .entry((unit, facts))
                .or_insert_with(|| new_job(registry.reserve())),
        };
        context.instances.insert(unit, id);
        if reaches_recursion {
            self.above_recursion.insert(id);
        }
        if let CodeUnit::Function(function) = unit {
            self.plan_rests(context, function, id);
        }
        id
    }

    /// Splits a function wherever the `_` of its modifiers would make too many copies. `owner` is the IR function in
    /// which it starts. That stands for all the facts which the parts read.
    fn plan_rests(&mut self, context: &mut ContractContext, function: FunctionId, owner: FuncId) {
        let program = self.shared.program;
        let modifiers = program.bodies[function].map_or(&[][..], |body| body.modifiers);
        let max_copies = if self.above_recursion.contains(&owner) {
            MAX_COPIES_ABOVE_RECURSION
        } else {
            MAX_COPIES
        };
        let mut copies = 1;
        for (index, call) in modifiers.iter().enumerate() {
            copies *= program.function_uses[context.resolve(&program.declarations, call.modifier)]
                .placeholders;
            if copies <= max_copies {
                continue;
            }
            copies = 1;
            let unit = CodeUnit::Rest {
                function,
                skipped: index + 1,
            };
            let id = *self
                .known
                .entry((unit, vec![InstanceFact::Callee(owner)]))
                .or_insert_with(|| {
                    let id = self.shared.registry.reserve();
                    let memory = context.memory(self.model, self.shared);
                    self.jobs.push(LoweringJob {
                        id,
                        context: self.contexts.len(),
                        unit,
                        memory,
                    });
                    id
                });
            context.instances.insert(unit, id);
        }
    }

    fn gather(
        &mut self,
        context: &mut ContractContext,
        uses: &Uses,
        facts: &mut Vec<InstanceFact>,
        constants: &mut FxHashSet<VariableId>,
    ) {
        let program = self.shared.program;
        let declarations = &self.shared.program.declarations;
        for &named in &uses.calls {
            facts.push(InstanceFact::Callee(self.instance(
                context,
                CodeUnit::Function(context.resolve(declarations, named)),
            )));
        }
        facts.extend(uses.pointers.iter().map(|&named| {
            InstanceFact::PointerId(
                context
                    .pointers
                    .get_index_of(&context.resolve(declarations, named)),
            )
        }));
        for index in (0..context.pointers.len()).filter(|_| uses.calls_pointer) {
            facts.push(InstanceFact::Callee(
                self.instance(context, CodeUnit::Function(context.pointers[index])),
            ));
        }
        for &named in &uses.modifiers {
            let modifier = context.resolve(declarations, named);
            facts.push(InstanceFact::Modifier(modifier));
            self.gather(context, &program.function_uses[modifier], facts, constants);
        }
        for &id in uses.variables.iter() {
            self.variable(context, id, facts, constants);
        }
    }

    fn variable(
        &mut self,
        context: &mut ContractContext,
        id: VariableId,
        facts: &mut Vec<InstanceFact>,
        constants: &mut FxHashSet<VariableId>,
    ) {
        let program = self.shared.program;
        match program.declarations.variables[id].kind {
            VariableKind::Constant
                if context.code_is_in_memory
                    && program.declarations.variables[id].ty.is_in_code() =>
            {
                context
                    .constructor_slots
                    .extend(context.constructor_slot(id).is_none().then_some(id));
                facts.push(InstanceFact::Resident(context.constructor_slot(id)));
            }
            VariableKind::Constant if constants.insert(id) => {
                self.constant(context, id, facts, constants)
            }
            VariableKind::Constant => {}
            VariableKind::Immutable | VariableKind::Code => {
                facts.push(InstanceFact::Resident(context.constructor_slot(id)))
            }
            VariableKind::Storage | VariableKind::Transient => {
                facts.push(InstanceFact::Position(context.positions[&id]))
            }
        }
    }

    fn constant(
        &mut self,
        context: &mut ContractContext,
        id: VariableId,
        facts: &mut Vec<InstanceFact>,
        constants: &mut FxHashSet<VariableId>,
    ) {
        let Some(summary) = self.constants.large(self.shared, id) else {
            return self.gather(
                context,
                &self.shared.program.initializer_uses[id],
                facts,
                constants,
            );
        };
        context.large_constants.insert(id, summary);
        // Only lowering knows in which kinds of place the constant is named. What nothing calls makes no code.
        let mut coders = vec![Coder::CALLDATA];
        if self.shared.options.semantics.honours_coder_v1 {
            coders.push(Coder {
                is_v1: true,
                ..Coder::CALLDATA
            });
        }
        for is_checked in [true, false] {
            if let Some(word) = summary.folded(self.model, is_checked) {
                facts.push(InstanceFact::Folded(word));
                continue;
            }
            for &coder in &coders {
                facts.push(InstanceFact::Callee(self.instance(
                    context,
                    CodeUnit::Constant {
                        id,
                        is_checked,
                        coder,
                    },
                )));
            }
        }
    }
}
