//! A function: its blocks, instructions and values, each in a table that is indexed by a dense id.
//!
//! The tables only grow. An instruction runs only if a block lists it, and a block runs only if the
//! entry reaches it. Constants belong to no block, and equal constants are one value.

use std::iter::zip;
use std::sync::Arc;

use ferrosol_source::Span;
use ferrosol_target::U256;
use indexmap::IndexMap;
use oxc_index::IndexVec;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::{Attributes, Block, FuncId, Inst, MemoryModel, Op, ProfileCounts, Site, Value};

/// A short list of values, such as the operands of an instruction.
pub type Values = SmallVec<[Value; 4]>;

/// A function in SSA form.
#[derive(Clone, Debug)]
pub struct Function {
    /// A name for people to read. It need not be unique.
    pub name: Arc<str>,
    /// The declaration that the function comes from.
    pub span: Span,
    /// The number of values that each `return` gives.
    pub result_count: usize,
    /// What the optimizer and the back end may assume, and what they must respect.
    pub attributes: Attributes,
    /// How often the function is expected to run in one call of the contract.
    pub frequency: f32,
    /// The profile of the object that the function is being compiled for, if there is one.
    pub counts: Option<Arc<ProfileCounts>>,
    /// The entry comes first. Its parameters are the function's, and no edge leads to it.
    pub blocks: IndexVec<Block, BlockData>,
    /// Every instruction that has been made, including those that no block lists any more.
    pub insts: IndexVec<Inst, InstData>,
    /// Where each value is defined.
    pub values: IndexVec<Value, ValueDef>,
    /// The calls and modifiers that have been inlined into the function.
    pub sites: IndexVec<Site, SiteData>,
    /// The value of each constant, in the order in which they were first asked for.
    pub(crate) constants: IndexMap<U256, Value, FxBuildHasher>,
}

/// Where a value is defined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ValueDef {
    /// It is the function's constant at this index.
    Constant(u32),
    /// It is a parameter of this block. Block parameters take the place of phi nodes.
    Parameter(Block),
    /// It is a result of this instruction.
    Result(Inst),
}

/// The source text that an instruction stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    /// The text itself, or [`Span::NONE`] for code that stands for no single place.
    pub span: Span,
    /// The chain of inlined calls through which the code came into this function.
    pub site: Site,
}

/// One call or modifier invocation that has been inlined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SiteData {
    /// The call or invocation that the code has replaced. Its site is the next link of the chain.
    pub call: Origin,
    /// The declaration that the code came from.
    pub callee: Span,
    /// How deep the code is nested in modifiers, for source maps.
    pub modifier_depth: u16,
}

/// An instruction: an operation with its operands and results.
#[derive(Clone, Debug)]
pub struct InstData {
    /// What it does.
    pub op: Op,
    /// Its operands, with the one for the top of the stack first.
    pub args: Values,
    /// The values that it defines.
    pub results: Results,
    /// The source text that it stands for.
    pub origin: Origin,
}

/// The results of an instruction, which are consecutive values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Results {
    first: u32,
    count: u32,
}

/// A basic block.
#[derive(Clone, Debug)]
pub struct BlockData {
    /// The values that each incoming edge must pass.
    pub params: Values,
    /// The instructions, in the order in which they run.
    pub insts: Vec<Inst>,
    /// Where control goes after the last instruction.
    pub terminator: Terminator,
    /// The source text that the terminator stands for.
    pub origin: Origin,
}

/// An edge of the control-flow graph.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    /// The block that runs next.
    pub target: Block,
    /// One value for each parameter of the target.
    pub args: Values,
}

