//! One chain for each build, on which the same steps run in lockstep.
//!
//! Every build is compared with the first, after every transaction. Gas is not compared, so a
//! transaction in which a build runs out of it gives no verdict, and is undone. So is one whose
//! difference may come from the bytes of the code.
//!
//! A contract under test calls others that are not there. So each chain has *stand-ins*, which
//! answer any call, and one of them also stands at every address that the code names.

mod answers;
mod creations;
mod heap_limit;
mod mismatch;
mod own_code;
mod reduce;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use ferrosol_chain::{
    ACCOUNTS, Address, Chain, Instruments, Observer, Probe, Receipt, Status, Transaction, hex,
};
use ferrosol_target::{EvmVersion, U256};

pub(crate) use self::answers::Responder;
use self::answers::ScriptedAnswers;
use self::creations::Creations;
use self::heap_limit::{HeapLimit, is_allocation_panic};
pub use self::mismatch::Mismatch;
pub use self::own_code::CodeReads;
use self::own_code::{returned_code, visible_data};
pub use self::reduce::Divergence;
use crate::addresses::STAND_INS;
use crate::build::{Contract, Library};
use crate::code;
use crate::coverage::Coverage;
use crate::script::{StateChange, Step};

/// The gas of a transaction that sets no limit of its own.
pub(crate) const GAS_LIMIT: u64 = 30_000_000;
/// No build needs this many times the gas of another that does the same.
pub const RUNAWAY_FACTOR: u64 = 64;
/// The least nonce for a deployment. The constructors of libraries have used lower ones.
pub(crate) const FIRST_NONCE: u64 = 1 << 16;
/// A constant with this many bits is taken for an address.
const ADDRESS_BITS: std::ops::RangeInclusive<usize> = 100..=160;

/// What each stand-in does with a call for which the script has no answer.
const STAND_IN_CODE: [&[u8]; 4] = [
    // Returns the word 1, which is also `true`, and then seven zero words.
    &hex!("60016000526101006000f3"),
    // Returns the selector that it is called with, as a token's receiver does.
    &hex!("60046000803760206000f3"),
    // Returns 10^18, as an amount or a price.
    &hex!("670de0b6b3a76400006000526101006000f3"),
    // Reverts with its input.
    &hex!("3660008037366000fd"),
];

/// A compared contract on the chains.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instance {
    /// Its address, which is the same on every chain.
    pub address: Address,
    /// An index into the contracts.
    pub contract: usize,
}

/// The same state in each build. A clone is a snapshot.
#[derive(Clone)]
pub struct World<'c> {
    contracts: &'c [Contract],
    /// The chain of each build.
    pub chains: Vec<Chain>,
    /// The compared contracts that exist.
    pub instances: Vec<Instance>,
    /// What has made the state that this world started from, if that was not an empty chain.
    pub origin: Option<String>,
    last_deployment: Option<Arc<Deployment>>,
    /// For each build, what is known of its code before any transaction.
    code_reads: Arc<OnceLock<Vec<CodeReads>>>,
}

/// A deployment that has succeeded. Its immutables may hold words that come from code, so it is
/// run again if a later transaction differs.
struct Deployment {
    chains_before: Vec<Chain>,
    step: Step,
    previous: Option<Arc<Deployment>>,
    /// For each build, what is known of its code after this deployment.
    code_reads: OnceLock<Vec<CodeReads>>,
}

/// How a step has ended, if the builds do not differ in it.
pub(crate) enum StepEnd {
    /// The step is no transaction.
    Applied,
    Agreed(Vec<Receipt>),
    OutOfGas,
    DependsOnCode,
}

impl<'c> World<'c> {
    /// Chains that have only the libraries and the stand-ins.
    pub fn new(contracts: &'c [Contract], evm_version: EvmVersion) -> World<'c> {
        let build_count = contracts
            .first()
            .map_or(0, |contract| contract.builds.len());
        let mut world = World::from_chains(
            contracts,
            vec![Chain::new(evm_version); build_count],
            Vec::new(),
            None,
        );
        world.add_stand_ins();

        // Only the first build names addresses, so that all builds meet the same world.
        let constants = contracts
            .iter()
            .flat_map(|contract| code::constants(&contract.builds[0].creation));
        let addresses = constants.filter(|word| ADDRESS_BITS.contains(&word.bit_len()));
        world.set(&StateChange {
            stand_ins: addresses
                .map(|word| Address::from_word(word.into()))
                .collect(),
            ..StateChange::default()
        });
        world.install_libraries();
        world
    }

    /// Takes a chain for each build, in states that agree. It sets how they count and show gas.
    pub fn from_chains(
        contracts: &'c [Contract],
        mut chains: Vec<Chain>,
        instances: Vec<Instance>,
        origin: Option<String>,
    ) -> World<'c> {
        for chain in &mut chains {
            chain.hides_gas = true;
            chain.counts_instructions = false;
            chain.gas_limit = GAS_LIMIT;
        }
        World {
            contracts,
            chains,
            instances,
            origin,
            last_deployment: None,
            code_reads: Arc::default(),
        }
    }

