//! `settings` of Standard JSON.

use std::collections::BTreeMap;
use std::fmt;

use ferrosol_artifacts::metadata::BytecodeHash;
use ferrosol_target::{EvmVersion, Release};
use ferrosol_wasm::Host;
use serde::de::{Error as _, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize};

use super::json::null_as_default;
use super::{Optimizer, OutputSelection, Remapping};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(
    default,
    deny_unknown_fields,
    rename_all = "camelCase",
    expecting = "an object of settings"
)]
pub struct Settings {
    #[serde(deserialize_with = "null_as_default")]
    pub debug: DebugSettings,
    /// By default, that of [`Options::release`](super::Options::release).
    #[serde(deserialize_with = "evm_version")]
    pub evm_version: Option<EvmVersion>,
    pub experimental: bool,
    /// Addresses by file and then by library.
    pub libraries: BTreeMap<String, BTreeMap<String, Address>>,
    /// ferrosol's own: the release of LLVM that a Wasm target must be built with, as its metadata records it.
    pub llvm_version: Option<String>,
    #[serde(deserialize_with = "null_as_default")]
    pub metadata: MetadataSettings,
    #[serde(deserialize_with = "null_as_default")]
    pub model_checker: ModelChecker,
    #[serde(deserialize_with = "null_as_default")]
    pub optimizer: Optimizer,
    #[serde(deserialize_with = "null_as_default")]
    pub output_selection: OutputSelection,
    pub remappings: Vec<Remapping>,
    pub stop_after: Option<StopAfter>,
    /// ferrosol's own.
    pub target: Machine,
    /// Chooses the semantics of solc's IR pipeline over those of its legacy one.
    #[serde(rename = "viaIR")]
    pub via_ir: Option<bool>,
    /// Implies `via_ir`, and changes nothing else.
    #[serde(rename = "viaSSACFG")]
    pub via_ssa_cfg: bool,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(
    default,
    deny_unknown_fields,
    rename_all = "camelCase",
    expecting = "an object of debug settings"
)]
pub struct DebugSettings {
    pub revert_strings: RevertStrings,
    /// What the comments in assembly text hold; by default, all there is.
    pub debug_info: Option<Vec<DebugInfo>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum RevertStrings {
    #[default]
    Default,
    Strip,
    Debug,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DebugInfo {
    Location,
    Snippet,
    AstId,
    Ethdebug,
    #[serde(rename = "*", alias = "all")]
    All,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(
    default,
    deny_unknown_fields,
    rename_all = "camelCase",
    expecting = "an object of metadata settings"
)]
pub struct MetadataSettings {
    #[serde(rename = "appendCBOR")]
    pub append_cbor: bool,
    /// By default, IPFS.
    pub bytecode_hash: Option<BytecodeHash>,
    pub use_literal_content: bool,
}

impl Default for MetadataSettings {
    fn default() -> MetadataSettings {
        MetadataSettings {
            append_cbor: true,
            bytecode_hash: None,
            use_literal_content: false,
        }
    }
}

/// Settings of solc's SMT checker. They are accepted as long as they leave it off.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(expecting = "an object of model checker settings")]
pub struct ModelChecker {
    pub engine: Option<String>,
    /// Without an engine these have no effect in solc either.
    #[serde(flatten)]
    pub others: BTreeMap<String, IgnoredAny>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum StopAfter {
    Parsing,
}

/// What runs the code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Machine {
    #[default]
    Evm,
    Ewasm,
    Stylus,
}

impl Machine {
    pub(crate) fn host(self) -> Option<Host> {
        match self {
            Machine::Evm => None,
            Machine::Ewasm => Some(Host::Ewasm),
            Machine::Stylus => Some(Host::Stylus),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Address(pub [u8; 20]);

impl Serialize for Address {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl TryFrom<String> for Address {
    type Error = String;

    fn try_from(text: String) -> Result<Address, String> {
        let bytes = const_hex::decode_to_array(&text)
            .ok()
            .filter(|_| text.starts_with("0x"));
        bytes
            .map(Address)
            .ok_or_else(|| format!("the library address `{text}` is not `0x` and 40 hex digits"))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&const_hex::encode_prefixed(self.0))
    }
}

fn evm_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<EvmVersion>, D::Error> {
    Settings::evm_version_named(&String::deserialize(deserializer)?)
        .map(Some)
        .map_err(D::Error::custom)
}

impl DebugSettings {
    pub(crate) fn includes(&self, part: DebugInfo) -> bool {
        self.debug_info
            .as_ref()
            .is_none_or(|parts| parts.contains(&part) || parts.contains(&DebugInfo::All))
    }
}

impl Settings {
    /// Reads a value of `evmVersion`; the error lists the choices.
    pub fn evm_version_named(name: &str) -> Result<EvmVersion, String> {
        EvmVersion::from_name(name).ok_or_else(|| {
            format!(
                "unknown EVM version `{name}`, expected one of {}",
                EvmVersion::NAMES.map(|entry| entry.1).join(", ")
            )
        })
    }

    pub fn evm_version(&self, release: Release) -> EvmVersion {
        self.evm_version.unwrap_or(release.default_evm_version())
    }

    pub fn via_ir(&self) -> bool {
        self.via_ir.unwrap_or(self.via_ssa_cfg)
    }

    /// Addresses by `file:Name`, or by the name alone where the file is empty.
    pub fn library_addresses(&self) -> BTreeMap<String, Address> {
        let in_file = |(file, libraries): (&String, &BTreeMap<String, Address>)| {
            let qualified = |name: &String| {
                if file.is_empty() {
                    name.clone()
                } else {
                    format!("{file}:{name}")
                }
            };
            libraries
                .iter()
                .map(|(name, &address)| (qualified(name), address))
                .collect::<Vec<_>>()
        };
        self.libraries.iter().flat_map(in_file).collect()
    }

    /// Of the library `file:Name`. A name without a file matches only a Yul `linkersymbol` that has none.
    pub(crate) fn library_address(&self, qualified: &str) -> Option<Address> {
        let (file, name) = qualified.rsplit_once(':').unwrap_or(("", qualified));
        self.libraries.get(file)?.get(name).copied()
    }
}
