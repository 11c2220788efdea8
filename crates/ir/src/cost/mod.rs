//! The cost model, which prices every choice as deposited bytes plus gas over a contract's life,
//! and the estimate of how often each block runs.

mod frequency;
mod heuristics;
mod profile;

pub use self::frequency::{block_frequencies, reverting_blocks};

/// The gas for each byte of deployed code.
const DEPOSIT_PER_BYTE: f32 = 200.0;
/// The gas for each byte of a transaction's data that is not zero.
const CALLDATA_PER_BYTE: f32 = 16.0;

/// The exchange rate between bytes of code and gas at run time, for one object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CostModel {
    per_byte: f32,
    per_gas: f32,
}

impl CostModel {
    /// The model for deployed code that is expected to be called `runs` times.
    pub fn runtime(runs: u64) -> CostModel {
        CostModel {
            per_byte: DEPOSIT_PER_BYTE,
            per_gas: runs as f32,
        }
    }

    /// The model for creation code, which runs once and pays no deposit.
    pub fn creation() -> CostModel {
        CostModel {
            per_byte: CALLDATA_PER_BYTE,
            per_gas: 1.0,
        }
    }

    /// The price of code that has `bytes`, takes `gas`, and runs `frequency` times in a call.
    pub fn price(self, bytes: f32, gas: f32, frequency: f32) -> f32 {
        self.per_byte * bytes + self.per_gas * gas * frequency
    }
}
