//! A folder like those of binaries.soliditylang.org, from which a block explorer takes compilers.
//!
//! It has a `list.json`, and the binary under one name for each release of solc. The name tells the
//! binary which release to stand in for. All names are hard links to one file.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use ferrosol_target::Release;
use ferrosol_target::word::keccak256;
use regex::Regex;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::{BINARY_NAME, NativeBuild, VERSION};
use crate::process;

pub(super) fn write(native: &NativeBuild, folder: &Path) -> Result<PathBuf> {
    let platform = native.platform.solc_name();
    let sha256 = const_hex::encode_prefixed(Sha256::digest(native.bytes));
    let keccak256 = const_hex::encode_prefixed(keccak256(native.bytes));
    let build_pattern = Regex::new(r"\+(commit\.[0-9a-f]{8})")?;

    let mut builds = Vec::new();
    let mut releases = serde_json::Map::new();
    let mut links = Vec::new();
    for release in (0..=Release::LATEST.0).map(Release) {
        let version = release.to_string();
        let mut command = Command::new(native.path);
        command.env("FERROSOL_SOLC_VERSION", &version);
        let printed = process::output(command.arg("--version"))?;
        let build = build_pattern.captures(&printed);
        let build = &build.context("the binary's version names no commit")?[1];

        let path = format!("solc-{platform}-v{version}+{build}{EXE_SUFFIX}");
        builds.push(json!({
            "path": path,
            "version": version,
            "build": build,
            "longVersion": format!("{version}+{build}"),
            "keccak256": keccak256,
            "sha256": sha256,
            "urls": [],
        }));
        links.push(format!("{platform}/{path}"));
        releases.insert(version, path.into());
    }
    let list = json!({
        "builds": builds,
        "releases": releases,
        "latestRelease": Release::LATEST.to_string(),
    });

    let mut files = native.licences.clone();
    files.add_program(BINARY_NAME, native.bytes);
    files.add("list.json", format!("{list:#}\n"));
    let path = folder.join(format!("ferrosol-{VERSION}-solc-bin-{platform}.tar.gz"));
    let target = format!("{platform}/{BINARY_NAME}");
    files
        .within(platform)
        .write_tar_gz_with_links(path, &target, &links)
}
