//! `ferrosol tune`: builds with each of a list of settings, and tells for each contract which costs least.
//!
//! The measure is `200 × bytes + runs × gas`, where gas is the mean over functions of their formulas. The project's own
//! settings come first, and another must be strictly better.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use ferrosol::{Artifact, Formula, GasFormulas, Machine, Optimizer, Pipeline, Symbol, Unit};
use serde_json::json;

use super::project::ProjectArguments;

const DEPOSIT_PER_BYTE: f64 = 200.0;
/// Ewasm has no final prices, so this is a guess.
const EWASM_INSTRUCTIONS_PER_GAS: f64 = 100.0;
const RUNS: [u64; 6] = [1, 20, 60, 200, 1000, 1_000_000];
/// The passes that trade one cost for another, and so can lose.
const DOUBTFUL_PASSES: [&str; 7] = [
    "unroll",
    "hoist",
    "step-pointers",
    "split-objects",
    "reclaim",
    "specialize",
    "inline",
];
/// A formula is averaged over so many evenly spread values of its symbols.
const SAMPLES: u32 = 17;

#[derive(Debug, clap::Args)]
pub(crate) struct Tune {
    #[command(flatten)]
    project: ProjectArguments,
    /// The values that a symbol takes, as `a.length=1..100` [default: 0..16]
    #[arg(long, value_name = "NAME=LOW..HIGH", value_parser = range)]
    range: Vec<(String, [f64; 2])>,
    /// Print JSON, by contract
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy)]
struct Score {
    bytes: usize,
    gas: f64,
    total: f64,
    fits: bool,
}

fn range(text: &str) -> Result<(String, [f64; 2])> {
    let parts = text
        .rsplit_once('=')
        .and_then(|(name, range)| Some((name, range.split_once("..")?)));
    let (name, (low, high)) = parts.context("write it as `a.length=1..100`")?;
    let low = low.parse::<u64>()?;
    let high = high.parse::<u64>()?;
    ensure!(low <= high, "the lower end comes first");
    Ok((name.to_owned(), [low as f64, high as f64]))
}

/// The given settings first.
fn candidates(given: &Optimizer, target: Machine) -> Vec<Optimizer> {
    let on = Optimizer {
        enabled: true,
        ..given.clone()
    };
    let without = |pass: &str| {
        let passes = ferrosol::pass_names()
            .filter(|&name| name != pass)
            .map(str::to_owned)
            .collect();
        Optimizer {
            passes: Some(passes),
            ..on.clone()
        }
    };
    if target != Machine::Evm {
        let with = |runs| {
            Pipeline::ALL.map(|pipeline| Optimizer {
                llvm: Some(pipeline),
                runs,
                ..on.clone()
            })
        };
        return std::iter::once(given.clone())
            .chain(with(given.runs))
            .chain(with(RUNS[0]))
            .collect();
    }
    let by_runs = RUNS
        .into_iter()
        .filter(|&runs| runs != given.runs || !given.enabled);
    let by_runs = by_runs.map(|runs| Optimizer { runs, ..on.clone() });
    std::iter::once(given.clone())
        .chain(by_runs)
        .chain(DOUBTFUL_PASSES.map(without))
        .collect()
}

