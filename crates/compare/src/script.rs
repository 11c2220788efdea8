//! A deployment with the calls that follow it, and the chain on which they run.
//!
//! A contract under test calls others that are not there. So the chain has stand-ins, which answer
//! any call, and one of them also stands at every address that the code names.

use std::fmt;

use ferrosol_chain::{ACCOUNTS, Address, Chain, Observer, Receipt, Transaction, hex};
use ferrosol_target::{EvmVersion, U256};

use crate::build::Build;
use crate::code;

/// The gas of each transaction.
pub(crate) const GAS_LIMIT: u64 = 30_000_000;

/// A constant with this many bits is taken for an address.
const ADDRESS_BITS: std::ops::RangeInclusive<usize> = 100..=160;

/// A contract that gives the same kind of answer to any call.
pub(crate) struct StandIn {
    pub address: Address,
    code: &'static [u8],
}

pub(crate) const STAND_INS: [StandIn; 4] = [
    // Returns the word 1, which is also `true`, and then seven zero words.
    StandIn {
        address: Address::repeat_byte(0xb1),
        code: &hex!("60016000526101006000f3"),
    },
    // Returns the selector that it is called with, as a token's receiver does.
    StandIn {
        address: Address::repeat_byte(0xb2),
        code: &hex!("60046000803760206000f3"),
    },
    // Returns 10^18, as an amount or a price.
    StandIn {
        address: Address::repeat_byte(0xb3),
        code: &hex!("670de0b6b3a76400006000526101006000f3"),
    },
    // Reverts with its input.
    StandIn {
        address: Address::repeat_byte(0xb4),
        code: &hex!("3660008037366000fd"),
    },
];

/// One transaction of a [`Script`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Call {
    /// The signature of the function, for reports.
    pub function: String,
    /// The account that sends the transaction.
    pub sender: Address,
    /// The Ether that is sent, in wei.
    pub value: U256,
    /// The calldata. For a deployment it is the constructor's arguments, without the code.
    pub data: Vec<u8>,
}

/// A sequence of transactions that can run on any build of one contract.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Script {
    /// The transaction that creates the contract.
    pub deployment: Call,
    /// The calls to it, in order.
    pub calls: Vec<Call>,
}

impl fmt::Display for Script {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for call in std::iter::once(&self.deployment).chain(&self.calls) {
            let data = const_hex::encode(&call.data);
            writeln!(
                formatter,
                "{} from {:#x} with {} wei: 0x{data}",
                call.function, call.sender, call.value
            )?;
        }
        Ok(())
    }
}

/// A chain of its own for one build.
pub(crate) struct Sandbox<'a> {
    build: &'a Build,
    pub chain: Chain,
    /// Where the contract is. It is zero until a deployment has succeeded.
    pub address: Address,
}

impl<'a> Sandbox<'a> {
    /// The addresses that `reference` names get stand-ins, so that all builds meet the same world.
    pub(crate) fn new(build: &'a Build, reference: &Build, evm_version: EvmVersion) -> Self {
        let mut chain = Chain::new(evm_version);
        chain.hides_gas = true;
        chain.gas_limit = GAS_LIMIT;
        for word in code::constants(&reference.creation) {
            if ADDRESS_BITS.contains(&word.bit_len()) {
                chain.install(Address::from_word(word.into()), STAND_INS[0].code);
            }
        }
        for stand_in in STAND_INS {
            chain.install(stand_in.address, stand_in.code);
        }
        build.install_libraries(&mut chain);
        Sandbox {
            build,
            chain,
            address: Address::ZERO,
        }
    }

    pub(crate) fn deploy(&mut self, call: &Call, observer: Option<&mut dyn Observer>) -> Receipt {
        let transaction = Transaction {
            sender: call.sender,
            to: None,
            value: call.value,
            data: [&self.build.creation[..], &call.data].concat(),
        };
        let receipt = self.chain.run_observed(&transaction, observer);
        self.address = receipt.created.unwrap_or_default();
        receipt
    }

    pub(crate) fn call(&mut self, call: &Call, observer: Option<&mut dyn Observer>) -> Receipt {
        let transaction = Transaction {
            sender: call.sender,
            to: Some(self.address),
            value: call.value,
            data: call.data.clone(),
        };
        self.chain.run_observed(&transaction, observer)
    }

    /// Makes the senders and the stand-ins delegated accounts (EIP-7702), which cost more to call.
    pub(crate) fn delegate_accounts(&mut self) {
        let stand_ins = STAND_INS.map(|stand_in| stand_in.address);
        for account in ACCOUNTS.into_iter().chain(stand_ins) {
            self.chain.delegate(account);
        }
    }

    pub(crate) fn deployed_code(&self) -> Vec<u8> {
        self.chain.code(self.address)
    }
}
