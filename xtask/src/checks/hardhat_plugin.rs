//! Runs the plugin under both Hardhats, in turn with solc.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::hardhat::{HardhatProject, Major};
use super::switch::{CodeHashes, OLD_RELEASE, PINNED_RELEASES, fixture, install_solc};
use crate::{process, workspace};

const TEST_2: &str = r#"const hre = require("hardhat");
const { probe } = require("../probe.cjs");
it("counts", () => probe(hre.artifacts, hre.network.provider));"#;

/// Hardhat 3 has no runner for JavaScript tests of its own, so this is a script.
const SCRIPT_3: &str = r#"import hre from "hardhat";
import { probe } from "./probe.cjs";
await probe(hre.artifacts, (await hre.network.connect()).provider);"#;

const SOLIDITY_TEST_3: &str = r#"// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;
import "../contracts/Late.sol";
contract LateTest { function testCounts() external { require(new Late().next(1) == 2); } }"#;

/// A source that fails in the slowest job, so that the others end first.
const BROKEN: &str = "pragma solidity 0.7.6; contract Broken { uint8 small = 256; }";

struct Project {
    hardhat: HardhatProject,
    major: Major,
    home: PathBuf,
    binary: PathBuf,
}

pub(super) fn check(folder: &Path) -> Result<()> {
    for major in [Major::Two, Major::Three] {
        let project = Project::new(&folder.join(format!("Hardhat {major:?}")), major)?;
        alternate(&project).with_context(|| format!("under Hardhat {major:?}"))?;
        check_types(&project)?;
    }
    Ok(())
}

fn alternate(project: &Project) -> Result<()> {
    // ferrosol needs no solc but the old one.
    project.install_solcs(&[OLD_RELEASE])?;
    project.configure(true)?;
    let by_ferrosol = CodeHashes::parse(&project.probe()?)?;
    project.check_build_infos()?;
    if project.major == Major::Three {
        let printed = project.run("test --build-profile production")?;
        ensure!(printed.contains("1 passing"), "{printed}");
        project.run("compile")?;
    }
    let cache_file = project.hardhat.folder.join(match project.major {
        Major::Two => "cache/solidity-files-cache.json",
        Major::Three => "cache/compile-cache.json",
    });
    let ferrosols_cache = process::read(&cache_file)?;

    project.install_solcs(&[OLD_RELEASE, PINNED_RELEASES[0], PINNED_RELEASES[1]])?;
    project.configure(false)?;
    let by_solc = CodeHashes::parse(&project.probe()?)?;
    by_solc.ensure_other_compiler(&by_ferrosol)?;

    // A build that fails may write some artifacts, and leave the cache file as it was.
    let broken = project.hardhat.folder.join("contracts/Broken.sol");
    process::write(&broken, BROKEN)?;
    fs::remove_dir_all(project.hardhat.folder.join("artifacts"))?;
    project.configure(true)?;
    ensure!(project.run("compile").is_err());
    fs::remove_file(broken)?;
    project.configure(false)?;
    by_solc.ensure_in(&project.probe()?)?;

    // Here solc seems to have been interrupted between writing the artifacts and the cache file.
    process::write(&cache_file, &ferrosols_cache)?;
    project.configure(true)?;
    by_ferrosol.ensure_in(&project.probe()?)?;

    ensure!(!project.run("compile")?.contains("Compiled"));
    fs::copy(workspace::ferrosol(), &project.binary)?;
    let printed = project.run("compile")?;
    ensure!(printed.contains("Compiled"), "a new binary goes unnoticed");

    fs::remove_file(&project.binary)?;
    let error = project
        .run("compile")
        .err()
        .context("no binary is needed")?;
    let error = format!("{error:#}");
    ensure!(error.contains("plugin ferrosol:"), "{error}");
    Ok(())
}

