//! Says which settings a tool uses, and for which files.

use std::collections::{BTreeMap, BTreeSet};

use ferrosol::{BytecodeHash, Input, Machine, RevertStrings};
use ferrosol_project::BuildPlan;
use serde_json::json;

use super::unit::CompilationUnit;

/// A list names at most this many files, and counts the rest.
const MAX_LISTED_FILES: usize = 20;

/// The names of the files that ferrosol cannot compile, by the release that they need.
pub(super) type LeftOut = BTreeMap<semver::Version, Vec<String>>;

/// The heading, and then a line for each set of settings and for each release that is left out.
/// Where there are several sets, all but the most common name their files.
pub(super) fn describe(
    heading: &str,
    units: &[CompilationUnit],
    plan: Option<&BuildPlan>,
    left_out: &LeftOut,
) -> String {
    let mut files_by_settings: BTreeMap<String, BTreeSet<&String>> = BTreeMap::new();
    for unit in units {
        let mut settings = describe_settings(&unit.input);
        let job = plan.zip(unit.job).map(|(plan, job)| &plan.jobs[job]);
        if let Some(profile) = job.and_then(|job| job.compiler_profile.as_ref()) {
            settings += &format!(" (compiler profile {profile})");
        }
        let files = unit.contracts.iter().map(|contract| &contract.file);
        files_by_settings.entry(settings).or_default().extend(files);
    }
    let mut groups = Vec::from_iter(files_by_settings);
    groups.sort_by_key(|(_, files)| std::cmp::Reverse(files.len()));

    let mut text = format!("{heading}\n");
    for (index, (settings, files)) in groups.iter().enumerate() {
        text += &format!("  {settings}\n");
        if index > 0 {
            text += &list_files("for", files.iter().copied());
        }
    }
    for (version, files) in left_out {
        text += &format!("  solc {version}, which ferrosol does not stand in for\n");
        text += &list_files("left out:", files.iter());
    }
    text
}

fn list_files<'f>(label: &str, files: impl ExactSizeIterator<Item = &'f String>) -> String {
    let unlisted = files.len().saturating_sub(MAX_LISTED_FILES);
    let listed = files.take(MAX_LISTED_FILES);
    let mut text: String = listed.map(|file| format!("    {label} {file}\n")).collect();
    if unlisted > 0 {
        text += &format!("    and {unlisted} more\n");
    }
    text
}

/// The release, the EVM version and the optimizer, and each other setting that changes the code and
/// does not have its default.
pub(super) fn describe_settings(input: &Input) -> String {
    let release = input.options.release;
    let settings = &input.settings;
    let optimizer = &settings.optimizer;
    let mut parts = vec![
        format!("solc {release}"),
        format!("EVM {}", settings.evm_version(release).name()),
    ];
    parts.push(match optimizer.enabled {
        true => format!("optimizer on, runs {}", optimizer.runs),
        false => "optimizer off".to_owned(),
    });
    if let Some(details) = &optimizer.details {
        parts.push(format!("details {}", json!(details)));
    }
    if let Some(effort) = optimizer.effort {
        parts.push(format!("effort {}", name_of(effort)));
    }
    if let Some(passes) = &optimizer.passes {
        parts.push(format!("passes {}", json!(passes)));
    }
    if optimizer.profile.is_some() {
        parts.push("with a profile of calls".to_owned());
    }
    if settings.via_ir() {
        parts.push("via IR".to_owned());
    }
    if settings.target != Machine::Evm {
        parts.push(format!("target {}", name_of(settings.target)));
    }
    if settings.debug.revert_strings != RevertStrings::Default {
        parts.push(format!(
            "revert strings {}",
            name_of(settings.debug.revert_strings)
        ));
    }
    match settings.metadata.bytecode_hash {
        _ if !settings.metadata.append_cbor => parts.push("no metadata".to_owned()),
        None | Some(BytecodeHash::Ipfs) => {}
        Some(hash) => parts.push(format!("metadata hash {}", name_of(hash))),
    }
    let libraries = settings.library_addresses().len();
    if libraries > 0 {
        parts.push(format!("linked libraries {libraries}"));
    }
    parts.join(", ")
}

/// The name of an enum's variant in Standard JSON.
fn name_of(variant: impl serde::Serialize) -> String {
    json!(variant).as_str().unwrap_or_default().to_owned()
}
