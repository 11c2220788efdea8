//! Pointers to data in storage and in transient storage.
//!
//! A pointer is an expression that a debugger evaluates to find regions of bytes. Each type has a
//! *template*: a pointer with free variables. All templates expect `slot`. That of a value type
//! also expects `offset`, in bytes from the low end of the slot, and that of a mapping `key`.

use ferrosol_sema::hir::{StructId, VariableKind};
use ferrosol_sema::ty::{Ty, TyKind};
use ferrosol_source::with_stack;
use ferrosol_target::U256;
use serde_json::{Map, Value, json};

use super::{Naming, hex};

const SLOT_BYTES: u64 = 32;

/// A pointer to data of type `ty` that starts in `slot`, `offset` bytes from its low end. Both are
/// expressions. A mapping's entries cannot be found without a key, so its pointer is just its slot.
pub(super) fn slot_pointer<'a>(
    naming: Naming<'_, 'a>,
    ty: Ty<'a>,
    location: &str,
    slot: Value,
    offset: Value,
) -> Value {
    if !ty.is_value_type() && !matches!(*ty.unwrapped(), TyKind::Mapping { .. }) {
        let template = template_key(naming, ty, location);
        return json!({ "define": { "slot": slot }, "in": { "template": template } });
    }
    // A region's offset counts from the high end of the slot.
    let length = u64::from(naming.declarations.storage_bytes(ty));
    let start = match offset.as_u64() {
        Some(offset) => json!(SLOT_BYTES - length - offset),
        None => json!({ "~difference": [SLOT_BYTES - length, offset] }),
    };
    json!({ "location": location, "slot": slot, "offset": start, "length": length })
}

fn template_key<'a>(naming: Naming<'_, 'a>, ty: Ty<'a>, location: &str) -> String {
    format!("{location}-{}", naming.type_key(ty))
}

/// The slot where the data of a dynamic array or of a long byte string starts.
fn hashed_slot() -> Value {
    json!({ "~keccak256": [{ "~wordsized": "slot" }] })
}

/// The templates for one location.
pub(super) struct TemplateTable<'s, 'a> {
    naming: Naming<'s, 'a>,
    location: &'static str,
    entries: Map<String, Value>,
}

impl<'s, 'a> TemplateTable<'s, 'a> {
    /// Makes the templates for all variables of one kind, and for all their parts.
    pub(super) fn build(
        naming: Naming<'s, 'a>,
        kind: VariableKind,
        location: &'static str,
    ) -> Map<String, Value> {
        let mut table = TemplateTable {
            naming,
            location,
            entries: Map::new(),
        };
        for variable in &naming.declarations.variables {
            if variable.kind == kind {
                table.add(variable.ty);
            }
        }
        table.entries
    }

    fn add(&mut self, ty: Ty<'a>) {
        let key = template_key(self.naming, ty, self.location);
        if !self.entries.contains_key(&key) {
            // The placeholder ends the recursion for a type that contains itself.
            self.entries.insert(key.clone(), Value::Null);
            let template = with_stack(|| self.template(ty));
            self.entries.insert(key, template);
        }
    }

    fn template(&mut self, ty: Ty<'a>) -> Value {
        let mut expected = vec!["slot"];
        let pointer = match *ty.unwrapped() {
            // Of an enum whose variants have fields, only the tag is described.
            TyKind::DataEnum(_) => self.part("tag", Ty::UINT8, json!("slot"), json!(0)),
            TyKind::Mapping { key, value } => {
                expected.push("key");
                self.mapping_entry(key, value)
            }
            TyKind::Struct(id, _) => self.struct_fields(id),
            TyKind::Array {
                element, length, ..
            } => self.array_items(element, length),
            TyKind::Bytes(_) | TyKind::String(_) => self.byte_string(),
            _ => {
                expected.push("offset");
                self.part("value", ty, json!("slot"), json!("offset"))
            }
        };
        json!({ "expect": expected, "for": pointer })
    }

    /// Points to one part of a value, and adds the template of that part's type. Only a region can
    /// have a name, so a part that refers to a template has none.
    fn part(&mut self, name: &str, ty: Ty<'a>, slot: Value, offset: Value) -> Value {
        self.add(ty);
        let mut pointer = slot_pointer(self.naming, ty, self.location, slot, offset);
        if pointer.get("location").is_some() {
            pointer["name"] = name.into();
        }
        pointer
    }

    fn mapping_entry(&mut self, key: Ty<'a>, value: Ty<'a>) -> Value {
        // A string is hashed without padding.
        let hashed_key = if key.is_value_type() {
            json!({ "~wordsized": "key" })
        } else {
            json!("key")
        };
        let slot = json!({ "~keccak256": [hashed_key, { "~wordsized": "slot" }] });
        self.part("value", value, slot, json!(0))
    }

    fn struct_fields(&mut self, id: StructId) -> Value {
        let declarations = self.naming.declarations;
        let fields = declarations.structs[id]
            .syntax
            .fields
            .iter()
            .zip(declarations.fields(id));
        let mut group = Vec::new();
        for ((field, &ty), position) in fields.zip(declarations.field_positions(id)) {
            let slot = json!({ "~sum": ["slot", hex(position.slot)] });
            group.push(self.part(field.name_text(), ty, slot, position.offset.into()));
        }
        json!({ "group": group })
    }

    /// Either several items share a slot, or each has whole slots. One formula covers both cases.
    fn array_items(&mut self, element: Ty<'a>, fixed_length: Option<U256>) -> Value {
        let declarations = self.naming.declarations;
        let item_bytes = u64::from(declarations.storage_bytes(element));
        let item_slots = hex(declarations.storage_slots(element));
        let per_slot = SLOT_BYTES / item_bytes;
        let first_slot = match fixed_length {
            Some(_) => json!("slot"),
            None => hashed_slot(),
        };
        let distance = json!({ "~product": [{ "~quotient": ["index", per_slot] }, item_slots] });
        let slot = json!({ "~sum": [first_slot, distance] });
        let offset = json!({ "~product": [{ "~remainder": ["index", per_slot] }, item_bytes] });
        let item = self.part("item", element, slot, offset);

        let list =
            |count: Value| json!({ "list": { "count": count, "each": "index", "is": item } });
        match fixed_length {
            Some(length) => list(hex(length).into()),
            None => json!({ "group": [self.length_word(), list(json!({ "~read": "length" }))] }),
        }
    }

    /// The lowest bit of the length word says whether the data has slots of its own. If it has, the
    /// other bits count its bytes. If not, the rest of the lowest byte does.
    fn byte_string(&self) -> Value {
        let data = |slot: Value, doubled_length: &Value| {
            let length = json!({ "~quotient": [doubled_length, 2] });
            json!({ "name": "data", "location": self.location, "slot": slot, "length": length })
        };
        let word = json!({ "~read": "length" });
        let long = data(hashed_slot(), &word);
        let short = data(json!("slot"), &json!({ "~remainder": [word, 256] }));
        let either = json!({ "if": { "~remainder": [word, 2] }, "then": long, "else": short });
        json!({ "group": [self.length_word(), either] })
    }

    fn length_word(&self) -> Value {
        json!({ "name": "length", "location": self.location, "slot": "slot" })
    }
}
