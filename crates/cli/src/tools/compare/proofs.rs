//! Runs the prover on every function, on all cores, and keeps its proofs between runs.
//!
//! A cached proof is keyed by both builds of the contract, which hold the code that it deploys, by
//! its ABI and by this executable. Only proofs are kept: a difference has to be shown again, and
//! what was undecided may be decided with more time.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};
use ferrosol::{CacheFolder, CacheKey, CacheStore};
use ferrosol_compare::{AbiFunction, Contract};
use ferrosol_prover::{Bounds, ProofResult, ProofTask};
use ferrosol_target::keccak256;
use rayon::prelude::*;

use super::builds::Comparison;
use super::report::ContractReport;
use crate::request::RequestArguments;
use crate::terminal;

/// The arguments of the prover.
#[derive(Debug, clap::Args)]
pub(super) struct ProofArguments {
    /// Also try to prove that each function behaves the same for all inputs
    #[arg(long)]
    pub prove: bool,
    /// The SMT solver, for `--prove`
    #[arg(long, value_name = "PROGRAM", default_value = "z3", requires = "prove")]
    solver: PathBuf,
    /// The time limit for the proof of each function
    #[arg(long, value_name = "SECONDS", default_value_t = 60, requires = "prove")]
    solver_time: u32,
}

/// One function to prove.
struct Goal {
    /// An index into the comparison's contracts.
    contract: usize,
    function: AbiFunction,
}

impl ProofArguments {
    /// Tries each function that is not known to differ, and adds the results to `reports`, which
    /// has one entry for each contract of the comparison.
    pub(super) fn prove_all(
        &self,
        comparison: &Comparison,
        request: &RequestArguments,
        fail_fast: bool,
        reports: &mut [ContractReport],
    ) -> Result<()> {
        let goals = list_goals(&comparison.contracts, reports);
        let cache = ProofCache::open(request, comparison);
        let finished = AtomicUsize::new(0);
        let has_difference = AtomicBool::new(false);

        let attempt = |goal: &Goal| -> Result<ProofResult> {
            if fail_fast && has_difference.load(Ordering::Relaxed) {
                return Ok(ProofResult::Undecided("it was not tried".to_owned()));
            }
            let count = finished.load(Ordering::Relaxed);
            terminal::show_status(&format!("Proving: {count} of {} functions", goals.len()));
            let result = self.prove(comparison, goal, cache.as_ref())?;
            finished.fetch_add(1, Ordering::Relaxed);
            if matches!(result, ProofResult::Different(_)) {
                has_difference.store(true, Ordering::Relaxed);
            }
            Ok(result)
        };
        // The goals differ greatly in their time, so each is a task of its own.
        let results: Result<Vec<ProofResult>> = request
            .thread_pool()?
            .install(|| goals.par_iter().with_max_len(1).map(attempt).collect());
        terminal::show_status("");
        if let Some(cache) = cache {
            cache.folder.trim();
        }

        for (goal, result) in goals.iter().zip(results?) {
            reports[goal.contract].add_proof(&goal.function, result);
        }
        Ok(())
    }

    fn prove(
        &self,
        comparison: &Comparison,
        goal: &Goal,
        cache: Option<&ProofCache>,
    ) -> Result<ProofResult> {
        if let Some(proof) = cache.and_then(|cache| cache.read(goal)) {
            return Ok(proof);
        }
        let task = ProofTask {
            contracts: &comparison.contracts,
            contract: goal.contract,
            function: &goal.function,
            evm_version: comparison.evm_version,
            time_limit: Duration::from_secs(self.solver_time.into()),
            solver: &self.solver,
        };
        let result = ferrosol_prover::prove(&task).with_context(|| {
            let solver = self.solver.display();
            format!("cannot run the solver `{solver}`; `--prove` needs Z3")
        })?;
        if let Some(cache) = cache {
            cache.write(goal, &result);
        }
        Ok(result)
    }
}

fn list_goals(contracts: &[Contract], reports: &[ContractReport]) -> Vec<Goal> {
    let mut goals = Vec::new();
    for (index, contract) in contracts.iter().enumerate() {
        let mut functions: Vec<AbiFunction> = contract.interface.entry_points().cloned().collect();
        // The dispatcher is the compiler's work too, so both builds must reject the same calls.
        if contract.interface.fallback.is_none() {
            functions.push(ferrosol_prover::other_calldata());
        }
        for function in functions {
            if !reports[index].is_different(&function) {
                goals.push(Goal {
                    contract: index,
                    function,
                });
            }
        }
    }
    goals
}

struct ProofCache {
    folder: CacheFolder,
    /// For each contract, a hash of all that its proofs depend on.
    contract_hashes: Vec<CacheKey>,
}

impl ProofCache {
    /// Returns `None` if the cache is turned off, or if its folder cannot be made.
    fn open(request: &RequestArguments, comparison: &Comparison) -> Option<ProofCache> {
        let path = match &request.cache_dir {
            Some(path) if path.is_empty() => return None,
            Some(path) => path.into(),
            None => ferrosol_forge::default_cache_folder()?,
        };
        let folder = CacheFolder::new(path);
        let executable = folder.open()?;

        let mut contract_hashes = Vec::new();
        for contract in &comparison.contracts {
            let version = comparison.evm_version.name();
            let description = format!("{executable} {version} {contract:?}");
            contract_hashes.push(keccak256(description));
        }
        Some(ProofCache {
            folder,
            contract_hashes,
        })
    }

    fn key(&self, goal: &Goal) -> CacheKey {
        let signature = goal.function.signature.as_bytes();
        keccak256([&self.contract_hashes[goal.contract], signature].concat())
    }

    /// An entry holds the bounds of the proof, or `null` if it has none.
    fn read(&self, goal: &Goal) -> Option<ProofResult> {
        let entry = self.folder.read(self.key(goal))?;
        let bounds: Option<Bounds> = serde_json::from_slice(&entry).ok()?;
        Some(bounds.map_or(ProofResult::Proved, ProofResult::ProvedWithinBounds))
    }

    fn write(&self, goal: &Goal, result: &ProofResult) {
        let bounds = match result {
            ProofResult::Proved => None,
            ProofResult::ProvedWithinBounds(bounds) => Some(bounds),
            ProofResult::Different(_) | ProofResult::Unconfirmed(_) | ProofResult::Undecided(_) => {
                return;
            }
        };
        let entry = serde_json::to_vec(&bounds).expect("bounds are plain data");
        self.folder.write(self.key(goal), entry);
    }
}
