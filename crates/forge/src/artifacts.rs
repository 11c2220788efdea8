//! Keeps one compiler from running the artifacts of another.
//!
//! Both compilers write to the project's `out` folder, because tests and tools read it by name.
//! forge reuses an artifact only if its cache file lists it, and each side has its own cache file.
//!
//! - **A plain forge never reuses ferrosol's artifacts.** Its cache file is removed before ferrosol
//!   writes anything, so this holds however the run ends.
//! - **ferrosol never sees artifacts of another origin.** A run ends by recording the binary and a
//!   fingerprint of the artifacts. The next run removes them all unless both are still the same.
//!   That covers solc, another ferrosol, and a run of either that was interrupted.
//!
//! Several runs of one binary may share a project. Each holds a shared lock, which tells the later
//! ones that the fingerprint is bound to be out of date.

use std::fs::{self, File};
use std::hash::{Hash, Hasher};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::config::Config;

/// The folder, within the project's cache folder, that forge uses as its cache under ferrosol.
const OWN_CACHE_FOLDER: &str = "ferrosol-forge";
const CACHE_FILE: &str = "solidity-files-cache.json";
/// forge puts the artifacts of a source file into a folder with that file's name.
const SOURCE_EXTENSIONS: [&str; 4] = ["sol", "yul", "vy", "vyi"];

/// The right to use a project's artifacts, all of which are this compiler's.
pub(crate) struct Lease {
    places: Places,
    compiler: u64,
    /// Holds the shared lock.
    _running: File,
}

struct Places {
    out: PathBuf,
    build_infos: PathBuf,
    plain_cache_file: PathBuf,
    own_cache_folder: PathBuf,
    /// The path of the record and the locks, apart from their extensions.
    state: PathBuf,
}

/// Who has written the artifacts.
#[derive(Serialize, Deserialize)]
struct Record {
    compiler: u64,
    /// The fingerprint of the artifacts. It is unknown until a run has ended.
    artifacts: Option<u64>,
}

impl Lease {
    /// Removes the project's artifacts unless `compiler` has written all of them.
    pub(crate) fn acquire(config: &Config, compiler: &Path) -> Result<Lease> {
        let places = Places::new(config)?;
        let context = format!("cannot take over the artifacts in {}", places.out.display());
        let compiler = fingerprint([compiler])?;
        let running = places.take_over(compiler).context(context)?;
        Ok(Lease {
            places,
            compiler,
            _running: running,
        })
    }

    /// The value for forge's setting `cache_path`.
    pub(crate) fn cache_folder(&self) -> &Path {
        &self.places.own_cache_folder
    }

    /// Records the artifacts as this compiler's, so that the next run keeps them.
    pub(crate) fn release(self) -> Result<()> {
        let places = &self.places;
        let context = || format!("cannot record the artifacts in {}", places.out.display());
        places.sign_off(self.compiler).with_context(context)
    }
}

impl Places {
    fn new(config: &Config) -> Result<Places> {
        let out = config.root.join(&config.out);
        // Sources may be in folders that are named like those of artifacts.
        if let Ok(out) = out.canonicalize() {
            for kept in [config.root.clone(), config.root.join(&config.src)] {
                ensure!(
                    !kept.canonicalize().is_ok_and(|kept| kept.starts_with(&out)),
                    "forge's setting `out` names a folder with sources in it; give the artifacts \
                     a folder of their own"
                );
            }
        }

        let mut cache_folder = config.root.join(&config.cache_path);
        // A test may start `ferrosol forge` again, which then inherits the setting.
        if cache_folder.ends_with(OWN_CACHE_FOLDER) {
            cache_folder.pop();
        }
        let own_cache_folder = cache_folder.join(OWN_CACHE_FOLDER);
        // Profiles may share a cache folder, and each have another `out`.
        let out_hash = xxh3_64(config.out.as_os_str().as_encoded_bytes());
        Ok(Places {
            build_infos: match &config.build_info_path {
                Some(path) => config.root.join(path),
                None => out.join("build-info"),
            },
            plain_cache_file: cache_folder.join(CACHE_FILE),
            state: own_cache_folder.join(format!("{out_hash:016x}")),
            own_cache_folder,
            out,
        })
    }

