//! Records the reads and writes of one body in source order, and decides the fate of each write.
//!
//! Each event gets a *time* from a counter. A read may observe a write if it has a later time, with
//! two corrections for control flow. A write in a loop is visible from the start of the loop. And a
//! write in one branch is not visible in the other branches of the same statement.

use std::collections::BTreeMap;
use std::ops::Range;

use ferrosol_source::Span;

use super::references::{AccessPath, AccessStep, ObjectOrigin, PointsTo, PointsToSet, overlap};
use super::summary::{
    AccessSummary, ParameterRead, ParameterWrite, ReadKind, TemporaryKind, TemporaryObject,
    WriteFate,
};

/// The assignment or the call that makes a write.
#[derive(Clone, Copy)]
pub(super) struct WriteSite {
    pub span: Span,
    /// What is already known about the write's fate, for example from the summary of the callee.
    pub fate: WriteFate,
    /// Whether code of the `next` language takes part in the write.
    pub is_next: bool,
}

/// A write to report.
pub(super) struct LostWrite {
    /// The first write to the temporary that is not kept.
    pub write: Span,
    /// The expression that creates the temporary.
    pub temporary: Span,
    pub kind: TemporaryKind,
    /// Whether this is an error rather than a warning.
    pub is_certain: bool,
}

struct TracedTemporary {
    object: TemporaryObject,
    created_at: usize,
}

struct TracedRead {
    time: usize,
    path: AccessPath,
    kind: ReadKind,
}

struct TracedWrite {
    origin: ObjectOrigin,
    path: AccessPath,
    /// The reads from this time on may run after the write.
    visible_from: usize,
    site: WriteSite,
}

/// One of the alternative branches of a statement.
struct BranchTimes {
    /// The times of the events in the branch.
    times: Range<usize>,
    /// The time at which control continues after the branch.
    continues_at: usize,
}

/// The accesses to memory in one body.
#[derive(Default)]
pub(super) struct AccessTrace {
    temporaries: Vec<TracedTemporary>,
    reads: BTreeMap<ObjectOrigin, Vec<TracedRead>>,
    writes: Vec<TracedWrite>,
    time: usize,
    /// The time at which each enclosing loop began, from the outermost.
    loops: Vec<usize>,
    branches: Vec<BranchTimes>,
    /// The time of the last event that could reveal a value outside memory: a check, a log, a call
    /// or a store.
    last_effect: Option<usize>,
    /// The time of the last event that could assign an enum in storage.
    last_write_back: Option<usize>,
    /// The reads from this time on may run after a `_`.
    first_placeholder: Option<usize>,
    /// Whether a `_` may run more than once.
    repeats_body: bool,
    /// Whether a value that is written to memory comes from arithmetic that may revert.
    has_checks: bool,
    /// Whether the current code is in a loop, and has been walked before.
    pub is_revisiting: bool,
}

/// Recording events.
impl AccessTrace {
    /// Advances the clock and returns the new time.
    pub(super) fn tick(&mut self) -> usize {
        self.time += 1;
        self.time
    }

    /// Records the creation of an object, and returns a value that refers to it.
    pub(super) fn new_temporary(&mut self, object: TemporaryObject) -> PointsToSet {
        if self.is_revisiting
            && let Some(index) = self
                .temporaries
                .iter()
                .position(|known| known.object == object)
        {
            // One entry stands for the objects of all iterations, as if it preceded the loop.
            self.temporaries[index].created_at = 0;
            return PointsToSet::to(ObjectOrigin::Temporary(index));
        }
        let created_at = self.tick();
        self.temporaries
            .push(TracedTemporary { object, created_at });
        PointsToSet::to(ObjectOrigin::Temporary(self.temporaries.len() - 1))
    }

    /// Returns how an object was created, or `None` if it is not a temporary.
    pub(super) fn kind_of(&self, origin: ObjectOrigin) -> Option<TemporaryKind> {
        match origin {
            ObjectOrigin::Temporary(index) => Some(self.temporaries[index].object.kind),
            _ => None,
        }
    }

    pub(super) fn enter_loop(&mut self) {
        let time = self.tick();
        self.loops.push(time);
    }

    pub(super) fn leave_loop(&mut self) {
        self.loops.pop();
    }

    /// Records that after the branch with these `times`, control skips to the present. If the
    /// branch `returns`, control skips to the end of the body instead.
    pub(super) fn end_branch(&mut self, times: Range<usize>, returns: bool) {
        let continues_at = if returns { usize::MAX } else { self.tick() };
        self.branches.push(BranchTimes {
            times,
            continues_at,
        });
    }

    /// Records that each `return` so far leads to the present, where the modifiers resume.
    pub(super) fn end_body(&mut self) {
        let now = self.tick();
        for branch in &mut self.branches {
            branch.continues_at = branch.continues_at.min(now);
        }
    }

    /// Records the `_` of a modifier.
    pub(super) fn record_placeholder(&mut self) {
        self.record_effect();
        self.repeats_body |= self.first_placeholder.is_some() || !self.loops.is_empty();
        let start = self.loops.first().copied().unwrap_or(self.time);
        self.first_placeholder.get_or_insert(start);
    }

