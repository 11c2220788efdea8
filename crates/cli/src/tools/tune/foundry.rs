//! Writes the result as a new profile for `foundry.toml`.
//!
//! forge gives a file its own number of runs through a compilation restriction. That also binds
//! every file that imports it, and forge builds all that such a file imports with that number too.
//! A script would then deploy other code than the report describes. So files that are imported
//! together must share a number, and a file's best one cannot always be had. The search is greedy:
//!
//! 1. Choose the best number for the profile as a whole.
//! 2. Take the files that would gain most from another number. Restrict each in turn, together with
//!    the files that forge then builds with it, and keep the restrictions if the total cost falls.
//!
//! Each proposal is put to forge, and is judged by the jobs that forge makes of it. So the profile
//! builds, and gives the code that the report describes.

use anyhow::{Context, Result};
use ferrosol_project::{BuildPlan, FoundryConfig, Job, Project, Query};
use toml::Table;

use super::score::Cost;
use super::trials::{self, Trial};
use super::{Advice, Configuration, OtherBuilds};
use crate::files;

/// Asking forge takes a moment, so no more files than this are tried with a restriction.
const MAX_RESTRICTIONS: usize = 16;

/// How often a restriction is extended to the files that it has drawn in.
const MAX_EXTENSIONS: usize = 2;

const NEW_PROFILE: &str = "tuned";

/// Settings to put to forge.
#[derive(Clone)]
struct Proposal {
    /// The number of runs of the profile.
    runs: u64,
    /// The values of the settings of these names.
    additional_compiler_profiles: Vec<Table>,
    compilation_restrictions: Vec<Table>,
}

/// A proposal that forge accepts, and what follows from it.
struct Outcome {
    proposal: Proposal,
    /// For each trial, the index of its candidate.
    choices: Vec<usize>,
    cost: Cost,
    /// The numbers that files get from their importers, where those are not their own.
    other_builds: OtherBuilds,
}

struct Search<'s> {
    project: &'s Project,
    query: Query,
    /// The project's jobs as they are.
    plan: &'s BuildPlan,
    trials: &'s [Trial],
    best: Option<Outcome>,
}

/// Finds the best profile that forge accepts.
pub(super) fn advise(
    project: &Project,
    query: Query,
    plan: &BuildPlan,
    trials: &[Trial],
) -> Result<Advice> {
    let config = FoundryConfig::load(&project.root, &query)?;
    let mut search = Search {
        project,
        query,
        plan,
        trials,
        best: None,
    };
    search.choose_runs(&config);
    search.add_restrictions();

    // That is so if restrictions fix the settings, or if the project's build lacks the named files.
    let Some(best) = search.best else {
        return Ok(Advice {
            choices: vec![0; trials.len()],
            other_builds: other_builds(plan, trials),
            configuration: Some(Configuration {
                comment_marker: "#",
                instructions: "No profile gives these contracts other settings.".to_owned(),
                text: String::new(),
            }),
        });
    };
    Ok(Advice {
        configuration: Some(new_profile(project, &config.profile, &best.proposal)?),
        choices: best.choices,
        other_builds: best.other_builds,
    })
}

impl Search<'_> {
    /// Tries each number of runs for the whole profile.
    fn choose_runs(&mut self, config: &FoundryConfig) {
        // The units share their numbers. Those of the profile itself come first, and so win a tie.
        let Some(trial) = self.trials.iter().min_by_key(|trial| trial.job) else {
            return;
        };
        for candidate in trial
            .candidates
            .iter()
            .filter(|candidate| candidate.enabled)
        {
            let outcome = self.outcome_of(Proposal {
                runs: candidate.runs,
                additional_compiler_profiles: config.additional_compiler_profiles.clone(),
                compilation_restrictions: config.compilation_restrictions.clone(),
            });
            self.consider(outcome);
        }
    }

    /// Tries to give files their own number, starting with those that it would help most.
    fn add_restrictions(&mut self) {
        let Some(best) = &self.best else {
            return;
        };
        let mut wishes = Vec::new();
        let mut start = 0;
        for in_file in self
            .trials
            .chunk_by(|a, b| a.contract.file == b.contract.file)
        {
            let cost =
                |index: usize| Cost::from_iter(in_file.iter().map(|trial| trial.scores[index]));
            let ideal = trials::best_for(in_file);
            let gain = cost(best.choices[start]).saving_by(cost(ideal));
            if gain > 0.0 {
                wishes.push((gain, &in_file[0], ideal));
            }
            start += in_file.len();
        }
        wishes.sort_by(|a, b| b.0.total_cmp(&a.0));

        for (_, trial, ideal) in wishes.into_iter().take(MAX_RESTRICTIONS) {
            let outcome = self.with_restriction(&trial.contract.file, trial.candidates[ideal].runs);
            self.consider(outcome);
        }
    }

    /// Adds a restriction to the best proposal, and extends it until it gives no file a second
    /// build. Those that the project's own restrictions cause have to stay.
    fn with_restriction(&self, file: &str, runs: u64) -> Option<Outcome> {
        let best = self.best.as_ref()?;
        let mut proposal = best.proposal.clone();
        proposal.restrict(file, runs);
        for _ in 0..=MAX_EXTENSIONS {
            let outcome = self.outcome_of(proposal.clone())?;
            let mut is_closed = true;
            for (file, all_runs) in &outcome.other_builds {
                let earlier = best.other_builds.get(file);
                if !earlier.is_some_and(|earlier| all_runs.is_subset(earlier)) {
                    proposal.restrict(file, runs);
                    is_closed = false;
                }
            }
            if is_closed {
                return Some(outcome);
            }
        }
        None
    }

    /// Keeps an outcome if it costs less than the best so far.
    fn consider(&mut self, outcome: Option<Outcome>) {
        if let Some(outcome) = outcome
            && self
                .best
                .as_ref()
                .is_none_or(|best| outcome.cost < best.cost)
        {
            self.best = Some(outcome);
        }
    }

    /// Returns `None` if forge rejects the proposal, or gives a contract settings that were not
    /// tried.
    fn outcome_of(&self, proposal: Proposal) -> Option<Outcome> {
        let query = Query {
            foundry_overrides: proposal.to_table(),
            ..self.query.clone()
        };
        let plan = self.project.plan(&query).ok()?;
        let mut choices = Vec::new();
        for trial in self.trials {
            let job = plan.primary_job(&trial.contract.file)?;
            if !differ_only_in_optimizer(job, &self.plan.jobs[trial.job?]) {
                return None;
            }
            choices.push(trial.candidate_with(job.optimizer_runs())?);
        }
        let pairs = self.trials.iter().zip(&choices);
        Some(Outcome {
            proposal,
            cost: Cost::from_iter(pairs.map(|(trial, &choice)| trial.scores[choice])),
            choices,
            other_builds: other_builds(&plan, self.trials),
        })
    }
}

