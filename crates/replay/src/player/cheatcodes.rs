//! The effects of forge's cheatcodes on the chain and on later calls.
//!
//! What a cheatcode returns is in the recording, so one that only computes, reads a file, runs a
//! program or states an expectation needs no code here. If an unknown one has an effect that
//! matters, a later call departs from the recording, and the test counts as not replayed.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use alloy_dyn_abi::{DynSolType, DynSolValue};
use ferrosol_chain::{
    Address, Authorization, B256, Bytes, CallKind, Checkpoint, Environment, Machine, Message,
    SignedAuthorization, hex, keccak256,
};
use ferrosol_target::U256;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::recording::trace::Frame;

/// The address at which forge answers cheatcodes.
pub(crate) const VM: Address = Address::new(hex!("7109709ecfa91a80626ff3989d68f67f5b1dd12d"));
/// The address that `console.log` calls. Like a cheatcode, it does not use up a prank.
const CONSOLE: Address = Address::new(hex!("000000000000000000636f6e736f6c652e6c6f67"));
/// What forge gives an account that needs code, but never runs it.
pub(crate) const STUB_CODE: Bytes = Bytes::from_static(&[0]);

/// Each line has the name of a cheatcode, and the parameters of each of its overloads.
const SIGNATURES: &str = "
    prank (address) (address,address) (address,bool) (address,address,bool)
    startPrank (address) (address,address) (address,bool) (address,address,bool)
    stopPrank ()
    broadcast () (address)
    startBroadcast () (address)
    stopBroadcast ()
    warp (uint256)
    roll (uint256)
    fee (uint256)
    chainId (uint256)
    coinbase (address)
    difficulty (uint256)
    prevrandao (bytes32) (uint256)
    txGasPrice (uint256)
    blobBaseFee (uint256)
    blobhashes (bytes32[])
    deal (address,uint256)
    store (address,bytes32,bytes32)
    etch (address,bytes)
    setNonce (address,uint64)
    setNonceUnsafe (address,uint64)
    snapshot ()
    snapshotState ()
    revertTo (uint256)
    revertToState (uint256)
    revertToAndDelete (uint256)
    revertToStateAndDelete (uint256)
    mockCall (address,bytes,bytes) (address,uint256,bytes,bytes)
    mockCall (address,bytes4,bytes) (address,uint256,bytes4,bytes)
    mockCalls (address,bytes,bytes[]) (address,uint256,bytes,bytes[])
    mockCallRevert (address,bytes,bytes) (address,uint256,bytes,bytes)
    mockCallRevert (address,bytes4,bytes) (address,uint256,bytes4,bytes)
    mockFunction (address,address,bytes)
    expectRevert () (bytes4) (bytes) (address) (bytes4,address) (bytes,address) (uint64)
    expectRevert (bytes4,uint64) (bytes,uint64) (address,uint64)
    expectRevert (bytes4,address,uint64) (bytes,address,uint64)
    expectPartialRevert (bytes4) (bytes4,address)
    attachDelegation ((uint8,bytes32,bytes32,uint64,address))
    attachDelegation ((uint8,bytes32,bytes32,uint64,address),bool)
    signAndAttachDelegation (address,uint256) (address,uint256,uint64) (address,uint256,bool)
    selectFork (uint256)
    createSelectFork (string) (string,uint256) (string,bytes32)
    loadAllocs (string)
    cloneAccount (address,address)
    copyStorage (address,address)
    setArbitraryStorage (address) (address,bool)
    setBlockhash (uint256,bytes32)
";

struct Signature {
    name: &'static str,
    parameters: DynSolType,
}

static BY_SELECTOR: LazyLock<FxHashMap<[u8; 4], Signature>> = LazyLock::new(|| {
    let mut signatures = FxHashMap::default();
    for line in SIGNATURES.trim().lines() {
        let mut words = line.split_whitespace();
        let name = words.next().expect("each line starts with a name");
        for types in words {
            let [a, b, c, d, ..] = keccak256(format!("{name}{types}")).0;
            let parameters = types.parse().expect("the table has valid types");
            signatures.insert([a, b, c, d], Signature { name, parameters });
        }
    }
    signatures
});

/// A call of one of the [`SIGNATURES`].
pub(crate) struct Cheatcode {
    name: &'static str,
    arguments: Vec<DynSolValue>,
}

