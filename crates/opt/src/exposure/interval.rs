//! Ranges of bytes whose ends are linear forms.

use std::ops::Range;

use super::linear::LinearForm;
use super::prover::InequalityProver;

/// The bytes from `start` up to but not including `end`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Interval {
    pub start: LinearForm,
    pub end: LinearForm,
}

impl Interval {
    pub(super) fn new(start: LinearForm, length: &LinearForm) -> Interval {
        Interval {
            end: &start + length,
            start,
        }
    }

    pub(super) fn fixed(range: Range<i128>) -> Interval {
        Interval {
            start: LinearForm::constant(range.start),
            end: LinearForm::constant(range.end),
        }
    }

    /// Whether one interval is proved to end before the other starts.
    pub(super) fn is_disjoint(&self, other: &Interval, prover: &InequalityProver) -> bool {
        prover.proves_at_most(&self.end, &other.start)
            || prover.proves_at_most(&other.end, &self.start)
    }

    /// Whether every byte is proved to lie in one of `parts`.
    ///
    /// The search is greedy. It extends a covered prefix by one part at a time.
    pub(super) fn is_covered(&self, parts: &[Interval], prover: &InequalityProver) -> bool {
        let mut unused: Vec<&Interval> = parts.iter().collect();
        let mut covered_end = &self.start;
        while !prover.proves_at_most(&self.end, covered_end) {
            let continues_to = |part: &Interval, end: &LinearForm| {
                prover.proves_at_most(&part.start, covered_end)
                    && prover.proves_at_most(end, &part.end)
            };
            if unused.iter().any(|part| continues_to(part, &self.end)) {
                return true;
            }
            let Some(next) = unused
                .iter()
                .position(|part| continues_to(part, covered_end))
            else {
                return false;
            };
            covered_end = &unused.remove(next).end;
        }
        true
    }
}

/// Intervals that lie both within one of `first` and within one of `second`. Only intervals that
/// start at the same place, and whose lengths differ by a constant, are matched.
pub(super) fn intersect(first: &[Interval], second: &[Interval]) -> Vec<Interval> {
    let mut common = Vec::new();
    for interval in first {
        let Some(other) = second.iter().find(|other| other.start == interval.start) else {
            continue;
        };
        if let Some(excess) = (&other.end - &interval.end).as_constant() {
            let shorter = if excess >= 0 { interval } else { other };
            common.push(shorter.clone());
        }
    }
    common
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cover_may_have_any_order_but_no_gap() {
        let prover = InequalityProver::default();
        let parts = [32..64, 0..32, 65..96].map(Interval::fixed);
        assert!(Interval::fixed(0..64).is_covered(&parts, &prover));
        assert!(Interval::fixed(200..200).is_covered(&parts, &prover));
        assert!(!Interval::fixed(0..65).is_covered(&parts, &prover));
        assert!(!Interval::fixed(0..96).is_covered(&parts, &prover));
        assert!(!Interval::fixed(64..96).is_covered(&parts, &prover));
    }

    #[test]
    fn adjacent_intervals_are_disjoint() {
        let prover = InequalityProver::default();
        let word = Interval::fixed(32..64);
        assert!(word.is_disjoint(&Interval::fixed(0..32), &prover));
        assert!(word.is_disjoint(&Interval::fixed(64..96), &prover));
        assert!(!word.is_disjoint(&Interval::fixed(63..96), &prover));
    }

    #[test]
    fn an_intersection_keeps_the_shorter_interval() {
        let first = [0..32, 64..128, 160..192].map(Interval::fixed);
        let second = [0..64, 64..96].map(Interval::fixed);
        assert_eq!(
            intersect(&first, &second),
            [0..32, 64..96].map(Interval::fixed)
        );
    }
}
