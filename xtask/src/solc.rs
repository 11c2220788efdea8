//! The reference solc, kept running by `tools/solc-server.js`, since it is slow to start.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result};
use serde_json::Value;

pub(crate) struct Solc {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Solc {
    /// `package` is the folder of the npm package `solc`.
    pub(crate) fn start(package: &Path) -> Result<Solc> {
        let server = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tools/solc-server.js");
        let mut command = Command::new("node");
        let mut process = command
            .arg(server)
            .arg(package)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .context("cannot start node")?;
        Ok(Solc {
            answers: BufReader::new(process.stdout.take().context("the output is piped")?),
            process,
        })
    }

    pub(crate) fn compile(&mut self, request: &Value) -> Result<Value> {
        self.process
            .stdin
            .as_ref()
            .context("the input is piped")?
            .write_all(format!("{request}\n").as_bytes())?;
        let mut answer = String::new();
        self.answers.read_line(&mut answer)?;
        serde_json::from_str(&answer).context("solc gave no answer")
    }
}

impl Drop for Solc {
    fn drop(&mut self) {
        _ = self.process.wait();
    }
}
