//! Reads solc's compressed source maps, in which a field that is left out keeps its last value.

use ferrosol_target::instructions;
use serde::Serialize;

/// A range of bytes in one source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct SourceRange {
    /// The id of the source in Standard JSON.
    pub source: usize,
    /// The offset of the first byte.
    pub start: usize,
    /// The number of bytes.
    pub length: usize,
}

/// What a source map says of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MappedInstruction {
    /// The offset of the instruction in the code.
    pub offset: usize,
    /// The source text that the instruction belongs to, if any.
    pub range: Option<SourceRange>,
    /// `i` for a jump into a function, `o` for a jump out of one, and otherwise `-`.
    pub jump: char,
}

/// Pairs each instruction of `code` with its entry in `source_map`.
pub fn read(code: &[u8], source_map: &str) -> Vec<MappedInstruction> {
    // These are the start, the length and the source. The map writes -1 for one that is unknown.
    let mut numbers: [Option<usize>; 3] = [None; 3];
    let mut jump = '-';
    let mut mapped = Vec::new();
    for ((offset, _), entry) in instructions(code).zip(source_map.split(';')) {
        let mut fields = entry.split(':');
        for (number, field) in numbers.iter_mut().zip(&mut fields) {
            if !field.is_empty() {
                *number = field.parse().ok();
            }
        }
        if let Some(letter) = fields.next().and_then(|field| field.chars().next()) {
            jump = letter;
        }
        let range = match numbers {
            [Some(start), Some(length), Some(source)] => Some(SourceRange {
                source,
                start,
                length,
            }),
            _ => None,
        };
        mapped.push(MappedInstruction {
            offset,
            range,
            jump,
        });
    }
    mapped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_that_is_left_out_keeps_its_value() {
        let mapped = read(&[0x60, 0x04, 0x56, 0x5b, 0x00], "3:8:1:-;:2::i;::-1:-;5::0");
        let found: Vec<_> = mapped
            .iter()
            .map(|entry| {
                let range = entry
                    .range
                    .map(|range| (range.start, range.length, range.source));
                (entry.offset, range, entry.jump)
            })
            .collect();
        let expected = [
            (0, Some((3, 8, 1)), '-'),
            (2, Some((3, 2, 1)), 'i'),
            (3, None, '-'),
            (4, Some((5, 2, 0)), '-'),
        ];
        assert_eq!(found, expected);
    }
}
