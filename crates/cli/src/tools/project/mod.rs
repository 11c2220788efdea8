//! The input of a tool: files and folders of a Foundry or Hardhat project, or a request in
//! Standard JSON.
//!
//! Loading compiles the project once and keeps every imported file. A tool can then compile it
//! again with other settings, without reading from the file system.

mod layout;

use std::collections::BTreeMap;
use std::fmt;
use std::io::Write;
use std::sync::{Mutex, Once};

use anyhow::{Context, Result, anyhow, ensure};
use ferrosol::{
    Artifact, Artifacts, EvmVersion, Input, Language, Loader, Machine, NoFiles, Options, Output,
    OutputSelection, Selection, Style,
};
use ferrosol_project::{Project, Solc};
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::loader::FileLoader;
use crate::request::{PositionalArguments, RequestArguments};
use crate::terminal;

/// The arguments that all tools have.
#[derive(Debug, clap::Args)]
pub(crate) struct ProjectArguments {
    #[command(flatten)]
    pub request: RequestArguments,
    /// Only the contracts with these names, separated by commas
    #[arg(long, value_name = "NAMES", value_delimiter = ',', num_args = 1)]
    contract: Vec<String>,
    /// Turn the optimizer off. For source files it is on by default
    #[arg(long, conflicts_with_all = ["optimize", "optimize_yul"], help_heading = "Code")]
    no_optimize: bool,
}

/// All that a tool works on.
#[allow(dead_code, reason = "the tools are moving to it")]
pub(crate) struct Workload {
    /// The Foundry or Hardhat project that the units are from.
    pub project: Option<Project>,
    /// One unit for each group of release and settings. There is at least one, and each has a
    /// selected contract.
    pub units: Vec<CompilationUnit>,
}

#[allow(dead_code, reason = "the tools are moving to it")]
impl Workload {
    /// Prints where the settings come from, what they are, and which sources are left out.
    pub(crate) fn print_settings(&self, _: &mut dyn Write) -> Result<()> {
        Ok(())
    }

    /// Finds the solc that the project would compile a unit with.
    pub(crate) fn solc(&self, _: &CompilationUnit) -> Result<Solc> {
        Ok(Solc::at(&which::which("solc")?))
    }
}

/// Sources that compile without errors, and the contracts that a tool works on.
pub(crate) struct CompilationUnit {
    /// The settings and the text of all sources, including the imported ones.
    pub input: Input,
    /// The contracts that `--contract` names, or by default all those in the named files.
    pub contracts: Vec<ContractPath>,
}

/// Identifies a contract. It is displayed as `File.sol:Name`.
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

impl ProjectArguments {
    /// Reads and checks the sources, in one unit for each group of release and settings.
    #[allow(dead_code, reason = "the tools are moving to it")]
    pub(crate) fn workload(&self) -> Result<Workload> {
        Ok(Workload {
            project: None,
            units: vec![self.load()?],
        })
    }

    /// Reads and checks the sources.
    pub(crate) fn load(&self) -> Result<CompilationUnit> {
        let (project, _) = self.load_and_compile([])?;
        Ok(project)
    }

    /// Like [`Self::load`], but also produces outputs for the selected contracts, which saves
    /// checking the sources a second time.
    pub(crate) fn load_and_compile(
        &self,
        artifacts: impl IntoIterator<Item = Artifact>,
    ) -> Result<(CompilationUnit, Output)> {
        let mut request = self.request.clone();
        request.solc_settings.optimize = !self.no_optimize;
        let options = request.options()?;
        let packages = request.paths.base().join("node_modules");
        if packages.is_dir() {
            request.paths.include_path.push(packages);
        }

        let mut loader = FileLoader::new(&request.paths)?;
        let mut input = if request.is_json() {
            input_from_json(&request, options)?
        } else {
            input_from_files(&request, options, &mut loader)?
        };
        ensure!(
            input.language == Language::Solidity,
            "the tools work on Solidity contracts"
        );
        input.settings.output_selection =
            self.output_selection(&input, Selection::from_iter(artifacts));

        let recorder = RecordingLoader {
            inner: loader,
            loaded: Mutex::default(),
        };
        let output = compile_checked(&input, &recorder)?;
        // A tool may compile many more times, so later compilations must free their memory.
        input.options.leak_memory = false;
        // The default selection depends on the named files, so it comes before imports are added.
        let contracts = self.select_contracts(&input, &output)?;
        recorder.add_sources_to(&mut input)?;
        Ok((CompilationUnit { input, contracts }, output))
    }

