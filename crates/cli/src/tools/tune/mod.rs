//! `ferrosol tune`: builds with each of a list of optimizer settings, and reports which cost least.
//!
//! A build that fits the size limit beats one that does not. The given settings are tried first,
//! and another candidate wins only if it is strictly better.
//!
//! Outside a project, each contract gets the settings that are best for it. In a project, the
//! result is a piece of its configuration, so only what that can express is tried: the number of
//! runs, for a whole file. The given settings are then the project's, and `--optimize-runs` says
//! only how many calls to expect.

mod creations;
mod foundry;
mod hardhat;
mod score;
mod trials;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use ferrosol::{Machine, Optimizer};
use ferrosol_project::{BuildPlan, ProjectKind};
use serde_json::{Value, json};

use self::score::{Scorer, SymbolRange};
use self::trials::{CANDIDATE_RUNS, Trial};
use super::project::{CompilationUnit, Needs, ProjectArguments, Workload};

/// The arguments of `ferrosol tune`.
#[derive(Debug, clap::Args)]
pub(crate) struct TuneCommand {
    #[command(flatten)]
    project: ProjectArguments,
    /// The values that a symbol takes, as `a.length=1..100` [default: 0..16]
    #[arg(long, value_name = "NAME=LOW..HIGH", value_parser = SymbolRange::parse)]
    range: Vec<SymbolRange>,
    /// Print JSON, by contract
    #[arg(long)]
    json: bool,
}

/// Numbers of runs by the name of a file. `None` stands for a build without the optimizer.
type OtherBuilds = BTreeMap<String, BTreeSet<Option<u64>>>;

/// The settings that are recommended.
struct Advice {
    /// For each trial, the index of its candidate.
    choices: Vec<usize>,
    /// For some files, the other settings with which the project's restrictions have them built too.
    other_builds: OtherBuilds,
    /// In a project, the text for its configuration that leads to those choices.
    configuration: Option<Configuration>,
}

/// Text to paste into a configuration file.
struct Configuration {
    /// What starts a comment in that file. The report is printed as comments.
    comment_marker: &'static str,
    /// What to do with the text.
    instructions: String,
    text: String,
}

impl Advice {
    fn other_runs(&self, trial: &Trial) -> impl Iterator<Item = &Option<u64>> {
        self.other_builds
            .get(&trial.contract.file)
            .into_iter()
            .flatten()
    }
}

