//! Runs one script on several builds in lockstep, and finds the first difference between them.
//!
//! Every build is compared with the first. Gas is not compared, so a script ends without a verdict
//! where a build runs out of it. A script that shows a difference is then reduced, so that its
//! reader sees only what matters.

use std::fmt;

use ferrosol_chain::{Receipt, Status, TransactionOutcome};
use ferrosol_target::EvmVersion;

use crate::build::Build;
use crate::script::{Call, GAS_LIMIT, Sandbox, Script};

/// One thing that differs between the first build and another.
#[derive(Debug)]
pub struct Mismatch {
    /// The index of the other build.
    pub build: usize,
    /// What differs, such as "a log".
    pub what: &'static str,
    /// That thing as the first build has it.
    pub expected: String,
    /// That thing as the other build has it.
    pub found: String,
}

/// A script on which two builds differ.
#[derive(Debug)]
pub struct Divergence {
    /// The script, without the calls that the difference does not need.
    pub script: Script,
    /// What differs after its last call.
    pub mismatch: Mismatch,
}

/// The builds of one contract, each deployed on its own chain.
pub(crate) struct Lockstep<'a> {
    pub sandboxes: Vec<Sandbox<'a>>,
}

impl<'a> Lockstep<'a> {
    /// Deploys all builds. Returns `None` if that fails alike in all, or runs out of gas.
    pub(crate) fn deploy(
        builds: &[&'a Build],
        deployment: &Call,
        evm_version: EvmVersion,
    ) -> Result<Option<Self>, Mismatch> {
        let mut sandboxes = Vec::new();
        let mut receipts = Vec::new();
        for build in builds {
            let mut sandbox = Sandbox::new(build, builds[0], evm_version);
            receipts.push(sandbox.deploy(deployment, None));
            sandboxes.push(sandbox);
        }
        let lockstep = Lockstep { sandboxes };
        match lockstep.compare(receipts)? {
            Some(receipts) if receipts[0].created.is_some() => Ok(Some(lockstep)),
            _ => Ok(None),
        }
    }

    /// Makes a call on all builds. Returns their receipts, or `None` if one has run out of gas.
    pub(crate) fn call(&mut self, call: &Call) -> Result<Option<Vec<Receipt>>, Mismatch> {
        let sandboxes = self.sandboxes.iter_mut();
        let receipts = sandboxes.map(|sandbox| sandbox.call(call, None)).collect();
        self.compare(receipts)
    }

    fn compare(&self, receipts: Vec<Receipt>) -> Result<Option<Vec<Receipt>>, Mismatch> {
        if receipts.iter().any(|receipt| receipt.ran_out_of_gas) && !is_runaway(&receipts) {
            return Ok(None);
        }
        let expected = &receipts[0].outcome;
        let expected_storage = self.sandboxes[0].chain.storage();
        for (build, receipt) in receipts.iter().enumerate().skip(1) {
            let found = &receipt.outcome;
            if expected.status != found.status || expected.output != found.output {
                return Err(Mismatch {
                    build,
                    what: "the result",
                    expected: describe_result(expected),
                    found: describe_result(found),
                });
            }
            compare_lists(build, "a log", &expected.logs, &found.logs)?;
            compare_lists(build, "an outgoing call", &expected.calls, &found.calls)?;
            let storage = self.sandboxes[build].chain.storage();
            compare_lists(build, "storage", &expected_storage, &storage)?;
        }
        Ok(Some(receipts))
    }
}

/// Whether one build ran out of gas on a call that another finishes with very little. No difference
/// in prices explains that, so it counts as a difference in behaviour.
fn is_runaway(receipts: &[Receipt]) -> bool {
    let runs_out = |receipt: &Receipt| receipt.outcome.status == Status::OutOfGas;
    let succeeds_cheaply = |receipt: &Receipt| {
        receipt.outcome.status == Status::Success
            && !receipt.ran_out_of_gas
            && receipt.gas.total < GAS_LIMIT / 64
    };
    receipts.iter().any(runs_out) && receipts.iter().any(succeeds_cheaply)
}

fn describe_result(outcome: &TransactionOutcome) -> String {
    format!(
        "{:?} 0x{}",
        outcome.status,
        const_hex::encode(&outcome.output)
    )
}

/// Fails at the first position where two lists differ.
fn compare_lists<T: PartialEq + fmt::Display>(
    build: usize,
    what: &'static str,
    expected: &[T],
    found: &[T],
) -> Result<(), Mismatch> {
    let describe = |item: Option<&T>| match item {
        Some(item) => item.to_string(),
        None => "nothing".to_owned(),
    };
    for index in 0..expected.len().max(found.len()) {
        if expected.get(index) != found.get(index) {
            return Err(Mismatch {
                build,
                what,
                expected: describe(expected.get(index)),
                found: describe(found.get(index)),
            });
        }
    }
    Ok(())
}

/// Runs a script from its deployment, up to the first difference.
pub(crate) fn replay(
    script: &Script,
    builds: &[&Build],
    evm_version: EvmVersion,
) -> Result<(), Mismatch> {
    let Some(mut lockstep) = Lockstep::deploy(builds, &script.deployment, evm_version)? else {
        return Ok(());
    };
    for call in &script.calls {
        if lockstep.call(call)?.is_none() {
            break;
        }
    }
    Ok(())
}

/// Reduces a script that shows a difference. A change is kept if a difference remains.
pub(crate) fn reduce(
    mut script: Script,
    builds: &[&Build],
    evm_version: EvmVersion,
) -> Box<Divergence> {
    let diverges = |candidate: &Script| replay(candidate, builds, evm_version).is_err();

    // Drop each call, from the last to the first.
    for index in (0..script.calls.len()).rev() {
        let mut candidate = script.clone();
        candidate.calls.remove(index);
        if diverges(&candidate) {
            script = candidate;
        }
    }

    // Set each whole word after a selector to zero.
    for index in 0..script.calls.len() {
        let word_count = script.calls[index].data.len().saturating_sub(4) / 32;
        for word in 0..word_count {
            let mut candidate = script.clone();
            candidate.calls[index].data[4 + 32 * word..][..32].fill(0);
            if diverges(&candidate) {
                script = candidate;
            }
        }
    }

    let mismatch = replay(&script, builds, evm_version);
    let mismatch = mismatch.expect_err("a script does the same each time");
    Box::new(Divergence { script, mismatch })
}
