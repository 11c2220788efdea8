//! Plans which IR functions to lower, and shares them between contracts.
//!
//! The code of an inherited or free function depends on the contract that uses it: on the slots of
//! its variables, for example, and on the targets of its virtual calls. An *instance* is a function
//! specialized to such facts, much as in monomorphization.
//!
//! Instances are hash-consed. The planner walks the call graph depth first, and keys each function
//! by its declaration and by every fact that its lowering reads from the contract. The facts
//! include the instances of its callees. So equal keys mean equal code, and the first contract that
//! asks for a key supplies the context in which it is lowered.
//!
//! ```text
//! contract A { uint x; function get() returns (uint) { return x; }
//!                      function f() { g(); }   function g() virtual {} }
//! contract B is A { function g() override { x = 1; } }
//!
//!         key in A              key in B
//!   get   [Position(slot 0)]    [Position(slot 0)]    one instance
//!   f     [Callee(A.g)]         [Callee(B.g)]         two instances
//! ```
//!
//! Every key also starts with the memory mode and the coder. A function that the walk reaches again
//! while it is still open is on a cycle of calls. It gets its id before its key is known, and so is
//! not shared.
//!
//! **If lowering starts to read a new fact from [`ContractContext`], that fact must become an
//! [`InstanceFact`].** Otherwise one contract would get the code of another.

use std::collections::hash_map::Entry;

use ferrosol_ir::{FuncId, MemoryModel, U256};
use ferrosol_sema::ConstEvalRequest;
use ferrosol_sema::hir::{
    CodeKind, ContractId, FunctionId, StoragePosition, Uses, VariableId, VariableKind,
};
use ferrosol_source::with_stack;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::constants::Constants;
use crate::context::{ContractContext, ExposedEntryPoints, LoweringJob, LoweringUnit};
use crate::routines::{Coder, MemoryMode};
use crate::{SharedLowering, placement};

/// The most copies of a function's code that the `_` of its modifiers may make in one IR function.
const MAX_COPIES: usize = 4;

/// The same limit for a function that reaches a recursion. Each further IR function would put a
/// return address on the stack at every level, and so overflow it at a depth that solc's copies
/// allow.
const MAX_COPIES_ABOVE_RECURSION: usize = 256;

/// One thing that the code of a function depends on.
#[derive(PartialEq, Eq, Hash)]
enum InstanceFact {
    /// Where a variable lies in storage or in transient storage.
    Position(StoragePosition),
    /// The index of a variable's word in the constructor's heap, or `None` in runtime code.
    ConstructorSlot(Option<usize>),
    /// What a modifier resolves to.
    Modifier(FunctionId),
    /// The instance that a call reaches.
    Callee(FuncId),
    /// The index of a function whose address is taken.
    PointerId(Option<usize>),
    Memory(MemoryMode),
    Coder(Coder),
    /// The value that replaces a large constant.
    Folded(U256),
}

/// Collects the facts of one instance.
#[derive(Default)]
struct KeyBuilder {
    facts: Vec<InstanceFact>,
    /// The constants whose facts have been added already.
    visited_constants: FxHashSet<VariableId>,
}

/// Plans the instances of all contracts, on one thread.
pub(crate) struct Planner<'p, 'a> {
    shared: &'p SharedLowering<'p, 'a>,
    /// The finished contexts. The one that is being planned will get the next index.
    pub contexts: Vec<ContractContext>,
    /// What has been planned and not yet lowered.
    jobs: Vec<LoweringJob>,
    instances_by_key: FxHashMap<(LoweringUnit, Vec<InstanceFact>), FuncId>,
    /// The units on the current path of the walk. One that has been reached again has an id.
    open: FxHashMap<LoweringUnit, Option<FuncId>>,
    /// The instances that are on a cycle of calls, or that reach one.
    above_recursion: FxHashSet<FuncId>,
    /// The entry point that is being planned, whose use of memory its functions follow.
    entry_point: LoweringUnit,
    constants: Constants,
}

