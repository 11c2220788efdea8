//! Counts the state-changing functions of real projects that are proved equal to solc's build.

use std::time::Instant;

use anyhow::{Result, ensure};

use super::report::{Report, Verdict};
use super::subject::{PROJECTS, Subject};

#[derive(clap::Args)]
pub(super) struct Projects {
    /// The projects of the outside suites
    #[arg(long, value_delimiter = ',', default_value = PROJECTS)]
    project: Vec<String>,
    /// Fail if fewer of the functions are proved, in full or within bounds
    #[arg(long, value_name = "PERCENT", default_value_t = 85)]
    min_proved: usize,
}

/// Counts of functions.
#[derive(Default)]
struct ProofCounts {
    /// Those that change state. A constructor is not counted.
    total: usize,
    in_full: usize,
    within_bounds: usize,
    /// Of all functions, those that differ.
    different: usize,
}

impl Projects {
    pub(super) fn run(&self) -> Result<()> {
        let mut all = ProofCounts::default();
        for name in &self.project {
            let subject = Subject::load(name)?;
            let start = Instant::now();
            // The cache is off, so that the time is that of the proofs.
            let report = subject.compare_original(&["--cache-dir", ""])?;
            print_unproved(&report);

            let mut counts = ProofCounts::default();
            counts.add(&report);
            all.add(&report);
            counts.print(&format!("{name}, in {} s", start.elapsed().as_secs()));
        }
        all.print("all");

        ensure!(all.different == 0, "{} functions differ", all.different);
        let proved = all.in_full + all.within_bounds;
        ensure!(
            proved > 0 && 100 * proved >= self.min_proved * all.total,
            "fewer than {}% are proved",
            self.min_proved
        );
        Ok(())
    }
}

fn print_unproved(report: &Report) {
    for contract in &report.contracts {
        for function in &contract.functions {
            if !matches!(
                function.verdict,
                Verdict::Proved | Verdict::ProvedWithinBounds
            ) {
                println!("    {} {function}", contract.name);
            }
        }
    }
}

impl ProofCounts {
    fn add(&mut self, report: &Report) {
        for function in report.functions() {
            self.different += usize::from(function.verdict == Verdict::Different);
            if function.changes_state && !function.signature.starts_with("constructor") {
                self.total += 1;
                self.in_full += usize::from(function.verdict == Verdict::Proved);
                self.within_bounds += usize::from(function.verdict == Verdict::ProvedWithinBounds);
            }
        }
    }

    fn print(&self, title: &str) {
        println!(
            "{title}: of {} functions that change state, {} are proved and {} are proved within bounds",
            self.total, self.in_full, self.within_bounds
        );
    }
}
