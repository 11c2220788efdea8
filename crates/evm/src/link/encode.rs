//! Fixes the size and the address of each instruction, and writes the bytes and the source map.

use ferrosol_ir::{Data, Opcode, U256};
use ferrosol_target::Instruction;
use oxc_index::{IndexVec, index_vec};

use super::ObjectAssembly;
use super::data::DataSection;
use crate::Blobs;
use crate::asm::{
    AsmItem, Instr, JumpTable, Label, SHORT_ADDRESS_BYTES, WORD_BYTES, significant_bytes,
};
use crate::bytecode::{Bytecode, FunctionEntry, SymbolReference, VariableMarker};

// The opcode of `PUSHn` is this plus `n`.
const PUSH_BASE: u8 = 0x5f;

/// The instructions of an object with their final sizes and addresses.
pub(super) struct Encoder<'e, 'a> {
    assembly: &'e ObjectAssembly,
    items: &'e [AsmItem],
    data: &'e DataSection<'e, 'a>,
    blobs: &'e Blobs,
    /// The size of each of `items`.
    sizes: Vec<usize>,
    addresses: IndexVec<Label, usize>,
    code_size: usize,
}

impl<'e, 'a> Encoder<'e, 'a> {
    /// Finds the sizes and the addresses, by the relaxation that the parent module describes.
    pub(super) fn new(
        assembly: &'e ObjectAssembly,
        items: &'e [AsmItem],
        data: &'e DataSection<'e, 'a>,
        blobs: &'e Blobs,
    ) -> Self {
        let min_size = |item: &AsmItem| assembly.min_size(item.instr, blobs);
        let mut encoder = Encoder {
            assembly,
            items,
            data,
            blobs,
            sizes: items.iter().map(min_size).collect(),
            addresses: index_vec![0; assembly.code.label_count],
            code_size: 0,
        };
        encoder.compute_addresses();
        while encoder.grow_pushes() {
            encoder.compute_addresses();
        }
        encoder
    }

    fn compute_addresses(&mut self) {
        self.code_size = 0;
        for (item, size) in self.items.iter().zip(&self.sizes) {
            if let Instr::Label { label, .. } = item.instr {
                self.addresses[label] = self.code_size;
            }
            self.code_size += size;
        }
    }

    /// Widens each push that is too short for its number. Returns whether there was one.
    fn grow_pushes(&mut self) -> bool {
        let mut has_grown = false;
        for (index, item) in self.items.iter().enumerate() {
            let Some(number) = self.resolve(item.instr) else {
                continue;
            };
            let needed = 1 + significant_bytes(number);
            if needed > self.sizes[index] {
                self.sizes[index] = needed;
                has_grown = true;
            }
        }
        has_grown
    }

    /// The number that an instruction pushes, if that is an address, an offset or a size.
    fn resolve(&self, instr: Instr) -> Option<usize> {
        let number = match instr {
            Instr::PushLabel(label) | Instr::PushWideLabel(label) => self.addresses[label],
            Instr::DataOffset(data) => match self.data.offset_of(data) {
                Some(offset) => self.code_size + offset,
                None => 0,
            },
            Instr::DataSize(data) if data == Data::Object(self.assembly.id) => {
                self.code_size + self.data.size()
            }
            Instr::DataSize(data) => self.data.content(data).len(),
            _ => return None,
        };
        Some(number)
    }

    /// Each instruction with its address.
    pub(super) fn placed_instrs(&self) -> impl Iterator<Item = (usize, Instr)> {
        let mut end = 0;
        self.items.iter().zip(&self.sizes).map(move |(item, size)| {
            end += size;
            (end - size, item.instr)
        })
    }

    /// Writes the code. The data section is yet to be appended.
    pub(super) fn encode(&self) -> Bytecode {
        let mut out = Bytecode {
            bytes: Vec::with_capacity(self.code_size + self.data.size()),
            code_size: self.code_size,
            source_map: Vec::with_capacity(self.items.len()),
            inlined_calls: self.assembly.code.inlined_calls.clone(),
            spill_area: self.assembly.code.spill_area.clone(),
            ..Bytecode::default()
        };
        for (item, &size) in self.items.iter().zip(&self.sizes) {
            self.record_references(item.instr, &mut out);
            self.write_instr(item.instr, size, &mut out.bytes);
            if size > 0 {
                out.source_map.push(item.origin);
            }
        }
        out
    }

    /// Records what tools need to know about the instruction that is about to be written.
    fn record_references(&self, instr: Instr, out: &mut Bytecode) {
        let offset = out.bytes.len();
        let placeholder = |symbol| SymbolReference {
            symbol,
            offset: offset + 1,
        };
        match instr {
            Instr::LoadImmutable(symbol) => out.immutable_references.push(placeholder(symbol)),
            Instr::LinkSymbol(symbol) => out.link_references.push(placeholder(symbol)),
            Instr::PushLabel(label) | Instr::PushWideLabel(label) => {
                out.address_pushes.push(offset);
                if let Some(table) = self.assembly.code.table_with_row_at(label) {
                    let addresses = table.row_addresses(self.addresses[label]);
                    out.jump_tables.push((offset, addresses));
                }
            }
            Instr::PushAddresses(index) => {
                let targets = self.table(index).targets.iter();
                let addresses = targets.map(|&label| self.addresses[label]).collect();
                out.jump_tables.push((offset, addresses));
            }
            Instr::Variable(event) => out.variable_markers.push(VariableMarker {
                before: out.source_map.len(),
                event,
            }),
            Instr::Label { label, is_target } => {
                if is_target && let Some(function) = self.assembly.functions.get(label.index()) {
                    out.functions.push(FunctionEntry {
                        offset,
                        ..function.clone()
                    });
                }
            }
            _ => {}
        }
    }

    fn write_instr(&self, instr: Instr, size: usize, bytes: &mut Vec<u8>) {
        match instr {
            Instr::Op(opcode) => bytes.push(opcode as u8),
            Instr::Dup(n) => Instruction::Dup(n).encode(bytes),
            Instr::Swap(n) => Instruction::Swap(n).encode(bytes),
            Instr::Verbatim(blob) => bytes.extend(&self.blobs[blob]),
            Instr::Label { is_target, .. } if is_target => bytes.push(Opcode::JumpDest as u8),
            Instr::Label { .. } | Instr::Variable(_) => {}
            push => {
                let width = size - 1;
                let word = self.pushed_word(push).to_be_bytes::<WORD_BYTES>();
                bytes.push(PUSH_BASE + width as u8);
                bytes.extend(&word[WORD_BYTES - width..]);
            }
        }
    }

    fn pushed_word(&self, push: Instr) -> U256 {
        match push {
            Instr::Push(number) => U256::from(number),
            Instr::PushWord(index) => self.assembly.code.words[index as usize],
            Instr::PushAddresses(index) => self.pack_addresses(self.table(index)),
            Instr::LoadImmutable(_) | Instr::LinkSymbol(_) => U256::ZERO,
            _ => {
                let number = self.resolve(push);
                U256::from(number.expect("frames are placed before linking"))
            }
        }
    }

    /// The addresses of a table's targets in one word, with the first lowest.
    fn pack_addresses(&self, table: &JumpTable) -> U256 {
        let mut word = U256::ZERO;
        for &label in table.targets.iter().rev() {
            let address = u16::try_from(self.addresses[label]).expect("code with a table is short");
            word = (word << (8 * SHORT_ADDRESS_BYTES)) | U256::from(address);
        }
        word
    }

    fn table(&self, index: u32) -> &JumpTable {
        &self.assembly.code.tables[index as usize]
    }
}
