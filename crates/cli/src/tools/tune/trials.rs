//! Builds each contract under a list of optimizer settings.

use std::collections::BTreeMap;

use anyhow::Result;
use ferrosol::{Artifact, GasFormulas, Machine, Optimizer, Pipeline};

use super::score::{BuildScore, Cost, Scorer};
use crate::terminal;
use crate::tools::gas;
use crate::tools::project::{CompilationUnit, ContractPath};

/// The values of `runs` that are tried, from the one that favours size most.
pub(super) const CANDIDATE_RUNS: [u64; 6] = [1, 20, 60, 200, 1000, 1_000_000];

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

/// One contract under each candidate.
pub(super) struct Trial {
    pub contract: ContractPath,
    /// The index of the build tool's job that the contract is from.
    pub job: Option<usize>,
    pub can_be_called: bool,
    pub expected_calls: u64,
    /// The settings that were tried. The first are the given ones.
    pub candidates: Vec<Optimizer>,
    /// The result of each candidate.
    pub scores: Vec<BuildScore>,
}

impl Trial {
    /// The index of the candidate with this number of runs, or without the optimizer for `None`.
    pub(super) fn candidate_with(&self, runs: Option<u64>) -> Option<usize> {
        let mut candidates = self.candidates.iter();
        candidates.position(|tried| tried.enabled.then_some(tried.runs) == runs)
    }
}

/// The index of the candidate with the lowest cost for some contracts of one unit. Of equal
/// candidates, the first wins.
pub(super) fn best_for(trials: &[Trial]) -> usize {
    let cost = |index: usize| Cost::from_iter(trials.iter().map(|trial| trial.scores[index]));
    let mut best = 0;
    for index in 1..trials[0].candidates.len() {
        if cost(index) < cost(best) {
            best = index;
        }
    }
    best
}

/// Lists the settings to try where any can be used, starting with the given ones.
pub(super) fn list_candidates(given: &Optimizer, target: Machine) -> Vec<Optimizer> {
    let enabled = Optimizer {
        enabled: true,
        ..given.clone()
    };
    if target != Machine::Evm {
        let mut candidates = vec![given.clone()];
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

    let mut candidates = with_each_runs(given, &CANDIDATE_RUNS);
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

/// The given settings, and then the optimizer with each other number of runs.
pub(super) fn with_each_runs(given: &Optimizer, all_runs: &[u64]) -> Vec<Optimizer> {
    let mut candidates = vec![given.clone()];
    for &runs in all_runs {
        let is_given = given.enabled && runs == given.runs;
        if !is_given {
            candidates.push(Optimizer {
                enabled: true,
                runs,
                ..given.clone()
            });
        }
    }
    candidates
}

/// Builds each unit under its candidates. The trials are in the order of the contracts' names.
pub(super) fn run(
    units: &mut [CompilationUnit],
    candidates_for: impl Fn(&CompilationUnit) -> Vec<Optimizer>,
    scorer: &Scorer,
) -> Result<Vec<Trial>> {
    let total: usize = units.iter().map(|unit| candidates_for(unit).len()).sum();
    let mut started = 0;
    let mut trials = Vec::new();
    let mut all_builds = Vec::new();
    for unit in units {
        let candidates = candidates_for(unit);
        let mut builds: BTreeMap<ContractPath, Vec<GasFormulas>> = BTreeMap::new();
        for candidate in &candidates {
            started += 1;
            terminal::show_status(&format!("Trying settings: {started} of {total}"));
            unit.input.settings.optimizer = candidate.clone();
            let output = unit.compile([Artifact::GasFormulas])?;
            for (contract, formulas) in unit.parse_each(&output, Artifact::GasFormulas) {
                builds.entry(contract.clone()).or_default().push(formulas);
            }
        }
        for (contract, builds) in builds {
            trials.push(Trial {
                scores: scorer.score_all(&contract.to_string(), &builds, &candidates[0]),
                contract,
                job: unit.job,
                can_be_called: gas::can_be_called(&builds[0]),
                expected_calls: scorer.expected_calls(&candidates[0]),
                candidates: candidates.clone(),
            });
            all_builds.extend(builds);
        }
    }
    terminal::show_status("");
    scorer.check_ranges(all_builds.iter())?;
    trials.sort_by(|a, b| a.contract.cmp(&b.contract));
    Ok(trials)
}
