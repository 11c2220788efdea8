//! Tells which contract of a compilation some running code is.
//!
//! Running code differs from the compiler's in three ways: library addresses and immutables have
//! been filled in, and arguments or data may follow it. So code is matched by prefix, and a zero
//! byte in the compiler's code matches any byte.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use serde_json::Value;

/// The length of a library's placeholder in a hexadecimal `object`.
const PLACEHOLDER_LENGTH: usize = 40;

/// One of the two pieces of code of one contract.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CodeIdentity {
    /// An index into [`Catalogue::contracts`].
    pub contract: usize,
    /// Whether it is the creation code, and not the deployed code.
    pub is_creation: bool,
}

/// One contract of a Standard JSON answer.
pub struct CompiledContract {
    /// Its full name, as `file:Name`.
    pub name: String,
    /// Its part of the answer.
    pub outputs: Value,
}

/// The contracts of one compilation, which can be looked up by their code.
pub struct Catalogue {
    /// The contracts, in the order of their files and names.
    pub contracts: Vec<CompiledContract>,
    /// The longest code comes first, because a short one may be a prefix of it.
    patterns: Vec<CodePattern>,
    /// The answers so far.
    cache: FxHashMap<Vec<u8>, Option<CodeIdentity>>,
}

struct CodePattern {
    bytes: Vec<u8>,
    identity: CodeIdentity,
}

impl CodePattern {
    fn matches(&self, code: &[u8]) -> bool {
        let mut pairs = self.bytes.iter().zip(code);
        self.bytes.len() <= code.len() && pairs.all(|(&known, &byte)| known == 0 || known == byte)
    }
}

impl CompiledContract {
    /// The `evm.bytecode` or the `evm.deployedBytecode` output.
    pub fn code_outputs(&self, is_creation: bool) -> &Value {
        let key = if is_creation {
            "bytecode"
        } else {
            "deployedBytecode"
        };
        &self.outputs["evm"][key]
    }

    /// The signature of each external function, with its selector in hexadecimal.
    pub fn selectors(&self) -> impl Iterator<Item = (&String, &Value)> {
        let identifiers = self.outputs["evm"]["methodIdentifiers"].as_object();
        identifiers.into_iter().flatten()
    }

    /// The signature of the function that takes this calldata, if its selector names one.
    pub fn function(&self, calldata: &[u8]) -> Option<&str> {
        let selector = const_hex::encode(calldata.get(..4)?);
        let (signature, _) = self.selectors().find(|(_, known)| **known == selector)?;
        Some(signature)
    }
}

impl Catalogue {
    /// Reads a Standard JSON answer that has both objects of code and `evm.methodIdentifiers`.
    pub fn new(output: &Value) -> Catalogue {
        let mut contracts = Vec::new();
        for (file, in_file) in output["contracts"].as_object().into_iter().flatten() {
            for (name, outputs) in in_file.as_object().into_iter().flatten() {
                contracts.push(CompiledContract {
                    name: format!("{file}:{name}"),
                    outputs: outputs.clone(),
                });
            }
        }

        let mut patterns = Vec::new();
        for (index, contract) in contracts.iter().enumerate() {
            for is_creation in [true, false] {
                let object = contract.code_outputs(is_creation)["object"].as_str();
                let bytes = decode_unlinked(object.unwrap_or_default());
                if !bytes.is_empty() {
                    let identity = CodeIdentity {
                        contract: index,
                        is_creation,
                    };
                    patterns.push(CodePattern { bytes, identity });
                }
            }
        }
        patterns.sort_by_key(|pattern| Reverse(pattern.bytes.len()));
        Catalogue {
            contracts,
            patterns,
            cache: FxHashMap::default(),
        }
    }

    /// Returns `None` for code that is not from this compilation.
    pub fn identify(&mut self, code: &[u8]) -> Option<CodeIdentity> {
        if let Some(&identity) = self.cache.get(code) {
            return identity;
        }
        let pattern = self.patterns.iter().find(|pattern| pattern.matches(code));
        let identity = pattern.map(|pattern| pattern.identity);
        self.cache.insert(code.to_vec(), identity);
        identity
    }
}

/// Decodes an `object`, with zeros in place of each library's placeholder.
fn decode_unlinked(object: &str) -> Vec<u8> {
    let mut digits = object.to_owned();
    while let Some(start) = digits.find("__$") {
        let placeholder = start..start + PLACEHOLDER_LENGTH;
        digits.replace_range(placeholder, &"0".repeat(PLACEHOLDER_LENGTH));
    }
    const_hex::decode(digits).unwrap_or_default()
}
