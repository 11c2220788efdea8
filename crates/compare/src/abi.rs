//! A contract's functions, read from its ABI in JSON.

use ferrosol_target::keccak256;
use serde::Deserialize;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Uint(usize),
    Int(usize),
    Bool,
    Address,
    /// Of so many bytes.
    Fixed(usize),
    /// `string` too.
    Bytes,
    Array(Box<Type>, Option<usize>),
    Tuple(Vec<Type>),
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    /// Such as `transfer(address,uint256)`.
    pub signature: String,
    pub inputs: Vec<Type>,
    pub is_payable: bool,
    pub changes_state: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Interface {
    pub constructor: Function,
    pub functions: Vec<Function>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    r#type: String,
    #[serde(default)]
    name: String,
    #[serde(default)]
    inputs: Vec<Parameter>,
    #[serde(default)]
    state_mutability: String,
}

#[derive(Deserialize)]
struct Parameter {
    r#type: String,
    #[serde(default)]
    components: Vec<Parameter>,
}

impl Interface {
    /// A function is left out if it takes a type that the ABI has no coding for, as a library's may.
    pub fn from_json(abi: &serde_json::Value) -> serde_json::Result<Interface> {
        let mut interface = Interface::default();
        for entry in Vec::<Entry>::deserialize(abi)? {
            let Some(inputs) = types(&entry.inputs) else {
                continue;
            };
            let function = Function {
                signature: entry.name + &spelling(&entry.inputs),
                inputs,
                is_payable: entry.state_mutability == "payable",
                changes_state: !matches!(&*entry.state_mutability, "pure" | "view"),
            };
            match &*entry.r#type {
                "constructor" => interface.constructor = function,
                "function" => interface.functions.push(function),
                _ => {}
            }
        }
        Ok(interface)
    }
}

impl Function {
    pub fn selector(&self) -> [u8; 4] {
        *keccak256(&self.signature)
            .first_chunk()
            .expect("a hash has 32 bytes")
    }
}

fn spelling(parameters: &[Parameter]) -> String {
    let one = |parameter: &Parameter| match parameter.r#type.strip_prefix("tuple") {
        Some(suffix) => spelling(&parameter.components) + suffix,
        None => parameter.r#type.clone(),
    };
    format!(
        "({})",
        parameters.iter().map(one).collect::<Vec<_>>().join(",")
    )
}

fn types(parameters: &[Parameter]) -> Option<Vec<Type>> {
    parameters
        .iter()
        .map(|parameter| Type::named(&parameter.r#type, &parameter.components))
        .collect()
}

impl Type {
    fn named(name: &str, components: &[Parameter]) -> Option<Type> {
        if let Some((element, length)) = name
            .strip_suffix(']')
            .and_then(|name| name.rsplit_once('['))
        {
            return Some(Type::Array(
                Box::new(Type::named(element, components)?),
                length.parse().ok(),
            ));
        }
        let (family, size) = name.split_at(
            name.find(|c: char| c.is_ascii_digit())
                .unwrap_or(name.len()),
        );
        Some(match (family, size.parse().ok()) {
            ("uint", Some(bits @ 8..=256)) => Type::Uint(bits),
            ("int", Some(bits @ 8..=256)) => Type::Int(bits),
            ("bytes", Some(bytes @ 1..=32)) => Type::Fixed(bytes),
            ("bytes" | "string", None) => Type::Bytes,
            ("bool", _) => Type::Bool,
            ("address", _) => Type::Address,
            ("function", _) => Type::Fixed(24),
            ("tuple", _) => Type::Tuple(types(components)?),
            _ => return None,
        })
    }

    /// The words of its encoding, if that is always the same number.
    pub fn static_words(&self) -> Option<usize> {
        match self {
            Type::Bytes => None,
            Type::Array(element, length) => {
                Some(element.static_words()?.saturating_mul((*length)?))
            }
            Type::Tuple(members) => members.iter().map(Type::static_words).sum(),
            _ => Some(1),
        }
    }
}
