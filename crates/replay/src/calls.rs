//! `calls.json`: deployments and calls that the user has written down.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use ferrosol_chain::{ACCOUNTS, Address, Chain, Observer, Receipt, Status, Transaction};
use ferrosol_compare::{
    Call, Contract, Coverage, Divergence, Library, Script, Seed, Step, World, json_values,
};
use ferrosol_target::EvmVersion;
use serde::Deserialize;
use serde_json::Value;

use crate::player::cast::function_called;

const MAX_REPEATS: u32 = 1_000_000;

/// The content of a `calls.json`.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct CallsFile {
    entries: Vec<Entry>,
}

/// A deployment if it has `deploy`, and a call if it has `to`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object that describes a call")]
struct Entry {
    /// The contract to deploy, as `Name` or `File.sol:Name`.
    deploy: Option<String>,
    /// The name by which later entries refer to the deployed contract. The default is its own.
    r#as: Option<String>,
    /// The receiver: a deployed contract or an address.
    to: Option<String>,
    /// The name or the signature of the function to call.
    function: Option<String>,
    #[serde(default)]
    args: Vec<Value>,
    /// The calldata or the encoded constructor arguments in hex, instead of `function` and `args`.
    data: Option<String>,
    /// The sender: a deployed contract or an address.
    from: Option<String>,
    /// The wei that is sent.
    value: Option<Value>,
    repeat: Option<u32>,
}

/// What the calls of a file have led to in several builds.
pub struct SetUp<'c> {
    /// The last state in which the builds agree, with the calls, for fuzzing to go on from.
    pub seed: Seed<'c>,
    /// The calls that show a difference, if there is one.
    pub divergence: Option<Divergence>,
    /// A sentence for each entry whose calls have not all succeeded.
    pub failures: Vec<String>,
}

impl CallsFile {
    /// The names that the file deploys, and that none of the contracts has.
    pub fn missing_contracts(&self, contracts: &[Contract]) -> Vec<&str> {
        let names = self
            .entries
            .iter()
            .filter_map(|entry| entry.deploy.as_deref());
        let is_known = |name| {
            contracts
                .iter()
                .any(|contract| is_contract_named(contract, name))
        };
        names.filter(|&name| !is_known(name)).collect()
    }

    /// Runs the calls on every build of the contracts, and compares the builds after each.
    pub fn set_up<'c>(
        &self,
        contracts: &'c [Contract],
        evm_version: EvmVersion,
        coverage: &mut Coverage<'c>,
    ) -> Result<SetUp<'c>> {
        ensure!(!contracts.is_empty(), "there is no contract to deploy");
        let mut runner = Lockstep {
            world: World::new(contracts, evm_version),
            coverage,
            calls: Vec::new(),
            divergence: None,
        };
        let failures = self.run(contracts, &mut runner)?;
        runner.world.origin = Some("the calls of the file".to_owned());
        Ok(SetUp {
            seed: Seed {
                world: runner.world,
                calls: runner.calls,
            },
            divergence: runner.divergence,
            failures,
        })
    }

    /// Runs the calls on the first build of the contracts, and shows `observer` all code that runs.
    /// Returns a sentence for each entry whose calls have not all succeeded.
    pub fn observe(
        &self,
        contracts: &[Contract],
        evm_version: EvmVersion,
        observer: &mut dyn Observer,
    ) -> Result<Vec<String>> {
        let mut chain = Chain::new(evm_version);
        Library::install_all(contracts, 0, &mut chain);
        let mut runner = Observed {
            contracts,
            chain,
            observer,
        };
        self.run(contracts, &mut runner)
    }

    fn run(&self, contracts: &[Contract], runner: &mut dyn Runner) -> Result<Vec<String>> {
        let mut names = Names {
            contracts,
            deployed: BTreeMap::new(),
        };
        let mut failures = Vec::new();
        for (entry, number) in self.entries.iter().zip(1..) {
            let failed = entry.run(&mut names, runner);
            match failed.with_context(|| format!("entry {number}"))? {
                None => break,
                Some(0) => {}
                Some(count) => {
                    let repeats = entry.repeats();
                    failures.push(format!("entry {number} fails {count} of {repeats} times"));
                }
            }
        }
        Ok(failures)
    }
}