impl<'p, 'a> Planner<'p, 'a> {
    pub(crate) fn new(shared: &'p SharedLowering<'p, 'a>) -> Self {
        Planner {
            shared,
            contexts: Vec::new(),
            jobs: Vec::new(),
            instances_by_key: FxHashMap::default(),
            open: FxHashMap::default(),
            above_recursion: FxHashSet::default(),
            entry_point: LoweringUnit::Entry,
            constants: Constants::default(),
        }
    }

    pub(crate) fn take_jobs(&mut self) -> Vec<LoweringJob> {
        std::mem::take(&mut self.jobs)
    }

    /// Plans all that an expression reaches when it is evaluated at compile time.
    pub(crate) fn plan_evaluation(&mut self, request: &ConstEvalRequest) {
        let coder = Coder::of_file(self.shared, request.expr.span.file);
        let mut context = ContractContext {
            exposed: placement::assume_exposed(
                self.shared,
                request.functions,
                vec![LoweringUnit::Entry],
            ),
            pointers: request.pointers.clone(),
            ..ContractContext::without_contract(coder)
        };
        self.entry_point = LoweringUnit::Entry;
        self.add_uses(&mut context, request.uses, &mut KeyBuilder::default());
        self.contexts.push(context);
    }

    /// Plans all that a contract's creation or runtime code reaches, and returns its entry. Without
    /// `exposed`, the code is provisional.
    pub(crate) fn plan(
        &mut self,
        contract: ContractId,
        stage: CodeKind,
        exposed: Option<ExposedEntryPoints>,
    ) -> FuncId {
        let program = self.shared.program;
        let mut context = self.new_context(contract, stage, exposed);

        // A function takes the model of the first entry point that reaches it, so those that assume
        // the least go first.
        let mut entry_points = LoweringUnit::entry_points(program, contract, stage);
        entry_points.sort_by_key(|&unit| {
            let memory = context.memory_of(unit, self.shared);
            (memory.has_intact_heap, memory.model == MemoryModel::Bounded)
        });
        for unit in entry_points {
            self.entry_point = unit;
            if unit == LoweringUnit::Entry {
                // Creation code is never shared, so its key is dropped.
                let mut key = KeyBuilder::default();
                for uses in program.construction_uses(contract) {
                    self.add_uses(&mut context, uses, &mut key);
                }
            } else {
                self.plan_instance(&mut context, unit);
            }
        }

        let entry = self.shared.registry.reserve();
        let memory = context.memory_of(LoweringUnit::Entry, self.shared);
        self.add_job(entry, LoweringUnit::Entry, memory);
        if stage == CodeKind::Creation {
            let contracts = &program.declarations.contracts;
            let bases = contracts[contract].linearization.iter();
            for constructor in bases.filter_map(|&base| contracts[base].constructor) {
                self.outline_modifiers(&mut context, constructor, entry);
            }
        }
        self.contexts.push(context);
        entry
    }

    fn new_context(
        &self,
        contract: ContractId,
        stage: CodeKind,
        exposed: Option<ExposedEntryPoints>,
    ) -> ContractContext {
        let program = self.shared.program;
        let declarations = &program.declarations;
        let is_creation = stage == CodeKind::Creation;

        let mut positions = FxHashMap::default();
        for kind in [VariableKind::Storage, VariableKind::Transient] {
            positions.extend(declarations.state_layout(contract, kind));
        }
        let mut constructor_slots = Vec::new();
        if is_creation {
            for kind in [VariableKind::Immutable, VariableKind::Code] {
                constructor_slots.extend(declarations.state_variables(contract, kind));
            }
        }
        let file = declarations.contracts[contract].syntax.span.file;
        ContractContext {
            contract: Some(contract),
            stage,
            is_provisional: exposed.is_none(),
            exposed: exposed.unwrap_or_default(),
            code_is_in_memory: is_creation && declarations.has_next,
            coder: Coder::of_file(self.shared, file),
            positions,
            constructor_slots,
            pointers: program.reachable[contract].pointers.clone(),
            instances: FxHashMap::default(),
            large_constants: FxHashMap::default(),
        }
    }

