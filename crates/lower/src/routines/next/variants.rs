//! Values of data enums (tagged unions).
//!
//! - On the stack a value is its tag, then its payload, then zeros up to the width of the largest
//!   variant.
//! - In memory it is a pointer to a box of those words. A box is never modified, so boxes can be
//!   shared.
//! - In storage and in code it is laid out as the struct of its variant, whose first field is the
//!   tag.

use ferrosol_ir::{Failure, U256, Value, Values};
use ferrosol_sema::hir::StructId;
use ferrosol_sema::ty::{DataLocation, Ty, TyKind};

use crate::routines::{Coder, Lvalue, TypedEmitter};

impl<'a> TypedEmitter<'_, 'a> {
    /// Returns the struct of each variant, in the order of the tags.
    pub(crate) fn variants(&self, ty: Ty<'a>) -> impl ExactSizeIterator<Item = StructId> {
        let TyKind::DataEnum(tuple) = *ty else {
            unreachable!("only a data enum has variants")
        };
        self.declarations.variants(tuple)
    }

    /// Returns the struct of the variant with this tag.
    pub(crate) fn variant(&self, ty: Ty<'a>, tag: u8) -> StructId {
        self.variants(ty)
            .nth(tag.into())
            .expect("the tag is that of a variant")
    }

    /// Returns the types of the fields of a variant, without the tag.
    pub(crate) fn payload(&self, variant: StructId) -> impl Iterator<Item = Ty<'a>> {
        self.declarations.payload(variant).map(|ty| self.bare(ty))
    }

    /// Interprets the words of `value` as the payload of `variant`. This emits no code.
    pub(crate) fn payload_of(&self, variant: StructId, value: &[Value]) -> Vec<Lvalue<'a>> {
        self.split_values(self.payload(variant), &value[1..])
            .map(|(ty, words)| Lvalue::computed(ty, words.into()))
            .collect()
    }

    /// Builds a value on the stack from a tag and the words of its payload.
    pub(crate) fn make_variant(
        &self,
        ty: Ty<'a>,
        tag: usize,
        payload: impl Iterator<Item = Value>,
    ) -> Values {
        let mut value: Values = std::iter::once(self.value(tag)).chain(payload).collect();
        value.resize(self.width(ty), self.value(0));
        value
    }

    /// Branches on `tag`, which must be valid, and runs `emit` for each variant. Returns the
    /// `count` values that the branches yield.
    pub(crate) fn switch_on_tag(
        &self,
        ty: Ty<'a>,
        tag: Value,
        count: usize,
        emit: impl Fn(usize, StructId) -> Values,
    ) -> Values {
        let blocks: Vec<_> = self.variants(ty).map(|_| self.new_block()).collect();
        let after = self.builder().new_block_with_parameters(count);

        // The first variant is the default case.
        let cases: Vec<_> = (1..blocks.len())
            .map(|tag| (U256::from(tag), blocks[tag]))
            .collect();
        match cases[..] {
            [] => self.builder().jump(blocks[0], &[]),
            [(_, second)] => self.builder().branch(tag, second, blocks[0]),
            _ => self.builder().switch(tag, &cases, blocks[0]),
        }

        for (tag, variant) in self.variants(ty).enumerate() {
            self.builder().enter(blocks[tag]);
            let values = emit(tag, variant);
            self.builder().jump(after, &values);
        }
        self.builder().enter(after)
    }

    /// Returns the default value of an enum: its first variant, with a payload of zero values.
    pub(crate) fn zero_variant(&self, ty: Ty<'a>) -> Values {
        let fields = self.payload(self.variant(ty, 0));
        self.make_variant(ty, 0, fields.flat_map(|field| self.zero_value(field)))
    }

    /// Copies a value to a new box in memory, and returns its address.
    pub(crate) fn box_variant(&self, value: &[Value]) -> Value {
        let object = self.allocate_object(value.len());
        for (index, &word) in value.iter().enumerate() {
            self.mstore(self.add(object, 32 * index), word);
        }
        object
    }

    /// Reads a value from its box.
    pub(crate) fn unbox_variant(&self, ty: Ty<'a>, object: Value) -> Values {
        (0..self.width(ty))
            .map(|index| self.mload(self.add(object, 32 * index)))
            .collect()
    }

    /// Reads the tag of a value in storage or in code, and panics if it is out of range.
    pub(crate) fn load_tag(&self, ty: Ty<'a>, location: DataLocation, position: Value) -> Value {
        let field = self.field(self.variant(ty, 0), location, position, 0);
        let tag = self.load(&field, Coder::CALLDATA)[0];
        let last_tag = self.variants(ty).len() - 1;
        self.fail_if(self.gt(tag, last_tag), Failure::ENUM_RANGE);
        tag
    }

    /// Emits the body of `Routine::LoadVariant`.
    pub(crate) fn load_variant(
        &self,
        ty: Ty<'a>,
        location: DataLocation,
        position: Value,
    ) -> Values {
        let tag = self.load_tag(ty, location, position);
        self.switch_on_tag(ty, tag, self.width(ty), |tag, variant| {
            let fields = self.fields(variant, location, position).skip(1);
            let payload = fields
                .zip(self.payload(variant))
                .flat_map(|(field, to)| self.load_as(&field, to));
            self.make_variant(ty, tag, payload)
        })
    }

    /// Clears a value in storage. No other variable shares the slots of an enum, so each slot is
    /// cleared whole.
    pub(crate) fn clear_variant(&self, ty: Ty<'a>, slot: Value) {
        let has_several_slots = |variant| {
            let positions = self.declarations.field_positions(variant);
            positions.iter().any(|position| !position.slot.is_zero())
        };
        if self.variants(ty).any(has_several_slots) {
            let tag = self.load_tag(ty, DataLocation::STORED, slot);
            self.switch_on_tag(ty, tag, 0, |_, variant| {
                self.clear_payload(variant, slot);
                Values::new()
            });
        }
        self.sstore(slot, 0);
    }

    fn clear_payload(&self, variant: StructId, slot: Value) {
        let fields = self.fields(variant, DataLocation::STORED, slot);
        let positions = self.declarations.field_positions(variant);
        for (field, position) in fields.zip(positions).skip(1) {
            if !field.ty.is_value_type() {
                self.delete(&field);
            } else if position.offset == 0 {
                self.sstore(self.add(slot, position.slot), 0);
            }
        }
    }

    /// Replaces the value at `slot`. The old variant is cleared first, since the new one may use
    /// fewer slots.
    pub(crate) fn store_variant(&self, ty: Ty<'a>, slot: Value, value: &[Value]) {
        self.clear_variant(ty, slot);
        self.switch_on_tag(ty, value[0], 0, |tag, variant| {
            self.sstore(slot, tag);
            let targets = self.fields(variant, DataLocation::STORED, slot).skip(1);
            for (target, source) in targets.zip(self.payload_of(variant, value)) {
                self.store(&target, source.ty, &self.load(&source, Coder::CALLDATA));
            }
            Values::new()
        });
    }
}
