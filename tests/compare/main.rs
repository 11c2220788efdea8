//! Tests of `ferrosol-compare` on compiled contracts.
//!
//! The first build of each pair is not optimized, and the second is. A test that needs a difference
//! compiles the second from a changed source.

mod coverage;
mod fuzzing;
mod world;

use ferrosol::{NoFiles, Options};
use ferrosol_chain::{ACCOUNTS, Address};
use ferrosol_compare::{
    Build, Call, Campaign, Contract, ContractReport, Coverage, FunctionReport, FuzzResult, Seed,
    Step,
};
use ferrosol_target::{EvmVersion, U256, keccak256};
use serde_json::{Value, json};

const EVM_VERSION: EvmVersion = EvmVersion::Osaka;

fn compile(source: &str, optimize: bool) -> Value {
    let request = json!({
        "language": "Solidity",
        "sources": { "main": { "content": source } },
        "settings": {
            "evmVersion": EVM_VERSION.name(),
            "optimizer": { "enabled": optimize },
            "outputSelection": { "*": { "*": Build::OUTPUTS, "": ["ast"] } },
        },
    });
    let request = request.to_string();
    let output = ferrosol::compile_json(request.as_bytes(), Options::default(), &NoFiles);
    assert!(!output.has_errors(), "{:?}", output.errors);
    serde_json::from_str(&output.to_json()).unwrap()
}

/// Two correct builds of each contract.
fn builds(source: &str) -> Vec<Contract> {
    builds_with_fault(source, &[])
}

/// The second build is made from the source after these replacements.
fn builds_with_fault(source: &str, replacements: &[(&str, &str)]) -> Vec<Contract> {
    let mut changed = source.to_owned();
    for (old, new) in replacements {
        assert!(changed.contains(old), "the source has no `{old}`");
        changed = changed.replace(old, new);
    }
    Contract::all_from_outputs(&[&compile(source, false), &compile(&changed, true)]).unwrap()
}

/// What fuzzing has shown of some contracts.
struct Findings {
    result: FuzzResult,
    reports: Vec<ContractReport>,
}

impl Findings {
    /// Fuzzes with the default budget.
    fn of(contracts: &[Contract]) -> Findings {
        Findings::with(contracts, &[], 0, Campaign::DEFAULT_SEQUENCES)
    }

    fn with<'c>(
        contracts: &'c [Contract],
        seeds: &[Seed<'c>],
        seed: u64,
        sequences: usize,
    ) -> Findings {
        let campaign = Campaign {
            evm_version: EVM_VERSION,
            seed,
            sequences,
            calls_per_sequence: Campaign::DEFAULT_CALLS,
        };
        let all: Vec<usize> = (0..contracts.len()).collect();
        let mut coverage = Coverage::new(contracts);
        let result = ferrosol_compare::fuzz(contracts, &all, seeds, &campaign, &mut coverage);
        let reports = all.iter().map(|&index| coverage.report(index)).collect();
        Findings { result, reports }
    }

    fn functions(&self) -> impl Iterator<Item = &FunctionReport> {
        self.reports.iter().flat_map(|report| &report.functions)
    }

    fn function(&self, signature: &str) -> &FunctionReport {
        let mut functions = self.functions();
        functions
            .find(|function| function.signature == signature)
            .unwrap_or_else(|| panic!("there is no `{signature}`"))
    }

    /// The names of the functions that differ, sorted.
    fn differing(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for divergence in &self.result.divergences {
            names.extend(divergence.function.split('(').next());
        }
        names.sort_unstable();
        names
    }

    fn assert_no_difference(&self) {
        if let Some(divergence) = self.result.divergences.first() {
            panic!("{}{:?}", divergence.script, divergence.mismatch);
        }
        assert!(self.result.calls > 0);
    }

    fn assert_fully_tested(&self) {
        self.assert_no_difference();
        for function in self.functions() {
            let branches = function.branches.as_ref();
            let is_covered = branches.is_some_and(|branches| branches.missed.is_empty());
            assert!(function.is_reached() && is_covered, "{function:?}");
        }
    }
}

/// The deployment of the contract `C`, from the first account.
fn deployment() -> Step {
    Step::Deploy {
        contract: "main:C".to_owned(),
        nonce: 1000,
        call: Call {
            function: "constructor".to_owned(),
            sender: ACCOUNTS[0],
            ..Call::default()
        },
    }
}

/// Where [`deployment`] puts the contract.
fn deployed() -> Address {
    deployment().address().unwrap()
}

fn transaction(signature: &str, arguments: &[U256]) -> Call {
    let mut data = keccak256(signature)[..4].to_vec();
    data.extend(arguments.iter().flat_map(U256::to_be_bytes::<32>));
    Call {
        function: signature.to_owned(),
        sender: ACCOUNTS[0],
        data,
        ..Call::default()
    }
}

/// A call to the contract of [`deployment`].
fn call(signature: &str, arguments: &[u64]) -> Step {
    let words: Vec<U256> = arguments.iter().map(|&word| U256::from(word)).collect();
    Step::Call {
        to: deployed(),
        call: transaction(signature, &words),
    }
}
