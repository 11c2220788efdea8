//! Queries about contracts and functions that both the checks and the later stages use.

use ferrosol_syntax::ast::{ContractKind, FunctionKind};
use ferrosol_target::keccak256;

use super::{ContractId, Declarations, ExternalFunction, FunctionId, FunctionRef, Scope};
use crate::ty::{DataLocation, Ty, TyKind};

impl<'a> ExternalFunction<'a> {
    /// Returns the part of the signature before the parameters.
    pub fn name(&self) -> &'a str {
        let length = self.signature.bytes().position(|byte| byte == b'(');
        &self.signature[..length.unwrap_or(self.signature.len())]
    }

    /// Whether the function has this name. It is faster than comparing with [`Self::name`].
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
    /// Resolves a virtual or `super` reference to the function or modifier that runs when
    /// `contract` is the most derived contract.
    pub fn resolve(&self, contract: ContractId, named: FunctionRef) -> FunctionId {
        let linearization = &self.contracts[contract].linearization[..];
        let bases = match named {
            FunctionRef::Static(id) => return id,
            FunctionRef::Virtual(_) => linearization,
            FunctionRef::Super { from, .. } => {
                match linearization.iter().position(|&base| base == from) {
                    Some(index) => &linearization[index + 1..],
                    None => &[],
                }
            }
        };

        let declared = &self.functions[named.declared()];
        // `super` skips the functions that have no body.
        let needs_body = matches!(named, FunctionRef::Super { .. });
        let is_target = |&id: &FunctionId| {
            let candidate = &self.functions[id];
            candidate.kind == declared.kind
                && (candidate.kind == FunctionKind::Modifier
                    || self.same_external_types(candidate.parameters, declared.parameters))
                && (candidate.syntax.body.is_some() || !needs_body)
        };
        self.functions_named(bases, declared.name)
            .find(is_target)
            .unwrap_or(named.declared())
    }

    /// Returns the functions that a function of `contract` with this name and these parameters
    /// overrides, from the most derived base.
    pub fn overridden(
        &self,
        contract: ContractId,
        name: &str,
        parameters: &[Ty<'a>],
    ) -> impl Iterator<Item = FunctionId> {
        let bases = &self.contracts[contract].linearization[1..];
        self.functions_named(bases, name).filter(move |&other| {
            self.same_external_types(self.functions[other].parameters, parameters)
        })
    }

    /// Returns the functions and modifiers with this name that `contracts` declare, in that order.
    fn functions_named(
        &self,
        contracts: &[ContractId],
        name: &str,
    ) -> impl Iterator<Item = FunctionId> {
        contracts
            .iter()
            .filter_map(move |&id| self.contracts[id].functions_by_name.get(name))
            .flatten()
            .copied()
    }

    /// Returns a parameter or result type as an external caller sees it, with memory in place of
    /// calldata.
    pub fn external_view(&self, ty: Ty<'a>) -> Ty<'a> {
        match ty.location() {
            Some(DataLocation::Calldata) => self.types.with_location(ty, DataLocation::Memory),
            _ => ty,
        }
    }

    /// Whether two lists of types are equal when calldata and memory are not told apart.
    pub(crate) fn same_external_types(&self, a: &[Ty<'a>], b: &[Ty<'a>]) -> bool {
        a.len() == b.len()
            && a.iter()
                .zip(b)
                .all(|(&a, &b)| a == b || self.external_view(a) == self.external_view(b))
    }

    /// Returns the type that a user-defined type is defined over. Any other type is unchanged.
    pub fn underlying(&self, ty: Ty<'a>) -> Ty<'a> {
        match *ty {
            TyKind::UserValue(id) => self.value_types[id].underlying(),
            TyKind::Wrapper { inner, .. } => self.underlying(inner),
            _ => ty,
        }
    }

    /// Whether the contract is a library.
    pub(crate) fn contract_is_library(&self, id: ContractId) -> bool {
        self.contracts[id].kind == ContractKind::Library
    }

    /// Whether the scope is inside a library.
    pub fn is_in_library(&self, scope: Scope) -> bool {
        scope
            .contract
            .is_some_and(|id| self.contract_is_library(id))
    }

    /// Whether the contract has code of its own to deploy.
    pub fn is_deployable(&self, id: ContractId) -> bool {
        let contract = &self.contracts[id];
        contract.kind != ContractKind::Interface && !contract.syntax.is_abstract
    }

    /// Returns the parameter types of the contract's own constructor, or none if it has no
    /// constructor.
    pub fn constructor_parameters(&self, id: ContractId) -> &'a [Ty<'a>] {
        self.contracts[id]
            .constructor
            .map_or(&[], |constructor| self.functions[constructor].parameters)
    }

    /// Returns the fully qualified name of a contract, `file:Name`.
    pub fn qualified_name(&self, id: ContractId) -> String {
        let contract = &self.contracts[id];
        format!("{}:{}", self.units[contract.file].name, contract.name)
    }
}
