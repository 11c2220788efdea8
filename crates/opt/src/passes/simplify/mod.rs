//! Constant folding, rewrite rules, global value numbering, load forwarding, and the removal of
//! checks and branches whose outcome is known. Users know the pass as `simplify`.
//!
//! These transformations share one forward walk because each one feeds the others: a forwarded load
//! may be a constant, which decides a branch, which makes a block parameter a constant.
//!
//! # Algorithm
//!
//! The walk is dominator-based value numbering (Briggs, Cooper and Simpson, "Value Numbering",
//! 1997), extended with an abstract value for each SSA value: a range and known bits. It visits the
//! dominator tree in preorder, with siblings in reverse postorder. So it reaches a block after all
//! of the block's predecessors, except for those on back edges. Each block is visited once and
//! rebuilt: every instruction is kept, rewritten, or replaced by a value that exists already.
//!
//! The walk carries three kinds of knowledge:
//!
//! - Facts about values. What a guard or a branch proves holds in the blocks that it dominates, and
//!   is undone when the walk leaves them.
//! - Value numbers. An earlier computation is reused only if its block dominates the current one.
//! - The contents of memory and storage ([`available`]). They flow along edges and are intersected
//!   where edges meet. A loop header forgets whatever the loop may overwrite ([`blocks`]).
//!
//! # Example
//!
//! ```text
//! before                        after
//!   x = and 255, a                x = and 255, a
//!   sstore 0, x                   sstore 0, x
//!   y = sload 0                   z = add 1, x
//!   z = checked_add.u256 y, 1     ret z
//!   large = gt z, 256
//!   guard.panic01 large
//!   ret z
//! ```
//!
//! The load is forwarded, so `y` is `x`, which is at most 255. The addition cannot overflow, and
//! `z` is at most 256, so the guard cannot fail.
//!
//! Needs: no unreachable block holds code.
//!
//! Ensures: the facts in [`AnalyzedBody`] describe the new code. Blocks that have become
//! unreachable are left for `simplify_cfg` to remove, and unused instructions for dead code
//! elimination.

mod accesses;
mod available;
mod blocks;
mod values;

use ferrosol_ir::{
    Block, Cfg, Dominators, Failure, FuncId, Function, Inst, Op, Opcode, Origin, Terminator, Value,
    Values,
};
use oxc_index::{IndexVec, index_vec};
use rustc_hash::{FxBuildHasher, FxHashMap};

pub(super) use self::available::AvailableLoads;
use self::blocks::BlockInput;
use super::edit::result_count;
use crate::analysis::environment::{EnvironmentCheckpoint, ValueEnvironment};
use crate::analysis::{LatticeValue, Replacements, evaluate, use_counts};
use crate::body::{AnalyzedBody, CallFacts, PassContext, SMALL_VALUE_BITS};
use crate::names;

/// Simplifies a function, and records in `body` what the walk has learned about it.
pub(crate) fn run(body: &mut AnalyzedBody, context: &PassContext) {
    let cfg = Cfg::new(&body.function);
    let dominators = Dominators::new(&cfg);
    let mut simplifier = Simplifier::new(&mut body.function, context, &cfg, &dominators);
    let after_entry = simplifier.walk(&body.parameters);

    // Later passes do not know where a fact holds, so they get only those that hold from the end
    // of the entry block on.
    let mut known = simplifier.known;
    known.roll_back(after_entry);
    body.heap_pointers = known.values_with(|fact| fact.is_heap_pointer);
    body.small_values = known.values_with(|fact| fact.max.bit_len() <= SMALL_VALUE_BITS);
    body.calls = Some(simplifier.calls);
    body.results = simplifier.results.unwrap_or_default();
    body.is_stale = false;
}

/// The state of the walk over one function.
struct Simplifier<'a> {
    function: &'a mut Function,
    context: &'a PassContext<'a>,
    /// The graph as it was before the walk, which only ever removes edges.
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    /// For each loop header, the instructions of its loop that may change the result of a load.
    loop_writes: FxHashMap<Block, Vec<Inst>>,
    /// What the edges taken so far bring to each block. `None` if no edge to it has been taken.
    block_inputs: IndexVec<Block, Option<BlockInput>>,
    /// An estimate of the number of uses of each value. It only affects which rules apply.
    uses: IndexVec<Value, u32>,
    replacements: Replacements,
    /// The value numbering table: the latest instruction that makes each computation.
    computations: FxHashMap<Computation, ComputedAt>,
    /// The facts that hold at the current point.
    known: ValueEnvironment,
    /// The contents of memory and storage at the current point.
    available: AvailableLoads,

    /// The block that is being rebuilt.
    block: Block,
    /// The origin that new instructions get.
    origin: Origin,
    /// The instructions of the rebuilt block so far.
    emitted: Vec<Inst>,
    /// Whether one of those instructions never lets control continue.
    has_halted: bool,
    /// How many rule applications are in progress, one within another.
    rewrite_depth: u32,

    /// The facts about the arguments of each call that stays.
    calls: Vec<CallFacts>,
    /// The facts about the function's results, joined over the returns seen so far.
    results: Option<Vec<LatticeValue>>,
}

