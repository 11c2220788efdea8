//! `userdoc` and `devdoc`, from NatSpec comments.

use std::collections::BTreeMap;

use ferrosol_sema::hir::{ContractId, Declarations, ExternalTarget, FunctionId, Program};
use ferrosol_sema::ty::Ty;
use ferrosol_syntax::ast::Doc;
use serde_json::{Map, Value, json};

use crate::Json;
use crate::abi::{events_of, parameter_names};

/// The tags of one comment in order, each with its text. Lines are joined by spaces.
type Tags<'a> = Vec<(&'a str, String)>;

fn tags(doc: Option<Doc<'_>>) -> Tags<'_> {
    let mut tags = Tags::new();
    for line in doc.map_or("", |doc| doc.text).lines() {
        match (line.trim_start().strip_prefix('@'), tags.last_mut()) {
            (Some(tagged), _) => {
                let (name, text) = tagged.split_once([' ', '\t']).unwrap_or((tagged, ""));
                tags.push((name, text.trim_start().to_owned()));
            }
            (None, Some((_, text))) => {
                text.extend((!line.is_empty() && !line.starts_with([' ', '\t'])).then_some(' '));
                text.push_str(line);
            }
            (None, None) => tags.extend((!line.trim().is_empty()).then(|| ("notice", line.trim_start().to_owned()))),
        }
    }
    tags
}

/// The tags of a function or a getter, with those that it inherits.
fn tags_of<'a>(declarations: &Declarations<'a>, target: ExternalTarget) -> Tags<'a> {
    let (doc, scope, name, parameters): (_, _, _, &[Ty<'a>]) = match target {
        ExternalTarget::Function(id) => {
            let it = &declarations.functions[id];
            (it.syntax.doc, it.scope, it.name, it.parameters)
        }
        ExternalTarget::Getter(id) => {
            let it = &declarations.variables[id];
            (it.syntax.doc, it.scope, it.name, it.getter.map_or(&[], |getter| getter.parameters))
        }
    };
    let mut own = tags(doc);
    let mut bases = scope.contract.into_iter().flat_map(|contract| declarations.overridden(contract, name, parameters));
    let owner_name =
        |id: FunctionId| declarations.functions[id].scope.contract.map(|id| declarations.contracts[id].name);
    let same_names = |&base: &FunctionId| {
        parameter_names(declarations, ExternalTarget::Function(base))[0] == parameter_names(declarations, target)[0]
    };
    let base = match own.iter().find(|tag| tag.0 == "inheritdoc") {
        Some((_, named)) => bases.find(|&base| owner_name(base) == named.trim().rsplit('.').next()),
        None => bases.next().filter(|_| own.is_empty()).filter(same_names),
    };
    let inherited = base.map(|base| tags_of(declarations, ExternalTarget::Function(base))).unwrap_or_default();
    let missing: Tags = inherited
        .into_iter()
        .filter(|tag| !tag.0.starts_with("custom:") && !own.iter().any(|other| other.0 == tag.0))
        .collect();
    own.extend(missing);
    own
}

fn joined(tags: &Tags, name: &str) -> Option<Value> {
    let text: String = tags.iter().filter(|tag| tag.0 == name).map(|tag| tag.1.as_str()).collect();
    (!text.is_empty()).then(|| text.into())
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once([' ', '\t']).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

fn for_users(tags: &Tags, _: &[&str]) -> Map<String, Value> {
    joined(tags, "notice").map(|text| ("notice".to_owned(), text)).into_iter().collect()
}

fn for_developers(tags: &Tags, results: &[&str]) -> Map<String, Value> {
    let custom = tags.iter().map(|tag| tag.0).filter(|name| name.starts_with("custom:")).map(|name| (name, name));
    let plain = [("author", "author"), ("title", "title"), ("dev", "details")].into_iter().chain(custom);
    let mut entry: Map<String, Value> =
        plain.filter_map(|(tag, key)| Some((key.to_owned(), joined(tags, tag)?))).collect();
    let texts = |name: &'static str| tags.iter().filter(move |tag| tag.0 == name).map(|tag| tag.1.as_str());
    let parameters: Map<_, _> =
        texts("param").map(first_word).map(|(name, text)| (name.to_owned(), text.into())).collect();
    let result = |(index, (text, &name)): (usize, (&str, &&str))| match name {
        "" => (format!("_{index}"), text.into()),
        _ => (name.to_owned(), first_word(text).1.into()),
    };
    let returns: Map<_, _> = texts("return").zip(results).enumerate().map(result).collect();
    entry.extend(
        [("params", parameters), ("returns", returns)]
            .into_iter()
            .filter(|group| !group.1.is_empty())
            .map(|(key, group)| (key.to_owned(), group.into())),
    );
    entry
}

fn document(program: &Program, id: ContractId, kind: &str, describe: fn(&Tags, &[&str]) -> Map<String, Value>) -> Json {
    let declarations = &program.declarations;
    let contract = &declarations.contracts[id];
    let described = |tags: Tags, results: &[&str]| {
        Some(describe(&tags, results)).filter(|entry| !entry.is_empty()).map(Value::Object)
    };
    let mut groups: BTreeMap<&str, Map<String, Value>> = BTreeMap::from([("methods", Map::new())]);
    let mut add = |group, key: &str, entry: Option<Value>| {
        entry.map(|entry| groups.entry(group).or_default().insert(key.to_owned(), entry))
    };
    add(
        "methods",
        "constructor",
        contract.constructor.and_then(|id| described(tags(declarations.functions[id].syntax.doc), &[])),
    );
    for function in
        contract.interface.iter().filter(|it| kind == "user" || matches!(it.target, ExternalTarget::Function(_)))
    {
        let tags = tags_of(declarations, function.target);
        if !tags.is_empty() {
            add("methods", function.signature, described(tags, &parameter_names(declarations, function.target)[1]));
        }
    }
    for &id in contract.variables.iter().filter(|_| kind == "dev") {
        let target = ExternalTarget::Getter(id);
        add(
            "stateVariables",
            declarations.variables[id].name,
            described(tags_of(declarations, target), &parameter_names(declarations, target)[1]),
        );
    }
    for event in events_of(program, id).into_iter().map(|id| &declarations.events[id]) {
        add("events", event.signature, described(tags(event.syntax.doc), &[]));
    }
    for error in program.errors_of(id).into_iter().map(|id| &declarations.errors[id]) {
        if let Some(entry) = described(tags(error.syntax.doc), &[]) {
            groups
                .entry("errors")
                .or_default()
                .entry(error.signature)
                .or_insert(json!([]))
                .as_array_mut()
                .into_iter()
                .for_each(|all| all.push(entry.clone()));
        }
    }
    let mut document = describe(&tags(contract.syntax.doc), &[]);
    document.extend(groups.into_iter().map(|(key, group)| (key.to_owned(), group.into())));
    document.extend([("kind".to_owned(), kind.into()), ("version".to_owned(), 1.into())]);
    crate::json(&document)
}

pub fn userdoc(program: &Program, id: ContractId) -> Json {
    document(program, id, "user", for_users)
}

pub fn devdoc(program: &Program, id: ContractId) -> Json {
    document(program, id, "dev", for_developers)
}