    fn add_job(&mut self, id: FuncId, unit: LoweringUnit, memory: MemoryMode) {
        let context = self.contexts.len();
        self.jobs.push(LoweringJob {
            id,
            context,
            unit,
            memory,
        });
    }

    /// Returns the instance with this key, and schedules it to be lowered if it is new.
    fn intern(
        &mut self,
        unit: LoweringUnit,
        facts: Vec<InstanceFact>,
        memory: MemoryMode,
    ) -> FuncId {
        let vacancy = match self.instances_by_key.entry((unit, facts)) {
            Entry::Occupied(known) => return *known.get(),
            Entry::Vacant(vacancy) => vacancy,
        };
        let id = *vacancy.insert(self.shared.registry.reserve());
        self.add_job(id, unit, memory);
        id
    }

    /// Returns the instance of `unit` in this context, after planning all that it reaches.
    fn plan_instance(&mut self, context: &mut ContractContext, unit: LoweringUnit) -> FuncId {
        if let Some(&id) = context.instances.get(&unit) {
            return id;
        }
        if let Some(early_id) = self.open.get_mut(&unit) {
            // This call closes a cycle.
            let id = *early_id.get_or_insert_with(|| self.shared.registry.reserve());
            self.above_recursion.insert(id);
            return id;
        }

        self.open.insert(unit, None);
        let memory = context.memory_of(self.entry_point, self.shared);
        let facts = with_stack(|| self.collect_facts(context, unit, memory));
        let reaches_recursion = facts.iter().any(|fact| match fact {
            InstanceFact::Callee(callee) => self.above_recursion.contains(callee),
            _ => false,
        });
        let id = match self.open.remove(&unit).flatten() {
            Some(early_id) => {
                self.add_job(early_id, unit, memory);
                early_id
            }
            None => self.intern(unit, facts, memory),
        };

        context.instances.insert(unit, id);
        if reaches_recursion {
            self.above_recursion.insert(id);
        }
        if let LoweringUnit::Function(function) = unit {
            self.outline_modifiers(context, function, id);
        }
        id
    }

    fn collect_facts(
        &mut self,
        context: &mut ContractContext,
        unit: LoweringUnit,
        memory: MemoryMode,
    ) -> Vec<InstanceFact> {
        let program = self.shared.program;
        let mut key = KeyBuilder {
            facts: vec![
                InstanceFact::Memory(memory),
                InstanceFact::Coder(context.coder),
            ],
            visited_constants: FxHashSet::default(),
        };
        match unit {
            LoweringUnit::Function(id) => {
                self.add_uses(context, &program.function_uses[id], &mut key)
            }
            LoweringUnit::Constant { id, .. } => {
                self.add_uses(context, &program.initializer_uses[id], &mut key)
            }
            LoweringUnit::Getter(id) => self.add_variable(context, id, &mut key),
            LoweringUnit::Entry | LoweringUnit::Rest { .. } => {
                unreachable!("these are planned with the code that they belong to")
            }
        }
        key.facts
    }

    /// Plans a [`LoweringUnit::Rest`] wherever the `_` of a function's modifiers would make too
    /// many copies. `owner` is the IR function in which the function starts. Its id stands for all
    /// the facts that the outlined parts read.
    fn outline_modifiers(
        &mut self,
        context: &mut ContractContext,
        function: FunctionId,
        owner: FuncId,
    ) {
        let program = self.shared.program;
        let Some(body) = &program.bodies[function] else {
            return;
        };
        let max_copies = if self.above_recursion.contains(&owner) {
            MAX_COPIES_ABOVE_RECURSION
        } else {
            MAX_COPIES
        };
        let mut copies = 1;
        for (index, call) in body.modifiers.iter().enumerate() {
            let modifier = context.resolve(&program.declarations, call.modifier);
            copies *= program.function_uses[modifier].placeholders;
            if copies > max_copies {
                copies = 1;
                let unit = LoweringUnit::Rest {
                    function,
                    skipped: index + 1,
                };
                let memory = context.memory_of(self.entry_point, self.shared);
                let id = self.intern(unit, vec![InstanceFact::Callee(owner)], memory);
                context.instances.insert(unit, id);
            }
        }
    }

