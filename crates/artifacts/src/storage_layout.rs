//! The outputs `storageLayout` and `transientStorageLayout`: where each state variable is, and a
//! table of the types that they use.

use ferrosol_sema::hir::{ContractId, Declarations, StoragePosition, StructId, VariableKind};
use ferrosol_sema::ty::{Ty, TyKind};
use ferrosol_source::with_stack;
use ferrosol_syntax::ast;
use ferrosol_target::U256;
use serde_json::{Map, Value, json};

use crate::{Json, Numbering};

/// The layout of a contract's variables of one `kind`, which is storage or transient.
pub fn storage_layout(
    declarations: &Declarations,
    id: ContractId,
    kind: VariableKind,
    numbering: &Numbering,
) -> Json {
    let mut builder = LayoutBuilder {
        declarations,
        numbering,
        contract: declarations.qualified_name(id),
        types: Map::new(),
    };
    let mut storage = Vec::new();
    for (variable, position) in declarations.state_layout(id, kind) {
        let variable = &declarations.variables[variable];
        storage.push(builder.describe_variable(variable.syntax, variable.ty, position));
    }
    // solc writes `null` for an empty table.
    let types = (!builder.types.is_empty()).then_some(builder.types);
    crate::json(&json!({ "storage": storage, "types": types }))
}

struct LayoutBuilder<'l, 'a> {
    declarations: &'l Declarations<'a>,
    numbering: &'l Numbering,
    /// The qualified name of the contract, which every variable and field repeats.
    contract: String,
    types: Map<String, Value>,
}

impl<'a> LayoutBuilder<'_, 'a> {
    /// Describes a state variable or a field of a struct.
    fn describe_variable(
        &mut self,
        syntax: &ast::Variable,
        ty: Ty<'a>,
        position: StoragePosition,
    ) -> Value {
        json!({
            "astId": self.numbering.node_id(syntax.span.file, syntax.id),
            "contract": self.contract.clone(),
            "label": syntax.name_text(),
            "offset": position.offset,
            "slot": position.slot.to_string(),
            "type": self.add_type(ty),
        })
    }

    /// Adds a type to the table unless it is there already, and returns its key.
    fn add_type(&mut self, ty: Ty<'a>) -> String {
        let node_id = |file, node| self.numbering.node_id(file, node);
        let key = with_stack(|| self.declarations.rich_identifier(ty, &node_id));
        if !self.types.contains_key(&key) {
            // The placeholder ends the recursion for a type that contains itself.
            self.types.insert(key.clone(), Value::Null);
            let entry = with_stack(|| self.describe_type(ty));
            self.types.insert(key.clone(), entry);
        }
        key
    }

    fn describe_type(&mut self, ty: Ty<'a>) -> Value {
        let declarations = self.declarations;
        let mut entry = match *ty.unwrapped() {
            TyKind::Struct(id, _) => {
                json!({ "encoding": "inplace", "members": self.describe_fields(id) })
            }
            TyKind::DataEnum(id) => {
                // The variants of an enum overlap. Each starts with the tag, which is listed once.
                let mut members = Vec::new();
                for (index, variant) in declarations.variants(id).enumerate() {
                    let repeated_tags = usize::from(index > 0);
                    members.extend(self.describe_fields(variant).drain(repeated_tags..));
                }
                json!({ "encoding": "inplace", "members": members })
            }
            TyKind::Mapping { key, value } => json!({
                "encoding": "mapping",
                "key": self.add_type(key),
                "value": self.add_type(value),
            }),
            TyKind::Array {
                element, length, ..
            } => {
                let encoding = if length.is_some() {
                    "inplace"
                } else {
                    "dynamic_array"
                };
                json!({ "encoding": encoding, "base": self.add_type(element) })
            }
            _ if ty.unwrapped().is_byte_string() => json!({ "encoding": "bytes" }),
            _ => json!({ "encoding": "inplace" }),
        };

        let bytes_per_slot = U256::from(declarations.storage_bytes(ty));
        let size = declarations.storage_slots(ty).wrapping_mul(bytes_per_slot);
        entry["label"] = declarations.type_string(ty, false).into();
        entry["numberOfBytes"] = size.to_string().into();
        entry
    }

    fn describe_fields(&mut self, id: StructId) -> Vec<Value> {
        let declarations = self.declarations;
        let fields = declarations.structs[id]
            .syntax
            .fields
            .iter()
            .zip(declarations.fields(id));
        fields
            .zip(declarations.field_positions(id))
            .map(|((syntax, &ty), &position)| self.describe_variable(syntax, ty, position))
            .collect()
    }
}
