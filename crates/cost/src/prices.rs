//! What the instructions cost on each EVM version.

use ferrosol_ir::{EvmVersion, Opcode};
use ferrosol_target::Instruction;

/// What a formula counts.
#[derive(Clone, Copy, Debug)]
pub enum GasSchedule<'t> {
    /// The gas of the EVM.
    Gas,
    /// The unit of another machine. Storage, calls and the size of memory add nothing to it.
    Other {
        /// The price of each instruction of the code, in order.
        instructions: &'t [f64],
        /// The price of each word in a range of memory that is copied, hashed or passed on.
        per_word: f64,
    },
}

/// What a call adds if it creates the account that it calls.
pub(crate) const NEW_ACCOUNT: f64 = 25_000.0;
/// What a call adds if it sends value.
pub(crate) const VALUE_TRANSFER: f64 = 9000.0;
/// The gas for each byte of a log's data.
pub(crate) const LOG_BYTE: f64 = 8.0;

/// The gas of an instruction that does not depend on its operands.
pub(crate) fn base(instruction: Instruction, version: EvmVersion) -> f64 {
    match instruction {
        Instruction::Op(opcode) => base_of_opcode(opcode, version).into(),
        Instruction::Push { width: 0, .. } => 2.0,
        _ => 3.0,
    }
}

/// An access to a slot or an account is priced as a warm one, and a store as the most expensive
/// kind, which makes a zero slot nonzero.
fn base_of_opcode(opcode: Opcode, version: EvmVersion) -> u32 {
    use Opcode::*;
    let by_version = |original, tangerine_whistle, istanbul, berlin| {
        if version >= EvmVersion::Berlin {
            berlin
        } else if version >= EvmVersion::Istanbul {
            istanbul
        } else if version >= EvmVersion::TangerineWhistle {
            tangerine_whistle
        } else {
            original
        }
    };
    match opcode {
        Exp => 10,
        Keccak256 => 30,
        CallDataCopy | CodeCopy | ReturnDataCopy | MCopy => 3,
        SLoad => by_version(50, 200, 800, 100),
        SStore => 20_000,
        Balance | ExtCodeHash => by_version(20, 400, 700, 100),
        ExtCodeSize | ExtCodeCopy => by_version(20, 700, 700, 100),
        Call | CallCode | DelegateCall | StaticCall => by_version(40, 700, 700, 100),
        // This includes the creation of the beneficiary's account.
        SelfDestruct => by_version(0, 30_000, 30_000, 30_000),
        _ => opcode.gas(),
    }
}

/// Whether the price of an opcode is not final on this version. Amsterdam reprices access to state,
/// which is taken to be every opcode that costs 100 gas or more, apart from transient storage.
pub(crate) fn is_undecided(opcode: Opcode, version: EvmVersion) -> bool {
    version >= EvmVersion::Amsterdam
        && opcode.gas() >= 100
        && !matches!(opcode, Opcode::TLoad | Opcode::TStore)
}

/// What the first access to a slot or an account adds (EIP-2929).
pub(crate) fn cold_surcharge(opcode: Opcode, version: EvmVersion) -> f64 {
    if version < EvmVersion::Berlin {
        return 0.0;
    }
    match opcode {
        Opcode::SLoad => 2000.0,
        Opcode::SStore => 2100.0,
        Opcode::SelfDestruct => 2600.0,
        _ => 2500.0,
    }
}

/// The gas for each word of memory that an opcode hashes, copies or runs as creation code.
pub(crate) fn per_word(opcode: Opcode, version: EvmVersion) -> f64 {
    use Opcode::*;
    const HASH: f64 = 6.0;
    // EIP-3860
    let creation_code = if version >= EvmVersion::Shanghai {
        2.0
    } else {
        0.0
    };
    match opcode {
        Keccak256 => HASH,
        CallDataCopy | CodeCopy | ExtCodeCopy | ReturnDataCopy | MCopy => 3.0,
        Create => creation_code,
        Create2 => creation_code + HASH,
        _ => 0.0,
    }
}

/// The gas for using this many bytes of memory.
pub(crate) fn memory_expansion(bytes: f64) -> f64 {
    let words = (bytes / 32.0).ceil();
    3.0 * words + (words * words / 512.0).floor()
}

/// What a call adds if its target delegates to another account (EIP-7702), whose code is then
/// loaded too.
pub(crate) fn delegation(is_delegate_warm: bool, version: EvmVersion) -> f64 {
    if version < EvmVersion::Prague {
        0.0
    } else if is_delegate_warm {
        100.0
    } else {
        2600.0
    }
}

/// The gas of `EXP` for each byte of its exponent.
pub(crate) fn per_exponent_byte(version: EvmVersion) -> f64 {
    if version >= EvmVersion::SpuriousDragon {
        50.0
    } else {
        10.0
    }
}

/// The gas that a precompiled contract uses.
pub(crate) struct PrecompilePrice {
    pub base: f64,
    /// For each word of its input.
    pub per_word: f64,
}

/// The price of the precompile at an address, if it is one that Solidity calls by itself.
pub(crate) fn precompile(address: i128) -> Option<PrecompilePrice> {
    let (base, per_word) = match address {
        1 => (3000.0, 0.0),  // ecrecover
        2 => (60.0, 12.0),   // SHA-256
        3 => (600.0, 120.0), // RIPEMD-160
        4 => (15.0, 3.0),    // identity
        _ => return None,
    };
    Some(PrecompilePrice { base, per_word })
}
