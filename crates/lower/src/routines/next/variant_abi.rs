//! ABI coding of data enums.
//!
//! In the ABI a data enum is one tuple: the tag, followed by the payloads of all the variants. The
//! encoder writes zero values for the payloads of the inactive variants, and the decoder ignores
//! them.
//!
//! ```text
//! variants A(uint256) and B(bool, address)    tuple (tag, uint256, bool, address)
//! B(true, x)                                  (1, 0, true, x)
//! ```

use ferrosol_ir::{Failure, U256, Value, Values};
use ferrosol_sema::ty::{Ty, TyKind};
use smallvec::smallvec;

use crate::routines::TypedEmitter;
use crate::routines::abi::{AbiEncoding, AbiLayout, AbiPart, Coder};
use crate::routines::arrays::element_of;
use crate::routines::decode::HeadPosition;
use crate::routines::encode::TupleCursor;
use crate::routines::lvalues::Lvalue;

impl<'a> TypedEmitter<'_, 'a> {
    /// Appends a value that is or contains a data enum to `encoding`, and its operands to
    /// `operands`.
    pub(crate) fn describe_data_enums(
        &self,
        ty: Ty<'a>,
        value: &[Value],
        encoding: &mut AbiEncoding<'a>,
        operands: &mut Values,
    ) {
        if let TyKind::DataEnum(tuple) = *ty
            && self
                .declarations
                .fields(tuple)
                .iter()
                .all(|field| field.is_value_type())
        {
            for word in self.flatten_variant(ty, value) {
                operands.push(word);
                encoding.parts.push(AbiPart::FULL_WORD);
            }
            return;
        }
        // Reading an enum may allocate, which would overwrite a half-written encoding. So the value
        // is copied to memory first.
        let in_memory = self.in_memory(ty);
        let copy = self.convert(value, ty, in_memory);
        let part = self.describe_part(encoding.layout, in_memory, &copy, operands);
        encoding.parts.push(part);
    }

    /// Returns the ABI words of an enum whose payloads have only value types. No branch is needed:
    /// each field is multiplied by whether its variant is the active one.
    fn flatten_variant(&self, ty: Ty<'a>, value: &[Value]) -> Values {
        let mut words: Values = smallvec![value[0]];
        for (tag, variant) in self.variants(ty).enumerate() {
            for field in self.payload_of(variant, value) {
                let mut masked = self.load(&field, Coder::CALLDATA);
                for word in &mut masked {
                    *word = self.mul(self.eq(value[0], tag), *word);
                }
                words.push(self.value_to_word(field.ty, &masked));
            }
        }
        words
    }

    /// Writes the tuple of a data enum at `start`, and returns its end.
    pub(crate) fn encode_variant(
        &self,
        ty: Ty<'a>,
        layout: AbiLayout,
        start: Value,
        value: &[Value],
    ) -> Value {
        self.mstore(start, value[0]);
        let mut cursor = TupleCursor {
            head: self.add(start, 32),
            tail: self.add(start, self.inline_size(ty)),
        };
        for (tag, variant) in self.variants(ty).enumerate() {
            if self.payload(variant).next().is_none() {
                continue;
            }
            let encode_payload = |describe: &dyn Fn(&Lvalue<'a>) -> (AbiPart<'a>, Values)| {
                let mut next = cursor;
                for field in self.payload_of(variant, value) {
                    let (part, operands) = describe(&field);
                    next = self.encode_part(layout, part, &operands, start, next);
                }
                smallvec![next.head, next.tail]
            };
            let next = self.if_else_values(
                self.eq(value[0], tag),
                2,
                || encode_payload(&|field| self.load_part(layout, field)),
                || encode_payload(&|field| self.zero_part(field.ty)),
            );
            cursor = TupleCursor {
                head: next[0],
                tail: next[1],
            };
        }
        cursor.end(layout)
    }

    /// Describes the zero value of a type, and returns the description with its operands.
    fn zero_part(&self, ty: Ty<'a>) -> (AbiPart<'a>, Values) {
        if ty.is_value_type() {
            (AbiPart::FULL_WORD, self.zeros(1))
        } else {
            (AbiPart::Zero(self.canonical(ty)), Values::new())
        }
    }

    /// Writes the encoding of the zero value of a type at `start`, and returns its end.
    pub(crate) fn encode_zero(&self, ty: Ty<'a>, layout: AbiLayout, start: Value) -> Value {
        let size = if ty.is_dynamically_sized() && layout != AbiLayout::Standard {
            U256::ZERO
        } else {
            self.inline_size(ty)
        };
        let has_no_offsets =
            ty.is_dynamically_sized() || !self.declarations.is_dynamically_encoded(ty);
        if has_no_offsets {
            self.fill_with_zeros(start, self.value(size));
            return self.add(start, size);
        }
        if let TyKind::Struct(id, _) | TyKind::DataEnum(id) = *ty {
            let parts = self.field_types(id).map(|field| self.zero_part(field));
            return self.encode_tuple(layout, size, parts, start);
        }

        // What remains is a static array of dynamic elements.
        let head = self.declare(start);
        let tail = self.declare(self.add(start, size));
        self.for_range(0, self.length(ty, &[]), 1, |_| {
            let (part, _) = self.zero_part(element_of(ty));
            let cursor = TupleCursor {
                head: self.get(head),
                tail: self.get(tail),
            };
            let next = self.encode_part(layout, part, &[], start, cursor);
            self.set(head, next.head);
            self.set(tail, next.tail);
        });
        self.get(if layout == AbiLayout::Standard {
            tail
        } else {
            head
        })
    }

    /// Decodes the data enum whose tuple starts at `base`. Its heads must be known to lie before
    /// `end`.
    pub(crate) fn decode_variant(
        &self,
        ty: Ty<'a>,
        coder: Coder,
        base: Value,
        end: Value,
    ) -> Values {
        let tag = self.read_encoded_word(coder, base);
        self.fail_if(self.gt(tag, self.variants(ty).len() - 1), Failure::Empty);
        self.switch_on_tag(ty, tag, self.width(ty), |tag, variant| {
            let earlier_variants = self.variants(ty).take(tag);
            let skipped: Vec<Ty> = earlier_variants
                .flat_map(|other| self.payload(other))
                .collect();
            let fields: Vec<Ty> = self.payload(variant).collect();
            let head = self.add(base, self.heads_size(&skipped) + U256::from(32));
            let payload = self.decode_heads(&fields, coder, HeadPosition { base, head, end });
            self.make_variant(ty, tag, payload.into_iter())
        })
    }

    /// Reads a data enum that is a field or an element of a value in calldata.
    pub(crate) fn load_variant_from_calldata(
        &self,
        ty: Ty<'a>,
        coder: Coder,
        base: Value,
        head: Value,
    ) -> Values {
        let end = self.calldatasize();
        self.decode_heads(&[ty], coder, HeadPosition { base, head, end })
    }
}
