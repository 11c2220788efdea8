//! Sources that are compiled together, with one release and one set of settings.
//!
//! Loading compiles them once and keeps every imported file. A tool can then compile them again
//! with other settings, without reading from the file system.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::{Mutex, Once};

use anyhow::{Result, ensure};
use ferrosol::{
    Artifact, Artifacts, EvmVersion, Input, Language, Loader, Machine, NoFiles, Output,
    OutputSelection, Selection, Style,
};
use serde::de::DeserializeOwned;

use crate::terminal;

/// Stands for every file or every contract in [`Picks`], as it does in Standard JSON.
pub(super) const ANY: &str = "*";

/// The contracts to select: their names by the name of their file. They need not exist.
pub(super) type Picks = BTreeMap<String, BTreeSet<String>>;

/// Sources that compile without errors, and the contracts that a tool works on.
pub(crate) struct CompilationUnit {
    /// The settings and the text of all sources, including the imported ones.
    pub input: Input,
    /// The selected contracts, in the order of their names.
    pub contracts: Vec<ContractPath>,
    /// The outputs of the first compilation: each ABI, and those of [`super::Needs::outputs`].
    pub output: Output,
    /// In a project, the index of the build tool's job that the unit is from.
    pub job: Option<usize>,
}

/// Identifies a contract. It is displayed as `File.sol:Name`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ContractPath {
    /// The source unit name of the file that defines it.
    pub file: String,
    /// The name that it has in that file.
    pub name: String,
}

impl ContractPath {
    /// Finds this contract's part of an output.
    pub(crate) fn artifacts_in<'o>(&self, output: &'o Output) -> Option<&'o Artifacts> {
        output.contracts.get(&self.file)?.get(&self.name)
    }
}

impl fmt::Display for ContractPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.name)
    }
}

impl CompilationUnit {
    /// Checks the sources, and produces `outputs` for the picked contracts.
    pub(super) fn load(
        mut input: Input,
        loader: &dyn Loader,
        picks: &Picks,
        outputs: Selection,
    ) -> Result<CompilationUnit> {
        ensure!(
            input.language == Language::Solidity,
            "the tools work on Solidity contracts"
        );
        // With the ABI of every contract, the output lists them all.
        let mut selection = OutputSelection::everywhere([Artifact::Abi]);
        for (file, names) in picks {
            let in_file = selection.0.entry(file.clone()).or_default();
            for name in names {
                let selected = in_file.entry(name.clone()).or_default();
                *selected = *selected | outputs;
            }
        }
        input.settings.output_selection = selection;

        let recorder = RecordingLoader {
            inner: loader,
            loaded: Mutex::default(),
        };
        let output = compile_checked(&input, &recorder)?;
        recorder.add_sources_to(&mut input)?;
        // A tool may compile many more times, so later compilations must free their memory.
        input.options.leak_memory = false;
        Ok(CompilationUnit {
            input,
            contracts: picked_contracts(&output, picks),
            output,
            job: None,
        })
    }

    /// The EVM version that the unit is compiled for.
    pub(crate) fn evm_version(&self) -> EvmVersion {
        self.input.settings.evm_version(self.input.options.release)
    }

    /// Compiles the selected contracts.
    pub(crate) fn compile(&self, artifacts: impl IntoIterator<Item = Artifact>) -> Result<Output> {
        let wanted = Selection::from_iter(artifacts);
        let mut selection = OutputSelection::default();
        for contract in &self.contracts {
            let in_file = selection.0.entry(contract.file.clone()).or_default();
            in_file.insert(contract.name.clone(), wanted);
        }
        self.compile_selection(selection)
    }

    /// Compiles every contract for the embedded EVM, and returns the output as Standard JSON. To
    /// run, a selected contract may need others, such as its libraries.
    pub(crate) fn compile_all(
        &self,
        artifacts: impl IntoIterator<Item = Artifact>,
    ) -> Result<serde_json::Value> {
        ensure!(
            self.input.settings.target == Machine::Evm,
            "this tool runs code for the EVM; leave out the target"
        );
        let output = self.compile_selection(OutputSelection::everywhere(artifacts))?;
        Ok(serde_json::from_str(&output.to_json())?)
    }

    fn compile_selection(&self, selection: OutputSelection) -> Result<Output> {
        let mut input = self.input.clone();
        input.settings.output_selection = selection;
        compile_checked(&input, &NoFiles)
    }

    /// Parses one output of each selected contract. Contracts without that output are left out.
    pub(crate) fn parse_each<T: DeserializeOwned>(
        &self,
        output: &Output,
        artifact: Artifact,
    ) -> Vec<(&ContractPath, T)> {
        let parse = |contract: &ContractPath| contract.artifacts_in(output)?.parse(artifact);
        self.contracts
            .iter()
            .filter_map(|contract| Some((contract, parse(contract)?)))
            .collect()
    }
}

fn picked_contracts(output: &Output, picks: &Picks) -> Vec<ContractPath> {
    let mut contracts = Vec::new();
    for (file, in_file) in &output.contracts {
        let picked = [picks.get(file), picks.get(ANY)].into_iter().flatten();
        let names: Vec<&String> = picked.flatten().collect();
        for name in in_file.keys() {
            if names.iter().any(|&picked| picked == name || picked == ANY) {
                contracts.push(ContractPath {
                    file: file.clone(),
                    name: name.clone(),
                });
            }
        }
    }
    contracts
}

/// Compiles, and turns the compiler's errors into one error.
///
/// Of the warnings, only those that have a location and no solc code are printed. They are
/// ferrosol's own, such as the one about a stale profile. A tool compiles the same sources many
/// times, so only the first compilation that has such warnings prints them.
pub(crate) fn compile_checked(input: &Input, loader: &impl Loader) -> Result<Output> {
    static WARNED: Once = Once::new();

    let output = ferrosol::compile(input, loader);
    let style = Style {
        color: false,
        error_codes: false,
        by_severity: true,
    };
    let mut errors = String::new();
    let mut own_warnings = String::new();
    for diagnostic in &output.errors {
        if diagnostic.is_error() {
            errors += &diagnostic.display(style).to_string();
        } else if diagnostic.code.is_none() && diagnostic.location.is_some() {
            own_warnings += &diagnostic.display(style).to_string();
        }
    }
    if !own_warnings.is_empty() {
        WARNED.call_once(|| terminal::print_note(&own_warnings));
    }
    ensure!(
        errors.is_empty(),
        "the build has failed\n{}",
        errors.trim_end()
    );
    Ok(output)
}

/// A loader that keeps a copy of each file that it loads.
struct RecordingLoader<'l> {
    inner: &'l dyn Loader,
    /// The text of each file, by the name that it was requested under.
    loaded: Mutex<BTreeMap<String, String>>,
}

impl Loader for RecordingLoader<'_> {
    fn load(&self, name: &str) -> Result<String, String> {
        let text = self.inner.load(name)?;
        let mut loaded = self.loaded.lock().expect("nothing panics with the lock");
        loaded.insert(name.to_owned(), text.clone());
        Ok(text)
    }
}

impl RecordingLoader<'_> {
    /// Puts the loaded text into `input`, both for sources given by URL and for imports.
    fn add_sources_to(self, input: &mut Input) -> Result<()> {
        let mut loaded = self.loaded.into_inner()?;
        for source in input.sources.values_mut() {
            if source.content.is_none() {
                let text = source.urls.iter().find_map(|url| loaded.remove(url));
                *source = text.unwrap_or_default().into();
            }
        }
        for (name, text) in loaded {
            input.sources.insert(name, text.into());
        }
        Ok(())
    }
}
