//! The outputs `userdoc` and `devdoc`, which are made from NatSpec comments.
//!
//! Both have the same structure: the contract's own entry, with groups of entries for its methods,
//! events and errors. They differ in the tags that an entry shows.

use std::collections::BTreeMap;

use ferrosol_sema::hir::{ContractId, Declarations, EventId, ExternalTarget, FunctionId, Program};
use ferrosol_source::with_stack;
use ferrosol_syntax::ast::Doc;
use ferrosol_syntax::natspec::{self, Tag};
use ferrosol_target::Release;
use serde_json::{Map, Value, json};

use crate::Json;
use crate::abi::{emitted_events, input_names, output_names};

type JsonObject = Map<String, Value>;

/// The documentation for a contract's users, which has the `@notice` tags.
pub fn userdoc(program: &Program, id: ContractId) -> Json {
    DocumentBuilder::new(program, id, Audience::User).build()
}

/// The documentation for developers, which has all the other tags.
pub fn devdoc(program: &Program, id: ContractId) -> Json {
    DocumentBuilder::new(program, id, Audience::Developer).build()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Audience {
    User,
    Developer,
}

struct DocumentBuilder<'p, 'a> {
    program: &'p Program<'a>,
    contract: ContractId,
    audience: Audience,
    /// The groups that have entries. `methods` is there even when it is empty.
    groups: BTreeMap<&'static str, JsonObject>,
}

impl<'p, 'a> DocumentBuilder<'p, 'a> {
    fn new(program: &'p Program<'a>, contract: ContractId, audience: Audience) -> Self {
        let groups = BTreeMap::from([("methods", Map::new())]);
        DocumentBuilder {
            program,
            contract,
            audience,
            groups,
        }
    }

    fn build(mut self) -> Json {
        self.add_methods();
        if self.audience == Audience::Developer {
            self.add_state_variables();
        }
        self.add_events();
        self.add_errors();

        let contract = &self.program.declarations.contracts[self.contract];
        let mut document = self.entry(&parse_tags(contract.syntax.doc), &[]);
        for (name, group) in self.groups {
            document.insert(name.to_owned(), group.into());
        }
        let kind = match self.audience {
            Audience::User => "user",
            Audience::Developer => "dev",
        };
        document.insert("kind".to_owned(), kind.into());
        document.insert("version".to_owned(), 1.into());

        // The metadata is hashed, so its order must not depend on serde_json's `preserve_order`.
        let mut document = Value::Object(document);
        document.sort_all_objects();
        crate::json(&document)
    }

    /// The entry for a declaration with these tags. `results` has the names of what it returns.
    fn entry(&self, tags: &[Tag], results: &[&str]) -> JsonObject {
        match self.audience {
            Audience::User => user_entry(tags),
            Audience::Developer => developer_entry(tags, results),
        }
    }

    /// Adds an entry to a group, unless the entry is empty.
    fn add(&mut self, group: &'static str, key: &str, entry: JsonObject) {
        if !entry.is_empty() {
            self.groups
                .entry(group)
                .or_default()
                .insert(key.to_owned(), entry.into());
        }
    }

    fn add_methods(&mut self) {
        let declarations = &self.program.declarations;
        let contract = &declarations.contracts[self.contract];
        if let Some(id) = contract.constructor {
            let tags = parse_tags(declarations.functions[id].syntax.doc);
            self.add("methods", "constructor", self.entry(&tags, &[]));
        }
        for function in contract.interface.iter() {
            // For developers, a getter is listed among the state variables.
            let is_getter = matches!(function.target, ExternalTarget::Getter(_));
            if is_getter && self.audience == Audience::Developer {
                continue;
            }
            let tags = effective_tags(declarations, function.target);
            if !tags.is_empty() {
                let results = output_names(declarations, function.target);
                self.add("methods", function.signature, self.entry(&tags, &results));
            }
        }
    }

    fn add_state_variables(&mut self) {
        let declarations = &self.program.declarations;
        for &id in declarations.contracts[self.contract].variables.iter() {
            let getter = ExternalTarget::Getter(id);
            let tags = effective_tags(declarations, getter);
            let mut entry = self.entry(&tags, &output_names(declarations, getter));
            // As in solc, a single `@return` appears a second time, under a key of its own.
            if !entry.is_empty() && tags_named(&tags, "return").count() == 1 {
                insert_text(&mut entry, "return", &tags, "return");
            }
            self.add("stateVariables", declarations.variables[id].name, entry);
        }
    }

    /// Where events share a signature, the first that the contract declares or inherits stands for
    /// them all. If it only emits them, none is documented.
    fn add_events(&mut self) {
        let declarations = &self.program.declarations;
        let signature = |id: EventId| declarations.events[id].signature;

        // Before 0.8.18, `devdoc` leaves out inherited events.
        let owners = if self.audience == Audience::User || declarations.release >= Release(18) {
            &declarations.contracts[self.contract].linearization[..]
        } else {
            &[self.contract]
        };
        let mut by_signature = BTreeMap::new();
        for &owner in owners {
            for &event in &declarations.contracts[owner].events {
                by_signature.entry(signature(event)).or_insert(event);
            }
        }
        let emitted = emitted_events(self.program, self.contract);
        for &event in &emitted {
            let namesakes = emitted
                .iter()
                .filter(|&&other| signature(other) == signature(event));
            if namesakes.count() == 1 {
                by_signature.entry(signature(event)).or_insert(event);
            }
        }

        for (signature, event) in by_signature {
            let tags = parse_tags(declarations.events[event].syntax.doc);
            self.add("events", signature, self.entry(&tags, &[]));
        }
    }

    /// Errors may share a signature too, and each signature lists the entries of all of them.
    fn add_errors(&mut self) {
        for id in self.program.errors_of(self.contract) {
            let error = &self.program.declarations.errors[id];
            let entry = self.entry(&parse_tags(error.syntax.doc), &[]);
            if entry.is_empty() {
                continue;
            }
            let errors = self.groups.entry("errors").or_default();
            if let Value::Array(entries) = errors.entry(error.signature).or_insert(json!([])) {
                entries.push(entry.into());
            }
        }
    }
}

fn user_entry(tags: &[Tag]) -> JsonObject {
    let mut entry = Map::new();
    insert_text(&mut entry, "notice", tags, "notice");
    entry
}

fn developer_entry(tags: &[Tag], results: &[&str]) -> JsonObject {
    let mut entry = Map::new();
    insert_text(&mut entry, "author", tags, "author");
    insert_text(&mut entry, "title", tags, "title");
    insert_text(&mut entry, "details", tags, "dev");
    for tag in tags {
        if is_custom(tag.name) {
            insert_text(&mut entry, tag.name, tags, tag.name);
        }
    }

    let mut parameters = Map::new();
    for tag in tags_named(tags, "param") {
        parameters.insert(tag.parameter.to_owned(), (*tag.text).into());
    }
    if !parameters.is_empty() {
        entry.insert("params".to_owned(), parameters.into());
    }

    // The text for a named result starts with that name.
    let mut returns = Map::new();
    for (index, (tag, &name)) in tags_named(tags, "return").zip(results).enumerate() {
        if name.is_empty() {
            returns.insert(format!("_{index}"), (*tag.text).into());
        } else {
            returns.insert(name.to_owned(), after_first_word(&tag.text).into());
        }
    }
    if !returns.is_empty() {
        entry.insert("returns".to_owned(), returns.into());
    }
    entry
}

/// Inserts the joined texts of all tags with one name. Only a custom tag is shown without a text.
fn insert_text(entry: &mut JsonObject, key: &str, tags: &[Tag], name: &str) {
    let text: String = tags_named(tags, name).map(|tag| &*tag.text).collect();
    if !text.is_empty() || is_custom(name) {
        entry.insert(key.to_owned(), text.into());
    }
}

fn parse_tags(doc: Option<Doc<'_>>) -> Vec<Tag<'_>> {
    natspec::tags(doc.map_or("", |doc| doc.text))
}

fn tags_named<'t, 'a>(tags: &'t [Tag<'a>], name: &str) -> impl Iterator<Item = &'t Tag<'a>> {
    tags.iter().filter(move |tag| tag.name == name)
}

fn is_custom(tag_name: &str) -> bool {
    tag_name.starts_with("custom:")
}

/// What follows the first word. As in solc, a text of one word stays whole.
fn after_first_word(text: &str) -> &str {
    text.split_once([' ', '\t']).map_or(text, |(_, rest)| rest)
}

/// The tags of a function or a getter, followed by those that it inherits. It inherits each kind of
/// tag that it lacks, except custom tags.
fn effective_tags<'a>(declarations: &Declarations<'a>, target: ExternalTarget) -> Vec<Tag<'a>> {
    let doc = match target {
        ExternalTarget::Function(id) => declarations.functions[id].syntax.doc,
        ExternalTarget::Getter(id) => declarations.variables[id].syntax.doc,
    };
    let mut tags = parse_tags(doc);
    let Some(base) = documenting_base(declarations, target, doc, !tags.is_empty()) else {
        return tags;
    };

    let base = ExternalTarget::Function(base);
    let mut inherited = with_stack(|| effective_tags(declarations, base));
    rename_results(
        &mut inherited,
        &output_names(declarations, base),
        &output_names(declarations, target),
    );
    inherited.retain(|tag| !is_custom(tag.name) && !tags.iter().any(|own| own.name == tag.name));
    tags.extend(inherited);
    tags
}

