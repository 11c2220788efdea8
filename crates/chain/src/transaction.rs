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

impl Log {
    pub(crate) fn of(log: &revm::primitives::Log) -> Log {
        Log {
            address: log.address,
            topics: log.topics().iter().map(|&topic| topic.into()).collect(),
            data: log.data.data.clone(),
        }
    }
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

/// An account with its balance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Balance {
    /// The account.
    pub address: Address,
    /// What it owns.
    pub wei: U256,
}

/// The slots and balances that differ after a transaction, with their new values, sorted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StateChanges {
    /// The slots. One that has been cleared holds zero.
    pub storage: Vec<StorageSlot>,
    /// The balances.
    pub balances: Vec<Balance>,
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
    /// The creations that contracts have started, at any depth, in the order of their end.
    pub creations: Vec<Creation>,
    /// The effects on storage and balances.
    pub changes: StateChanges,
    /// The slots of transient storage that are not zero when the outermost frame ends, sorted.
    pub transient_storage: Vec<StorageSlot>,
    /// The gas of all frames.
    pub gas: GasUsed,
    /// The gas of the calls and creations that the receiver makes.
    pub inner: GasUsed,
    /// Whether any frame ran out of gas, stack or call depth. After that, two correct builds may
    /// differ.
    pub ran_out_of_gas: bool,
    /// The work of all [guests](crate::GuestRuntime), in their own unit.
    pub guest_work: u64,
}

/// The opcode that starts a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CallKind {
    /// `CALL`, or a transaction with a receiver.
    Call,
    /// `STATICCALL`.
    StaticCall,
    /// `DELEGATECALL`.
    DelegateCall,
    /// `CALLCODE`.
    CallCode,
    /// `CREATE`, or a transaction without a receiver.
    Create,
    /// `CREATE2`.
    Create2,
}

impl CallKind {
    /// Whether the frame runs creation code.
    pub fn is_creation(self) -> bool {
        matches!(self, CallKind::Create | CallKind::Create2)
    }
}

/// A creation that a contract starts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Creation {
    /// The contract that runs `CREATE` or `CREATE2`.
    pub creator: Address,
    /// The address of the new contract.
    pub address: Address,
    /// The wei that the new contract gets.
    pub value: U256,
    /// The creation code with its arguments. Two correct builds differ in the code.
    pub data: Bytes,
    /// Whether the constructor has succeeded. An outer frame may still revert.
    pub is_successful: bool,
}

/// A call that a contract makes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OutgoingCall {
    /// The opcode, which is not that of a creation.
    pub kind: CallKind,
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
        let kind = match self.kind {
            CallKind::DelegateCall => "delegate call",
            CallKind::CallCode => "callcode",
            _ if self.is_static => "static call",
            _ => "call",
        };
        write!(
            formatter,
            "{kind} to {:#x} with {} wei: {}",
            self.to, self.value, self.data
        )
    }
}
