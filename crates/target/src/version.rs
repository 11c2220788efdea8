//! EVM versions and solc releases.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum EvmVersion {
    Homestead,
    TangerineWhistle,
    SpuriousDragon,
    Byzantium,
    Constantinople,
    Petersburg,
    Istanbul,
    Berlin,
    London,
    Paris,
    Shanghai,
    Cancun,
    Prague,
    Osaka,
    Amsterdam,
    /// What no upgrade has been scheduled for. Today it adds nothing to the version before it.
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

    pub fn from_name(name: &str) -> Option<EvmVersion> {
        Self::NAMES
            .iter()
            .find(|entry| entry.1 == name)
            .map(|entry| entry.0)
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }

    pub fn has(self, opcode: crate::Opcode) -> bool {
        self >= opcode.since()
    }

    pub fn has_push0(self) -> bool {
        self >= EvmVersion::Shanghai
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

/// The solc release `0.8.N` that ferrosol stands in for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Release(pub u8);

impl Release {
    pub const LATEST: Release = Release(39);

    /// Reads `0.8.N`, if ferrosol can stand in for it.
    pub fn parse(text: &str) -> Option<Release> {
        let release = Release(text.strip_prefix("0.8.")?.parse().ok()?);
        (release <= Release::LATEST).then_some(release)
    }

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
