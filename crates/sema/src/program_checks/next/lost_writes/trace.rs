//! The reads and writes of one body in source order, and what becomes of each write.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use ferrosol_source::Span;

use super::references::{Origin, Path, Reference, References, Step, overlap};

/// How a temporary is made.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Source {
    /// A copy from storage, calldata or code.
    Conversion,
    /// The same, made for a slice to refer to. No variable can name it, since a slice is only a view.
    View,
    /// A copy of the elements of a slice, which shares what they refer to.
    SliceConversion,
    /// A copy that is made when a data enum is read from outside memory.
    Payload,
    /// The variable of a pattern itself, as opposed to what it refers to.
    Binding,
    /// A copy or a new object that `[]` returns.
    Subscript,
    /// A new object.
    Allocation,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Temporary {
    pub span: Span,
    pub source: Source,
    /// Whether code or a type of the next language makes it.
    pub is_next: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Read {
    /// A value is read out of the object, or the object is shown in an event or an error.
    Value,
    /// The object is copied, encoded, returned or given a name.
    Whole,
    /// A reference to the object is stored in another, through which it may be read at any time.
    Escape,
}

/// What becomes of a write.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fate {
    Unread,
    /// The write may be read back or go to another object, or the code that makes it has another use.
    Doubtful,
    /// The changed object is used whole.
    Kept,
}

/// The code that makes a write.
#[derive(Clone, Copy)]
pub(super) struct Writer {
    pub span: Span,
    /// What is known to become of the write within the function that is called for it.
    pub fate: Fate,
    pub is_next: bool,
}

struct Write {
    origin: Origin,
    path: Path,
    /// The reads from this time on may run after the write.
    visible_from: usize,
    writer: Writer,
}

/// What a function does with its arguments.
#[derive(Default, PartialEq)]
pub(super) struct Summary {
    /// By parameter.
    pub reads: BTreeSet<(usize, Path, Read)>,
    /// The reads of a modifier that may come after its `_`.
    pub late_reads: BTreeSet<(usize, Path, Read)>,
    /// Whether a modifier may run its `_` more than once.
    pub repeats_body: bool,
    pub writes: BTreeSet<(usize, Path, Fate)>,
    /// Its temporaries are indices into the list below.
    pub results: References,
    pub temporaries: Vec<Temporary>,
    pub has_effects: bool,
    /// Whether it writes the result of arithmetic that may revert, so that a call may be a dry run.
    pub has_checks: bool,
}

impl Summary {
    /// Callers need not tell apart the temporaries of one source.
    fn index_of(&mut self, temporary: Temporary) -> usize {
        let known = self
            .temporaries
            .iter()
            .position(|other| other.source == temporary.source);
        known.unwrap_or_else(|| {
            self.temporaries.push(temporary);
            self.temporaries.len() - 1
        })
    }
}

pub(super) struct Loss {
    pub write: Span,
    pub temporary: Span,
    pub source: Source,
    pub is_certain: bool,
}

/// One of several ways through a statement, as a range of times.
struct Branch {
    times: Range<usize>,
    /// The time at which control goes on after it.
    continues_at: usize,
}

#[derive(Default)]
pub(super) struct Trace {
    /// Each with the time at which it is made.
    temporaries: Vec<(Temporary, usize)>,
    /// Each with its time.
    reads: BTreeMap<Origin, Vec<(usize, Path, Read)>>,
    writes: Vec<Write>,
    time: usize,
    /// The time at which each open loop began, from the outermost.
    loops: Vec<usize>,
    branches: Vec<Branch>,
    /// The time of the last thing that could show a value outside memory: a check, a log, a call or a store.
    last_effect: Option<usize>,
    /// The time of the last thing that could assign an enum in storage.
    last_write_back: Option<usize>,
    /// The reads from this time on may run after a `_`.
    first_placeholder: Option<usize>,
    repeats_body: bool,
    /// Whether a value that is written to memory comes from arithmetic that may revert.
    has_checks: bool,
    /// Whether the code at hand is in a loop, and has been walked before.
    pub is_revisiting: bool,
}

impl Trace {
    pub(super) fn tick(&mut self) -> usize {
        self.time += 1;
        self.time
    }

    pub(super) fn temporary(&mut self, temporary: Temporary) -> References {
        let known = || {
            self.temporaries
                .iter()
                .position(|(other, _)| *other == temporary)
        };
        if self.is_revisiting
            && let Some(index) = known()
        {
            // It now stands for the objects of all iterations, as if it were made before the loop.
            self.temporaries[index].1 = 0;
            return References::to(Origin::Temporary(index));
        }
        let time = self.tick();
        self.temporaries.push((temporary, time));
        References::to(Origin::Temporary(self.temporaries.len() - 1))
    }

