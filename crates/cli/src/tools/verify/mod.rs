//! `ferrosol verify-contract`: matches deployed bytecode with its sources.

mod report;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use ferrosol_verify::{Candidates, Metadata, Report, SourceSearch, Verdict};

use super::project::{Needs, ProjectArguments, Workload};
use crate::{files, terminal};

/// The arguments that say what to build, which a metadata file says too.
const SET_BY_METADATA: [&str; 13] = [
    "inputs",
    "standard_json",
    "strict_assembly",
    "ssa",
    "contract",
    "project",
    "build_profile",
    "no_optimize",
    "allow_paths",
    "no_import_callback",
    "ignore_missing",
    "SolcSettings",
    "OwnSettings",
];

/// The code of an account that delegates to another starts with these bytes (EIP-7702).
const DELEGATION_PREFIX: [u8; 3] = [0xef, 0x01, 0x00];

/// The arguments of `ferrosol verify-contract`.
#[derive(Debug, clap::Args)]
pub(crate) struct VerifyCommand {
    /// A file with the runtime code or the creation code in hex, or `-` for standard input
    #[arg(long, value_name = "FILE")]
    bytecode: PathBuf,
    /// Build what this metadata file or forge artifact describes, in place of a project
    #[arg(long, value_name = "FILE", conflicts_with_all = SET_BY_METADATA)]
    metadata: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    sources: ProjectArguments,
}

impl VerifyCommand {
    pub(super) fn run(&self, out: &mut dyn Write) -> Result<ExitCode> {
        self.check_standard_input()?;
        let code = read_code(&self.bytecode)?;
        let (report, hints) = match &self.metadata {
            Some(path) => (self.verify_by_metadata(&code, path)?, String::new()),
            None => self.verify_by_sources(&code, out)?,
        };
        if self.json {
            writeln!(out, "{}", serde_json::to_string_pretty(&report)?)?;
        } else {
            report::write(&report, out)?;
        }
        if report.verdict == Verdict::Mismatch {
            if self.json {
                terminal::print_note(&hints);
            } else {
                write!(out, "{hints}")?;
            }
        }
        Ok(match report.verdict {
            Verdict::Full | Verdict::Partial => ExitCode::SUCCESS,
            Verdict::Unconfirmed | Verdict::Mismatch | Verdict::OtherCompiler => ExitCode::FAILURE,
        })
    }

    /// Standard input can be read only once.
    fn check_standard_input(&self) -> Result<()> {
        let request = &self.sources.request;
        let others = match &self.metadata {
            Some(path) => vec![path.clone()],
            None if request.is_json() => request.json_files()?,
            None => request.positional()?.files,
        };
        ensure!(
            self.bytecode != Path::new(files::STANDARD_INPUT) || !others.contains(&self.bytecode),
            "the code and its sources cannot both come from standard input"
        );
        Ok(())
    }

    /// Returns the report, and the hints for a mismatch.
    fn verify_by_sources(&self, code: &[u8], out: &mut dyn Write) -> Result<(Report, String)> {
        let needs = Needs {
            every_build: true,
            ..Needs::default()
        };
        let mut workload = self.sources.workload_for(&needs);
        // Another version or release may be the reason why the sources do not compile.
        if let Some(compiler) = ferrosol_verify::compiler_of(code) {
            workload = workload.with_context(|| format!("cannot rebuild code of {compiler}"));
        }
        let workload = workload?;
        if !self.json {
            workload.print_settings(out)?;
        }

        let hints = self.hints(&workload);
        let mut groups = Vec::new();
        for unit in workload.units {
            let contracts = unit.contracts.into_iter();
            groups.push(Candidates {
                input: unit.input,
                contracts: contracts.map(|path| (path.file, path.name)).collect(),
            });
        }
        Ok((ferrosol_verify::verify(code, &groups)?, hints))
    }

    /// Says what was not built, and so may have the code.
    fn hints(&self, workload: &Workload) -> String {
        let mut hints = String::new();
        if let Some(profile) = workload
            .plan
            .as_ref()
            .and_then(|plan| plan.profile.as_ref())
        {
            hints += &format!(
                "Only the profile `{profile}` was built. For code from another, give \
                 `--build-profile NAME`.\n"
            );
        }
        if !self.sources.names_contracts() {
            hints += "For code from a test, a script or a dependency, give `--contract NAME`.\n";
        }
        hints
    }

    fn verify_by_metadata(&self, code: &[u8], path: &Path) -> Result<Report> {
        let metadata = Metadata::from_json(&files::read_json(path)?)
            .with_context(|| format!("cannot read the metadata in `{}`", path.display()))?;
        let writer = metadata.compiler();
        if !writer.is_this_one() {
            return match ferrosol_verify::compiler_of(code) {
                Some(builder) if builder != writer && builder.is_this_one() => {
                    bail!("the code is from {builder}, but the metadata is from {writer}")
                }
                _ => Ok(Report::needs(writer)),
            };
        }

        let request = &self.sources.request;
        let mut roots = vec![request.paths.base().to_owned()];
        roots.extend(request.paths.include_path.iter().cloned());
        roots.extend(path.parent().map(Path::to_owned));
        let candidates = metadata.candidates(request.options()?, &SourceSearch::new(roots))?;
        ferrosol_verify::verify(code, &[candidates])
    }
}

/// Reads code in hex. It may be wrapped over several lines, or quoted as `cast rpc` prints it.
fn read_code(path: &Path) -> Result<Vec<u8>> {
    let mut hex = files::read_text(path)?;
    hex.retain(|character| !character.is_whitespace());
    ensure!(
        !hex.contains("__$"),
        "the code still has placeholders for libraries; give the code as it was deployed"
    );
    let code = const_hex::decode(hex.trim_matches('"'))
        .with_context(|| format!("`{}` does not hold code in hex", path.display()))?;
    ensure!(
        !code.is_empty(),
        "the code is empty; is there a contract at that address, on that chain?"
    );
    if let Some(address) = code.strip_prefix(&DELEGATION_PREFIX) {
        let address = const_hex::encode_prefixed(address);
        bail!("this account only delegates to {address}; verify the code of that address");
    }
    Ok(code)
}
