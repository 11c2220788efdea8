//! Asks Foundry and Hardhat what a project compiles, and with which settings.

mod build_info;
mod solc;

use std::path::PathBuf;

pub use build_info::BuildInfo;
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
