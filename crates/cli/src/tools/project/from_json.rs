//! Takes a tool's input from a request in Standard JSON, or from build-info files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use ferrosol::{Input, Release};
use ferrosol_project::BuildInfo;

use super::{CompilationUnit, Needs, ProjectArguments, Workload, forced_release, summary};
use crate::files;
use crate::request::RequestArguments;

/// What a file of JSON holds.
enum Content {
    Request(Input),
    BuildInfo(Input),
    /// A build-info file for a release that ferrosol does not stand in for.
    OtherRelease(semver::Version),
}

/// Makes a unit of each file.
pub(super) fn load(arguments: &ProjectArguments, needs: &Needs) -> Result<Workload> {
    let named = arguments.request.json_files()?;
    let paths: BTreeSet<_> = named
        .iter()
        .map(|path| BuildInfo::input_file(path))
        .collect();
    let loader = arguments.file_loader()?;
    let mut units = Vec::new();
    let mut left_out = summary::LeftOut::new();
    let mut has_build_info = false;
    for path in &paths {
        let content = read(path, &arguments.request)?;
        has_build_info |= !matches!(content, Content::Request(_));
        match content {
            Content::Request(input) | Content::BuildInfo(input) => {
                let picks = arguments.picks_in(&input);
                units.push(CompilationUnit::load(
                    input,
                    &loader,
                    &picks,
                    needs.outputs,
                )?);
            }
            Content::OtherRelease(version) => {
                left_out
                    .entry(version)
                    .or_default()
                    .push(path.display().to_string());
            }
        }
    }
    if !needs.every_build {
        select_once(&mut units)?;
    }
    units.retain(|unit| !unit.contracts.is_empty());

    let mut summary = String::new();
    if has_build_info {
        summary = summary::describe("Settings of the build-info", &units, None, &left_out);
    }
    Ok(Workload {
        project: None,
        plan: None,
        units,
        has_left_out: !left_out.is_empty(),
        summary,
    })
}

fn read(path: &Path, request: &RequestArguments) -> Result<Content> {
    let cannot_read = || format!("cannot read `{}`", path.display());
    let text = files::read_text(path)?;
    let Some(build_info) = BuildInfo::parse(&text).with_context(cannot_read)? else {
        return Ok(Content::Request(
            parse(&text, request).with_context(cannot_read)?,
        ));
    };

    let mut release = None;
    if let Some(version) = build_info.version
        && forced_release()?.is_none()
    {
        release = Release::parse(&version.to_string());
        if release.is_none() {
            return Ok(Content::OtherRelease(version));
        }
    }
    let mut input = parse(&build_info.request.to_string(), request).with_context(cannot_read)?;
    input.options.release = release.unwrap_or(input.options.release);
    Ok(Content::BuildInfo(input))
}

fn parse(json: &str, request: &RequestArguments) -> Result<Input> {
    let mut input = Input::from_json(json.as_bytes()).map_err(|error| anyhow!(error.text))?;
    input.options = request.options()?;
    request.own_settings.apply(&mut input.settings)?;
    Ok(input)
}

/// Leaves each contract selected in the first unit that has it. The files do not say which of two
/// different builds is meant, or whether one is out of date, so that is an error.
fn select_once(units: &mut [CompilationUnit]) -> Result<()> {
    let mut seen = BTreeMap::new();
    for unit in units {
        let settings = summary::describe_settings(&unit.input);
        for contract in std::mem::take(&mut unit.contracts) {
            let text = unit.input.sources[&contract.file].content.clone();
            let build = (settings.clone(), text);
            if let Some(earlier) = seen.get(&contract) {
                let is_same = *earlier == build;
                ensure!(
                    is_same,
                    "these files build `{contract}` in different ways; name only one"
                );
            } else {
                seen.insert(contract.clone(), build);
                unit.contracts.push(contract);
            }
        }
    }
    Ok(())
}
