//! Reads the build-info files in which forge and Hardhat save a request.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use semver::Version;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use crate::solc::parse_release;

/// The keys that forge adds to the request in its build-info files. It does not send them to solc.
const FORGE_KEYS: [&str; 4] = ["version", "allowPaths", "basePath", "includePaths"];

/// What Hardhat 3 calls the output that belongs to `NAME.json`.
const OUTPUT_SUFFIX: &str = ".output.json";

/// The request in a build-info file.
#[derive(Clone, Debug)]
pub struct BuildInfo {
    /// The release of solc that it was for.
    pub version: Option<Version>,
    /// The request in Standard JSON.
    pub request: Value,
}

#[derive(Deserialize)]
struct SavedBuild {
    input: Option<Map<String, Value>>,
    #[serde(rename = "solcVersion")]
    version: Option<String>,
    /// Unless it is asked for more, forge saves only this.
    source_id_to_path: Option<IgnoredAny>,
}

impl BuildInfo {
    /// The file that has the request. That is `path`, unless it is an output file of Hardhat 3.
    pub fn input_file(path: &Path) -> PathBuf {
        let stem = path
            .to_str()
            .and_then(|path| path.strip_suffix(OUTPUT_SUFFIX));
        stem.map_or_else(|| path.to_owned(), |stem| format!("{stem}.json").into())
    }

    /// Reads the text of a file. Returns `None` if it is not a build-info file.
    pub fn parse(text: &str) -> Result<Option<BuildInfo>> {
        let Ok(saved) = serde_json::from_str::<SavedBuild>(text) else {
            return Ok(None);
        };
        let mut request = match saved.input {
            Some(request) => request,
            None if saved.source_id_to_path.is_some() => {
                bail!("it has no sources; `forge build --build-info` writes a file that has them")
            }
            None => return Ok(None),
        };
        request.retain(|key, _| !FORGE_KEYS.contains(&key.as_str()));
        let version = saved.version.as_deref().map(parse_release).transpose();
        Ok(Some(BuildInfo {
            version: version.context("`solcVersion` is not a version")?,
            request: request.into(),
        }))
    }
}
