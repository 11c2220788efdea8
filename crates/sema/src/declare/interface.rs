//! Signatures and selectors, and the list of what each contract offers to callers.

use bumpalo_herd::Herd;
use ferrosol_syntax::ast::{FunctionKind, Mutability, Visibility};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::getters::getter_signature;
use crate::hir::{ContractId, Declarations, ExternalFunction, ExternalTarget, FunctionId};
use crate::ty::Ty;

pub(super) fn fill<'a>(
    arena: &'a Herd,
    declarations: &mut Declarations<'a>,
    monitor: &ferrosol_source::Monitor,
) {
    let signature = |declarations: &Declarations<'a>,
                     name,
                     parameters: &[Ty<'a>],
                     in_library|
     -> Option<&'a str> {
        let encodable = parameters
            .iter()
            .all(|&ty| declarations.abi_fault(ty, in_library).is_none());
        encodable.then(|| {
            &*arena
                .get()
                .alloc_str(&declarations.signature(name, parameters, in_library))
        })
    };
    let shared = &*declarations;
    let external = |target,
                    name,
                    (parameters, returns): (&'a [Ty<'a>], &'a [Ty<'a>]),
                    mutability,
                    in_library| {
        let encodable = returns
            .iter()
            .all(|&ty| shared.abi_fault(ty, in_library).is_none());
        let signature = signature(shared, name, parameters, in_library).filter(|_| encodable)?;
        let selector = ExternalFunction::selector_of(signature);
        Some(ExternalFunction {
            target,
            signature,
            selector,
            parameters,
            returns,
            mutability,
        })
    };
    let offered = |index| {
        let it = &shared.functions[FunctionId::new(index)];
        let is_offered = it.kind == FunctionKind::Function && it.visibility >= Visibility::Public;
        let target = is_offered.then_some(ExternalTarget::Function(FunctionId::new(index)))?;
        external(
            target,
            it.name,
            (it.parameters, it.returns),
            it.mutability,
            shared.is_library(it.scope),
        )
    };
    let functions: Vec<_> = monitor.spread(|| {
        (0..shared.functions.len())
            .into_par_iter()
            .with_min_len(256)
            .map(offered)
            .collect()
    });
    let getters: Vec<_> = (shared.variables.iter_enumerated())
        .map(|(id, it)| {
            let target =
                (it.visibility == Visibility::Public).then_some(ExternalTarget::Getter(id))?;
            external(
                target,
                it.name,
                getter_signature(shared, id),
                Mutability::View,
                false,
            )
        })
        .collect();
    for (it, external) in declarations.functions.iter_mut().zip(functions) {
        it.external = external;
    }
    for (it, getter) in declarations.variables.iter_mut().zip(getters) {
        it.getter = getter;
    }

    for id in declarations.events.indices() {
        let it = &declarations.events[id];
        declarations.events[id].signature =
            signature(declarations, it.syntax.name.text, it.parameters, false).unwrap_or("");
    }
    for id in declarations.errors.indices() {
        let it = &declarations.errors[id];
        declarations.errors[id].signature =
            signature(declarations, it.syntax.name.text, it.parameters, false).unwrap_or("");
    }
    for id in declarations.contracts.indices() {
        declarations.contracts[id].interface = interface(declarations, id);
    }
}

fn interface<'a>(declarations: &Declarations<'a>, id: ContractId) -> Vec<ExternalFunction<'a>> {
    let all = declarations.contracts[id]
        .linearization
        .iter()
        .flat_map(|&base| {
            let base = &declarations.contracts[base];
            let functions = base
                .functions
                .iter()
                .filter_map(|&id| declarations.functions[id].external);
            functions.chain(
                base.variables
                    .iter()
                    .filter_map(|&id| declarations.variables[id].getter),
            )
        });
    let mut seen = FxHashSet::default();
    all.filter(|function| seen.insert(function.signature))
        .collect()
}
