//! Decides whether ferrosol's builds of a program are right.
//!
//! The two compilers must agree on whether the program is valid. If it is, each call has an
//! expected outcome, which comes from the first of these that exists:
//!
//! 1. solc's unoptimized and optimized builds. A call on which they disagree is not judged.
//! 2. The one of those two that compiles.
//! 3. ferrosol's own unoptimized build.
//!
//! A build that agrees with solc's unoptimized build is right, whatever the optimized one does. So
//! solc's optimizer, which is slow, runs only after a difference has been seen.

use anyhow::Result;
use ferrosol::Language;
use ferrosol_compare::{Build, Interface};
use ferrosol_gas_audit::GasAudit;
use serde_json::Value;

use super::case::{Case, Variant};
use super::comparison::{self, CallCounts, Comparison, Difference};
use super::compilers::{self, CompileError, Compiled, Compilers, SolcOptimizer};
use super::program::Calls;
use super::sources::MAIN;

/// The outcome of testing one program.
pub(super) enum Verdict {
    /// No build behaved differently on any call.
    Agreed {
        counts: CallCounts,
        /// Whether the expected outcomes came from solc.
        with_solc: bool,
    },
    /// The program is invalid, which its generator allows.
    Rejected,
    Failed(Failure),
}

/// A sign of a bug, in ferrosol or in a generator.
pub(super) struct Failure {
    /// The build that is wrong.
    pub variant: Variant,
    /// A short description. The reducer keeps only changes that leave it the same.
    pub kind: String,
    pub details: String,
}

/// The result of a step that can end the test early with its verdict.
type Step<T> = Result<T, Verdict>;

/// Builds and runs a case. An `Err` means that the fuzzer itself could not do its work.
pub(super) fn judge(compilers: &mut Compilers, case: &Case) -> Result<Verdict> {
    let request = compilers::request(case)?;
    let by_ferrosol = compilers.ferrosol(request.clone(), case, Variant::UNOPTIMIZED)?;
    let by_solc = match compilers.solc {
        Some(_) => Some(compilers.solc(request.clone(), SolcOptimizer::Off)?),
        None => None,
    };
    let answer = match check_validity(case, by_ferrosol, by_solc.as_ref()) {
        Ok(answer) => answer,
        Err(verdict) => return Ok(verdict),
    };

    let interface = read_interface(case, &answer)?;
    let Some(unoptimized) = main_contract(&answer) else {
        return Ok(Verdict::Agreed {
            counts: CallCounts::default(),
            with_solc: false,
        });
    };
    let mut oracle = Oracle {
        compilers,
        case,
        request,
        interface,
    };
    let mut builds = vec![unoptimized];
    for &variant in &case.variants {
        match oracle.build_variant(variant)? {
            Ok(build) => builds.push(build),
            Err(verdict) => return Ok(verdict),
        }
    }

    if let Some(by_solc) = by_solc
        && let Some(verdict) = oracle.compare_with_solc(by_solc, &builds)?
    {
        return Ok(verdict);
    }
    Ok(oracle.compare_with_unoptimized(&builds))
}

/// Checks that the compilers agree on whether the program is valid, with each other and with the
/// generator. Returns ferrosol's answer if the program is valid.
fn check_validity(case: &Case, by_ferrosol: Compiled, by_solc: Option<&Compiled>) -> Step<Value> {
    let fail = |problem, error| Err(failed_to_compile(Variant::UNOPTIMIZED, problem, error));
    match (&by_ferrosol, by_solc) {
        (Ok(_), Some(Err(error))) if error.is_rejection => fail("only solc refuses it", error),
        (Err(error), _) if !error.is_rejection => fail("no code", error),
        (Err(error), Some(Ok(_))) => fail("only ferrosol refuses it", error),
        (Err(error), _) if !case.program.may_be_invalid => fail("it should be valid", error),
        _ => by_ferrosol.map_err(|_| Verdict::Rejected),
    }
}

/// The ABI of the main contract. A Yul object has none.
fn read_interface(case: &Case, answer: &Value) -> Result<Interface> {
    let outputs = &answer["contracts"][MAIN]["C"];
    if case.program.language == Language::Solidity && outputs.is_object() {
        Ok(Interface::from_json(&outputs["abi"])?)
    } else {
        Ok(Interface::default())
    }
}

