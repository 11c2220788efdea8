//! `ferrosol compare`: evidence that two builds of the same contracts behave alike.
//!
//! [`builds`] makes the two builds. The evidence then comes from three places, in order of cost:
//! the user's own [`scenarios`], generated calls, and [`proofs`]. [`report`] turns it into one verdict
//! for each function, and [`text`] prints that.

mod builds;
mod proofs;
mod reference;
mod report;
mod scenarios;
mod text;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use ferrosol_compare::{Campaign, Coverage};

use self::builds::{BytecodeArguments, Comparison};
use self::proofs::ProofArguments;
use self::reference::ReferenceArguments;
use self::report::{ContractReport, Report};
use self::scenarios::{Findings, ScenarioArguments, Scenarios};
use super::project::{ProjectArguments, Workload};
use crate::{files, terminal};

/// The arguments of `ferrosol compare`.
#[derive(Debug, clap::Args)]
pub(crate) struct CompareCommand {
    #[command(flatten)]
    project: ProjectArguments,
    #[command(flatten)]
    reference: ReferenceArguments,
    #[command(flatten)]
    bytecode: BytecodeArguments,
    #[command(flatten)]
    scenarios: ScenarioArguments,
    #[command(flatten)]
    proofs: ProofArguments,
    /// The seed from which all calls are generated
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many sequences of calls each contract gets
    #[arg(long, value_name = "N", default_value_t = Campaign::DEFAULT_SEQUENCES)]
    sequences: usize,
    /// The number of calls in each sequence
    #[arg(long, value_name = "N", default_value_t = Campaign::DEFAULT_CALLS)]
    calls: usize,
    /// The share of its branches that calls must reach in a function that is not proved
    #[arg(long, value_name = "PERCENT", default_value_t = 100)]
    #[arg(value_parser = clap::value_parser!(u8).range(..=100))]
    min_coverage: u8,
    /// Stop at the first difference
    #[arg(long)]
    fail_fast: bool,
    /// Also write the verdicts to this file as JSON, with the hashes of both builds
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
}

impl CompareCommand {
    /// Compares the builds, and prints each group of contracts as soon as its result is known.
    pub(super) fn run(&self, out: &mut dyn Write) -> Result<ExitCode> {
        let (workload, comparisons) = self.build(out)?;
        out.flush()?;
        let mut scenarios = self.scenarios.load(workload.as_ref(), &comparisons)?;

        let mut contracts: Vec<ContractReport> = Vec::new();
        for comparison in &comparisons {
            for contract in self.compare(comparison, &mut scenarios, out)? {
                text::print_contract(&contract, out)?;
                contracts.push(contract);
            }
            out.flush()?;
            if self.fail_fast && contracts.iter().any(ContractReport::differs) {
                break;
            }
        }

        let report = Report::new(contracts, scenarios.into_tests(), self.min_coverage);
        text::print_summary(&report, self.proofs.prove, out)?;
        if let Some(path) = &self.report {
            files::write(path, serde_json::to_string_pretty(&report)? + "\n")?;
        }
        Ok(report.status.exit_code())
    }

    /// Makes both builds, in one comparison for each group of settings. Files of bytecode have no
    /// workload.
    fn build(&self, out: &mut dyn Write) -> Result<(Option<Workload>, Vec<Comparison>)> {
        if let Some(comparison) = self.bytecode.read(&self.project.request)? {
            return Ok((None, vec![comparison]));
        }
        let workload = self.project.workload_for(&self.reference.needs())?;
        workload.print_settings(out)?;
        let mut comparisons = Vec::new();
        for unit in &workload.units {
            terminal::show_status("Compiling both builds");
            let comparison = builds::from_sources(&workload, unit, &self.reference);
            terminal::show_status("");
            comparisons.extend(comparison?);
        }
        ensure!(
            !comparisons.is_empty(),
            "the sources have no contract that can be deployed"
        );
        for comparison in &comparisons {
            for note in &comparison.notes {
                writeln!(out, "{note}")?;
            }
        }
        Ok((Some(workload), comparisons))
    }

    fn compare(
        &self,
        comparison: &Comparison,
        scenarios: &mut Scenarios,
        out: &mut dyn Write,
    ) -> Result<Vec<ContractReport>> {
        let contracts = &comparison.contracts;
        let campaign = Campaign {
            evm_version: comparison.evm_version,
            seed: self.seed,
            sequences: self.sequences,
            calls_per_sequence: self.calls,
        };
        let mut coverage = Coverage::new(contracts);
        let selected: Vec<usize> = (0..contracts.len()).collect();
        let Findings {
            seeds,
            mut divergences,
        } = scenarios.run(comparison, &mut coverage, out)?;
        if !self.fail_fast || divergences.is_empty() {
            terminal::show_status("Making calls");
            let calls = self.project.request.thread_pool()?.install(|| {
                ferrosol_compare::fuzz(contracts, &selected, &seeds, &campaign, &mut coverage)
            });
            terminal::show_status("");
            divergences.extend(calls.divergences);
        }

        let mut reports = Vec::new();
        for index in selected {
            reports.push(ContractReport::new(
                comparison,
                index,
                coverage.report(index),
            ));
        }
        for divergence in divergences {
            report::add_divergence(&mut reports, divergence);
        }

        let is_settled = self.fail_fast && reports.iter().any(ContractReport::differs);
        if self.proofs.prove && !is_settled {
            let request = &self.project.request;
            self.proofs
                .prove_all(comparison, request, self.fail_fast, &mut reports)?;
        }
        Ok(reports)
    }
}
