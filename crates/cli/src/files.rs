//! Reads and writes whole files. Writes are atomic, so no reader sees half a file.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};

/// The file name that stands for standard input.
pub(crate) const STANDARD_INPUT: &str = "-";

/// The first size of the buffer for standard input, which holds most requests without being copied.
/// The part that stays unused is never touched, and so takes no memory.
const STANDARD_INPUT_BYTES: usize = 8 << 20;

/// A file that is yet to be written into a folder.
pub(crate) struct NamedFile {
    /// The name within the folder.
    pub name: String,
    /// The bytes to write.
    pub content: Vec<u8>,
}

/// Reads a file or standard input.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    if path == STANDARD_INPUT {
        let mut bytes = Vec::with_capacity(STANDARD_INPUT_BYTES);
        io::stdin()
            .read_to_end(&mut bytes)
            .context("cannot read standard input")?;
        return Ok(bytes);
    }
    fs::read(path).with_context(|| cannot_read(path))
}

/// Reads a text file that is not a source, such as a list of libraries.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    let bytes = read(path)?;
    let text = ferrosol::decode_text(&bytes).with_context(|| cannot_read(path))?;
    Ok(text.into_owned())
}

/// Reads a Solidity, Yul or SSA source.
pub(crate) fn read_source(path: &Path) -> Result<String> {
    ferrosol::decode_source(read(path)?).with_context(|| cannot_read(path))
}

/// Reads and parses a JSON file.
pub(crate) fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_str(&read_text(path)?).with_context(|| cannot_read(path))
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read `{}`", path.display())
}

/// Writes a file, replacing any that exists.
pub(crate) fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    replace(path, content.as_ref()).with_context(|| format!("cannot write `{}`", path.display()))
}

/// Writes a temporary file in the same folder, and then renames it. A symbolic link stays a link,
/// and the file keeps its permissions.
fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing
        .as_ref()
        .is_some_and(|metadata| !metadata.is_file())
    {
        // A device or a pipe, such as `/dev/stdout`, must not be replaced.
        return fs::write(path, content);
    }

    let target = if existing.is_some() {
        path.canonicalize()?
    } else {
        std::path::absolute(path)?
    };
    let folder = target.parent().unwrap_or(&target);
    let mut file =
        tempfile::Builder::new().make_in(folder, |temporary| fs::File::create_new(temporary))?;
    file.write_all(content)?;
    if let Some(metadata) = existing {
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.persist(target)?;
    Ok(())
}

/// Writes files into a folder. Nothing is written if two of them have the same name, or if one
/// exists already and `overwrite` is off.
pub(crate) fn write_all(folder: &Path, files: &[NamedFile], overwrite: bool) -> Result<()> {
    let mut names = BTreeSet::new();
    for file in files {
        let path = folder.join(&file.name);
        ensure!(
            names.insert(&file.name),
            "two outputs would both be written to `{}`; rename a source",
            path.display()
        );
        ensure!(
            overwrite || !path.exists(),
            "`{}` exists; give `--overwrite` to replace it",
            path.display()
        );
    }

    fs::create_dir_all(folder).with_context(|| format!("cannot create `{}`", folder.display()))?;
    for file in files {
        write(&folder.join(&file.name), &file.content)?;
    }
    Ok(())
}
