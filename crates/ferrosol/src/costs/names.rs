//! Names the storage and the immutables that a gas formula depends on, as the source does.

use ferrosol_cost::{SlotField, SourceNames};
use ferrosol_ir::{SymbolId, U256};
use ferrosol_lower::LateBoundSymbol;
use ferrosol_sema::hir::{StoragePosition, VariableId, VariableKind};
use ferrosol_sema::ty::{Ty, TyKind};
use ferrosol_source::Sources;
use rustc_hash::FxHashMap;

use super::ContractCosts;

const SLOT_BITS: usize = 256;

/// The names of one contract's state.
pub(super) struct ContractNames<'c, 'a> {
    contract: &'c ContractCosts<'c, 'a>,
    /// How many state variables have each name. Private ones of different bases can share one.
    name_counts: FxHashMap<&'a str, usize>,
    /// The variables in storage, in the order of their positions.
    storage: Vec<StorageMember<'a>>,
}

/// A state variable, or a member of a struct in storage.
struct StorageMember<'a> {
    name: String,
    ty: Ty<'a>,
    /// Where it starts within the contract's storage or within its struct.
    start: StoragePosition,
}

impl StorageMember<'_> {
    /// The number of its lowest bit within its first slot.
    fn first_bit(&self) -> usize {
        8 * usize::from(self.start.offset)
    }
}

impl<'c, 'a> ContractNames<'c, 'a> {
    pub(super) fn new(contract: &'c ContractCosts<'c, 'a>) -> Self {
        let declarations = contract.declarations;
        let mut name_counts = FxHashMap::default();
        for &base in &declarations.contracts[contract.id].linearization {
            for &variable in &declarations.contracts[base].variables {
                let name = declarations.variables[variable].name;
                *name_counts.entry(name).or_default() += 1;
            }
        }

        let mut names = ContractNames {
            contract,
            name_counts,
            storage: Vec::new(),
        };
        for (id, start) in declarations.state_layout(contract.id, VariableKind::Storage) {
            let member = StorageMember {
                name: names.variable_name(id),
                ty: declarations.variables[id].ty,
                start,
            };
            names.storage.push(member);
        }
        names
    }

    /// A variable's name, with that of its contract if the name alone is ambiguous.
    fn variable_name(&self, id: VariableId) -> String {
        let declarations = self.contract.declarations;
        let variable = &declarations.variables[id];
        match (variable.scope.contract, self.name_counts.get(variable.name)) {
            (Some(owner), Some(2..)) => {
                format!("{}.{}", declarations.contracts[owner].name, variable.name)
            }
            _ => variable.name.to_owned(),
        }
    }

    /// Names a field of a slot after the member that starts there. A formula is an upper bound, so
    /// the name is given only if the field's value cannot exceed the member's.
    fn name_field(
        &self,
        members: &[StorageMember<'a>],
        slot: U256,
        field: SlotField,
    ) -> Option<String> {
        let declarations = self.contract.declarations;
        let (shift, width) = match field {
            SlotField::Bits { shift, width } => (shift, width),
            _ => (0, SLOT_BITS),
        };
        let next_index = members
            .partition_point(|member| (member.start.slot, member.first_bit()) <= (slot, shift));
        let member = members[..next_index].last()?;
        let slot_in_member = slot - member.start.slot;

        if let Some(fields) = self.struct_members(member) {
            return self.name_field(&fields, slot_in_member, field);
        }
        if !slot_in_member.is_zero() || member.first_bit() != shift {
            return None;
        }

        if member.ty.is_value_type() {
            // Bits past the member's end are zero, unless another member is packed there.
            let is_within = width <= 8 * usize::from(declarations.storage_bytes(member.ty));
            let next = members.get(next_index);
            let shares_slot = next.is_some_and(|next| next.start.slot == member.start.slot);
            return (is_within || !shares_slot).then(|| member.name.clone());
        }

        let is_length = match *member.ty.unwrapped() {
            TyKind::Array { length, .. } => length.is_none(),
            // The slot of a string holds more than its length.
            _ => member.ty.unwrapped().is_byte_string() && field == SlotField::ByteLength,
        };
        is_length.then(|| format!("{}.length", member.name))
    }

    /// The members of `outer` under their full names, or `None` if it is no struct.
    fn struct_members(&self, outer: &StorageMember<'a>) -> Option<Vec<StorageMember<'a>>> {
        let TyKind::Struct(id, _) = *outer.ty.unwrapped() else {
            return None;
        };
        let declarations = self.contract.declarations;
        let fields = declarations.structs[id].syntax.fields.iter();
        let members = fields
            .zip(declarations.fields(id))
            .zip(declarations.field_positions(id))
            .map(|((field, &ty), &start)| StorageMember {
                name: format!("{}.{}", outer.name, field.name_text()),
                ty,
                start,
            });
        Some(members.collect())
    }
}

impl SourceNames for ContractNames<'_, '_> {
    fn sources(&self) -> &Sources<'_> {
        self.contract.sources
    }

    fn stored(&self, slot: U256, field: SlotField) -> Option<String> {
        self.name_field(&self.storage, slot, field)
    }

    fn immutable(&self, symbol: SymbolId) -> String {
        match self.contract.symbols[symbol] {
            LateBoundSymbol::Immutable(id) => self.variable_name(id),
            LateBoundSymbol::Length(id) => format!("{}.length", self.variable_name(id)),
            LateBoundSymbol::Library(_) | LateBoundSymbol::DeployAddress => "library".to_owned(),
        }
    }

    fn is_state_variable(&self, name: &str) -> bool {
        self.name_counts.contains_key(name)
    }
}
