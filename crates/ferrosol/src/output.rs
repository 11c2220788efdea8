//! What a compilation gives: solc's Standard JSON output as types.
//!
//! Each artifact is rendered to JSON by the thread that makes it, so writing the output only copies text.

use std::collections::BTreeMap;
use std::io;

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use crate::{Artifact, Message, Timings};

#[derive(Debug, Default)]
pub struct Output {
    /// By file and then by name. A contract with nothing selected is left out.
    pub contracts: BTreeMap<String, BTreeMap<String, Artifacts>>,
    /// Warnings too.
    pub errors: Vec<Message>,
    /// The outputs that describe the whole compilation.
    pub shared: Artifacts,
    /// Empty if the sources have errors.
    pub sources: BTreeMap<String, SourceOutput>,
    /// Empty unless [`Options::timings`](crate::Options::timings) is set.
    pub timings: Timings,
}

#[derive(Debug)]
pub struct SourceOutput {
    /// As JSON.
    pub ast: Option<String>,
    /// The number that stands for the file in source maps.
    pub id: u32,
}

/// Selected outputs, each as JSON.
#[derive(Debug, Default)]
pub struct Artifacts(pub(crate) Vec<(Artifact, Box<RawValue>)>);

impl Output {
    /// Writes the answer in Standard JSON.
    pub fn write_json(&self, out: &mut impl io::Write) -> io::Result<()> {
        fn member(out: &mut impl io::Write, key: &str, value: &impl Serialize) -> io::Result<()> {
            write!(out, "\"{key}\":")?;
            serde_json::to_writer(&mut *out, value)?;
            out.write_all(b",")
        }
        out.write_all(b"{")?;
        if !self.contracts.is_empty() {
            member(out, "contracts", &self.contracts)?;
        }
        if !self.errors.is_empty() {
            member(out, "errors", &self.errors)?;
        }
        if !self.shared.0.is_empty() {
            member(
                out,
                "ethdebug",
                &Nested(
                    self.shared
                        .0
                        .iter()
                        .map(|(artifact, json)| {
                            (artifact.name().trim_start_matches("ethdebug."), &**json)
                        })
                        .collect(),
                ),
            )?;
        }
        out.write_all(b"\"sources\":{")?;
        // A tree is copied as text: parsing it, as serde would need, takes longer than making it.
        for (index, (name, source)) in self.sources.iter().enumerate() {
            write!(
                out,
                "{}{}:{{",
                if index == 0 { "" } else { "," },
                ferrosol_artifacts::json(name)
            )?;
            source
                .ast
                .iter()
                .try_for_each(|ast| write!(out, "\"ast\":{ast},"))?;
            write!(out, "\"id\":{}}}", source.id)?;
        }
        out.write_all(b"}}")
    }

    pub fn to_json(&self) -> String {
        let mut bytes = Vec::new();
        self.write_json(&mut bytes).expect("memory takes any bytes");
        String::from_utf8(bytes).expect("JSON is text")
    }

    pub fn has_errors(&self) -> bool {
        self.errors.iter().any(Message::is_error)
    }

    pub(crate) fn failure(errors: impl IntoIterator<Item = Message>) -> Output {
        Output {
            errors: errors.into_iter().collect(),
            ..Output::default()
        }
    }

    pub(crate) fn add_contract(&mut self, file: &str, name: &str, artifacts: Artifacts) {
        if !artifacts.0.is_empty() {
            self.contracts
                .entry(file.to_owned())
                .or_default()
                .insert(name.to_owned(), artifacts);
        }
    }
}

impl Artifacts {
    pub(crate) fn push(&mut self, artifact: Artifact, json: Box<RawValue>) {
        self.0.push((artifact, json));
    }

    pub fn json(&self, artifact: Artifact) -> Option<&RawValue> {
        self.0
            .iter()
            .find(|entry| entry.0 == artifact)
            .map(|entry| &*entry.1)
    }

    /// An output as a type of its shape.
    pub fn parse<T: serde::de::DeserializeOwned>(&self, artifact: Artifact) -> Option<T> {
        serde_json::from_str(self.json(artifact)?.get()).ok()
    }

    /// The content of an output that is a string, such as bytecode in hex.
    pub fn text(&self, artifact: Artifact) -> Option<String> {
        self.parse(artifact)
    }
}

impl Serialize for Artifacts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Nested(
            self.0
                .iter()
                .map(|(artifact, json)| (artifact.name(), &**json))
                .collect(),
        )
        .serialize(serializer)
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
        serializer.collect_map(
            self.0
                .chunk_by(|a, b| split(a.0).0 == split(b.0).0)
                .map(|group| {
                    (
                        split(group[0].0).0,
                        Nested(
                            group
                                .iter()
                                .map(|&(path, json)| (split(path).1, json))
                                .collect(),
                        ),
                    )
                }),
        )
    }
}
