//! Puts the code of one build in the place of the recorded code.

use ferrosol_chain::{Address, B256, Bytes, Chain, Machine, Message, keccak256};
use ferrosol_compare::{Contract, EntryKind, Instance, Library};
use rustc_hash::FxHashMap;

use crate::recording::artifacts::{KnownCode, KnownCreation};
use crate::recording::trace::Frame;

/// The code under comparison that a frame runs.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    /// An index into the contracts.
    pub contract: usize,
    pub is_constructor: bool,
}

impl Entry {
    /// The signature of the entry point.
    pub(crate) fn function<'c>(self, contracts: &'c [Contract], frame: &Frame) -> &'c str {
        let contract = &contracts[self.contract];
        if self.is_constructor {
            return &contract.interface.constructor.signature;
        }
        function_called(Some(contract), &frame.data)
    }

    /// The contract and its function, for messages.
    pub(crate) fn describe(self, contracts: &[Contract], frame: &Frame) -> String {
        let name = contracts[self.contract].short_name();
        format!("`{name}.{}`", self.function(contracts, frame))
    }
}

/// The signature of the entry point that takes some calldata, for reports.
pub(crate) fn function_called<'c>(contract: Option<&'c Contract>, calldata: &[u8]) -> &'c str {
    let Some(contract) = contract else {
        return "a call";
    };
    let entry = contract
        .interface
        .entry_points()
        .find(|entry| match entry.kind {
            EntryKind::Function => calldata.starts_with(&entry.selector()),
            EntryKind::Receive => calldata.is_empty(),
            _ => false,
        });
    entry.map_or("fallback", |entry| &entry.signature)
}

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
    /// The contracts by the hash of creation code that a test has given to an account.
    etched_constructors: FxHashMap<B256, usize>,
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
            etched_constructors: FxHashMap::default(),
            libraries,
        }
    }

    /// Whether the build calls a library there. forge has put that library somewhere else.
    pub(crate) fn is_library(&self, address: Address) -> bool {
        self.libraries.contains_key(&address)
    }

    /// Finds what a message runs, and gives it this build's code if it is a creation.
    pub(crate) fn enter(
        &self,
        frame: &Frame,
        message: &mut Message,
        machine: &mut Machine,
    ) -> Option<Entry> {
        let entry = |contract, is_constructor| Entry {
            contract,
            is_constructor,
        };
        if let Some(known) = self.identify(frame) {
            self.swap_creation(message, frame, known);
            return Some(entry(known.contract, true));
        }
        let owner = machine.code_owner(message.code_address);
        let code_hash = machine.code_hash(owner);
        if let Some(&contract) = self.etched_constructors.get(&code_hash) {
            return Some(entry(contract, true));
        }
        let contract = self
            .libraries
            .get(&owner)
            .or(self.by_code_hash.get(&code_hash))?;
        Some(entry(*contract, false))
    }

    pub(crate) fn identify(&self, frame: &Frame) -> Option<KnownCreation> {
        if !frame.kind.is_creation() {
            return None;
        }
        self.known.creation(&frame.data)
    }

    /// Gives a creation this build's code if it has the recorded code. A factory under comparison
    /// brings code of its own, which stays.
    fn swap_creation(&self, message: &mut Message, frame: &Frame, known: KnownCreation) {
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

    /// The code that stands for recorded code in `vm.etch`. Code that is not under comparison stays.
    ///
    /// It may be creation code with its arguments. forge-std's `deployCodeTo` calls that, and then
    /// etches what it returns.
    pub(crate) fn swap_etched(&mut self, recorded: Bytes) -> Bytes {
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
        if let Some(known) = self.known.creation(&recorded) {
            let creation = &self.contracts[known.contract].builds[self.build].creation;
            let code = [creation, &recorded[known.code_length..]].concat();
            self.etched_constructors
                .insert(keccak256(&code), known.contract);
            return code.into();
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
