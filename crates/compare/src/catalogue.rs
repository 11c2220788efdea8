//! Tells which contract of a compilation some running code is.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde_json::Value;

#[derive(Clone, Copy, Debug)]
pub struct Found {
    /// An index into [`Catalogue::contracts`].
    pub contract: usize,
    pub is_creation: bool,
}

pub struct Catalogue {
    /// Each as `file:Name`, with its outputs.
    pub contracts: Vec<(String, Value)>,
    /// The longest first. A zero byte may be filled in later.
    codes: Vec<(Vec<u8>, Found)>,
    seen: FxHashMap<Vec<u8>, Option<Found>>,
}

impl Catalogue {
    /// Reads an answer in Standard JSON that has both pieces of code, and `evm.methodIdentifiers`.
    pub fn new(output: &Value) -> Catalogue {
        let files: BTreeMap<String, BTreeMap<String, Value>> =
            serde_json::from_value(output["contracts"].clone()).unwrap_or_default();
        let in_file = |(file, contracts): (String, BTreeMap<String, Value>)| {
            contracts
                .into_iter()
                .map(move |(name, outputs)| (format!("{file}:{name}"), outputs))
        };
        let contracts: Vec<(String, Value)> = files.into_iter().flat_map(in_file).collect();
        let mut codes = Vec::new();
        for (contract, (_, outputs)) in contracts.iter().enumerate() {
            for (key, is_creation) in [("bytecode", true), ("deployedBytecode", false)] {
                // The placeholder of a library's address is `__$`, 34 digits and `$__`.
                let pieces = outputs["evm"][key]["object"]
                    .as_str()
                    .unwrap_or_default()
                    .split("__$");
                let unlinked = |piece: &str| {
                    piece
                        .split_once("$__")
                        .map(|split| "0".repeat(40) + split.1)
                };
                let digits: String = pieces
                    .map(|piece| unlinked(piece).unwrap_or_else(|| piece.to_owned()))
                    .collect();
                let code = const_hex::decode(digits)
                    .ok()
                    .filter(|code| !code.is_empty());
                codes.extend(code.map(|code| {
                    (
                        code,
                        Found {
                            contract,
                            is_creation,
                        },
                    )
                }));
            }
        }
        codes.sort_by_key(|code| std::cmp::Reverse(code.0.len()));
        Catalogue {
            contracts,
            codes,
            seen: FxHashMap::default(),
        }
    }

    /// Arguments may follow creation code, and data runtime code.
    pub fn find(&mut self, code: &[u8]) -> Option<Found> {
        if let Some(&found) = self.seen.get(code) {
            return found;
        }
        let starts_with = |known: &[u8]| {
            known.len() <= code.len() && known.iter().zip(code).all(|(a, b)| *a == 0 || a == b)
        };
        let found = self
            .codes
            .iter()
            .find(|known| starts_with(&known.0))
            .map(|known| known.1);
        *self.seen.entry(code.to_vec()).or_insert(found)
    }

    /// The signature of the function that takes this calldata, if its selector names one.
    pub fn function(&self, contract: usize, calldata: &[u8]) -> Option<&str> {
        let selector = const_hex::encode(calldata.get(..4)?);
        let mut identifiers = self.contracts[contract].1["evm"]["methodIdentifiers"]
            .as_object()?
            .iter();
        identifiers
            .find(|identifier| *identifier.1 == selector)
            .map(|identifier| &**identifier.0)
    }
}
