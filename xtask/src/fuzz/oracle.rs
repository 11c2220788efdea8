//! Decides whether ferrosol's builds of a program are right.
//!
//! Where solc's optimized and unoptimized builds agree on a call, each of ferrosol's builds must do the same.
//! Where only one of them compiles, that one decides. Where none does, or there is no solc, ferrosol's
//! unoptimized build decides. The two compilers must also agree on whether the program is valid.
//!
//! A build that agrees with solc's unoptimized one is right whatever the optimized one does. So solc's
//! optimizer, which is slow, runs only once a difference has been seen.

use anyhow::Result;
use ferrosol::Language;
use ferrosol_compare::{Build, Interface};
use ferrosol_gas_audit::GasAudit;
use serde_json::Value;

use super::calls::{self, Calls, Contest, Counts};
use super::case::{Case, Variant};
use super::compilers::{self, CompileError, Compiled, Compilers, SolcOptimizer};
use super::sources::MAIN;

pub(super) enum Verdict {
    Agreed {
        counts: Counts,
        with_solc: bool,
    },
    /// The program is invalid, as it was allowed to be.
    Refused,
    Failed(Failure),
}

pub(super) struct Failure {
    pub variant: Variant,
    /// What must stay the same while the program is reduced.
    pub kind: String,
    pub details: String,
}

pub(super) fn judge(compilers: &mut Compilers, case: &Case) -> Result<Verdict> {
    let request = compilers::request(case)?;
    let plain = compilers.ferrosol(request.clone(), case, Variant::PLAIN)?;
    let by_solc = match compilers.solc {
        Some(_) => Some(compilers.solc(request.clone(), SolcOptimizer::Off)?),
        None => None,
    };
    let solc_refusal = by_solc
        .as_ref()
        .and_then(|compiled| compiled.as_ref().err())
        .filter(|error| error.is_refusal);
    let plain = match (plain, solc_refusal) {
        (Ok(output), None) => output,
        (Ok(_), Some(error)) => {
            return Ok(failed_to_compile(
                Variant::PLAIN,
                "only solc refuses it",
                error,
            ));
        }
        (Err(error), _) if !error.is_refusal => {
            return Ok(failed_to_compile(Variant::PLAIN, "no code", &error));
        }
        (Err(error), None) if by_solc.as_ref().is_some_and(Result::is_ok) => {
            return Ok(failed_to_compile(
                Variant::PLAIN,
                "only ferrosol refuses it",
                &error,
            ));
        }
        (Err(_), _) if case.program.may_be_invalid => return Ok(Verdict::Refused),
        (Err(error), _) => {
            return Ok(failed_to_compile(
                Variant::PLAIN,
                "it should be valid",
                &error,
            ));
        }
    };

    let interface = match case.program.language {
        Language::Solidity if plain["contracts"][MAIN]["C"].is_object() => {
            Interface::from_json(&plain["contracts"][MAIN]["C"]["abi"])?
        }
        _ => Interface::default(),
    };
    let mut ours = Vec::from_iter(contract(&plain));
    if ours.is_empty() {
        return Ok(Verdict::Agreed {
            counts: Counts::default(),
            with_solc: false,
        });
    }
    for &variant in &case.variants {
        let output = match compilers.ferrosol(request.clone(), case, variant)? {
            Ok(output) => output,
            Err(error) => return Ok(failed_to_compile(variant, "no code", &error)),
        };
        let Some(build) = contract(&output) else {
            return Ok(failed(
                variant,
                "the output lacks the contract",
                String::new(),
            ));
        };
        if case.checks_gas {
            let mut audit = GasAudit::new(&request, &output);
            ferrosol_compare::exercise(&interface, &build, &calls::exploration(case), &mut audit);
            if let Some(excess) = audit.excesses.into_iter().next() {
                return Ok(failed(
                    variant,
                    "a call costs more than its formula",
                    excess,
                ));
            }
        }
        ours.push(build);
    }

    if let Some(unoptimized) = by_solc
        && let Some(verdict) =
            judge_by_solc(compilers, case, &request, unoptimized, &interface, &ours)?
    {
        return Ok(verdict);
    }
    let contest = Contest {
        case,
        interface: &interface,
        references: &ours[..1],
        candidates: &ours[1..],
    };
    Ok(match contest.run(false) {
        Ok(counts) => Verdict::Agreed {
            counts,
            with_solc: false,
        },
        Err(difference) => failed(
            case.variants[difference.candidate],
            "the builds differ",
            difference.details,
        ),
    })
}

/// Holds `ours`, of which the first is the plain build, to solc's. There is no verdict if solc makes no code.
fn judge_by_solc(
    compilers: &mut Compilers,
    case: &Case,
    request: &Value,
    unoptimized: Compiled,
    interface: &Interface,
    ours: &[Build],
) -> Result<Option<Verdict>> {
    let mut build_with = |optimizer| -> Result<Option<Build>> {
        Ok(compilers
            .solc(request.clone(), optimizer)?
            .ok()
            .as_ref()
            .and_then(contract))
    };
    let run = |references: &[Build]| {
        Contest {
            case,
            interface,
            references,
            candidates: ours,
        }
        .run(true)
    };

    let mut references = Vec::from_iter(unoptimized.ok().as_ref().and_then(contract));
    let is_large = matches!(case.program.calls, Calls::Explored);
    let mut result = None;
    if references.is_empty() && is_large {
        references.extend(build_with(SolcOptimizer::Least)?);
        if references.is_empty() {
            return Ok(None);
        }
    }
    if !references.is_empty() {
        result = Some(run(&references));
    }
    if !matches!(result, Some(Ok(_)))
        && let Some(optimized) = build_with(SolcOptimizer::Full)?
    {
        references.push(optimized);
        result = Some(run(&references));
    }

    Ok(result.map(|result| match result {
        Ok(counts) => Verdict::Agreed {
            counts,
            with_solc: true,
        },
        Err(difference) => {
            let variant = difference
                .candidate
                .checked_sub(1)
                .map_or(Variant::PLAIN, |index| case.variants[index]);
            failed(variant, "it differs from solc", difference.details)
        }
    }))
}

fn contract(output: &Value) -> Option<Build> {
    Build::from_output(output, MAIN, "C")
}

fn failed(variant: Variant, kind: &str, details: String) -> Verdict {
    Verdict::Failed(Failure {
        variant,
        kind: kind.to_owned(),
        details,
    })
}

fn failed_to_compile(variant: Variant, problem: &str, error: &CompileError) -> Verdict {
    failed(
        variant,
        &format!("{problem} ({})", error.kind),
        error.message.clone(),
    )
}
