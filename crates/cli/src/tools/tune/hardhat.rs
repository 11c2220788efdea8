//! Writes the result as Hardhat's `overrides`, which give each file its own settings.

use ferrosol_project::BuildPlan;
use serde_json::json;

use super::trials::{self, Trial};
use super::{Advice, Configuration};

/// Chooses the best settings for each file.
pub(super) fn advise(plan: &BuildPlan, trials: &[Trial]) -> Advice {
    let mut choices = Vec::new();
    let mut overrides = String::new();
    for in_file in trials.chunk_by(|a, b| a.contract.file == b.contract.file) {
        let choice = trials::best_for(in_file);
        choices.extend(in_file.iter().map(|_| choice));

        let trial = &in_file[0];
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
                "Put this beside `compilers` in {place}, or add its entries to your `overrides`."
            ),
            format!("overrides: {{\n{overrides}}},\n"),
        )
    };
    Advice {
        choices,
        configuration: Some(Configuration {
            comment_marker: "//",
            instructions,
            text,
        }),
    }
}
