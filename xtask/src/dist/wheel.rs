//! The wheel for PyPI. It holds no Python: the binary is a script, which pip puts on the `PATH`.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use sha2::{Digest, Sha256};

use super::file_tree::FileTree;
use super::{BINARY_NAME, LICENCE, NativeBuild, VERSION};
use crate::{process, workspace};

pub(super) fn write(native: &NativeBuild, folder: &Path) -> Result<PathBuf> {
    let name = format!("ferrosol-{VERSION}");
    let tag = format!("py3-none-{}", native.platform.wheel_tag(native.path)?);

    let mut files = FileTree::default();
    files.add_program(&format!("{name}.data/scripts/{BINARY_NAME}"), native.bytes);
    let info = format!("{name}.dist-info");
    files.add_tree(&format!("{info}/licenses"), native.licences.clone());
    files.add(&format!("{info}/METADATA"), metadata(&native.licences)?);
    files.add(
        &format!("{info}/WHEEL"),
        format!("Wheel-Version: 1.0\nGenerator: xtask\nRoot-Is-Purelib: false\nTag: {tag}\n"),
    );
    add_record(&mut files, &format!("{info}/RECORD"))?;
    files.write_zip(folder.join(format!("{name}-{tag}.whl")))
}

fn metadata(licences: &FileTree) -> Result<String> {
    let mut text = format!(
        "Metadata-Version: 2.4\n\
         Name: ferrosol\n\
         Version: {VERSION}\n\
         Summary: A Solidity and Yul compiler that replaces solc\n\
         Keywords: solidity,yul,solc,compiler,ethereum\n\
         Classifier: Topic :: Software Development :: Compilers\n\
         Description-Content-Type: text/markdown\n\
         License-Expression: {LICENCE}\n"
    );
    for (name, _) in licences.contents() {
        writeln!(text, "License-File: {name}")?;
    }
    let description = process::read(&workspace::path("README.md"))?;
    Ok(format!("{text}\n{description}"))
}

/// Adds the list of all files with their hashes and sizes. It names itself without either.
fn add_record(files: &mut FileTree, record_name: &str) -> Result<()> {
    let mut record = String::new();
    for (name, bytes) in files.contents() {
        let hash = URL_SAFE_NO_PAD.encode(Sha256::digest(bytes));
        writeln!(record, "{name},sha256={hash},{}", bytes.len())?;
    }
    writeln!(record, "{record_name},,")?;
    files.add(record_name, record);
    Ok(())
}
