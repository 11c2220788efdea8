//! Gives instructions their addresses and their bytes.
//!
//! Each push of an address starts at one byte and grows until all fit, which ends because none shrinks.

use ferrosol_ir::{Data, EvmVersion, Module, Object, ObjectId, Opcode, U256};
use indexmap::{IndexMap, IndexSet};
use oxc_index::{IndexVec, index_vec};

use crate::asm::{Flat, Instr, Item, Label};
use crate::{Blobs, Bytecode, FunctionEntry, MapEntry, Options, Reference, traces};

const PUSH0: u8 = 0x5f;
const DUP0: u8 = 0x7f;
const SWAP0: u8 = 0x8f;

/// An object's final instructions, before addresses are known.
#[derive(Clone, Debug)]
pub struct Assembly {
    pub(crate) code: Flat,
    id: ObjectId,
    evm_version: EvmVersion,
    /// All the data that the code refers to or that is pinned, in order.
    pub(crate) data: IndexSet<Data>,
    /// The part of `data` that follows the code. Of the rest, only the size is used.
    appended: Vec<Data>,
    /// Hardhat reads creation code up to an `INVALID`, and crashes if there is none.
    always_ends_in_invalid: bool,
    functions: Vec<FunctionEntry>,
    pub(crate) is_shifted: bool,
    pub workings: Option<crate::LayoutDump>,
}

/// What lies between the code and the trailer. Offsets count from the end of the code.
struct DataLayout {
    /// Whether an `INVALID` comes first.
    has_separator: bool,
    pieces: Vec<Data>,
    starts: IndexMap<Data, usize>,
    size: usize,
}

impl Assembly {
    pub(crate) fn new(
        code: Flat,
        id: ObjectId,
        object: &Object,
        module: &Module,
        options: &Options,
    ) -> Assembly {
        let used = code.items.iter().filter_map(|item| {
            if let Instr::DataOffset(data) | Instr::DataSize(data) = item.instr {
                Some(data)
            } else {
                None
            }
        });
        let data: IndexSet<Data> = used
            .filter(|data| *data != Data::Object(id) && !object.pinned.contains(data))
            .chain(object.pinned.iter().copied())
            .collect();
        let mut located: IndexSet<Data> = object.pinned.iter().copied().collect();
        for item in &code.items {
            if let Instr::DataOffset(data) = item.instr {
                located.insert(data);
            }
        }
        let appended = data
            .iter()
            .copied()
            .filter(|data| located.contains(data))
            .collect();
        let entry = |function: &ferrosol_ir::Function| FunctionEntry {
            name: function.name.clone(),
            span: function.span,
            offset: 0,
            parameter_count: function.parameters().len(),
            result_count: function.result_count,
            returns: function.can_return(),
            takes_address_first: traces::takes_address_first(function, options),
        };
        Assembly {
            code,
            id,
            evm_version: options.evm_version,
            data,
            appended,
            always_ends_in_invalid: options.is_traced && object.is_creation,
            functions: module.functions.iter().map(entry).collect(),
            is_shifted: false,
            workings: None,
        }
    }

    /// Whether all the program's memory has been moved up to make room for spills.
    pub fn is_shifted(&self) -> bool {
        self.is_shifted
    }

    /// Near the bytes of its own instructions.
    pub fn code_size(&self) -> usize {
        let size = |item: &Item| match item.instr {
            Instr::PushLabel(_) | Instr::DataOffset(_) | Instr::DataSize(_) => 3,
            Instr::Verbatim(_) => 1,
            instr => self.least_size(instr, &Blobs::new()),
        };
        self.code.items.iter().map(size).sum()
    }

    /// The bytes of its own instructions, if nothing followed them.
    pub fn exact_code_size(&self, blobs: &Blobs) -> usize {
        let nothing = Bytecode::default();
        self.link(|_| &nothing, blobs, &[]).code_size
    }

    /// The other objects whose bytecode [`Assembly::link`] asks for.
    pub fn embedded_objects(&self) -> impl Iterator<Item = ObjectId> {
        self.data.iter().filter_map(|data| {
            if let Data::Object(id) = data {
                Some(*id)
            } else {
                None
            }
        })
    }