/// Checks the plugin's own code against the types of this Hardhat, and a configuration against the
/// plugin's declarations.
fn check_types(project: &Project) -> Result<()> {
    let (plugin, config_name, config) = match project.major {
        Major::Two => ("hardhat2.cjs", "typed.ts", r#"import "ferrosol/hardhat";"#),
        Major::Three => (
            "hardhat3.mjs",
            "typed.mts",
            r#"import ferrosol from "ferrosol/hardhat";
import { defineConfig } from "hardhat/config";
export default defineConfig({ plugins: [ferrosol] });"#,
        ),
    };
    let folder = &project.hardhat.folder;
    process::write(&folder.join(config_name), config)?;
    // tsc does not check JavaScript in `node_modules`.
    process::copy_folder(&workspace::path("packages/npm"), &folder.join("package"))?;
    let flags = "--noEmit --allowJs --checkJs --strict --noUncheckedSideEffectImports \
                 --skipLibCheck --target es2022 --module node16 --types node --typeRoots";
    process::output(
        Command::new(workspace::path("tools/node_modules/.bin/tsc"))
            .args(flags.split(' '))
            .arg(workspace::path("tools/node_modules/@types"))
            .args([
                config_name,
                "probe.cjs",
                &format!("package/hardhat/{plugin}"),
            ])
            .current_dir(folder),
    )?;
    Ok(())
}

impl Project {
    fn new(folder: &Path, major: Major) -> Result<Project> {
        let hardhat = HardhatProject::new(folder, major)?;
        let package = folder.join("node_modules/ferrosol");
        process::copy_folder(&workspace::path("packages/npm"), &package)?;
        process::copy_folder(&fixture("contracts"), &folder.join("contracts"))?;
        fs::copy(fixture("hardhat/probe.cjs"), folder.join("probe.cjs"))?;
        match major {
            Major::Two => process::write(&folder.join("test/probe.js"), TEST_2)?,
            Major::Three => {
                process::write(&folder.join("script.js"), SCRIPT_3)?;
                process::write(&folder.join("test/Late.t.sol"), SOLIDITY_TEST_3)?;
            }
        }
        let binary = folder.join("ferrosol");
        fs::copy(workspace::ferrosol(), &binary)?;
        Ok(Project {
            hardhat,
            major,
            home: folder.join("a home"),
            binary,
        })
    }

    /// Puts real solcs where Hardhat keeps those that it has downloaded.
    fn install_solcs(&self, releases: &[&str]) -> Result<()> {
        let compilers = self.home.join(match self.major {
            Major::Two => ".cache/hardhat-nodejs/compilers-v2",
            Major::Three => ".cache/hardhat-nodejs/compilers-v3",
        });
        // Hardhat 3 wants the build for Wasm to be there too, but does not run it.
        for platform in ["linux-amd64", "linux-arm64", "wasm"] {
            let mut builds = Vec::new();
            for release in releases {
                install_solc(&compilers.join(platform).join(release), release)?;
                builds.push(json!({ "version": release, "longVersion": release, "path": release }));
            }
            let list = json!({ "builds": builds }).to_string();
            process::write(&compilers.join(platform).join("list.json"), &list)?;
        }
        Ok(())
    }

    fn configure(&self, has_plugin: bool) -> Result<()> {
        let [early, late] = PINNED_RELEASES;
        let optimized = json!({ "optimizer": { "enabled": true, "runs": 999 } });
        let solidity = json!({
            "compilers": [{ "version": OLD_RELEASE }, { "version": early }, { "version": late }],
            "overrides": { "contracts/Restricted.sol": { "version": early, "settings": optimized } },
        });
        self.hardhat
            .configure_solidity(&solidity.to_string(), has_plugin)
    }

    fn run(&self, arguments: &str) -> Result<String> {
        let mut command = self.hardhat.command()?;
        command
            .args(arguments.split(' '))
            .env("HOME", &self.home)
            .env_remove("XDG_CACHE_HOME")
            .env("FERROSOL_BINARY", &self.binary);
        process::output(&mut command)
    }

    /// Builds the project and runs its contracts.
    fn probe(&self) -> Result<String> {
        self.run(match self.major {
            Major::Two => "test",
            Major::Three => "run script.js",
        })
    }

    /// Each build-info file must name the compiler that has built it.
    fn check_build_infos(&self) -> Result<()> {
        let mut count = 0;
        for entry in fs::read_dir(self.hardhat.folder.join("artifacts/build-info"))? {
            let info: Value = serde_json::from_str(&process::read(&entry?.path())?)?;
            // Hardhat 3 keeps the output in a file of its own.
            let Some(version) = info["solcLongVersion"].as_str() else {
                continue;
            };
            let is_ferrosol = info["solcVersion"] != OLD_RELEASE;
            ensure!(version.contains("ferrosol") == is_ferrosol, "{version}");
            if self.major == Major::Three {
                ensure!((info["compilerType"] == "ferrosol") == is_ferrosol);
            }
            count += 1;
        }
        ensure!(count == 4, "there are {count} build-info files");
        Ok(())
    }
}
