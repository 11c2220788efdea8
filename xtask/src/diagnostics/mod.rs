//! `cargo xtask diagnostics`: compares ferrosol's diagnostics with solc's on mutated programs.
//!
//! The cases that a front end was written against say little about those that it has not seen. So
//! each program here is a known case with one or two seeded edits. Both compilers analyse it, and
//! must give the same codes, of the same kinds, at the same places.

mod edits;

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Result, ensure};
use fastrand::Rng;
use ferrosol::{NoFiles, Options};
use ferrosol_reference::diagnostic_identities;
use serde_json::{Value, json};

use crate::answers::{errors, members};
use crate::{process, test_bed, workspace};

/// A longer case is slow in solc, and its mutants are no more telling.
const MAX_CASE_BYTES: usize = 3000;

#[derive(clap::Args)]
pub(crate) struct Diagnostics {
    /// How many programs to compare
    #[arg(long, default_value_t = 1000)]
    count: u64,
    /// The seed of the first program. Each further one takes the next number
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Mutates solc's own cases from the outside suites, and not those in tests/
    #[arg(long)]
    outside: bool,
    /// Fails if a lower percentage of the programs gets exactly solc's diagnostics
    #[arg(long, default_value_t = 99.0)]
    min_exact: f64,
}

#[derive(Default)]
struct Score {
    compared: u32,
    same_verdict: u32,
    exact: u32,
    /// How many programs show each difference. It is named by the codes that only one compiler
    /// gives.
    differences: BTreeMap<String, u32>,
}

impl Diagnostics {
    pub(crate) fn run(self) -> Result<()> {
        let cases = if self.outside {
            outside_cases()?
        } else {
            own_cases()?
        };
        let mut solc = workspace::start_solc()?;
        let mut score = Score::default();
        for seed in self.seed..self.seed + self.count {
            let mut rng = Rng::with_seed(seed);
            let source = edits::mutate(&cases[rng.usize(..cases.len())], &mut rng);
            let request = json!({
                "language": "Solidity",
                "sources": { "main": { "content": source } },
                "settings": { "outputSelection": { "*": { "*": ["abi"] } } },
            });
            let expected = solc.compile(&request)?;
            // An error without a code is solc's own crash, which says nothing about the program.
            if errors(&expected).any(|error| error["errorCode"].is_null()) {
                continue;
            }
            let found = ferrosol::compile_json(
                request.to_string().as_bytes(),
                Options::default(),
                &NoFiles,
            );
            if let Some(report) = score.add(&expected, &serde_json::from_str(&found.to_json())?) {
                let path = workspace::path(&format!("target/diagnostics/{seed}.sol"));
                process::write(&path, &format!("{source}\n/*\n{report}*/\n"))?;
            }
        }

        for (difference, count) in &score.differences {
            println!("{count:4} {difference}");
        }
        let percentage = |count: u32| 100.0 * f64::from(count) / f64::from(score.compared);
        println!(
            "{} programs: {:.2}% get solc's verdict, and {:.2}% exactly its diagnostics.",
            score.compared,
            percentage(score.same_verdict),
            percentage(score.exact)
        );
        if score.exact < score.compared {
            println!("Those that differ are in target/diagnostics.");
        }
        ensure!(
            score.compared > 0 && percentage(score.exact) >= self.min_exact,
            "too many differ"
        );
        Ok(())
    }
}

impl Score {
    /// Counts one program, and describes the difference if there is one.
    fn add(&mut self, expected: &Value, found: &Value) -> Option<String> {
        self.compared += 1;
        if errors(expected).next().is_some() == errors(found).next().is_some() {
            self.same_verdict += 1;
        }
        let theirs = diagnostic_identities(expected);
        let ours = diagnostic_identities(found);
        if theirs == ours {
            self.exact += 1;
            return None;
        }

        let mut report = String::new();
        let mut codes = Vec::new();
        for (compiler, own, other) in [("solc", &theirs, &ours), ("ferrosol", &ours, &theirs)] {
            for identity in own {
                let count = |all: &[_]| all.iter().filter(|known| *known == identity).count();
                if count(own) > count(other) {
                    report += &format!("only {compiler}: {identity}\n");
                    codes.push(format!("{compiler} {}", identity.code));
                }
            }
        }
        codes.dedup();
        *self.differences.entry(codes.join(", ")).or_default() += 1;
        Some(report)
    }
}

/// The programs in `tests/` that are one source of classic Solidity, and need no settings.
fn own_cases() -> Result<Vec<String>> {
    const SPECIAL: [&str; 5] = [
        "experimental next",
        "// file: ",
        "// settings: ",
        "// repeat ",
        "// unlike solc: ",
    ];
    let mut cases = Vec::new();
    for path in glob::glob(&workspace::path("tests/*/*.sol").to_string_lossy())? {
        let text = fs::read_to_string(path?)?;
        let input = text.split("// ----\n").next().unwrap_or_default();
        match input.split_once("// case: ") {
            None => cases.push(input.to_owned()),
            Some((head, rest)) => {
                let bodies = rest
                    .split("// case: ")
                    .filter_map(|case| case.split_once('\n'));
                cases.extend(bodies.map(|(_, body)| format!("{head}{body}")));
            }
        }
    }
    cases.retain(|case| {
        case.len() <= MAX_CASE_BYTES && !SPECIAL.iter().any(|mark| case.contains(mark))
    });
    Ok(cases)
}

/// solc's cases that are one source of Solidity.
fn outside_cases() -> Result<Vec<String>> {
    let mut cases = Vec::new();
    for suite in ["diagnose", "execute"] {
        for line in test_bed::conformance_cases(suite)?.lines() {
            let case: Value = serde_json::from_str(line)?;
            let sources: Vec<_> = members(&case["sources"])
                .filter_map(|(_, text)| text.as_str())
                .collect();
            if let [source] = sources[..]
                && source.len() <= MAX_CASE_BYTES
                && case["language"] != "Yul"
                && case["excluded"].is_null()
            {
                cases.push(source.to_owned());
            }
        }
    }
    Ok(cases)
}
