//! Decodes the values that a deployment has supplied, and writes them as Solidity would.

use alloy_dyn_abi::{DynSolType, DynSolValue};
use alloy_json_abi::Param;
use ferrosol::Address;
use serde::Serialize;

/// An immutable, a library or an argument, with its value.
#[derive(Debug, Serialize)]
pub struct NamedValue {
    /// The name in the source. An argument without a name has its position, from 0.
    pub name: String,
    /// The value as a Solidity literal.
    pub value: String,
}

/// Writes a word as a value of an elementary type.
pub(crate) fn word_literal(ty: &DynSolType, word: &[u8]) -> Option<String> {
    Some(literal(&ty.abi_decode(word).ok()?))
}

/// Names the address of a library.
pub(crate) fn library(name: &str, address: Address) -> NamedValue {
    NamedValue {
        name: name.to_owned(),
        value: literal(&DynSolValue::Address(address.0.into())),
    }
}

/// Decodes the arguments of a constructor. Returns `None` unless `data` is exactly what the ABI's
/// encoder gives for them, so that no byte goes unreported.
pub(crate) fn arguments(parameters: &[Param], data: &[u8]) -> Option<Vec<NamedValue>> {
    let types: Vec<_> = parameters.iter().map(Param::selector_type).collect();
    let tuple = format!("({})", types.join(","));
    let decode = |tuple: &str| DynSolType::parse(tuple).ok()?.abi_decode_params(data).ok();
    // The decoder replaces what is not UTF-8 in a string, so the encoding is checked as bytes.
    if decode(&tuple.replace("string", "bytes"))?.abi_encode_params() != data {
        return None;
    }

    let values = decode(&tuple)?;
    let mut arguments = Vec::new();
    for (index, (parameter, value)) in parameters.iter().zip(values.as_tuple()?).enumerate() {
        let name = match parameter.name.as_str() {
            "" => index.to_string(),
            name => name.to_owned(),
        };
        let value = literal(value);
        arguments.push(NamedValue { name, value });
    }
    Some(arguments)
}

fn literal(value: &DynSolValue) -> String {
    let list = |items: &[DynSolValue]| items.iter().map(literal).collect::<Vec<_>>().join(", ");
    match value {
        DynSolValue::Bool(flag) => flag.to_string(),
        DynSolValue::Int(number, _) => number.to_string(),
        DynSolValue::Uint(number, _) => number.to_string(),
        DynSolValue::Address(address) => address.to_string(),
        DynSolValue::String(text) => format!("{text:?}"),
        DynSolValue::Array(items) | DynSolValue::FixedArray(items) => format!("[{}]", list(items)),
        DynSolValue::Tuple(items) => format!("({})", list(items)),
        bytes => const_hex::encode_prefixed(bytes.abi_encode_packed()),
    }
}
