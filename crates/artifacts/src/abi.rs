//! The outputs `abi` and `evm.methodIdentifiers`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use ferrosol_sema::hir::{
    ContractId, Declarations, ErrorId, EventId, ExternalFunction, ExternalTarget, FunctionId,
    Program, VariableId,
};
use ferrosol_sema::ty::{Ty, TyKind, mutability_keyword};
use ferrosol_syntax::ast::{self, ContractKind, Mutability};
use ferrosol_target::Release;
use oxc_index::{IndexVec, index_vec};
use serde::Serialize;

use crate::{Json, json};

/// A function, an event or an error. Each kind has only some of the fields.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct AbiEntry<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    anonymous: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    inputs: Option<Vec<AbiParameter<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outputs: Option<Vec<AbiParameter<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    state_mutability: Option<&'static str>,
    r#type: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct AbiParameter<'a> {
    /// The fields, if the type is a struct or an array of structs.
    #[serde(skip_serializing_if = "Option::is_none")]
    components: Option<Vec<AbiParameter<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    indexed: Option<bool>,
    internal_type: String,
    name: &'a str,
    r#type: String,
}

/// The entries of a program's functions, events and errors as JSON. Many contracts inherit the same
/// ones, so each is written when it is first needed, and is kept.
pub struct AbiEntries<'p, 'a> {
    program: &'p Program<'a>,
    functions: IndexVec<FunctionId, OnceLock<Json>>,
    getters: IndexVec<VariableId, OnceLock<Json>>,
    events: IndexVec<EventId, OnceLock<Json>>,
    errors: IndexVec<ErrorId, OnceLock<Json>>,
}

impl<'p, 'a> AbiEntries<'p, 'a> {
    /// A table in which no entry has been written yet.
    pub fn new(program: &'p Program<'a>) -> Self {
        let declarations = &program.declarations;
        AbiEntries {
            program,
            functions: index_vec![OnceLock::new(); declarations.functions.len()],
            getters: index_vec![OnceLock::new(); declarations.variables.len()],
            events: index_vec![OnceLock::new(); declarations.events.len()],
            errors: index_vec![OnceLock::new(); declarations.errors.len()],
        }
    }

    /// The JSON ABI of a contract. As in solc, the entries are sorted by kind and then by name.
    pub fn abi(&self, id: ContractId) -> Json {
        let declarations = &self.program.declarations;
        let contract = &declarations.contracts[id];
        let mut entries = Vec::new();

        if let Some(constructor) = contract.constructor
            && !contract.syntax.is_abstract
        {
            let write = || json(&constructor_entry(declarations, constructor));
            entries.push(self.functions[constructor].get_or_init(write));
        }

        let mut errors = Vec::from_iter(self.program.errors_of(id));
        errors.sort_by_key(|&error| declarations.errors[error].syntax.name.text);
        for error in errors {
            entries
                .push(self.errors[error].get_or_init(|| json(&error_entry(declarations, error))));
        }

        let mut events = Vec::from_iter(interface_events(self.program, id));
        events.sort_by_key(|&event| declarations.events[event].syntax.name.text);
        for event in events {
            entries
                .push(self.events[event].get_or_init(|| json(&event_entry(declarations, event))));
        }

        entries.extend(contract.fallback.map(|id| self.unnamed(id, "fallback")));
        self.add_functions(id, &mut entries);
        entries.extend(contract.receive.map(|id| self.unnamed(id, "receive")));
        Json::array(&entries)
    }

    /// Adds a contract's functions and getters. Overloads are in the order of their selectors.
    fn add_functions<'e>(&'e self, id: ContractId, entries: &mut Vec<&'e Json>) {
        let declarations = &self.program.declarations;
        let contract = &declarations.contracts[id];
        // Nothing inherits from a library, so this is the same wherever a function is listed.
        let in_library = contract.kind == ContractKind::Library;

        let mut functions = Vec::with_capacity(contract.interface.len());
        for function in &contract.interface {
            if !(in_library && needs_delegatecall(function)) {
                functions.push((function.name(), function));
            }
        }
        functions.sort_by_key(|&(name, function)| (name, function.selector));
        for (_, function) in functions {
            let entry = match function.target {
                ExternalTarget::Function(id) => &self.functions[id],
                ExternalTarget::Getter(id) => &self.getters[id],
            };
            let write = || json(&function_entry(declarations, function, in_library));
            entries.push(entry.get_or_init(write));
        }
    }

    fn unnamed(&self, id: FunctionId, kind: &'static str) -> &Json {
        let write = || json(&unnamed_entry(&self.program.declarations, id, kind));
        self.functions[id].get_or_init(write)
    }
}

/// The selector of each external function and getter, by signature.
pub fn method_identifiers(declarations: &Declarations, id: ContractId) -> Json {
    let mut selectors = BTreeMap::new();
    for function in declarations.contracts[id].interface.iter() {
        selectors.insert(
            function.signature,
            const_hex::encode(function.selector.to_be_bytes()),
        );
    }
    json(&selectors)
}

/// Whether a library's function works only on its caller's state. The ABI leaves those out.
fn needs_delegatecall(function: &ExternalFunction) -> bool {
    let mut types = function.parameters.iter().chain(function.returns);
    function.mutability > Mutability::View || types.any(|ty| ty.is_in_storage())
}

