//! Lvalues: where a value is stored, and how it is read, written and deleted there.

use ferrosol_ir::{IntType, LocalWord, Op, Opcode, SymbolId, Value, Values, Variable};
use ferrosol_sema::hir::{StoragePosition, StructId};
use ferrosol_sema::ty::{DataLocation, Ty, TyKind};
use ferrosol_source::Span;
use ferrosol_target::word::low_mask;
use smallvec::{SmallVec, smallvec};

use super::abi::{AbiLayout, Coder, TailReasons};
use super::routine::Padding;
use super::words::{BYTE_SHIFT, Scalar};
use super::{Routine, TypedEmitter};

/// A variable, a field or an element whose address has been computed, but which has not been read.
#[derive(Clone)]
pub(crate) struct Lvalue<'a> {
    pub ty: Ty<'a>,
    pub kind: LvalueRepr,
}

/// Where an [`Lvalue`] is stored.
#[derive(Clone)]
pub(crate) enum LvalueRepr {
    /// A local variable.
    Local {
        /// One SSA variable for each word of the value.
        variables: SmallVec<[Variable; 2]>,
        /// The span of the declaration, if a debugger must be able to find the variable.
        declaration: Option<Span>,
    },
    /// The address of a word that holds the value, or a pointer to it.
    Memory(Value),
    /// The address of one byte of `bytes` in memory.
    MemoryByte(Value),
    /// The ABI head of a value in calldata. An offset in that head is relative to `base`.
    Calldata { base: Value, head: Value },
    /// The offset of one byte of `bytes` in calldata.
    CalldataByte(Value),
    /// An offset in the running code.
    Code(Value),
    /// A value that starts `shift` bits above the low end of a storage slot.
    Storage { slot: Value, shift: Value },
    /// The same in transient storage.
    Transient { slot: Value, shift: Value },
    /// An immutable in deployed code.
    Immutable(SymbolId),
    /// A value that has already been computed, and so can only be read.
    Value(Values),
}

impl<'a> Lvalue<'a> {
    /// Wraps a computed value, so that it can be read like a variable.
    pub(crate) fn computed(ty: Ty<'a>, words: Values) -> Self {
        Lvalue {
            ty,
            kind: LvalueRepr::Value(words),
        }
    }

    pub(super) fn in_storage(ty: Ty<'a>, slot: Value, shift: Value) -> Self {
        Lvalue {
            ty,
            kind: LvalueRepr::Storage { slot, shift },
        }
    }
}

