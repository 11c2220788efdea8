//! Puts the code of one build in the place of the recorded code.

use ferrosol_chain::{Address, B256, Bytes, Chain, Message, keccak256};
use ferrosol_compare::{Contract, Instance, Library};
use rustc_hash::FxHashMap;

use crate::recording::artifacts::{KnownCode, KnownCreation};
use crate::recording::trace::Frame;

/// The code of one build, and what is known about the contracts that run it.
#[derive(Clone)]
pub(crate) struct Cast<'r> {
    pub contracts: &'r [Contract],
    known: &'r KnownCode<'r>,
    /// An index into the builds of each contract.
    pub build: usize,
    /// The contracts by the hash of their deployed code.
    by_code_hash: FxHashMap<B256, usize>,
    /// The code that each constructor has returned, by the hash of what it returned in forge.
    deployed: FxHashMap<B256, Bytes>,
    /// The contracts that the build links to, by the address in its code.
    libraries: FxHashMap<Address, usize>,
}

impl<'r> Cast<'r> {
    /// `chain` has the build's libraries.
    pub(crate) fn new(
        contracts: &'r [Contract],
        known: &'r KnownCode<'r>,
        build: usize,
        chain: &Chain,
    ) -> Self {
        let mut libraries = FxHashMap::default();
        for (index, contract) in contracts.iter().enumerate() {
            let address = Library::address_of(&contract.name);
            if !chain.code(address).is_empty() {
                libraries.insert(address, index);
            }
        }
        Cast {
            contracts,
            known,
            build,
            by_code_hash: FxHashMap::default(),
            deployed: FxHashMap::default(),
            libraries,
        }
    }

    /// Whether the build calls a library there. forge has put that library somewhere else.
    pub(crate) fn is_library(&self, address: Address) -> bool {
        self.libraries.contains_key(&address)
    }

    /// The contract under comparison that an account is, if any.
    pub(crate) fn contract_at(&self, address: Address, code_hash: B256) -> Option<usize> {
        let library = self.libraries.get(&address);
        library.or(self.by_code_hash.get(&code_hash)).copied()
    }

    pub(crate) fn identify(&self, frame: &Frame) -> Option<KnownCreation> {
        if !frame.kind.is_creation() {
            return None;
        }
        self.known.creation(&frame.data)
    }

    /// Gives a creation this build's code if it has the recorded code. A factory under comparison
    /// brings code of its own, which stays.
    pub(crate) fn swap_creation(&self, message: &mut Message, frame: &Frame, known: KnownCreation) {
        if let Some(arguments) = message.data.strip_prefix(&frame.data[..known.code_length]) {
            let code = &self.contracts[known.contract].builds[self.build].creation;
            message.data = [code, arguments].concat().into();
        }
    }

    /// Notes that a constructor has returned `code`, where in forge it returned `recorded`.
    pub(crate) fn add_deployment(&mut self, contract: usize, recorded: &[u8], code: Bytes) {
        self.by_code_hash.insert(keccak256(&code), contract);
        self.deployed.insert(keccak256(recorded), code);
    }

    /// The runtime code that stands for recorded code. Code that is not under comparison stays.
    pub(crate) fn swap_runtime(&mut self, recorded: Bytes) -> Bytes {
        if let Some(code) = self.deployed.get(&keccak256(&recorded)) {
            return code.clone();
        }
        if let Some(contract) = self.known.runtime(&recorded)
            && let Some(code) = &self.contracts[contract].builds[self.build].runtime
        {
            let code = Bytes::copy_from_slice(code);
            self.add_deployment(contract, &recorded, code.clone());
            return code;
        }
        recorded
    }

    /// The accounts that have the code of a contract under comparison, libraries aside.
    pub(crate) fn instances(&self, chain: &Chain) -> Vec<Instance> {
        let mut instances = Vec::new();
        for address in chain.addresses() {
            if let Some(&contract) = self.by_code_hash.get(&chain.code_hash(address))
                && !self.contracts[contract].is_library
            {
                instances.push(Instance { address, contract });
            }
        }
        instances
    }
}
