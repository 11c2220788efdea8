//! `userdoc` and `devdoc`, from NatSpec comments.

use std::collections::BTreeMap;

use ferrosol_sema::hir::{ContractId, Declarations, EventId, ExternalTarget, FunctionId, Program};
use ferrosol_sema::ty::Ty;
use ferrosol_source::with_stack;
use ferrosol_syntax::ast::Doc;
use ferrosol_syntax::natspec::{self, Tag};
use ferrosol_target::Release;
use serde_json::{Map, Value, json};

use crate::Json;
use crate::abi::{emitted_events, parameter_names};

type Tags<'a> = Vec<Tag<'a>>;

fn tags(doc: Option<Doc<'_>>) -> Tags<'_> {
    natspec::tags(doc.map_or("", |doc| doc.text))
}

/// The tags of a function or a getter, with those that it inherits.
fn tags_of<'a>(declarations: &Declarations<'a>, target: ExternalTarget) -> Tags<'a> {
    let (doc, overrides, scope, name, parameters): (_, _, _, _, &[Ty<'a>]) = match target {
        ExternalTarget::Function(id) => {
            let it = &declarations.functions[id];
            (
                it.syntax.doc,
                it.syntax.overrides,
                it.scope,
                it.name,
                it.parameters,
            )
        }
        ExternalTarget::Getter(id) => {
            let it = &declarations.variables[id];
            (
                it.syntax.doc,
                it.syntax.overrides,
                it.scope,
                it.name,
                it.getter.map_or(&[], |getter| getter.parameters),
            )
        }
    };
    let mut own = tags(doc);
    let mut bases = scope
        .contract
        .into_iter()
        .flat_map(|contract| declarations.overridden(contract, name, parameters));
    let same_names = |&base: &FunctionId| {
        parameter_names(declarations, ExternalTarget::Function(base))[0]
            == parameter_names(declarations, target)[0]
    };
    let base = match doc.and_then(|doc| declarations.inheritdoc_bases.get(&doc.span)) {
        Some(&named) => {
            bases.find(|&base| declarations.functions[base].scope.contract == Some(named))
        }
        None => bases
            .next()
            .filter(|_| own.is_empty() && overrides.is_none_or(|list| list.bases.len() < 2))
            .filter(|base| matches!(target, ExternalTarget::Getter(_)) || same_names(base)),
    };
    let Some(base) = base.map(ExternalTarget::Function) else {
        return own;
    };
    let mut inherited = with_stack(|| tags_of(declarations, base));
    let [old_names, new_names] =
        [base, target].map(|target| parameter_names(declarations, target)[1].clone());
    for ((tag, old), new) in inherited
        .iter_mut()
        .filter(|tag| tag.name == "return")
        .zip(old_names)
        .zip(new_names)
    {
        if tag.first_word() != new {
            let text = if old.is_empty() {
                &tag.text
            } else {
                after_first_word(&tag.text)
            };
            tag.text = if new.is_empty() {
                text.to_owned()
            } else {
                format!("{new} {text}")
            };
        }
    }
    let missing: Tags = inherited
        .into_iter()
        .filter(|tag| {
            !tag.name.starts_with("custom:") && !own.iter().any(|other| other.name == tag.name)
        })
        .collect();
    own.extend(missing);
    own
}

fn joined(tags: &Tags, name: &str) -> Option<Value> {
    let text: String = tags
        .iter()
        .filter(|tag| tag.name == name)
        .map(|tag| tag.text.as_str())
        .collect();
    (!text.is_empty() || name.starts_with("custom:")).then(|| text.into())
}

/// What follows the first word. As in solc, a text of one word stays whole.
fn after_first_word(text: &str) -> &str {
    text.split_once([' ', '\t']).map_or(text, |(_, rest)| rest)
}

fn for_users(tags: &Tags, _: &[&str]) -> Map<String, Value> {
    joined(tags, "notice")
        .map(|text| ("notice".to_owned(), text))
        .into_iter()
        .collect()
}