    /// Records a write of the result of arithmetic that may revert.
    pub(super) fn record_check(&mut self) {
        self.has_checks = true;
    }

    /// Records an event that could assign an enum in storage.
    pub(super) fn record_write_back(&mut self) {
        self.last_write_back = Some(self.tick());
    }

    /// Records an event that could reveal a value outside memory.
    pub(super) fn record_effect(&mut self) {
        self.last_effect = Some(self.tick());
    }

    /// Records a read of every object that `value` may refer to.
    pub(super) fn record_read(&mut self, value: &PointsToSet, kind: ReadKind) {
        let time = self.tick();
        for reference in value.iter() {
            if reference.origin != ObjectOrigin::Unknown {
                let reads = self.reads.entry(reference.origin).or_default();
                reads.push(TracedRead {
                    time,
                    path: reference.path.clone(),
                    kind,
                });
            }
        }
    }

    /// Records that `value` is stored in `container`. A part that only moves within its own object
    /// does not escape.
    pub(super) fn record_store(&mut self, value: &PointsToSet, container: &PointsToSet) {
        let is_foreign =
            |reference: &&PointsTo| container.direct().all(|own| own.origin != reference.origin);
        let escaping = value.iter().filter(is_foreign).cloned().collect();
        self.record_read(&escaping, ReadKind::Escape);
    }

    /// Forgets the values that have been read from `place` since the time `start`. They were read
    /// only to be written back, as in `a[i] = a[i] + 1`.
    pub(super) fn forget_reads(&mut self, place: &PointsToSet, start: usize) {
        for reference in place.direct() {
            if let Some(reads) = self.reads.get_mut(&reference.origin) {
                reads.retain(|read| {
                    read.time < start || read.kind != ReadKind::Value || read.path != reference.path
                });
            }
        }
    }

    /// Records a write to the part of `object` at `path`.
    pub(super) fn record_write(
        &mut self,
        object: &PointsToSet,
        path: &[AccessStep],
        mut site: WriteSite,
    ) {
        let containers = object.containers(path);
        let may_persist = containers.iter().any(|container| self.persists(container));
        let is_ambiguous = containers
            .iter()
            .any(|a| containers.iter().any(|b| a.origin != b.origin));
        if may_persist && is_ambiguous {
            site.fate = site.fate.max(WriteFate::Doubtful);
        }

        let now = self.tick();
        let last_step = &path[path.len().saturating_sub(1)..];
        for place in containers.part(last_step).iter() {
            if self.tracks_writes_to(place, is_ambiguous) {
                let visible_from = self.start_of_repetition(place.origin).unwrap_or(now);
                self.writes.push(TracedWrite {
                    origin: place.origin,
                    path: place.path.clone(),
                    visible_from,
                    site,
                });
            }
        }
    }

    /// Whether the program keeps this object: it is not a temporary, or it has been given a name.
    fn persists(&self, object: &PointsTo) -> bool {
        match self.kind_of(object.origin) {
            None => true,
            Some(kind) => object.is_named && kind != TemporaryKind::View,
        }
    }

    /// Whether a write to `place` could be lost, here or in a caller. `is_ambiguous` says that the
    /// write may go to one of several objects.
    fn tracks_writes_to(&self, place: &PointsTo, is_ambiguous: bool) -> bool {
        match self.kind_of(place.origin) {
            None => place.origin != ObjectOrigin::Unknown,
            Some(TemporaryKind::View) => true,
            Some(_) if place.is_named => false,
            // This copy is shallow, so a deeper write reaches the original.
            Some(TemporaryKind::SliceConversion) => place.path.len() == 1,
            // The parts of a new object may be older objects.
            Some(TemporaryKind::Allocation) => !is_ambiguous,
            Some(_) => true,
        }
    }

    /// Returns the start of the outermost enclosing loop whose iterations all see the same object.
    fn start_of_repetition(&self, origin: ObjectOrigin) -> Option<usize> {
        let created_at = match origin {
            ObjectOrigin::Temporary(index) => self.temporaries[index].created_at,
            _ => 0,
        };
        self.loops.iter().copied().find(|&start| start > created_at)
    }
}

/// Drawing conclusions from a complete trace.
impl AccessTrace {
    fn reads_of(&self, origin: ObjectOrigin) -> impl Iterator<Item = &TracedRead> {
        self.reads.get(&origin).into_iter().flatten()
    }

    fn escapes(&self, origin: ObjectOrigin) -> bool {
        self.reads_of(origin)
            .any(|read| read.kind == ReadKind::Escape)
    }

    /// Returns the reads that may observe a write.
    fn observers(&self, write: &TracedWrite) -> impl Iterator<Item = &TracedRead> {
        let enclosing = self
            .branches
            .iter()
            .filter(|branch| branch.times.contains(&write.visible_from));
        let skipped: Vec<Range<usize>> = enclosing
            .map(|branch| branch.times.end..branch.continues_at)
            .collect();
        let may_follow = move |time: usize| {
            time >= write.visible_from && !skipped.iter().any(|times| times.contains(&time))
        };
        self.reads_of(write.origin).filter(move |read| {
            overlap(&read.path, &write.path)
                && (may_follow(read.time) || read.kind == ReadKind::Escape)
        })
    }

