//! What the ABI encoder and the ABI decoder share: the choice of coder, the description of an
//! encoding, and the sizes of encoded types.
//!
//! The format is that of Solidity's "Contract ABI Specification". A tuple is the *heads* of its
//! components, followed by their *tails*. The head of a statically sized component is the component
//! itself. The head of a dynamic one is the offset of its tail from the start of the tuple.

use ferrosol_ir::U256;
use ferrosol_sema::ty::{DataLocation, Ty, TyKind};
use ferrosol_source::FileId;

use super::TypedEmitter;
use crate::SharedLowering;

/// Where encoded data is read from, and how strictly it is validated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Coder {
    /// Either calldata or memory.
    pub from: DataLocation,
    /// Whether this is ABI coder v1, which accepts values with dirty high bits.
    pub is_v1: bool,
}

impl Coder {
    /// Coder v2, reading calldata. Code that never reads calldata also passes this as its coder.
    pub(crate) const CALLDATA: Coder = Coder {
        from: DataLocation::Calldata,
        is_v1: false,
    };

    /// Returns the calldata coder that the `abicoder` pragma of a file selects.
    pub(crate) fn of_file(shared: &SharedLowering, file: FileId) -> Coder {
        let is_v1 = shared.options.semantics.honours_coder_v1
            && shared.program.declarations.units[file].abi_coder_v1;
        Coder {
            is_v1,
            ..Coder::CALLDATA
        }
    }

    /// Returns the same coder, reading from memory.
    pub(crate) fn in_memory(self) -> Coder {
        Coder {
            from: DataLocation::Memory,
            ..self
        }
    }

    /// Returns the debug reason for data that is shorter than the heads of its tuple.
    pub(super) fn too_short_reason(self) -> &'static str {
        if self.is_v1 {
            "Calldata too short"
        } else {
            "ABI decoding: tuple data too short"
        }
    }
}

/// The compile-time description of a tuple to decode.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct AbiDecoding<'a> {
    pub(super) types: Vec<Ty<'a>>,
    pub(super) coder: Coder,
    /// The indices of the components that are checked as for a copy to memory, but not copied. Each
    /// is a [flat array](TypedEmitter::is_flat_array), and yields the position of its length.
    pub(super) in_place: Vec<usize>,
}

/// The debug reasons for a malformed dynamic value that stays in calldata.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TailReasons {
    pub bad_offset: &'static str,
    pub bad_length: &'static str,
    pub bad_end: &'static str,
}

impl TailReasons {
    /// The reasons when the program indexes into the value or reads a field of it.
    pub(super) const ON_ACCESS: &TailReasons = &TailReasons {
        bad_offset: "Invalid calldata tail offset",
        bad_length: "Invalid calldata tail length",
        bad_end: "Calldata tail too short",
    };
    /// The reasons when the encoder reads the value.
    pub(super) const ON_ENCODING: &TailReasons = &TailReasons {
        bad_offset: "Invalid calldata access offset",
        bad_length: "Invalid calldata access length",
        bad_end: "Invalid calldata access stride",
    };
}

/// The format that the encoder writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum AbiLayout {
    /// Heads and tails, as `abi.encode` writes them.
    Standard,
    /// As `abi.encodePacked` writes: a value takes only its own bytes, and there are no offsets or
    /// lengths.
    Packed,
    /// Like `Packed`, but padded to whole words. It applies inside a packed array or an indexed
    /// struct.
    InPlace,
}

/// One component of an encoding. It records only what the emitted code depends on, so that values
/// of different types can share an encoding routine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum AbiPart<'a> {
    /// The first `bytes` bytes of one operand, which is already clean and aligned.
    Word { bytes: u8 },
    /// A short string literal. Its operands are its length and the `words` of its content.
    ShortText { words: usize },
    /// Any other string literal. It has no operands.
    Text(&'a [u8]),
    /// A value that is not of a value type. Its operands are the words of that value.
    Object(Ty<'a>),
    /// The zero value of a type that is not a value type. It has no operands.
    Zero(Ty<'a>),
}

impl AbiPart<'_> {
    pub(super) const FULL_WORD: Self = AbiPart::Word { bytes: 32 };
}

/// The compile-time description of a list of values to encode.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct AbiEncoding<'a> {
    pub(super) layout: AbiLayout,
    /// Whether the first operand is a selector, held in the low four bytes of its word.
    pub(super) has_selector: bool,
    pub(super) parts: Vec<AbiPart<'a>>,
}