    pub(super) fn source_of(&self, origin: Origin) -> Option<Source> {
        let Origin::Temporary(index) = origin else {
            return None;
        };
        Some(self.temporaries[index].0.source)
    }

    pub(super) fn enter_loop(&mut self) {
        let time = self.tick();
        self.loops.push(time);
    }

    pub(super) fn leave_loop(&mut self) {
        self.loops.pop();
    }

    /// Records that after the code of `times`, control skips to the present, or if `returns` leaves the function.
    pub(super) fn end_branch(&mut self, times: Range<usize>, returns: bool) {
        let continues_at = if returns { usize::MAX } else { self.tick() };
        self.branches.push(Branch {
            times,
            continues_at,
        });
    }

    /// Records that each `return` so far leads to the present.
    pub(super) fn end_body(&mut self) {
        let now = self.tick();
        for branch in &mut self.branches {
            branch.continues_at = branch.continues_at.min(now);
        }
    }

    pub(super) fn placeholder(&mut self) {
        self.effect();
        self.repeats_body |= self.first_placeholder.is_some() || !self.loops.is_empty();
        self.first_placeholder
            .get_or_insert(self.loops.first().copied().unwrap_or(self.time));
    }

    pub(super) fn check(&mut self) {
        self.has_checks = true;
    }

    pub(super) fn write_back(&mut self) {
        self.last_write_back = Some(self.tick());
    }

    pub(super) fn effect(&mut self) {
        self.last_effect = Some(self.tick());
    }

    pub(super) fn read(&mut self, value: &References, kind: Read) {
        let time = self.tick();
        for reference in value
            .iter()
            .filter(|reference| reference.origin != Origin::Unknown)
        {
            self.reads.entry(reference.origin).or_default().push((
                time,
                reference.path.clone(),
                kind,
            ));
        }
    }

    /// Records that `value` is stored in `container`. Moving a part within its own object does not let it escape.
    pub(super) fn store(&mut self, value: &References, container: &References) {
        let is_foreign =
            |reference: &&Reference| container.direct().all(|own| own.origin != reference.origin);
        self.read(
            &value.iter().filter(is_foreign).cloned().collect(),
            Read::Escape,
        );
    }

    /// Forgets the values that have been read from `place` since `start` only to be written back, as in `a[i] = a[i] + 1`.
    pub(super) fn forget_reads(&mut self, place: &References, start: usize) {
        for reference in place.direct() {
            if let Some(reads) = self.reads.get_mut(&reference.origin) {
                reads.retain(|(time, path, kind)| {
                    *time < start || *kind != Read::Value || *path != reference.path
                });
            }
        }
    }

    /// Records a write to the part of `object` at `path`.
    pub(super) fn write(&mut self, object: &References, path: &[Step], mut writer: Writer) {
        let containers = object.containers(path);
        let may_last = containers.iter().any(|it| match self.source_of(it.origin) {
            None => true,
            Some(source) => it.is_named && source != Source::View,
        });
        let is_ambiguous = containers
            .iter()
            .any(|a| containers.iter().any(|b| a.origin != b.origin));
        if may_last && is_ambiguous {
            writer.fate = writer.fate.max(Fate::Doubtful);
        }
        let now = self.tick();
        for place in containers
            .part(&path[path.len().saturating_sub(1)..])
            .iter()
        {
            let is_tracked = match self.source_of(place.origin) {
                None => place.origin != Origin::Unknown,
                Some(Source::View) => true,
                Some(_) if place.is_named => false,
                Some(Source::SliceConversion) => place.path.len() == 1,
                // The parts of a new object may be older objects.
                Some(Source::Allocation) => !is_ambiguous,
                Some(_) => true,
            };
            if is_tracked {
                let visible_from = self.start_of_repetition(place.origin).unwrap_or(now);
                self.writes.push(Write {
                    origin: place.origin,
                    path: place.path.clone(),
                    visible_from,
                    writer,
                });
            }
        }
    }

    /// The start of the outermost open loop whose iterations all see the same object.
    fn start_of_repetition(&self, origin: Origin) -> Option<usize> {
        let made = if let Origin::Temporary(index) = origin {
            self.temporaries[index].1
        } else {
            0
        };
        self.loops.iter().copied().find(|&start| start > made)
    }

