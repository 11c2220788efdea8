//! The facts and relations that hold at one point of the walk, with a log that undoes them.

use ferrosol_ir::{Arithmetic, Function, IntType, Op, Opcode, U256, Value};
use ferrosol_target::word::low_mask;
use fixedbitset::FixedBitSet;
use oxc_index::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use super::Fact;

/// How far a condition is followed into the operations that made it.
const MAX_DEPTH: u32 = 6;
/// The index in `facts` of a value that the walk has not reached.
const UNVISITED: u32 = 0;

pub(crate) struct Knowledge {
    /// Each value's current entry in `facts`.
    index: IndexVec<Value, u32>,
    facts: Vec<Fact>,
    /// Whether the first value is less than the second.
    relations: FxHashMap<(Value, Value), bool>,
    log: Vec<Change>,
}

enum Change {
    Fact(Value, u32),
    Relation(Value, Value),
}

/// A point to which [`Knowledge::undo`] goes back.
#[derive(Clone, Copy)]
pub(crate) struct Mark(usize);

impl Knowledge {
    pub(crate) fn new(function: &Function) -> Knowledge {
        let mut facts = Vec::with_capacity(function.values.len());
        facts.push(Fact::ANY);
        Knowledge {
            index: index_vec![UNVISITED; function.values.len()],
            facts,
            relations: FxHashMap::default(),
            log: Vec::new(),
        }
    }

    pub(crate) fn mark(&self) -> Mark {
        Mark(self.log.len())
    }

    pub(crate) fn undo(&mut self, mark: Mark) {
        for change in self.log.drain(mark.0..).rev() {
            match change {
                Change::Fact(value, index) => self.index[value] = index,
                Change::Relation(a, b) => drop(self.relations.remove(&(a, b))),
            }
        }
    }

    fn index_of(&self, value: Value) -> u32 {
        self.index.get(value).copied().unwrap_or(UNVISITED)
    }

    fn stored(&self, value: Value) -> &Fact {
        &self.facts[self.index_of(value) as usize]
    }

    pub(crate) fn is_visited(&self, value: Value) -> bool {
        self.index_of(value) != UNVISITED
    }

    pub(crate) fn fact(&self, function: &Function, value: Value) -> Fact {
        function
            .as_constant(value)
            .map_or_else(|| *self.stored(value), |&word| Fact::constant(word))
    }

    /// The one word that a value other than a constant can be.
    pub(crate) fn implied_constant(&self, value: Value) -> Option<U256> {
        self.stored(value).as_constant()
    }

    pub(crate) fn is_heap_pointer(&self, value: Value) -> bool {
        self.stored(value).heap
    }

    pub(crate) fn values_with(&self, test: impl Fn(&Fact) -> bool) -> FixedBitSet {
        self.index
            .indices()
            .filter(|&value| test(self.stored(value)))
            .map(Value::index)
            .collect()
    }

    /// Records what holds of a value wherever it is used.
    pub(crate) fn define(&mut self, value: Value, fact: Fact) {
        self.index
            .resize(self.index.len().max(value.index() + 1), UNVISITED);
        self.index[value] = self.facts.len() as u32;
        self.facts.push(fact);
    }

    /// Records what holds of a value from here on.
    pub(crate) fn narrow(&mut self, function: &Function, value: Value, fact: &Fact) {
        let known = self.stored(value);
        // Provenance belongs to the definition: another value may equal a pointer by chance.
        let narrowed = Fact {
            heap: known.heap,
            ..known.intersection(fact)
        };
        if narrowed != *known && !function.is_constant(value) {
            self.log.push(Change::Fact(value, self.index_of(value)));
            self.define(value, narrowed);
        }
    }

    pub(crate) fn of_result(&self, function: &Function, op: Op, args: &[Value]) -> Fact {
        let decided = match op {
            Op::Evm(Opcode::Lt) => self.less(function, args[0], args[1]),
            Op::Evm(Opcode::Eq) => self.are_ordered(args[0], args[1]).then_some(false),
            _ => None,
        };
        if let Some(truth) = decided {
            return Fact::constant(U256::from(truth));
        }
        let operand = |index: usize| {
            args.get(index)
                .map_or(Fact::ANY, |&arg| self.fact(function, arg))
        };
        Fact::of_result(op, &operand(0), &operand(1))
    }

    /// Whether a condition is other than zero, if that is known.
    pub(crate) fn truth(&self, function: &Function, condition: Value) -> Option<bool> {
        self.fact(function, condition).truth()
    }

    fn are_ordered(&self, a: Value, b: Value) -> bool {
        self.relations.get(&(a, b)) == Some(&true) || self.relations.get(&(b, a)) == Some(&true)
    }