fn function_entry<'a>(
    declarations: &Declarations<'a>,
    function: &ExternalFunction<'a>,
    in_library: bool,
) -> AbiEntry<'a> {
    let inputs = input_names(declarations, function.target);
    let outputs = output_names(declarations, function.target);
    AbiEntry {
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
        ..AbiEntry::default()
    }
}

/// The entry of a constructor, a fallback function or a receive function, without parameters.
fn unnamed_entry<'a>(
    declarations: &Declarations,
    id: FunctionId,
    kind: &'static str,
) -> AbiEntry<'a> {
    AbiEntry {
        state_mutability: Some(mutability_keyword(declarations.functions[id].mutability)),
        r#type: kind,
        ..AbiEntry::default()
    }
}

fn constructor_entry<'a>(declarations: &Declarations<'a>, id: FunctionId) -> AbiEntry<'a> {
    let constructor = &declarations.functions[id];
    let list = &constructor.syntax.parameters;
    AbiEntry {
        inputs: Some(declared_parameters(
            declarations,
            list,
            constructor.parameters,
        )),
        ..unnamed_entry(declarations, id, "constructor")
    }
}

fn error_entry<'a>(declarations: &Declarations<'a>, id: ErrorId) -> AbiEntry<'a> {
    let error = &declarations.errors[id];
    let list = &error.syntax.parameters;
    AbiEntry {
        inputs: Some(declared_parameters(declarations, list, error.parameters)),
        name: Some(error.syntax.name.text),
        r#type: "error",
        ..AbiEntry::default()
    }
}

fn event_entry<'a>(declarations: &Declarations<'a>, id: EventId) -> AbiEntry<'a> {
    let event = &declarations.events[id];
    let list = &event.syntax.parameters;
    let mut inputs = declared_parameters(declarations, list, event.parameters);
    for (input, variable) in inputs.iter_mut().zip(list.variables) {
        input.indexed = Some(variable.is_indexed);
    }
    AbiEntry {
        anonymous: Some(event.syntax.is_anonymous),
        inputs: Some(inputs),
        name: Some(event.syntax.name.text),
        r#type: "event",
        ..AbiEntry::default()
    }
}

/// The parameters of a constructor, an event or an error. These never use a library's type names.
fn declared_parameters<'a>(
    declarations: &Declarations<'a>,
    list: &ast::ParameterList<'a>,
    types: &[Ty<'a>],
) -> Vec<AbiParameter<'a>> {
    parameters(declarations, &variable_names(list.variables), types, false)
}

fn parameters<'a>(
    declarations: &Declarations<'a>,
    names: &[&'a str],
    types: &[Ty<'a>],
    in_library: bool,
) -> Vec<AbiParameter<'a>> {
    let pairs = names.iter().zip(types);
    pairs
        .map(|(name, &ty)| parameter(declarations, name, ty, in_library))
        .collect()
}

fn parameter<'a>(
    declarations: &Declarations<'a>,
    name: &'a str,
    ty: Ty<'a>,
    in_library: bool,
) -> AbiParameter<'a> {
    let mut type_name = declarations.abi_name(ty, in_library);
    let mut components = None;
    let innermost = declarations.types.erase_wrappers(ty).innermost_element();
    if let TyKind::Struct(id, _) | TyKind::DataEnum(id) = *innermost {
        // The array dimensions stay: `(uint8,bool)[2]` becomes `tuple[2]`.
        let struct_name = declarations.abi_name(innermost, in_library);
        type_name.replace_range(..struct_name.len(), "tuple");
        let field_names = variable_names(declarations.structs[id].syntax.fields);
        components = Some(parameters(
            declarations,
            &field_names,
            declarations.fields(id),
            in_library,
        ));
    }
    AbiParameter {
        components,
        indexed: None,
        internal_type: declarations.type_string(ty, false),
        name,
        r#type: type_name,
    }
}

fn variable_names<'a>(variables: &[ast::Variable<'a>]) -> Vec<&'a str> {
    variables.iter().map(ast::Variable::name_text).collect()
}

/// The names of the parameters of a function or a getter. An unnamed one has an empty name.
pub fn input_names<'a>(declarations: &Declarations<'a>, target: ExternalTarget) -> Vec<&'a str> {
    match target {
        ExternalTarget::Function(id) => {
            variable_names(declarations.functions[id].syntax.parameters.variables)
        }
        ExternalTarget::Getter(id) => declarations.getter_parameter_names(id),
    }
}

/// The names of the results of a function or a getter. An unnamed one has an empty name.
pub(crate) fn output_names<'a>(
    declarations: &Declarations<'a>,
    target: ExternalTarget,
) -> Vec<&'a str> {
    match target {
        ExternalTarget::Function(id) => {
            variable_names(declarations.functions[id].syntax.returns.variables)
        }
        ExternalTarget::Getter(id) => declarations.getter_result_names(id),
    }
}

/// The events that a contract declares or inherits, and those of [`emitted_events`].
pub(crate) fn interface_events(program: &Program, id: ContractId) -> BTreeSet<EventId> {
    let contracts = &program.declarations.contracts;
    let mut events = BTreeSet::from_iter(emitted_events(program, id));
    for &base in &contracts[id].linearization {
        events.extend(&contracts[base].events);
    }
    events
}

/// The events that belong to a contract's interface because it can emit them. Before 0.8.20, there
/// are none.
pub(crate) fn emitted_events(program: &Program, id: ContractId) -> Vec<EventId> {
    if program.declarations.release < Release(20) {
        return Vec::new();
    }
    program.reachable[id].events.iter().copied().collect()
}
