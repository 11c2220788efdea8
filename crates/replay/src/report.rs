//! What a replay has found for each test.

use std::collections::BTreeMap;
use std::fmt;

use ferrosol_compare::{Divergence, Seed};
use serde::Serialize;

/// The result of replaying a recording.
pub struct Replayed<'c> {
    /// The verdict on each test.
    pub tests: TestReports,
    /// The states in which the builds agree, with the tests' calls, for fuzzing to go on from.
    pub seeds: Vec<Seed<'c>>,
}

/// All tests of a recording, in the order of their names.
///
/// It is displayed as lines that count the verdicts, and name each test that was not replayed.
#[derive(Clone, Debug, Default, Serialize)]
pub struct TestReports(pub Vec<TestReport>);

/// A test with its verdict.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TestReport {
    /// The name, as `file:Contract.function(types)`.
    pub name: String,
    /// Whether the test has failed in forge. Its calls up to there are still replayed.
    pub fails_in_forge: bool,
    /// The worst verdict of its cases.
    #[serde(flatten)]
    pub verdict: TestVerdict,
}

/// How the replay of a test has ended.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "verdict", rename_all = "camelCase")]
pub enum TestVerdict {
    /// The test was reproduced, but after its set-up it runs none of the contracts.
    Unrelated,
    /// Every build has done what forge recorded, and all have stored the same.
    Agrees {
        /// How many frames have run code of the contracts, in each build.
        calls: usize,
    },
    /// The test says nothing about the builds.
    NotReplayed {
        /// Why, as a clause.
        reason: String,
    },
    /// The builds behave differently. The script has only the call in which they first do.
    Different(Box<Divergence>),
}

impl TestVerdict {
    /// Of two verdicts on one test, that of the higher rank is reported.
    fn rank(&self) -> u8 {
        match self {
            TestVerdict::Unrelated => 0,
            TestVerdict::Agrees { .. } => 1,
            TestVerdict::NotReplayed { .. } => 2,
            TestVerdict::Different(_) => 3,
        }
    }
}

impl TestReport {
    /// Adds the verdict of another case of the test.
    pub(crate) fn add(&mut self, mut verdict: TestVerdict) {
        if let TestVerdict::Different(divergence) = &mut verdict {
            divergence.script.origin = Some(format!("the earlier calls of {}", self.name));
        }
        if let TestVerdict::Agrees { calls } = &mut self.verdict
            && let TestVerdict::Agrees { calls: more } = verdict
        {
            *calls += more;
        } else if verdict.rank() > self.verdict.rank() {
            self.verdict = verdict;
        }
    }
}

impl TestReports {
    /// Adds the verdicts from a replay of the same recording on other contracts.
    pub fn merge(&mut self, other: TestReports) {
        if self.0.is_empty() {
            *self = other;
            return;
        }
        for (test, other) in self.0.iter_mut().zip(other.0) {
            test.add(other.verdict);
        }
    }

    /// The difference of each test that has one.
    pub fn differences(&self) -> impl Iterator<Item = &Divergence> {
        self.0.iter().filter_map(|test| match &test.verdict {
            TestVerdict::Different(divergence) => Some(&**divergence),
            _ => None,
        })
    }

    /// Whether no test has told anything about the contracts.
    pub fn are_all_silent(&self) -> bool {
        self.0.iter().all(|test| {
            matches!(
                test.verdict,
                TestVerdict::Unrelated | TestVerdict::NotReplayed { .. }
            )
        })
    }
}

impl fmt::Display for TestReports {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut replayed = 0;
        let mut all_calls = 0;
        let mut unrelated = 0;
        let mut not_replayed = 0;
        let mut names_by_remark: BTreeMap<String, Vec<&str>> = BTreeMap::new();
        for test in &self.0 {
            let mut remark = None;
            if test.fails_in_forge {
                remark = Some("replayed only up to where it fails in forge".to_owned());
            }
            match &test.verdict {
                TestVerdict::Unrelated => unrelated += 1,
                TestVerdict::Agrees { calls } => {
                    replayed += 1;
                    all_calls += calls;
                }
                TestVerdict::NotReplayed { reason } => {
                    not_replayed += 1;
                    remark = Some(format!("not replayed, because {reason}"));
                }
                TestVerdict::Different(_) => remark = None,
            }
            if let Some(remark) = remark {
                names_by_remark.entry(remark).or_default().push(&test.name);
            }
        }

        let total = self.0.len();
        write!(
            formatter,
            "Tests: {replayed} of {total} replayed, with {all_calls} calls"
        )?;
        let others = [
            (self.differences().count(), "DIFFERENT"),
            (unrelated, "with no call of these contracts"),
            (not_replayed, "not replayed"),
        ];
        for (count, what) in others {
            if count > 0 {
                write!(formatter, "; {count} {what}")?;
            }
        }
        writeln!(formatter)?;
        for (remark, names) in names_by_remark {
            writeln!(formatter, "  {remark}:")?;
            for name in names {
                writeln!(formatter, "    {name}")?;
            }
        }
        Ok(())
    }
}
