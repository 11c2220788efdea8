//! A transaction, and what can be observed of its execution.

use std::fmt;

use ferrosol_target::U256;
use revm::primitives::{Address, Bytes};

/// A call or a creation. It has no nonce, fee or signature.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Transaction {
    /// The account that pays the value.
    pub sender: Address,
    /// The receiver. `None` creates a contract.
    pub to: Option<Address>,
    /// The wei that the transaction transfers.
    pub value: U256,
    /// The calldata, or the creation code with its arguments.
    pub data: Vec<u8>,
}

/// How a transaction has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It has stopped or returned, and its effects stay.
    Success,
    /// It has run `REVERT`.
    Revert,
    /// Its outermost frame has run out of gas.
    OutOfGas,
    /// Any other exceptional halt, or a transaction that could not start.
    Invalid,
}

/// An event that a transaction has emitted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Log {
    /// The contract that has emitted it.
    pub address: Address,
    /// Up to four indexed words.
    pub topics: Vec<U256>,
    /// The bytes that are not indexed.
    pub data: Bytes,
}

/// A slot of storage with its contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct StorageSlot {
    /// The account that owns the storage.
    pub address: Address,
    /// The number of the slot.
    pub slot: U256,
    /// What the slot holds.
    pub word: U256,
}

/// The results of a transaction that two builds of one contract must agree on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TransactionOutcome {
    /// How the transaction has ended.
    pub status: Status,
    /// The return data or the revert data. It is empty for a successful creation.
    pub output: Vec<u8>,
    /// The events in order. A transaction that fails has none.
    pub logs: Vec<Log>,
    /// The calls that contracts have made, at any depth, in the order of their start.
    pub calls: Vec<OutgoingCall>,
}

/// The gas that some code has used.
#[derive(Clone, Copy, Debug, Default)]
pub struct GasUsed {
    /// All the gas of execution, before refunds and without the transaction's intrinsic cost.
    pub total: u64,
    /// The part that a compiler can change. It leaves out the prices of storage, logs, calls and
    /// access to other accounts.
    pub compute: u64,
}

/// Everything that is known about a finished transaction.
#[derive(Clone, Debug)]
pub struct Receipt {
    /// The results that do not depend on how the code was compiled.
    pub outcome: TransactionOutcome,
    /// The address of the new contract, after a successful creation.
    pub created: Option<Address>,
    /// The gas of all frames.
    pub gas: GasUsed,
    /// The gas of the calls and creations that the receiver makes.
    pub inner: GasUsed,
    /// Whether any frame ran out of gas, stack or call depth. After that, two correct builds may
    /// differ.
    pub ran_out_of_gas: bool,
    /// The work of all [guests](crate::Guests), in their own unit.
    pub guest_work: u64,
}

/// A call that a contract makes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OutgoingCall {
    /// The account whose code runs.
    pub to: Address,
    /// Whether the callee is forbidden to change state.
    pub is_static: bool,
    /// The wei that the call transfers.
    pub value: U256,
    /// The callee's calldata.
    pub data: Bytes,
}

impl fmt::Display for Log {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let topics: Vec<String> = self
            .topics
            .iter()
            .map(|topic| format!("{topic:#x}"))
            .collect();
        write!(
            formatter,
            "{:#x} logs topics [{}] and data {}",
            self.address,
            topics.join(", "),
            self.data
        )
    }
}

impl fmt::Display for StorageSlot {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "slot {:#x} of {:#x} holds {:#x}",
            self.slot, self.address, self.word
        )
    }
}

impl fmt::Display for OutgoingCall {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.is_static {
            "static call"
        } else {
            "call"
        };
        write!(
            formatter,
            "{kind} to {:#x} with {} wei: {}",
            self.to, self.value, self.data
        )
    }
}