/// The numbers of runs with which a plan builds contracts, apart from those of their own files.
fn other_builds(plan: &BuildPlan, trials: &[Trial]) -> OtherBuilds {
    let mut builds = OtherBuilds::new();
    for trial in trials.iter().filter(|trial| trial.can_be_called) {
        let file = &trial.contract.file;
        let own = plan.primary_job(file).and_then(Job::optimizer_runs);
        for job in &plan.jobs {
            if job.sources.contains_key(file) && job.optimizer_runs() != own {
                builds
                    .entry(file.clone())
                    .or_default()
                    .insert(job.optimizer_runs());
            }
        }
    }
    builds
}

/// Another release or pipeline could change what a contract does.
fn differ_only_in_optimizer(a: &Job, b: &Job) -> bool {
    let mut others = a.settings.iter().filter(|(key, _)| *key != "optimizer");
    a.version == b.version && others.all(|(key, value)| b.settings.get(key) == Some(value))
}

impl Proposal {
    /// Gives a file its own number of runs.
    fn restrict(&mut self, file: &str, runs: u64) {
        let name = format!("runs-{runs}");
        let compiler_profile = toml::toml! { name = name optimizer_runs = (to_integer(runs)) };
        if !self
            .additional_compiler_profiles
            .contains(&compiler_profile)
        {
            self.additional_compiler_profiles.push(compiler_profile);
        }
        let restriction = toml::toml! { paths = file optimizer_runs = (to_integer(runs)) };
        self.compilation_restrictions.push(restriction);
    }

    /// The keys of `foundry.toml`.
    fn to_table(&self) -> Table {
        let mut table = toml::toml! { optimizer = true optimizer_runs = (to_integer(self.runs)) };
        for (key, list) in [
            (
                "additional_compiler_profiles",
                &self.additional_compiler_profiles,
            ),
            ("compilation_restrictions", &self.compilation_restrictions),
        ] {
            if !list.is_empty() {
                table.insert(key.to_owned(), list.clone().into());
            }
        }
        table
    }
}

/// TOML has only signed integers.
fn to_integer(runs: u64) -> i64 {
    i64::try_from(runs).unwrap_or(i64::MAX)
}

/// A profile under an unused name, so that it can be appended to `foundry.toml` as it is.
fn new_profile(project: &Project, current: &str, proposal: &Proposal) -> Result<Configuration> {
    let text = files::read_text(&project.root.join("foundry.toml"))?;
    let file: Table = text.parse().context("cannot read `foundry.toml`")?;
    let profile_named = |name: &str| file.get("profile")?.get(name)?.as_table();
    let mut name = NEW_PROFILE.to_owned();
    for number in 2.. {
        if profile_named(&name).is_none() {
            break;
        }
        name = format!("{NEW_PROFILE}{number}");
    }

    // A profile inherits only from the default one.
    let mut settings = Table::new();
    if current != "default" {
        settings = profile_named(current).cloned().unwrap_or_default();
    }
    settings.extend(proposal.to_table());
    let mut text = format!("[profile.{name}]\n");
    for (key, value) in &settings {
        text += &format!("{key} = {}\n", format_value(value));
    }
    Ok(Configuration {
        comment_marker: "#",
        instructions: format!(
            "Files that a script, a test or a contract imports together share one number, since\n\
             forge builds them together. Run `tune` again when such imports change.\n\
             Append this to foundry.toml, and build with FOUNDRY_PROFILE={name}.\n\
             Or put its keys into [profile.{current}], in place of those of the same names."
        ),
        text,
    })
}

/// A list of tables gets a line for each.
fn format_value(value: &toml::Value) -> String {
    match value.as_array() {
        Some(items) if items.iter().any(toml::Value::is_table) => {
            let lines: String = items.iter().map(|item| format!("    {item},\n")).collect();
            format!("[\n{lines}]")
        }
        _ => value.to_string(),
    }
}
