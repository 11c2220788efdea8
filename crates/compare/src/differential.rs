//! Differential testing: the same seeded sequences of calls, on every build of a contract.

use std::collections::BTreeMap;

use ferrosol_chain::{Observer, Receipt, Status};
use ferrosol_target::EvmVersion;
use rustc_hash::FxHashSet;

use crate::abi::Interface;
use crate::build::Build;
use crate::code;
use crate::generator::CallGenerator;
use crate::lockstep::{Divergence, Lockstep, Mismatch, reduce};
use crate::script::{Call, Sandbox, Script};

/// How many sets of constructor arguments are tried for each sequence.
const MAX_DEPLOYMENT_TRIES: usize = 12;

/// Which calls to generate, and where to run them.
#[derive(Clone, Copy, Debug)]
pub struct Campaign {
    /// The EVM that runs the calls.
    pub evm_version: EvmVersion,
    /// The same seed gives the same calls.
    pub seed: u64,
    /// How many times the contract is deployed afresh.
    pub sequences: usize,
    /// How many calls follow each deployment.
    pub calls_per_sequence: usize,
}

/// What was tested, when no difference was found.
#[derive(Debug, Default)]
pub struct Agreement {
    /// A deployment that succeeded, if any did.
    pub deployment: Option<Call>,
    /// The number of calls on which all builds agreed.
    pub calls: usize,
    /// The number of sequences that ended early because a build ran out of gas.
    pub out_of_gas: usize,
    /// For each build, the size of its deployed code in bytes.
    pub sizes: Vec<usize>,
    /// For each build, the share of its instructions that ran.
    pub coverage: Vec<f64>,
    /// The functions of which a call succeeded, by signature.
    pub functions: BTreeMap<String, FunctionUsage>,
}

/// The successful calls of one function.
#[derive(Debug, Default)]
pub struct FunctionUsage {
    /// How many there were.
    pub calls: u64,
    /// For each build, the gas of all of them together.
    pub gas: Vec<u64>,
}

impl Agreement {
    /// Whether the calls have shown anything. If gas ran out and no call succeeded, only reverts
    /// were compared.
    pub fn is_conclusive(&self) -> bool {
        self.calls > 0 && (self.out_of_gas == 0 || !self.functions.is_empty())
    }

    fn record_success(&mut self, call: &Call, receipts: &[Receipt]) {
        let usage = self.functions.entry(call.function.clone()).or_default();
        usage.calls += 1;
        usage.gas.resize(receipts.len(), 0);
        for (gas, receipt) in usage.gas.iter_mut().zip(receipts) {
            *gas += receipt.gas.total;
        }
    }
}

/// Makes the campaign's calls on all builds, and compares each build with the first.
pub fn run(
    interface: &Interface,
    builds: &[&Build],
    campaign: &Campaign,
) -> Result<Agreement, Box<Divergence>> {
    let mut tester = Tester {
        interface,
        builds,
        campaign,
        generator: CallGenerator::new(campaign.seed, builds[0]),
        agreement: Agreement::default(),
        visited: vec![FxHashSet::default(); builds.len()],
    };
    for _ in 0..campaign.sequences {
        let mut script = Script {
            deployment: tester.choose_deployment(),
            calls: Vec::new(),
        };
        if tester.run_sequence(&mut script).is_err() {
            return Err(reduce(script, builds, campaign.evm_version));
        }
    }
    Ok(tester.agreement)
}

struct Tester<'a> {
    interface: &'a Interface,
    builds: &'a [&'a Build],
    campaign: &'a Campaign,
    generator: CallGenerator,
    agreement: Agreement,
    /// For each build, the offsets of the instructions that have run in any sequence.
    visited: Vec<FxHashSet<usize>>,
}

impl Tester<'_> {
    /// Looks for arguments that the constructor accepts, and else takes those of an earlier
    /// sequence.
    fn choose_deployment(&mut self) -> Call {
        let reference = self.builds[0];
        for _ in 0..MAX_DEPLOYMENT_TRIES {
            let deployment = self.generator.deployment(&self.interface.constructor);
            let mut sandbox = Sandbox::new(reference, reference, self.campaign.evm_version);
            if sandbox.deploy(&deployment, None).created.is_some() {
                return deployment;
            }
        }
        match &self.agreement.deployment {
            Some(earlier) => earlier.clone(),
            // All builds must at least fail alike.
            None => self.generator.deployment(&self.interface.constructor),
        }
    }

    /// Deploys, and then generates and makes calls. Each is added to `script` before it runs.
    fn run_sequence(&mut self, script: &mut Script) -> Result<(), Mismatch> {
        let deployed = Lockstep::deploy(self.builds, &script.deployment, self.campaign.evm_version);
        let Some(mut lockstep) = deployed? else {
            return Ok(());
        };
        self.agreement.deployment = Some(script.deployment.clone());

        let address = lockstep.sandboxes[0].address;
        for _ in 0..self.campaign.calls_per_sequence {
            let call = script
                .calls
                .push_mut(self.generator.call(self.interface, address));
            let Some(receipts) = lockstep.call(call)? else {
                self.agreement.out_of_gas += 1;
                break;
            };
            self.agreement.calls += 1;
            if receipts[0].outcome.status == Status::Success {
                self.generator.remember_output(&receipts[0].outcome.output);
                self.agreement.record_success(call, &receipts);
            }
        }
        self.record_coverage(&lockstep);
        Ok(())
    }

    fn record_coverage(&mut self, lockstep: &Lockstep) {
        self.agreement.sizes.clear();
        self.agreement.coverage.clear();
        for (visited, sandbox) in self.visited.iter_mut().zip(&lockstep.sandboxes) {
            for (offset, &count) in sandbox.chain.visits.iter().enumerate() {
                if count > 0 {
                    visited.insert(offset);
                }
            }
            let code = sandbox.deployed_code();
            self.agreement.sizes.push(code.len());
            self.agreement
                .coverage
                .push(code::share_visited(&code, visited));
        }
    }
}

/// Makes the campaign's calls on one build, for an observer to see.
///
/// Where the EVM allows it, every other sequence runs with delegated accounts.
pub fn exercise(
    interface: &Interface,
    build: &Build,
    campaign: &Campaign,
    observer: &mut dyn Observer,
) {
    let mut generator = CallGenerator::new(campaign.seed, build);
    for sequence in 0..campaign.sequences {
        let deployment = generator.deployment(&interface.constructor);
        let mut sandbox = Sandbox::new(build, build, campaign.evm_version);
        if sandbox
            .deploy(&deployment, Some(observer))
            .created
            .is_none()
        {
            continue;
        }
        if sequence % 2 == 1 && campaign.evm_version >= EvmVersion::Prague {
            sandbox.delegate_accounts();
        }
        for _ in 0..campaign.calls_per_sequence {
            let call = generator.call(interface, sandbox.address);
            let receipt = sandbox.call(&call, Some(observer));
            generator.remember_output(&receipt.outcome.output);
        }
    }
}
