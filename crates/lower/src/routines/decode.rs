//! ABI decoding, with solc's checks: each malformed input reverts as it does there, with no data or
//! with `Panic(0x41)`.

use ferrosol_ir::{U256, Value, Values};
use ferrosol_sema::hir::StructId;
use ferrosol_sema::ty::{Location, Ty, TyKind};
use ferrosol_source::FileId;
use smallvec::smallvec;

use super::arrays::element_of;
use super::words::Scalar;
use super::{Code, Routine};
use crate::Shared;

/// Where encoded data is read from, and how strictly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Coder {
    pub from: Location,
    /// Coder v1 lets dirty values pass.
    pub lax: bool,
}

/// The reasons for a bad offset, length and end of something dynamic in calldata.
pub(crate) type TailReasons = &'static [&'static str; 3];
pub(super) const ON_ACCESS: TailReasons = &[
    "Invalid calldata tail offset",
    "Invalid calldata tail length",
    "Calldata tail too short",
];
pub(super) const ON_ENCODING: TailReasons = &[
    "Invalid calldata access offset",
    "Invalid calldata access length",
    "Invalid calldata access stride",
];
const BAD_BYTES_LENGTH: &str = "ABI decoding: invalid byte array length";
const BAD_STRIDE: &str = "ABI decoding: invalid calldata array stride";
/// The greatest offset or length that coder v1 takes.
const MAX_V1_NUMBER: u64 = 1 << 32;

/// The reasons that coder v1 gives for a malformed dynamic array.
struct V1Reasons {
    offset: &'static str,
    /// The word that holds the length lies past the end.
    head: &'static str,
    length: &'static str,
}

impl Coder {
    pub(crate) const CALLDATA: Coder = Coder {
        from: Location::Calldata,
        lax: false,
    };

    /// The coder for calldata that the pragma of a file chooses.
    pub(crate) fn of_file(shared: &Shared, file: FileId) -> Coder {
        let lax = shared.options.semantics.honours_coder_v1
            && shared.program.declarations.units[file].abi_coder_v1;
        Coder {
            lax,
            ..Coder::CALLDATA
        }
    }

    /// The reason for data that is shorter than the heads of its values.
    pub(super) fn too_short(self) -> &'static str {
        if self.lax {
            "Calldata too short"
        } else {
            "ABI decoding: tuple data too short"
        }
    }

    fn v1_reasons(self) -> V1Reasons {
        if self.from == Location::Calldata {
            V1Reasons {
                offset: "ABI calldata decoding: invalid data offset",
                head: "ABI calldata decoding: invalid head pointer",
                length: "ABI calldata decoding: invalid data pointer",
            }
        } else {
            V1Reasons {
                offset: "ABI memory decoding: invalid data pointer",
                head: "ABI memory decoding: invalid data start",
                length: "ABI memory decoding: invalid data length",
            }
        }
    }

    pub(crate) fn in_memory(self) -> Coder {
        Coder {
            from: Location::Memory,
            ..self
        }
    }
}