    fn reads_of(&self, origin: Origin) -> impl Iterator<Item = &(usize, Path, Read)> {
        self.reads.get(&origin).into_iter().flatten()
    }

    fn escapes(&self, origin: Origin) -> bool {
        self.reads_of(origin)
            .any(|(_, _, kind)| *kind == Read::Escape)
    }

    /// A value that is read back matters only if something can come of it. Otherwise `sort` would be its own reader.
    fn fate(&self, write: &Write, has_results: bool) -> Fate {
        let around: Vec<&Branch> = self
            .branches
            .iter()
            .filter(|it| it.times.contains(&write.visible_from))
            .collect();
        let may_follow = |time: usize| {
            time >= write.visible_from
                && !around
                    .iter()
                    .any(|it| (it.times.end..it.continues_at).contains(&time))
        };
        let mut fate = write.writer.fate;
        let mut is_read_back = false;
        for (time, path, kind) in self.reads_of(write.origin) {
            if overlap(path, &write.path) && (may_follow(*time) || *kind == Read::Escape) {
                match kind {
                    Read::Value => is_read_back = true,
                    Read::Whole | Read::Escape => fate = Fate::Kept,
                }
            }
        }
        if is_read_back && self.source_of(write.origin) == Some(Source::Binding) {
            let may_be_stored = self.last_write_back >= Some(write.visible_from);
            return fate.max(if may_be_stored {
                Fate::Kept
            } else {
                Fate::Doubtful
            });
        }
        let writes_elsewhere = || {
            self.writes.iter().any(|other| {
                other.origin != write.origin && other.visible_from >= write.visible_from
            })
        };
        if is_read_back
            && (has_results || self.last_effect >= Some(write.visible_from) || writes_elsewhere())
        {
            fate = fate.max(Fate::Doubtful);
        }
        fate
    }

    /// At most one for each temporary.
    pub(super) fn losses(&self, has_results: bool) -> Vec<Loss> {
        let mut losses: BTreeMap<usize, Loss> = BTreeMap::new();
        for write in &self.writes {
            let Origin::Temporary(index) = write.origin else {
                continue;
            };
            let Temporary {
                span,
                source,
                is_next,
            } = self.temporaries[index].0;
            let fate = self.fate(write, has_results);
            if fate == Fate::Kept || !(is_next || write.writer.is_next) {
                continue;
            }
            let first = Loss {
                write: write.writer.span,
                temporary: span,
                source,
                is_certain: true,
            };
            losses.entry(index).or_insert(first).is_certain &= fate == Fate::Unread;
        }
        // A new object has no original that the program could have meant.
        losses
            .into_values()
            .filter(|loss| loss.is_certain || loss.source != Source::Allocation)
            .collect()
    }

    pub(super) fn summary(&self, results: &References) -> Summary {
        let mut summary = Summary {
            has_effects: self.last_effect.is_some(),
            has_checks: self.has_checks,
            repeats_body: self.repeats_body,
            ..Summary::default()
        };
        for (&origin, reads) in &self.reads {
            let Origin::Parameter(index) = origin else {
                continue;
            };
            for (time, path, kind) in reads {
                summary.reads.insert((index, path.clone(), *kind));
                if self
                    .first_placeholder
                    .is_some_and(|placeholder| *time >= placeholder)
                {
                    summary.late_reads.insert((index, path.clone(), *kind));
                }
            }
        }
        for write in &self.writes {
            if let Origin::Parameter(index) = write.origin {
                // Whether the results matter, only a caller can tell.
                summary
                    .writes
                    .insert((index, write.path.clone(), self.fate(write, false)));
            }
        }
        // A new object that is returned may hold whatever has escaped.
        let has_escapes = summary
            .reads
            .iter()
            .any(|(_, _, kind)| *kind == Read::Escape);
        let mut returned = Vec::new();
        for reference in results.iter() {
            let origin = match reference.origin {
                Origin::Temporary(_) if self.escapes(reference.origin) => Origin::Unknown,
                Origin::Temporary(index) => {
                    let temporary = self.temporaries[index].0;
                    if has_escapes && temporary.source == Source::Allocation {
                        returned.push(Reference {
                            origin: Origin::Unknown,
                            ..reference.clone()
                        });
                    }
                    Origin::Temporary(summary.index_of(temporary))
                }
                other => other,
            };
            returned.push(Reference {
                origin,
                is_named: false,
                ..reference.clone()
            });
        }
        summary.results = returned.into_iter().collect();
        summary
    }
}