impl<'a> TypedEmitter<'_, 'a> {
    /// Returns the lvalue at `position`, counted from the slot `base`.
    fn stored_at(&self, ty: Ty<'a>, base: Value, position: StoragePosition) -> Lvalue<'a> {
        let slot = self.add(base, position.slot);
        Lvalue::in_storage(ty, slot, self.value(8 * u32::from(position.offset)))
    }

    /// Returns the lvalue that starts at the low end of `slot`.
    pub(super) fn whole_slot(&self, ty: Ty<'a>, slot: Value) -> Lvalue<'a> {
        Lvalue::in_storage(ty, slot, self.value(0))
    }

    /// Reads an lvalue. For a reference type this yields the reference, and copies nothing. `coder`
    /// decides how a value in calldata is validated.
    pub(crate) fn load(&self, lvalue: &Lvalue<'a>, coder: Coder) -> Values {
        let ty = lvalue.ty;
        match lvalue.kind {
            LvalueRepr::Local { ref variables, .. } => self.get_all(variables),
            LvalueRepr::Memory(address) if self.is_enum(ty) => {
                let mut word = self.mload(address);
                if self.semantics().checks_enums_on_load && self.may_have_damaged_heap() {
                    word = self.clean(ty, word);
                }
                smallvec![word]
            }
            LvalueRepr::Memory(address) => self.word_to_value(ty, self.load_clean(ty, address)),
            LvalueRepr::MemoryByte(address) => smallvec![self.clean(ty, self.mload(address))],
            LvalueRepr::Calldata { base, head } => self.load_from_calldata(ty, coder, base, head),
            LvalueRepr::CalldataByte(offset) => {
                smallvec![self.clean(ty, self.calldataload(offset))]
            }
            LvalueRepr::Code(offset) => self.load_from_code(ty, offset),
            LvalueRepr::Storage { slot, .. } if matches!(*ty, TyKind::DataEnum(_)) => {
                let routine = Routine::LoadVariant(ty, DataLocation::STORED);
                self.call_routine(routine, &[slot], self.width(ty))
            }
            LvalueRepr::Storage { slot, .. } if !ty.is_value_type() => smallvec![slot],
            LvalueRepr::Storage { slot, shift } => {
                self.unpack(ty, self.shr(shift, self.sload(slot)))
            }
            LvalueRepr::Transient { slot, shift } => {
                let word = self.op(Opcode::TLoad, &[slot]);
                self.unpack(ty, self.shr(shift, word))
            }
            LvalueRepr::Immutable(symbol) => {
                let word = self.op(Op::LoadImmutable(symbol), &[]);
                smallvec![self.assume_clean(ty, word)]
            }
            LvalueRepr::Value(ref values) => values.clone(),
        }
    }

    /// Reads an lvalue with coder v2, and converts its value to the type `to`.
    pub(super) fn load_as(&self, lvalue: &Lvalue<'a>, to: Ty<'a>) -> Values {
        self.convert(&self.load(lvalue, Coder::CALLDATA), lvalue.ty, to)
    }

    fn load_from_calldata(&self, ty: Ty<'a>, coder: Coder, base: Value, head: Value) -> Values {
        if coder.is_v1
            && let Scalar::Enum { count } = self.scalar(ty)
        {
            // Coder v1 accepts an invalid enum as an argument, but not inside an argument that
            // stays in calldata.
            let word = self.calldataload(head);
            self.revert_if(self.gt(word, count - 1), "Enum out of range");
            smallvec![word]
        } else if ty.is_value_type() {
            let word = self.validate(ty, self.calldataload(head), coder);
            self.word_to_value(ty, word)
        } else if let TyKind::DataEnum(_) = *ty {
            self.load_variant_from_calldata(ty, coder, base, head)
        } else if self.declarations.is_dynamically_encoded(ty) {
            self.follow_calldata_offset(ty, TailReasons::ON_ACCESS, base, head)
        } else {
            smallvec![head]
        }
    }

    /// Loads a word from memory, clean. An intact heap holds only clean words, except for enums, so
    /// it needs no cleaning here.
    pub(super) fn load_clean(&self, ty: Ty<'a>, address: Value) -> Value {
        let word = self.mload(address);
        if self.may_have_damaged_heap() || self.is_enum(ty) {
            self.clean(ty, word)
        } else {
            self.assume_clean(ty, word)
        }
    }

    /// Promises the optimizer that a word is a clean value of the type.
    fn assume_clean(&self, ty: Ty<'a>, word: Value) -> Value {
        match self.scalar(ty) {
            Scalar::Int(int @ IntType { bits: ..256, .. }) => {
                self.op(Op::AssumeRange(int), &[word])
            }
            Scalar::Bool => self.assume_unsigned(1, word),
            _ => word,
        }
    }

    /// Writes `value`, of type `from`. In general that must be the type of the lvalue. Only a copy
    /// into storage, into a `code` variable or into a pointer converts the value.
    pub(crate) fn store(&self, lvalue: &Lvalue<'a>, from: Ty<'a>, value: &[Value]) {
        let ty = lvalue.ty;
        if matches!(*ty, TyKind::Pointer(_)) && from != ty {
            return self.store(lvalue, ty, &self.convert(value, from, ty));
        }
        match lvalue.kind {
            LvalueRepr::Local {
                ref variables,
                declaration,
            } => {
                self.end_debug_range(lvalue);
                for (index, (&variable, mut word)) in
                    variables.iter().zip(value.iter().copied()).enumerate()
                {
                    if let Some(span) = declaration {
                        word = self.op(Op::DebugValue(local_word(span, index)), &[word]);
                    }
                    self.set(variable, word);
                }
            }
            LvalueRepr::Memory(address) if ty.is_in_code() => {
                self.mstore(address, self.copy_for_code(value, from, ty)[0])
            }
            LvalueRepr::Memory(address) => self.mstore(address, self.value_to_word(ty, value)),
            LvalueRepr::MemoryByte(address) => {
                self.effect(Opcode::MStore8, &[address, self.shr(BYTE_SHIFT, value[0])])
            }
            LvalueRepr::Storage { slot, .. } if !ty.is_value_type() => {
                self.assign_in_storage(slot, ty, from, value)
            }
            LvalueRepr::Storage { slot, shift } => self.sstore(
                slot,
                self.merge_into_slot(Opcode::SLoad, slot, shift, ty, value),
            ),
            LvalueRepr::Transient { slot, shift } => {
                let word = self.merge_into_slot(Opcode::TLoad, slot, shift, ty, value);
                self.effect(Opcode::TStore, &[slot, word]);
            }
            LvalueRepr::Calldata { .. }
            | LvalueRepr::CalldataByte(_)
            | LvalueRepr::Code(_)
            | LvalueRepr::Immutable(_)
            | LvalueRepr::Value(_) => unreachable!("the lvalue is read-only"),
        }
    }

    /// Returns the new content of a slot in which `value` replaces the bits at `shift`. The opcode
    /// `load` reads the bits to preserve, if there are any.
    fn merge_into_slot(
        &self,
        load: Opcode,
        slot: Value,
        shift: Value,
        ty: Ty<'a>,
        value: &[Value],
    ) -> Value {
        let bits = self.storage_bits(ty);
        let packed = self.pack(ty, value);
        if bits == 256 {
            return packed;
        }
        let old = self.op(load, &[slot]);
        let preserved = self.and(old, self.not(self.shl(shift, low_mask(bits))));
        self.or(preserved, self.shl(shift, packed))
    }

    /// Keeps the current value of a local variable alive up to this point, for a debugger.
    pub(crate) fn end_debug_range(&self, lvalue: &Lvalue<'a>) {
        let LvalueRepr::Local {
            ref variables,
            declaration: Some(declaration),
        } = lvalue.kind
        else {
            return;
        };
        for (index, &variable) in variables.iter().enumerate() {
            let word = self.get(variable);
            if self.as_constant(word).is_none() {
                self.effect(Op::DebugEnd(local_word(declaration, index)), &[word]);
            }
        }
    }

    /// Resets an lvalue to its zero value, as the `delete` operator does.
    pub(crate) fn delete(&self, lvalue: &Lvalue<'a>) {
        let padding = if self.semantics().delete_keeps_padding {
            Padding::Kept
        } else {
            Padding::Cleared
        };
        self.clear(lvalue, padding);
    }

    /// Resets an lvalue to its zero value. A mapping cannot be cleared, and is left as it is.
    pub(super) fn clear(&self, lvalue: &Lvalue<'a>, padding: Padding) {
        let ty = lvalue.ty;
        match lvalue.kind {
            LvalueRepr::Storage { .. } if matches!(*ty, TyKind::Mapping { .. }) => {}
            LvalueRepr::Storage { slot, .. } if !ty.is_value_type() => {
                let routine = Routine::Clear(self.canonical(ty), self.padding_in(ty, padding));
                self.call_routine(routine, &[slot], 0);
            }
            LvalueRepr::Memory(address) if ty.is_in_code() => {
                self.mstore(address, self.zero_value(self.in_memory(ty))[0])
            }
            _ => self.store(lvalue, ty, &self.zero_value(ty)),
        }
    }

    /// Returns the fields of the struct `object`. The address of each is emitted when the iterator
    /// reaches it.
    pub(crate) fn fields(
        &self,
        id: StructId,
        location: DataLocation,
        object: Value,
    ) -> impl Iterator<Item = Lvalue<'a>> {
        (0..self.declarations.fields(id).len())
            .map(move |index| self.field(id, location, object, index))
    }

    pub(crate) fn field_types(&self, id: StructId) -> impl ExactSizeIterator<Item = Ty<'a>> {
        self.declarations.fields(id).iter().map(|&ty| self.bare(ty))
    }

    /// Returns the [physical location](Self::physical_location) of the data that a type refers to.
    pub(super) fn physical_location_of(&self, ty: Ty<'a>) -> Option<DataLocation> {
        ty.location()
            .map(|location| self.physical_location(location))
    }

    /// Returns where data really lies: a slice is in memory, and so is `code` during construction.
    pub(super) fn physical_location(&self, location: DataLocation) -> DataLocation {
        match location {
            DataLocation::Code { .. } if self.memory.code_is_in_memory => DataLocation::Memory,
            _ => location.of_parts(),
        }
    }

    /// Returns one field of the struct `object`.
    pub(crate) fn field(
        &self,
        id: StructId,
        location: DataLocation,
        object: Value,
        index: usize,
    ) -> Lvalue<'a> {
        let declarations = self.declarations;
        let fields = declarations.fields(id);
        let ty = declarations
            .types
            .as_part_of(self.bare(fields[index]), location);
        let kind = match self.physical_location(location) {
            DataLocation::Storage { .. } => {
                return self.stored_at(ty, object, declarations.field_positions(id)[index]);
            }
            DataLocation::Memory | DataLocation::Slice => {
                LvalueRepr::Memory(self.add(object, 32 * index))
            }
            DataLocation::Calldata => LvalueRepr::Calldata {
                base: object,
                head: self.add(object, self.heads_size(&fields[..index])),
            },
            DataLocation::Code { .. } => {
                LvalueRepr::Code(self.add(object, self.field_offset_in_code(id, index)))
            }
        };
        Lvalue { ty, kind }
    }

    /// Returns the entry for `key` in the mapping at `slot`.
    pub(crate) fn mapping_entry(
        &self,
        mapping: Ty<'a>,
        slot: Value,
        key_type: Ty<'a>,
        key: &[Value],
    ) -> Lvalue<'a> {
        let TyKind::Mapping { value, .. } = *mapping else {
            unreachable!("only a mapping has entries")
        };
        let entry_slot = if key_type.is_value_type() {
            self.op(Op::MappingSlot, &[self.value_to_word(key_type, key), slot])
        } else {
            let preimage = [(key_type, key), (Ty::UINT256, &[slot])];
            let (encoding, operands) = self.describe_encoding(AbiLayout::Packed, None, preimage);
            self.routine_value(Routine::Hash(encoding), &operands)
        };
        self.whole_slot(value, entry_slot)
    }
}

/// Identifies word `index` of the variable that is declared at `declaration`, for a debugger.
pub(crate) fn local_word(declaration: Span, index: usize) -> LocalWord {
    LocalWord {
        file: declaration.file,
        position: declaration.start + index as u32,
    }
}
