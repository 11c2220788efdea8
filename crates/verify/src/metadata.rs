//! Turns a contract's metadata back into the request that it was built from.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use ferrosol::{Address, Input, Options, Release, Settings};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::compiler::Compiler;
use crate::rebuild::Candidates;
use crate::source_search::SourceSearch;

/// The parts of a metadata document that decide the code.
#[derive(Deserialize)]
pub struct Metadata {
    compiler: RecordedCompiler,
    settings: RecordedSettings,
    sources: BTreeMap<String, RecordedSource>,
}

#[derive(Deserialize)]
struct RecordedCompiler {
    /// `RELEASE+commit.HASH`. Up to ferrosol 0.2.0, `ferrosol.VERSION` stood in place of the hash.
    version: String,
    /// ferrosol's own version, since 0.3.0.
    ferrosol: Option<String>,
}

/// The settings of Standard JSON, except for two members.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RecordedSettings {
    /// The contract's name, by its file.
    compilation_target: BTreeMap<String, String>,
    /// The addresses by `file:Name`, where a request has a map for each file.
    #[serde(default)]
    libraries: BTreeMap<String, Address>,
    #[serde(flatten)]
    others: Map<String, Value>,
}

#[derive(Deserialize)]
struct RecordedSource {
    keccak256: String,
    content: Option<String>,
}

impl Metadata {
    /// Reads a metadata document, or an artifact that holds the text of one. forge's artifacts have
    /// it as `rawMetadata`. Their `metadata` will not do, because it lacks ferrosol's own keys.
    pub fn from_json(file: &Value) -> Result<Metadata> {
        if let Some(text) = file["rawMetadata"].as_str().or(file["metadata"].as_str()) {
            return Ok(serde_json::from_str(text)?);
        }
        if file.get("compiler").is_none() {
            bail!(
                "it is neither metadata nor an artifact with `rawMetadata`; a build-info file is \
                 given without `--metadata`"
            );
        }
        Ok(Metadata::deserialize(file)?)
    }

    /// The compiler that wrote the metadata.
    pub fn compiler(&self) -> Compiler {
        let RecordedCompiler { version, ferrosol } = &self.compiler;
        let in_place_of_hash = version.split_once("+commit.ferrosol.").map(|(_, own)| own);
        let release = Some(self.release().to_owned());
        match ferrosol.as_deref().or(in_place_of_hash) {
            Some(own) => Compiler::Ferrosol {
                version: own.to_owned(),
                release,
            },
            None => Compiler::Solc { version: release },
        }
    }

    /// The request that builds the contract again. Each source has the hash that is recorded.
    pub fn candidates(&self, options: Options, search: &SourceSearch) -> Result<Candidates> {
        let release = Release::parse(self.release())
            .with_context(|| format!("the metadata has an unknown release {:?}", self.release()))?;
        let mut settings = Settings::deserialize(&self.settings.others)
            .context("cannot use the settings in the metadata")?;
        // Metadata names a kind of hash even without a trailer, which a request must not.
        if !settings.metadata.append_cbor {
            settings.metadata.bytecode_hash = None;
        }
        let mut input = Input {
            settings,
            options: Options { release, ..options },
            ..Input::default()
        };
        for (name, source) in &self.sources {
            let text = search.find(name, &source.keccak256, source.content.as_deref())?;
            input.sources.insert(name.clone(), text.into());
        }
        let contracts = Vec::from_iter(self.settings.compilation_target.clone());
        let mut candidates = Candidates { input, contracts };
        for (library, &address) in &self.settings.libraries {
            candidates.link(library, address);
        }
        Ok(candidates)
    }

    fn release(&self) -> &str {
        let version = &self.compiler.version;
        version
            .split_once('+')
            .map_or(version, |(release, _)| release)
    }
}
