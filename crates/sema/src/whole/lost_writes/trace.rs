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

#[derive(Clone, Copy)]
pub(super) struct Temporary {
    pub span: Span,
    pub source: Source,
    /// Whether code or a type of the next language makes it.
    pub is_next: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Read {
    /// A value is read out of the object.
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
    /// It may be read back, so the object may be meant as scratch space.
    ReadBack,
    /// The changed object is used whole.
    Kept,
}

/// The code that makes a write.
#[derive(Clone, Copy)]
pub(super) struct Writer {
    pub span: Span,
    /// What is known to become of the write within the function that is called for it.
    pub fate: Fate,
    /// Whether the write is all that the code does.
    pub only_writes: bool,
    /// The temporaries from this index on are made to be given to a method, which is meant to change the original.
    pub method_of: Option<usize>,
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
#[derive(Default)]
pub(super) struct Summary {
    /// By parameter.
    pub reads: BTreeSet<(usize, Path, Read)>,
    pub writes: BTreeSet<(usize, Path, Fate)>,
    /// Its temporaries are indices into the list below.
    pub results: References,
    pub temporaries: Vec<Temporary>,
    pub has_effects: bool,
}

impl Summary {
    /// Callers need not tell apart the temporaries of one source.
    fn index_of(&mut self, temporary: Temporary) -> usize {
        let known = self.temporaries.iter().position(|other| other.source == temporary.source);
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
}

impl Trace {
    pub(super) fn tick(&mut self) -> usize {
        self.time += 1;
        self.time
    }

    pub(super) fn temporary(&mut self, temporary: Temporary) -> References {
        let time = self.tick();
        self.temporaries.push((temporary, time));
        References::to(Origin::Temporary(self.temporaries.len() - 1))
    }

    pub(super) fn temporary_count(&self) -> usize {
        self.temporaries.len()
    }

    pub(super) fn source_of(&self, origin: Origin) -> Option<Source> {
        let Origin::Temporary(index) = origin else { return None };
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
        self.branches.push(Branch { times, continues_at });
    }

    pub(super) fn effect(&mut self) {
        self.last_effect = Some(self.tick());
    }

    pub(super) fn read(&mut self, value: &References, kind: Read) {
        let time = self.tick();
        for reference in value.iter().filter(|reference| reference.origin != Origin::Unknown) {
            self.reads.entry(reference.origin).or_default().push((time, reference.path.clone(), kind));
        }
    }

    /// Records that `value` is stored in `container`. Moving a part within its own object does not let it escape.
    pub(super) fn store(&mut self, value: &References, container: &References) {
        let is_foreign = |reference: &&Reference| container.direct().all(|own| own.origin != reference.origin);
        self.read(&value.iter().filter(is_foreign).cloned().collect(), Read::Escape);
    }

    /// Forgets the values that have been read from `place` since `start` only to be written back, as in `a[i] = a[i] + 1`.
    pub(super) fn forget_reads(&mut self, place: &References, start: usize) {
        for reference in place.direct() {
            if let Some(reads) = self.reads.get_mut(&reference.origin) {
                reads.retain(|(time, path, kind)| *time < start || *kind != Read::Value || *path != reference.path);
            }
        }
    }

    /// Records a write to the part of `object` at `path`.
    pub(super) fn write(&mut self, object: &References, path: &[Step], writer: Writer) {
        // The last step replaces a part of a container, and leaves alone what that part referred to.
        let (to_container, last) = path.split_at(path.len().saturating_sub(1));
        let containers: References = object.part(to_container).direct().cloned().collect();
        let may_last = containers.iter().any(|it| it.is_named || self.source_of(it.origin).is_none());
        let now = self.tick();
        for place in containers.part(last).iter() {
            let is_tracked = match self.source_of(place.origin) {
                None => place.origin != Origin::Unknown,
                Some(Source::View) => true,
                Some(_) if place.is_named => false,
                Some(Source::SliceConversion) => place.path.len() == 1,
                // The parts of a new object may be older objects, and a function may use up a new object at will.
                Some(Source::Allocation) => !may_last && writer.only_writes,
                Some(_) => true,
            };
            if is_tracked {
                let visible_from = self.start_of_repetition(place.origin).unwrap_or(now);
                self.writes.push(Write { origin: place.origin, path: place.path.clone(), visible_from, writer });
            }
        }
    }

