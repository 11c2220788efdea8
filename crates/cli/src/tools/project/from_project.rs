//! Takes a tool's input from the jobs that forge or Hardhat would give the compiler.
//!
//! A unit has the settings of its job, but only the selected files and their imports. Other files
//! have no effect on a contract's code, so a tool neither waits for the tests nor fails on them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use ferrosol::{Artifact, Input, Language, Loader, Optimizer, Release, Settings};
use ferrosol_project::{BuildPlan, Job, Project, Query, Solc, SourceFile};
use serde_json::Value;

use super::unit::{ANY, Picks};
use super::{
    CompilationUnit, Needs, ProjectArguments, WantedContract, Workload, forced_release, layout,
    summary,
};
use crate::loader::{self, FileLoader};
use crate::request::RequestArguments;

/// The getters that forge-std gives to every test and every script.
const DEVELOPMENT_MARKERS: [&str; 2] = ["IS_TEST", "IS_SCRIPT"];

/// The command line that forge gives the compiler.
#[derive(Parser)]
#[command(no_binary_name = true)]
struct JobCommandLine {
    #[command(flatten)]
    request: RequestArguments,
}

/// Selects contracts from the project's jobs.
pub(super) fn load(
    arguments: &ProjectArguments,
    project: Project,
    needs: &Needs,
) -> Result<Workload> {
    let mut query = arguments.query()?;
    query.needs_solc = needs.runs_solc;
    if query.release.is_none() {
        query.release = needs.solc.as_ref().and_then(Solc::release);
    }
    let named = named_paths(&arguments.request)?;
    let plan = plan_with(&project, query, &named)?;
    let scope = files_in_scope(&plan, &named)?;
    let selector = Selector {
        arguments,
        root: &project.root,
        plan: &plan,
        needs,
    };
    let (units, picks) = selector.select(&scope)?;

    let mut heading = format!("{} project in {}", project.kind, project.root.display());
    if let Some(profile) = &plan.profile {
        heading += &format!(", profile {profile}");
    }
    let is_whole_project = named.is_empty() && arguments.contract.is_empty();
    let left_out = left_out(&plan, |name| is_whole_project || picks.contains_key(name));
    Ok(Workload {
        summary: summary::describe(&heading, &units, Some(&plan), &left_out),
        has_left_out: !left_out.is_empty(),
        project: Some(project),
        plan: Some(plan),
        units,
    })
}

/// The files and folders on the command line, all of which exist.
fn named_paths(request: &RequestArguments) -> Result<Vec<PathBuf>> {
    let named = request.positional()?.files.into_iter();
    let (mut paths, files): (Vec<_>, Vec<_>) = named.partition(|path| path.is_dir());
    if !files.is_empty() {
        paths.extend(request.paths.files_to_read(files)?);
    }
    for path in &paths {
        path.metadata()
            .with_context(|| format!("cannot read `{}`", path.display()))?;
    }
    Ok(paths)
}

/// The jobs of a full build, and then those for the named paths that a full build does not reach.
fn plan_with(project: &Project, mut query: Query, named: &[PathBuf]) -> Result<BuildPlan> {
    let mut plan = project.plan(&query)?;
    let mut unreached = named.to_vec();
    unreached.retain(|path| files_within(&plan, path).is_empty());
    for file in layout::expand_folders(&unreached)? {
        query.files.push(loader::normalize(&file)?);
    }
    if !query.files.is_empty() {
        plan.append(project.plan(&query)?);
    }
    Ok(plan)
}

/// Each file of a plan once, with its source unit name.
fn all_files(plan: &BuildPlan) -> impl Iterator<Item = (&String, &SourceFile)> {
    let files = plan.jobs.iter().flat_map(|job| &job.sources);
    files.filter(|(_, file)| file.is_primary)
}

