//! A record of the stack scheduler's choices, which the explorer shows.

use ferrosol_ir::liveness::LiveIn;
use ferrosol_ir::{Block, FuncId, Module, Value};
use oxc_index::IndexVec;

/// The IR that an object's stack code was made from, and how its values were laid out.
#[derive(Clone, Debug)]
pub struct LayoutDump {
    /// The IR as it was scheduled, after the back end's own changes to it.
    pub module: Module,
    /// The choices for each function of `module`.
    pub layouts: IndexVec<FuncId, StackLayout>,
}

/// Where the values of one function are kept.
#[derive(Clone, Debug)]
pub struct StackLayout {
    /// The stack at the start of each block, with the top last. `None` is a dead word.
    pub stacks: IndexVec<Block, Vec<Option<Value>>>,
    /// The values that are live into each block, whether on the stack or in memory.
    pub live_in: LiveIn,
    /// The values that are kept in memory.
    pub spilled: Vec<Value>,
    /// The value that stands for the return address in the other fields. The IR does not have it.
    pub return_address: Value,
}
