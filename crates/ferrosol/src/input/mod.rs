//! What to compile and how: solc's Standard JSON input as types. Unknown keys are errors.

mod checks;
mod json;
mod optimizer;
mod options;
mod profile;
mod remapping;
mod selection;
mod settings;
mod text;

use std::collections::BTreeMap;

pub use optimizer::{Effort, Optimizer, OptimizerDetails, YulDetails};
pub use options::{Options, Progress};
pub use profile::{ContractProfile, FileProfile, Profile, ProfileVersion};
pub use remapping::Remapping;
pub(crate) use remapping::resolve_import;
pub use selection::{Artifact, CodePart, OutputSelection, Selection};
use serde::Deserialize;
use serde::de::IgnoredAny;
pub use settings::{
    Address, DebugInfo, DebugSettings, Machine, MetadataSettings, ModelChecker, RevertStrings,
    Settings, StopAfter,
};
pub use text::{EncodingError, decode_source, decode_text};

/// One request to the compiler.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(
    deny_unknown_fields,
    rename_all = "camelCase",
    expecting = "an object with `language` and `sources`"
)]
pub struct Input {
    /// The language of all sources.
    pub language: Language,
    /// The files to compile, by source unit name.
    pub sources: BTreeMap<String, Source>,
    /// What code to generate, and which outputs to return.
    #[serde(default, deserialize_with = "json::null_as_default")]
    pub settings: Settings,
    /// Answers for solc's SMT checker. They are accepted and ignored.
    pub auxiliary_input: Option<IgnoredAny>,
    /// How the compiler runs. Standard JSON has no key for this.
    #[serde(skip)]
    pub options: Options,
}

/// What the sources of a request are written in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub enum Language {
    /// Any number of files with contracts.
    #[default]
    Solidity,
    /// One file with an object or a block, as in solc's strict assembly mode.
    Yul,
    /// One file in the text form of ferrosol's IR.
    Ssa,
}

impl Language {
    /// The name that Standard JSON and ethdebug use.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Language::Solidity => "Solidity",
            Language::Yul => "Yul",
            Language::Ssa => "SSA",
        }
    }
}

impl TryFrom<String> for Language {
    type Error = String;

    fn try_from(name: String) -> Result<Language, String> {
        match name.as_str() {
            "Solidity" => Ok(Language::Solidity),
            "Yul" => Ok(Language::Yul),
            "SSA" => Ok(Language::Ssa),
            "SolidityAST" | "EVMAssembly" => Err(format!(
                "ferrosol does not read solc's experimental `{name}` input; send Solidity or Yul \
                 source"
            )),
            _ => Err(format!(
                "unknown language `{name}`, expected `Solidity`, `Yul` or `SSA`"
            )),
        }
    }
}

/// A source file, given as text or as places for the [`Loader`](crate::Loader) to try in order.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(
    default,
    deny_unknown_fields,
    expecting = "an object with `content` or `urls`"
)]
pub struct Source {
    /// The text. If it is given, `urls` is ignored.
    pub content: Option<String>,
    /// Names to pass to the loader. The first whose text can be used is taken.
    #[serde(deserialize_with = "json::null_as_default")]
    pub urls: Vec<String>,
    /// The hash that the text must have, in hex. An empty string demands nothing.
    pub keccak256: Option<String>,
}

impl<T: Into<String>> From<T> for Source {
    fn from(content: T) -> Source {
        Source {
            content: Some(content.into()),
            ..Source::default()
        }
    }
}
