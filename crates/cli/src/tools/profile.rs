//! `ferrosol profile`: replays calls on an unoptimized build, and records how often its code runs.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use ferrosol::{EvmVersion, Optimizer, Profile, Selection};
use ferrosol_compare::{Contract, ProfileRecorder};
use ferrosol_project::ProjectKind;
use ferrosol_replay::{CallsFile, Recorder, Recording};

use super::project::{ProjectArguments, Workload};
use crate::{files, terminal};

/// The arguments of `ferrosol profile`.
#[derive(Debug, clap::Args)]
pub(crate) struct ProfileCommand {
    #[command(flatten)]
    project: ProjectArguments,
    /// A JSON list of deployments and calls
    #[arg(long, value_name = "FILE", required_unless_present = "tests")]
    calls: Option<PathBuf>,
    #[command(flatten)]
    tests: TestArguments,
    /// Where the profile is written
    #[arg(long, short, value_name = "FILE", default_value = "profile.json")]
    output: PathBuf,
}

/// The arguments with which a tool takes calls from the project's tests.
#[derive(Debug, clap::Args)]
pub(super) struct TestArguments {
    /// Replay the calls of the project's forge tests
    #[arg(long)]
    tests: bool,
    /// How many runs of each fuzz test and invariant test are replayed
    #[arg(long, value_name = "N", default_value_t = 4, requires = "tests")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=10_000))]
    fuzz_cases: u32,
    /// Arguments for `forge test`, such as `--match-contract VaultTest`
    #[arg(last = true, value_name = "FORGE_ARGS", requires = "tests")]
    forge_arguments: Vec<OsString>,
}

impl TestArguments {
    /// Has forge run the tests, if they are asked for.
    pub(super) fn record(&self, workload: Option<&Workload>) -> Result<Option<Recording>> {
        if !self.tests {
            return Ok(None);
        }
        let project = workload.and_then(|workload| workload.project.as_ref());
        let project = project
            .filter(|project| project.kind == ProjectKind::Foundry)
            .context(
                "`--tests` replays forge's tests, and these sources are in no Foundry project",
            )?;
        let recorder = Recorder {
            ferrosol: &std::env::current_exe().context("cannot find the ferrosol program")?,
            root: &project.root,
            profile: workload.and_then(|workload| workload.plan.as_ref()?.profile.as_deref()),
            arguments: &self.forge_arguments,
            random_cases: self.fuzz_cases,
        };
        terminal::show_status("Running the tests under forge");
        let recording = recorder.record();
        terminal::show_status("");
        recording.map(Some)
    }
}

/// The contracts of all units without the optimizer, and a recorder for the code of each unit.
struct PlainBuild {
    contracts: Vec<Contract>,
    recorders: Vec<ProfileRecorder>,
    /// The newest that any unit is compiled for.
    evm_version: EvmVersion,
}

impl PlainBuild {
    fn new(workload: &mut Workload) -> Result<PlainBuild> {
        let mut contracts = BTreeMap::new();
        let mut recorders = Vec::new();
        let mut evm_version = EvmVersion::Homestead;
        for unit in &mut workload.units {
            unit.input.settings.optimizer = Optimizer::default();
            let names = ProfileRecorder::OUTPUTS.into_iter();
            let output = unit.compile_all(names.flat_map(|name| Selection::named(name).iter()))?;
            // A contract that several units import takes its code from the first.
            for contract in Contract::all_from_outputs(&[&output])? {
                contracts.entry(contract.name.clone()).or_insert(contract);
            }
            recorders.push(ProfileRecorder::new(&output));
            evm_version = evm_version.max(unit.evm_version());
        }
        Ok(PlainBuild {
            contracts: contracts.into_values().collect(),
            recorders,
            evm_version,
        })
    }

    fn profile(&self) -> Result<Profile> {
        let mut recorders = self.recorders.iter();
        let first = recorders.next().expect("a workload has a unit");
        let mut profile: Profile = serde_json::from_value(first.profile())?;
        for recorder in recorders {
            let other: Profile = serde_json::from_value(recorder.profile())?;
            for (name, contract) in other.contracts {
                profile.contracts.entry(name).or_insert(contract);
            }
        }
        Ok(profile)
    }
}

impl ProfileCommand {
    /// Replays the calls, prints a summary and writes the profile.
    pub(super) fn run(&self, out: &mut dyn Write) -> Result<ExitCode> {
        let calls = self.calls.as_deref().map(files::read_json::<CallsFile>);
        let calls = calls.transpose()?;
        let mut workload = self.project.workload()?;
        workload.print_settings(out)?;
        let mut build = PlainBuild::new(&mut workload)?;

        if let (Some(calls), Some(path)) = (calls, &self.calls) {
            let failures = calls
                .observe(&build.contracts, build.evm_version, &mut build.recorders)
                .with_context(|| format!("cannot run `{}`", path.display()))?;
            for failure in failures {
                writeln!(out, "{failure}")?;
            }
        }
        if let Some(recording) = self.tests.record(Some(&workload))? {
            let tests =
                recording.observe(&build.contracts, build.evm_version, &mut build.recorders);
            write!(out, "{tests}")?;
        }

        let profile = build.profile()?;
        ensure!(!profile.contracts.is_empty(), "no contract was called");
        for (name, contract) in &profile.contracts {
            let calls: u64 = contract.calls.values().sum();
            let functions = contract.calls.len();
            writeln!(out, "{name}: {calls} calls of {functions} functions")?;
        }
        files::write(&self.output, serde_json::to_string(&profile)?)?;
        Ok(ExitCode::SUCCESS)
    }
}
