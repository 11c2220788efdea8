//! Variables with their types and places.
//!
//! Data in storage is found through a template for its type, which expects a `slot`, and for a value type
//! an `offset` in bytes from the low end. A local variable points to the words that stand for it: the value,
//! or the address of its data.

use ferrosol_evm::{VariableLocation, VariableLocations};
use ferrosol_sema::hir::{Declarations, Local, Program, StoragePosition, VariableKind};
use ferrosol_sema::ty::{CallKind, Ty, TyKind};
use ferrosol_source::{FileId, Span, with_stack};
use ferrosol_syntax::ast;
use ferrosol_target::U256;
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{Range, range};
use crate::Numbering;

pub struct Symbols<'s, 'a> {
    declarations: &'s Declarations<'a>,
    numbering: &'s Numbering,
    /// By the start of the declaration.
    locals: FxHashMap<(FileId, u32), Local<'a>>,
}

#[derive(Serialize)]
pub(super) struct Variable<'a, P> {
    declaration: Range,
    identifier: &'a str,
    pointer: P,
    r#type: TypeReference,
}

#[derive(Serialize)]
struct TypeReference {
    id: String,
}

/// Where the words of a local variable are.
#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum LocalPointer {
    Stack {
        location: &'static str,
        slot: usize,
    },
    Memory {
        length: usize,
        location: &'static str,
        offset: usize,
    },
    Group {
        group: Vec<LocalPointer>,
    },
}

type Table = Map<String, Value>;

fn hex(number: impl TryInto<U256>) -> String {
    format!("{:#04x}", number.try_into().unwrap_or_default())
}

impl<'s, 'a> Symbols<'s, 'a> {
    pub fn new(program: &'s Program<'a>, numbering: &'s Numbering) -> Self {
        let locals = program
            .bodies
            .iter()
            .zip(&program.declarations.functions)
            .filter(|it| it.1.type_parameters.is_empty())
            .flat_map(|it| it.0)
            .flat_map(|body| body.locals);
        let locals = locals
            .map(|local| ((local.syntax.span.file, local.syntax.span.start), *local))
            .collect();
        Symbols {
            declarations: &program.declarations,
            numbering,
            locals,
        }
    }

    fn key(&self, ty: Ty<'a>) -> String {
        self.declarations
            .type_identifier(ty, &|file, node| self.numbering.node(file, node))
    }

