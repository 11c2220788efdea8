//! Compares the contracts that one transaction has created in two builds.
//!
//! Their code differs, so only the data in it is compared: the arguments that follow the creation
//! code, and the immutables in the runtime code. Code that is not a compared contract's has no
//! known layout, and is left out.

use std::collections::BTreeSet;

use ferrosol_chain::{Address, Chain, Receipt};

use super::Mismatch;
use crate::build::{Build, Contract};
use crate::code::CodePattern;

/// What the first build and `build` have made of a transaction. They agree on its receipt.
pub(super) struct Creations<'a> {
    pub contracts: &'a [Contract],
    pub build: usize,
    pub receipts: [&'a Receipt; 2],
    pub chains: [&'a Chain; 2],
}

/// A mismatch, unless the data is derived from code.
pub(super) struct Difference {
    pub mismatch: Mismatch,
    /// The bytes that differ, as each build has them.
    pub data: [Vec<u8>; 2],
}

impl<'a> Creations<'a> {
    /// `deployed` is the index of the contract that the transaction itself deploys.
    pub(super) fn differences(&self, deployed: Option<usize>) -> Vec<Difference> {
        let mut differences = Vec::new();
        let [first, other] = self.receipts;
        for (expected, found) in first.creations.iter().zip(&other.creations) {
            let data = [&expected.data[..], &found.data[..]];
            // Several contracts may have the same code in one of the builds.
            let common = self.contracts.iter().filter(|contract| {
                let builds = self.builds(contract);
                (0..2).all(|side| data[side].starts_with(&builds[side].creation))
            });
            let longest = common.max_by_key(|contract| contract.builds[0].creation.len());
            if let Some(contract) = longest {
                differences.extend(self.arguments(contract, data));
                differences.extend(self.immutables(contract, expected.address));
            } else {
                differences.extend(self.other_contracts(data));
            }
        }
        if let (Some(contract), Some(address)) = (deployed, first.created) {
            differences.extend(self.immutables(&self.contracts[contract], address));
        }
        differences
    }

    fn builds(&self, contract: &'a Contract) -> [&'a Build; 2] {
        [0, self.build].map(|index| &contract.builds[index])
    }

    /// Compares what follows the creation code of `contract`.
    fn arguments(&self, contract: &'a Contract, data: [&[u8]; 2]) -> Option<Difference> {
        let builds = self.builds(contract);
        let arguments = [0, 1].map(|side| data[side][builds[side].creation.len()..].to_vec());
        if arguments[0] == arguments[1] {
            return None;
        }
        let texts = arguments.each_ref().map(|bytes| {
            format!(
                "{} gets {}",
                contract.short_name(),
                const_hex::encode_prefixed(bytes)
            )
        });
        Some(self.difference("a constructor's input", texts, arguments))
    }

    /// Names the contract that each build creates, given that no contract fits both.
    fn other_contracts(&self, data: [&[u8]; 2]) -> Option<Difference> {
        let [expected, found] = [0, 1].map(|side| {
            let mut contracts = self.contracts.iter();
            contracts.find(|contract| data[side].starts_with(&self.builds(contract)[side].creation))
        });
        let names = [expected?.name.clone(), found?.name.clone()];
        Some(self.difference("the created contract", names, Default::default()))
    }

    /// Compares each immutable that both builds of the contract at `address` read.
    fn immutables(&self, contract: &'a Contract, address: Address) -> Vec<Difference> {
        let builds = self.builds(contract);
        let [first, other] = builds.map(|build| &build.runtime_layout.portable_immutables);
        let codes = self.chains.map(|chain| chain.code(address));
        let mut differences = Vec::new();
        for name in first.intersection(other) {
            let values = [0, 1].map(|side| values_of(name, builds[side], &codes[side]));
            if values[0] == values[1] || values.iter().any(BTreeSet::is_empty) {
                continue;
            }
            let texts = values.each_ref().map(|values| {
                let words: Vec<String> = values.iter().map(const_hex::encode_prefixed).collect();
                format!("{name} of {address:#x} holds {}", words.join(" and "))
            });
            let data = values.map(|values| values.into_iter().flatten().collect());
            differences.push(self.difference("an immutable", texts, data));
        }

        // A constructor may return any code, and the layout holds only for the compiler's.
        if !differences.is_empty() && !(0..2).all(|side| is_runtime(builds[side], &codes[side])) {
            differences.clear();
        }
        differences
    }

    fn difference(&self, what: &'static str, texts: [String; 2], data: [Vec<u8>; 2]) -> Difference {
        let [expected, found] = texts;
        let mismatch = Mismatch {
            build: self.build,
            what,
            expected,
            found,
        };
        Difference { mismatch, data }
    }
}

/// The distinct words at the places of an immutable. A correct build has one.
fn values_of(name: &str, build: &Build, code: &[u8]) -> BTreeSet<[u8; 32]> {
    let places = &build.runtime_layout.immutables[name];
    places
        .iter()
        .filter_map(|place| code.get(place.clone())?.try_into().ok())
        .collect()
}

fn is_runtime(build: &Build, code: &[u8]) -> bool {
    let runtime = build.runtime.as_ref();
    runtime.is_some_and(|bytes| CodePattern::new(bytes, &build.runtime_layout).is_prefix_of(code))
}