/// Where the calls run.
trait Runner {
    /// Gives a sender Ether if it is a new account, and returns its nonce.
    fn prepare(&mut self, sender: Address) -> u64;
    /// Returns whether the step has succeeded, or `None` if no further step should run.
    fn run(&mut self, step: &Step) -> Option<bool>;
}

fn has_succeeded(receipt: &Receipt) -> bool {
    receipt.outcome.status == Status::Success
}

struct Observed<'o> {
    contracts: &'o [Contract],
    chain: Chain,
    observer: &'o mut dyn Observer,
}

impl Runner for Observed<'_> {
    fn prepare(&mut self, sender: Address) -> u64 {
        self.chain.fund(sender);
        self.chain.nonce(sender)
    }

    fn run(&mut self, step: &Step) -> Option<bool> {
        let call = step.call()?;
        let mut transaction = Transaction {
            sender: call.sender,
            to: step.address(),
            value: call.value,
            data: call.data.clone(),
        };
        if let Step::Deploy { contract, .. } = step {
            let contract = self
                .contracts
                .iter()
                .find(|known| known.name == *contract)?;
            transaction.to = None;
            transaction.data = [&contract.builds[0].creation[..], &call.data].concat();
        }
        let receipt = self.chain.run_observed(&transaction, Some(self.observer));
        Some(has_succeeded(&receipt))
    }
}

struct Lockstep<'l, 'c> {
    world: World<'c>,
    coverage: &'l mut Coverage<'c>,
    /// The steps so far. One that is repeated is there once.
    calls: Vec<Step>,
    divergence: Option<Divergence>,
}

impl Runner for Lockstep<'_, '_> {
    fn prepare(&mut self, sender: Address) -> u64 {
        for chain in &mut self.world.chains {
            chain.fund(sender);
        }
        self.world.chains[0].nonce(sender)
    }

    fn run(&mut self, step: &Step) -> Option<bool> {
        match self.world.execute(step, Some(self.coverage)) {
            Ok(receipts) => {
                if matches!(step, Step::Call { .. }) && self.calls.last() != Some(step) {
                    self.calls.push(step.clone());
                }
                Some(receipts.is_some_and(|receipts| has_succeeded(&receipts[0])))
            }
            Err(_) => {
                self.world.origin = Some("the earlier calls of the file".to_owned());
                self.divergence = self.world.confirm(Script {
                    origin: None,
                    steps: vec![step.clone()],
                });
                None
            }
        }
    }
}

/// What the names in the entries stand for.
struct Names<'c> {
    contracts: &'c [Contract],
    deployed: BTreeMap<String, Deployment<'c>>,
}

struct Deployment<'c> {
    address: Address,
    contract: &'c Contract,
}

impl<'c> Names<'c> {
    /// Looks `name` up among the deployed contracts, or else parses it as an address.
    fn address(&self, name: &str) -> Result<Address> {
        if let Some(deployment) = self.deployed.get(name) {
            return Ok(deployment.address);
        }
        name.parse().ok().with_context(|| {
            format!("`{name}` is neither an address nor a contract that has been deployed")
        })
    }

