//! Finds and starts a real solc.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A solc on this machine.
#[derive(Clone, Debug)]
pub struct Solc {
    path: PathBuf,
}

impl Solc {
    /// The solc at a path.
    pub fn at(path: &Path) -> Solc {
        Solc {
            path: path.to_owned(),
        }
    }

    /// A command that takes `--standard-json`, and then a request on standard input.
    pub fn command(&self) -> Command {
        Command::new(&self.path)
    }
}

impl fmt::Display for Solc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.display().fmt(f)
    }
}
