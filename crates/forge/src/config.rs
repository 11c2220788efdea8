//! Asks forge for the settings of a project that say who compiles, and where the results go.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::arguments::Arguments;

/// The flags that override a field of [`Config`]. `forge config` takes them too.
const OVERRIDING_FLAGS: [&str; 7] = [
    "--root",
    "--config-path",
    "--use",
    "--contracts",
    "--out",
    "--cache-path",
    "--build-info-path",
];

/// A part of the answer of `forge config --json`. The paths are relative to `root`, or absolute.
#[derive(Debug, Deserialize)]
pub(crate) struct Config {
    /// The answer lacks it.
    #[serde(skip)]
    pub root: PathBuf,
    /// A version, or the path of a compiler. Without it, forge goes by the pragmas.
    pub solc: Option<String>,
    pub src: PathBuf,
    pub out: PathBuf,
    pub cache_path: PathBuf,
    pub broadcast: PathBuf,
    pub build_info_path: Option<PathBuf>,
}

impl Config {
    /// The settings under which `forge` would run with `arguments`.
    pub(crate) fn load(forge: &Path, arguments: &Arguments) -> Result<Config> {
        let mut command = Command::new(forge);
        // forge accepts `--build-info-path` only beside `--build-info`.
        command.args(["config", "--json", "--build-info"]);
        for flag in OVERRIDING_FLAGS {
            if let Some(value) = arguments.value(flag) {
                command.arg(flag).arg(value);
            }
        }
        let output = command.output().context("cannot run forge")?;
        ensure!(
            output.status.success(),
            "forge cannot read the project's settings:\n{}",
            String::from_utf8_lossy(&output.stderr).trim_end()
        );
        let config: Config = serde_json::from_slice(&output.stdout)
            .context("cannot understand the answer of `forge config --json`")?;
        let root = root_for(arguments).context("cannot find the project's folder")?;
        Ok(Config { root, ..config })
    }
}

fn root_for(arguments: &Arguments) -> std::io::Result<PathBuf> {
    // These variables win even over the flags.
    let from_environment =
        std::env::var_os("FOUNDRY_ROOT").or_else(|| std::env::var_os("DAPP_ROOT"));
    if let Some(root) = from_environment {
        Ok(std::env::current_dir()?.join(root))
    } else if let Some(file) = arguments.value("--config-path") {
        let mut root = std::path::absolute(file)?;
        root.pop();
        Ok(root)
    } else if let Some(root) = arguments.value("--root") {
        std::path::absolute(root)
    } else {
        Ok(find_root(&std::env::current_dir()?))
    }
}

/// The root of the project in which forge finds itself when it starts in `folder`, an absolute
/// path. It is the nearest folder with a `foundry.toml` or a Git repository, or else `folder`.
pub fn find_root(folder: &Path) -> PathBuf {
    let root = folder.ancestors().find(|path| is_root(path));
    root.unwrap_or(folder).into()
}

/// Whether `folder` is marked as the root of a project.
pub(crate) fn is_root(folder: &Path) -> bool {
    folder.join("foundry.toml").is_file() || folder.join(".git").exists()
}
