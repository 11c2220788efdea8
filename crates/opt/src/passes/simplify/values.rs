//! Finds the cheapest value that equals the result of an operation.
//!
//! An operation is first put in canonical form. A pure one then goes through four steps, and the
//! first that succeeds gives the result: constant folding, a range that admits only one word, a
//! rewrite rule, and value numbering. Only if all four fail is an instruction emitted. The result
//! of a rule is built through the same steps, so rules compose without a second walk.
//!
//! Many functions here take `original`: the instruction that is being simplified, if there is one.
//! If an instruction has to be emitted, that one is reused.

use ferrosol_ir::tuning::passes::simplify::MAX_REWRITE_DEPTH;
use ferrosol_ir::{
    Arithmetic, Failure, Function, Inst, IntType, Op, Opcode, Spaces, U256, Value, Values,
};
use ferrosol_target::word;
use smallvec::SmallVec;

use super::{Simplifier, is_commutative};
use crate::analysis::LatticeValue;
use crate::rules::{self, MatchContext, RewriteContext, RuleRoot, RuleSet};

impl MatchContext for Simplifier<'_> {
    fn function(&self) -> &Function {
        self.function
    }

    fn fact(&self, value: Value) -> LatticeValue {
        self.fact_of(value)
    }

    fn has_single_use(&self, value: Value) -> bool {
        // An offset from the heap's start becomes one push, so a rule may copy it at no cost.
        self.use_count(value) <= 1 || is_offset_from_heap_start(self.function, value)
    }
}

impl RewriteContext for Simplifier<'_> {
    fn constant(&mut self, word: U256) -> Value {
        self.function.constant(word)
    }

    fn operand(&mut self, value: Value) -> Value {
        self.resolve(value)
    }

    fn apply(&mut self, opcode: Opcode, args: Values) -> Value {
        self.simplify_operation(Op::Evm(opcode), args, None)
    }
}

