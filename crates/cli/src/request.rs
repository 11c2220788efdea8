//! The flags that say what to compile and how, and the input that they stand for.

use std::io::{self, Read};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use ferrosol::{
    Address, BytecodeHash, EvmVersion, Input, Language, Machine, MetadataSettings, OptimizerDetails, Options, Pipeline,
    Remapping, RevertStrings, Settings, StopAfter, YulDetails,
};

use crate::files::Files;

#[derive(Clone, Debug, clap::Args)]
pub(crate) struct Request {
    /// Source files, `-` for standard input, and remappings such as `prefix=target`
    pub inputs: Vec<String>,
    /// Read a Standard JSON request from standard input or a file, and answer in JSON
    #[arg(long)]
    pub standard_json: bool,
    /// Compile a Yul object
    #[arg(long, visible_alias = "yul", alias = "assemble")]
    pub strict_assembly: bool,
    /// Compile the text form of ferrosol's IR
    #[arg(long, conflicts_with = "strict_assembly")]
    pub ssa: bool,

    /// The folder in which imports are looked up
    #[arg(long, value_name = "PATH", help_heading = "Files")]
    pub base_path: Option<PathBuf>,
    /// A further folder in which imports are looked up
    #[arg(long, value_name = "PATH", help_heading = "Files")]
    pub include_path: Vec<PathBuf>,
    /// Further folders that imports may be read from, with commas between
    #[arg(long, value_name = "PATHS", value_delimiter = ',', help_heading = "Files")]
    pub allow_paths: Vec<String>,
    /// Read no imported file
    #[arg(long, help_heading = "Files")]
    pub no_import_callback: bool,

    /// Optimize the code
    #[arg(long, help_heading = "Code")]
    pub optimize: bool,
    /// How often the deployed code is expected to be called
    #[arg(long, value_name = "N", default_value_t = 200, help_heading = "Code")]
    optimize_runs: u64,
    /// Follow the semantics of solc's IR pipeline
    #[arg(long, help_heading = "Code")]
    via_ir: bool,
    /// The EVM version to compile for
    #[arg(long, value_name = "NAME", value_parser = Settings::evm_version_named, help_heading = "Code")]
    evm_version: Option<EvmVersion>,
    /// `evm`, `ewasm` or `stylus`
    #[arg(long, value_name = "NAME", value_parser = named::<Machine>, help_heading = "Code")]
    pub target: Option<Machine>,
    /// LLVM's passes for a Wasm target: `size`, `speed`, `Oz` or `O3` [default: by the number of runs]
    #[arg(long, value_name = "NAME", value_parser = named::<Pipeline>, help_heading = "Code")]
    llvm_pipeline: Option<Pipeline>,
    /// Allow experimental EVM versions
    #[arg(long, help_heading = "Code")]
    experimental: bool,
    /// The optional passes that run, with commas between [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', num_args = 1, help_heading = "Code")]
    passes: Option<Vec<String>>,
    /// A profile, as `ferrosol profile` writes it
    #[arg(long, value_name = "FILE", help_heading = "Code")]
    pub profile: Option<PathBuf>,
    /// solc's Yul steps, of which the inliner and the specializer have counterparts here
    #[arg(long, value_name = "STEPS", help_heading = "Code")]
    yul_optimizations: Option<String>,
    /// `default`, `strip` or `debug`
    #[arg(long, value_name = "MODE", value_parser = named::<RevertStrings>, help_heading = "Code")]
    revert_strings: Option<RevertStrings>,
    /// `ipfs`, `bzzr1` or `none`
    #[arg(long, value_name = "KIND", value_parser = named::<BytecodeHash>, help_heading = "Code")]
    metadata_hash: Option<BytecodeHash>,
    /// Put the text of the sources into the metadata
    #[arg(long, help_heading = "Code")]
    metadata_literal: bool,
    /// End the code without metadata
    #[arg(long, help_heading = "Code")]
    no_cbor_metadata: bool,
    /// With `parsing`, do nothing further
    #[arg(long, value_name = "STAGE", value_parser = named::<StopAfter>, help_heading = "Code")]
    stop_after: Option<StopAfter>,
    /// Check the IR after every pass, and the stack code against the IR
    #[arg(long, help_heading = "Code")]
    pub verify: bool,
    /// Addresses of libraries as `File.sol:Name=0x...`, with commas or spaces between, or a file of them
    #[arg(long, value_name = "LIST", help_heading = "Code")]
    libraries: Vec<String>,

