//! A fuzzer that is guided by coverage, and compares the builds after every call.
//!
//! Each *sequence* starts from a new deployment, from a seed or from a saved state, and makes a
//! fixed number of calls. A call that does something new is saved in the *corpus*, with the states
//! before and after it. A call that meets a comparison whose other outcome is still wanted is
//! changed to get that outcome, and made again from the same state.
//!
//! Some branches need a state that calls reach seldom or never, such as another chain id, or the
//! blank storage that a contract has behind a proxy. So once calls show little that is new, a
//! contract also gets sequences that *forge* states. Correct builds agree in those too.
//!
//! Each contract has a fuzzer of its own, with its own seeded generator, and the budget counts calls.
//! So a seed gives the same run on any machine, with any number of threads.

mod calls;
mod forge;
mod gas;
mod mutate;
mod rewrite;
mod seeds;
mod sequences;
mod snapshot;
mod stand_ins;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use fastrand::Rng;
use ferrosol_chain::Address;
use ferrosol_target::{EvmVersion, U256};
use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use self::gas::GasUse;
pub use self::seeds::Seed;
use self::snapshot::{History, Snapshot};
use crate::abi::AbiFunction;
use crate::build::Contract;
use crate::coverage::{Coverage, EntryId};
use crate::generator::distinct_constants;
use crate::script::{Call, Step};
use crate::world::{Divergence, World};

/// Which calls to generate, and where to run them.
#[derive(Clone, Copy, Debug)]
pub struct Campaign {
    /// The EVM that runs the calls.
    pub evm_version: EvmVersion,
    /// The same seed gives the same calls.
    pub seed: u64,
    /// The greatest number of sequences for each contract.
    pub sequences: usize,
    /// How many calls each sequence makes.
    pub calls_per_sequence: usize,
}

impl Campaign {
    /// Enough sequences for a lending market, from no set-up.
    pub const DEFAULT_SEQUENCES: usize = 2000;
    /// The usual length of a sequence.
    pub const DEFAULT_CALLS: usize = 100;
}

/// What a campaign has found, apart from its [`Coverage`].
#[derive(Debug, Default)]
pub struct FuzzResult {
    /// The number of transactions on which all builds agreed.
    pub calls: usize,
    /// The number of transactions that were undone because a build ran out of gas.
    pub out_of_gas: usize,
    /// One difference for each function that has any.
    pub divergences: Vec<Divergence>,
    /// A deployment that succeeded, by the index of its contract.
    pub deployments: BTreeMap<usize, Step>,
}

/// What the fuzzers of all contracts share.
struct Project<'c> {
    contracts: &'c [Contract],
    selected: &'c [usize],
    /// The words that each contract's code pushes.
    constants: Vec<Vec<U256>>,
    /// The functions that have each selector, with the indexes of their contracts.
    functions: FxHashMap<[u8; 4], Vec<(usize, &'c AbiFunction)>>,
    /// The world in which nothing is deployed.
    empty: World<'c>,
}

/// A transaction that the fuzzer makes.
#[derive(Clone)]
struct Candidate<'c> {
    contract: usize,
    function: &'c AbiFunction,
    /// It is `None` for a deployment.
    to: Option<Address>,
    call: Call,
}

/// The index of a contract, and the signature of one of its functions.
type FunctionKey<'c> = (usize, &'c str);

impl<'c> Candidate<'c> {
    fn key(&self) -> FunctionKey<'c> {
        (self.contract, &self.function.signature)
    }
}

/// A call that has done something new, or that a seed has brought.
struct SavedCall<'c> {
    before: Snapshot<'c>,
    candidate: Candidate<'c>,
    after: Snapshot<'c>,
}

/// A difference, and whether its script needs a forged state.
struct Finding {
    divergence: Divergence,
    is_forged: bool,
}

/// Tests one contract.
struct Fuzzer<'c, 'v> {
    project: &'c Project<'c>,
    /// The index of the contract.
    focus: usize,
    coverage: Coverage<'v>,
    rng: Rng,
    /// How often each entry point of the contract is chosen.
    weights: Vec<u32>,
    corpus: Vec<Rc<SavedCall<'c>>>,
    seeds: Vec<Snapshot<'c>>,
    /// For each function, a state that it has helped to make.
    milestones: IndexMap<FunctionKey<'c>, Snapshot<'c>, FxBuildHasher>,
    history: History,
    /// The contracts that have a function which a stand-in was asked for.
    callees: BTreeSet<usize>,
    gas_use: FxHashMap<FunctionKey<'c>, GasUse>,
    /// How often each comparison has been tried, by its build, entry point and offset.
    tries: FxHashMap<(usize, EntryId, usize), u32>,
    reads_block: bool,
    /// Whether the current sequence may forge states, and how many calls it has left.
    may_forge: bool,
    calls_left: usize,
    findings: Vec<Finding>,
    result: FuzzResult,
}

