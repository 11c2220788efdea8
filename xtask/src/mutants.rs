//! `cargo xtask mutants`: mutation testing of the optimizer and the back end.
//!
//! `cargo-mutants` lists small changes to the source, such as `<` for `<=`. A seeded sample of them
//! is applied, one at a time, to a copy of the last commit. The tests run first, and for a mutant
//! that passes them, CI's slice of generated programs. A mutant that survives both is either a gap
//! in the tests, or a change that only affects how good the code is. A person has to tell which.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::ci::FUZZ_SLICE;
use crate::{process, workspace};

/// A mutant may loop for ever. A command that takes this many seconds has failed.
const TIME_LIMIT: &str = "900";

#[derive(clap::Args)]
pub(crate) struct Mutants {
    /// How many mutants to try. Those that do not compile are not counted
    #[arg(long, default_value_t = 40)]
    count: usize,
    /// The same seed draws the same mutants from the same source
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

/// One entry of `cargo mutants --list --json`.
#[derive(Deserialize)]
struct Mutant {
    name: String,
    file: PathBuf,
    span: MutantSpan,
    replacement: String,
}

#[derive(Deserialize)]
struct MutantSpan {
    start: LineAndColumn,
    end: LineAndColumn,
}

/// Both count from 1, and the column counts characters.
#[derive(Deserialize)]
struct LineAndColumn {
    line: usize,
    column: usize,
}

impl Mutants {
    pub(crate) fn run(self) -> Result<()> {
        let copy = copy_last_commit()?;
        let mut list = Command::new("cargo");
        list.args("mutants --list --json --package ferrosol-opt --package ferrosol-evm".split(' '));
        let listing =
            process::output(list.current_dir(&copy)).context("is cargo-mutants installed?")?;
        let mut mutants: Vec<Mutant> = serde_json::from_str(&listing)?;
        fastrand::Rng::with_seed(self.seed).shuffle(&mut mutants);

        run_tests(&copy).context("the tests fail without a mutant")?;
        let mut tried = 0;
        for mutant in mutants {
            if tried == self.count {
                break;
            }
            let path = copy.join(&mutant.file);
            let original = process::read(&path)?;
            fs::write(&path, mutant.apply(&original))?;
            if let Some(fate) = judge(&copy) {
                println!("{fate:32} {}", mutant.name);
                tried += 1;
            }
            fs::write(&path, original)?;
        }
        Ok(())
    }
}

impl Mutant {
    fn apply(&self, source: &str) -> String {
        let before = &source[..self.span.start.offset_in(source)];
        let after = &source[self.span.end.offset_in(source)..];
        format!("{before}{}{after}", self.replacement)
    }
}

impl LineAndColumn {
    fn offset_in(&self, source: &str) -> usize {
        let line_start: usize = source
            .split_inclusive('\n')
            .take(self.line - 1)
            .map(str::len)
            .sum();
        let before_column = source[line_start..].chars().take(self.column - 1);
        line_start + before_column.map(char::len_utf8).sum::<usize>()
    }
}

/// Checks out the last commit under `target`, with the npm packages that the generators read.
fn copy_last_commit() -> Result<PathBuf> {
    let copy = workspace::path("target/mutants/source");
    if copy.exists() {
        fs::remove_dir_all(&copy)?;
    }
    process::run(
        Command::new("git")
            .args(["clone", "--quiet"])
            .arg(workspace::path(""))
            .arg(&copy),
    )?;
    let packages = "xtask/contracts/node_modules";
    process::copy_folder(&workspace::path(packages), &copy.join(packages))?;
    Ok(copy)
}

/// What becomes of the mutant that is in the copy, or `None` if it does not compile.
fn judge(copy: &Path) -> Option<&'static str> {
    cargo(copy, "test --workspace --no-run").ok()?;
    if run_tests(copy).is_err() {
        return Some("killed by the tests");
    }
    for arguments in FUZZ_SLICE {
        if cargo(
            copy,
            &format!("run --package xtask -- {arguments} --no-reduce"),
        )
        .is_err()
        {
            return Some("killed by generated programs");
        }
    }
    Some("SURVIVED")
}

/// The data files run first, because they kill most mutants soonest.
fn run_tests(copy: &Path) -> Result<()> {
    cargo(
        copy,
        "test --workspace --test data -- --skip ewasm/ --skip stylus/",
    )?;
    cargo(copy, "test --workspace")
}

fn cargo(copy: &Path, arguments: &str) -> Result<()> {
    let mut command = Command::new("timeout");
    command
        .args([TIME_LIMIT, "cargo"])
        .args(arguments.split(' '))
        .current_dir(copy);
    // A little optimization makes the tests several times faster, and builds stay incremental.
    command.env("CARGO_PROFILE_DEV_OPT_LEVEL", "1");
    command.env("CARGO_TARGET_DIR", workspace::path("target/mutants/target"));
    process::output(&mut command)?;
    Ok(())
}
