//! The folder in which svm, the version manager within forge, keeps the releases of solc.

use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use semver::Version;

/// The name of svm's folder in the home folder. If it exists, svm looks nowhere else.
pub(crate) const FOLDER_NAME: &str = ".svm";

/// The folder in which a plain forge looks for solc. It may not exist yet.
pub fn svm_folder() -> Result<PathBuf> {
    let in_home = home_folder()?.join(FOLDER_NAME);
    match dirs::data_dir() {
        Some(data) if !in_home.exists() && data.exists() => Ok(data.join("svm")),
        _ => Ok(in_home),
    }
}

/// Where a plain forge has the given release of solc, if it has it.
pub fn svm_binary(version: &Version) -> Result<PathBuf> {
    Ok(binary_in(&svm_folder()?, version))
}

/// The releases of solc that a plain forge has.
pub fn installed_versions() -> Result<Vec<Version>> {
    Ok(versions_in(&svm_folder()?).collect())
}

pub(crate) fn versions_in(folder: &Path) -> impl Iterator<Item = Version> + use<> {
    entries(folder).filter_map(|entry| Version::parse(entry.file_name().to_str()?).ok())
}

/// A folder that cannot be listed counts as empty, since a user need not have a home.
pub(crate) fn entries(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

pub(crate) fn home_folder() -> Result<PathBuf> {
    dirs::home_dir().context("cannot find the home folder")
}

/// The place of a release within a folder that is laid out as svm's.
pub(crate) fn binary_in(folder: &Path, version: &Version) -> PathBuf {
    folder.join(format!("{version}/solc-{version}"))
}

/// Whether a release is one of those that are left to solc.
pub(crate) fn is_before_0_8(version: &Version) -> bool {
    version.major == 0 && version.minor < 8
}
