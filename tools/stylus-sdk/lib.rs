//! `xtask/src/wasm.rs` has the same contract in Solidity.

extern crate alloc;

use alloy_primitives::{Address, B256, U256};
use alloy_sol_types::sol;
use stylus_sdk::call::RawCall;
use stylus_sdk::prelude::*;

sol! { event Added(address indexed sender, uint256 total); }

sol_storage! {
    #[entrypoint]
    pub struct Twin { mapping(address => uint256) totals; }
}

#[public]
impl Twin {
    #[payable]
    pub fn add(&mut self, amount: U256) -> U256 {
        let sender = self.vm().msg_sender();
        let total = self.totals.get(sender) + amount + self.vm().msg_value();
        self.totals.insert(sender, total);
        self.vm().log(Added { sender, total });
        total
    }

    pub fn facts(&self, other: Address) -> (U256, U256, U256, B256) {
        let host = self.vm();
        let balance = host.balance(host.contract_address());
        (
            balance,
            U256::from(host.block_timestamp()),
            U256::from(host.chain_id()),
            host.code_hash(other),
        )
    }

    pub fn relay(&mut self, to: Address, word: U256) -> Result<B256, Vec<u8>> {
        // SAFETY: the SDK marks a raw call so because it may leave cached storage stale, and none is read afterwards.
        let data = unsafe { RawCall::new(self.vm()).call(to, &word.to_be_bytes::<32>())? };
        Ok(self.vm().native_keccak256(&data))
    }
}
