//! The steps of a transaction around its frames. They are revm's, without fees and validation.

use revm::context::JournalTr;
use revm::context::result::HaltReason;
use revm::context_interface::journaled_state::account::JournaledAccountTr;
use revm::handler::{FrameResult, Handler};
use revm::interpreter::InitialAndFloorGas;
use revm::interpreter::interpreter_action::FrameInit;

use crate::environment::Environment;
use crate::machine::{Evm, EvmError, Hook, Machine};
use crate::transaction::StorageSlot;
use crate::watcher::Watcher;

pub(crate) struct FreeHandler<'h> {
    pub environment: &'h mut Environment,
    pub hook: &'h mut dyn Hook,
    pub watcher: Watcher<'h>,
}

impl Handler for FreeHandler<'_> {
    type Evm = Evm;
    type Error = EvmError;
    type HaltReason = HaltReason;

    fn validate_env(&self, _: &mut Evm) -> Result<(), EvmError> {
        Ok(())
    }

    /// Any account may send a transaction, even one with code, if it owns the value.
    fn validate_against_state_and_deduct_caller(
        &self,
        evm: &mut Evm,
        _: &mut InitialAndFloorGas,
    ) -> Result<(), EvmError> {
        let transaction = &evm.ctx.tx;
        let Ok(mut sender) = evm.ctx.journaled_state.load_account_mut(transaction.caller);
        if *sender.balance() < transaction.value {
            return Err(EvmError::Custom("The sender lacks the value.".to_owned()));
        }
        // The frame of a creation counts itself.
        if transaction.kind.is_call() {
            sender.bump_nonce();
        }
        Ok(())
    }

    fn run_exec_loop(&mut self, evm: &mut Evm, first: FrameInit) -> Result<FrameResult, EvmError> {
        let mut machine = Machine::new(evm, self.environment, &mut self.watcher);
        let result = machine.dispatch(first, self.hook);
        // revm clears transient storage before it returns the transaction's result.
        self.watcher.measured.transient_storage = transient_storage(evm);
        Ok(result)
    }

    fn reimburse_caller(&self, _: &mut Evm, _: &mut FrameResult) -> Result<(), EvmError> {
        Ok(())
    }

    fn reward_beneficiary(&self, _: &mut Evm, _: &mut FrameResult) -> Result<(), EvmError> {
        Ok(())
    }
}

/// The slots of transient storage that are not zero, sorted.
fn transient_storage(evm: &Evm) -> Vec<StorageSlot> {
    let mut slots = Vec::new();
    for (&address, words) in evm.ctx.journaled_state.transient_storage.iter() {
        for (&slot, &word) in words {
            slots.push(StorageSlot {
                address,
                slot,
                word,
            });
        }
    }
    slots.retain(|slot| !slot.word.is_zero());
    slots.sort_unstable();
    slots
}