    /// Installs and funds the stand-ins, and funds the accounts that send calls.
    pub(crate) fn add_stand_ins(&mut self) {
        for chain in &mut self.chains {
            for account in ACCOUNTS.into_iter().chain(STAND_INS) {
                chain.fund(account);
            }
            for (address, code) in STAND_INS.into_iter().zip(STAND_IN_CODE) {
                chain.install(address, code);
            }
        }
    }

    fn install_libraries(&mut self) {
        for (build, chain) in self.chains.iter_mut().enumerate() {
            Library::install_all(self.contracts, build, chain);
        }
        for (index, contract) in self.contracts.iter().enumerate() {
            if contract.is_callable_library() {
                self.add_instance(Library::address_of(&contract.name), index);
            }
        }
    }

    /// Whether an account has the code of a stand-in.
    pub(crate) fn is_stand_in(chain: &Chain, address: Address) -> bool {
        STAND_IN_CODE.contains(&&chain.code(address)[..])
    }

    pub(crate) fn add_instance(&mut self, address: Address, contract: usize) {
        self.instances
            .retain(|instance| instance.address != address);
        self.instances.push(Instance { address, contract });
    }

    pub(crate) fn has_instance(&self, contract: usize) -> bool {
        self.instances
            .iter()
            .any(|instance| instance.contract == contract)
    }

    /// The index of the contract at an address.
    pub fn contract_at(&self, address: Address) -> Option<usize> {
        let mut instances = self.instances.iter();
        Some(
            instances
                .find(|instance| instance.address == address)?
                .contract,
        )
    }

    /// # Panics
    ///
    /// If a script names a contract that the world was not made with.
    pub(crate) fn contract_named(&self, name: &str) -> usize {
        let index = self
            .contracts
            .iter()
            .position(|contract| contract.name == name);
        index.expect("a script names only the contracts of its world")
    }

    /// Runs a step on every chain. Returns the receipts if it is a transaction on which the builds
    /// agree. After a mismatch the world is as it was before.
    pub fn execute(
        &mut self,
        step: &Step,
        coverage: Option<&mut Coverage>,
    ) -> Result<Option<Vec<Receipt>>, Mismatch> {
        match self.execute_responding(&mut step.clone(), None, coverage)? {
            StepEnd::Agreed(receipts) => Ok(Some(receipts)),
            _ => Ok(None),
        }
    }

    /// Like [`World::execute`], but `responder` adds answers to the step where it has none.
    pub(crate) fn execute_responding(
        &mut self,
        step: &mut Step,
        responder: Option<&mut dyn Responder>,
        coverage: Option<&mut Coverage>,
    ) -> Result<StepEnd, Mismatch> {
        match step {
            Step::Set(change) => self.set(change),
            Step::Install {
                contract,
                address,
                immutables,
            } => self.install(self.contract_named(contract), *address, immutables),
            Step::Copy { original, address } => self.copy(*original, *address),
            Step::Deploy { .. } | Step::Call { .. } => {
                return self.transact(step, responder, coverage);
            }
        }
        Ok(StepEnd::Applied)
    }

    fn set(&mut self, change: &StateChange) {
        for chain in &mut self.chains {
            for store in &change.storage {
                chain.store(store.address, store.slot, store.word);
            }
            for &(address, wei) in &change.balances {
                chain.set_balance(address, wei);
            }
            for &address in &change.stand_ins {
                if chain.code(address).is_empty() {
                    chain.install(address, STAND_IN_CODE[0]);
                }
            }
            let environment = &mut chain.environment;
            environment.timestamp = change.timestamp.map_or(environment.timestamp, U256::from);
            environment.number = change.number.map_or(environment.number, U256::from);
            environment.chain_id = change.chain_id.unwrap_or(environment.chain_id);
        }
    }

