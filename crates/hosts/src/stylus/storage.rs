//! Nitro's cache of storage.
//!
//! A store reaches the chain, and is paid for, only when the cache is flushed. A slot that then has the value that the
//! chain is known to have is not written at all, so a static call may store it.

use std::collections::BTreeMap;

use ferrosol_target::{Opcode, U256};
use ferrosol_wasm::nitro::prices::{INK_PER_GAS, REQUEST_INK};

use crate::{Access, Outcome};

const COLD_LOAD_GAS: u64 = 2100;
/// As on the EVM, a frame with less gas cannot store.
const SENTRY_GAS: u64 = 2300;
/// The highest price of an access to the cache.
const ACCESS_GAS: u64 = 10;

#[derive(Default)]
pub(crate) struct Cache {
    slots: BTreeMap<U256, Entry>,
    reads: u64,
    writes: u64,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    value: U256,
    on_chain: Option<U256>,
}

impl Access<'_> {
    fn cache(&mut self) -> &mut Cache {
        &mut self.0.data_mut().stylus.cache
    }

    pub(super) fn load(&mut self, slot: U256) -> Outcome<U256> {
        let request_gas = REQUEST_INK / INK_PER_GAS;
        self.require_gas(COLD_LOAD_GAS + ACCESS_GAS + request_gas)?;
        self.cache().reads += 1;
        let gas = match self.cache().reads {
            ..=32 => 0,
            33..=128 => 2,
            _ => ACCESS_GAS,
        };
        self.pay_gas(gas)?;
        if let Some(entry) = self.cache().slots.get(&slot) {
            return Ok(entry.value);
        }
        self.pay_gas(request_gas)?;
        let value = self.ask(Opcode::SLoad, &[slot])?;
        self.cache().slots.insert(
            slot,
            Entry {
                value,
                on_chain: Some(value),
            },
        );
        Ok(value)
    }

    pub(super) fn store(&mut self, slot: U256, value: U256) -> Outcome<()> {
        self.require_gas(SENTRY_GAS + ACCESS_GAS)?;
        self.cache().slots.entry(slot).or_default().value = value;
        self.cache().writes += 1;
        let gas = match self.cache().writes {
            ..=8 => 0,
            9..=64 => 7,
            _ => ACCESS_GAS,
        };
        self.pay_gas(gas)
    }

    pub(super) fn flush(&mut self, clears: bool) -> Outcome<()> {
        self.require_gas(SENTRY_GAS)?;
        for (slot, Entry { value, on_chain }) in std::mem::take(&mut self.cache().slots) {
            if on_chain != Some(value) {
                self.ask(Opcode::SStore, &[slot, value])?;
            }
            if !clears {
                self.cache().slots.insert(
                    slot,
                    Entry {
                        value,
                        on_chain: Some(value),
                    },
                );
            }
        }
        Ok(())
    }
}
