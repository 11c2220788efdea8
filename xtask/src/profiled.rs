//! What a profile saves on the scenarios' calls. It is recorded on calls with other values than those measured.

use anyhow::{Result, ensure};
use ferrosol::Options;
use ferrosol_chain::ACCOUNTS;
use ferrosol_compare::ProfileRecorder;
use ferrosol_gas_audit::GasAudit;
use serde_json::{Value, json};

use crate::bench::geometric_mean;
use crate::bounds::Tally;
use crate::scenario::{Scenario, scenarios};

#[derive(clap::Args)]
pub(crate) struct Profiled {
    /// Fail if the geometric mean of compute gas with a profile over that without is higher
    #[arg(long, default_value_t = 1.0)]
    most: f64,
    /// Only these scenarios
    names: Vec<String>,
}

impl Profiled {
    pub(crate) fn run(&self) -> Result<()> {
        let mut ratios = Vec::new();
        let mut tally = Tally::default();
        println!("{:<40}{:>10}{:>10}", "", "without", "with");
        for scenario in scenarios(&self.names)? {
            let profile = record(&scenario)?;
            let mut builds = Vec::new();
            for optimizer in [
                json!({ "enabled": true }),
                json!({ "enabled": true, "profile": profile }),
            ] {
                let request = scenario.request(optimizer, false, GasAudit::selection());
                let answer = build(&request)?;
                let mut audit = GasAudit::new(&request, &answer);
                builds.push((
                    scenario.run(&answer, ACCOUNTS[0], &mut audit, |_| true)?,
                    answer,
                ));
                tally.add(&scenario.file, audit);
            }
            for (index, call) in scenario.calls.iter().enumerate() {
                let [without, with] = [0, 1].map(|build| builds[build].0[index].inner.compute);
                println!(
                    "{:<40}{without:>10}{with:>10}",
                    format!("{} {call}", scenario.file)
                );
                ratios.push(with as f64 / without as f64);
            }
            for (file, name) in profile["contracts"]
                .as_object()
                .into_iter()
                .flatten()
                .filter_map(|it| it.0.rsplit_once(':'))
            {
                let size = |answer: &Value| {
                    answer["contracts"][file][name]["evm"]["gasFormulas"]["size"]
                        .as_u64()
                        .unwrap_or(0)
                };
                let [without, with] = [0, 1].map(|build| size(&builds[build].1));
                println!(
                    "{:<40}{without:>10}{with:>10}",
                    format!("  bytes of {name}")
                );
                ensure!(with <= without, "a profile makes `{name}` larger");
            }
        }
        let mean = geometric_mean(&ratios);
        println!("compute gas with a profile, by geometric mean: {mean:.3}");
        ensure!(mean <= self.most, "that is above {}", self.most);
        tally.finish()
    }
}

fn build(request: &Value) -> Result<Value> {
    crate::compile(
        request,
        Options {
            verify: true,
            ..Options::default()
        },
    )
}

fn record(scenario: &Scenario) -> Result<Value> {
    let answer = build(&scenario.request(
        json!({}),
        false,
        json!({ "*": { "*": ProfileRecorder::OUTPUTS } }),
    ))?;
    let mut recorder = ProfileRecorder::new(&answer);
    ACCOUNTS[1..].iter().try_for_each(|&sender| {
        scenario
            .run(&answer, sender, &mut recorder, |_| true)
            .map(drop)
    })?;
    Ok(recorder.profile())
}
