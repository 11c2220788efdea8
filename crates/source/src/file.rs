//! Source files and positions within them.

use std::sync::OnceLock;

use oxc_index::{IndexVec, define_index_type};

define_index_type! {
    /// A file, numbered in the order of loading. That order must not reach any output.
    pub struct FileId = u32;
}

/// All files of one compilation. Their text lives in the compilation's arena or its input.
pub type Sources<'a> = IndexVec<FileId, SourceFile<'a>>;

/// The name and the text of one file.
#[derive(Debug)]
pub struct SourceFile<'a> {
    /// The source unit name.
    pub name: &'a str,
    /// The whole contents.
    pub text: &'a str,
    /// The offset of each line. It is computed on first use.
    line_starts: OnceLock<Vec<u32>>,
}

/// A place in a file, as people count it but starting from zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineColumn {
    /// The number of line feeds before the place.
    pub line: usize,
    /// The number of characters between the start of the line and the place.
    pub column: usize,
}

impl<'a> SourceFile<'a> {
    /// Wraps a text without reading it.
    pub fn new(name: &'a str, text: &'a str) -> Self {
        SourceFile {
            name,
            text,
            line_starts: OnceLock::new(),
        }
    }

    /// The line and column of a byte offset. An offset within a character is rounded down.
    pub fn position(&self, offset: u32) -> LineColumn {
        let starts = self.line_starts();
        let line = starts.partition_point(|&start| start <= offset) - 1;
        let before =
            &self.text[starts[line] as usize..self.text.floor_char_boundary(offset as usize)];
        LineColumn {
            line,
            column: before.chars().count(),
        }
    }

    /// The text of a line without its line break.
    pub fn line(&self, line: usize) -> &'a str {
        self.text[self.line_starts()[line] as usize..]
            .lines()
            .next()
            .unwrap_or("")
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let after_breaks =
                memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|offset| offset as u32 + 1);
            std::iter::once(0).chain(after_breaks).collect()
        })
    }
}
