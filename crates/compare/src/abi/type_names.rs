//! Finds the encoding of a type from its name.
//!
//! The signature of a library's function names structs, enums and contracts, where that of a
//! contract spells them out. What such a name stands for comes from the `internalType` fields of
//! the ABI, and from the syntax trees if the compiler's answer has them.

use std::collections::BTreeMap;

use alloy_dyn_abi::DynSolType;
use serde::Deserialize;
use serde_json::Value;

/// A type that nests deeper than this is taken to be recursive, and so to have no encoding.
const MAX_NESTING: usize = 32;

/// A parameter, a result or a member of a struct, as the ABI describes it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct AbiParameter {
    r#type: String,
    #[serde(default)]
    internal_type: String,
    #[serde(default)]
    components: Vec<AbiParameter>,
}

/// What each user-defined type stands for, as the name of another type.
#[derive(Clone, Debug, Default)]
pub(crate) struct TypeNames {
    definitions: BTreeMap<String, String>,
}

impl AbiParameter {
    /// The type as a contract's signature spells it, such as `(uint8,address)[]`.
    pub(super) fn standard_name(&self) -> String {
        match self.r#type.strip_prefix("tuple") {
            Some(dimensions) => {
                let members: Vec<String> =
                    self.components.iter().map(Self::standard_name).collect();
                format!("({}){dimensions}", members.join(","))
            }
            None => self.r#type.clone(),
        }
    }

    /// The type as a library's signature spells it, such as `Market.Order[]`.
    pub(super) fn library_name(&self) -> String {
        match self.internal_type.strip_prefix("struct ") {
            Some(name) => name.to_owned(),
            None => self.standard_name(),
        }
    }
}

impl TypeNames {
    /// Collects the types that the syntax trees of a Standard JSON answer define.
    pub(crate) fn add_syntax_trees(&mut self, output: &Value) {
        for source in output["sources"]
            .as_object()
            .into_iter()
            .flat_map(|map| map.values())
        {
            self.add_definitions(&source["ast"]);
        }
    }

    fn add_definitions(&mut self, parent: &Value) {
        let type_of = |node: &Value| {
            let description = node["typeDescriptions"]["typeString"].as_str();
            description.unwrap_or_default().to_owned()
        };
        for node in parent["nodes"].as_array().into_iter().flatten() {
            let definition = match node["nodeType"].as_str() {
                Some("ContractDefinition") => "address".to_owned(),
                Some("EnumDefinition") => "uint8".to_owned(),
                Some("UserDefinedValueTypeDefinition") => type_of(&node["underlyingType"]),
                Some("StructDefinition") => {
                    let members = node["members"].as_array().into_iter().flatten();
                    format!("({})", members.map(type_of).collect::<Vec<_>>().join(","))
                }
                _ => continue,
            };
            if let Some(name) = node["canonicalName"].as_str().or(node["name"].as_str()) {
                self.definitions.insert(name.to_owned(), definition);
            }
            self.add_definitions(node);
        }
    }

    pub(super) fn add_parameters(&mut self, parameters: &[AbiParameter]) {
        for parameter in parameters {
            self.add_parameters(&parameter.components);
            let Some((keyword, name)) = parameter.internal_type.split_once(' ') else {
                continue;
            };
            let definition = match keyword {
                "contract" => "address".to_owned(),
                "enum" => "uint8".to_owned(),
                "struct" => {
                    let mut spelling = parameter.standard_name();
                    spelling.truncate(spelling.rfind(')').map_or(0, |last| last + 1));
                    spelling
                }
                _ => continue,
            };
            let name = name.split('[').next().unwrap_or(name);
            self.definitions.insert(name.to_owned(), definition);
        }
    }

    /// Returns `None` if the name is not known.
    pub(super) fn resolve(&self, name: &str) -> Option<DynSolType> {
        self.resolve_nested(name, 0)
    }

    fn resolve_nested(&self, name: &str, depth: usize) -> Option<DynSolType> {
        if depth > MAX_NESTING {
            return None;
        }
        let resolve = |inner: &str| self.resolve_nested(inner, depth + 1);

        // A pointer into storage is passed as the number of its slot.
        if name.ends_with(" storage") {
            return Some(DynSolType::Uint(256));
        }
        if let Some((element, length)) = name
            .strip_suffix(']')
            .and_then(|rest| rest.rsplit_once('['))
        {
            let element = Box::new(resolve(element)?);
            return Some(match length {
                "" => DynSolType::Array(element),
                _ => DynSolType::FixedArray(element, length.parse().ok()?),
            });
        }
        if let Some(list) = name
            .strip_prefix('(')
            .and_then(|rest| rest.strip_suffix(')'))
        {
            return split_list(list)
                .map(resolve)
                .collect::<Option<_>>()
                .map(DynSolType::Tuple);
        }
        match name.split_once(' ') {
            Some(("address" | "contract", _)) => Some(DynSolType::Address),
            Some(("function", _)) => Some(DynSolType::Function),
            Some(("enum" | "struct", name)) => resolve(name),
            _ => match self.definitions.get(name) {
                Some(definition) => resolve(definition),
                None => DynSolType::parse(name).ok(),
            },
        }
    }
}

/// Splits a list of types at the commas that are outside all parentheses.
pub(super) fn split_list(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    list.split_terminator(move |letter| {
        match letter {
            '(' => depth += 1,
            ')' => depth -= 1,
            _ => {}
        }
        letter == ',' && depth == 0
    })
}
