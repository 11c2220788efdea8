//! Reads and writes whole files. A file is written whole or not at all.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};

/// What stands for standard input in place of a file's name.
pub(crate) const STANDARD_INPUT: &str = "-";

pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    if path == STANDARD_INPUT {
        let mut bytes = Vec::new();
        io::stdin()
            .read_to_end(&mut bytes)
            .context("cannot read standard input")?;
        return Ok(bytes);
    }
    fs::read(path).with_context(|| cannot_read(path))
}

/// Reads any text file but a source.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    Ok(ferrosol::decode_text(&read(path)?)
        .with_context(|| cannot_read(path))?
        .into_owned())
}

pub(crate) fn read_source(path: &Path) -> Result<String> {
    ferrosol::decode_source(read(path)?).with_context(|| cannot_read(path))
}

pub(crate) fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_str(&read_text(path)?).with_context(|| cannot_read(path))
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read `{}`", path.display())
}

pub(crate) fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    replace(path, content.as_ref()).with_context(|| format!("cannot write `{}`", path.display()))
}

/// Writes beside the file and then renames. A symbolic link stays a link, and the file keeps its permissions.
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

/// Writes named files into a folder. Nothing is written if one of them would replace another.
pub(crate) fn write_all(folder: &Path, files: &[(String, Vec<u8>)], overwrite: bool) -> Result<()> {
    let mut names = BTreeSet::new();
    for (name, _) in files {
        let path = folder.join(name);
        ensure!(
            names.insert(name),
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
    for (name, content) in files {
        write(&folder.join(name), content)?;
    }
    Ok(())
}
