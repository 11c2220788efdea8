//! Execution cases in the outside suites' format: one JSON object on each line.

use std::io::BufRead;

use anyhow::Result;
use ferrosol_chain::{ACCOUNTS, Transaction};
use ferrosol_target::{EvmVersion, U256, keccak256};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
pub(crate) struct Case {
    pub name: String,
    /// Whether it depends on the very bytes of the code.
    #[serde(default)]
    pub layout_dependent: bool,
    #[serde(default)]
    sources: serde_json::Map<String, Value>,
    /// A case in Yul has this in place of `sources`, and `runs` in place of `steps`.
    source: Option<String>,
    #[serde(default)]
    contract: String,
    #[serde(alias = "evm_version")]
    evm_max: Option<String>,
    #[serde(default)]
    settings: serde_json::Map<String, Value>,
    #[serde(default)]
    constructor: Value,
    #[serde(default, alias = "runs")]
    steps: Vec<Value>,
}

pub(crate) fn from_standard_input() -> Result<Vec<Case>> {
    std::io::stdin()
        .lock()
        .lines()
        .map(|line| Ok(serde_json::from_str(&line?)?))
        .collect()
}

impl Case {
    pub(crate) fn evm_version(&self) -> EvmVersion {
        self.evm_max
            .as_deref()
            .and_then(EvmVersion::from_name)
            .map_or(EvmVersion::Osaka, |it| it.min(EvmVersion::Osaka))
    }

    /// The file and the name of the contract to deploy.
    pub(crate) fn contract(&self) -> (&str, &str) {
        self.contract.rsplit_once(':').unwrap_or(("main", "object"))
    }

    pub(crate) fn request(&self, optimize: bool, outputs: &[&str]) -> Value {
        let mut settings = json!({
            "evmVersion": self.evm_version().name(),
            "optimizer": { "enabled": optimize },
            "outputSelection": { "*": { "*": outputs } },
            "viaIR": true,
        });
        for (key, value) in self.settings.iter() {
            settings[key] = value.clone();
        }
        let yul = self
            .source
            .iter()
            .map(|source| ("main".to_owned(), json!(source)));
        let sources = self
            .sources
            .clone()
            .into_iter()
            .chain(yul)
            .map(|(name, text)| (name, json!({ "content": text })));
        let language = if self.source.is_some() {
            "Yul"
        } else {
            "Solidity"
        };
        json!({ "language": language, "sources": Value::from_iter(sources), "settings": settings })
    }

    /// Its data are the arguments alone. Yul is put in place as it is.
    pub(crate) fn deployment(&self) -> Option<Transaction> {
        self.source
            .is_none()
            .then(|| transaction(&self.constructor))
    }

    /// They have no receiver yet.
    pub(crate) fn calls(&self) -> impl Iterator<Item = Transaction> {
        let is_call = |step: &&Value| {
            ["balance", "storage_empty", "slot", "to"]
                .iter()
                .all(|key| step.get(key).is_none())
        };
        self.steps.iter().filter(is_call).map(transaction)
    }
}

fn transaction(step: &Value) -> Transaction {
    let selector = step["function"]
        .as_str()
        .map(|signature| keccak256(signature)[..4].to_vec())
        .unwrap_or_default();
    let data = [selector, bytes(&step["calldata"]), bytes(&step["args"])].concat();
    Transaction {
        sender: ACCOUNTS[0],
        to: None,
        value: step["value"].as_str().map(number).unwrap_or_default(),
        data,
    }
}

fn number(text: &str) -> U256 {
    let magnitude: U256 = text.trim_start_matches('-').parse().unwrap_or_default();
    if text.starts_with('-') {
        magnitude.wrapping_neg()
    } else {
        magnitude
    }
}

fn bytes(value: &Value) -> Vec<u8> {
    let piece = |piece: &str| match piece.split_once(':') {
        Some(("hex", digits)) => const_hex::decode(digits).unwrap_or_default(),
        Some((_, text)) => text
            .bytes()
            .chain(std::iter::repeat(0))
            .take(text.len().next_multiple_of(32))
            .collect(),
        None => number(piece).to_be_bytes_vec(),
    };
    match value {
        Value::String(digits) => const_hex::decode(digits).unwrap_or_default(),
        pieces => pieces
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
            .flat_map(piece)
            .collect(),
    }
}
