//! Runs a project's tests under forge, and records them.
//!
//! forge reports the calls of only the last run of a fuzz test or an invariant test. So each test
//! gets one run, and forge is started again with another seed for each further case.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use walkdir::WalkDir;

use super::Recording;

/// The folder, within forge's cache folder, that takes all that forge writes while it records.
const WORK_FOLDER: &str = "ferrosol-replay";
/// The signatures of fuzz tests, which have parameters, and of invariant tests.
const RANDOM_TESTS: &str = r"\([^)]|^invariant|^statefulFuzz";

/// The settings that differ from the project's while forge records.
const OVERRIDES: [(&str, &str); 7] = [
    ("FOUNDRY_FUZZ_RUNS", "1"),
    ("FOUNDRY_INVARIANT_RUNS", "1"),
    ("FORGE_ALLOW_FAILURE", "true"),
    ("FORGE_SNAPSHOT_CHECK", "false"),
    ("FORGE_SNAPSHOT_EMIT", "false"),
    // These would be printed in front of the report.
    ("FOUNDRY_LIVE_LOGS", "false"),
    ("FOUNDRY_SHOW_PROGRESS", "false"),
];

/// How to record the tests of a Foundry project.
pub struct Recorder<'r> {
    /// The ferrosol binary. It runs forge, and compiles the tests.
    pub ferrosol: &'r Path,
    /// The folder that has `foundry.toml`.
    pub root: &'r Path,
    /// forge's profile, unless forge is to choose it.
    pub profile: Option<&'r str>,
    /// More arguments for `forge test`, such as filters.
    pub arguments: &'r [OsString],
    /// How many runs of each fuzz test and invariant test are recorded.
    pub random_cases: u32,
}

impl Recorder<'_> {
    /// Runs the tests. The project's own artifacts, snapshots and lists of failures are left alone.
    pub fn record(&self) -> Result<Recording> {
        let config = json_from(self.forge().args(["config", "--json"]))?;
        let config: Value = serde_json::from_str(&config)
            .context("cannot understand the answer of `forge config --json`")?;
        let path_of = |key: &str| self.root.join(config[key].as_str().unwrap_or_default());
        let folder = std::path::absolute(path_of("cache_path").join(WORK_FOLDER))?;

        let mut recording = Recording::new(&config)?;
        for case in 0..self.random_cases {
            // forge would run an input that has failed before, in place of a new one.
            let failures = tempfile::tempdir().context("cannot create a temporary folder")?;
            let mut command = self.test_command(&folder, failures.path(), case);
            if case > 0 && config["match_test"].is_null() {
                command.env("FOUNDRY_MATCH_TEST", RANDOM_TESTS);
            }
            recording
                .add_report(&json_from(&mut command)?)
                .context("cannot understand the answer of `forge test --json`")?;
            ensure!(!recording.tests.is_empty(), "forge finds no tests");
            if !recording.tests.iter().any(|test| test.is_random) {
                break;
            }
        }

        for file in artifact_files(&folder.join("out")) {
            let context = || format!("cannot read the artifact `{}`", file.display());
            let json = fs::read_to_string(&file).with_context(context)?;
            recording.add_artifact(&json).with_context(context)?;
        }
        // A test may also deploy code that it reads from the project's own artifacts. Any tool may
        // have written those, so one that cannot be read is no error.
        for file in artifact_files(&path_of("out")) {
            if let Ok(json) = fs::read_to_string(&file) {
                recording.add_artifact(&json).ok();
            }
        }
        Ok(recording)
    }

    fn forge(&self) -> Command {
        let mut command = Command::new(self.ferrosol);
        command.arg("forge").current_dir(self.root);
        if let Some(profile) = self.profile {
            command.env("FOUNDRY_PROFILE", profile);
        }
        command
    }

    fn test_command(&self, folder: &Path, failures: &Path, case: u32) -> Command {
        let mut command = self.forge();
        // With `--json`, this verbosity gives the traces of all tests. A higher one adds every
        // instruction to them.
        command
            .args(["test", "--json", "-vvv"])
            .args(self.arguments);
        command
            .envs(OVERRIDES)
            .env("FOUNDRY_OUT", folder.join("out"))
            .env("FOUNDRY_BUILD_INFO_PATH", folder.join("build-info"))
            .env("FOUNDRY_CACHE_PATH", folder.join("cache"))
            .env("FOUNDRY_TEST_FAILURES_FILE", failures.join("tests"))
            .env("FOUNDRY_FUZZ_FAILURE_PERSIST_DIR", failures.join("fuzz"))
            .env(
                "FOUNDRY_INVARIANT_FAILURE_PERSIST_DIR",
                failures.join("invariant"),
            )
            .env("FOUNDRY_FUZZ_SEED", format!("{:#x}", case + 1));
        command
    }
}

/// Runs forge, and returns the JSON that it prints.
fn json_from(command: &mut Command) -> Result<String> {
    // A report can have hundreds of megabytes. It is read only when forge has freed its own copy.
    let mut file = tempfile::tempfile().context("cannot create a temporary file")?;
    let output = command
        .stdin(Stdio::null())
        .stdout(file.try_clone()?)
        .output();
    let output = output.context("cannot run forge")?;
    file.rewind()?;
    let text = io::read_to_string(file).context("cannot read forge's answer")?;
    if !output.status.success() || !text.starts_with('{') {
        let mut said = String::from_utf8_lossy(&output.stderr).into_owned();
        if !text.starts_with('{') {
            said += &text;
        }
        bail!(
            "forge cannot run the tests ({})\n{}",
            output.status,
            said.trim()
        );
    }
    Ok(text)
}

/// The files within a folder, if it exists, that are in a folder named after a Solidity source.
fn artifact_files(out: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in WalkDir::new(out).sort_by_file_name().into_iter().flatten() {
        let path = entry.into_path();
        let folder_extension = path.parent().and_then(Path::extension);
        if path.is_file() && folder_extension.is_some_and(|extension| extension == "sol") {
            files.push(path);
        }
    }
    files
}
