//! What a build costs: `200 × bytes + runs × gas`, where `gas` is the mean of the functions'
//! formulas and `runs` is the number of calls that are expected.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use ferrosol::{Formula, GasFormulas, Optimizer, Symbol, Unit};
use serde_json::{Value, json};

/// The gas that a deployment pays for each byte of runtime code.
const DEPOSIT_PER_BYTE: f64 = 200.0;

/// Ewasm has no final gas prices, so this rate is a guess.
const EWASM_INSTRUCTIONS_PER_GAS: f64 = 100.0;

/// A formula is averaged over this many evenly spaced values of its symbols.
const SAMPLES: u32 = 17;

/// The values of a symbol that no `--range` names.
const DEFAULT_RANGE: SampleRange = SampleRange {
    low: 0.0,
    high: 16.0,
};

/// One value of `--range`.
#[derive(Clone, Debug)]
pub(super) struct SymbolRange {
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
    pub(super) fn parse(text: &str) -> Result<SymbolRange> {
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
pub(super) struct BuildScore {
    pub bytes: usize,
    /// The mean gas of a call.
    pub gas: f64,
    /// The gas of the code deposit and of all expected calls.
    pub total: f64,
    /// The most bytes that the code may have.
    pub size_limit: usize,
}

impl BuildScore {
    pub(super) fn fits(self) -> bool {
        self.bytes <= self.size_limit
    }

    pub(super) fn to_json(self) -> Value {
        json!({ "bytes": self.bytes, "gas": self.gas, "total": self.total, "fits": self.fits() })
    }
}

/// The cost of one or more builds together. Less is better, so keeping to the size limit comes
/// before any saving.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub(super) struct Cost {
    /// How many builds are over the size limit.
    oversized: usize,
    /// By how many bytes they are over it.
    excess_bytes: usize,
    gas: f64,
}

impl Cost {
    /// The gas that `better` saves. Coming closer to the size limit counts as more than any gas.
    pub(super) fn saving_by(self, better: Cost) -> f64 {
        if better.excess_bytes < self.excess_bytes {
            return f64::INFINITY;
        }
        self.gas - better.gas
    }
}

impl FromIterator<BuildScore> for Cost {
    fn from_iter<I: IntoIterator<Item = BuildScore>>(scores: I) -> Cost {
        let mut cost = Cost::default();
        for score in scores {
            cost.oversized += usize::from(!score.fits());
            cost.excess_bytes += score.bytes.saturating_sub(score.size_limit);
            cost.gas += score.total;
        }
        cost
    }
}

/// Turns formulas into numbers.
pub(super) struct Scorer<'r> {
    pub ranges: &'r [SymbolRange],
    /// The value of `--optimize-runs`.
    pub calls: Option<u64>,
}

impl Scorer<'_> {
    /// How often a contract with the `given` settings is expected to be called.
    pub(super) fn expected_calls(&self, given: &Optimizer) -> u64 {
        self.calls.unwrap_or(given.runs)
    }

    /// Rejects a `--range` for a symbol that no formula has.
    pub(super) fn check_ranges<'b>(
        &self,
        builds: impl Iterator<Item = &'b GasFormulas>,
    ) -> Result<()> {
        let names: BTreeSet<&String> = builds
            .flat_map(|build| build.external.values())
            .filter_map(|bound| bound.formula())
            .flat_map(|formula| &formula.symbols)
            .map(|symbol| &symbol.name)
            .collect();
        for SymbolRange { name, .. } in self.ranges {
            ensure!(
                names.contains(name),
                "no formula has `{name}`. `ferrosol gas` prints the formulas"
            );
        }
        Ok(())
    }

    /// Scores the builds of one contract, the first of which has the `given` settings.
    pub(super) fn score_all(
        &self,
        contract: &str,
        builds: &[GasFormulas],
        given: &Optimizer,
    ) -> Vec<BuildScore> {
        let weights = function_weights(contract, builds, given);
        builds
            .iter()
            .map(|build| self.score(build, &weights, self.expected_calls(given)))
            .collect()
    }

    fn score(&self, build: &GasFormulas, weights: &BTreeMap<&str, f64>, runs: u64) -> BuildScore {
        let mut weighted_sum = 0.0;
        for (&signature, weight) in weights {
            if let Some(formula) = build.external[signature].formula() {
                weighted_sum += weight * self.mean(formula);
            }
        }
        let total_weight = weights.values().sum::<f64>().max(1.0);
        let mut gas = weighted_sum / total_weight;
        if build.unit == Unit::Instructions {
            gas /= EWASM_INSTRUCTIONS_PER_GAS;
        }
        BuildScore {
            bytes: build.size,
            gas,
            total: DEPOSIT_PER_BYTE * build.size as f64 + runs as f64 * gas,
            size_limit: build.size_limit,
        }
    }

    /// Averages a formula while all its symbols step through their ranges together.
    fn mean(&self, formula: &Formula) -> f64 {
        let samples =
            (0..SAMPLES).map(|sample| formula.at(|symbol| self.sample_value(symbol, sample)));
        samples.sum::<f64>() / f64::from(SAMPLES)
    }

    fn sample_value(&self, symbol: &Symbol, sample: u32) -> f64 {
        let last_given = self.ranges.iter().rfind(|range| range.name == symbol.name);
        let SampleRange { low, high } = last_given.map_or(DEFAULT_RANGE, |range| range.values);
        low + (high - low) * f64::from(sample) / f64::from(SAMPLES - 1)
    }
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
