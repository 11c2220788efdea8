//! The storage layout of state variables and structs, and the width of values on the stack.
//!
//! Values are packed in declaration order, from the least significant end of a slot. A value that
//! does not fit in the rest of a slot starts the next one. Arrays, structs and mappings never share
//! a slot.

use ferrosol_target::U256;

use crate::hir::{
    ContractId, Declarations, PackedLayout, StoragePosition, StructId, VariableId, VariableKind,
};
use crate::ty::{CallKind, CallableKind, DataLocation, FunctionType, Ty, TyKind};

/// The size of a storage slot.
const SLOT_BYTES: u8 = 32;

impl<'a> Declarations<'a> {
    /// Returns the number of stack words in a value. A data enum has one for its tag, and room for
    /// its largest payload.
    pub fn stack_width(&self, ty: Ty<'a>) -> usize {
        match *ty.unwrapped() {
            TyKind::Tuple(components) => components
                .iter()
                .flatten()
                .map(|&ty| self.stack_width(ty))
                .sum(),
            // An address and a selector.
            TyKind::Function(FunctionType {
                kind: CallKind::External,
                ..
            }) => 2,
            TyKind::Special(callable)
                if callable.kind == CallableKind::Library && callable.is_bare() =>
            {
                2
            }
            TyKind::DataEnum(id) => *self.structs[id].words.get_or_init(|| {
                let of_variant = |variant| {
                    self.payload(variant)
                        .map(|ty| self.stack_width(ty))
                        .fold(1, usize::saturating_add)
                };
                self.variants(id).map(of_variant).max().unwrap_or(1)
            }),
            // A start and a length.
            _ if matches!(
                ty.location(),
                Some(DataLocation::Calldata | DataLocation::Code { .. } | DataLocation::Slice)
            ) && ty.is_dynamically_sized() =>
            {
                2
            }
            _ => usize::from(ty.is_nameable() || ty.rational().is_some()),
        }
    }

    /// Returns the number of bytes that a value takes in its slot: 32 for any type that is not
    /// packed.
    pub fn storage_bytes(&self, ty: Ty<'a>) -> u8 {
        match *self.underlying(ty) {
            TyKind::Bool | TyKind::Enum(_) => 1,
            TyKind::Address { .. } | TyKind::Contract(_) => 20,
            TyKind::Int { bits, .. } | TyKind::Fixed { bits, .. } => (bits / 8) as u8,
            TyKind::FixedBytes(size) => size,
            TyKind::Function(FunctionType {
                kind: CallKind::Internal,
                ..
            }) => 8,
            TyKind::Function(_) => 24,
            _ => SLOT_BYTES,
        }
    }

    /// Returns the number of slots that a value takes, not counting data at hashed slots. It
    /// saturates at `U256::MAX`.
    pub fn storage_slots(&self, ty: Ty<'a>) -> U256 {
        match *ty.unwrapped() {
            TyKind::Struct(id, _) => self.struct_layout(id).slots,
            TyKind::DataEnum(id) => self
                .variants(id)
                .map(|variant| self.struct_layout(variant).slots)
                .max()
                .unwrap_or(U256::ONE),
            TyKind::Array {
                element,
                length: Some(length),
                ..
            } => match self.storage_bytes(element) {
                SLOT_BYTES => length.saturating_mul(self.storage_slots(element)),
                bytes => length.div_ceil(U256::from(SLOT_BYTES / bytes)),
            },
            _ => U256::ONE,
        }
    }

    /// The position of each field, from the struct's first slot.
    pub fn field_positions(&self, id: StructId) -> &[StoragePosition] {
        &self.struct_layout(id).positions
    }

    /// The variables of one kind that a contract has, inherited ones first, with their positions.
    pub fn state_layout(
        &self,
        id: ContractId,
        kind: VariableKind,
    ) -> Vec<(VariableId, StoragePosition)> {
        let base = if kind == VariableKind::Storage {
            self.contracts[id].base_slot
        } else {
            U256::ZERO
        };
        let layout = self.pack_state_variables(id, kind);
        let moved = |position: StoragePosition| StoragePosition {
            slot: base.wrapping_add(position.slot),
            ..position
        };
        self.state_variables(id, kind)
            .zip(layout.positions.into_iter().map(moved))
            .collect()
    }

    /// Returns the number of slots that the storage variables of a contract take together.
    pub(crate) fn state_slots(&self, id: ContractId) -> U256 {
        self.pack_state_variables(id, VariableKind::Storage).slots
    }

    fn pack_state_variables(&self, id: ContractId, kind: VariableKind) -> PackedLayout {
        let variables = self.state_variables(id, kind);
        self.pack(variables.map(|variable| self.variables[variable].ty))
    }

    /// The variables of one kind that a contract has, inherited ones first.
    pub fn state_variables(
        &self,
        id: ContractId,
        kind: VariableKind,
    ) -> impl Iterator<Item = VariableId> {
        let all = self.contracts[id]
            .linearization
            .iter()
            .rev()
            .flat_map(|&base| &self.contracts[base].variables);
        all.copied()
            .filter(move |&variable| self.variables[variable].kind == kind)
    }

    fn struct_layout(&self, id: StructId) -> &PackedLayout {
        self.structs[id]
            .layout
            .get_or_init(|| self.pack(self.fields(id).iter().copied()))
    }

    /// Lays out values of these types one after another, from slot zero.
    fn pack(&self, types: impl Iterator<Item = Ty<'a>>) -> PackedLayout {
        let mut slot = U256::ZERO;
        let mut offset = 0;
        let mut positions = Vec::new();
        for ty in types {
            let bytes = self.storage_bytes(ty);
            if offset + bytes > SLOT_BYTES {
                slot = slot.saturating_add(U256::ONE);
                offset = 0;
            }
            positions.push(StoragePosition { slot, offset });
            if bytes == SLOT_BYTES {
                slot = slot.saturating_add(self.storage_slots(ty));
            } else {
                offset += bytes;
            }
        }
        PackedLayout {
            positions,
            slots: slot.saturating_add(U256::from(offset > 0)),
        }
    }
}
