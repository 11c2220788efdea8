//! Records what each piece of code refers to, and computes from that what a contract can reach.

use std::collections::BTreeSet;

use ferrosol_source::Span;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::{
    ContractId, ErrorId, EventId, Expr, ExternalTarget, FunctionId, FunctionRef, Program,
    VariableId, VariableKind,
};

type Set<T> = IndexSet<T, FxBuildHasher>;

/// The declarations that a body or an initializer refers to, in source order and with repeats.
#[derive(Clone, Debug, Default)]
pub struct Uses {
    /// The internal functions that are called by name.
    pub calls: Vec<FunctionRef>,
    /// The modifiers in the function's header.
    pub modifiers: Vec<FunctionRef>,
    /// The internal functions that are used as values.
    pub pointers: Vec<FunctionRef>,
    /// Whether a value of internal function type is called.
    pub calls_pointer: bool,
    /// Each virtual or `super` reference, with its place in the source.
    pub(crate) overridable: Vec<(FunctionRef, Span)>,
    /// The state variables and constants.
    pub variables: Vec<VariableId>,
    /// The constants among `variables` that are named without a qualifier.
    pub(crate) unqualified_constants: Vec<VariableId>,
    /// The events that are emitted.
    pub events: Vec<EventId>,
    /// The custom errors that are raised.
    pub errors: Vec<ErrorId>,
    /// The contracts whose code is embedded, each with the place that names it.
    pub contracts: Vec<(ContractId, Span)>,
    /// Each use of `type(C).runtimeCode`.
    pub(crate) runtime_codes: Vec<(ContractId, Span)>,
    /// Whether the code contains inline assembly.
    pub has_assembly: bool,
    /// The number of `_` statements in a modifier.
    pub placeholders: usize,
    /// The first write to a `code` variable, which may only run during construction.
    pub(crate) writes_code: Option<Span>,
    /// The first place that stores a `code` pointer, which may only run after construction.
    pub(crate) stores_code_pointer: Option<Span>,
}

impl Uses {
    /// Returns every function and modifier that is named: the calls, the modifiers and the
    /// pointers.
    pub(crate) fn functions(&self) -> impl Iterator<Item = FunctionRef> {
        self.calls
            .iter()
            .chain(&self.modifiers)
            .chain(&self.pointers)
            .copied()
    }
}

/// The two pieces of a contract's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CodeKind {
    /// The code that runs once, to deploy the contract.
    Creation,
    /// The deployed code.
    Runtime,
}

/// Everything that is reachable from a contract's code, in an order that depends only on its
/// sources.
#[derive(Debug, Default)]
pub struct Reachable {
    /// The functions, including modifiers and constructors.
    pub functions: Set<FunctionId>,
    /// The functions that are used as values in either stage.
    pub pointers: Set<FunctionId>,
    /// The events that the code can emit.
    pub events: Set<EventId>,
    /// The custom errors that the code can raise.
    pub errors: Set<ErrorId>,
    /// Each embedded contract, with the first place that names it.
    pub contracts: IndexMap<ContractId, Span, FxBuildHasher>,
}

impl<'a> Program<'a> {
    /// Returns the expression that defines a constant.
    pub fn constant_value(&self, constant: VariableId) -> &'a Expr<'a> {
        self.initializers[constant].expect("a constant has a value")
    }

    /// The functions that run when `contract` is called from outside.
    pub fn entry_points(&self, contract: ContractId) -> impl Iterator<Item = ExternalTarget> {
        let contract = &self.declarations.contracts[contract];
        let special = [contract.receive, contract.fallback]
            .into_iter()
            .flatten()
            .map(ExternalTarget::Function);
        contract
            .interface
            .iter()
            .map(|function| function.target)
            .chain(special)
    }

