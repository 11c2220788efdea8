//! The flags, which have solc's names, and the request that they stand for.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use clap::Parser;
use ferrosol::{
    Address, Artifact, CodePart, EvmVersion, Input, Language, Options, OutputSelection, Remapping, Settings,
};

use crate::files::Files;

/// A Solidity and Yul compiler.
#[derive(Debug, Parser)]
#[command(name = "ferrosol", arg_required_else_help = true, disable_version_flag = true)]
pub(crate) struct Arguments {
    /// Source files, `-` for standard input, and remappings such as `prefix=target`
    pub inputs: Vec<String>,
    /// Print the solc release that ferrosol stands in for, and its own version
    #[arg(long)]
    pub version: bool,
    /// Read a Standard JSON request from standard input or a file, and answer in JSON
    #[arg(long)]
    pub standard_json: bool,
    /// Compile a Yul object
    #[arg(long)]
    strict_assembly: bool,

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
    optimize: bool,
    /// How often the deployed code is expected to be called
    #[arg(long, value_name = "N", default_value_t = 200, help_heading = "Code")]
    optimize_runs: u64,
    /// Follow the semantics of solc's IR pipeline
    #[arg(long, help_heading = "Code")]
    via_ir: bool,
    /// The EVM version to compile for
    #[arg(long, value_name = "NAME", value_parser = Settings::evm_version_named, help_heading = "Code")]
    evm_version: Option<EvmVersion>,
    /// Allow experimental EVM versions
    #[arg(long, help_heading = "Code")]
    experimental: bool,
    /// Addresses of libraries, as `File.sol:Name=0x...` with commas between
    #[arg(long, value_name = "LIST", value_delimiter = ',', help_heading = "Code")]
    libraries: Vec<String>,

    /// The creation code in hex
    #[arg(long, help_heading = "Outputs")]
    bin: bool,
    /// The runtime code in hex
    #[arg(long, help_heading = "Outputs")]
    bin_runtime: bool,
    /// The ABI
    #[arg(long, help_heading = "Outputs")]
    abi: bool,
    /// The selector of each function
    #[arg(long, help_heading = "Outputs")]
    hashes: bool,
    /// The metadata
    #[arg(long, help_heading = "Outputs")]
    metadata: bool,
    /// The layout of storage
    #[arg(long, help_heading = "Outputs")]
    storage_layout: bool,
    /// The instructions, with labels
    #[arg(long, help_heading = "Outputs")]
    asm: bool,
    /// The optimized SSA form
    #[arg(long, help_heading = "Outputs")]
    emit_ssa: bool,

    /// The number of threads [default: one for each core]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Print the time of each phase and pass to standard error
    #[arg(long)]
    pub timings: bool,
    /// Show solc's code beside each diagnostic
    #[arg(long)]
    pub error_codes: bool,
    /// Never colour diagnostics
    #[arg(long)]
    pub no_color: bool,
}

impl Arguments {
    /// The outputs that are asked for, each with its heading.
    pub(crate) fn outputs(&self) -> Vec<(Artifact, &'static str)> {
        let flags = [
            (self.emit_ssa, Artifact::Ssa, "SSA:"),
            (self.asm, Artifact::Assembly, "EVM assembly:"),
            (self.bin, Artifact::Creation(CodePart::Object), "Binary:"),
            (self.bin_runtime, Artifact::Runtime(CodePart::Object), "Binary of the runtime part:"),
            (self.hashes, Artifact::MethodIdentifiers, "Function signatures:"),
            (self.metadata, Artifact::Metadata, "Metadata:"),
            (self.abi, Artifact::Abi, "Contract JSON ABI"),
            (self.storage_layout, Artifact::StorageLayout, "Contract Storage Layout:"),
        ];
        flags.into_iter().filter(|flag| flag.0).map(|(_, artifact, heading)| (artifact, heading)).collect()
    }

    pub(crate) fn to_input(&self, options: Options, files: &mut Files) -> Result<Input> {
        let mut input = Input {
            language: if self.strict_assembly { Language::Yul } else { Language::Solidity },
            options,
            ..Input::default()
        };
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
        for library in &self.libraries {
            let (name, address) = library
                .rsplit_once('=')
                .with_context(|| format!("`{library}` is not of the form `File.sol:Name=0x...`"))?;
            let (file, name) = name.rsplit_once(':').unwrap_or(("", name));
            let address = Address::try_from(address.to_owned()).map_err(|reason| anyhow!(reason))?;
            settings.libraries.entry(file.to_owned()).or_default().insert(name.to_owned(), address);
        }
        (settings.optimizer.enabled, settings.optimizer.runs) = (self.optimize, self.optimize_runs);
        (settings.via_ir, settings.evm_version, settings.experimental) =
            (Some(self.via_ir), self.evm_version, self.experimental);
        settings.output_selection = OutputSelection::everywhere(self.outputs().into_iter().map(|output| output.0));
        Ok(input)
    }
}
