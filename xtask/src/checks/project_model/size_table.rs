//! Compares a bare `ferrosol gas` with the table of `ferrosol forge build --sizes`.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::{Shell, Sizes};
use crate::answers::members;
use crate::process;

/// What forge has built.
pub(super) struct SizeTable {
    /// The rows by their label. That is a contract's name, then the release or the compiler profile
    /// if it has several builds, and then its file if the name is ambiguous: `A.small (src/A.sol)`.
    rows: Value,
}

impl SizeTable {
    pub(super) fn build(shell: &Shell) -> Result<SizeTable> {
        // forge fails after it has printed the table if a contract is too large.
        let arguments = ["forge", "build", "--sizes", "--json"];
        let finished = shell.ferrosol(&arguments).output()?;
        let rows = serde_json::from_slice(&finished.stdout)
            .with_context(|| String::from_utf8_lossy(&finished.stderr).into_owned())?;
        Ok(SizeTable { rows })
    }

    pub(super) fn size(&self, label: &str) -> Option<u64> {
        self.rows[label]["runtime_size"].as_u64()
    }

    /// The size of a contract's only build, or of that with the default compiler profile.
    fn size_of(&self, file: &str, name: &str) -> Option<u64> {
        self.size(&format!("{name} ({file})")).or(self.size(name))
    }

    fn names(&self) -> BTreeSet<&str> {
        let labels = members(&self.rows).map(|(label, _)| label);
        labels
            .filter_map(|label| label.split(['.', ' ']).next())
            .collect()
    }
}

/// Each reported contract must have forge's size, and each row of the table must be reported unless
/// it is outside the project's sources. Returns the number of contracts.
pub(super) fn compare(shell: &Shell) -> Result<usize> {
    let table = SizeTable::build(shell)?;
    let reported = shell.gas(&[])?;
    ensure_agreement(shell, &table, &reported)?;

    let mut unreported = table.names();
    for (_, name) in reported.keys() {
        unreported.remove(name.as_str());
    }
    if !unreported.is_empty() {
        let others = shell.gas(&["--contract", &Vec::from_iter(unreported).join(",")])?;
        let config: Value = serde_json::from_str(&shell.output(&["forge", "config", "--json"])?)?;
        let sources = config["src"].as_str().context("forge names no sources")?;
        for (file, name) in others.keys() {
            let is_own = Path::new(file).starts_with(sources) && !file.ends_with(".t.sol");
            ensure!(!is_own, "{file}:{name} is not reported");
        }
    }
    Ok(reported.len())
}

fn ensure_agreement(shell: &Shell, table: &SizeTable, reported: &Sizes) -> Result<()> {
    for ((file, name), &size) in reported {
        let expected = match table.size_of(file, name) {
            Some(size) => size,
            None => size_in_artifact(shell, file, name)?,
        };
        ensure!(
            size == expected,
            "{file}:{name} has {size} bytes, and {expected} under forge"
        );
    }
    Ok(())
}

/// The table lacks each contract that has a function which forge takes for part of a test, such as
/// `setup`.
fn size_in_artifact(shell: &Shell, file: &str, name: &str) -> Result<u64> {
    let file_name = Path::new(file).file_name().context("a file has no name")?;
    let folder = shell.folder.join("out").join(file_name);
    let artifact: Value =
        serde_json::from_str(&process::read(&folder.join(format!("{name}.json")))?)?;
    super::size_of_hex(&artifact["deployedBytecode"]["object"])
}
