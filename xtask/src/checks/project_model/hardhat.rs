//! A Hardhat project with several releases, an override and a package.

use std::env;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::{Shell, Sizes, ensure_printed, ensure_same, size_of_hex, write_contract};
use crate::checks::hardhat::{HardhatProject, Major};
use crate::checks::switch::{OLD_RELEASE, install_solc};
use crate::{process, workspace};

const OVERRIDES: &str = r#"overrides: {
  "contracts/Small.sol": { version: "0.8.26", settings: { optimizer: { enabled: true, runs: 1 } } },
},"#;

struct Project {
    hardhat: HardhatProject,
    major: Major,
    shell: Shell,
}

pub(super) fn check(folder: &Path, major: Major) -> Result<()> {
    let project = Project::new(folder, major)?;
    let shell = &project.shell;

    // Hardhat has no compiler yet, and it is not to fetch one.
    let old = shell.folder.join("contracts/Old.sol");
    write_contract(&old, OLD_RELEASE, "")?;
    project.configure(false, OVERRIDES)?;
    ensure_printed(
        &shell.output(&["gas"])?,
        &["solc 0.8.15,", "runs 1\n", "contracts/Old.sol\n"],
    )?;
    let reported = shell.gas(&[])?;
    ensure!(reported.len() == 3, "{reported:?}");
    let in_subfolder = shell.within("contracts/in here").gas(&[])?;
    ensure_same(&in_subfolder, &reported, "in a subfolder")?;
    std::fs::remove_file(old)?;
    project.finds_solc()?;

    project.configure(true, OVERRIDES)?;
    ensure_same(&shell.gas(&[])?, &reported, "with the plugin")?;
    project.ensure_builds(&reported, &[])?;
    project.reads_build_info(&reported)?;
    if major == Major::Three {
        let profile = ["--build-profile", "production"];
        let optimized = shell.gas(&profile)?;
        ensure!(optimized != reported, "the profile has no effect");
        project.ensure_builds(&optimized, &profile)?;
    }

    project.configure(true, "")?;
    let promised = shell.tuned_sizes(&[])?;
    project.configure(true, &shell.output(&["tune"])?)?;
    let built = project.ensure_builds(&promised, &[]);
    built.context("with the overrides from `tune`")
}

impl Project {
    fn new(folder: &Path, major: Major) -> Result<Project> {
        let root = folder.join("a project");
        let hardhat = HardhatProject::new(&root, major)?;
        let modules = root.join("node_modules");
        process::copy_folder(&workspace::path("packages/npm"), &modules.join("ferrosol"))?;
        let manifest = json!({ "name": "dep", "version": "1.0.0" });
        process::write(&modules.join("dep/package.json"), &manifest.to_string())?;
        for (file, pragma, more) in [
            ("node_modules/dep/Dep.sol", "^0.8.0", ""),
            ("contracts/in here/Early.sol", "0.8.15", ""),
            ("contracts/Small.sol", "^0.8.0", r#"import "dep/Dep.sol";"#),
            ("contracts/Late.sol", "^0.8.0", r#"import "./Small.sol";"#),
        ] {
            write_contract(&root.join(file), pragma, more)?;
        }

        let mut shell = Shell::new(root, folder)?;
        shell.set("FERROSOL_BINARY", workspace::ferrosol());
        // The tools run the `node` on `PATH`, and Hardhat 3 needs a newer one than the other checks.
        let command = hardhat.command()?;
        let node_folder = Path::new(command.get_program()).parent();
        let inherited = env::var_os("PATH").unwrap_or_default();
        let first = node_folder
            .filter(|folder| folder.is_dir())
            .map(Path::to_owned);
        let folders = first.into_iter().chain(env::split_paths(&inherited));
        shell.set("PATH", env::join_paths(folders)?);
        Ok(Project {
            hardhat,
            major,
            shell,
        })
    }

    fn configure(&self, has_plugin: bool, overrides: &str) -> Result<()> {
        let mut compilers = vec![
            json!({ "version": "0.8.15" }),
            json!({ "version": "0.8.26", "settings": { "evmVersion": "cancun" } }),
        ];
        if self.shell.folder.join("contracts/Old.sol").exists() {
            compilers.push(json!({ "version": OLD_RELEASE }));
        }
        let solidity = format!("{{ compilers: {},\n{overrides}\n}}", json!(compilers));
        self.hardhat.configure_solidity(&solidity, has_plugin)
    }

    /// Builds with Hardhat, whose artifacts must have these sizes.
    fn ensure_builds(&self, expected: &Sizes, arguments: &[&str]) -> Result<()> {
        let mut command = self.hardhat.command()?;
        process::output(
            self.shell
                .prepare(&mut command)
                .arg("compile")
                .args(arguments),
        )?;
        let mut built = Sizes::new();
        for (file, name) in expected.keys() {
            let path = format!(
                "artifacts/{}/{name}.json",
                file.trim_start_matches("project/")
            );
            let artifact: Value =
                serde_json::from_str(&process::read(&self.shell.folder.join(path))?)?;
            let size = size_of_hex(&artifact["deployedBytecode"])?;
            built.insert((file.clone(), name.clone()), size);
        }
        ensure_same(expected, &built, "against the artifacts")
    }

    /// Each contract must come out of one of the saved builds as it does out of the project.
    fn reads_build_info(&self, reported: &Sizes) -> Result<()> {
        let mut missing = reported.clone();
        for file in self.shell.json_files("artifacts/build-info")? {
            let saved = self.shell.gas(&[&file])?;
            missing.retain(|contract, size| saved.get(contract) != Some(size));
        }
        ensure!(missing.is_empty(), "no build-info gives {missing:?}");
        Ok(())
    }

    /// `compare` runs the solc that Hardhat has downloaded.
    fn finds_solc(&self) -> Result<()> {
        let cache = match self.major {
            Major::Two => ".cache/hardhat-nodejs/compilers-v2",
            Major::Three => ".cache/hardhat-nodejs/compilers-v3",
        };
        let name = "linux-amd64/solc-linux-amd64-v0.8.15+commit.e14f2714";
        install_solc(&self.shell.home().join(cache).join(name), "0.8.15")?;
        let printed = self.shell.output(&["compare", "--contract", "Early"])?;
        super::ensure_found_solc(&printed)
    }
}