/// An operation with its operands in a canonical order: the key of value numbering.
#[derive(PartialEq, Eq, Hash)]
struct Computation {
    op: Op,
    args: Values,
}

impl Computation {
    fn new(op: Op, args: &[Value]) -> Computation {
        let mut args = Values::from_slice(args);
        if is_commutative(op) && args[0] > args[1] {
            args.swap(0, 1);
        }
        Computation { op, args }
    }
}

/// Where a computation is made.
struct ComputedAt {
    inst: Inst,
    block: Block,
}

impl<'a> Simplifier<'a> {
    fn new(
        function: &'a mut Function,
        context: &'a PassContext<'a>,
        cfg: &'a Cfg,
        dominators: &'a Dominators,
    ) -> Simplifier<'a> {
        let expected_computations = function.insts.len() / 2;
        Simplifier {
            context,
            cfg,
            dominators,
            loop_writes: blocks::collect_loop_writes(function, cfg, context),
            block_inputs: index_vec![None; function.blocks.len()],
            uses: use_counts(function),
            replacements: Replacements::default(),
            computations: FxHashMap::with_capacity_and_hasher(expected_computations, FxBuildHasher),
            known: ValueEnvironment::new(function),
            available: AvailableLoads::default(),
            block: Block::ENTRY,
            origin: Origin::NONE,
            emitted: Vec::new(),
            has_halted: false,
            rewrite_depth: 0,
            calls: Vec::new(),
            results: None,
            function,
        }
    }

    /// Visits every block, and returns the state of the facts at the end of the entry block.
    fn walk(&mut self, parameter_facts: &[LatticeValue]) -> EnvironmentCheckpoint {
        for (&parameter, fact) in self.function.parameters().iter().zip(parameter_facts) {
            self.known.define(parameter, *fact);
        }
        self.visit_block();
        let after_entry = self.known.checkpoint();

        // The path down the dominator tree, with the state of the facts before each block on it.
        let mut ancestors: Vec<(Block, EnvironmentCheckpoint)> = Vec::new();
        for block in self.dominators.preorder(self.cfg).into_iter().skip(1) {
            while let Some(&(ancestor, mark)) = ancestors.last()
                && !self.dominators.dominates(ancestor, block)
            {
                ancestors.pop();
                self.known.roll_back(mark);
            }

            let Some(input) = self.block_inputs[block].take() else {
                // Every edge to this block has been folded away.
                let data = &mut self.function.blocks[block];
                data.insts = Vec::new();
                data.terminator = Terminator::Unreachable;
                continue;
            };
            ancestors.push((block, self.known.checkpoint()));
            self.enter_block(block, input);
            self.visit_block();
        }
        after_entry
    }

    /// Rebuilds the current block.
    fn visit_block(&mut self) {
        self.has_halted = false;
        for inst in std::mem::take(&mut self.function.blocks[self.block].insts) {
            self.visit_inst(inst);
            if self.has_halted {
                self.function.blocks[self.block].terminator = Terminator::Unreachable;
                break;
            }
        }
        self.visit_terminator();
        self.function.blocks[self.block].insts = self.emitted.drain(..).collect();
    }

    fn visit_inst(&mut self, inst: Inst) {
        // The operands are copied and not taken. An instruction that is replaced must stay intact,
        // because the look-ahead into a loop still refers to it.
        let data = &self.function.insts[inst];
        let op = data.op;
        let has_one_result = data.results.len() == 1;
        let mut args = Values::from_slice(&data.args);
        self.origin = data.origin;
        for arg in &mut args {
            *arg = self.resolve(*arg);
        }

        match op {
            Op::Guard(failure) => self.visit_guard(failure, args[0], inst),
            Op::Call(callee) => self.visit_call(callee, args, inst),
            Op::Evm(Opcode::MStore) => self.store_to_memory(args, Some(inst)),
            Op::Evm(Opcode::SStore | Opcode::TStore) => self.store_to_slot(op, args, inst),
            Op::Evm(Opcode::Revert) if self.fact_of(args[1]).max.is_zero() => {
                self.emit(Op::Fail(Failure::Bare), Values::new(), Some(inst));
            }
            _ if has_one_result => {
                let value = self.simplify_operation(op, args, Some(inst));
                self.replace(self.function.insts[inst].result(), value);
            }
            _ if self.is_empty_copy(op, &args) => {}
            _ => {
                self.emit(op, args, Some(inst));
            }
        }
    }

    fn visit_guard(&mut self, failure: Failure, condition: Value, inst: Inst) {
        let condition = self.simplify_condition(condition);
        match self.known.truth(self.function, condition) {
            Some(false) => {}
            Some(true) => {
                self.emit(Op::Fail(failure), Values::new(), Some(inst));
            }
            None => {
                self.emit(
                    Op::Guard(failure),
                    Values::from_slice(&[condition]),
                    Some(inst),
                );
                self.known.assume(self.function, condition, false);
            }
        }
    }

    fn visit_call(&mut self, callee: FuncId, args: Values, inst: Inst) {
        let op = Op::Call(callee);
        let summary = &self.context.summaries[callee];
        let results = self.function.insts[inst].results;

        if let Some(words) = self.evaluate_call(callee, &args) {
            for (result, word) in results.iter().zip(words) {
                let constant = self.function.constant(word);
                self.replace(result, constant);
            }
            return;
        }

        // Such a call is numbered like a pure operation. An earlier one with the same arguments has
        // returned, so this one would too.
        if summary.is_repeatable {
            if let Some(earlier) = self.find_computation(op, &args) {
                let earlier_results = self.function.insts[earlier].results;
                for (result, earlier_result) in results.iter().zip(earlier_results.iter()) {
                    self.replace(result, earlier_result);
                }
                return;
            }
            self.record_computation(op, &args, inst);
        }

        let arguments = args.iter().map(|&arg| self.fact_of(arg)).collect();
        self.calls.push(CallFacts { callee, arguments });
        self.emit(op, args, Some(inst));
        for (result, fact) in results.iter().zip(&summary.results) {
            self.known.define(result, *fact);
        }
        self.has_halted = !summary.can_return;
    }

    /// Runs a call at compile time, if its arguments are constants and it has no effect on them.
    fn evaluate_call(&self, callee: FuncId, args: &[Value]) -> Option<evaluate::ConstantList> {
        let prepared = self.context.summaries[callee].prepared?;
        if !self.context.settings.passes.includes(names::SPECIALIZE) {
            return None;
        }
        evaluate::fold_call(self.context.prepared, prepared, self.as_constants(args)?)
    }

    /// What is known of a value at the current point.
    fn fact_of(&self, value: Value) -> LatticeValue {
        self.known.lookup(self.function, value)
    }

    /// The value to use in place of an operand at the current point: its replacement, or a constant
    /// if the facts leave only one possibility.
    fn resolve(&mut self, value: Value) -> Value {
        let value = self.replacements.resolve(value);
        match self.known.implied_constant(value) {
            Some(word) => self.function.constant(word),
            None => value,
        }
    }

    /// Makes all later uses of `old` use `new`.
    fn replace(&mut self, old: Value, new: Value) {
        if old == new {
            return;
        }
        self.replacements.insert(old, new);
        let moved_uses = self.use_count(old);
        self.uses.resize(self.uses.len().max(new.index() + 1), 0);
        self.uses[new] += moved_uses;
    }

    fn use_count(&self, value: Value) -> u32 {
        self.uses.get(value).copied().unwrap_or(0)
    }

    /// Appends an instruction to the block and forgets what it may overwrite. It reuses `original`
    /// if that is given, so that the instruction keeps its id and its results.
    fn emit(&mut self, op: Op, args: Values, original: Option<Inst>) -> Inst {
        let is_heap_pointer = |value| self.known.is_heap_pointer(value);
        self.available
            .invalidate(self.function, self.context, op, &args, is_heap_pointer);
        self.forget_computations_if_recursive(op);
        self.has_halted |= op.halts();

        let inst = match original {
            Some(inst) => {
                let data = &mut self.function.insts[inst];
                data.op = op;
                data.args = args;
                inst
            }
            None => self
                .function
                .add_inst(op, args, result_count(op), self.origin),
        };
        self.emitted.push(inst);
        inst
    }

    /// The instruction that has made the same computation on every path to the current point.
    fn find_computation(&self, op: Op, args: &[Value]) -> Option<Inst> {
        let earlier = self.computations.get(&Computation::new(op, args))?;
        self.dominators
            .dominates(earlier.block, self.block)
            .then_some(earlier.inst)
    }

    fn record_computation(&mut self, op: Op, args: &[Value], inst: Inst) {
        let location = ComputedAt {
            inst,
            block: self.block,
        };
        self.computations
            .insert(Computation::new(op, args), location);
    }

    /// Prevents reuse across a recursive call, where a live value takes a word of the stack at
    /// every level of the recursion.
    fn forget_computations_if_recursive(&mut self, op: Op) {
        if self.context.may_recurse(op) {
            self.computations.clear();
        }
    }
}

fn is_commutative(op: Op) -> bool {
    let opcode = match op {
        Op::Evm(opcode) => opcode,
        Op::Checked(arithmetic, _) => arithmetic.opcode(),
        _ => return false,
    };
    opcode.commuted() == Some(opcode)
}