    /// The one contract that `Name` or `File.sol:Name` matches.
    fn contract(&self, name: &str) -> Result<&'c Contract> {
        let matches = |contract: &&Contract| is_contract_named(contract, name);
        let found: Vec<&Contract> = self.contracts.iter().filter(matches).collect();
        let [contract] = found[..] else {
            bail!("there are {} contracts `{name}` with code", found.len())
        };
        Ok(contract)
    }

    /// Builds the calldata for the one function of `receiver` that `name` matches.
    fn encode_call(&self, receiver: &str, name: &str, arguments: &[Value]) -> Result<Vec<u8>> {
        let deployment = self.deployed.get(receiver);
        let deployment = deployment.with_context(|| format!("`{receiver}` is not deployed"))?;
        let functions = deployment.contract.interface.functions.iter();
        let found: Vec<_> = functions
            .filter(|function| is_function_named(&function.signature, name))
            .collect();
        let [function] = found[..] else {
            bail!("`{receiver}` has {} functions `{name}`", found.len())
        };
        let resolve = |name: &str| self.address(name);
        let arguments = json_values::encode_arguments(&function.inputs, arguments, &resolve)?;
        Ok([&function.selector()[..], &arguments].concat())
    }
}

fn is_contract_named(contract: &Contract, wanted: &str) -> bool {
    contract.name == wanted || contract.short_name() == wanted
}

/// Whether `wanted` is a function's signature, or its name alone.
pub fn is_function_named(signature: &str, wanted: &str) -> bool {
    signature == wanted || signature.split('(').next() == Some(wanted)
}

impl Entry {
    fn repeats(&self) -> u32 {
        self.repeat.unwrap_or(1)
    }

    /// Returns how many of the entry's calls have failed, or `None` if the runner has stopped. A
    /// failed deployment is an error.
    fn run(&self, names: &mut Names, runner: &mut dyn Runner) -> Result<Option<usize>> {
        let mut call = Call {
            sender: ACCOUNTS[0],
            ..Call::default()
        };
        if let Some(name) = &self.from {
            call.sender = names.address(name)?;
        }
        if let Some(value) = &self.value {
            call.value = json_values::number(value)?;
        }
        let nonce = runner.prepare(call.sender);

        match (&self.deploy, &self.to) {
            (Some(contract), None) => {
                let step = self.deployment(contract, call, nonce, names)?;
                let has_succeeded = runner.run(&step);
                ensure!(has_succeeded != Some(false), "the deployment fails");
                Ok(has_succeeded.map(|_| 0))
            }
            (None, Some(receiver)) => {
                let step = self.call(receiver, call, names)?;
                ensure!(
                    self.repeats() <= MAX_REPEATS,
                    "`repeat` is at most {MAX_REPEATS}"
                );
                let failures = (0..self.repeats()).map(|_| Some(usize::from(!runner.run(&step)?)));
                Ok(failures.sum())
            }
            _ => bail!("give either `deploy` or `to`"),
        }
    }

    fn deployment(
        &self,
        name: &str,
        mut call: Call,
        nonce: u64,
        names: &mut Names,
    ) -> Result<Step> {
        let contract = names.contract(name)?;
        let constructor = &contract.interface.constructor;
        let resolve = |name: &str| names.address(name);
        call.function.clone_from(&constructor.signature);
        call.data = match &self.data {
            Some(data) => decode_data(data)?,
            None => json_values::encode_arguments(&constructor.inputs, &self.args, &resolve)?,
        };

        let alias = self.r#as.as_deref().unwrap_or(contract.short_name());
        let address = call.sender.create(nonce);
        names
            .deployed
            .insert(alias.to_owned(), Deployment { address, contract });
        Ok(Step::Deploy {
            contract: contract.name.clone(),
            nonce,
            call,
        })
    }

    fn call(&self, receiver: &str, mut call: Call, names: &Names) -> Result<Step> {
        call.data = match (&self.function, &self.data) {
            (Some(function), None) => names.encode_call(receiver, function, &self.args)?,
            (None, Some(data)) => decode_data(data)?,
            (None, None) => Vec::new(),
            (Some(_), Some(_)) => bail!("give either `function` or `data`"),
        };
        let contract = names
            .deployed
            .get(receiver)
            .map(|deployment| deployment.contract);
        call.function = function_called(contract, &call.data).to_owned();
        let to = names.address(receiver)?;
        Ok(Step::Call { to, call })
    }
}

fn decode_data(hex: &str) -> Result<Vec<u8>> {
    const_hex::decode(hex).context("`data` is not hex")
}