    /// Adds the facts about everything that a body names, and plans its callees.
    fn add_uses(&mut self, context: &mut ContractContext, uses: &Uses, key: &mut KeyBuilder) {
        let program = self.shared.program;
        let declarations = &program.declarations;
        for &named in &uses.calls {
            let callee = context.resolve(declarations, named);
            self.add_callee(context, LoweringUnit::Function(callee), key);
        }
        for &named in &uses.pointers {
            let index = context.pointer_index(declarations, named);
            key.facts.push(InstanceFact::PointerId(index));
        }
        if uses.calls_pointer {
            for index in 0..context.pointers.len() {
                self.add_callee(
                    context,
                    LoweringUnit::Function(context.pointers[index]),
                    key,
                );
            }
        }
        // A modifier is expanded in place, so its facts are those of the function too.
        for &named in &uses.modifiers {
            let modifier = context.resolve(declarations, named);
            key.facts.push(InstanceFact::Modifier(modifier));
            self.add_uses(context, &program.function_uses[modifier], key);
        }
        for &id in uses.variables.iter() {
            self.add_variable(context, id, key);
        }
    }

    fn add_callee(
        &mut self,
        context: &mut ContractContext,
        unit: LoweringUnit,
        key: &mut KeyBuilder,
    ) {
        let callee = self.plan_instance(context, unit);
        key.facts.push(InstanceFact::Callee(callee));
    }

    fn add_variable(
        &mut self,
        context: &mut ContractContext,
        id: VariableId,
        key: &mut KeyBuilder,
    ) {
        let variable = &self.shared.program.declarations.variables[id];
        let fact = match variable.kind {
            VariableKind::Constant if context.code_is_in_memory && variable.ty.is_in_code() => {
                if context.constructor_slot(id).is_none() {
                    context.constructor_slots.push(id);
                }
                InstanceFact::ConstructorSlot(context.constructor_slot(id))
            }
            VariableKind::Constant => return self.add_constant(context, id, key),
            VariableKind::Immutable | VariableKind::Code => {
                InstanceFact::ConstructorSlot(context.constructor_slot(id))
            }
            VariableKind::Storage | VariableKind::Transient => {
                InstanceFact::Position(context.positions[&id])
            }
        };
        key.facts.push(fact);
    }

    fn add_constant(
        &mut self,
        context: &mut ContractContext,
        id: VariableId,
        key: &mut KeyBuilder,
    ) {
        if !key.visited_constants.insert(id) {
            return;
        }
        let Some(summary) = self.constants.summary_if_large(self.shared, id) else {
            // A small constant is expanded in place.
            return self.add_uses(context, &self.shared.program.initializer_uses[id], key);
        };
        context.large_constants.insert(id, summary);

        // Only lowering knows with which checks and which coder the constant is used, so every
        // combination is planned. One that nothing calls produces no code.
        let coder_v1 = Coder {
            is_v1: true,
            ..Coder::CALLDATA
        };
        let coders: &[Coder] = if self.shared.options.semantics.honours_coder_v1 {
            &[Coder::CALLDATA, coder_v1]
        } else {
            &[Coder::CALLDATA]
        };
        let model = context.memory_of(self.entry_point, self.shared).model;
        for is_checked in [true, false] {
            if let Some(word) = summary.folded(model, is_checked) {
                key.facts.push(InstanceFact::Folded(word));
                continue;
            }
            for &coder in coders {
                self.add_callee(
                    context,
                    LoweringUnit::Constant {
                        id,
                        is_checked,
                        coder,
                    },
                    key,
                );
            }
        }
    }
}
