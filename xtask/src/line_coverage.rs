//! `cargo xtask line-coverage`: the share of each crate's lines that `cargo test --workspace` runs.
//!
//! It uses rustc's source-based coverage. `llvm-profdata` and `llvm-cov` must be on the path, and
//! be of the LLVM version that `rustc -vV` names.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::{process, workspace};

#[derive(clap::Args)]
pub(crate) struct LineCoverage {
    /// Fails if one of the compiler's main crates is below this percentage
    #[arg(long, default_value_t = 90.0)]
    min: f64,
}

/// The crates that the minimum applies to.
const MAIN_CRATES: [&str; 6] = ["syntax", "sema", "lower", "opt", "evm", "artifacts"];

#[derive(Default)]
struct LineCounts {
    total: u32,
    covered: u32,
}

impl LineCoverage {
    pub(crate) fn run(self) -> Result<()> {
        let folder = workspace::path("target/line-coverage");
        let binaries = run_tests(&folder)?;

        let profile = folder.join("all.profdata");
        let mut merge = Command::new("llvm-profdata");
        merge
            .args(["merge", "--sparse", "--output"])
            .arg(&profile)
            .arg(folder.join("profiles"));
        process::run(&mut merge)?;

        let mut export = Command::new("llvm-cov");
        export
            .args(["export", "--format=lcov", "--instr-profile"])
            .arg(&profile);
        for binary in binaries {
            export.arg("--object").arg(binary);
        }
        let lcov = process::output(&mut export)?;
        let report = folder.join("lcov.info");
        process::write(&report, &lcov)?;

        let mut below = MAIN_CRATES.to_vec();
        for (name, counts) in count_by_crate(&lcov) {
            let percentage = 100.0 * f64::from(counts.covered) / f64::from(counts.total);
            println!("{name:12} {percentage:5.1}% of {} lines", counts.total);
            if percentage >= self.min {
                below.retain(|&other| other != name);
            }
        }
        println!("Each line's count is in {}.", report.display());
        ensure!(
            below.is_empty(),
            "these crates are below {}%: {below:?}",
            self.min
        );
        Ok(())
    }
}

/// Runs the tests with instrumentation, and returns the binaries that were built for them.
fn run_tests(folder: &Path) -> Result<Vec<PathBuf>> {
    // Only the workspace is instrumented. Counters in the embedded EVM would slow every test.
    let wrapper = folder.join("rustc-wrapper");
    process::write(&wrapper, "#!/bin/sh\nexec \"$@\" -C instrument-coverage\n")?;
    process::run(Command::new("chmod").arg("+x").arg(&wrapper))?;

    let profiles = folder.join("profiles");
    let test = |arguments: &str| {
        let mut command = workspace::cargo(&format!("test --workspace --tests {arguments}"));
        command.env("CARGO_TARGET_DIR", folder);
        command.env("RUSTC_WORKSPACE_WRAPPER", &wrapper);
        // The counters are added before optimization, so it changes only how long the tests take.
        command.env("CARGO_PROFILE_DEV_OPT_LEVEL", "1");
        command.env("CARGO_INCREMENTAL", "0");
        command.env("LLVM_PROFILE_FILE", profiles.join("%4m.profraw"));
        command
    };

    let mut binaries = Vec::new();
    for line in process::output(&mut test("--no-run --message-format json"))?.lines() {
        let message: Value = serde_json::from_str(line).context("cargo printed no JSON")?;
        binaries.extend(message["executable"].as_str().map(PathBuf::from));
    }
    // The counts of an earlier run, and those of build scripts, must not be added.
    if profiles.exists() {
        fs::remove_dir_all(&profiles)?;
    }
    process::run(&mut test("--quiet"))?;
    Ok(binaries)
}

/// Adds up the lines of an LCOV report, for each folder in `crates/`.
fn count_by_crate(lcov: &str) -> BTreeMap<&str, LineCounts> {
    let crates = workspace::path("crates/").display().to_string();
    let mut counts: BTreeMap<&str, LineCounts> = BTreeMap::new();
    let mut current = None;
    for record in lcov.lines() {
        if let Some(path) = record.strip_prefix("SF:") {
            let in_crate = path
                .strip_prefix(&crates)
                .and_then(|rest| rest.split_once("/src/"));
            current = in_crate.map(|(name, _)| name);
        } else if let Some(line) = record.strip_prefix("DA:")
            && let Some(name) = current
        {
            let counts = counts.entry(name).or_default();
            counts.total += 1;
            if !line.ends_with(",0") {
                counts.covered += 1;
            }
        }
    }
    counts
}
