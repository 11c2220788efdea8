//! Finds the maximal repeats in a text of symbols.
//!
//! A *repeat* is a string that occurs at two or more positions. It is *maximal* if it cannot grow at
//! either end without losing an occurrence.
//!
//! # Algorithm
//!
//! This is partition refinement, which builds the inner nodes of a suffix tree from the top down.
//! The positions are first grouped by a hash of the shortest string that is of any use there, which
//! leaves most of them alone and drops them. Each group is extended for as long as its members
//! agree, and is then split by the next symbol.
//!
//! A group whose members all follow the same symbol is dropped with all its parts, since the group
//! that starts one symbol earlier covers them. So a long repeat is not found again for each of its
//! suffixes, and the time is nearly linear.

use std::ops::Range;

/// A letter of the text. Equal symbols stand for equal code.
pub(super) type Symbol = u32;

/// The symbol that matches nothing, not even itself. The text starts and ends with it.
pub(super) const BARRIER: Symbol = 0;

/// Where a repeat may start.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct RepeatStart {
    /// Two starts are compared only if this is equal.
    pub hash: u32,
    pub position: u32,
}

pub(super) struct Repeat {
    /// The number of symbols.
    pub length: usize,
    /// The part of the list of starts that has its occurrences, in no particular order.
    pub starts: Range<usize>,
}

/// Lists the maximal repeats of at most `max_length` symbols, and reorders `starts` to suit them.
pub(super) fn find(text: &[Symbol], starts: &mut [RepeatStart], max_length: usize) -> Vec<Repeat> {
    let mut worklist = Vec::new();
    starts.sort_unstable();
    add_groups(starts, 0, 0, |start| start.hash, &mut worklist);

    let mut repeats = Vec::new();
    while let Some(mut repeat) = worklist.pop() {
        let group = &mut starts[repeat.starts.clone()];
        if all_agree(text, group, |position| position - 1) {
            continue;
        }
        while repeat.length < max_length
            && all_agree(text, group, |position| position + repeat.length)
        {
            repeat.length += 1;
        }

        if repeat.length < max_length {
            let next_symbol = |start: &RepeatStart| text[start.position as usize + repeat.length];
            group.sort_unstable_by_key(next_symbol);
            let ended = group.partition_point(|start| next_symbol(start) == BARRIER);
            let offset = repeat.starts.start + ended;
            let length = repeat.length + 1;
            add_groups(&group[ended..], offset, length, next_symbol, &mut worklist);
        }
        if repeat.length > 0 {
            repeats.push(repeat);
        }
    }
    repeats
}

/// Whether the same symbol stands at the place that `locate` gives for each start.
fn all_agree(text: &[Symbol], group: &[RepeatStart], locate: impl Fn(usize) -> usize) -> bool {
    let symbol_of = |start: &RepeatStart| text[locate(start.position as usize)];
    let first = symbol_of(&group[0]);
    first != BARRIER && group[1..].iter().all(|start| symbol_of(start) == first)
}

/// Adds each run of several starts that have the same key. `offset` is the index of `starts` in the
/// whole list, and `length` is how many symbols the members of a run are known to share.
fn add_groups(
    starts: &[RepeatStart],
    mut offset: usize,
    length: usize,
    key: impl Fn(&RepeatStart) -> u32,
    worklist: &mut Vec<Repeat>,
) {
    for run in starts.chunk_by(|a, b| key(a) == key(b)) {
        if run.len() > 1 {
            let starts = offset..offset + run.len();
            worklist.push(Repeat { length, starts });
        }
        offset += run.len();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each repeat of `text` with its number of occurrences. A space is a barrier.
    fn repeats_of(text: &str, max_length: usize) -> Vec<String> {
        let text = format!(" {text} ");
        let symbols: Vec<Symbol> = text.bytes().map(|byte| (byte - b' ').into()).collect();
        let mut starts: Vec<RepeatStart> = (1..text.len() as u32 - 1)
            .map(|position| RepeatStart { hash: 0, position })
            .collect();
        let repeats = find(&symbols, &mut starts, max_length);
        let describe = |repeat: Repeat| {
            let first = starts[repeat.starts.start].position as usize;
            let string = &text[first..first + repeat.length];
            format!("{} {string}", repeat.starts.len())
        };
        let mut descriptions: Vec<String> = repeats.into_iter().map(describe).collect();
        descriptions.sort();
        descriptions
    }

    #[test]
    fn only_maximal_repeats_are_found() {
        assert_eq!(repeats_of("xabcdyabcdzbc", 10), ["2 abcd", "3 bc"]);
    }

    #[test]
    fn a_repeat_ends_at_a_barrier_and_at_the_limit() {
        assert_eq!(repeats_of("ab cd ab cd", 10), ["2 ab", "2 cd"]);
        assert_eq!(repeats_of("abcd abcd", 3), ["2 abc"]);
    }
}