    /// The number of threads [default: one for each core]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// A folder that keeps the code of contracts from one build to the next
    #[arg(long, value_name = "FOLDER", env = "FERROSOL_CACHE")]
    pub cache_dir: Option<std::ffi::OsString>,
    /// Print the time of each phase and pass, and the serial share, to standard error
    #[arg(long)]
    pub timings: bool,
}

impl Request {
    /// The text of a request in Standard JSON.
    pub(crate) fn json(&self) -> Result<Vec<u8>> {
        match self.inputs.first().filter(|name| *name != "-") {
            Some(path) => std::fs::read(path).with_context(|| format!("cannot read `{path}`")),
            None => {
                let mut text = Vec::new();
                io::stdin().read_to_end(&mut text).context("cannot read standard input")?;
                Ok(text)
            }
        }
    }

    /// Each library as its file, its name and its address.
    pub(crate) fn libraries(&self) -> Result<Vec<(String, String, Address)>> {
        let read = |given: &String| {
            if given.contains('=') {
                Ok(given.clone())
            } else {
                std::fs::read_to_string(given).with_context(|| format!("cannot read the libraries in `{given}`"))
            }
        };
        let text = self.libraries.iter().map(read).collect::<Result<Vec<_>>>()?.join(" ");
        let parse = |library: &str| {
            let (name, address) = library
                .rsplit_once('=')
                .with_context(|| format!("`{library}` is not of the form `File.sol:Name=0x...`"))?;
            let (file, name) = name.rsplit_once(':').unwrap_or(("", name));
            Ok((
                file.to_owned(),
                name.to_owned(),
                Address::try_from(address.to_owned()).map_err(|reason| anyhow!(reason))?,
            ))
        };
        text.split(|c: char| c == ',' || c.is_whitespace()).filter(|library| !library.is_empty()).map(parse).collect()
    }

    pub(crate) fn language(&self) -> Language {
        match self {
            Request { strict_assembly: true, .. } => Language::Yul,
            Request { ssa: true, .. } => Language::Ssa,
            _ => Language::Solidity,
        }
    }

    pub(crate) fn to_input(&self, options: Options, files: &mut Files) -> Result<Input> {
        let mut input = Input { language: self.language(), options, ..Input::default() };
        let settings = &mut input.settings;
        for argument in &self.inputs {
            if argument.contains('=') {
                let remapping = settings
                    .remappings
                    .push_mut(Remapping::try_from(argument.clone()).map_err(|reason| anyhow!(reason))?);
                files.allow(remapping.target.as_ref());
            } else {
                let (name, text) = files.read_given(argument)?;
                input.sources.insert(name, text.into());
            }
        }
        ensure!(!input.sources.is_empty(), "name a source file, or `-` for standard input");
        for (file, name, address) in self.libraries()? {
            settings.libraries.entry(file).or_default().insert(name, address);
        }
        (settings.target, settings.optimizer.llvm) = (self.target.unwrap_or_default(), self.llvm_pipeline);
        settings.optimizer.passes = self.passes.clone();
        settings.optimizer.profile = self.profile.as_deref().map(crate::files::read_json).transpose()?;
        settings.optimizer.details = self.yul_optimizations.clone().map(|steps| OptimizerDetails {
            yul_details: Some(YulDetails { optimizer_steps: Some(steps), stack_allocation: None }),
            ..OptimizerDetails::default()
        });
        settings.metadata = MetadataSettings {
            append_cbor: !self.no_cbor_metadata,
            bytecode_hash: self.metadata_hash,
            use_literal_content: self.metadata_literal,
        };
        (settings.debug.revert_strings, settings.stop_after) =
            (self.revert_strings.unwrap_or_default(), self.stop_after);
        (settings.optimizer.enabled, settings.optimizer.runs) = (self.optimize, self.optimize_runs);
        (settings.via_ir, settings.evm_version, settings.experimental) =
            (Some(self.via_ir), self.evm_version, self.experimental);
        Ok(input)
    }
}

/// Reads a value by its name in Standard JSON.
fn named<T: serde::de::DeserializeOwned>(name: &str) -> Result<T, serde_json::Error> {
    serde_json::from_value(name.into())
}
