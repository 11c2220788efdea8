//! Symbolic evaluation: each SSA value is a number or an address, given by a linear form.
//!
//! A *number* is the same however the compiler lays out memory. An *address* is not, so it is kept
//! as a base plus an offset, and only two kinds of operation may take one: those whose result is
//! another address, and those whose result does not depend on where the base lies. Any other use of
//! an address fails the proof. That is how the analysis finds, by data flow, an address that
//! escapes.
//!
//! With `data` an array in memory and `i` an unknown number:
//!
//! ```text
//! p = add data, 32      the address  data + 32
//! q = add p, i          the address  data + 32 + i
//! d = sub q, data       the number   32 + i, modulo 2^256
//! c = lt p, q           a number if i is proved small; otherwise q may have wrapped
//! h = mul q, 2          fails: the result depends on where data lies
//! ```
//!
//! A form equals its word only modulo 2^256, but the prover reasons about integers. So a form goes
//! to the prover only if it is known not to have wrapped: see [`ValueTable::integer`].

use ferrosol_ir::tuning::analysis::MAX_CONDITION_DEPTH;
use ferrosol_ir::{Arithmetic, Function, Inst, InstData, IntType, Op, Opcode, Shape, U256, Value};
use oxc_index::{IndexVec, index_vec};

use super::linear::{LinearForm, LinearVariable, MAX_MAGNITUDE, integer_to_word, word_to_integer};
use super::proof::{BoundsResult, Unproved, require};
use super::prover::InequalityProver;
use crate::lattice::LatticeValue;

/// The size of a word in bytes.
pub(super) const WORD_SIZE: i128 = 32;
/// A shift by fewer bits than this is followed as a product or a quotient.
const SHIFT_LIMIT: i128 = 64;

/// The place in memory that an address is an offset from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum AddressBase {
    /// The object that a Solidity reference points to.
    Object(Value, Shape),
    /// The free memory pointer at the start of the assembly block that this marker begins.
    FreePointer(Inst),
}

/// What the analysis knows about one SSA value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum SymbolicValue {
    /// A word that does not depend on the layout of memory.
    Number {
        /// Equal to the word modulo 2^256.
        form: LinearForm,
        /// Whether the form is known to lie in the range of a word, and so equals it as an integer.
        is_exact: bool,
    },
    /// A base plus an offset, modulo 2^256.
    Address(AddressBase, LinearForm),
    /// Such an address rounded down to a multiple of 32, which lowers it by up to 31 bytes.
    Aligned(AddressBase, LinearForm),
    /// Perhaps an address. It may be passed along edges, and may have no other use.
    Unknown,
}

/// The result of an operation. `None` is an opaque number: one that has no better form than a
/// variable of its own.
pub(super) type Evaluated = Option<SymbolicValue>;

impl SymbolicValue {
    /// A number that equals its form as an integer.
    pub(super) fn exact(form: LinearForm) -> SymbolicValue {
        SymbolicValue::Number {
            form,
            is_exact: true,
        }
    }

    /// A number that equals its form modulo 2^256. It is opaque if the form has grown too large.
    fn wrapping(form: LinearForm) -> Evaluated {
        form.is_within_limits().then_some(SymbolicValue::Number {
            form,
            is_exact: false,
        })
    }

    /// An address. Unlike a number, it cannot become opaque, so too large an offset fails the
    /// proof.
    fn address(base: AddressBase, offset: LinearForm) -> BoundsResult<Evaluated> {
        require(offset.is_within_limits())?;
        Ok(Some(SymbolicValue::Address(base, offset)))
    }

    pub(super) fn is_number(&self) -> bool {
        matches!(self, SymbolicValue::Number { .. })
    }

    /// The result of `ADD`. At most one operand may be an address.
    pub(super) fn plus(self, other: SymbolicValue) -> BoundsResult<Evaluated> {
        use SymbolicValue::{Address, Number};
        match (self, other) {
            (Number { form: a, .. }, Number { form: b, .. }) => Ok(Self::wrapping(&a + &b)),
            (Address(base, offset), Number { form, .. })
            | (Number { form, .. }, Address(base, offset)) => Self::address(base, &offset + &form),
            _ => Err(Unproved),
        }
    }

