//! `abi` and `evm.methodIdentifiers`.

use std::collections::{BTreeMap, BTreeSet};

use ferrosol_sema::hir::{ContractId, Declarations, EventId, ExternalTarget, FunctionId, Program};
use ferrosol_sema::ty::{Ty, TyKind, mutability_keyword};
use ferrosol_syntax::ast::{self, ContractKind, Mutability};
use ferrosol_target::Release;
use serde::Serialize;

use crate::{Json, json};

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    anonymous: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    inputs: Option<Vec<Parameter<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outputs: Option<Vec<Parameter<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    state_mutability: Option<&'static str>,
    r#type: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Parameter<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    components: Option<Vec<Parameter<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    indexed: Option<bool>,
    internal_type: String,
    name: &'a str,
    r#type: String,
}

fn names<'a>(variables: &[ast::Variable<'a>]) -> Vec<&'a str> {
    variables.iter().map(ast::Variable::name_text).collect()
}

/// The names of the parameters and of the results of something that can be called from outside.
pub fn parameter_names<'a>(
    declarations: &Declarations<'a>,
    target: ExternalTarget,
) -> [Vec<&'a str>; 2] {
    match target {
        ExternalTarget::Function(id) => [
            declarations.functions[id].syntax.parameters,
            declarations.functions[id].syntax.returns,
        ]
        .map(|list| names(list.variables)),
        ExternalTarget::Getter(id) => [
            declarations.getter_parameter_names(id),
            declarations.getter_result_names(id),
        ],
    }
}

fn parameters<'a>(
    declarations: &Declarations<'a>,
    names: &[&'a str],
    types: &[Ty<'a>],
    in_library: bool,
) -> Vec<Parameter<'a>> {
    let parameter = |(&name, &ty): (&&'a str, &Ty<'a>)| {
        let mut spelled = declarations.abi_name(ty, in_library);
        let mut components = None;
        let innermost = declarations.types.erase_wrappers(ty).innermost_element();
        if let TyKind::Struct(id, _) | TyKind::DataEnum(id) = *innermost {
            let declared = &declarations.structs[id];
            spelled.replace_range(
                ..declarations.abi_name(innermost, in_library).len(),
                "tuple",
            );
            components = Some(parameters(
                declarations,
                &self::names(declared.syntax.fields),
                declarations.fields(id),
                in_library,
            ));
        }
        Parameter {
            components,
            indexed: None,
            internal_type: declarations.type_string(ty, false),
            name,
            r#type: spelled,
        }
    };
    names.iter().zip(types).map(parameter).collect()
}

/// The events that a contract declares or inherits, and those of [`emitted_events`].
pub(crate) fn events_of(program: &Program, id: ContractId) -> BTreeSet<EventId> {
    let contracts = &program.declarations.contracts;
    let declared = contracts[id]
        .linearization
        .iter()
        .flat_map(|&base| &contracts[base].events);
    declared
        .copied()
        .chain(emitted_events(program, id))
        .collect()
}

/// The events that a contract can emit. Before 0.8.20 they are no part of its interface.
pub(crate) fn emitted_events(program: &Program, id: ContractId) -> Vec<EventId> {
    if program.declarations.release < Release(20) {
        return Vec::new();
    }
    program.reachable[id].events.iter().copied().collect()
}

pub fn abi(program: &Program, id: ContractId) -> Json {
    let declarations = &program.declarations;
    let contract = &declarations.contracts[id];
    let in_library = contract.kind == ContractKind::Library;
    let mut entries = Vec::new();
    let mut by_selector: Vec<_> = contract.interface.iter().collect();
    by_selector.sort_by_key(|function| function.selector);
    for function in by_selector {
        // A library's ABI lists only what can be called without `DELEGATECALL`.
        if in_library
            && (function.mutability > Mutability::View
                || function
                    .parameters
                    .iter()
                    .chain(function.returns)
                    .any(|ty| ty.is_in_storage()))
        {
            continue;
        }
        let [inputs, outputs] = parameter_names(declarations, function.target);
        entries.push(Entry {
            inputs: Some(parameters(
                declarations,
                &inputs,
                function.parameters,
                in_library,
            )),
            name: Some(function.name()),
            outputs: Some(parameters(
                declarations,
                &outputs,
                function.returns,
                in_library,
            )),
            state_mutability: Some(mutability_keyword(function.mutability)),
            r#type: "function",
            ..Entry::default()
        });
    }
    let unnamed = |id: FunctionId, r#type| Entry {
        state_mutability: Some(mutability_keyword(declarations.functions[id].mutability)),
        r#type,
        ..Entry::default()
    };
    if let Some(id) = contract
        .constructor
        .filter(|_| !contract.syntax.is_abstract)
    {
        let constructor = &declarations.functions[id];
        let inputs = parameters(
            declarations,
            &names(constructor.syntax.parameters.variables),
            constructor.parameters,
            false,
        );
        entries.push(Entry {
            inputs: Some(inputs),
            ..unnamed(id, "constructor")
        });
    }
    entries.extend(
        contract
            .fallback
            .map(|id| unnamed(id, "fallback"))
            .into_iter()
            .chain(contract.receive.map(|id| unnamed(id, "receive"))),
    );
    for event in events_of(program, id)
        .into_iter()
        .map(|id| &declarations.events[id])
    {
        let variables = event.syntax.parameters.variables;
        let mut inputs = parameters(declarations, &names(variables), event.parameters, false);
        for (input, variable) in inputs.iter_mut().zip(variables) {
            input.indexed = Some(variable.is_indexed);
        }
        entries.push(Entry {
            anonymous: Some(event.syntax.is_anonymous),
            inputs: Some(inputs),
            name: Some(event.syntax.name.text),
            r#type: "event",
            ..Entry::default()
        });
    }
    for error in program
        .errors_of(id)
        .into_iter()
        .map(|id| &declarations.errors[id])
    {
        let inputs = parameters(
            declarations,
            &names(error.syntax.parameters.variables),
            error.parameters,
            false,
        );
        entries.push(Entry {
            inputs: Some(inputs),
            name: Some(error.syntax.name.text),
            r#type: "error",
            ..Entry::default()
        });
    }
    entries.sort_by_key(|entry| (entry.r#type, entry.name));
    json(&entries)
}

pub fn method_identifiers(declarations: &Declarations, id: ContractId) -> Json {
    let selectors = declarations.contracts[id].interface.iter().map(|function| {
        (
            function.signature,
            const_hex::encode(function.selector.to_be_bytes()),
        )
    });
    json(&selectors.collect::<BTreeMap<_, _>>())
}
