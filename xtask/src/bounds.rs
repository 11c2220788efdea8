//! Checks that the gas formulas are upper bounds on the gas that calls really take, and counts the
//! functions whose formula is closed.

use anyhow::{Context, Result, ensure};
use ferrosol::{Bound, GasFormulas, Options, Release};
use ferrosol_chain::{ACCOUNTS, Chain};
use ferrosol_compare::{Build, Campaign, Interface};
use ferrosol_gas_audit::GasAudit;
use ferrosol_target::EvmVersion;
use serde::Deserialize;
use serde_json::Value;

use crate::answers::members;
use crate::cases::{self, ExecutionCase};
use crate::measurement::split_release;

/// How many calls above their formula are printed for each input.
const MAX_PRINTED_EXCESSES: usize = 3;

#[derive(clap::Args)]
pub(crate) struct Bounds {
    /// Standard JSON requests as `FILE@0.8.N`, whose contracts get generated calls. Without any,
    /// execution cases are read from standard input
    inputs: Vec<String>,
    /// Print each function whose formula is not closed
    #[arg(long)]
    open: bool,
}

/// The results of all audits of a run.
#[derive(Default)]
pub(crate) struct AuditTotals {
    /// For each call, its formula divided by the gas that it took.
    ratios: Vec<f64>,
    /// The number of calls that took more gas than their formula.
    excesses: usize,
    all_functions: ClosedShare,
    /// The functions that have a loop, or that have no formula at all.
    looping_functions: ClosedShare,
}

/// A number of functions, and how many of them have a closed formula.
#[derive(Default)]
struct ClosedShare {
    functions: usize,
    closed: usize,
}

impl Bounds {
    pub(crate) fn run(&self) -> Result<()> {
        let mut totals = AuditTotals::default();
        if self.inputs.is_empty() {
            for case in cases::from_standard_input()? {
                for optimize in [true, false] {
                    totals.add(&case.name, audit_case(&case, optimize)?);
                }
            }
        }
        for input in &self.inputs {
            self.audit_project(input, &mut totals)?;
        }
        totals.finish()
    }

    /// Compiles a request, and makes generated calls to each of its contracts.
    fn audit_project(&self, input: &str, totals: &mut AuditTotals) -> Result<()> {
        let (path, release) = split_release(input);
        let release = Release::parse(release).unwrap_or(Release::LATEST);
        let mut request: Value = serde_json::from_slice(&std::fs::read(path)?)?;
        request["settings"]["outputSelection"] = GasAudit::selection();
        let options = Options {
            release,
            ..Options::default()
        };
        let answer = crate::compile(&request, options)?;
        ensure!(answer["contracts"].is_object(), "there are no contracts");

        let evm_version = request["settings"]["evmVersion"]
            .as_str()
            .and_then(EvmVersion::from_name)
            .unwrap_or(release.default_evm_version());
        let campaign = Campaign {
            evm_version,
            seed: 0,
            sequences: 3,
            calls_per_sequence: 100,
        };
        let mut audit = GasAudit::new(&request, &answer);
        for (file, contracts) in members(&answer["contracts"]) {
            for (name, outputs) in members(contracts) {
                let Some(build) = Build::from_output(&answer, file, name) else {
                    continue;
                };
                self.count_closed_formulas(name, outputs, totals)?;
                let interface = Interface::from_json(&outputs["abi"])?;
                ferrosol_compare::exercise(&interface, &build, &campaign, &mut audit);
            }
        }
        totals.add(path, audit);
        Ok(())
    }

    fn count_closed_formulas(
        &self,
        contract: &str,
        outputs: &Value,
        totals: &mut AuditTotals,
    ) -> Result<()> {
        let formulas = GasFormulas::deserialize(&outputs["evm"]["gasFormulas"])?;
        for (function, bound) in formulas.external {
            let is_closed = bound.formula().is_some_and(|formula| formula.is_closed());
            totals.all_functions.add(is_closed);
            if bound.formula().is_none_or(|formula| formula.has_loop) {
                totals.looping_functions.add(is_closed);
            }
            if self.open && !is_closed {
                println!("{contract} {function}: {}", why_not_closed(&bound));
            }
        }
        Ok(())
    }
}

/// Lists the symbols that keep a formula from being closed, or says why there is no formula.
fn why_not_closed(bound: &Bound) -> String {
    let Some(formula) = bound.formula() else {
        return bound.to_string();
    };
    let mut text = String::new();
    for symbol in &formula.symbols {
        if !symbol.kind.is_closed() {
            let place = symbol.place.as_ref().map(ToString::to_string);
            text += &format!("{:?} at {} ", symbol.kind, place.unwrap_or_default());
        }
    }
    text
}

/// Deploys the contract of an execution case, and makes the calls of the case.
fn audit_case(case: &ExecutionCase, optimize: bool) -> Result<GasAudit> {
    let mut request = case.request(optimize);
    request["settings"]["outputSelection"] = GasAudit::selection();
    let answer = crate::compile(&request, Options::default()).context(case.name.clone())?;
    let (file, name) = case.contract();
    let build = Build::from_output(&answer, file, name).context("there is no code")?;

    let mut chain = Chain::new(case.evm_version());
    build.install_libraries(&mut chain);
    // A call to an account that delegates its code (EIP-7702) costs more, and the formulas must
    // allow for that.
    if case.evm_version() >= EvmVersion::Prague {
        for account in ACCOUNTS {
            chain.delegate(account);
        }
    }

    let mut audit = GasAudit::new(&request, &answer);
    let mut deployment = case.deployment().unwrap_or_default();
    deployment.data = [build.creation, deployment.data].concat();
    if let Some(address) = chain.run_observed(&deployment, Some(&mut audit)).created {
        for mut call in case.calls() {
            call.to = Some(address);
            chain.run_observed(&call, Some(&mut audit));
        }
    }
    Ok(audit)
}

impl AuditTotals {
    /// Adds the audit of the input `name`, and prints its first few failures.
    pub(crate) fn add(&mut self, name: &str, audit: GasAudit) {
        for excess in audit.excesses.iter().take(MAX_PRINTED_EXCESSES) {
            println!("FAIL {name}: {excess}");
        }
        self.excesses += audit.excesses.len();
        self.ratios.extend(audit.ratios);
    }

    /// Prints the totals. Fails if a call took more gas than its formula, or if none was audited.
    pub(crate) fn finish(mut self) -> Result<()> {
        self.all_functions.print("functions");
        self.looping_functions.print("functions with a loop");

        self.ratios.sort_by(f64::total_cmp);
        let calls = self.ratios.len();
        ensure!(calls > 0, "no call had a formula");
        let median = self.ratios[calls / 2];
        println!(
            "{calls} calls, {} above their formula; \
             the median formula is {median:.2} times the gas",
            self.excesses
        );
        ensure!(self.excesses == 0, "a formula is no upper bound");
        Ok(())
    }
}

impl ClosedShare {
    fn add(&mut self, is_closed: bool) {
        self.functions += 1;
        self.closed += usize::from(is_closed);
    }

    fn print(&self, title: &str) {
        let ClosedShare { functions, closed } = *self;
        if functions > 0 {
            let share = 100.0 * closed as f64 / functions as f64;
            println!("{closed} of {functions} {title} have a closed formula: {share:.1}%");
        }
    }
}
