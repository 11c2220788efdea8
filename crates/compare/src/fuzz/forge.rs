//! Makes up a state in which a comparison may come out otherwise.
//!
//! Correct builds agree in any state that Solidity code can leave behind. They need not agree where
//! an array has data past its length, so the length of an array that holds data is never forged.

use ferrosol_chain::{Address, Chain};
use ferrosol_target::word::low_mask;
use ferrosol_target::{U256, keccak256};

use super::late_index;
use super::mutate::{Mutator, Substitution};
use crate::script::{StateChange, Store};

/// How many slots of an array are searched for data.
const ARRAY_SLOTS: usize = 16;
/// Packed fields mostly start at these bits: first, after an address, or after half a word.
const USUAL_SHIFTS: [usize; 4] = [0, 0, 128, 160];

/// Whether a slot is the length of an array, or of a long string, that has data.
fn has_array_data(chain: &Chain, address: Address, slot: U256) -> bool {
    let start = U256::from_be_bytes(keccak256(slot.to_be_bytes::<32>()));
    let mut slots = (0..ARRAY_SLOTS).map(|index| start.wrapping_add(U256::from(index)));
    slots.any(|slot| !chain.load(address, slot).is_zero())
}

impl Mutator<'_, '_> {
    /// `loads` are the slots that the call has read, in order. Late ones are preferred, because a
    /// call that fails has mostly just read the word that stops it.
    pub(super) fn forge_state(
        &mut self,
        operands: [U256; 2],
        loads: &[(Address, U256)],
    ) -> Option<StateChange> {
        let substitutions = self.substitutions(operands);
        if let Some(change) = self.forge_block(substitutions)
            && self.generator.rng.bool()
        {
            return Some(change);
        }
        let store = self.forge_slot(substitutions, loads)?;
        let chain = &self.generator.world.chains[0];
        if has_array_data(chain, store.address, store.slot) {
            return None;
        }
        Some(StateChange {
            storage: vec![store],
            ..StateChange::default()
        })
    }

    fn forge_block(&self, substitutions: [Substitution; 2]) -> Option<StateChange> {
        let environment = &self.generator.world.chains[0].environment;
        let chain_id = U256::from(environment.chain_id);
        for Substitution { old, new } in substitutions {
            let mut change = StateChange::default();
            let Ok(new) = u64::try_from(new) else {
                continue;
            };
            if old == environment.timestamp {
                change.timestamp = Some(new);
            } else if old == environment.number {
                change.number = Some(new);
            } else if old == chain_id && substitutions[0].old == substitutions[1].old {
                change.chain_id = Some(new);
            } else {
                continue;
            }
            return Some(change);
        }
        None
    }

    fn forge_slot(
        &mut self,
        substitutions: [Substitution; 2],
        loads: &[(Address, U256)],
    ) -> Option<Store> {
        let chain = &self.generator.world.chains[0];
        // A constructor reads from an account that does not exist yet, and so can have no storage.
        let mut loads = loads.to_vec();
        loads.retain(|&(address, _)| !chain.code(address).is_empty());

        let mut stores = Vec::new();
        for &(address, slot) in &loads {
            let held = chain.load(address, slot);
            for substitution in substitutions {
                if let Some(word) = self.replace_field(held, substitution) {
                    stores.push(Store {
                        address,
                        slot,
                        word,
                    });
                }
            }
        }
        if !stores.is_empty() && !self.generator.one_in(3) {
            return Some(stores[late_index(self.generator.rng, stores.len())?]);
        }

        let (address, slot) = loads[late_index(self.generator.rng, loads.len())?];
        let word = if self.generator.rng.bool() {
            self.generator.any_word()
        } else {
            let field = self.generator.number() << self.generator.pick(&USUAL_SHIFTS);
            chain.load(address, slot) | field
        };
        Some(Store {
            address,
            slot,
            word,
        })
    }

    /// Replaces an operand in a slot, where it may be packed with other fields.
    fn replace_field(
        &mut self,
        held: U256,
        Substitution { old, new }: Substitution,
    ) -> Option<U256> {
        let bits = (old | new).bit_len().next_multiple_of(8);
        let holds_old =
            |&shift: &usize| shift + bits <= 256 && (held >> shift) & low_mask(bits) == old;
        let usual = self.generator.pick(&USUAL_SHIFTS);
        let shift = if holds_old(&usual) && !self.generator.one_in(4) {
            usual
        } else {
            let shifts: Vec<usize> = (0..256).step_by(8).filter(holds_old).collect();
            self.generator.rng.choice(shifts)?
        };
        Some(held ^ ((old ^ new) << shift))
    }
}
