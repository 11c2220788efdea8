//! The calls that a data file lists: reading them, making them, and printing their results.
//!
//! A call is a signature followed by its arguments as words. `constructor` stands for the
//! deployment, and `raw` sends no selector.

use anyhow::{Context, Result, bail};
use ferrosol_chain::{ACCOUNTS, Chain, Receipt, Status, TraceStep, Transaction};
use ferrosol_gas_audit::GasAudit;
use ferrosol_target::{EvmVersion, U256, keccak256};
use serde_json::Value;

use crate::request::ensure_compiled;

/// Turns the steps of a call into one more line of its result.
pub(crate) type Remark<'a> = &'a dyn Fn(&[TraceStep]) -> String;

/// The calls in an expectation. Each is on a line that is not indented, before any arrow.
pub(crate) fn listed_calls(expected: &str) -> Vec<&str> {
    let lines = expected.lines().filter(|line| !line.starts_with(' '));
    lines
        .map(|line| line.split(" ->").next().unwrap())
        .collect()
}

/// Deploys the contract `C` of `output` and makes the calls. Returns the result of each, from its
/// arrow on. A call that takes more gas than a formula in `output` allows is an error.
pub(crate) fn run(
    request: &Value,
    output: &Value,
    calls: &[&str],
    remark: Option<Remark>,
) -> Result<Vec<String>> {
    ensure_compiled(output)?;
    let version = request["settings"]["evmVersion"].as_str();
    let version = version.and_then(EvmVersion::from_name);
    let mut chain = Chain::new(version.unwrap_or(EvmVersion::Osaka));
    let mut audit = GasAudit::new(request, output);
    let mut results = Vec::new();

    let (constructor, calls) = split_constructor(calls);
    let mut deployment = transaction(constructor.unwrap_or("constructor"));
    deployment.data = [link(&mut chain, output)?, deployment.data].concat();
    let deployed = chain.run_observed(&deployment, Some(&mut audit));
    if constructor.is_some() {
        results.push(describe(&deployed));
    }

    for line in calls {
        let address = deployed.created.context("the contract was not deployed")?;
        let mut call = transaction(line);
        call.to = Some(address);
        let note = remark.map(|remark| remark(&chain.clone().trace(address, call.data.clone())));
        let receipt = chain.run_observed(&call, Some(&mut audit));
        results.push(describe(&receipt) + &note.unwrap_or_default());
    }

    if let Some(excess) = audit.excesses.first() {
        bail!("{excess}");
    }
    Ok(results)
}

/// Separates the line for the deployment, which can only be the first, from the other calls.
pub(crate) fn split_constructor<'a>(calls: &'a [&'a str]) -> (Option<&'a str>, &'a [&'a str]) {
    match calls {
        [first, rest @ ..] if is_constructor(first) => (Some(first), rest),
        _ => (None, calls),
    }
}

fn is_constructor(line: &str) -> bool {
    line.split([' ', '(']).next() == Some("constructor")
}

/// Deploys the libraries that `C` calls, and returns its creation code with their addresses.
fn link(chain: &mut Chain, output: &Value) -> Result<Vec<u8>> {
    let contracts = &output["contracts"]["main"];
    let code_of = |name: &str| {
        let code = contracts[name]["evm"]["bytecode"]["object"].as_str();
        code.with_context(|| format!("there is no contract {name}"))
    };

    let mut code = code_of("C")?.to_owned();
    for name in contracts.as_object().unwrap().keys() {
        let hash = keccak256(format!("main:{name}"));
        let placeholder = format!("__${}$__", const_hex::encode(&hash[..17]));
        if code.contains(&placeholder) {
            let receipt = chain.deploy(const_hex::decode(code_of(name)?)?);
            let address = receipt.created.context("a library was not deployed")?;
            code = code.replace(&placeholder, &const_hex::encode(address));
        }
    }
    Ok(const_hex::decode(code)?)
}

/// Reads a call. An argument is a number, `"text"` padded to whole words, `hex:..` as it is, or
/// `value:N` for Ether.
pub(crate) fn transaction(line: &str) -> Transaction {
    let mut words = line.split_whitespace();
    let signature = words.next().unwrap();
    let mut data = Vec::new();
    if signature != "raw" && !is_constructor(signature) {
        data.extend(&keccak256(signature)[..4]);
    }

    let mut value = U256::ZERO;
    for word in words {
        if let Some(amount) = word.strip_prefix("value:") {
            value = amount.parse().unwrap();
        } else if let Some(hex) = word.strip_prefix("hex:") {
            data.extend(const_hex::decode(hex).unwrap());
        } else if word.starts_with('"') {
            let mut text = word.trim_matches('"').as_bytes().to_vec();
            text.resize(text.len().next_multiple_of(32), 0);
            data.extend(text);
        } else if let Some(magnitude) = word.strip_prefix('-') {
            let magnitude: U256 = magnitude.parse().unwrap();
            data.extend(magnitude.wrapping_neg().to_be_bytes::<32>());
        } else {
            data.extend(word.parse::<U256>().unwrap().to_be_bytes::<32>());
        }
    }
    Transaction {
        sender: ACCOUNTS[0],
        data,
        value,
        ..Transaction::default()
    }
}

/// Prints the status and the returned data after an arrow, and then a line for each log.
fn describe(receipt: &Receipt) -> String {
    let outcome = &receipt.outcome;
    let status = match outcome.status {
        Status::Success => "",
        Status::Revert => " revert",
        Status::OutOfGas | Status::Invalid => " halt",
    };
    let mut text = format!(" ->{status}{}\n", describe_bytes(&outcome.output));
    for log in &outcome.logs {
        let topics: String = log.topics.iter().copied().map(describe_word).collect();
        text += &format!("  log{topics} |{}\n", describe_bytes(&log.data));
    }
    text
}

/// Prints data as words. What does not fill a word, such as a selector, is taken to come first.
fn describe_bytes(data: &[u8]) -> String {
    let (head, words) = data.split_at(data.len() % 32);
    let mut text = String::new();
    if !head.is_empty() {
        text += &format!(" hex:{}", const_hex::encode(head));
    }
    for word in words.chunks(32) {
        text += &describe_word(U256::from_be_slice(word));
    }
    text
}

/// Prints a word as a small number, a small negative number, text, or else in hexadecimal.
fn describe_word(word: U256) -> String {
    let bytes = word.to_be_bytes::<32>();
    let unpadded = &bytes[..32 - word.trailing_zeros() / 8];
    if word.bit_len() <= 32 {
        format!(" {word}")
    } else if word.wrapping_neg().bit_len() <= 32 {
        format!(" -{}", word.wrapping_neg())
    } else if unpadded.iter().all(|byte| (b' '..=b'~').contains(byte)) {
        format!(" \"{}\"", String::from_utf8_lossy(unpadded))
    } else {
        format!(" {word:#x}")
    }
}
