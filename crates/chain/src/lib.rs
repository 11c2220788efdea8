//! An embedded EVM, which reports everything that can be observed of a transaction.
//!
//! It is revm over accounts in memory, without fees, nonce checks or size limits. It exists to
//! compare builds, so it can hide what two correct builds may differ in: `CREATE2` ignores the code
//! when it derives an address, and `GAS` can be made constant.

mod environment;
mod guest;
mod handler;
mod machine;
mod message;
mod observer;
mod state;
mod transaction;
mod watcher;

use ferrosol_target::{EvmVersion, U256};
use revm::context::result::{ExecutionResult, HaltReason};
use revm::context::{CfgEnv, Evm, FrameStack, JournalTr, TxEnv};
pub use revm::context_interface::transaction::{Authorization, SignedAuthorization};
use revm::handler::instructions::EthInstructions;
use revm::handler::{EthPrecompiles, Handler};
use revm::primitives::hardfork::SpecId;
pub use revm::primitives::{Address, B256, Bytes, hex, keccak256};
use revm::primitives::{KECCAK_EMPTY, TxKind};
use revm::state::{AccountInfo, Bytecode};

pub use environment::Environment;
pub use guest::{GuestFrame, GuestOp, GuestRuntime, OpcodeReply};
pub use machine::{Checkpoint, Hook, Machine};
pub use message::{Message, Reply};
pub use observer::{FrameCode, Observer, Probe, TraceStep};
pub use transaction::{
    Balance, CallKind, Creation, GasUsed, Log, OutgoingCall, Receipt, StateChanges, Status,
    StorageSlot, Transaction, TransactionOutcome,
};

use crate::environment::EvmContext;
use crate::handler::FreeHandler;
use crate::state::State;
use crate::watcher::{Measurements, Prober, Watcher};

/// The accounts that own Ether from the start. The first is the default sender.
pub const ACCOUNTS: [Address; 3] = [
    Address::repeat_byte(0xa1),
    Address::repeat_byte(0xa2),
    Address::repeat_byte(0xa3),
];

const DEFAULT_GAS_LIMIT: u64 = 100_000_000;
/// What [`Chain::fund`] gives an account, in wei.
const INITIAL_BALANCE: u128 = 1 << 120;

/// What takes part in a transaction, besides the contracts.
#[derive(Default)]
pub struct Instruments<'i> {
    /// Handles every call and creation.
    pub hook: Option<&'i mut dyn Hook>,
    /// Sees the instructions of its choice.
    pub probe: Option<&'i mut dyn Probe>,
    /// Sees every instruction.
    pub observer: Option<&'i mut dyn Observer>,
}

/// The state of all accounts, and the rules by which transactions run. A clone is a snapshot, which
/// shares each account until that changes.
#[derive(Clone)]
pub struct Chain {
    state: State,
    spec: SpecId,
    /// What code reads about its block and its transaction.
    pub environment: Environment,
    /// The gas that each transaction starts with.
    pub gas_limit: u64,
    /// Whether `GAS` always gives the limit, so that two builds read the same value. This has no
    /// effect on Homestead, where a call fails if it asks for more gas than is left.
    pub hides_gas: bool,
    /// How to run code that is not EVM bytecode, if such code is allowed.
    pub guests: Option<GuestRuntime>,
    /// Whether to count [`Chain::visits`] and [`GasUsed::compute`], which takes time at every
    /// instruction.
    pub counts_instructions: bool,
    /// How often the instruction at each offset has run, in the code of the transactions'
    /// receivers.
    pub visits: Vec<u64>,
}

impl Chain {
    /// A chain that has only the [`ACCOUNTS`].
    pub fn new(evm_version: EvmVersion) -> Chain {
        let mut chain = Chain {
            state: State::default(),
            environment: Environment::default(),
            counts_instructions: true,
            spec: hard_fork(evm_version),
            gas_limit: DEFAULT_GAS_LIMIT,
            hides_gas: false,
            guests: None,
            visits: Vec::new(),
        };
        for account in ACCOUNTS {
            chain.fund(account);
        }
        chain
    }

    /// Gives an account Ether, unless it already has a balance, a nonce or code.
    pub fn fund(&mut self, account: Address) {
        if self.state.info(account).is_none_or(AccountInfo::is_empty) {
            self.set_balance(account, U256::from(INITIAL_BALANCE));
        }
    }

    /// The wei that an account owns.
    pub fn balance(&self, address: Address) -> U256 {
        let info = self.state.info(address);
        info.map_or(U256::ZERO, |info| info.balance)
    }

    /// Sets the wei that an account owns.
    pub fn set_balance(&mut self, address: Address, wei: U256) {
        self.state.account_mut(address).info.balance = wei;
    }

    /// The nonce of an account.
    pub fn nonce(&self, address: Address) -> u64 {
        self.state.info(address).map_or(0, |info| info.nonce)
    }

