//! Compares builds of one contract.
//!
//! [`run`] makes the same seeded calls on each and wants the same status, return data, logs, outgoing calls
//! and storage. [`prove`] follows every path of a function in two builds, and asks a solver whether they can differ.

mod abi;
mod audit;
mod build;
mod catalogue;
mod code;
pub mod encode;
mod proof;
mod recorder;
mod script;
mod values;

use std::collections::BTreeMap;
use std::fmt;

pub use abi::{Function, Interface, Type};
pub use audit::Audit;
pub use build::{Build, ask_compiler};
pub use catalogue::{Catalogue, Found};
use ferrosol_chain::{Chain, Observer, Receipt, Status};
use ferrosol_target::EvmVersion;
pub use proof::{Proof, prove};
pub use recorder::Recorder;
use rustc_hash::FxHashSet;
pub use script::{Call, Script};

use crate::script::Deployed;
use crate::values::Source;

/// How many sets of constructor arguments are tried for each sequence.
const DEPLOYMENT_TRIES: usize = 12;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub evm_version: EvmVersion,
    pub seed: u64,
    pub sequences: usize,
    pub calls_per_sequence: usize,
}

#[derive(Debug, Default)]
pub struct Agreement {
    /// A deployment that succeeded, if any did.
    pub deployment: Option<Call>,
    /// The calls on which all builds agreed.
    pub calls: usize,
    /// The sequences that ended early because a build ran out of gas, where builds may differ.
    pub out_of_gas: usize,
    /// For each build: the bytes of deployed code.
    pub sizes: Vec<usize>,
    /// For each build: the share of its instructions that ran.
    pub coverage: Vec<f64>,
    pub functions: BTreeMap<String, Usage>,
}

impl Agreement {
    /// Whether the calls have shown anything. Where gas ran out and no call succeeded, only refusals were compared.
    pub fn is_conclusive(&self) -> bool {
        self.calls > 0 && (self.out_of_gas == 0 || !self.functions.is_empty())
    }
}

/// The successful calls of one function.
#[derive(Debug, Default)]
pub struct Usage {
    pub calls: u64,
    /// For each build: the gas of them all.
    pub gas: Vec<u64>,
}

#[derive(Debug)]
pub struct Divergence {
    /// No call of it can go.
    pub script: Script,
    /// The build that differs from the first.
    pub build: usize,
    /// What differs, as the first build has it and as the other does.
    pub what: &'static str,
    pub sides: [String; 2],
}

pub fn run(
    interface: &Interface,
    builds: &[&Build],
    settings: &Settings,
) -> Result<Agreement, Box<Divergence>> {
    let mut agreement = Agreement::default();
    let mut visited = vec![FxHashSet::default(); builds.len()];
    let mut source = Source::new(settings.seed, builds[0]);
    let mut codes = Vec::new();
    for _ in 0..settings.sequences {
        let deploys = |call: &Call| {
            Deployed::new(builds[0], builds[0], call, settings.evm_version, None)
                .1
                .created
                .is_some()
        };
        let mut tries = (0..DEPLOYMENT_TRIES).map(|_| source.deployment(&interface.constructor));
        let deployment = tries.find(deploys).or_else(|| agreement.deployment.clone());
        let mut script = Script {
            deployment: deployment.unwrap_or_else(|| source.deployment(&interface.constructor)),
            calls: Vec::new(),
        };
        let shrunk = |script: Script| Box::new(shrink(script, builds, settings.evm_version));
        let Ok(deployed) = Contest::start(builds, &script.deployment, settings.evm_version) else {
            return Err(shrunk(script));
        };
        let Some(mut contest) = deployed else {
            continue;
        };
        agreement.deployment = Some(script.deployment.clone());
        for _ in 0..settings.calls_per_sequence {
            let call = script
                .calls
                .push_mut(source.call(interface, contest.0[0].address));
            let Ok(receipts) = contest.call(call) else {
                return Err(shrunk(script));
            };
            let Some(receipts) = receipts else {
                agreement.out_of_gas += 1;
                break;
            };
            agreement.calls += 1;
            if receipts[0].outcome.status == Status::Success {
                source.learn(&receipts[0].outcome.output);
                let usage = agreement
                    .functions
                    .entry(call.function.clone())
                    .or_default();
                usage.calls += 1;
                usage.gas.resize(builds.len(), 0);
                for (gas, receipt) in usage.gas.iter_mut().zip(&receipts) {
                    *gas += receipt.gas.total;
                }
            }
        }
        for (all, deployed) in visited.iter_mut().zip(&contest.0) {
            all.extend(
                (0..)
                    .zip(&deployed.chain.visits)
                    .filter(|visit| *visit.1 > 0)
                    .map(|visit| visit.0),
            )
        }
        codes = contest.0.iter().map(Deployed::code).collect();
    }
    agreement.sizes = codes.iter().map(Vec::len).collect();
    agreement.coverage = codes
        .iter()
        .zip(&visited)
        .map(|(code, visited)| code::share_visited(code, visited))
        .collect();
    Ok(agreement)
}

