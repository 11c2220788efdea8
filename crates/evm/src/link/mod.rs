//! The assembler and linker, which gives instructions their addresses and their bytes.
//!
//! An object's bytes are its code, an `INVALID`, the embedded objects and data, and a trailer such
//! as the metadata.
//!
//! # Algorithm
//!
//! The size of a push depends on the address that it pushes, and addresses depend on the sizes of
//! pushes. This is solved by branch relaxation. Each push of an address starts with one byte for
//! it. The addresses are computed, each push that is too short grows, and that is repeated until
//! none grows. No push ever shrinks, so the iteration ends.
//!
//! # Example
//!
//! ```text
//! code:  PUSH a  PUSH b  <251 other bytes>  a: JUMPDEST  b: JUMPDEST
//!
//! iteration   sizes of the pushes   a     b
//! 1           2, 2                  255   256     b needs a second byte
//! 2           2, 3                  256   257     that has moved a, which needs one too
//! 3           3, 3                  257   258     both fit
//! ```

mod data;
mod encode;
mod listing;
mod stored;
mod verify;

use std::borrow::Cow;
use std::sync::Arc;

use ferrosol_ir::{Data, EvmVersion, Function, Module, Object, ObjectId, Opcode};
use ferrosol_target::Instruction;
use indexmap::IndexSet;

use self::data::DataSection;
use self::encode::Encoder;
pub use self::listing::AssemblyLine;
use crate::asm::{
    AsmItem, FlatCode, Instr, LIBRARY_ADDRESS_BYTES, SHORT_ADDRESS_BYTES, WIDE_ADDRESS_BYTES,
    WORD_BYTES, significant_bytes,
};
use crate::bytecode::{Bytecode, FunctionEntry};
use crate::check::bytes::Reference;
use crate::dump::LayoutDump;
use crate::{Blobs, Options};

/// An object's final instructions, before their addresses are known.
#[derive(Clone, Debug)]
pub struct ObjectAssembly {
    code: FlatCode,
    id: ObjectId,
    evm_version: EvmVersion,
    /// All the data that the code refers to, and then the data that is pinned.
    data: IndexSet<Data>,
    /// The part of `data` that follows the code. Of the rest, only the size is used.
    appended: Vec<Data>,
    /// Hardhat reads creation code up to an `INVALID`, and crashes if there is none.
    always_ends_in_invalid: bool,
    /// An entry for each function of the module. The offsets are not known yet.
    functions: Vec<FunctionEntry>,
    pub(crate) is_shifted: bool,
    pub(crate) expected_gas: f32,
    /// What the bytes are checked against, if [`Options::verify`] has asked for that.
    pub(crate) reference: Option<Arc<Reference>>,
    /// The scheduler's choices, if [`Options::dumps_layouts`] has asked for them.
    pub layout_dump: Option<LayoutDump>,
}

impl ObjectAssembly {
    pub(crate) fn new(
        code: FlatCode,
        id: ObjectId,
        object: &Object,
        module: &Module,
        options: &Options,
    ) -> ObjectAssembly {
        let mut data = IndexSet::new();
        let mut needs_offset: IndexSet<Data> = object.pinned.iter().copied().collect();
        for item in &code.items {
            let (Instr::DataOffset(used) | Instr::DataSize(used)) = item.instr else {
                continue;
            };
            if used != Data::Object(id) && !object.pinned.contains(&used) {
                data.insert(used);
            }
            if let Instr::DataOffset(_) = item.instr {
                needs_offset.insert(used);
            }
        }
        data.extend(object.pinned.iter().copied());
        let appended = data.intersection(&needs_offset).copied().collect();

        let describe = |function: &Function| FunctionEntry {
            name: function.name.clone(),
            span: function.span,
            offset: 0,
            parameter_count: function.parameters().len(),
            result_count: function.result_count,
            returns: function.can_return(),
            takes_address_first: function.attributes.takes_address_first,
        };
        ObjectAssembly {
            code,
            id,
            evm_version: options.evm_version,
            data,
            appended,
            always_ends_in_invalid: options.is_traced && object.is_creation,
            functions: module.functions.iter().map(describe).collect(),
            is_shifted: false,
            expected_gas: 0.0,
            reference: None,
            layout_dump: None,
        }
    }

    /// Whether all the program's memory has been moved up to make room for spills.
    pub fn is_shifted(&self) -> bool {
        self.is_shifted
    }

    /// Estimates the gas that one call spends on computing, by the frequencies of the blocks.
    pub fn expected_gas(&self) -> f32 {
        self.expected_gas
    }

