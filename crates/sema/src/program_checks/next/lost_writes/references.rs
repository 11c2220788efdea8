//! Points-to sets: the objects in memory that a value may refer to.

use std::collections::BTreeSet;

/// Longer access paths are truncated, so that a recursive type has finitely many. A path stands for
/// everything that is reached through it.
const MAX_PATH_LENGTH: usize = 6;

/// One step from a value to a part of it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum AccessStep {
    /// The field at this position in a struct, a variant or a tuple.
    Field(usize),
    /// Any element of an array.
    Element,
    /// The length of an array.
    Length,
}

/// The steps from a value to a part at any depth. The empty path is the value itself.
pub(super) type AccessPath = Vec<AccessStep>;

/// Whether one path is a prefix of the other, so that the two parts share data.
pub(super) fn overlap(a: &[AccessStep], b: &[AccessStep]) -> bool {
    a.iter().zip(b).all(|(a, b)| a == b)
}

/// Where an object comes from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ObjectOrigin {
    /// The argument for the parameter at this position.
    Parameter(usize),
    /// An index into the temporaries of the trace.
    Temporary(usize),
    /// An object that the analysis does not track.
    Unknown,
}

/// States that the part of a value at `holder` may be the part of `origin` at `path`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PointsTo {
    /// The object that is referred to.
    pub origin: ObjectOrigin,
    /// The part of that object.
    pub path: AccessPath,
    /// Empty unless the value is a container that has been built around the object.
    pub holder: AccessPath,
    /// Whether the object is reached through a variable that the program has declared for it.
    pub is_named: bool,
}

/// Everything that a value may refer to. It is empty for a value without references to memory.
#[derive(Clone, Default, PartialEq)]
pub(super) struct PointsToSet(BTreeSet<PointsTo>);

impl PointsToSet {
    /// Returns the set of a value that is exactly one whole object.
    pub(super) fn to(origin: ObjectOrigin) -> PointsToSet {
        PointsToSet::from_iter([PointsTo {
            origin,
            path: AccessPath::new(),
            holder: AccessPath::new(),
            is_named: false,
        }])
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &PointsTo> {
        self.0.iter()
    }

    /// Returns the objects that the value itself may be, as opposed to those that it contains.
    pub(super) fn direct(&self) -> impl Iterator<Item = &PointsTo> {
        self.iter().filter(|reference| reference.holder.is_empty())
    }

    /// Returns the objects that change when the part of the value at `path` is assigned. The last
    /// step replaces a part of a container, and does not change what that part referred to.
    pub(super) fn containers(&self, path: &[AccessStep]) -> PointsToSet {
        self.part(&path[..path.len().saturating_sub(1)])
            .direct()
            .cloned()
            .collect()
    }

    /// Whether the two values may have some memory in common.
    pub(super) fn may_alias(&self, other: &PointsToSet) -> bool {
        self.iter().any(|a| {
            other
                .iter()
                .any(|b| a.origin == b.origin && overlap(&a.path, &b.path))
        })
    }

    /// Unites another set with this one.
    pub(super) fn add(&mut self, other: PointsToSet) {
        self.0.extend(other.0);
    }

    /// Returns the set of a variable that the value is assigned to.
    pub(super) fn named(&self) -> PointsToSet {
        self.iter()
            .map(|reference| PointsTo {
                is_named: true,
                ..reference.clone()
            })
            .collect()
    }

    /// Returns the set of the value's part at `path`.
    pub(super) fn part(&self, path: &[AccessStep]) -> PointsToSet {
        let follow = |reference: &PointsTo| {
            let shared = reference.holder.len().min(path.len());
            let further = reference.path.iter().chain(&path[shared..]);
            PointsTo {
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

    /// Returns the set of a new container that holds the value at `path`.
    pub(super) fn held_at(&self, path: &[AccessStep]) -> PointsToSet {
        let hold = |reference: &PointsTo| {
            let mut holder = [path, &reference.holder].concat();
            if holder.len() <= MAX_PATH_LENGTH {
                return PointsTo {
                    holder,
                    ..reference.clone()
                };
            }
            holder.truncate(MAX_PATH_LENGTH);
            PointsTo {
                origin: ObjectOrigin::Unknown,
                path: AccessPath::new(),
                holder,
                is_named: false,
            }
        };
        self.iter().map(hold).collect()
    }
}

impl FromIterator<PointsTo> for PointsToSet {
    fn from_iter<I: IntoIterator<Item = PointsTo>>(references: I) -> PointsToSet {
        PointsToSet(references.into_iter().collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OBJECT: ObjectOrigin = ObjectOrigin::Parameter(0);

    #[test]
    fn a_container_gives_back_only_the_part_that_was_put_in() {
        let object = PointsToSet::to(OBJECT);
        let container = object.held_at(&[AccessStep::Field(1)]);
        assert!(container.part(&[AccessStep::Field(1)]) == object);
        assert_eq!(container.part(&[AccessStep::Field(0)]).iter().count(), 0);
        assert_eq!(container.direct().count(), 0);
    }

    #[test]
    fn a_field_aliases_its_object_but_not_another_field() {
        let object = PointsToSet::to(OBJECT);
        let field = |index| object.part(&[AccessStep::Field(index)]);
        assert!(field(0).may_alias(&object));
        assert!(!field(0).may_alias(&field(1)));
    }
}
