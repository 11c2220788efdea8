//! Turns spans into lines, and numbers the files and the chains of inlined calls as they are met.

use ferrosol_source::{FileId, Sources, Span};
use indexmap::IndexSet;
use serde_json::{Value as Json, json};

/// An excerpt of more characters ends in an ellipsis.
const MAX_EXCERPT: usize = 60;

/// The number of a file, and a line from one.
pub(super) type Place = Option<[usize; 2]>;

pub(super) struct Places<'p> {
    sources: &'p Sources<'p>,
    files: IndexSet<FileId>,
    chains: IndexSet<Vec<Span>>,
}

impl<'p> Places<'p> {
    pub(super) fn new(sources: &'p Sources<'p>) -> Places<'p> {
        Places {
            sources,
            files: IndexSet::new(),
            chains: IndexSet::from([Vec::new()]),
        }
    }

    /// The line on which a span starts.
    pub(super) fn of(&mut self, span: Span) -> Place {
        if span.is_none() {
            return None;
        }
        let file = self.files.insert_full(span.file).0;
        Some([file, self.sources[span.file].position(span.start).line + 1])
    }

    /// The number of a chain of inlined calls, given from the innermost. The empty chain has the number zero.
    pub(super) fn chain(&mut self, calls: impl Iterator<Item = Span>) -> usize {
        self.chains
            .insert_full(calls.filter(|call| !call.is_none()).collect())
            .0
    }

    /// The start of a span's text, on one line.
    pub(super) fn excerpt(&self, span: Span) -> String {
        let mut excerpt = String::new();
        for word in self.sources[span.file].text[span.range()].split_whitespace() {
            excerpt.push_str(word);
            if let Some((end, _)) = excerpt.char_indices().nth(MAX_EXCERPT) {
                return format!("{}…", &excerpt[..end]);
            }
            excerpt.push(' ');
        }
        excerpt.trim_end().to_owned()
    }

    pub(super) fn chains(&mut self) -> Json {
        let chains = self.chains.clone();
        chains
            .iter()
            .map(|calls| {
                calls
                    .iter()
                    .map(|&call| json!(self.of(call)))
                    .collect::<Json>()
            })
            .collect()
    }

    pub(super) fn files(&self) -> Json {
        let files = self.files.iter().map(|&file| &self.sources[file]);
        files
            .map(|file| json!({ "name": file.name, "text": file.text }))
            .collect()
    }
}
