//! Calls that the user already has: those of the project's forge tests, and those of a file.
//!
//! They run on both builds before any call is generated. The states that they lead to are where
//! fuzzing goes on from.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use ferrosol_compare::{Coverage, Divergence, Seed};
use ferrosol_replay::{CallsFile, Recording, TestReports};

use super::builds::Comparison;
use crate::tools::profile::TestArguments;
use crate::tools::project::Workload;
use crate::{files, terminal};

/// The arguments that name calls to start from.
#[derive(Debug, clap::Args)]
pub(super) struct ScenarioArguments {
    #[command(flatten)]
    tests: TestArguments,
    /// A JSON list of deployments and calls that are made first, as `profile --calls` reads it
    #[arg(long, value_name = "FILE")]
    setup: Option<PathBuf>,
}

/// The calls, and what they have shown so far.
pub(super) struct Scenarios {
    recording: Option<Recording>,
    /// The verdict on each test, over all comparisons so far.
    tests: TestReports,
    file: Option<SetUpFile>,
}

struct SetUpFile {
    path: PathBuf,
    calls: CallsFile,
}

/// What the calls have shown of one comparison, apart from its coverage.
#[derive(Default)]
pub(super) struct Findings<'c> {
    pub seeds: Vec<Seed<'c>>,
    pub divergences: Vec<Divergence>,
}

impl ScenarioArguments {
    /// Reads the file, and has forge run the tests. There is no workload for files of bytecode.
    pub(super) fn load(
        &self,
        workload: Option<&Workload>,
        comparisons: &[Comparison],
    ) -> Result<Scenarios> {
        let file = self
            .setup
            .as_deref()
            .map(|path| SetUpFile::read(path, comparisons));
        Ok(Scenarios {
            file: file.transpose()?,
            recording: self.tests.record(workload)?,
            tests: TestReports::default(),
        })
    }
}

impl SetUpFile {
    /// All contracts of a file must be in one comparison, because they share a chain.
    fn read(path: &Path, comparisons: &[Comparison]) -> Result<SetUpFile> {
        let calls: CallsFile = files::read_json(path)?;
        let missing_in = |comparison: &Comparison| calls.missing_contracts(&comparison.contracts);
        let missing = comparisons.iter().map(missing_in).min_by_key(Vec::len);
        if let Some([name, ..]) = missing.as_deref() {
            bail!(
                "`{}` deploys `{name}`, which is not compared along with its other contracts; all \
                 of them must be selected, and be built with the same settings",
                path.display()
            );
        }
        let path = path.to_owned();
        Ok(SetUpFile { path, calls })
    }
}

impl Scenarios {
    /// Makes the calls on both builds of a comparison, and adds what they reach to `coverage`.
    pub(super) fn run<'c>(
        &mut self,
        comparison: &'c Comparison,
        coverage: &mut Coverage<'c>,
        out: &mut dyn Write,
    ) -> Result<Findings<'c>> {
        let contracts = &comparison.contracts;
        let mut findings = Findings::default();
        if let Some(SetUpFile { path, calls }) = &self.file
            && calls.missing_contracts(contracts).is_empty()
        {
            let set_up = calls
                .set_up(contracts, comparison.evm_version, coverage)
                .with_context(|| format!("cannot run `{}`", path.display()))?;
            for failure in set_up.failures {
                writeln!(out, "{}: {failure}", path.display())?;
            }
            findings.seeds.push(set_up.seed);
            findings.divergences.extend(set_up.divergence);
        }

        if let Some(recording) = &self.recording {
            terminal::show_status("Replaying the tests");
            let replayed = recording.replay(contracts, comparison.evm_version, coverage);
            terminal::show_status("");
            findings.seeds.extend(replayed.seeds);
            findings
                .divergences
                .extend(replayed.tests.differences().cloned());
            self.tests.merge(replayed.tests);
        }
        Ok(findings)
    }

    /// The verdict on each test, if the tests were asked for.
    pub(super) fn into_tests(self) -> Option<TestReports> {
        self.recording.is_some().then_some(self.tests)
    }
}
