//! Reads bytecode as instructions.

use ferrosol_target::{Opcode, U256};
use rustc_hash::FxHashSet;

/// The bytes that follow the instruction at `offset` as its operand.
pub(crate) fn operand(code: &[u8], offset: usize) -> &[u8] {
    &code[offset + 1..code.len().min(offset + 1 + Opcode::operand_length(code[offset]))]
}

pub(crate) fn offsets(code: &[u8]) -> impl Iterator<Item = usize> {
    let within = |offset: usize| (offset < code.len()).then_some(offset);
    std::iter::successors(within(0), move |&offset| within(offset + 1 + operand(code, offset).len()))
}

/// The words that the code pushes.
pub(crate) fn constants(code: &[u8]) -> impl Iterator<Item = U256> {
    offsets(code).map(|offset| operand(code, offset)).filter(|bytes| !bytes.is_empty()).map(U256::from_be_slice)
}

/// Data follows the code, after an `INVALID` that nothing jumps past.
pub(crate) fn share_visited(code: &[u8], visited: &FxHashSet<usize>) -> f64 {
    let ends_code = |offset: usize| {
        code[offset] == Opcode::Invalid as u8 && code.get(offset + 1) != Some(&(Opcode::JumpDest as u8))
    };
    let instructions: Vec<usize> = offsets(code).take_while(|&offset| !ends_code(offset)).collect();
    instructions.iter().filter(|offset| visited.contains(offset)).count() as f64 / instructions.len().max(1) as f64
}
