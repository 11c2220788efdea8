//! The outside suites: solc's public test cases and thirteen real projects, with forge and a solc.
//!
//! They are other people's sources, so they are not in the repository. They are looked for in a
//! folder `shared` beside the checkout, or where `FERROSOL_SHARED` says.

use std::env;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::read_to_string;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use flate2::read::GzDecoder;
use serde_json::Value;

use crate::{process, workspace};

pub(crate) fn root() -> PathBuf {
    match env::var_os("FERROSOL_SHARED") {
        Some(folder) => folder.into(),
        None => workspace::path("../shared"),
    }
}

pub(crate) fn is_present() -> bool {
    root().is_dir()
}

pub(crate) fn path(relative: &str) -> PathBuf {
    root().join(relative)
}

/// Where `projects setup` installs the tools and the projects.
fn installed(relative: &str) -> PathBuf {
    let cache = match env::var_os("XDG_CACHE_HOME") {
        Some(folder) => PathBuf::from(folder),
        None => env::home_dir().unwrap_or_default().join(".cache"),
    };
    cache.join("ferrosol-projects").join(relative)
}

/// The folder that holds `forge` and `solc`.
pub(crate) fn binaries() -> PathBuf {
    installed("bin")
}

/// The value of `PATH`, with the folder of `forge` and `solc` in front.
pub(crate) fn search_path() -> Result<OsString> {
    let inherited = env::var_os("PATH").unwrap_or_default();
    let folders = [binaries()].into_iter().chain(env::split_paths(&inherited));
    Ok(env::join_paths(folders)?)
}

/// A solc that can be run as a program.
pub(crate) fn solc() -> PathBuf {
    installed("bin/solc")
}

/// forge in a project's folder, with this compiler.
pub(crate) fn forge(project: &Path, compiler: &Path) -> Command {
    let mut command = Command::new(installed("bin/forge"));
    command.current_dir(project).env("FOUNDRY_SOLC", compiler);
    command
}

/// The cases of one of solc's suites, with one JSON object on each line.
pub(crate) fn conformance_cases(suite: &str) -> Result<String> {
    let file = File::open(path(&format!("conformance/{suite}.jsonl.gz")))?;
    Ok(read_to_string(GzDecoder::new(file))?)
}

/// A real project, as forge would ask for it to be compiled.
pub(crate) struct Project {
    pub name: String,
    pub request: Value,
    /// The release of solc that the project is written for.
    pub release: String,
}

/// All projects, in the order of their names.
pub(crate) fn projects() -> Result<Vec<Project>> {
    let entries = fs::read_dir(installed("projects")).context("the projects are not set up")?;
    let mut names = Vec::new();
    for entry in entries {
        names.push(entry?.file_name().display().to_string());
    }
    ensure!(!names.is_empty(), "the projects are not set up");
    names.sort();
    names.into_iter().map(project).collect()
}

pub(crate) fn project(name: String) -> Result<Project> {
    let mut command = Command::new(path("projects/projects"));
    let printed = command.args(["input", &name]).output()?;
    // The note on standard error ends with `FERROSOL_SOLC_VERSION=0.8.N`.
    let note = String::from_utf8(printed.stderr)?;
    ensure!(printed.status.success(), "{note}");
    let (_, release) = note
        .trim()
        .rsplit_once('=')
        .context("no release is named")?;
    Ok(Project {
        name,
        request: serde_json::from_slice(&printed.stdout)?,
        release: release.to_owned(),
    })
}

/// Copies a project into `folder`, and returns the path of the copy.
pub(crate) fn copy_project(name: &str, folder: &Path) -> Result<PathBuf> {
    let copy = folder.join(name);
    process::copy_folder(&installed("projects").join(name), &copy)?;
    Ok(copy)
}
