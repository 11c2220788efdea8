//! EVM versions and solc releases.

use std::fmt;

/// The largest `n` for which `DUPn` and `SWAPn` are opcodes of their own.
pub const SHORT_STACK_REACH: usize = 16;
/// The largest `n` that `DUPN` and `SWAPN` can take as an immediate operand (EIP-8024).
pub(crate) const LONG_STACK_REACH: usize = 235;

/// A hard fork of Ethereum. The variants are ordered from the oldest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum EvmVersion {
    /// The oldest version that can be selected.
    Homestead,
    /// Raised the cost of state access, and capped the gas that a call forwards.
    TangerineWhistle,
    /// Limited the size of code.
    SpuriousDragon,
    /// Added `REVERT`, `STATICCALL` and return data.
    Byzantium,
    /// Added the shifts, `CREATE2` and `EXTCODEHASH`.
    Constantinople,
    /// Has the same instructions as Constantinople.
    Petersburg,
    /// Added `CHAINID` and `SELFBALANCE`.
    Istanbul,
    /// Made the first access to an account or slot cost more than later ones.
    Berlin,
    /// Added `BASEFEE`.
    London,
    /// Replaced `DIFFICULTY` with `PREVRANDAO`.
    Paris,
    /// Added `PUSH0`.
    Shanghai,
    /// Added transient storage, `MCOPY` and the blob instructions.
    Cancun,
    /// Has the same instructions as Cancun.
    Prague,
    /// Added `CLZ`.
    Osaka,
    /// Adds `SLOTNUM`, `DUPN` and `SWAPN`, and raises the limit on the size of code.
    Amsterdam,
    /// Features that are not scheduled for any fork. It adds nothing to the version before it.
    Future,
}

impl EvmVersion {
    /// Every version with its name in `evmVersion`, oldest first.
    pub const NAMES: [(EvmVersion, &str); 16] = [
        (EvmVersion::Homestead, "homestead"),
        (EvmVersion::TangerineWhistle, "tangerineWhistle"),
        (EvmVersion::SpuriousDragon, "spuriousDragon"),
        (EvmVersion::Byzantium, "byzantium"),
        (EvmVersion::Constantinople, "constantinople"),
        (EvmVersion::Petersburg, "petersburg"),
        (EvmVersion::Istanbul, "istanbul"),
        (EvmVersion::Berlin, "berlin"),
        (EvmVersion::London, "london"),
        (EvmVersion::Paris, "paris"),
        (EvmVersion::Shanghai, "shanghai"),
        (EvmVersion::Cancun, "cancun"),
        (EvmVersion::Prague, "prague"),
        (EvmVersion::Osaka, "osaka"),
        (EvmVersion::Amsterdam, "amsterdam"),
        (EvmVersion::Future, "@future"),
    ];

    /// The version that has this name in `evmVersion`.
    pub fn from_name(name: &str) -> Option<EvmVersion> {
        let (version, _) = Self::NAMES.iter().find(|(_, known)| *known == name)?;
        Some(*version)
    }

    /// The name of the version in `evmVersion`.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }

    /// Whether zero can be pushed with a single byte.
    pub fn has_push0(self) -> bool {
        self >= EvmVersion::Shanghai
    }

    /// The largest `n` for which an instruction does what `DUPn` or `SWAPn` would (EIP-8024).
    pub fn stack_reach(self) -> usize {
        if self >= EvmVersion::Amsterdam {
            LONG_STACK_REACH
        } else {
            SHORT_STACK_REACH
        }
    }

    /// The most bytes of runtime code that the chain accepts (EIP-170, EIP-7954).
    pub fn code_size_limit(self) -> usize {
        if self >= EvmVersion::Amsterdam {
            65_536
        } else {
            24_576
        }
    }
}

/// The solc release `0.8.N` that ferrosol stands in for. The field is `N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Release(pub u8);

impl Release {
    /// The newest release that ferrosol can stand in for.
    pub const LATEST: Release = Release(39);

    /// Reads `0.8.N`, if ferrosol can stand in for it.
    pub fn parse(text: &str) -> Option<Release> {
        let release = Release(text.strip_prefix("0.8.")?.parse().ok()?);
        (release <= Release::LATEST).then_some(release)
    }

    /// The version that the release compiles for if the settings name none.
    pub fn default_evm_version(self) -> EvmVersion {
        match self.0 {
            0..=4 => EvmVersion::Istanbul,
            5..=6 => EvmVersion::Berlin,
            7..=17 => EvmVersion::London,
            18..=19 => EvmVersion::Paris,
            20..=24 => EvmVersion::Shanghai,
            25..=29 => EvmVersion::Cancun,
            30 => EvmVersion::Prague,
            _ => EvmVersion::Osaka,
        }
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "0.8.{}", self.0)
    }
}
