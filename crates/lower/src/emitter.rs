//! The lowest layer of lowering: a wrapper of the IR builder with one method for each common
//! opcode, and with structured control flow.
//!
//! The builder is held in a `RefCell`, so every method takes `&self`. That lets calls nest as they
//! do in Yul, as in `self.mstore(to, self.add(a, b))`, and lets both arms of a branch be closures
//! over the same emitter.
//!
//! Rust evaluates arguments from left to right, and that is the order in which the instructions are
//! emitted. The order reaches the bytecode. So does the order in which constants are first used,
//! since each then gets its value number.

use std::cell::{Cell, RefCell, RefMut};

use ferrosol_ir::{
    Block, Builder, Failure, FuncId, Function, IntType, Op, Opcode, Operand, U256, Value, Values,
    Variable,
};
use ferrosol_source::{Span, with_stack};
use ferrosol_target::word::low_mask;
use smallvec::smallvec;

/// Emits the instructions of one IR function. It knows words, but no Solidity types.
pub(crate) struct Emitter {
    builder: RefCell<Builder>,
    /// Whether coverage tools count the code that is being emitted.
    is_counted: Cell<bool>,
}

/// The blocks that `break` and `continue` jump to.
#[derive(Clone, Copy)]
pub(crate) struct LoopTargets {
    pub on_break: Block,
    pub on_continue: Block,
}

