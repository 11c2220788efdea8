//! Reads and changes accounts while a transaction runs. A revert undoes the changes, as it does
//! those that code makes.

use std::sync::Arc;

use ferrosol_target::U256;
use revm::context::{JournalEntry, JournalTr};
use revm::context_interface::journaled_state::account::JournaledAccountTr;
use revm::context_interface::transaction::SignedAuthorization;
use revm::primitives::{Address, B256, Bytes};
use revm::state::{AccountInfo, Bytecode, TransientStorage};

use super::Machine;
use crate::state::State;
use crate::transaction::{Log, StorageSlot};

/// The balances, nonces, code and storage at one moment of a transaction.
#[derive(Clone)]
pub struct Checkpoint {
    state: State,
    transient: TransientStorage,
}

impl Machine<'_, '_> {
    pub(super) fn info(&mut self, address: Address) -> &AccountInfo {
        let Ok(account) = self.evm.ctx.journaled_state.load_account_with_code(address);
        &account.data.info
    }

    fn account_mut(&mut self, address: Address) -> impl JournaledAccountTr {
        let journal = &mut self.evm.ctx.journaled_state;
        let Ok(mut account) = journal.load_account_with_code_mut(address);
        account.data.touch();
        account.data
    }

    /// The word in a slot of storage.
    pub fn load(&mut self, address: Address, slot: U256) -> U256 {
        self.info(address);
        let Ok(word) = self.evm.ctx.journaled_state.sload(address, slot);
        word.data
    }

    /// Puts a word into a slot of storage.
    pub fn store(&mut self, address: Address, slot: U256, word: U256) {
        self.info(address);
        let Ok(_) = self.evm.ctx.journaled_state.sstore(address, slot, word);
    }

    /// Gives every slot of one account the word that it has in another.
    pub fn copy_storage(&mut self, from: Address, to: Address) {
        let state = self.checkpoint().state;
        let accounts = [from, to].map(|address| state.accounts.get(&address));
        for account in accounts.into_iter().flatten() {
            for &slot in account.storage.keys() {
                self.store(to, slot, state.load(from, slot));
            }
        }
    }

    /// The wei that an account owns.
    pub fn balance(&mut self, address: Address) -> U256 {
        self.info(address).balance
    }

    /// Sets the wei that an account owns.
    pub fn set_balance(&mut self, address: Address, wei: U256) {
        self.account_mut(address).set_balance(wei);
    }

    /// The nonce of an account.
    pub fn nonce(&mut self, address: Address) -> u64 {
        self.info(address).nonce
    }

    /// Sets the nonce of an account.
    pub fn set_nonce(&mut self, address: Address, nonce: u64) {
        self.account_mut(address).set_nonce(nonce);
    }

    /// The code of an account, which is empty if there is no such account.
    pub fn code(&mut self, address: Address) -> Bytes {
        let code = self.info(address).code.as_ref();
        code.map(Bytecode::original_bytes).unwrap_or_default()
    }

    /// The Keccak hash of [`Machine::code`].
    pub fn code_hash(&mut self, address: Address) -> B256 {
        self.info(address).code_hash
    }

    /// The account whose code a call of `address` runs, which is another after a delegation.
    pub fn code_owner(&mut self, address: Address) -> Address {
        let code = self.info(address).code.as_ref();
        code.and_then(Bytecode::eip7702_address).unwrap_or(address)
    }

    /// Sets the code of an account, and keeps its balance, nonce and storage. The code may be a
    /// delegation (EIP-7702).
    pub fn set_code(&mut self, address: Address, code: Bytes) {
        let code = Bytecode::new_raw_checked(code.clone()).unwrap_or(Bytecode::new_legacy(code));
        self.account_mut(address).set_code_and_hash_slow(code);
    }

    /// Makes the account that has signed an authorization delegate as it says (EIP-7702). Its nonce
    /// and its chain are not checked, and an invalid signature has no effect.
    pub fn authorize(&mut self, authorization: &SignedAuthorization) {
        let Ok(signer) = authorization.recover_authority() else {
            return;
        };
        let code = match authorization.address {
            Address::ZERO => Bytecode::default(),
            delegate => Bytecode::new_eip7702(delegate),
        };
        self.account_mut(signer).set_code_and_hash_slow(code);
    }

    /// Emits an event. Topics after the fourth are kept too.
    pub fn emit(&mut self, log: Log) {
        let topics = log.topics.into_iter().map(B256::from).collect();
        let log = revm::primitives::Log::new_unchecked(log.address, topics, log.data);
        self.evm.ctx.journaled_state.log(log);
    }