/// The state for judging a program that is known to be valid.
struct Oracle<'a> {
    compilers: &'a mut Compilers,
    case: &'a Case,
    /// The part of the request that all builds share.
    request: Value,
    interface: Interface,
}

impl Oracle<'_> {
    /// Makes one of ferrosol's builds, and checks its gas formulas if the case asks for that.
    fn build_variant(&self, variant: Variant) -> Result<Step<Build>> {
        let request = self.request.clone();
        let answer = match self.compilers.ferrosol(request, self.case, variant)? {
            Ok(answer) => answer,
            Err(error) => return Ok(Err(failed_to_compile(variant, "no code", &error))),
        };
        let Some(build) = main_contract(&answer) else {
            let kind = "the output lacks the contract";
            return Ok(Err(failed(variant, kind, String::new())));
        };

        if self.case.checks_gas {
            let mut audit = GasAudit::new(&self.request, &answer);
            let campaign = comparison::campaign(self.case);
            ferrosol_compare::exercise(&self.interface, &build, &campaign, &mut audit);
            if let Some(excess) = audit.excesses.into_iter().next() {
                let kind = "a call costs more than its formula";
                return Ok(Err(failed(variant, kind, excess)));
            }
        }
        Ok(Ok(build))
    }

    /// Compares ferrosol's `builds` with solc's. There is no verdict if solc produces no code.
    fn compare_with_solc(
        &mut self,
        unoptimized: Compiled,
        builds: &[Build],
    ) -> Result<Option<Verdict>> {
        let mut references = Vec::from_iter(unoptimized.ok().as_ref().and_then(main_contract));

        // A large program often has too many variables for solc's unoptimized build. The full
        // optimizer would take too long on it.
        let is_large = matches!(self.case.program.calls, Calls::FromAbi);
        if references.is_empty() && is_large {
            let Some(build) = self.build_with_solc(SolcOptimizer::Minimal)? else {
                return Ok(None);
            };
            references.push(build);
        }

        let mut verdict = None;
        if !references.is_empty() {
            verdict = Some(self.verdict_against_solc(&references, builds));
        }
        if !matches!(verdict, Some(Verdict::Agreed { .. }))
            && let Some(optimized) = self.build_with_solc(SolcOptimizer::Full)?
        {
            references.push(optimized);
            verdict = Some(self.verdict_against_solc(&references, builds));
        }
        Ok(verdict)
    }

    fn build_with_solc(&mut self, optimizer: SolcOptimizer) -> Result<Option<Build>> {
        let compiled = self.compilers.solc(self.request.clone(), optimizer)?;
        Ok(compiled.ok().as_ref().and_then(main_contract))
    }

    /// `builds` are ferrosol's: the unoptimized one, and then one for each variant of the case.
    fn verdict_against_solc(&self, references: &[Build], builds: &[Build]) -> Verdict {
        let comparison = Comparison {
            case: self.case,
            interface: &self.interface,
            references,
            references_are_solc: true,
            candidates: builds,
        };
        match comparison.run() {
            Ok(counts) => Verdict::Agreed {
                counts,
                with_solc: true,
            },
            Err(Difference { candidate, details }) => {
                let variant = match candidate {
                    0 => Variant::UNOPTIMIZED,
                    _ => self.case.variants[candidate - 1],
                };
                failed(variant, "it differs from solc", details)
            }
        }
    }

    /// Compares the first of ferrosol's `builds`, which is the unoptimized one, with the others.
    fn compare_with_unoptimized(&self, builds: &[Build]) -> Verdict {
        let (references, candidates) = builds.split_at(1);
        let comparison = Comparison {
            case: self.case,
            interface: &self.interface,
            references,
            references_are_solc: false,
            candidates,
        };
        match comparison.run() {
            Ok(counts) => Verdict::Agreed {
                counts,
                with_solc: false,
            },
            Err(Difference { candidate, details }) => {
                failed(self.case.variants[candidate], "the builds differ", details)
            }
        }
    }
}

fn main_contract(answer: &Value) -> Option<Build> {
    Build::from_output(answer, MAIN, "C")
}

fn failed(variant: Variant, kind: &str, details: String) -> Verdict {
    Verdict::Failed(Failure {
        variant,
        kind: kind.to_owned(),
        details,
    })
}

fn failed_to_compile(variant: Variant, problem: &str, error: &CompileError) -> Verdict {
    let kind = format!("{problem} ({})", error.kind);
    failed(variant, &kind, error.message.clone())
}
