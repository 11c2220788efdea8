//! The limits under which paths are explored, and which of them a proof has needed.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

/// The sizes that one attempt at a proof covers. Each level covers all of the one before.
pub(crate) struct Level {
    /// The greatest length of an array among the arguments.
    pub array_length: usize,
    /// The lengths of `bytes` and `string` arguments. A signature has 65 bytes.
    pub byte_lengths: &'static [usize],
    /// The lengths of return data, besides that of the call's output area.
    pub answer_sizes: &'static [usize],
    /// The values of any other word that is used as a length or as an address in memory.
    pub values: &'static [usize],
    /// How often one branch may go either way on one path.
    pub branch_repeats: u8,
}

pub(crate) const LEVELS: [Level; 3] = [
    Level {
        array_length: 1,
        byte_lengths: &[0, 65],
        answer_sizes: &[0, 32],
        values: &[0, 1, 32],
        branch_repeats: 2,
    },
    Level {
        array_length: 2,
        byte_lengths: &[0, 4, 32, 65],
        answer_sizes: &[0, 4, 32, 96],
        values: &[0, 1, 2, 32, 33],
        branch_repeats: 3,
    },
    Level {
        array_length: 3,
        byte_lengths: &[0, 1, 4, 31, 32, 33, 64, 65, 130],
        answer_sizes: &[0, 1, 4, 31, 32, 33, 64, 96, 128],
        values: &[0, 1, 2, 3, 31, 32, 33, 64, 65],
        branch_repeats: 9,
    },
];

/// Where the last level takes too long, this one is searched for a difference. Its data is long
/// enough for two signatures, and it has few other cases.
pub(crate) const LONG_DATA: Level = Level {
    array_length: 2,
    byte_lengths: &[130],
    answer_sizes: &[0, 32],
    values: &[0, 1, 32, 65],
    branch_repeats: 3,
};

/// One way in which a proof leaves out some executions.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Bound {
    ArrayLength(usize),
    ByteLengths(Vec<usize>),
    StandardEncoding,
    /// Like the one before, but the paths that end before they need a length are covered too.
    StandardEncodingOrRejected,
    CalldataSize(Vec<usize>),
    NearStandardSize,
    AnswerSizes(Vec<usize>),
    Values(Vec<usize>),
    BranchRepeats(u8),

    StorageIndex,
    Allocation,
    SameGas,
    NotStatic,
    /// The code has come from a constructor that has run within these bounds.
    Deployment(Bounds),
}

/// What a proof leaves out. It is printed as a list of the conditions under which the proof holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Bounds(BTreeSet<Bound>);

impl Bounds {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn insert(&mut self, bound: Bound) {
        self.0.insert(bound);
    }

    pub(crate) fn contains(&self, bound: &Bound) -> bool {
        self.0.contains(bound)
    }

    pub(crate) fn remove(&mut self, bound: &Bound) {
        self.0.remove(bound);
    }

    pub(crate) fn extend(&mut self, other: &Bounds) {
        self.0.extend(other.0.iter().cloned());
    }

    /// Whether a higher level would cover more.
    pub(crate) fn depend_on_level(&self) -> bool {
        self.0.iter().any(|bound| {
            matches!(
                bound,
                Bound::ArrayLength(_)
                    | Bound::ByteLengths(_)
                    | Bound::CalldataSize(_)
                    | Bound::AnswerSizes(_)
                    | Bound::Values(_)
                    | Bound::BranchRepeats(_)
            )
        })
    }
}

impl fmt::Display for Bounds {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bounds: Vec<String> = self.0.iter().map(Bound::describe).collect();
        formatter.write_str(&bounds.join("; "))
    }
}

impl Bound {
    fn describe(&self) -> String {
        match self {
            Bound::ArrayLength(length) => format!("array arguments have lengths up to {length}"),
            Bound::ByteLengths(lengths) => {
                format!("bytes and string arguments have {} bytes", one_of(lengths))
            }
            Bound::StandardEncoding => "the arguments have the standard offsets".to_owned(),
            Bound::StandardEncodingOrRejected => {
                "the arguments have the standard offsets, or the call ends before it uses them"
                    .to_owned()
            }
            Bound::CalldataSize(sizes) => {
                format!("calldata that is copied has {} bytes", one_of(sizes))
            }
            Bound::NearStandardSize => {
                "calldata that is copied has its standard size, a word more, or a byte or a word \
                 less"
                    .to_owned()
            }
            Bound::AnswerSizes(sizes) => format!(
                "return data that is copied has {} bytes, or the expected size",
                one_of(sizes)
            ),
            Bound::Values(values) => format!(
                "the words that other lengths and offsets are computed from are {}, or that much \
                 above a lower limit",
                one_of(values)
            ),
            Bound::BranchRepeats(count) => {
                format!("a loop or a recursion tests an open condition at most {count} times")
            }
            Bound::StorageIndex => "indices of storage arrays are below 2^64".to_owned(),
            Bound::Allocation => "no array in memory is too large to pay for".to_owned(),
            Bound::SameGas => "`gasleft()` gives the same in both builds".to_owned(),
            Bound::NotStatic => "the call is not a static call".to_owned(),
            Bound::Deployment(bounds) => format!("in the constructor ({bounds})"),
        }
    }
}

fn one_of(numbers: &[usize]) -> String {
    let words: Vec<String> = numbers.iter().map(usize::to_string).collect();
    match words.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => words.concat(),
    }
}