    /// Returns the uses of the initializers, inheritance lists and constructors of `contract` and
    /// its bases, from the most basic contract.
    pub fn construction_uses(&self, contract: ContractId) -> Vec<&Uses> {
        let declarations = &self.declarations;
        let mut uses = Vec::new();
        for &base in declarations.contracts[contract].linearization.iter().rev() {
            let own = &declarations.contracts[base];
            let stored = own
                .variables
                .iter()
                .filter(|&&id| declarations.variables[id].kind != VariableKind::Constant);
            uses.extend(stored.map(|&id| &self.initializer_uses[id]));
            uses.push(&self.base_argument_uses[base]);
            uses.extend(own.constructor.map(|id| &self.function_uses[id]));
        }
        uses
    }

    /// Returns the embedded contracts that solc lists as dependencies. solc does not look into a
    /// constant that is reached only by its getter or through a qualifier.
    pub fn dependencies(&self, contract: ContractId) -> Vec<ContractId> {
        let mut pending = self.reached_uses(contract);
        let mut constants = Set::default();
        let mut found = Set::default();
        while let Some(uses) = pending.pop() {
            found.extend(uses.contracts.iter().map(|&(embedded, _)| embedded));
            for &id in &uses.unqualified_constants {
                if constants.insert(id) {
                    pending.push(&self.initializer_uses[id]);
                }
            }
        }
        found.into_iter().collect()
    }

    /// Returns the uses of the construction of `contract` and of every function that it reaches.
    pub(crate) fn reached_uses(&self, contract: ContractId) -> Vec<&Uses> {
        let mut uses = self.construction_uses(contract);
        uses.extend(
            self.reachable[contract]
                .functions
                .iter()
                .map(|&id| &self.function_uses[id]),
        );
        uses
    }

    /// Returns the errors that a contract declares, inherits or can raise.
    pub fn errors_of(&self, id: ContractId) -> BTreeSet<ErrorId> {
        let contracts = &self.declarations.contracts;
        let declared = contracts[id]
            .linearization
            .iter()
            .flat_map(|&base| &contracts[base].errors);
        declared
            .chain(&self.reachable[id].errors)
            .copied()
            .collect()
    }

    /// Returns the uses of every piece of code in the program.
    pub(crate) fn all_uses(&self) -> impl Iterator<Item = &Uses> {
        self.function_uses
            .iter()
            .chain(&self.initializer_uses)
            .chain(&self.base_argument_uses)
    }

    /// Computes what `contract` reaches, by a breadth-first search from its construction and its
    /// entry points.
    pub(crate) fn compute_reachable(&self, contract: ContractId) -> Reachable {
        let declarations = &self.declarations;
        let mut reach = Reachable::default();
        let mut queue = self.construction_uses(contract);
        for target in self.entry_points(contract) {
            match target {
                ExternalTarget::Function(id) => {
                    if reach.functions.insert(id) {
                        queue.push(&self.function_uses[id]);
                    }
                }
                ExternalTarget::Getter(id) => queue.push(&self.initializer_uses[id]),
            }
        }

        let mut constants = Set::default();
        let mut next = 0;
        while let Some(&uses) = queue.get(next) {
            next += 1;
            for &named in &uses.pointers {
                reach.pointers.insert(declarations.resolve(contract, named));
            }
            for named in uses.functions() {
                let id = declarations.resolve(contract, named);
                if reach.functions.insert(id) {
                    queue.push(&self.function_uses[id]);
                }
            }
            for &id in &uses.variables {
                let is_constant = declarations.variables[id].kind == VariableKind::Constant;
                if is_constant && constants.insert(id) {
                    queue.push(&self.initializer_uses[id]);
                }
            }
            reach.events.extend(&uses.events);
            reach.errors.extend(&uses.errors);
            for &(embedded, span) in &uses.contracts {
                reach.contracts.entry(embedded).or_insert(span);
            }
        }

        // The bodies of the constructors were searched as a part of the construction.
        for &base in &declarations.contracts[contract].linearization {
            if let Some(constructor) = declarations.contracts[base].constructor {
                reach.functions.insert(constructor);
            }
        }
        reach
    }
}