/// The end of a block.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Terminator {
    /// Always takes its edge.
    Jump(Edge),
    /// Chooses between two edges.
    Branch {
        /// Any word. Only zero is false.
        condition: Value,
        /// The edge for a true condition, and then the edge for a false one.
        edges: [Edge; 2],
    },
    /// Compares a value with several constants.
    Switch {
        /// The word that selects an edge.
        value: Value,
        /// The constants, which must be distinct.
        cases: Vec<U256>,
        /// One edge for each case, and then the default.
        edges: Vec<Edge>,
    },
    /// Returns these results to the caller. In an object's entry function, it ends the call like
    /// `STOP`.
    Return(Values),
    /// Follows an instruction that halts, or a call that never returns.
    #[default]
    Unreachable,
}

impl Origin {
    /// The origin of code that stands for no source text.
    pub const NONE: Origin = Origin {
        span: Span::NONE,
        site: Site::ROOT,
    };
}

impl Results {
    /// The number of results.
    pub fn len(self) -> usize {
        self.count as usize
    }

    /// Whether the instruction defines no value.
    pub fn is_empty(self) -> bool {
        self.count == 0
    }

    /// The result at `index`, which must exist.
    pub fn get(self, index: usize) -> Value {
        debug_assert!(index < self.len());
        Value::from_raw(self.first + index as u32)
    }

    /// The results, from the first.
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + Clone {
        (self.first..self.first + self.count).map(Value::from_raw)
    }
}

impl InstData {
    /// The first result, which must exist.
    pub fn result(&self) -> Value {
        self.results.get(0)
    }
}

impl Edge {
    /// An edge that passes a copy of `args`.
    pub fn new(target: Block, args: &[Value]) -> Edge {
        Edge {
            target,
            args: Values::from_slice(args),
        }
    }
}

impl Terminator {
    /// The outgoing edges. Several may have the same target.
    pub fn edges(&self) -> &[Edge] {
        match self {
            Terminator::Jump(edge) => std::slice::from_ref(edge),
            Terminator::Branch { edges, .. } => edges,
            Terminator::Switch { edges, .. } => edges,
            Terminator::Return(_) | Terminator::Unreachable => &[],
        }
    }

    /// The outgoing edges, to redirect them or to change their arguments.
    pub fn edges_mut(&mut self) -> &mut [Edge] {
        self.parts_mut().1
    }

