//! Reads bytecode as instructions.

use ferrosol_target::{Opcode, U256};
use rustc_hash::FxHashSet;

/// The words that the code pushes.
pub(crate) fn constants(code: &[u8]) -> impl Iterator<Item = U256> {
    Opcode::offsets(code)
        .map(|offset| Opcode::operand(code, offset))
        .filter(|bytes| !bytes.is_empty())
        .map(U256::from_be_slice)
}

/// Data follows the code, after an `INVALID` that nothing jumps past.
pub(crate) fn share_visited(code: &[u8], visited: &FxHashSet<usize>) -> f64 {
    let ends_code = |offset: usize| {
        code[offset] == Opcode::Invalid as u8 && code.get(offset + 1) != Some(&(Opcode::JumpDest as u8))
    };
    let instructions: Vec<usize> = Opcode::offsets(code).take_while(|&offset| !ends_code(offset)).collect();
    instructions.iter().filter(|offset| visited.contains(offset)).count() as f64 / instructions.len().max(1) as f64
}
