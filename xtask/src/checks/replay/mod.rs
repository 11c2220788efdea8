//! Replays real projects' forge tests on both compilers' builds.
//!
//! In each project, `compare --tests` must find no difference from solc, must find one that is
//! planted, and must reach nearly all branches that the tests reach under forge.

mod branches;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::{process, test_bed, workspace};

const MIN_BRANCH_PERCENT: usize = 95;

/// A project of the test bed, and a fault to plant in it.
struct Subject {
    name: &'static str,
    /// The profile of forge in which its tests compile with solc.
    profile: &'static str,
    /// The tests that measure gas, which are the only ones that may not be replayed.
    gas_tests: &'static [&'static str],
    /// A command of `sed` that changes the sources.
    fault: &'static str,
    /// The contract and the function in which the fault shows.
    victim: [&'static str; 2],
}

/// Both faults lie behind a signature or a callback, and change only what is stored.
const SUBJECTS: [Subject; 2] = [
    Subject {
        name: "permit2",
        profile: "ir",
        gas_tests: &[],
        fault: "s/storedNonce = nonce + 1;/storedNonce = nonce + 2;/",
        victim: ["Permit2", "permit("],
    },
    Subject {
        name: "v4-core",
        profile: "legacy",
        gas_tests: &["test_gas_noDelegateCall()"],
        fault: "s/feeGrowthGlobal1X128 += UnsafeMath/feeGrowthGlobal1X128 -= UnsafeMath/",
        victim: ["PoolManager", "donate("],
    },
];

/// A copy of a subject's project.
struct Site {
    subject: &'static Subject,
    root: PathBuf,
    project: test_bed::Project,
}

pub(super) fn check(folder: &Path) -> Result<()> {
    for subject in &SUBJECTS {
        let site = Site {
            subject,
            root: test_bed::copy_project(subject.name, folder)?,
            project: test_bed::project(subject.name.to_owned())?,
        };
        // The tests are compiled for one release, whoever starts forge.
        let ferrosol = site.script("ferrosol", "")?;
        let replayed = site.compare_with_solc(&ferrosol).context(subject.name)?;
        site.find_planted_fault(&ferrosol).context(subject.name)?;

        let branches = branches::measure(&site, &ferrosol).context(subject.name)?;
        println!(
            "{}: {replayed} tests replayed. forge reaches {} branches, {} of them in the contracts. \
             Of those, the replay reaches {}, and with generated calls {}.",
            subject.name,
            branches.in_sources,
            branches.in_contracts,
            branches.replayed,
            branches.compared,
        );
        ensure!(
            branches.replayed > 0
                && 100 * branches.compared >= MIN_BRANCH_PERCENT * branches.in_contracts,
            "{}: too few branches are reached",
            subject.name
        );
    }
    Ok(())
}

impl Site {
    /// Writes a program that runs ferrosol with the project's release, profile and forge. `prefix`
    /// is put in front of its command line.
    fn script(&self, name: &str, prefix: &str) -> Result<PathBuf> {
        let quote = |text: &str| format!("'{}'", text.replace('\'', r"'\''"));
        let text = format!(
            "#!/bin/sh\nexport FERROSOL_SOLC_VERSION={} FOUNDRY_PROFILE={} PATH={}\n{prefix} {} \"$@\"\n",
            self.project.release,
            self.subject.profile,
            quote(&test_bed::search_path()?.to_string_lossy()),
            quote(&std::path::absolute(workspace::ferrosol())?.to_string_lossy()),
        );
        let path = self.root.join(name);
        process::write(&path, &text)?;
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755))?;
        Ok(path)
    }

    /// Runs `compare --tests`, and returns its report.
    fn compare(&self, ferrosol: &Path, solc: &Path, flags: &[&str]) -> Result<Value> {
        let report = self.root.join("report.json");
        let mut command = Command::new(ferrosol);
        command
            .current_dir(&self.root)
            .args(["compare", "--tests"])
            .args(flags);
        let finished = command
            .arg("--solc")
            .arg(solc)
            .arg("--report")
            .arg(&report)
            .output()?;
        let said = String::from_utf8_lossy(&finished.stderr);
        let json = process::read(&report).with_context(|| format!("`compare` fails: {said}"))?;
        fs::remove_file(&report)?;
        Ok(serde_json::from_str(&json)?)
    }

    /// Returns the number of tests on which the builds agree.
    fn compare_with_solc(&self, ferrosol: &Path) -> Result<usize> {
        let report = self.compare(ferrosol, &test_bed::solc(), &["--sequences", "5"])?;
        let different = different_functions(&report);
        ensure!(different.is_empty(), "the builds differ in {different:?}");
        for contract in items(&report["contracts"]) {
            let reference = &contract["builds"][0]["name"];
            ensure!(
                reference == "solc",
                "{} is compared with {reference}",
                contract["name"]
            );
        }
        ensure!(
            !self.root.join("out").exists(),
            "the project's artifacts were written"
        );

        let mut replayed = 0;
        for test in items(&report["tests"]) {
            let name = test["name"].as_str().context("a test has no name")?;
            if test["verdict"] == "agrees" {
                replayed += 1;
            } else if !self
                .subject
                .gas_tests
                .iter()
                .any(|known| name.ends_with(known))
            {
                ensure!(
                    test["verdict"] == "unrelated",
                    "a test is not replayed: {test}"
                );
            }
        }
        Ok(replayed)
    }

    /// The reference is ferrosol's build of changed sources. No calls are generated, so only the
    /// tests can find the fault.
    fn find_planted_fault(&self, ferrosol: &Path) -> Result<()> {
        let faulty = self.script("faulty", &format!("sed '{}' |", self.subject.fault))?;
        let [contract, function] = self.subject.victim;
        let flags = [
            "--contract",
            contract,
            "--fuzz-cases",
            "1",
            "--sequences",
            "0",
        ];
        let different = different_functions(&self.compare(ferrosol, &faulty, &flags)?);
        ensure!(
            different.iter().any(|found| found.starts_with(function)),
            "the planted fault is not found; the builds differ in {different:?}"
        );
        Ok(())
    }
}

fn different_functions(report: &Value) -> Vec<String> {
    let mut signatures = Vec::new();
    for contract in items(&report["contracts"]) {
        for function in items(&contract["functions"]) {
            if function["verdict"] == "different" {
                signatures.extend(function["signature"].as_str().map(str::to_owned));
            }
        }
    }
    signatures
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