    /// Estimates the size of the object's own instructions, without linking them.
    pub fn estimated_code_size(&self) -> usize {
        let estimate = |item: &AsmItem| match item.instr {
            Instr::PushLabel(_) | Instr::DataOffset(_) | Instr::DataSize(_) => {
                1 + SHORT_ADDRESS_BYTES
            }
            Instr::Verbatim(_) => 1,
            instr => self.min_size(instr, &Blobs::new()),
        };
        self.code.items.iter().map(estimate).sum()
    }

    /// The size of the object's own instructions, if all embedded objects were empty.
    pub fn exact_code_size(&self, blobs: &Blobs) -> usize {
        let empty = Bytecode::default();
        self.link(|_| &empty, blobs, &[]).code_size
    }

    /// The objects and blobs that the code refers to or that are pinned, in order.
    pub fn data(&self) -> impl Iterator<Item = Data> {
        self.data.iter().copied()
    }

    /// The other objects whose bytecode [`ObjectAssembly::link`] asks for.
    pub fn embedded_objects(&self) -> impl Iterator<Item = ObjectId> {
        self.data().filter_map(|data| match data {
            Data::Object(id) => Some(id),
            Data::Blob(_) => None,
        })
    }

    /// Produces the object's bytes. `embedded` supplies the bytecode of each embedded object, and
    /// `trailer` comes last of all.
    pub fn link<'a>(
        &self,
        embedded: impl Fn(ObjectId) -> &'a Bytecode,
        blobs: &'a Blobs,
        trailer: &[u8],
    ) -> Bytecode {
        let items = self.expand_immutable_stores(&embedded);
        let data = DataSection::new(self, &embedded, blobs, trailer);
        let mut bytecode = Encoder::new(self, &items, &data, blobs).encode();
        data.append_to(&mut bytecode);
        bytecode
    }

    /// Replaces each `SetImmutable` by a store to every place where an embedded object loads it.
    fn expand_immutable_stores<'a>(
        &self,
        embedded: impl Fn(ObjectId) -> &'a Bytecode,
    ) -> Cow<'_, [AsmItem]> {
        let sets_immutable = |item: &AsmItem| matches!(item.instr, Instr::SetImmutable(_));
        if !self.code.items.iter().any(sets_immutable) {
            return Cow::Borrowed(&self.code.items);
        }

        let mut items = Vec::new();
        for &item in &self.code.items {
            let Instr::SetImmutable(symbol) = item.instr else {
                items.push(item);
                continue;
            };
            let offsets = self
                .embedded_objects()
                .flat_map(|id| &embedded(id).immutable_references)
                .filter(|reference| reference.symbol == symbol)
                .map(|reference| reference.offset);
            emit_immutable_stores(offsets, |instr| {
                items.push(AsmItem::new(instr, item.origin));
            });
        }
        Cow::Owned(items)
    }

    /// The size of an instruction. It is exact, except that a push of an address may have to grow.
    fn min_size(&self, instr: Instr, blobs: &Blobs) -> usize {
        match instr {
            Instr::Push(0) if self.evm_version.has_push0() => 1,
            Instr::Push(number) => 1 + significant_bytes(number as usize).max(1),
            Instr::PushWord(index) => 1 + self.code.words[index as usize].byte_len(),
            Instr::PushLabel(_) | Instr::DataOffset(_) | Instr::DataSize(_) => 2,
            Instr::LoadImmutable(_) => 1 + WORD_BYTES,
            Instr::LinkSymbol(_) => 1 + LIBRARY_ADDRESS_BYTES,
            Instr::PushWideLabel(_) => 1 + WIDE_ADDRESS_BYTES,
            Instr::PushAddresses(index) => {
                1 + SHORT_ADDRESS_BYTES * self.code.tables[index as usize].targets.len()
            }
            Instr::Verbatim(blob) => blobs[blob].len(),
            Instr::Label { is_target, .. } => usize::from(is_target),
            Instr::Dup(n) | Instr::Swap(n) => Instruction::Dup(n).size(),
            Instr::Variable(_) => 0,
            _ => 1,
        }
    }
}

/// Emits code that takes the address of some code in memory, with a value beneath it, and stores
/// the value at each of the `offsets` in that code.
fn emit_immutable_stores(offsets: impl Iterator<Item = usize>, mut emit: impl FnMut(Instr)) {
    let mut offsets = offsets.peekable();
    if offsets.peek().is_none() {
        emit(Instr::Op(Opcode::Pop));
        emit(Instr::Op(Opcode::Pop));
    }
    while let Some(offset) = offsets.next() {
        // The last store consumes the operands, and the others work on copies.
        if offsets.peek().is_some() {
            emit(Instr::Dup(2));
            emit(Instr::Dup(2));
        }
        emit(Instr::Push(offset as u32));
        emit(Instr::Op(Opcode::Add));
        emit(Instr::Op(Opcode::MStore));
    }
}