    /// The number of events so far that no revert has undone.
    pub fn log_count(&self) -> usize {
        self.evm.ctx.journaled_state.logs().len()
    }

    /// The events that have followed an earlier [`Machine::log_count`].
    pub fn logs_since(&self, count: usize) -> Vec<Log> {
        let logs = self.evm.ctx.journaled_state.logs();
        logs.iter().skip(count).map(Log::of).collect()
    }

    /// A position in the transaction's list of changes, for [`Machine::stores_since`].
    pub fn change_count(&self) -> usize {
        self.evm.ctx.journaled_state.journal.len()
    }

    /// The slots that hold another word than at an earlier [`Machine::change_count`], sorted.
    pub fn stores_since(&mut self, count: usize) -> Vec<StorageSlot> {
        let overwritten = self.overwritten_since(count, |entry| match *entry {
            JournalEntry::StorageChanged {
                address,
                key,
                had_value,
            } => Some((address, key, had_value)),
            _ => None,
        });
        changed_slots(overwritten, |address, slot| self.load(address, slot))
    }

    /// Like [`Machine::stores_since`], for transient storage.
    pub fn transient_stores_since(&mut self, count: usize) -> Vec<StorageSlot> {
        let overwritten = self.overwritten_since(count, |entry| match *entry {
            JournalEntry::TransientStorageChange {
                address,
                key,
                had_value,
            } => Some((address, key, had_value)),
            _ => None,
        });
        let journal = &mut self.evm.ctx.journaled_state;
        changed_slots(overwritten, |address, slot| journal.tload(address, slot))
    }

    /// The oldest word of each slot that has been written. `read` gives the account, the slot and
    /// the old word of a write.
    fn overwritten_since(
        &self,
        count: usize,
        read: fn(&JournalEntry) -> Option<(Address, U256, U256)>,
    ) -> Vec<StorageSlot> {
        let entries = self.evm.ctx.journaled_state.journal.iter().skip(count);
        let mut slots = Vec::new();
        for (address, slot, word) in entries.filter_map(read) {
            slots.push(StorageSlot {
                address,
                slot,
                word,
            });
        }
        // The sort is stable, so the first write to each slot remains.
        slots.sort_by_key(|old| (old.address, old.slot));
        slots.dedup_by_key(|old| (old.address, old.slot));
        slots
    }

    /// Sets all transient storage to zero, as the end of a transaction does.
    pub fn clear_transient_storage(&mut self) {
        self.evm.ctx.journaled_state.transient_storage.clear();
    }

    /// Saves the accounts, for [`Machine::restore`] in the same transaction or a later one.
    pub fn checkpoint(&self) -> Checkpoint {
        let journal = &self.evm.ctx.journaled_state;
        let mut state = journal.database.clone();
        state.commit(journal.state.clone());
        Checkpoint {
            state,
            transient: journal.transient_storage.clone(),
        }
    }

    /// Gives every account the balance, nonce, code and storage that it had at a checkpoint.
    pub fn restore(&mut self, checkpoint: &Checkpoint) {
        let present = self.checkpoint().state;
        let past = &checkpoint.state;
        let absent = Arc::default();
        for &address in present.accounts.keys().chain(past.accounts.keys()) {
            let now = present.accounts.get(&address).unwrap_or(&absent);
            let then = past.accounts.get(&address).unwrap_or(&absent);
            if Arc::ptr_eq(now, then) {
                continue;
            }
            for &slot in now.storage.keys().chain(then.storage.keys()) {
                self.store(address, slot, past.load(address, slot));
            }
            let mut account = self.account_mut(address);
            account.set_balance(then.info.balance);
            account.set_nonce(then.info.nonce);
            let code = then.info.code.clone().unwrap_or_default();
            account.set_code(then.info.code_hash, code);
        }
        let journal = &mut self.evm.ctx.journaled_state;
        journal.transient_storage.clone_from(&checkpoint.transient);
    }
}

/// Keeps the slots that now hold another word, with that word.
fn changed_slots(
    old: Vec<StorageSlot>,
    mut load: impl FnMut(Address, U256) -> U256,
) -> Vec<StorageSlot> {
    let mut changed = Vec::new();
    for old in old {
        let word = load(old.address, old.slot);
        if word != old.word {
            changed.push(StorageSlot { word, ..old });
        }
    }
    changed
}
