//! The tables through which an explanation refers to the sources.

use ferrosol_source::{FileId, Sources, Span};
use indexmap::IndexSet;
use serde_json::{Value as Json, json};

/// An excerpt of more characters than this is cut, and ends in an ellipsis.
const MAX_EXCERPT_CHARS: usize = 60;

/// Numbers the files and the chains of inlined calls in the order in which they are met.
pub(super) struct SourceTables<'t> {
    sources: &'t Sources<'t>,
    files: IndexSet<FileId>,
    /// Each chain lists its calls from the innermost outward.
    chains: IndexSet<Vec<Span>>,
}

impl<'t> SourceTables<'t> {
    pub(super) fn new(sources: &'t Sources<'t>) -> Self {
        SourceTables {
            sources,
            files: IndexSet::new(),
            chains: IndexSet::from([Vec::new()]),
        }
    }

    /// Where a span starts, as `[file number, line]` with lines counted from one. Code that has no
    /// span has the place `null`.
    pub(super) fn place(&mut self, span: Span) -> Json {
        if span.is_none() {
            return Json::Null;
        }
        let (file_number, _) = self.files.insert_full(span.file);
        let line = self.sources[span.file].position(span.start).line + 1;
        json!([file_number, line])
    }

    /// The number of a chain of inlined calls. The empty chain has the number zero.
    pub(super) fn chain(&mut self, calls: impl Iterator<Item = Span>) -> usize {
        let chain = calls.filter(|call| !call.is_none()).collect();
        let (number, _) = self.chains.insert_full(chain);
        number
    }

    /// The start of a span's text, on one line.
    pub(super) fn excerpt(&self, span: Span) -> String {
        let text = &self.sources[span.file].text[span.range()];
        let mut excerpt = String::new();
        for word in text.split_whitespace() {
            excerpt.push_str(word);
            if let Some((end, _)) = excerpt.char_indices().nth(MAX_EXCERPT_CHARS) {
                return format!("{}…", &excerpt[..end]);
            }
            excerpt.push(' ');
        }
        excerpt.trim_end().to_owned()
    }

    /// The places of each chain's calls. This can add to the table of files.
    pub(super) fn describe_chains(&mut self) -> Json {
        let mut described = Vec::new();
        for chain in self.chains.clone() {
            let places = chain.into_iter().map(|call| self.place(call));
            described.push(Json::Array(places.collect()));
        }
        Json::Array(described)
    }

    /// The name and the text of each file.
    pub(super) fn describe_files(&self) -> Json {
        self.files
            .iter()
            .map(|&id| &self.sources[id])
            .map(|file| json!({ "name": file.name, "text": file.text }))
            .collect()
    }
}
