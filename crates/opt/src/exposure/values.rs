//! What the analysis knows of each SSA value: a number or an address, as a linear form.
//!
//! A number is the same however the compiler lays out memory. An address is not, so only a few operations may take
//! one: those whose result is another address, and those whose result does not depend on where the base lies. Any
//! other use of an address is refused, and that is how escape is found by data flow.

use ferrosol_ir::{Arithmetic, Function, Inst, InstData, IntType, Op, Opcode, Shape, U256, Value};
use oxc_index::{IndexVec, index_vec};

use super::linear::{Linear, MAX_MODEST, Symbol, modest_integer, wrapped};
use super::prover::Prover;
use crate::analysis::Fact;

/// Gas is below 2^64, so no memory, calldata or return data is as large as this.
pub(super) const MAX_SIZE: i128 = 1 << 44;
/// How far a condition is followed into the operations that made it.
const MAX_CONDITION_DEPTH: u32 = 6;

/// An access or a use of an address could not be proved harmless.
#[derive(Clone, Copy, Debug)]
pub(super) struct Unproved;

pub(super) type Proof<T = ()> = Result<T, Unproved>;

pub(super) fn require(holds: bool) -> Proof {
    if holds { Ok(()) } else { Err(Unproved) }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Base {
    /// The object that a Solidity reference leads to.
    Object(Value, Shape),
    /// The free memory pointer at the start of the assembly block that this instruction begins.
    Free(Inst),
}

/// Each form equals its word modulo 2^256.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Word {
    /// If `is_exact`, the form is known to lie in the range of a word, and so equals it as an integer.
    Number {
        form: Linear,
        is_exact: bool,
    },
    Address(Base, Linear),
    /// An address that has been rounded down to a multiple of 32, and so lies up to 31 bytes below this one.
    Aligned(Base, Linear),
    /// Perhaps an address. It may be passed along edges, and have no other use.
    Unknown,
}

impl Word {
    pub(super) fn exact(form: Linear) -> Word {
        Word::Number {
            form,
            is_exact: true,
        }
    }

    pub(super) fn is_number(&self) -> bool {
        matches!(self, Word::Number { .. })
    }
}

pub(super) struct Values<'f> {
    function: &'f Function,
    /// `None` for a number of which nothing is known but what the prover holds of its symbol.
    words: IndexVec<Value, Option<Word>>,
    symbol_count: u32,
    pub prover: Prover,
}

