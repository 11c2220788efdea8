//! Checks that the tools build each contract as forge and Hardhat do, by the size of its code.

mod foundry;
mod hardhat;
mod size_table;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::hardhat::Major;
use crate::answers::members;
use crate::{process, test_bed, workspace};

/// The bytes of runtime code, by file and contract.
type Sizes = BTreeMap<(String, String), u64>;

pub(super) fn check(folder: &Path) -> Result<()> {
    foundry::check(&folder.join("for forge")).context("under forge")?;
    for major in [Major::Two, Major::Three] {
        hardhat::check(&folder.join(format!("for Hardhat {major:?}")), major)
            .with_context(|| format!("under Hardhat {major:?}"))?;
    }
    for project in test_bed::projects()? {
        check_real_project(&project, folder).with_context(|| project.name.clone())?;
    }
    Ok(())
}

fn check_real_project(project: &test_bed::Project, folder: &Path) -> Result<()> {
    let name = &project.name;
    // forge's table leaves out all that is in a folder `forge-std/src`.
    let root = folder.join(format!("{name} copy"));
    std::fs::rename(test_bed::copy_project(name, folder)?, &root)?;
    let mut shell = Shell::new(root, folder)?;
    // The projects name no release, and some of them do not build with the newest.
    shell.set("FOUNDRY_SOLC", &project.release);
    // Of the profiles `legacy` and `ir`, this is the one that has restrictions.
    shell.set("FOUNDRY_PROFILE", "ir");
    let count = size_table::compare(&shell)?;
    println!("     {name}: {count} contracts have the same size");
    Ok(())
}

/// A folder and an environment to run ferrosol in, with forge on `PATH` and a home of its own.
#[derive(Clone)]
struct Shell {
    folder: PathBuf,
    variables: BTreeMap<&'static str, std::ffi::OsString>,
}

impl Shell {
    /// The home folder is made within `scratch`.
    fn new(folder: PathBuf, scratch: &Path) -> Result<Shell> {
        let mut shell = Shell {
            folder,
            variables: BTreeMap::new(),
        };
        let home = scratch.join("a home");
        std::fs::create_dir_all(&home)?;
        shell.set("HOME", home);
        shell.set("PATH", test_bed::search_path()?);
        // With a cache, one side could be given the code that the other has made.
        shell.set("FERROSOL_CACHE", "");
        Ok(shell)
    }

    fn set(&mut self, name: &'static str, value: impl Into<std::ffi::OsString>) {
        self.variables.insert(name, value.into());
    }

    fn home(&self) -> &Path {
        Path::new(&self.variables["HOME"])
    }

    /// The same environment in a subfolder.
    fn within(&self, subfolder: &str) -> Shell {
        Shell {
            folder: self.folder.join(subfolder),
            ..self.clone()
        }
    }

    fn prepare<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        command
            .current_dir(&self.folder)
            .env_remove("XDG_CACHE_HOME")
            .env_remove("XDG_DATA_HOME")
            .envs(&self.variables)
    }

    fn ferrosol(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(workspace::ferrosol());
        self.prepare(&mut command).args(arguments);
        command
    }

    fn output(&self, arguments: &[&str]) -> Result<String> {
        process::output(&mut self.ferrosol(arguments))
    }

    /// The sizes that `ferrosol gas` reports with these further arguments.
    fn gas(&self, arguments: &[&str]) -> Result<Sizes> {
        let printed = process::output(self.ferrosol(&["gas", "--json"]).args(arguments))?;
        let report: Value = serde_json::from_str(&printed)?;
        let mut sizes = Sizes::new();
        for (file, contracts) in members(&report) {
            for (name, formulas) in members(contracts) {
                let size = formulas["size"].as_u64().context("a size is missing")?;
                sizes.insert((file.clone(), name.clone()), size);
            }
        }
        ensure!(!sizes.is_empty(), "no contract is reported");
        Ok(sizes)
    }

    /// The sizes that `ferrosol tune` promises with these further arguments.
    fn tuned_sizes(&self, arguments: &[&str]) -> Result<Sizes> {
        let printed = process::output(self.ferrosol(&["tune", "--json"]).args(arguments))?;
        let report: Value = serde_json::from_str(&printed)?;
        let mut sizes = Sizes::new();
        for (contract, result) in members(&report) {
            let (file, name) = contract.rsplit_once(':').context("a name has no file")?;
            let size = result["tuned"]["bytes"].as_u64();
            sizes.insert((file.into(), name.into()), size.context("no size")?);
        }
        Ok(sizes)
    }

    /// The files of JSON in a subfolder.
    fn json_files(&self, subfolder: &str) -> Result<Vec<String>> {
        let mut files = Vec::new();
        for entry in std::fs::read_dir(self.folder.join(subfolder))? {
            files.push(entry?.path().display().to_string());
        }
        files.retain(|file| file.ends_with(".json"));
        Ok(files)
    }
}

fn ensure_same(found: &Sizes, expected: &Sizes, subject: &str) -> Result<()> {
    ensure!(
        found == expected,
        "{subject}: {found:?} is not {expected:?}"
    );
    Ok(())
}

fn ensure_printed(printed: &str, parts: &[&str]) -> Result<()> {
    for part in parts {
        ensure!(printed.contains(part), "`{part}` is not in\n{printed}");
    }
    Ok(())
}

/// The bytes of code that an artifact has as text.
fn size_of_hex(code: &Value) -> Result<u64> {
    let digits = code.as_str().context("an artifact has no code")?;
    Ok(digits.trim_start_matches("0x").len() as u64 / 2)
}

/// Writes a contract whose size depends on the optimizer and on its number of runs. `more` goes
/// before it.
fn write_contract(path: &Path, pragma: &str, more: &str) -> Result<()> {
    let name = path.file_stem().context("a file has no name")?.display();
    let text = format!(
        "// SPDX-License-Identifier: MIT
pragma solidity {pragma};
{more}
contract {name} {{
    mapping(address => uint) public balance;
    function pay(address to, uint amount) external {{
        for (uint i; i < 4; ++i) balance[to] += amount * i;
    }}
}}"
    );
    process::write(path, &text)
}

/// Without a solc, `compare` says so and goes on with ferrosol's unoptimized code.
fn ensure_found_solc(printed: &str) -> Result<()> {
    ensure!(!printed.contains("there is no solc"), "{printed}");
    Ok(())
}
