//! Makes the same calls on several builds, and holds the candidates to the references.
//!
//! A call proves nothing if the references disagree on it, or if one of them runs out of gas or of stack.

use ferrosol_chain::{Address, Chain, Outcome, Receipt, Slot, Status};
use ferrosol_compare::{Build, Campaign, Interface, Mismatch};
use ferrosol_target::{U256, keccak256};

use super::case::Case;

/// Low enough that a loop over a corrupted length soon ends.
const GAS_LIMIT: u64 = 3_000_000;
/// High enough that recursion runs out of stack first.
const RECURSION_GAS_LIMIT: u64 = 200_000_000;
/// Each level of recursion takes at least two of the EVM's 1,024 stack slots.
const MAX_DEPTH: usize = 511;

#[derive(Clone)]
pub(super) enum Calls {
    /// Seeded calls that fit the ABI, some of them damaged.
    Explored,
    Listed(Vec<Call>),
    /// Calls of `f(uint256 depth)`, up to the greatest depth that the references reach.
    Deepest,
}

#[derive(Clone)]
pub(super) struct Call {
    pub signature: String,
    /// The calldata after the selector.
    pub words: Vec<U256>,
}

/// The calls that were compared.
#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    pub calls: usize,
    pub successful_calls: usize,
}

pub(super) struct Difference {
    /// An index into the candidates.
    pub candidate: usize,
    pub details: String,
}

pub(super) struct Contest<'c> {
    pub case: &'c Case,
    pub interface: &'c Interface,
    pub references: &'c [Build],
    pub candidates: &'c [Build],
}

/// A build on a chain of its own.
#[derive(Clone)]
struct Instance {
    chain: Chain,
    address: Option<Address>,
}

/// All that can be seen of a transaction.
#[derive(PartialEq)]
struct Effects {
    outcome: Outcome,
    storage: Vec<Slot>,
}

pub(super) fn exploration(case: &Case) -> Campaign {
    Campaign {
        evm_version: case.dialect.evm_version,
        seed: case.seed,
        sequences: 1,
        calls_per_sequence: 24,
    }
}

impl Call {
    pub(super) fn new(signature: impl Into<String>, words: impl IntoIterator<Item = U256>) -> Call {
        Call {
            signature: signature.into(),
            words: words.into_iter().collect(),
        }
    }

    fn with_depth(depth: usize) -> Call {
        Call::new("f(uint256)", [U256::from(depth)])
    }

    fn data(&self) -> Vec<u8> {
        let mut data = keccak256(&self.signature)[..4].to_vec();
        data.extend(self.words.iter().flat_map(U256::to_be_bytes::<32>));
        data
    }
}

