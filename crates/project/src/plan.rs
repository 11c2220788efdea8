//! What a build tool is asked, and what it answers.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use semver::Version;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::solc::parse_release;

/// A question to a build tool.
#[derive(Clone, Debug, Default)]
pub struct Query {
    /// The absolute path of the program that the tool is given as its compiler. It must answer
    /// `--version` as solc does, and hand over to [`Recorder`](crate::Recorder) when it starts.
    pub program: PathBuf,
    /// forge's profile or Hardhat's build profile. By default the tool chooses it.
    pub profile: Option<String>,
    /// The absolute paths of files to build in place of the project's usual ones.
    pub files: Vec<PathBuf>,
    /// Whether a real solc is going to run the jobs. Where forge has a choice of releases, it then
    /// chooses among the installed ones, as it does without ferrosol.
    pub needs_solc: bool,
    /// The release that forge is to choose if it has a choice, and if all files allow that one.
    pub release: Option<Version>,
    /// Keys of `foundry.toml` that override those of the profile.
    pub foundry_overrides: toml::Table,
}

/// All that a build would ask of the compiler.
#[derive(Clone, Debug)]
pub struct BuildPlan {
    /// The name of the profile, if the tool has profiles.
    pub profile: Option<String>,
    /// The requests for Solidity. Their order depends only on the project.
    pub jobs: Vec<Job>,
}

/// One request to the compiler.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Job {
    /// The release of solc. It may be one from before 0.8.
    #[serde(deserialize_with = "deserialize_release")]
    pub version: Version,
    /// The `settings` of Standard JSON, without `outputSelection`.
    pub settings: Map<String, Value>,
    /// The files with all their imports, by source unit name.
    pub sources: BTreeMap<String, SourceFile>,
    /// The compiler's command line, with forge's `extra_args`. Paths are relative to the root.
    #[serde(default)]
    pub arguments: Vec<String>,
    /// The name among forge's `additional_compiler_profiles` that the settings have.
    pub compiler_profile: Option<String>,
    /// The compiler that the project's configuration names. It need not be a real solc.
    pub configured_solc: Option<PathBuf>,
}

/// A file in a job.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SourceFile {
    /// The text as the compiler gets it, which a plugin may have changed.
    pub content: String,
    /// The absolute path.
    pub path: PathBuf,
    /// The name by which the tool's configuration refers to the file.
    pub config_name: String,
    /// Whether it is one of the project's sources, and not a test, a script or a dependency.
    pub is_own: bool,
    /// Whether this is the job that builds the file for its own sake. Exactly one job does. Others
    /// may have the file too, because their files import it.
    pub is_primary: bool,
}

impl Job {
    /// The number of runs, if the optimizer is on.
    pub fn optimizer_runs(&self) -> Option<u64> {
        const DEFAULT_RUNS: u64 = 200;
        let optimizer = self.settings.get("optimizer")?;
        let runs = optimizer["runs"].as_u64().unwrap_or(DEFAULT_RUNS);
        (optimizer["enabled"] == true).then_some(runs)
    }
}

impl BuildPlan {
    /// The job that builds a file for its own sake.
    pub fn primary_job(&self, name: &str) -> Option<&Job> {
        let builds = |job: &&Job| job.sources.get(name).is_some_and(|file| file.is_primary);
        self.jobs.iter().find(builds)
    }

    /// Adds the jobs of another plan. The files of this one keep their primary jobs.
    pub fn append(&mut self, other: BuildPlan) {
        self.jobs.extend(other.jobs);
        self.complete_primaries();
    }

    /// Leaves each file one primary job: the first that claims it, or else the first that has it.
    pub(crate) fn complete_primaries(&mut self) {
        let mut placed = BTreeSet::new();
        for (name, file) in self.jobs.iter_mut().flat_map(|job| &mut job.sources) {
            file.is_primary = file.is_primary && placed.insert(name.clone());
        }
        for (name, file) in self.jobs.iter_mut().flat_map(|job| &mut job.sources) {
            file.is_primary |= placed.insert(name.clone());
        }
    }
}

fn deserialize_release<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Version, D::Error> {
    parse_release(&String::deserialize(from)?).map_err(serde::de::Error::custom)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// A job with the given files, of which it claims those in `claimed`.
    fn job(files: &[&str], claimed: &[&str]) -> Job {
        let mut sources = Map::new();
        for &name in files {
            let file = json!({
                "content": "", "path": name, "configName": name, "isOwn": true,
                "isPrimary": claimed.contains(&name),
            });
            sources.insert(name.to_owned(), file);
        }
        serde_json::from_value(json!({ "version": "0.8.26", "settings": {}, "sources": sources }))
            .unwrap()
    }

    #[test]
    fn each_file_gets_exactly_one_primary_job() {
        let mut plan = BuildPlan {
            profile: None,
            jobs: vec![
                job(&["a", "b", "c"], &["a"]),
                job(&["a", "b", "c"], &["a", "b"]),
            ],
        };
        plan.complete_primaries();
        let primaries = |job: &Job| -> String {
            let files = job.sources.values().filter(|file| file.is_primary);
            files.map(|file| file.config_name.as_str()).collect()
        };
        assert_eq!(Vec::from_iter(plan.jobs.iter().map(primaries)), ["ac", "b"]);
    }
}
