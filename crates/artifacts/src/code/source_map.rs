//! The output `sourceMap`, in solc's compressed form.
//!
//! Each instruction has an entry `start:length:file:jump:depth`, and semicolons separate the
//! entries. A field is empty if the previous entry has the same, and trailing colons are dropped.

use ferrosol_evm::{Bytecode, JumpKind, SourceMapEntry};
use ferrosol_source::Span;
use ferrosol_target::{Instruction, Opcode, Spaces, instructions};

use crate::{Json, Numbering, json};

#[derive(Clone, Copy, PartialEq, Eq)]
enum MapField {
    Number(i64),
    Jump(char),
}

type MapFields = [MapField; 5];

/// The source map of code that belongs to the contract that is declared at `contract`.
pub fn source_map(code: &Bytecode, contract: Span, numbering: &Numbering) -> Json {
    let mut entries = code.source_map.clone();
    // An instruction that several sites share has no span. But Hardhat gives no stack trace at all
    // after a call without a span, and recognizes the check for an account's code only if that has
    // one. The contract's span is true of all the sites, so these instructions get that.
    let mut previous = None;
    for (entry, (_, instruction)) in entries.iter_mut().zip(instructions(&code.bytes)) {
        let checks_for_code = previous == Some(Instruction::Op(Opcode::ExtCodeSize))
            && instruction == Instruction::Op(Opcode::IsZero);
        if entry.span.is_none() && (is_call_or_creation(instruction) || checks_for_code) {
            entry.span = contract;
        }
        previous = Some(instruction);
    }
    compress(&entries, numbering)
}

fn is_call_or_creation(instruction: Instruction) -> bool {
    match instruction {
        Instruction::Op(opcode) => opcode.effects().writes.contains(Spaces::RETURN_DATA),
        _ => false,
    }
}

fn compress(entries: &[SourceMapEntry], numbering: &Numbering) -> Json {
    let mut text = String::with_capacity(4 * entries.len());
    let mut previous = None;
    for entry in entries {
        if previous.is_some() {
            text.push(';');
        }
        if previous != Some(entry) {
            let old_fields = previous.map(|previous| fields(previous, numbering));
            write_changes(&mut text, old_fields, fields(entry, numbering));
        }
        previous = Some(entry);
    }
    json(&text)
}

fn fields(entry: &SourceMapEntry, numbering: &Numbering) -> MapFields {
    let span = entry.span;
    let [start, length, file] = if span.is_none() {
        [-1; 3]
    } else {
        let file = numbering.source_index(span.file);
        [span.start, span.end - span.start, file].map(i64::from)
    };
    let jump = match entry.jump {
        JumpKind::Regular => '-',
        JumpKind::In => 'i',
        JumpKind::Out => 'o',
    };
    [
        MapField::Number(start),
        MapField::Number(length),
        MapField::Number(file),
        MapField::Jump(jump),
        MapField::Number(entry.modifier_depth.into()),
    ]
}

/// Writes the fields that differ from `previous`, each after the colons that lead up to it.
fn write_changes(text: &mut String, previous: Option<MapFields>, fields: MapFields) {
    let mut colons_written = 0;
    for (position, field) in fields.into_iter().enumerate() {
        if previous.is_some_and(|previous| previous[position] == field) {
            continue;
        }
        text.extend(std::iter::repeat_n(':', position - colons_written));
        colons_written = position;
        match field {
            MapField::Number(number) => text.push_str(itoa::Buffer::new().format(number)),
            MapField::Jump(letter) => text.push(letter),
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
        let map = compress(&entries, &Numbering::new(&sources, []));
        assert_eq!(map.get(), r#""1:2:1:-:0;;:9;:::i;2::0:-:1;-1:-1:-1::0""#);
    }
}
