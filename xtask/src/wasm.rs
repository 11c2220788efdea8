//! Checks that builds for the Wasm hosts behave as those for the EVM do, and measures them.

mod execution;
mod pipelines;
mod sdk;
mod uups;

use std::path::PathBuf;

use anyhow::Result;
use ferrosol_chain::{ACCOUNTS, Transaction};
use ferrosol_target::{U256, keccak256};

const HOSTS: [&str; 2] = ["ewasm", "stylus"];

#[derive(clap::Args)]
pub(crate) struct Wasm {
    /// Print the size and the cost of OpenZeppelin's tokens and of some loops under each pipeline.
    /// Otherwise execution cases are read from standard input
    #[arg(long)]
    tokens: bool,
    /// Upgrade OpenZeppelin's UUPS proxy on both hosts
    #[arg(long, conflicts_with = "tokens")]
    uups: bool,
    /// Run this build of `tools/stylus-sdk` on the Stylus host
    #[arg(long, value_name = "FILE")]
    sdk: Option<PathBuf>,
    #[command(flatten)]
    execution: execution::Settings,
}

impl Wasm {
    pub(crate) fn run(&self) -> Result<()> {
        match &self.sdk {
            Some(module) => sdk::compare_with_twin(&std::fs::read(module)?),
            None if self.tokens => pipelines::compare(),
            None if self.uups => HOSTS.into_iter().try_for_each(uups::upgrade),
            None => execution::run(&self.execution),
        }
    }
}

/// The signature of a function, and three words of arguments. It ignores those that it does not
/// need. The numbers 1 and 2 stand for the first two of the chain's accounts.
struct WordCall(&'static str, [u64; 3]);

impl WordCall {
    /// The call as a transaction that has no receiver yet.
    fn transaction(&self) -> Transaction {
        let WordCall(signature, numbers) = *self;
        let mut data = selector(signature);
        for number in numbers {
            match number {
                1 | 2 => data.extend(ACCOUNTS[number as usize - 1].into_word()),
                _ => data.extend(word(number)),
            }
        }
        Transaction {
            sender: ACCOUNTS[0],
            data,
            ..Transaction::default()
        }
    }
}

fn selector(signature: &str) -> Vec<u8> {
    keccak256(signature)[..4].to_vec()
}

fn word(number: u64) -> Vec<u8> {
    U256::from(number).to_be_bytes_vec()
}
