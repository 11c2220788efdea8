//! Keeps one compiler from running the artifacts of another.
//!
//! Both compilers write to the project's `out` folder, because tests and tools read it by name.
//! forge reuses an artifact only if its cache file lists it, and each side has its own cache file.
//!
//! - **A plain forge builds again.** Its cache files are removed before ferrosol writes anything,
//!   so this holds however the run ends. Artifacts that it might read without building them are
//!   [hidden](Artifacts::hide) between ferrosol's runs.
//! - **ferrosol never sees artifacts of another origin.** A run ends by recording the binary and a
//!   fingerprint of the artifacts. The next run removes them all unless both are still the same.
//!   That covers solc, another ferrosol, and a run of either that was killed.
//!
//! Several runs of one binary may share a project. Each holds a shared lock. The first to start
//! checks the record, and the last to end writes it.

use std::fs::{self, File};
use std::hash::{Hash, Hasher};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::artifacts::{Artifacts, CACHE_FILE};
use crate::config::Config;

/// The folder, within the project's cache folder, that forge uses as its cache under ferrosol.
const OWN_CACHE_FOLDER: &str = "ferrosol-forge";

/// The right to use a project's artifacts, all of which are this compiler's.
pub(crate) struct Lease {
    artifacts: Artifacts,
    /// The fingerprint of the binary.
    compiler: u64,
    plain_cache_file: PathBuf,
    own_cache_folder: PathBuf,
    record_file: PathBuf,
    /// Is locked by one run at a time, while that starts or ends.
    gate: File,
    /// Is locked by all runs together, while they last.
    running: File,
}

/// Who has written the artifacts.
#[derive(Serialize, Deserialize)]
struct Record {
    compiler: u64,
    /// The fingerprint of the artifacts. It is unknown until the last run has ended.
    artifacts: Option<u64>,
}

impl Lease {
    /// Removes the project's artifacts unless `compiler` has written all of them.
    pub(crate) fn acquire(config: &Config, compiler: &Path) -> Result<Lease> {
        let context = || {
            format!(
                "cannot take over the artifacts in `{}`",
                config.out.display()
            )
        };
        let lease = Lease::open(config, compiler).with_context(context)?;
        lease.gate.lock()?;
        lease.take_over().with_context(context)?;
        lease.running.lock_shared()?;
        lease.gate.unlock()?;
        Ok(lease)
    }

    /// The value for forge's setting `cache_path`.
    pub(crate) fn cache_folder(&self) -> &Path {
        &self.own_cache_folder
    }

    /// The value that the setting has for a plain forge.
    pub(crate) fn plain_cache_folder(&self) -> &Path {
        self.own_cache_folder.parent().expect("it is a subfolder")
    }

    /// Records the artifacts as this compiler's, so that the next run keeps them.
    pub(crate) fn release(self) -> Result<()> {
        self.gate.lock()?;
        self.running.unlock()?;
        self.sign_off()
            .context("cannot record who has built the artifacts")
    }

    fn open(config: &Config, compiler: &Path) -> Result<Lease> {
        let artifacts = Artifacts::new(config)?;
        let mut cache_folder = config.root.join(&config.cache_path);
        // A test may start `ferrosol forge` again, which then inherits the setting.
        if cache_folder.ends_with(OWN_CACHE_FOLDER) {
            cache_folder.pop();
        }
        let own_cache_folder = cache_folder.join(OWN_CACHE_FOLDER);
        fs::create_dir_all(&own_cache_folder)?;

        // Profiles may share a cache folder, and each have another `out`.
        let out_hash = xxh3_64(config.out.as_os_str().as_encoded_bytes());
        let own_file = |extension| own_cache_folder.join(format!("{out_hash:016x}.{extension}"));
        Ok(Lease {
            artifacts,
            compiler: fingerprint([compiler])?,
            plain_cache_file: cache_folder.join(CACHE_FILE),
            record_file: own_file("json"),
            gate: File::create(own_file("gate"))?,
            running: File::create(own_file("running"))?,
            own_cache_folder,
        })
    }

    fn take_over(&self) -> Result<()> {
        let record = self.read_record();
        let record = record.filter(|record| record.compiler == self.compiler);
        let is_alone = self.is_alone()?;
        ensure!(
            is_alone || record.is_some(),
            "another ferrosol binary is using them"
        );
        let mut is_own = !self.plain_cache_file.exists();
        if is_own && is_alone {
            let found = fingerprint(self.artifacts.files()?)?;
            is_own = record.and_then(|record| record.artifacts) == Some(found);
        }

        self.write_record(None)?;
        if !is_own {
            self.clear()?;
        } else if is_alone {
            self.artifacts.reveal()?;
        }
        Ok(())
    }

    fn sign_off(&self) -> Result<()> {
        // A plain forge has built meanwhile, so either side may have overwritten the other's work.
        if self.plain_cache_file.exists() {
            self.clear()?;
        }
        if self.is_alone()? {
            self.artifacts
                .hide(&self.own_cache_folder.join(CACHE_FILE))?;
            self.write_record(Some(fingerprint(self.artifacts.files()?)?))?;
        }
        Ok(())
    }

    /// Whether no other run is going on. The answer holds while the gate is locked.
    fn is_alone(&self) -> io::Result<bool> {
        let is_alone = self.running.try_lock().is_ok();
        if is_alone {
            self.running.unlock()?;
        }
        Ok(is_alone)
    }

    /// Removes the artifacts. The cache files go first, so that none is left that lists one.
    fn clear(&self) -> Result<()> {
        let mut cache_files = self.artifacts.cache_files();
        cache_files.push(self.plain_cache_file.clone());
        cache_files.push(self.own_cache_folder.join(CACHE_FILE));
        for file in cache_files {
            match fs::remove_file(file) {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                result => result?,
            }
        }
        self.artifacts.remove()
    }

    /// A record that is damaged counts as missing.
    fn read_record(&self) -> Option<Record> {
        serde_json::from_slice(&fs::read(&self.record_file).ok()?).ok()
    }

    fn write_record(&self, artifacts: Option<u64>) -> Result<()> {
        let record = Record {
            compiler: self.compiler,
            artifacts,
        };
        Ok(fs::write(&self.record_file, serde_json::to_vec(&record)?)?)
    }
}

/// A hash that changes when one of the files is added, removed, replaced or written to.
fn fingerprint(files: impl IntoIterator<Item: AsRef<Path>>) -> io::Result<u64> {
    let mut hasher = Xxh3::new();
    for file in files {
        let metadata = fs::metadata(&file)?;
        file.as_ref().file_name().hash(&mut hasher);
        metadata.len().hash(&mut hasher);
        metadata.modified()?.hash(&mut hasher);
        // Package managers give every file one time of modification, but they cannot set this one.
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            (metadata.ctime(), metadata.ctime_nsec()).hash(&mut hasher);
        }
    }
    Ok(hasher.finish())
}
