//! Proves the optimized build of generated programs equal to the unoptimized one.
//!
//! A proof covers all inputs, so only those generators take part whose programs have a specified
//! result for every input. The others rely on the calls that they choose themselves.

use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::report::{Report, Verdict};
use crate::fuzz::{self, ProgramKind};
use crate::{process, workspace};

const SPECIFIED_KINDS: &str = "solidity,next,scopes,conditionals,coders,failures";

#[derive(clap::Args)]
pub(super) struct Generated {
    /// The first seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// The number of programs
    #[arg(long, default_value_t = 100)]
    count: u64,
    /// The generators to use
    #[arg(long, value_delimiter = ',', default_value = SPECIFIED_KINDS)]
    kind: Vec<ProgramKind>,
    /// The time limit for each function
    #[arg(long, value_name = "SECONDS", default_value_t = 2)]
    time: u32,
}

impl Generated {
    pub(super) fn run(&self) -> Result<()> {
        let mut verdicts = Vec::new();
        for seed in self.seed..self.seed + self.count {
            let report = self.compare(seed).with_context(|| format!("seed {seed}"))?;
            for function in report.iter().flat_map(Report::functions) {
                if function.verdict == Verdict::Different {
                    println!("seed {seed}: {function}");
                }
                verdicts.push(function.verdict);
            }
        }

        let count = |wanted| verdicts.iter().filter(|&&each| each == wanted).count();
        let in_full = count(Verdict::Proved);
        let within_bounds = count(Verdict::ProvedWithinBounds);
        println!(
            "of {} functions, {in_full} are proved and {within_bounds} are proved within bounds",
            verdicts.len()
        );
        let different = count(Verdict::Different);
        ensure!(different == 0, "{different} functions differ");
        ensure!(
            2 * (in_full + within_bounds) > verdicts.len(),
            "most functions are not proved"
        );
        Ok(())
    }

    /// Returns `None` for a program that is invalid, which some generators allow.
    fn compare(&self, seed: u64) -> Result<Option<Report>> {
        let request = fuzz::optimized_request(seed, &self.kind)?;
        let answer = crate::compile(&request, ferrosol::Options::default());
        if answer.is_err() {
            return Ok(None);
        }

        let input = workspace::path(&format!("target/proofs/{seed}.json"));
        process::write(&input, &request.to_string())?;
        let mut compare = Command::new(workspace::ferrosol());
        compare.args(["compare", "--standard-json"]).arg(input);
        compare.args(["--no-solc", "--sequences", "1", "--cache-dir", ""]);
        compare.args(["--solver-time", &self.time.to_string()]);
        Ok(Some(Report::of(compare)?))
    }
}