    fn install(&mut self, contract: usize, address: Address, immutables: &BTreeMap<String, U256>) {
        for (chain, build) in self.chains.iter_mut().zip(&self.contracts[contract].builds) {
            let mut code = build.runtime.clone().unwrap_or_default();
            for (name, word) in immutables {
                let bytes = word.to_be_bytes::<32>();
                for place in build
                    .runtime_layout
                    .immutables
                    .get(name)
                    .into_iter()
                    .flatten()
                {
                    code[place.clone()].copy_from_slice(&bytes[bytes.len() - place.len()..]);
                }
            }
            chain.install(address, &code);
            chain.set_nonce(address, 1);
        }
        self.add_instance(address, contract);
    }

    fn copy(&mut self, original: Address, address: Address) {
        for chain in &mut self.chains {
            chain.install(address, &chain.code(original));
            chain.set_nonce(address, 1);
        }
        if let Some(contract) = self.contract_at(original) {
            self.add_instance(address, contract);
        }
    }

    fn transact(
        &mut self,
        step: &mut Step,
        mut responder: Option<&mut dyn Responder>,
        mut coverage: Option<&mut Coverage>,
    ) -> Result<StepEnd, Mismatch> {
        let mut answers = step.answers().to_vec();
        let mut chains = self.chains.clone();
        let mut receipts = Vec::with_capacity(chains.len());
        for (build, chain) in chains.iter_mut().enumerate() {
            let mut probe = coverage.as_mut().map(|coverage| coverage.probe(build));
            let mut hook = ScriptedAnswers {
                answers: &mut answers,
                used: 0,
                responder: responder.take(),
            };
            let instruments = Instruments {
                hook: Some(&mut hook),
                probe: probe.as_mut().map(|probe| probe as &mut dyn Probe),
                observer: None,
            };
            receipts.push(self.run_on(chain, build, step, instruments));
        }
        if let Some(call) = step.call_mut() {
            call.answers = answers;
        }

        let end = self.judge(step, receipts, &chains);
        if let Some(coverage) = coverage {
            match end {
                Ok(StepEnd::Agreed(_)) => coverage.commit(),
                Ok(StepEnd::DependsOnCode) => coverage.discard_as_inconclusive(),
                _ => coverage.discard(),
            }
        }
        if let Ok(StepEnd::Agreed(receipts)) = &end {
            let chains_before = std::mem::replace(&mut self.chains, chains);
            if let (Step::Deploy { contract, .. }, Some(address)) = (&*step, receipts[0].created) {
                self.add_instance(address, self.contract_named(contract));
                self.last_deployment = Some(Arc::new(Deployment {
                    chains_before,
                    step: step.clone(),
                    previous: self.last_deployment.take(),
                    code_reads: OnceLock::new(),
                }));
            }
        }
        end
    }

    /// Runs the transaction of a step on one chain.
    pub(crate) fn run_on(
        &self,
        chain: &mut Chain,
        build: usize,
        step: &Step,
        instruments: Instruments,
    ) -> Receipt {
        let (call, to, code) = match step {
            Step::Deploy {
                contract,
                nonce,
                call,
            } => {
                chain.set_nonce(call.sender, *nonce);
                let contract = &self.contracts[self.contract_named(contract)];
                (call, None, &contract.builds[build].creation[..])
            }
            Step::Call { to, call } => (call, Some(*to), &[][..]),
            Step::Set(_) | Step::Install { .. } | Step::Copy { .. } => {
                unreachable!("the step is a transaction")
            }
        };
        chain.gas_limit = call.gas_limit.unwrap_or(GAS_LIMIT);
        let transaction = Transaction {
            sender: call.sender,
            to,
            value: call.value,
            data: [code, &call.data].concat(),
        };
        chain.run_with(&transaction, instruments)
    }

