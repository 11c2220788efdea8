//! Measures how much gas profile-guided optimization saves on the calls of the scenarios.
//!
//! The profile is recorded on calls with other values than those that are measured. The task also
//! checks that no contract outgrows the profile's budget, and that the gas formulas still hold.

use anyhow::{Result, ensure};
use ferrosol::Options;
use ferrosol_chain::{ACCOUNTS, Receipt};
use ferrosol_compare::ProfileRecorder;
use ferrosol_gas_audit::GasAudit;
use serde_json::{Value, json};

use crate::answers::members;
use crate::bounds::AuditTotals;
use crate::measurement::geometric_mean;
use crate::scenario::{self, Scenario};

#[derive(clap::Args)]
pub(crate) struct Profiled {
    /// Fail if the compute gas with a profile, divided by that without, has a higher geometric mean
    #[arg(long, default_value_t = 1.0)]
    most: f64,
    /// Only these scenarios
    names: Vec<String>,
}

/// One build of a scenario, and the receipts of its calls.
struct MeasuredBuild {
    answer: Value,
    receipts: Vec<Receipt>,
}

impl Profiled {
    pub(crate) fn run(&self) -> Result<()> {
        let mut ratios = Vec::new();
        let mut growth = Vec::new();
        let mut totals = AuditTotals::default();
        println!("{:<40}{:>10}{:>10}", "", "without", "with");
        for scenario in scenario::load(&self.names)? {
            let profile = record_profile(&scenario)?;
            let plain = measure(&scenario, json!({ "enabled": true }), &mut totals)?;
            let optimizer = json!({ "enabled": true, "profile": profile });
            let guided = measure(&scenario, optimizer, &mut totals)?;

            for (index, call) in scenario.calls.iter().enumerate() {
                let without = plain.receipts[index].inner.compute;
                let with = guided.receipts[index].inner.compute;
                print_row(&format!("{} {call}", scenario.file), without, with);
                ratios.push(with as f64 / without as f64);
            }
            for (contract, _) in members(&profile["contracts"]) {
                let Some((file, name)) = contract.rsplit_once(':') else {
                    continue;
                };
                let without = plain.code_size(file, name);
                let with = guided.code_size(file, name);
                print_row(&format!("  bytes of {name}"), without, with);
                ensure!(
                    with * 10 <= without * 11,
                    "`{name}` grows by more than a tenth"
                );
                growth.push(with as f64 / without as f64);
            }
        }

        let mean = geometric_mean(&ratios);
        println!("compute gas with a profile, by geometric mean: {mean:.3}");
        println!(
            "size with a profile, by geometric mean: {:.3}",
            geometric_mean(&growth)
        );
        ensure!(mean <= self.most, "that is above {}", self.most);
        totals.finish()
    }
}

impl MeasuredBuild {
    fn code_size(&self, file: &str, name: &str) -> u64 {
        let formulas = &self.answer["contracts"][file][name]["evm"]["gasFormulas"];
        formulas["size"].as_u64().unwrap_or(0)
    }
}

/// Runs an unoptimized build of the scenario from each account but the one that is measured.
fn record_profile(scenario: &Scenario) -> Result<Value> {
    let selection = json!({ "*": { "*": ProfileRecorder::OUTPUTS } });
    let answer = compile(&scenario.request(json!({}), false, selection))?;
    let mut recorder = ProfileRecorder::new(&answer);
    for &sender in &ACCOUNTS[1..] {
        scenario.run(&answer, sender, |_, chain, transaction| {
            chain.run_observed(transaction, Some(&mut recorder))
        })?;
    }
    Ok(recorder.profile())
}

/// Builds and runs the scenario with these settings of the optimizer, and audits its gas formulas.
fn measure(
    scenario: &Scenario,
    optimizer: Value,
    totals: &mut AuditTotals,
) -> Result<MeasuredBuild> {
    let request = scenario.request(optimizer, false, GasAudit::selection());
    let answer = compile(&request)?;
    let mut audit = GasAudit::new(&request, &answer);
    let receipts = scenario.run(&answer, ACCOUNTS[0], |_, chain, transaction| {
        chain.run_observed(transaction, Some(&mut audit))
    })?;
    totals.add(&scenario.file, audit);
    Ok(MeasuredBuild { answer, receipts })
}

fn compile(request: &Value) -> Result<Value> {
    let options = Options {
        verify: true,
        ..Options::default()
    };
    crate::compile(request, options)
}

fn print_row(title: &str, without: u64, with: u64) {
    println!("{title:<40}{without:>10}{with:>10}");
}
