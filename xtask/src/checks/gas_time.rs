//! Checks that `ferrosol gas` finishes on every file of each project, tests included.
//!
//! It also prints that command's CPU time divided by the build's. The aim is at most 2.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use wait4::Wait4;

use crate::answers::{ensure_compiled, has_code, members};
use crate::test_bed::{self, Project};
use crate::workspace;

/// A run that takes this many seconds has hung.
const TIME_LIMIT: &str = "300";

struct TimedAnswer {
    json: Value,
    cpu_seconds: f64,
}

pub(super) fn check(folder: &Path) -> Result<()> {
    for project in test_bed::projects()? {
        check_project(&project, folder).with_context(|| project.name.clone())?;
    }
    Ok(())
}

fn check_project(project: &Project, folder: &Path) -> Result<()> {
    fs::write(folder.join("request.json"), project.request.to_string())?;
    let build = run(project, folder, &["--standard-json", "request.json"])?;
    ensure_compiled(&build.json)?;
    let report = run(project, folder, &["gas", "--json", "request.json"])?;

    let mut functions = 0;
    let mut given_up = 0;
    for (file, contracts) in members(&build.json["contracts"]) {
        for (name, _) in members(contracts).filter(|(_, contract)| has_code(contract)) {
            let formulas = &report.json[file][name];
            ensure!(
                !formulas.is_null(),
                "there are no formulas for {file}:{name}"
            );
            for (_, bound) in members(&formulas["external"]) {
                functions += 1;
                if bound["unbounded"] == "the analysis ran out of steps" {
                    given_up += 1;
                }
            }
        }
    }
    ensure!(functions > 0, "there are no functions");

    println!(
        "     {}: build {:.2} s, gas {:.2} s, ratio {:.2}; {functions} functions, {given_up} out of steps",
        project.name,
        build.cpu_seconds,
        report.cpu_seconds,
        report.cpu_seconds / build.cpu_seconds
    );
    Ok(())
}

fn run(project: &Project, folder: &Path, arguments: &[&str]) -> Result<TimedAnswer> {
    let answer = folder.join("answer.json");
    let usage = Command::new("timeout")
        .arg(TIME_LIMIT)
        .arg(workspace::ferrosol())
        .args(arguments)
        .current_dir(folder)
        .env("FERROSOL_SOLC_VERSION", &project.release)
        // A cache would spare one of the two runs its code generation.
        .env_remove("FERROSOL_CACHE")
        .stdout(File::create(&answer)?)
        .spawn()?
        .wait4()?;
    ensure!(usage.status.success(), "{}", usage.status);
    Ok(TimedAnswer {
        json: serde_json::from_slice(&fs::read(answer)?)?,
        cpu_seconds: (usage.rusage.utime + usage.rusage.stime).as_secs_f64(),
    })
}