    fn variable<P>(&self, syntax: &ast::Variable<'a>, ty: Ty<'a>, pointer: P) -> Variable<'a, P> {
        let declaration = range(syntax.span, self.numbering);
        Variable {
            declaration,
            identifier: syntax.name_text(),
            pointer,
            r#type: TypeReference { id: self.key(ty) },
        }
    }

    pub(super) fn locals(
        &self,
        whereabouts: &VariableLocations,
    ) -> Vec<Variable<'a, LocalPointer>> {
        let region = |place: VariableLocation| match place {
            VariableLocation::Stack(depth) => LocalPointer::Stack {
                location: "stack",
                slot: depth,
            },
            VariableLocation::Memory(address) => LocalPointer::Memory {
                length: 32,
                location: "memory",
                offset: address,
            },
        };
        let variable = |words: &[(ferrosol_ir::LocalWord, VariableLocation)]| {
            let local = self.locals.get(&(words[0].0.file, words[0].0.position))?;
            let pointer = match *words {
                [(_, place)] => region(place),
                _ => LocalPointer::Group {
                    group: words.iter().map(|word| region(word.1)).collect(),
                },
            };
            Some(self.variable(local.syntax, local.ty, pointer))
        };
        whereabouts
            .chunk_by(|a, b| (a.0.file, a.0.position + 1) == (b.0.file, b.0.position))
            .filter_map(variable)
            .collect()
    }

    /// Of the contract that is declared at `span`.
    pub(super) fn state_variables(&self, span: Span) -> Vec<Variable<'a, Value>> {
        let declarations = self.declarations;
        let Some(contract) = declarations
            .contracts
            .position(|contract| contract.syntax.span == span)
        else {
            return Vec::new();
        };
        let in_space = |(kind, space): (VariableKind, &'static str)| {
            declarations
                .state_layout(contract, kind)
                .into_iter()
                .map(move |(id, position)| {
                    let variable = &declarations.variables[id];
                    self.variable(
                        variable.syntax,
                        variable.ty,
                        self.at(
                            variable.ty,
                            space,
                            hex(position.slot).into(),
                            position.offset.into(),
                        ),
                    )
                })
        };
        [
            (VariableKind::Storage, "storage"),
            (VariableKind::Transient, "transient"),
        ]
        .into_iter()
        .flat_map(in_space)
        .collect()
    }

    /// A pointer to data at a slot, `offset` bytes from its low end. A mapping's entries need a key, so it has only its slot.
    fn at(&self, ty: Ty<'a>, space: &str, slot: Value, offset: Value) -> Value {
        if !ty.is_value_type() && !matches!(*ty.unwrapped(), TyKind::Mapping { .. }) {
            return json!({ "define": { "slot": slot }, "in": { "template": format!("{space}-{}", self.key(ty)) } });
        }
        let length = self.declarations.storage_bytes(ty);
        let start = offset
            .as_u64()
            .map_or(json!({ "~difference": [32 - length, offset] }), |offset| {
                (u64::from(32 - length) - offset).into()
            });
        json!({ "location": space, "slot": slot, "offset": start, "length": length })
    }

    /// The types of all variables, and the templates of those in storage.
    pub(super) fn tables(&self) -> (Table, Table) {
        let mut types = Table::new();
        let mut templates = Table::new();
        for local in self.locals.values() {
            self.add_type(local.ty, &mut types);
        }
        for variable in &self.declarations.variables {
            self.add_type(variable.ty, &mut types);
            match variable.kind {
                VariableKind::Storage => self.add_template(variable.ty, "storage", &mut templates),
                VariableKind::Transient => {
                    self.add_template(variable.ty, "transient", &mut templates)
                }
                VariableKind::Constant | VariableKind::Immutable | VariableKind::Code => {}
            }
        }
        (types, templates)
    }

    /// Gives a wrapped reference to it.
    fn add_type(&self, ty: Ty<'a>, types: &mut Table) -> Value {
        let key = self.key(ty);
        let declarations = self.declarations;
        let wrapper = json!({ "type": { "id": key } });
        if types.contains_key(&key) {
            return wrapper;
        }
        types.insert(key.clone(), Value::Null);
        let definition = |name: &str, span: Span| json!({ "name": name, "location": range(span, self.numbering) });
        let mut part = |ty: Ty<'a>| with_stack(|| self.add_type(ty, types));
        let entry = match *ty {
            TyKind::Bool => json!({ "kind": "bool" }),
            TyKind::Address { payable } => json!({ "kind": "address", "payable": payable }),
            TyKind::Int { signed, bits } => {
                json!({ "kind": if signed { "int" } else { "uint" }, "bits": bits })
            }
            TyKind::Fixed {
                signed,
                bits,
                decimals,
            } => {
                json!({ "kind": if signed { "fixed" } else { "ufixed" }, "bits": bits, "places": decimals })
            }
            TyKind::FixedBytes(size) => json!({ "kind": "bytes", "size": size }),
            TyKind::Bytes(_) => json!({ "kind": "bytes" }),
            TyKind::String(_) => json!({ "kind": "string" }),
            TyKind::Contract(id) => {
                let contract = &declarations.contracts[id];
                json!({ "kind": "contract", "payable": declarations.is_payable(id), "definition": definition(contract.name, contract.syntax.span) })
            }
            TyKind::Enum(id) => {
                let syntax = declarations.enums[id].syntax;
                let values: Vec<&str> = syntax
                    .variants
                    .iter()
                    .map(|member| member.name.text)
                    .collect();
                json!({ "kind": "enum", "values": values, "definition": definition(syntax.name.text, syntax.span) })
            }
            TyKind::UserValue(id) => {
                let declared = &declarations.value_types[id];
                json!({ "kind": "alias", "contains": part(declared.underlying()), "definition": definition(declared.syntax.name.text, declared.syntax.span) })
            }
            TyKind::Array {
                element,
                length: Some(length),
                ..
            } => {
                json!({ "kind": "array", "contains": part(element), "count": hex(length) })
            }
            TyKind::Array { element, .. } => json!({ "kind": "array", "contains": part(element) }),
            TyKind::Mapping { key, value } => {
                json!({ "kind": "mapping", "contains": { "key": part(key), "value": part(value) } })
            }
            TyKind::Wrapper { id, inner, .. } => {
                let syntax = declarations.value_types[id].syntax;
                json!({ "kind": "alias", "contains": part(inner), "definition": definition(syntax.name.text, syntax.span) })
            }
            TyKind::Pointer(_) => json!({ "kind": "uint", "bits": 256 }),
            TyKind::Struct(id, _) | TyKind::DataEnum(id) => {
                let declared = &declarations.structs[id];
                let field = |(syntax, &ty): (&ast::Variable, _)| json!({ "name": syntax.name_text(), "type": part(ty)["type"] });
                let fields: Vec<Value> = declared
                    .syntax
                    .fields
                    .iter()
                    .zip(declarations.fields(id))
                    .map(field)
                    .collect();
                json!({ "kind": "struct", "contains": fields, "definition": definition(declared.syntax.name.text, declared.syntax.span) })
            }
            TyKind::Function(function) => {
                let [parameters, returns] = [function.parameters, function.returns]
                    .map(|all| json!({ "type": { "kind": "tuple", "contains": all.iter().map(|&ty| part(ty)).collect::<Vec<_>>() } }));
                let reach = if function.kind == CallKind::External {
                    "external"
                } else {
                    "internal"
                };
                json!({ "kind": "function", reach: true, "contains": { "parameters": parameters, "returns": returns } })
            }
            _ => unreachable!("no variable has such a type"),
        };
        types.insert(key, entry);
        wrapper
    }

    fn add_template(&self, ty: Ty<'a>, space: &str, templates: &mut Table) {
        let key = format!("{space}-{}", self.key(ty));
        let declarations = self.declarations;
        if templates.contains_key(&key) {
            return;
        }
        templates.insert(key.clone(), Value::Null);
        let mut part = |name: &str, ty: Ty<'a>, slot: Value, offset: Value| {
            with_stack(|| self.add_template(ty, space, templates));
            let mut pointer = self.at(ty, space, slot, offset);
            pointer
                .as_object_mut()
                .filter(|it| it.contains_key("location"))
                .map(|region| region.insert("name".to_owned(), name.into()));
            pointer
        };
        let data = json!({ "~keccak256": [{ "~wordsized": "slot" }] });
        let length = json!({ "name": "length", "location": space, "slot": "slot" });
        let (expected, pointer): (&[&str], _) = match *ty.unwrapped() {
            TyKind::DataEnum(_) => (&["slot"], part("tag", Ty::UINT8, "slot".into(), 0.into())),
            TyKind::Mapping { key, value } => {
                let key = if key.is_value_type() {
                    json!({ "~wordsized": "key" })
                } else {
                    json!("key")
                };
                (
                    &["slot", "key"],
                    part(
                        "value",
                        value,
                        json!({ "~keccak256": [key, { "~wordsized": "slot" }] }),
                        0.into(),
                    ),
                )
            }
            TyKind::Struct(id, _) => {
                let declared = &declarations.structs[id];
                let field = |((syntax, &ty), position): ((&ast::Variable, _), &StoragePosition)| {
                    part(
                        syntax.name_text(),
                        ty,
                        json!({ "~sum": ["slot", hex(position.slot)] }),
                        position.offset.into(),
                    )
                };
                let fields = declared
                    .syntax
                    .fields
                    .iter()
                    .zip(declarations.fields(id))
                    .zip(declarations.field_positions(id));
                (
                    &["slot"],
                    json!({ "group": fields.map(field).collect::<Vec<_>>() }),
                )
            }
            TyKind::Array {
                element,
                length: count,
                ..
            } => {
                let bytes = declarations.storage_bytes(element);
                let start = count.map_or(data, |_| "slot".into());
                let slots = json!({ "~product": [{ "~quotient": ["index", 32 / bytes] }, hex(declarations.storage_slots(element))] });
                let item = part(
                    "item",
                    element,
                    json!({ "~sum": [start, slots] }),
                    json!({ "~product": [{ "~remainder": ["index", 32 / bytes] }, bytes] }),
                );
                let list = json!({ "list": { "count": count.map_or(json!({ "~read": "length" }), |count| hex(count).into()), "each": "index", "is": item } });
                (
                    &["slot"],
                    if count.is_some() {
                        list
                    } else {
                        json!({ "group": [length, list] })
                    },
                )
            }
            // The lowest bit says whether the data has slots of its own. The bits above it count bytes.
            TyKind::Bytes(_) | TyKind::String(_) => {
                let content = |slot: Value, doubled: Value| json!({ "name": "data", "location": space, "slot": slot, "length": { "~quotient": [doubled, 2] } });
                let word = json!({ "~read": "length" });
                let short = content("slot".into(), json!({ "~remainder": [word, 256] }));
                (
                    &["slot"],
                    json!({ "group": [length, { "if": { "~remainder": [word, 2] }, "then": content(data, word.clone()), "else": short }] }),
                )
            }
            _ => (
                &["slot", "offset"],
                part("value", ty, "slot".into(), "offset".into()),
            ),
        };
        templates.insert(key, json!({ "expect": expected, "for": pointer }));
    }
}