/// The files of a plan that are `path` or are within it.
fn files_within<'p>(plan: &'p BuildPlan, path: &Path) -> Vec<(&'p String, &'p SourceFile)> {
    let resolve = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let path = resolve(path);
    let within = all_files(plan).filter(|(_, file)| resolve(&file.path).starts_with(&path));
    within.collect()
}

/// The names of the files that the tool is about. Those are by default the project's own. A named
/// folder stands for the project's own files in it, or for all its files if none is.
fn files_in_scope<'p>(plan: &'p BuildPlan, named: &[PathBuf]) -> Result<BTreeSet<&'p String>> {
    let mut scope = BTreeSet::new();
    if named.is_empty() {
        scope.extend(
            all_files(plan)
                .filter(|(_, file)| file.is_own)
                .map(|(name, _)| name),
        );
    }
    for path in named {
        let mut files = files_within(plan, path);
        ensure!(
            !files.is_empty(),
            "the project builds no Solidity file at `{}`; with `--project none`, its settings are \
             not used",
            path.display()
        );
        if files.iter().any(|(_, file)| file.is_own) {
            files.retain(|(_, file)| file.is_own);
        }
        scope.extend(files.into_iter().map(|(name, _)| name));
    }
    Ok(scope)
}

fn release_of(job: &Job) -> Option<Release> {
    Release::parse(&job.version.to_string())
}

/// The files of interest that ferrosol cannot compile, with the project's own first.
fn left_out(plan: &BuildPlan, is_of_interest: impl Fn(&str) -> bool) -> summary::LeftOut {
    let mut left_out = summary::LeftOut::new();
    for job in plan.jobs.iter().filter(|job| release_of(job).is_none()) {
        let mut files = Vec::from_iter(&job.sources);
        files.retain(|(name, file)| file.is_primary && is_of_interest(name));
        files.sort_by_key(|(_, file)| !file.is_own);
        for (name, _) in files {
            left_out
                .entry(job.version.clone())
                .or_default()
                .push(name.clone());
        }
    }
    left_out
}

/// Turns jobs into units.
struct Selector<'s> {
    arguments: &'s ProjectArguments,
    root: &'s Path,
    plan: &'s BuildPlan,
    needs: &'s Needs,
}

