//! Where a value lies, and how it is read, written and deleted there.

use ferrosol_ir::{IntType, LocalWord, Op, Opcode, SymbolId, Value, Values, Variable};
use ferrosol_sema::hir::{StoragePosition, StructId};
use ferrosol_sema::ty::{Location, Ty, TyKind};
use ferrosol_source::Span;
use ferrosol_target::word::low_mask;
use smallvec::{SmallVec, smallvec};

use super::words::Scalar;
use super::{Code, Coder, Routine, width};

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
    pub(crate) fn stored_at(&self, ty: Ty<'a>, slot: Value, position: StoragePosition) -> Place<'a> {
        Place {
            ty,
            spot: Spot::Storage {
                slot: self.add(slot, position.slot),
                shift: self.value(8 * u32::from(position.offset)),
            },
        }
    }

    pub(super) fn whole_slot(&self, ty: Ty<'a>, slot: Value) -> Place<'a> {
        Place { ty, spot: Spot::Storage { slot, shift: self.value(0) } }
    }

    /// Reads a value. For data in storage or calldata that is its position.
    pub(crate) fn load(&self, place: &Place<'a>, coder: Coder) -> Values {
        let ty = place.ty;
        match place.spot {
            Spot::Local(ref variables, _) => variables.iter().map(|&variable| self.get(variable)).collect(),
            Spot::Memory(address) if matches!(self.scalar(ty), Scalar::Enum { .. }) => smallvec![self.mload(address)],
            Spot::Memory(address) => self.of_word(ty, self.load_clean(ty, address)),
            Spot::MemoryByte(address) => smallvec![self.clean(ty, self.mload(address))],
            Spot::CalldataByte(offset) => smallvec![self.clean(ty, self.calldataload(offset))],
            Spot::Calldata { head, .. } if ty.is_value_type() => {
                self.of_word(ty, self.validate(ty, self.calldataload(head), coder))
            }
            Spot::Calldata { base, head } if self.declarations.is_dynamically_encoded(ty) => {
                self.run(Routine::CalldataTail(self.canonical(ty), super::decode::ON_ACCESS), &[base, head], width(ty))
            }
            Spot::Calldata { head, .. } => smallvec![head],
            Spot::Storage { slot, .. } if !ty.is_value_type() => smallvec![slot],
            Spot::Storage { slot, shift } => self.of_packed(ty, self.shr(shift, self.sload(slot))),
            Spot::Transient { slot, shift } => self.of_packed(ty, self.shr(shift, self.op(Opcode::TLoad, &[slot]))),
            Spot::Immutable(symbol) => smallvec![self.known_clean(ty, self.op(Op::LoadImmutable(symbol), &[]))],
            Spot::Value(ref values) => values.clone(),
        }
    }

    /// The clean word for a value in memory.
    pub(super) fn load_clean(&self, ty: Ty<'a>, address: Value) -> Value {
        let word = self.mload(address);
        if self.memory_is_typed() && !matches!(self.scalar(ty), Scalar::Enum { .. }) {
            self.known_clean(ty, word)
        } else {
            self.clean(ty, word)
        }
    }

    /// Tells the optimizer that a word is a clean value of the type.
    fn known_clean(&self, ty: Ty<'a>, word: Value) -> Value {
        let ty = match self.scalar(ty) {
            Scalar::Int(ty) if ty.bits < 256 => ty,
            Scalar::Bool => IntType { signed: false, bits: 1 },
            _ => return word,
        };
        self.op(Op::Within(ty), &[word])
    }

    /// Writes a value of the place's type. Into storage, data of any type `from` that converts is copied.
    pub(crate) fn store(&self, place: &Place<'a>, from: Ty<'a>, value: &[Value]) {
        let ty = place.ty;
        let pack = |[load, store]: [Opcode; 2], slot, shift| {
            let (bits, packed) = (self.storage_bits(ty), self.as_packed(ty, value));
            let others = || self.and(self.op(load, &[slot]), self.not(self.shl(shift, low_mask(bits))));
            self.effect(store, &[slot, if bits == 256 { packed } else { self.or(others(), self.shl(shift, packed)) }]);
        };
        match place.spot {
            Spot::Local(ref variables, declaration) => {
                self.release(place);
                for (index, (&variable, &word)) in variables.iter().zip(value).enumerate() {
                    self.set(
                        variable,
                        declaration.map_or(word, |span| self.op(Op::Name(local_word(span, index)), &[word])),
                    );
                }
            }
            Spot::Memory(address) => self.mstore(address, self.as_word(ty, value)),
            Spot::MemoryByte(address) => self.effect(Opcode::MStore8, &[address, self.shr(248, value[0])]),
            Spot::Storage { slot, .. } if !ty.is_value_type() => self.copy_to_storage(slot, ty, from, value),
            Spot::Storage { slot, shift } => pack([Opcode::SLoad, Opcode::SStore], slot, shift),
            Spot::Transient { slot, shift } => pack([Opcode::TLoad, Opcode::TStore], slot, shift),
            Spot::Calldata { .. } | Spot::CalldataByte(_) | Spot::Immutable(_) | Spot::Value(_) => {
                unreachable!("the place is read-only")
            }
        }
    }

    /// Keeps the value of a local variable until here, for a debugger.
    pub(crate) fn release(&self, place: &Place<'a>) {
        let Spot::Local(ref variables, Some(declaration)) = place.spot else { return };
        for (index, word) in variables.iter().map(|&variable| self.get(variable)).enumerate() {
            if self.as_constant(word).is_none() {
                self.effect(Op::Release(local_word(declaration, index)), &[word]);
            }
        }
    }

    pub(crate) fn delete(&self, place: &Place<'a>) {
        match place.spot {
            Spot::Storage { .. } if matches!(*place.ty, TyKind::Mapping { .. }) => {}
            Spot::Storage { slot, .. } if place.ty.is_reference() => {
                _ = self.run(Routine::Clear(self.canonical(place.ty)), &[slot], 0)
            }
            _ => self.store(place, place.ty, &self.zero_value(place.ty)),
        }
    }

    /// The fields of the struct `object`.
    pub(crate) fn fields(&self, id: StructId, location: Location, object: Value) -> impl Iterator<Item = Place<'a>> {
        (0..self.declarations.structs[id].fields.len()).map(move |index| self.field(id, location, object, index))
    }

    pub(crate) fn field(&self, id: StructId, location: Location, object: Value, index: usize) -> Place<'a> {
        let fields = self.declarations.structs[id].fields;
        let ty = self.declarations.types.as_part_of(fields[index], location);
        match location {
            Location::Storage { .. } => self.stored_at(ty, object, self.declarations.field_positions(id)[index]),
            Location::Memory => Place { ty, spot: Spot::Memory(self.add(object, 32 * index)) },
            Location::Calldata => Place {
                ty,
                spot: Spot::Calldata { base: object, head: self.add(object, self.heads_size(&fields[..index])) },
            },
        }
    }

    /// The value of a mapping under a key of type `from`.
    pub(crate) fn entry(&self, mapping: Ty<'a>, slot: Value, from: Ty<'a>, key: &[Value]) -> Place<'a> {
        let TyKind::Mapping { value, .. } = *mapping else { unreachable!("only a mapping has entries") };
        let slot = match from.is_value_type() {
            true => self.op(Op::MappingSlot, &[self.as_word(from, key), slot]),
            false => {
                let (encoding, words) =
                    self.encoding(super::Layout::Packed, None, [(from, key), (Ty::UINT256, &[slot])]);
                self.run1(Routine::Hash(encoding), &words)
            }
        };
        self.whole_slot(value, slot)
    }
}

fn local_word(declaration: Span, index: usize) -> LocalWord {
    LocalWord { file: declaration.file, position: declaration.start + index as u32 }
}