/// Defines a method for each opcode. An operand may be a value or a Rust integer.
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
        evm_return(start, length) = Return;
    }

    /// Starts a function, and returns its emitter and its parameters.
    pub(crate) fn new(
        name: &str,
        span: Span,
        parameter_count: usize,
        result_count: usize,
    ) -> (Emitter, Values) {
        let function = Function::new(name, span, parameter_count, result_count);
        let parameters = Values::from_slice(function.parameters());
        let emitter = Emitter {
            builder: RefCell::new(Builder::new(function)),
            is_counted: Cell::new(true),
        };
        (emitter, parameters)
    }

    pub(crate) fn finish(self) -> Function {
        self.builder.into_inner().finish()
    }

    /// Borrows the builder. No other method of the emitter may be called while the borrow lasts.
    pub(crate) fn builder(&self) -> RefMut<'_, Builder> {
        self.builder.borrow_mut()
    }

    /// Returns the value for an operand. A Rust integer becomes a constant.
    pub(crate) fn value(&self, operand: impl Operand) -> Value {
        self.builder().value(operand)
    }

    pub(crate) fn zeros(&self, count: usize) -> Values {
        smallvec::smallvec![self.value(0); count]
    }

    pub(crate) fn as_constant(&self, value: Value) -> Option<U256> {
        self.builder().as_constant(value)
    }

    /// Emits an instruction that has one result.
    pub(crate) fn op(&self, op: impl Into<Op>, args: &[Value]) -> Value {
        self.builder().op(op, args)
    }

    /// Emits an instruction that has no result.
    pub(crate) fn effect(&self, op: impl Into<Op>, args: &[Value]) {
        self.builder().effect(op, args);
    }

    pub(crate) fn call(&self, callee: FuncId, args: &[Value], result_count: usize) -> Values {
        self.builder().call(callee, args, result_count)
    }

    /// Emits a guard that fails if `condition` is not zero.
    pub(crate) fn fail_if(&self, condition: Value, failure: Failure) {
        self.builder().fail_if(condition, failure);
    }

    /// Emits a guard that fails if `condition` is zero.
    pub(crate) fn fail_unless(&self, condition: Value, failure: Failure) {
        self.builder().fail_unless(condition, failure);
    }

    /// Compares two words, by `ISZERO` if the second is the constant zero.
    pub(crate) fn equals(&self, a: Value, b: Value) -> Value {
        if self.as_constant(b) == Some(U256::ZERO) {
            self.iszero(a)
        } else {
            self.eq(a, b)
        }
    }

    /// Returns whether the instruction that defines a word shows it to be less than 2^`bits`.
    pub(crate) fn fits_in_bits(&self, word: Value, bits: usize) -> bool {
        use Opcode::{Address, And, Caller, Eq, Gt, IsZero, Lt, Origin, SGt, SLt};
        let function = &self.builder().function;
        let Some(inst) = function.definition(word) else {
            return false;
        };
        let greatest_width = match inst.op {
            Op::Evm(IsZero | Eq | Lt | Gt | SLt | SGt) => 1,
            Op::Evm(Address | Caller | Origin) => 160,
            Op::Evm(And) => function
                .as_constant(inst.args[0])
                .map_or(256, U256::bit_len),
            Op::Checked(_, ty) | Op::AssumeRange(ty) if !ty.signed => ty.bits.into(),
            _ => 256,
        };
        greatest_width <= bits
    }

    /// Keeps the low `bits` bits of a word. This emits nothing if it is seen to have no others.
    pub(crate) fn low_bits(&self, bits: usize, word: Value) -> Value {
        if self.fits_in_bits(word, bits) {
            word
        } else {
            self.and(low_mask(bits), word)
        }
    }

    /// Returns a word that is not zero if `word` is 2^64 or more. That is solc's limit for lengths,
    /// offsets and addresses in memory.
    pub(crate) fn exceeds_64_bits(&self, word: Value) -> Value {
        self.shr(64, word)
    }

    /// Promises the optimizer that `word` is less than 2^`bits`.
    pub(crate) fn assume_unsigned(&self, bits: u16, word: Value) -> Value {
        let range = IntType {
            signed: false,
            bits,
        };
        self.op(Op::AssumeRange(range), &[word])
    }

    /// Declares a mutable variable. The builder converts its reads and writes to SSA form.
    pub(crate) fn declare(&self, value: impl Operand) -> Variable {
        self.builder().declare(value)
    }

    pub(crate) fn get(&self, variable: Variable) -> Value {
        self.builder().read(variable)
    }

    pub(crate) fn get_all(&self, variables: &[Variable]) -> Values {
        variables
            .iter()
            .map(|&variable| self.get(variable))
            .collect()
    }

    pub(crate) fn set(&self, variable: Variable, value: impl Operand) {
        self.builder().assign(variable, value);
    }

    /// Assigns values to variables in pairs, until either list ends.
    pub(crate) fn set_all(&self, variables: &[Variable], values: &[Value]) {
        for (&variable, &value) in variables.iter().zip(values) {
            self.set(variable, value);
        }
    }

    /// Adds `step` to a variable, and returns its previous value.
    pub(crate) fn post_increment(&self, variable: Variable, step: impl Operand) -> Value {
        let before = self.get(variable);
        self.set(variable, self.add(before, step));
        before
    }

    /// Attributes the code that `emit` emits to `span`. It also grows the native stack if needed,
    /// since lowering recurses through this method.
    pub(crate) fn with_span<T>(&self, span: Span, emit: impl FnOnce() -> T) -> T {
        let outer = self.builder().set_span(span);
        let result = with_stack(emit);
        self.builder().set_span(outer);
        result
    }

    /// Emits code that coverage tools do not count, such as the definition of a constant.
    pub(crate) fn without_marks<T>(&self, emit: impl FnOnce() -> T) -> T {
        let outer = self.is_counted.replace(false);
        let result = emit();
        self.is_counted.set(outer);
        result
    }

    pub(crate) fn is_counted(&self) -> bool {
        self.is_counted.get()
    }

    pub(crate) fn new_block(&self) -> Block {
        self.builder().new_block()
    }

    pub(crate) fn jump(&self, target: Block) {
        self.builder().jump(target, &[]);
    }

    /// Emits `if condition { then }`.
    pub(crate) fn if_then(&self, condition: Value, then: impl FnOnce()) {
        let inside = self.new_block();
        let after = self.new_block();
        self.builder().branch(condition, inside, after);
        self.builder().enter(inside);
        then();
        self.builder().fall_into(after);
    }

    /// Emits an `if` and `else` whose two arms coverage tools count. The code jumps to reach
    /// `then`.
    pub(crate) fn counted_if_else(
        &self,
        condition: Value,
        then: impl FnOnce(),
        otherwise: impl FnOnce(),
    ) {
        self.effect(Op::Mark, &[]);
        self.if_else(condition, then, otherwise);
    }

    /// Emits `if condition { then } else { otherwise }`.
    pub(crate) fn if_else(&self, condition: Value, then: impl FnOnce(), otherwise: impl FnOnce()) {
        self.if_else_values(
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

    /// Emits a conditional expression whose arms yield one value.
    pub(crate) fn if_else_value(
        &self,
        condition: Value,
        then: impl FnOnce() -> Value,
        otherwise: impl FnOnce() -> Value,
    ) -> Value {
        self.if_else_values(
            condition,
            1,
            || smallvec![then()],
            || smallvec![otherwise()],
        )[0]
    }

    /// Emits a conditional expression whose arms yield `count` values.
    pub(crate) fn if_else_values(
        &self,
        condition: Value,
        count: usize,
        then: impl FnOnce() -> Values,
        otherwise: impl FnOnce() -> Values,
    ) -> Values {
        let first = self.new_block();
        let second = self.new_block();
        let after = self.builder().new_block_with_parameters(count);
        self.builder().branch(condition, first, second);
        self.builder().enter(first);
        let values = then();
        self.builder().jump(after, &values);
        self.builder().enter(second);
        let values = otherwise();
        self.builder().jump(after, &values);
        self.builder().enter(after)
    }

    pub(crate) fn while_loop(&self, condition: impl FnOnce() -> Value, body: impl FnOnce()) {
        self.for_loop(condition, |_| body(), || {});
    }

    /// Emits `for (; condition; step) body`.
    pub(crate) fn for_loop(
        &self,
        condition: impl FnOnce() -> Value,
        body: impl FnOnce(LoopTargets),
        step: impl FnOnce(),
    ) {
        let inside = self.new_block();
        let on_continue = self.new_block();
        let on_break = self.new_block();

        let header = self.builder().enter_loop();
        let condition = condition();
        self.builder().branch(condition, inside, on_break);

        self.builder().enter(inside);
        body(LoopTargets {
            on_break,
            on_continue,
        });
        self.builder().fall_into(on_continue);
        step();
        self.jump(header);
        self.builder().enter(on_break);
    }

    /// Emits a loop over `start`, `start + step` and so on, while that is below `end`.
    pub(crate) fn for_range(
        &self,
        start: impl Operand,
        end: Value,
        step: impl Operand,
        body: impl FnOnce(Value),
    ) {
        self.step_while(start, |position| self.lt(position, end), step, body);
    }

    /// Emits a loop that runs until its position equals `end`, which must be a whole number of
    /// steps from `start`. It is for calldata, where a negative offset can make an array start
    /// below zero.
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
        condition: impl Fn(Value) -> Value,
        step: impl Operand,
        body: impl FnOnce(Value),
    ) {
        let position = self.declare(start);
        let iteration = || {
            body(self.get(position));
            self.post_increment(position, step);
        };
        self.while_loop(|| condition(self.get(position)), iteration);
    }
}
