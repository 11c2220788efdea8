//! Finds sources and remappings where no build tool is asked, by the conventions of Foundry.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, anyhow};
use ferrosol::Remapping;

use crate::files;

/// One remapping for each entry of `lib`, and then those of `remappings.txt`. Of two remappings
/// with the same prefix the later one applies, so the file overrides the folder.
pub(super) fn find_remappings(base: &Path) -> Result<Vec<Remapping>> {
    let mut remappings = Vec::new();
    for folder in sorted_entries(&base.join("lib")).unwrap_or_default() {
        let name = folder.file_name().unwrap_or_default().display();
        let source_folder = if folder.join("src").is_dir() {
            "src/"
        } else {
            ""
        };
        remappings.push(Remapping {
            context: String::new(),
            prefix: format!("{name}/"),
            target: format!("lib/{name}/{source_folder}"),
        });
    }

    let list = base.join("remappings.txt");
    if list.exists() {
        for (line, number) in files::read_text(&list)?.lines().map(str::trim).zip(1..) {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let remapping = Remapping::try_from(line.to_owned())
                .map_err(|reason| anyhow!("line {number} of `{}`: {reason}", list.display()))?;
            remappings.push(remapping);
        }
    }
    Ok(remappings)
}

/// Replaces each named folder with the Solidity files in it, at any depth.
pub(super) fn expand_folders(named: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for path in named {
        if path.is_dir() {
            collect_sources(path, &mut found)?;
        } else {
            found.push(path.clone());
        }
    }
    Ok(found)
}

/// Symbolic links to folders are not followed, since they can form a cycle.
fn collect_sources(folder: &Path, found: &mut Vec<PathBuf>) -> Result<()> {
    let entries =
        sorted_entries(folder).with_context(|| format!("cannot read `{}`", folder.display()))?;
    for path in entries {
        if path.is_dir() && !path.is_symlink() {
            collect_sources(&path, found)?;
        } else if path.extension().is_some_and(|extension| extension == "sol") {
            found.push(path);
        }
    }
    Ok(())
}

fn sorted_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        paths.push(entry?.path());
    }
    paths.sort();
    Ok(paths)
}
