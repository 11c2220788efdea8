//! The instructions of an object with labels in place of addresses, for the assembly outputs.

use ferrosol_ir::{BlobId, Opcode, SymbolId, U256};
use indexmap::IndexSet;

use super::Assembly;
use crate::asm::{Instr, Label};
use crate::bytecode::MapEntry;

/// One line of an assembly listing. Labels count from one, in the order of their first mention.
#[derive(Clone, Debug, PartialEq, Eq)]
// RENAME AssemblyLine
pub enum Line {
    /// The `JUMPDEST` that a label stands for.
    Label(usize),
    /// A push of a label's address.
    PushLabel(usize),
    /// A push of several addresses in one word, two bytes for each, with the first lowest.
    PushLabels(Vec<usize>),
    /// An instruction without an immediate operand.
    Op(Opcode),
    /// `Dup(n)` is `DUPn`.
    Dup(u8),
    /// `Swap(n)` is `SWAPn`.
    Swap(u8),
    /// The shortest push of a constant.
    Push(U256),
    /// A push of the offset of the data at an index in [`ObjectAssembly::data`]. `None` is the
    /// object itself.
    DataOffset(Option<usize>),
    /// A push of the size of data, which is named as in `DataOffset`.
    DataSize(Option<usize>),
    /// A push of the placeholder for an immutable.
    LoadImmutable(SymbolId),
    /// The stores that fill each placeholder of an immutable in a copy of the runtime code.
    SetImmutable(SymbolId),
    /// A push of the placeholder for a library's address.
    LinkSymbol(SymbolId),
    /// Bytes that the program has supplied.
    Verbatim(BlobId),
}

impl Assembly {
    /// Lists the instructions in order, each with its place in the source.
    pub fn lines(&self) -> impl Iterator<Item = (Line, MapEntry)> {
        let mut labels = IndexSet::new();
        let items = self.code.items.iter();
        items.filter_map(move |item| Some((self.to_line(item.instr, &mut labels)?, item.origin)))
    }

    /// Returns `None` for what takes no bytes. `labels` has those that have been mentioned so far.
    fn to_line(&self, instr: Instr, labels: &mut IndexSet<Label>) -> Option<Line> {
        let mut number_of = |label: Label| {
            let (index, _) = labels.insert_full(label);
            index + 1
        };
        let line = match instr {
            Instr::Label { label, is_target } if is_target => Line::Label(number_of(label)),
            Instr::Label { .. } | Instr::Variable(_) => return None,
            Instr::PushLabel(label) | Instr::PushWideLabel(label) => {
                Line::PushLabel(number_of(label))
            }
            Instr::PushAddresses(index) => {
                let targets = &self.code.tables[index as usize].targets;
                Line::PushLabels(targets.iter().copied().map(number_of).collect())
            }
            Instr::Op(opcode) => Line::Op(opcode),
            Instr::Dup(n) => Line::Dup(n),
            Instr::Swap(n) => Line::Swap(n),
            Instr::Push(number) => Line::Push(U256::from(number)),
            Instr::PushWord(index) => Line::Push(self.code.words[index as usize]),
            Instr::DataOffset(data) => Line::DataOffset(self.data.get_index_of(&data)),
            Instr::DataSize(data) => Line::DataSize(self.data.get_index_of(&data)),
            Instr::LoadImmutable(symbol) => Line::LoadImmutable(symbol),
            Instr::SetImmutable(symbol) => Line::SetImmutable(symbol),
            Instr::LinkSymbol(symbol) => Line::LinkSymbol(symbol),
            Instr::Verbatim(blob) => Line::Verbatim(blob),
            Instr::SpillSlot(..) | Instr::HeapStart(_) | Instr::JumpTable(_) => {
                unreachable!("flat code has no {instr:?}")
            }
        };
        Some(line)
    }
}