    /// Lays out the code, then `INVALID`, the embedded objects and data, and last the `trailer`.
    pub fn link<'a>(
        &self,
        embedded: impl Fn(ObjectId) -> &'a Bytecode,
        blobs: &'a Blobs,
        trailer: &[u8],
    ) -> Bytecode {
        let content = |data: Data| match data {
            Data::Object(id) => &embedded(id).bytes[..],
            Data::Blob(id) => &blobs[id],
        };
        let items = self.with_immutables_set(&embedded);
        let layout = self.lay_out_data(&embedded, |data| content(data).len(), !trailer.is_empty());
        let operand =
            |instr: Instr, addresses: &IndexVec<Label, usize>, code_size: usize| match instr {
                Instr::PushLabel(label) | Instr::PushWideLabel(label) => Some(addresses[label]),
                Instr::DataOffset(data) => Some(
                    layout
                        .starts
                        .get(&data)
                        .map_or(0, |start| code_size + start),
                ),
                Instr::DataSize(data) if data == Data::Object(self.id) => {
                    Some(code_size + layout.size + trailer.len())
                }
                Instr::DataSize(data) => Some(content(data).len()),
                _ => None,
            };

        let mut sizes: Vec<usize> = items
            .iter()
            .map(|item| self.least_size(item.instr, blobs))
            .collect();
        let mut addresses = index_vec![0; self.code.label_count];
        let code_size = loop {
            let mut end = 0;
            for (item, size) in items.iter().zip(&sizes) {
                if let Instr::Place(label, _) = item.instr {
                    addresses[label] = end;
                }
                end += size;
            }
            let mut grown = false;
            for (item, size) in items.iter().zip(&mut sizes) {
                let needed = operand(item.instr, &addresses, end).map_or(0, |number| {
                    1 + (usize::BITS - number.leading_zeros()).div_ceil(8) as usize
                });
                grown |= needed > *size;
                *size = needed.max(*size);
            }
            if !grown {
                break end;
            }
        };

        let mut out = Bytecode {
            code_size,
            inlined_calls: self.code.inlined_calls.clone(),
            spill_area: self.code.spill_area.clone(),
            ..Bytecode::default()
        };
        out.bytes.reserve(code_size + layout.size + trailer.len());
        out.source_map.reserve(items.len());
        for (item, size) in items.iter().zip(sizes) {
            let word = match item.instr {
                Instr::PushAddresses(id) => {
                    let address = |&label: &Label| {
                        U256::from(
                            u16::try_from(addresses[label]).expect("code with a table is short"),
                        )
                    };
                    Some(
                        self.code.tables[id as usize]
                            .targets
                            .iter()
                            .rev()
                            .map(address)
                            .fold(U256::ZERO, |word, address| word << 16 | address),
                    )
                }
                instr => operand(instr, &addresses, code_size).map(U256::from),
            };
            match item.instr {
                Instr::PushLabel(_) | Instr::PushWideLabel(_) => {
                    out.address_pushes.push(out.bytes.len())
                }
                Instr::PushAddresses(id) => {
                    let targets = self.code.tables[id as usize]
                        .targets
                        .iter()
                        .map(|&label| addresses[label]);
                    out.jump_tables.push((out.bytes.len(), targets.collect()));
                }
                Instr::Place(label, _) => {
                    out.jump_tables.extend(self.row_at(label, out.bytes.len()))
                }
                _ => {}
            }
            self.encode(*item, size, word, blobs, &mut out);
        }
        out.bytes
            .extend(layout.has_separator.then_some(Opcode::Invalid as u8));
        for &data in &layout.pieces {
            if let Data::Object(id) = data {
                let start = out.bytes.len();
                out.link_references
                    .extend(embedded(id).link_references.iter().map(|it| Reference {
                        offset: start + it.offset,
                        ..*it
                    }));
            }
            out.bytes.extend(content(data));
        }
        out.bytes.extend(trailer);
        out
    }

    /// Places the data after the code. Objects with the same bytecode share one copy, as with solc.
    fn lay_out_data<'a>(
        &self,
        embedded: impl Fn(ObjectId) -> &'a Bytecode,
        size_of: impl Fn(Data) -> usize,
        has_trailer: bool,
    ) -> DataLayout {
        let are_twins = |first: Data, second: Data| {
            let (Data::Object(first), Data::Object(second)) = (first, second) else {
                return false;
            };
            let first = embedded(first);
            let second = embedded(second);
            first.bytes == second.bytes
                && first.link_references == second.link_references
                && first.immutable_references == second.immutable_references
        };
        let has_separator = has_trailer || !self.appended.is_empty() || self.always_ends_in_invalid;
        let mut layout = DataLayout {
            has_separator,
            pieces: Vec::new(),
            starts: IndexMap::new(),
            size: usize::from(has_separator),
        };
        for &data in &self.appended {
            if let Some(twin) = layout.pieces.iter().find(|&&piece| are_twins(piece, data)) {
                layout.starts.insert(data, layout.starts[twin]);
            } else {
                layout.starts.insert(data, layout.size);
                layout.pieces.push(data);
                layout.size += size_of(data);
            }
        }
        layout
    }

    /// The jump into the row of a table and the row's entries, if that is what starts at a label.
    fn row_at(&self, label: Label, offset: usize) -> Option<(usize, Vec<usize>)> {
        let table = &self.code.tables[label
            .index()
            .checked_sub(self.code.label_count - self.code.tables.len())?];
        Some((
            offset - 1,
            (0..table.targets.len())
                .map(|index| offset + (index << table.stride()))
                .collect(),
        ))
    }

    /// The items with each `SetImmutable` made a store to every place where an embedded object loads it.
    fn with_immutables_set<'a>(
        &self,
        embedded: impl Fn(ObjectId) -> &'a Bytecode,
    ) -> std::borrow::Cow<'_, [Item]> {
        if !self
            .code
            .items
            .iter()
            .any(|item| matches!(item.instr, Instr::SetImmutable(_)))
        {
            return self.code.items[..].into();
        }
        let mut items = Vec::new();
        for &item in &self.code.items {
            let Instr::SetImmutable(symbol) = item.instr else {
                items.push(item);
                continue;
            };
            let mut loads = self
                .embedded_objects()
                .flat_map(|id| &embedded(id).immutable_references)
                .filter(|it| it.symbol == symbol)
                .peekable();
            let mut add =
                |instrs: &[Instr]| items.extend(instrs.iter().map(|&instr| Item { instr, ..item }));
            if loads.peek().is_none() {
                add(&[Instr::Op(Opcode::Pop); 2]);
            }
            while let Some(load) = loads.next() {
                if loads.peek().is_some() {
                    add(&[Instr::Dup(2); 2]);
                }
                add(&[
                    Instr::Push(load.offset as u32),
                    Instr::Op(Opcode::Add),
                    Instr::Op(Opcode::MStore),
                ]);
            }
        }
        items.into()
    }

    fn least_size(&self, instr: Instr, blobs: &Blobs) -> usize {
        match instr {
            Instr::Push(0) if self.evm_version.has_push0() => 1,
            Instr::Push(number) => 1 + (32 - number.leading_zeros()).div_ceil(8).max(1) as usize,
            Instr::PushWord(index) => 1 + self.code.words[index as usize].byte_len(),
            Instr::PushLabel(_) | Instr::DataOffset(_) | Instr::DataSize(_) => 2,
            Instr::LoadImmutable(_) => 33,
            Instr::LinkSymbol(_) => 21,
            Instr::PushWideLabel(_) => 6,
            Instr::PushAddresses(id) => 1 + 2 * self.code.tables[id as usize].targets.len(),
            Instr::Verbatim(blob) => blobs[blob].len(),
            Instr::Place(_, is_target) => is_target.into(),
            Instr::Name(_) => 0,
            _ => 1,
        }
    }

    fn encode(
        &self,
        Item { instr, origin }: Item,
        size: usize,
        operand: Option<U256>,
        blobs: &Blobs,
        out: &mut Bytecode,
    ) {
        let offset = out.bytes.len();
        let mut push = |word: U256| {
            out.bytes.push(PUSH0 + (size - 1) as u8);
            out.bytes.extend(&word.to_be_bytes::<32>()[33 - size..]);
        };
        match instr {
            Instr::Op(opcode) => out.bytes.push(opcode as u8),
            Instr::Dup(depth) => out.bytes.push(DUP0 + depth),
            Instr::Swap(depth) => out.bytes.push(SWAP0 + depth),
            Instr::Push(number) => push(U256::from(number)),
            Instr::PushWord(index) => push(self.code.words[index as usize]),
            Instr::LoadImmutable(symbol) | Instr::LinkSymbol(symbol) => {
                push(U256::ZERO);
                let references = if let Instr::LinkSymbol(_) = instr {
                    &mut out.link_references
                } else {
                    &mut out.immutable_references
                };
                references.push(Reference {
                    symbol,
                    offset: offset + 1,
                });
            }
            Instr::Verbatim(blob) => out.bytes.extend(&blobs[blob]),
            Instr::Name(naming) => out.namings.push((out.source_map.len(), naming)),
            Instr::Place(label, is_target) => {
                out.bytes
                    .extend(is_target.then_some(Opcode::JumpDest as u8));
                out.functions
                    .extend(
                        self.functions
                            .get(label.index())
                            .filter(|_| is_target)
                            .map(|entry| FunctionEntry {
                                offset,
                                ..entry.clone()
                            }),
                    );
            }
            _ => push(operand.expect("frames are placed before linking")),
        }
        out.source_map
            .extend::<Option<MapEntry>>((size > 0).then_some(origin));
    }
}
