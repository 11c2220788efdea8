//! Makes up the answers of the contracts that are not there.
//!
//! A stand-in does not know what it is meant to be, so it goes by the selector. For the functions of
//! ERC-20, ERC-721 and ERC-1155 it keeps a ledger. For a receiver's hook it returns the selector.
//! For anything else, such as an oracle's price or a model's rate, it draws an answer, and mostly
//! repeats one that a successful call has accepted. Now and then it fails, answers with nonsense, or
//! calls back.
//!
//! The `ecrecover` precompile is answered too, with a known account, so every signature can be
//! valid. The builds must still ask it about the same hash.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::LazyLock;

use alloy_dyn_abi::DynSolValue;
use ferrosol_chain::{ACCOUNTS, Address, Message};
use ferrosol_target::{U256, keccak256};
use rustc_hash::FxHashMap;

use super::Project;
use crate::addresses::address_word;
use crate::generator::{CallGenerator, word_value};
use crate::script::{Answer, Callback};
use crate::world::{Responder, World};

const ECRECOVER: Address = Address::with_last_byte(1);
/// What an account that is no compared contract owns of each token at the start.
const INITIAL_HOLDING: u128 = 10_u128.pow(30);
/// An answer of unknown type has this many words, which is enough for most structs.
const ANSWER_WORDS: usize = 16;

#[derive(Clone, Copy)]
enum KnownFunction {
    Transfer,
    TransferFrom,
    /// ERC-1155's, with a holder, a receiver, an id and an amount.
    TransferMultiple,
    Approve,
    BalanceOf,
    Allowance,
    OwnerOf,
    Decimals,
    Text,
    LatestRound,
    /// It is accepted by returning its own selector.
    Hook,
}

static KNOWN_FUNCTIONS: LazyLock<FxHashMap<[u8; 4], KnownFunction>> = LazyLock::new(|| {
    use KnownFunction::*;
    let functions = [
        ("transfer(address,uint256)", Transfer),
        ("transferFrom(address,address,uint256)", TransferFrom),
        ("safeTransferFrom(address,address,uint256)", TransferFrom),
        (
            "safeTransferFrom(address,address,uint256,bytes)",
            TransferFrom,
        ),
        (
            "safeTransferFrom(address,address,uint256,uint256,bytes)",
            TransferMultiple,
        ),
        ("approve(address,uint256)", Approve),
        ("balanceOf(address)", BalanceOf),
        ("balanceOf(address,uint256)", BalanceOf),
        ("allowance(address,address)", Allowance),
        ("ownerOf(uint256)", OwnerOf),
        ("decimals()", Decimals),
        ("name()", Text),
        ("symbol()", Text),
        ("latestRoundData()", LatestRound),
        ("onERC721Received(address,address,uint256,bytes)", Hook),
        (
            "onERC1155Received(address,address,uint256,uint256,bytes)",
            Hook,
        ),
        (
            "onERC1155BatchReceived(address,address,uint256[],uint256[],bytes)",
            Hook,
        ),
        ("isValidSignature(bytes32,bytes)", Hook),
        ("isValidSignature(bytes,bytes)", Hook),
    ];
    let selector = |signature| {
        *keccak256(signature)
            .first_chunk()
            .expect("a hash has 32 bytes")
    };
    functions
        .into_iter()
        .map(|(signature, function)| (selector(signature), function))
        .collect()
});

/// What a token knows. The first field is the token.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum LedgerKey {
    /// The holder and the id, which is zero for a fungible token.
    Balance(Address, U256, U256),
    /// The owner and the spender.
    Allowance(Address, U256, U256),
    Owner(Address, U256),
}

/// What the stand-ins remember. It is kept only if the transaction succeeds.
#[derive(Clone, Default)]
pub(super) struct Ledger {
    entries: FxHashMap<LedgerKey, U256>,
    /// The last answer of each stand-in to each function that it does not know.
    habits: FxHashMap<(Address, [u8; 4]), Rc<[u8]>>,
}

