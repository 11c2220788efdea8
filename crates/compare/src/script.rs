//! A deployment and the calls after it, and the chain on which they run.
//!
//! Outside contracts are stand-ins that answer any call. One also stands at each address that the code names.

use std::fmt;

use ferrosol_chain::{Address, Chain, Observer, Receipt, Transaction, hex};
use ferrosol_target::{EvmVersion, U256};

use crate::{Build, code};

pub(crate) const GAS_LIMIT: u64 = 30_000_000;

pub(crate) const STAND_INS: [(Address, &[u8]); 4] = [
    // Returns the word 1, which is also `true`, and then seven zero words.
    (Address::repeat_byte(0xb1), &hex!("60016000526101006000f3")),
    // Returns the selector that it is called with, as a token's receiver does.
    (Address::repeat_byte(0xb2), &hex!("60046000803760206000f3")),
    // Returns 10^18, as an amount or a price.
    (
        Address::repeat_byte(0xb3),
        &hex!("670de0b6b3a76400006000526101006000f3"),
    ),
    // Reverts with its input.
    (Address::repeat_byte(0xb4), &hex!("3660008037366000fd")),
];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Call {
    /// The signature, for people.
    pub function: String,
    pub sender: Address,
    pub value: U256,
    /// For a deployment, the arguments alone.
    pub data: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Script {
    pub deployment: Call,
    pub calls: Vec<Call>,
}

pub(crate) struct Deployed {
    pub chain: Chain,
    /// Zero if the deployment failed.
    pub address: Address,
}

impl Deployed {
    /// The addresses that `reference` names get stand-ins, so that all builds meet the same world.
    pub(crate) fn new(
        build: &Build,
        reference: &Build,
        deployment: &Call,
        evm_version: EvmVersion,
        observer: Option<&mut dyn Observer>,
    ) -> (Deployed, Receipt) {
        let mut chain = Chain::new(evm_version);
        chain.hides_gas = true;
        chain.gas_limit = GAS_LIMIT;
        let named = code::constants(&reference.creation)
            .filter(|word| (100..=160).contains(&word.bit_len()));
        for word in named {
            chain.install(Address::from_word(word.into()), STAND_INS[0].1);
        }
        for (address, code) in STAND_INS {
            chain.install(address, code);
        }
        build.install_libraries(&mut chain);
        let data = [&build.creation[..], &deployment.data].concat();
        let receipt = chain.watch(
            &Transaction {
                sender: deployment.sender,
                to: None,
                value: deployment.value,
                data,
            },
            observer,
        );
        (
            Deployed {
                chain,
                address: receipt.created.unwrap_or_default(),
            },
            receipt,
        )
    }

    pub(crate) fn call(&mut self, call: &Call, observer: Option<&mut dyn Observer>) -> Receipt {
        let Call {
            sender,
            value,
            data,
            ..
        } = call.clone();
        self.chain.watch(
            &Transaction {
                sender,
                to: Some(self.address),
                value,
                data,
            },
            observer,
        )
    }

    pub(crate) fn code(&self) -> Vec<u8> {
        self.chain.code(self.address)
    }
}

impl fmt::Display for Script {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Call {
            function,
            sender,
            value,
            data,
        } in std::iter::once(&self.deployment).chain(&self.calls)
        {
            writeln!(
                f,
                "{function} from {sender:#x} with {value} wei: 0x{}",
                const_hex::encode(data)
            )?;
        }
        Ok(())
    }
}
