//! The environment of a walk down the dominator tree: what is known about each value at the current
//! point, and which values are known to be less than others.
//!
//! What a branch or a check proves holds only in the blocks that it dominates. So each such change
//! goes into an undo log, and the walk rolls the log back when it leaves those blocks.

use std::collections::hash_map::Entry;

use ferrosol_ir::tuning::analysis::{MAX_BOUND_STEPS, MAX_CONDITION_DEPTH};
use ferrosol_ir::{
    Arithmetic, Block, Cfg, Dominators, Function, Inst, IntType, Op, Opcode, Terminator, U256,
    Value,
};
use ferrosol_target::word::low_mask;
use fixedbitset::FixedBitSet;
use oxc_index::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use crate::lattice::LatticeValue;

/// The entry of a value that the walk has not reached. Nothing is known about such a value.
const UNVISITED: u32 = 0;

/// A scoped map from values to lattice values, with the order between pairs of values.
pub(crate) struct ValueEnvironment {
    /// Each value's current index in `entries`.
    entry_of: IndexVec<Value, u32>,
    /// Every lattice value that has been recorded. They are large, so undoing moves only indices.
    entries: Vec<LatticeValue>,
    /// Whether the first value is less than the second, where that is known.
    relations: FxHashMap<(Value, Value), bool>,
    /// For a variable of a loop that never grows, its value on entry.
    ceilings: FxHashMap<Value, Value>,
    undo_log: Vec<UndoEntry>,
}

/// How to undo one change to the environment.
enum UndoEntry {
    /// Give a value its previous index in `entries` again.
    RestoreEntry(Value, u32),
    /// Remove the relation between two values.
    RemoveRelation(Value, Value),
}

/// A point to which the environment can be rolled back.
#[derive(Clone, Copy)]
pub(crate) struct EnvironmentCheckpoint(usize);

impl EnvironmentCheckpoint {
    /// The point before any assumption.
    pub(crate) const START: EnvironmentCheckpoint = EnvironmentCheckpoint(0);
}

/// A value that another cannot exceed.
struct UpperBound {
    value: Value,
    /// Whether the other cannot equal it either.
    is_strict: bool,
}

impl ValueEnvironment {
    pub(crate) fn new(function: &Function) -> ValueEnvironment {
        let mut entries = Vec::with_capacity(function.values.len());
        entries.push(LatticeValue::ANY);
        ValueEnvironment {
            entry_of: index_vec![UNVISITED; function.values.len()],
            entries,
            relations: FxHashMap::default(),
            ceilings: FxHashMap::default(),
            undo_log: Vec::new(),
        }
    }

    pub(crate) fn checkpoint(&self) -> EnvironmentCheckpoint {
        EnvironmentCheckpoint(self.undo_log.len())
    }

    /// Forgets what has been assumed since a checkpoint. Definitions stay.
    pub(crate) fn roll_back(&mut self, checkpoint: EnvironmentCheckpoint) {
        for entry in self.undo_log.drain(checkpoint.0..).rev() {
            match entry {
                UndoEntry::RestoreEntry(value, index) => self.entry_of[value] = index,
                UndoEntry::RemoveRelation(a, b) => {
                    self.relations.remove(&(a, b));
                }
            }
        }
    }

    /// A pass may add values while it walks, so a value may lie past the end of the table.
    fn entry_index(&self, value: Value) -> u32 {
        self.entry_of.get(value).copied().unwrap_or(UNVISITED)
    }

    fn entry(&self, value: Value) -> &LatticeValue {
        &self.entries[self.entry_index(value) as usize]
    }

    /// Whether anything has been recorded about a value.
    pub(crate) fn is_visited(&self, value: Value) -> bool {
        self.entry_index(value) != UNVISITED
    }

    /// What is known about a value at the current point.
    pub(crate) fn lookup(&self, function: &Function, value: Value) -> LatticeValue {
        match function.as_constant(value) {
            Some(&word) => LatticeValue::constant(word),
            None => *self.entry(value),
        }
    }

    /// The only word that a value can be here, for a value that is not a constant in the IR.
    pub(crate) fn implied_constant(&self, value: Value) -> Option<U256> {
        self.entry(value).as_constant()
    }

