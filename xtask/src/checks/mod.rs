//! `cargo xtask check`: named checks of the ferrosol binary against solc and under real tools.
//!
//! Each check is a function that gets an empty folder to work in.

mod coverage;
mod forge;
mod forge_switch;
mod front_end_faults;
mod gas_time;
mod hardhat;
mod hardhat_plugin;
mod install;
mod outputs;
mod packages;
mod playground;
mod project_model;
mod replay;
mod settings;
mod slither;
mod soljson;
mod stack_traces;
mod switch;
pub(crate) mod through_yul;
mod verification;

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::{process, test_bed, workspace};

/// What a check needs beside the packages that `.ci/run` installs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Needs {
    Nothing,
    TestBed,
}

struct Check {
    name: &'static str,
    needs: Needs,
    summary: &'static str,
    run: fn(&Path) -> Result<()>,
}

const CHECKS: &[Check] = &[
    Check {
        name: "explorer",
        needs: Needs::Nothing,
        summary: "Uses each part of the explorer in Chromium",
        run: explorer,
    },
    Check {
        name: "single-files",
        needs: Needs::Nothing,
        summary: "Runs py-solc-x and Slither on single files, as three releases",
        run: single_files,
    },
    Check {
        name: "forge-switch",
        needs: Needs::TestBed,
        summary: "Runs `ferrosol forge` on several releases, in turn with solc",
        run: forge_switch::check,
    },
    Check {
        name: "hardhat-plugin",
        needs: Needs::TestBed,
        summary: "Runs the plugin under both Hardhats, in turn with solc",
        run: hardhat_plugin::check,
    },
    Check {
        name: "project-model",
        needs: Needs::TestBed,
        summary: "Compares the sizes of a bare `ferrosol gas` with forge's",
        run: project_model::check,
    },
    Check {
        name: "soljson",
        needs: Needs::Nothing,
        summary: "Compares the build for JavaScript with the native one",
        run: soljson::check,
    },
    Check {
        name: "playground",
        needs: Needs::Nothing,
        summary: "Uses the playground in Chromium",
        run: playground::check,
    },
    Check {
        name: "install",
        needs: Needs::Nothing,
        summary: "Installs each built package in a clean folder, and runs it",
        run: install::check,
    },
    Check {
        name: "verification",
        needs: Needs::TestBed,
        summary: "Verifies contracts on a local anvil, also through lib-sourcify",
        run: verification::check,
    },
    Check {
        name: "replay",
        needs: Needs::TestBed,
        summary: "Replays real projects' forge tests on both compilers' builds",
        run: replay::check,
    },
    Check {
        name: "outputs",
        needs: Needs::TestBed,
        summary: "Compares the AST, ABI, layouts and NatSpec with solc's",
        run: outputs::check,
    },
    Check {
        name: "settings",
        needs: Needs::TestBed,
        summary: "Builds each project with viaIR and the optimizer on and off",
        run: settings::check,
    },
    Check {
        name: "front-end-faults",
        needs: Needs::TestBed,
        summary: "Compares the inputs of known front-end bugs with solc",
        run: front_end_faults::check,
    },
    Check {
        name: "gas-time",
        needs: Needs::TestBed,
        summary: "Runs `ferrosol gas` on each project, and times it",
        run: gas_time::check,
    },
    Check {
        name: "yul-from-solc",
        needs: Needs::TestBed,
        summary: "Runs solc's cases, compiled by way of solc's Yul",
        run: through_yul::from_solc,
    },
    Check {
        name: "yul-from-ferrosol",
        needs: Needs::TestBed,
        summary: "Runs solc's cases, compiled by way of ferrosol's Yul",
        run: through_yul::from_ferrosol,
    },
    Check {
        name: "forge",
        needs: Needs::TestBed,
        summary: "Runs forge's build, test, script and inspect",
        run: forge::commands,
    },
    Check {
        name: "forge-internal-calls",
        needs: Needs::TestBed,
        summary: "Compares the internal calls that forge decodes with those under solc",
        run: forge::internal_calls,
    },
    Check {
        name: "next-under-tools",
        needs: Needs::TestBed,
        summary: "Runs a source in the next language under forge and Hardhat",
        run: forge::next_language,
    },
    Check {
        name: "slither",
        needs: Needs::TestBed,
        summary: "Compares Slither's findings with those under solc",
        run: slither::check,
    },
    Check {
        name: "hardhat2-traces",
        needs: Needs::TestBed,
        summary: "Checks the stack traces of Hardhat 2",
        run: |folder| stack_traces::check(folder, hardhat::Major::Two),
    },
    Check {
        name: "hardhat3-traces",
        needs: Needs::TestBed,
        summary: "Checks the stack traces of Hardhat 3",
        run: |folder| stack_traces::check(folder, hardhat::Major::Three),
    },
    Check {
        name: "coverage-solmate",
        needs: Needs::TestBed,
        summary: "Compares `forge coverage` of solmate with that under solc",
        run: |folder| coverage::under_forge(folder, "solmate", "0.8.15"),
    },
    Check {
        name: "coverage-permit2",
        needs: Needs::TestBed,
        summary: "Compares `forge coverage` of Permit2 with that under solc",
        run: |folder| coverage::under_forge(folder, "permit2", "0.8.17"),
    },
    Check {
        name: "coverage-openzeppelin",
        needs: Needs::TestBed,
        summary: "Compares `forge coverage` of OpenZeppelin with that under solc",
        run: |folder| coverage::under_forge(folder, "openzeppelin-5_0", "0.8.39"),
    },
    Check {
        name: "coverage-hardhat",
        needs: Needs::TestBed,
        summary: "Compares solidity-coverage with that under solc",
        run: |folder| coverage::under_hardhat(folder, false),
    },
    Check {
        name: "coverage-hardhat-ir",
        needs: Needs::TestBed,
        summary: "Compares solidity-coverage with that under solc, with viaIR",
        run: |folder| coverage::under_hardhat(folder, true),
    },
    Check {
        name: "packages",
        needs: Needs::TestBed,
        summary: "Compares ten packages from npm with solc's builds",
        run: packages::check,
    },
];