/// Tests the contracts whose indexes are `selected`, and adds what it reaches to `coverage`.
pub fn fuzz<'c>(
    contracts: &'c [Contract],
    selected: &[usize],
    seeds: &[Seed<'c>],
    campaign: &Campaign,
    coverage: &mut Coverage,
) -> FuzzResult {
    let project = Project::new(contracts, selected, campaign.evm_version);
    let search = |contract: usize, forges: bool| {
        let mut fuzzer = Fuzzer::new(&project, contract, coverage.fork(), campaign.seed);
        for seed in seeds {
            fuzzer.add_seed(seed);
        }
        fuzzer.run(campaign, forges);
        (fuzzer.result, fuzzer.findings, fuzzer.coverage)
    };
    let test_contract = |&contract: &usize| {
        let first = search(contract, true);
        // Calls alone convince more, and forged states may have kept the search from finding them.
        let (_, findings, _) = &first;
        let has_forged = findings.iter().any(|finding| finding.is_forged);
        let second = has_forged.then(|| search(contract, false));
        std::iter::once(first).chain(second)
    };
    let contracts = selected.par_iter().with_max_len(1);
    let outcomes: Vec<_> = contracts.flat_map_iter(test_contract).collect();

    let mut total = FuzzResult::default();
    let mut all_findings = Vec::new();
    for (result, findings, fork) in outcomes {
        total.calls += result.calls;
        total.out_of_gas += result.out_of_gas;
        total.deployments.extend(result.deployments);
        all_findings.extend(findings);
        coverage.merge(fork);
    }

    // Of the differences in one function, the most convincing is kept.
    all_findings.sort_by_key(|finding| (finding.is_forged, finding.divergence.script.steps.len()));
    let mut functions = BTreeSet::new();
    for Finding { divergence, .. } in all_findings {
        if functions.insert((divergence.contract.clone(), divergence.function.clone())) {
            total.divergences.push(divergence);
        }
    }
    total
}

impl<'c> Project<'c> {
    fn new(contracts: &'c [Contract], selected: &'c [usize], evm_version: EvmVersion) -> Self {
        let mut constants = Vec::new();
        let mut functions: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (index, contract) in contracts.iter().enumerate() {
            constants.push(distinct_constants(&contract.builds[0].creation));
            for function in &contract.interface.functions {
                functions
                    .entry(function.selector())
                    .or_default()
                    .push((index, function));
            }
        }
        Project {
            contracts,
            selected,
            constants,
            functions,
            empty: World::new(contracts, evm_version),
        }
    }

    /// The functions that this calldata selects, with the indexes of their contracts.
    fn functions_for(&self, calldata: &[u8]) -> &[(usize, &'c AbiFunction)] {
        let selector = calldata.first_chunk::<4>();
        let functions = selector.and_then(|selector| self.functions.get(selector));
        functions.map_or(&[], Vec::as_slice)
    }
}

impl<'c, 'v> Fuzzer<'c, 'v> {
    fn new(project: &'c Project<'c>, focus: usize, coverage: Coverage<'v>, seed: u64) -> Self {
        Fuzzer {
            project,
            focus,
            coverage,
            rng: Rng::with_seed(seed),
            weights: Vec::new(),
            corpus: Vec::new(),
            seeds: Vec::new(),
            milestones: IndexMap::default(),
            history: History::default(),
            callees: BTreeSet::new(),
            gas_use: FxHashMap::default(),
            tries: FxHashMap::default(),
            reads_block: false,
            may_forge: false,
            calls_left: 0,
            findings: Vec::new(),
            result: FuzzResult::default(),
        }
    }
}

/// Draws an index with a chance in proportion to its weight. Returns `None` if all are zero.
fn draw_weighted(rng: &mut Rng, weights: &[u32]) -> Option<usize> {
    let mut remaining = rng.choice(0..weights.iter().sum::<u32>())?;
    for (index, &weight) in weights.iter().enumerate() {
        if remaining < weight {
            return Some(index);
        }
        remaining -= weight;
    }
    None
}

/// Draws an index below `length`, and prefers high ones. Returns `None` if there is none.
fn late_index(rng: &mut Rng, length: usize) -> Option<usize> {
    let draws = [1, 3, 16][rng.usize(..3)];
    (0..draws).filter_map(|_| rng.choice(0..length)).max()
}
