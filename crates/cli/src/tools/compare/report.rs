//! The verdict on each function, and the exit status that follows from them.
//!
//! These types are the JSON report as well. A function counts as checked only on evidence that is
//! named here: a proof, or successful calls that reach enough of its branches. All else is
//! inconclusive.

use std::collections::BTreeSet;
use std::process::ExitCode;

use ferrosol_compare::{AbiFunction, Build, Divergence};
use ferrosol_prover::{Bounds, ProofResult};
use ferrosol_replay::TestReports;
use ferrosol_target::keccak256;
use serde::Serialize;

use super::builds::Comparison;

/// The version of the report's format.
const FORMAT_VERSION: u32 = 1;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Report {
    version: u32,
    /// The version of ferrosol that has made the report.
    ferrosol: &'static str,
    pub status: Status,
    /// In percent.
    pub min_coverage: u8,
    pub contracts: Vec<ContractReport>,
    /// The project's tests, if they were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tests: Option<TestReports>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Status {
    Passed,
    Different,
    Inconclusive,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ContractReport {
    pub name: String,
    evm_version: &'static str,
    /// The reference comes first.
    pub builds: Vec<BuildReport>,
    pub functions: Vec<FunctionReport>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct BuildReport {
    pub name: String,
    /// Keccak-256 of the creation code.
    creation_hash: String,
    /// Keccak-256 of the runtime code, with zeros for its immutables.
    runtime_hash: Option<String>,
    /// The bytes of runtime code.
    pub size: Option<usize>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct FunctionReport {
    pub signature: String,
    changes_state: bool,
    pub verdict: Verdict,
    /// The limits of a proof within bounds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bounds: Option<Bounds>,
    /// Why the prover gave up, if it did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undecided: Option<String>,
    /// Whether the prover has found a path on which the builds may differ, but no call to show it.
    may_differ: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub difference: Option<Box<Divergence>>,
    calls: u64,
    successful_calls: u64,
    /// The calls whose results could not be compared, because they depend on the bytes of code.
    pub incomparable_calls: u64,
    /// This is `None` if the function's branches could not be listed.
    pub branches: Option<BranchReport>,
    /// For each build, the mean gas of the successful calls.
    pub gas: Vec<u64>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Verdict {
    Proved,
    ProvedWithinBounds,
    Tested,
    Different,
    #[default]
    NotReached,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct BranchReport {
    pub reached: usize,
    pub total: usize,
    /// The lines of the other branches, as `File.sol:line`, where a source map gives them.
    pub missed_at: BTreeSet<String>,
}

impl Report {
    pub(super) fn new(
        contracts: Vec<ContractReport>,
        tests: Option<TestReports>,
        min_coverage: u8,
    ) -> Report {
        let mut report = Report {
            version: FORMAT_VERSION,
            ferrosol: env!("CARGO_PKG_VERSION"),
            status: Status::Inconclusive,
            min_coverage,
            contracts,
            tests,
        };
        if report.contracts.iter().any(ContractReport::differs) {
            report.status = Status::Different;
        } else if !report.has_silent_tests()
            && report.functions().all(|each| each.passes(min_coverage))
        {
            report.status = Status::Passed;
        }
        report
    }

    /// Whether the tests were asked for, and none of them has told anything about the builds.
    pub(super) fn has_silent_tests(&self) -> bool {
        self.tests.as_ref().is_some_and(TestReports::are_all_silent)
    }

    pub(super) fn functions(&self) -> impl Iterator<Item = &FunctionReport> {
        self.contracts
            .iter()
            .flat_map(|contract| &contract.functions)
    }
}

impl Status {
    pub(super) fn exit_code(self) -> ExitCode {
        match self {
            Status::Passed => ExitCode::SUCCESS,
            Status::Different => ExitCode::FAILURE,
            Status::Inconclusive => ExitCode::from(3),
        }
    }
}

/// Records a difference that calls have shown, with the function whose call has shown it.
pub(super) fn add_divergence(reports: &mut [ContractReport], divergence: Divergence) {
    // A call to anything else, such as a test's own contract, still differs through one of these.
    let index = reports
        .iter()
        .position(|report| report.name == divergence.contract);
    let function = reports[index.unwrap_or(0)].function_mut(&divergence.function);
    if function.difference.is_none() {
        function.verdict = Verdict::Different;
        function.difference = Some(Box::new(divergence));
    }
}

impl ContractReport {
    /// Starts the report on one contract of a comparison, from what calls have reached in it.
    pub(super) fn new(
        comparison: &Comparison,
        index: usize,
        coverage: ferrosol_compare::ContractReport,
    ) -> ContractReport {
        let contract = &comparison.contracts[index];
        let mut builds = Vec::new();
        for (number, build) in contract.builds.iter().enumerate() {
            let name = &comparison.build_names[index][number];
            let deployed_size = coverage.sizes.get(number).copied();
            builds.push(BuildReport::new(name, build, deployed_size));
        }
        let mut functions = Vec::new();
        for (function, reached) in contract.interface.entry_points().zip(coverage.functions) {
            functions.push(FunctionReport::from_calls(comparison, function, reached));
        }
        ContractReport {
            name: contract.name.clone(),
            evm_version: comparison.evm_version.name(),
            builds,
            functions,
        }
    }

    pub(super) fn differs(&self) -> bool {
        let mut functions = self.functions.iter();
        functions.any(|function| function.verdict == Verdict::Different)
    }

    pub(super) fn is_different(&self, function: &AbiFunction) -> bool {
        let mut functions = self.functions.iter();
        functions.any(|known| {
            known.signature == function.signature && known.verdict == Verdict::Different
        })
    }

    pub(super) fn add_proof(&mut self, function: &AbiFunction, result: ProofResult) {
        let report = self.function_mut(&function.signature);
        match result {
            ProofResult::Proved => report.verdict = Verdict::Proved,
            ProofResult::ProvedWithinBounds(bounds) => {
                report.verdict = Verdict::ProvedWithinBounds;
                report.bounds = Some(bounds);
            }
            ProofResult::Different(divergence) => {
                report.verdict = Verdict::Different;
                report.difference = Some(divergence);
            }
            ProofResult::Unconfirmed(reason) => {
                report.undecided = Some(reason);
                report.may_differ = true;
            }
            ProofResult::Undecided(reason) => report.undecided = Some(reason),
        }
    }

    /// Finds a function's report. One is added for what the ABI does not list, such as calls with
    /// an unknown selector.
    fn function_mut(&mut self, signature: &str) -> &mut FunctionReport {
        let mut functions = self.functions.iter();
        match functions.position(|function| function.signature == signature) {
            Some(index) => &mut self.functions[index],
            None => self.functions.push_mut(FunctionReport {
                signature: signature.to_owned(),
                ..FunctionReport::default()
            }),
        }
    }
}

impl BuildReport {
    fn new(name: &str, build: &Build, deployed_size: Option<usize>) -> BuildReport {
        let hash = |code: &Vec<u8>| const_hex::encode_prefixed(keccak256(code));
        BuildReport {
            name: name.to_owned(),
            creation_hash: hash(&build.creation),
            runtime_hash: build.runtime.as_ref().map(hash),
            size: build.runtime.as_ref().map(Vec::len).or(deployed_size),
        }
    }
}

impl FunctionReport {
    fn from_calls(
        comparison: &Comparison,
        function: &AbiFunction,
        coverage: ferrosol_compare::FunctionReport,
    ) -> FunctionReport {
        let verdict = if coverage.is_reached() {
            Verdict::Tested
        } else {
            Verdict::NotReached
        };
        let branches = coverage.branches.map(|branches| {
            let ranges = branches.missed.iter().filter_map(|branch| branch.range);
            BranchReport {
                reached: branches.reached,
                total: branches.total,
                missed_at: ranges
                    .filter_map(|range| comparison.locate(range))
                    .collect(),
            }
        });
        FunctionReport {
            signature: function.signature.clone(),
            changes_state: function.changes_state,
            verdict,
            calls: coverage.calls,
            successful_calls: coverage.successes,
            incomparable_calls: coverage.inconclusive_calls,
            branches,
            gas: coverage.mean_gas,
            ..FunctionReport::default()
        }
    }

    /// Whether there is enough evidence for an exit status of 0.
    pub(super) fn passes(&self, min_coverage: u8) -> bool {
        match (self.verdict, &self.branches) {
            (Verdict::Proved | Verdict::ProvedWithinBounds, _) => true,
            (Verdict::Tested, _) if self.incomparable_calls > 0 || self.may_differ => false,
            (Verdict::Tested, Some(branches)) => {
                100 * branches.reached >= usize::from(min_coverage) * branches.total
            }
            (Verdict::Tested, None) => min_coverage == 0,
            (Verdict::Different | Verdict::NotReached, _) => false,
        }
    }
}
