//! The result of a compilation: solc's Standard JSON output as types.
//!
//! Each artifact is rendered to JSON by the thread that makes it, so writing the whole output only
//! has to copy text.

use std::collections::BTreeMap;
use std::io;

use ferrosol_artifacts::Json;
use ferrosol_source::Timings;
use serde::ser::Error;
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
pub struct Artifacts(Vec<(Artifact, Json)>);

impl Output {
    /// Writes the answer in Standard JSON.
    pub fn write_json(&self, out: &mut impl io::Write) -> io::Result<()> {
        self.write_head(&[], out)?;
        for (index, (name, source)) in self.sources.iter().enumerate() {
            let listed = ListedSource {
                index,
                name,
                id: source.id,
                ast: source.ast.as_deref(),
            };
            listed.write(out)?;
        }
        out.write_all(ANSWER_END)
    }

    /// Writes the answer up to the first of its sources. The `first_errors` come before its own.
    pub(crate) fn write_head(
        &self,
        first_errors: &[Message],
        out: &mut impl io::Write,
    ) -> io::Result<()> {
        out.write_all(b"{")?;
        if !self.contracts.is_empty() {
            out.write_all(br#""contracts":"#)?;
            write_object(out, &self.contracts, |out, in_file| {
                write_object(out, in_file, |out, artifacts| artifacts.write("", out))
            })?;
            out.write_all(b",")?;
        }
        let errors: Vec<&Message> = first_errors.iter().chain(&self.errors).collect();
        if !errors.is_empty() {
            out.write_all(br#""errors":"#)?;
            serde_json::to_writer(&mut *out, &errors)?;
            out.write_all(b",")?;
        }
        if !self.shared.0.is_empty() {
            out.write_all(br#""ethdebug":"#)?;
            self.shared.write("ethdebug.", out)?;
            out.write_all(b",")?;
        }
        out.write_all(br#""sources":{"#)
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
}

/// What follows the last source in the answer.
pub(crate) const ANSWER_END: &[u8] = b"}}";

/// One member of the answer's `sources`.
#[derive(Clone, Copy)]
pub(crate) struct ListedSource<'s> {
    /// Its position among the members, which are sorted by name.
    pub index: usize,
    pub name: &'s str,
    pub id: u32,
    pub ast: Option<&'s str>,
}

impl ListedSource<'_> {
    /// Writes the member, with the comma before it.
    pub(crate) fn write(&self, out: &mut impl io::Write) -> io::Result<()> {
        write_key(out, self.index, self.name)?;
        out.write_all(b"{")?;
        if let Some(ast) = self.ast {
            write!(out, r#""ast":{ast},"#)?;
        }
        write!(out, r#""id":{}}}"#, self.id)
    }
}

/// Writes an object. This is not left to serde, which would have to parse each finished text.
fn write_object<W: io::Write, T>(
    out: &mut W,
    members: impl IntoIterator<Item = (impl AsRef<str>, T)>,
    write_value: impl Fn(&mut W, T) -> io::Result<()>,
) -> io::Result<()> {
    out.write_all(b"{")?;
    for (index, (key, value)) in members.into_iter().enumerate() {
        write_key(out, index, key.as_ref())?;
        write_value(out, value)?;
    }
    out.write_all(b"}")
}

/// Writes all that comes before the value of the member with this index.
fn write_key(out: &mut impl io::Write, index: usize, key: &str) -> io::Result<()> {
    if index > 0 {
        out.write_all(b",")?;
    }
    serde_json::to_writer(&mut *out, key)?;
    out.write_all(b":")
}

impl Artifacts {
    /// An output as it is written in Standard JSON, or `None` if it is not among these.
    pub fn json(&self, artifact: Artifact) -> Option<&RawValue> {
        serde_json::from_str(self.find(artifact)?).ok()
    }

    /// Reads an output as a `T`. Returns `None` if it is missing or has another shape.
    pub fn parse<T: serde::de::DeserializeOwned>(&self, artifact: Artifact) -> Option<T> {
        serde_json::from_str(self.find(artifact)?).ok()
    }

    /// The content of an output that is a string, such as bytecode in hex.
    pub fn text(&self, artifact: Artifact) -> Option<String> {
        self.parse(artifact)
    }

    /// Outputs must be added in the order of [`Selection::iter`](crate::Selection::iter).
    pub(crate) fn push(&mut self, artifact: Artifact, json: Json) {
        self.0.push((artifact, json));
    }

    fn find(&self, artifact: Artifact) -> Option<&str> {
        let (_, json) = self.0.iter().find(|(held, _)| *held == artifact)?;
        Some(json.get())
    }

    /// Writes the outputs under their paths, without a `prefix` that all the paths have.
    fn write(&self, prefix: &str, out: &mut impl io::Write) -> io::Result<()> {
        let mut members = Vec::with_capacity(self.0.len());
        for (artifact, json) in &self.0 {
            let path = artifact.name();
            let path = path.strip_prefix(prefix).unwrap_or(path);
            members.push(NestedMember { path, json });
        }
        write_nested(out, &members)
    }
}

impl Serialize for Artifacts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut text = Vec::new();
        self.write("", &mut text).map_err(S::Error::custom)?;
        let object: &RawValue = serde_json::from_slice(&text).map_err(S::Error::custom)?;
        object.serialize(serializer)
    }
}

/// A value under a dotted path.
#[derive(Clone, Copy)]
struct NestedMember<'a> {
    path: &'a str,
    json: &'a Json,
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

/// Writes members, which are sorted by path, as objects within objects. The paths `a.x` and `a.y`
/// give `{"a": {"x": …, "y": …}}`.
fn write_nested<W: io::Write>(out: &mut W, members: &[NestedMember]) -> io::Result<()> {
    if let [NestedMember { path: "", json }] = members {
        return out.write_all(json.get().as_bytes());
    }
    let groups = members.chunk_by(|left, right| left.key() == right.key());
    let keyed_groups = groups.map(|group| (group[0].key(), group));
    write_object(out, keyed_groups, |out, group| {
        let inner: Vec<NestedMember> = group.iter().map(NestedMember::without_key).collect();
        write_nested(out, &inner)
    })
}
