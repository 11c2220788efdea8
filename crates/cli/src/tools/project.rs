//! What a tool works on: files and folders of a Foundry or Hardhat project, or a request in Standard JSON.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, bail, ensure};
use ferrosol::{Artifact, Input, Loader, Output, OutputSelection, Selection, Style};

use crate::files::Files;
use crate::request::Request;

#[derive(Debug, clap::Args)]
pub(crate) struct ProjectArguments {
    #[command(flatten)]
    request: Request,
    /// Only the contracts with these names, with commas between
    #[arg(long, value_name = "NAMES", value_delimiter = ',', num_args = 1)]
    contract: Vec<String>,
    /// Leave the optimizer off. For source files it is otherwise on
    #[arg(long, conflicts_with = "optimize", help_heading = "Code")]
    no_optimize: bool,
}

pub(crate) struct Project {
    /// It holds the imported files too.
    pub input: Input,
    /// The file and the name of each contract that is asked for.
    pub contracts: Vec<(String, String)>,
}

/// Keeps what it loads.
struct Recorder(Files, Mutex<BTreeMap<String, String>>);

impl Loader for Recorder {
    fn load(&self, name: &str) -> Result<String, String> {
        self.0.load(name).inspect(|text| {
            _ = self.1.lock().expect("nothing panics with the lock").insert(name.to_owned(), text.clone())
        })
    }
}

impl ProjectArguments {
    pub(crate) fn load(&self) -> Result<Project> {
        let (mut request, options) = (self.request.clone(), crate::options(&self.request)?);
        let base = request.base_path.clone().unwrap_or_else(|| ".".into());
        request.include_path.extend(Some(base.join("node_modules")).filter(|folder| folder.is_dir()));
        let mut files = Files::new(&request)?;
        let mut input = if request.standard_json || request.inputs.iter().any(|name| name.ends_with(".json")) {
            let mut json: serde_json::Value =
                serde_json::from_slice(&request.json()?).context("the request is not JSON")?;
            // Foundry's and Hardhat's build-info files hold the request under this key.
            let json = json.get_mut("input").map(serde_json::Value::take).unwrap_or(json);
            let mut input = Input { options, ..serde_json::from_value(json).context("the request is not valid")? };
            input.settings.target = request.target.unwrap_or(input.settings.target);
            if let Some(profile) = &request.profile {
                input.settings.optimizer.profile = Some(crate::files::read_json(profile)?);
            }
            input
        } else {
            let mut inputs = remappings(&base);
            request.inputs.iter().try_for_each(|input| add_sources(input.as_ref(), true, &mut inputs))?;
            (request.inputs, request.optimize) = (inputs, !self.no_optimize);
            request.to_input(options, &mut files)?
        };
        ensure!(input.language == ferrosol::Language::Solidity, "the tools work on Solidity contracts");
        input.options.leak_memory = false;
        input.settings.output_selection = OutputSelection::everywhere([Artifact::Abi]);
        let recorder = Recorder(files, Mutex::default());
        let output = checked(ferrosol::compile(&input, &recorder))?;
        let is_asked = |file: &String, name: &String| match &self.contract[..] {
            [] => input.sources.contains_key(file),
            names => names.contains(name),
        };
        let all = output
            .contracts
            .iter()
            .flat_map(|(file, in_file)| in_file.keys().map(move |name| (file.clone(), name.clone())));
        let contracts: Vec<_> = all.filter(|(file, name)| is_asked(file, name)).collect();
        if let Some(missing) = self.contract.iter().find(|&name| !contracts.iter().any(|found| found.1 == *name)) {
            bail!("there is no contract `{missing}`");
        }
        ensure!(!contracts.is_empty(), "these sources have no contract");
        let mut loaded = recorder.1.into_inner()?;
        for source in input.sources.values_mut().filter(|source| source.content.is_none()) {
            *source = source.urls.iter().find_map(|url| loaded.remove(url)).unwrap_or_default().into();
        }
        input.sources.extend(loaded.into_iter().map(|(name, text)| (name, text.into())));
        Ok(Project { input, contracts })
    }
}

