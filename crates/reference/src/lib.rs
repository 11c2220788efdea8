//! A client for solc from npm, which the tests and `cargo xtask` use as their reference.
//!
//! That solc takes about a second to start, so `tools/solc-server.js` keeps one running and answers
//! one line of Standard JSON with another. No part of the compiler depends on this crate.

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
