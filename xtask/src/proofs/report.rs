//! Runs `ferrosol compare --prove`, and reads the part of its report that the tasks count.

use std::fmt;
use std::process::Command;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::process;

#[derive(Deserialize)]
pub(super) struct Report {
    pub status: Status,
    pub contracts: Vec<ContractReport>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Status {
    Passed,
    Different,
    Inconclusive,
}

#[derive(Deserialize)]
pub(super) struct ContractReport {
    pub name: String,
    pub functions: Vec<FunctionReport>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct FunctionReport {
    pub signature: String,
    pub changes_state: bool,
    pub verdict: Verdict,
    /// Why the prover gave up, if it did.
    pub undecided: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Verdict {
    Proved,
    ProvedWithinBounds,
    Tested,
    Different,
    NotReached,
}

impl Report {
    /// Runs a `ferrosol compare` command with the prover on.
    pub(super) fn of(mut compare: Command) -> Result<Report> {
        let folder = tempfile::tempdir()?;
        let file = folder.path().join("report.json");
        let finished = compare.args(["--prove", "--report"]).arg(&file).output()?;
        // The exit status is a verdict, so only a missing report shows that the command failed.
        let text = process::read(&file)
            .with_context(|| String::from_utf8_lossy(&finished.stderr).into_owned())?;
        Ok(serde_json::from_str(&text)?)
    }

    pub(super) fn functions(&self) -> impl Iterator<Item = &FunctionReport> {
        self.contracts
            .iter()
            .flat_map(|contract| &contract.functions)
    }
}

impl fmt::Display for FunctionReport {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {:?}", self.signature, self.verdict)?;
        if let Some(reason) = &self.undecided {
            write!(formatter, " ({reason})")?;
        }
        Ok(())
    }
}
