//! Asks Hardhat for its compilation jobs, by running `jobs.cjs` in the project.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::json;

use crate::plan::{BuildPlan, Job, Query};
use crate::process;

const SCRIPT: &str = include_str!("jobs.cjs");

const CONFIG_FILES: [&str; 4] = [
    "hardhat.config.ts",
    "hardhat.config.js",
    "hardhat.config.cts",
    "hardhat.config.cjs",
];

#[derive(Deserialize)]
struct Answer {
    profile: Option<String>,
    jobs: Vec<Job>,
}

pub(crate) fn find_root(folder: &Path) -> Option<PathBuf> {
    let is_root = |folder: &&Path| CONFIG_FILES.iter().any(|name| folder.join(name).is_file());
    folder.ancestors().find(is_root).map(Path::to_owned)
}

/// Finds Node.js, and checks that Hardhat is where it will look.
pub(crate) fn find_node(root: &Path) -> Result<PathBuf> {
    let is_installed = |folder: &Path| folder.join("node_modules/hardhat").is_dir();
    ensure!(
        root.ancestors().any(is_installed),
        "Hardhat is not installed in the project; run `npm install`"
    );
    which::which("node").ok().context("Node.js is not on PATH")
}

pub(crate) fn plan(root: &Path, query: &Query) -> Result<BuildPlan> {
    // A configuration or a plugin may print anything, so the answer goes into a file.
    let scratch = tempfile::tempdir().context("cannot create a temporary folder")?;
    let script = scratch.path().join("jobs.cjs");
    let answer = scratch.path().join("answer.json");
    fs::write(&script, SCRIPT)?;
    let question = json!({
        "program": query.program,
        "profile": query.profile,
        "files": query.files,
        "needsSolc": query.needs_solc,
        "answer": answer,
    });
    fs::write(scratch.path().join("query.json"), question.to_string())?;

    let mut node = Command::new(find_node(root)?);
    process::output(node.arg(script).current_dir(root), "Hardhat")?;
    let bytes = fs::read(answer).context("Hardhat has ended without an answer")?;
    let Answer { profile, jobs } =
        serde_json::from_slice(&bytes).context("cannot understand Hardhat's compilation jobs")?;
    Ok(BuildPlan { profile, jobs })
}
