//! A compact binary encoding in which externals are positions in a table.
//!
//! Every number is in LEB128. A list is its length and then its items, a struct is its fields, and
//! an enum is the index of its variant and then the fields of that. The encoding needs no version,
//! because only the build of the compiler that wrote it reads it.

use std::hash::Hash;
use std::ops::Range;
use std::sync::Arc;

use ferrosol_ir::{
    BlobId, EvmVersion, External, Externals, FuncId, LocalWord, ObjectId, Opcode, SymbolId, U256,
};
use ferrosol_source::Span;
use indexmap::IndexSet;
use oxc_index::{Idx, IndexVec};
use rustc_hash::FxHashMap;

use crate::asm::Label;
use crate::bytecode::SourceMapEntry;

/// The bit that is set in each byte of a number but the last.
const CONTINUES: u8 = 0x80;

/// A type that has a stored form.
pub(super) trait Stored: Sized {
    /// Returns `None` if this value cannot be stored.
    fn write(&self, writer: &mut Writer) -> Option<()>;

    /// Returns `None` if the bytes are no stored form of the type.
    fn read(reader: &mut Reader) -> Option<Self>;
}

pub(super) struct Writer<'w> {
    bytes: Vec<u8>,
    externals: &'w Externals,
    /// For the empty span at the start of each span among the externals, the position of that.
    starts: FxHashMap<Span, usize>,
}

impl<'w> Writer<'w> {
    pub(super) fn new(externals: &'w Externals) -> Self {
        let mut starts = FxHashMap::default();
        for (position, external) in externals.iter().enumerate() {
            if let External::Span(span) = *external {
                starts.insert(start_of(span), position);
            }
        }
        Writer {
            bytes: Vec::new(),
            externals,
            starts,
        }
    }

    pub(super) fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }
}

pub(super) struct Reader<'r> {
    bytes: std::slice::Iter<'r, u8>,
    externals: &'r Externals,
}

impl<'r> Reader<'r> {
    pub(super) fn new(bytes: &'r [u8], externals: &'r Externals) -> Self {
        Reader {
            bytes: bytes.iter(),
            externals,
        }
    }
}

/// Implements [`Stored`] for structs, given the names of all their fields.
macro_rules! stored_struct {
    ($($type:ident { $($field:ident),* })*) => {$(
        impl Stored for $type {
            fn write(&self, writer: &mut Writer) -> Option<()> {
                $(self.$field.write(writer)?;)*
                Some(())
            }

            fn read(reader: &mut Reader) -> Option<Self> {
                Some($type { $($field: Stored::read(reader)?),* })
            }
        }
    )*};
}
pub(super) use stored_struct;

/// Implements [`Stored`] for enums, given a pattern for each of their variants.
macro_rules! stored_enum {
    ($($type:ident {
        $($variant:ident $(($($item:ident),*))? $({ $($field:ident),* })?),*
    })*) => {$(
        const _: () = {
            #[derive(Clone, Copy)]
            enum Tag { $($variant),* }
            const TAGS: &[Tag] = &[$(Tag::$variant),*];

            impl Stored for $type {
                fn write(&self, writer: &mut Writer) -> Option<()> {
                    match self {
                        $($type::$variant $(($($item),*))? $({ $($field),* })? => {
                            (Tag::$variant as usize).write(writer)?;
                            $($($item.write(writer)?;)*)?
                            $($($field.write(writer)?;)*)?
                        })*
                    }
                    Some(())
                }

                fn read(reader: &mut Reader) -> Option<Self> {
                    match TAGS.get(usize::read(reader)?)? {
                        $(Tag::$variant => {
                            $($(let $item = Stored::read(reader)?;)*)?
                            $($(let $field = Stored::read(reader)?;)*)?
                            Some($type::$variant $(($($item),*))? $({ $($field),* })?)
                        })*
                    }
                }
            }
        };
    )*};
}
pub(super) use stored_enum;

/// Implements [`Stored`] for types whose presence keeps an assembly from being stored.
macro_rules! never_stored {
    ($($type:ident),*) => {$(
        impl Stored for $type {
            fn write(&self, _: &mut Writer) -> Option<()> {
                None
            }

            fn read(_: &mut Reader) -> Option<Self> {
                None
            }
        }
    )*};
}
pub(super) use never_stored;

// Externals.

macro_rules! stored_as_external {
    ($($type:ident => $variant:ident),*) => {$(
        impl Stored for $type {
            fn write(&self, writer: &mut Writer) -> Option<()> {
                let position = writer.externals.get_index_of(&External::$variant(*self))?;
                position.write(writer)
            }

            fn read(reader: &mut Reader) -> Option<Self> {
                match *reader.externals.get_index(usize::read(reader)?)? {
                    External::$variant(value) => Some(value),
                    _ => None,
                }
            }
        }
    )*};
}
stored_as_external!(LocalWord => Local, ObjectId => Object, BlobId => Blob, SymbolId => Symbol);

/// The back end makes one kind of span that the IR does not have, which is the empty span at the
/// start of another. The lowest bit of the stored number says whether that is meant.
impl Stored for Span {
    fn write(&self, writer: &mut Writer) -> Option<()> {
        let number = match writer.externals.get_index_of(&External::Span(*self)) {
            Some(position) => 2 * position,
            None => 2 * writer.starts.get(self)? + 1,
        };
        number.write(writer)
    }

    fn read(reader: &mut Reader) -> Option<Self> {
        let number = usize::read(reader)?;
        match *reader.externals.get_index(number / 2)? {
            External::Span(span) if number % 2 == 0 => Some(span),
            External::Span(span) => Some(start_of(span)),
            _ => None,
        }
    }
}

