//! Runs the frames of a transaction, and lets a [`Hook`] stand between each caller and its callee.
//!
//! revm keeps its frames in a list. Here each frame is a call of [`Machine::execute`], so a hook
//! is an ordinary function: it can look at the accounts, run the message or any others, and then
//! give its reply.

mod accounts;

use revm::context::JournalTr;
use revm::context::result::EVMError;
use revm::context_interface::OutFrame;
use revm::handler::{EthFrame, FrameResult, ItemOrResult, MainnetEvm};
use revm::interpreter::interpreter_action::FrameInit;
use revm::interpreter::{CallOutcome, CreateOutcome, FrameInput, Gas, SharedMemory};
use revm::primitives::{Address, B256};

pub use accounts::Checkpoint;

use crate::environment::{Environment, EvmContext};
use crate::message::{Message, Reply};
use crate::transaction::Status;
use crate::watcher::Watcher;

/// The native stack that a frame may need, with its hook and a precompile.
const STACK_RED_ZONE_BYTES: usize = 256 << 10;
const STACK_SEGMENT_BYTES: usize = 4 << 20;

pub(crate) type Evm = MainnetEvm<EvmContext>;
/// With accounts in memory, only a precompile whose library fails can cause this.
pub(crate) type EvmError = EVMError<std::convert::Infallible>;

/// Handles the calls and creations of a transaction: the outermost one, and those of precompiles,
/// too.
pub trait Hook {
    /// Gives the reply to a message. `machine.execute(&message, self)` does what the EVM would do.
    fn handle(&mut self, message: Message, machine: &mut Machine) -> Reply;
}

/// The hook that runs every message as it is.
impl Hook for () {
    fn handle(&mut self, message: Message, machine: &mut Machine) -> Reply {
        machine.execute(&message, self)
    }
}

/// A transaction that is running.
pub struct Machine<'m, 'w> {
    evm: &'m mut Evm,
    environment: &'m mut Environment,
    sender: Address,
    watcher: &'m mut Watcher<'w>,
}

impl<'m, 'w> Machine<'m, 'w> {
    pub(crate) fn new(
        evm: &'m mut Evm,
        environment: &'m mut Environment,
        watcher: &'m mut Watcher<'w>,
    ) -> Self {
        let sender = evm.ctx.tx.caller;
        environment.apply(&mut evm.ctx, sender);
        Machine {
            evm,
            environment,
            sender,
            watcher,
        }
    }

    /// The number of open frames, which is 0 for the transaction's own message.
    pub fn depth(&self) -> usize {
        self.watcher.depth
    }

    /// The block and the transaction, as code sees them now.
    pub fn environment(&self) -> &Environment {
        self.environment
    }

    /// What `ORIGIN` gives now.
    pub fn origin(&self) -> Address {
        self.evm.ctx.tx.caller
    }

    /// Changes the block or the transaction. The change outlasts a revert and the transaction.
    pub fn change_environment(&mut self, change: impl FnOnce(&mut Environment)) {
        change(self.environment);
        self.environment.apply(&mut self.evm.ctx, self.sender);
    }

    /// Sets what `BLOCKHASH` gives for a block. This too outlasts a revert and the transaction.
    pub fn set_block_hash(&mut self, number: u64, hash: B256) {
        let state = &mut self.evm.ctx.journaled_state.database;
        state.block_hashes.insert(number, hash);
    }

    /// Whether any frame so far has run out of gas, stack or call depth.
    pub fn ran_out_of_gas(&self) -> bool {
        self.watcher.measured.ran_out_of_gas
    }

    /// Runs the code of a message. The messages that the code sends go to `hook`.
    pub fn execute(&mut self, message: &Message, hook: &mut dyn Hook) -> Reply {
        let init = FrameInit {
            depth: self.depth(),
            memory: SharedMemory::new(),
            frame_input: self.frame_input(message),
        };
        self.watcher.enter(message);
        let result = stacker::maybe_grow(STACK_RED_ZONE_BYTES, STACK_SEGMENT_BYTES, || {
            self.run_frame(message, init, hook)
        });
        let reply = result.unwrap_or_else(|_| Reply::new(Status::Invalid, []));
        self.watcher.leave(message, &reply);
        reply
    }

