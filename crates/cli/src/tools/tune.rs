//! `ferrosol tune`: builds with each of a list of optimizer settings, and reports for each contract
//! which of them costs least.
//!
//! The cost is `200 × bytes + runs × gas`, where `gas` is the mean of the functions' formulas and
//! `runs` is the project's own. A build that fits the size limit beats one that does not. The
//! project's settings are tried first, and another candidate wins only if it is strictly better.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use ferrosol::{Artifact, Formula, GasFormulas, Machine, Optimizer, Pipeline, Symbol, Unit};
use serde_json::{Value, json};

use super::project::{CompilationUnit, ProjectArguments};
use crate::terminal;

/// The gas that a deployment pays for each byte of runtime code.
const DEPOSIT_PER_BYTE: f64 = 200.0;

/// Ewasm has no final gas prices, so this rate is a guess.
const EWASM_INSTRUCTIONS_PER_GAS: f64 = 100.0;

/// The values of `runs` that are tried, from the one that favours size most.
const CANDIDATE_RUNS: [u64; 6] = [1, 20, 60, 200, 1000, 1_000_000];

/// The passes that trade one cost for another and so can make code worse. Each is left out in turn.
const TRADE_OFF_PASSES: [&str; 7] = [
    "unroll",
    "hoist",
    "step-pointers",
    "split-objects",
    "reclaim",
    "specialize",
    "inline",
];

/// A formula is averaged over this many evenly spaced values of its symbols.
const SAMPLES: u32 = 17;

/// The values of a symbol that no `--range` names.
const DEFAULT_RANGE: SampleRange = SampleRange {
    low: 0.0,
    high: 16.0,
};

/// The arguments of `ferrosol tune`.
#[derive(Debug, clap::Args)]
pub(crate) struct TuneCommand {
    #[command(flatten)]
    project: ProjectArguments,
    /// The values that a symbol takes, as `a.length=1..100` [default: 0..16]
    #[arg(long, value_name = "NAME=LOW..HIGH", value_parser = SymbolRange::parse)]
    range: Vec<SymbolRange>,
    /// Print JSON, by contract
    #[arg(long)]
    json: bool,
}

/// One value of `--range`.
#[derive(Clone, Debug)]
struct SymbolRange {
    name: String,
    values: SampleRange,
}

/// A range that includes both ends.
#[derive(Clone, Copy, Debug)]
struct SampleRange {
    low: f64,
    high: f64,
}

impl SymbolRange {
    fn parse(text: &str) -> Result<SymbolRange> {
        const USAGE: &str = "write it as `a.length=1..100`";
        let (name, range) = text.rsplit_once('=').context(USAGE)?;
        let (low, high) = range.split_once("..").context(USAGE)?;
        let low: u64 = low.parse()?;
        let high: u64 = high.parse()?;
        ensure!(low <= high, "the lower end comes first");
        let values = SampleRange {
            low: low as f64,
            high: high as f64,
        };
        Ok(SymbolRange {
            name: name.to_owned(),
            values,
        })
    }
}

/// What one build of a contract costs.
#[derive(Clone, Copy)]
struct BuildScore {
    bytes: usize,
    /// The mean gas of a call.
    gas: f64,
    /// The gas of the code deposit and of all expected calls.
    total: f64,
    /// Whether the code is within the size limit.
    fits: bool,
}

impl BuildScore {
    /// Of two builds that are both too large, the smaller one is better.
    fn is_better_than(self, other: BuildScore) -> bool {
        match (self.fits, other.fits) {
            (true, true) => self.total < other.total,
            (true, false) => true,
            (false, true) => false,
            (false, false) => self.bytes < other.bytes,
        }
    }

    fn to_json(self) -> Value {
        json!({ "bytes": self.bytes, "gas": self.gas, "total": self.total, "fits": self.fits })
    }
}

/// The result for one contract.
struct Recommendation {
    /// The best settings, without the profile, which is too long to print.
    settings: Optimizer,
    /// Whether those are the project's own settings.
    is_unchanged: bool,
    given: BuildScore,
    tuned: BuildScore,
    size_limit: usize,
}