    pub(crate) fn is_heap_pointer(&self, value: Value) -> bool {
        self.entry(value).is_heap_pointer
    }

    /// The set of values whose lattice value satisfies a predicate.
    pub(crate) fn values_with(&self, predicate: impl Fn(&LatticeValue) -> bool) -> FixedBitSet {
        self.entry_of
            .indices()
            .filter(|&value| predicate(self.entry(value)))
            .map(Value::index)
            .collect()
    }

    /// Records what holds of a value wherever it is used.
    pub(crate) fn define(&mut self, value: Value, known: LatticeValue) {
        if self.entry_of.len() <= value.index() {
            self.entry_of.resize(value.index() + 1, UNVISITED);
        }
        self.entry_of[value] = self.entries.len() as u32;
        self.entries.push(known);
    }

    /// Records that `value` is at most `ceiling` wherever it is used.
    pub(crate) fn define_ceiling(&mut self, value: Value, ceiling: Value) {
        self.ceilings.insert(value, ceiling);
    }

    /// Records what holds of a value from here on, until the environment is rolled back.
    pub(crate) fn narrow(&mut self, function: &Function, value: Value, assumed: &LatticeValue) {
        let known = self.entry(value);
        // Provenance comes only from the definition, since a number may equal a pointer by chance.
        let narrowed = LatticeValue {
            is_heap_pointer: known.is_heap_pointer,
            ..known.meet(assumed)
        };
        if narrowed != *known && !function.is_constant(value) {
            self.undo_log
                .push(UndoEntry::RestoreEntry(value, self.entry_index(value)));
            self.define(value, narrowed);
        }
    }

    /// What holds of the result of an operation at the current point.
    pub(crate) fn of_result(&self, function: &Function, op: Op, args: &[Value]) -> LatticeValue {
        let outcome = match op {
            Op::Evm(Opcode::Lt) => self.is_less(function, args[0], args[1]),
            Op::Evm(Opcode::Eq) if self.are_strictly_ordered(args[0], args[1]) => Some(false),
            _ => None,
        };
        match outcome {
            Some(is_true) => LatticeValue::constant(U256::from(is_true)),
            None => LatticeValue::of_operation(op, args, |arg| self.lookup(function, arg)),
        }
    }

    /// Whether a condition is true (not zero), if that is known.
    pub(crate) fn truth(&self, function: &Function, condition: Value) -> Option<bool> {
        self.lookup(function, condition).truth()
    }

    fn is_recorded_less(&self, a: Value, b: Value) -> bool {
        self.relations.get(&(a, b)) == Some(&true)
    }

    fn are_strictly_ordered(&self, a: Value, b: Value) -> bool {
        self.is_recorded_less(a, b) || self.is_recorded_less(b, a)
    }

    /// Whether `a < b`, if that is known.
    pub(crate) fn is_less(&self, function: &Function, a: Value, b: Value) -> Option<bool> {
        LatticeValue::is_less(&self.lookup(function, a), &self.lookup(function, b))
            .or_else(|| self.is_less_by_relation(a, b))
            .or_else(|| self.is_less_by_upper_bound(function, a, b))
    }

    /// Whether `a < b`, if a recorded relation between the two decides it.
    fn is_less_by_relation(&self, a: Value, b: Value) -> Option<bool> {
        if let Some(&is_less) = self.relations.get(&(a, b)) {
            return Some(is_less);
        }
        if a == b || self.is_recorded_less(b, a) {
            return Some(false);
        }
        None
    }

    /// Whether `a < b`, if that follows in a few steps from how one of the two is computed.
    fn is_less_by_upper_bound(&self, function: &Function, a: Value, b: Value) -> Option<bool> {
        for bound in self.upper_bounds(function, a) {
            // a ≤ bound < b
            if self.is_less_by_relation(bound.value, b) == Some(true) {
                return Some(true);
            }
            // a < bound ≤ b
            if bound.is_strict && self.is_less_by_relation(b, bound.value) == Some(false) {
                return Some(true);
            }
        }
        // b ≤ bound ≤ a
        let mut bounds = self.upper_bounds(function, b);
        let is_at_most_a =
            |bound: UpperBound| self.is_less_by_relation(a, bound.value) == Some(false);
        bounds.any(is_at_most_a).then_some(false)
    }

