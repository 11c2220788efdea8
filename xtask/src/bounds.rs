//! Holds the gas formulas to the gas that calls take, and counts the functions whose formula is closed.

use anyhow::{Context, Result, ensure};
use ferrosol::{Bound, GasFormulas, Options, Release};
use ferrosol_chain::{ACCOUNTS, Chain, Transaction};
use ferrosol_compare::{Build, Campaign, Interface};
use ferrosol_gas_audit::GasAudit;
use ferrosol_target::EvmVersion;
use serde::Deserialize;
use serde_json::Value;

use crate::cases::{self, Case};

#[derive(clap::Args)]
pub(crate) struct Bounds {
    /// Standard JSON requests as `FILE@0.8.N`, whose contracts get generated calls. Without any, execution cases are
    /// read from standard input
    inputs: Vec<String>,
    /// Print each function whose formula is not closed
    #[arg(long)]
    open: bool,
}

#[derive(Default)]
pub(crate) struct Tally {
    ratios: Vec<f64>,
    excesses: usize,
    /// Without a loop and with one: all functions, and those whose formula is closed.
    functions: [[usize; 2]; 2],
}

impl Bounds {
    pub(crate) fn run(&self) -> Result<()> {
        let mut tally = Tally::default();
        if self.inputs.is_empty() {
            for case in cases::from_standard_input()? {
                [true, false]
                    .into_iter()
                    .try_for_each(|optimize| run_case(&case, optimize, &mut tally))?;
            }
        }
        self.inputs
            .iter()
            .try_for_each(|input| self.run_project(input, &mut tally))?;
        tally.finish()
    }

    fn run_project(&self, input: &str, tally: &mut Tally) -> Result<()> {
        let (path, release) = input.split_once('@').unwrap_or((input, ""));
        let mut request: Value = serde_json::from_slice(&std::fs::read(path)?)?;
        request["settings"]["outputSelection"] = GasAudit::selection();
        let release = Release::parse(release).unwrap_or(Release::LATEST);
        let output = crate::compile(
            &request,
            Options {
                release,
                ..Options::default()
            },
        )?;
        let evm_version = request["settings"]["evmVersion"]
            .as_str()
            .and_then(EvmVersion::from_name);
        let evm_version = evm_version.unwrap_or(release.default_evm_version());
        let mut audit = GasAudit::new(&request, &output);
        for (file, contracts) in output["contracts"]
            .as_object()
            .context("there are no contracts")?
        {
            for (name, outputs) in contracts.as_object().into_iter().flatten() {
                let Some(build) = Build::from_output(&output, file, name) else {
                    continue;
                };
                for (function, bound) in
                    GasFormulas::deserialize(&outputs["evm"]["gasFormulas"])?.external
                {
                    let is_closed = bound.formula().is_some_and(|formula| formula.is_closed());
                    let counts = &mut tally.functions
                        [usize::from(bound.formula().is_none_or(|it| it.has_loop))];
                    *counts = [counts[0] + 1, counts[1] + usize::from(is_closed)];
                    (self.open && !is_closed)
                        .then(|| println!("{name} {function}: {}", gaps(&bound)));
                }
                let settings = Campaign {
                    evm_version,
                    seed: 0,
                    sequences: 3,
                    calls_per_sequence: 100,
                };
                ferrosol_compare::exercise(
                    &Interface::from_json(&outputs["abi"])?,
                    &build,
                    &settings,
                    &mut audit,
                );
            }
        }
        tally.add(path, audit);
        Ok(())
    }
}

/// What keeps a formula from being closed.
fn gaps(bound: &Bound) -> String {
    let Some(formula) = bound.formula() else {
        return bound.to_string();
    };
    let open = formula
        .symbols
        .iter()
        .filter(|symbol| !symbol.kind.is_closed());
    open.map(|symbol| {
        format!(
            "{:?} at {} ",
            symbol.kind,
            symbol
                .place
                .as_ref()
                .map(ToString::to_string)
                .unwrap_or_default()
        )
    })
    .collect()
}

fn run_case(case: &Case, optimize: bool, tally: &mut Tally) -> Result<()> {
    let mut request = case.request(optimize, &[]);
    request["settings"]["outputSelection"] = GasAudit::selection();
    let output = crate::compile(&request, Options::default()).context(case.name.clone())?;
    let build = Build::from_output(&output, case.contract().0, case.contract().1)
        .context("there is no code")?;
    let mut chain = Chain::new(case.evm_version());
    let mut audit = GasAudit::new(&request, &output);
    build.install_libraries(&mut chain);
    if case.evm_version() >= EvmVersion::Prague {
        for account in ACCOUNTS {
            chain.delegate(account);
        }
    }
    let deployment = case.deployment().unwrap_or_default();
    let deployment = Transaction {
        data: [build.creation, deployment.data].concat(),
        ..deployment
    };
    if let to @ Some(_) = chain.watch(&deployment, Some(&mut audit)).created {
        for call in case.calls() {
            chain.watch(&Transaction { to, ..call }, Some(&mut audit));
        }
    }
    tally.add(&case.name, audit);
    Ok(())
}

impl Tally {
    pub(crate) fn add(&mut self, name: &str, audit: GasAudit) {
        for excess in audit.excesses.iter().take(3) {
            println!("FAIL {name}: {excess}");
        }
        self.excesses += audit.excesses.len();
        self.ratios.extend(audit.ratios);
    }

    pub(crate) fn finish(mut self) -> Result<()> {
        let [plain, looping] = self.functions;
        for (title, [all, closed]) in [
            ("", [plain[0] + looping[0], plain[1] + looping[1]]),
            (" with a loop", looping),
        ] {
            let share = 100.0 * closed as f64 / all as f64;
            (all > 0).then(|| {
                println!("{closed} of {all} functions{title} have a closed formula: {share:.1}%")
            });
        }
        self.ratios.sort_by(f64::total_cmp);
        let median = self
            .ratios
            .get(self.ratios.len() / 2)
            .context("no call had a formula")?;
        println!(
            "{} calls, {} above their formula; the median formula is {median:.2} times the gas",
            self.ratios.len(),
            self.excesses
        );
        ensure!(self.excesses == 0, "a formula is no upper bound");
        Ok(())
    }
}
