//! The output `sourceMap`, in solc's compressed form.
//!
//! Each instruction has an entry `start:length:file:jump:depth`, and semicolons separate the
//! entries. A field is empty if the previous entry has the same, and trailing colons are dropped.

use ferrosol_evm::{Bytecode, JumpKind, SourceMapEntry};
use ferrosol_source::Span;
use ferrosol_target::{Instruction, Opcode, Spaces, instructions};

use crate::{Json, Numbering};

/// The source map of code that belongs to the contract that is declared at `contract`.
pub fn source_map(code: &Bytecode, contract: Span, numbering: &Numbering) -> Json {
    let mut map = CompressedMap::new(code.source_map.len(), numbering);
    // An instruction that several sites share has no span. But Hardhat gives no stack trace at all
    // after a call without a span, and recognizes the check for an account's code only if that has
    // one. The contract's span is true of all the sites, so these instructions get that.
    let mut instructions = instructions(&code.bytes);
    let mut follows_code_size = false;
    for mut entry in code.source_map.iter().copied() {
        if let Some((_, Instruction::Op(opcode))) = instructions.next() {
            let checks_for_code = follows_code_size && opcode == Opcode::IsZero;
            if entry.span.is_none() && (is_call_or_creation(opcode) || checks_for_code) {
                entry.span = contract;
            }
            follows_code_size = opcode == Opcode::ExtCodeSize;
        } else {
            follows_code_size = false;
        }
        map.push(entry);
    }
    map.finish()
}

fn is_call_or_creation(opcode: Opcode) -> bool {
    opcode.effects().writes.contains(Spaces::RETURN_DATA)
}

/// A source map that is being written, as a JSON string.
struct CompressedMap<'n> {
    numbering: &'n Numbering,
    text: String,
    previous: Option<(SourceMapEntry, MapFields)>,
}

/// The fields of an entry, in the order in which they are written. The jump is the code of a letter.
type MapFields = [i64; 5];

/// The index of the jump in [`MapFields`].
const JUMP_FIELD: usize = 3;

impl<'n> CompressedMap<'n> {
    fn new(entry_count: usize, numbering: &'n Numbering) -> Self {
        let mut text = String::with_capacity(4 * entry_count + 2);
        text.push('"');
        CompressedMap {
            numbering,
            text,
            previous: None,
        }
    }

    /// Writes the fields that differ from the previous entry's, each after the colons that lead up
    /// to it.
    fn push(&mut self, entry: SourceMapEntry) {
        let mut old_fields = [i64::MIN; 5];
        if let Some((previous, fields)) = &self.previous {
            self.text.push(';');
            if *previous == entry {
                return;
            }
            old_fields = *fields;
        }

        let fields = self.fields(entry);
        let mut colons_written = 0;
        for (position, &field) in fields.iter().enumerate() {
            if field == old_fields[position] {
                continue;
            }
            while colons_written < position {
                self.text.push(':');
                colons_written += 1;
            }
            if position == JUMP_FIELD {
                self.text.push(char::from(field as u8));
            } else {
                self.text.push_str(itoa::Buffer::new().format(field));
            }
        }
        self.previous = Some((entry, fields));
    }

    fn fields(&self, entry: SourceMapEntry) -> MapFields {
        let span = entry.span;
        let [start, length, file] = if span.is_none() {
            [-1; 3]
        } else {
            let file = self.numbering.source_index(span.file);
            [span.start, span.end - span.start, file].map(i64::from)
        };
        let jump = match entry.jump {
            JumpKind::Regular => b'-',
            JumpKind::In => b'i',
            JumpKind::Out => b'o',
        };
        [
            start,
            length,
            file,
            jump.into(),
            entry.modifier_depth.into(),
        ]
    }

    fn finish(mut self) -> Json {
        self.text.push('"');
        Json::from_text(self.text)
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
        let numbering = Numbering::new(&sources, []);
        let mut map = CompressedMap::new(entries.len(), &numbering);
        for entry in entries {
            map.push(entry);
        }
        let map = map.finish();
        assert_eq!(map.get(), r#""1:2:1:-:0;;:9;:::i;2::0:-:1;-1:-1:-1::0""#);
    }
}
