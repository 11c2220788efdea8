//! Reads execution cases in the format of the [outside suites](crate::test_bed), which have one
//! JSON object on each line.
//!
//! Only the programs and their calls are read. The tasks that use them check builds against each
//! other or against gas formulas, so they do not need the expected results.

use std::io::BufRead;

use anyhow::Result;
use ferrosol_chain::{ACCOUNTS, Transaction};
use ferrosol_target::{EvmVersion, U256, keccak256};
use serde::Deserialize;
use serde_json::{Map, Value, json};

/// The name that the only source of a Yul case gets.
const YUL_SOURCE: &str = "main";

/// A step with one of these keys is not a call to the contract of the case.
const OTHER_STEP_KEYS: [&str; 4] = ["balance", "storage_empty", "slot", "to"];

/// A program, with the transactions to run on it.
#[derive(Deserialize)]
pub(crate) struct ExecutionCase {
    pub name: String,
    /// Whether its results depend on the exact bytes of the code.
    #[serde(default)]
    pub layout_dependent: bool,
    /// The text of each Solidity source, by its name.
    #[serde(default)]
    sources: Map<String, Value>,
    /// A Yul case has this in place of `sources`, and `runs` in place of `steps`.
    #[serde(rename = "source")]
    yul_source: Option<String>,
    /// The contract to deploy, as `FILE:NAME`.
    #[serde(default)]
    contract: String,
    /// The latest version of the EVM that the case runs on.
    #[serde(alias = "evm_version")]
    evm_max: Option<String>,
    /// Settings of Standard JSON that replace the defaults.
    #[serde(default)]
    settings: Map<String, Value>,
    #[serde(default)]
    constructor: Value,
    #[serde(default, alias = "runs")]
    steps: Vec<Value>,
}

pub(crate) fn from_standard_input() -> Result<Vec<ExecutionCase>> {
    let mut cases = Vec::new();
    for line in std::io::stdin().lock().lines() {
        cases.push(serde_json::from_str(&line?)?);
    }
    Ok(cases)
}

impl ExecutionCase {
    /// The latest version that the case allows, up to Osaka.
    pub(crate) fn evm_version(&self) -> EvmVersion {
        match self.evm_max.as_deref().and_then(EvmVersion::from_name) {
            Some(latest) => latest.min(EvmVersion::Osaka),
            None => EvmVersion::Osaka,
        }
    }

    /// The file and the name of the contract to deploy.
    pub(crate) fn contract(&self) -> (&str, &str) {
        let yul_object = (YUL_SOURCE, "object");
        self.contract.rsplit_once(':').unwrap_or(yul_object)
    }

    /// A request in Standard JSON that selects no outputs yet.
    pub(crate) fn request(&self, optimize: bool) -> Value {
        let mut settings = json!({
            "evmVersion": self.evm_version().name(),
            "optimizer": { "enabled": optimize },
            "outputSelection": { "*": { "*": [] } },
            "viaIR": true,
        });
        for (key, value) in &self.settings {
            settings[key] = value.clone();
        }

        let mut language = "Solidity";
        let mut sources = json!({});
        for (name, text) in &self.sources {
            sources[name] = json!({ "content": text });
        }
        if let Some(text) = &self.yul_source {
            language = "Yul";
            sources[YUL_SOURCE] = json!({ "content": text });
        }
        json!({ "language": language, "sources": sources, "settings": settings })
    }

    /// The transaction that deploys the contract, with only the constructor's arguments as its
    /// data. A Yul case has none, since its code is installed as it is.
    pub(crate) fn deployment(&self) -> Option<Transaction> {
        match self.yul_source {
            Some(_) => None,
            None => Some(transaction(&self.constructor)),
        }
    }

    /// Whether a step calls the function with this signature.
    pub(crate) fn calls_function(&self, signature: &str) -> bool {
        self.steps.iter().any(|step| step["function"] == signature)
    }

    /// The calls to the contract. Their receiver is left for the caller to fill in.
    pub(crate) fn calls(&self) -> impl Iterator<Item = Transaction> {
        let is_call = |step: &&Value| OTHER_STEP_KEYS.iter().all(|key| step.get(key).is_none());
        self.steps.iter().filter(is_call).map(transaction)
    }
}

fn transaction(step: &Value) -> Transaction {
    let mut data = Vec::new();
    if let Some(signature) = step["function"].as_str() {
        data.extend(&keccak256(signature)[..4]);
    }
    data.extend(parse_data(&step["calldata"]));
    data.extend(parse_data(&step["args"]));
    Transaction {
        sender: ACCOUNTS[0],
        to: None,
        value: step["value"].as_str().map(parse_word).unwrap_or_default(),
        data,
    }
}

/// Data is either a string of hexadecimal digits, or a list of items that are joined.
fn parse_data(value: &Value) -> Vec<u8> {
    match value {
        Value::String(digits) => const_hex::decode(digits).unwrap_or_default(),
        Value::Array(items) => {
            let items = items.iter().filter_map(Value::as_str);
            items.flat_map(parse_item).collect()
        }
        _ => Vec::new(),
    }
}

/// An item is a number, raw bytes after `hex:`, or text after any other prefix. A number takes one
/// word, and text is padded to whole words.
fn parse_item(item: &str) -> Vec<u8> {
    match item.split_once(':') {
        Some(("hex", digits)) => const_hex::decode(digits).unwrap_or_default(),
        Some((_, text)) => {
            let mut bytes = text.as_bytes().to_vec();
            bytes.resize(text.len().next_multiple_of(32), 0);
            bytes
        }
        None => parse_word(item).to_be_bytes_vec(),
    }
}

/// Parses a number. A negative one is in two's complement.
fn parse_word(text: &str) -> U256 {
    let magnitude: U256 = text.trim_start_matches('-').parse().unwrap_or_default();
    if text.starts_with('-') {
        magnitude.wrapping_neg()
    } else {
        magnitude
    }
}

#[test]
fn joins_numbers_raw_bytes_and_text() {
    let expected = [&[0xff; 32][..], &[0x12], b"ab", &[0; 30]].concat();
    assert_eq!(parse_data(&json!(["-1", "hex:12", "str:ab"])), expected);
}
