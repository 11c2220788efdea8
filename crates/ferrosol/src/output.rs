//! What a compilation gives: solc's Standard JSON output as types.
//!
//! Each artifact is rendered to JSON by the thread that makes it, so writing the output only copies text.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use crate::{Artifact, Message};

#[derive(Debug, Default, Serialize)]
pub struct Output {
    /// By file and then by name. A contract with nothing selected is left out.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub contracts: BTreeMap<String, BTreeMap<String, Artifacts>>,
    /// Warnings too.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<Message>,
    /// The outputs that describe the whole compilation.
    #[serde(flatten)]
    pub shared: Artifacts,
    /// Empty if the sources have errors.
    pub sources: BTreeMap<String, SourceOutput>,
    /// The time of each step, summed over threads, if [`Options::timings`](crate::Options::timings) is set.
    #[serde(skip)]
    pub timings: Vec<(&'static str, Duration)>,
}

#[derive(Debug, Serialize)]
pub struct SourceOutput {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ast: Option<Box<RawValue>>,
    /// The number that stands for the file in source maps.
    pub id: u32,
}

/// Selected outputs, each as JSON.
#[derive(Debug, Default)]
pub struct Artifacts(pub(crate) Vec<(Artifact, Box<RawValue>)>);

impl Output {
    pub fn has_errors(&self) -> bool {
        self.errors.iter().any(Message::is_error)
    }

    pub(crate) fn failure(errors: impl IntoIterator<Item = Message>) -> Output {
        Output { errors: errors.into_iter().collect(), ..Output::default() }
    }

    pub(crate) fn add_contract(&mut self, file: &str, name: &str, artifacts: Artifacts) {
        if !artifacts.0.is_empty() {
            self.contracts.entry(file.to_owned()).or_default().insert(name.to_owned(), artifacts);
        }
    }
}

impl Artifacts {
    pub fn json(&self, artifact: Artifact) -> Option<&RawValue> {
        self.0.iter().find(|entry| entry.0 == artifact).map(|entry| &*entry.1)
    }

    /// The content of an output that is a string, such as bytecode in hex.
    pub fn text(&self, artifact: Artifact) -> Option<String> {
        serde_json::from_str(self.json(artifact)?.get()).ok()
    }
}

impl Serialize for Artifacts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Nested(self.0.iter().map(|(artifact, json)| (artifact.name(), &**json)).collect()).serialize(serializer)
    }
}

/// Values under sorted dotted paths, written as objects within objects.
struct Nested<'a>(Vec<(&'a str, &'a RawValue)>);

impl Serialize for Nested<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        fn split(path: &str) -> (&str, &str) {
            path.split_once('.').unwrap_or((path, ""))
        }
        if let [("", json)] = self.0[..] {
            return json.serialize(serializer);
        }
        serializer.collect_map(self.0.chunk_by(|a, b| split(a.0).0 == split(b.0).0).map(|group| {
            (split(group[0].0).0, Nested(group.iter().map(|&(path, json)| (split(path).1, json)).collect()))
        }))
    }
}
