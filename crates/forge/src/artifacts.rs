//! The files that forge writes to a project's `out` folder.
//!
//! The layout is forge's: the artifacts of `src/Token.sol` are in `out/Token.sol`, or deeper if two
//! sources have one name. The user may keep other files in `out`, and those are left alone.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Deserialize;
use walkdir::{DirEntry, WalkDir};

use crate::config::{self, Config};

/// The name of the file, in a cache folder, in which forge lists what it has compiled.
pub(crate) const CACHE_FILE: &str = "solidity-files-cache.json";
/// How far below a project's root the cache folders of its other profiles are looked for.
const MAX_CACHE_FOLDER_DEPTH: usize = 3;

const SOURCE_EXTENSIONS: [&str; 4] = ["sol", "yul", "vy", "vyi"];
/// What is added to the name of an artifact to hide it from forge.
const HIDING_EXTENSION: &str = "ferrosol";

pub(crate) struct Artifacts {
    root: PathBuf,
    src: PathBuf,
    out: PathBuf,
    build_infos: PathBuf,
}

/// A part of forge's cache file.
#[derive(Default, Deserialize)]
struct CacheFile {
    paths: CachedPaths,
    files: BTreeMap<PathBuf, CacheEntry>,
}

#[derive(Default, Deserialize)]
struct CachedPaths {
    artifacts: PathBuf,
}

#[derive(Deserialize)]
struct CacheEntry {
    /// The direct and the indirect ones.
    imports: Vec<PathBuf>,
    /// By contract, release and compiler profile.
    artifacts: BTreeMap<String, BTreeMap<String, BTreeMap<String, CachedArtifact>>>,
}

#[derive(Deserialize)]
struct CachedArtifact {
    path: PathBuf,
}

impl CacheFile {
    /// A file that is damaged counts as missing, as it does for forge.
    fn read(path: &Path) -> Option<CacheFile> {
        serde_json::from_slice(&fs::read(path).ok()?).ok()
    }
}

impl Artifacts {
    pub(crate) fn new(config: &Config) -> Result<Artifacts> {
        let root = config.root.clone();
        let src = root.join(&config.src);
        let out = root.join(&config.out);
        // Sources may be in folders that are named like those of artifacts.
        if let Ok(out) = out.canonicalize() {
            let is_in_out =
                |path: &Path| path.canonicalize().is_ok_and(|path| path.starts_with(&out));
            ensure!(
                !is_in_out(&root) && !is_in_out(&src),
                "forge's setting `out` names a folder with sources in it; give the artifacts a \
                 folder of their own"
            );
        }
        let build_infos = match &config.build_info_path {
            Some(path) => root.join(path),
            None => out.join("build-info"),
        };
        Ok(Artifacts {
            root,
            src,
            out,
            build_infos,
        })
    }

    /// The artifacts, hidden or not, and the build-info files.
    pub(crate) fn files(&self) -> Result<Vec<PathBuf>> {
        let mut files = self.contract_files()?;
        let build_infos = files_in(&self.build_infos, 1)?;
        files.extend(build_infos.into_iter().filter(|file| is_build_info(file)));
        Ok(files)
    }

    /// The cache files within the project that list these artifacts. There can be several, because
    /// profiles may share `out` and each have another cache folder.
    pub(crate) fn cache_files(&self) -> Vec<PathBuf> {
        let is_own_folder = |entry: &DirEntry| {
            let is_foreign = entry.file_name() == "node_modules" || config::is_root(entry.path());
            entry.file_type().is_dir() && !is_foreign
        };
        let folders = WalkDir::new(&self.root).min_depth(1);
        let folders = folders.max_depth(MAX_CACHE_FOLDER_DEPTH).into_iter();
        let mut files = Vec::new();
        for folder in folders.filter_entry(is_own_folder).flatten() {
            let file = folder.path().join(CACHE_FILE);
            let cache = CacheFile::read(&file);
            if cache.is_some_and(|cache| self.root.join(cache.paths.artifacts) == self.out) {
                files.push(file);
            }
        }
        files
    }

    pub(crate) fn remove(&self) -> Result<()> {
        for file in self.files()? {
            fs::remove_file(&file)?;
            // This succeeds with the last file of a folder.
            _ = file.parent().map(fs::remove_dir);
        }
        Ok(())
    }

    /// Renames each artifact that forge may read without having built it.
    ///
    /// A script, or a test run with a filter, builds only its own files, those in `src`, and what
    /// they import. `vm.getCode` finds any other artifact on disk.
    pub(crate) fn hide(&self, cache_file: &Path) -> Result<()> {
        // With forge's cache off there is no such file, and the imports are hidden too.
        let cache = CacheFile::read(cache_file).unwrap_or_default();

        let mut always_built = HashSet::<PathBuf>::from_iter(files_in(&self.src, usize::MAX)?);
        for (source, entry) in &cache.files {
            if self.root.join(source).starts_with(&self.src) {
                // It may be behind a link to a folder, which forge follows.
                always_built.insert(self.root.join(source));
                always_built.extend(entry.imports.iter().map(|path| self.root.join(path)));
            }
        }
        let kept_folders: HashSet<_> = always_built.iter().map(|path| path.file_name()).collect();
        // Another source with the same file name may share such a folder.
        let mut other_contracts = HashSet::new();
        for (source, entry) in &cache.files {
            if !always_built.contains(&self.root.join(source)) {
                let by_profile = entry.artifacts.values().flat_map(BTreeMap::values);
                let artifacts = by_profile.flat_map(BTreeMap::values);
                other_contracts
                    .extend(artifacts.map(|found| contract_of(&self.out.join(&found.path))));
            }
        }

        for file in self.contract_files()? {
            let is_kept = kept_folders.contains(&file.parent().and_then(Path::file_name))
                && !other_contracts.contains(&contract_of(&file));
            if !is_kept {
                fs::rename(&file, file.with_added_extension(HIDING_EXTENSION))?;
            }
        }
        Ok(())
    }

    /// Undoes [`Artifacts::hide`].
    pub(crate) fn reveal(&self) -> Result<()> {
        for file in self.contract_files()? {
            if file
                .extension()
                .is_some_and(|found| found == HIDING_EXTENSION)
            {
                fs::rename(&file, file.with_extension(""))?;
            }
        }
        Ok(())
    }

    fn contract_files(&self) -> Result<Vec<PathBuf>> {
        let holds_artifacts = |folder: &Path| {
            let extension = folder.extension().unwrap_or_default();
            folder != self.out && SOURCE_EXTENSIONS.iter().any(|&known| extension == known)
        };
        let mut files = files_in(&self.out, usize::MAX)?;
        files.retain(|file| file.parent().is_some_and(holds_artifacts));
        Ok(files)
    }
}

/// What the files of one contract have in common, such as `Token.json` and `Token.bin`.
fn contract_of(file: &Path) -> PathBuf {
    file.with_file_name(file.file_prefix().unwrap_or_default())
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
        if entry.path().is_file() {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}
