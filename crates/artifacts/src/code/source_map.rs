//! Source maps: `start:length:file:jump:depth` for each instruction, less what the one before has said.

use ferrosol_evm::{Bytecode, JumpKind, SourceMapEntry};
use ferrosol_source::Span;
use ferrosol_target::{Opcode, Spaces};

use crate::{Json, Numbering, json};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Field {
    Number(i64),
    Mark(char),
}

/// The source map of code that belongs to `contract`.
pub fn source_map(code: &Bytecode, contract: Span, numbering: &Numbering) -> Json {
    let mut entries = code.source_map.clone();
    // Hardhat gives no trace at all after a call without a span, and knows the check for an account's code only if
    // that has one. Where several sites share these instructions, the contract is the most that is true of them.
    let mut previous = None;
    for (entry, offset) in entries.iter_mut().zip(Opcode::offsets(&code.bytes)) {
        let opcode = Opcode::from_byte(code.bytes[offset]);
        let is_call =
            opcode.is_some_and(|opcode| opcode.effects().writes.contains(Spaces::RETURN_DATA));
        let tests_for_code =
            (previous, opcode) == (Some(Opcode::ExtCodeSize), Some(Opcode::IsZero));
        if entry.span.is_none() && (is_call || tests_for_code) {
            entry.span = contract;
        }
        previous = opcode;
    }
    compressed(&entries, numbering)
}

fn compressed(entries: &[SourceMapEntry], numbering: &Numbering) -> Json {
    let mut text = String::with_capacity(4 * entries.len());
    let mut previous = None;
    for entry in entries {
        if previous.is_some() {
            text.push(';');
        }
        if previous != Some(entry) {
            write_changes(
                &mut text,
                previous.map(|entry| fields(entry, numbering)),
                fields(entry, numbering),
            );
        }
        previous = Some(entry);
    }
    json(&text)
}

fn fields(
    &SourceMapEntry {
        span,
        jump,
        modifier_depth,
        ..
    }: &SourceMapEntry,
    numbering: &Numbering,
) -> [Field; 5] {
    let [start, length, file] = match span.is_none() {
        true => [-1; 3],
        false => [
            span.start,
            span.end - span.start,
            numbering.source_index(span.file),
        ]
        .map(i64::from),
    }
    .map(Field::Number);
    let mark = match jump {
        JumpKind::Regular => '-',
        JumpKind::In => 'i',
        JumpKind::Out => 'o',
    };
    [
        start,
        length,
        file,
        Field::Mark(mark),
        Field::Number(modifier_depth.into()),
    ]
}

fn write_changes(text: &mut String, previous: Option<[Field; 5]>, fields: [Field; 5]) {
    let mut colons = 0;
    for (position, field) in fields.into_iter().enumerate() {
        if previous.is_some_and(|previous| previous[position] == field) {
            continue;
        }
        text.push_str(&"::::"[colons..position]);
        colons = position;
        match field {
            Field::Number(number) => text.push_str(itoa::Buffer::new().format(number)),
            Field::Mark(mark) => text.push(mark),
        }
    }
}

#[cfg(test)]
mod tests {
    use ferrosol_source::{SourceFile, Sources};

    use super::*;

    #[test]
    fn only_changed_fields_are_written() {
        let mut sources = Sources::new();
        let b = sources.push(SourceFile::new("b", ""));
        let a = sources.push(SourceFile::new("a", ""));
        let at = |file, start, end| SourceMapEntry {
            span: Span::new(file, start, end),
            ..SourceMapEntry::NONE
        };
        let entries = [
            at(b, 1, 3),
            at(b, 1, 3),
            at(b, 1, 10),
            SourceMapEntry {
                jump: JumpKind::In,
                ..at(b, 1, 10)
            },
            SourceMapEntry {
                modifier_depth: 1,
                ..at(a, 2, 11)
            },
            SourceMapEntry::NONE,
        ];
        let map = compressed(&entries, &Numbering::new(&sources, []));
        assert_eq!(map.get(), r#""1:2:1:-:0;;:9;:::i;2::0:-:1;-1:-1:-1::0""#);
    }
}
