//! A temporary home folder that differs from the user's only in svm's folder.
//!
//! On Linux and macOS, `HOME` is the one way to move svm's folder that always works. Everything
//! else that forge and its children keep at home has to stay where it is, so each entry of the real
//! home is linked here:
//!
//! ```text
//! .foundry                 -> ~/.foundry, and so on for each entry
//! .svm/0.7.6               -> ~/.svm/0.7.6, and so on for each installed release before 0.8
//! .svm/0.8.26/solc-0.8.26  -> ferrosol, and so on for each 0.8 release
//! ```
//!
//! Whatever is created beside those links is copied to the real home at the end. The links to
//! ferrosol never are, so a plain forge cannot come across them.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use semver::Version;
use tempfile::{NamedTempFile, TempDir};

use crate::svm::{self, entries};

#[derive(Debug)]
pub(crate) struct PrivateHome {
    folder: TempDir,
    real_home: PathBuf,
    real_svm: PathBuf,
}

impl PrivateHome {
    /// Creates the folder, with no compilers in it.
    pub(crate) fn new() -> Result<PrivateHome> {
        let home = PrivateHome {
            folder: TempDir::with_prefix("ferrosol-home-")?,
            real_home: std::path::absolute(svm::home_folder()?)?,
            real_svm: std::path::absolute(svm::svm_folder()?)?,
        };
        // Keys and caches should reach the real home at once, also on the first use of Foundry. A
        // home that is read-only is no reason to stop.
        _ = fs::create_dir(home.real_home.join(".foundry"));
        for entry in entries(&home.real_home) {
            if entry.file_name() != svm::FOLDER_NAME {
                symlink(entry.path(), home.path().join(entry.file_name()))?;
            }
        }
        fs::create_dir(home.svm())?;
        Ok(home)
    }

    pub(crate) fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Links `program` as a release, unless that is there already, and returns the link.
    pub(crate) fn add_stand_in(&self, program: &Path, version: &Version) -> Result<PathBuf> {
        let link = svm::binary_in(&self.svm(), version);
        let folder = self.svm().join(version.to_string());
        if !folder.exists() {
            fs::create_dir(folder)?;
            symlink(program, &link)?;
        }
        Ok(link)
    }

    /// Links the user's releases before 0.8.
    pub(crate) fn add_older_solcs(&self) -> Result<()> {
        for version in svm::versions_in(&self.real_svm).filter(svm::is_before_0_8) {
            let name = version.to_string();
            symlink(self.real_svm.join(&name), self.svm().join(&name))?;
        }
        Ok(())
    }

    /// Copies what is new to the real home, and removes the folder. Returns the releases of solc
    /// that were installed here.
    pub(crate) fn close(mut self) -> Result<Vec<Version>> {
        // After a failure, this may be the only copy of a user's file.
        self.folder.disable_cleanup(true);
        let installed = self.copy_back().with_context(|| {
            let (from, to) = (self.path().display(), self.real_home.display());
            format!("cannot copy the new files in {from} to {to}")
        })?;
        self.folder.disable_cleanup(false);
        Ok(installed)
    }

    fn svm(&self) -> PathBuf {
        self.path().join(svm::FOLDER_NAME)
    }

    fn copy_back(&self) -> Result<Vec<Version>> {
        for entry in entries(self.path()) {
            if entry.file_name() != svm::FOLDER_NAME && !entry.file_type()?.is_symlink() {
                let mut copy = Command::new("cp");
                copy.arg("-RPp").arg(entry.path()).arg(&self.real_home);
                ensure!(copy.status()?.success(), "`cp` has failed");
            }
        }

        let mut installed = Vec::new();
        for version in svm::versions_in(&self.svm()) {
            let binary = svm::binary_in(&self.svm(), &version);
            let is_linked = binary.ancestors().take(2).any(Path::is_symlink);
            if binary.is_file() && !is_linked {
                self.install(&binary, &version)?;
                installed.push(version);
            }
        }
        Ok(installed)
    }

    /// Copies a binary to the real svm folder, where it appears whole or not at all.
    fn install(&self, binary: &Path, version: &Version) -> Result<()> {
        let folder = self.real_svm.join(version.to_string());
        fs::create_dir_all(&folder)?;
        let copy = NamedTempFile::new_in(&folder)?.into_temp_path();
        fs::copy(binary, &copy)?;
        copy.persist(svm::binary_in(&self.real_svm, version))?;
        Ok(())
    }
}
