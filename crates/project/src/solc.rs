//! Finds and starts a real solc. Nothing is downloaded.
//!
//! A program counts only if it reports the wanted release itself, and is not ferrosol.

use std::ffi::OsStr;
use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use semver::Version;

const SOLJSON_WRAPPER: &str = include_str!("soljson.cjs");

/// The folders in Hardhat's cache where versions 3 and 2 keep a folder for each platform.
const HARDHAT_FOLDERS: [&str; 2] = ["compilers-v3", "compilers-v2"];

/// A solc on this machine: a program, or a `soljson.js` that Node.js runs.
#[derive(Clone, Debug)]
pub struct Solc {
    path: PathBuf,
}

impl Solc {
    /// The solc at a path.
    pub fn at(path: &Path) -> Solc {
        Solc {
            path: path.to_owned(),
        }
    }

    /// Finds a release. `configured` is the compiler that a project names, and `root` is that
    /// project's folder. Apart from that compiler, a native one is preferred, as it is faster.
    pub fn find(version: &Version, configured: Option<&Path>, root: Option<&Path>) -> Result<Solc> {
        let mut installed = Vec::from_iter(ferrosol_forge::svm_binary(version));
        installed.extend(in_hardhat_cache(version));
        installed.extend(on_path());
        installed.extend(root.map(|root| root.join("node_modules/solc/soljson.js")));
        installed.sort_by_key(|path| is_soljson(path));

        let paths = configured
            .into_iter()
            .chain(installed.iter().map(PathBuf::as_path));
        let mut candidates = paths.map(Solc::at);
        let found = candidates.find(|solc| solc.release().as_ref() == Some(version));
        found.with_context(|| {
            format!(
                "there is no solc {version} in the project's settings, in svm's folder, in \
                 Hardhat's cache or on PATH; build the project with solc once, or name one with \
                 `--solc`"
            )
        })
    }

    /// A command that takes `--standard-json`, and then a request on standard input.
    pub fn command(&self) -> Command {
        if !is_soljson(&self.path) {
            return Command::new(&self.path);
        }
        let mut node = Command::new("node");
        node.args(["--eval", SOLJSON_WRAPPER, "--"]).arg(&self.path);
        node
    }

    /// The release that it reports, unless it does not run or is ferrosol.
    pub fn release(&self) -> Option<Version> {
        if !self.path.is_file() {
            return None;
        }
        let mut command = self.command();
        let finished = command
            .arg("--version")
            .stdin(Stdio::null())
            .output()
            .ok()?;
        let text = String::from_utf8_lossy(&finished.stdout);
        if text.contains("ferrosol") {
            return None;
        }
        let (_, version) = text.rsplit_once("Version: ")?;
        parse_release(version.trim()).ok()
    }
}

impl fmt::Display for Solc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.display().fmt(f)
    }
}

/// The releases in svm's folder, among which a plain forge chooses. If there are none, that of the
/// solc on `PATH`.
pub(crate) fn installed_releases() -> Vec<Version> {
    let mut releases = ferrosol_forge::installed_versions().unwrap_or_default();
    if releases.is_empty() {
        releases.extend(on_path().find_map(|path| Solc::at(&path).release()));
    }
    releases
}

/// Reads the release in a version such as `0.8.26+commit.8a97fa7a.Linux.g++`.
pub(crate) fn parse_release(text: &str) -> Result<Version, semver::Error> {
    let release = text.split_once(['+', '-']).map_or(text, |(start, _)| start);
    Version::parse(release)
}

fn on_path() -> impl Iterator<Item = PathBuf> {
    which::which_all("solc").into_iter().flatten()
}

/// The files with names such as `solc-linux-amd64-v0.8.26+commit.8a97fa7a`, for all platforms.
fn in_hardhat_cache(version: &Version) -> Vec<PathBuf> {
    let Some(mut cache) = dirs::cache_dir() else {
        return Vec::new();
    };
    cache.push("hardhat-nodejs");
    if cfg!(windows) {
        cache.push("Cache");
    }
    let platforms = HARDHAT_FOLDERS
        .iter()
        .flat_map(|name| entries(&cache.join(name)));
    let files = platforms.flat_map(|platform| entries(&platform));
    let infix = format!("-v{version}");
    files
        .filter(|file| file_name(file).contains(&infix))
        .collect()
}

fn is_soljson(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "js")
}

/// The sorted entries of a folder, which need not exist.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

fn file_name(path: &Path) -> &str {
    path.file_name().and_then(OsStr::to_str).unwrap_or_default()
}