impl Cheatcode {
    pub(crate) fn of(frame: &Frame) -> Option<Cheatcode> {
        if frame.address != VM {
            return None;
        }
        let (selector, encoded) = frame.data.split_first_chunk()?;
        let signature = BY_SELECTOR.get(selector)?;
        let arguments = signature.parameters.abi_decode_params(encoded).ok()?;
        Some(Cheatcode {
            name: signature.name,
            arguments: arguments.as_tuple()?.to_vec(),
        })
    }

    /// Whether forge shows the caller a success where its next call reverts.
    pub(crate) fn expects_revert(&self) -> bool {
        matches!(self.name, "expectRevert" | "expectPartialRevert")
    }

    fn word(&self, index: usize) -> U256 {
        let word = self.arguments.get(index).and_then(DynSolValue::as_word);
        word.unwrap_or_default().into()
    }

    fn address(&self, index: usize) -> Option<Address> {
        self.arguments.get(index)?.as_address()
    }

    fn bytes(&self, index: usize) -> Bytes {
        let bytes = self.arguments.get(index).and_then(DynSolValue::as_bytes);
        Bytes::copy_from_slice(bytes.unwrap_or_default())
    }

    fn ends_with_true(&self) -> bool {
        self.arguments.last() == Some(&DynSolValue::Bool(true))
    }

    /// Applies the encoding of forge's `SignedDelegation`.
    fn delegate(&self, encoded: &[u8], machine: &mut Machine) {
        let Some(words) = encoded.as_chunks::<32>().0.first_chunk() else {
            return;
        };
        let [parity, r, s, nonce, delegate] = words.map(U256::from_be_bytes);
        let is_for_any_chain = self.ends_with_true();
        let chain_id = if is_for_any_chain {
            0
        } else {
            machine.environment().chain_id
        };
        let authorization = Authorization {
            chain_id: U256::from(chain_id),
            address: Address::from_word(delegate.into()),
            nonce: nonce.saturating_to(),
        };
        let parity = parity.saturating_to();
        machine.authorize(&SignedAuthorization::new_unchecked(
            authorization,
            parity,
            r,
            s,
        ));
    }

    /// Applies a cheatcode that sets a part of the block or of the transaction.
    fn set(&self, environment: &mut Environment) {
        let word = self.word(0);
        match self.name {
            "warp" => environment.timestamp = word,
            "roll" => environment.number = word,
            "fee" => environment.base_fee = word.saturating_to(),
            "chainId" => environment.chain_id = word.saturating_to(),
            "coinbase" => environment.coinbase = Address::from_word(word.into()),
            "difficulty" => environment.difficulty = word,
            "prevrandao" => environment.prevrandao = word,
            "txGasPrice" => environment.gas_price = word.saturating_to(),
            "blobBaseFee" => environment.blob_base_fee = word.saturating_to(),
            "blobhashes" => {
                let hashes = self.arguments[0].as_array().unwrap_or_default();
                let hashes = hashes.iter().filter_map(DynSolValue::as_word);
                environment.blob_hashes = hashes.collect::<Vec<B256>>();
            }
            _ => {}
        }
    }
}

/// A sender that replaces the real one, in the calls of one frame.
#[derive(Clone, Copy)]
struct Prank {
    /// The contract that has asked for it.
    prankster: Address,
    sender: Address,
    origin: Option<Address>,
    /// Whether it makes a `DELEGATECALL` run as the sender.
    is_for_delegate_calls: bool,
    is_single: bool,
}

#[derive(Clone)]
struct Snapshot {
    accounts: Checkpoint,
    environment: Environment,
}

/// What the cheatcodes so far mean for later calls.
#[derive(Clone, Default)]
pub(crate) struct Cheatcodes {
    /// By the call depth of the frame that has asked for them.
    pranks: BTreeMap<usize, Prank>,
    /// The accounts for which forge may answer in place of their code.
    mocked: FxHashSet<Address>,
    /// The account whose code runs instead, by the callee and the calldata or its selector.
    mocked_functions: FxHashMap<(Address, Bytes), Address>,
    /// By the id that forge has returned.
    snapshots: FxHashMap<U256, Snapshot>,
}

