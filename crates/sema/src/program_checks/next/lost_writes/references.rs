//! The objects in memory that a value may refer to.

use std::collections::BTreeSet;

/// Longer paths are cut, so that those into recursive types are finite. A path stands for all that lies under it.
const MAX_PATH_LENGTH: usize = 6;

/// From a value to a part of it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Step {
    /// Of a struct, a variant or a tuple.
    Field(usize),
    /// Any element of an array.
    Element,
    Length,
}

pub(super) type Path = Vec<Step>;

/// Whether one path leads through the other.
pub(super) fn overlap(a: &[Step], b: &[Step]) -> bool {
    a.iter().zip(b).all(|(a, b)| a == b)
}

/// Where an object comes from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    Parameter(usize),
    /// An index into the temporaries of the trace.
    Temporary(usize),
    Unknown,
}

/// Says that the part of a value at `holder` is the part of `origin` at `path`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Reference {
    pub origin: Origin,
    pub path: Path,
    /// Empty unless the value is a container that has been built around the object.
    pub holder: Path,
    /// Whether it is reached through a variable that the program has declared for it.
    pub is_named: bool,
}

/// All that a value may refer to. It is empty for a value that holds no reference to memory.
#[derive(Clone, Default, PartialEq)]
pub(super) struct References(BTreeSet<Reference>);

impl References {
    pub(super) fn to(origin: Origin) -> References {
        References::from_iter([Reference {
            origin,
            path: Path::new(),
            holder: Path::new(),
            is_named: false,
        }])
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Reference> {
        self.0.iter()
    }

    /// The objects that the value itself may be.
    pub(super) fn direct(&self) -> impl Iterator<Item = &Reference> {
        self.iter().filter(|reference| reference.holder.is_empty())
    }

    /// The objects that change when the part of the value at `path` is assigned. The last step replaces a part of a
    /// container, and leaves alone what that part referred to.
    pub(super) fn containers(&self, path: &[Step]) -> References {
        self.part(&path[..path.len().saturating_sub(1)])
            .direct()
            .cloned()
            .collect()
    }

    /// Whether the two values may have some memory in common.
    pub(super) fn may_alias(&self, other: &References) -> bool {
        self.iter().any(|a| {
            other
                .iter()
                .any(|b| a.origin == b.origin && overlap(&a.path, &b.path))
        })
    }

    pub(super) fn add(&mut self, other: References) {
        self.0.extend(other.0);
    }

    pub(super) fn named(&self) -> References {
        self.iter()
            .map(|reference| Reference {
                is_named: true,
                ..reference.clone()
            })
            .collect()
    }

    /// Those of the part of the value at `path`.
    pub(super) fn part(&self, path: &[Step]) -> References {
        let follow = |reference: &Reference| {
            let shared = reference.holder.len().min(path.len());
            let further = reference.path.iter().chain(&path[shared..]);
            Reference {
                path: further.copied().take(MAX_PATH_LENGTH).collect(),
                holder: reference.holder[shared..].to_vec(),
                ..*reference
            }
        };
        self.iter()
            .filter(|reference| overlap(&reference.holder, path))
            .map(follow)
            .collect()
    }

    /// Those of a container that holds the value at `path`.
    pub(super) fn held_at(&self, path: &[Step]) -> References {
        let hold = |reference: &Reference| {
            let mut holder = [path, &reference.holder].concat();
            if holder.len() <= MAX_PATH_LENGTH {
                return Reference {
                    holder,
                    ..reference.clone()
                };
            }
            holder.truncate(MAX_PATH_LENGTH);
            Reference {
                origin: Origin::Unknown,
                path: Path::new(),
                holder,
                is_named: false,
            }
        };
        self.iter().map(hold).collect()
    }
}

impl FromIterator<Reference> for References {
    fn from_iter<I: IntoIterator<Item = Reference>>(references: I) -> References {
        References(references.into_iter().collect())
    }
}