    /// The upper bound of a value, the upper bound of that, and so on.
    fn upper_bounds(&self, function: &Function, value: Value) -> impl Iterator<Item = UpperBound> {
        let next = |bound: &UpperBound| {
            let mut further = self.upper_bound(function, bound.value)?;
            further.is_strict |= bound.is_strict;
            Some(further)
        };
        std::iter::successors(self.upper_bound(function, value), next).take(MAX_BOUND_STEPS)
    }

    /// The ceiling of a value, or an operand of the operation that made it which it cannot exceed.
    fn upper_bound(&self, function: &Function, value: Value) -> Option<UpperBound> {
        let Some(inst) = function.definition(value) else {
            return self.ceilings.get(&value).map(|&value| UpperBound {
                value,
                is_strict: false,
            });
        };
        let &[a, b] = &inst.args[..] else {
            return None;
        };
        let is_b_positive = || !self.lookup(function, b).min.is_zero();
        let (value, is_strict) = match inst.op {
            Op::Checked(Arithmetic::Sub, IntType { signed: false, .. }) => (a, is_b_positive()),
            Op::Evm(Opcode::Sub)
                if self.is_less_by_relation(a, b) == Some(false)
                    || self.lookup(function, a).min >= self.lookup(function, b).max =>
            {
                (a, is_b_positive())
            }
            Op::Evm(Opcode::Div) => (a, false),
            Op::Evm(Opcode::Shr | Opcode::And) => (b, false),
            Op::Evm(Opcode::Mod) => (b, is_b_positive()),
            _ => return None,
        };
        Some(UpperBound { value, is_strict })
    }

    /// Records whether a condition is true (not zero), and what follows for its operands.
    pub(crate) fn assume(&mut self, function: &Function, condition: Value, is_true: bool) {
        self.assume_to_depth(function, condition, is_true, MAX_CONDITION_DEPTH);
    }

    /// If the only way into a block is one edge of a branch, assumes the outcome of that branch.
    pub(crate) fn assume_only_entry(&mut self, function: &Function, cfg: &Cfg, block: Block) {
        if let &[predecessor] = cfg.predecessors(block)
            && let Terminator::Branch { condition, edges } =
                &function.blocks[predecessor].terminator
        {
            self.assume(function, *condition, edges[0].target == block);
        }
    }

    fn assume_to_depth(
        &mut self,
        function: &Function,
        condition: Value,
        is_true: bool,
        depth: u32,
    ) {
        let assumed = if is_true {
            LatticeValue::at_least(U256::ONE)
        } else {
            LatticeValue::constant(U256::ZERO)
        };
        self.narrow(function, condition, &assumed);
        if depth == 0 {
            return;
        }

        let Some(inst) = function.definition(condition) else {
            return;
        };
        let Op::Evm(opcode) = inst.op else {
            return;
        };
        match (opcode, is_true, &inst.args[..]) {
            (Opcode::IsZero, _, &[a]) => self.assume_to_depth(function, a, !is_true, depth - 1),
            (Opcode::Or, false, &[a, b]) | (Opcode::And, true, &[a, b]) => {
                self.assume_to_depth(function, a, is_true, depth - 1);
                self.assume_to_depth(function, b, is_true, depth - 1);
            }
            (Opcode::Lt, _, &[a, b]) => self.assume_less(function, a, b, is_true),
            (Opcode::Gt, _, &[a, b]) => self.assume_less(function, b, a, is_true),
            (Opcode::SLt, _, &[a, b]) => self.assume_signed_less(function, a, b, is_true),
            (Opcode::Eq, true, &[a, b]) | (Opcode::Sub | Opcode::Xor, false, &[a, b]) => {
                self.assume_equal(function, a, b);
            }
            // The result is zero, so the operand has only bits that the operation discards.
            (Opcode::Shr | Opcode::Shl | Opcode::And, false, &[constant, operand]) => {
                if let Some(&word) = function.as_constant(constant) {
                    let bits = LatticeValue::with_bits(discarded_bits(opcode, word));
                    self.assume_bits(function, operand, &bits, depth - 1);
                }
            }
            _ => {}
        }
    }

