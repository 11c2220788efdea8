//! Writes the result as Hardhat's `overrides`, which give each file its own settings.

use std::collections::BTreeSet;

use ferrosol_project::BuildPlan;
use serde_json::json;

use super::score::Cost;
use super::trials::Trial;
use super::{Advice, Configuration, OtherBuilds};

/// Chooses the best settings for each group of files.
pub(super) fn advise(plan: &BuildPlan, trials: &[Trial], groups: &[BTreeSet<String>]) -> Advice {
    let mut choices = vec![0; trials.len()];
    for group in groups {
        let mut members = Vec::from_iter(0..trials.len());
        members.retain(|&index| group.contains(&trials[index].contract.file));
        let in_group = Vec::from_iter(members.iter().map(|&index| &trials[index]));
        for (index, choice) in members.into_iter().zip(best_shared_runs(&in_group)) {
            choices[index] = choice;
        }
    }

    let mut by_file = Vec::from_iter(trials.iter().zip(&choices));
    by_file.dedup_by_key(|(trial, _)| &trial.contract.file);
    let mut overrides = String::new();
    for (trial, &choice) in by_file {
        let job = &plan.jobs[trial.job.expect("each unit of a project has a job")];
        let best = &trial.candidates[choice];
        if !best.enabled || job.optimizer_runs() == Some(best.runs) {
            continue;
        }
        // An override inherits nothing, except the remappings, which Hardhat adds itself.
        let mut settings = job.settings.clone();
        settings.remove("remappings");
        let mut settings = json!(settings);
        settings["optimizer"]["enabled"] = true.into();
        settings["optimizer"]["runs"] = best.runs.into();
        let name = json!(job.sources[&trial.contract.file].config_name);
        let version = &job.version;
        let path = job
            .configured_solc
            .as_ref()
            .map(|path| format!("path: {}, ", json!(path)));
        let path = path.unwrap_or_default();
        overrides +=
            &format!("  {name}: {{ version: \"{version}\", {path}settings: {settings} }},\n");
    }

    let place = match &plan.profile {
        Some(profile) => format!("the build profile `{profile}`"),
        None => "`solidity`".to_owned(),
    };
    let (instructions, text) = if overrides.is_empty() {
        ("No other settings are better.".to_owned(), String::new())
    } else {
        (
            format!(
                "Put this beside `compilers` in {place}, or add its entries to your `overrides`.\n\
                 `new C()` builds `C` with the settings of the file that creates it, so the files\n\
                 above that create each other's contracts share one number."
            ),
            format!("overrides: {{\n{overrides}}},\n"),
        )
    };
    Advice {
        choices,
        other_builds: OtherBuilds::new(),
        configuration: Some(Configuration {
            comment_marker: "//",
            instructions,
            text,
        }),
    }
}

/// For each trial, its candidate with the number of runs that costs least for all of them. The
/// given settings come first, and so win a tie.
fn best_shared_runs(trials: &[&Trial]) -> Vec<usize> {
    let mut best: Option<(Cost, Vec<usize>)> = None;
    for candidate in trials.first().iter().flat_map(|first| &first.candidates) {
        let runs = candidate.enabled.then_some(candidate.runs);
        let choices = trials.iter().map(|trial| trial.candidate_with(runs));
        let Some(choices) = choices.collect::<Option<Vec<usize>>>() else {
            continue;
        };
        let pairs = trials.iter().zip(&choices);
        let cost = Cost::from_iter(pairs.map(|(trial, &choice)| trial.scores[choice]));
        if best.as_ref().is_none_or(|(least, _)| cost < *least) {
            best = Some((cost, choices));
        }
    }
    best.map(|(_, choices)| choices).unwrap_or_default()
}
