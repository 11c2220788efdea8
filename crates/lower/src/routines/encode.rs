//! ABI encoding, standard and packed. Data is read where it lies, and written past the free pointer
//! without being allocated, unless it must outlive its use. Bounded code may use cheaper places still.

use ferrosol_ir::{Op, Opcode, U256, Value, Values};
use ferrosol_sema::left_aligned;
use ferrosol_sema::ty::{Location, Ty, TyKind};

use super::arrays::element_of;
use super::words::Scalar;
use super::{Code, Coder, Place, Routine, Spot};

/// Scratch memory has room for this many words.
const SCRATCH_WORDS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Layout {
    Standard,
    /// Values take only their own bytes, and nothing has an offset or a length.
    Packed,
    /// Like `Packed`, but padded to words, as within an array or an indexed struct.
    InPlace,
}

/// What is done with an encoding that is not allocated. When the call ends with it, all memory is free.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// It is hashed, logged or sent, and the call goes on.
    Operand,
    Return,
    Revert,
}

/// One thing to encode, with as little said of it as its code needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Part<'a> {
    /// The first bytes of a clean word.
    Word {
        bytes: u8,
    },
    /// A literal of up to 32 bytes, given as its length and its word.
    ShortText,
    Text(&'a [u8]),
    Object(Ty<'a>),
    /// The zero of a type that is no value type.
    Zero(Ty<'a>),
}

/// A list of parts. With a selector, the first operand is that, in the low bytes of a word.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Encoding<'a> {
    layout: Layout,
    has_selector: bool,
    parts: Vec<Part<'a>>,
}

const WORD: Part = Part::Word { bytes: 32 };

impl Encoding<'_> {
    /// The bytes of the selector and of the parts that are values.
    pub(crate) fn min_length(&self) -> usize {
        let values = self.parts.iter().map(|part| {
            if let Part::Word { bytes } = part {
                usize::from(*bytes)
            } else {
                0
            }
        });
        4 * usize::from(self.has_selector) + values.sum::<usize>()
    }

    /// Whether a part may lie in memory. Only one in calldata is known not to.
    pub(super) fn reads_memory(&self) -> bool {
        self.parts.iter().any(
            |part| matches!(part, Part::Object(ty) if ty.location() != Some(Location::Calldata)),
        )
    }

    /// The number of words, if there is nothing else.
    fn plain_words(&self) -> Option<usize> {
        self.parts
            .iter()
            .all(|&part| part == WORD)
            .then_some(self.parts.len() + usize::from(self.has_selector))
    }
}

