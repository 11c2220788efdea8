//! Makes forge run one program in place of every 0.8 release of solc.
//!
//! The program learns the release from the name by which it is started, such as `solc-0.8.26`.
//!
//! On Windows, svm asks the system for the user's folders, and no environment variable moves them.
//! There the stand-in is named in forge's setting `solc`, so a project gets only one release.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use ferrosol_target::Release;
use semver::Version;

#[cfg(unix)]
use crate::home::PrivateHome;
use crate::svm;

/// Temporary names for a compiler, one for each release. Only a command that is given to
/// [`StandIns::apply`] finds them.
#[derive(Debug)]
pub struct StandIns {
    program: PathBuf,
    #[cfg(unix)]
    home: PrivateHome,
    #[cfg(not(unix))]
    folder: tempfile::TempDir,
}

impl StandIns {
    /// Lets `program`, an absolute path, be every 0.8 release. The older ones are the user's.
    pub fn new(program: &Path) -> Result<StandIns> {
        let releases = (0..=Release::LATEST.0).map(|patch| version_of(Release(patch)));
        let stand_ins = StandIns::only(program, &releases.collect::<Vec<_>>())?;
        #[cfg(unix)]
        stand_ins.home.add_older_solcs()?;
        Ok(stand_ins)
    }

    /// Makes `command`, a run of forge, use the stand-ins. `solc` is forge's setting of that name:
    /// a version, or the path of a compiler.
    pub fn apply(&self, command: &mut Command, solc: Option<&str>) -> Result<()> {
        #[cfg(unix)]
        command.env("HOME", self.home.path());
        if let Some(stand_in) = self.substitute(solc)? {
            command.env("FOUNDRY_SOLC", stand_in);
        }
        Ok(())
    }

    /// The value that the setting `solc` must have instead, if it cannot stay as it is.
    pub(crate) fn substitute(&self, solc: Option<&str>) -> Result<Option<PathBuf>> {
        let release = match solc {
            Some(solc) => release_for(solc)?,
            None if cfg!(unix) => None,
            None => Some(Release::LATEST),
        };
        release
            .map(|release| self.add(&version_of(release)))
            .transpose()
    }
}

#[cfg(unix)]
impl StandIns {
    /// Lets `program`, an absolute path, be the given releases. forge finds no others installed.
    pub fn only(program: &Path, versions: &[Version]) -> Result<StandIns> {
        let stand_ins = StandIns {
            program: program.into(),
            home: PrivateHome::new().context("cannot prepare a home folder for forge")?,
        };
        for version in versions {
            stand_ins.add(version)?;
        }
        Ok(stand_ins)
    }

    /// Removes the stand-ins. The releases of solc that forge has installed meanwhile go to the
    /// user's svm folder, and are returned.
    pub fn close(self) -> Result<Vec<Version>> {
        self.home.close()
    }

    fn add(&self, version: &Version) -> Result<PathBuf> {
        self.home.add_stand_in(&self.program, version)
    }
}

#[cfg(not(unix))]
impl StandIns {
    /// Lets `program`, an absolute path, be the one release that [`StandIns::apply`] chooses.
    pub fn only(program: &Path, _: &[Version]) -> Result<StandIns> {
        Ok(StandIns {
            program: program.into(),
            folder: tempfile::tempdir()?,
        })
    }

    /// Removes the stand-ins. forge has installed nothing among them.
    pub fn close(self) -> Result<Vec<Version>> {
        Ok(Vec::new())
    }

    fn add(&self, version: &Version) -> Result<PathBuf> {
        let path = self.folder.path().join(format!("solc-{version}.exe"));
        std::fs::copy(&self.program, &path)?;
        Ok(path)
    }
}

fn version_of(release: Release) -> Version {
    Version::new(0, 8, release.0.into())
}

/// The release that the setting `solc` asks for, or `None` if it is one that is left to solc.
fn release_for(solc: &str) -> Result<Option<Release>> {
    let mut version = match Version::parse(solc) {
        Ok(version) => version,
        Err(_) => reported_version(solc.as_ref())
            .with_context(|| format!("the project's compiler `{solc}` tells no version"))?,
    };
    if svm::is_before_0_8(&version) {
        return Ok(None);
    }
    version.build = semver::BuildMetadata::EMPTY;
    let release = Release::parse(&version.to_string()).with_context(|| {
        let latest = Release::LATEST;
        format!("the project needs solc {version}; ferrosol stands in for 0.8.0 to {latest}")
    })?;
    Ok(Some(release))
}

/// Reads the last line of `--version`, such as `Version: 0.8.26+commit.8a97fa7a.Linux.g++`.
fn reported_version(compiler: &Path) -> Result<Version> {
    let output = Command::new(compiler).arg("--version").output()?;
    let text = String::from_utf8_lossy(&output.stdout);
    let last_line = text.trim_end().lines().last().unwrap_or_default();
    let version = last_line.trim_start_matches("Version: ");
    let without_build = version.split_once('+').map_or(version, |(start, _)| start);
    Ok(Version::parse(without_build)?)
}
