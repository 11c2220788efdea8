//! Writes an answer in Standard JSON while its parts are still being made.
//!
//! The outputs of the contracts are several times as large as the sources, and the ASTs about twenty
//! times. Threads make these parts roughly in the order of the answer. Each is written and freed as
//! soon as those before it have been written, so only a part that is finished early has to be kept.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};

use crate::message::Message;
use crate::output::{AnswerWriter, Artifacts, ListedSource, Output, SourceOutput};

/// The outputs of a contract, with its place in the answer.
pub(crate) struct ListedContract {
    pub file: String,
    pub name: String,
    pub artifacts: Artifacts,
}

/// The place that an answer is written to. All threads share it.
pub(crate) struct AnswerStream<'w>(Mutex<StreamState<'w>>);

struct StreamState<'w> {
    writer: AnswerWriter<&'w mut (dyn Write + Send)>,
    /// The warnings about the request itself, which come before all other messages.
    warnings: Vec<Message>,
    has_written_messages: bool,
    contracts: ReorderBuffer<ListedContract>,
    sources: ReorderBuffer<(String, SourceOutput)>,
    /// The first failure to write. Nothing is written after it.
    result: io::Result<()>,
}

/// Holds the items of a list that have come before their turn.
struct ReorderBuffer<T> {
    /// The index of the item whose turn it is.
    next: usize,
    waiting: BTreeMap<usize, T>,
}

impl<T> ReorderBuffer<T> {
    fn new() -> Self {
        ReorderBuffer {
            next: 0,
            waiting: BTreeMap::new(),
        }
    }

    /// Removes the item whose turn it is, if that has come.
    fn pop(&mut self) -> Option<T> {
        let item = self.waiting.remove(&self.next)?;
        self.next += 1;
        Some(item)
    }
}

impl<'w> AnswerStream<'w> {
    pub(crate) fn new(out: &'w mut (dyn Write + Send), warnings: Vec<Message>) -> Self {
        AnswerStream(Mutex::new(StreamState {
            writer: AnswerWriter::new(out),
            warnings,
            has_written_messages: false,
            contracts: ReorderBuffer::new(),
            sources: ReorderBuffer::new(),
            result: Ok(()),
        }))
    }

    /// Takes the contract with this index in the order of the answer.
    pub(crate) fn add_contract(&self, index: usize, contract: ListedContract) {
        self.update(|state| {
            state.contracts.waiting.insert(index, contract);
            while let Some(next) = state.contracts.pop() {
                let writer = &mut state.writer;
                writer.write_contract(&next.file, &next.name, &next.artifacts)?;
            }
            Ok(())
        });
    }

    /// Writes the messages and the shared outputs of `output`, once all contracts have been added.
    pub(crate) fn add_messages(&self, output: Output) {
        self.update(|state| {
            state.has_written_messages = true;
            let mut errors = std::mem::take(&mut state.warnings);
            errors.extend(output.errors);
            state.writer.write_messages(&errors, &output.shared)
        });
    }

    /// Takes the source with this index in the order of the answer, after the messages.
    pub(crate) fn add_source(&self, index: usize, source: ListedSource) {
        self.update(|state| {
            // An AST is borrowed from a buffer that is reused, and is copied only if it must wait.
            if index != state.sources.next {
                state.sources.waiting.insert(index, source.to_entry());
                return Ok(());
            }
            state.writer.write_source(source)?;
            state.sources.next += 1;
            while let Some((name, outputs)) = state.sources.pop() {
                state
                    .writer
                    .write_source(ListedSource::new(&name, &outputs))?;
            }
            Ok(())
        });
    }

    /// Ends the answer with what is left in `output`, the result of the compilation.
    ///
    /// That is all of it unless the messages have been added. If they have, an error in `output` is
    /// a panic of the compiler, for which the answer has no place any more.
    pub(crate) fn finish(self, output: &Output) -> io::Result<()> {
        let mut state = self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        state.result?;
        if !state.has_written_messages {
            return state.writer.write_output(output);
        }
        match output.errors.iter().find(|message| message.is_error()) {
            Some(error) => Err(io::Error::other(error.text.clone())),
            None => state.writer.write_end(),
        }
    }

    fn update(&self, write: impl FnOnce(&mut StreamState<'w>) -> io::Result<()>) {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if state.result.is_ok() {
            state.result = write(&mut state);
        }
    }
}

#[cfg(test)]
mod tests {
    use ferrosol_artifacts::json;
    use ferrosol_source::ErrorType;
    use serde_json::Value;

    use super::*;
    use crate::input::Artifact;

    /// The second contract has no outputs.
    fn contract(index: usize) -> ListedContract {
        let mut artifacts = Artifacts::default();
        if index != 1 {
            artifacts.push(Artifact::Abi, json(&index));
        }
        ListedContract {
            file: ["a", "b", "c", "c"][index].to_owned(),
            name: format!("C{index}"),
            artifacts,
        }
    }

    fn source(index: usize) -> ListedSource<'static> {
        ListedSource {
            name: ["a", "b", "c", "d"][index],
            id: index as u32,
            ast: (index == 2).then_some("{}"),
        }
    }

    fn bug() -> Output {
        Output::failure([Message::general(ErrorType::Fatal, "a bug")])
    }

    #[test]
    fn parts_are_written_in_order_however_they_come() {
        for order in [[0, 1, 2, 3], [3, 2, 1, 0], [1, 0, 3, 2], [0, 2, 3, 1]] {
            let mut text = Vec::new();
            let stream = AnswerStream::new(&mut text, Vec::new());
            for index in order {
                stream.add_contract(index, contract(index));
            }
            stream.add_messages(Output::default());
            for index in order {
                stream.add_source(index, source(index));
            }
            stream.finish(&Output::default()).unwrap();
            let expected = concat!(
                r#"{"contracts":{"a":{"C0":{"abi":0}},"c":{"C2":{"abi":2},"C3":{"abi":3}}},"#,
                r#""sources":{"a":{"id":0},"b":{"id":1},"c":{"ast":{},"id":2},"d":{"id":3}}}"#
            );
            assert_eq!(String::from_utf8(text).unwrap(), expected);
        }
    }

    #[test]
    fn a_failure_to_write_is_returned() {
        let mut full: &mut [u8] = &mut [0; 16];
        let stream = AnswerStream::new(&mut full, Vec::new());
        stream.add_contract(0, contract(0));
        assert!(stream.finish(&Output::default()).is_err());
    }

    #[test]
    fn a_panic_among_the_contracts_is_reported_in_the_answer() {
        let mut text = Vec::new();
        let stream = AnswerStream::new(&mut text, Vec::new());
        stream.add_contract(0, contract(0));
        stream.add_contract(2, contract(2));
        stream.finish(&bug()).unwrap();
        let answer: Value = serde_json::from_slice(&text).unwrap();
        assert_eq!(answer["errors"][0]["message"], "a bug");
    }

    #[test]
    fn a_panic_among_the_sources_leaves_the_answer_unfinished() {
        let mut text = Vec::new();
        let stream = AnswerStream::new(&mut text, Vec::new());
        stream.add_messages(Output::default());
        assert_eq!(stream.finish(&bug()).unwrap_err().to_string(), "a bug");
        assert!(serde_json::from_slice::<Value>(&text).is_err());
    }
}
