//! All that the check knows of arithmetic, beside folding constants and commuting operands.

use ferrosol_ir::{Opcode, U256};
use ferrosol_target::word::{self, low_mask};
use smallvec::smallvec;

use crate::asm::Instr;
use crate::check::terms::{StackTerm, StackTermTable, StackTerms, SymbolicWord};

/// The result of a pure opcode, in a normal form. A mask that clears bits at one end of a word is
/// written as a shift there and back.
pub(super) fn compute(
    opcode: Opcode,
    operands: StackTerms,
    terms: &mut StackTermTable,
) -> StackTerm {
    let constant = |index: usize| terms.as_constant(*operands.get(index)?);
    let normal_form = match (opcode, constant(0), constant(1)) {
        (Opcode::And, Some(mask), None) => mask_by_shifts(mask, operands[1], terms),
        (Opcode::And, None, Some(mask)) => mask_by_shifts(mask, operands[0], terms),
        (Opcode::Shl | Opcode::Shr, Some(bits), None) => {
            Some(shift(opcode, bits.saturating_to(), operands[1], terms))
        }
        _ => None,
    };
    normal_form.unwrap_or_else(|| terms.apply(Instr::Op(opcode), operands, 0))
}

fn mask_by_shifts(mask: U256, word: StackTerm, terms: &mut StackTermTable) -> Option<StackTerm> {
    let cleared = mask.count_zeros();
    let (there, back) = if mask.trailing_zeros() == cleared {
        (Opcode::Shr, Opcode::Shl)
    } else if mask.leading_zeros() == cleared {
        (Opcode::Shl, Opcode::Shr)
    } else {
        return None;
    };
    let shifted = shift(there, cleared, word, terms);
    Some(shift(back, cleared, shifted, terms))
}

fn shift(opcode: Opcode, bits: usize, word: StackTerm, terms: &mut StackTermTable) -> StackTerm {
    match bits {
        0 => word,
        U256::BITS.. => terms.constant(U256::ZERO),
        _ => {
            let bits = terms.constant(U256::from(bits));
            terms.apply(Instr::Op(opcode), smallvec![bits, word], 0)
        }
    }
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
