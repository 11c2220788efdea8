//! The ABI's encoding, of values that are written in JSON.

use anyhow::{Context, Result, bail, ensure};
use ferrosol_chain::Address;
use ferrosol_target::U256;
use ferrosol_target::word::sign_extend;
use serde_json::Value;

use crate::Type;

/// Joins encoded values: the static ones in place, and the others behind their offsets.
pub(crate) fn sequence<'t>(parts: impl Iterator<Item = (&'t Type, Vec<u8>)>) -> Vec<u8> {
    let parts: Vec<(bool, Vec<u8>)> = parts
        .map(|(ty, bytes)| (ty.static_words().is_some(), bytes))
        .collect();
    let head_size: usize = parts
        .iter()
        .map(|(is_static, bytes)| if *is_static { bytes.len() } else { 32 })
        .sum();
    let mut head = Vec::new();
    let mut tail = Vec::new();
    for (is_static, bytes) in parts {
        if is_static {
            head.extend(bytes);
        } else {
            head.extend(word(head_size + tail.len()));
            tail.extend(bytes);
        }
    }
    [head, tail].concat()
}

pub(crate) fn byte_string(mut content: Vec<u8>) -> Vec<u8> {
    let length = content.len();
    content.resize(length.next_multiple_of(32), 0);
    [&word(length)[..], &content].concat()
}

pub(crate) fn word(number: usize) -> [u8; 32] {
    U256::from(number).to_be_bytes()
}

/// A number of any size is a string, in decimal or in hex.
pub fn number(value: &Value) -> Result<U256> {
    let text = value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned);
    let magnitude: U256 = text
        .trim_start_matches('-')
        .parse()
        .ok()
        .with_context(|| format!("{value} is not a whole number"))?;
    Ok(if text.starts_with('-') {
        magnitude.wrapping_neg()
    } else {
        magnitude
    })
}

/// Arrays and structs are lists. Text that starts with `0x` stands for bytes. `address` reads an address or its name.
pub fn arguments(
    types: &[Type],
    values: &[Value],
    address: &dyn Fn(&str) -> Result<Address>,
) -> Result<Vec<u8>> {
    ensure!(
        types.len() == values.len(),
        "{} values are needed, and {} are given",
        types.len(),
        values.len()
    );
    let parts = types
        .iter()
        .zip(values)
        .map(|(ty, value)| Ok((ty, encoded(ty, value, address)?)));
    Ok(sequence(parts.collect::<Result<Vec<_>>>()?.into_iter()))
}

fn encoded(ty: &Type, value: &Value, address: &dyn Fn(&str) -> Result<Address>) -> Result<Vec<u8>> {
    let bytes = |text: &str| {
        if text.starts_with("0x") {
            const_hex::decode(text)
        } else {
            Ok(text.into())
        }
    };
    let word: U256 = match (ty, value) {
        (&Type::Uint(bits), _) => Some(number(value)?)
            .filter(|word| word.bit_len() <= bits)
            .context("a number is out of range")?,
        (&Type::Int(bits), _) => Some(number(value)?)
            .filter(|&word| sign_extend(bits, word) == word)
            .context("a number is out of range")?,
        (Type::Bool, &Value::Bool(holds)) => U256::from(holds),
        (Type::Address, Value::String(text)) => address(text)?.into_word().into(),
        (&Type::Fixed(size), Value::String(text)) => {
            let content = Some(bytes(text)?)
                .filter(|it| it.len() <= size)
                .with_context(|| format!("{value} is too long"))?;
            U256::from_be_slice(&content) << (256 - 8 * content.len())
        }
        (Type::Bytes, Value::String(text)) => return Ok(byte_string(bytes(text)?)),
        (Type::Tuple(members), Value::Array(values)) => return arguments(members, values, address),
        (Type::Array(element, length), Value::Array(values))
            if length.is_none_or(|length| length == values.len()) =>
        {
            let count = length.map_or(word(values.len()).to_vec(), |_| Vec::new());
            return Ok([
                count,
                arguments(&vec![(**element).clone(); values.len()], values, address)?,
            ]
            .concat());
        }
        _ => bail!("{value} does not fit the type of its parameter"),
    };
    Ok(word.to_be_bytes_vec())
}