    /// The result of `SUB`. The distance between two addresses with the same base is a number.
    fn minus(self, other: SymbolicValue) -> BoundsResult<Evaluated> {
        use SymbolicValue::{Address, Number};
        match (self, other) {
            (Number { form: a, .. }, Number { form: b, .. }) => Ok(Self::wrapping(&a - &b)),
            (Address(base, offset), Number { form, .. }) => Self::address(base, &offset - &form),
            (Address(base_a, a), Address(base_b, b)) if base_a == base_b => {
                Ok(Self::wrapping(&a - &b))
            }
            _ => Err(Unproved),
        }
    }
}

/// The symbolic value of each SSA value of a function, and what is known about their variables.
pub(super) struct ValueTable<'f> {
    function: &'f Function,
    /// `None` for a constant or an opaque number.
    symbolic: IndexVec<Value, Evaluated>,
    /// Each SSA value has the variable of its own index. Further variables are numbered after
    /// those.
    variable_count: u32,
    /// Holds the inequalities that are true at the current point of the walk.
    pub prover: InequalityProver,
}

impl<'f> ValueTable<'f> {
    pub(super) fn new(function: &'f Function) -> ValueTable<'f> {
        let count = function.values.len();
        ValueTable {
            function,
            symbolic: index_vec![None; count],
            variable_count: count as u32,
            prover: InequalityProver::default(),
        }
    }

    /// A new variable from 0 to `maximum`, which stands for no value of the function.
    pub(super) fn new_variable(&mut self, maximum: i128) -> LinearForm {
        let variable = LinearVariable(self.variable_count);
        self.variable_count += 1;
        self.prover.set_maximum(variable, maximum);
        LinearForm::variable(variable)
    }

    pub(super) fn set(&mut self, value: Value, symbolic: SymbolicValue) {
        self.symbolic[value] = Some(symbolic);
    }

    pub(super) fn get(&self, value: Value) -> SymbolicValue {
        if let Some(symbolic) = &self.symbolic[value] {
            return symbolic.clone();
        }
        if let Some(&word) = self.function.as_constant(value)
            && let Some(constant) = word_to_integer(word)
        {
            let form = LinearForm::constant(constant);
            return SymbolicValue::Number {
                form,
                is_exact: constant >= 0,
            };
        }
        SymbolicValue::exact(opaque_form(value))
    }

    pub(super) fn is_number(&self, value: Value) -> bool {
        self.symbolic[value]
            .as_ref()
            .is_none_or(SymbolicValue::is_number)
    }

    /// Fails if one of the values may be an address.
    pub(super) fn require_numbers(&self, values: &[Value]) -> BoundsResult {
        require(values.iter().all(|&value| self.is_number(value)))
    }

    /// The word of a value that is a constant, or whose form has folded to one.
    pub(super) fn as_constant(&self, value: Value) -> Option<U256> {
        match &self.symbolic[value] {
            Some(SymbolicValue::Number { form, .. }) => form.as_constant().map(integer_to_word),
            Some(_) => None,
            None => self.function.as_constant(value).copied(),
        }
    }

    /// A form that equals a number as an integer. If the number's form may have wrapped, the number
    /// is treated as opaque. Fails if the value may be an address.
    pub(super) fn integer(&self, value: Value) -> BoundsResult<LinearForm> {
        let SymbolicValue::Number { form, is_exact } = self.get(value) else {
            return Err(Unproved);
        };
        if is_exact || self.prover.proves_small(&form) {
            return Ok(form);
        }
        Ok(opaque_form(value))
    }

    /// Two integers that compare as `a` and `b` do. These must be two numbers, or two addresses
    /// with the same base that have not wrapped.
    fn comparable_forms(&self, a: Value, b: Value) -> BoundsResult<(LinearForm, LinearForm)> {
        if let SymbolicValue::Address(base_a, offset_a) = self.get(a)
            && let SymbolicValue::Address(base_b, offset_b) = self.get(b)
        {
            require(base_a == base_b)?;
            require(self.prover.proves_small(&offset_a))?;
            require(self.prover.proves_small(&offset_b))?;
            return Ok((offset_a, offset_b));
        }
        Ok((self.integer(a)?, self.integer(b)?))
    }

    /// Evaluates an instruction that is neither a marker nor an access to memory by assembly.
    pub(super) fn evaluate(&mut self, inst: &InstData) -> BoundsResult {
        let result = match (inst.op, &inst.args[..]) {
            (Op::Evm(Opcode::Add), &[a, b]) => self.get(a).plus(self.get(b))?,
            (Op::Evm(Opcode::Sub), &[a, b]) => self.get(a).minus(self.get(b))?,
            (Op::Checked(arithmetic, IntType { signed: false, .. }), &[a, b]) => {
                self.evaluate_checked(arithmetic, a, b)?
            }
            (Op::Evm(Opcode::Lt | Opcode::Gt | Opcode::Eq), &[a, b]) => {
                if !self.is_number(a) || !self.is_number(b) {
                    self.comparable_forms(a, b)?;
                }
                None
            }
            (Op::Evm(Opcode::And), &[a, b]) => self.evaluate_and(a, b)?,
            (Op::AssumeRange(_), &[operand]) => {
                require(self.is_number(operand))?;
                Some(self.get(operand))
            }
            (Op::Evm(opcode), &[a, b]) => {
                self.require_numbers(&[a, b])?;
                self.evaluate_product_or_quotient(opcode, a, b)
            }
            (_, args) => {
                self.require_numbers(args)?;
                None
            }
        };
        match result {
            Some(symbolic) => self.set(inst.result(), symbolic),
            None => self.bound_opaque_result(inst),
        }
        Ok(())
    }

    /// Records the upper bound that the operation alone gives to its result, such as 255 for
    /// `BYTE`.
    pub(super) fn bound_opaque_result(&mut self, inst: &InstData) {
        if inst.results.len() != 1 {
            return;
        }
        let result = inst.result();
        if let Ok(maximum) = i128::try_from(LatticeValue::of_definition(self.function, result).max)
            && maximum <= MAX_MAGNITUDE
        {
            self.prover
                .set_maximum(LinearVariable(result.raw()), maximum);
        }
    }

    /// Unsigned checked arithmetic reverts where it would wrap, so its result is exact.
    fn evaluate_checked(
        &mut self,
        arithmetic: Arithmetic,
        a: Value,
        b: Value,
    ) -> BoundsResult<Evaluated> {
        let a = self.integer(a)?;
        let b = self.integer(b)?;
        let form = match arithmetic {
            Arithmetic::Add => Some(&a + &b),
            Arithmetic::Sub => {
                self.prover.assume_at_most(&b, &a);
                Some(&a - &b)
            }
            Arithmetic::Mul => a.product(&b),
        };
        Ok(form
            .filter(LinearForm::is_within_limits)
            .map(SymbolicValue::exact))
    }

    /// Follows `and(x, not(31))`, which rounds down to whole words. Any other `AND` is opaque.
    fn evaluate_and(&mut self, a: Value, b: Value) -> BoundsResult<Evaluated> {
        let word_mask = !U256::from(WORD_SIZE - 1);
        let operand = match (self.as_constant(a), self.as_constant(b)) {
            (Some(mask), _) if mask == word_mask => b,
            (None, Some(mask)) if mask == word_mask => a,
            _ => {
                self.require_numbers(&[a, b])?;
                return Ok(None);
            }
        };
        if let SymbolicValue::Address(base, offset) = self.get(operand) {
            return Ok(Some(SymbolicValue::Aligned(base, offset)));
        }
        let Some(words) = self.quotient(&self.integer(operand)?, WORD_SIZE) else {
            return Ok(None);
        };
        Ok(words.scaled(WORD_SIZE).map(SymbolicValue::exact))
    }

    /// Follows a multiplication, a division or a shift by a constant. Any other opcode is opaque.
    fn evaluate_product_or_quotient(&mut self, opcode: Opcode, a: Value, b: Value) -> Evaluated {
        let SymbolicValue::Number { form: first, .. } = self.get(a) else {
            return None;
        };
        let SymbolicValue::Number { form: second, .. } = self.get(b) else {
            return None;
        };
        match opcode {
            Opcode::Mul => SymbolicValue::wrapping(first.product(&second)?),
            Opcode::Shl => SymbolicValue::wrapping(second.scaled(shift_factor(&first)?)?),
            Opcode::Shr => {
                let dividend = self.integer(b).ok()?;
                self.quotient(&dividend, shift_factor(&first)?)
                    .map(SymbolicValue::exact)
            }
            Opcode::Div => {
                let dividend = self.integer(a).ok()?;
                self.quotient(&dividend, second.as_constant()?)
                    .map(SymbolicValue::exact)
            }
            _ => None,
        }
    }

    /// A small integer divided by a positive constant, rounded down. The result is a new variable
    /// `q`, with `divisor·q ≤ dividend ≤ divisor·q + divisor - 1`.
    fn quotient(&mut self, dividend: &LinearForm, divisor: i128) -> Option<LinearForm> {
        if divisor <= 0 || !self.prover.proves_small(dividend) {
            return None;
        }
        if let Some(constant) = dividend.as_constant() {
            return Some(LinearForm::constant(constant / divisor));
        }
        let quotient = self.new_variable(MAX_MAGNITUDE / divisor);
        let multiple = quotient.scaled(divisor)?;
        self.prover.assume_at_most(&multiple, dividend);
        self.prover
            .assume_at_most(dividend, &(&multiple + (divisor - 1)));
        Some(quotient)
    }

    /// Records that a number equals a constant.
    pub(super) fn assume_constant(&mut self, value: Value, word: U256) {
        if let Ok(form) = self.integer(value)
            && let Some(constant @ 0..) = word_to_integer(word)
        {
            self.prover
                .assume_equal(&form, &LinearForm::constant(constant));
        }
    }

    /// Records whether a condition is true (not zero), and what follows for its operands.
    pub(super) fn assume(&mut self, condition: Value, is_true: bool) {
        self.assume_to_depth(condition, is_true, MAX_CONDITION_DEPTH);
    }

    fn assume_to_depth(&mut self, condition: Value, is_true: bool, depth: u32) {
        let (opcode, args) = match self.function.definition(condition) {
            Some(InstData {
                op: Op::Evm(opcode),
                args,
                ..
            }) if depth > 0 => (*opcode, &args[..]),
            _ => return self.assume_opaque_condition(condition, is_true),
        };
        match (opcode, is_true, args) {
            (Opcode::IsZero, _, &[operand]) => self.assume_to_depth(operand, !is_true, depth - 1),
            (Opcode::Or, false, &[a, b]) | (Opcode::And, true, &[a, b]) => {
                self.assume_to_depth(a, is_true, depth - 1);
                self.assume_to_depth(b, is_true, depth - 1);
            }
            (Opcode::Lt, _, &[a, b]) | (Opcode::Gt, _, &[b, a]) => self.assume_less(a, b, is_true),
            (Opcode::Eq, true, &[a, b]) | (Opcode::Sub | Opcode::Xor, false, &[a, b]) => {
                if let Ok((a, b)) = self.comparable_forms(a, b) {
                    self.prover.assume_equal(&a, &b);
                }
            }
            (Opcode::Eq, false, &[a, b]) if self.as_constant(b) == Some(U256::ZERO) => {
                self.assume_to_depth(a, true, depth - 1);
            }
            _ => self.assume_opaque_condition(condition, is_true),
        }
    }

    /// Records whether `a < b`.
    fn assume_less(&mut self, a: Value, b: Value, is_less: bool) {
        let Ok((a, b)) = self.comparable_forms(a, b) else {
            return;
        };
        if is_less {
            self.prover.assume_at_most(&(&a + 1), &b);
        } else {
            self.prover.assume_at_most(&b, &a);
        }
    }

    /// Records only whether the condition itself is zero.
    fn assume_opaque_condition(&mut self, condition: Value, is_true: bool) {
        let Ok(form) = self.integer(condition) else {
            return;
        };
        if is_true {
            self.prover.assume_at_most(&LinearForm::constant(1), &form);
        } else {
            self.prover.assume_at_most(&form, &LinearForm::constant(0));
        }
    }
}

/// The form that says nothing about a number but that it equals itself.
fn opaque_form(value: Value) -> LinearForm {
    LinearForm::variable(LinearVariable(value.raw()))
}

/// Two to the power of a shift amount, if that amount is a small constant.
fn shift_factor(amount: &LinearForm) -> Option<i128> {
    match amount.as_constant()? {
        bits @ 0..SHIFT_LIMIT => Some(1 << bits),
        _ => None,
    }
}