/// For each contract, by qualified name, its formulas under each candidate in turn.
type BuildsByContract = BTreeMap<String, Vec<GasFormulas>>;

impl TuneCommand {
    /// Tries all candidates, and prints the best for each contract.
    pub(super) fn run(&self, out: &mut dyn Write) -> Result<ExitCode> {
        let mut project = self.project.load()?;
        let settings = &project.input.settings;
        let runs = settings.optimizer.runs;
        let candidates = list_candidates(&settings.optimizer, settings.target);
        let builds = build_candidates(&mut project, &candidates)?;
        self.check_ranges(&builds)?;

        let mut report = serde_json::Map::new();
        for (contract, builds) in builds {
            let recommendation = self.recommend(&contract, &builds, &candidates);
            if self.json {
                report.insert(contract, recommendation.to_json());
            } else {
                recommendation.print(&contract, runs, out)?;
            }
        }
        if self.json {
            writeln!(out, "{}", serde_json::to_string_pretty(&report)?)?;
        }
        Ok(ExitCode::SUCCESS)
    }

    /// Rejects a `--range` for a symbol that no formula has.
    fn check_ranges(&self, builds: &BuildsByContract) -> Result<()> {
        let bounds = builds
            .values()
            .flatten()
            .flat_map(|build| build.external.values());
        let names: BTreeSet<&String> = bounds
            .filter_map(|bound| bound.formula())
            .flat_map(|formula| &formula.symbols)
            .map(|symbol| &symbol.name)
            .collect();
        for SymbolRange { name, .. } in &self.range {
            ensure!(
                names.contains(name),
                "no formula has `{name}`. `ferrosol gas` prints the formulas"
            );
        }
        Ok(())
    }

    /// Picks the best of a contract's builds. Of equal builds, the first wins.
    fn recommend(
        &self,
        contract: &str,
        builds: &[GasFormulas],
        candidates: &[Optimizer],
    ) -> Recommendation {
        let given = &candidates[0];
        let weights = function_weights(contract, builds, given);
        let scores: Vec<BuildScore> = builds
            .iter()
            .map(|build| self.score(build, &weights, given.runs))
            .collect();
        let mut best = 0;
        for (index, score) in scores.iter().enumerate() {
            if score.is_better_than(scores[best]) {
                best = index;
            }
        }
        Recommendation {
            settings: Optimizer {
                profile: None,
                ..candidates[best].clone()
            },
            is_unchanged: best == 0,
            given: scores[0],
            tuned: scores[best],
            size_limit: builds[0].size_limit,
        }
    }

    fn score(&self, build: &GasFormulas, weights: &BTreeMap<&str, f64>, runs: u64) -> BuildScore {
        let weighted_sum: f64 = weights
            .iter()
            .filter_map(|(&signature, weight)| {
                let formula = build.external[signature].formula()?;
                Some(weight * self.mean(formula))
            })
            .sum();
        let total_weight = weights.values().sum::<f64>().max(1.0);
        let mut gas = weighted_sum / total_weight;
        if build.unit == Unit::Instructions {
            gas /= EWASM_INSTRUCTIONS_PER_GAS;
        }
        BuildScore {
            bytes: build.size,
            gas,
            total: DEPOSIT_PER_BYTE * build.size as f64 + runs as f64 * gas,
            fits: build.size <= build.size_limit,
        }
    }

    /// Averages a formula while all its symbols step through their ranges together.
    fn mean(&self, formula: &Formula) -> f64 {
        let samples =
            (0..SAMPLES).map(|sample| formula.at(|symbol| self.sample_value(symbol, sample)));
        samples.sum::<f64>() / f64::from(SAMPLES)
    }

