//! A function: blocks, instructions and values, each a dense id into a table.
//!
//! Tables only grow. A block's list says which instructions run, and reachability from the entry
//! says which blocks do. Constants belong to no block, and equal constants are one value.

use std::sync::Arc;

use ferrosol_source::Span;
use ferrosol_target::U256;
use indexmap::IndexMap;
use oxc_index::{IndexVec, define_index_type};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::{Counts, FuncId, Op};

define_index_type! { pub struct Value = u32; DEBUG_FORMAT = "v{}"; DISABLE_MAX_INDEX_CHECK = true; }
define_index_type! { pub struct Block = u32; DEBUG_FORMAT = "b{}"; DISABLE_MAX_INDEX_CHECK = true; }
define_index_type! { pub struct Inst = u32; DEBUG_FORMAT = "i{}"; DISABLE_MAX_INDEX_CHECK = true; }
define_index_type! {
    /// A link in a chain of inlined calls and modifiers.
    pub struct Site = u32;
}

pub type Values = SmallVec<[Value; 4]>;

#[derive(Clone, Debug)]
pub struct Function {
    /// For people; not unique.
    pub name: Arc<str>,
    pub span: Span,
    pub result_count: usize,
    pub attributes: Attributes,
    /// How often it is expected to run in one call of the contract.
    pub frequency: f32,
    /// The profile of the object that it is being compiled for.
    pub counts: Option<Arc<Counts>>,
    /// The entry is the first. Its parameters are the function's, and nothing jumps to it.
    pub blocks: IndexVec<Block, BlockData>,
    pub insts: IndexVec<Inst, InstData>,
    pub values: IndexVec<Value, ValueDef>,
    pub sites: IndexVec<Site, SiteData>,
    constants: IndexMap<U256, Value, FxBuildHasher>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attributes {
    pub inlining: Inlining,
    pub never_specialize: bool,
    /// Whether only the dispatcher calls the function, before it has touched memory. It is never inlined.
    pub is_entry_point: bool,
    pub memory: MemoryModel,
    /// Whether a call of the contract that runs this function may use any address, so that no spill slot is safe.
    pub unsafe_memory: bool,
    /// Whether the function, or one that it calls, may write to any address on a path that then ends the call.
    /// Only their own spill slots are in danger, since no caller runs again.
    pub overwrites_frames: bool,
    /// Whether the function may keep the address of memory that it allocates in a way that data flow does not show.
    pub leaks_memory: bool,
    /// For debuggers, a bit for each word of the parameters and then of the results that is not the first of its
    /// variable, as is the length of a slice.
    pub later_words: u64,
}

/// What the optimizer may assume of memory in a function. Each model assumes less than the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum MemoryModel {
    /// In every call of the contract that runs the function, an address that is computed from an allocation or from
    /// the free memory pointer stays within that allocation or past that pointer, and is never seen as a number.
    #[default]
    Bounded,
    /// Memory is an array of bytes, and any word may be any address.
    Exposed,
    /// `MSIZE` may be read as well, which sees every access.
    Measured,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Inlining {
    #[default]
    ByCost,
    Always,
    Never,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueDef {
    /// An index into the function's constants.
    Constant(u32),
    Parameter(Block),
    Result(Inst),
}

/// The source text that an instruction stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    pub span: Span,
    pub site: Site,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SiteData {
    /// The call or modifier invocation that the code replaced.
    pub call: Origin,
    /// The declaration that the code came from.
    pub callee: Span,
    pub modifier_depth: u16,
}

#[derive(Clone, Debug)]
pub struct InstData {
    pub op: Op,
    pub args: Values,
    pub results: Results,
    pub origin: Origin,
}

/// The results of an instruction, which are consecutive values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Results {
    first: u32,
    count: u32,
}

#[derive(Clone, Debug)]
pub struct BlockData {
    pub params: Values,
    pub insts: Vec<Inst>,
    pub terminator: Terminator,
    /// Of the terminator.
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    pub target: Block,
    pub args: Values,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Terminator {
    Jump(Edge),
    /// Takes the first edge unless the condition is zero.
    Branch {
        condition: Value,
        edges: [Edge; 2],
    },
    /// One edge for each of the distinct `cases`, then the default.
    Switch {
        value: Value,
        cases: Vec<U256>,
        edges: Vec<Edge>,
    },
    /// In an object's entry function, ends the call like `STOP`.
    Return(Values),
    /// Follows an instruction that halts, or a call that never returns.
    #[default]
    Unreachable,
}

impl Attributes {
    /// Takes on what other code may do to memory, when a function comes to hold that code or to stand for it.
    pub fn add_hazards(&mut self, other: Attributes) {
        self.unsafe_memory |= other.unsafe_memory;
        self.overwrites_frames |= other.overwrites_frames;
        self.leaks_memory |= other.leaks_memory;
    }
}

impl Site {
    /// The function's own code.
    pub const ROOT: Site = Site::from_raw_unchecked(0);
}

impl Origin {
    pub const NONE: Origin = Origin {
        span: Span::NONE,
        site: Site::ROOT,
    };
}

impl Block {
    pub const ENTRY: Block = Block::from_raw_unchecked(0);
}

impl Results {
    pub fn len(self) -> usize {
        self.count as usize
    }

