//! The result of a compilation: solc's Standard JSON output as types.
//!
//! Each artifact is rendered to JSON by the thread that makes it, so writing the whole output only
//! has to copy text. That is not left to serde, which would have to parse each text first.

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
        AnswerWriter::new(out).write_output(self)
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

/// One member of the answer's `sources`.
#[derive(Clone, Copy)]
pub(crate) struct ListedSource<'s> {
    pub name: &'s str,
    pub id: u32,
    pub ast: Option<&'s str>,
}

impl<'s> ListedSource<'s> {
    pub(crate) fn new(name: &'s str, outputs: &'s SourceOutput) -> Self {
        ListedSource {
            name,
            id: outputs.id,
            ast: outputs.ast.as_deref(),
        }
    }

    /// Copies it into an entry of [`Output::sources`].
    pub(crate) fn to_entry(self) -> (String, SourceOutput) {
        let outputs = SourceOutput {
            ast: self.ast.map(str::to_owned),
            id: self.id,
        };
        (self.name.to_owned(), outputs)
    }
}

/// Writes an answer in Standard JSON, part by part. The parts must come in the order of the text:
/// the contracts by file and name, the messages, the sources by name, and the end.
pub(crate) struct AnswerWriter<W> {
    out: W,
    /// The file of the last contract that has been written.
    last_file: Option<String>,
    source_count: usize,
}

impl<W: io::Write> AnswerWriter<W> {
    pub(crate) fn new(out: W) -> Self {
        AnswerWriter {
            out,
            last_file: None,
            source_count: 0,
        }
    }

    /// Writes all parts of `output`, and the end.
    pub(crate) fn write_output(&mut self, output: &Output) -> io::Result<()> {
        for (file, in_file) in &output.contracts {
            for (name, artifacts) in in_file {
                self.write_contract(file, name, artifacts)?;
            }
        }
        self.write_messages(&output.errors, &output.shared)?;
        for (name, source) in &output.sources {
            self.write_source(ListedSource::new(name, source))?;
        }
        self.write_end()
    }

    /// Writes the outputs of a contract, if it has any.
    pub(crate) fn write_contract(
        &mut self,
        file: &str,
        name: &str,
        artifacts: &Artifacts,
    ) -> io::Result<()> {
        if artifacts.0.is_empty() {
            return Ok(());
        }
        let out = &mut self.out;
        if self.last_file.as_deref() == Some(file) {
            out.write_all(b",")?;
        } else {
            match self.last_file.replace(file.to_owned()) {
                None => out.write_all(br#"{"contracts":{"#)?,
                Some(_) => out.write_all(b"},")?,
            }
            write_key(out, file)?;
            out.write_all(b"{")?;
        }
        write_key(out, name)?;
        artifacts.write("", out)
    }

    /// Writes all that stands between the contracts and the sources.
    pub(crate) fn write_messages(
        &mut self,
        errors: &[Message],
        shared: &Artifacts,
    ) -> io::Result<()> {
        let out = &mut self.out;
        match self.last_file {
            None => out.write_all(b"{")?,
            Some(_) => out.write_all(b"}},")?,
        }
        if !errors.is_empty() {
            write_key(out, "errors")?;
            serde_json::to_writer(&mut *out, errors)?;
            out.write_all(b",")?;
        }
        if !shared.0.is_empty() {
            write_key(out, "ethdebug")?;
            shared.write("ethdebug.", out)?;
            out.write_all(b",")?;
        }
        out.write_all(br#""sources":{"#)
    }

    pub(crate) fn write_source(&mut self, source: ListedSource) -> io::Result<()> {
        let out = &mut self.out;
        if self.source_count > 0 {
            out.write_all(b",")?;
        }
        self.source_count += 1;
        write_key(out, source.name)?;
        out.write_all(b"{")?;
        if let Some(ast) = source.ast {
            write!(out, r#""ast":{ast},"#)?;
        }
        write!(out, r#""id":{}}}"#, source.id)
    }

    pub(crate) fn write_end(&mut self) -> io::Result<()> {
        self.out.write_all(b"}}")
    }
}

fn write_key(out: &mut impl io::Write, key: &str) -> io::Result<()> {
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
fn write_nested(out: &mut impl io::Write, members: &[NestedMember]) -> io::Result<()> {
    if let [NestedMember { path: "", json }] = members {
        return out.write_all(json.as_bytes());
    }
    out.write_all(b"{")?;
    let groups = members.chunk_by(|left, right| left.key() == right.key());
    for (index, group) in groups.enumerate() {
        if index > 0 {
            out.write_all(b",")?;
        }
        write_key(out, group[0].key())?;
        let inner: Vec<NestedMember> = group.iter().map(NestedMember::without_key).collect();
        write_nested(out, &inner)?;
    }
    out.write_all(b"}")
}