    fn sample_value(&self, symbol: &Symbol, sample: u32) -> f64 {
        let last_given = self.range.iter().rfind(|range| range.name == symbol.name);
        let SampleRange { low, high } = last_given.map_or(DEFAULT_RANGE, |range| range.values);
        low + (high - low) * f64::from(sample) / f64::from(SAMPLES - 1)
    }
}

/// Lists the settings to try, starting with the given ones.
fn list_candidates(given: &Optimizer, target: Machine) -> Vec<Optimizer> {
    let enabled = Optimizer {
        enabled: true,
        ..given.clone()
    };
    let mut candidates = vec![given.clone()];
    if target != Machine::Evm {
        for runs in [given.runs, CANDIDATE_RUNS[0]] {
            for pipeline in Pipeline::ALL {
                candidates.push(Optimizer {
                    llvm: Some(pipeline),
                    runs,
                    ..enabled.clone()
                });
            }
        }
        return candidates;
    }

    for runs in CANDIDATE_RUNS {
        let is_given = given.enabled && runs == given.runs;
        if !is_given {
            candidates.push(Optimizer {
                runs,
                ..enabled.clone()
            });
        }
    }
    for omitted in TRADE_OFF_PASSES {
        let passes = ferrosol::pass_names().filter(|&name| name != omitted);
        let passes = Some(passes.map(str::to_owned).collect());
        candidates.push(Optimizer {
            passes,
            ..enabled.clone()
        });
    }
    candidates
}

fn build_candidates(
    project: &mut CompilationUnit,
    candidates: &[Optimizer],
) -> Result<BuildsByContract> {
    let mut builds = BuildsByContract::new();
    for (candidate, number) in candidates.iter().zip(1..) {
        terminal::show_status(&format!(
            "Trying settings: {number} of {}",
            candidates.len()
        ));
        project.input.settings.optimizer = candidate.clone();
        let output = project.compile([Artifact::GasFormulas])?;
        for (contract, formulas) in project.parse_each(&output, Artifact::GasFormulas) {
            builds
                .entry(contract.to_string())
                .or_default()
                .push(formulas);
        }
    }
    terminal::show_status("");
    Ok(builds)
}

/// How often each function counts towards the mean: as often as the profile calls it, or once if
/// the contract has no profile. A function is left out unless every build has a formula for it.
fn function_weights<'b>(
    contract: &str,
    builds: &'b [GasFormulas],
    given: &Optimizer,
) -> BTreeMap<&'b str, f64> {
    let profile = given
        .profile
        .as_ref()
        .and_then(|profile| profile.contracts.get(contract));
    let mut weights = BTreeMap::new();
    for signature in builds[0].external.keys() {
        if builds
            .iter()
            .any(|build| build.external[signature].formula().is_none())
        {
            continue;
        }
        let calls = match profile {
            Some(profile) => profile.calls.get(signature).copied().unwrap_or(0),
            None => 1,
        };
        weights.insert(signature.as_str(), calls as f64);
    }
    weights
}

impl Recommendation {
    fn to_json(&self) -> Value {
        json!({
            "optimizer": self.settings,
            "given": self.given.to_json(),
            "tuned": self.tuned.to_json(),
        })
    }

    fn print(&self, contract: &str, runs: u64, out: &mut dyn Write) -> Result<()> {
        let Recommendation {
            given,
            tuned,
            size_limit,
            ..
        } = self;
        let settings = serde_json::to_string(&self.settings)?;
        writeln!(out, "{contract}\n  \"optimizer\": {settings}")?;
        if self.is_unchanged {
            writeln!(
                out,
                "  as given: {} bytes, {:.0} gas a call",
                given.bytes, given.gas
            )?;
        } else {
            let saved = given.total - tuned.total;
            writeln!(
                out,
                "  {} bytes in place of {}, {:.0} gas a call in place of {:.0}: {saved:.0} gas \
                 saved over {runs} calls",
                tuned.bytes, given.bytes, tuned.gas, given.gas
            )?;
        }
        if !tuned.fits {
            writeln!(out, "  no settings keep to the limit of {size_limit} bytes")?;
        }
        Ok(())
    }
}
