//! The calls of one transaction, as forge reports them.
//!
//! forge's tracer sees each call before the cheatcodes do. So a frame has the caller from before a
//! prank, and the result from before `expectRevert` has turned it into a success.

use std::fmt::Display;
use std::str::FromStr;

use alloy_dyn_abi::{DynSolType, DynSolValue};
use anyhow::{Context, Result, bail};
use ferrosol_chain::{Address, B256, Bytes, CallKind, Log};
use ferrosol_target::U256;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

/// A call or a creation, with all that it has caused.
#[derive(Debug)]
pub(crate) struct Frame {
    pub kind: CallKind,
    pub caller: Address,
    /// The account whose code runs, or the new contract.
    pub address: Address,
    pub value: U256,
    /// The calldata, or the creation code with its arguments.
    pub data: Bytes,
    pub gas_limit: u64,
    pub gas_used: u64,
    pub is_success: bool,
    /// The return data, the revert data, or the code of the new contract.
    pub output: Bytes,
    /// The frame's own events. They are there even if it reverts.
    pub logs: Vec<Log>,
    pub children: Vec<Frame>,
}

impl Frame {
    /// Reads the JSON of a trace, which lists each frame before its children.
    pub(crate) fn parse(json: &str) -> Result<Frame> {
        let Arena { arena } = serde_json::from_str(json)?;
        let mut frames: Vec<Option<Frame>> = arena.iter().map(|_| None).collect();
        for (index, node) in arena.into_iter().enumerate().rev() {
            let children = node.children.iter();
            let children = children.map(|&child| frames.get_mut(child)?.take());
            let children = children.collect::<Option<_>>();
            frames[index] = Some(node.into_frame(children.context("a trace is not a tree")?)?);
        }
        let root = frames.into_iter().next().flatten();
        root.context("a trace is empty")
    }

    /// Whether no code has run, as when forge has answered the call itself.
    pub(crate) fn is_idle(&self) -> bool {
        self.gas_used == 0 && self.children.is_empty() && self.logs.is_empty()
    }
}

#[derive(Deserialize)]
struct Arena {
    arena: Vec<Node>,
}

#[derive(Deserialize)]
struct Node {
    children: Vec<usize>,
    trace: CallTrace,
    logs: Vec<NodeLog>,
}

#[derive(Deserialize)]
struct CallTrace {
    kind: String,
    caller: Text<Address>,
    address: Text<Address>,
    value: Text<U256>,
    data: Text<Bytes>,
    gas_limit: u64,
    gas_used: u64,
    success: bool,
    output: Text<Bytes>,
}

#[derive(Deserialize)]
struct NodeLog {
    raw_log: RawLog,
}

#[derive(Deserialize)]
struct RawLog {
    topics: Vec<Text<B256>>,
    data: Text<Bytes>,
}

impl Node {
    fn into_frame(self, children: Vec<Frame>) -> Result<Frame> {
        let trace = self.trace;
        let kind = match trace.kind.as_str() {
            "CALL" => CallKind::Call,
            "STATICCALL" => CallKind::StaticCall,
            "DELEGATECALL" => CallKind::DelegateCall,
            "CALLCODE" => CallKind::CallCode,
            "CREATE" => CallKind::Create,
            "CREATE2" => CallKind::Create2,
            other => bail!("a trace has a call of the unknown kind `{other}`"),
        };
        let storage_owner = match kind {
            CallKind::DelegateCall | CallKind::CallCode => trace.caller.0,
            _ => trace.address.0,
        };
        let logs = self.logs.into_iter().map(|NodeLog { raw_log }| Log {
            address: storage_owner,
            topics: raw_log.topics.iter().map(|topic| topic.0.into()).collect(),
            data: raw_log.data.0,
        });
        let mut output = trace.output.0;
        if !trace.success && is_forge_diagnosis(&output) {
            output.clear();
        }
        Ok(Frame {
            kind,
            caller: trace.caller.0,
            address: trace.address.0,
            value: trace.value.0,
            data: trace.data.0,
            gas_limit: trace.gas_limit,
            gas_used: trace.gas_used,
            is_success: trace.success,
            output,
            logs: logs.collect(),
            children,
        })
    }
}

/// Whether revert data is forge's explanation of a revert that had none.
fn is_forge_diagnosis(output: &[u8]) -> bool {
    let Ok(DynSolValue::String(text)) = DynSolType::String.abi_decode(output) else {
        return false;
    };
    let text = text.trim_start_matches("delegate");
    text.starts_with("call to non-contract address ")
}

/// A value that JSON has as a string without escapes.
struct Text<T>(T);

impl<'de, T: FromStr<Err: Display>> Deserialize<'de> for Text<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = <&str>::deserialize(deserializer)?;
        text.parse().map(Text).map_err(D::Error::custom)
    }
}
