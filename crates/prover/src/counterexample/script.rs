//! Writes the steps that bring a model about.

use std::collections::BTreeMap;

use alloy_primitives::Address;
use ferrosol_compare::{Answer, Call, Contract, Script, StateChange, Step, Store};
use ferrosol_target::{Opcode, U256};

use super::{Model, Trace};
use crate::ProofTask;

use crate::term::{Bytes, Space, Symbol, Terms, Transaction, WORD, join_words};

pub(super) const DEPLOYER: Address = Address::repeat_byte(0xa1);
/// The constructors of libraries have used the low nonces.
pub(super) const NONCE: u64 = 1 << 16;
/// How many words are taken from the model past the standard end of the calldata.
const EXTRA_WORDS: usize = 16;

/// The calldata of a trace, whatever its size turns out to be.
pub(super) fn symbolic_data(trace: &Trace, terms: &mut Terms) -> Bytes {
    let len = trace.calldata.standard_size() + EXTRA_WORDS * WORD;
    trace.calldata.read(0, len, terms)
}

fn to_address(word: U256) -> Address {
    Address::from_word(word.into())
}

pub(super) struct ScriptWriter<'a> {
    task: &'a ProofTask<'a>,
    contract: &'a Contract,
    address: Address,
    model: Model<'a>,
    steps: Vec<Step>,
}

impl<'a> ScriptWriter<'a> {
    pub(super) fn new(task: &'a ProofTask, address: Address, model: Model<'a>) -> Self {
        ScriptWriter {
            task,
            contract: &task.contracts[task.contract],
            address,
            model,
            steps: Vec::new(),
        }
    }

    pub(super) fn deploy(&mut self, trace: &Trace, data: &Bytes) {
        let original = DEPLOYER.create(NONCE);
        let address = std::mem::replace(&mut self.address, original);
        self.transact(trace, data);
        self.address = address;
        if address != original {
            self.steps.push(Step::Copy { original, address });
        }
    }

    pub(super) fn install(&mut self) {
        self.steps.push(Step::Install {
            contract: self.contract.name.clone(),
            address: self.address,
            immutables: BTreeMap::new(),
        });
    }

    pub(super) fn transact(&mut self, trace: &Trace, data: &Bytes) {
        let transaction = trace.calldata.transaction;
        let size = self.model.value(trace.calldata.size).to();
        let words: Vec<U256> = data.words().iter().map(|&t| self.model.value(t)).collect();
        let read = |opcode| self.model.read(Symbol::Environment(transaction, opcode));
        let mut call = Call {
            function: self.task.function.signature.clone(),
            sender: read(Opcode::Caller).map_or(DEPLOYER, to_address),
            value: read(Opcode::CallValue).unwrap_or_default(),
            data: join_words(words, size),
            ..Call::default()
        };
        let mut change = self.state_before(transaction, &call);
        self.add_answers(trace, &mut call, &mut change);
        self.steps.push(Step::Set(change));

        self.steps.push(match transaction {
            Transaction::Call => Step::Call {
                to: self.address,
                call,
            },
            Transaction::Deployment => Step::Deploy {
                contract: self.contract.name.clone(),
                nonce: NONCE,
                call: Call {
                    function: self.contract.interface.constructor.signature.clone(),
                    ..call
                },
            },
        });
    }

    fn state_before(&self, transaction: Transaction, call: &Call) -> StateChange {
        let read = |opcode| {
            let word = self.model.read(Symbol::Environment(transaction, opcode))?;
            Some(word.to())
        };
        let mut change = StateChange {
            storage: self.stores(transaction, 0),
            timestamp: read(Opcode::Timestamp),
            number: read(Opcode::Number),
            chain_id: read(Opcode::ChainId),
            ..StateChange::default()
        };
        for ((symbol, argument), value) in self.model.cells() {
            let account = to_address(argument);
            if symbol == Symbol::State(transaction, Opcode::Balance, 0) {
                let received = if account == self.address {
                    call.value
                } else {
                    U256::ZERO
                };
                change
                    .balances
                    .push((account, value.saturating_sub(received)));
            }
            let is_code_size = symbol == Symbol::State(transaction, Opcode::ExtCodeSize, 0);
            if is_code_size && !value.is_zero() && account != self.address {
                change.stand_ins.push(account);
            }
        }
        if !call.value.is_zero() {
            change.balances.push((call.sender, call.value));
        }
        change
    }

    fn add_answers(&mut self, trace: &Trace, call: &mut Call, change: &mut StateChange) {
        let transaction = trace.calldata.transaction;
        let mut sent = U256::ZERO;
        for (index, message) in trace.messages.iter().enumerate() {
            sent = sent.saturating_add(self.model.value(message.value));
            if message.is_creation() {
                continue;
            }
            let to = to_address(self.model.value(message.target));
            let read = |symbol| self.model.read(symbol);
            let size = read(Symbol::AnswerSize(transaction, index)).unwrap_or_default();
            let words = (0..).map(|word| read(Symbol::AnswerWord(transaction, index, word)));
            call.answers.push(Answer {
                to,
                succeeds: read(Symbol::Succeeds(transaction, index)) != Some(U256::ZERO),
                output: join_words(words.map(Option::unwrap_or_default), size.to()),
                stores: self.stores(transaction, index + 1),
                callbacks: Vec::new(),
            });
        }
        // The contract has to own what it sends, unless the path has fixed its balance.
        if !sent.is_zero() {
            change.balances.insert(0, (self.address, sent));
        }
    }

    /// The slots that the path reads in an epoch.
    fn stores(&self, transaction: Transaction, epoch: usize) -> Vec<Store> {
        let contents = Symbol::Slot(transaction, Space::Storage, epoch);
        let cells = self.model.cells().filter(|(cell, _)| cell.0 == contents);
        let stores = cells.map(|((_, slot), word)| Store {
            address: self.address,
            slot,
            word,
        });
        stores.collect()
    }

    /// Immutables that differ show only in later calls, so getters can be added at the end.
    pub(super) fn finish(mut self, calls_getters: bool) -> Script {
        for function in &self.contract.interface.functions {
            if calls_getters && function.inputs.is_empty() && !function.changes_state {
                let call = Call {
                    function: function.signature.clone(),
                    sender: DEPLOYER,
                    data: function.selector().to_vec(),
                    ..Call::default()
                };
                let to = self.address;
                self.steps.push(Step::Call { to, call });
            }
        }
        Script {
            origin: None,
            steps: self.steps,
        }
    }
}
