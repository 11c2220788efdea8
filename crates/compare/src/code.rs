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
        code[offset] == Opcode::Invalid as u8
            && code.get(offset + 1) != Some(&(Opcode::JumpDest as u8))
    };
    let instructions: Vec<usize> = Opcode::offsets(code)
        .take_while(|&offset| !ends_code(offset))
        .collect();
    instructions
        .iter()
        .filter(|offset| visited.contains(offset))
        .count() as f64
        / instructions.len().max(1) as f64
}

/// What a source map says of one instruction.
#[derive(Clone, Copy)]
pub(crate) struct MapEntry {
    /// The start, the length and the number of the source, each -1 if there is none.
    pub range: [i64; 3],
    /// `i` for a call, `o` for a return, and otherwise `-`.
    pub jump: char,
}

/// Reads solc's compressed form, in which a field that is left out is as before.
pub(crate) fn source_map(text: &str) -> impl Iterator<Item = MapEntry> {
    text.split(';').scan(
        MapEntry {
            range: [-1; 3],
            jump: '-',
        },
        |entry, text| {
            let mut fields = text.split(':');
            for (known, field) in entry.range.iter_mut().zip(&mut fields) {
                *known = field.parse().unwrap_or(*known);
            }
            entry.jump = fields
                .next()
                .and_then(|field| field.chars().next())
                .unwrap_or(entry.jump);
            Some(*entry)
        },
    )
}