impl Project {
    /// Compiles the contracts that are asked for, with these outputs.
    pub(crate) fn compile(&self, artifacts: impl IntoIterator<Item = Artifact>) -> Result<Output> {
        let (mut input, selection) = (self.input.clone(), Selection::from_iter(artifacts));
        input.settings.output_selection = OutputSelection::default();
        for (file, name) in self.contracts.iter().cloned() {
            input.settings.output_selection.0.entry(file).or_default().insert(name, selection);
        }
        checked(ferrosol::compile(&input, &ferrosol::NoFiles))
    }

    /// Compiles every contract, as libraries and whatever else a contract needs to run are among them.
    pub(crate) fn compile_all(&self, artifacts: impl IntoIterator<Item = Artifact>) -> Result<serde_json::Value> {
        ensure!(
            self.input.settings.target == ferrosol::Machine::Evm,
            "this tool runs code for the EVM; leave out the target"
        );
        let mut input = self.input.clone();
        input.settings.output_selection = OutputSelection::everywhere(artifacts);
        Ok(serde_json::from_str(&checked(ferrosol::compile(&input, &ferrosol::NoFiles))?.to_json())?)
    }

    /// An output of each contract that has it.
    pub(crate) fn each<T: serde::de::DeserializeOwned>(
        &self,
        output: &Output,
        artifact: Artifact,
    ) -> Vec<(&(String, String), T)> {
        let of = |contract: &(String, String)| output.contracts.get(&contract.0)?.get(&contract.1)?.parse(artifact);
        self.contracts.iter().filter_map(|contract| Some((contract, of(contract)?))).collect()
    }
}

fn checked(output: Output) -> Result<Output> {
    let style = Style { color: false, error_codes: false, by_severity: true };
    let errors: String =
        output.errors.iter().filter(|it| it.is_error()).map(|it| it.display(style).to_string()).collect();
    // The warnings without a code are ferrosol's own, such as that of a stale profile.
    static WARNED: std::sync::Once = std::sync::Once::new();
    let own: String = output
        .errors
        .iter()
        .filter(|it| !it.is_error() && it.code.is_none() && it.location.is_some())
        .map(|it| it.display(style).to_string())
        .collect();
    if !own.is_empty() {
        WARNED.call_once(|| eprint!("{own}"));
    }
    ensure!(errors.is_empty(), "the sources do not compile\n{}", errors.trim_end());
    Ok(output)
}

/// One for each folder in `lib`, as Foundry has it, and then those of `remappings.txt`, which win.
fn remappings(base: &Path) -> Vec<String> {
    let listed = fs::read_to_string(base.join("remappings.txt")).unwrap_or_default();
    let of_library = |folder: PathBuf| {
        let (name, inner) = (folder.file_name()?.to_str()?, if folder.join("src").is_dir() { "src/" } else { "" });
        Some(format!("{name}/=lib/{name}/{inner}"))
    };
    let libraries = entries(&base.join("lib")).unwrap_or_default().into_iter().filter_map(of_library);
    libraries.chain(listed.lines().map(str::trim).filter(|line| line.contains('=')).map(str::to_owned)).collect()
}

/// A folder stands for the Solidity files within it.
fn add_sources(path: &Path, is_named: bool, inputs: &mut Vec<String>) -> Result<()> {
    if path.is_dir() && (is_named || !path.is_symlink()) {
        let inner = entries(path).with_context(|| format!("cannot read `{}`", path.display()))?;
        return inner.iter().try_for_each(|path| add_sources(path, false, inputs));
    }
    inputs.extend((is_named || path.extension().is_some_and(|it| it == "sol")).then(|| path.display().to_string()));
    Ok(())
}

fn entries(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
