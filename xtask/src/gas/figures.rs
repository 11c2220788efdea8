//! What is measured of one scenario as one compiler builds it.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::answers::members;

pub(super) struct Figures {
    /// One entry for each call of the scenario.
    pub calls: Vec<CallFigures>,
    /// The bytes of runtime code of each contract that has an external function, apart from the
    /// scenario's own.
    pub sizes: BTreeMap<String, u64>,
}

#[derive(Clone, Copy)]
pub(super) struct CallFigures {
    /// The gas that a compiler can change.
    pub compute: u64,
    /// All the gas of execution.
    pub total: u64,
    /// The loads from slots that the transaction has accessed before.
    pub warm_loads: u64,
}

impl Figures {
    /// The outputs that [`Figures::new`] needs of every contract.
    pub(super) const OUTPUTS: [&str; 2] = ["evm.deployedBytecode.object", "evm.methodIdentifiers"];

    pub(super) fn new(calls: Vec<CallFigures>, answer: &Value) -> Figures {
        let mut sizes = BTreeMap::new();
        for (_, contracts) in members(&answer["contracts"]) {
            for (name, contract) in members(contracts) {
                let evm = &contract["evm"];
                let digits = evm["deployedBytecode"]["object"].as_str().unwrap_or("");
                let has_functions = members(&evm["methodIdentifiers"]).next().is_some();
                if name != "Calls" && has_functions && !digits.is_empty() {
                    sizes.insert(name.clone(), digits.len() as u64 / 2);
                }
            }
        }
        Figures { calls, sizes }
    }

    /// Takes one of each two corresponding figures.
    pub(super) fn combine(mut self, other: &Figures, choose: fn(u64, u64) -> u64) -> Figures {
        for (call, theirs) in self.calls.iter_mut().zip(&other.calls) {
            call.compute = choose(call.compute, theirs.compute);
            call.total = choose(call.total, theirs.total);
            call.warm_loads = choose(call.warm_loads, theirs.warm_loads);
        }
        for (name, size) in &mut self.sizes {
            *size = choose(*size, other.sizes[name]);
        }
        self
    }
}
