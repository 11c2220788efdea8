//! Computes ABI signatures and selectors, and the external interface of each contract.
//!
//! A declaration with a type that the ABI cannot encode gets no signature. The error for it is
//! reported elsewhere.

use bumpalo_herd::Herd;
use ferrosol_source::Monitor;
use ferrosol_syntax::ast::{FunctionKind, Mutability, Visibility};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::parallel::MIN_TASK_SIZE;
use crate::getters::{GetterSignature, getter_signature};
use crate::hir::{
    ContractId, Declarations, ExternalFunction, ExternalTarget, FunctionId, VariableId,
};
use crate::ty::Ty;

/// Fills in the signatures of functions, getters, events and errors, and then the interfaces.
pub(super) fn compute_interfaces<'a>(
    arena: &'a Herd,
    declarations: &mut Declarations<'a>,
    monitor: &Monitor,
) {
    let functions: Vec<_> = monitor.run_parallel(|| {
        (0..declarations.functions.len())
            .into_par_iter()
            .with_min_len(MIN_TASK_SIZE)
            .map(|index| describe_function(arena, declarations, FunctionId::new(index)))
            .collect()
    });
    for (function, external) in declarations.functions.iter_mut().zip(functions) {
        function.external = external;
    }
    for id in declarations.variables.indices() {
        declarations.variables[id].getter = describe_getter(arena, declarations, id);
    }

    for id in declarations.events.indices() {
        let event = &declarations.events[id];
        let name = event.syntax.name.text;
        let signature = abi_signature(arena, declarations, name, event.parameters, false);
        declarations.events[id].signature = signature.unwrap_or("");
    }
    for id in declarations.errors.indices() {
        let error = &declarations.errors[id];
        let name = error.syntax.name.text;
        let signature = abi_signature(arena, declarations, name, error.parameters, false);
        declarations.errors[id].signature = signature.unwrap_or("");
    }

    for id in declarations.contracts.indices() {
        declarations.contracts[id].interface = collect_interface(declarations, id);
    }
}

/// How a function is called from outside, if it is public or external.
fn describe_function<'a>(
    arena: &'a Herd,
    declarations: &Declarations<'a>,
    id: FunctionId,
) -> Option<ExternalFunction<'a>> {
    let function = &declarations.functions[id];
    if function.kind != FunctionKind::Function || function.visibility < Visibility::Public {
        return None;
    }
    let in_library = declarations.is_in_library(function.scope);
    if !are_encodable(declarations, function.returns, in_library) {
        return None;
    }
    let parameters = function.parameters;
    let signature = abi_signature(arena, declarations, function.name, parameters, in_library)?;
    Some(ExternalFunction {
        target: ExternalTarget::Function(id),
        signature,
        selector: ExternalFunction::selector_of(signature),
        parameters,
        returns: function.returns,
        mutability: function.mutability,
    })
}

/// The getter of a variable, if it is public.
fn describe_getter<'a>(
    arena: &'a Herd,
    declarations: &Declarations<'a>,
    id: VariableId,
) -> Option<ExternalFunction<'a>> {
    let variable = &declarations.variables[id];
    if variable.visibility != Visibility::Public {
        return None;
    }
    let GetterSignature {
        parameters,
        returns,
    } = getter_signature(declarations, id);
    if !are_encodable(declarations, returns, false) {
        return None;
    }
    let signature = abi_signature(arena, declarations, variable.name, parameters, false)?;
    Some(ExternalFunction {
        target: ExternalTarget::Getter(id),
        signature,
        selector: ExternalFunction::selector_of(signature),
        parameters,
        returns,
        mutability: Mutability::View,
    })
}

/// The text `name(type,type)`, if all parameters can be encoded.
fn abi_signature<'a>(
    arena: &'a Herd,
    declarations: &Declarations<'a>,
    name: &str,
    parameters: &[Ty<'a>],
    in_library: bool,
) -> Option<&'a str> {
    if !are_encodable(declarations, parameters, in_library) {
        return None;
    }
    let signature = declarations.signature(name, parameters, in_library);
    Some(arena.get().alloc_str(&signature))
}

fn are_encodable<'a>(declarations: &Declarations<'a>, types: &[Ty<'a>], in_library: bool) -> bool {
    types
        .iter()
        .all(|&ty| declarations.abi_error(ty, in_library).is_none())
}

/// The most derived function or getter for each signature in a contract and its bases.
fn collect_interface<'a>(
    declarations: &Declarations<'a>,
    id: ContractId,
) -> Vec<ExternalFunction<'a>> {
    let mut interface = Vec::new();
    let mut signatures = FxHashSet::default();
    for &contract in &declarations.contracts[id].linearization {
        for function in declarations.own_external_functions(contract) {
            if signatures.insert(function.signature) {
                interface.push(*function);
            }
        }
    }
    interface
}

impl<'a> Declarations<'a> {
    /// The external functions that a contract declares itself, followed by its getters.
    pub(crate) fn own_external_functions(
        &self,
        id: ContractId,
    ) -> impl Iterator<Item = &ExternalFunction<'a>> {
        let contract = &self.contracts[id];
        let functions = contract
            .functions
            .iter()
            .filter_map(|&id| self.functions[id].external.as_ref());
        let getters = contract
            .variables
            .iter()
            .filter_map(|&id| self.variables[id].getter.as_ref());
        functions.chain(getters)
    }
}
