//! `storageLayout` and `transientStorageLayout`.

use ferrosol_sema::hir::{
    ContractId, Declarations, StoragePosition, StructId, VariableId, VariableKind,
};
use ferrosol_sema::ty::{Ty, TyKind};
use ferrosol_source::with_stack;
use ferrosol_syntax::ast;
use ferrosol_target::U256;
use serde_json::{Map, Value, json};

use crate::{Json, Numbering};

pub fn storage_layout(
    declarations: &Declarations,
    id: ContractId,
    kind: VariableKind,
    numbering: &Numbering,
) -> Json {
    let mut layout = Layout {
        declarations,
        numbering,
        contract: declarations.qualified_name(id),
        types: Map::new(),
    };
    let entry = |(id, position): (VariableId, _)| {
        layout.variable(
            declarations.variables[id].syntax,
            declarations.variables[id].ty,
            position,
        )
    };
    let storage: Vec<Value> = declarations
        .state_layout(id, kind)
        .into_iter()
        .map(entry)
        .collect();
    crate::json(
        &json!({ "storage": storage, "types": (!layout.types.is_empty()).then_some(layout.types) }),
    )
}

struct Layout<'l, 'a> {
    declarations: &'l Declarations<'a>,
    numbering: &'l Numbering,
    contract: String,
    types: Map<String, Value>,
}

impl<'a> Layout<'_, 'a> {
    fn variable(&mut self, syntax: &ast::Variable, ty: Ty<'a>, position: StoragePosition) -> Value {
        json!({
            "astId": self.numbering.node(syntax.span.file, syntax.id),
            "contract": self.contract.clone(),
            "label": syntax.name_text(),
            "offset": position.offset,
            "slot": position.slot.to_string(),
            "type": self.describe(ty),
        })
    }

    /// Adds a type to the table, and gives its key.
    fn describe(&mut self, ty: Ty<'a>) -> String {
        with_stack(|| self.describe_by_kind(ty))
    }

    fn describe_by_kind(&mut self, ty: Ty<'a>) -> String {
        let declarations = self.declarations;
        let key = declarations.rich_identifier(ty, &|file, node| self.numbering.node(file, node));
        if self.types.contains_key(&key) {
            return key;
        }
        self.types.insert(key.clone(), Value::Null);
        let mut members = |id: StructId| -> Vec<Value> {
            let fields = declarations.structs[id]
                .syntax
                .fields
                .iter()
                .zip(declarations.fields(id))
                .zip(declarations.field_positions(id));
            fields
                .map(|((syntax, &ty), &position)| self.variable(syntax, ty, position))
                .collect()
        };
        let mut entry = match *ty.unwrapped() {
            TyKind::Struct(id, _) => json!({ "encoding": "inplace", "members": members(id) }),
            // The fields of different variants overlap.
            TyKind::DataEnum(id) => {
                let all: Vec<Value> = declarations
                    .variants(id)
                    .enumerate()
                    .flat_map(|(tag, variant)| members(variant).split_off(tag.min(1)))
                    .collect();
                json!({ "encoding": "inplace", "members": all })
            }
            TyKind::Mapping { key, value } => {
                json!({ "encoding": "mapping", "key": self.describe(key), "value": self.describe(value) })
            }
            TyKind::Array {
                element, length, ..
            } => {
                json!({ "encoding": length.map_or("dynamic_array", |_| "inplace"), "base": self.describe(element) })
            }
            _ => {
                json!({ "encoding": if ty.unwrapped().is_byte_string() { "bytes" } else { "inplace" } })
            }
        };
        entry["label"] = declarations.type_string(ty, false).into();
        entry["numberOfBytes"] = declarations
            .storage_slots(ty)
            .wrapping_mul(U256::from(declarations.storage_bytes(ty)))
            .to_string()
            .into();
        self.types.insert(key.clone(), entry);
        key
    }
}
