//! What a tool works on: files and folders of a Foundry or Hardhat project, or a request in Standard JSON.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, anyhow, bail, ensure};
use ferrosol::{Artifact, Input, Loader, Output, OutputSelection, Remapping, Selection, Style};
use serde_json::value::RawValue;

use crate::request::{Operands, Request};
use crate::sources::Sources;
use crate::{files, render};

#[derive(Debug, clap::Args)]
pub(crate) struct ProjectArguments {
    #[command(flatten)]
    pub request: Request,
    /// Only the contracts with these names, with commas between
    #[arg(long, value_name = "NAMES", value_delimiter = ',', num_args = 1)]
    contract: Vec<String>,
    /// Leave the optimizer off. For source files it is otherwise on
    #[arg(long, conflicts_with_all = ["optimize", "optimize_yul"], help_heading = "Code")]
    no_optimize: bool,
}

pub(crate) struct Project {
    /// It holds the imported files too.
    pub input: Input,
    /// The file and the name of each contract that is asked for.
    pub contracts: Vec<(String, String)>,
}

/// Keeps what it loads.
struct Recorder(Sources, Mutex<BTreeMap<String, String>>);

impl Loader for Recorder {
    fn load(&self, name: &str) -> Result<String, String> {
        self.0.load(name).inspect(|text| {
            _ = self
                .1
                .lock()
                .expect("nothing panics with the lock")
                .insert(name.to_owned(), text.clone())
        })
    }
}

impl ProjectArguments {
    pub(crate) fn load(&self) -> Result<Project> {
        Ok(self.load_and_compile([])?.0)
    }

    /// Also gives these outputs of the contracts that are asked for, without checking the sources a second time.
    pub(crate) fn load_and_compile(
        &self,
        artifacts: impl IntoIterator<Item = Artifact>,
    ) -> Result<(Project, Output)> {
        let mut request = self.request.clone();
        let options = crate::options(&self.request)?;
        let base = request.paths.base().unwrap_or(Path::new(".")).to_owned();
        let packages = base.join("node_modules");
        if packages.is_dir() {
            request.paths.include_path.push(packages);
        }
        let mut sources = Sources::new(&request.paths)?;
        let mut input = if request.is_json() {
            let mut input = Input {
                options,
                ..parse_request(&request.json()?)?
            };
            request.own_settings.apply(&mut input.settings)?;
            input
        } else {
            let named = request.operands()?;
            let mut operands = Operands {
                files: Vec::new(),
                remappings: remappings(&base)?,
            };
            operands.remappings.extend(named.remappings);
            for path in &named.files {
                add_sources(path, true, &mut operands.files)?;
            }
            ensure!(
                named.files.is_empty() || !operands.files.is_empty(),
                "these folders have no `.sol` file"
            );
            request.solc_settings.optimize = !self.no_optimize;
            request.to_input(operands, options, &mut sources)?
        };
        ensure!(
            input.language == ferrosol::Language::Solidity,
            "the tools work on Solidity contracts"
        );
        input.settings.output_selection = self.selection(&input, Selection::from_iter(artifacts));
        let recorder = Recorder(sources, Mutex::default());
        let output = checked(ferrosol::compile(&input, &recorder))?;
        // A tool may compile many more times.
        input.options.leak_memory = false;
        let is_asked = |file: &String, name: &String| match &self.contract[..] {
            [] => input.sources.contains_key(file),
            names => names.contains(name),
        };
        let all = output.contracts.iter().flat_map(|(file, in_file)| {
            in_file.keys().map(move |name| (file.clone(), name.clone()))
        });
        let contracts: Vec<_> = all.filter(|(file, name)| is_asked(file, name)).collect();
        if let Some(missing) = self
            .contract
            .iter()
            .find(|&name| !contracts.iter().any(|found| found.1 == *name))
        {
            bail!("there is no contract `{missing}`");
        }
        ensure!(!contracts.is_empty(), "these sources have no contract");
        let mut loaded = recorder.1.into_inner()?;
        for source in input
            .sources
            .values_mut()
            .filter(|source| source.content.is_none())
        {
            *source = source
                .urls
                .iter()
                .find_map(|url| loaded.remove(url))
                .unwrap_or_default()
                .into();
        }
        input
            .sources
            .extend(loaded.into_iter().map(|(name, text)| (name, text.into())));
        Ok((Project { input, contracts }, output))
    }

    /// Every contract gets an ABI, so that the answer lists them all.
    fn selection(&self, input: &Input, of_asked: Selection) -> OutputSelection {
        let mut selection = OutputSelection::everywhere([Artifact::Abi]);
        let asked: Vec<(&str, &str)> = match &self.contract[..] {
            [] => input.sources.keys().map(|file| (&**file, "*")).collect(),
            names => names.iter().map(|name| ("*", &**name)).collect(),
        };
        for (file, name) in asked {
            let known = selection
                .0
                .entry(file.to_owned())
                .or_default()
                .entry(name.to_owned())
                .or_default();
            *known = *known | of_asked;
        }
        selection
    }
}

