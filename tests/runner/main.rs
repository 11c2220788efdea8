//! Runs every data file under `tests/`. `docs/testing.md` describes their formats.
//!
//! A data file holds an input, a comment of four dashes, and what the input must give. Each folder
//! has a runner that computes the second part from the first. With `UPDATE_EXPECT=1` the result is
//! written into the file, and otherwise it must equal what is there.
//!
//! Cargo runs a test in the folder of its package, so all paths here are relative to `tests/`.

mod completeness;
mod counts;
mod data_file;
mod diagnostics;
mod execute;
mod exposure;
mod gas;
mod outputs;
mod passes;
mod request;
mod script;
mod wasm;

use anyhow::{Result, bail, ensure};
use libtest_mimic::{Arguments, Trial};

use data_file::DataFile;

/// Computes the expectation for a file. The old expectation may list the calls to make.
type Runner = fn(&DataFile) -> Result<String>;

const FOLDERS: &[(&str, Runner)] = &[
    ("codes", diagnostics::run_cases),
    ("counts", counts::run),
    ("diagnostics", diagnostics::run),
    ("execute", execute::run),
    ("exposure", exposure::run),
    ("gas", gas::run),
    ("outputs", outputs::run),
    ("passes", passes::run),
    ("scheduler", outputs::run),
];

fn main() {
    let mut trials = Vec::new();
    for &(folder, runner) in FOLDERS {
        for file in DataFile::read_folder(folder) {
            let name = format!("{folder}/{}", file.name());
            trials.push(trial(name, move || check(&file, runner)));
        }
    }
    trials.extend(wasm::trials());
    trials.extend(completeness::trials());
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn trial(name: String, test: impl FnOnce() -> Result<()> + Send + 'static) -> Trial {
    Trial::test(name, || test().map_err(|error| format!("{error:#}").into()))
}

fn check(file: &DataFile, runner: Runner) -> Result<()> {
    let found: String = runner(file)?
        .lines()
        .map(|line| format!("{}\n", line.trim_end()))
        .collect();
    ensure!(!found.is_empty(), "the test expects nothing");
    if found == file.expected {
        return Ok(());
    }
    if std::env::var_os("UPDATE_EXPECT").is_some() {
        return file.write_expectation(&found);
    }
    let difference = similar::TextDiff::from_lines(&file.expected, &found);
    bail!("{}", difference.unified_diff().header("expected", "found"))
}
