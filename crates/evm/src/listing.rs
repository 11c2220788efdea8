//! The instructions of an object, with labels in place of addresses.

use ferrosol_ir::{BlobId, Data, Opcode, SymbolId, U256};
use indexmap::IndexSet;

use crate::asm::Instr;
use crate::{Assembly, MapEntry};

/// Labels count from one, in order of first mention.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Line {
    Label(usize),
    PushLabel(usize),
    /// Two bytes of address for each, the first lowest.
    PushLabels(Vec<usize>),
    Op(Opcode),
    Dup(u8),
    Swap(u8),
    Push(U256),
    /// An index into [`Assembly::data`], as in `DataSize`; `None` is the object itself.
    DataOffset(Option<usize>),
    DataSize(Option<usize>),
    LoadImmutable(SymbolId),
    SetImmutable(SymbolId),
    LinkSymbol(SymbolId),
    Verbatim(BlobId),
}

impl Assembly {
    /// What follows the code, in order.
    pub fn data(&self) -> impl Iterator<Item = Data> {
        self.data.iter().copied()
    }

    pub fn lines(&self) -> impl Iterator<Item = (Line, MapEntry)> {
        let mut labels = IndexSet::new();
        self.code.items.iter().filter_map(move |item| {
            let line = match item.instr {
                Instr::Place(_, false) | Instr::Name(_) => return None,
                Instr::Place(label, true) => Line::Label(labels.insert_full(label).0 + 1),
                Instr::PushAddresses(id) => Line::PushLabels(
                    self.code.tables[id as usize]
                        .targets
                        .iter()
                        .map(|&label| labels.insert_full(label).0 + 1)
                        .collect(),
                ),
                Instr::PushLabel(label) | Instr::PushWideLabel(label) => {
                    Line::PushLabel(labels.insert_full(label).0 + 1)
                }
                Instr::Op(opcode) => Line::Op(opcode),
                Instr::Dup(depth) => Line::Dup(depth),
                Instr::Swap(depth) => Line::Swap(depth),
                Instr::Push(number) => Line::Push(U256::from(number)),
                Instr::PushWord(index) => Line::Push(self.code.words[index as usize]),
                Instr::DataOffset(data) => Line::DataOffset(self.data.get_index_of(&data)),
                Instr::DataSize(data) => Line::DataSize(self.data.get_index_of(&data)),
                Instr::LoadImmutable(symbol) => Line::LoadImmutable(symbol),
                Instr::SetImmutable(symbol) => Line::SetImmutable(symbol),
                Instr::LinkSymbol(symbol) => Line::LinkSymbol(symbol),
                Instr::Verbatim(blob) => Line::Verbatim(blob),
                Instr::Slot(..) | Instr::HeapStart(_) | Instr::JumpTable(_) => {
                    unreachable!("flat code has none of these")
                }
            };
            Some((line, item.origin))
        })
    }
}
