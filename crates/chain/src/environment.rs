//! What code can read about its block and its transaction.

use ferrosol_target::U256;
use revm::context::{BlockEnv, TransactionType};
use revm::context_interface::block::BlobExcessGasAndPrice;
use revm::handler::MainnetContext;
use revm::primitives::{Address, B256};

use crate::state::State;

/// revm's view of a transaction, which owns the accounts while the transaction runs.
pub(crate) type EvmContext = MainnetContext<State>;

/// The results of the opcodes that read the block and the transaction. Nothing is charged or
/// validated, so any values go together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Environment {
    /// `NUMBER`.
    pub number: U256,
    /// `TIMESTAMP`.
    pub timestamp: U256,
    /// `CHAINID`.
    pub chain_id: u64,
    /// `COINBASE`.
    pub coinbase: Address,
    /// `BASEFEE`.
    pub base_fee: u64,
    /// `BLOBBASEFEE`.
    pub blob_base_fee: u128,
    /// `BLOBHASH`, by index.
    pub blob_hashes: Vec<B256>,
    /// `PREVRANDAO`, from Paris on.
    pub prevrandao: U256,
    /// `DIFFICULTY`, before Paris.
    pub difficulty: U256,
    /// `GASLIMIT`.
    pub block_gas_limit: u64,
    /// `GASPRICE`.
    pub gas_price: u128,
    /// `ORIGIN`, if it is not the transaction's sender.
    pub origin: Option<Address>,
}

impl Default for Environment {
    fn default() -> Self {
        Environment {
            number: U256::from(1000),
            timestamp: U256::from(1_700_000_000),
            chain_id: 1,
            coinbase: Address::ZERO,
            base_fee: 0,
            blob_base_fee: 1,
            blob_hashes: Vec::new(),
            prevrandao: B256::repeat_byte(7).into(),
            difficulty: U256::ZERO,
            block_gas_limit: u64::MAX,
            gas_price: 0,
            origin: None,
        }
    }
}

impl Environment {
    pub(crate) fn block(&self) -> BlockEnv {
        BlockEnv {
            number: self.number,
            beneficiary: self.coinbase,
            timestamp: self.timestamp,
            gas_limit: self.block_gas_limit,
            basefee: self.base_fee,
            difficulty: self.difficulty,
            prevrandao: Some(self.prevrandao.into()),
            blob_excess_gas_and_price: Some(BlobExcessGasAndPrice {
                excess_blob_gas: 0,
                blob_gasprice: self.blob_base_fee,
            }),
            slot_num: 0,
        }
    }

    /// Shows these values to the code of a transaction that has started.
    pub(crate) fn apply(&self, context: &mut EvmContext, sender: Address) {
        context.block = self.block();
        context.cfg.chain_id = self.chain_id;
        context.tx.caller = self.origin.unwrap_or(sender);
        context.tx.gas_price = self.gas_price;
        // Only this type of transaction has blobs.
        context.tx.tx_type = TransactionType::Eip4844 as u8;
        context.tx.blob_hashes.clone_from(&self.blob_hashes);
    }
}
