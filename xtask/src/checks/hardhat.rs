//! Runs a contract's functions under Hardhat 2 or 3 with a given compiler, and reads the stack
//! traces.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use regex::Regex;
use serde_json::{Value, json};

use crate::{process, workspace};

/// The major version of Hardhat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Major {
    Two,
    Three,
}

/// A folder with Hardhat installed in it.
pub(super) struct HardhatProject {
    pub folder: PathBuf,
    major: Major,
}

impl HardhatProject {
    pub(super) fn new(folder: &Path, major: Major) -> Result<HardhatProject> {
        let modules = match major {
            Major::Two => "tools/node_modules",
            Major::Three => "tools/hardhat3/node_modules",
        };
        HardhatProject::with_modules(folder, major, modules)
    }

    /// Hardhat runs only from the project's own `node_modules`, so `modules` is copied there.
    pub(super) fn with_modules(
        folder: &Path,
        major: Major,
        modules: &str,
    ) -> Result<HardhatProject> {
        let module_type = match major {
            Major::Two => "commonjs",
            Major::Three => "module",
        };
        let package = json!({ "name": "calls", "type": module_type });
        process::write(&folder.join("package.json"), &package.to_string())?;
        process::copy_folder(&workspace::path(modules), &folder.join("node_modules"))?;
        Ok(HardhatProject {
            folder: folder.to_owned(),
            major,
        })
    }

    /// Writes the configuration. `plugins` are for Hardhat 2.
    pub(super) fn configure(
        &self,
        compiler: &Path,
        settings: &Value,
        plugins: &[&str],
    ) -> Result<()> {
        let path = json!(compiler);
        let mut config = String::new();
        for plugin in plugins {
            config += &format!("require({});\n", json!(plugin));
        }
        config += &match self.major {
            Major::Two => format!(
                r#"const {{ subtask }} = require("hardhat/config");
const {{ TASK_COMPILE_SOLIDITY_GET_SOLC_BUILD }} = require("hardhat/builtin-tasks/task-names");
subtask(TASK_COMPILE_SOLIDITY_GET_SOLC_BUILD, async ({{ solcVersion }}) => (
  {{ compilerPath: {path}, isSolcJs: false, version: solcVersion, longVersion: solcVersion }}));
module.exports = {{ solidity: {{ version: "0.8.39", settings: {settings} }} }};"#
            ),
            Major::Three => format!(
                r#"export default {{ solidity: {{ version: "0.8.39", path: {path}, settings: {settings} }} }};"#
            ),
        };
        process::write(&self.folder.join("hardhat.config.js"), &config)
    }

    /// Writes a configuration whose `solidity` is this JavaScript, with or without our plugin.
    pub(super) fn configure_solidity(&self, solidity: &str, has_plugin: bool) -> Result<()> {
        let export = match (self.major, has_plugin) {
            (Major::Two, false) => "module.exports = { solidity };",
            (Major::Two, true) => r#"require("ferrosol/hardhat"); module.exports = { solidity };"#,
            (Major::Three, false) => "export default { solidity };",
            (Major::Three, true) => {
                r#"import ferrosol from "ferrosol/hardhat";
export default { plugins: [ferrosol], solidity };"#
            }
        };
        let text = format!("const solidity = {solidity};\n{export}");
        process::write(&self.folder.join("hardhat.config.js"), &text)
    }

    /// The `hardhat` command of this project.
    pub(super) fn command(&self) -> Result<Command> {
        let package = self.folder.join("node_modules/hardhat");
        let manifest: Value = serde_json::from_str(&process::read(&package.join("package.json"))?)?;
        let program = manifest["bin"]["hardhat"]
            .as_str()
            .context("Hardhat has no program")?;
        let node = match self.major {
            Major::Two => "node".into(),
            Major::Three => {
                env::var_os("NODE_22").context("Hardhat 3 needs Node.js 22 as `NODE_22`")?
            }
        };
        let mut command = Command::new(node);
        command
            .arg(package.join(program))
            .current_dir(&self.folder)
            .env("CI", "1");
        Ok(command)
    }

    /// Deploys a contract, calls each of its functions with one zero word, and returns what is
    /// printed.
    pub(super) fn call_all(
        &self,
        contract: &str,
        compiler: &Path,
        settings: &Value,
    ) -> Result<String> {
        let start = match self.major {
            Major::Two => r#"const hre = require("hardhat"); main(hre, hre.network.provider);"#,
            Major::Three => {
                r#"const hre = (await import("hardhat")).default;
await main(hre, (await hre.network.connect()).provider);"#
            }
        };
        let script = process::read(&workspace::path("tools/fixtures/calls.js"))? + start;
        process::write(&self.folder.join("calls.js"), &script)?;
        self.configure(compiler, settings, &[])?;
        process::output(
            self.command()?
                .args(["run", "calls.js"])
                .env("CONTRACT", contract),
        )
    }
}

#[derive(Debug)]
pub(super) struct StackTrace {
    pub message: String,
    /// The innermost frame comes first.
    pub frames: Vec<TraceFrame>,
}

#[derive(Debug)]
pub(super) struct TraceFrame {
    /// The name of the contract and the function, as `Contract.function`.
    pub function: String,
    pub line: usize,
}

/// The stack trace of each failed call in the output of [`HardhatProject::call_all`], by function.
pub(super) fn stack_traces(output: &str) -> Result<BTreeMap<String, StackTrace>> {
    let failure = Regex::new(r"FAILED (\w+) (.*)")?;
    let frame = Regex::new(r"at (\S+) \(\S+\.sol:(\d+)\)")?;
    let mut traces = BTreeMap::new();
    for (_, [name, quoted]) in failure.captures_iter(output).map(|found| found.extract()) {
        let stack: String = serde_json::from_str(quoted)?;
        let mut frames = Vec::new();
        for found in frame.captures_iter(&stack) {
            frames.push(TraceFrame {
                function: found[1].to_owned(),
                line: found[2].parse()?,
            });
        }
        let message = stack.lines().next().unwrap_or_default().to_owned();
        traces.insert(name.to_owned(), StackTrace { message, frames });
    }
    Ok(traces)
}