/// The overridden function whose tags `target` inherits. `@inheritdoc` names its contract. Without
/// that tag, `target` must have no tags, name at most one base, and keep the parameter names.
fn documenting_base(
    declarations: &Declarations,
    target: ExternalTarget,
    doc: Option<Doc>,
    has_tags: bool,
) -> Option<FunctionId> {
    let (overrides, mut bases) = match target {
        ExternalTarget::Function(id) => {
            let function = &declarations.functions[id];
            let bases = declarations.overridden(
                function.scope.contract?,
                function.name,
                function.parameters,
            );
            (function.syntax.overrides, bases)
        }
        ExternalTarget::Getter(id) => {
            let variable = &declarations.variables[id];
            let parameters = variable.getter.map_or(&[][..], |getter| getter.parameters);
            let bases =
                declarations.overridden(variable.scope.contract?, variable.name, parameters);
            (variable.syntax.overrides, bases)
        }
    };
    if let Some(doc) = doc
        && let Some(&named) = declarations.inheritdoc_bases.get(&doc.span)
    {
        return bases.find(|&base| declarations.functions[base].scope.contract == Some(named));
    }

    let base = bases.next()?;
    if has_tags || overrides.is_some_and(|list| list.bases.len() > 1) {
        return None;
    }
    let keeps_names = matches!(target, ExternalTarget::Getter(_))
        || input_names(declarations, ExternalTarget::Function(base))
            == input_names(declarations, target);
    keeps_names.then_some(base)
}

/// Makes inherited `@return` tags start with the names that the overriding function uses.
fn rename_results(tags: &mut [Tag], old_names: &[&str], new_names: &[&str]) {
    let returns = tags.iter_mut().filter(|tag| tag.name == "return");
    for ((tag, old_name), &new_name) in returns.zip(old_names).zip(new_names) {
        if tag.first_word() == new_name {
            continue;
        }
        let description = if old_name.is_empty() {
            &tag.text
        } else {
            after_first_word(&tag.text)
        };
        tag.text = if new_name.is_empty() {
            description.to_owned().into()
        } else {
            format!("{new_name} {description}").into()
        };
    }
}
