//! What the instructions cost on each fork.

use ferrosol_ir::{EvmVersion, Opcode};

/// What a formula counts.
#[derive(Clone, Copy, Debug)]
pub enum GasSchedule<'t> {
    Gas,
    /// A price for each instruction in order, in place of its fixed gas, and one for each word that is copied or hashed.
    Other {
        instructions: &'t [f64],
        per_word: f64,
    },
}

pub(crate) const NEW_ACCOUNT: f64 = 25_000.0;
pub(crate) const VALUE_TRANSFER: f64 = 9000.0;

/// The gas that does not depend on operands. For a slot or an account it is that of a warm one, and a store is of the
/// dearest kind.
pub(crate) fn fixed(opcode: Opcode, version: EvmVersion) -> f64 {
    use EvmVersion::{Berlin, Istanbul, TangerineWhistle};
    use Opcode::*;
    let by_fork = |prices: [u32; 4]| {
        prices[[TangerineWhistle, Istanbul, Berlin].partition_point(|&it| it <= version)]
    };
    f64::from(match opcode {
        Exp => 10,
        Keccak256 => 30,
        CallDataCopy | CodeCopy | ReturnDataCopy | MCopy => 3,
        SLoad => by_fork([50, 200, 800, 100]),
        SStore => 20_000,
        Balance | ExtCodeHash => by_fork([20, 400, 700, 100]),
        ExtCodeSize | ExtCodeCopy => by_fork([20, 700, 700, 100]),
        Call | CallCode | DelegateCall | StaticCall => by_fork([40, 700, 700, 100]),
        SelfDestruct => by_fork([0, 30_000, 30_000, 30_000]),
        _ => opcode.gas(),
    })
}

/// What the first access to a slot or an account adds.
pub(crate) fn when_cold(opcode: Opcode, version: EvmVersion) -> f64 {
    match opcode {
        _ if version < EvmVersion::Berlin => 0.0,
        Opcode::SLoad => 2000.0,
        Opcode::SStore => 2100.0,
        Opcode::SelfDestruct => 2600.0,
        _ => 2500.0,
    }
}

/// For each word of the last range of memory that the opcode touches.
pub(crate) fn per_word(opcode: Opcode, version: EvmVersion) -> f64 {
    use Opcode::*;
    let initcode = if version >= EvmVersion::Shanghai {
        2.0
    } else {
        0.0
    };
    match opcode {
        Keccak256 => 6.0,
        CallDataCopy | CodeCopy | ExtCodeCopy | ReturnDataCopy | MCopy => 3.0,
        Create => initcode,
        Create2 => initcode + 6.0,
        _ => 0.0,
    }
}

/// What a call adds if its target delegates to another account (EIP-7702), whose code is then loaded too.
pub(crate) fn delegation(is_delegate_warm: bool, version: EvmVersion) -> f64 {
    match (version >= EvmVersion::Prague, is_delegate_warm) {
        (false, _) => 0.0,
        (true, true) => 100.0,
        (true, false) => 2600.0,
    }
}

pub(crate) fn per_exponent_byte(version: EvmVersion) -> f64 {
    if version >= EvmVersion::SpuriousDragon {
        50.0
    } else {
        10.0
    }
}

/// The gas of the precompiles that Solidity calls itself: in all, and for each word of input.
pub(crate) fn precompile(address: i128) -> Option<(f64, f64)> {
    [(3000.0, 0.0), (60.0, 12.0), (600.0, 120.0), (15.0, 3.0)]
        .get(usize::try_from(address - 1).ok()?)
        .copied()
}
