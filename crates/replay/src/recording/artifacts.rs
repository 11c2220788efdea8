//! Tells which of the contracts under comparison some recorded code is.
//!
//! The recorded code comes from forge's own build, which need not be one of those that are
//! compared. Its artifacts give the code a name, and the name leads to the other builds.

use std::cell::RefCell;
use std::collections::BTreeMap;

use anyhow::Result;
use ferrosol_compare::{Catalogue, Contract};
use serde::Deserialize;
use serde_json::{Map, json};

/// A contract of the build that forge has run.
pub(crate) struct Artifact {
    /// Its full name, as `file:Name`.
    name: String,
    /// Its two pieces of code in hexadecimal, with placeholders for libraries.
    creation: String,
    runtime: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ArtifactFile {
    bytecode: Option<Bytecode>,
    deployed_bytecode: Option<Bytecode>,
    metadata: Option<Metadata>,
}

#[derive(Deserialize)]
struct Bytecode {
    object: String,
}

#[derive(Deserialize)]
struct Metadata {
    settings: Settings,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Settings {
    compilation_target: BTreeMap<String, String>,
}

impl Artifact {
    /// Returns `None` for a file that does not describe a Solidity contract.
    pub(crate) fn parse(json: &str) -> Result<Option<Artifact>> {
        let ArtifactFile {
            bytecode: Some(creation),
            deployed_bytecode: Some(runtime),
            metadata: Some(mut metadata),
        } = serde_json::from_str(json)?
        else {
            return Ok(None);
        };
        let target = metadata.settings.compilation_target.pop_first();
        Ok(target.map(|(file, name)| Artifact {
            name: format!("{file}:{name}"),
            creation: creation.object.trim_start_matches("0x").to_owned(),
            runtime: runtime.object.trim_start_matches("0x").to_owned(),
        }))
    }
}

/// Recorded creation code that belongs to a contract under comparison.
#[derive(Clone, Copy)]
pub(crate) struct KnownCreation {
    /// An index into the contracts.
    pub contract: usize,
    /// Where the code ends, and the constructor's arguments begin.
    pub code_length: usize,
}

/// The artifacts of the contracts under comparison, which can be looked up by their code.
pub(crate) struct KnownCode<'r> {
    contracts: &'r [Contract],
    /// Each artifact with the index of its contract. A contract has several artifacts if forge
    /// builds it with several settings.
    artifacts: Vec<(&'r Artifact, usize)>,
    /// It names each artifact by its position in `artifacts`.
    catalogue: RefCell<Catalogue>,
}

impl<'r> KnownCode<'r> {
    pub(crate) fn new(all_artifacts: &'r [Artifact], contracts: &'r [Contract]) -> Self {
        let mut artifacts = Vec::new();
        let mut entries = Map::new();
        for artifact in all_artifacts {
            let mut names = contracts.iter().map(|contract| &contract.name);
            if let Some(contract) = names.position(|name| *name == artifact.name) {
                let evm = json!({
                    "bytecode": { "object": artifact.creation },
                    "deployedBytecode": { "object": artifact.runtime },
                });
                entries.insert(format!("{:010}", artifacts.len()), json!({ "evm": evm }));
                artifacts.push((artifact, contract));
            }
        }
        let catalogue = Catalogue::new(&json!({ "contracts": { "": entries } }));
        KnownCode {
            contracts,
            artifacts,
            catalogue: RefCell::new(catalogue),
        }
    }

    fn identify(&self, code: &[u8], is_creation: bool) -> Option<(&Artifact, usize)> {
        let identity = self.catalogue.borrow_mut().identify(code)?;
        (identity.is_creation == is_creation).then(|| self.artifacts[identity.contract])
    }

    /// Identifies creation code that is followed by its arguments.
    pub(crate) fn creation(&self, data: &[u8]) -> Option<KnownCreation> {
        let (artifact, contract) = self.identify(data, true)?;
        Some(KnownCreation {
            contract,
            code_length: artifact.creation.len() / 2,
        })
    }

    /// Identifies runtime code as the compiler gave it, and not as a constructor has returned it.
    pub(crate) fn runtime(&self, code: &[u8]) -> Option<usize> {
        let (artifact, contract) = self.identify(code, false)?;
        let layout = &self.contracts[contract].builds[0].runtime_layout;
        let is_whole = code.len() == artifact.runtime.len() / 2;
        let is_blank = layout.immutables.is_empty() || const_hex::encode(code) == artifact.runtime;
        (is_whole && is_blank).then_some(contract)
    }
}
