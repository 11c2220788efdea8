//! Holds each build of a program to the one without the optimizer.

use std::fmt;
use std::num::NonZeroUsize;

use anyhow::Result;
use fastrand::Rng;
use ferrosol::{Language, NoFiles, Options};
use ferrosol_compare::{Audit, Build, Interface, Settings};
use serde_json::{Value, json};

use super::Dialect;
use crate::solc::Solc;

#[derive(Clone)]
pub(super) struct Case {
    pub seed: u64,
    pub language: Language,
    pub dialect: Dialect,
    pub source: String,
    pub variants: Vec<Variant>,
    pub skipped_pass: Option<&'static str>,
    /// Whether calls are also held to their gas formulas.
    pub checks_gas: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Variant {
    /// Without `runs`, the optimizer is off.
    Ferrosol {
        runs: Option<u64>,
        stack_reach: Option<u8>,
        trial_runs: u64,
    },
    Solc,
}

const PLAIN: Variant = Variant::Ferrosol { runs: None, stack_reach: None, trial_runs: 0 };

pub(super) struct Failure {
    pub variant: Variant,
    /// What must stay the same while the program is reduced.
    pub kind: String,
    pub details: String,
}

#[derive(Default)]
pub(super) struct Tally {
    programs: u64,
    /// The programs that were deployed, and on whose calls the builds agreed.
    pub compared: u64,
    with_solc: u64,
    calls: u64,
    successful_calls: u64,
}

pub(super) struct Oracle {
    pub solc: Option<Solc>,
    pub tally: Tally,
}

pub(super) fn variants(rng: &mut Rng, with_solc: bool) -> Vec<Variant> {
    let runs = |rng: &mut Rng| rng.choice([1, 200, 1_000_000]);
    let mut variants =
        vec![Variant::Ferrosol { runs: runs(rng), stack_reach: None, trial_runs: u64::from(rng.u8(..16) == 0) * 3 }];
    if rng.u8(..3) == 0 {
        variants.push(Variant::Ferrosol {
            runs: runs(rng).filter(|_| rng.u8(..4) > 0),
            stack_reach: Some(rng.u8(2..8)),
            trial_runs: 0,
        });
    }
    variants.extend(with_solc.then_some(Variant::Solc));
    variants
}

impl Variant {
    pub(super) fn is_ours(self) -> bool {
        self != Variant::Solc
    }
}

impl Oracle {
    pub(super) fn judge(&mut self, case: &Case) -> Result<Option<Failure>> {
        self.tally.programs += 1;
        let settings =
            Settings { evm_version: case.dialect.evm_version, seed: case.seed, sequences: 1, calls_per_sequence: 24 };
        let (mut builds, mut abi) = (Vec::new(), json!([]));
        for variant in std::iter::once(PLAIN).chain(case.variants.iter().copied()) {
            let mut output = self.compile(case, variant)?;
            if let Some(error) = first_error(&output) {
                let details = error["formattedMessage"].as_str().unwrap_or_default().to_owned();
                // solc's own limits, such as its stack, show only when it makes code.
                let is_limit = !matches!(
                    error["type"].as_str(),
                    Some("ParserError" | "DeclarationError" | "TypeError" | "SyntaxError")
                );
                if variant == Variant::Solc && is_limit {
                    continue;
                }
                let step = details.split('`').nth(1).filter(|_| is_limit).unwrap_or_default();
                return Ok(Some(Failure {
                    variant,
                    kind: format!("{} {} {step}", error["type"], error["errorCode"]),
                    details,
                }));
            }
            let Some(build) = Build::from_output(&output, "main", "C") else { return Ok(None) };
            if case.checks_gas && variant.is_ours() && variant != PLAIN {
                let mut audit = Audit::new(&output);
                ferrosol_compare::exercise(&Interface::from_json(&abi)?, &build, &settings, &mut audit);
                if let Some(details) = audit.excesses.into_iter().next() {
                    return Ok(Some(Failure {
                        variant,
                        kind: "a call costs more than its formula".to_owned(),
                        details,
                    }));
                }
            }
            builds.push((variant, build));
            if variant == PLAIN && case.language == Language::Solidity {
                abi = output["contracts"]["main"]["C"]["abi"].take();
            }
        }
        let codes: Vec<&Build> = builds.iter().map(|build| &build.1).collect();
        match ferrosol_compare::run(&Interface::from_json(&abi)?, &codes, &settings) {
            Ok(agreement) => {
                let is_compared = agreement.calls > 0;
                self.tally.compared += u64::from(is_compared);
                self.tally.with_solc += u64::from(is_compared && builds.iter().any(|build| build.0 == Variant::Solc));
                self.tally.calls += agreement.calls as u64;
                self.tally.successful_calls += agreement.functions.values().map(|usage| usage.calls).sum::<u64>();
                Ok(None)
            }
            Err(divergence) => {
                let details =
                    format!("{}plain: {}\nother: {}", divergence.script, divergence.sides[0], divergence.sides[1]);
                Ok(Some(Failure { variant: builds[divergence.build].0, kind: "the builds differ".to_owned(), details }))
            }
        }
    }

    fn compile(&mut self, case: &Case, variant: Variant) -> Result<Value> {
        let mut request = json!({
            "language": format!("{:?}", case.language),
            "sources": { "main": { "content": case.source } },
            "settings": {
                "evmVersion": case.dialect.evm_version.name(),
                "outputSelection": { "main": { "*": ["evm.bytecode.object", "evm.bytecode.linkReferences"], "C": ["abi"] } },
                "viaIR": case.dialect.via_ir,
            },
        });
        let Variant::Ferrosol { runs, stack_reach, trial_runs } = variant else {
            let solc = self.solc.as_mut().expect("solc runs if a variant needs it");
            let output = solc.compile(&request)?;
            if first_error(&output).is_none() || !(case.dialect.via_ir || case.language == Language::Yul) {
                return Ok(output);
            }
            // With the least of optimization, solc frees stack slots and can move variables to memory.
            request["settings"]["optimizer"] =
                json!({ "enabled": true, "details": { "yul": true, "yulDetails": { "optimizerSteps": "u" } } });
            return solc.compile(&request);
        };
        if case.checks_gas && variant != PLAIN {
            request["settings"]["outputSelection"]["main"]["*"] = json!(Audit::OUTPUTS);
        }
        let passes: Vec<_> = ferrosol::pass_names().filter(|&pass| Some(pass) != case.skipped_pass).collect();
        request["settings"]["optimizer"] =
            json!({ "enabled": runs.is_some(), "runs": runs.unwrap_or(200), "passes": passes });
        let options =
            Options { verify: true, stack_reach, trial_runs, jobs: Some(NonZeroUsize::MIN), ..Options::default() };
        Ok(serde_json::from_str(&ferrosol::compile_json(request.to_string().as_bytes(), options, &NoFiles).to_json())?)
    }
}

fn first_error(output: &Value) -> Option<&Value> {
    output["errors"].as_array()?.iter().find(|error| error["severity"] == "error")
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Tally { programs, compared, with_solc, calls, successful_calls } = self;
        write!(
            f,
            "{programs} programs: {compared} ran and agreed, {with_solc} of them with solc too; {successful_calls} of {calls} calls succeeded"
        )
    }
}
