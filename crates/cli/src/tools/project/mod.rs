//! The input of a tool, which is a [`Workload`] from one of three places.
//!
//! | Module | Input | Its settings |
//! |---|---|---|
//! | `from_project` | A Foundry or Hardhat project | The build tool's, and then the flags |
//! | `from_json` | Requests in Standard JSON, and build-info files | Their own |
//! | This one | Files and folders outside a project | The flags |

mod from_json;
mod from_project;
mod layout;
mod summary;
mod unit;

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use ferrosol::{Input, Release, Selection};
use ferrosol_project::{BuildPlan, Project, ProjectKind, Query, Solc};

use self::unit::{ANY, Picks};
pub(crate) use self::unit::{CompilationUnit, ContractPath, compile_checked};
use crate::loader::{self, FileLoader};
use crate::request::{PositionalArguments, RequestArguments};
use crate::{environment, files, terminal};

/// The arguments that all tools have.
#[derive(Debug, clap::Args)]
pub(crate) struct ProjectArguments {
    #[command(flatten)]
    pub request: RequestArguments,
    /// Only these contracts, as `Name` or `File.sol:Name`, separated by commas
    #[arg(long, value_name = "NAMES", value_delimiter = ',', num_args = 1)]
    contract: Vec<WantedContract>,
    /// The build tool to ask for sources and settings [default: that of the nearest project]
    #[arg(long, value_name = "TOOL")]
    project: Option<ProjectChoice>,
    /// forge's profile, or Hardhat 3's build profile [default: as the build tool chooses]
    #[arg(long, value_name = "NAME")]
    build_profile: Option<String>,
    /// Turn the optimizer off. Outside a project it is on by default
    #[arg(long, conflicts_with_all = ["optimize", "optimize_yul"], help_heading = "Code")]
    no_optimize: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum ProjectChoice {
    Foundry,
    Hardhat,
    None,
}

/// One value of `--contract`.
#[derive(Clone, Debug)]
struct WantedContract {
    file: Option<String>,
    name: String,
}

/// What a tool needs beyond its arguments.
#[derive(Default)]
pub(crate) struct Needs {
    /// The outputs to produce while the sources are checked, which saves a second compilation.
    pub outputs: Selection,
    /// Whether a contract that the project builds with several settings is selected with each. By
    /// default it has only those of its own file, and not those of the files that import it.
    pub every_build: bool,
    /// Whether `--optimize-runs` has another meaning for the tool, and so does not override the
    /// settings of a project.
    pub keeps_project_runs: bool,
    /// Whether a real solc is going to compile the units. Where the project leaves the release
    /// open, it is then one that is installed.
    pub runs_solc: bool,
    /// That solc, if the user has named it.
    pub solc: Option<Solc>,
}

/// All that a tool works on.
pub(crate) struct Workload {
    /// The Foundry or Hardhat project that the units are from.
    pub project: Option<Project>,
    /// What the project's build tool has answered.
    pub plan: Option<BuildPlan>,
    /// One unit for each group of release and settings. There is at least one, and each has a
    /// selected contract.
    pub units: Vec<CompilationUnit>,
    /// Whether sources were left out for their release.
    has_left_out: bool,
    /// The lines that [`Self::print_settings`] prints.
    summary: String,
}

impl Workload {
    /// Prints where the settings come from, what they are, and which sources are left out. Prints
    /// nothing if the command line alone has set them.
    pub(crate) fn print_settings(&self, out: &mut dyn Write) -> Result<()> {
        if !self.summary.is_empty() {
            writeln!(out, "{}", self.summary)?;
        }
        Ok(out.flush()?)
    }

    /// Finds the solc that the project would compile a unit with.
    pub(crate) fn solc(&self, unit: &CompilationUnit) -> Result<Solc> {
        let version = unit.input.options.release.to_string().parse()?;
        let job = self
            .plan
            .as_ref()
            .zip(unit.job)
            .map(|(plan, job)| &plan.jobs[job]);
        let configured = job.and_then(|job| job.configured_solc.as_deref());
        let root = self.project.as_ref().map(|project| project.root.as_path());
        Solc::find(&version, configured, root)
    }
}

impl ProjectArguments {
    /// Reads and checks the sources.
    pub(crate) fn workload(&self) -> Result<Workload> {
        self.workload_for(&Needs::default())
    }

