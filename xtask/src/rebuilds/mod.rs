//! `cargo xtask rebuilds`: edits real projects, and builds them again with the cache.

mod comparison;
mod edits;
mod syntax;
mod timing;

use anyhow::Result;

#[derive(clap::Args)]
pub(crate) struct Rebuilds {
    #[command(subcommand)]
    task: RebuildTask,
}

#[derive(clap::Subcommand)]
enum RebuildTask {
    /// Makes random edits, and wants the output of a cold build after each
    Compare(comparison::Comparison),
    /// Measures the CPU time of two kinds of rebuild, over that of a cold build
    Time(timing::Timing),
}

impl Rebuilds {
    pub(crate) fn run(&self) -> Result<()> {
        match &self.task {
            RebuildTask::Compare(comparison) => comparison.run(),
            RebuildTask::Time(timing) => timing.run(),
        }
    }
}
