//! Where a value lies, and how it is read, written and deleted there.

use ferrosol_ir::{IntType, LocalWord, Op, Opcode, SymbolId, U256, Value, Values, Variable};
use ferrosol_sema::hir::{StoragePosition, StructId};
use ferrosol_sema::ty::{Location, Ty, TyKind};
use ferrosol_source::Span;
use ferrosol_target::word::low_mask;
use smallvec::{SmallVec, smallvec};

use super::storage::Padding;
use super::words::Scalar;
use super::{Code, Coder, Routine};

#[derive(Clone)]
pub(crate) struct Place<'a> {
    pub ty: Ty<'a>,
    pub spot: Spot,
}

#[derive(Clone)]
pub(crate) enum Spot {
    /// With its declaration, if a debugger is to find it.
    Local(SmallVec<[Variable; 2]>, Option<Span>),
    /// A word that holds the value, or points to it.
    Memory(Value),
    /// One byte of `bytes`, as is `CalldataByte`.
    MemoryByte(Value),
    /// The head of something that is encoded relative to `base`.
    Calldata {
        base: Value,
        head: Value,
    },
    CalldataByte(Value),
    /// An offset in the running code.
    Code(Value),
    /// `shift` is in bits.
    Storage {
        slot: Value,
        shift: Value,
    },
    Transient {
        slot: Value,
        shift: Value,
    },
    Immutable(SymbolId),
    /// Nowhere: the value has been computed.
    Value(Values),
}