    /// Reads and checks the sources, for a tool with further needs.
    pub(crate) fn workload_for(&self, needs: &Needs) -> Result<Workload> {
        let workload = if self.request.is_json() {
            from_json::load(self, needs)?
        } else if let Some(project) = self.find_project()? {
            from_project::load(self, project, needs)?
        } else {
            self.load_files(needs)?
        };

        let summary = workload.summary.trim_end();
        let separator = if summary.is_empty() { "" } else { "\n" };
        for wanted in &self.contract {
            if wanted.is_in(&workload.units, workload.plan.as_ref()) {
                continue;
            }
            if workload.has_left_out {
                bail!("`{wanted}` is not in a source that ferrosol can compile\n{summary}");
            }
            bail!("there is no contract `{wanted}`{separator}{summary}");
        }
        if workload.units.is_empty() {
            if workload.has_left_out {
                bail!("no contract is in a source that ferrosol can compile\n{summary}");
            }
            bail!("these sources have no contract{separator}{summary}");
        }
        Ok(workload)
    }

    /// Whether `--contract` is given.
    pub(crate) fn names_contracts(&self) -> bool {
        !self.contract.is_empty()
    }

    /// The question to a build tool that these arguments stand for.
    pub(crate) fn query(&self) -> Result<Query> {
        let release = forced_release()?.map(|release| release.to_string().parse());
        Ok(Query {
            release: release.transpose()?,
            program: std::env::current_exe().context("cannot find the ferrosol program")?,
            profile: self.build_profile.clone(),
            ..Query::default()
        })
    }

    /// The project whose settings apply, if there is one.
    fn find_project(&self) -> Result<Option<Project>> {
        let named = self.request.positional()?.files;
        let mut projects = self.projects_around()?;
        let mut is_inside = Vec::new();
        if let Some(project) = projects.first() {
            for path in &named {
                is_inside.push(is_within(path, &project.root)?);
            }
        }
        if is_inside.contains(&false) {
            ensure!(
                !is_inside.contains(&true),
                "only some of these files are in the project; name them separately, or give \
                 `--project none`"
            );
            projects.clear();
        }

        let is_required = self.build_profile.is_some()
            || self
                .project
                .is_some_and(|choice| choice != ProjectChoice::None);
        let Some(nearest) = projects.first() else {
            ensure!(
                !is_required,
                "there is no such project around these sources"
            );
            ensure!(
                !named.is_empty(),
                "name a file or a folder, or run this in a Foundry or Hardhat project"
            );
            return Ok(None);
        };

        // A project may have the configurations of both tools, and a user only one of them.
        let mut at_root = projects.iter().filter(|other| other.root == nearest.root);
        let project = at_root.find(|project| project.check_tool().is_ok());
        match project.unwrap_or(nearest).check_tool() {
            Ok(()) => Ok(project.cloned()),
            Err(error) if is_required || named.is_empty() => Err(error),
            Err(error) => {
                terminal::print_note(format_args!(
                    "Warning: The project's settings are not used, so the code may differ from \
                     that of its build: {error}.\n"
                ));
                Ok(None)
            }
        }
    }

    /// The projects around the working directory that the flags allow, from the nearest.
    fn projects_around(&self) -> Result<Vec<Project>> {
        let paths = &self.request.paths;
        let base = loader::normalize(paths.base())?;
        let mut projects = Project::around(&base);
        // A base path decides the names of the sources, as only the root does in a project.
        projects.retain(|project| paths.explicit_base().is_none() || project.root == base);
        projects.retain(|project| match self.project {
            None => true,
            Some(ProjectChoice::Foundry) => project.kind == ProjectKind::Foundry,
            Some(ProjectChoice::Hardhat) => project.kind == ProjectKind::Hardhat,
            Some(ProjectChoice::None) => false,
        });
        Ok(projects)
    }

