//! Reads an argument such as `orders[].data.length` from the calldata, by the ABI.

use ferrosol_target::U256;
use serde_json::{Value, json};

use crate::{Interface, Type};

/// The parameters of one function.
pub(super) struct Parameters<'a> {
    /// As in the ABI, for their names.
    described: &'a Value,
    types: Vec<Type>,
}

/// Offsets wrap around and reads past the end give zeros, as on the EVM.
struct Calldata<'a>(&'a [u8]);

impl<'a> Parameters<'a> {
    pub(super) fn find(abi: &'a Value, signature: &str) -> Option<Parameters<'a>> {
        let name = signature.split('(').next()?;
        abi.as_array()?
            .iter()
            .filter(|entry| entry["name"] == name)
            .find_map(|entry| {
                let function = Interface::from_json(&json!([entry]))
                    .ok()?
                    .functions
                    .pop()?;
                (function.signature == signature).then(|| Parameters {
                    described: &entry["inputs"],
                    types: function.inputs,
                })
            })
    }

    /// The largest value that the path leads to, unless there is no such path.
    pub(super) fn value(&self, calldata: &[u8], path: &str) -> Option<U256> {
        Calldata(calldata).member(self.described, &self.types, U256::from(4), path)
    }
}

/// Splits a path after its first name.
pub(super) fn split_name(path: &str) -> (&str, &str) {
    path.split_at(path.find(['.', '[']).unwrap_or(path.len()))
}

fn head_size(ty: &Type) -> U256 {
    U256::from(ty.static_words().unwrap_or(1)) * U256::from(32)
}

impl Calldata<'_> {
    fn word(&self, offset: U256) -> U256 {
        let mut word = [0; 32];
        let rest = self
            .0
            .get(offset.saturating_to::<usize>()..)
            .unwrap_or_default();
        for (byte, read) in word.iter_mut().zip(rest) {
            *byte = *read;
        }
        U256::from_be_bytes(word)
    }

    /// Where a value starts whose head is at `head`, within a sequence that starts at `base`.
    fn start(&self, ty: &Type, base: U256, head: U256) -> U256 {
        if ty.static_words().is_some() {
            head
        } else {
            base + self.word(head)
        }
    }

    fn member(&self, described: &Value, types: &[Type], base: U256, path: &str) -> Option<U256> {
        let (name, rest) = split_name(path);
        let is_named = |index: usize| match described[index]["name"].as_str() {
            Some("") => name == format!("argument{index}"),
            given => given == Some(name),
        };
        let index = (0..types.len()).find(|&index| is_named(index))?;
        let head = base + types[..index].iter().map(head_size).sum::<U256>();
        self.part(
            &described[index],
            &types[index],
            self.start(&types[index], base, head),
            rest,
        )
    }

    fn part(&self, described: &Value, ty: &Type, start: U256, path: &str) -> Option<U256> {
        match ty {
            Type::Bytes | Type::Array(_, None) if path == ".length" => Some(self.word(start)),
            Type::Bytes => None,
            Type::Tuple(types) => self.member(
                &described["components"],
                types,
                start,
                path.strip_prefix('.')?,
            ),
            Type::Array(element, fixed_length) => {
                let (index, rest) = path.strip_prefix('[')?.split_once(']')?;
                let base = if fixed_length.is_some() {
                    start
                } else {
                    start + U256::from(32)
                };
                let at = |index: usize| {
                    let head = base + U256::from(index) * head_size(element);
                    self.part(described, element, self.start(element, base, head), rest)
                };
                if !index.is_empty() {
                    return at(index.parse().ok()?);
                }
                // The elements past the end of the calldata are all alike. An empty array still checks the path.
                let length = fixed_length.unwrap_or_else(|| self.word(start).saturating_to());
                at(0)?;
                Some(
                    (0..length.min(self.0.len() / 32 + 1))
                        .filter_map(at)
                        .max()
                        .unwrap_or_default(),
                )
            }
            _ => path.is_empty().then(|| self.word(start)),
        }
    }
}