impl<'a> Code<'_, 'a> {
    pub(super) fn read(&self, coder: Coder, position: Value) -> Value {
        if coder.from == Location::Calldata {
            self.calldataload(position)
        } else {
            self.mload(position)
        }
    }

    /// The type in which a parameter or a result travels: a storage pointer is its slot.
    pub(crate) fn travelling(&self, ty: Ty<'a>) -> Ty<'a> {
        if ty.is_in_storage() {
            Ty::UINT256
        } else {
            self.canonical(ty)
        }
    }

    pub(crate) fn decode(
        &self,
        types: &[Ty<'a>],
        coder: Coder,
        start: Value,
        end: Value,
    ) -> Values {
        let types: Vec<Ty> = types.iter().map(|&ty| self.travelling(ty)).collect();
        self.run(
            Routine::DecodeTuple(types.clone(), coder),
            &[start, end],
            self.total_width(&types),
        )
    }

    pub(super) fn decode_tuple(
        &self,
        types: &[Ty<'a>],
        coder: Coder,
        start: Value,
        end: Value,
    ) -> Values {
        let size = self.heads_size(types);
        let is_short = match self.as_constant(start) {
            None if coder.from == Location::Calldata || self.is_exposed() => {
                self.slt(self.sub(end, start), size)
            }
            // The sum cannot wrap, as it may where a negative offset within calldata has led to the start.
            _ => self.lt(end, self.add(start, size)),
        };
        self.reject_if(is_short, coder.too_short());
        self.decode_heads(types, coder, [start, start, end])
    }

    /// Decodes the parts of a tuple from `head` on, whose heads are known to be there.
    pub(super) fn decode_heads(
        &self,
        types: &[Ty<'a>],
        coder: Coder,
        [start, mut head, end]: [Value; 3],
    ) -> Values {
        let mut next = |&ty: &Ty<'a>| {
            let value = self.decode_at(
                ty,
                coder,
                [start, head, end],
                "ABI decoding: invalid tuple offset",
            );
            head = self.add(head, self.head_size(ty));
            if ty.is_value_type() {
                self.of_word(ty, value[0])
            } else {
                value
            }
        };
        types.iter().flat_map(&mut next).collect()
    }

    /// Decodes what has its head at `head`, in a tuple at `start`. A value type gives its word.
    fn decode_at(
        &self,
        ty: Ty<'a>,
        coder: Coder,
        [start, head, end]: [Value; 3],
        bad_offset: &'static str,
    ) -> Values {
        if ty.is_value_type() {
            return smallvec![self.validate(ty, self.read(coder, head), coder)];
        }
        let position = if self.declarations.is_dynamically_encoded(ty) {
            let offset = self.read(coder, head);
            if coder.lax {
                self.reject_if(self.gt(offset, MAX_V1_NUMBER), coder.v1_reasons().offset);
            } else {
                self.reject_if(self.shr(64, offset), bad_offset);
            }
            self.add(start, offset)
        } else if ty.location() == Some(Location::Calldata) {
            return smallvec![head];
        } else {
            return self.run(
                Routine::DecodeStatic(self.canonical(ty), coder),
                &[head],
                self.width(ty),
            );
        };
        self.run(
            Routine::DecodeObject(self.canonical(ty), coder),
            &[position, end],
            self.width(ty),
        )
    }

    /// The same, as a word of memory.
    fn decode_word(
        &self,
        ty: Ty<'a>,
        coder: Coder,
        positions: [Value; 3],
        bad_offset: &'static str,
    ) -> Value {
        let value = self.decode_at(ty, coder, positions, bad_offset);
        if let TyKind::Data(_) = *ty {
            self.boxed(&value)
        } else {
            value[0]
        }
    }

    pub(super) fn decode_object(
        &self,
        ty: Ty<'a>,
        coder: Coder,
        position: Value,
        end: Value,
    ) -> Values {
        let stays = ty.location() == Some(Location::Calldata);
        let lacks = |bytes| self.slt(self.sub(end, position), bytes);
        if let TyKind::Struct(id, _) | TyKind::Data(id) = *ty {
            self.reject_if(
                lacks(self.inline_size(ty)),
                if stays {
                    "ABI decoding: struct calldata too short"
                } else {
                    "ABI decoding: struct data too short"
                },
            );
            return match *ty {
                TyKind::Data(_) => self.decode_variant(ty, coder, position, end),
                _ => smallvec![if stays {
                    position
                } else {
                    self.decode_fields(id, coder, position, end)
                }],
            };
        }
        // Without a reason to give, the check on the end of the elements covers this one, unless a panic could come between.
        let is_needed = if stays {
            self.gives_reasons() && ty.is_dynamically_sized()
        } else {
            self.gives_reasons() || ty.is_dynamically_sized()
        };
        if is_needed {
            let reason = if coder.lax {
                coder.v1_reasons().head
            } else {
                "ABI decoding: invalid calldata array offset"
            };
            self.reject_if(lacks(U256::from(32)), reason);
        }
        let (data, length) = match ty.is_dynamically_sized() {
            true => (self.add(position, 32), self.read(coder, position)),
            false => (position, self.length(ty, &[])),
        };
        if !stays {
            return self.run(Routine::DecodeElements(ty, coder), &[data, length, end], 1);
        }
        if coder.lax {
            self.check_v1_length(ty, coder, [data, length, end]);
        } else {
            self.reject_if(
                self.shr(64, length),
                "ABI decoding: invalid calldata array length",
            );
            self.reject_if(self.overruns(ty, [data, length, end]), BAD_STRIDE);
        }
        [data, length].into_iter().take(self.width(ty)).collect()
    }

    /// Whether `length` elements of an array, from `data` on, go past `end`.
    fn overruns(&self, ty: Ty<'a>, [data, length, end]: [Value; 3]) -> Value {
        self.gt(self.add(data, self.mul(length, self.stride(ty))), end)
    }

    /// Coder v1 checks a length before it allocates, so a huge one gives no panic.
    fn check_v1_length(&self, ty: Ty<'a>, coder: Coder, [data, length, end]: [Value; 3]) {
        let is_bad = self.or(
            self.gt(length, MAX_V1_NUMBER),
            self.overruns(ty, [data, length, end]),
        );
        self.reject_if(is_bad, coder.v1_reasons().length);
    }

    pub(super) fn decode_static(&self, ty: Ty<'a>, coder: Coder, position: Value) -> Values {
        // With no end to run past, every check against it folds away.
        let end = self.value(U256::MAX);
        match *ty {
            TyKind::Data(_) => self.decode_variant(ty, coder, position, end),
            TyKind::Struct(id, _) => smallvec![self.decode_fields(id, coder, position, end)],
            _ => smallvec![self.decode_elements(ty, coder, position, self.length(ty, &[]), end)],
        }
    }

    fn decode_fields(&self, id: StructId, coder: Coder, position: Value, end: Value) -> Value {
        let object = self.allocate_object(self.declarations.fields(id).len());
        let mut head = position;
        for (index, field) in self
            .field_types(id)
            .map(|field| self.in_memory(field))
            .enumerate()
        {
            let word = self.decode_word(
                field,
                coder,
                [position, head, end],
                "ABI decoding: invalid struct offset",
            );
            self.mstore(self.add(object, 32 * index), word);
            head = self.add(head, self.head_size(field));
        }
        object
    }

    pub(super) fn decode_elements(
        &self,
        ty: Ty<'a>,
        coder: Coder,
        data: Value,
        length: Value,
        end: Value,
    ) -> Value {
        let length = if ty.is_dynamically_sized() {
            length
        } else {
            self.length(ty, &[])
        };
        let array = if coder.lax {
            self.check_v1_length(ty, coder, [data, length, end]);
            self.allocate_array(ty, length)
        } else {
            let array = self.allocate_checked(ty, length, true);
            let reason = if ty.is_byte_string() {
                BAD_BYTES_LENGTH
            } else {
                BAD_STRIDE
            };
            self.reject_if(self.overruns(ty, [data, length, end]), reason);
            array
        };
        let element = element_of(ty);
        let first = self.first_element(ty, array);
        let size = self.mul(length, self.stride(ty));
        // An enum is checked wherever it is read, so it may be dirty. Any other value is cleaned even in exposed code,
        // since a bounded caller may share that code and rely on it.
        let may_be_dirty = coder.lax
            && element.is_value_type()
            && matches!(self.scalar(element), Scalar::Enum { .. });
        if ty.is_byte_string() || self.fills_word(element) || may_be_dirty {
            if self.is_exposed() && coder.from == Location::Memory && !ty.is_byte_string() {
                self.copy_elements_forward(first, data, size);
            } else {
                self.copy_bytes(first, coder.from, data, size);
            }
            if ty.is_byte_string()
                || (self.memory.habits.encodes_like_v1 && coder.from == Location::Calldata)
            {
                self.mstore(self.add(first, size), 0);
            }
            return array;
        }
        let next = self.declare(first);
        let decode_element = |head| {
            let word = self.decode_word(
                element,
                coder,
                [data, head, end],
                "ABI decoding: invalid calldata array offset",
            );
            self.mstore(self.advance(next, 32), word);
        };
        if coder.from == Location::Calldata {
            self.for_wrapping_range(data, self.add(data, size), self.stride(ty), decode_element);
        } else {
            self.for_range(data, self.add(data, size), self.stride(ty), decode_element);
        }
        array
    }

    /// A copy in memory, of type `ty`, of something in calldata.
    pub(super) fn copy_from_calldata(&self, ty: Ty<'a>, value: &[Value]) -> Value {
        let is_flat = ty.is_byte_string()
            || matches!(*ty, TyKind::Array { element, .. } if !self.declarations.is_dynamically_encoded(element));
        let is_unchecked = is_flat && self.shared.options.semantics.copies_arrays_unchecked;
        let holds_values = !ty.is_byte_string() && ty.innermost_element().is_value_type();
        let coder = Coder {
            lax: is_unchecked && holds_values,
            ..Coder::CALLDATA
        };
        // An unchecked copy reads zeros past the end, where a negative offset can lead.
        let end = if is_unchecked {
            self.value(U256::MAX)
        } else {
            self.calldatasize()
        };
        if is_unchecked && !ty.is_byte_string() && !holds_values {
            self.check_last_struct(ty, value);
        }
        let copy = match *value {
            [data, length] => self.run1(Routine::DecodeElements(ty, coder), &[data, length, end]),
            _ if is_unchecked => self.run1(Routine::DecodeStatic(ty, coder), value),
            _ => self.run1(Routine::DecodeObject(ty, coder), &[value[0], end]),
        };
        if is_flat && holds_values && self.memory.habits.pads_calldata_arrays {
            self.mstore(self.free_pointer(), 0);
        }
        copy
    }

    /// Even an unchecked copy decodes each struct, which fails if that ends past the calldata.
    fn check_last_struct(&self, ty: Ty<'a>, value: &[Value]) {
        let length = if ty.is_dynamically_sized() {
            value[1]
        } else {
            self.length(ty, &[])
        };
        let end = self.add(value[0], self.mul(length, self.stride(ty)));
        let overruns = self.slt(self.sub(self.calldatasize(), end), 0);
        self.when(length, || {
            self.reject_if(overruns, "ABI decoding: struct data too short")
        });
    }

    /// Fails as a copy to memory would, of bytes in calldata that are used without one.
    pub(crate) fn check_uncopied_bytes(&self, data: Value, length: Value) {
        if !self.shared.options.semantics.copies_arrays_unchecked {
            self.reject_if(
                self.gt(self.add(data, length), self.calldatasize()),
                BAD_BYTES_LENGTH,
            );
        }
    }

    /// Follows an offset within calldata that is read only now. As in solc, it may be negative.
    pub(super) fn calldata_tail(
        &self,
        ty: Ty<'a>,
        reasons: TailReasons,
        base: Value,
        head: Value,
    ) -> Values {
        let offset = self.calldataload(head);
        let size = self.calldatasize();
        let room = self.sub(self.sub(size, base), self.inline_size(ty) - U256::ONE);
        self.reject_if(self.iszero(self.slt(offset, room)), reasons[0]);
        let position = self.add(base, offset);
        if !ty.is_dynamically_sized() {
            return smallvec![position];
        }
        let length = self.calldataload(position);
        let data = self.add(position, 32);
        self.reject_if(self.shr(64, length), reasons[1]);
        self.reject_if(
            self.slt(self.sub(size, self.mul(length, self.stride(ty))), data),
            reasons[2],
        );
        smallvec![data, length]
    }
}
