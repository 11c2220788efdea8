//! Lays out what follows an object's code: a separator, the embedded data, and the trailer.

use ferrosol_ir::{Data, ObjectId, Opcode};
use indexmap::IndexMap;

use super::ObjectAssembly;
use crate::Blobs;
use crate::bytecode::{Bytecode, SymbolReference};

/// The bytes after the code. Offsets count from the end of the code, whose size is not known yet.
pub(super) struct DataSection<'s, 'a> {
    embedded: &'s dyn Fn(ObjectId) -> &'a Bytecode,
    blobs: &'a Blobs,
    trailer: &'s [u8],
    /// Whether an `INVALID` comes first.
    has_separator: bool,
    /// The data that has a copy of its own, in order.
    pieces: Vec<Data>,
    offsets: IndexMap<Data, usize>,
    /// The size of the separator and the pieces.
    size_before_trailer: usize,
}

impl<'s, 'a> DataSection<'s, 'a> {
    /// Places the data of `assembly`. Objects with the same bytecode share one copy, as with solc.
    pub(super) fn new(
        assembly: &ObjectAssembly,
        embedded: &'s dyn Fn(ObjectId) -> &'a Bytecode,
        blobs: &'a Blobs,
        trailer: &'s [u8],
    ) -> Self {
        let has_separator =
            !trailer.is_empty() || !assembly.appended.is_empty() || assembly.always_ends_in_invalid;
        let mut section = DataSection {
            embedded,
            blobs,
            trailer,
            has_separator,
            pieces: Vec::new(),
            offsets: IndexMap::new(),
            size_before_trailer: usize::from(has_separator),
        };
        for &data in &assembly.appended {
            section.place(data);
        }
        section
    }

    fn place(&mut self, data: Data) {
        let mut pieces = self.pieces.iter();
        if let Some(equal) = pieces.find(|&&piece| self.are_equal_objects(piece, data)) {
            self.offsets.insert(data, self.offsets[equal]);
        } else {
            self.offsets.insert(data, self.size_before_trailer);
            self.pieces.push(data);
            self.size_before_trailer += self.content(data).len();
        }
    }

    fn are_equal_objects(&self, first: Data, second: Data) -> bool {
        let (Data::Object(first), Data::Object(second)) = (first, second) else {
            return false;
        };
        let first = (self.embedded)(first);
        let second = (self.embedded)(second);
        first.bytes == second.bytes
            && first.link_references == second.link_references
            && first.immutable_references == second.immutable_references
    }

    /// The bytes of a blob, or of an object other than the one being linked.
    pub(super) fn content(&self, data: Data) -> &'a [u8] {
        match data {
            Data::Object(id) => &(self.embedded)(id).bytes,
            Data::Blob(id) => &self.blobs[id],
        }
    }

    /// Where data starts. Returns `None` for the object itself, which is not in this section.
    pub(super) fn offset_of(&self, data: Data) -> Option<usize> {
        self.offsets.get(&data).copied()
    }

    /// The size of the whole section, with the trailer.
    pub(super) fn size(&self) -> usize {
        self.size_before_trailer + self.trailer.len()
    }

    /// Appends the section to the code, with the library references and the trailers of the
    /// embedded objects.
    pub(super) fn append_to(&self, out: &mut Bytecode) {
        if self.has_separator {
            out.bytes.push(Opcode::Invalid as u8);
        }
        for &data in &self.pieces {
            if let Data::Object(id) = data {
                let object = (self.embedded)(id);
                let start = out.bytes.len();
                for reference in &object.link_references {
                    out.link_references.push(SymbolReference {
                        symbol: reference.symbol,
                        offset: start + reference.offset,
                    });
                }
                for trailer in &object.trailers {
                    out.trailers
                        .push(start + trailer.start..start + trailer.end);
                }
            }
            out.bytes.extend(self.content(data));
        }
        if !self.trailer.is_empty() {
            let start = out.bytes.len();
            out.bytes.extend(self.trailer);
            out.trailers.push(start..out.bytes.len());
        }
    }
}
