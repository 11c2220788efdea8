//! Learns forge's requests by running `forge build` with a compiler that only records them.
//!
//! forge chooses a release and a compiler profile for each file, and puts the file with all its
//! imports into the request for those. So a file can be in several requests, which do not say
//! which of them is the file's own. But forge gives a file the first profile that the file allows,
//! and a file that imports it allows no more than it does. The jobs are therefore sorted by
//! profile, and the first that has a file is its primary one. Among the releases of one profile,
//! each of which forge saves an artifact for, the newest comes first.

mod config;
mod recorder;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ferrosol_forge::StandIns;
use semver::Version;
use serde::Deserialize;
use serde_json::{Map, Value};

pub use self::config::FoundryConfig;
pub use self::recorder::Recorder;
use self::recorder::Recording;
use crate::plan::{BuildPlan, Job, Query, SourceFile};
use crate::{process, solc};

/// The settings that keep a build from downloading, deleting, linting or rewriting anything.
const PASSIVE_BUILD: [(&str, &str); 5] = [
    ("FOUNDRY_OFFLINE", "true"),
    ("FOUNDRY_FORCE", "false"),
    ("FOUNDRY_CACHE", "true"),
    ("FOUNDRY_DYNAMIC_TEST_LINKING", "false"),
    ("FOUNDRY_LINT_LINT_ON_BUILD", "false"),
];

/// The minor version and the last patch of each series of solc before 0.8.
const OLDER_SERIES: [(u64, u64); 4] = [(4, 26), (5, 17), (6, 12), (7, 6)];

/// The settings in which compiler profiles can differ, apart from the EVM version.
const PROFILE_KEYS: [&str; 3] = ["optimizer", "viaIR", "metadata"];

const DEFAULT_COMPILER_PROFILE: &str = "default";

/// The part of forge's cache file that has the settings of each compiler profile.
#[derive(Default, Deserialize)]
struct CacheFile {
    #[serde(default)]
    profiles: BTreeMap<String, CompilerProfile>,
}

#[derive(Deserialize)]
struct CompilerProfile {
    solc: Map<String, Value>,
}

pub(crate) fn find_root(folder: &Path) -> Option<PathBuf> {
    let root = ferrosol_forge::find_root(folder);
    root.join("foundry.toml").is_file().then_some(root)
}

pub(crate) fn plan(root: &Path, query: &Query) -> Result<BuildPlan> {
    let config = FoundryConfig::load(root, query)?;
    if let Some(profile) = &query.profile {
        // forge would fall back to the default profile.
        let exists = profile.eq_ignore_ascii_case(&config.profile);
        ensure!(exists, "`foundry.toml` has no profile `{profile}`");
    }

    let build = DryRun {
        root,
        query,
        config: &config,
    };
    let preferred = match &query.release {
        _ if config.solc.is_some() => Vec::new(),
        Some(release) => vec![release.clone()],
        None if query.needs_solc => solc::installed_releases(),
        None => Vec::new(),
    };
    let mut jobs = None;
    if !preferred.is_empty() {
        // This fails if none of them fits a file, where a plain forge would download the newest.
        jobs = build.jobs(&preferred).ok();
    }
    let jobs = jobs.map_or_else(|| build.jobs(&all_releases()), Ok)?;
    Ok(BuildPlan {
        profile: Some(config.profile),
        jobs,
    })
}

/// Every release of solc, up to the newest that ferrosol stands in for.
fn all_releases() -> Vec<Version> {
    let current_series = (8, u64::from(ferrosol_target::Release::LATEST.0));
    let mut releases = Vec::new();
    for (minor, last_patch) in OLDER_SERIES.into_iter().chain([current_series]) {
        releases.extend((0..=last_patch).map(|patch| Version::new(0, minor, patch)));
    }
    releases
}

/// A run of `forge build` that compiles nothing.
struct DryRun<'r> {
    root: &'r Path,
    query: &'r Query,
    config: &'r FoundryConfig,
}

impl DryRun<'_> {
    /// The jobs that forge makes if just these releases are installed.
    fn jobs(&self, releases: &[Version]) -> Result<Vec<Job>> {
        let scratch = tempfile::tempdir().context("cannot create a temporary folder")?;
        let recordings = scratch.path().join("requests");
        let cache = scratch.path().join("cache");
        let out = scratch.path().join("out");
        fs::create_dir(&recordings)?;

        let mut command = config::forge(self.root, self.query)?;
        command
            .arg("build")
            .args(&self.query.files)
            .args(["--skip", "*.vy", "*.vyi"])
            .envs(PASSIVE_BUILD)
            .env("FOUNDRY_CACHE_PATH", &cache)
            .env("FOUNDRY_OUT", &out)
            .env("FOUNDRY_BUILD_INFO_PATH", out.join("build-info"))
            .env(recorder::FOLDER_VARIABLE, &recordings);
        let stand_ins = StandIns::only(&self.query.program, releases)?;
        let path = self.solc_path().map(|path| path.display().to_string());
        let solc = path.as_deref().or(self.config.solc.as_deref());
        stand_ins.apply(&mut command, solc)?;
        process::output(&mut command, "forge")?;

        // forge writes no cache file for a project without sources.
        let cache_file = match fs::read(cache.join("solidity-files-cache.json")) {
            Ok(bytes) => serde_json::from_slice(&bytes).context("cannot read forge's cache")?,
            Err(_) => CacheFile::default(),
        };
        let mut jobs = Vec::new();
        for recording in Recording::read_all(&recordings)? {
            if recording.request.language == "Solidity" {
                jobs.push(self.job(recording, &cache_file)?);
            }
        }
        jobs.sort_by_key(|job| (job.compiler_profile.clone(), Reverse(job.version.clone())));
        Ok(jobs)
    }

    fn job(&self, recording: Recording, cache_file: &CacheFile) -> Result<Job> {
        let version = recording.version()?;
        let mut settings = recording.request.settings;
        settings.remove("outputSelection");
        let mut sources = BTreeMap::new();
        for (name, source) in recording.request.sources {
            let path = self.root.join(&name);
            let file = SourceFile {
                content: source.content,
                is_own: self.config.is_own(self.root, &path),
                is_primary: false,
                config_name: name.clone(),
                path,
            };
            sources.insert(name, file);
        }
        Ok(Job {
            version,
            compiler_profile: cache_file.additional_profile_with(&settings),
            settings,
            sources,
            arguments: recording.arguments,
            configured_solc: self.solc_path(),
        })
    }

    /// The setting `solc`, if it is a path and not a version.
    fn solc_path(&self) -> Option<PathBuf> {
        let solc = self.config.solc.as_ref()?;
        Version::parse(solc).is_err().then(|| self.root.join(solc))
    }
}

impl CacheFile {
    /// The name of the first compiler profile with these settings, unless that is the default one.
    fn additional_profile_with(&self, settings: &Map<String, Value>) -> Option<String> {
        let agrees = |profile: &CompilerProfile, key| profile.solc.get(key) == settings.get(key);
        let candidates = self
            .profiles
            .iter()
            .filter(|(_, profile)| PROFILE_KEYS.iter().all(|&key| agrees(profile, key)));
        // forge lowers an EVM version that the release does not know, so it may not be the same.
        let (name, _) = candidates.min_by_key(|&(name, profile)| {
            (
                !agrees(profile, "evmVersion"),
                name != DEFAULT_COMPILER_PROFILE,
            )
        })?;
        (name != DEFAULT_COMPILER_PROFILE).then(|| name.clone())
    }
}
