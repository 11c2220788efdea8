//! Compiled code with the places in which a deployment of it can differ.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use anyhow::{Context, Result};
use ferrosol::{Artifact, Artifacts, CodePart};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::introspection::ChangedTrailers;
use crate::trailer::Trailer;

/// Which of a contract's two pieces of code is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CodeKind {
    /// The code that the contract's account holds.
    Runtime,
    /// The code that deploys the contract.
    Creation,
}

impl CodeKind {
    pub(crate) const BOTH: [CodeKind; 2] = [CodeKind::Runtime, CodeKind::Creation];

    pub(crate) fn artifact(self, part: CodePart) -> Artifact {
        match self {
            CodeKind::Runtime => Artifact::Runtime(part),
            CodeKind::Creation => Artifact::Creation(part),
        }
    }
}

impl fmt::Display for CodeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            CodeKind::Runtime => "runtime code",
            CodeKind::Creation => "creation code",
        })
    }
}

/// A value that is filled in at deployment. All its copies in the code must be equal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Blank {
    /// An immutable, by its key in the output `immutableReferences`.
    Immutable(String),
    /// The address of the library `file:Name`.
    Library(String),
}

enum HoleKind {
    Blank(Blank),
    /// A trailer, with what it means if it differs.
    Trailer(ChangedTrailers),
}

/// Bytes that a deployment need not share with the build.
struct Hole {
    range: Range<usize>,
    kind: HoleKind,
}

/// One piece of code as it was built.
pub(crate) struct Template {
    /// The code, with zeros for each [`Blank`].
    pub bytes: Vec<u8>,
    /// They are in order, and do not overlap.
    holes: Vec<Hole>,
}

/// What deployed code has in the holes of a template.
pub(crate) struct Filling<'c> {
    pub blanks: BTreeMap<&'c Blank, FirstCopy<'c>>,
    /// The last trailer. In runtime code it is the contract's own.
    pub last_trailer: Option<Trailer>,
    pub changed_trailers: ChangedTrailers,
    /// What follows the last byte of the template.
    pub rest: &'c [u8],
}

/// The first place of a blank in deployed code.
pub(crate) struct FirstCopy<'c> {
    pub offset: usize,
    pub bytes: &'c [u8],
}

/// The first place at which deployed code does not fit a template.
pub(crate) struct Misfit<'c> {
    pub offset: usize,
    /// The blank at that place, if the reason is that its copies differ.
    pub blank: Option<&'c Blank>,
}

/// A range as the outputs of references write it.
#[derive(Deserialize)]
struct Reference {
    start: usize,
    length: usize,
}

impl Hole {
    fn new(reference: &Reference, kind: HoleKind) -> Hole {
        let range = reference.start..reference.start + reference.length;
        Hole { range, kind }
    }
}

impl Template {
    /// The outputs that a template is made of.
    pub(crate) const PARTS: [CodePart; 4] = [
        CodePart::Object,
        CodePart::ImmutableReferences,
        CodePart::LinkReferences,
        CodePart::TrailerReferences,
    ];

    /// Reads the outputs [`Self::PARTS`]. A list that the target does not have marks no hole.
    pub(crate) fn new(artifacts: &Artifacts, kind: CodeKind) -> Result<Template> {
        type ByName = BTreeMap<String, Vec<Reference>>;
        fn read<T: DeserializeOwned + Default>(artifacts: &Artifacts, artifact: Artifact) -> T {
            artifacts.parse(artifact).unwrap_or_default()
        }
        let mut hex: String = read(artifacts, kind.artifact(CodePart::Object));
        let immutables: ByName = read(artifacts, kind.artifact(CodePart::ImmutableReferences));
        let files: BTreeMap<String, ByName> =
            read(artifacts, kind.artifact(CodePart::LinkReferences));
        let trailers: Vec<Reference> = read(artifacts, kind.artifact(CodePart::TrailerReferences));

        let mut holes = Vec::new();
        for (key, references) in &immutables {
            for reference in references {
                let blank = Blank::Immutable(key.clone());
                holes.push(Hole::new(reference, HoleKind::Blank(blank)));
            }
        }
        for (file, libraries) in &files {
            for (name, references) in libraries {
                for reference in references {
                    let blank = Blank::Library(format!("{file}:{name}"));
                    let hole = Hole::new(reference, HoleKind::Blank(blank));
                    let placeholder = 2 * hole.range.start..2 * hole.range.end;
                    hex.replace_range(placeholder, &"00".repeat(reference.length));
                    holes.push(hole);
                }
            }
        }
        for reference in &trailers {
            let is_at_end = 2 * (reference.start + reference.length) == hex.len();
            let change = match kind {
                CodeKind::Runtime if is_at_end => ChangedTrailers::Own,
                _ => ChangedTrailers::Embedded,
            };
            holes.push(Hole::new(reference, HoleKind::Trailer(change)));
        }
        holes.sort_by_key(|hole| hole.range.start);

        let bytes = const_hex::decode(hex).context("the compiler's code is not hexadecimal")?;
        Ok(Template { bytes, holes })
    }

    /// Compares the start of `code` with the template.
    pub(crate) fn fit<'c>(&'c self, code: &'c [u8]) -> Result<Filling<'c>, Misfit<'c>> {
        let mut filling = Filling {
            blanks: BTreeMap::new(),
            last_trailer: None,
            changed_trailers: ChangedTrailers::None,
            rest: code.get(self.bytes.len()..).unwrap_or_default(),
        };
        let mut compared = 0;
        for hole in &self.holes {
            self.require_equal(code, compared..hole.range.start)?;
            compared = hole.range.end;
            let Some(found) = code.get(hole.range.clone()) else {
                return Err(Misfit::at(code.len()));
            };
            match &hole.kind {
                HoleKind::Blank(blank) => {
                    let first = filling.blanks.entry(blank).or_insert(FirstCopy {
                        offset: hole.range.start,
                        bytes: found,
                    });
                    if let Some(index) = first_difference(first.bytes, found) {
                        return Err(Misfit {
                            offset: hole.range.start + index,
                            blank: Some(blank),
                        });
                    }
                }
                HoleKind::Trailer(change) => {
                    filling.last_trailer = Trailer::parse(found);
                    if let Err(misfit) = self.require_equal(code, hole.range.clone()) {
                        if filling.last_trailer.is_none() {
                            return Err(misfit);
                        }
                        filling.changed_trailers = filling.changed_trailers.max(*change);
                    }
                }
            }
        }
        self.require_equal(code, compared..self.bytes.len())?;
        Ok(filling)
    }

    /// `code` must reach the start of `range`.
    fn require_equal(&self, code: &[u8], range: Range<usize>) -> Result<(), Misfit<'static>> {
        match first_difference(&self.bytes[range.clone()], &code[range.start..]) {
            Some(index) => Err(Misfit::at(range.start + index)),
            None => Ok(()),
        }
    }
}

impl Misfit<'_> {
    fn at(offset: usize) -> Misfit<'static> {
        Misfit {
            offset,
            blank: None,
        }
    }
}

/// The index of the first byte of `expected` that `found` does not have.
fn first_difference(expected: &[u8], found: &[u8]) -> Option<usize> {
    (0..expected.len()).find(|&index| found.get(index) != Some(&expected[index]))
}
