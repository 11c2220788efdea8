//! The instructions of an object as text.

use std::fmt::Write;

use ferrosol_ir::{Data, SymbolId};
use oxc_index::IndexVec;

use crate::Assembly;
use crate::asm::Instr;

impl Assembly {
    /// One instruction on each line, with labels. `symbols` names the immutables and libraries.
    pub fn listing(&self, symbols: &IndexVec<SymbolId, String>) -> String {
        let mut labels = indexmap::IndexSet::new();
        let mut data: indexmap::IndexSet<Data> = indexmap::IndexSet::new();
        let mut text = String::new();
        for item in &self.code.items {
            let line = match item.instr {
                Instr::Place(_, false) => continue,
                Instr::Place(label, true) => format!("tag_{}:", labels.insert_full(label).0),
                Instr::PushLabel(label) => format!("  tag_{}", labels.insert_full(label).0),
                Instr::Op(opcode) => format!("  {}", opcode.name()),
                Instr::Dup(depth) => format!("  dup{depth}"),
                Instr::Swap(depth) => format!("  swap{depth}"),
                Instr::Push(number) => format!("  {number:#04x}"),
                Instr::PushWord(index) => format!("  {:#x}", self.code.words[index as usize]),
                Instr::DataOffset(it) => format!("  dataOffset(data_{})", data.insert_full(it).0),
                Instr::DataSize(it) => format!("  dataSize(data_{})", data.insert_full(it).0),
                Instr::LoadImmutable(symbol) => format!("  immutable({:?})", symbols[symbol]),
                Instr::SetImmutable(symbol) => format!("  assignImmutable({:?})", symbols[symbol]),
                Instr::LinkSymbol(symbol) => format!("  linkerSymbol({:?})", symbols[symbol]),
                Instr::Verbatim(_) => "  verbatim".to_owned(),
                Instr::Slot(..) | Instr::HeapStart(_) => unreachable!("frames are placed before an assembly is made"),
            };
            _ = writeln!(text, "{line}");
        }
        text
    }
}