    /// Whether `a < b`, if that is known.
    pub(crate) fn less(&self, function: &Function, a: Value, b: Value) -> Option<bool> {
        let direct = |a: Value, b: Value| {
            let reverse =
                || (a == b || self.relations.get(&(b, a)) == Some(&true)).then_some(false);
            self.relations.get(&(a, b)).copied().or_else(reverse)
        };
        Fact::less(&self.fact(function, a), &self.fact(function, b))
            .or_else(|| direct(a, b))
            .or_else(|| {
                let below = self
                    .upper_bound(function, a)
                    .is_some_and(|(bound, strictly)| {
                        direct(bound, b) == Some(true)
                            || (strictly && direct(b, bound) == Some(false))
                    });
                let not_below = || {
                    self.upper_bound(function, b)
                        .is_some_and(|(bound, _)| direct(a, bound) == Some(false))
                };
                if below {
                    Some(true)
                } else {
                    not_below().then_some(false)
                }
            })
    }

    /// A value that `value` cannot exceed by the way it is computed, and whether it stays below.
    fn upper_bound(&self, function: &Function, value: Value) -> Option<(Value, bool)> {
        let inst = function.definition(value)?;
        let operand = |index: usize| self.fact(function, inst.args[index]);
        let is_positive = |index: usize| !operand(index).min.is_zero();
        match inst.op {
            Op::Checked(Arithmetic::Sub, IntType { signed: false, .. }) => {
                Some((inst.args[0], is_positive(1)))
            }
            Op::Evm(Opcode::Sub) if operand(0).min >= operand(1).max => {
                Some((inst.args[0], is_positive(1)))
            }
            Op::Evm(Opcode::Div) => Some((inst.args[0], false)),
            Op::Evm(Opcode::Shr | Opcode::And) => Some((inst.args[1], false)),
            Op::Evm(Opcode::Mod) => Some((inst.args[1], is_positive(1))),
            _ => None,
        }
    }

    /// Records whether a condition is other than zero, and what follows for its operands.
    pub(crate) fn assume(&mut self, function: &Function, condition: Value, truth: bool) {
        self.assume_within(function, condition, truth, MAX_DEPTH);
    }

    fn assume_within(&mut self, function: &Function, condition: Value, truth: bool, depth: u32) {
        self.narrow(
            function,
            condition,
            &if truth {
                Fact::at_least(U256::ONE)
            } else {
                Fact::constant(U256::ZERO)
            },
        );
        let Some(inst) = function.definition(condition).filter(|_| depth > 0) else {
            return;
        };
        let Op::Evm(opcode) = inst.op else { return };
        match (opcode, truth, &inst.args[..]) {
            (Opcode::IsZero, _, &[a]) => self.assume_within(function, a, !truth, depth - 1),
            (Opcode::Or, false, &[a, b]) | (Opcode::And, true, &[a, b]) => {
                self.assume_within(function, a, truth, depth - 1);
                self.assume_within(function, b, truth, depth - 1);
            }
            (Opcode::Lt, _, &[a, b]) => self.assume_less(function, a, b, truth),
            (Opcode::Eq, true, &[a, b]) | (Opcode::Sub | Opcode::Xor, false, &[a, b]) => {
                self.assume_equal(function, a, b)
            }
            (Opcode::Shr | Opcode::Shl | Opcode::And, false, &[first, a]) => {
                let Some(&word) = function.as_constant(first) else {
                    return;
                };
                let shift = word.saturating_to::<usize>().min(256);
                let possible = match opcode {
                    Opcode::Shr => low_mask(shift),
                    Opcode::Shl => !low_mask(256 - shift),
                    _ => !word,
                };
                self.narrow(function, a, &Fact::with_bits(possible));
            }
            _ => {}
        }
    }

    fn assume_equal(&mut self, function: &Function, a: Value, b: Value) {
        let fact_a = self.fact(function, a);
        let fact_b = self.fact(function, b);
        self.narrow(function, a, &fact_b);
        self.narrow(function, b, &fact_a);
        self.relate(function, a, b, false);
        self.relate(function, b, a, false);
    }

    pub(crate) fn assume_less(&mut self, function: &Function, a: Value, b: Value, truth: bool) {
        let (low, high, gap) = if truth {
            (a, b, U256::ONE)
        } else {
            (b, a, U256::ZERO)
        };
        let least = self.fact(function, low).min;
        let most = self.fact(function, high).max;
        self.narrow(function, low, &Fact::at_most(most.saturating_sub(gap)));
        self.narrow(function, high, &Fact::at_least(least.saturating_add(gap)));
        self.relate(function, a, b, truth);
    }

    fn relate(&mut self, function: &Function, a: Value, b: Value, less: bool) {
        // Ranges already say all there is about a comparison with a constant.
        if !function.is_constant(a)
            && !function.is_constant(b)
            && !self.relations.contains_key(&(a, b))
        {
            self.relations.insert((a, b), less);
            self.log.push(Change::Relation(a, b));
        }
    }
}

impl Mark {
    pub(crate) const START: Mark = Mark(0);
}
