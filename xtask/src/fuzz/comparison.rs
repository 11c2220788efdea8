//! Makes the same calls to several builds of a program, and compares their effects.
//!
//! The *references* give the expected effects, and the *candidates* must match them. A call is
//! inconclusive if the references disagree on it, or if one of them runs out of gas or of stack.

use ferrosol_chain::{Address, Chain, Receipt, Status, StorageSlot, TransactionOutcome};
use ferrosol_compare::{Build, Campaign, Interface};
use ferrosol_target::U256;

use super::case::Case;
use super::program::{Call, Calls};

/// The gas for one call. It is low enough that a loop over a corrupted length soon ends.
const GAS_LIMIT: u64 = 3_000_000;
/// The gas for a deployment or a recursive call. Recursion runs out of stack before it uses this.
const HIGH_GAS_LIMIT: u64 = 200_000_000;
/// Each level of recursion takes at least two of the EVM's 1,024 stack slots.
const MAX_RECURSION_DEPTH: usize = 511;

/// The builds to compare.
pub(super) struct Comparison<'a> {
    pub case: &'a Case,
    pub interface: &'a Interface,
    pub references: &'a [Build],
    pub references_are_solc: bool,
    pub candidates: &'a [Build],
}

/// How many calls were conclusive.
#[derive(Clone, Copy, Default)]
pub(super) struct CallCounts {
    pub calls: usize,
    pub successful_calls: usize,
}

/// A call on which a candidate differs from the references.
pub(super) struct Difference {
    /// An index into the candidates.
    pub candidate: usize,
    pub details: String,
}

/// A build on a chain of its own.
#[derive(Clone)]
struct Instance<'a> {
    build: &'a Build,
    chain: Chain,
    /// The address of the contract, once it is deployed.
    address: Option<Address>,
}

/// Everything that can be observed of a transaction.
#[derive(PartialEq)]
struct Effects {
    outcome: TransactionOutcome,
    storage: Vec<StorageSlot>,
}

/// The settings for the calls of [`Calls::FromAbi`].
pub(super) fn campaign(case: &Case) -> Campaign {
    Campaign {
        evm_version: case.dialect.evm_version,
        seed: case.seed,
        sequences: 1,
        calls_per_sequence: 24,
    }
}

impl<'a> Comparison<'a> {
    /// Makes the calls of the program, and stops at the first difference.
    pub(super) fn run(&self) -> Result<CallCounts, Difference> {
        match &self.case.program.calls {
            Calls::FromAbi => self.run_from_abi(),
            Calls::Listed(calls) => self.run_listed(calls, GAS_LIMIT),
            Calls::Deepest => self.run_deepest(),
        }
    }

