//! All that the check knows of arithmetic, beside folding constants and commuting operands.

use ferrosol_ir::{Opcode, U256};
use ferrosol_target::word::{self, low_mask};
use smallvec::smallvec;

use crate::asm::{BitField, Instr};
use crate::check::terms::{StackTerm, StackTermTable, StackTerms, SymbolicWord};

/// The result of a pure opcode, in a normal form. Any shifts and masks by constants are written as
/// their [`BitField`]: at most one shift, and then always a mask.
pub(super) fn compute(
    opcode: Opcode,
    operands: StackTerms,
    terms: &mut StackTermTable,
) -> StackTerm {
    let Some((constant, word)) = split_constant(opcode, &operands, terms) else {
        return terms.apply(Instr::Op(opcode), operands, 0);
    };
    let (source, field) = as_field(word, terms);
    let field = field.then(opcode, constant);
    if field == BitField::WHOLE_WORD {
        return source;
    }
    let mask = terms.constant(field.mask);
    if field == BitField::ZERO {
        return mask;
    }
    let mut shifted = source;
    if field.shift != 0 {
        let (shift, bits) = BitField::shift_operation(field.shift);
        let bits = terms.constant(bits);
        shifted = terms.apply(Instr::Op(shift), smallvec![bits, source], 0);
    }
    terms.apply(Instr::Op(Opcode::And), smallvec![mask, shifted], 0)
}

/// For a shift or a mask of an unknown word by a constant, returns the constant and the word.
fn split_constant(
    opcode: Opcode,
    operands: &[StackTerm],
    terms: &StackTermTable,
) -> Option<(U256, StackTerm)> {
    if !BitField::supports(opcode) {
        return None;
    }
    match (
        terms.as_constant(operands[0]),
        terms.as_constant(operands[1]),
    ) {
        (Some(constant), None) => Some((constant, operands[1])),
        (None, Some(constant)) if opcode == Opcode::And => Some((constant, operands[0])),
        _ => None,
    }
}

/// Reads a term as a field of another, which is no field in turn.
fn as_field(word: StackTerm, terms: &StackTermTable) -> (StackTerm, BitField) {
    if let Some((opcode, operands)) = as_operation(word, terms)
        && let Some((constant, operand)) = split_constant(opcode, operands, terms)
    {
        let (source, field) = as_field(operand, terms);
        return (source, field.then(opcode, constant));
    }
    (word, BitField::WHOLE_WORD)
}

/// When a branch is taken.
#[derive(Clone, Copy)]
pub(super) struct BranchCondition {
    pub test: BranchTest,
    pub is_negated: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BranchTest {
    Always,
    IsNotZero(StackTerm),
    /// The lower term comes first.
    Differ(StackTerm, StackTerm),
}

impl BranchCondition {
    /// The condition that `word` is not zero.
    pub(super) fn new(mut word: StackTerm, terms: &StackTermTable) -> BranchCondition {
        let mut is_negated = false;
        while let Some((Opcode::IsZero, &[operand])) = as_operation(word, terms) {
            word = operand;
            is_negated = !is_negated;
        }
        let test = if let Some(constant) = terms.as_constant(word) {
            is_negated ^= constant.is_zero();
            BranchTest::Always
        } else if let Some((opcode, &[a, b])) = as_operation(word, terms)
            && matches!(opcode, Opcode::Eq | Opcode::Sub | Opcode::Xor)
        {
            is_negated ^= opcode == Opcode::Eq;
            BranchTest::Differ(a.min(b), a.max(b))
        } else {
            BranchTest::IsNotZero(word)
        };
        BranchCondition { test, is_negated }
    }
}

/// If `word` is an `or` of which one operand makes `test`, returns that operand and the other.
pub(super) fn split_disjunction(
    word: StackTerm,
    test: BranchTest,
    terms: &StackTermTable,
) -> Option<(StackTerm, StackTerm)> {
    let (Opcode::Or, &[a, b]) = as_operation(word, terms)? else {
        return None;
    };
    let mut orders = [(a, b), (b, a)].into_iter();
    orders.find(|&(first, _)| BranchCondition::new(first, terms).test == test)
}

fn as_operation(word: StackTerm, terms: &StackTermTable) -> Option<(Opcode, &[StackTerm])> {
    match terms.get(word) {
        SymbolicWord::Computed {
            instr: Instr::Op(opcode),
            args,
            ..
        } => Some((*opcode, args)),
        _ => None,
    }
}

/// The bits of a word that are known to be zero, and those that are known to be one.
#[derive(Clone, Copy)]
pub(super) struct PartialWord {
    zeros: U256,
    ones: U256,
}

impl PartialWord {
    /// A word that has `value` in the field of `width` bits from bit `start` up.
    pub(super) fn with_field(start: u32, width: u32, value: usize) -> PartialWord {
        let ones = U256::from(value) << start;
        let zeros = (low_mask(width as usize) << start) & !ones;
        PartialWord { zeros, ones }
    }

    /// Given this of `word`, returns the term that `word` is a field of, and what is known of that.
    /// Returns `None` if the field can never be as described.
    pub(super) fn of_source(
        self,
        word: StackTerm,
        terms: &StackTermTable,
    ) -> Option<(StackTerm, PartialWord)> {
        let (source, field) = as_field(word, terms);
        let known = PartialWord {
            zeros: field.source_bits(self.zeros),
            ones: field.source_bits(self.ones),
        };
        (self.ones & !field.mask)
            .is_zero()
            .then_some((source, known))
    }

    fn exact(word: U256) -> PartialWord {
        PartialWord {
            zeros: !word,
            ones: word,
        }
    }

    pub(super) fn as_exact(self) -> Option<U256> {
        (self.zeros == !self.ones).then_some(self.ones)
    }

    /// What is known of `word`, given this of the term `input`. Returns `None` unless `word` is made
    /// of that term and constants alone, by the operations of a jump table.
    pub(super) fn propagate(
        self,
        input: StackTerm,
        word: StackTerm,
        terms: &StackTermTable,
    ) -> Option<PartialWord> {
        if word == input {
            return Some(self);
        }
        if let Some(constant) = terms.as_constant(word) {
            return Some(PartialWord::exact(constant));
        }
        let (opcode, &[first, second]) = as_operation(word, terms)? else {
            return None;
        };
        let first = self.propagate(input, first, terms)?;
        let second = self.propagate(input, second, terms)?;
        match opcode {
            Opcode::And => Some(PartialWord {
                zeros: first.zeros | second.zeros,
                ones: first.ones & second.ones,
            }),
            Opcode::Shl | Opcode::Shr => {
                let bits = first.as_exact()?;
                Some(PartialWord {
                    zeros: !word::eval(opcode, &[bits, !second.zeros])?,
                    ones: word::eval(opcode, &[bits, second.ones])?,
                })
            }
            _ => word::eval(opcode, &[first.as_exact()?, second.as_exact()?]).map(Self::exact),
        }
    }
}