    /// Records that a value has only some bits. If it is `a | b`, that holds of both operands.
    fn assume_bits(&mut self, function: &Function, value: Value, bits: &LatticeValue, depth: u32) {
        self.narrow(function, value, bits);
        if let Some(inst) = function.definition(value)
            && inst.op == Op::Evm(Opcode::Or)
            && depth > 0
        {
            for &operand in &inst.args {
                self.assume_bits(function, operand, bits, depth - 1);
            }
        }
    }

    /// Records whether `a < b` as signed numbers, where that shows the greater not to be negative.
    fn assume_signed_less(&mut self, function: &Function, a: Value, b: Value, is_less: bool) {
        // In both cases, `low + gap ≤ high`.
        let (low, high, gap) = if is_less {
            (a, b, U256::ONE)
        } else {
            (b, a, U256::ZERO)
        };
        let low = self.lookup(function, low);
        let greatest = low_mask(255);
        let is_minus_one = low.min == U256::MAX;
        if low.max < greatest || (is_minus_one && is_less) {
            let range = LatticeValue::range(low.min.wrapping_add(gap), greatest);
            self.narrow(function, high, &range);
        }
    }

    fn assume_equal(&mut self, function: &Function, a: Value, b: Value) {
        let known_a = self.lookup(function, a);
        let known_b = self.lookup(function, b);
        self.narrow(function, a, &known_b);
        self.narrow(function, b, &known_a);
        self.record_relation(function, a, b, false);
        self.record_relation(function, b, a, false);
    }

    /// Records whether `a < b`, and narrows the ranges of both.
    pub(crate) fn assume_less(&mut self, function: &Function, a: Value, b: Value, is_less: bool) {
        // In both cases, `low + gap ≤ high`.
        let (low, high, gap) = if is_less {
            (a, b, U256::ONE)
        } else {
            (b, a, U256::ZERO)
        };
        let min = self.lookup(function, low).min;
        let max = self.lookup(function, high).max;
        self.narrow(
            function,
            low,
            &LatticeValue::at_most(max.saturating_sub(gap)),
        );
        self.narrow(
            function,
            high,
            &LatticeValue::at_least(min.saturating_add(gap)),
        );
        self.record_relation(function, a, b, is_less);
    }

    fn record_relation(&mut self, function: &Function, a: Value, b: Value, is_less: bool) {
        // A range already says all that there is to know about a comparison with a constant.
        if function.is_constant(a) || function.is_constant(b) {
            return;
        }
        if let Entry::Vacant(entry) = self.relations.entry((a, b)) {
            entry.insert(is_less);
            self.undo_log.push(UndoEntry::RemoveRelation(a, b));
        }
    }
}

/// Shows each instruction of a function to `visit`, with what the code that dominates it proves.
/// Nothing is assumed of parameters, or of the results of calls.
pub(crate) fn visit_with_facts(
    function: &Function,
    cfg: &Cfg,
    mut visit: impl FnMut(Inst, &ValueEnvironment),
) {
    let dominators = Dominators::new(cfg);
    let mut known = ValueEnvironment::new(function);
    let mut at_block_end: IndexVec<Block, EnvironmentCheckpoint> =
        index_vec![EnvironmentCheckpoint::START; function.blocks.len()];
    for block in dominators.preorder(cfg) {
        known.roll_back(at_block_end[dominators.immediate_dominator(block)]);
        known.assume_only_entry(function, cfg, block);
        for &inst in &function.blocks[block].insts {
            visit(inst, &known);
            let data = &function.insts[inst];
            if let Op::Guard(_) = data.op {
                known.assume(function, data.args[0], false);
            } else if data.results.len() == 1 {
                known.define(
                    data.result(),
                    known.of_result(function, data.op, &data.args),
                );
            }
        }
        at_block_end[block] = known.checkpoint();
    }
}

/// The bits of its second operand that `SHR`, `SHL` or `AND` discards, given its first operand.
fn discarded_bits(opcode: Opcode, first_operand: U256) -> U256 {
    let shift = first_operand.saturating_to::<usize>().min(256);
    match opcode {
        Opcode::Shr => low_mask(shift),
        Opcode::Shl => !low_mask(256 - shift),
        _ => !first_operand,
    }
}