/// Answers the outgoing calls of one transaction.
pub(super) struct StandIns<'a, 'g> {
    pub generator: CallGenerator<'g>,
    pub ledger: &'a mut Rc<Ledger>,
    pub project: &'a Project<'a>,
    /// Collects the contracts that could take the place of a stand-in.
    pub callees: &'a mut BTreeSet<usize>,
    /// Whether a contract that is there, or an account that is paid, is answered for as well.
    pub replaces_contracts: bool,
    /// Whether a stand-in may still call back. One callback in a transaction is enough.
    pub may_call_back: bool,
}

impl Responder for StandIns<'_, '_> {
    fn respond(&mut self, message: &Message) -> Option<Answer> {
        let to = message.code_address;
        let mut answer = Answer {
            to,
            succeeds: true,
            ..Answer::default()
        };
        if to == ECRECOVER {
            answer.output = self.signer();
            return Some(answer);
        }
        let world = self.generator.world;
        // This depends on the callee alone, because a script has answers for all of its calls or none.
        let is_known = ACCOUNTS.contains(&to) || world.contract_at(to).is_some();
        let is_replaced = self.replaces_contracts && is_known;
        if !is_replaced && !World::is_stand_in(&world.chains[0], to) {
            return None;
        }
        let functions = self.project.functions_for(&message.data);
        self.callees
            .extend(functions.iter().map(|&(contract, _)| contract));

        if self
            .generator
            .one_in(if self.generator.is_plausible { 24 } else { 5 })
        {
            answer.succeeds = self.generator.rng.bool();
            answer.output = self.nonsense();
        } else if let Some(output) = self.behave(message) {
            answer.output = output;
        } else {
            answer.succeeds = false;
        }
        if self.may_call_back && !message.is_static && self.generator.one_in(8) {
            self.may_call_back = false;
            answer.callbacks.extend(self.callback(message));
        }
        Some(answer)
    }
}

impl StandIns<'_, '_> {
    fn signer(&mut self) -> Vec<u8> {
        if self.generator.one_in(10) {
            return Vec::new();
        }
        address_word(self.generator.address()).to_be_bytes_vec()
    }

    fn nonsense(&mut self) -> Vec<u8> {
        let word = match self.generator.rng.u8(..3) {
            0 => U256::ZERO,
            1 => self.generator.boundary_number(),
            _ => self.generator.any_word(),
        };
        let mut output = word.to_be_bytes_vec().repeat(ANSWER_WORDS);
        output.truncate(
            self.generator
                .pick(&[0, 0, 4, 31, 32, 32, 32, 100, 32 * ANSWER_WORDS]),
        );
        output
    }

    /// A call to a function of the caller.
    fn callback(&mut self, message: &Message) -> Option<Callback> {
        let contract = &self.project.contracts[self.generator.world.contract_at(message.caller)?];
        let drawn = [(); 3].map(|()| self.generator.rng.choice(&contract.interface.functions));
        let function = drawn
            .into_iter()
            .flatten()
            .max_by_key(|function| function.changes_state)?;
        self.generator.sender = message.target;
        Some(Callback {
            to: message.caller,
            data: function.encode_call(self.generator.values(&function.inputs)),
        })
    }

    /// What a contract that works would return, or `None` if it would revert.
    fn behave(&mut self, message: &Message) -> Option<Vec<u8>> {
        let Some((&selector, arguments)) = message.data.split_first_chunk::<4>() else {
            return Some(Vec::new());
        };
        let Some(function) = KNOWN_FUNCTIONS.get(&selector) else {
            return Some(self.habit(message.code_address, selector));
        };
        let mut words = arguments.as_chunks::<32>().0.iter();
        let [a, b, c, d] = [(); 4].map(|()| {
            words
                .next()
                .map_or(U256::ZERO, |word| U256::from_be_bytes(*word))
        });
        let token = message.code_address;
        let caller = address_word(message.caller);
        let word = match function {
            KnownFunction::Transfer => self.transfer(token, [caller, a], U256::ZERO, b)?,
            KnownFunction::TransferFrom => {
                self.debit(LedgerKey::Allowance(token, a, caller), c)?;
                self.set(LedgerKey::Owner(token, c), b);
                self.transfer(token, [a, b], U256::ZERO, c)?
            }
            KnownFunction::TransferMultiple => self.transfer(token, [a, b], c, d)?,
            KnownFunction::Approve => {
                self.set(LedgerKey::Allowance(token, caller, a), b);
                U256::ONE
            }
            KnownFunction::BalanceOf => self.get(LedgerKey::Balance(token, a, b)),
            KnownFunction::Allowance => self.get(LedgerKey::Allowance(token, a, b)),
            KnownFunction::OwnerOf => self.get(LedgerKey::Owner(token, a)),
            KnownFunction::Decimals => U256::from([18, 18, 6, 8][usize::from(token[19] % 4)]),
            KnownFunction::Hook => selector_word(selector),
            KnownFunction::Text => {
                return Some(DynSolValue::String("Token".to_owned()).abi_encode());
            }
            KnownFunction::LatestRound => {
                let now = self.generator.world.chains[0].environment.timestamp;
                let price = U256::from(self.generator.rng.u64(1..10_u64.pow(12)));
                return Some(encode_words(&[U256::ONE, price, now, now, U256::ONE]));
            }
        };
        Some(word.to_be_bytes_vec())
    }

