//! An embedded EVM, without fees or size limits, that tells all that can be seen of a transaction.

mod guest;
mod observer;
mod watcher;

use ferrosol_target::{EvmVersion, U256};
use revm::context::result::{ExecutionResult, HaltReason};
use revm::context::{BlockEnv, CfgEnv, TxEnv};
use revm::database::InMemoryDB;
use revm::primitives::hardfork::SpecId;
pub use revm::primitives::{Address, hex};
use revm::primitives::{B256, Bytes, TxKind};
use revm::state::{AccountInfo, Bytecode};
use revm::{Context, InspectCommitEvm, MainBuilder, MainContext};

pub use guest::{Frame, Guests};
pub use observer::{Observer, TraceStep};
pub use watcher::OutgoingCall;

use crate::watcher::Watcher;

/// Accounts that own Ether. The first deploys.
pub const ACCOUNTS: [Address; 3] = [
    Address::repeat_byte(0xa1),
    Address::repeat_byte(0xa2),
    Address::repeat_byte(0xa3),
];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Transaction {
    pub sender: Address,
    /// `None` creates a contract.
    pub to: Option<Address>,
    pub value: U256,
    pub data: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Success,
    Revert,
    OutOfGas,
    /// Any other exceptional halt.
    Invalid,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Log {
    pub address: Address,
    pub topics: Vec<U256>,
    pub data: Bytes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot {
    pub address: Address,
    pub slot: U256,
    pub word: U256,
}

/// What two builds of one contract must agree on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    pub status: Status,
    /// Empty for a successful creation.
    pub output: Vec<u8>,
    pub logs: Vec<Log>,
    pub calls: Vec<OutgoingCall>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Gas {
    /// Of execution alone, before refunds.
    pub total: u64,
    /// Without what storage, logs, calls and other accounts cost, which no compiler can change.
    pub compute: u64,
}

#[derive(Clone, Debug)]
pub struct Receipt {
    pub outcome: Outcome,
    pub created: Option<Address>,
    pub gas: Gas,
    /// Of the calls that the receiver makes.
    pub inner: Gas,
    /// Whether any frame ran out of gas, after which two builds may differ.
    pub ran_out_of_gas: bool,
    /// Of all guests, in their own unit.
    pub guest_work: u64,
}

#[derive(Clone)]
pub struct Chain {
    database: InMemoryDB,
    spec: SpecId,
    pub gas_limit: u64,
    /// Whether `GAS` always gives the limit, so that two builds read the same. Homestead's calls need the true value.
    pub hides_gas: bool,
    pub guests: Option<Guests>,
    /// By offset, how often each instruction has run in the code of the transactions' receivers.
    pub visits: Vec<u64>,
}

impl Chain {
    pub fn new(evm_version: EvmVersion) -> Chain {
        let spec = match evm_version {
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
        };
        let mut chain = Chain {
            database: InMemoryDB::default(),
            spec,
            gas_limit: 100_000_000,
            hides_gas: false,
            guests: None,
            visits: Vec::new(),
        };
        for account in ACCOUNTS {
            chain.fund(account);
        }
        chain
    }

    /// Gives an account Ether, unless it is known already.
    pub fn fund(&mut self, account: Address) {
        if self
            .database
            .cache
            .accounts
            .get(&account)
            .is_none_or(|known| known.info.is_empty())
        {
            self.database
                .insert_account_info(account, AccountInfo::from_balance(U256::ONE << 120));
        }
    }

    /// Gives an account code without running a constructor.
    pub fn install(&mut self, address: Address, code: &[u8]) {
        self.database.insert_account_info(
            address,
            AccountInfo::default().with_code(Bytecode::new_legacy(code.to_vec().into())),
        );
    }

    /// Moves an account's code to another address, and has the account delegate to that (EIP-7702, from Prague on).
    pub fn delegate(&mut self, account: Address) {
        let delegate = account.create(u64::MAX);
        self.install(delegate, &self.code(account));
        let info = self
            .database
            .cache
            .accounts
            .get(&account)
            .map(|known| known.info.clone())
            .unwrap_or_default();
        self.database
            .insert_account_info(account, info.with_code(Bytecode::new_eip7702(delegate)));
    }

    pub fn code(&self, address: Address) -> Vec<u8> {
        let code = self
            .database
            .cache
            .accounts
            .get(&address)
            .and_then(|account| self.database.cache.contracts.get(&account.info.code_hash));
        code.map(|code| code.original_bytes().to_vec())
            .unwrap_or_default()
    }

    /// Every slot of every account that is not zero, in order.
    pub fn storage(&self) -> Vec<Slot> {
        let accounts = self.database.cache.accounts.iter();
        let slots = accounts.flat_map(|(&address, account)| {
            account.storage.iter().map(move |(&slot, &word)| Slot {
                address,
                slot,
                word,
            })
        });
        let mut slots: Vec<Slot> = slots.filter(|slot| !slot.word.is_zero()).collect();
        slots.sort_unstable();
        slots
    }

    pub fn deploy(&mut self, code: Vec<u8>) -> Receipt {
        self.run(&Transaction {
            sender: ACCOUNTS[0],
            data: code,
            ..Transaction::default()
        })
    }

    pub fn call(&mut self, to: Address, data: Vec<u8>) -> Receipt {
        self.run(&Transaction {
            sender: ACCOUNTS[0],
            to: Some(to),
            data,
            ..Transaction::default()
        })
    }

    /// Makes a call, and gives each of its steps.
    pub fn trace(&mut self, to: Address, data: Vec<u8>) -> Vec<TraceStep<'static>> {
        let mut steps = Vec::new();
        self.watch(
            &Transaction {
                sender: ACCOUNTS[0],
                to: Some(to),
                data,
                ..Transaction::default()
            },
            Some(&mut steps),
        );
        steps
    }

    pub fn run(&mut self, transaction: &Transaction) -> Receipt {
        self.watch(transaction, None)
    }

    pub fn watch(
        &mut self,
        transaction: &Transaction,
        observer: Option<&mut dyn Observer>,
    ) -> Receipt {
        let mut config = CfgEnv::new_with_spec(self.spec);
        (
            config.disable_nonce_check,
            config.disable_block_gas_limit,
            config.disable_fee_charge,
        ) = (true, true, true);
        (
            config.limit_contract_code_size,
            config.limit_contract_initcode_size,
            config.tx_gas_limit_cap,
        ) = (Some(usize::MAX), Some(usize::MAX), Some(u64::MAX));
        config.disable_eip3541 = self.guests.is_some();
        let block = BlockEnv {
            number: U256::from(1000),
            timestamp: U256::from(1_700_000_000),
            prevrandao: Some(B256::repeat_byte(7)),
            ..BlockEnv::default()
        };
        let environment = TxEnv {
            caller: transaction.sender,
            kind: transaction.to.map_or(TxKind::Create, TxKind::Call),
            value: transaction.value,
            data: transaction.data.clone().into(),
            gas_limit: self.gas_limit,
            ..TxEnv::default()
        };
        let mut watcher = Watcher::new(
            transaction.to,
            &mut self.visits,
            observer.map(|it| it as &mut dyn Observer),
        );
        watcher.guests = self.guests;
        watcher.shown_gas =
            (self.hides_gas && self.spec != SpecId::HOMESTEAD).then_some(self.gas_limit);
        let context = Context::mainnet()
            .with_db(&mut self.database)
            .with_cfg(config)
            .with_block(block);
        let result = context
            .build_mainnet_with_inspector(&mut watcher)
            .inspect_tx_commit(environment)
            .ok();
        let status = match &result {
            Some(ExecutionResult::Success { .. }) => Status::Success,
            Some(ExecutionResult::Revert { .. }) => Status::Revert,
            Some(ExecutionResult::Halt {
                reason: HaltReason::OutOfGas(_),
                ..
            }) => Status::OutOfGas,
            _ => Status::Invalid,
        };
        let created = result.as_ref().and_then(ExecutionResult::created_address);
        let output = result
            .as_ref()
            .and_then(ExecutionResult::output)
            .filter(|_| created.is_none())
            .map(|bytes| bytes.to_vec())
            .unwrap_or_default();
        let logs = result
            .filter(ExecutionResult::is_success)
            .map(ExecutionResult::into_logs)
            .unwrap_or_default()
            .into_iter()
            .map(|log| Log {
                address: log.address,
                topics: log
                    .topics()
                    .iter()
                    .map(|topic| U256::from_be_bytes(topic.0))
                    .collect(),
                data: log.data.data,
            });
        let Watcher {
            calls,
            gas,
            inner,
            ran_out_of_gas,
            guest_work,
            ..
        } = watcher;
        Receipt {
            outcome: Outcome {
                status,
                output,
                logs: logs.collect(),
                calls,
            },
            created,
            gas,
            inner,
            ran_out_of_gas,
            guest_work,
        }
    }
}
