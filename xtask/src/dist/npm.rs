//! The npm package `ferrosol`, and the package with the binary for one platform.
//!
//! The former lists one of the latter for each platform as an optional dependency, and npm installs
//! the one whose `os` and `cpu` fit. So nothing has to run during an install.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};

use super::file_tree::FileTree;
use super::platform::{Platform, System};
use super::{BINARY_NAME, LICENCE, NativeBuild, VERSION};
use crate::{process, workspace};

/// `packages/npm/binary.js` makes the same name.
fn binary_package_name(platform: Platform) -> String {
    format!("@ferrosol/{}", platform.name())
}

/// Packs `packages/npm` with the built files in `web`.
pub(super) fn write_main_package(
    web: &Path,
    licences: &FileTree,
    folder: &Path,
) -> Result<PathBuf> {
    let sources = workspace::path("packages/npm");
    let mut files = FileTree::read(&sources)?;
    files.add_tree("", FileTree::read(&web.join("npm"))?);
    files.add_tree("", licences.clone());
    files.add_program("launcher.js", process::read(&sources.join("launcher.js"))?);

    let mut manifest: Value = serde_json::from_str(&process::read(&sources.join("package.json"))?)?;
    manifest["version"] = VERSION.into();
    for platform in Platform::all() {
        manifest["optionalDependencies"][binary_package_name(platform)] = VERSION.into();
    }
    write_package(
        files,
        &manifest,
        folder.join(format!("ferrosol-{VERSION}.tgz")),
    )
}

pub(super) fn write_binary_package(native: &NativeBuild, folder: &Path) -> Result<PathBuf> {
    let platform = native.platform;
    let name = platform.name();
    let mut manifest = json!({
        "name": binary_package_name(platform),
        "version": VERSION,
        "description": format!("The binary of the package `ferrosol` for {name}"),
        "license": LICENCE,
        "os": [platform.node_system()],
        "cpu": [platform.node_processor()],
        // Yarn could otherwise keep the binary in a zip file.
        "preferUnplugged": true,
    });
    if platform.system == System::Linux {
        manifest["libc"] = json!(["glibc"]);
    }
    let mut files = native.licences.clone();
    files.add_program(BINARY_NAME, native.bytes);
    write_package(
        files,
        &manifest,
        folder.join(format!("ferrosol-{name}-{VERSION}.tgz")),
    )
}

fn write_package(mut files: FileTree, manifest: &Value, path: PathBuf) -> Result<PathBuf> {
    files.add("package.json", format!("{manifest:#}\n"));
    files.within("package").write_tar_gz(path)
}
