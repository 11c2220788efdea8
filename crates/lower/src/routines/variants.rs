//! Values of data enums.
//!
//! On the stack one is its tag, then its payload, then zeros up to the width of the largest. In memory it is a
//! pointer to those words, which never change. In storage and in code it is the struct of its variant.

use ferrosol_ir::{Failure, U256, Value, Values};
use ferrosol_sema::hir::StructId;
use ferrosol_sema::ty::{Location, Ty, TyKind};
use smallvec::smallvec;

use super::{Code, Coder, Place, Spot};

fn tuple_of(ty: Ty) -> StructId {
    let TyKind::Data(tuple) = *ty else {
        unreachable!("only a data enum has variants")
    };
    tuple
}

impl<'a> Code<'_, 'a> {
    pub(super) fn variants(&self, ty: Ty<'a>) -> impl ExactSizeIterator<Item = StructId> {
        self.declarations.variants(tuple_of(ty))
    }

    pub(crate) fn variant(&self, ty: Ty<'a>, tag: u8) -> StructId {
        self.variants(ty)
            .nth(tag.into())
            .expect("the tag is that of a variant")
    }

    pub(crate) fn payload(&self, variant: StructId) -> impl Iterator<Item = Ty<'a>> {
        self.declarations.payload(variant).map(|ty| self.bare(ty))
    }

    /// The fields of `value`, if it is of this variant.
    pub(crate) fn payload_of(&self, variant: StructId, value: &[Value]) -> Vec<Place<'a>> {
        self.split(self.payload(variant), &value[1..])
            .map(|(ty, words)| Place {
                ty,
                spot: Spot::Value(words.into()),
            })
            .collect()
    }

    pub(crate) fn with_tag(
        &self,
        ty: Ty<'a>,
        tag: usize,
        payload: impl Iterator<Item = Value>,
    ) -> Values {
        let mut value: Values = std::iter::once(self.value(tag)).chain(payload).collect();
        value.resize(self.width(ty), self.value(0));
        value
    }

    /// The `count` values that `emit` gives for the variant with a tag, which must be one of the enum's.
    pub(super) fn by_variant(
        &self,
        ty: Ty<'a>,
        tag: Value,
        count: usize,
        emit: impl Fn(usize, StructId) -> Values,
    ) -> Values {
        let blocks = self
            .variants(ty)
            .map(|_| self.new_block())
            .collect::<Vec<_>>();
        let after = self.builder().new_block_with(count);
        let cases: Vec<_> = blocks
            .iter()
            .enumerate()
            .skip(1)
            .map(|(tag, &block)| (U256::from(tag), block))
            .collect();
        match cases[..] {
            [] => self.builder().jump(blocks[0], &[]),
            [(_, other)] => self.builder().branch(tag, other, blocks[0]),
            _ => self.builder().switch(tag, &cases, blocks[0]),
        }
        for (tag, (variant, block)) in self.variants(ty).zip(blocks).enumerate() {
            self.builder().enter(block);
            let values = emit(tag, variant);
            self.builder().jump(after, &values);
        }
        self.builder().enter(after)
    }

    pub(super) fn zero_variant(&self, ty: Ty<'a>) -> Values {
        self.with_tag(
            ty,
            0,
            self.payload(self.variant(ty, 0))
                .flat_map(|field| self.zero_value(field)),
        )
    }

    pub(super) fn boxed(&self, value: &[Value]) -> Value {
        let object = self.allocate_object(value.len());
        for (index, &word) in value.iter().enumerate() {
            self.mstore(self.add(object, 32 * index), word);
        }
        object
    }

    pub(super) fn unboxed(&self, ty: Ty<'a>, object: Value) -> Values {
        (0..self.width(ty))
            .map(|index| self.mload(self.add(object, 32 * index)))
            .collect()
    }

    /// The tag of a value in storage or in code.
    pub(crate) fn tag_at(&self, ty: Ty<'a>, location: Location, position: Value) -> Value {
        let tag = self.load(
            &self.field(self.variant(ty, 0), location, position, 0),
            Coder::CALLDATA,
        )[0];
        self.fail_if(
            self.gt(tag, self.variants(ty).len() - 1),
            Failure::ENUM_RANGE,
        );
        tag
    }

    pub(super) fn load_variant(&self, ty: Ty<'a>, location: Location, position: Value) -> Values {
        self.by_variant(
            ty,
            self.tag_at(ty, location, position),
            self.width(ty),
            |tag, variant| {
                let fields = self
                    .fields(variant, location, position)
                    .skip(1)
                    .zip(self.payload(variant));
                self.with_tag(
                    ty,
                    tag,
                    fields.flat_map(|(field, held)| {
                        self.convert(&self.load(&field, Coder::CALLDATA), field.ty, held)
                    }),
                )
            },
        )
    }

    /// No other variable shares the slots of an enum, so each is cleared whole.
    pub(super) fn clear_variant(&self, ty: Ty<'a>, slot: Value) {
        let reaches_further = |variant| {
            self.declarations
                .field_positions(variant)
                .iter()
                .any(|position| !position.slot.is_zero())
        };
        if self.variants(ty).any(reaches_further) {
            self.by_variant(
                ty,
                self.tag_at(ty, Location::STORED, slot),
                0,
                |_, variant| {
                    for (field, position) in self
                        .fields(variant, Location::STORED, slot)
                        .zip(self.declarations.field_positions(variant))
                        .skip(1)
                    {
                        if !field.ty.is_value_type() {
                            self.delete(&field);
                        } else if position.offset == 0 {
                            self.sstore(self.add(slot, position.slot), 0);
                        }
                    }
                    smallvec![]
                },
            );
        }
        self.sstore(slot, 0);
    }

    pub(super) fn store_variant(&self, ty: Ty<'a>, slot: Value, value: &[Value]) {
        self.clear_variant(ty, slot);
        self.by_variant(ty, value[0], 0, |tag, variant| {
            self.sstore(slot, tag);
            for (target, source) in self
                .fields(variant, Location::STORED, slot)
                .skip(1)
                .zip(self.payload_of(variant, value))
            {
                self.store(&target, source.ty, &self.load(&source, Coder::CALLDATA));
            }
            smallvec![]
        });
    }

    /// From the tuple at `position`, whose heads are known to be there.
    pub(super) fn decode_variant(
        &self,
        ty: Ty<'a>,
        coder: Coder,
        position: Value,
        end: Value,
    ) -> Values {
        let tag = self.read(coder, position);
        self.fail_if(self.gt(tag, self.variants(ty).len() - 1), Failure::Empty);
        self.by_variant(ty, tag, self.width(ty), |tag, variant| {
            let earlier: Vec<Ty> = self
                .variants(ty)
                .take(tag)
                .flat_map(|other| self.payload(other))
                .collect();
            let fields: Vec<Ty> = self.payload(variant).collect();
            let head = self.add(position, self.heads_size(&earlier) + U256::from(32));
            self.with_tag(
                ty,
                tag,
                self.decode_heads(&fields, coder, [position, head, end])
                    .into_iter(),
            )
        })
    }

    /// The words of the tuple, if it has nothing but value types.
    pub(super) fn plain_tuple(&self, ty: Ty<'a>, value: &[Value]) -> Option<Values> {
        self.declarations
            .fields(tuple_of(ty))
            .iter()
            .all(|field| field.is_value_type())
            .then(|| {
                let word = |tag: usize, field: Place<'a>| {
                    let kept: Values = self
                        .load(&field, Coder::CALLDATA)
                        .into_iter()
                        .map(|word| self.mul(self.eq(value[0], tag), word))
                        .collect();
                    self.as_word(field.ty, &kept)
                };
                let fields = self.variants(ty).enumerate().flat_map(|(tag, variant)| {
                    self.payload_of(variant, value)
                        .into_iter()
                        .map(move |field| word(tag, field))
                });
                std::iter::once(value[0]).chain(fields).collect()
            })
    }
}