impl Tune {
    pub(crate) fn run(&self, out: &mut dyn Write) -> Result<ExitCode> {
        let mut project = self.project.load()?;
        let candidates = candidates(
            &project.input.settings.optimizer,
            project.input.settings.target,
        );
        let mut builds: BTreeMap<String, Vec<GasFormulas>> = BTreeMap::new();
        let progress = |text: String| {
            std::io::stderr()
                .is_terminal()
                .then(|| eprint!("\r\x1b[K{text}"))
        };
        for (index, candidate) in candidates.iter().enumerate() {
            progress(format!(
                "Trying settings: {} of {}",
                index + 1,
                candidates.len()
            ));
            project.input.settings.optimizer = candidate.clone();
            for ((file, name), formulas) in project.each(
                &project.compile([Artifact::GasFormulas])?,
                Artifact::GasFormulas,
            ) {
                builds
                    .entry(format!("{file}:{name}"))
                    .or_default()
                    .push(formulas);
            }
        }
        progress(String::new());
        let formulas = builds
            .values()
            .flatten()
            .flat_map(|build| build.external.values())
            .filter_map(|it| it.formula());
        let symbols: BTreeSet<&String> = formulas
            .flat_map(|it| &it.symbols)
            .map(|symbol| &symbol.name)
            .collect();
        for (name, _) in &self.range {
            ensure!(
                symbols.contains(name),
                "no formula has `{name}`. `ferrosol gas` prints the formulas"
            );
        }
        let mut report = serde_json::Map::new();
        for (contract, builds) in builds {
            let scores = self.scores(&contract, &builds, &candidates[0]);
            let rank = |index: usize| {
                (
                    !scores[index].fits,
                    if scores[index].fits {
                        scores[index].total
                    } else {
                        scores[index].bytes as f64
                    },
                )
            };
            let best = (0..scores.len())
                .reduce(|best, next| if rank(next) < rank(best) { next } else { best })
                .unwrap_or(0);
            let settings = Optimizer {
                profile: None,
                ..candidates[best].clone()
            };
            let [given, tuned] = [scores[0], scores[best]];
            if self.json {
                let figures = |score: Score| json!({ "bytes": score.bytes, "gas": score.gas, "total": score.total, "fits": score.fits });
                report.insert(
                    contract,
                    json!({ "optimizer": settings, "given": figures(given), "tuned": figures(tuned) }),
                );
                continue;
            }
            writeln!(
                out,
                "{contract}\n  \"optimizer\": {}",
                serde_json::to_string(&settings)?
            )?;
            match best {
                0 => writeln!(
                    out,
                    "  as given: {} bytes, {:.0} gas a call",
                    given.bytes, given.gas
                )?,
                _ => writeln!(
                    out,
                    "  {} bytes in place of {}, {:.0} gas a call in place of {:.0}: {:.0} gas saved over {} calls",
                    tuned.bytes,
                    given.bytes,
                    tuned.gas,
                    given.gas,
                    given.total - tuned.total,
                    candidates[0].runs
                )?,
            }
            if !tuned.fits {
                writeln!(
                    out,
                    "  no settings keep to the limit of {} bytes",
                    builds[0].size_limit
                )?;
            }
        }
        if self.json {
            writeln!(out, "{}", serde_json::to_string_pretty(&report)?)?;
        }
        Ok(ExitCode::SUCCESS)
    }

    /// A function counts as often as the profile has it, or else once. One without a formula in any build does not count.
    fn scores(&self, contract: &str, builds: &[GasFormulas], given: &Optimizer) -> Vec<Score> {
        let calls = given
            .profile
            .as_ref()
            .and_then(|profile| profile.contracts.get(contract))
            .map(|it| &it.calls);
        let weight = |function: &String| {
            calls.map_or(1, |calls| calls.get(function).copied().unwrap_or(0)) as f64
        };
        let has_formula = |function: &&String| {
            builds
                .iter()
                .all(|build| build.external[*function].formula().is_some())
        };
        let functions: Vec<&String> = builds[0].external.keys().filter(has_formula).collect();
        let all_calls = functions
            .iter()
            .map(|function| weight(function))
            .sum::<f64>()
            .max(1.0);
        let score = |build: &GasFormulas| {
            let gas = |function: &&String| {
                build.external[*function]
                    .formula()
                    .map_or(0.0, |it| weight(function) * self.mean(it))
            };
            let gas = functions.iter().map(gas).sum::<f64>()
                / all_calls
                / if build.unit == Unit::Instructions {
                    EWASM_INSTRUCTIONS_PER_GAS
                } else {
                    1.0
                };
            let total = DEPOSIT_PER_BYTE * build.size as f64 + given.runs as f64 * gas;
            Score {
                bytes: build.size,
                gas,
                total,
                fits: build.size <= build.size_limit,
            }
        };
        builds.iter().map(score).collect()
    }

    fn mean(&self, formula: &Formula) -> f64 {
        let value = |symbol: &Symbol, sample: u32| {
            let [low, high] = self
                .range
                .iter()
                .rfind(|range| range.0 == symbol.name)
                .map_or([0.0, 16.0], |range| range.1);
            low + (high - low) * f64::from(sample) / f64::from(SAMPLES - 1)
        };
        (0..SAMPLES)
            .map(|sample| formula.at(|symbol| value(symbol, sample)))
            .sum::<f64>()
            / f64::from(SAMPLES)
    }
}