impl<'a> Code<'_, 'a> {
    /// The bytes that a value takes in the head of its tuple.
    pub(super) fn head_size(&self, ty: Ty<'a>) -> U256 {
        if self.declarations.is_dynamically_encoded(ty) {
            U256::from(32)
        } else {
            self.inline_size(ty)
        }
    }

    pub(super) fn heads_size(&self, types: &[Ty<'a>]) -> U256 {
        types.iter().map(|&ty| self.head_size(ty)).sum()
    }

    /// The bytes of a value's own head: its fields or elements, or else one word.
    pub(super) fn inline_size(&self, ty: Ty<'a>) -> U256 {
        match *ty.unwrapped() {
            TyKind::Struct(id, _) | TyKind::Data(id) => {
                self.heads_size(self.declarations.fields(id))
            }
            TyKind::Array {
                element,
                length: Some(length),
                ..
            } => self.head_size(element).saturating_mul(length),
            _ => U256::from(32),
        }
    }

    /// The type as which a value is encoded. Coder v1 copies an array of values from memory or calldata as it is.
    pub(crate) fn as_encoded(&self, ty: Ty<'a>, coder: Coder) -> Ty<'a> {
        match *ty {
            TyKind::Array {
                element,
                length,
                location: at @ (Location::Memory | Location::Calldata),
            } if coder.lax => {
                let element = if element.is_value_type() {
                    Ty::UINT256
                } else {
                    self.as_encoded(element, coder)
                };
                self.declarations.types.array(element, length, at)
            }
            TyKind::Slice(array) => self.as_encoded(array, coder),
            _ => ty,
        }
    }

    /// How to encode these values, and the operands for that.
    pub(crate) fn encoding<'v>(
        &self,
        layout: Layout,
        selector: Option<Value>,
        values: impl IntoIterator<Item = (Ty<'a>, &'v [Value])>,
    ) -> (Encoding<'a>, Values) {
        let mut words: Values = selector.into_iter().collect();
        let mut parts = Vec::new();
        for (ty, value) in values {
            match *ty {
                TyKind::Data(_) if let Some(tuple) = self.plain_tuple(ty, value) => {
                    parts.extend(tuple.into_iter().map(|word| {
                        words.push(word);
                        WORD
                    }))
                }
                // Reading an enum may allocate, which must not happen over a half-written encoding.
                _ if self.declarations.contains_data_enum(ty) => parts.push(self.part(
                    layout,
                    self.in_memory(ty),
                    &self.convert(value, ty, self.in_memory(ty)),
                    &mut words,
                )),
                _ => parts.push(self.part(layout, ty, value, &mut words)),
            }
        }
        (
            Encoding {
                layout,
                has_selector: selector.is_some(),
                parts,
            },
            words,
        )
    }

    fn part(&self, layout: Layout, ty: Ty<'a>, value: &[Value], words: &mut Values) -> Part<'a> {
        match *ty {
            TyKind::StringLiteral(bytes) if (1..=32).contains(&bytes.len()) => {
                if layout == Layout::Packed {
                    words.push(self.value(left_aligned(bytes)));
                    return Part::Word {
                        bytes: bytes.len() as u8,
                    };
                }
                words.extend([self.value(bytes.len()), self.value(left_aligned(bytes))]);
                Part::ShortText
            }
            TyKind::StringLiteral(bytes) => Part::Text(bytes),
            _ if ty.is_reference() || matches!(*ty, TyKind::Data(_)) => {
                words.extend_from_slice(value);
                Part::Object(self.canonical(ty))
            }
            _ => {
                let bytes = if layout == Layout::Packed {
                    self.declarations.storage_bytes(ty)
                } else {
                    32
                };
                let is_left_aligned = matches!(
                    self.scalar(ty),
                    Scalar::Bytes { .. } | Scalar::ExternalFunction
                );
                words.push(self.shl(
                    if is_left_aligned {
                        0
                    } else {
                        256 - 8 * u32::from(bytes)
                    },
                    self.as_word(ty, value),
                ));
                Part::Word { bytes }
            }
        }
    }

    fn part_width(&self, part: Part<'a>) -> usize {
        match part {
            Part::Word { .. } => 1,
            Part::ShortText => 2,
            Part::Text(_) | Part::Zero(_) => 0,
            Part::Object(ty) => self.width(ty),
        }
    }

    /// Writes an encoding at `to`, and gives its end.
    pub(super) fn encode(
        &self,
        encoding: &Encoding<'a>,
        mut words: &[Value],
        mut to: Value,
    ) -> Value {
        if let Some(&selector) = encoding
            .has_selector
            .then(|| words.split_off_first())
            .flatten()
        {
            self.mstore(to, self.shl(224, selector));
            to = self.add(to, 4);
        }
        let heads = encoding
            .parts
            .iter()
            .map(|&part| {
                if let Part::Object(ty) = part {
                    self.head_size(ty)
                } else {
                    U256::from(32)
                }
            })
            .sum();
        let parts = encoding.parts.iter().map(|&part| {
            (
                part,
                Values::from_slice(words.split_off(..self.part_width(part)).unwrap_or_default()),
            )
        });
        self.encode_parts(encoding.layout, heads, parts, to)
    }

    fn encode_parts(
        &self,
        layout: Layout,
        heads: U256,
        parts: impl Iterator<Item = (Part<'a>, Values)>,
        start: Value,
    ) -> Value {
        let mut head = start;
        let mut tail = self.add(start, heads);
        for (part, value) in parts {
            (head, tail) = self.encode_part(layout, part, &value, start, head, tail);
        }
        if layout == Layout::Standard {
            tail
        } else {
            head
        }
    }

    /// Writes one part of the tuple at `start`, and gives the next head and the next tail.
    fn encode_part(
        &self,
        layout: Layout,
        part: Part<'a>,
        value: &[Value],
        start: Value,
        head: Value,
        tail: Value,
    ) -> (Value, Value) {
        let write = |to: Value| {
            self.run1(
                Routine::EncodeObject(part, layout),
                &[&[to], value].concat(),
            )
        };
        match part {
            Part::Word { bytes } => {
                self.mstore(head, value[0]);
                (self.add(head, bytes), tail)
            }
            _ if layout != Layout::Standard => (write(head), tail),
            Part::Object(ty) | Part::Zero(ty) if !self.declarations.is_dynamically_encoded(ty) => {
                write(head);
                (self.add(head, self.head_size(ty)), tail)
            }
            _ => {
                self.mstore(head, self.sub(tail, start));
                (self.add(head, 32), write(tail))
            }
        }
    }

    fn part_at(&self, layout: Layout, place: &Place<'a>) -> (Part<'a>, Values) {
        let mut words = Values::new();
        if let Spot::Memory(address) = place.spot
            && place.ty.is_value_type()
        {
            return (
                WORD,
                smallvec::smallvec![self.load_clean(place.ty, address)],
            );
        }
        let value = match place.spot {
            Spot::Calldata { base, head }
                if self.gives_reasons() && self.declarations.is_dynamically_encoded(place.ty) =>
            {
                self.run(
                    Routine::CalldataTail(self.canonical(place.ty), super::decode::ON_ENCODING),
                    &[base, head],
                    self.width(place.ty),
                )
            }
            _ => self.load(place, Coder::CALLDATA),
        };
        (self.part(layout, place.ty, &value, &mut words), words)
    }

    pub(super) fn encode_object(
        &self,
        part: Part<'a>,
        layout: Layout,
        to: Value,
        value: &[Value],
    ) -> Value {
        let inner = if layout == Layout::Standard {
            layout
        } else {
            Layout::InPlace
        };
        let has_length = layout == Layout::Standard
            && !matches!(part, Part::Object(ty) if !ty.is_dynamically_sized());
        let data = if has_length { self.add(to, 32) } else { to };
        // The length is written first, as solc does. That matters where assembly has made the source overlap.
        let write_length = |length: Value| {
            if has_length {
                self.mstore(to, length);
            }
            length
        };
        let end_of_bytes = |length: Value| {
            self.add(
                data,
                if layout == Layout::Packed {
                    length
                } else {
                    self.round_up(length)
                },
            )
        };
        let ty = match part {
            Part::Word { .. } | Part::ShortText => {
                write_length(value[0]);
                self.mstore(data, value[1]);
                return self.add(data, 32);
            }
            Part::Text(bytes) => {
                let length = write_length(self.value(bytes.len()));
                // Coder v1 leaves the padding unwritten, which would show what a bounded caller has left there.
                self.write_literal(data, bytes);
                return end_of_bytes(length);
            }
            Part::Zero(ty) => return self.encode_zero(ty, inner, to),
            Part::Object(ty) => ty,
        };
        match *ty {
            TyKind::Data(_) => self.encode_variant(ty, inner, to, value),
            TyKind::Struct(id, Location::Memory)
                if self.has(Opcode::MCopy)
                    && !self.is_exposed()
                    && self
                        .field_types(id)
                        .all(|field| self.is_clean_in_memory(field)) =>
            {
                self.copy_bytes(
                    to,
                    Location::Memory,
                    value[0],
                    self.value(self.inline_size(ty)),
                );
                self.add(to, self.inline_size(ty))
            }
            TyKind::Struct(id, location) => {
                let parts = self
                    .fields(id, location, value[0])
                    .map(|field| self.part_at(inner, &field));
                self.encode_parts(inner, self.inline_size(ty), parts, to)
            }
            TyKind::Bytes(Location::Storage { .. }) => end_of_bytes(write_length(self.load_bytes(
                value[0],
                data,
                self.memory.habits.encodes_like_v1,
            ))),
            TyKind::Bytes(location) if self.memory.habits.encodes_like_v1 => {
                let length = write_length(self.length(ty, value));
                self.copy_bytes_like_v1(
                    data,
                    location,
                    self.first_element(ty, value[0]),
                    length,
                    layout,
                );
                end_of_bytes(length)
            }
            TyKind::Bytes(location) => {
                let length = write_length(self.length(ty, value));
                self.copy_bytes(data, location, self.first_element(ty, value[0]), length);
                if layout != Layout::Packed || self.is_exposed() {
                    self.mstore(self.add(data, length), 0);
                }
                end_of_bytes(length)
            }
            _ => self.encode_elements(
                ty,
                inner,
                value[0],
                write_length(self.length(ty, value)),
                data,
            ),
        }
    }

    /// The tag and the fields of all variants, of which only those of its own are not zero.
    fn encode_variant(&self, ty: Ty<'a>, layout: Layout, start: Value, value: &[Value]) -> Value {
        self.mstore(start, value[0]);
        let mut ends: Values =
            [self.add(start, 32), self.add(start, self.inline_size(ty))][..].into();
        for (tag, variant) in self
            .variants(ty)
            .enumerate()
            .filter(|it| self.payload(it.1).next().is_some())
        {
            let write = |part_of: &dyn Fn(&Place<'a>) -> (Part<'a>, Values)| {
                let (head, tail) = self.payload_of(variant, value).iter().map(part_of).fold(
                    (ends[0], ends[1]),
                    |(head, tail), (part, value)| {
                        self.encode_part(layout, part, &value, start, head, tail)
                    },
                );
                smallvec::smallvec![head, tail]
            };
            ends = self.choose(
                self.eq(value[0], tag),
                2,
                || write(&|field| self.part_at(layout, field)),
                || write(&|field| self.zero_part(field.ty)),
            );
        }
        ends[usize::from(layout == Layout::Standard)]
    }

    fn zero_part(&self, ty: Ty<'a>) -> (Part<'a>, Values) {
        if ty.is_value_type() {
            (WORD, self.zeros(1))
        } else {
            (Part::Zero(self.canonical(ty)), Values::new())
        }
    }

    fn encode_zero(&self, ty: Ty<'a>, layout: Layout, start: Value) -> Value {
        let size = if ty.is_dynamically_sized() && layout != Layout::Standard {
            U256::ZERO
        } else {
            self.inline_size(ty)
        };
        match *ty {
            _ if ty.is_dynamically_sized() || !self.declarations.is_dynamically_encoded(ty) => {
                self.fill_with_zeros(start, self.value(size));
                self.add(start, size)
            }
            TyKind::Struct(id, _) | TyKind::Data(id) => self.encode_parts(
                layout,
                size,
                self.field_types(id).map(|field| self.zero_part(field)),
                start,
            ),
            _ => {
                let head = self.declare(start);
                let tail = self.declare(self.add(start, size));
                self.for_range(0, self.length(ty, &[]), 1, |_| {
                    let ends = self.encode_part(
                        layout,
                        self.zero_part(element_of(ty)).0,
                        &[],
                        start,
                        self.get(head),
                        self.get(tail),
                    );
                    self.set(head, ends.0);
                    self.set(tail, ends.1);
                });
                self.get(if layout == Layout::Standard {
                    tail
                } else {
                    head
                })
            }
        }
    }

    fn is_clean_in_memory(&self, ty: Ty<'a>) -> bool {
        self.fills_word(ty)
            || !self.is_exposed()
                && ty.is_value_type()
                && !matches!(self.scalar(ty), Scalar::Enum { .. })
    }

    /// Whether the elements of an array need no check and no cleaning.
    fn is_its_own_encoding(&self, ty: Ty<'a>) -> bool {
        if ty.location() == Some(Location::Memory) {
            self.is_clean_in_memory(element_of(ty))
        } else {
            self.fills_word(element_of(ty))
        }
    }

    /// The one dynamic array of an encoding, if it lies in memory as the ABI wants it.
    pub(super) fn returnable_in_place(&self, encoding: &Encoding<'a>) -> Option<Ty<'a>> {
        let [Part::Object(ty)] = encoding.parts[..] else {
            return None;
        };
        let is_array = !self.is_exposed()
            && ty.location() == Some(Location::Memory)
            && ty.is_dynamically_sized();
        (is_array && (ty.is_byte_string() || self.is_its_own_encoding(ty))).then_some(ty)
    }

    /// Nothing runs afterwards, so the words on either side are free.
    pub(super) fn return_in_place(&self, ty: Ty<'a>, array: Value) {
        let length = self.mload(array);
        let start = self.sub(array, 32);
        self.mstore(start, 32);
        if !ty.is_byte_string() {
            return self.exit(start, self.add(self.shl(5, length), 64));
        }
        self.mstore(self.add(self.add(array, 32), length), 0);
        self.exit(start, self.and(self.add(length, 64 + 31), !U256::from(31)));
    }

    fn encode_elements(
        &self,
        ty: Ty<'a>,
        layout: Layout,
        array: Value,
        length: Value,
        start: Value,
    ) -> Value {
        let size = self.mul(length, self.stride(ty));
        if let Some(location @ (Location::Memory | Location::Calldata)) =
            ty.location().filter(|_| self.is_its_own_encoding(ty))
        {
            if location == Location::Calldata && ty.is_dynamically_sized() {
                self.reject_if(self.shr(251, length), "ABI encoding: array data too long");
            }
            if location == Location::Memory && self.is_exposed() {
                self.copy_elements_forward(start, self.first_element(ty, array), size);
            } else {
                self.copy_bytes(start, location, self.first_element(ty, array), size);
            }
            if location == Location::Calldata
                && self.memory.habits.encodes_like_v1
                && layout == Layout::Standard
            {
                self.mstore(self.add(start, size), 0);
            }
            return self.add(start, size);
        }
        let head = self.declare(start);
        let tail = self.declare(self.add(start, size));
        self.each_element(ty, array, length, |element| {
            let (part, value) = self.part_at(layout, &element);
            let (next_head, next_tail) =
                self.encode_part(layout, part, &value, start, self.get(head), self.get(tail));
            self.set(head, next_head);
            self.set(tail, next_tail);
        });
        self.get(
            if layout == Layout::Standard
                && self.declarations.is_dynamically_encoded(element_of(ty))
            {
                tail
            } else {
                head
            },
        )
    }

    pub(super) fn encode_to_bytes(&self, encoding: &Encoding<'a>, words: &[Value]) -> Value {
        let start = self.free_pointer();
        let data = self.add(start, 32);
        let merges_selector = encoding.has_selector && self.memory.habits.merges_selectors;
        let end = if merges_selector {
            self.encode(
                &Encoding {
                    has_selector: false,
                    ..encoding.clone()
                },
                &words[1..],
                self.add(data, 4),
            )
        } else {
            self.encode(encoding, words, data)
        };
        let length = self.sub(end, data);
        self.claim_bytes(start, length, self.room_for_data(length));
        if merges_selector {
            self.merge_selector(data, words[0]);
        }
        start
    }

    /// The Keccak hash of the packed encoding of a value.
    pub(crate) fn hash_encoding(&self, ty: Ty<'a>, value: &[Value]) -> Value {
        let (encoding, words) = self.encoding(Layout::Packed, None, [(ty, value)]);
        self.run1(Routine::Hash(encoding), &words)
    }

    /// The start and length of an encoding that is used at once.
    pub(super) fn encode_briefly(
        &self,
        encoding: &Encoding<'a>,
        words: &[Value],
        purpose: Purpose,
    ) -> (Value, Value) {
        let fits_scratch = encoding
            .plain_words()
            .is_some_and(|count| count <= SCRATCH_WORDS);
        let may_lie_low = match purpose {
            // Nothing can see where the data of a revert has lain.
            Purpose::Revert => !encoding.reads_memory(),
            _ if self.is_exposed() => false,
            Purpose::Return => !encoding.reads_memory(),
            Purpose::Operand => fits_scratch,
        };
        if !may_lie_low {
            let start = self.free_pointer();
            return (start, self.sub(self.encode(encoding, words, start), start));
        }
        // Spill slots may lie between the first four words and the heap.
        let fixed_words = encoding.parts.iter().map(|part| match part {
            Part::Word { .. } => Some(1),
            Part::ShortText => Some(3),
            _ => None,
        });
        let is_small = fixed_words
            .sum::<Option<u32>>()
            .is_some_and(|count| 32 * (count + u32::from(encoding.has_selector)) <= Op::HEAP_BASE);
        let start = if is_small {
            self.value(0)
        } else {
            self.op(Op::HeapStart(0), &[])
        };
        let (true, [selector, rest @ ..]) = (encoding.has_selector, words) else {
            return (start, self.sub(self.encode(encoding, words, start), start));
        };
        self.mstore(start, *selector);
        let end = self.encode(
            &Encoding {
                has_selector: false,
                ..encoding.clone()
            },
            rest,
            self.add(start, 32),
        );
        (self.add(start, 28), self.sub(self.sub(end, start), 28))
    }

    /// Reverts with `Error(string)`.
    pub(crate) fn revert_with_reason(&self, text: Part<'a>, words: &[Value]) {
        let encoding = Encoding {
            layout: Layout::Standard,
            has_selector: true,
            parts: vec![text],
        };
        self.run(Routine::RevertWithReason(encoding), words, 0);
    }

    /// [`revert_with_reason`](Self::revert_with_reason) for a value of any type that is text.
    pub(crate) fn revert_with_text(&self, ty: Ty<'a>, value: &[Value]) {
        let mut words = Values::new();
        self.revert_with_reason(self.part(Layout::Standard, ty, value, &mut words), &words);
    }
}
