//! Reads an argument such as `orders[].data.length` from the calldata, by the ABI.
//!
//! A formula must hold for malformed calldata too, which a decoder would reject. So this module
//! walks the encoding as the EVM does: offsets wrap around, and a read past the end gives zeros.

use alloy_dyn_abi::{DynSolType, Specifier};
use alloy_json_abi::{Function, Param};
use ferrosol_target::U256;
use serde::Deserialize;
use serde_json::Value;

const SELECTOR_BYTES: usize = 4;

/// The parameters of one function.
pub(crate) struct AbiParameters {
    /// The parameters as the ABI describes them, for their names.
    described: Vec<Param>,
    types: Vec<DynSolType>,
}

impl AbiParameters {
    /// Returns `None` if the ABI has no such function, or one of its types has no encoding.
    pub(crate) fn find(abi: &Value, signature: &str) -> Option<AbiParameters> {
        let name = signature.split('(').next()?;
        let function = abi
            .as_array()?
            .iter()
            .filter(|entry| entry["type"] == "function" && entry["name"] == name)
            .filter_map(|entry| Function::deserialize(entry).ok())
            .find(|function| function.signature() == signature)?;
        let types = function.inputs.iter().map(|input| input.resolve().ok());
        Some(AbiParameters {
            types: types.collect::<Option<_>>()?,
            described: function.inputs,
        })
    }

    /// The largest value that `path` leads to, or `None` if the parameters have no such path.
    pub(crate) fn value(&self, calldata: &[u8], path: &str) -> Option<U256> {
        let start = U256::from(SELECTOR_BYTES);
        CalldataReader(calldata).member(&self.described, &self.types, start, path)
    }
}

/// Splits a path after its first name.
pub(crate) fn split_name(path: &str) -> (&str, &str) {
    path.split_at(path.find(['.', '[']).unwrap_or(path.len()))
}

/// The bytes that a value takes in the head of a tuple or an array.
fn head_size(ty: &DynSolType) -> U256 {
    let words = if ty.is_dynamic() {
        1
    } else {
        ty.minimum_words()
    };
    U256::from(words) * U256::from(32)
}

struct CalldataReader<'a>(&'a [u8]);

impl CalldataReader<'_> {
    fn word(&self, offset: U256) -> U256 {
        let rest = self
            .0
            .get(offset.saturating_to::<usize>()..)
            .unwrap_or_default();
        let present = &rest[..rest.len().min(32)];
        U256::from_be_slice(present) << (8 * (32 - present.len()))
    }

    /// Where a value starts whose head is at `head`, within a sequence that starts at `base`.
    fn start(&self, ty: &DynSolType, base: U256, head: U256) -> U256 {
        if ty.is_dynamic() {
            base + self.word(head)
        } else {
            head
        }
    }

    /// Follows a path that begins with the name of a member of the tuple at `base`.
    fn member(
        &self,
        described: &[Param],
        types: &[DynSolType],
        base: U256,
        path: &str,
    ) -> Option<U256> {
        let (name, rest) = split_name(path);
        let is_named = |index: &usize| match described[*index].name.as_str() {
            "" => name == format!("argument{index}"),
            given => given == name,
        };
        let index = (0..types.len()).find(is_named)?;
        let head = base + types[..index].iter().map(head_size).sum::<U256>();
        let start = self.start(&types[index], base, head);
        self.follow(&described[index], &types[index], start, rest)
    }

    /// Follows the rest of a path into the value at `start`.
    fn follow(&self, described: &Param, ty: &DynSolType, start: U256, path: &str) -> Option<U256> {
        use DynSolType::{Array, Bytes, FixedArray, String, Tuple};
        match ty {
            Bytes | String | Array(_) if path == ".length" => Some(self.word(start)),
            Bytes | String => None,
            Tuple(types) => {
                self.member(&described.components, types, start, path.strip_prefix('.')?)
            }
            FixedArray(element, length) => self.element(described, element, start, *length, path),
            Array(element) => {
                let length = self.word(start).saturating_to();
                self.element(described, element, start + U256::from(32), length, path)
            }
            _ => path.is_empty().then(|| self.word(start)),
        }
    }

    /// Follows a path that begins with `[N]`, or with `[]` for the largest over all elements.
    fn element(
        &self,
        described: &Param,
        element: &DynSolType,
        base: U256,
        length: usize,
        path: &str,
    ) -> Option<U256> {
        let (index, rest) = path.strip_prefix('[')?.split_once(']')?;
        let value_at = |index: usize| {
            let head = base + U256::from(index) * head_size(element);
            self.follow(described, element, self.start(element, base, head), rest)
        };
        if !index.is_empty() {
            return value_at(index.parse().ok()?);
        }
        // The rest of the path must make sense even if the array is empty.
        value_at(0)?;
        // The elements past the end of the calldata are all alike, so one of them is enough.
        let count = length.min(self.0.len() / 32 + 1);
        Some((0..count).filter_map(value_at).max().unwrap_or_default())
    }
}