    /// Leaves only artifacts that `compiler` has written, and returns the shared lock.
    fn take_over(&self, compiler: u64) -> Result<File> {
        let _gate = self.lock_gate()?;
        let running = File::create(self.state.with_extension("running"))?;
        let is_shared = running.try_lock().is_err();

        let record = self.read_record();
        let record = record.filter(|record| record.compiler == compiler);
        ensure!(
            record.is_some() || !is_shared,
            "another ferrosol binary is using them"
        );
        let mut is_own = !self.plain_cache_file.exists();
        if is_own && !is_shared {
            is_own = record.and_then(|record| record.artifacts) == Some(self.fingerprint()?);
        }

        self.write_record(compiler, None)?;
        if !is_own {
            self.remove_artifacts()?;
        }
        if !is_shared {
            running.unlock()?;
        }
        running.lock_shared()?;
        Ok(running)
    }

    fn sign_off(&self, compiler: u64) -> Result<()> {
        let _gate = self.lock_gate()?;
        // A plain forge has built meanwhile, so either side may have overwritten the other's work.
        if self.plain_cache_file.exists() {
            return self.remove_artifacts();
        }
        // Another run may be changing the files. Without a fingerprint, they count as foreign.
        self.write_record(compiler, self.fingerprint().ok())
    }

    /// Waits until no other run is starting or ending.
    fn lock_gate(&self) -> io::Result<File> {
        fs::create_dir_all(&self.own_cache_folder)?;
        let gate = File::create(self.state.with_extension("gate"))?;
        gate.lock()?;
        Ok(gate)
    }

    /// A record that is damaged counts as missing.
    fn read_record(&self) -> Option<Record> {
        serde_json::from_slice(&fs::read(self.state.with_extension("json")).ok()?).ok()
    }

    fn write_record(&self, compiler: u64, artifacts: Option<u64>) -> Result<()> {
        let record = serde_json::to_vec(&Record {
            compiler,
            artifacts,
        })?;
        Ok(fs::write(self.state.with_extension("json"), record)?)
    }

    fn fingerprint(&self) -> Result<u64> {
        Ok(fingerprint(self.artifact_files()?)?)
    }

    fn remove_artifacts(&self) -> Result<()> {
        // The cache files go first, so that an interruption leaves none that lists an artifact.
        let own_cache_file = self.own_cache_folder.join(CACHE_FILE);
        for file in [&self.plain_cache_file, &own_cache_file] {
            match fs::remove_file(file) {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                result => result?,
            }
        }
        for file in self.artifact_files()? {
            fs::remove_file(&file)?;
            // This succeeds with the last file of a folder.
            _ = file.parent().map(fs::remove_dir);
        }
        Ok(())
    }

    /// The files that forge has written. The user may keep others in the same folders.
    fn artifact_files(&self) -> Result<Vec<PathBuf>> {
        let mut files = files_in(&self.out, usize::MAX)?;
        files.retain(|file| {
            file.parent()
                .is_some_and(|folder| self.holds_artifacts(folder))
        });
        let build_infos = files_in(&self.build_infos, 1)?;
        files.extend(build_infos.into_iter().filter(|file| is_build_info(file)));
        Ok(files)
    }

    fn holds_artifacts(&self, folder: &Path) -> bool {
        let extension = folder.extension().unwrap_or_default();
        folder != self.out && SOURCE_EXTENSIONS.iter().any(|&known| extension == known)
    }
}

/// forge names a build-info file by a hash.
fn is_build_info(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let hash = name.strip_suffix(".json").unwrap_or_default();
    hash.len() >= 16 && hash.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The files below `folder`, which need not exist, in a fixed order.
fn files_in(folder: &Path, max_depth: usize) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    if !folder.exists() {
        return Ok(files);
    }
    for entry in WalkDir::new(folder)
        .max_depth(max_depth)
        .sort_by_file_name()
    {
        let entry = entry?;
        if entry.file_type().is_file() {
            files.push(entry.into_path());
        }
    }
    Ok(files)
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
        std::os::unix::fs::MetadataExt::ctime(&metadata).hash(&mut hasher);
    }
    Ok(hasher.finish())
}
