//! What forge has reported of a project's tests: their calls, and the code that it has run.
//!
//! forge repeats the set-up of a test contract for each of its tests. A recording keeps it once,
//! which makes it a small part of the size of forge's report.

pub(crate) mod artifacts;
mod forge;
pub(crate) mod trace;

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use ferrosol_chain::Environment;
use ferrosol_compare::json_values;
use ferrosol_target::{EvmVersion, U256};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use xxhash_rust::xxh3::Xxh3;

pub use forge::Recorder;

use artifacts::Artifact;
use trace::Frame;

/// The chain id under forge, unless the project sets one.
const DEFAULT_CHAIN_ID: u64 = 31337;

/// The tests of a project, ready to be replayed.
#[derive(Default)]
pub struct Recording {
    pub(crate) environment: Environment,
    /// The version that forge has run, if this compiler knows it.
    pub(crate) evm_version: Option<EvmVersion>,
    /// The wei that the test contract and its sender start with.
    pub(crate) initial_balance: U256,
    pub(crate) artifacts: Vec<Artifact>,
    pub(crate) tests: Vec<RecordedTest>,
    pub(crate) fixtures: Vec<Fixture>,
    test_by_name: FxHashMap<String, usize>,
    fixture_by_hash: FxHashMap<u128, usize>,
    /// The test and the hash of each case.
    known_cases: FxHashSet<(usize, u128)>,
}

pub(crate) struct RecordedTest {
    /// The name, as `file:Contract.function(types)`.
    pub name: String,
    /// Whether forge chooses its inputs at random.
    pub is_random: bool,
    /// Whether it has failed in any of its runs, which then end early.
    pub fails: bool,
    /// Why forge has no calls for it.
    pub obstacle: Option<String>,
}

/// A test contract that has been set up, and the tests that start from there.
pub(crate) struct Fixture {
    /// The deployments of the libraries, and last that of the test contract.
    pub deployments: Vec<Frame>,
    /// The call of `setUp`, if there is one.
    pub set_up: Vec<Frame>,
    pub cases: Vec<Case>,
}

/// One run of a test.
pub(crate) struct Case {
    /// An index into [`Recording::tests`].
    pub test: usize,
    /// One call, or the sequence of an invariant test.
    pub transactions: Vec<Frame>,
}

#[derive(Deserialize)]
struct SuiteResult<'j> {
    #[serde(borrow)]
    test_results: BTreeMap<String, TestResult<'j>>,
}

