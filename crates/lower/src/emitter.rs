//! The IR builder behind a shared reference, so that calls nest and code reads like the Yul it stands for.

use std::cell::{Cell, RefCell, RefMut};

use ferrosol_ir::{
    Builder, Failure, FuncId, Function, Op, Opcode, Operand, U256, Value, Values, Variable,
};
use ferrosol_source::{Span, with_stack};

pub(crate) struct Emitter {
    builder: RefCell<Builder>,
    /// Whether the code is such as coverage tools count.
    is_counted: Cell<bool>,
}

macro_rules! operations {
    ($($name:ident($($operand:ident),*) $(-> $result:ty)? = $opcode:ident;)*) => {$(
        pub(crate) fn $name(&self, $($operand: impl Operand),*) $(-> $result)? {
            let args = [$(self.value($operand)),*];
            operations!(@emit self, Opcode::$opcode, args $(, $result)?)
        }
    )*};
    (@emit $self:ident, $opcode:expr, $args:ident) => { $self.effect($opcode, &$args) };
    (@emit $self:ident, $opcode:expr, $args:ident, $result:ty) => { $self.op($opcode, &$args) };
}

impl Emitter {
    operations! {
        add(a, b) -> Value = Add;
        sub(a, b) -> Value = Sub;
        mul(a, b) -> Value = Mul;
        div(a, b) -> Value = Div;
        lt(a, b) -> Value = Lt;
        gt(a, b) -> Value = Gt;
        slt(a, b) -> Value = SLt;
        eq(a, b) -> Value = Eq;
        iszero(a) -> Value = IsZero;
        and(a, b) -> Value = And;
        or(a, b) -> Value = Or;
        xor(a, b) -> Value = Xor;
        not(a) -> Value = Not;
        shl(bits, a) -> Value = Shl;
        shr(bits, a) -> Value = Shr;
        keccak256(start, length) -> Value = Keccak256;
        calldataload(offset) -> Value = CallDataLoad;
        calldatasize() -> Value = CallDataSize;
        returndatasize() -> Value = ReturnDataSize;
        mload(address) -> Value = MLoad;
        sload(slot) -> Value = SLoad;
        mstore(address, word) = MStore;
        sstore(slot, word) = SStore;
        calldatacopy(to, from, length) = CallDataCopy;
        codecopy(to, from, length) = CodeCopy;
        returndatacopy(to, from, length) = ReturnDataCopy;
        revert(start, length) = Revert;
        exit(start, length) = Return;
    }

    /// Starts a function, and gives its parameters.
    pub(crate) fn new(
        name: &str,
        span: Span,
        parameter_count: usize,
        result_count: usize,
    ) -> (Emitter, Values) {
        let function = Function::new(name, span, parameter_count, result_count);
        let parameters = Values::from_slice(function.parameters());
        (
            Emitter {
                builder: RefCell::new(Builder::new(function)),
                is_counted: Cell::new(true),
            },
            parameters,
        )
    }

    pub(crate) fn finish(self) -> Function {
        self.builder.into_inner().finish()
    }

