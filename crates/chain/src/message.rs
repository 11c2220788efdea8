//! A call or a creation within a transaction, and its result.

use ferrosol_target::U256;
use revm::context::CreateScheme;
use revm::interpreter::{
    CallInput, CallInputs, CallScheme, CallValue, CreateInputs, FrameInput, Gas, InstructionResult,
    InterpreterResult,
};
use revm::primitives::{Address, B256, Bytes};
use revm::state::Bytecode;

use crate::transaction::{CallKind, Status};

/// A call or a creation that is about to run.
#[derive(Clone, Debug)]
pub struct Message {
    /// The opcode that sends it.
    pub kind: CallKind,
    /// What `CALLER` gives in the new frame.
    pub caller: Address,
    /// What `ADDRESS` gives in the new frame: the owner of the storage, or the new contract.
    pub target: Address,
    /// The account whose code runs. It is the target, except for `DELEGATECALL` and `CALLCODE`.
    pub code_address: Address,
    /// What `CALLVALUE` gives in the new frame. A `DELEGATECALL` does not transfer it.
    pub value: U256,
    /// The calldata, or the creation code with its arguments.
    pub data: Bytes,
    /// Whether the new frame is forbidden to change state.
    pub is_static: bool,
    /// The gas that the new frame starts with.
    pub gas_limit: u64,
    /// The gas that is set aside for new state (EIP-8037).
    pub(crate) reservoir: u64,
}

impl Message {
    /// A message without value, which runs the code of its target.
    pub fn new(kind: CallKind, caller: Address, target: Address, data: Bytes, gas: u64) -> Message {
        Message {
            kind,
            caller,
            target,
            code_address: target,
            value: U256::ZERO,
            data,
            is_static: kind == CallKind::StaticCall,
            gas_limit: gas,
            reservoir: 0,
        }
    }

    /// The wei that moves from the caller to the target.
    pub fn transferred(&self) -> U256 {
        match self.kind {
            CallKind::DelegateCall => U256::ZERO,
            _ => self.value,
        }
    }

    pub(crate) fn of_call(inputs: &CallInputs, data: Bytes) -> Message {
        Message {
            kind: match inputs.scheme {
                CallScheme::Call => CallKind::Call,
                CallScheme::CallCode => CallKind::CallCode,
                CallScheme::DelegateCall => CallKind::DelegateCall,
                CallScheme::StaticCall => CallKind::StaticCall,
            },
            caller: inputs.caller,
            target: inputs.target_address,
            code_address: inputs.bytecode_address,
            value: inputs.call_value(),
            data,
            is_static: inputs.is_static,
            gas_limit: inputs.gas_limit,
            reservoir: inputs.reservoir,
        }
    }

    /// The address from `CREATE2` depends on the creator and the salt alone, and not on the code,
    /// so that two builds get the same address.
    pub(crate) fn of_creation(inputs: &CreateInputs, nonce: u64) -> Message {
        let creator = inputs.caller();
        let (kind, target) = match inputs.scheme() {
            CreateScheme::Create2 { salt } => {
                let target = creator.create2(B256::from(salt), B256::ZERO);
                (CallKind::Create2, target)
            }
            _ => (CallKind::Create, creator.create(nonce)),
        };
        let code = inputs.init_code().clone();
        Message {
            value: inputs.value(),
            reservoir: inputs.reservoir(),
            ..Message::new(kind, creator, target, code, inputs.gas_limit())
        }
    }

    pub(crate) fn creation_input(&self) -> FrameInput {
        FrameInput::Create(Box::new(CreateInputs::new(
            self.caller,
            CreateScheme::Custom {
                address: self.target,
            },
            self.value,
            self.data.clone(),
            self.gas_limit,
            self.reservoir,
        )))
    }

    pub(crate) fn call_input(&self, code_hash: B256, code: Bytecode) -> FrameInput {
        let (scheme, value) = match self.kind {
            CallKind::DelegateCall => (CallScheme::DelegateCall, CallValue::Apparent(self.value)),
            CallKind::CallCode => (CallScheme::CallCode, CallValue::Transfer(self.value)),
            CallKind::StaticCall => (CallScheme::StaticCall, CallValue::Transfer(self.value)),
            _ => (CallScheme::Call, CallValue::Transfer(self.value)),
        };
        FrameInput::Call(Box::new(CallInputs {
            input: CallInput::Bytes(self.data.clone()),
            return_memory_offset: 0..0,
            gas_limit: self.gas_limit,
            reservoir: self.reservoir,
            bytecode_address: self.code_address,
            known_bytecode: (code_hash, code),
            target_address: self.target,
            caller: self.caller,
            value,
            scheme,
            is_static: self.is_static,
            charged_new_account_state_gas: false,
        }))
    }
}

/// The result of a [`Message`].
#[derive(Clone, Debug)]
pub struct Reply {
    /// How the frame has ended.
    pub status: Status,
    /// The return data or the revert data. After a successful creation, it is the new code.
    pub output: Bytes,
    /// The address of the new contract, after a successful creation.
    pub created: Option<Address>,
    /// The frame's gas at its end. A reply that no code has produced costs nothing.
    pub(crate) gas: Option<Gas>,
}

impl Reply {
    /// A reply that uses no gas, unless its status is an exceptional halt.
    pub fn new(status: Status, output: impl Into<Bytes>) -> Reply {
        Reply {
            status,
            output: output.into(),
            created: None,
            gas: None,
        }
    }

    /// The gas that the code has spent.
    pub fn gas_used(&self) -> u64 {
        self.gas.map_or(0, |gas| gas.limit() - gas.remaining())
    }

    pub(crate) fn of_result(result: InterpreterResult, address: Option<Address>) -> Reply {
        use InstructionResult::*;
        let status = match result.result {
            Revert => Status::Revert,
            OutOfGas | MemoryOOG | MemoryLimitOOG | InvalidOperandOOG | PrecompileOOG
            | ReentrancySentryOOG => Status::OutOfGas,
            // These refuse to start a frame, and give its gas back.
            other if other.is_revert() => Status::Revert,
            other if other.is_ok() => Status::Success,
            _ => Status::Invalid,
        };
        Reply {
            status,
            output: result.output,
            created: address.filter(|_| status == Status::Success),
            gas: Some(result.gas),
        }
    }

    /// `unspent` is the gas of the message that this answers.
    pub(crate) fn into_result(self, unspent: Gas) -> InterpreterResult {
        let result = match self.status {
            Status::Success => InstructionResult::Return,
            Status::Revert => InstructionResult::Revert,
            Status::OutOfGas => InstructionResult::OutOfGas,
            Status::Invalid => InstructionResult::InvalidFEOpcode,
        };
        // A hook may have run another message, whose gas is not the caller's.
        let gas = self.gas.filter(|gas| gas.limit() == unspent.limit());
        InterpreterResult::new(result, self.output, gas.unwrap_or(unspent))
    }
}
