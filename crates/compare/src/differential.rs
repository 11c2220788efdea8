//! Differential testing on a small, fixed budget: seeded sequences of calls, without guidance.
//!
//! This is for testing many programs, where an analysis of each would cost more than its calls.

use fastrand::Rng;
use ferrosol_chain::{ACCOUNTS, Instruments, Observer, Receipt, Status};
use ferrosol_target::{EvmVersion, U256};

use crate::abi::{AbiFunction, EntryKind, Interface, UNMATCHED};
use crate::addresses::STAND_INS;
use crate::build::{Build, Contract};
use crate::dictionary::Dictionary;
use crate::fuzz::Campaign;
use crate::generator::{CallGenerator, distinct_constants};
use crate::script::{Script, Step};
use crate::world::{Divergence, FIRST_NONCE, World};

/// How many sets of constructor arguments are tried for each sequence.
const MAX_DEPLOYMENT_TRIES: usize = 12;

/// What was tested, when no difference was found.
#[derive(Debug, Default)]
pub struct Agreement {
    /// The number of calls on which all builds agreed.
    pub calls: usize,
    /// How many of those succeeded.
    pub successes: usize,
}

/// Makes the campaign's calls on all builds, and compares each build with the first.
pub fn run(
    interface: &Interface,
    builds: &[&Build],
    campaign: &Campaign,
) -> Result<Agreement, Box<Divergence>> {
    let contracts = [contract_of(interface, builds)];
    let start = World::new(&contracts, campaign.evm_version);
    let mut driver = Driver::new(&contracts[0], campaign.seed);
    let mut agreement = Agreement::default();
    for _ in 0..campaign.sequences {
        let mut world = start.clone();
        let mut script = Script::default();
        driver.dictionary = Dictionary::default();
        let mut calls = 0;
        while let Some((function, step)) = driver.next_step(
            &world,
            script.steps.len(),
            campaign.calls_per_sequence - calls,
        ) {
            let is_call = function.kind != EntryKind::Constructor;
            calls += usize::from(is_call);
            let step = script.steps.push_mut(step);
            match world.execute(step, None) {
                Ok(Some(receipts)) => {
                    driver.learn(function, step, &receipts[0]);
                    agreement.calls += usize::from(is_call);
                    agreement.successes +=
                        usize::from(is_call && receipts[0].outcome.status == Status::Success);
                }
                // A program that has run out of gas is likely to do so again, which takes long.
                Ok(None) => break,
                Err(_) => {
                    return Err(Box::new(
                        start
                            .confirm(script)
                            .expect("a script does the same each time"),
                    ));
                }
            }
        }
    }
    Ok(agreement)
}

/// Makes the campaign's calls on one build, for an observer to see.
///
/// Where the EVM allows it, the senders and the stand-ins of every other sequence are delegated
/// accounts (EIP-7702), which cost more to call.
pub fn exercise(
    interface: &Interface,
    build: &Build,
    campaign: &Campaign,
    observer: &mut dyn Observer,
) {
    let contracts = [contract_of(interface, &[build])];
    let start = World::new(&contracts, campaign.evm_version);
    let mut driver = Driver::new(&contracts[0], campaign.seed);
    for sequence in 0..campaign.sequences {
        let mut world = start.clone();
        let mut chain = world.chains[0].clone();
        if sequence % 2 == 1 && campaign.evm_version >= EvmVersion::Prague {
            for account in ACCOUNTS.into_iter().chain(STAND_INS) {
                chain.delegate(account);
            }
        }
        for made in 0..=campaign.calls_per_sequence {
            let Some((function, step)) = driver.next_step(&world, made, 1) else {
                break;
            };
            let instruments = Instruments {
                observer: Some(&mut *observer),
                ..Instruments::default()
            };
            let receipt = world.run_on(&mut chain, 0, &step, instruments);
            driver.learn(function, &step, &receipt);
            if let Some(address) = receipt.created {
                world.add_instance(address, 0);
            }
        }
    }
}

fn contract_of(interface: &Interface, builds: &[&Build]) -> Contract {
    Contract {
        name: builds[0].name.clone(),
        interface: interface.clone(),
        builds: builds.iter().map(|&build| build.clone()).collect(),
        is_library: false,
    }
}

/// Chooses the steps for one contract.
struct Driver<'c> {
    contract: &'c Contract,
    rng: Rng,
    constants: Vec<U256>,
    dictionary: Dictionary,
}

impl<'c> Driver<'c> {
    fn new(contract: &'c Contract, seed: u64) -> Driver<'c> {
        Driver {
            contract,
            rng: Rng::with_seed(seed),
            constants: distinct_constants(&contract.builds[0].creation),
            dictionary: Dictionary::default(),
        }
    }

    /// A deployment until one has succeeded, and then a call. `made` counts the steps so far.
    fn next_step(
        &mut self,
        world: &World,
        made: usize,
        calls_left: usize,
    ) -> Option<(&'c AbiFunction, Step)> {
        let interface = &self.contract.interface;
        let mut generator =
            CallGenerator::new(&mut self.rng, &self.constants, &self.dictionary, world);
        let Some(instance) = world.instances.first() else {
            let deployment = Step::Deploy {
                contract: self.contract.name.clone(),
                nonce: FIRST_NONCE,
                call: generator.call(&interface.constructor),
            };
            return (made < MAX_DEPLOYMENT_TRIES).then_some((&interface.constructor, deployment));
        };

        // Two functions are drawn, and one that changes state is preferred.
        let drawn = [(); 2].map(|()| generator.rng.choice(&interface.functions));
        let function = match drawn
            .into_iter()
            .flatten()
            .max_by_key(|function| function.changes_state)
        {
            Some(function) if !generator.one_in(40) => function,
            _ => &*UNMATCHED,
        };
        let step = Step::Call {
            to: instance.address,
            call: generator.call(function),
        };
        (calls_left > 0).then_some((function, step))
    }

    fn learn(&mut self, function: &AbiFunction, step: &Step, receipt: &Receipt) {
        if let Some(call) = step.call()
            && receipt.outcome.status == Status::Success
        {
            self.dictionary.add_call(function, call);
            self.dictionary.add_effects(receipt);
        }
    }
}