#[derive(Deserialize)]
struct TestResult<'j> {
    status: TestStatus,
    reason: Option<String>,
    /// Its only key is the kind of test.
    #[serde(borrow)]
    kind: BTreeMap<&'j str, &'j RawValue>,
    #[serde(borrow)]
    traces: Vec<(Phase, &'j RawValue)>,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
enum TestStatus {
    Success,
    Failure,
    Skipped,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
enum Phase {
    Deployment,
    Setup,
    Execution,
}

impl TestResult<'_> {
    fn traces_of(&self, phase: Phase) -> impl Iterator<Item = &str> {
        let traces = self.traces.iter().filter(move |trace| trace.0 == phase);
        traces.map(|trace| trace.1.get())
    }

    fn frames_of(&self, phase: Phase) -> Result<Vec<Frame>> {
        self.traces_of(phase).map(Frame::parse).collect()
    }

    fn hash_of(&self, phases: &[Phase]) -> u128 {
        let mut hasher = Xxh3::new();
        for trace in phases.iter().flat_map(|&phase| self.traces_of(phase)) {
            hasher.update(trace.as_bytes());
        }
        hasher.digest128()
    }

    fn obstacle(&self) -> Option<String> {
        let has = |phase| self.traces_of(phase).next().is_some();
        match self.status {
            TestStatus::Skipped => Some("forge skips it".to_owned()),
            _ if has(Phase::Deployment) && has(Phase::Execution) => None,
            TestStatus::Failure => {
                let reason = self.reason.as_deref().unwrap_or("no reason is given");
                Some(format!("it fails in forge before it runs: {reason}"))
            }
            TestStatus::Success => Some("forge gives no trace of it".to_owned()),
        }
    }
}

impl Recording {
    /// A recording without tests, for a project whose `forge config --json` is `config`.
    pub fn new(config: &Value) -> Result<Recording> {
        let number = |key: &str| match &config[key] {
            Value::Null => Ok(None),
            value => json_values::number(value)
                .map(Some)
                .with_context(|| format!("cannot read forge's setting `{key}`")),
        };
        let word = |key: &str| anyhow::Ok(number(key)?.unwrap_or_default());
        let block_gas_limit = number("block_gas_limit")?.unwrap_or(word("gas_limit")?);
        // forge prints the name of a chain that it knows. Its tests then reveal the id by failing.
        let chain_id = number("chain_id").ok().flatten();
        let environment = Environment {
            number: word("block_number")?,
            timestamp: word("block_timestamp")?,
            chain_id: chain_id.map_or(DEFAULT_CHAIN_ID, |id| id.saturating_to()),
            coinbase: ferrosol_chain::Address::from_word(word("block_coinbase")?.into()),
            base_fee: word("block_base_fee_per_gas")?.saturating_to(),
            prevrandao: word("block_prevrandao")?,
            difficulty: word("block_difficulty")?,
            block_gas_limit: block_gas_limit.saturating_to(),
            gas_price: word("gas_price")?.saturating_to(),
            ..Environment::default()
        };
        Ok(Recording {
            environment,
            evm_version: config["evm_version"]
                .as_str()
                .and_then(EvmVersion::from_name),
            initial_balance: word("initial_balance")?,
            ..Recording::default()
        })
    }

    /// Adds a contract of the build that forge has run. The JSON is one of forge's artifacts.
    pub fn add_artifact(&mut self, json: &str) -> Result<()> {
        self.artifacts.extend(Artifact::parse(json)?);
        Ok(())
    }

    /// Adds the report of `forge test --json -vvv`.
    ///
    /// The first report decides which tests there are. A later one only gives more cases to those
    /// whose inputs are random.
    pub fn add_report(&mut self, json: &str) -> Result<()> {
        let is_first = self.tests.is_empty();
        let suites: BTreeMap<String, SuiteResult> = serde_json::from_str(json)?;
        for (suite, results) in suites {
            for (function, result) in results.test_results {
                let name = format!("{suite}.{function}");
                if is_first {
                    self.add_test(&name, &result);
                }
                if let Some(&test) = self.test_by_name.get(&name)
                    && (is_first || self.tests[test].is_random)
                    && result.obstacle().is_none()
                {
                    self.add_case(test, &result).context(name)?;
                }
            }
        }
        Ok(())
    }

    fn add_test(&mut self, name: &str, result: &TestResult) {
        self.test_by_name.insert(name.to_owned(), self.tests.len());
        self.tests.push(RecordedTest {
            name: name.to_owned(),
            is_random: result.kind.contains_key("Fuzz") || result.kind.contains_key("Invariant"),
            fails: result.status == TestStatus::Failure,
            obstacle: result.obstacle(),
        });
    }

    fn add_case(&mut self, test: usize, result: &TestResult) -> Result<()> {
        self.tests[test].obstacle = None;
        self.tests[test].fails |= result.status == TestStatus::Failure;
        let case_hash = result.hash_of(&[Phase::Execution]);
        if !self.known_cases.insert((test, case_hash)) {
            return Ok(());
        }

        let fixture_hash = result.hash_of(&[Phase::Deployment, Phase::Setup]);
        let next = self.fixtures.len();
        let fixture = *self.fixture_by_hash.entry(fixture_hash).or_insert(next);
        if fixture == next {
            self.fixtures.push(Fixture {
                deployments: result.frames_of(Phase::Deployment)?,
                set_up: result.frames_of(Phase::Setup)?,
                cases: Vec::new(),
            });
        }
        let transactions = result.frames_of(Phase::Execution)?;
        self.fixtures[fixture]
            .cases
            .push(Case { test, transactions });
        Ok(())
    }
}