    /// Compares the receipts. `chains` have run the step, and the world's own chains have not.
    fn judge(
        &self,
        step: &Step,
        mut receipts: Vec<Receipt>,
        chains: &[Chain],
    ) -> Result<StepEnd, Mismatch> {
        if receipts.iter().any(|receipt| receipt.ran_out_of_gas)
            && !is_runaway(&receipts, chains[0].gas_limit)
        {
            return Ok(StepEnd::OutOfGas);
        }
        for build in 1..receipts.len() {
            // Each build may return its own code for the same contract.
            let [expected, found] = [0, build].map(|index| &receipts[index].outcome.output);
            if expected != found
                && let Some(piece) = returned_code(self.contracts, 0, expected)
                && returned_code(self.contracts, build, found) == Some(piece)
            {
                receipts[build].outcome.output = expected.clone();
            }

            let pair = [&receipts[0], &receipts[build]];
            let chains = [&chains[0], &chains[build]];
            if let Some(mismatch) = Mismatch::find(build, pair, chains) {
                return if receipts.iter().any(|receipt| receipt.ran_out_of_gas) {
                    Err(mismatch)
                } else if self.meets_heap_limit(build, step, &receipts) {
                    Ok(StepEnd::OutOfGas)
                } else if self.depends_on_code(build, step, &pair.map(visible_data)) {
                    Ok(StepEnd::DependsOnCode)
                } else {
                    Err(mismatch)
                };
            }

            // A new contract that holds something derived from code stays, so that it can be called.
            let creations = Creations {
                contracts: self.contracts,
                build,
                receipts: pair,
                chains,
            };
            let deployed = match step {
                Step::Deploy { contract, .. } => Some(self.contract_named(contract)),
                _ => None,
            };
            for difference in creations.differences(deployed) {
                if !self.depends_on_code(build, step, &difference.data) {
                    return Err(difference.mismatch);
                }
            }
        }
        Ok(StepEnd::Agreed(receipts))
    }

    /// Whether one of the two builds panics in an allocation that just fits in the other.
    fn meets_heap_limit(&self, build: usize, step: &Step, receipts: &[Receipt]) -> bool {
        let other = match [0, build].map(|index| is_allocation_panic(&receipts[index])) {
            [true, false] => build,
            [false, true] => 0,
            _ => return false,
        };
        let mut limit = HeapLimit::default();
        let receipt = self.observe(&self.chains, other, step, &mut limit);
        limit.is_approached && receipt.outcome.status != Status::Success
    }

    /// Whether `build` and the first build each derive something from code that the other does not.
    /// `visible` has the data of each in which a difference has shown.
    fn depends_on_code(&self, build: usize, step: &Step, visible: &[Vec<u8>; 2]) -> bool {
        let known = self.code_reads_after(self.last_deployment.as_deref());
        let [first, other] = [(0, &visible[0]), (build, &visible[1])].map(|(index, data)| {
            let mut reads = known[index].clone();
            self.observe(&self.chains, index, step, &mut reads);
            reads.derived(data)
        });
        first.iter().any(|item| !other.contains(item))
            && other.iter().any(|item| !first.contains(item))
    }

    fn code_reads_after<'a>(&'a self, deployment: Option<&'a Deployment>) -> &'a [CodeReads] {
        let Some(deployment) = deployment else {
            let builds = 0..self.chains.len();
            let new_reads = |build| CodeReads::new(self.contracts, build);
            return self
                .code_reads
                .get_or_init(|| builds.map(new_reads).collect());
        };
        deployment.code_reads.get_or_init(|| {
            let mut all = self
                .code_reads_after(deployment.previous.as_deref())
                .to_vec();
            for (build, reads) in all.iter_mut().enumerate() {
                self.observe(&deployment.chains_before, build, &deployment.step, reads);
                reads.end_transaction();
            }
            all
        })
    }

    /// Runs a transaction again, on a copy of one build's chain.
    fn observe(
        &self,
        chains: &[Chain],
        build: usize,
        step: &Step,
        observer: &mut dyn Observer,
    ) -> Receipt {
        let mut answers = step.answers().to_vec();
        let mut hook = ScriptedAnswers {
            answers: &mut answers,
            used: 0,
            responder: None,
        };
        let instruments = Instruments {
            hook: Some(&mut hook),
            probe: None,
            observer: Some(observer),
        };
        self.run_on(&mut chains[build].clone(), build, step, instruments)
    }
}

/// Whether one build ran out of gas on a call that another finishes with very little. No difference
/// in prices explains that, so it counts as a difference in behaviour.
fn is_runaway(receipts: &[Receipt], gas_limit: u64) -> bool {
    let runs_out = |receipt: &Receipt| receipt.outcome.status == Status::OutOfGas;
    let succeeds_cheaply = |receipt: &Receipt| {
        receipt.outcome.status == Status::Success
            && !receipt.ran_out_of_gas
            && receipt.gas.total < gas_limit / RUNAWAY_FACTOR
    };
    receipts.iter().any(runs_out) && receipts.iter().any(succeeds_cheaply)
}
