//! Runs a compiler as a program, through Standard JSON.

use std::io::{Seek, Write};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::Value;

/// Runs a compiler with `--standard-json`. An error in its answer is an error here.
pub fn ask_compiler(compiler: &Path, request: &Value) -> Result<Value> {
    let answer = run_compiler(Command::new(compiler), request)?;
    for message in answer["errors"].as_array().into_iter().flatten() {
        if message["severity"] == "error" {
            let text = message["formattedMessage"].as_str().unwrap_or_default();
            let name = compiler.display();
            bail!("`{name}` does not compile the sources\n{}", text.trim_end());
        }
    }
    Ok(answer)
}

/// Runs a compiler with `--standard-json`, and returns its answer with any errors in it.
pub fn run_compiler(mut compiler: Command, request: &Value) -> Result<Value> {
    // The input is a file and not a pipe, so that neither process can wait for the other.
    let mut input = tempfile::tempfile()?;
    input.write_all(request.to_string().as_bytes())?;
    input.rewind()?;

    let name = compiler.get_program().display().to_string();
    let finished = compiler.arg("--standard-json").stdin(input).output();
    let finished = finished.with_context(|| format!("cannot start `{name}`"))?;
    parse_answer(&finished.stdout).with_context(|| {
        let complaint = String::from_utf8_lossy(&finished.stderr);
        format!("`{name}` gave no JSON: {}", complaint.trim())
    })
}

/// Parses a compiler's answer, whose syntax trees may nest deeper than serde allows by default.
pub fn parse_answer(bytes: &[u8]) -> Result<Value> {
    let mut deserializer = serde_json::Deserializer::from_slice(bytes);
    deserializer.disable_recursion_limit();
    let answer = Value::deserialize(&mut deserializer)?;
    deserializer.end()?;
    Ok(answer)
}
