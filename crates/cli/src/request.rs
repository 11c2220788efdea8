//! The flags that say what to compile and how, and their translation to an [`Input`].

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use ferrosol::{Input, Language, Options, Remapping};

use crate::loader::{FileLoader, PathArguments};
use crate::settings::{OwnSettings, SolcSettings};
use crate::{environment, files};

/// The arguments that a plain compilation and the tools have in common.
#[derive(Clone, Debug, clap::Args)]
pub(crate) struct RequestArguments {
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

    /// Check the IR after every pass, the stack code against the IR, and the bytes against that
    #[arg(long)]
    pub verify: bool,
    /// The number of threads [default: one for each core]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// A folder that caches the code of contracts between builds
    #[arg(long, value_name = "FOLDER", env = "FERROSOL_CACHE")]
    pub cache_dir: Option<std::ffi::OsString>,
    /// Print the time of each phase and pass, and the serial share, to standard error
    #[arg(long)]
    pub timings: bool,

    #[command(flatten)]
    pub paths: PathArguments,
    #[command(flatten)]
    pub solc_settings: SolcSettings,
    #[command(flatten)]
    pub own_settings: OwnSettings,
    #[command(flatten)]
    _end_of_headings: EndOfHeadings,
}

/// clap applies a help heading to all later flags. This empty group resets it, so that a tool's
/// own flags appear under the default heading.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = None::<&str>, about = None, long_about = None)]
struct EndOfHeadings {}

/// The arguments that are not flags.
#[derive(Default)]
pub(crate) struct PositionalArguments {
    /// The paths as they were typed, including `-`.
    pub files: Vec<PathBuf>,
    /// The remappings, in the order in which they were given.
    pub remappings: Vec<Remapping>,
}

impl RequestArguments {
    /// A pool with the threads that `--jobs` allows.
    pub(crate) fn thread_pool(&self) -> Result<rayon::ThreadPool> {
        let threads = self.jobs.map_or(0, usize::from);
        Ok(rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()?)
    }

    /// Sorts the positional arguments. One with `=` is a remapping, unless a file has that name.
    pub(crate) fn positional(&self) -> Result<PositionalArguments> {
        let mut positional = PositionalArguments::default();
        for argument in &self.inputs {
            if argument.contains('=') && !Path::new(argument).exists() {
                let remapping =
                    Remapping::try_from(argument.clone()).map_err(|reason| anyhow!(reason))?;
                positional.remappings.push(remapping);
            } else {
                positional.files.push(argument.into());
            }
        }
        Ok(positional)
    }

    /// Reads a request in Standard JSON from the one named file, or from standard input.
    pub(crate) fn read_json(&self) -> Result<Vec<u8>> {
        match &self.json_files()?[..] {
            [path] => files::read(path),
            _ => bail!(
                "a request in JSON is the only input; name one file, or none for standard input"
            ),
        }
    }

    /// The named files of JSON, or else standard input.
    pub(crate) fn json_files(&self) -> Result<Vec<PathBuf>> {
        let positional = self.positional()?;
        ensure!(
            positional.remappings.is_empty(),
            "a request in JSON has its remappings in `settings.remappings`"
        );
        if positional.files.is_empty() {
            return Ok(vec![files::STANDARD_INPUT.into()]);
        }
        Ok(positional.files)
    }

    /// Whether a tool's input is a request in Standard JSON rather than source files.
    pub(crate) fn is_json(&self) -> bool {
        self.standard_json || self.inputs.iter().any(|name| name.ends_with(".json"))
    }

    /// The language of the named files.
    pub(crate) fn language(&self) -> Language {
        if self.strict_assembly {
            Language::Yul
        } else if self.ssa {
            Language::Ssa
        } else {
            Language::Solidity
        }
    }

    /// Collects the options that Standard JSON has no key for, from flags and the environment.
    pub(crate) fn options(&self) -> Result<Options> {
        let release = environment::release()?;
        let stack_reach = match environment::variable("FERROSOL_TEST_STACK_REACH") {
            Some(text) => Some(
                text.parse()
                    .context("FERROSOL_TEST_STACK_REACH is not a number")?,
            ),
            None => None,
        };
        // An empty folder name turns the cache off.
        let cache = self.cache_dir.clone().filter(|folder| !folder.is_empty());
        Ok(Options {
            release,
            jobs: self.jobs,
            cache: cache.map(Into::into),
            verify: self.verify || environment::variable("FERROSOL_TEST_VERIFY").is_some(),
            timings: self.timings,
            leak_memory: true,
            stack_reach,
            assume_exposed: environment::variable("FERROSOL_TEST_ASSUME_EXPOSED").is_some(),
            ..Options::default()
        })
    }

    /// Reads the named files and builds the compiler's input, with no outputs selected yet. The
    /// loader gains access to the folders of those files and to the targets of the remappings.
    pub(crate) fn to_input(
        &self,
        positional: PositionalArguments,
        options: Options,
        loader: &mut FileLoader,
    ) -> Result<Input> {
        let language = self.language();
        ensure!(
            language == Language::Solidity || positional.remappings.is_empty(),
            "only Solidity has imports to remap"
        );
        let mut settings = self.solc_settings.to_settings(language)?;
        self.own_settings.apply(&mut settings)?;
        for remapping in &positional.remappings {
            loader.allow_target(remapping);
        }
        settings.remappings = positional.remappings;

        let paths = self.paths.files_to_read(positional.files)?;
        let sources = loader.read_named(&paths)?;
        Ok(Input {
            language,
            sources,
            settings,
            options,
            ..Input::default()
        })
    }
}
