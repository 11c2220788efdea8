//! An embedded EVM, which reports everything that can be observed of a transaction.
//!
//! It is revm over an in-memory database, without fees, nonce checks or size limits, and with a
//! fixed block. It exists to compare builds, so it can hide what two correct builds may differ in:
//! `CREATE2` ignores the code when it derives an address, and `GAS` can be made constant.

mod guest;
mod observer;
mod transaction;
mod watcher;

use ferrosol_target::{EvmVersion, U256};
use revm::context::result::{ExecutionResult, HaltReason};
use revm::context::{BlockEnv, CfgEnv, TxEnv};
use revm::database::InMemoryDB;
use revm::primitives::hardfork::SpecId;
pub use revm::primitives::{Address, hex};
use revm::primitives::{B256, TxKind};
use revm::state::{AccountInfo, Bytecode};
use revm::{Context, InspectCommitEvm, MainBuilder, MainContext};

pub use guest::{GuestFrame, GuestOp, GuestRuntime, OpcodeReply};
pub use observer::{Observer, TraceStep};
pub use transaction::{
    GasUsed, Log, OutgoingCall, Receipt, Status, StorageSlot, Transaction, TransactionOutcome,
};

use crate::watcher::Watcher;

/// The accounts that own Ether from the start. The first is the default sender.
pub const ACCOUNTS: [Address; 3] = [
    Address::repeat_byte(0xa1),
    Address::repeat_byte(0xa2),
    Address::repeat_byte(0xa3),
];

const DEFAULT_GAS_LIMIT: u64 = 100_000_000;
/// What [`Chain::fund`] gives an account, in wei.
const INITIAL_BALANCE: u128 = 1 << 120;

/// The state of all accounts, and the rules by which transactions run. A clone is a snapshot.
#[derive(Clone)]
pub struct Chain {
    database: InMemoryDB,
    spec: SpecId,
    /// The gas that each transaction starts with.
    pub gas_limit: u64,
    /// Whether `GAS` always gives the limit, so that two builds read the same value. This has no
    /// effect on Homestead, where a call fails if it asks for more gas than is left.
    pub hides_gas: bool,
    /// How to run code that is not EVM bytecode, if such code is allowed.
    pub guests: Option<GuestRuntime>,
    /// How often the instruction at each offset has run, in the code of the transactions'
    /// receivers.
    pub visits: Vec<u64>,
}

impl Chain {
    /// A chain that has only the [`ACCOUNTS`].
    pub fn new(evm_version: EvmVersion) -> Chain {
        let mut chain = Chain {
            database: InMemoryDB::default(),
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

    fn account(&self, address: Address) -> Option<&AccountInfo> {
        Some(&self.database.cache.accounts.get(&address)?.info)
    }

    /// Gives an account Ether, unless it already has a balance, a nonce or code.
    pub fn fund(&mut self, account: Address) {
        if self.account(account).is_none_or(AccountInfo::is_empty) {
            let info = AccountInfo::from_balance(U256::from(INITIAL_BALANCE));
            self.database.insert_account_info(account, info);
        }
    }

    /// Gives an account code without running a constructor.
    pub fn install(&mut self, address: Address, code: &[u8]) {
        let code = Bytecode::new_legacy(code.to_vec().into());
        let info = AccountInfo::default().with_code(code);
        self.database.insert_account_info(address, info);
    }

    /// Moves an account's code to another address, and makes the account delegate to that address.
    /// This is EIP-7702, which needs Prague or later.
    pub fn delegate(&mut self, account: Address) {
        // No creation reaches this nonce, so the address is free.
        let delegate = account.create(u64::MAX);
        self.install(delegate, &self.code(account));
        let info = self.account(account).cloned().unwrap_or_default();
        let designator = Bytecode::new_eip7702(delegate);
        self.database
            .insert_account_info(account, info.with_code(designator));
    }

    /// The code of an account, which is empty if there is no such account.
    pub fn code(&self, address: Address) -> Vec<u8> {
        if let Some(account) = self.account(address)
            && let Some(code) = self.database.cache.contracts.get(&account.code_hash)
        {
            return code.original_bytes().to_vec();
        }
        Vec::new()
    }

    /// Every slot that is not zero, sorted by account and then by number.
    pub fn storage(&self) -> Vec<StorageSlot> {
        let mut slots = Vec::new();
        for (&address, account) in &self.database.cache.accounts {
            for (&slot, &word) in &account.storage {
                if !word.is_zero() {
                    slots.push(StorageSlot {
                        address,
                        slot,
                        word,
                    });
                }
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
        let config = self.config();
        let environment = TxEnv {
            caller: transaction.sender,
            kind: transaction.to.map_or(TxKind::Create, TxKind::Call),
            value: transaction.value,
            data: transaction.data.clone().into(),
            gas_limit: self.gas_limit,
            ..TxEnv::default()
        };

        // The cast shortens the lifetime of the trait object to that of the watcher.
        let observer = observer.map(|observer| observer as &mut dyn Observer);
        let mut watcher = Watcher::new(transaction.to, &mut self.visits, observer);
        watcher.guests = self.guests;
        if self.hides_gas && self.spec != SpecId::HOMESTEAD {
            watcher.shown_gas = Some(self.gas_limit);
        }

        let result = Context::mainnet()
            .with_db(&mut self.database)
            .with_cfg(config)
            .with_block(fixed_block())
            .build_mainnet_with_inspector(&mut watcher)
            .inspect_tx_commit(environment);
        make_receipt(result.ok(), watcher)
    }

    fn config(&self) -> CfgEnv {
        let mut config = CfgEnv::new_with_spec(self.spec);
        config.disable_nonce_check = true;
        config.disable_block_gas_limit = true;
        config.disable_fee_charge = true;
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

fn fixed_block() -> BlockEnv {
    BlockEnv {
        number: U256::from(1000),
        timestamp: U256::from(1_700_000_000),
        prevrandao: Some(B256::repeat_byte(7)),
        ..BlockEnv::default()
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
fn make_receipt(result: Option<ExecutionResult>, watcher: Watcher) -> Receipt {
    let mut outcome = TransactionOutcome {
        status: Status::Invalid,
        output: Vec::new(),
        logs: Vec::new(),
        calls: watcher.calls,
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
            outcome.logs = result.into_logs().into_iter().map(convert_log).collect();
        }
    }
    Receipt {
        outcome,
        created,
        gas: watcher.gas,
        inner: watcher.inner_gas,
        ran_out_of_gas: watcher.ran_out_of_gas,
        guest_work: watcher.guest_work,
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

fn convert_log(log: revm::primitives::Log) -> Log {
    let topics = log
        .topics()
        .iter()
        .map(|topic| U256::from_be_bytes(topic.0));
    Log {
        address: log.address,
        topics: topics.collect(),
        data: log.data.data,
    }
}