    /// Sets the nonce of an account.
    pub fn set_nonce(&mut self, address: Address, nonce: u64) {
        self.state.account_mut(address).info.nonce = nonce;
    }

    /// The word in a slot of storage.
    pub fn load(&self, address: Address, slot: U256) -> U256 {
        self.state.load(address, slot)
    }

    /// Puts a word into a slot of storage.
    pub fn store(&mut self, address: Address, slot: U256, word: U256) {
        self.state.account_mut(address).store(slot, word);
    }

    /// Gives an account code without running a constructor. It keeps its balance, nonce and
    /// storage.
    pub fn install(&mut self, address: Address, code: &[u8]) {
        self.set_code(address, Bytecode::new_legacy(code.to_vec().into()));
    }

    fn set_code(&mut self, address: Address, code: Bytecode) {
        let info = &mut self.state.account_mut(address).info;
        info.code_hash = code.hash_slow();
        info.code = Some(code);
    }

    /// Moves an account's code to another address, and makes the account delegate to that address.
    /// This is EIP-7702, which needs Prague or later.
    pub fn delegate(&mut self, account: Address) {
        // No creation reaches this nonce, so the address is free.
        let delegate = account.create(u64::MAX);
        self.install(delegate, &self.code(account));
        self.set_code(account, Bytecode::new_eip7702(delegate));
    }

    /// The code of an account, which is empty if there is no such account.
    pub fn code(&self, address: Address) -> Vec<u8> {
        let code = self.state.info(address).and_then(|info| info.code.as_ref());
        code.map_or(Vec::new(), |code| code.original_byte_slice().to_vec())
    }

    /// The Keccak hash of [`Chain::code`].
    pub fn code_hash(&self, address: Address) -> B256 {
        let info = self.state.info(address);
        info.map_or(KECCAK_EMPTY, |info| info.code_hash)
    }

    /// The addresses of all accounts, sorted.
    pub fn addresses(&self) -> Vec<Address> {
        let mut addresses: Vec<Address> = self.state.accounts.keys().copied().collect();
        addresses.sort_unstable();
        addresses
    }

    /// Every slot that is not zero, sorted by account and then by number.
    pub fn storage(&self) -> Vec<StorageSlot> {
        let mut slots = Vec::new();
        for (&address, account) in &self.state.accounts {
            for (&slot, &word) in &account.storage {
                slots.push(StorageSlot {
                    address,
                    slot,
                    word,
                });
            }
        }
        slots.sort_unstable();
        slots
    }

    /// Runs creation code, from the default sender.
    pub fn deploy(&mut self, code: Vec<u8>) -> Receipt {
        self.run(&from_default_sender(None, code))
    }

    /// Makes a call from the default sender.
    pub fn call(&mut self, to: Address, data: Vec<u8>) -> Receipt {
        self.run(&from_default_sender(Some(to), data))
    }

    /// Makes a call from the default sender, and returns the state after each instruction.
    pub fn trace(&mut self, to: Address, data: Vec<u8>) -> Vec<TraceStep<'static>> {
        let mut steps = Vec::new();
        self.run_observed(&from_default_sender(Some(to), data), Some(&mut steps));
        steps
    }

    /// Runs a transaction and commits its effects.
    pub fn run(&mut self, transaction: &Transaction) -> Receipt {
        self.run_observed(transaction, None)
    }

    /// Like [`Chain::run`], but also reports each frame and each instruction to `observer`.
    pub fn run_observed(
        &mut self,
        transaction: &Transaction,
        observer: Option<&mut dyn Observer>,
    ) -> Receipt {
        let instruments = Instruments {
            // The cast shortens the lifetime of the trait object.
            observer: observer.map(|observer| observer as &mut dyn Observer),
            ..Instruments::default()
        };
        self.run_with(transaction, instruments)
    }

    /// Like [`Chain::run`], with a hook, a probe or an observer.
    pub fn run_with(&mut self, transaction: &Transaction, instruments: Instruments) -> Receipt {
        let mut evm = self.start(transaction);
        let hides_gas = self.hides_gas && self.spec != SpecId::HOMESTEAD;
        // The casts shorten the lifetimes of the trait objects to that of the handler.
        let watcher = Watcher {
            receiver: transaction.to,
            visits: self.counts_instructions.then_some(&mut self.visits),
            observer: instruments
                .observer
                .map(|observer| observer as &mut dyn Observer),
            probe: instruments
                .probe
                .map(|probe| Prober::new(probe as &mut dyn Probe)),
            shown_gas: hides_gas.then_some(self.gas_limit),
            guests: self.guests,
            ..Watcher::default()
        };
        let mut handler = FreeHandler {
            environment: &mut self.environment,
            hook: match instruments.hook {
                Some(hook) => hook,
                None => &mut (),
            },
            watcher,
        };
        let result = handler.run(&mut evm);

        let loaded = evm.ctx.journaled_state.finalize();
        self.state = evm.ctx.journaled_state.database;
        let changes = self.state.commit(loaded);
        make_receipt(result.ok(), handler.watcher.measured, changes)
    }

    /// Sets up revm for a transaction, and moves the accounts there.
    fn start(&mut self, transaction: &Transaction) -> machine::Evm {
        let context = EvmContext::new(std::mem::take(&mut self.state), self.spec)
            .with_cfg(self.config())
            .with_block(self.environment.block())
            .with_tx(TxEnv {
                caller: transaction.sender,
                kind: transaction.to.map_or(TxKind::Create, TxKind::Call),
                value: transaction.value,
                data: transaction.data.clone().into(),
                gas_limit: self.gas_limit,
                ..TxEnv::default()
            });
        Evm {
            ctx: context,
            inspector: (),
            instruction: EthInstructions::new_mainnet_with_spec(self.spec),
            precompiles: EthPrecompiles::new(self.spec),
            // The machine keeps the frames.
            frame_stack: FrameStack::new(),
        }
    }

    fn config(&self) -> CfgEnv {
        let mut config = CfgEnv::new_with_spec(self.spec);
        config.limit_contract_code_size = Some(usize::MAX);
        config.limit_contract_initcode_size = Some(usize::MAX);
        config.tx_gas_limit_cap = Some(u64::MAX);
        // EIP-3541 rejects code that starts with 0xEF, as a Stylus program does.
        config.disable_eip3541 = self.guests.is_some();
        config
    }
}

