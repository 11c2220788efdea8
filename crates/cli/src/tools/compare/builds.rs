//! The two builds that are compared, from sources or from files of bytecode.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ferrosol::EvmVersion;
use ferrosol_compare::source_map::SourceRange;
use ferrosol_compare::{Build, Contract, Interface};
use serde_json::Value;

use super::reference::{self, ReferenceArguments, members};
use crate::request::RequestArguments;
use crate::tools::project::{CompilationUnit, ContractPath, Workload};
use crate::{environment, files};

/// Contracts that are built with the same settings, each in two builds.
pub(super) struct Comparison {
    pub evm_version: EvmVersion,
    /// The first build of each is the reference.
    pub contracts: Vec<Contract>,
    /// For each contract, what its two builds are called.
    pub build_names: Vec<[String; 2]>,
    /// What the user should know of the reference.
    pub notes: Vec<String>,
    /// The name and the text of each source, by its id in the source maps.
    sources: BTreeMap<usize, NamedSource>,
}

struct NamedSource {
    name: String,
    text: String,
}

impl Comparison {
    /// Where a range of a source map starts, as `File.sol:line`.
    pub(super) fn locate(&self, range: SourceRange) -> Option<String> {
        let source = self.sources.get(&range.source)?;
        let before = source.text.as_bytes().get(..range.start)?;
        let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
        Some(format!("{}:{line}", source.name))
    }
}

/// The arguments that name two builds in place of sources.
#[derive(Debug, clap::Args)]
pub(super) struct BytecodeArguments {
    /// Instead of sources: two files of creation code in hex
    #[arg(long, value_names = ["FIRST", "SECOND"], num_args = 2, requires = "abi")]
    #[arg(conflicts_with_all = ["inputs", "solc", "no_solc"])]
    bytecode: Vec<PathBuf>,
    /// The ABI of that code
    #[arg(long, value_name = "FILE", requires = "bytecode")]
    abi: Option<PathBuf>,
}

impl BytecodeArguments {
    /// Reads the two builds, if they are named.
    pub(super) fn read(&self, request: &RequestArguments) -> Result<Option<Comparison>> {
        let ([first, second], Some(abi_path)) = (&self.bytecode[..], &self.abi) else {
            return Ok(None);
        };
        let name = abi_path.display().to_string();
        let json: Value = files::read_json(abi_path)?;
        // The file is either the ABI itself or a build tool's artifact that contains it.
        let interface = Interface::from_json(json.get("abi").unwrap_or(&json))
            .with_context(|| format!("`{name}` is not an ABI"))?;
        let contract = Contract {
            builds: vec![read_build(first, &name)?, read_build(second, &name)?],
            name,
            interface,
            is_library: false,
        };

        let default_version = environment::release()?.default_evm_version();
        let given_version = request.solc_settings.evm_version;
        Ok(Some(Comparison {
            evm_version: given_version.unwrap_or(default_version),
            contracts: vec![contract],
            build_names: vec![[first, second].map(|path| path.display().to_string())],
            notes: Vec::new(),
            sources: BTreeMap::new(),
        }))
    }
}

fn read_build(path: &Path, contract_name: &str) -> Result<Build> {
    let hex = files::read_text(path)?;
    let creation = const_hex::decode(hex.trim())
        .with_context(|| format!("`{}` is not linked code in hex", path.display()))?;
    Ok(Build {
        name: contract_name.to_owned(),
        creation,
        ..Build::default()
    })
}

/// Builds a unit's contracts with ferrosol and with the reference. Returns `None` if none of them
/// can be deployed.
pub(super) fn from_sources(
    workload: &Workload,
    unit: &CompilationUnit,
    arguments: &ReferenceArguments,
) -> Result<Option<Comparison>> {
    let (paths, ours) = build_with_dependencies(unit)?;
    if paths.is_empty() {
        return Ok(None);
    }
    let reference = arguments.build(workload, unit, &paths)?;

    let mut contracts = Contract::all_from_outputs(&[&reference.output, &ours])?;
    contracts.retain(|contract| reference.authors.contains_key(&contract.name));
    let mut build_names = Vec::new();
    for contract in &contracts {
        let author = reference.authors[&contract.name].clone();
        build_names.push([author, "ferrosol".to_owned()]);
    }
    Ok(Some(Comparison {
        evm_version: unit.evm_version(),
        contracts,
        build_names,
        notes: reference.notes,
        sources: sources_by_id(unit, &ours),
    }))
}

/// Builds the selected contracts, the libraries that they call and the contracts that they create.
/// All of those end up on the chain, so all are compared. Returns the ones that can be deployed.
fn build_with_dependencies(unit: &CompilationUnit) -> Result<(Vec<ContractPath>, Value)> {
    let mut paths: BTreeSet<ContractPath> = unit.contracts.iter().cloned().collect();
    loop {
        let output = reference::ask_ferrosol(&unit.input, &paths)?;
        let definitions = contract_definitions(&output);
        let mut deployable = Vec::new();
        let mut dependencies = BTreeSet::new();
        for (path, node) in definitions.values() {
            let outputs = &output["contracts"][&path.file][&path.name];
            if !is_deployable(node, outputs) {
                continue;
            }
            deployable.push(path.clone());
            for id in node["contractDependencies"]
                .as_array()
                .into_iter()
                .flatten()
            {
                let created = id.as_u64().and_then(|id| definitions.get(&id));
                dependencies.extend(created.map(|(path, _)| path.clone()));
            }
            for (file, in_file) in members(&outputs["evm"]["bytecode"]["linkReferences"]) {
                for (name, _) in members(in_file) {
                    dependencies.insert(ContractPath {
                        file: file.clone(),
                        name: name.clone(),
                    });
                }
            }
        }
        if dependencies.is_subset(&paths) {
            return Ok((deployable, output));
        }
        paths.extend(dependencies);
    }
}

/// The node of each contract in the syntax trees, by its id.
fn contract_definitions(output: &Value) -> BTreeMap<u64, (ContractPath, &Value)> {
    let mut definitions = BTreeMap::new();
    for (file, source) in members(&output["sources"]) {
        for node in source["ast"]["nodes"].as_array().into_iter().flatten() {
            if node["nodeType"] == "ContractDefinition"
                && let (Some(id), Some(name)) = (node["id"].as_u64(), node["name"].as_str())
            {
                let path = ContractPath {
                    file: file.clone(),
                    name: name.to_owned(),
                };
                definitions.insert(id, (path, node));
            }
        }
    }
    definitions
}

/// A library that has only internal functions has code too, but nothing ever calls it.
fn is_deployable(node: &Value, outputs: &Value) -> bool {
    let code = outputs["evm"]["bytecode"]["object"].as_str();
    let has_functions = members(&outputs["evm"]["methodIdentifiers"]).count() > 0;
    code.is_some_and(|code| !code.is_empty())
        && (has_functions || node["contractKind"] != "library")
}

fn sources_by_id(unit: &CompilationUnit, output: &Value) -> BTreeMap<usize, NamedSource> {
    let mut sources = BTreeMap::new();
    for (name, source) in &unit.input.sources {
        if let Some(id) = output["sources"][name]["id"].as_u64() {
            let named = NamedSource {
                name: name.clone(),
                text: source.content.clone().unwrap_or_default(),
            };
            sources.insert(id as usize, named);
        }
    }
    sources
}