impl TuneCommand {
    /// Tries all candidates, and prints the best for each contract.
    pub(super) fn run(&self, out: &mut dyn Write) -> Result<ExitCode> {
        let calls = self.project.request.solc_settings.optimize_runs;
        let mut workload = self.project.workload_for(&Needs {
            keeps_project_runs: true,
            ..Needs::default()
        })?;
        // A project's configuration cannot choose among LLVM's pipelines.
        let is_for_evm = workload.units[0].input.settings.target == Machine::Evm;
        let project = workload.project.as_ref().zip(workload.plan.as_ref());
        let project = if is_for_evm { project } else { None };

        let project_runs = project.map(|(_, plan)| runs_to_try(plan, &workload.units, calls));
        let candidates_for = |unit: &CompilationUnit| {
            let settings = &unit.input.settings;
            match &project_runs {
                Some(all_runs) => trials::with_each_runs(&settings.optimizer, all_runs),
                None => trials::list_candidates(&settings.optimizer, settings.target),
            }
        };
        let scorer = Scorer {
            ranges: &self.range,
            calls,
        };
        let trials = trials::run(&mut workload.units, candidates_for, &scorer)?;

        let advice = match project {
            Some((project, plan)) => match project.kind {
                ProjectKind::Foundry => {
                    foundry::advise(project, self.project.query()?, plan, &trials)?
                }
                ProjectKind::Hardhat => {
                    hardhat::advise(plan, &trials, &creations::group_files(&workload.units)?)
                }
            },
            None => Advice {
                choices: trials.chunks(1).map(trials::best_for).collect(),
                other_builds: OtherBuilds::new(),
                configuration: None,
            },
        };
        if self.json {
            workload.print_settings(&mut std::io::stderr())?;
            writeln!(out, "{:#}", to_json(&trials, &advice))?;
        } else {
            print_report(&workload, &trials, &advice, out)?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// The usual candidates, the expected calls, and each number that the units have by the project's
/// settings. A change of the configuration may move a file to any of those.
fn runs_to_try(plan: &BuildPlan, units: &[CompilationUnit], calls: Option<u64>) -> Vec<u64> {
    let mut all_runs = BTreeSet::from(CANDIDATE_RUNS);
    all_runs.extend(calls);
    for unit in units {
        all_runs.insert(unit.input.settings.optimizer.runs);
        all_runs.extend(unit.job.and_then(|job| plan.jobs[job].optimizer_runs()));
    }
    Vec::from_iter(all_runs)
}

/// The settings of a candidate, without the profile, which is too long to print.
fn printable(candidate: &Optimizer) -> Optimizer {
    Optimizer {
        profile: None,
        ..candidate.clone()
    }
}

fn to_json(trials: &[Trial], advice: &Advice) -> Value {
    let mut report = serde_json::Map::new();
    for (trial, &choice) in trials.iter().zip(&advice.choices) {
        let entry = json!({
            "optimizer": printable(&trial.candidates[choice]),
            "given": trial.scores[0].to_json(),
            "tuned": trial.scores[choice].to_json(),
            "otherRuns": Vec::from_iter(advice.other_runs(trial)),
        });
        report.insert(trial.contract.to_string(), entry);
    }
    report.into()
}

/// In a project, all that is printed can be pasted into its configuration.
fn print_report(
    workload: &Workload,
    trials: &[Trial],
    advice: &Advice,
    out: &mut dyn Write,
) -> Result<()> {
    let mut report = Vec::new();
    workload.print_settings(&mut report)?;
    for (trial, &choice) in trials.iter().zip(&advice.choices) {
        if trial.can_be_called {
            print_result(trial, choice, &mut report)?;
            for runs in advice.other_runs(trial) {
                let settings =
                    runs.map_or("no optimizer".to_owned(), |runs| format!("runs {runs}"));
                writeln!(
                    report,
                    "  but {settings} where a file imports it under one of your restrictions"
                )?;
            }
        }
    }
    let Some(configuration) = &advice.configuration else {
        return Ok(out.write_all(&report)?);
    };

    writeln!(report, "\n{}", configuration.instructions)?;
    for line in String::from_utf8(report)?.lines() {
        let comment = format!("{} {line}", configuration.comment_marker);
        writeln!(out, "{}", comment.trim_end())?;
    }
    Ok(write!(out, "{}", configuration.text)?)
}

fn print_result(trial: &Trial, choice: usize, out: &mut dyn Write) -> Result<()> {
    let given = trial.scores[0];
    let tuned = trial.scores[choice];
    let settings = serde_json::to_string(&printable(&trial.candidates[choice]))?;
    writeln!(out, "{}\n  \"optimizer\": {settings}", trial.contract)?;
    let cost = format!("{} bytes, {:.0} gas a call", tuned.bytes, tuned.gas);
    if choice == 0 {
        writeln!(out, "  as given: {cost}")?;
    } else if (tuned.bytes, tuned.gas) == (given.bytes, given.gas) {
        writeln!(out, "  {cost}, the same as with the given settings")?;
    } else {
        writeln!(
            out,
            "  {} bytes in place of {}, {:.0} gas a call in place of {:.0}",
            tuned.bytes, given.bytes, tuned.gas, given.gas
        )?;
        // Keeping to the size limit, or sharing settings with another contract, can cost gas.
        let saved = given.total - tuned.total;
        let outcome = if saved < 0.0 { "lost" } else { "saved" };
        let calls = match trial.expected_calls {
            1 => "1 call".to_owned(),
            runs => format!("{runs} calls"),
        };
        writeln!(
            out,
            "  {:.0} gas {outcome} over {calls}, net of the cost of deployment",
            saved.abs()
        )?;
    }
    if !tuned.fits() {
        writeln!(
            out,
            "  no settings keep to the limit of {} bytes",
            tuned.size_limit
        )?;
    }
    Ok(())
}
