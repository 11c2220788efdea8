//! Code that is ready to run. The operands of its pushes may be symbolic, as immutables are.

use ferrosol_target::{Instruction, Opcode, U256};

use crate::term::{Bytes, Term, Terms, WORD, join_words};

/// An instruction, with the word that it pushes if it is a push.
pub(super) type Decoded = (Instruction, Term);

pub(crate) struct Program {
    pub code: Bytes,
    /// The instruction that starts at each offset. It ends where an opcode is not constant.
    instructions: Vec<Option<Decoded>>,
    /// Whether nothing unknown comes after `instructions`.
    is_complete: bool,
}

impl Program {
    /// `has_arguments` tells that unknown bytes follow the code, as they do in a creation.
    pub(crate) fn new(code: Bytes, has_arguments: bool, terms: &mut Terms) -> Program {
        let mut constants = Vec::new();
        let mut unknown_bits = Vec::new();
        for &word in code.words() {
            let (constant, slices) = terms.slices(word);
            constants.push(constant);
            let spans = slices.iter().map(|slice| slice.place(U256::MAX));
            unknown_bits.push(spans.fold(U256::ZERO, |all, span| all | span));
        }
        let bytes = join_words(constants, code.len());
        let mut unknown = join_words(unknown_bits, code.len());
        unknown.extend([u8::from(has_arguments); WORD + 1]);

        let mut instructions = Vec::with_capacity(code.len());
        while let Some(instruction) = Instruction::decode(&bytes, instructions.len()) {
            let offset = instructions.len();
            let end = offset + instruction.size();
            // The byte after `DUPN` or `SWAPN` says what the instruction is, and whether it is one.
            let is_unknown = unknown[offset] != 0
                || (Instruction::takes_depth(bytes[offset]) && unknown[offset + 1] != 0);
            if is_unknown || (has_arguments && end > code.len()) {
                break;
            }
            let pushed = match instruction {
                Instruction::Push { width, .. } if unknown[offset..end].iter().any(|&b| b != 0) => {
                    code.read_number(offset + 1, width.into(), terms)
                }
                Instruction::Push { value, .. } => terms.constant(value),
                _ => Term::ZERO,
            };
            instructions.push(Some((instruction, pushed)));
            instructions.resize(end, None);
        }
        Program {
            is_complete: !has_arguments && instructions.len() >= code.len(),
            code,
            instructions,
        }
    }

    /// Returns `None` if the instruction is not known.
    pub(super) fn instruction(&self, offset: usize) -> Option<Decoded> {
        match self.instructions.get(offset) {
            Some(&decoded) => decoded,
            None => self
                .is_complete
                .then_some((Instruction::Op(Opcode::Stop), Term::ZERO)),
        }
    }

    /// Returns `None` if that is not known.
    pub(super) fn is_jump_target(&self, offset: U256) -> Option<bool> {
        match self.instructions.get(offset.saturating_to::<usize>()) {
            Some(decoded) => Some(matches!(
                decoded,
                Some((Instruction::Op(Opcode::JumpDest), _))
            )),
            None => self.is_complete.then_some(false),
        }
    }
}
