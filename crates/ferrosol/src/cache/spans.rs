//! What a key says about the spans of an object.
//!
//! Passes mostly carry spans along, but some compare them. Two guards are joined only if their
//! spans start together, for example. A key has to fix the result of each such comparison, and
//! should say no more than that, so that it survives as many edits as it can.
//!
//! No pass computes with offsets. One that orders spans in an optimized build must be taken into
//! account in [`SpanDetail::read_with`]. `cargo xtask rebuilds` finds it otherwise.

use std::cmp::Reverse;

use ferrosol_opt::OptimizerSettings;
use ferrosol_source::{FileId, Span};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::digest::Digest;

/// How much is known of some spans. Each level implies those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum SpanDetail {
    /// Which spans share a file, start together, or contain one another. This survives a comment,
    /// and a function that is moved within its contract.
    Nesting,
    /// The order of all files, starts and ends. This survives a comment.
    Order,
    /// The numbers themselves.
    Offsets,
}

impl SpanDetail {
    /// The most that the passes read with these settings.
    pub(super) fn read_with(settings: &OptimizerSettings) -> SpanDetail {
        if settings.counts.is_some() {
            // A profile has its counts by span.
            SpanDetail::Offsets
        } else if !settings.optimize {
            // The branches that coverage tools count are placed in the order of the source.
            SpanDetail::Order
        } else {
            SpanDetail::Nesting
        }
    }

    /// Adds at least this much about `spans`, which are distinct, to `digest`.
    pub(super) fn describe(self, spans: &[Span], digest: &mut Digest) {
        match self {
            SpanDetail::Nesting => {
                let tree = nesting(spans);
                digest.add(&tree);
                if tree.is_none() {
                    digest.add(order(spans));
                }
            }
            SpanDetail::Order => digest.add(order(spans)),
            SpanDetail::Offsets => digest.add(spans),
        }
    }
}

/// The place of a span in the tree of all spans.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Nesting {
    /// No other span contains it. Files are numbered in the order of their first span in the list.
    Outermost { file: usize },
    /// The span at the index `parent` is the smallest that contains it.
    Within {
        parent: usize,
        starts_together: bool,
    },
}

/// The place of each span. Returns `None` if they form no tree, because two overlap in part, or
/// because one is empty and so may lie at the edge of two others.
fn nesting(spans: &[Span]) -> Option<Vec<Nesting>> {
    let mut files = IndexSet::<FileId, FxBuildHasher>::default();
    let mut places = Vec::with_capacity(spans.len());
    for span in spans {
        let (file, _) = files.insert_full(span.file);
        places.push(Nesting::Outermost { file });
    }

    // In this order, each span comes after all that contain it.
    let mut sorted: Vec<(usize, Span)> = spans.iter().copied().enumerate().collect();
    sorted.sort_unstable_by_key(|(_, span)| (span.file, span.start, Reverse(span.end)));

    let mut enclosing: Vec<usize> = Vec::new();
    for (index, span) in sorted {
        if span.start >= span.end {
            return None;
        }
        while let Some(&parent) = enclosing.last() {
            let outer = spans[parent];
            if outer.contains(span) {
                places[index] = Nesting::Within {
                    parent,
                    starts_together: outer.start == span.start,
                };
                break;
            }
            if outer.file == span.file && span.start < outer.end {
                return None;
            }
            enclosing.pop();
        }
        enclosing.push(index);
    }
    Some(places)
}

/// The spans with each file and each offset replaced by its rank.
fn order(spans: &[Span]) -> Vec<Span> {
    let mut offsets = Vec::with_capacity(2 * spans.len());
    for (index, span) in spans.iter().enumerate() {
        offsets.push((span.file, span.start, 2 * index));
        offsets.push((span.file, span.end, 2 * index + 1));
    }
    offsets.sort_unstable();

    let mut ranked = spans.to_vec();
    let files = offsets.chunk_by(|a, b| a.0 == b.0);
    for (file_rank, in_file) in files.enumerate() {
        for (rank, at_offset) in (0..).zip(in_file.chunk_by(|a, b| a.1 == b.1)) {
            for &(_, _, place) in at_offset {
                let span = &mut ranked[place / 2];
                span.file = FileId::new(file_rank);
                if place % 2 == 0 {
                    span.start = rank;
                } else {
                    span.end = rank;
                }
            }
        }
    }
    ranked
}

#[cfg(test)]
mod tests {
    use super::*;

    fn are_alike(detail: SpanDetail, a: &[Span], b: &[Span]) -> bool {
        let key = |spans| {
            let mut digest = Digest::default();
            detail.describe(spans, &mut digest);
            digest.into_key()
        };
        key(a) == key(b)
    }

    fn in_file(file: usize, ranges: &[(u32, u32)]) -> Vec<Span> {
        let span = |&(start, end): &(u32, u32)| Span::new(FileId::new(file), start, end);
        ranges.iter().map(span).collect()
    }

    #[test]
    fn each_level_survives_the_edits_that_it_should() {
        let original = in_file(0, &[(0, 100), (10, 20), (30, 40)]);
        let commented = in_file(3, &[(5, 150), (15, 60), (70, 80)]);
        let swapped = in_file(0, &[(0, 100), (30, 40), (10, 20)]);

        let levels = [SpanDetail::Nesting, SpanDetail::Order, SpanDetail::Offsets];
        let survives = |edited| levels.map(|detail| are_alike(detail, &original, edited));
        assert_eq!(survives(&commented), [true, true, false]);
        assert_eq!(survives(&swapped), [true, false, false]);
    }

    /// Tries every list of three distinct spans with offsets up to 4 in two files.
    #[test]
    fn lists_with_the_same_description_agree_on_every_comparison() {
        let mut all = Vec::new();
        for file in 0..2 {
            for start in 0..=4 {
                all.extend((start..=4).map(|end| Span::new(FileId::new(file), start, end)));
            }
        }
        let compare = |a: Span, b: Span| {
            let same_file = a.file == b.file;
            let is_empty = a.start == a.end;
            [
                same_file,
                same_file && a.start == b.start,
                a.contains(b),
                is_empty,
            ]
        };

        let mut seen = std::collections::HashMap::new();
        for index in 0..all.len().pow(3) {
            let spans = [0, 1, 2].map(|digit| all[index / all.len().pow(digit) % all.len()]);
            if spans[0] == spans[1] || spans[0] == spans[2] || spans[1] == spans[2] {
                continue;
            }
            let mut digest = Digest::default();
            SpanDetail::Nesting.describe(&spans, &mut digest);
            let results = spans.map(|a| spans.map(|b| compare(a, b)));
            let earlier = *seen.entry(digest.into_key()).or_insert(results);
            assert_eq!(earlier, results, "{spans:?}");
        }
    }
}
