//! The accounts of a chain between transactions.
//!
//! Copies of a state share each account until one of them changes it, so a snapshot costs one
//! pointer for each account.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::Arc;

use ferrosol_target::U256;
use revm::database::EmptyDB;
use revm::primitives::{Address, AddressMap, B256, HashMap};
use revm::state::{AccountInfo, Bytecode, EvmState};
use revm::{Database, DatabaseRef};

use crate::transaction::{Balance, StateChanges, StorageSlot};

#[derive(Clone, Default)]
pub(crate) struct Account {
    /// The balance, the nonce and the code, which is always present.
    pub info: AccountInfo,
    /// The slots that are not zero.
    pub storage: HashMap<U256, U256>,
}

impl Account {
    pub(crate) fn store(&mut self, slot: U256, word: U256) {
        if word.is_zero() {
            self.storage.remove(&slot);
        } else {
            self.storage.insert(slot, word);
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct State {
    pub accounts: AddressMap<Arc<Account>>,
    /// The hashes that have been set for blocks. Any other block has one derived from its number.
    pub block_hashes: BTreeMap<u64, B256>,
}

impl State {
    pub(crate) fn info(&self, address: Address) -> Option<&AccountInfo> {
        Some(&self.accounts.get(&address)?.info)
    }

    pub(crate) fn load(&self, address: Address, slot: U256) -> U256 {
        let account = self.accounts.get(&address);
        let word = account.and_then(|account| account.storage.get(&slot));
        word.copied().unwrap_or_default()
    }

    /// Creates the account if it does not exist.
    pub(crate) fn account_mut(&mut self, address: Address) -> &mut Account {
        Arc::make_mut(self.accounts.entry(address).or_default())
    }

    /// Applies the effects of a transaction, and returns those on storage and balances.
    pub(crate) fn commit(&mut self, loaded: EvmState) -> StateChanges {
        let mut changes = StateChanges::default();
        for (address, account) in loaded {
            if !account.is_touched() {
                continue;
            }
            if account.is_selfdestructed() {
                self.destroy(address, &mut changes);
            } else {
                self.update(address, account, &mut changes);
            }
        }
        changes.storage.sort_unstable();
        changes.balances.sort_unstable();
        changes
    }

    fn destroy(&mut self, address: Address, changes: &mut StateChanges) {
        let Some(account) = self.accounts.remove(&address) else {
            return;
        };
        for &slot in account.storage.keys() {
            changes.storage.push(StorageSlot {
                address,
                slot,
                word: U256::ZERO,
            });
        }
        if !account.info.balance.is_zero() {
            let wei = U256::ZERO;
            changes.balances.push(Balance { address, wei });
        }
    }

    fn update(&mut self, address: Address, new: revm::state::Account, changes: &mut StateChanges) {
        for (&slot, value) in &new.storage {
            let word = value.present_value();
            if word != self.load(address, slot) {
                self.account_mut(address).store(slot, word);
                changes.storage.push(StorageSlot {
                    address,
                    slot,
                    word,
                });
            }
        }

        let old = self.info(address);
        if old == Some(&new.info) {
            return;
        }
        let wei = new.info.balance;
        if wei != old.map_or(U256::ZERO, |old| old.balance) {
            changes.balances.push(Balance { address, wei });
        }
        let mut info = new.info;
        // revm drops the code of an account when it undoes the account's creation.
        info.code.get_or_insert_default();
        self.account_mut(address).info = info;
    }
}

impl Database for State {
    type Error = Infallible;

    fn basic(&mut self, address: Address) -> Result<Option<AccountInfo>, Infallible> {
        Ok(self.info(address).cloned())
    }

    /// revm seldom asks for this, because an account comes with its code.
    fn code_by_hash(&mut self, hash: B256) -> Result<Bytecode, Infallible> {
        let mut accounts = self.accounts.values();
        let owner = accounts.find(|account| account.info.code_hash == hash);
        let code = owner.and_then(|account| account.info.code.clone());
        Ok(code.unwrap_or_default())
    }

    fn storage(&mut self, address: Address, slot: U256) -> Result<U256, Infallible> {
        Ok(self.load(address, slot))
    }

    fn block_hash(&mut self, number: u64) -> Result<B256, Infallible> {
        match self.block_hashes.get(&number) {
            Some(&hash) => Ok(hash),
            None => EmptyDB::new().block_hash_ref(number),
        }
    }
}