    /// The edge that is taken if the operand is `word`. A jump, which has no operand, ignores it.
    pub fn edge_for(&self, word: U256) -> Option<&Edge> {
        match self {
            Terminator::Jump(edge) => Some(edge),
            Terminator::Branch {
                edges: [if_true, if_false],
                ..
            } => Some(if word.is_zero() { if_false } else { if_true }),
            Terminator::Switch { cases, edges, .. } => {
                let index = cases.iter().position(|&case| case == word);
                Some(&edges[index.unwrap_or(cases.len())])
            }
            Terminator::Return(_) | Terminator::Unreachable => None,
        }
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

    /// The values that the terminator itself consumes, to replace them.
    pub fn operands_mut(&mut self) -> &mut [Value] {
        self.parts_mut().0
    }

    /// The operands, and then the arguments of all edges.
    pub fn uses(&self) -> impl Iterator<Item = Value> {
        let edge_arguments = self.edges().iter().flat_map(|edge| &edge.args);
        self.operands().iter().chain(edge_arguments).copied()
    }

    /// Replaces each operand and each argument of an edge.
    pub fn map_uses(&mut self, mut map: impl FnMut(Value) -> Value) {
        let (operands, edges) = self.parts_mut();
        for value in operands.iter_mut() {
            *value = map(*value);
        }
        for value in edges.iter_mut().flat_map(|edge| &mut edge.args) {
            *value = map(*value);
        }
    }

    /// The operands and the edges, borrowed together.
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
    /// A function whose only block is an empty entry.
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

    /// The function's parameters, which are those of its entry block.
    pub fn parameters(&self) -> &[Value] {
        &self.blocks[Block::ENTRY].params
    }

    /// Adds an empty block whose terminator is [`Terminator::Unreachable`].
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

    /// Appends a parameter to a block. The caller must add an argument to each edge into it.
    pub fn add_parameter(&mut self, block: Block) -> Value {
        let value = self.values.push(ValueDef::Parameter(block));
        self.blocks[block].params.push(value);
        value
    }

    /// Makes an instruction, which the caller then puts into a block.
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

    /// Makes new values for an instruction to define. The caller stores them in it.
    pub fn add_results(&mut self, inst: Inst, count: usize) -> Results {
        let first = self.values.len();
        self.values.resize(first + count, ValueDef::Result(inst));
        Results {
            first: first as u32,
            count: count as u32,
        }
    }

    /// The value for a constant, which is made if the function does not have it yet.
    pub fn constant(&mut self, word: U256) -> Value {
        let index = self.constants.len() as u32;
        *self
            .constants
            .entry(word)
            .or_insert_with(|| self.values.push(ValueDef::Constant(index)))
    }

    /// The word of a value that is a constant.
    #[inline]
    pub fn as_constant(&self, value: Value) -> Option<&U256> {
        match self.values[value] {
            ValueDef::Constant(index) => {
                let (word, _) = self.constants.get_index(index as usize)?;
                Some(word)
            }
            _ => None,
        }
    }

    /// Whether a value is a constant, and so available in every block.
    #[inline]
    pub fn is_constant(&self, value: Value) -> bool {
        matches!(self.values[value], ValueDef::Constant(_))
    }

    /// The instruction that defines a value. A constant or a parameter has none.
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

    /// The values that a block defines: its parameters, and then the results of its instructions.
    pub(crate) fn block_definitions(&self, block: Block) -> impl Iterator<Item = Value> {
        let results = self.block_insts(block).flat_map(|inst| inst.results.iter());
        self.blocks[block].params.iter().copied().chain(results)
    }

    /// The instructions that some block lists, whether or not that block is reachable.
    pub fn placed_insts(&self) -> impl Iterator<Item = &InstData> {
        self.blocks
            .indices()
            .flat_map(|block| self.block_insts(block))
    }

    /// The target of each call, in block order.
    pub fn callees(&self) -> impl Iterator<Item = FuncId> {
        self.placed_insts().filter_map(|inst| match inst.op {
            Op::Call(callee) => Some(callee),
            _ => None,
        })
    }

    /// Replaces the operation of each instruction that a block lists, for example to renumber
    /// callees.
    pub fn map_ops(&mut self, mut map: impl FnMut(Op) -> Op) {
        for &inst in self.blocks.iter().flat_map(|block| &block.insts) {
            self.insts[inst].op = map(self.insts[inst].op);
        }
    }

    /// Whether two functions have identical tables, apart from names and spans.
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
            && zip(&self.insts, &other.insts).all(|(a, b)| same_inst(a, b))
            && self.blocks.len() == other.blocks.len()
            && zip(&self.blocks, &other.blocks).all(|(a, b)| same_block(a, b))
    }

    /// Whether `MSIZE` may observe an access to memory that has no other effect.
    pub fn is_measured(&self) -> bool {
        self.attributes.memory == MemoryModel::Measured
    }

    /// Whether a word is among the function's constants. It may no longer have a use.
    pub fn has_constant(&self, word: U256) -> bool {
        self.constants.contains_key(&word)
    }

    /// Whether a block ends in a branch whose two edges coverage tools count, and which must
    /// therefore stay as it is.
    pub fn ends_in_decision(&self, block: Block) -> bool {
        let data = &self.blocks[block];
        let is_marked = |last: &InstData| last.op == Op::Mark && last.origin == data.origin;
        matches!(data.terminator, Terminator::Branch { .. })
            && self.block_insts(block).next_back().is_some_and(is_marked)
    }

    /// Whether any block, reachable or not, ends in a `return`.
    pub fn can_return(&self) -> bool {
        self.blocks
            .iter()
            .any(|block| matches!(block.terminator, Terminator::Return(_)))
    }
}
