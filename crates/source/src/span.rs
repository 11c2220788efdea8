//! Byte ranges in source files.

use std::ops::Range;

use crate::FileId;

/// A half-open byte range of one file.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
pub struct Span {
    /// The file that the offsets refer to.
    pub file: FileId,
    /// The offset of the first byte.
    pub start: u32,
    /// The offset after the last byte.
    pub end: u32,
}

impl Span {
    /// The span of generated code that stands for no source text.
    pub const NONE: Span = Span {
        file: FileId::from_raw_unchecked(u32::MAX),
        start: 0,
        end: 0,
    };

    /// The range `start..end` of `file`.
    pub fn new(file: FileId, start: u32, end: u32) -> Span {
        Span { file, start, end }
    }

    /// The span for a diagnostic that is about a file as a whole. It has no valid range.
    pub fn whole_file(file: FileId) -> Span {
        Span {
            file,
            start: u32::MAX,
            end: u32::MAX,
        }
    }

    /// Whether the span was made by [`Span::whole_file`].
    pub fn is_whole_file(self) -> bool {
        self.start == u32::MAX
    }

    /// Whether the span belongs to no file, like [`Span::NONE`].
    pub fn is_none(self) -> bool {
        self.file == Span::NONE.file
    }

    /// From the start of `self` to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span {
            end: last.end,
            ..self
        }
    }

    /// Whether `inner` lies within this span. A span contains itself.
    pub fn contains(self, inner: Span) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }

    /// The offsets as an index into the text of the file.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}
