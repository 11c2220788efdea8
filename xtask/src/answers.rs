//! Reads answers in Standard JSON.

use anyhow::{Result, bail};
use serde_json::Value;

/// The members of a JSON object. Anything else has none.
pub(crate) fn members(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

/// The errors, warnings and notes of an answer.
pub(crate) fn messages(answer: &Value) -> impl Iterator<Item = &Value> {
    answer["errors"].as_array().into_iter().flatten()
}

/// The messages that are errors.
pub(crate) fn errors(answer: &Value) -> impl Iterator<Item = &Value> {
    messages(answer).filter(|message| message["severity"] == "error")
}

/// Fails with the first error of an answer, if it has one.
pub(crate) fn ensure_compiled(answer: &Value) -> Result<()> {
    let Some(error) = errors(answer).next() else {
        return Ok(());
    };
    let text = error.get("formattedMessage").unwrap_or(&error["message"]);
    bail!("{}", text.as_str().unwrap_or_default())
}

/// Whether the outputs of a contract have creation code. Those of an interface have none.
pub(crate) fn has_code(contract: &Value) -> bool {
    let object = contract["evm"]["bytecode"]["object"].as_str();
    object.is_some_and(|digits| !digits.is_empty())
}