    fn get(&self, key: LedgerKey) -> U256 {
        let is_compared = |holder: U256| {
            self.generator
                .world
                .contract_at(Address::from_word(holder.into()))
                .is_some()
        };
        self.ledger.entries.get(&key).copied().unwrap_or(match key {
            LedgerKey::Balance(_, holder, _) if is_compared(holder) => U256::ZERO,
            LedgerKey::Balance(..) => U256::from(INITIAL_HOLDING),
            LedgerKey::Allowance(..) => U256::MAX,
            LedgerKey::Owner(..) => address_word(self.generator.sender),
        })
    }

    fn set(&mut self, key: LedgerKey, word: U256) {
        Rc::make_mut(self.ledger).entries.insert(key, word);
    }

    /// A token sometimes pays out more than the holder has, as if it had been given some.
    fn debit(&mut self, key: LedgerKey, amount: U256) -> Option<()> {
        let held = self.get(key);
        if held < amount && self.generator.rng.bool() {
            return None;
        }
        if held != U256::MAX {
            self.set(key, held.saturating_sub(amount));
        }
        Some(())
    }

    fn transfer(
        &mut self,
        token: Address,
        [from, to]: [U256; 2],
        id: U256,
        amount: U256,
    ) -> Option<U256> {
        self.debit(LedgerKey::Balance(token, from, id), amount)?;
        let received = LedgerKey::Balance(token, to, id);
        self.set(received, self.get(received).saturating_add(amount));
        Some(U256::ONE)
    }

    fn habit(&mut self, callee: Address, selector: [u8; 4]) -> Vec<u8> {
        if let Some(output) = self.ledger.habits.get(&(callee, selector))
            && !self.generator.one_in(6)
        {
            return output.to_vec();
        }
        let output = self.draw_answer(selector);
        Rc::make_mut(self.ledger)
            .habits
            .insert((callee, selector), output[..].into());
        output
    }

    fn draw_answer(&mut self, selector: [u8; 4]) -> Vec<u8> {
        if self.generator.rng.bool()
            && let Some((_, function)) = self.project.functions_for(&selector).first()
            && !function.outputs.is_empty()
        {
            let results = self.generator.values(&function.outputs);
            return DynSolValue::Tuple(results).abi_encode_params();
        }

        let mut words = [(); ANSWER_WORDS].map(|()| self.generator.number());
        match self.generator.rng.u8(..12) {
            0..=2 => words.fill(U256::ONE),
            // Rates and prices are fixed-point numbers of these scales.
            3..=6 => {
                words[0] = U256::from(10_u128.pow(self.generator.pick(&[8, 9, 18, 18, 27, 36, 36])))
            }
            7 => words[0] = selector_word(selector),
            8 => words.fill(address_word(self.generator.address())),
            // This is a dynamic array, or a string of as many bytes.
            9 => words[..2].copy_from_slice(&[32, self.generator.rng.u8(..4)].map(U256::from)),
            _ => {}
        }
        encode_words(&words)
    }
}

fn selector_word(selector: [u8; 4]) -> U256 {
    U256::from_be_slice(&selector) << 224
}

fn encode_words(words: &[U256]) -> Vec<u8> {
    DynSolValue::Tuple(words.iter().copied().map(word_value).collect()).abi_encode_params()
}
