//! Tail duplication: gives an edge into a join its own copy of that block, if what is known on the
//! edge would simplify the copy. Users know the pass as `duplicate-tails`.
//!
//! At a join, `simplify` keeps only what holds on all the edges. So it loses a constant that one of
//! them passes, and the outcome of a branch that only one of them comes from. This pass simulates
//! the block with the knowledge of each edge, and prices the copy by the code that would remain. It
//! folds nothing itself, so a wrong estimate can only cost gas or bytes.
//!
//! ```text
//! before                            after duplication and `simplify`
//!   branch c, other, join(0)          branch c, other, done(x)
//! other:                            other:
//!   fee = sload 0                     fee = sload 0
//!   jump join(fee)                    sum = checked_add x, fee
//! join(y):                            jump done(sum)
//!   sum = checked_add x, y
//!   jump done(sum)
//! ```
//!
//! A block that ends the function gains from a copy even if nothing folds, since the stack is then
//! not put in order for the join.
//!
//! Neither the header of a loop nor a block that leads straight to one is copied, so each loop keeps
//! its one entry and its back edges.
//!
//! Needs: no unreachable block holds code, and objects have been placed.

use std::cell::LazyCell;

use ferrosol_ir::tuning::passes::tail_duplication as tuning;
use ferrosol_ir::{
    Arithmetic, Block, Cfg, Dominators, Edge, Function, InstData, Op, Opcode, Terminator, U256,
    Value,
};
use rustc_hash::FxHashMap;

use super::edit::split_edge;
use super::loops::peel;
use crate::analysis::{LatticeValue, size};
use crate::body::{AnalyzedBody, PassContext};

/// Copies the joins of a function for the edges on which that pays.
pub(crate) fn run(body: &mut AnalyzedBody, context: &PassContext) {
    if body.function.blocks.len() == 1 {
        return;
    }
    let function = &mut body.function;
    for (mut source, join) in select_edges(function, context) {
        if !matches!(function.blocks[source].terminator, Terminator::Jump(_)) {
            source = split_edge(function, source, join);
        }
        peel(function, source, &[join], 1, join);
        body.is_stale = true;
    }
}

/// The source and the target of each edge that gets a copy. Later joins come first, so a block is
/// copied only once its own edges have their final targets.
fn select_edges(function: &Function, context: &PassContext) -> Vec<(Block, Block)> {
    let cfg = &Cfg::new(function);
    let graph = LazyCell::new(|| Graph {
        cfg,
        dominators: Dominators::new(cfg),
    });
    let frequencies = LazyCell::new(|| context.block_frequencies(function));
    let mut selected = Vec::new();
    for &join in cfg.reverse_postorder.iter().rev() {
        if !can_duplicate(function, cfg, join) {
            continue;
        }
        let sources = cfg.predecessors(join);
        let is_profitable = |&source: &Block| {
            let Some(copy) = Simulation::estimate(function, &graph, source, join) else {
                return false;
            };
            let edge_count = function.blocks[source].terminator.edges().len();
            let share = frequencies[source] / edge_count as f32;
            let frequency = function.frequency * share.min(frequencies[join]);
            context.model.price(copy.bytes, -copy.saved_gas, frequency) < 0.0
        };
        // If all the other edges get copies, the last has the original to itself.
        let profitable = sources.iter().copied().filter(is_profitable);
        let copied = profitable.take(sources.len() - 1);
        selected.extend(copied.map(|source| (source, join)));
    }
    selected.truncate(tuning::MAX_COPIES);
    selected
}

fn can_duplicate(function: &Function, cfg: &Cfg, block: Block) -> bool {
    let data = &function.blocks[block];
    let mut successors = data.terminator.edges().iter().map(|edge| edge.target);
    cfg.predecessors(block).len() > 1
        && data.insts.len() <= tuning::MAX_INSTS
        && !cfg.is_loop_header(block)
        && !successors.any(|successor| cfg.is_loop_header(successor))
        && function.block_insts(block).all(|inst| can_copy(inst.op))
}

/// Whether the operation may appear twice, and its result may become a block parameter.
fn can_copy(op: Op) -> bool {
    matches!(
        op,
        Op::Evm(_)
            | Op::Call(_)
            | Op::Guard(_)
            | Op::Fail(_)
            | Op::Checked(..)
            | Op::Alloc
            | Op::FreePointer
            | Op::AssumeRange(_)
            | Op::MappingSlot
            | Op::DataSlot
            | Op::HeapStart(_)
            | Op::LoadImmutable(_)
    )
}

/// The control-flow graph and its dominator tree.
struct Graph<'c> {
    cfg: &'c Cfg,
    dominators: Dominators,
}

/// What a copy of a block is expected to be like after simplification.
#[derive(Default)]
struct CopyEstimate {
    bytes: f32,
    /// The gas of the instructions that fold, and of the jump that an ending no longer needs.
    saved_gas: f32,
}