impl Selector<'_> {
    /// The units for the contracts of the files in `scope`, and what was looked for in them. A name
    /// of `--contract` that is not in those files is looked for in the whole project.
    fn select(&self, scope: &BTreeSet<&String>) -> Result<(Vec<CompilationUnit>, Picks)> {
        let wanted = &self.arguments.contract;
        let mut picks = Picks::new();
        if wanted.is_empty() {
            picks.extend(
                scope
                    .iter()
                    .map(|&file| (file.clone(), [ANY.into()].into())),
            );
        }
        for contract in wanted {
            self.pick(contract, |file| scope.contains(file), &mut picks);
        }
        let mut units = self.units(&picks)?;

        let mut wider = picks.clone();
        for contract in wanted {
            if !contract.is_in(&units, Some(self.plan)) {
                self.pick(contract, |_| true, &mut wider);
            }
        }
        if wider != picks {
            units = self.units(&wider)?;
        }
        Ok((units, wider))
    }

    /// Adds the files that may define a contract, which are those that mention its name.
    fn pick(&self, wanted: &WantedContract, is_open: impl Fn(&String) -> bool, picks: &mut Picks) {
        for (name, file) in all_files(self.plan) {
            let mentions = file.content.contains(&wanted.name);
            if is_open(name) && mentions && wanted.allows_file(name, Some(self.plan)) {
                picks
                    .entry(name.clone())
                    .or_default()
                    .insert(wanted.name.clone());
            }
        }
    }

    fn units(&self, picks: &Picks) -> Result<Vec<CompilationUnit>> {
        let mut units = Vec::new();
        for (index, job) in self.plan.jobs.iter().enumerate() {
            let builds = |file: &SourceFile| file.is_primary || self.needs.every_build;
            let mut in_job = picks.clone();
            in_job.retain(|name, _| job.sources.get(name).is_some_and(builds));
            if let Some(release) = release_of(job)
                && !in_job.is_empty()
            {
                let mut unit = self.unit(job, release, &in_job)?;
                unit.job = Some(index);
                units.push(unit);
            }
        }
        units.retain(|unit| !unit.contracts.is_empty());
        Ok(units)
    }

    fn unit(&self, job: &Job, release: Release, picks: &Picks) -> Result<CompilationUnit> {
        let request = &self.arguments.request;
        let of_tool = JobCommandLine::try_parse_from(&job.arguments);
        let of_tool = of_tool
            .context("cannot use the project's `extra_args`")?
            .request;
        let mut files = FileLoader::new(&request.paths.in_project(self.root, &of_tool.paths))?;
        let mut input = Input {
            settings: self.settings(job, of_tool)?,
            options: request.options()?,
            ..Input::default()
        };
        input.options.release = forced_release()?.unwrap_or(release);
        // A project may have hundreds of jobs.
        input.options.leak_memory = false;
        for remapping in request.positional()?.remappings {
            files.allow_target(&remapping);
            input.settings.remappings.push(remapping);
        }
        for name in picks.keys() {
            input
                .sources
                .insert(name.clone(), job.sources[name].content.as_str().into());
        }

        let loader = JobLoader { job, files };
        let mut unit = CompilationUnit::load(input, &loader, picks, self.needs.outputs)?;
        if self.arguments.contract.is_empty() {
            unit.contracts.retain(|contract| {
                let artifacts = contract.artifacts_in(&unit.output);
                let abi = artifacts.and_then(|artifacts| artifacts.parse(Artifact::Abi));
                let is_own = job.sources[&contract.file].is_own;
                !(is_own && is_test_or_script(&abi.unwrap_or_default()))
            });
        }
        Ok(unit)
    }

    /// The job's settings, overridden by the flags that the build tool adds and then by the user's.
    fn settings(&self, job: &Job, of_tool: RequestArguments) -> Result<Settings> {
        let mut of_job = job.settings.clone();
        // solc's model checker has no effect on the code.
        of_job.remove("modelChecker");
        let mut settings: Settings = serde_json::from_value(of_job.into())
            .context("the project's compiler settings are not valid")?;
        let mut extra = of_tool.own_settings;
        extra.profile = extra.profile.map(|path| self.root.join(path));
        extra.apply(&mut settings)?;

        let request = &self.arguments.request;
        let mut flags = request.solc_settings.clone();
        if self.needs.keeps_project_runs {
            flags.optimize_runs = None;
        }
        if self.arguments.no_optimize {
            settings.optimizer = Optimizer {
                runs: settings.optimizer.runs,
                ..Optimizer::default()
            };
        } else if flags.optimize_runs.is_some() {
            // The number would otherwise have no effect.
            settings.optimizer.enabled = true;
        }
        flags.apply(&mut settings, request.language())?;
        request.own_settings.apply(&mut settings)?;
        ensure!(
            request.language() == Language::Solidity,
            "the tools work on Solidity contracts"
        );
        Ok(settings)
    }
}

fn is_test_or_script(abi: &Value) -> bool {
    let entries = abi.as_array().into_iter().flatten();
    let mut names = entries.filter_map(|entry| entry["name"].as_str());
    names.any(|name| DEVELOPMENT_MARKERS.contains(&name))
}

/// Takes an import from the job. As in the project's build, one that is not there is read from the
/// file system.
struct JobLoader<'j> {
    job: &'j Job,
    files: FileLoader,
}

impl Loader for JobLoader<'_> {
    fn load(&self, name: &str) -> Result<String, String> {
        match self.job.sources.get(name) {
            Some(file) => Ok(file.content.clone()),
            None => self.files.load(name),
        }
    }
}
