//! Runs `ferrosol forge` on several releases, in turn with solc.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use super::switch::{CodeHashes, OLD_RELEASE, PINNED_RELEASES, fixture, install_solc};
use crate::{process, test_bed, workspace};

const TEST: &str = "test -vv";
const SCRIPT: &str = "script test/Switch.t.sol --target-contract Switch";
const COVERAGE: &str = "coverage -vv";
const UP_TO_DATE: &str = "No files changed";
/// A key of the metadata at the end of ferrosol's code.
const FERROSOL_IN_HEX: &str = "666572726f736f6c";

struct Project {
    root: PathBuf,
    home: PathBuf,
}

pub(super) fn check(folder: &Path) -> Result<()> {
    let project = Project::new(folder)?;

    // ferrosol needs no solc but the old one.
    project.install_solc(OLD_RELEASE)?;
    let by_ferrosol = CodeHashes::parse(&project.with_ferrosol(TEST)?)?;
    ensure!(project.with_ferrosol("build")?.contains(UP_TO_DATE));
    let metadata = project.with_ferrosol("inspect Restricted metadata")?;
    ensure!(
        metadata.contains("\"0.8.15+") && metadata.contains("\"runs\": 999"),
        "the restriction is not applied: {metadata}"
    );
    ensure!(
        project.with_solc("build").is_err(),
        "a plain forge has found a compiler for 0.8"
    );

    for release in PINNED_RELEASES {
        project.install_solc(release)?;
    }
    by_ferrosol.ensure_in(&project.with_ferrosol(SCRIPT)?)?;
    CodeHashes::parse(&project.with_solc(SCRIPT)?)?.ensure_other_compiler(&by_ferrosol)?;
    let by_solc = CodeHashes::parse(&project.with_solc(TEST)?)?;
    by_solc.ensure_other_compiler(&by_ferrosol)?;
    CodeHashes::parse(&project.with_ferrosol(SCRIPT)?)?.ensure_other_compiler(&by_solc)?;
    by_ferrosol.ensure_in(&project.with_ferrosol(TEST)?)?;
    by_solc.ensure_in(&project.with_solc(TEST)?)?;
    let covered_by_solc = CodeHashes::parse(&project.with_solc(COVERAGE)?)?;

    // Here solc seems to have been interrupted between writing the artifacts and the cache file.
    fs::remove_file(project.root.join("cache/solidity-files-cache.json"))?;
    by_ferrosol.ensure_in(&project.with_ferrosol(TEST)?)?;

    CodeHashes::parse(&project.with_ferrosol(COVERAGE)?)?
        .ensure_other_compiler(&covered_by_solc)?;

    follows_profiles(&project, &by_ferrosol, &by_solc)?;
    follows_flags(&project)
}

/// The profile `ci` has the same `out` as the default one, but another cache folder.
fn follows_profiles(
    project: &Project,
    by_ferrosol: &CodeHashes,
    by_solc: &CodeHashes,
) -> Result<()> {
    for (is_ferrosol, profile) in [
        (false, "ci"),
        (true, "default"),
        (false, "ci"),
        (true, "ci"),
    ] {
        let mut command = project.command(is_ferrosol)?;
        command
            .args(TEST.split(' '))
            .env("FOUNDRY_PROFILE", profile);
        let expected = if is_ferrosol { by_ferrosol } else { by_solc };
        expected.ensure_in(&process::output(&mut command)?)?;
    }
    Ok(())
}

/// A compiler that is named by its path is replaced too, in a project that is named by `--root`.
fn follows_flags(project: &Project) -> Result<()> {
    for is_ferrosol in [false, true, false] {
        let mut command = project.command(is_ferrosol)?;
        command
            .current_dir(&project.home)
            .args(["inspect", "Late", "bytecode", "--root", "../a project"])
            .args(["-o", "other out", "--cache-path=other cache", "--use"])
            .arg(project.solc("0.8.26"));
        let code = process::output(&mut command)?;
        ensure!(
            code.contains(FERROSOL_IN_HEX) == is_ferrosol,
            "{command:?} printed {code}"
        );
    }
    Ok(())
}

impl Project {
    fn new(folder: &Path) -> Result<Project> {
        let project = Project {
            root: folder.join("a project"),
            home: folder.join("a home"),
        };
        process::copy_folder(&fixture("forge"), &project.root)?;
        process::copy_folder(&fixture("contracts"), &project.root.join("contracts"))?;
        Ok(project)
    }

    fn solc(&self, release: &str) -> PathBuf {
        self.home.join(format!(".svm/{release}/solc-{release}"))
    }

    fn install_solc(&self, release: &str) -> Result<()> {
        install_solc(&self.solc(release), release)
    }

    /// `ferrosol forge`, or else a plain forge.
    fn command(&self, is_ferrosol: bool) -> Result<Command> {
        let mut command = Command::new("forge");
        if is_ferrosol {
            command = Command::new(workspace::ferrosol());
            command.arg("forge");
        }
        command
            .current_dir(&self.root)
            .env("PATH", test_bed::search_path()?)
            .env("HOME", &self.home)
            .env_remove("XDG_CACHE_HOME");
        Ok(command)
    }

    fn with_ferrosol(&self, arguments: &str) -> Result<String> {
        process::output(self.command(true)?.args(arguments.split(' ')))
    }

    fn with_solc(&self, arguments: &str) -> Result<String> {
        process::output(self.command(false)?.args(arguments.split(' ')))
    }
}
