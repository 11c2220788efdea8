//! What cargo knows of the workspace and its dependencies, and the `.crate` files.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;

use super::VERSION;
use crate::process;
use crate::workspace::cargo;

#[derive(Deserialize)]
pub(super) struct CargoMetadata {
    pub packages: Vec<CargoPackage>,
    target_directory: PathBuf,
}

#[derive(Deserialize)]
pub(super) struct CargoPackage {
    pub name: String,
    pub version: String,
    pub authors: Vec<String>,
    pub license: Option<String>,
    pub manifest_path: PathBuf,
    /// Its registry. A crate of the workspace has none.
    pub source: Option<String>,
    /// The registries that it may be published to, if there is a restriction.
    publish: Option<Vec<String>>,
}

impl CargoMetadata {
    /// Asks cargo, which also downloads the sources of all dependencies.
    pub(super) fn read() -> Result<CargoMetadata> {
        let json = process::output(&mut cargo("metadata --locked --format-version 1"))?;
        Ok(serde_json::from_str(&json)?)
    }
}

/// Packs each crate that is meant for publication, and returns the files.
pub(super) fn write(metadata: &CargoMetadata, folder: &Path) -> Result<Vec<PathBuf>> {
    // The check `install` builds the packed crates.
    let mut command = cargo("package --frozen --no-verify --allow-dirty");
    let mut file_names = Vec::new();
    for package in &metadata.packages {
        if package.source.is_none() && package.publish.is_none() {
            command.args(["--package", &package.name]);
            file_names.push(format!("{}-{VERSION}.crate", package.name));
        }
    }
    process::output(&mut command)?;

    let packed = metadata.target_directory.join("package");
    for name in &file_names {
        fs::copy(packed.join(name), folder.join(name))?;
    }
    Ok(file_names.iter().map(|name| folder.join(name)).collect())
}
