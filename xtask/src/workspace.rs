//! Where things are in the checkout, and the ferrosol binary that is built from it.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use ferrosol_reference::Solc;
use serde_json::Value;

use crate::process;

/// The solc release that ferrosol stands in for by default.
pub(crate) const LATEST_RELEASE: &str = "0.8.39";

/// A path from the root of the checkout.
pub(crate) fn path(relative: &str) -> PathBuf {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    package
        .parent()
        .expect("xtask is in a folder")
        .join(relative)
}

/// The binary to check: the one that `FERROSOL` names, or else the release build.
pub(crate) fn ferrosol() -> PathBuf {
    match env::var_os("FERROSOL") {
        Some(binary) => binary.into(),
        None => path("target/release/ferrosol"),
    }
}

/// Brings the binary of [`ferrosol`] up to date, unless another one was named.
pub(crate) fn build_ferrosol() -> Result<()> {
    if env::var_os("FERROSOL").is_some() {
        return Ok(());
    }
    process::run(&mut cargo(
        "build --locked --quiet --release --package ferrosol-cli",
    ))
}

/// A cargo command in the root of the checkout. The arguments are split at spaces.
pub(crate) fn cargo(arguments: &str) -> Command {
    let mut command = Command::new("cargo");
    command.args(arguments.split(' ')).current_dir(path(""));
    command
}

/// The ferrosol binary, standing in for a release of solc.
pub(crate) fn ferrosol_as(release: &str) -> Command {
    let mut command = Command::new(ferrosol());
    command.env("FERROSOL_SOLC_VERSION", release);
    command
}

/// The binary's answer to a Standard JSON request, with any errors in it.
pub(crate) fn ask_ferrosol(request: &Value, release: &str) -> Result<Value> {
    ferrosol_compare::run_compiler(ferrosol_as(release), request)
}

/// The folder of solc's npm package.
pub(crate) fn solc_package() -> PathBuf {
    path("tools/node_modules/solc")
}

pub(crate) fn start_solc() -> Result<Solc> {
    Solc::start(&solc_package())
}