impl Simplifier<'_> {
    /// The simplified result of an operation that the function did not have before.
    pub(super) fn build(&mut self, op: impl Into<Op>, args: &[Value]) -> Value {
        self.simplify_operation(op.into(), Values::from_slice(args), None)
    }

    /// The simplified result of any operation that has one result.
    pub(super) fn simplify_operation(
        &mut self,
        op: Op,
        mut args: Values,
        original: Option<Inst>,
    ) -> Value {
        let op = self.canonicalize(op, &mut args);
        match op {
            // As a sum, the offset can fold with other constants. `expand` joins the two again.
            Op::HeapStart(offset @ 1..) => {
                let offset = self.function.constant(U256::from(offset));
                let start = self.build(Op::HeapStart(0), &[]);
                self.build(Opcode::Add, &[offset, start])
            }
            Op::Alloc => self.allocate(args[0]),
            Op::AssumeRange(_) if self.is_known_already(op, args[0]) => args[0],
            Op::Checked(arithmetic, ty) => self.simplify_checked(arithmetic, ty, args, original),
            _ if op.effects().is_pure() => self.simplify_pure(op, args, original),
            _ if is_load(op) => self.simplify_load(op, args, original),
            _ => self.emit_value(op, args, original),
        }
    }

    /// Brings an operation into the form that the rules expect: a comparison is a "less than", and
    /// a constant operand of a commutative operation comes first.
    fn canonicalize(&self, op: Op, args: &mut Values) -> Op {
        let swapped = match op {
            Op::Evm(Opcode::Gt) => Op::Evm(Opcode::Lt),
            Op::Evm(Opcode::SGt) => Op::Evm(Opcode::SLt),
            _ if is_commutative(op) && self.function.is_constant(args[1]) => op,
            _ => return op,
        };
        args.swap(0, 1);
        swapped
    }

    /// Whether an [`Op::AssumeRange`] adds nothing to what is known of its operand.
    fn is_known_already(&self, assumption: Op, operand: Value) -> bool {
        let fact = self.fact_of(operand);
        LatticeValue::of_result(assumption, &fact, &LatticeValue::ANY) == fact
    }

    /// Emits an instruction with one result as it is, and records the fact about that result.
    pub(super) fn emit_value(&mut self, op: Op, args: Values, original: Option<Inst>) -> Value {
        let fact = self.known.of_result(self.function, op, &args);
        let inst = self.emit(op, args, original);
        let value = self.function.insts[inst].result();
        self.known.define(value, fact);
        value
    }

    fn simplify_pure(&mut self, op: Op, args: Values, original: Option<Inst>) -> Value {
        if let Op::Evm(opcode) = op
            && let Some(words) = self.as_constants(&args)
            && let Some(word) = word::eval(opcode, &words)
        {
            return self.function.constant(word);
        }

        let fact = self.known.of_result(self.function, op, &args);
        if let Some(word) = fact.as_constant() {
            return self.function.constant(word);
        }

        if let Op::Evm(opcode) = op
            && let Some(value) = self.apply_rule(RuleRoot::Result(opcode), &args)
        {
            self.known.narrow(self.function, value, &fact);
            return self.resolve(value);
        }

        self.reuse_or_emit(op, args, fact, original)
    }

    /// Value numbering: gives the earlier result of the same computation, or else emits it. `fact`
    /// holds of the result.
    fn reuse_or_emit(
        &mut self,
        op: Op,
        args: Values,
        fact: LatticeValue,
        original: Option<Inst>,
    ) -> Value {
        if let Some(earlier) = self.find_computation(op, &args) {
            let value = self.function.insts[earlier].result();
            self.known.narrow(self.function, value, &fact);
            return self.resolve(value);
        }

        let inst = self.emit(op, args.clone(), original);
        self.record_computation(op, &args, inst);
        let value = self.function.insts[inst].result();
        self.known.define(value, fact);
        value
    }

    /// The words of the operands, if all of them are constants.
    pub(super) fn as_constants(&self, args: &[Value]) -> Option<SmallVec<[U256; 3]>> {
        // Most operands are not constants, and this test copies no words.
        if !args.iter().all(|&arg| self.function.is_constant(arg)) {
            return None;
        }
        args.iter()
            .map(|&arg| self.function.as_constant(arg).copied())
            .collect()
    }

    /// Turns checked arithmetic into a plain opcode if it cannot overflow, and into a failure if it
    /// overflows on constants.
    fn simplify_checked(
        &mut self,
        arithmetic: Arithmetic,
        ty: IntType,
        args: Values,
        original: Option<Inst>,
    ) -> Value {
        let op = Op::Checked(arithmetic, ty);
        let left = args[0];
        let right = args[1];
        let left_fact = self.fact_of(left);
        let right_fact = self.fact_of(right);
        let result_fact = LatticeValue::of_result(op, &left_fact, &right_fact);

        let constants = left_fact.as_constant().zip(right_fact.as_constant());
        if let Some((a, b)) = constants
            && ty.checked(arithmetic, a, b).is_none()
        {
            self.emit(Op::Fail(Failure::OVERFLOW), Values::new(), None);
            // Nothing runs after the failure, so any value will do.
            return left;
        }

        // These cases give zero or one of the operands, which fits whatever the type is.
        let is_trivial = match arithmetic {
            Arithmetic::Add => left_fact.max.is_zero(),
            Arithmetic::Sub => right_fact.max.is_zero() || left == right,
            Arithmetic::Mul => left_fact.max <= U256::ONE,
        };
        let is_unsigned_difference = arithmetic == Arithmetic::Sub && !ty.signed;
        let cannot_overflow = constants.is_some()
            || is_trivial
            || LatticeValue::never_overflows(arithmetic, ty, &left_fact, &right_fact)
            || (is_unsigned_difference
                && self.known.is_less(self.function, left, right) == Some(false));
        if cannot_overflow {
            let value = self.simplify_pure(arithmetic.opcode().into(), args, original);
            self.known.narrow(self.function, value, &result_fact);
            return value;
        }

        let value = self.reuse_or_emit(op, args, result_fact, original);
        if is_unsigned_difference {
            // Control continues only if the subtraction did not underflow.
            self.known.assume_less(self.function, left, right, false);
        }
        value
    }

    /// The simplest value that is zero exactly when `condition` is.
    pub(super) fn simplify_condition(&mut self, mut condition: Value) -> Value {
        while let Some(simpler) = self.apply_rule(RuleRoot::Test, &[condition]) {
            condition = simpler;
        }
        condition
    }

    /// Builds the result of the first rule that matches, if one does.
    fn apply_rule(&mut self, root: RuleRoot, args: &[Value]) -> Option<Value> {
        if self.rewrite_depth == MAX_REWRITE_DEPTH {
            return None;
        }
        let (rule, bindings) = rules::find_match(self, RuleSet::Canonical, root, args)?;
        self.rewrite_depth += 1;
        let value = bindings.instantiate(self, &rule.result);
        self.rewrite_depth -= 1;
        Some(value)
    }
}

/// Whether an operation changes nothing, and reads only what [`super::available`] tracks.
fn is_load(op: Op) -> bool {
    let tracked = Spaces::STATE | Spaces::MEMORY | Spaces::RETURN_DATA;
    let effects = op.effects();
    tracked.contains(effects.reads) && effects.writes.is_empty()
}

/// Whether the second operand of the instruction that defines `value` is the start of the heap.
fn is_offset_from_heap_start(function: &Function, value: Value) -> bool {
    let Some(&base) = function.definition(value).and_then(|inst| inst.args.get(1)) else {
        return false;
    };
    function
        .definition(base)
        .is_some_and(|inst| inst.op == Op::HeapStart(0))
}