/// A walk through one block with the knowledge of one edge into it.
struct Simulation<'f> {
    function: &'f Function,
    /// The facts that the edge adds to what the definitions of the values say.
    facts: FxHashMap<Value, LatticeValue>,
}

impl Simulation<'_> {
    /// Estimates the copy of `join` for the edge from `source`. Returns `None` if it gains too
    /// little for its size, or if there are several such edges.
    fn estimate(
        function: &Function,
        graph: &Graph,
        source: Block,
        join: Block,
    ) -> Option<CopyEstimate> {
        let mut edges = function.blocks[source].terminator.edges().iter();
        let edge = edges.find(|edge| edge.target == join)?;
        if edges.any(|edge| edge.target == join) {
            return None;
        }
        let mut simulation = Simulation {
            function,
            facts: FxHashMap::default(),
        };
        simulation.assume_earlier_branches(graph, source);
        simulation.assume_edge(source, join);
        simulation.bind_parameters(edge);

        let copy = simulation.walk(join);
        let is_worthwhile =
            copy.saved_gas > 0.0 && copy.bytes <= tuning::MAX_BYTES_PER_GAS * copy.saved_gas;
        is_worthwhile.then_some(copy)
    }

    /// Records the outcomes of the nearest branches that every path to the end of `block` has taken.
    fn assume_earlier_branches(&mut self, graph: &Graph, mut block: Block) {
        for _ in 0..tuning::MAX_DOMINATORS {
            if let &[only] = graph.cfg.predecessors(block) {
                self.assume_edge(only, block);
            }
            block = graph.dominators.immediate_dominator(block);
        }
    }

    /// Records what the only edge from `source` to `target` says about the condition of a branch.
    fn assume_edge(&mut self, source: Block, target: Block) {
        if let Terminator::Branch { condition, edges } = &self.function.blocks[source].terminator {
            let fact = if edges[0].target == target {
                LatticeValue::at_least(U256::ONE)
            } else {
                LatticeValue::constant(U256::ZERO)
            };
            self.facts.insert(*condition, fact);
        }
    }

    fn bind_parameters(&mut self, edge: &Edge) {
        let parameters = &self.function.blocks[edge.target].params;
        for (&parameter, &argument) in parameters.iter().zip(&edge.args) {
            if self.function.is_constant(argument) || self.facts.contains_key(&argument) {
                self.facts.insert(parameter, self.fact_of(argument));
            }
        }
    }

    fn fact_of(&self, value: Value) -> LatticeValue {
        match self.facts.get(&value) {
            Some(&fact) => fact,
            None => LatticeValue::of_definition(self.function, value),
        }
    }

    fn walk(&mut self, block: Block) -> CopyEstimate {
        let mut copy = CopyEstimate::default();
        for inst in self.function.block_insts(block) {
            if self.folds(inst) {
                copy.saved_gas += size::inst_gas(inst);
            } else {
                copy.bytes += size::inst_bytes(self.function, inst);
            }
        }
        let terminator = &self.function.blocks[block].terminator;
        let is_decided = match *terminator {
            Terminator::Branch { condition, .. } => self.fact_of(condition).truth().is_some(),
            Terminator::Switch { value, .. } => self.fact_of(value).as_constant().is_some(),
            _ => false,
        };
        if is_decided {
            copy.saved_gas += size::BRANCH_GAS;
        } else {
            copy.bytes += size::terminator_bytes(self.function, terminator);
        }
        if terminator.edges().is_empty() {
            copy.saved_gas += tuning::EXIT_GAS;
        }
        copy
    }

    /// Whether the edge makes an instruction disappear. Records the fact about its result.
    fn folds(&mut self, inst: &InstData) -> bool {
        if !inst.args.iter().any(|arg| self.facts.contains_key(arg)) {
            return false;
        }
        let [a, b] = [0, 1].map(|index| match inst.args.get(index) {
            Some(&arg) => self.fact_of(arg),
            None => LatticeValue::ANY,
        });
        let result = LatticeValue::of_result(inst.op, &a, &b);
        if inst.results.len() == 1 && result.is_informative() {
            self.facts.insert(inst.result(), result);
        }

        let is_zero = |fact: LatticeValue| fact.truth() == Some(false);
        let has_neutral_operand = match inst.op {
            Op::Guard(_) => return a.truth().is_some(),
            Op::Evm(Opcode::Add | Opcode::Or | Opcode::Xor) | Op::Checked(Arithmetic::Add, _) => {
                is_zero(a) || is_zero(b)
            }
            Op::Evm(Opcode::Sub) | Op::Checked(Arithmetic::Sub, _) => is_zero(b),
            _ => false,
        };
        has_neutral_operand || result.as_constant().is_some()
    }
}
