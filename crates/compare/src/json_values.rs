//! Reads the arguments of a call from JSON, as `calls.json` writes them, and encodes them.
//!
//! Arrays and structs are lists. A number may be a string, in decimal or in hexadecimal, because
//! JSON's own numbers lose digits. Text that starts with `0x` stands for bytes.

use alloy_dyn_abi::{DynSolType, DynSolValue};
use anyhow::{Context, Result, bail, ensure};
use ferrosol_chain::Address;
use ferrosol_target::U256;
use ferrosol_target::word::sign_extend;
use serde_json::Value;

use crate::generator::{FUNCTION_BYTES, word_value};

/// Turns an address, or a name that stands for one, into that address.
pub type AddressResolver<'a> = &'a dyn Fn(&str) -> Result<Address>;

/// Reads a whole number. A negative one is returned in two's complement.
pub fn number(value: &Value) -> Result<U256> {
    let text = match value {
        Value::String(text) => text.clone(),
        _ => value.to_string(),
    };
    let Ok(magnitude) = text.trim_start_matches('-').parse::<U256>() else {
        bail!("{value} is not a whole number");
    };
    if text.starts_with('-') {
        Ok(magnitude.wrapping_neg())
    } else {
        Ok(magnitude)
    }
}

/// Encodes `values` as the arguments of a function that takes `types`.
pub fn encode_arguments(
    types: &[DynSolType],
    values: &[Value],
    resolve: AddressResolver,
) -> Result<Vec<u8>> {
    Ok(read_tuple(types, values, resolve)?.abi_encode_params())
}

fn read_tuple(
    types: &[DynSolType],
    values: &[Value],
    resolve: AddressResolver,
) -> Result<DynSolValue> {
    ensure!(
        types.len() == values.len(),
        "{} values are needed, and {} are given",
        types.len(),
        values.len()
    );
    let members = types.iter().zip(values);
    let members = members.map(|(ty, value)| read(ty, value, resolve));
    Ok(DynSolValue::Tuple(members.collect::<Result<_>>()?))
}

fn read(ty: &DynSolType, value: &Value, resolve: AddressResolver) -> Result<DynSolValue> {
    let elements = |element: &DynSolType, values: &[Value]| -> Result<Vec<DynSolValue>> {
        values
            .iter()
            .map(|value| read(element, value, resolve))
            .collect()
    };
    Ok(match (ty, value) {
        (&DynSolType::Uint(bits), _) => {
            let word = number(value)?;
            ensure!(word.bit_len() <= bits, "a number is out of range");
            word_value(word)
        }
        (&DynSolType::Int(bits), _) => {
            let word = number(value)?;
            ensure!(sign_extend(bits, word) == word, "a number is out of range");
            word_value(word)
        }
        (DynSolType::Bool, &Value::Bool(truth)) => DynSolValue::Bool(truth),
        (DynSolType::Address, Value::String(text)) => DynSolValue::Address(resolve(text)?),
        (&DynSolType::FixedBytes(size), Value::String(text)) => fixed_bytes(text, size)?,
        (DynSolType::Function, Value::String(text)) => fixed_bytes(text, FUNCTION_BYTES)?,
        (DynSolType::Bytes | DynSolType::String, Value::String(text)) => {
            DynSolValue::Bytes(bytes(text)?)
        }
        (DynSolType::Tuple(members), Value::Array(values)) => read_tuple(members, values, resolve)?,
        (DynSolType::Array(element), Value::Array(values)) => {
            DynSolValue::Array(elements(element, values)?)
        }
        (DynSolType::FixedArray(element, length), Value::Array(values))
            if *length == values.len() =>
        {
            DynSolValue::FixedArray(elements(element, values)?)
        }
        _ => bail!("{value} does not fit the type of its parameter"),
    })
}

fn bytes(text: &str) -> Result<Vec<u8>> {
    if text.starts_with("0x") {
        const_hex::decode(text).with_context(|| format!("\"{text}\" is not hexadecimal"))
    } else {
        Ok(text.into())
    }
}

/// Text that is shorter than `size` is padded with zeros on the right, as Solidity pads a literal.
fn fixed_bytes(text: &str, size: usize) -> Result<DynSolValue> {
    let content = bytes(text)?;
    ensure!(content.len() <= size, "{} is too long", Value::from(text));
    Ok(word_value(
        U256::from_be_slice(&content) << (256 - 8 * content.len()),
    ))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn words(types: &str, values: Value) -> Result<Vec<U256>> {
        let DynSolType::Tuple(types) = types.parse()? else {
            unreachable!()
        };
        let resolve = |_: &str| Ok(Address::with_last_byte(9));
        let encoded = encode_arguments(&types, values.as_array().unwrap(), &resolve)?;
        Ok(encoded.chunks(32).map(U256::from_be_slice).collect())
    }

    #[test]
    fn values_are_encoded_by_their_types() {
        let values = json!([-1, "alice", "0xab", [7], "hi"]);
        let found = words("(int8,address,bytes2,uint8[],string)", values).unwrap();
        let small = U256::from::<u32>;
        let head = [
            U256::MAX,
            small(9),
            small(0xab) << 248,
            small(160),
            small(224),
        ];
        let tail = [small(1), small(7), small(2), small(0x6869) << 240];
        assert_eq!(found, [&head[..], &tail].concat());
    }

    #[test]
    fn a_value_that_does_not_fit_is_an_error() {
        assert!(words("(uint8,)", json!([256])).is_err());
        assert!(words("(int8,)", json!([128])).is_err());
        assert!(words("(bytes1,)", json!(["ab"])).is_err());
        assert!(words("(bool[2],)", json!([[true]])).is_err());
        assert!(words("(bool,bool)", json!([true])).is_err());
    }
}