#[derive(clap::Args)]
pub(crate) struct Checks {
    /// The checks to run. Without any, they are listed
    names: Vec<String>,
}

impl Checks {
    pub(crate) fn run(self) -> Result<()> {
        if self.names.is_empty() {
            list();
            return Ok(());
        }
        let chosen: Vec<&Check> = self
            .names
            .iter()
            .map(|name| find(name))
            .collect::<Result<_>>()?;
        workspace::build_ferrosol()?;

        let mut failures = 0;
        for check in chosen {
            match (check.run)(tempfile::tempdir()?.path()) {
                Ok(()) => println!("ok   {}", check.name),
                Err(error) => {
                    println!("FAIL {}: {error:#}", check.name);
                    failures += 1;
                }
            }
        }
        ensure!(failures == 0, "{failures} of the checks failed");
        Ok(())
    }
}

fn list() {
    for check in CHECKS {
        let mark = if check.needs == Needs::TestBed {
            "*"
        } else {
            " "
        };
        println!("{mark} {:22} {}", check.name, check.summary);
    }
    println!(
        "* needs the outside suites, in {}",
        test_bed::root().display()
    );
}

fn find(name: &str) -> Result<&'static Check> {
    let check = CHECKS.iter().find(|check| check.name == name);
    let check = check.with_context(|| format!("there is no check `{name}`"))?;
    ensure!(
        check.needs == Needs::Nothing || test_bed::is_present(),
        "`{name}` needs the outside suites, and {} is not there",
        test_bed::root().display()
    );
    Ok(check)
}

/// Playwright is a library for JavaScript, so this check is a script.
fn explorer(_: &Path) -> Result<()> {
    run_script("node", "tools/explorer.js")
}

/// py-solc-x is a library for Python, so this check is a script.
fn single_files(_: &Path) -> Result<()> {
    run_script("python3", "tools/single_files.py")
}

fn run_script(interpreter: &str, script: &str) -> Result<()> {
    let mut command = Command::new(interpreter);
    process::run(
        command
            .arg(workspace::path(script))
            .env("FERROSOL", workspace::ferrosol()),
    )
}
