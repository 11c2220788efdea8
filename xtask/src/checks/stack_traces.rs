//! Checks the line, the function and the reason in Hardhat's stack traces.
//!
//! In `tools/fixtures/Faults.sol`, a comment `// fails: NAMES` marks the line at which those
//! external functions fail, and `// calls: NAMES` marks each line that they pass on the way there.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, ensure};
use regex::Regex;
use serde_json::json;

use super::hardhat::{self, HardhatProject, Major, StackTrace};
use crate::{process, test_bed, workspace};

/// Hardhat says this where it finds no reason. Then ferrosol's build may do better than solc's.
const NO_REASON: &str = "couldn't infer";

pub(super) fn check(folder: &Path, major: Major) -> Result<()> {
    let source = process::read(&workspace::path("tools/fixtures/Faults.sol"))?;
    process::write(&folder.join("contracts/Faults.sol"), &source)?;
    let fixture = Fixture::new(&source)?;
    let failing = fixture.failing_functions();

    let project = HardhatProject::new(folder, major)?;
    let solc = match major {
        Major::Two => test_bed::solc(),
        Major::Three => workspace::solc_package().join("soljson.js"),
    };
    let output = project.call_all(
        "Faults",
        &solc,
        &json!({ "optimizer": { "enabled": true } }),
    )?;
    let under_solc = hardhat::stack_traces(&output)?;

    for (is_optimized, via_ir) in [(false, false), (true, false), (true, true)] {
        // The runs differ from solc's, so that Hardhat takes nothing from its cache.
        let settings =
            json!({ "optimizer": { "enabled": is_optimized, "runs": 201 }, "viaIR": via_ir });
        let output = project.call_all("Faults", &workspace::ferrosol(), &settings)?;
        ensure!(output.contains("seen 0"), "`console.log` printed nothing");
        let traces = hardhat::stack_traces(&output)?;
        ensure!(
            traces.keys().eq(failing.iter().copied()),
            "these calls failed: {:?}",
            traces.keys()
        );

        for (name, trace) in &traces {
            let mut errors = fixture.errors_in(name, trace, is_optimized);
            let expected = &under_solc[name].message;
            if !expected.contains(NO_REASON) && trace.message != *expected {
                errors.push(format!("solc's build gives `{expected}`"));
            }
            ensure!(
                errors.is_empty(),
                "{settings}, {name}: {errors:?} in {trace:?}"
            );
        }
    }
    println!("     {} failures, each under 3 settings", failing.len());
    Ok(())
}

/// The source of the contract. Lines are numbered from 1.
struct Fixture<'a> {
    lines: Vec<&'a str>,
    /// Matches the first line of a function, a modifier or a constructor.
    header: Regex,
}

impl<'a> Fixture<'a> {
    fn new(source: &'a str) -> Result<Self> {
        Ok(Fixture {
            lines: source.lines().collect(),
            header: Regex::new(r"^\s*(?:function (\w+)|modifier (\w+)|(constructor))")?,
        })
    }

    /// The names that the comment on a line lists after `fails` or `calls`.
    fn marked(&self, line: usize, word: &str) -> Vec<&'a str> {
        match self.lines[line - 1].split_once(&format!("// {word}:")) {
            Some((_, names)) => names.split_whitespace().collect(),
            None => Vec::new(),
        }
    }

    fn failing_functions(&self) -> BTreeSet<&'a str> {
        (1..=self.lines.len())
            .flat_map(|line| self.marked(line, "fails"))
            .collect()
    }

    /// The name and the first line of the function or modifier that holds a line.
    fn enclosing(&self, line: usize) -> Option<(&'a str, usize)> {
        (1..=line).rev().find_map(|start| {
            let (_, [name]) = self.header.captures(self.lines[start - 1])?.extract();
            Some((name, start))
        })
    }

    /// What is wrong with the trace of a call to the function `name`.
    fn errors_in(&self, name: &str, trace: &StackTrace, is_optimized: bool) -> Vec<String> {
        // Code that several lines share is a frame of the contract, without a function. The next
        // frame is the line that reached it.
        let mut frames: Vec<_> = trace.frames.iter().collect();
        if is_optimized {
            frames.retain(|frame| !frame.function.ends_with("<unknown>"));
        }
        if !frames
            .first()
            .is_some_and(|frame| self.marked(frame.line, "fails").contains(&name))
        {
            return vec!["the failing line is not named".to_owned()];
        }

        let mut errors = Vec::new();
        for (index, frame) in frames.iter().enumerate() {
            let line = frame.line;
            let enclosing = self.enclosing(line);
            // A function whose modifier fails, or whose callee was inlined, is named at its first
            // line.
            let is_entry = enclosing == Some((name, line));
            if index > 0 && !is_entry && !self.marked(line, "calls").contains(&name) {
                errors.push(format!("line {line} has no part in it"));
            }
            if frame.function.rsplit('.').next() != enclosing.map(|(function, _)| function) {
                errors.push(format!("line {line} is not in {}", frame.function));
            }
        }
        errors
    }
}
