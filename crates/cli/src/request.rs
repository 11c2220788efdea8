//! The flags that say what to compile and how, and the input that they stand for.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use ferrosol::{Input, Language, Options, Remapping};

use crate::files;
use crate::settings::{OwnSettings, SolcSettings};
use crate::sources::{Paths, Sources};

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

    /// Check the IR after every pass, and the stack code against the IR
    #[arg(long)]
    pub verify: bool,
    /// The number of threads [default: one for each core]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// A folder that keeps the code of contracts from one build to the next
    #[arg(long, value_name = "FOLDER", env = "FERROSOL_CACHE")]
    pub cache_dir: Option<std::ffi::OsString>,
    /// Print the time of each phase and pass, and the serial share, to standard error
    #[arg(long)]
    pub timings: bool,

    #[command(flatten)]
    pub paths: Paths,
    #[command(flatten)]
    pub solc_settings: SolcSettings,
    #[command(flatten)]
    pub own_settings: OwnSettings,
    #[command(flatten)]
    _end_of_headings: EndOfHeadings,
}

/// clap keeps a heading for all flags that follow it. This gives those of a tool the default one again.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = None::<&str>, about = None, long_about = None)]
struct EndOfHeadings {}

/// The arguments that are not flags.
#[derive(Default)]
pub(crate) struct Operands {
    pub files: Vec<PathBuf>,
    pub remappings: Vec<Remapping>,
}

impl Request {
    /// An argument with `=` is a remapping, unless a file has that name.
    pub(crate) fn operands(&self) -> Result<Operands> {
        let mut operands = Operands::default();
        for argument in &self.inputs {
            if argument.contains('=') && !Path::new(argument).exists() {
                operands
                    .remappings
                    .push(Remapping::try_from(argument.clone()).map_err(|reason| anyhow!(reason))?);
            } else {
                operands.files.push(argument.into());
            }
        }
        Ok(operands)
    }

    /// The bytes of a request in Standard JSON.
    pub(crate) fn json(&self) -> Result<Vec<u8>> {
        let operands = self.operands()?;
        ensure!(
            operands.remappings.is_empty(),
            "a request in JSON has its remappings in `settings.remappings`"
        );
        match &operands.files[..] {
            [] => files::read(files::STANDARD_INPUT.as_ref()),
            [path] => files::read(path),
            _ => bail!(
                "a request in JSON is the only input; name one file, or none for standard input"
            ),
        }
    }

    /// Whether a tool is to read a request in place of sources.
    pub(crate) fn is_json(&self) -> bool {
        self.standard_json || self.inputs.iter().any(|name| name.ends_with(".json"))
    }

    pub(crate) fn language(&self) -> Language {
        match self {
            Request {
                strict_assembly: true,
                ..
            } => Language::Yul,
            Request { ssa: true, .. } => Language::Ssa,
            _ => Language::Solidity,
        }
    }

    pub(crate) fn to_input(
        &self,
        operands: Operands,
        options: Options,
        sources: &mut Sources,
    ) -> Result<Input> {
        let language = self.language();
        ensure!(
            language == Language::Solidity || operands.remappings.is_empty(),
            "only Solidity has imports to remap"
        );
        let mut settings = self.solc_settings.to_settings(language)?;
        self.own_settings.apply(&mut settings)?;
        for remapping in &operands.remappings {
            sources.allow_target(remapping);
        }
        settings.remappings = operands.remappings;
        let named = sources.read_named(&self.paths.select(operands.files)?)?;
        Ok(Input {
            language,
            sources: named,
            settings,
            options,
            ..Input::default()
        })
    }
}
