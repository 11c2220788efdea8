//! A sequence of steps that can run on any build, and that prints as text or as JSON.
//!
//! A script holds all that comes from outside the compared contracts, including what other
//! contracts answer. So it does the same each time.

use std::collections::BTreeMap;
use std::fmt;

use alloy_dyn_abi::DynSolValue;
use ferrosol_chain::Address;
use ferrosol_target::U256;
use serde::{Serialize, Serializer};

use crate::abi::{AbiFunction, TypeNames};

/// Steps that run in order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Script {
    /// What has made the state that the steps start from, if that is not an empty chain.
    pub origin: Option<String>,
    /// The steps.
    pub steps: Vec<Step>,
}

/// A transaction, or a change that is made to the chain directly.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "step", rename_all = "camelCase")]
pub enum Step {
    /// Changes the state.
    Set(StateChange),
    /// Gives an account a contract's runtime code, without running the constructor.
    Install {
        /// The contract's full name.
        contract: String,
        /// The account.
        address: Address,
        /// The values of the immutables. Those that are left out are zero.
        immutables: BTreeMap<String, U256>,
    },
    /// Gives an account the code of a contract that exists. That is how the contract runs behind a
    /// proxy: at another address, and with blank storage.
    Copy {
        /// The contract.
        original: Address,
        /// The account.
        address: Address,
    },
    /// Creates a contract.
    Deploy {
        /// The contract's full name.
        contract: String,
        /// The sender's nonce, which decides the address whatever steps come before.
        nonce: u64,
        /// The transaction. Its data is the constructor's arguments.
        #[serde(flatten)]
        call: Call,
    },
    /// Calls an account.
    Call {
        /// The account.
        to: Address,
        /// The transaction.
        #[serde(flatten)]
        call: Call,
    },
}

/// Parts of the state, with new values for them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StateChange {
    /// Slots of storage.
    pub storage: Vec<Store>,
    /// The wei that accounts own.
    pub balances: Vec<(Address, U256)>,
    /// Accounts that get the code of a stand-in, unless they have code already.
    pub stand_ins: Vec<Address>,
    /// The time of the block.
    pub timestamp: Option<u64>,
    /// The number of the block.
    pub number: Option<u64>,
    /// The id of the chain.
    pub chain_id: Option<u64>,
}

/// A write to storage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Store {
    /// The account that owns the storage.
    pub address: Address,
    /// The number of the slot.
    pub slot: U256,
    /// What the slot is to hold.
    pub word: U256,
}

/// One transaction of a [`Script`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Call {
    /// The signature of the function, for reports.
    pub function: String,
    /// The account that sends the transaction.
    pub sender: Address,
    /// The Ether that is sent, in wei.
    pub value: U256,
    /// The calldata. For a deployment it is the constructor's arguments, without the code.
    #[serde(serialize_with = "as_hex")]
    pub data: Vec<u8>,
    /// The gas of the transaction, if that is not the chain's limit.
    pub gas_limit: Option<u64>,
    /// An outgoing call gets the first unused answer, if that is from its callee. Otherwise the
    /// callee's code runs.
    pub answers: Vec<Answer>,
}

/// What a callee does, in place of running its code.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Answer {
    /// The callee.
    pub to: Address,
    /// Whether it returns, and does not revert.
    pub succeeds: bool,
    /// The return data or the revert data.
    #[serde(serialize_with = "as_hex")]
    pub output: Vec<u8>,
    /// What is written before it answers.
    pub stores: Vec<Store>,
    /// The calls that it makes before it answers. It ignores their results.
    pub callbacks: Vec<Callback>,
}

/// A call that an [`Answer`] makes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Callback {
    /// The callee.
    pub to: Address,
    /// The calldata.
    #[serde(serialize_with = "as_hex")]
    pub data: Vec<u8>,
}

fn as_hex<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&const_hex::encode_prefixed(bytes))
}

impl Step {
    /// The transaction, if the step is one.
    pub fn call(&self) -> Option<&Call> {
        match self {
            Step::Deploy { call, .. } | Step::Call { call, .. } => Some(call),
            Step::Set(_) | Step::Install { .. } | Step::Copy { .. } => None,
        }
    }

    pub(crate) fn call_mut(&mut self) -> Option<&mut Call> {
        match self {
            Step::Deploy { call, .. } | Step::Call { call, .. } => Some(call),
            Step::Set(_) | Step::Install { .. } | Step::Copy { .. } => None,
        }
    }

    pub(crate) fn answers(&self) -> &[Answer] {
        self.call().map_or(&[], |call| &call.answers)
    }