impl Contest<'_> {
    pub(super) fn run(&self, references_are_solc: bool) -> Result<Counts, Difference> {
        match &self.case.program.calls {
            Calls::Explored => self.explore(),
            Calls::Listed(calls) => self.run_listed(calls, GAS_LIMIT),
            Calls::Deepest => {
                let deepest = self
                    .references
                    .iter()
                    .map(|build| self.greatest_depth(build))
                    .min()
                    .unwrap_or(0);
                // Only solc's depth is promised. ferrosol's plain build may well go deeper than that.
                let promised = if references_are_solc {
                    deepest
                } else {
                    deepest / 2
                };
                self.run_listed(&[0, 3, promised].map(Call::with_depth), RECURSION_GAS_LIMIT)
            }
        }
    }

    fn explore(&self) -> Result<Counts, Difference> {
        let builds: Vec<&Build> = self.references.iter().chain(self.candidates).collect();
        match ferrosol_compare::run(self.interface, &builds, &exploration(self.case)) {
            Ok(agreement) => {
                let successful_calls = agreement
                    .functions
                    .values()
                    .map(|usage| usage.calls as usize)
                    .sum();
                Ok(Counts {
                    calls: agreement.calls,
                    successful_calls,
                })
            }
            Err(divergence) => {
                let Mismatch {
                    build,
                    expected,
                    found,
                    ..
                } = divergence.mismatch;
                let Some(candidate) = build.checked_sub(self.references.len()) else {
                    return Ok(Counts::default());
                };
                let details = format!(
                    "{}expected: {expected}\nfound:    {found}",
                    divergence.script
                );
                Err(Difference { candidate, details })
            }
        }
    }

    fn run_listed(&self, calls: &[Call], gas_limit: u64) -> Result<Counts, Difference> {
        let builds: Vec<&Build> = self.references.iter().chain(self.candidates).collect();
        let mut instances: Vec<Instance> = builds
            .iter()
            .map(|build| self.instance(build, gas_limit))
            .collect();
        let deploy = |index: usize, instance: &mut Instance| instance.deploy(builds[index]);
        match self.compare(&mut instances, "the deployment", deploy)? {
            Some(Status::Success) => {}
            Some(_) => {
                return Ok(Counts {
                    calls: 1,
                    successful_calls: 0,
                });
            }
            None => return Ok(Counts::default()),
        }

        let mut counts = Counts::default();
        for call in calls {
            let before = instances.clone();
            let words: Vec<String> = call.words.iter().map(|word| format!("{word:#x}")).collect();
            let title = format!("{}: {}", call.signature, words.join(", "));
            match self.compare(&mut instances, &title, |_, instance| instance.call(call))? {
                Some(status) => {
                    counts.calls += 1;
                    counts.successful_calls += usize::from(status == Status::Success);
                }
                None => instances = before,
            }
        }
        Ok(counts)
    }

    /// Runs one transaction on each instance, and gives its status unless it proves nothing.
    fn compare(
        &self,
        instances: &mut [Instance],
        title: &str,
        transact: impl Fn(usize, &mut Instance) -> Receipt,
    ) -> Result<Option<Status>, Difference> {
        let mut expected: Option<Effects> = None;
        let mut is_expensive = false;
        for (index, instance) in instances.iter_mut().enumerate() {
            let receipt = transact(index, instance);
            let found = Effects {
                outcome: receipt.outcome,
                storage: instance.chain.storage(),
            };
            let differs = expected.as_ref().is_some_and(|expected| *expected != found);
            let Some(candidate) = index.checked_sub(self.references.len()) else {
                if differs || receipt.ran_out_of_gas {
                    return Ok(None);
                }
                is_expensive |= receipt.gas.total > instance.chain.gas_limit / 4;
                expected = Some(found);
                continue;
            };
            if differs && receipt.ran_out_of_gas && is_expensive {
                return Ok(None);
            }
            if differs && let Some(expected) = &expected {
                let details = format!(
                    "{title}\nexpected: {}\nfound:    {}",
                    expected.contrast(&found),
                    found.contrast(expected)
                );
                return Err(Difference { candidate, details });
            }
        }
        Ok(expected.map(|effects| effects.outcome.status))
    }

    fn instance(&self, build: &Build, gas_limit: u64) -> Instance {
        let mut chain = Chain::new(self.case.dialect.evm_version);
        chain.hides_gas = true;
        build.install_libraries(&mut chain);
        chain.gas_limit = gas_limit;
        Instance {
            chain,
            address: None,
        }
    }

    /// Finds by bisection the greatest depth at which `f` succeeds.
    fn greatest_depth(&self, build: &Build) -> usize {
        let mut instance = self.instance(build, RECURSION_GAS_LIMIT);
        instance.deploy(build);
        let depths: Vec<usize> = (1..=MAX_DEPTH).collect();
        depths.partition_point(|&depth| {
            instance
                .clone()
                .call(&Call::with_depth(depth))
                .outcome
                .status
                == Status::Success
        })
    }
}

impl Instance {
    fn deploy(&mut self, build: &Build) -> Receipt {
        // Storing the code is not what the limit is for.
        let gas_limit = std::mem::replace(&mut self.chain.gas_limit, RECURSION_GAS_LIMIT);
        let receipt = self.chain.deploy(build.creation.clone());
        self.chain.gas_limit = gas_limit;
        self.address = receipt.created;
        receipt
    }

    fn call(&mut self, call: &Call) -> Receipt {
        self.chain
            .call(self.address.unwrap_or_default(), call.data())
    }
}

impl Effects {
    /// Describes the first part of these effects that `other` does not share.
    fn contrast(&self, other: &Effects) -> String {
        let Outcome {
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
