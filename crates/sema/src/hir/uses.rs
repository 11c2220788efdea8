//! What each piece of code names, and from that, all that a contract's code can reach.

use ferrosol_source::Span;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::{
    ContractId, ErrorId, EventId, Expr, ExternalTarget, FunctionId, FunctionRef, Program,
    VariableId, VariableKind,
};

type Set<T> = IndexSet<T, FxBuildHasher>;

/// The declarations that a body or an initializer names, in source order and with repeats.
#[derive(Clone, Debug, Default)]
pub struct Uses {
    pub calls: Vec<FunctionRef>,
    pub modifiers: Vec<FunctionRef>,
    /// The internal functions that are used as values.
    pub pointers: Vec<FunctionRef>,
    pub calls_pointer: bool,
    /// Each name of a function whose target the contract being built decides.
    pub(crate) overridable: Vec<(FunctionRef, Span)>,
    pub variables: Vec<VariableId>,
    /// The constants among them that are named without a qualifier.
    pub(crate) bare_constants: Vec<VariableId>,
    pub events: Vec<EventId>,
    pub errors: Vec<ErrorId>,
    /// The contracts whose code is embedded.
    pub contracts: Vec<(ContractId, Span)>,
    pub(crate) runtime_codes: Vec<(ContractId, Span)>,
    pub has_assembly: bool,
    /// How many `_` a modifier has.
    pub placeholders: usize,
    /// The first place that only construction may run, and the first that it may not.
    pub(crate) writes_code: Option<Span>,
    pub(crate) stores_code_pointer: Option<Span>,
}

/// The two pieces of a contract's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    Creation,
    Runtime,
}

/// All that a contract's code reaches, in an order that depends on its sources alone.
#[derive(Debug, Default)]
pub struct Reach {
    /// With modifiers and constructors.
    pub functions: Set<FunctionId>,
    /// The functions that are used as values in either stage.
    pub pointers: Set<FunctionId>,
    pub events: Set<EventId>,
    pub errors: Set<ErrorId>,
    /// Each embedded contract, with the first place that names it.
    pub contracts: IndexMap<ContractId, Span, FxBuildHasher>,
}

impl<'a> Program<'a> {
    /// The expression that a constant stands for.
    pub fn definition(&self, constant: VariableId) -> &'a Expr<'a> {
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

    /// What the initializers, inheritance lists and constructors of `contract` and its bases name.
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

    /// The embedded contracts that solc lists as dependencies. It does not look into a constant that is reached only
    /// by its getter or through a qualifier.
    pub fn dependencies(&self, contract: ContractId) -> Vec<ContractId> {
        let mut pending = self.reached_uses(contract);
        let mut constants = Set::default();
        let mut found = Set::default();
        while let Some(uses) = pending.pop() {
            found.extend(uses.contracts.iter().map(|&(embedded, _)| embedded));
            for &id in &uses.bare_constants {
                if constants.insert(id) {
                    pending.push(&self.initializer_uses[id]);
                }
            }
        }
        found.into_iter().collect()
    }

    /// What the construction of `contract` and the functions that it reaches name.
    pub(crate) fn reached_uses(&self, contract: ContractId) -> Vec<&Uses> {
        let mut uses = self.construction_uses(contract);
        uses.extend(
            self.reach[contract]
                .functions
                .iter()
                .map(|&id| &self.function_uses[id]),
        );
        uses
    }

    pub(crate) fn find_reach(&self, contract: ContractId) -> Reach {
        let declarations = &self.declarations;
        let mut pending = self.construction_uses(contract);
        let mut functions = Set::default();
        let mut constants = Set::default();
        for target in self.entry_points(contract) {
            match target {
                ExternalTarget::Function(id) => {
                    pending.extend(functions.insert(id).then(|| &self.function_uses[id]))
                }
                ExternalTarget::Getter(id) => pending.push(&self.initializer_uses[id]),
            }
        }
        let mut reach = Reach::default();
        let mut next = 0;
        while let Some(&uses) = pending.get(next) {
            next += 1;
            reach.pointers.extend(
                uses.pointers
                    .iter()
                    .map(|&named| declarations.resolve(contract, named)),
            );
            for &named in uses
                .calls
                .iter()
                .chain(&uses.modifiers)
                .chain(&uses.pointers)
            {
                let id = declarations.resolve(contract, named);
                pending.extend(functions.insert(id).then(|| &self.function_uses[id]));
            }
            for &id in uses
                .variables
                .iter()
                .filter(|&&id| declarations.variables[id].kind == VariableKind::Constant)
            {
                pending.extend(constants.insert(id).then(|| &self.initializer_uses[id]));
            }
            reach.events.extend(&uses.events);
            reach.errors.extend(&uses.errors);
            for &(embedded, span) in &uses.contracts {
                reach.contracts.entry(embedded).or_insert(span);
            }
        }
        let linearization = &declarations.contracts[contract].linearization;
        functions.extend(
            linearization
                .iter()
                .filter_map(|&base| declarations.contracts[base].constructor),
        );
        Reach { functions, ..reach }
    }
}
