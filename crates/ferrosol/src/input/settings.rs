//! The section `settings` of Standard JSON.

use std::collections::BTreeMap;
use std::fmt;

use ferrosol_artifacts::metadata::BytecodeHash;
use ferrosol_target::{EvmVersion, Release};
use ferrosol_wasm::Host;
use serde::de::{Error as _, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize};

use super::json::null_as_default;
use super::{Optimizer, OutputSelection, Remapping};

/// What code to generate, and which outputs to return. The fields are solc's unless they say
/// otherwise.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(
    default,
    deny_unknown_fields,
    rename_all = "camelCase",
    expecting = "an object of settings"
)]
pub struct Settings {
    /// Revert strings, and the comments in listings.
    #[serde(deserialize_with = "null_as_default")]
    pub debug: DebugSettings,
    /// The hard fork to generate code for. The default is that of
    /// [`Options::release`](super::Options::release).
    #[serde(deserialize_with = "deserialize_evm_version")]
    pub evm_version: Option<EvmVersion>,
    /// Whether experimental outputs and EVM versions are allowed.
    pub experimental: bool,
    /// The addresses of libraries to link, by file and then by library.
    pub libraries: BTreeMap<String, BTreeMap<String, Address>>,
    /// The release of LLVM that a Wasm target must be built with, as its metadata records it. solc
    /// has no such setting.
    pub llvm_version: Option<String>,
    /// What the metadata holds, and how the code refers to it.
    #[serde(deserialize_with = "null_as_default")]
    pub metadata: MetadataSettings,
    /// The settings of solc's SMT checker, which must leave it off.
    #[serde(deserialize_with = "null_as_default")]
    pub model_checker: ModelChecker,
    /// Whether and for what the code is optimized.
    #[serde(deserialize_with = "null_as_default")]
    pub optimizer: Optimizer,
    /// The outputs to return. It also decides which contracts get code.
    #[serde(deserialize_with = "null_as_default")]
    pub output_selection: OutputSelection,
    /// The rules that rewrite the paths in imports.
    pub remappings: Vec<Remapping>,
    /// Ends the compilation early, with ASTs as its only outputs.
    pub stop_after: Option<StopAfter>,
    /// What is to run the code. solc has no such setting.
    pub target: Machine,
    /// Whether to follow the semantics of solc's IR pipeline, and not those of its legacy one. The
    /// code generator is the same for both.
    #[serde(rename = "viaIR")]
    pub via_ir: Option<bool>,
    /// Implies `via_ir`, and changes nothing else.
    #[serde(rename = "viaSSACFG")]
    pub via_ssa_cfg: bool,
}

/// The section `settings.debug`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(
    default,
    deny_unknown_fields,
    rename_all = "camelCase",
    expecting = "an object of debug settings"
)]
pub struct DebugSettings {
    /// Which reverts carry a reason.
    pub revert_strings: RevertStrings,
    /// What the comments in assembly text hold. By default they hold all there is.
    pub debug_info: Option<Vec<DebugInfo>>,
}

/// Which reverts carry a reason string.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum RevertStrings {
    /// Those for which the source gives one.
    #[default]
    Default,
    /// None: the reasons in the source are left out of the code.
    Strip,
    /// Those of the source, and also those of checks that the compiler generates.
    Debug,
}

/// A kind of comment in listings. Only `Location` changes ferrosol's output, and the others are
/// accepted as solc accepts them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DebugInfo {
    /// The source range of the instructions that follow.
    Location,
    /// The source text at that range. It needs `Location`.
    Snippet,
    /// The AST id of a declaration.
    AstId,
    /// Annotations in ethdebug's format.
    Ethdebug,
    /// Every kind.
    #[serde(rename = "*", alias = "all")]
    All,
}