    pub(crate) fn builder(&self) -> RefMut<'_, Builder> {
        self.builder.borrow_mut()
    }

    pub(crate) fn value(&self, operand: impl Operand) -> Value {
        self.builder().value(operand)
    }

    pub(crate) fn zeros(&self, count: usize) -> Values {
        smallvec::smallvec![self.value(0); count]
    }

    pub(crate) fn as_constant(&self, value: Value) -> Option<U256> {
        self.builder().as_constant(value)
    }

    pub(crate) fn op(&self, op: impl Into<Op>, args: &[Value]) -> Value {
        self.builder().op(op, args)
    }

    pub(crate) fn effect(&self, op: impl Into<Op>, args: &[Value]) {
        self.builder().effect(op, args);
    }

    pub(crate) fn call(&self, callee: FuncId, args: &[Value], result_count: usize) -> Values {
        self.builder().call(callee, args, result_count)
    }

    pub(crate) fn fail_if(&self, condition: Value, failure: Failure) {
        self.builder().fail_if(condition, failure);
    }

    pub(crate) fn fail_unless(&self, condition: Value, failure: Failure) {
        self.builder().fail_unless(condition, failure);
    }

    pub(crate) fn declare(&self, value: impl Operand) -> Variable {
        self.builder().declare(value)
    }

    pub(crate) fn get(&self, variable: Variable) -> Value {
        self.builder().read(variable)
    }

    pub(crate) fn set(&self, variable: Variable, value: impl Operand) {
        self.builder().assign(variable, value);
    }

    /// Adds to a variable, and gives what it held.
    pub(crate) fn advance(&self, variable: Variable, step: impl Operand) -> Value {
        let before = self.get(variable);
        self.set(variable, self.add(before, step));
        before
    }

    /// Emits code that stands for `span`.
    pub(crate) fn at<T>(&self, span: Span, emit: impl FnOnce() -> T) -> T {
        let outer = self.builder().set_span(span);
        let result = with_stack(emit);
        self.builder().set_span(outer);
        result
    }

    /// Emits code that coverage tools do not count, as for the definition of a constant.
    pub(crate) fn without_marks<T>(&self, emit: impl FnOnce() -> T) -> T {
        let outer = self.is_counted.replace(false);
        let result = emit();
        self.is_counted.set(outer);
        result
    }

    pub(crate) fn is_counted(&self) -> bool {
        self.is_counted.get()
    }

    pub(crate) fn new_block(&self) -> ferrosol_ir::Block {
        self.builder().new_block()
    }

    pub(crate) fn when(&self, condition: Value, then: impl FnOnce()) {
        let inside = self.new_block();
        let after = self.new_block();
        self.builder().branch(condition, inside, after);
        self.builder().enter(inside);
        then();
        self.builder().fall_into(after);
    }

    /// Like [`either`](Self::either), as a decision whose two ways coverage tools count. They take the jump for `then`.
    pub(crate) fn decide(&self, condition: Value, then: impl FnOnce(), otherwise: impl FnOnce()) {
        self.effect(Op::Mark, &[]);
        self.either(condition, then, otherwise);
    }

    pub(crate) fn either(&self, condition: Value, then: impl FnOnce(), otherwise: impl FnOnce()) {
        self.choose(
            condition,
            0,
            || {
                then();
                Values::new()
            },
            || {
                otherwise();
                Values::new()
            },
        );
    }

    /// The `count` values of one of two ways.
    pub(crate) fn choose(
        &self,
        condition: Value,
        count: usize,
        then: impl FnOnce() -> Values,
        otherwise: impl FnOnce() -> Values,
    ) -> Values {
        let first = self.new_block();
        let second = self.new_block();
        let after = self.builder().new_block_with(count);
        self.builder().branch(condition, first, second);
        self.builder().enter(first);
        let values = then();
        self.builder().jump(after, &values);
        self.builder().enter(second);
        let values = otherwise();
        self.builder().jump(after, &values);
        self.builder().enter(after)
    }

    pub(crate) fn repeat_while(&self, condition: impl FnOnce() -> Value, body: impl FnOnce()) {
        self.repeat(condition, |_, _| body(), || {});
    }

    /// A loop that tests first. `body` is given the targets of `break` and `continue`.
    pub(crate) fn repeat(
        &self,
        condition: impl FnOnce() -> Value,
        body: impl FnOnce(ferrosol_ir::Block, ferrosol_ir::Block),
        step: impl FnOnce(),
    ) {
        let inside = self.new_block();
        let next = self.new_block();
        let after = self.new_block();
        let header = self.builder().enter_loop();
        let condition = condition();
        self.builder().branch(condition, inside, after);
        self.builder().enter(inside);
        body(after, next);
        self.builder().fall_into(next);
        step();
        self.builder().jump(header, &[]);
        self.builder().enter(after);
    }

    /// Runs `body` with each of `start`, `start + step` and so on below `end`.
    pub(crate) fn for_range(
        &self,
        start: impl Operand,
        end: Value,
        step: impl Operand,
        body: impl FnOnce(Value),
    ) {
        self.step_while(start, |position| self.lt(position, end), step, body);
    }

    /// The same for positions in calldata, where a negative offset can start an array below zero. `end` must be a whole
    /// number of steps from `start`.
    pub(crate) fn for_wrapping_range(
        &self,
        start: Value,
        end: Value,
        step: U256,
        body: impl FnOnce(Value),
    ) {
        self.step_while(
            start,
            |position| self.iszero(self.eq(position, end)),
            step,
            body,
        );
    }

    fn step_while(
        &self,
        start: impl Operand,
        goes_on: impl Fn(Value) -> Value,
        step: impl Operand,
        body: impl FnOnce(Value),
    ) {
        let position = self.declare(start);
        self.repeat_while(
            || goes_on(self.get(position)),
            || {
                body(self.get(position));
                self.advance(position, step);
            },
        );
    }
}