fn start_of(span: Span) -> Span {
    SourceMapEntry::at_start_of(span).span
}

// Numbers.

impl Stored for u64 {
    #[inline]
    fn write(&self, writer: &mut Writer) -> Option<()> {
        let mut rest = *self;
        while rest >= CONTINUES.into() {
            writer.bytes.push(rest as u8 | CONTINUES);
            rest >>= 7;
        }
        writer.bytes.push(rest as u8);
        Some(())
    }

    #[inline]
    fn read(reader: &mut Reader) -> Option<Self> {
        let mut number = 0;
        let mut shift = 0;
        loop {
            let byte = *reader.bytes.next()?;
            number |= u64::from(byte & !CONTINUES).checked_shl(shift)?;
            if byte & CONTINUES == 0 {
                return Some(number);
            }
            shift += 7;
        }
    }
}

/// Implements [`Stored`] for types that convert to a number, and back if the number is valid.
macro_rules! stored_as_number {
    ($($type:ty: $to_number:expr, $from_number:expr;)*) => {$(
        impl Stored for $type {
            #[inline]
            fn write(&self, writer: &mut Writer) -> Option<()> {
                let to_number: fn($type) -> u64 = $to_number;
                to_number(*self).write(writer)
            }

            #[inline]
            fn read(reader: &mut Reader) -> Option<Self> {
                let from_number: fn(u64) -> Option<$type> = $from_number;
                from_number(u64::read(reader)?)
            }
        }
    )*};
}

// The ids of labels and functions belong to the object's own module, so they are no externals.
stored_as_number! {
    bool: u64::from, |number| Some(number != 0);
    u8: u64::from, |number| number.try_into().ok();
    u16: u64::from, |number| number.try_into().ok();
    u32: u64::from, |number| number.try_into().ok();
    f32: |real| real.to_bits().into(), |number| Some(f32::from_bits(number.try_into().ok()?));
    usize: |size| size as u64, |number| number.try_into().ok();
    Opcode: |opcode| opcode as u64, |number| Opcode::from_byte(number.try_into().ok()?);
    Label: |label| label.raw().into(), |number| Some(Label::from_raw(number.try_into().ok()?));
    FuncId: |id| id.raw().into(), |number| Some(FuncId::from_raw(number.try_into().ok()?));
}

impl Stored for U256 {
    fn write(&self, writer: &mut Writer) -> Option<()> {
        write_list(self.as_limbs().iter(), writer)
    }

    fn read(reader: &mut Reader) -> Option<Self> {
        U256::checked_from_limbs_slice(&Vec::read(reader)?)
    }
}

impl Stored for EvmVersion {
    fn write(&self, writer: &mut Writer) -> Option<()> {
        Arc::<str>::from(self.name()).write(writer)
    }

    fn read(reader: &mut Reader) -> Option<Self> {
        EvmVersion::from_name(&Arc::<str>::read(reader)?)
    }
}

// Containers.

fn write_list<'l, T: Stored + 'l>(
    items: impl ExactSizeIterator<Item = &'l T>,
    writer: &mut Writer,
) -> Option<()> {
    items.len().write(writer)?;
    for item in items {
        item.write(writer)?;
    }
    Some(())
}

impl<T: Stored> Stored for Vec<T> {
    fn write(&self, writer: &mut Writer) -> Option<()> {
        write_list(self.iter(), writer)
    }

    fn read(reader: &mut Reader) -> Option<Self> {
        let length = usize::read(reader)?;
        // Each item takes at least a byte, which keeps a wrong length from reserving much.
        let mut items = Vec::with_capacity(length.min(reader.bytes.len()));
        for _ in 0..length {
            items.push(T::read(reader)?);
        }
        Some(items)
    }
}

impl<I: Idx, T: Stored> Stored for IndexVec<I, T> {
    fn write(&self, writer: &mut Writer) -> Option<()> {
        self.raw.write(writer)
    }

    fn read(reader: &mut Reader) -> Option<Self> {
        Vec::read(reader).map(IndexVec::from_vec)
    }
}

impl<T: Stored + Eq + Hash> Stored for IndexSet<T> {
    fn write(&self, writer: &mut Writer) -> Option<()> {
        write_list(self.iter(), writer)
    }

    fn read(reader: &mut Reader) -> Option<Self> {
        Vec::<T>::read(reader).map(IndexSet::from_iter)
    }
}

impl<T: Stored> Stored for Option<T> {
    fn write(&self, writer: &mut Writer) -> Option<()> {
        write_list(self.iter(), writer)
    }

    fn read(reader: &mut Reader) -> Option<Self> {
        Some(Vec::read(reader)?.pop())
    }
}

impl<T: Stored> Stored for Range<T> {
    fn write(&self, writer: &mut Writer) -> Option<()> {
        self.start.write(writer)?;
        self.end.write(writer)
    }

    fn read(reader: &mut Reader) -> Option<Self> {
        Some(T::read(reader)?..T::read(reader)?)
    }
}

impl<T: Stored> Stored for Arc<T> {
    fn write(&self, writer: &mut Writer) -> Option<()> {
        T::write(self, writer)
    }

    fn read(reader: &mut Reader) -> Option<Self> {
        T::read(reader).map(Arc::new)
    }
}

impl Stored for Arc<str> {
    fn write(&self, writer: &mut Writer) -> Option<()> {
        write_list(self.as_bytes().iter(), writer)
    }

    fn read(reader: &mut Reader) -> Option<Self> {
        Some(String::from_utf8(Vec::read(reader)?).ok()?.into())
    }
}