/// The section `settings.metadata`.
#[derive(Clone, Debug, Deserialize)]
#[serde(
    default,
    deny_unknown_fields,
    rename_all = "camelCase",
    expecting = "an object of metadata settings"
)]
pub struct MetadataSettings {
    /// Whether runtime code ends in a CBOR map with the compiler's version and the metadata's hash.
    #[serde(rename = "appendCBOR")]
    pub append_cbor: bool,
    /// The kind of hash in that map. The default is IPFS.
    pub bytecode_hash: Option<BytecodeHash>,
    /// Whether the metadata holds the text of each source, in place of its URLs.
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
    /// The engine to run. Only `none` is accepted.
    pub engine: Option<String>,
    /// The remaining keys. Without an engine, they have no effect in solc either.
    #[serde(flatten)]
    pub others: BTreeMap<String, IgnoredAny>,
}

/// The last step that a compilation runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum StopAfter {
    /// The given files are parsed. Their imports are not read, and nothing is checked.
    Parsing,
}

/// The target: what runs the generated code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Machine {
    /// The Ethereum Virtual Machine.
    #[default]
    Evm,
    /// Wasm with the Ethereum Environment Interface.
    Ewasm,
    /// Wasm on an Arbitrum chain.
    Stylus,
}

impl Machine {
    /// The Wasm host, or `None` for the EVM.
    pub(crate) fn host(self) -> Option<Host> {
        match self {
            Machine::Evm => None,
            Machine::Ewasm => Some(Host::Ewasm),
            Machine::Stylus => Some(Host::Stylus),
        }
    }
}

/// The address of an account. In JSON it is `0x` and 40 hex digits.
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
        match const_hex::decode_to_array(&text) {
            Ok(bytes) if text.starts_with("0x") => Ok(Address(bytes)),
            _ => Err(format!(
                "the library address `{text}` is not `0x` and 40 hex digits"
            )),
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&const_hex::encode_prefixed(self.0))
    }
}

fn deserialize_evm_version<'de, D>(deserializer: D) -> Result<Option<EvmVersion>, D::Error>
where
    D: Deserializer<'de>,
{
    let name = String::deserialize(deserializer)?;
    let version = Settings::evm_version_named(&name).map_err(D::Error::custom)?;
    Ok(Some(version))
}

impl DebugSettings {
    pub(crate) fn includes(&self, part: DebugInfo) -> bool {
        self.debug_info
            .as_ref()
            .is_none_or(|parts| parts.contains(&part) || parts.contains(&DebugInfo::All))
    }
}

impl Settings {
    /// Reads a value of `evmVersion`. The error lists the valid names.
    pub fn evm_version_named(name: &str) -> Result<EvmVersion, String> {
        EvmVersion::from_name(name).ok_or_else(|| {
            let known = EvmVersion::NAMES.map(|(_, name)| name).join(", ");
            format!("unknown EVM version `{name}`, expected one of {known}")
        })
    }

    /// The EVM version to compile for: the one that is set, or else the default of `release`.
    pub fn evm_version(&self, release: Release) -> EvmVersion {
        self.evm_version.unwrap_or(release.default_evm_version())
    }

    /// Whether the semantics of solc's IR pipeline apply, by either of the settings that choose
    /// them.
    pub fn via_ir(&self) -> bool {
        self.via_ir.unwrap_or(self.via_ssa_cfg)
    }

    /// The address of each library by `file:Name`, as the metadata has it. The file may be empty.
    pub fn library_addresses(&self) -> BTreeMap<String, Address> {
        let mut addresses = BTreeMap::new();
        for (file, libraries) in &self.libraries {
            for (name, &address) in libraries {
                addresses.insert(format!("{file}:{name}"), address);
            }
        }
        addresses
    }

    /// The address of the library `file:Name`. An address that is listed without a file matches
    /// only a Yul `linkersymbol` that has none.
    pub(crate) fn library_address(&self, qualified: &str) -> Option<Address> {
        let listed = |file: &str, name: &str| self.libraries.get(file)?.get(name).copied();
        if !qualified.contains(':') {
            return listed("", qualified);
        }
        // Settings that give the same metadata must give the same code, wherever they split a name.
        let mut colons = qualified.rmatch_indices(':');
        colons.find_map(|(index, _)| listed(&qualified[..index], &qualified[index + 1..]))
    }
}