impl Project {
    /// Compiles the contracts that are asked for, with these outputs.
    pub(crate) fn compile(&self, artifacts: impl IntoIterator<Item = Artifact>) -> Result<Output> {
        let mut input = self.input.clone();
        let selection = Selection::from_iter(artifacts);
        input.settings.output_selection = OutputSelection::default();
        for (file, name) in self.contracts.iter().cloned() {
            input
                .settings
                .output_selection
                .0
                .entry(file)
                .or_default()
                .insert(name, selection);
        }
        checked(ferrosol::compile(&input, &ferrosol::NoFiles))
    }

    /// Compiles every contract, as libraries and whatever else a contract needs to run are among them.
    pub(crate) fn compile_all(
        &self,
        artifacts: impl IntoIterator<Item = Artifact>,
    ) -> Result<serde_json::Value> {
        ensure!(
            self.input.settings.target == ferrosol::Machine::Evm,
            "this tool runs code for the EVM; leave out the target"
        );
        let mut input = self.input.clone();
        input.settings.output_selection = OutputSelection::everywhere(artifacts);
        Ok(serde_json::from_str(
            &checked(ferrosol::compile(&input, &ferrosol::NoFiles))?.to_json(),
        )?)
    }

    /// An output of each contract that has it.
    pub(crate) fn each<T: serde::de::DeserializeOwned>(
        &self,
        output: &Output,
        artifact: Artifact,
    ) -> Vec<(&(String, String), T)> {
        let of = |contract: &(String, String)| {
            output
                .contracts
                .get(&contract.0)?
                .get(&contract.1)?
                .parse(artifact)
        };
        self.contracts
            .iter()
            .filter_map(|contract| Some((contract, of(contract)?)))
            .collect()
    }
}

fn checked(output: Output) -> Result<Output> {
    let style = Style {
        color: false,
        error_codes: false,
        by_severity: true,
    };
    let errors: String = output
        .errors
        .iter()
        .filter(|it| it.is_error())
        .map(|it| it.display(style).to_string())
        .collect();
    // The warnings without a code are ferrosol's own, such as that of a stale profile.
    static WARNED: std::sync::Once = std::sync::Once::new();
    let own: String = output
        .errors
        .iter()
        .filter(|it| !it.is_error() && it.code.is_none() && it.location.is_some())
        .map(|it| it.display(style).to_string())
        .collect();
    if !own.is_empty() {
        WARNED.call_once(|| render::note(&own));
    }
    ensure!(
        errors.is_empty(),
        "the build has failed\n{}",
        errors.trim_end()
    );
    Ok(output)
}

/// Reads a request in Standard JSON, alone or as the `input` of a build-info file.
fn parse_request(bytes: &[u8]) -> Result<Input> {
    #[derive(serde::Deserialize)]
    struct BuildInfo<'j> {
        #[serde(borrow)]
        input: &'j RawValue,
    }
    let text = ferrosol::decode_text(bytes).context("cannot read the request")?;
    let request = serde_json::from_str::<BuildInfo>(&text).map_or(&*text, |info| info.input.get());
    Input::from_json(request.as_bytes()).map_err(|error| anyhow!(error.text))
}

/// One for each folder in `lib`, as Foundry has it, and then those of `remappings.txt`, which win.
fn remappings(base: &Path) -> Result<Vec<Remapping>> {
    let mut remappings = Vec::new();
    for folder in entries(&base.join("lib")).unwrap_or_default() {
        let name = folder.file_name().unwrap_or_default().display();
        let inner = if folder.join("src").is_dir() {
            "src/"
        } else {
            ""
        };
        let prefix = format!("{name}/");
        let target = format!("lib/{name}/{inner}");
        remappings.push(Remapping {
            context: String::new(),
            prefix,
            target,
        });
    }
    let list = base.join("remappings.txt");
    if list.exists() {
        for (line, number) in files::read_text(&list)?.lines().map(str::trim).zip(1..) {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let remapping = Remapping::try_from(line.to_owned());
            remappings
                .push(remapping.map_err(|reason| {
                    anyhow!("line {number} of `{}`: {reason}", list.display())
                })?);
        }
    }
    Ok(remappings)
}

/// A folder stands for the Solidity files within it.
fn add_sources(path: &Path, is_named: bool, found: &mut Vec<PathBuf>) -> Result<()> {
    if path.is_dir() && (is_named || !path.is_symlink()) {
        for inner in entries(path).with_context(|| format!("cannot read `{}`", path.display()))? {
            add_sources(&inner, false, found)?;
        }
    } else if is_named || path.extension().is_some_and(|extension| extension == "sol") {
        found.push(path.to_owned());
    }
    Ok(())
}

fn entries(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?
        .map(|entry| Ok(entry?.path()))
        .collect::<std::io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
