//! How thoroughly each entry point of a contract has been tested.

use serde::Serialize;

use crate::source_map::SourceRange;

/// The coverage of one contract.
#[derive(Clone, Debug, Serialize)]
pub struct ContractReport {
    /// For each build, the size of its runtime code in bytes. It is zero if that is not known.
    pub sizes: Vec<usize>,
    /// Its entry points, in the order of [`Interface::entry_points`](crate::Interface::entry_points).
    pub functions: Vec<FunctionReport>,
}

/// The calls of one entry point on which the builds have agreed.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FunctionReport {
    /// The signature of the entry point.
    pub signature: String,
    /// How many calls there were.
    pub calls: u64,
    /// How many of them succeeded, in a transaction that kept their effects.
    pub successes: u64,
    /// It is `false` only if every path of every build is known to fail.
    pub can_succeed: bool,
    /// How many other calls differed in a way that may come from the bytes of the code.
    pub inconclusive_calls: u64,
    /// For each build, the mean gas of the successful calls. It is empty if there were none.
    pub mean_gas: Vec<u64>,
    /// The branches of all builds together, or `None` if they could not be determined.
    pub branches: Option<Branches>,
}

/// The branches of an entry point.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Branches {
    /// How many have been reached.
    pub reached: usize,
    /// How many there are.
    pub total: usize,
    /// The others.
    pub missed: Vec<MissedBranch>,
}

/// A branch that has not been reached.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct MissedBranch {
    /// The index of the build that has it.
    pub build: usize,
    /// Where its `JUMPI` is in that build's code.
    pub offset: usize,
    /// What that build's source map says of the `JUMPI`.
    pub range: Option<SourceRange>,
}

impl FunctionReport {
    /// Whether a call has succeeded, or else has failed where every call must.
    pub fn is_reached(&self) -> bool {
        self.successes > 0 || (self.calls > 0 && !self.can_succeed)
    }
}