    /// The start of the outermost open loop whose iterations all see the same object.
    fn start_of_repetition(&self, origin: Origin) -> Option<usize> {
        let made = if let Origin::Temporary(index) = origin { self.temporaries[index].1 } else { 0 };
        self.loops.iter().copied().find(|&start| start > made)
    }

    fn reads_of(&self, origin: Origin) -> impl Iterator<Item = &(usize, Path, Read)> {
        self.reads.get(&origin).into_iter().flatten()
    }

    fn escapes(&self, origin: Origin) -> bool {
        self.reads_of(origin).any(|(_, _, kind)| *kind == Read::Escape)
    }

    /// A value that is read back matters only if something can come of it. Otherwise `sort` would be its own reader.
    fn fate(&self, write: &Write, has_results: bool) -> Fate {
        let around: Vec<&Branch> = self.branches.iter().filter(|it| it.times.contains(&write.visible_from)).collect();
        let may_follow = |time: usize| {
            time >= write.visible_from && !around.iter().any(|it| (it.times.end..it.continues_at).contains(&time))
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
        let writes_elsewhere =
            || self.writes.iter().any(|other| other.origin != write.origin && other.visible_from >= write.visible_from);
        if is_read_back && (has_results || self.last_effect >= Some(write.visible_from) || writes_elsewhere()) {
            fate = fate.max(Fate::ReadBack);
        }
        fate
    }

    /// At most one for each temporary.
    pub(super) fn losses(&self, has_results: bool) -> Vec<Loss> {
        let mut losses: BTreeMap<usize, Loss> = BTreeMap::new();
        for write in &self.writes {
            let Origin::Temporary(index) = write.origin else { continue };
            let Temporary { span, source, is_next } = self.temporaries[index].0;
            let fate = self.fate(write, has_results);
            if fate == Fate::Kept || !(is_next || write.writer.is_next) {
                continue;
            }
            let is_method_call = source != Source::Allocation && write.writer.method_of.is_some_and(|it| it <= index);
            let first = Loss { write: write.writer.span, temporary: span, source, is_certain: true };
            losses.entry(index).or_insert(first).is_certain &= fate == Fate::Unread || is_method_call;
        }
        // A new object has no original that the program could have meant.
        losses.into_values().filter(|loss| loss.is_certain || loss.source != Source::Allocation).collect()
    }

    pub(super) fn summary(&self, results: &References, has_results: bool) -> Summary {
        let mut summary = Summary { has_effects: self.last_effect.is_some(), ..Summary::default() };
        for (&origin, reads) in &self.reads {
            if let Origin::Parameter(index) = origin {
                summary.reads.extend(reads.iter().map(|(_, path, kind)| (index, path.clone(), *kind)));
            }
        }
        for write in &self.writes {
            if let Origin::Parameter(index) = write.origin {
                summary.writes.insert((index, write.path.clone(), self.fate(write, has_results)));
            }
        }
        // A new object that is returned may hold whatever has escaped.
        let has_escapes = summary.reads.iter().any(|(_, _, kind)| *kind == Read::Escape);
        let mut returned = Vec::new();
        for reference in results.iter() {
            let origin = match reference.origin {
                Origin::Temporary(_) if self.escapes(reference.origin) => Origin::Unknown,
                Origin::Temporary(index) => {
                    let temporary = self.temporaries[index].0;
                    if has_escapes && temporary.source == Source::Allocation {
                        returned.push(Reference { origin: Origin::Unknown, ..reference.clone() });
                    }
                    Origin::Temporary(summary.index_of(temporary))
                }
                other => other,
            };
            returned.push(Reference { origin, is_named: false, ..reference.clone() });
        }
        summary.results = returned.into_iter().collect();
        summary
    }
}