    /// Reads the named files and folders. Remappings on the command line override the others.
    fn load_files(&self, needs: &Needs) -> Result<Workload> {
        let mut request = self.request.clone();
        request.solc_settings.optimize = !self.no_optimize;
        let named = request.positional()?;
        let mut remappings = layout::find_remappings(request.paths.base())?;
        remappings.extend(named.remappings);
        let files = layout::expand_folders(&named.files)?;
        ensure!(!files.is_empty(), "these folders have no `.sol` file");

        let mut loader = self.file_loader()?;
        let positional = PositionalArguments { files, remappings };
        let input = request.to_input(positional, request.options()?, &mut loader)?;
        let picks = self.picks_in(&input);
        let mut units = vec![CompilationUnit::load(
            input,
            &loader,
            &picks,
            needs.outputs,
        )?];
        units.retain(|unit| !unit.contracts.is_empty());
        Ok(Workload {
            project: None,
            plan: None,
            units,
            has_left_out: false,
            summary: String::new(),
        })
    }

    /// The loader for input outside a project, which also looks in `node_modules`.
    fn file_loader(&self) -> Result<FileLoader> {
        let mut paths = self.request.paths.clone();
        let packages = paths.base().join("node_modules");
        if packages.is_dir() {
            paths.include_path.push(packages);
        }
        FileLoader::new(&paths)
    }

    /// The contracts that `--contract` names, also among the imports, or else those of the sources.
    fn picks_in(&self, input: &Input) -> Picks {
        let mut picks = Picks::new();
        if self.contract.is_empty() {
            picks.extend(
                input
                    .sources
                    .keys()
                    .map(|file| (file.clone(), [ANY.into()].into())),
            );
        }
        for wanted in &self.contract {
            let file = wanted.file.as_deref().unwrap_or(ANY);
            picks
                .entry(file.into())
                .or_default()
                .insert(wanted.name.clone());
        }
        picks
    }
}

/// The release that `FERROSOL_SOLC_VERSION` names. Like a flag, it overrides what a project or a
/// build-info file says.
fn forced_release() -> Result<Option<Release>> {
    let is_set = environment::variable("FERROSOL_SOLC_VERSION").is_some();
    is_set.then(environment::release).transpose()
}

/// Whether a named path is in a folder, either as it is written or with its links resolved.
fn is_within(path: &Path, folder: &Path) -> Result<bool> {
    if path == files::STANDARD_INPUT {
        return Ok(false);
    }
    let resolved = path.canonicalize().ok().zip(folder.canonicalize().ok());
    let resolves_within = resolved.is_some_and(|(path, folder)| path.starts_with(folder));
    Ok(resolves_within || loader::normalize(path)?.starts_with(folder))
}

impl WantedContract {
    /// Whether the contract may be in a file. In a project, a file also goes by the name that it
    /// has in the configuration, which for Hardhat 3 is not its source unit name.
    fn allows_file(&self, name: &str, plan: Option<&BuildPlan>) -> bool {
        let Some(wanted) = &self.file else {
            return true;
        };
        let jobs = plan.iter().flat_map(|plan| &plan.jobs);
        let mut files = jobs.filter_map(|job| job.sources.get(name));
        wanted == name || files.any(|file| file.config_name == *wanted)
    }

    fn is_in(&self, units: &[CompilationUnit], plan: Option<&BuildPlan>) -> bool {
        let mut contracts = units.iter().flat_map(|unit| &unit.contracts);
        contracts.any(|found| found.name == self.name && self.allows_file(&found.file, plan))
    }
}

impl From<&str> for WantedContract {
    fn from(text: &str) -> WantedContract {
        let (file, name) = text.rsplit_once(':').unzip();
        WantedContract {
            file: file.map(str::to_owned),
            name: name.unwrap_or(text).to_owned(),
        }
    }
}

impl std::fmt::Display for WantedContract {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.file {
            Some(file) => write!(f, "{file}:{}", self.name),
            None => f.write_str(&self.name),
        }
    }
}