/// Makes seeded calls on one build, for an observer to see. Where the EVM allows it, the senders and the stand-ins
/// are delegated accounts in every other sequence.
pub fn exercise(
    interface: &Interface,
    build: &Build,
    settings: &Settings,
    observer: &mut dyn Observer,
) {
    let mut source = Source::new(settings.seed, build);
    for sequence in 0..settings.sequences {
        let deployment = source.deployment(&interface.constructor);
        let (mut deployed, receipt) = Deployed::new(
            build,
            build,
            &deployment,
            settings.evm_version,
            Some(observer),
        );
        if sequence % 2 == 1 && settings.evm_version >= EvmVersion::Prague {
            for account in ferrosol_chain::ACCOUNTS
                .into_iter()
                .chain(script::STAND_INS.map(|stand_in| stand_in.0))
            {
                deployed.chain.delegate(account);
            }
        }
        for _ in (0..settings.calls_per_sequence).filter(|_| receipt.created.is_some()) {
            let call = source.call(interface, deployed.address);
            source.learn(&deployed.call(&call, Some(observer)).outcome.output);
        }
    }
}

/// Seeded values of these types, in the ABI's standard encoding.
pub fn sample(types: &[Type], seed: u64) -> Vec<u8> {
    Source::new(seed, &Build::default()).sequence(types.iter())
}

/// A chain for each build.
struct Contest(Vec<Deployed>);

/// A build, what differs in it, and both sides.
type Difference = (usize, &'static str, [String; 2]);

impl Contest {
    /// `None` if the contract is not deployed.
    fn start(
        builds: &[&Build],
        deployment: &Call,
        evm_version: EvmVersion,
    ) -> Result<Option<Contest>, Difference> {
        let (chains, receipts) = builds
            .iter()
            .map(|build| Deployed::new(build, builds[0], deployment, evm_version, None))
            .unzip();
        let contest = Contest(chains);
        Ok(contest
            .judge(receipts)?
            .and_then(|receipts| receipts[0].created)
            .map(|_| contest))
    }

    fn call(&mut self, call: &Call) -> Result<Option<Vec<Receipt>>, Difference> {
        let receipts = self
            .0
            .iter_mut()
            .map(|deployed| deployed.call(call, None))
            .collect();
        self.judge(receipts)
    }

    /// `None` if a build has run out of gas.
    fn judge(&self, receipts: Vec<Receipt>) -> Result<Option<Vec<Receipt>>, Difference> {
        if receipts.iter().any(|receipt| receipt.ran_out_of_gas) && !is_runaway(&receipts) {
            return Ok(None);
        }
        for index in 1..receipts.len() {
            let sides = [0, index].map(|side| (&receipts[side], &self.0[side].chain));
            if let Some((what, sides)) = difference(sides) {
                return Err((index, what, sides));
            }
        }
        Ok(Some(receipts))
    }
}

/// Whether one build ran out of gas on a call that another finishes with next to none, which no difference in price explains.
fn is_runaway(receipts: &[Receipt]) -> bool {
    let is_cheap =
        |receipt: &Receipt| !receipt.ran_out_of_gas && receipt.gas.total < script::GAS_LIMIT / 64;
    receipts
        .iter()
        .any(|receipt| receipt.outcome.status == Status::OutOfGas)
        && receipts
            .iter()
            .any(|receipt| receipt.outcome.status == Status::Success && is_cheap(receipt))
}

fn difference(sides: [(&Receipt, &Chain); 2]) -> Option<(&'static str, [String; 2])> {
    fn first_apart<T: PartialEq + fmt::Debug>(
        what: &'static str,
        [a, b]: [&[T]; 2],
    ) -> Option<(&'static str, [String; 2])> {
        let index = (0..a.len().max(b.len())).find(|&index| a.get(index) != b.get(index))?;
        Some((
            what,
            [a, b].map(|side| {
                side.get(index)
                    .map_or("nothing".to_owned(), |item| format!("{item:x?}"))
            }),
        ))
    }
    let outcomes = sides.map(|side| &side.0.outcome);
    if (outcomes[0].status, &outcomes[0].output) != (outcomes[1].status, &outcomes[1].output) {
        let describe = |outcome: &ferrosol_chain::Outcome| {
            format!(
                "{:?} 0x{}",
                outcome.status,
                const_hex::encode(&outcome.output)
            )
        };
        return Some(("the result", outcomes.map(describe)));
    }
    first_apart("a log", outcomes.map(|outcome| &outcome.logs[..]))
        .or_else(|| {
            first_apart(
                "an outgoing call",
                outcomes.map(|outcome| &outcome.calls[..]),
            )
        })
        .or_else(|| {
            first_apart(
                "storage",
                sides
                    .map(|side| side.1.storage())
                    .each_ref()
                    .map(Vec::as_slice),
            )
        })
}

/// The first difference that a script shows.
fn replay(script: &Script, builds: &[&Build], evm_version: EvmVersion) -> Result<(), Difference> {
    if let Some(mut contest) = Contest::start(builds, &script.deployment, evm_version)? {
        for call in &script.calls {
            if contest.call(call)?.is_none() {
                break;
            }
        }
    }
    Ok(())
}

/// Drops each call that a diverging script can do without, and makes zero what can be.
fn shrink(mut script: Script, builds: &[&Build], evm_version: EvmVersion) -> Divergence {
    let try_change = |script: &mut Script, change: &dyn Fn(&mut Script)| {
        let mut changed = script.clone();
        change(&mut changed);
        if replay(&changed, builds, evm_version).is_err() {
            *script = changed;
        }
    };
    for index in (0..script.calls.len()).rev() {
        try_change(&mut script, &|script| _ = script.calls.remove(index));
    }
    for index in 0..script.calls.len() {
        for start in (4..script.calls[index].data.len().saturating_sub(31)).step_by(32) {
            try_change(&mut script, &|script| {
                script.calls[index].data[start..start + 32].fill(0)
            });
        }
    }
    let (build, what, sides) =
        replay(&script, builds, evm_version).expect_err("a script gives the same each time");
    Divergence {
        script,
        build,
        what,
        sides,
    }
}
