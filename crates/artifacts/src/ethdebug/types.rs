//! The table of types. Each is described once, and refers to its component types by key.

use ferrosol_sema::hir::StructId;
use ferrosol_sema::ty::{CallKind, Ty, TyKind};
use ferrosol_source::{Span, with_stack};
use ferrosol_syntax::ast;
use serde_json::{Map, Value, json};

use super::{Naming, SourceRangeJson, hex};

pub(super) struct TypeTable<'s, 'a> {
    naming: Naming<'s, 'a>,
    entries: Map<String, Value>,
}

impl<'s, 'a> TypeTable<'s, 'a> {
    /// Describes `types` and all the types that they contain.
    pub(super) fn build(
        naming: Naming<'s, 'a>,
        types: impl Iterator<Item = Ty<'a>>,
    ) -> Map<String, Value> {
        let mut table = TypeTable {
            naming,
            entries: Map::new(),
        };
        for ty in types {
            table.add(ty);
        }
        table.entries
    }

    /// Adds a type unless it is there already, and returns a reference to it.
    fn add(&mut self, ty: Ty<'a>) -> Value {
        let key = self.naming.type_key(ty);
        let reference = json!({ "type": { "id": key } });
        if !self.entries.contains_key(&key) {
            // The placeholder ends the recursion for a type that contains itself.
            self.entries.insert(key.clone(), Value::Null);
            let entry = with_stack(|| self.describe(ty));
            self.entries.insert(key, entry);
        }
        reference
    }

    fn describe(&mut self, ty: Ty<'a>) -> Value {
        let declarations = self.naming.declarations;
        match *ty {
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
                let kind = if signed { "fixed" } else { "ufixed" };
                json!({ "kind": kind, "bits": bits, "places": decimals })
            }
            TyKind::FixedBytes(size) => json!({ "kind": "bytes", "size": size }),
            TyKind::Bytes(_) => json!({ "kind": "bytes" }),
            TyKind::String(_) => json!({ "kind": "string" }),
            TyKind::Pointer(_) => json!({ "kind": "uint", "bits": 256 }),
            TyKind::Contract(id) => {
                let contract = &declarations.contracts[id];
                json!({
                    "kind": "contract",
                    "payable": declarations.is_payable(id),
                    "definition": self.definition(contract.name, contract.syntax.span),
                })
            }
            TyKind::Enum(id) => {
                let syntax = declarations.enums[id].syntax;
                let values: Vec<&str> = syntax
                    .variants
                    .iter()
                    .map(|variant| variant.name.text)
                    .collect();
                let definition = self.definition(syntax.name.text, syntax.span);
                json!({ "kind": "enum", "values": values, "definition": definition })
            }
            TyKind::UserValue(id) => {
                let declared = &declarations.value_types[id];
                self.describe_alias(declared.syntax, declared.underlying())
            }
            TyKind::Wrapper { id, inner, .. } => {
                self.describe_alias(declarations.value_types[id].syntax, inner)
            }
            TyKind::Array {
                element, length, ..
            } => {
                let mut entry = json!({ "kind": "array", "contains": self.add(element) });
                if let Some(length) = length {
                    entry["count"] = hex(length).into();
                }
                entry
            }
            TyKind::Mapping { key, value } => {
                let contains = json!({ "key": self.add(key), "value": self.add(value) });
                json!({ "kind": "mapping", "contains": contains })
            }
            TyKind::Struct(id, _) | TyKind::DataEnum(id) => self.describe_struct(id),
            TyKind::Function(function) => {
                let contains = json!({
                    "parameters": self.describe_tuple(function.parameters),
                    "returns": self.describe_tuple(function.returns),
                });
                let visibility = if function.kind == CallKind::External {
                    "external"
                } else {
                    "internal"
                };
                json!({ "kind": "function", visibility: true, "contains": contains })
            }
            _ => unreachable!("no variable has such a type"),
        }
    }

    fn describe_alias(&mut self, syntax: &ast::ValueType, underlying: Ty<'a>) -> Value {
        let definition = self.definition(syntax.name.text, syntax.span);
        json!({ "kind": "alias", "contains": self.add(underlying), "definition": definition })
    }

    fn describe_struct(&mut self, id: StructId) -> Value {
        let declarations = self.naming.declarations;
        let syntax = &declarations.structs[id].syntax;
        let mut fields = Vec::new();
        for (field, &ty) in syntax.fields.iter().zip(declarations.fields(id)) {
            fields.push(json!({ "name": field.name_text(), "type": self.add(ty)["type"] }));
        }
        let definition = self.definition(syntax.name.text, syntax.span);
        json!({ "kind": "struct", "contains": fields, "definition": definition })
    }

    /// A tuple has no key, so it is described where it is used.
    fn describe_tuple(&mut self, types: &[Ty<'a>]) -> Value {
        let components: Vec<Value> = types.iter().map(|&ty| self.add(ty)).collect();
        json!({ "type": { "kind": "tuple", "contains": components } })
    }

    fn definition(&self, name: &str, span: Span) -> Value {
        json!({ "name": name, "location": SourceRangeJson::new(span, self.naming.numbering) })
    }
}