    pub fn is_empty(self) -> bool {
        self.count == 0
    }

    pub fn get(self, index: usize) -> Value {
        debug_assert!(index < self.len());
        Value::from_raw(self.first + index as u32)
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + Clone {
        (self.first..self.first + self.count).map(Value::from_raw)
    }
}

impl InstData {
    /// The first result.
    pub fn result(&self) -> Value {
        self.results.get(0)
    }
}

impl Edge {
    pub fn new(target: Block, args: &[Value]) -> Edge {
        Edge {
            target,
            args: Values::from_slice(args),
        }
    }
}

impl Terminator {
    pub fn edges(&self) -> &[Edge] {
        match self {
            Terminator::Jump(edge) => std::slice::from_ref(edge),
            Terminator::Branch { edges, .. } => edges,
            Terminator::Switch { edges, .. } => edges,
            Terminator::Return(_) | Terminator::Unreachable => &[],
        }
    }

    pub fn edges_mut(&mut self) -> &mut [Edge] {
        self.parts_mut().1
    }

    /// The values that the terminator itself consumes, as opposed to those that its edges pass on.
    pub fn operands(&self) -> &[Value] {
        match self {
            Terminator::Branch {
                condition: value, ..
            }
            | Terminator::Switch { value, .. } => std::slice::from_ref(value),
            Terminator::Return(values) => values,
            Terminator::Jump(_) | Terminator::Unreachable => &[],
        }
    }

    pub fn operands_mut(&mut self) -> &mut [Value] {
        self.parts_mut().0
    }

    /// Operands and edge arguments.
    pub fn uses(&self) -> impl Iterator<Item = Value> {
        self.operands()
            .iter()
            .chain(self.edges().iter().flat_map(|edge| &edge.args))
            .copied()
    }

    pub fn map_uses(&mut self, mut map: impl FnMut(Value) -> Value) {
        let (operands, edges) = self.parts_mut();
        for value in operands.iter_mut() {
            *value = map(*value);
        }
        for value in edges.iter_mut().flat_map(|edge| &mut edge.args) {
            *value = map(*value);
        }
    }

    fn parts_mut(&mut self) -> (&mut [Value], &mut [Edge]) {
        match self {
            Terminator::Jump(edge) => (&mut [], std::slice::from_mut(edge)),
            Terminator::Branch { condition, edges } => (std::slice::from_mut(condition), edges),
            Terminator::Switch { value, edges, .. } => (std::slice::from_mut(value), edges),
            Terminator::Return(values) => (values, &mut []),
            Terminator::Unreachable => (&mut [], &mut []),
        }
    }
}

impl Function {
    /// A function with an entry block that is yet to be filled.
    pub fn new(
        name: impl Into<Arc<str>>,
        span: Span,
        parameter_count: usize,
        result_count: usize,
    ) -> Function {
        let root = SiteData {
            call: Origin::NONE,
            callee: span,
            modifier_depth: 0,
        };
        let mut function = Function {
            name: name.into(),
            span,
            result_count,
            attributes: Attributes::default(),
            frequency: 1.0,
            counts: None,
            blocks: IndexVec::new(),
            insts: IndexVec::new(),
            values: IndexVec::new(),
            sites: IndexVec::from_vec(vec![root]),
            constants: IndexMap::default(),
        };
        function.add_block(parameter_count);
        function
    }

    pub fn parameters(&self) -> &[Value] {
        &self.blocks[Block::ENTRY].params
    }

    pub fn add_block(&mut self, parameter_count: usize) -> Block {
        let block = self.blocks.next_idx();
        let params = (0..parameter_count)
            .map(|_| self.values.push(ValueDef::Parameter(block)))
            .collect();
        self.blocks.push(BlockData {
            params,
            insts: Vec::new(),
            terminator: Terminator::Unreachable,
            origin: Origin::NONE,
        })
    }

