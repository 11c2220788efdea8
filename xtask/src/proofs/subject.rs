//! The deployable contracts of a real project, tests and mocks aside.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::report::Report;
use super::saved_solc;
use crate::answers::{ensure_compiled, has_code, members};
use crate::{process, test_bed, workspace};

/// The projects that the tasks use unless others are named.
pub(super) const PROJECTS: &str = "solmate,openzeppelin-5_0,morpho-blue,permit2,safe";

/// Folders whose contracts are not what a project ships.
const OTHER_FOLDERS: [&str; 4] = ["lib", "test", "mocks", "script"];

pub(super) struct Subject {
    pub name: String,
    release: String,
    /// The project's settings, with the sources that the contracts are built from.
    pub request: Value,
    /// Each as `File.sol:Name`.
    pub contracts: Vec<String>,
}

impl Subject {
    pub(super) fn load(name: &str) -> Result<Subject> {
        let project = test_bed::project(name.to_owned())?;
        let mut subject = Subject {
            name: project.name,
            release: project.release,
            request: project.request,
            contracts: Vec::new(),
        };
        // Without a hash of the sources, the code changes only where a mutation has an effect.
        subject.request["settings"]["metadata"]["bytecodeHash"] = "none".into();

        let mut selection = json!({});
        for (file, _) in members(&subject.request["sources"]) {
            if !file.split('/').any(|part| OTHER_FOLDERS.contains(&part)) {
                selection[file]["*"] = json!(["abi", "metadata", "evm.bytecode.object"]);
            }
        }
        let answer = subject.compile(&subject.request, selection)?;

        let mut used_files = BTreeSet::new();
        for (file, in_file) in members(&answer["contracts"]) {
            for (name, outputs) in members(in_file) {
                if has_code(outputs) && has_entry_points(&outputs["abi"]) {
                    subject.contracts.push(format!("{file}:{name}"));
                    let text = outputs["metadata"].as_str().context("no metadata")?;
                    let metadata: Value = serde_json::from_str(text)?;
                    used_files.extend(members(&metadata["sources"]).map(|(file, _)| file.clone()));
                }
            }
        }
        if let Some(sources) = subject.request["sources"].as_object_mut() {
            sources.retain(|file, _| used_files.contains(file));
        }
        Ok(subject)
    }

    /// Compiles this project's request, or a mutant of it, with ferrosol.
    pub(super) fn compile(&self, request: &Value, selection: Value) -> Result<Value> {
        let mut request = request.clone();
        request["settings"]["outputSelection"] = selection;
        let answer = workspace::ask_ferrosol(&request, &self.release)?;
        ensure_compiled(&answer)?;
        Ok(answer)
    }

    /// The creation code of each contract, as built from `request`.
    pub(super) fn codes(&self, request: &Value) -> Result<BTreeMap<String, Value>> {
        let answer = self.compile(request, json!({ "*": { "*": ["evm.bytecode.object"] } }))?;
        let mut codes = BTreeMap::new();
        for contract in &self.contracts {
            let (file, name) = contract.rsplit_once(':').context("no file is named")?;
            codes.insert(contract.clone(), answer["contracts"][file][name].clone());
        }
        Ok(codes)
    }

    /// Compares all contracts with solc's build. This has to come before any mutant's comparison,
    /// as it saves solc's answer for them.
    pub(super) fn compare_original(&self, flags: &[&str]) -> Result<Report> {
        self.compare(&self.request, &self.contracts, flags)
    }

    /// Compares some contracts, as ferrosol builds them from `request`, with solc's build of the
    /// original sources.
    pub(super) fn compare(
        &self,
        request: &Value,
        contracts: &[String],
        flags: &[&str],
    ) -> Result<Report> {
        let folder = tempfile::tempdir()?;
        let input = folder.path().join("input.json");
        process::write(&input, &request.to_string())?;

        let mut compare = workspace::ferrosol_as(&self.release);
        compare.args(["compare", "--standard-json"]).arg(input);
        compare.args(["--contract", &contracts.join(",")]);
        compare.args(flags);
        let answer = workspace::path(&format!("target/tools/proofs/{}.json", self.name));
        saved_solc::attach(&mut compare, &answer)?;
        Report::of(compare)
    }
}

/// A library with only internal functions has code, but nothing in it can be called.
fn has_entry_points(abi: &Value) -> bool {
    let mut entries = abi.as_array().into_iter().flatten();
    entries.any(|entry| entry["type"] != "event" && entry["type"] != "error")
}