    /// The references, followed by the candidates.
    fn builds(&self) -> impl Iterator<Item = &'a Build> {
        self.references.iter().chain(self.candidates)
    }

    fn run_from_abi(&self) -> Result<CallCounts, Difference> {
        let builds: Vec<&Build> = self.builds().collect();
        let divergence = match ferrosol_compare::run(self.interface, &builds, &campaign(self.case))
        {
            Ok(agreement) => {
                return Ok(CallCounts {
                    calls: agreement.calls,
                    successful_calls: agreement.successes,
                });
            }
            Err(divergence) => divergence,
        };

        let mismatch = &divergence.mismatch;
        let Some(candidate) = mismatch.build.checked_sub(self.references.len()) else {
            // The references disagree with each other.
            return Ok(CallCounts::default());
        };
        let details = format!(
            "{}expected: {}\nfound:    {}",
            divergence.script, mismatch.expected, mismatch.found
        );
        Err(Difference { candidate, details })
    }

    fn run_deepest(&self) -> Result<CallCounts, Difference> {
        let depths = self.references.iter().map(|build| self.max_depth(build));
        let deepest = depths.min().unwrap_or(0);
        // ferrosol promises only to recurse as deep as solc does. Its unoptimized build may go much
        // deeper than that, and the optimized builds need not follow it.
        let required = if self.references_are_solc {
            deepest
        } else {
            deepest / 2
        };
        self.run_listed(&[0, 3, required].map(recursive_call), HIGH_GAS_LIMIT)
    }

    fn run_listed(&self, calls: &[Call], gas_limit: u64) -> Result<CallCounts, Difference> {
        let mut instances: Vec<Instance> = self
            .builds()
            .map(|build| self.instantiate(build, gas_limit))
            .collect();
        let mut counts = CallCounts::default();

        let deployment = self.compare(&mut instances, "the deployment", Instance::deploy)?;
        if deployment != Some(Status::Success) {
            // A deployment that fails in the same way everywhere counts as one call.
            counts.calls = usize::from(deployment.is_some());
            return Ok(counts);
        }

        for call in calls {
            let before = instances.clone();
            let words: Vec<String> = call.words.iter().map(|word| format!("{word:#x}")).collect();
            let title = format!("{}: {}", call.signature, words.join(", "));
            match self.compare(&mut instances, &title, |instance| instance.call(call))? {
                Some(status) => {
                    counts.calls += 1;
                    counts.successful_calls += usize::from(status == Status::Success);
                }
                // An inconclusive call may have left the chains in different states.
                None => instances = before,
            }
        }
        Ok(counts)
    }

    /// Runs one transaction on each instance. Returns its status, or `None` if it is inconclusive.
    fn compare(
        &self,
        instances: &mut [Instance<'a>],
        title: &str,
        transact: impl Fn(&mut Instance<'a>) -> Receipt,
    ) -> Result<Option<Status>, Difference> {
        let (references, candidates) = instances.split_at_mut(self.references.len());

        let mut expected: Option<Effects> = None;
        let mut is_expensive = false;
        for instance in references {
            let receipt = transact(instance);
            let found = instance.effects(receipt.outcome);
            if receipt.ran_out_of_gas || expected.is_some_and(|expected| expected != found) {
                return Ok(None);
            }
            is_expensive |= receipt.gas.total > instance.chain.gas_limit / 4;
            expected = Some(found);
        }
        let expected = expected.expect("a comparison has a reference");

        for (candidate, instance) in candidates.iter_mut().enumerate() {
            let receipt = transact(instance);
            let found = instance.effects(receipt.outcome);
            if found == expected {
                continue;
            }
            // A correct build may need a few times the gas of a reference.
            if receipt.ran_out_of_gas && is_expensive {
                return Ok(None);
            }
            let details = format!(
                "{title}\nexpected: {}\nfound:    {}",
                expected.describe_difference(&found),
                found.describe_difference(&expected)
            );
            return Err(Difference { candidate, details });
        }
        Ok(Some(expected.outcome.status))
    }

    fn instantiate(&self, build: &'a Build, gas_limit: u64) -> Instance<'a> {
        let mut chain = Chain::new(self.case.dialect.evm_version);
        chain.hides_gas = true;
        build.install_libraries(&mut chain);
        chain.gas_limit = gas_limit;
        Instance {
            build,
            chain,
            address: None,
        }
    }

    /// Finds the greatest depth at which `f` succeeds, by binary search.
    fn max_depth(&self, build: &'a Build) -> usize {
        let mut instance = self.instantiate(build, HIGH_GAS_LIMIT);
        instance.deploy();
        let depths: Vec<usize> = (1..=MAX_RECURSION_DEPTH).collect();
        depths.partition_point(|&depth| {
            let receipt = instance.clone().call(&recursive_call(depth));
            receipt.outcome.status == Status::Success
        })
    }
}

fn recursive_call(depth: usize) -> Call {
    Call::new("f(uint256)", [U256::from(depth)])
}

impl Instance<'_> {
    fn deploy(&mut self) -> Receipt {
        // The limit for calls may be too low to pay for storing the code.
        let gas_limit = std::mem::replace(&mut self.chain.gas_limit, HIGH_GAS_LIMIT);
        let receipt = self.chain.deploy(self.build.creation.clone());
        self.chain.gas_limit = gas_limit;
        self.address = receipt.created;
        receipt
    }

    fn call(&mut self, call: &Call) -> Receipt {
        let address = self.address.unwrap_or_default();
        self.chain.call(address, call.calldata())
    }

    /// The effects of the transaction that has just ended with `outcome`.
    fn effects(&self, outcome: TransactionOutcome) -> Effects {
        Effects {
            outcome,
            storage: self.chain.storage(),
        }
    }
}

impl Effects {
    /// Describes the first part of these effects that `other` does not share.
    fn describe_difference(&self, other: &Effects) -> String {
        let TransactionOutcome {
            status,
            output,
            logs,
            calls,
        } = &self.outcome;
        if *status != other.outcome.status || *output != other.outcome.output {
            let words: Vec<String> = output.chunks(32).map(const_hex::encode).collect();
            format!("{status:?} {}", words.join(" "))
        } else if *logs != other.outcome.logs {
            format!("{logs:x?}")
        } else if *calls != other.outcome.calls {
            format!("{calls:x?}")
        } else {
            format!("{:x?}", self.storage)
        }
    }
}