fn for_developers(tags: &Tags, results: &[&str]) -> Map<String, Value> {
    let custom = tags
        .iter()
        .map(|tag| tag.name)
        .filter(|name| name.starts_with("custom:"))
        .map(|name| (name, name));
    let plain = [("author", "author"), ("title", "title"), ("dev", "details")]
        .into_iter()
        .chain(custom);
    let mut entry: Map<String, Value> = plain
        .filter_map(|(tag, key)| Some((key.to_owned(), joined(tags, tag)?)))
        .collect();
    let texts = |name: &'static str| {
        tags.iter()
            .filter(move |tag| tag.name == name)
            .map(|tag| tag.text.as_str())
    };
    let parameters: Map<_, _> = tags
        .iter()
        .filter(|tag| tag.name == "param")
        .map(|tag| (tag.parameter.to_owned(), tag.text.as_str().into()))
        .collect();
    let result = |(index, (text, &name)): (usize, (&str, &&str))| match name {
        "" => (format!("_{index}"), text.into()),
        _ => (name.to_owned(), after_first_word(text).into()),
    };
    let returns: Map<_, _> = texts("return")
        .zip(results)
        .enumerate()
        .map(result)
        .collect();
    entry.extend(
        [("params", parameters), ("returns", returns)]
            .into_iter()
            .filter(|group| !group.1.is_empty())
            .map(|(key, group)| (key.to_owned(), group.into())),
    );
    entry
}

fn document(
    program: &Program,
    id: ContractId,
    kind: &str,
    describe: fn(&Tags, &[&str]) -> Map<String, Value>,
) -> Json {
    let declarations = &program.declarations;
    let contract = &declarations.contracts[id];
    let described = |tags: Tags, results: &[&str]| {
        Some(describe(&tags, results))
            .filter(|entry| !entry.is_empty())
            .map(Value::Object)
    };
    let mut groups: BTreeMap<&str, Map<String, Value>> = BTreeMap::from([("methods", Map::new())]);
    let mut add = |group, key: &str, entry: Option<Value>| {
        entry.map(|entry| {
            groups
                .entry(group)
                .or_default()
                .insert(key.to_owned(), entry)
        })
    };
    add(
        "methods",
        "constructor",
        contract
            .constructor
            .and_then(|id| described(tags(declarations.functions[id].syntax.doc), &[])),
    );
    for function in contract
        .interface
        .iter()
        .filter(|it| kind == "user" || matches!(it.target, ExternalTarget::Function(_)))
    {
        let tags = tags_of(declarations, function.target);
        if !tags.is_empty() {
            add(
                "methods",
                function.signature,
                described(tags, &parameter_names(declarations, function.target)[1]),
            );
        }
    }
    for &id in contract.variables.iter().filter(|_| kind == "dev") {
        let target = ExternalTarget::Getter(id);
        let tags = tags_of(declarations, target);
        let only_result = joined(&tags, "return")
            .filter(|_| tags.iter().filter(|tag| tag.name == "return").count() == 1);
        let mut entry = described(tags, &parameter_names(declarations, target)[1]);
        entry
            .iter_mut()
            .zip(only_result)
            .for_each(|(entry, text)| entry["return"] = text);
        add("stateVariables", declarations.variables[id].name, entry);
    }
    // Of events with one signature, a declared one stands for all. Among those that are only emitted, none does.
    let signature = |&id: &EventId| declarations.events[id].signature;
    let emitted = emitted_events(program, id);
    let unique = emitted.iter().filter(|&event| {
        emitted
            .iter()
            .filter(|other| signature(other) == signature(event))
            .count()
            == 1
    });
    // Before 0.8.18 `devdoc` leaves inherited events out.
    let has_inherited = kind == "user" || declarations.release >= Release(18);
    let owners = if has_inherited {
        &contract.linearization[..]
    } else {
        &[id]
    };
    let declared = owners
        .iter()
        .flat_map(|&base| &declarations.contracts[base].events);
    let events: BTreeMap<&str, EventId> = declared
        .chain(unique)
        .rev()
        .map(|event| (signature(event), *event))
        .collect();
    for (signature, event) in events {
        add(
            "events",
            signature,
            described(tags(declarations.events[event].syntax.doc), &[]),
        );
    }
    for error in program
        .errors_of(id)
        .into_iter()
        .map(|id| &declarations.errors[id])
    {
        if let Some(entry) = described(tags(error.syntax.doc), &[]) {
            for all in groups
                .entry("errors")
                .or_default()
                .entry(error.signature)
                .or_insert(json!([]))
                .as_array_mut()
            {
                all.push(entry.clone());
            }
        }
    }
    let mut document = describe(&tags(contract.syntax.doc), &[]);
    document.extend(
        groups
            .into_iter()
            .map(|(key, group)| (key.to_owned(), group.into())),
    );
    document.extend([
        ("kind".to_owned(), kind.into()),
        ("version".to_owned(), 1.into()),
    ]);
    crate::json(&document)
}

pub fn userdoc(program: &Program, id: ContractId) -> Json {
    document(program, id, "user", for_users)
}

pub fn devdoc(program: &Program, id: ContractId) -> Json {
    document(program, id, "dev", for_developers)
}