    /// The contract that the step creates or calls.
    pub fn address(&self) -> Option<Address> {
        match self {
            Step::Set(_) => None,
            Step::Install { address, .. }
            | Step::Copy { address, .. }
            | Step::Call { to: address, .. } => Some(*address),
            Step::Deploy { nonce, call, .. } => Some(call.sender.create(*nonce)),
        }
    }
}

impl fmt::Display for Script {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(origin) = &self.origin {
            writeln!(formatter, "the state after {origin}")?;
        }
        for step in &self.steps {
            write!(formatter, "{step}")?;
        }
        Ok(())
    }
}

/// Prints whole lines.
impl fmt::Display for Step {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let address = self.address().unwrap_or_default();
        match self {
            Step::Set(change) => write!(formatter, "{change}"),
            Step::Install {
                contract,
                immutables,
                ..
            } => {
                writeln!(formatter, "put the code of {contract} at {address:#x}")?;
                for (name, word) in immutables {
                    writeln!(formatter, "  with {name} = {word:#x}")?;
                }
                Ok(())
            }
            Step::Copy { original, .. } => {
                writeln!(
                    formatter,
                    "copy the code at {original:#x} to {address:#x}, as a proxy runs it"
                )
            }
            Step::Deploy { contract, call, .. } => {
                write!(formatter, "constructor of {contract} at {address:#x}{call}")
            }
            Step::Call { call, .. } => write!(formatter, "{} at {address:#x}{call}", call.function),
        }
    }
}

impl fmt::Display for StateChange {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for store in &self.storage {
            writeln!(formatter, "set {store}")?;
        }
        for (address, wei) in &self.balances {
            writeln!(formatter, "set the balance of {address:#x} to {wei} wei")?;
        }
        for address in &self.stand_ins {
            writeln!(formatter, "put a stand-in at {address:#x}")?;
        }
        let block = [
            ("timestamp", self.timestamp),
            ("number", self.number),
            ("chainid", self.chain_id),
        ];
        for (name, value) in block {
            if let Some(value) = value {
                writeln!(formatter, "set block.{name} to {value}")?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Store {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "slot {:#x} of {:#x} to {:#x}",
            self.slot, self.address, self.word
        )
    }
}

/// Prints the rest of a step's first line, and the lines below it.
impl fmt::Display for Call {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, " from {:#x}", self.sender)?;
        if !self.value.is_zero() {
            write!(formatter, " with {} wei", self.value)?;
        }
        writeln!(formatter)?;
        match self.arguments() {
            Some(arguments) if arguments.is_empty() => {}
            Some(arguments) => writeln!(formatter, "  arguments: {}", describe_values(&arguments))?,
            None if self.data.is_empty() => {}
            None => writeln!(formatter, "  data: 0x{}", const_hex::encode(&self.data))?,
        }
        for answer in &self.answers {
            write!(formatter, "{answer}")?;
        }
        Ok(())
    }
}

impl Call {
    /// The arguments, if the calldata is exactly their standard encoding.
    pub(crate) fn arguments(&self) -> Option<Vec<DynSolValue>> {
        let function = AbiFunction::from_signature(&self.function, &TypeNames::default());
        function.decode_exactly(&self.data)
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let callee = self.to;
        for store in &self.stores {
            writeln!(formatter, "  a call to {callee:#x} sets {store}")?;
        }
        for Callback { to, data } in &self.callbacks {
            writeln!(
                formatter,
                "  {callee:#x} calls {to:#x} with 0x{}",
                const_hex::encode(data)
            )?;
        }
        let verb = if self.succeeds {
            "returns"
        } else {
            "reverts with"
        };
        writeln!(
            formatter,
            "  {callee:#x} {verb} 0x{}",
            const_hex::encode(&self.output)
        )
    }
}

fn describe_values(values: &[DynSolValue]) -> String {
    let described: Vec<String> = values.iter().map(describe_value).collect();
    described.join(", ")
}

fn describe_value(value: &DynSolValue) -> String {
    match value {
        DynSolValue::Bool(flag) => flag.to_string(),
        DynSolValue::Int(number, _) => number.to_string(),
        DynSolValue::Uint(number, _) => number.to_string(),
        DynSolValue::Address(address) => format!("{address:#x}"),
        DynSolValue::String(text) => format!("{text:?}"),
        DynSolValue::Array(items) | DynSolValue::FixedArray(items) => {
            format!("[{}]", describe_values(items))
        }
        DynSolValue::Tuple(members) => format!("({})", describe_values(members)),
        bytes => const_hex::encode_prefixed(bytes.abi_encode_packed()),
    }
}