    /// Asks for `wanted` of the selected contracts. It also asks for the ABI of every contract, so
    /// that the output lists them all.
    fn output_selection(&self, input: &Input, wanted: Selection) -> OutputSelection {
        let mut selection = OutputSelection::everywhere([Artifact::Abi]);
        let mut add = |file: &str, name: &str| {
            let in_file = selection.0.entry(file.to_owned()).or_default();
            let selected = in_file.entry(name.to_owned()).or_default();
            *selected = *selected | wanted;
        };
        if self.contract.is_empty() {
            for file in input.sources.keys() {
                add(file, "*");
            }
        }
        for name in &self.contract {
            add("*", name);
        }
        selection
    }

    fn select_contracts(&self, input: &Input, output: &Output) -> Result<Vec<ContractPath>> {
        let mut contracts = Vec::new();
        for (file, in_file) in &output.contracts {
            for name in in_file.keys() {
                let is_selected = if self.contract.is_empty() {
                    input.sources.contains_key(file)
                } else {
                    self.contract.contains(name)
                };
                if is_selected {
                    contracts.push(ContractPath {
                        file: file.clone(),
                        name: name.clone(),
                    });
                }
            }
        }
        for name in &self.contract {
            let exists = contracts.iter().any(|contract| contract.name == *name);
            ensure!(exists, "there is no contract `{name}`");
        }
        ensure!(!contracts.is_empty(), "these sources have no contract");
        Ok(contracts)
    }
}

impl CompilationUnit {
    /// The EVM version that the project is compiled for.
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

/// Reads a request in Standard JSON, either alone or as the `input` of a build-info file.
fn input_from_json(request: &RequestArguments, options: Options) -> Result<Input> {
    #[derive(serde::Deserialize)]
    struct BuildInfo<'j> {
        #[serde(borrow)]
        input: &'j RawValue,
    }

    let bytes = request.read_json()?;
    let text = ferrosol::decode_text(&bytes).context("cannot read the request")?;
    let json = match serde_json::from_str::<BuildInfo>(&text) {
        Ok(build_info) => build_info.input.get(),
        Err(_) => &text,
    };
    let mut input = Input::from_json(json.as_bytes()).map_err(|error| anyhow!(error.text))?;
    input.options = options;
    request.own_settings.apply(&mut input.settings)?;
    Ok(input)
}

/// Reads the named files and folders. Remappings on the command line override the project's.
fn input_from_files(
    request: &RequestArguments,
    options: Options,
    loader: &mut FileLoader,
) -> Result<Input> {
    let named = request.positional()?;
    let mut remappings = layout::find_remappings(request.paths.base())?;
    remappings.extend(named.remappings);
    let files = layout::expand_folders(&named.files)?;
    ensure!(
        named.files.is_empty() || !files.is_empty(),
        "these folders have no `.sol` file"
    );
    request.to_input(PositionalArguments { files, remappings }, options, loader)
}

/// Compiles, and turns the compiler's errors into one error.
///
/// Of the warnings, only those that have a location and no solc code are printed. They are
/// ferrosol's own, such as the one about a stale profile. A tool compiles the same sources many
/// times, so only the first compilation that has such warnings prints them.
fn compile_checked(input: &Input, loader: &impl Loader) -> Result<Output> {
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
struct RecordingLoader {
    inner: FileLoader,
    /// The text of each file, by the name that it was requested under.
    loaded: Mutex<BTreeMap<String, String>>,
}

impl Loader for RecordingLoader {
    fn load(&self, name: &str) -> Result<String, String> {
        let text = self.inner.load(name)?;
        let mut loaded = self.loaded.lock().expect("nothing panics with the lock");
        loaded.insert(name.to_owned(), text.clone());
        Ok(text)
    }
}

impl RecordingLoader {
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