impl<'f> Values<'f> {
    pub(super) fn new(function: &'f Function) -> Values<'f> {
        let count = function.values.len();
        Values {
            function,
            words: index_vec![None; count],
            symbol_count: count as u32,
            prover: Prover::default(),
        }
    }

    /// A new unknown that stands for no value of the function.
    pub(super) fn fresh(&mut self, maximum: i128) -> Linear {
        let symbol = Symbol(self.symbol_count);
        self.symbol_count += 1;
        self.prover.set_maximum(symbol, maximum);
        Linear::symbol(symbol)
    }

    pub(super) fn set(&mut self, value: Value, word: Word) {
        self.words[value] = Some(word);
    }

    pub(super) fn get(&self, value: Value) -> Word {
        if let Some(word) = &self.words[value] {
            return word.clone();
        }
        match self
            .function
            .as_constant(value)
            .and_then(|&word| modest_integer(word))
        {
            Some(constant) => Word::Number {
                form: Linear::constant(constant),
                is_exact: constant >= 0,
            },
            None => Word::exact(own_symbol(value)),
        }
    }

    pub(super) fn require_numbers(&self, values: &[Value]) -> Proof {
        require(
            values
                .iter()
                .all(|&value| self.words[value].as_ref().is_none_or(Word::is_number)),
        )
    }

    pub(super) fn as_constant(&self, value: Value) -> Option<U256> {
        match &self.words[value] {
            Some(Word::Number { form, .. }) => form.as_constant().map(wrapped),
            Some(_) => None,
            None => self.function.as_constant(value).copied(),
        }
    }

    /// A form that equals a number as an integer. If its own may have wrapped, that is the value's symbol.
    pub(super) fn integer(&self, value: Value) -> Proof<Linear> {
        let Word::Number { form, is_exact } = self.get(value) else {
            return Err(Unproved);
        };
        Ok(if is_exact || self.prover.is_small(&form) {
            form
        } else {
            own_symbol(value)
        })
    }

    /// Two integers that are in the same order as two numbers, or as two addresses with one base.
    fn comparable(&self, a: Value, b: Value) -> Proof<(Linear, Linear)> {
        if let (Word::Address(base, first), Word::Address(other, second)) =
            (self.get(a), self.get(b))
        {
            require(
                base == other && self.prover.is_small(&first) && self.prover.is_small(&second),
            )?;
            return Ok((first, second));
        }
        Ok((self.integer(a)?, self.integer(b)?))
    }

    /// Takes in an instruction that neither touches memory nor is a marker.
    pub(super) fn evaluate(&mut self, inst: &InstData) -> Proof {
        let word = match (inst.op, &inst.args[..]) {
            (Op::Evm(Opcode::Add), &[a, b]) => sum(self.get(a), self.get(b))?,
            (Op::Evm(Opcode::Sub), &[a, b]) => difference(self.get(a), self.get(b))?,
            (Op::Checked(arithmetic, IntType { signed: false, .. }), &[a, b]) => {
                self.checked(arithmetic, a, b)?
            }
            (Op::Evm(Opcode::Lt | Opcode::Gt | Opcode::Eq), &[a, b])
                if self.require_numbers(&[a, b]).is_err() =>
            {
                self.comparable(a, b)?;
                None
            }
            (Op::Evm(Opcode::And), &[a, b]) => self.masked(a, b)?,
            (Op::AssumeRange(_), &[a]) => {
                self.require_numbers(&[a])?;
                Some(self.get(a))
            }
            (Op::Evm(opcode), &[a, b]) => {
                self.require_numbers(&[a, b])?;
                self.product_or_quotient(opcode, a, b)
            }
            (_, args) => {
                self.require_numbers(args)?;
                None
            }
        };
        match word {
            Some(word) => self.set(inst.result(), word),
            None => self.bound_results(inst),
        }
        Ok(())
    }

    /// Records the upper bound that the operation alone gives its result.
    pub(super) fn bound_results(&mut self, inst: &InstData) {
        if inst.results.len() == 1
            && let Ok(maximum) =
                i128::try_from(Fact::by_definition(self.function, inst.result()).max)
            && maximum <= MAX_MODEST
        {
            self.prover
                .set_maximum(Symbol(inst.result().raw()), maximum);
        }
    }

    /// Checked arithmetic goes on only if its result is exact.
    fn checked(&mut self, arithmetic: Arithmetic, a: Value, b: Value) -> Proof<Option<Word>> {
        let a = self.integer(a)?;
        let b = self.integer(b)?;
        let form = match arithmetic {
            Arithmetic::Add => Some(&a + &b),
            Arithmetic::Sub => {
                self.prover.assume_at_most(&b, &a);
                Some(&a - &b)
            }
            Arithmetic::Mul => product(&a, &b),
        };
        Ok(form.filter(Linear::is_modest).map(Word::exact))
    }

    fn masked(&mut self, a: Value, b: Value) -> Proof<Option<Word>> {
        let (mask, operand) = match (self.as_constant(a), self.as_constant(b)) {
            (Some(mask), _) => (mask, b),
            (_, Some(mask)) => (mask, a),
            _ => return self.require_numbers(&[a, b]).map(|()| None),
        };
        if mask != !U256::from(31) {
            return self.require_numbers(&[operand]).map(|()| None);
        }
        if let Word::Address(base, offset) = self.get(operand) {
            return Ok(Some(Word::Aligned(base, offset)));
        }
        let quotient = self.quotient(&self.integer(operand)?, 32);
        Ok(quotient
            .and_then(|quotient| quotient.scaled(32))
            .map(Word::exact))
    }

    fn product_or_quotient(&mut self, opcode: Opcode, a: Value, b: Value) -> Option<Word> {
        let (Word::Number { form: first, .. }, Word::Number { form: second, .. }) =
            (self.get(a), self.get(b))
        else {
            return None;
        };
        let power_of_two = first
            .as_constant()
            .filter(|bits| (0..64).contains(bits))
            .map(|bits| 1_i128 << bits);
        match opcode {
            Opcode::Mul => Some(Word::Number {
                form: product(&first, &second)?,
                is_exact: false,
            }),
            Opcode::Shl => Some(Word::Number {
                form: second.scaled(power_of_two?)?,
                is_exact: false,
            }),
            Opcode::Shr => self
                .quotient(&self.integer(b).ok()?, power_of_two?)
                .map(Word::exact),
            Opcode::Div => self
                .quotient(&self.integer(a).ok()?, second.as_constant()?)
                .map(Word::exact),
            _ => None,
        }
    }

    /// A small integer divided by a positive number, rounded down.
    fn quotient(&mut self, dividend: &Linear, divisor: i128) -> Option<Linear> {
        if divisor <= 0 || !self.prover.is_small(dividend) {
            return None;
        }
        if let Some(constant) = dividend.as_constant() {
            return Some(Linear::constant(constant / divisor));
        }
        let quotient = self.fresh(MAX_MODEST / divisor);
        let multiple = quotient.scaled(divisor)?;
        self.prover.assume_at_most(&multiple, dividend);
        self.prover
            .assume_at_most(dividend, &(&multiple + (divisor - 1)));
        Some(quotient)
    }

    /// Records whether a condition is other than zero, and what follows for its operands.
    pub(super) fn assume(&mut self, condition: Value, truth: bool) {
        self.assume_within(condition, truth, MAX_CONDITION_DEPTH);
    }

    /// Records that a number is this word.
    pub(super) fn assume_constant(&mut self, value: Value, word: U256) {
        if let (Ok(form), Some(constant @ 0..)) = (self.integer(value), modest_integer(word)) {
            self.prover.assume_equal(&form, &Linear::constant(constant));
        }
    }

    fn assume_within(&mut self, condition: Value, truth: bool, depth: u32) {
        let function = self.function;
        let definition = function.definition(condition).filter(|_| depth > 0);
        match definition.map(|inst| (inst.op, truth, &inst.args[..])) {
            Some((Op::Evm(Opcode::IsZero), _, &[a])) => self.assume_within(a, !truth, depth - 1),
            Some((Op::Evm(Opcode::Or), false, &[a, b]) | (Op::Evm(Opcode::And), true, &[a, b])) => {
                self.assume_within(a, truth, depth - 1);
                self.assume_within(b, truth, depth - 1);
            }
            Some((Op::Evm(Opcode::Lt), _, &[a, b]) | (Op::Evm(Opcode::Gt), _, &[b, a])) => {
                match self.comparable(a, b) {
                    Ok((a, b)) if truth => self.prover.assume_at_most(&(&a + 1), &b),
                    Ok((a, b)) => self.prover.assume_at_most(&b, &a),
                    Err(Unproved) => {}
                }
            }
            Some(
                (Op::Evm(Opcode::Eq), true, &[a, b])
                | (Op::Evm(Opcode::Sub | Opcode::Xor), false, &[a, b]),
            ) => {
                if let Ok((a, b)) = self.comparable(a, b) {
                    self.prover.assume_equal(&a, &b);
                }
            }
            Some((Op::Evm(Opcode::Eq), false, &[a, b]))
                if self.as_constant(b) == Some(U256::ZERO) =>
            {
                self.assume_within(a, true, depth - 1);
            }
            _ => match self.integer(condition) {
                Ok(form) if truth => self.prover.assume_at_most(&Linear::constant(1), &form),
                Ok(form) => self.prover.assume_at_most(&form, &Linear::constant(0)),
                Err(Unproved) => {}
            },
        }
    }
}

fn own_symbol(value: Value) -> Linear {
    Linear::symbol(Symbol(value.raw()))
}

fn product(a: &Linear, b: &Linear) -> Option<Linear> {
    match a.as_constant() {
        Some(factor) => b.scaled(factor),
        None => a.scaled(b.as_constant()?),
    }
}

/// A number whose form has grown too large is forgotten, which `None` stands for.
fn wrapping_number(form: Linear) -> Option<Word> {
    form.is_modest().then_some(Word::Number {
        form,
        is_exact: false,
    })
}

fn address(base: Base, offset: Linear) -> Proof<Option<Word>> {
    require(offset.is_modest())?;
    Ok(Some(Word::Address(base, offset)))
}

pub(super) fn sum(a: Word, b: Word) -> Proof<Option<Word>> {
    match (a, b) {
        (Word::Number { form: a, .. }, Word::Number { form: b, .. }) => {
            Ok(wrapping_number(&a + &b))
        }
        (Word::Address(base, offset), Word::Number { form, .. })
        | (Word::Number { form, .. }, Word::Address(base, offset)) => {
            address(base, &offset + &form)
        }
        _ => Err(Unproved),
    }
}

fn difference(a: Word, b: Word) -> Proof<Option<Word>> {
    match (a, b) {
        (Word::Number { form: a, .. }, Word::Number { form: b, .. }) => {
            Ok(wrapping_number(&a - &b))
        }
        (Word::Address(base, offset), Word::Number { form, .. }) => address(base, &offset - &form),
        (Word::Address(base, a), Word::Address(other, b)) if base == other => {
            Ok(wrapping_number(&a - &b))
        }
        _ => Err(Unproved),
    }
}
