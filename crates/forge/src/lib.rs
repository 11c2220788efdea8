//! Runs Foundry's forge with ferrosol in place of solc.
//!
//! forge has no notion of another compiler, which leaves two problems:
//!
//! - A project may need several releases of solc, and forge looks for them only in the folder of
//!   svm, its version manager. [`StandIns`] gives one run of forge a private folder of that kind.
//! - forge's cache does not record who compiled. The modules `lease` and `sequences` keep the
//!   work of two compilers apart.
//!
//! [`run`] puts the two together around a command line of forge.

mod arguments;
mod artifacts;
mod config;
#[cfg(unix)]
mod home;
mod lease;
mod process;
mod sequences;
mod stand_ins;
mod svm;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use anyhow::{Context, Result};
use semver::Version;

use crate::arguments::{Arguments, Needs};
use crate::config::Config;
pub use crate::config::find_root;
use crate::lease::Lease;
pub use crate::process::exit_like;
use crate::sequences::Sequences;
pub use crate::stand_ins::StandIns;
pub use crate::svm::{installed_versions, svm_binary, svm_folder};

/// What a run of forge has come to.
#[derive(Debug)]
pub struct Finished {
    /// How forge ended.
    pub status: ExitStatus,
    /// The releases of solc that forge downloaded, and so compiled with, although they are not
    /// older than 0.8. ferrosol does not know them yet.
    pub unknown_releases: Vec<Version>,
    /// Whether forge was to resume a script, and was kept from runs of another compiler.
    pub withheld_runs: bool,
}

/// Finds forge on `PATH`.
pub fn program() -> Result<PathBuf> {
    which::which("forge")
        .ok()
        .context("forge is not on PATH; install Foundry from https://getfoundry.sh")
}

/// Where ferrosol's cache is under forge, unless `FERROSOL_CACHE` says otherwise.
pub fn default_cache_folder() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("ferrosol"))
}

/// Runs forge with `arguments`, and with the ferrosol binary `compiler` in place of every 0.8
/// release of solc. forge inherits the standard streams, and gets the signals of this process.
pub fn run(compiler: &Path, arguments: &[OsString]) -> Result<Finished> {
    let forge = program()?;
    let mut command = Command::new(&forge);
    let mut arguments = Arguments::new(arguments);
    let needs = arguments.needs();
    if needs == Needs::Nothing {
        return Ok(Finished {
            status: process::run(command.args(arguments.words()))?,
            unknown_releases: Vec::new(),
            withheld_runs: false,
        });
    }

    let config = Config::load(&forge, &arguments)?;
    let stand_ins = StandIns::new(compiler)?;
    use_stand_ins(&stand_ins, &config, &mut command, &mut arguments)?;

    let mut lease = None;
    if needs == Needs::Artifacts {
        let lease = lease.insert(Lease::acquire(&config, compiler)?);
        command.env("FOUNDRY_CACHE_PATH", lease.cache_folder());
        arguments.replace("--cache-path", lease.cache_folder());
    }

    let mut sequences = None;
    let mut withheld_runs = false;
    if let Some(lease) = &lease
        && arguments.runs_script()
    {
        let sequences = sequences.insert(Sequences {
            broadcast_folder: config.root.join(&config.broadcast),
            own_cache_folder: lease.cache_folder().to_owned(),
            plain_cache_folder: lease.plain_cache_folder().to_owned(),
        });
        if arguments.resumes_script() {
            withheld_runs = sequences.disown_others()?;
        }
    }

    let status = process::run(command.args(arguments.words()));
    // Each of these steps protects the user's files, so it is taken even if another has failed.
    let claimed = sequences.as_ref().map_or(Ok(()), Sequences::claim_own);
    let released = lease.map_or(Ok(()), Lease::release);
    let mut unknown_releases = stand_ins.close()?;
    claimed?;
    released?;

    unknown_releases.retain(|version| !svm::is_before_0_8(version));
    Ok(Finished {
        status: status?,
        unknown_releases,
        withheld_runs,
    })
}

/// Makes forge find the stand-ins, wherever the choice of a compiler was made.
fn use_stand_ins(
    stand_ins: &StandIns,
    config: &Config,
    command: &mut Command,
    arguments: &mut Arguments,
) -> Result<()> {
    if std::env::var_os("FERROSOL_CACHE").is_none()
        && let Some(folder) = default_cache_folder()
    {
        command.env("FERROSOL_CACHE", folder);
    }
    let solc = config.solc.as_deref();
    if arguments.value("--use").is_none() {
        return stand_ins.apply(command, solc);
    }
    // The flag overrides the environment, so the stand-in has to be named there.
    if let Some(stand_in) = stand_ins.substitute(solc)? {
        arguments.replace("--use", &stand_in);
    }
    stand_ins.apply(command, None)
}