    /// Runs `body` in place of the code of a message. The value is transferred first, and all
    /// changes are undone unless the reply is a success.
    pub fn simulate(&mut self, message: &Message, body: impl FnOnce(&mut Self) -> Reply) -> Reply {
        self.watcher.enter(message);
        let journal = &mut self.evm.ctx.journaled_state;
        let checkpoint = journal.checkpoint();
        let Ok(refusal) = journal.transfer(message.caller, message.target, message.transferred());
        let reply = match refusal {
            Some(_) => Reply::new(Status::Revert, []),
            None => stacker::maybe_grow(STACK_RED_ZONE_BYTES, STACK_SEGMENT_BYTES, || body(self)),
        };

        let journal = &mut self.evm.ctx.journaled_state;
        if reply.status == Status::Success {
            journal.checkpoint_commit();
        } else {
            journal.checkpoint_revert(checkpoint);
        }
        self.watcher.leave(message, &reply);
        reply
    }

    /// Loads the accounts that a message needs, and follows a delegation (EIP-7702).
    fn frame_input(&mut self, message: &Message) -> FrameInput {
        if message.kind.is_creation() {
            return message.creation_input();
        }
        self.info(message.caller);
        self.info(message.target);
        let owner = self.code_owner(message.code_address);
        let info = self.info(owner);
        message.call_input(info.code_hash, info.code.clone().unwrap_or_default())
    }

    fn run_frame(
        &mut self,
        message: &Message,
        init: FrameInit,
        hook: &mut dyn Hook,
    ) -> Result<Reply, EvmError> {
        let mut frame = EthFrame::default();
        let started = EthFrame::init_with_context(
            OutFrame::new_init(&mut frame),
            &mut self.evm.ctx,
            &mut self.evm.precompiles,
            init,
        )?;
        if let ItemOrResult::Result(result) = started {
            return Ok(self.watcher.finish(result));
        }

        let mut watch = self.watcher.start(message, &mut frame.interpreter);
        loop {
            let interpreter = &mut frame.interpreter;
            let (context, instructions) = (&mut self.evm.ctx, &self.evm.instruction);
            let action = self
                .watcher
                .run(&mut watch, interpreter, instructions, context);
            match frame.process_next_action::<_, EvmError>(&mut self.evm.ctx, action)? {
                ItemOrResult::Result(result) => {
                    let reply = self.watcher.finish(result);
                    self.watcher.stop(&reply);
                    return Ok(reply);
                }
                ItemOrResult::Item(child) => {
                    let result = self.dispatch(child, hook);
                    frame.return_result::<_, EvmError>(&mut self.evm.ctx, result)?;
                }
            }
        }
    }

    /// Lets the hook handle a frame that the transaction or a contract asks for.
    pub(crate) fn dispatch(&mut self, init: FrameInit, hook: &mut dyn Hook) -> FrameResult {
        let unspent = |message: &Message| {
            Gas::new_with_regular_gas_and_reservoir(message.gas_limit, message.reservoir)
        };
        match init.frame_input {
            FrameInput::Call(inputs) => {
                // revm gives empty calldata a range that is out of bounds, and must not be read.
                let mut data = Vec::new();
                if !inputs.input.is_empty() {
                    data.extend_from_slice(&inputs.input.as_bytes_memory(&init.memory));
                }
                let message = Message::of_call(&inputs, data.into());
                let gas = unspent(&message);
                let result = hook.handle(message, self).into_result(gas);
                FrameResult::Call(CallOutcome {
                    charged_new_account_state_gas: inputs.charged_new_account_state_gas,
                    ..CallOutcome::new(result, inputs.return_memory_offset)
                })
            }
            FrameInput::Create(inputs) => {
                let message = Message::of_creation(&inputs, self.nonce(inputs.caller()));
                let gas = unspent(&message);
                let reply = hook.handle(message, self);
                FrameResult::Create(CreateOutcome {
                    address: reply.created,
                    result: reply.into_result(gas),
                    charged_create_state_gas: inputs.charged_create_state_gas(),
                })
            }
            FrameInput::Empty => unreachable!("revm asks only for calls and creations"),
        }
    }
}