fn hard_fork(evm_version: EvmVersion) -> SpecId {
    match evm_version {
        EvmVersion::Homestead => SpecId::HOMESTEAD,
        EvmVersion::TangerineWhistle => SpecId::TANGERINE,
        EvmVersion::SpuriousDragon => SpecId::SPURIOUS_DRAGON,
        EvmVersion::Byzantium => SpecId::BYZANTIUM,
        EvmVersion::Constantinople | EvmVersion::Petersburg => SpecId::PETERSBURG,
        EvmVersion::Istanbul => SpecId::ISTANBUL,
        EvmVersion::Berlin => SpecId::BERLIN,
        EvmVersion::London => SpecId::LONDON,
        EvmVersion::Paris => SpecId::MERGE,
        EvmVersion::Shanghai => SpecId::SHANGHAI,
        EvmVersion::Cancun => SpecId::CANCUN,
        EvmVersion::Prague => SpecId::PRAGUE,
        EvmVersion::Osaka => SpecId::OSAKA,
        EvmVersion::Amsterdam | EvmVersion::Future => SpecId::AMSTERDAM,
    }
}

fn from_default_sender(to: Option<Address>, data: Vec<u8>) -> Transaction {
    Transaction {
        sender: ACCOUNTS[0],
        to,
        value: U256::ZERO,
        data,
    }
}

/// `result` is `None` if revm has rejected the transaction.
fn make_receipt(
    result: Option<ExecutionResult>,
    measured: Measurements,
    changes: StateChanges,
) -> Receipt {
    let mut outcome = TransactionOutcome {
        status: Status::Invalid,
        output: Vec::new(),
        logs: Vec::new(),
        calls: measured.calls,
    };
    let mut created = None;
    if let Some(result) = result {
        outcome.status = status_of(&result);
        created = result.created_address();
        if created.is_none()
            && let Some(output) = result.output()
        {
            outcome.output = output.to_vec();
        }
        if result.is_success() {
            outcome.logs = result.logs().iter().map(Log::of).collect();
        }
    }
    Receipt {
        outcome,
        created,
        creations: measured.creations,
        changes,
        transient_storage: measured.transient_storage,
        gas: measured.gas,
        inner: measured.inner_gas,
        ran_out_of_gas: measured.ran_out_of_gas,
        guest_work: measured.guest_work,
    }
}

fn status_of(result: &ExecutionResult) -> Status {
    match result {
        ExecutionResult::Success { .. } => Status::Success,
        ExecutionResult::Revert { .. } => Status::Revert,
        ExecutionResult::Halt {
            reason: HaltReason::OutOfGas(_),
            ..
        } => Status::OutOfGas,
        ExecutionResult::Halt { .. } => Status::Invalid,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_may_have_no_calldata() {
        let mut chain = Chain::new(EvmVersion::Cancun);
        let contract = Address::repeat_byte(1);
        // It calls its caller, with zeros for the value and for both ranges of memory.
        chain.install(contract, &hex!("5f5f5f5f5f335af1"));
        let outcome = chain.call(contract, Vec::new()).outcome;
        assert_eq!(outcome.status, Status::Success);
        assert!(outcome.calls[0].data.is_empty());
    }
}
