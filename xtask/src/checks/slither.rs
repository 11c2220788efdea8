//! Slither must report the same findings with ferrosol as with solc.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::process::{output, read, write};
use crate::{test_bed, workspace};

pub(super) fn check(folder: &Path) -> Result<()> {
    let project = test_bed::copy_project("openzeppelin-5_0", folder)?;
    let expected = project_findings(&project, &test_bed::solc())?;
    ensure_same(
        &expected,
        &project_findings(&project, &workspace::ferrosol())?,
    )?;

    // The reference solc has no `--combined-json`, so its findings on a single file come by way of
    // forge.
    let single = folder.join("single");
    write(
        &single.join("src/Risky.sol"),
        &read(&workspace::path("tools/fixtures/Risky.sol"))?,
    )?;
    write(
        &single.join("foundry.toml"),
        "[profile.default]\noffline = true\n",
    )?;
    let expected = project_findings(&single, &test_bed::solc())?;
    ensure_same(&expected, &findings_after_ferrosol_forge(&single)?)?;
    fs::remove_file(single.join("foundry.toml"))?;

    let found = findings(
        slither(&single)?
            .args(["src/Risky.sol", "--solc"])
            .arg(workspace::ferrosol()),
    )?;
    ensure!(
        found.iter().any(|finding| finding.contains("Reentrancy")),
        "the reentrancy is not found"
    );
    ensure_same(&expected, &found)
}

/// Slither in a folder, with forge on its path.
fn slither(folder: &Path) -> Result<Command> {
    let mut command = Command::new("slither");
    command
        .current_dir(folder)
        .env("PATH", test_bed::search_path()?);
    Ok(command)
}

fn project_findings(project: &Path, compiler: &Path) -> Result<Vec<String>> {
    findings(slither(project)?.arg(".").env("FOUNDRY_SOLC", compiler))
}

fn findings_after_ferrosol_forge(project: &Path) -> Result<Vec<String>> {
    output(
        Command::new(workspace::ferrosol())
            .args(["forge", "build", "--build-info", "--force"])
            .current_dir(project)
            .env("PATH", test_bed::search_path()?),
    )?;
    findings(slither(project)?.args([".", "--ignore-compile"]))
}

/// The descriptions of all findings. Slither has no fixed order for them or their lines, so both
/// are sorted.
fn findings(slither: &mut Command) -> Result<Vec<String>> {
    let report: Value =
        serde_json::from_str(&output(slither.args(["--json", "-", "--fail-none"]))?)?;
    let mut descriptions = Vec::new();
    for finding in report["results"]["detectors"]
        .as_array()
        .context("Slither finds nothing")?
    {
        let mut lines: Vec<&str> = finding["description"]
            .as_str()
            .unwrap_or_default()
            .lines()
            .collect();
        lines.sort_unstable();
        descriptions.push(lines.join("\n"));
    }
    descriptions.sort();
    Ok(descriptions)
}

fn ensure_same(expected: &[String], found: &[String]) -> Result<()> {
    let missing = expected.iter().find(|finding| !found.contains(finding));
    let added = found.iter().find(|finding| !expected.contains(finding));
    ensure!(
        !expected.is_empty() && expected == found,
        "missing: {missing:?}\nadded: {added:?}"
    );
    Ok(())
}
