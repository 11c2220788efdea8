//! Questions about declarations that both the checks and later stages ask.

use ferrosol_syntax::ast::{ContractKind, FunctionKind};
use ferrosol_target::keccak256;

use super::{
    ContractId, Declarations, ExternalFunction, FunctionId, FunctionRef, Scope, VariableId,
};
use crate::ty::{Location, Ty, TyKind};

impl<'a> ExternalFunction<'a> {
    pub fn name(&self) -> &'a str {
        self.signature.split('(').next().unwrap_or_default()
    }

    pub(crate) fn is_named(&self, name: &str) -> bool {
        self.signature.as_bytes().get(name.len()) == Some(&b'(') && self.signature.starts_with(name)
    }

    /// The first four bytes of the hash of a signature.
    pub fn selector_of(signature: &str) -> u32 {
        let [a, b, c, d, ..] = keccak256(signature);
        u32::from_be_bytes([a, b, c, d])
    }
}

impl<'a> Declarations<'a> {
    /// The function or modifier that a name stands for in the code of `contract`.
    pub fn resolve(&self, contract: ContractId, named: FunctionRef) -> FunctionId {
        let order = &self.contracts[contract].linearization[..];
        let (id, candidates) = match named {
            FunctionRef::Static(id) => return id,
            FunctionRef::Virtual(id) => (id, order),
            FunctionRef::Super { function, from } => (
                function,
                order
                    .iter()
                    .position(|&base| base == from)
                    .map_or(&[][..], |at| &order[at + 1..]),
            ),
        };
        let wanted = &self.functions[id];
        let same_name = candidates
            .iter()
            .filter_map(|&base| self.contracts[base].by_name.get(wanted.name))
            .flatten();
        let mut overrides = same_name.copied().filter(|&other| {
            let other = &self.functions[other];
            other.kind == wanted.kind
                && (other.kind == FunctionKind::Modifier
                    || self.same_outside(other.parameters, wanted.parameters))
                && (other.syntax.body.is_some() || matches!(named, FunctionRef::Virtual(_)))
        });
        overrides.next().unwrap_or(id)
    }

    /// The functions of `contract`'s bases that have this name and these parameters, from the most derived.
    pub fn overridden(
        &self,
        contract: ContractId,
        name: &str,
        parameters: &[Ty<'a>],
    ) -> impl Iterator<Item = FunctionId> {
        let same_name = self.contracts[contract].linearization[1..]
            .iter()
            .filter_map(move |&base| self.contracts[base].by_name.get(name))
            .flatten();
        same_name
            .copied()
            .filter(move |&other| self.same_outside(self.functions[other].parameters, parameters))
    }

    /// The names of a getter's results: a struct's fields, or the name that a mapping gives its values.
    pub fn getter_result_names(&self, id: VariableId) -> Vec<&'a str> {
        let variable = &self.variables[id];
        let Some(id) = variable.ty.innermost_struct() else {
            return vec![variable.syntax.ty.getter_names().1];
        };
        let fields = self.structs[id].syntax.fields.iter().zip(self.fields(id));
        fields
            .filter(|(_, ty)| ty.is_in_getter())
            .map(|(field, _)| field.name_text())
            .collect()
    }

    /// The names of a getter's keys. Those within a user-defined type have none.
    pub fn getter_parameter_names(&self, id: VariableId) -> Vec<&'a str> {
        let mut names = self.variables[id].syntax.ty.getter_names().0;
        names.resize(
            self.variables[id]
                .getter
                .map_or(0, |getter| getter.parameters.len()),
            "",
        );
        names
    }

    /// A parameter or result as a caller in another contract sees it: calldata is its memory.
    pub fn as_seen_outside(&self, ty: Ty<'a>) -> Ty<'a> {
        match ty.location() {
            Some(Location::Calldata) => self.types.with_location(ty, Location::Memory),
            _ => ty,
        }
    }

    /// Whether two lists of types differ at most in calldata against memory.
    pub(crate) fn same_outside(&self, a: &[Ty<'a>], b: &[Ty<'a>]) -> bool {
        a.len() == b.len()
            && a.iter()
                .zip(b)
                .all(|(&a, &b)| a == b || self.as_seen_outside(a) == self.as_seen_outside(b))
    }

    /// The type under a user-defined type; any other type is itself.
    pub fn underlying(&self, ty: Ty<'a>) -> Ty<'a> {
        match *ty {
            TyKind::UserValue(id) => self.value_types[id].underlying(),
            TyKind::Wrapper { inner, .. } => self.underlying(inner),
            _ => ty,
        }
    }

    pub fn is_library(&self, scope: Scope) -> bool {
        scope.contract.is_some_and(|id| self.names_library(id))
    }

    /// Whether the contract has code of its own to deploy.
    pub fn is_deployable(&self, id: ContractId) -> bool {
        let contract = &self.contracts[id];
        contract.kind != ContractKind::Interface && !contract.syntax.is_abstract
    }

    pub fn constructor_parameters(&self, id: ContractId) -> &'a [Ty<'a>] {
        self.contracts[id]
            .constructor
            .map_or(&[], |constructor| self.functions[constructor].parameters)
    }

    /// `file:Name`.
    pub fn qualified_name(&self, id: ContractId) -> String {
        let contract = &self.contracts[id];
        format!("{}:{}", self.units[contract.file].name, contract.name)
    }
}
