//! Nitro's cache of storage.
//!
//! A store reaches the chain, and is paid for, only when the cache is flushed. A slot that then
//! holds the value that the chain is known to have is not written at all. So even a static call may
//! store a value that it has read.

use std::collections::BTreeMap;

use ferrosol_target::{Opcode, U256};
use ferrosol_wasm::nitro::prices::{INK_PER_GAS, REQUEST_INK};

use super::StylusHost;
use crate::host::OrTrap;

const COLD_LOAD_GAS: u64 = 2100;
/// As on the EVM (EIP-2200), a frame cannot store unless it has this much gas.
const SENTRY_GAS: u64 = 2300;
/// The price of an access to the cache rises with the number of accesses, up to this.
const MAX_ACCESS_GAS: u64 = 10;

#[derive(Default)]
pub(super) struct StorageCache {
    slots: BTreeMap<U256, CachedSlot>,
    reads: u64,
    writes: u64,
}

#[derive(Clone, Copy, Default)]
struct CachedSlot {
    value: U256,
    /// The value that the chain has, if the slot has been read or flushed.
    on_chain: Option<U256>,
}

impl CachedSlot {
    /// A slot that agrees with the chain.
    fn clean(value: U256) -> CachedSlot {
        CachedSlot {
            value,
            on_chain: Some(value),
        }
    }
}

impl StylusHost<'_> {
    fn cache(&mut self) -> &mut StorageCache {
        &mut self.platform().storage
    }

    pub(super) fn load_cached(&mut self, slot: U256) -> OrTrap<U256> {
        let request_gas = REQUEST_INK / INK_PER_GAS;
        self.require_gas(COLD_LOAD_GAS + MAX_ACCESS_GAS + request_gas)?;
        self.cache().reads += 1;
        let gas = match self.cache().reads {
            ..=32 => 0,
            33..=128 => 2,
            _ => MAX_ACCESS_GAS,
        };
        self.pay_gas(gas)?;
        if let Some(entry) = self.cache().slots.get(&slot) {
            return Ok(entry.value);
        }
        self.pay_gas(request_gas)?;
        let value = self.run(Opcode::SLoad, &[slot])?;
        self.cache().slots.insert(slot, CachedSlot::clean(value));
        Ok(value)
    }

    pub(super) fn store_cached(&mut self, slot: U256, value: U256) -> OrTrap<()> {
        self.require_gas(SENTRY_GAS + MAX_ACCESS_GAS)?;
        self.cache().slots.entry(slot).or_default().value = value;
        self.cache().writes += 1;
        let gas = match self.cache().writes {
            ..=8 => 0,
            9..=64 => 7,
            _ => MAX_ACCESS_GAS,
        };
        self.pay_gas(gas)
    }

    /// Writes the changed slots to the chain. If `clears`, the cache then forgets all slots.
    pub(super) fn flush_cache(&mut self, clears: bool) -> OrTrap<()> {
        self.require_gas(SENTRY_GAS)?;
        for (slot, CachedSlot { value, on_chain }) in std::mem::take(&mut self.cache().slots) {
            if on_chain != Some(value) {
                self.run(Opcode::SStore, &[slot, value])?;
            }
            if !clears {
                self.cache().slots.insert(slot, CachedSlot::clean(value));
            }
        }
        Ok(())
    }
}
