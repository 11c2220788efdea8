//! The instructions of an object with labels in place of addresses, for the assembly outputs.

use ferrosol_ir::{BlobId, Opcode, SymbolId, U256};
use indexmap::IndexSet;

use super::ObjectAssembly;
use crate::asm::{Instr, Label};
use crate::bytecode::SourceMapEntry;

/// One line of an assembly listing. Labels count from one, in the order of their first mention.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AssemblyLine {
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

impl ObjectAssembly {
    /// Lists the instructions in order, each with its place in the source.
    pub fn lines(&self) -> impl Iterator<Item = (AssemblyLine, SourceMapEntry)> {
        let mut labels = IndexSet::new();
        let items = self.code.items.iter();
        items.filter_map(move |item| Some((self.to_line(item.instr, &mut labels)?, item.origin)))
    }

    /// Returns `None` for what takes no bytes. `labels` has those that have been mentioned so far.
    fn to_line(&self, instr: Instr, labels: &mut IndexSet<Label>) -> Option<AssemblyLine> {
        let mut number_of = |label: Label| {
            let (index, _) = labels.insert_full(label);
            index + 1
        };
        let line = match instr {
            Instr::Label { label, is_target } if is_target => AssemblyLine::Label(number_of(label)),
            Instr::Label { .. } | Instr::Variable(_) => return None,
            Instr::PushLabel(label) | Instr::PushWideLabel(label) => {
                AssemblyLine::PushLabel(number_of(label))
            }
            Instr::PushAddresses(index) => {
                let targets = &self.code.tables[index as usize].targets;
                AssemblyLine::PushLabels(targets.iter().copied().map(number_of).collect())
            }
            Instr::Op(opcode) => AssemblyLine::Op(opcode),
            Instr::Dup(n) => AssemblyLine::Dup(n),
            Instr::Swap(n) => AssemblyLine::Swap(n),
            Instr::Push(number) => AssemblyLine::Push(U256::from(number)),
            Instr::PushWord(index) => AssemblyLine::Push(self.code.words[index as usize]),
            Instr::DataOffset(data) => AssemblyLine::DataOffset(self.data.get_index_of(&data)),
            Instr::DataSize(data) => AssemblyLine::DataSize(self.data.get_index_of(&data)),
            Instr::LoadImmutable(symbol) => AssemblyLine::LoadImmutable(symbol),
            Instr::SetImmutable(symbol) => AssemblyLine::SetImmutable(symbol),
            Instr::LinkSymbol(symbol) => AssemblyLine::LinkSymbol(symbol),
            Instr::Verbatim(blob) => AssemblyLine::Verbatim(blob),
            Instr::SpillSlot(..) | Instr::HeapStart(_) | Instr::JumpTable(_) => {
                unreachable!("flat code has no {instr:?}")
            }
        };
        Some(line)
    }
}
