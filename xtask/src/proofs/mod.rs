//! `cargo xtask proofs`: measures what `ferrosol compare --prove` decides.
//!
//! It should prove real contracts ([`projects`]) and generated ones ([`generated`]), which checks
//! the compiler too. It should never pass code that is wrong, whether the fault was planted in the
//! source ([`mutants`]) or made by an old release of the compiler ([`wrong_code`]). Each task runs
//! the binary as users do, and reads its JSON report.

mod generated;
mod mutants;
mod mutation;
mod projects;
mod report;
pub(crate) mod saved_solc;
mod subject;
mod wrong_code;

use anyhow::Result;

use crate::workspace;

#[derive(clap::Args)]
pub(crate) struct Proofs {
    #[command(subcommand)]
    task: ProofTask,
}

#[derive(clap::Subcommand)]
enum ProofTask {
    /// Counts the functions of real projects that are proved equal to solc's build
    Projects(projects::Projects),
    /// Proves generated programs equal to their unoptimized builds
    Generated(generated::Generated),
    /// Plants faults in the sources of those projects, and counts the ones that are found
    Mutants(mutants::Mutants),
    /// Compares an old compiler's known wrong code with solc's build
    WrongCode(wrong_code::WrongCode),
}

impl Proofs {
    pub(crate) fn run(&self) -> Result<()> {
        workspace::build_ferrosol()?;
        match &self.task {
            ProofTask::Projects(projects) => projects.run(),
            ProofTask::Generated(generated) => generated.run(),
            ProofTask::Mutants(mutants) => mutants.run(),
            ProofTask::WrongCode(wrong_code) => wrong_code.run(),
        }
    }
}