    /// Decides what becomes of a write. `has_results` says whether the body returns a value.
    fn fate(&self, write: &TracedWrite, has_results: bool) -> WriteFate {
        let mut is_read_back = false;
        for read in self.observers(write) {
            match read.kind {
                ReadKind::Value => is_read_back = true,
                ReadKind::Whole | ReadKind::Escape => return WriteFate::Kept,
            }
        }
        let known = write.site.fate;
        if !is_read_back {
            return known;
        }

        let visible_from = Some(write.visible_from);
        if self.kind_of(write.origin) == Some(TemporaryKind::Binding) {
            let may_be_stored = self.last_write_back >= visible_from;
            return if may_be_stored {
                WriteFate::Kept
            } else {
                known.max(WriteFate::Doubtful)
            };
        }
        // A value that is read back matters only if it can influence something else. Without this
        // condition, an in-place `sort` would count as the reader of its own writes.
        let has_influence =
            has_results || self.last_effect >= visible_from || self.writes_elsewhere_after(write);
        if has_influence {
            known.max(WriteFate::Doubtful)
        } else {
            known
        }
    }

    fn writes_elsewhere_after(&self, write: &TracedWrite) -> bool {
        self.writes
            .iter()
            .any(|other| other.origin != write.origin && other.visible_from >= write.visible_from)
    }

    /// Returns the writes to report, at most one for each temporary.
    pub(super) fn losses(&self, has_results: bool) -> Vec<LostWrite> {
        let mut losses: BTreeMap<usize, LostWrite> = BTreeMap::new();
        for write in &self.writes {
            let ObjectOrigin::Temporary(index) = write.origin else {
                continue;
            };
            let object = self.temporaries[index].object;
            let fate = self.fate(write, has_results);
            let involves_next = object.is_next || write.site.is_next;
            if fate == WriteFate::Kept || !involves_next {
                continue;
            }
            let loss = losses.entry(index).or_insert(LostWrite {
                write: write.site.span,
                temporary: object.span,
                kind: object.kind,
                is_certain: true,
            });
            loss.is_certain &= fate == WriteFate::Unread;
        }
        // A new object has no original that the program could have meant, so it gets no warning.
        losses
            .into_values()
            .filter(|loss| loss.is_certain || loss.kind != TemporaryKind::Allocation)
            .collect()
    }

    /// Summarizes the trace of a function whose results refer to `results`.
    pub(super) fn summarize(&self, results: &PointsToSet) -> AccessSummary {
        let mut summary = AccessSummary {
            has_effects: self.last_effect.is_some(),
            has_checks: self.has_checks,
            repeats_body: self.repeats_body,
            ..AccessSummary::default()
        };
        self.summarize_reads(&mut summary);
        for write in &self.writes {
            if let ObjectOrigin::Parameter(parameter) = write.origin {
                // Only a caller can tell whether the results are used.
                let fate = self.fate(write, false);
                summary.writes.insert(ParameterWrite {
                    parameter,
                    path: write.path.clone(),
                    fate,
                });
            }
        }
        self.summarize_results(results, &mut summary);
        summary
    }

    fn summarize_reads(&self, summary: &mut AccessSummary) {
        for (&origin, reads) in &self.reads {
            let ObjectOrigin::Parameter(parameter) = origin else {
                continue;
            };
            for read in reads {
                let entry = || ParameterRead {
                    parameter,
                    path: read.path.clone(),
                    kind: read.kind,
                };
                summary.reads.insert(entry());
                if self.first_placeholder.is_some_and(|time| read.time >= time) {
                    summary.late_reads.insert(entry());
                }
            }
        }
    }

    /// Translates `results` into the terms of a summary whose reads are complete.
    fn summarize_results(&self, results: &PointsToSet, summary: &mut AccessSummary) {
        let parameter_escapes = summary
            .reads
            .iter()
            .any(|read| read.kind == ReadKind::Escape);
        let mut returned = Vec::new();
        for reference in results.iter() {
            let origin = match reference.origin {
                ObjectOrigin::Temporary(_) if self.escapes(reference.origin) => {
                    ObjectOrigin::Unknown
                }
                ObjectOrigin::Temporary(index) => {
                    let object = self.temporaries[index].object;
                    // A new object may hold any argument that has escaped.
                    if parameter_escapes && object.kind == TemporaryKind::Allocation {
                        returned.push(PointsTo {
                            origin: ObjectOrigin::Unknown,
                            ..reference.clone()
                        });
                    }
                    ObjectOrigin::Temporary(summary.add_temporary(object))
                }
                other => other,
            };
            returned.push(PointsTo {
                origin,
                is_named: false,
                ..reference.clone()
            });
        }
        summary.results = returned.into_iter().collect();
    }
}
