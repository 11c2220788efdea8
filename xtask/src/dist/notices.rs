//! The legal texts that go with a binary: ferrosol's licences, and those of the crates in it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use regex::Regex;

use super::LICENCE_FILES;
use super::crates::{CargoMetadata, CargoPackage};
use super::file_tree::FileTree;
use crate::process;
use crate::workspace::cargo;

const INTRODUCTION: &str = "\
ferrosol is built with Rust's standard library (MIT OR Apache-2.0, by the Rust Project Developers)
and with the crates below. The notices that they come with follow the list.
";

/// The files for a build of the crate `root` for `target`.
pub(super) fn licences(metadata: &CargoMetadata, root: &str, target: &str) -> Result<FileTree> {
    let mut files = FileTree::default();
    for name in LICENCE_FILES {
        files.add_from_checkout(name)?;
    }
    let dependencies = linked_dependencies(metadata, root, target)?;
    files.add("THIRD-PARTY-NOTICES", notices(&dependencies)?);
    Ok(files)
}

/// The crates of others whose code can be in the binary, in the order of their names.
fn linked_dependencies<'m>(
    metadata: &'m CargoMetadata,
    root: &str,
    target: &str,
) -> Result<Vec<&'m CargoPackage>> {
    let mut tree = cargo("tree --frozen --edges normal,no-proc-macro --prefix none --format {p}|");
    let tree = process::output(tree.args(["--package", root, "--target", target]))?;
    let linked: BTreeSet<&str> = tree.lines().flat_map(|line| line.split('|')).collect();

    let packages = metadata.packages.iter();
    let is_linked = |package: &&CargoPackage| linked.contains(title(package).as_str());
    Ok(packages.filter(is_linked).collect())
}

/// The name and the version, as `cargo tree` writes them for a crate from a registry.
fn title(package: &CargoPackage) -> String {
    format!("{} v{}", package.name, package.version)
}

fn notices(packages: &[&CargoPackage]) -> Result<String> {
    let is_notice = Regex::new("(?i)^(licen[cs]e|unlicense|copying|copyright|notice)")?;
    let mut out = format!("{INTRODUCTION}\n");
    // Many crates have the same text, which is given once.
    let mut users_by_text: BTreeMap<String, BTreeSet<&str>> = BTreeMap::new();
    for package in packages {
        let licence = package.license.as_ref();
        let licence = licence.with_context(|| format!("{} names no licence", package.name))?;
        write!(out, "{}: {licence}", title(package))?;
        if !package.authors.is_empty() {
            write!(out, ", by {}", package.authors.join(", "))?;
        }
        out.push('\n');

        for path in files_named(package, &is_notice)? {
            let text = String::from_utf8_lossy(&fs::read(path)?).replace("\r\n", "\n");
            let users = users_by_text.entry(text.trim_end().into()).or_default();
            users.insert(&package.name);
        }
    }
    for (text, users) in users_by_text {
        let users = Vec::from_iter(users).join(", ");
        write!(out, "\n{}\n{users}\n\n{text}\n", "=".repeat(100))?;
    }
    Ok(out)
}

/// Searches all folders of a crate, since it may bundle a library with a licence of its own.
fn files_named(package: &CargoPackage, name: &Regex) -> Result<Vec<PathBuf>> {
    let folder = package.manifest_path.with_file_name("");
    let pattern = format!("{}**/*", glob::Pattern::escape(&folder.to_string_lossy()));
    let mut files = Vec::new();
    for path in glob::glob(&pattern)? {
        let path = path?;
        if path.is_file() && name.is_match(&path.file_name().unwrap_or_default().to_string_lossy())
        {
            files.push(path);
        }
    }
    Ok(files)
}
