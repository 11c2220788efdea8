//! The compiler that forge is given: it saves each request, and answers that there is no output.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use semver::Version;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use tempfile::NamedTempFile;

/// The environment variable that names the folder for the recordings.
pub(super) const FOLDER_VARIABLE: &str = "FERROSOL_RECORD_REQUESTS";

/// The part that a process plays when forge starts it for [`Project::plan`](crate::Project::plan).
#[derive(Debug)]
pub struct Recorder {
    folder: PathBuf,
}

/// One run of the compiler.
#[derive(Serialize, Deserialize)]
pub(super) struct Recording<R = Request> {
    /// The name of the stand-in, which tells the release.
    program: PathBuf,
    pub arguments: Vec<String>,
    pub request: R,
}

#[derive(Deserialize)]
pub(super) struct Request {
    pub language: String,
    pub sources: BTreeMap<String, SourceText>,
    pub settings: Map<String, Value>,
}

#[derive(Deserialize)]
pub(super) struct SourceText {
    pub content: String,
}

impl Recorder {
    /// Returns a recorder if this process has been started to record a request. It should then
    /// call [`Recorder::run`] and exit.
    pub fn of_this_process() -> Option<Recorder> {
        let folder = env::var_os(FOLDER_VARIABLE)?.into();
        let has_request = env::args_os().any(|argument| argument == "--standard-json");
        has_request.then_some(Recorder { folder })
    }

    /// Saves the request on standard input, and answers on standard output.
    pub fn run(&self) -> Result<()> {
        let mut text = String::new();
        io::stdin().read_to_string(&mut text)?;
        let mut words = env::args_os().map(|word| word.to_string_lossy().into_owned());
        let recording = Recording {
            program: words.next().unwrap_or_default().into(),
            arguments: words.collect(),
            request: RawValue::from_string(text)?,
        };

        // forge runs several compilers at once, so each needs a file name of its own.
        let (file, _) = NamedTempFile::new_in(&self.folder)?.keep()?;
        let mut file = BufWriter::new(file);
        serde_json::to_writer(&mut file, &recording)?;
        file.flush()?;
        Ok(writeln!(io::stdout(), "{{}}")?)
    }
}

impl Recording {
    /// Reads all recordings in a folder, in no particular order.
    pub(super) fn read_all(folder: &Path) -> Result<Vec<Recording>> {
        let mut recordings = Vec::new();
        for entry in fs::read_dir(folder)? {
            let recording = serde_json::from_slice(&fs::read(entry?.path())?);
            recordings.push(recording.context("cannot understand a request of forge")?);
        }
        Ok(recordings)
    }

    /// The release that forge has asked for.
    pub(super) fn version(&self) -> Result<Version> {
        let name = self
            .program
            .file_name()
            .unwrap_or_default()
            .to_string_lossy();
        let version = name.trim_start_matches("solc-").trim_end_matches(".exe");
        Version::parse(version).with_context(|| format!("forge has run `{name}`, of no release"))
    }
}