impl<'a> Code<'_, 'a> {
    pub(crate) fn stored_at(
        &self,
        ty: Ty<'a>,
        slot: Value,
        position: StoragePosition,
    ) -> Place<'a> {
        Place {
            ty,
            spot: Spot::Storage {
                slot: self.add(slot, position.slot),
                shift: self.value(8 * u32::from(position.offset)),
            },
        }
    }

    pub(super) fn whole_slot(&self, ty: Ty<'a>, slot: Value) -> Place<'a> {
        Place {
            ty,
            spot: Spot::Storage {
                slot,
                shift: self.value(0),
            },
        }
    }

    /// Reads a value. For data in storage or calldata that is its position.
    pub(crate) fn load(&self, place: &Place<'a>, coder: Coder) -> Values {
        let ty = place.ty;
        match place.spot {
            Spot::Local(ref variables, _) => variables
                .iter()
                .map(|&variable| self.get(variable))
                .collect(),
            Spot::Memory(address) if matches!(self.scalar(ty), Scalar::Enum { .. }) => {
                let word = self.mload(address);
                let is_checked =
                    self.shared.options.semantics.checks_enums_on_load && self.is_exposed();
                smallvec![if is_checked {
                    self.clean(ty, word)
                } else {
                    word
                }]
            }
            Spot::Memory(address) => self.of_word(ty, self.load_clean(ty, address)),
            Spot::MemoryByte(address) => smallvec![self.clean(ty, self.mload(address))],
            Spot::CalldataByte(offset) => smallvec![self.clean(ty, self.calldataload(offset))],
            // Coder v1 lets an enum pass as an argument, but not as a part of one that stays in calldata.
            Spot::Calldata { head, .. }
                if coder.lax
                    && let Scalar::Enum { count } = self.scalar(ty) =>
            {
                let word = self.calldataload(head);
                self.reject_if(self.gt(word, count - 1), "Enum out of range");
                smallvec![word]
            }
            Spot::Calldata { head, .. } if ty.is_value_type() => {
                self.of_word(ty, self.validate(ty, self.calldataload(head), coder))
            }
            Spot::Calldata { base, head } if matches!(*ty, TyKind::Data(_)) => {
                self.decode_heads(&[ty], coder, [base, head, self.calldatasize()])
            }
            Spot::Code(offset) => self.load_frozen(ty, offset),
            Spot::Storage { slot, .. } if matches!(*ty, TyKind::Data(_)) => self.run(
                Routine::LoadVariant(ty, Location::STORED),
                &[slot],
                self.width(ty),
            ),
            Spot::Calldata { base, head } if self.declarations.is_dynamically_encoded(ty) => self
                .run(
                    Routine::CalldataTail(self.canonical(ty), super::decode::ON_ACCESS),
                    &[base, head],
                    self.width(ty),
                ),
            Spot::Calldata { head, .. } => smallvec![head],
            Spot::Storage { slot, .. } if !ty.is_value_type() => smallvec![slot],
            Spot::Storage { slot, shift } => self.of_packed(ty, self.shr(shift, self.sload(slot))),
            Spot::Transient { slot, shift } => {
                self.of_packed(ty, self.shr(shift, self.op(Opcode::TLoad, &[slot])))
            }
            Spot::Immutable(symbol) => {
                smallvec![self.known_clean(ty, self.op(Op::LoadImmutable(symbol), &[]))]
            }
            Spot::Value(ref values) => values.clone(),
        }
    }

    /// The clean word for a value in memory.
    pub(super) fn load_clean(&self, ty: Ty<'a>, address: Value) -> Value {
        let word = self.mload(address);
        if !self.is_exposed() && !matches!(self.scalar(ty), Scalar::Enum { .. }) {
            self.known_clean(ty, word)
        } else {
            self.clean(ty, word)
        }
    }

    /// Tells the optimizer that a word is a clean value of the type.
    fn known_clean(&self, ty: Ty<'a>, word: Value) -> Value {
        let ty = match self.scalar(ty) {
            Scalar::Int(ty) if ty.bits < 256 => ty,
            Scalar::Bool => IntType {
                signed: false,
                bits: 1,
            },
            _ => return word,
        };
        self.op(Op::AssumeRange(ty), &[word])
    }

    /// Writes a value of the place's type. Into storage, data of any type `from` that converts is copied.
    pub(crate) fn store(&self, place: &Place<'a>, from: Ty<'a>, value: &[Value]) {
        let ty = place.ty;
        if matches!(*ty, TyKind::Pointer(_)) && from != ty {
            return self.store(place, ty, &self.convert(value, from, ty));
        }
        let pack = |[load, store]: [Opcode; 2], slot, shift| {
            let bits = self.storage_bits(ty);
            let packed = self.as_packed(ty, value);
            let others = || {
                self.and(
                    self.op(load, &[slot]),
                    self.not(self.shl(shift, low_mask(bits))),
                )
            };
            self.effect(
                store,
                &[
                    slot,
                    if bits == 256 {
                        packed
                    } else {
                        self.or(others(), self.shl(shift, packed))
                    },
                ],
            );
        };
        match place.spot {
            Spot::Local(ref variables, declaration) => {
                self.release(place);
                for (index, (&variable, &word)) in variables.iter().zip(value).enumerate() {
                    self.set(
                        variable,
                        declaration.map_or(word, |span| {
                            self.op(Op::DebugValue(local_word(span, index)), &[word])
                        }),
                    );
                }
            }
            Spot::Memory(address) if ty.is_in_code() => {
                self.mstore(address, self.copy_for_code(value, from, ty)[0])
            }
            Spot::Memory(address) => self.mstore(address, self.as_word(ty, value)),
            Spot::MemoryByte(address) => {
                self.effect(Opcode::MStore8, &[address, self.shr(248, value[0])])
            }
            Spot::Storage { slot, .. } if !ty.is_value_type() => {
                self.assign_in_storage(slot, ty, from, value)
            }
            Spot::Storage { slot, shift } => pack([Opcode::SLoad, Opcode::SStore], slot, shift),
            Spot::Transient { slot, shift } => pack([Opcode::TLoad, Opcode::TStore], slot, shift),
            Spot::Calldata { .. }
            | Spot::CalldataByte(_)
            | Spot::Code(_)
            | Spot::Immutable(_)
            | Spot::Value(_) => {
                unreachable!("the place is read-only")
            }
        }
    }

    /// Keeps the value of a local variable until here, for a debugger.
    pub(crate) fn release(&self, place: &Place<'a>) {
        let Spot::Local(ref variables, Some(declaration)) = place.spot else {
            return;
        };
        for (index, word) in variables
            .iter()
            .map(|&variable| self.get(variable))
            .enumerate()
        {
            if self.as_constant(word).is_none() {
                self.effect(Op::DebugEnd(local_word(declaration, index)), &[word]);
            }
        }
    }

    pub(crate) fn delete(&self, place: &Place<'a>) {
        let keeps_padding = self.shared.options.semantics.delete_keeps_padding;
        self.clear(
            place,
            if keeps_padding {
                Padding::Kept
            } else {
                Padding::Cleared
            },
        );
    }

    pub(super) fn clear(&self, place: &Place<'a>, padding: Padding) {
        match place.spot {
            Spot::Storage { .. } if matches!(*place.ty, TyKind::Mapping { .. }) => {}
            Spot::Memory(address) if place.ty.is_in_code() => {
                self.mstore(address, self.zero_value(self.in_memory(place.ty))[0])
            }
            Spot::Storage { slot, .. } if !place.ty.is_value_type() => {
                _ = self.run(
                    Routine::Clear(self.canonical(place.ty), self.padding_in(place.ty, padding)),
                    &[slot],
                    0,
                )
            }
            _ => self.store(place, place.ty, &self.zero_value(place.ty)),
        }
    }

    /// The fields of the struct `object`.
    pub(crate) fn fields(
        &self,
        id: StructId,
        location: Location,
        object: Value,
    ) -> impl Iterator<Item = Place<'a>> {
        (0..self.declarations.fields(id).len())
            .map(move |index| self.field(id, location, object, index))
    }

    pub(crate) fn field_types(&self, id: StructId) -> impl ExactSizeIterator<Item = Ty<'a>> {
        self.declarations.fields(id).iter().map(|&ty| self.bare(ty))
    }

    /// Where the parts of a reference really are: a slice is in memory, as is `code` during construction.
    pub(super) fn space(&self, ty: Ty<'a>) -> Option<Location> {
        ty.location().map(|location| self.space_of(location))
    }

    pub(super) fn space_of(&self, location: Location) -> Location {
        match location {
            Location::Code { .. } if self.memory.code_is_in_memory => Location::Memory,
            _ => location.of_parts(),
        }
    }

    pub(crate) fn field(
        &self,
        id: StructId,
        location: Location,
        object: Value,
        index: usize,
    ) -> Place<'a> {
        let fields = self.declarations.fields(id);
        let ty = self
            .declarations
            .types
            .as_part_of(self.bare(fields[index]), location);
        let spot = match self.space_of(location) {
            Location::Storage { .. } => {
                return self.stored_at(ty, object, self.declarations.field_positions(id)[index]);
            }
            Location::Memory | Location::Slice => Spot::Memory(self.add(object, 32 * index)),
            Location::Calldata => Spot::Calldata {
                base: object,
                head: self.add(object, self.heads_size(&fields[..index])),
            },
            Location::Code { .. } => Spot::Code(
                self.add(
                    object,
                    self.field_types(id)
                        .take(index)
                        .map(|ty| self.frozen_size(ty))
                        .sum::<U256>(),
                ),
            ),
        };
        Place { ty, spot }
    }

    /// The value of a mapping under a key of type `from`.
    pub(crate) fn entry(
        &self,
        mapping: Ty<'a>,
        slot: Value,
        from: Ty<'a>,
        key: &[Value],
    ) -> Place<'a> {
        let TyKind::Mapping { value, .. } = *mapping else {
            unreachable!("only a mapping has entries")
        };
        let slot = match from.is_value_type() {
            true => self.op(Op::MappingSlot, &[self.as_word(from, key), slot]),
            false => {
                let (encoding, words) = self.encoding(
                    super::Layout::Packed,
                    None,
                    [(from, key), (Ty::UINT256, &[slot])],
                );
                self.run1(Routine::Hash(encoding), &words)
            }
        };
        self.whole_slot(value, slot)
    }
}

fn local_word(declaration: Span, index: usize) -> LocalWord {
    LocalWord {
        file: declaration.file,
        position: declaration.start + index as u32,
    }
}
