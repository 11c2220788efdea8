//! The result of a compilation: solc's Standard JSON output as types.
//!
//! Each artifact is rendered to JSON by the thread that makes it, so writing the whole output only
//! has to copy text.

use std::collections::BTreeMap;
use std::io;

use ferrosol_source::Timings;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use crate::input::Artifact;
use crate::message::Message;

/// The answer to one request.
#[derive(Debug, Default)]
pub struct Output {
    /// The outputs of each contract, by file and then by name. A contract for which nothing is
    /// selected is left out.
    pub contracts: BTreeMap<String, BTreeMap<String, Artifacts>>,
    /// The errors and also the warnings, as in Standard JSON.
    pub errors: Vec<Message>,
    /// The outputs that describe the whole compilation.
    pub shared: Artifacts,
    /// The outputs of each file, by its name. It is empty if the sources have errors.
    pub sources: BTreeMap<String, SourceOutput>,
    /// The time of each step. It is empty unless [`Options::timings`](crate::Options::timings) is
    /// set.
    pub timings: Timings,
}

/// The outputs of one source file.
#[derive(Debug)]
pub struct SourceOutput {
    /// The file's AST as JSON, if it is selected.
    pub ast: Option<String>,
    /// The number that stands for the file in source maps.
    pub id: u32,
}

/// A set of outputs, each as JSON.
#[derive(Debug, Default)]
pub struct Artifacts(Vec<(Artifact, Box<RawValue>)>);

impl Output {
    /// Writes the answer in Standard JSON.
    pub fn write_json(&self, out: &mut impl io::Write) -> io::Result<()> {
        out.write_all(b"{")?;
        if !self.contracts.is_empty() {
            write_member(out, "contracts", &self.contracts)?;
        }
        if !self.errors.is_empty() {
            write_member(out, "errors", &self.errors)?;
        }
        if !self.shared.0.is_empty() {
            write_member(out, "ethdebug", &self.shared.nested("ethdebug."))?;
        }
        self.write_sources(out)?;
        out.write_all(b"}")
    }

    /// Returns the answer in Standard JSON.
    pub fn to_json(&self) -> String {
        let mut bytes = Vec::new();
        self.write_json(&mut bytes)
            .expect("writing to memory cannot fail");
        String::from_utf8(bytes).expect("JSON is text")
    }

    /// Whether the compilation has failed. Warnings do not count.
    pub fn has_errors(&self) -> bool {
        self.errors.iter().any(Message::is_error)
    }

    /// An answer that has nothing but errors.
    pub(crate) fn failure(errors: impl IntoIterator<Item = Message>) -> Output {
        Output {
            errors: errors.into_iter().collect(),
            ..Output::default()
        }
    }

    pub(crate) fn add_contract(&mut self, file: &str, name: &str, artifacts: Artifacts) {
        if !artifacts.0.is_empty() {
            let in_file = self.contracts.entry(file.to_owned()).or_default();
            in_file.insert(name.to_owned(), artifacts);
        }
    }

    /// This is written by hand so that each AST can be copied as text. serde would have to parse it
    /// first, which takes longer than making it did.
    fn write_sources(&self, out: &mut impl io::Write) -> io::Result<()> {
        out.write_all(br#""sources":{"#)?;
        for (index, (name, source)) in self.sources.iter().enumerate() {
            if index > 0 {
                out.write_all(b",")?;
            }
            write!(out, "{}:{{", ferrosol_artifacts::json(name))?;
            if let Some(ast) = &source.ast {
                write!(out, r#""ast":{ast},"#)?;
            }
            write!(out, r#""id":{}}}"#, source.id)?;
        }
        out.write_all(b"}")
    }
}

/// Writes a member of an object, and the comma after it.
fn write_member(out: &mut impl io::Write, key: &str, value: &impl Serialize) -> io::Result<()> {
    write!(out, r#""{key}":"#)?;
    serde_json::to_writer(&mut *out, value)?;
    out.write_all(b",")
}

impl Artifacts {
    /// An output as it is written in Standard JSON, or `None` if it is not among these.
    pub fn json(&self, artifact: Artifact) -> Option<&RawValue> {
        let (_, json) = self.0.iter().find(|(held, _)| *held == artifact)?;
        Some(json)
    }

    /// Reads an output as a `T`. Returns `None` if it is missing or has another shape.
    pub fn parse<T: serde::de::DeserializeOwned>(&self, artifact: Artifact) -> Option<T> {
        serde_json::from_str(self.json(artifact)?.get()).ok()
    }

    /// The content of an output that is a string, such as bytecode in hex.
    pub fn text(&self, artifact: Artifact) -> Option<String> {
        self.parse(artifact)
    }

    /// Outputs must be added in the order of [`Selection::iter`](crate::Selection::iter).
    pub(crate) fn push(&mut self, artifact: Artifact, json: Box<RawValue>) {
        self.0.push((artifact, json));
    }

    /// The outputs under their paths, without a `prefix` that all the paths have.
    fn nested(&self, prefix: &str) -> NestedObject<'_> {
        let members = self.0.iter().map(|(artifact, json)| {
            let path = artifact.name();
            NestedMember {
                path: path.strip_prefix(prefix).unwrap_or(path),
                json,
            }
        });
        NestedObject(members.collect())
    }
}

impl Serialize for Artifacts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.nested("").serialize(serializer)
    }
}

/// Values under sorted dotted paths, which are written as objects within objects. The paths `a.x`
/// and `a.y` give `{"a": {"x": …, "y": …}}`.
struct NestedObject<'a>(Vec<NestedMember<'a>>);

#[derive(Clone, Copy)]
struct NestedMember<'a> {
    path: &'a str,
    json: &'a RawValue,
}

impl<'a> NestedMember<'a> {
    /// The first segment of its path.
    fn key(&self) -> &'a str {
        self.path.split_once('.').map_or(self.path, |(key, _)| key)
    }

    /// The member as it is seen from within the object of its key.
    fn without_key(&self) -> NestedMember<'a> {
        NestedMember {
            path: self.path.split_once('.').map_or("", |(_, rest)| rest),
            json: self.json,
        }
    }
}

impl Serialize for NestedObject<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if let [NestedMember { path: "", json }] = self.0[..] {
            return json.serialize(serializer);
        }
        let mut map = serializer.serialize_map(None)?;
        for group in self.0.chunk_by(|left, right| left.key() == right.key()) {
            let inner = NestedObject(group.iter().map(NestedMember::without_key).collect());
            map.serialize_entry(group[0].key(), &inner)?;
        }
        map.end()
    }
}