impl AbiEncoding<'_> {
    /// Returns a lower bound on the encoded length: the bytes of the selector and of the value
    /// types.
    pub(crate) fn min_length(&self) -> usize {
        let mut length = if self.has_selector { 4 } else { 0 };
        for part in &self.parts {
            if let AbiPart::Word { bytes } = *part {
                length += usize::from(bytes);
            }
        }
        length
    }

    /// Returns whether the encoding has no bytes, whatever its operands are.
    pub(super) fn is_empty(&self) -> bool {
        let is_empty_text = |part: &AbiPart| matches!(part, AbiPart::Text([]));
        let has_heads = self.layout == AbiLayout::Standard && !self.parts.is_empty();
        !self.has_selector && !has_heads && self.parts.iter().all(is_empty_text)
    }

    /// Returns whether a part may lie in memory. Only an object in calldata is known not to.
    pub(super) fn reads_memory(&self) -> bool {
        self.parts.iter().any(
            |part| matches!(part, AbiPart::Object(ty) if ty.location() != Some(DataLocation::Calldata)),
        )
    }

    /// Returns the number of operands, if every part is one full word.
    pub(super) fn plain_word_count(&self) -> Option<usize> {
        let is_plain = self.parts.iter().all(|&part| part == AbiPart::FULL_WORD);
        is_plain.then_some(self.parts.len() + usize::from(self.has_selector))
    }

    /// Returns an upper bound on the words that the encoding takes, counting the selector as one,
    /// if it has only words and short literals.
    pub(super) fn max_word_count(&self) -> Option<u32> {
        let mut count = u32::from(self.has_selector);
        for part in &self.parts {
            count += match part {
                AbiPart::Word { .. } => 1,
                // An offset, a length and the content.
                AbiPart::ShortText { words } => 2 + *words as u32,
                _ => return None,
            };
        }
        Some(count)
    }

    pub(super) fn without_selector(&self) -> Self {
        AbiEncoding {
            has_selector: false,
            ..self.clone()
        }
    }
}

impl<'a> TypedEmitter<'_, 'a> {
    /// Returns the number of bytes that a value takes among the heads of its tuple.
    pub(super) fn head_size(&self, ty: Ty<'a>) -> U256 {
        if self.declarations.is_dynamically_encoded(ty) {
            U256::from(32)
        } else {
            self.inline_size(ty)
        }
    }

    /// Returns the size of all the heads of a tuple.
    pub(super) fn heads_size(&self, types: &[Ty<'a>]) -> U256 {
        types.iter().map(|&ty| self.head_size(ty)).sum()
    }

    /// Returns the size of a value without its tails: the heads of its fields or of its fixed
    /// number of elements, or else one word.
    pub(super) fn inline_size(&self, ty: Ty<'a>) -> U256 {
        match *ty.unwrapped() {
            TyKind::Struct(id, _) | TyKind::DataEnum(id) => {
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

    /// Returns whether a type is `bytes`, a string or a dynamic array of values, in memory. Such an
    /// object has the layout of its encoding.
    pub(crate) fn is_flat_array(&self, ty: Ty<'a>) -> bool {
        ty.location() == Some(DataLocation::Memory)
            && ty.is_dynamically_sized()
            && (ty.is_byte_string() || ty.element().is_some_and(Ty::is_value_type))
    }

    /// Returns the type that a parameter or a result has in the ABI. A storage reference, which
    /// only a library can take or return, is passed as its slot number.
    pub(crate) fn abi_type(&self, ty: Ty<'a>) -> Ty<'a> {
        if ty.is_in_storage() {
            Ty::UINT256
        } else {
            self.canonical(ty)
        }
    }

    /// Returns the type to encode a value as. Coder v1 copies an array of value types from memory
    /// or calldata without cleaning the elements, so it treats them as `uint256`.
    pub(crate) fn encoded_type(&self, ty: Ty<'a>, coder: Coder) -> Ty<'a> {
        match *ty {
            TyKind::Array {
                element,
                length,
                location: at @ (DataLocation::Memory | DataLocation::Calldata),
            } if coder.is_v1 => {
                let element = if element.is_value_type() {
                    Ty::UINT256
                } else {
                    self.encoded_type(element, coder)
                };
                self.declarations.types.array(element, length, at)
            }
            TyKind::Slice(array) => self.encoded_type(array, coder),
            _ => ty,
        }
    }
}
