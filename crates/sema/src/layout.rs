//! Where values lie in storage: packed from the low end of a slot, with each array and struct in
//! slots of its own. And how many words they take on the stack.

use ferrosol_target::U256;

use crate::hir::{ContractId, Declarations, StoragePosition, StructId, VariableId, VariableKind};
use crate::ty::{CallKind, CallableKind, FunctionType, Location, Ty, TyKind};

#[derive(Debug)]
pub(crate) struct Layout {
    positions: Vec<StoragePosition>,
    slots: U256,
}

impl<'a> Declarations<'a> {
    /// The number of words in a value. A data enum has its tag, and room for the largest payload.
    pub fn width(&self, ty: Ty<'a>) -> usize {
        match *ty.unwrapped() {
            TyKind::Tuple(components) => {
                components.iter().flatten().map(|&ty| self.width(ty)).sum()
            }
            TyKind::Function(FunctionType {
                kind: CallKind::External,
                ..
            }) => 2,
            TyKind::Special(callable)
                if callable.kind == CallableKind::Library && callable.is_bare() =>
            {
                2
            }
            TyKind::Data(id) => *self.structs[id].words.get_or_init(|| {
                let of_variant = |variant| {
                    self.payload(variant)
                        .map(|ty| self.width(ty))
                        .fold(1, usize::saturating_add)
                };
                self.variants(id).map(of_variant).max().unwrap_or(1)
            }),
            _ if matches!(
                ty.location(),
                Some(Location::Calldata | Location::Code { .. } | Location::Slice)
            ) && ty.is_dynamically_sized() =>
            {
                2
            }
            _ => usize::from(ty.is_nameable() || ty.rational().is_some()),
        }
    }

    /// The bytes that a value takes in its slot: 32 for anything that is not packed.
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
            _ => 32,
        }
    }

    pub fn storage_slots(&self, ty: Ty<'a>) -> U256 {
        match *ty.unwrapped() {
            TyKind::Struct(id, _) => self.struct_layout(id).slots,
            TyKind::Data(id) => self
                .variants(id)
                .map(|variant| self.struct_layout(variant).slots)
                .max()
                .unwrap_or(U256::ONE),
            TyKind::Array {
                element,
                length: Some(length),
                ..
            } => match self.storage_bytes(element) {
                32 => length.saturating_mul(self.storage_slots(element)),
                bytes => length.div_ceil(U256::from(32 / bytes)),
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
        let layout = self.pack(
            self.state_variables(id, kind)
                .map(|id| self.variables[id].ty),
        );
        let moved = |position: StoragePosition| StoragePosition {
            slot: base.wrapping_add(position.slot),
            ..position
        };
        self.state_variables(id, kind)
            .zip(layout.positions.into_iter().map(moved))
            .collect()
    }

    /// The slots that all the storage variables of a contract take.
    pub(crate) fn state_slots(&self, id: ContractId) -> U256 {
        self.pack(
            self.state_variables(id, VariableKind::Storage)
                .map(|id| self.variables[id].ty),
        )
        .slots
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

    fn struct_layout(&self, id: StructId) -> &Layout {
        self.structs[id]
            .layout
            .get_or_init(|| self.pack(self.fields(id).iter().copied()))
    }

    fn pack(&self, types: impl Iterator<Item = Ty<'a>>) -> Layout {
        let mut slot = U256::ZERO;
        let mut offset = 0;
        let mut positions = Vec::new();
        for ty in types {
            let bytes = self.storage_bytes(ty);
            if offset + bytes > 32 {
                (slot, offset) = (slot.saturating_add(U256::ONE), 0);
            }
            positions.push(StoragePosition { slot, offset });
            if bytes == 32 {
                slot = slot.saturating_add(self.storage_slots(ty));
            } else {
                offset += bytes;
            }
        }
        Layout {
            positions,
            slots: slot.saturating_add(U256::from(offset > 0)),
        }
    }
}
