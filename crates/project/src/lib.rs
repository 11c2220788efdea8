//! Asks Foundry and Hardhat what a project compiles, and with which settings.
//!
//! A build tool decides for each file on a release of solc, on settings and on remappings. Its
//! rules are many and they change, so none of them is imitated here. [`Project::plan`] runs the
//! tool up to the point where it would compile, and returns the requests that it has made. Nothing
//! is compiled or downloaded, and the project's artifacts and cache are left alone.
//!
//! | Module | Job |
//! |---|---|
//! | `plan` | The question and the answer |
//! | `foundry` | Runs `forge build` with a compiler that only records its requests |
//! | `hardhat` | Runs a script that asks Hardhat 2 or 3 for its compilation jobs |
//! | `build_info` | Reads the requests that an earlier build has saved |
//! | `solc` | Finds the real solc of a release |

mod build_info;
mod foundry;
mod hardhat;
mod plan;
mod process;
mod solc;

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::Result;
pub use build_info::BuildInfo;
pub use foundry::{FoundryConfig, Recorder};
pub use plan::{BuildPlan, Job, Query, SourceFile};
pub use solc::Solc;

/// A folder that a build tool compiles.
#[derive(Clone, Debug)]
pub struct Project {
    /// The absolute path of the folder with the tool's configuration.
    pub root: PathBuf,
    /// The tool.
    pub kind: ProjectKind,
}

/// The build tool of a project.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProjectKind {
    /// forge, which reads `foundry.toml`.
    Foundry,
    /// Hardhat 2 or 3.
    Hardhat,
}

impl Project {
    /// The projects that `folder`, an absolute path, is in. There is at most one of each kind. The
    /// nearer one comes first, and Foundry's where they have the same root.
    pub fn around(folder: &Path) -> Vec<Project> {
        let mut projects = Vec::new();
        for (kind, root) in [
            (ProjectKind::Foundry, foundry::find_root(folder)),
            (ProjectKind::Hardhat, hardhat::find_root(folder)),
        ] {
            projects.extend(root.map(|root| Project { root, kind }));
        }
        projects.sort_by(|a, b| b.root.cmp(&a.root));
        projects
    }

    /// Fails unless the project's tool is installed.
    pub fn check_tool(&self) -> Result<()> {
        match self.kind {
            ProjectKind::Foundry => ferrosol_forge::program().map(drop),
            ProjectKind::Hardhat => hardhat::find_node(&self.root).map(drop),
        }
    }

    /// Asks the tool for the jobs of a full build. Hardhat runs the project's configuration for
    /// that, which is a program.
    pub fn plan(&self, query: &Query) -> Result<BuildPlan> {
        let mut plan = match self.kind {
            ProjectKind::Foundry => foundry::plan(&self.root, query)?,
            ProjectKind::Hardhat => hardhat::plan(&self.root, query)?,
        };
        plan.complete_primaries();
        Ok(plan)
    }
}

impl fmt::Display for ProjectKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            ProjectKind::Foundry => "Foundry",
            ProjectKind::Hardhat => "Hardhat",
        })
    }
}
