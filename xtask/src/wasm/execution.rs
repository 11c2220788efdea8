//! Runs execution cases on the EVM and on each Wasm host, and compares the results.

use std::collections::BTreeMap;
use std::thread;

use anyhow::{Result, ensure};
use ferrosol_hosts::{CallScript, HostVerdict, compare_with_evm};

use super::HOSTS;
use crate::cases::{self, ExecutionCase};

#[derive(clap::Args)]
pub(super) struct Settings {
    /// Take only one case in so many
    #[arg(long, default_value_t = 1)]
    every: usize,
    /// The optimizer's `runs` setting
    #[arg(long, default_value_t = 200)]
    runs: u64,
    /// Build the cases without the optimizer
    #[arg(long)]
    no_optimize: bool,
}

/// Runs the cases on standard input, and prints how many had each outcome.
pub(super) fn run(settings: &Settings) -> Result<()> {
    let cases: Vec<ExecutionCase> = cases::from_standard_input()?
        .into_iter()
        .filter(|case| !case.layout_dependent)
        .step_by(settings.every)
        .collect();

    let mut failures = 0;
    for host in HOSTS {
        let mut counts: BTreeMap<String, usize> = BTreeMap::new();
        for outcome in run_in_parallel(&cases, host, settings)? {
            match outcome {
                Some(description) => *counts.entry(description).or_default() += 1,
                None => failures += 1,
            }
        }
        for (description, count) in counts {
            println!("{host} {count:>5}  {description}");
        }
    }
    ensure!(
        failures == 0 && !cases.is_empty(),
        "{failures} of {} cases differ",
        HOSTS.len() * cases.len()
    );
    Ok(())
}

/// The results of [`run_case`] for all cases, in no particular order.
fn run_in_parallel(
    cases: &[ExecutionCase],
    host: &str,
    settings: &Settings,
) -> Result<Vec<Option<String>>> {
    let thread_count = thread::available_parallelism()?.get();
    let mut outcomes = Vec::new();
    thread::scope(|scope| {
        let mut threads = Vec::new();
        for first in 0..thread_count {
            let share = cases.iter().skip(first).step_by(thread_count);
            let share = share.map(|case| run_case(case, host, settings));
            threads.push(scope.spawn(|| share.collect::<Vec<_>>()));
        }
        for thread in threads {
            outcomes.extend(thread.join().expect("no case panics"));
        }
    });
    Ok(outcomes)
}

/// Describes the outcome of a case. If the case fails, prints why and returns `None`.
fn run_case(case: &ExecutionCase, host: &str, settings: &Settings) -> Option<String> {
    let script = CallScript {
        contract: case.contract(),
        deployment: case.deployment(),
        calls: case.calls().collect(),
    };
    let mut request = case.request(!settings.no_optimize);
    request["settings"]["optimizer"]["runs"] = settings.runs.into();
    let description = match compare_with_evm(request, host, &script) {
        HostVerdict::Same(..) => "the same as on the EVM".to_owned(),
        HostVerdict::DependsOnCode => "two builds for the EVM differ as well".to_owned(),
        HostVerdict::DependsOnGas => "a call with a fixed amount of gas runs out".to_owned(),
        // Messages about a limit of the host differ in their numbers, and are counted together.
        HostVerdict::Rejected(message) if message.contains("accepts") => {
            message.replace(|character: char| character.is_ascii_digit(), "")
        }
        HostVerdict::Rejected(message) => message,
        HostVerdict::Different(difference) => {
            println!("FAIL {host} {}: {difference}", case.name);
            return None;
        }
    };
    Some(description)
}
