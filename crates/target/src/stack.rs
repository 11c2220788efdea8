//! The abstract stack stepper: what an instruction does to a stack of any kind of word.
//!
//! Gas formulas, variable locations and the prover all run bytecode on words that are not numbers.
//! The stack discipline is the same for all of them, and it is written here once. Pushes, copies
//! and swaps are carried out. Any other instruction has its operands popped and is handed back, so
//! that the caller can give it a meaning and push its result.
//!
//! The back end's stack checker does not use this module. It is there to find mistakes in the model
//! of the stack, so it keeps a model of its own.

use smallvec::SmallVec;

use crate::{Instruction, Opcode, U256};

/// The operands of an operation, with the one from the top of the stack first.
pub type PoppedOperands<Word> = SmallVec<[Word; 7]>;

/// What is left for the caller to do after [`step`].
#[derive(Debug, PartialEq, Eq)]
pub enum StepOutcome<Word> {
    /// Nothing: the instruction was a push, a copy or a swap.
    Done,
    /// The operands have been popped. The caller pushes the result, if the opcode has one.
    Operation(Opcode, PoppedOperands<Word>),
    /// The call fails here, because the byte is no opcode or the stack is too short.
    Invalid,
}

/// Runs one instruction on `stack`, whose last element is the top.
///
/// `constant` makes the word that stands for a pushed number.
#[inline]
pub fn step<Word: Copy>(
    stack: &mut Vec<Word>,
    instruction: Instruction,
    constant: impl FnOnce(U256) -> Word,
) -> StepOutcome<Word> {
    let height = stack.len();
    let Some(deepest) = height.checked_sub(instruction.inputs()) else {
        return StepOutcome::Invalid;
    };
    match instruction {
        Instruction::Push { value, .. } => stack.push(constant(value)),
        Instruction::Dup(_) => stack.push(stack[deepest]),
        Instruction::Swap(_) => stack.swap(deepest, height - 1),
        Instruction::Op(opcode) => {
            return StepOutcome::Operation(opcode, stack.drain(deepest..).rev().collect());
        }
        Instruction::Unknown(_) => return StepOutcome::Invalid,
    }
    StepOutcome::Done
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(stack: &str, instruction: Instruction) -> (String, StepOutcome<char>) {
        let mut words: Vec<char> = stack.chars().collect();
        let outcome = step(&mut words, instruction, |_| '#');
        (words.into_iter().collect(), outcome)
    }

    #[test]
    fn pushes_copies_and_swaps_are_carried_out() {
        let push = Instruction::Push {
            width: 0,
            value: U256::ZERO,
        };
        assert_eq!(run("abc", push), ("abc#".into(), StepOutcome::Done));
        assert_eq!(
            run("abc", Instruction::Dup(3)),
            ("abca".into(), StepOutcome::Done)
        );
        assert_eq!(
            run("abc", Instruction::Swap(2)),
            ("cba".into(), StepOutcome::Done)
        );
    }

    #[test]
    fn an_operation_gets_the_top_word_first() {
        let subtraction =
            StepOutcome::Operation(Opcode::Sub, PoppedOperands::from_slice(&['c', 'b']));
        let outcome = run("abc", Instruction::Op(Opcode::Sub));
        assert_eq!(outcome, ("a".into(), subtraction));
    }

    #[test]
    fn a_short_stack_and_an_unknown_byte_are_invalid() {
        assert_eq!(run("ab", Instruction::Swap(2)).1, StepOutcome::Invalid);
        assert_eq!(run("ab", Instruction::Dup(3)).1, StepOutcome::Invalid);
        assert_eq!(
            run("ab", Instruction::Unknown(0x0c)).1,
            StepOutcome::Invalid
        );
    }
}
