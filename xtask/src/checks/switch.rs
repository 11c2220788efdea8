//! What the checks of `ferrosol forge` and of the Hardhat plugin share: a project with three
//! releases, the real solcs for it, and a way to tell whose code has run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use regex::Regex;

use crate::{process, test_bed, workspace};

pub(super) const OLD_RELEASE: &str = "0.7.6";
pub(super) const PINNED_RELEASES: [&str; 2] = ["0.8.15", "0.8.26"];

/// A file or folder of the project.
pub(super) fn fixture(name: &str) -> PathBuf {
    workspace::path("tools/switch").join(name)
}

/// Writes a program at `path` that runs the real solc of a release.
pub(super) fn install_solc(path: &Path, release: &str) -> Result<()> {
    let program = match release {
        OLD_RELEASE => fixture("solc.js"),
        _ => test_bed::solc(),
    };
    let program = program.display().to_string().replace('\'', r"'\''");
    let command = format!(r#"FERROSOL_SOLC_VERSION={release} exec node '{program}' "$@""#);
    process::write(path, &format!("#!/bin/sh\n{command}\n"))?;
    process::run(Command::new("chmod").arg("+x").arg(path))
}

/// The hashes of the code that the project's test has run, each under a name.
#[derive(Debug)]
pub(super) struct CodeHashes(BTreeMap<String, String>);

impl CodeHashes {
    /// Reads the lines of the form `name: 0x…`.
    pub(super) fn parse(printed: &str) -> Result<CodeHashes> {
        let line = Regex::new(r"(?m)^\s*(\w+): (0x[0-9a-f]{64})$")?;
        let found = line.captures_iter(printed);
        let hashes: BTreeMap<_, _> = found.map(|line| (line[1].into(), line[2].into())).collect();
        ensure!(hashes.len() >= 4, "hashes are missing from\n{printed}");
        Ok(CodeHashes(hashes))
    }

    /// Two compilers must agree on the source before 0.8, and on no other.
    pub(super) fn ensure_other_compiler(&self, other: &CodeHashes) -> Result<()> {
        for (name, hash) in &self.0 {
            let is_same = other.0.get(name) == Some(hash);
            ensure!(
                is_same == (name == "old"),
                "`{name}` in {self:?} and {other:?}"
            );
        }
        Ok(())
    }

    /// `printed` must have these hashes.
    pub(super) fn ensure_in(&self, printed: &str) -> Result<()> {
        let found = CodeHashes::parse(printed)?;
        ensure!(found.0 == self.0, "expected {self:?} in\n{printed}");
        Ok(())
    }
}