impl Cheatcodes {
    /// Does what a successful cheatcode has done in forge. `translate` gives the code that stands
    /// for recorded code. The error is the reason why the test cannot be replayed.
    pub(crate) fn apply(
        &mut self,
        frame: &Frame,
        machine: &mut Machine,
        translate: impl FnOnce(Bytes) -> Bytes,
    ) -> Result<(), String> {
        let Some(call) = Cheatcode::of(frame) else {
            return Ok(());
        };
        let account = call.address(0).unwrap_or_default();
        let second_account = call.address(1).unwrap_or_default();
        match call.name {
            "prank" | "startPrank" | "broadcast" | "startBroadcast" => {
                self.start_prank(&call, frame.caller, machine);
            }
            "stopPrank" | "stopBroadcast" => _ = self.pranks.remove(&machine.depth()),
            "deal" => machine.set_balance(account, call.word(1)),
            "store" => machine.store(account, call.word(1), call.word(2)),
            "etch" => machine.set_code(account, translate(call.bytes(1))),
            "setNonce" | "setNonceUnsafe" => {
                machine.set_nonce(account, call.word(1).saturating_to());
            }
            "copyStorage" => machine.copy_storage(account, second_account),
            "cloneAccount" => clone_account(account, second_account, machine),
            "setBlockhash" => {
                machine.set_block_hash(call.word(0).saturating_to(), call.word(1).into());
            }
            "snapshot" | "snapshotState" => self.save(&frame.output, machine),
            "revertTo" | "revertToState" | "revertToAndDelete" | "revertToStateAndDelete" => {
                // It returns `false` for a snapshot that has been deleted.
                if frame.output.last() == Some(&1) {
                    self.restore(call.word(0), machine);
                }
            }
            "mockCall" | "mockCalls" | "mockCallRevert" => {
                self.mocked.insert(account);
                if machine.code(account).is_empty() {
                    machine.set_code(account, STUB_CODE);
                }
            }
            "mockFunction" => {
                self.mocked_functions
                    .insert((account, call.bytes(2)), second_account);
            }
            "attachDelegation" => call.delegate(&frame.data[4..], machine),
            "signAndAttachDelegation" => call.delegate(&frame.output, machine),
            "selectFork" | "createSelectFork" => return Err("it runs on a fork".to_owned()),
            "loadAllocs" | "setArbitraryStorage" => {
                return Err(format!("it uses `vm.{}`", call.name));
            }
            _ => machine.change_environment(|environment| call.set(environment)),
        }
        Ok(())
    }

    fn start_prank(&mut self, call: &Cheatcode, prankster: Address, machine: &Machine) {
        let sender = call.address(0).unwrap_or(machine.origin());
        let is_broadcast = matches!(call.name, "broadcast" | "startBroadcast");
        let prank = Prank {
            prankster,
            sender,
            origin: if is_broadcast {
                Some(sender)
            } else {
                call.address(1)
            },
            is_for_delegate_calls: call.ends_with_true(),
            is_single: !call.name.starts_with("start"),
        };
        self.pranks.insert(machine.depth(), prank);
    }

    fn save(&mut self, id: &[u8], machine: &Machine) {
        let snapshot = Snapshot {
            accounts: machine.checkpoint(),
            environment: machine.environment().clone(),
        };
        let id = U256::try_from_be_slice(id).unwrap_or_default();
        self.snapshots.insert(id, snapshot);
    }

    fn restore(&self, id: U256, machine: &mut Machine) {
        if let Some(snapshot) = self.snapshots.get(&id) {
            machine.restore(&snapshot.accounts);
            machine.change_environment(|environment| environment.clone_from(&snapshot.environment));
        }
    }

    /// Whether forge has answered this call itself, as a mock or as the console.
    pub(crate) fn is_mocked(&self, frame: &Frame) -> bool {
        frame.address == CONSOLE || (frame.is_idle() && self.mocked.contains(&frame.address))
    }

    /// Applies pranks and mocked functions to a message from a frame at `depth`. Returns the origin
    /// that the callee sees, if that is another.
    pub(crate) fn redirect(&mut self, message: &mut Message, depth: usize) -> Option<Address> {
        if message.code_address == CONSOLE {
            return None;
        }
        let selector = message.data.slice(..message.data.len().min(4));
        let mocks = [message.data.clone(), selector].map(|data| (message.code_address, data));
        if let Some(&stand_in) = mocks.iter().find_map(|key| self.mocked_functions.get(key)) {
            message.code_address = stand_in;
        }

        let prank = *self.pranks.get(&depth)?;
        if prank.is_single {
            self.pranks.remove(&depth);
        }
        if message.kind == CallKind::DelegateCall && prank.is_for_delegate_calls {
            message.target = prank.sender;
        } else if message.caller != prank.prankster {
            return None;
        }
        message.caller = prank.sender;
        prank.origin
    }
}

fn clone_account(from: Address, to: Address, machine: &mut Machine) {
    let code = machine.code(from);
    machine.set_code(to, code);
    let balance = machine.balance(from);
    machine.set_balance(to, balance);
    let nonce = machine.nonce(from);
    machine.set_nonce(to, nonce);
    machine.copy_storage(from, to);
}
