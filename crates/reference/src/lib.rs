//! A client for solc from npm, which the tests and `cargo xtask` use as their reference.
//!
//! That solc takes about a second to start, so `tools/solc-server.js` keeps one running and answers
//! one line of Standard JSON with another. No part of the compiler depends on this crate.

use std::fmt;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result};
use serde_json::Value;

/// A running solc. It stops when this is dropped.
pub struct Solc {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Solc {
    /// Starts the solc in `package`, which is the folder of the npm package `solc`.
    pub fn start(package: &Path) -> Result<Solc> {
        let server = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tools/solc-server.js");
        let mut process = Command::new("node")
            .arg(server)
            .arg(package)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .context("cannot start node")?;
        let output = process.stdout.take().expect("the output is piped");
        Ok(Solc {
            process,
            answers: BufReader::new(output),
        })
    }

    /// Sends a Standard JSON request and waits for the answer.
    pub fn compile(&mut self, request: &Value) -> Result<Value> {
        let input = self.process.stdin.as_mut().expect("the input is piped");
        input.write_all(format!("{request}\n").as_bytes())?;

        let mut answer = String::new();
        self.answers.read_line(&mut answer)?;
        serde_json::from_str(&answer).context("solc gave no answer")
    }
}

impl Drop for Solc {
    fn drop(&mut self) {
        // Waiting closes the server's input first, which makes it exit.
        _ = self.process.wait();
    }
}

/// What tools rely on in a diagnostic, which is everything but its wording.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct DiagnosticIdentity {
    /// The number, or `-` for a diagnostic without one.
    pub code: String,
    /// The type, such as `TypeError` or `Warning`. It implies the severity.
    pub kind: String,
    /// The file and the range of bytes.
    pub place: String,
}

impl fmt::Display for DiagnosticIdentity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {} at {}", self.kind, self.code, self.place)
    }
}

/// The diagnostics of a Standard JSON answer, sorted so that two answers can be compared.
pub fn diagnostic_identities(answer: &Value) -> Vec<DiagnosticIdentity> {
    let text = |value: &Value| value.as_str().unwrap_or("-").to_owned();
    let mut identities = Vec::new();
    for message in answer["errors"].as_array().into_iter().flatten() {
        let place = &message["sourceLocation"];
        identities.push(DiagnosticIdentity {
            code: text(&message["errorCode"]),
            kind: text(&message["type"]),
            place: format!(
                "{}:{}..{}",
                text(&place["file"]),
                place["start"],
                place["end"]
            ),
        });
    }
    identities.sort();
    identities
}
