//! Finds the cheapest value that equals the result of an operation.

use ferrosol_ir::{
    Arithmetic, Failure, Function, Inst, IntType, Op, Opcode, Spaces, U256, Value, Values,
};
use ferrosol_target::word;
use smallvec::{SmallVec, smallvec};

use super::{Simplifier, commutes};
use crate::analysis::Fact;
use crate::rules::{self, Bindings, Root, Subject, Term};

/// How deeply the results of rules are rewritten in turn.
const MAX_DEPTH: u32 = 12;

impl Subject for Simplifier<'_> {
    fn function(&self) -> &Function {
        self.function
    }

    fn fact(&self, value: Value) -> Fact {
        self.known.fact(self.function, value)
    }

    fn has_single_use(&self, value: Value) -> bool {
        // An offset from the heap's start ends as one push, so a copy of it is free.
        let is_free = || {
            let base = self
                .function
                .definition(value)
                .and_then(|inst| self.function.definition(*inst.args.get(1)?));
            base.is_some_and(|base| base.op == Op::HeapStart(0))
        };
        self.use_count(value) <= 1 || is_free()
    }
}

impl Simplifier<'_> {
    pub(super) fn build(&mut self, op: impl Into<Op>, args: &[Value]) -> Value {
        self.compute(op.into(), Values::from_slice(args), None)
    }

    /// The result of an operation. If it takes an instruction, that is `original` where one is given.
    pub(super) fn compute(
        &mut self,
        mut op: Op,
        mut args: Values,
        original: Option<Inst>,
    ) -> Value {
        if let Op::Evm(opcode @ (Opcode::Gt | Opcode::SGt)) = op {
            op = Op::Evm(if opcode == Opcode::Gt {
                Opcode::Lt
            } else {
                Opcode::SLt
            });
            args.swap(0, 1);
        } else if commutes(op) && self.function.is_constant(args[1]) {
            args.swap(0, 1);
        }
        match op {
            Op::HeapStart(offset @ 1..) => {
                let args = [
                    self.function.constant(U256::from(offset)),
                    self.build(Op::HeapStart(0), &[]),
                ];
                self.build(Opcode::Add, &args)
            }
            Op::Alloc => self.allocate(args[0]),
            Op::AssumeRange(_)
                if Fact::of_result(op, &self.fact(args[0]), &Fact::ANY) == self.fact(args[0]) =>
            {
                args[0]
            }
            Op::Checked(arithmetic, ty) => self.checked(arithmetic, ty, args, original),
            _ if op.effects().is_pure() => self.pure(op, args, original),
            _ if (Spaces::STATE | Spaces::MEMORY | Spaces::RETURN_DATA)
                .contains(op.effects().reads)
                && op.effects().writes.is_empty() =>
            {
                self.load(op, args, original)
            }
            _ => self.place_value(op, args, original),
        }
    }

    /// Appends an instruction with one result.
    pub(super) fn place_value(&mut self, op: Op, args: Values, original: Option<Inst>) -> Value {
        let fact = self.known.of_result(self.function, op, &args);
        let inst = self.place(op, args, original);
        let value = self.function.insts[inst].result();
        self.known.define(value, fact);
        value
    }

    fn pure(&mut self, op: Op, args: Values, original: Option<Inst>) -> Value {
        if let Op::Evm(opcode) = op
            && let Some(words) = self.constants(&args)
            && let Some(word) = word::eval(opcode, &words)
        {
            return self.function.constant(word);
        }
        let fact = self.known.of_result(self.function, op, &args);
        if let Some(word) = fact.as_constant() {
            return self.function.constant(word);
        }
        if let Op::Evm(opcode) = op
            && let Some(value) = self.rewrite(Root::Result(opcode), &args)
        {
            self.known.narrow(self.function, value, &fact);
            return self.current(value);
        }
        self.numbered(op, args, fact, original)
    }

    /// The earlier result of the same computation, or else a new one. `fact` holds of it.
    fn numbered(&mut self, op: Op, args: Values, fact: Fact, original: Option<Inst>) -> Value {
        if let Some(earlier) = self.find_number(op, &args) {
            let value = self.function.insts[earlier].result();
            self.known.narrow(self.function, value, &fact);
            return self.current(value);
        }
        let inst = self.place(op, args.clone(), original);
        self.set_number(op, &args, inst);
        let value = self.function.insts[inst].result();
        self.known.define(value, fact);
        value
    }

    pub(super) fn constants(&self, args: &[Value]) -> Option<SmallVec<[U256; 3]>> {
        let all = args.iter().all(|&arg| self.function.is_constant(arg));
        all.then(|| {
            args.iter()
                .filter_map(|&arg| self.function.as_constant(arg).copied())
                .collect()
        })
    }

    fn checked(
        &mut self,
        arithmetic: Arithmetic,
        ty: IntType,
        args: Values,
        original: Option<Inst>,
    ) -> Value {
        let op = Op::Checked(arithmetic, ty);
        let [a, b] = [args[0], args[1]].map(|arg| self.known.fact(self.function, arg));
        let fact = Fact::of_result(op, &a, &b);
        let exact = a
            .as_constant()
            .zip(b.as_constant())
            .map(|(a, b)| ty.checked(arithmetic, a, b));
        if exact == Some(None) {
            self.place(Op::Fail(Failure::OVERFLOW), Values::new(), None);
            return args[0];
        }
        let is_unsigned_difference = arithmetic == Arithmetic::Sub && !ty.signed;
        let fits = exact.is_some()
            || match arithmetic {
                Arithmetic::Add => a.max.is_zero(),
                Arithmetic::Sub => b.max.is_zero() || args[0] == args[1],
                Arithmetic::Mul => a.max <= U256::ONE,
            }
            || Fact::always_fits(arithmetic, ty, &a, &b)
            || (is_unsigned_difference
                && self.known.less(self.function, args[0], args[1]) == Some(false));
        if fits {
            let value = self.pure(arithmetic.opcode().into(), args, original);
            self.known.narrow(self.function, value, &fact);
            return value;
        }
        let left = args[0];
        let right = args[1];
        let value = self.numbered(op, args, fact, original);
        if is_unsigned_difference {
            self.known.assume_less(self.function, left, right, false);
        }
        value
    }

    /// The simplest value that is zero exactly when `condition` is.
    pub(super) fn as_condition(&mut self, mut condition: Value) -> Value {
        while let Some(simpler) = self.rewrite(Root::Test, &[condition]) {
            condition = simpler;
        }
        condition
    }

    fn rewrite(&mut self, root: Root, args: &[Value]) -> Option<Value> {
        if self.depth == MAX_DEPTH {
            return None;
        }
        let (rule, bindings) = rules::find(self, root, args)?;
        self.depth += 1;
        let value = self.instantiate(&rule.result, &bindings);
        self.depth -= 1;
        Some(value)
    }

    fn instantiate(&mut self, term: &Term, bindings: &Bindings) -> Value {
        if let Some(word) = bindings.evaluate(self, term) {
            return self.function.constant(word);
        }
        match term {
            Term::Variable { index, .. } => self.current(bindings.get(*index)),
            Term::Apply {
                opcode, operands, ..
            } => {
                let mut args: Values = smallvec![];
                for operand in operands {
                    args.push(self.instantiate(operand, bindings));
                }
                self.compute(Op::Evm(*opcode), args, None)
            }
            Term::Number(_) | Term::Ask(..) => unreachable!("numbers and queries are constants"),
        }
    }
}