    pub fn add_parameter(&mut self, block: Block) -> Value {
        let value = self.values.push(ValueDef::Parameter(block));
        self.blocks[block].params.push(value);
        value
    }

    /// A new instruction, which the caller puts into a block.
    pub fn add_inst(&mut self, op: Op, args: Values, result_count: usize, origin: Origin) -> Inst {
        let inst = self.insts.next_idx();
        let results = self.add_results(inst, result_count);
        self.insts.push(InstData {
            op,
            args,
            results,
            origin,
        })
    }

    /// New values for an instruction to yield.
    pub fn add_results(&mut self, inst: Inst, count: usize) -> Results {
        let first = self.values.len();
        self.values.resize(first + count, ValueDef::Result(inst));
        Results {
            first: first as u32,
            count: count as u32,
        }
    }

    pub fn constant(&mut self, word: U256) -> Value {
        let index = self.constants.len() as u32;
        *self
            .constants
            .entry(word)
            .or_insert_with(|| self.values.push(ValueDef::Constant(index)))
    }

    #[inline]
    pub fn as_constant(&self, value: Value) -> Option<&U256> {
        match self.values[value] {
            ValueDef::Constant(index) => self
                .constants
                .get_index(index as usize)
                .map(|entry| entry.0),
            _ => None,
        }
    }

    #[inline]
    pub fn is_constant(&self, value: Value) -> bool {
        matches!(self.values[value], ValueDef::Constant(_))
    }

    /// The instruction that yields a value.
    #[inline]
    pub fn definition(&self, value: Value) -> Option<&InstData> {
        match self.values[value] {
            ValueDef::Result(inst) => Some(&self.insts[inst]),
            _ => None,
        }
    }

    /// The instructions of a block, in order.
    pub fn block_insts(
        &self,
        block: Block,
    ) -> impl DoubleEndedIterator<Item = &InstData> + ExactSizeIterator {
        self.blocks[block]
            .insts
            .iter()
            .map(|&inst| &self.insts[inst])
    }

    /// The instructions of all blocks.
    pub fn placed_insts(&self) -> impl Iterator<Item = &InstData> {
        self.blocks
            .indices()
            .flat_map(|block| self.block_insts(block))
    }

    /// The target of each call, in block order.
    pub fn callees(&self) -> impl Iterator<Item = FuncId> {
        self.placed_insts().filter_map(|inst| {
            if let Op::Call(callee) = inst.op {
                Some(callee)
            } else {
                None
            }
        })
    }

    /// Replaces the operation of each instruction in a block, as when renumbering what it refers to.
    pub fn map_ops(&mut self, mut map: impl FnMut(Op) -> Op) {
        for &inst in self.blocks.iter().flat_map(|block| &block.insts) {
            self.insts[inst].op = map(self.insts[inst].op);
        }
    }

    /// Whether two functions have the same tables, apart from names and spans.
    pub fn has_same_code(&self, other: &Function) -> bool {
        let same_inst = |a: &InstData, b: &InstData| a.op == b.op && a.args == b.args;
        let same_block = |a: &BlockData, b: &BlockData| {
            a.params == b.params && a.insts == b.insts && a.terminator == b.terminator
        };
        self.values == other.values
            && self.attributes.is_entry_point == other.attributes.is_entry_point
            && self.result_count == other.result_count
            && self.constants.keys().eq(other.constants.keys())
            && self.insts.len() == other.insts.len()
            && self
                .insts
                .iter()
                .zip(&other.insts)
                .all(|(a, b)| same_inst(a, b))
            && self.blocks.len() == other.blocks.len()
            && self
                .blocks
                .iter()
                .zip(&other.blocks)
                .all(|(a, b)| same_block(a, b))
    }

    /// Whether `MSIZE` may see an access to memory that has no other effect.
    pub fn is_measured(&self) -> bool {
        self.attributes.memory == MemoryModel::Measured
    }

    /// Whether a word is among the function's constants. It may have no use any more.
    pub fn has_constant(&self, word: U256) -> bool {
        self.constants.contains_key(&word)
    }

    /// Whether a block ends in a branch whose two ways coverage tools count, and which must therefore stay as it is.
    pub fn ends_in_decision(&self, block: Block) -> bool {
        let data = &self.blocks[block];
        let is_marked = |last: &InstData| last.op == Op::Mark && last.origin == data.origin;
        matches!(data.terminator, Terminator::Branch { .. })
            && self.block_insts(block).next_back().is_some_and(is_marked)
    }

    pub fn can_return(&self) -> bool {
        self.blocks
            .iter()
            .any(|block| matches!(block.terminator, Terminator::Return(_)))
    }
}
