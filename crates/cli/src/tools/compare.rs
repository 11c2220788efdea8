//! `ferrosol compare`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use ferrosol::{Artifact, CodePart, EvmVersion, Input};
use ferrosol_compare::{Agreement, Build, Campaign, Divergence, Interface, ProofResult};
use ferrosol_smt::Solver;
use serde_json::{Value, json};

use super::project::ProjectArguments;
use crate::files;

/// The exit status when no difference was found, but some contract was not put to the test.
const INCONCLUSIVE: u8 = 3;

#[derive(Debug, clap::Args)]
pub(crate) struct Compare {
    #[command(flatten)]
    project: ProjectArguments,
    /// The solc to compare with
    #[arg(
        long,
        value_name = "PROGRAM",
        required_unless_present = "bytecode",
        conflicts_with = "bytecode"
    )]
    solc: Option<PathBuf>,
    /// In place of sources: two files of creation code in hex
    #[arg(long, value_names = ["FIRST", "SECOND"], num_args = 2, requires = "abi", conflicts_with = "inputs")]
    bytecode: Vec<PathBuf>,
    /// The ABI of that code
    #[arg(long, value_name = "FILE", requires = "bytecode")]
    abi: Option<PathBuf>,
    /// Decides all calls
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How often each contract is deployed anew
    #[arg(long, value_name = "N", default_value_t = 30)]
    sequences: usize,
    /// The calls after each deployment
    #[arg(long, value_name = "N", default_value_t = 100)]
    calls: usize,
    /// Also try to prove each function equivalent
    #[arg(long)]
    prove: bool,
    /// Z3, for `--prove`
    #[arg(long, value_name = "PROGRAM", default_value = "z3", requires = "prove")]
    solver: PathBuf,
    /// The solver's time for each function
    #[arg(long, value_name = "SECONDS", default_value_t = 10, requires = "prove")]
    solver_time: u32,
}

struct Pair {
    title: String,
    interface: Interface,
    builds: [Build; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Agree,
    Differ,
    NotDeployed,
    Inconclusive,
}

impl Compare {
    pub(super) fn run(&self, out: &mut dyn Write) -> Result<ExitCode> {
        let (pairs, evm_version, names) = if let Some(solc) = &self.solc {
            let (pairs, evm_version) = self.built(solc)?;
            (pairs, evm_version, ["solc", "ferrosol"].map(String::from))
        } else {
            let pair = self.given(self.abi.as_ref().context("name an ABI")?)?;
            let evm_version = self.project.request.solc_settings.evm_version;
            let names = [0, 1].map(|build| self.bytecode[build].display().to_string());
            (
                vec![pair],
                evm_version.unwrap_or(crate::release()?.default_evm_version()),
                names,
            )
        };
        ensure!(
            !pairs.is_empty(),
            "the sources have no contract that can be deployed"
        );
        let start = || {
            Solver::start(&self.solver).with_context(|| {
                format!(
                    "cannot start `{}`; `--prove` needs Z3",
                    self.solver.display()
                )
            })
        };
        let mut solver = self.prove.then(start).transpose()?;
        let settings = Campaign {
            evm_version,
            seed: self.seed,
            sequences: self.sequences,
            calls_per_sequence: self.calls,
        };
        let mut verdicts = Vec::new();
        for pair in &pairs {
            write!(out, "{}: ", pair.title)?;
            verdicts.push(self.judge(
                pair,
                names.each_ref().map(String::as_str),
                &settings,
                solver.as_mut(),
                out,
            )?);
            out.flush()?;
        }
        summarize(&verdicts, out)
    }

    fn judge(
        &self,
        pair: &Pair,
        names: [&str; 2],
        settings: &Campaign,
        solver: Option<&mut Solver>,
        out: &mut dyn Write,
    ) -> Result<Verdict> {
        let builds = pair.builds.each_ref();
        let agreement = match ferrosol_compare::run(&pair.interface, &builds, settings) {
            Ok(agreement) => agreement,
            Err(divergence) => {
                show_divergence(&divergence, names, out)?;
                return Ok(Verdict::Differ);
            }
        };
        let Some(deployment) = &agreement.deployment else {
            writeln!(out, "not compared: no deployment succeeded")?;
            return Ok(Verdict::NotDeployed);
        };
        let mut verdict = if agreement.is_conclusive() {
            show_agreement(&agreement, &pair.interface, names, out)?;
            Verdict::Agree
        } else {
            let Agreement {
                calls, out_of_gas, ..
            } = agreement;
            writeln!(
                out,
                "inconclusive: {calls} calls ran, none succeeded, and {out_of_gas} sequences ended out of gas"
            )?;
            Verdict::Inconclusive
        };
        let Some(solver) = solver else {
            return Ok(verdict);
        };
        for function in &pair.interface.functions {
            write!(out, "  {}: ", function.signature)?;
            out.flush()?;
            match ferrosol_compare::prove(
                function,
                builds,
                deployment,
                settings.evm_version,
                solver,
                Duration::from_secs(self.solver_time.into()),
            )? {
                ProofResult::Equivalent => writeln!(out, "proved equivalent")?,
                ProofResult::Undecided(reason) => writeln!(out, "undecided: {reason}")?,
                ProofResult::Different(divergence) => {
                    show_divergence(&divergence, names, out)?;
                    verdict = Verdict::Differ;
                }
            }
        }
        Ok(verdict)
    }

    fn built(&self, solc: &Path) -> Result<(Vec<Pair>, EvmVersion)> {
        let project = self.project.load()?;
        let parts = [CodePart::Object, CodePart::LinkReferences].map(Artifact::Creation);
        let ours = project.compile_all(parts.into_iter().chain([Artifact::Abi]))?;
        let evm_version = project
            .input
            .settings
            .evm_version(project.input.options.release);
        let theirs = ferrosol_compare::ask_compiler(solc, &request(&project.input, evm_version))?;
        let pair = |(file, name): &(String, String)| {
            let [first, second] =
                [&theirs, &ours].map(|output| Build::from_output(output, file, name));
            let interface = Interface::from_json(&ours["contracts"][file][name]["abi"]).ok()?;
            Some(Pair {
                title: format!("{file}:{name}"),
                interface,
                builds: [first?, second?],
            })
        };
        Ok((
            project.contracts.iter().filter_map(pair).collect(),
            evm_version,
        ))
    }

    fn given(&self, abi: &Path) -> Result<Pair> {
        let build = |path: &Path| {
            let creation = const_hex::decode(files::read_text(path)?.trim())
                .with_context(|| format!("`{}` is not linked code in hex", path.display()))?;
            anyhow::Ok(Build {
                creation,
                libraries: Vec::new(),
            })
        };
        let json: Value = files::read_json(abi)?;
        let interface = Interface::from_json(json.get("abi").unwrap_or(&json));
        Ok(Pair {
            title: abi.display().to_string(),
            interface: interface.with_context(|| format!("`{}` is not an ABI", abi.display()))?,
            builds: [build(&self.bytecode[0])?, build(&self.bytecode[1])?],
        })
    }
}

/// The same sources, and the settings that both compilers know.
fn request(input: &Input, evm_version: EvmVersion) -> Value {
    let settings = &input.settings;
    let sources: serde_json::Map<_, _> = input
        .sources
        .iter()
        .map(|(name, source)| (name.clone(), json!({ "content": source.content })))
        .collect();
    let mut request = json!({ "language": "Solidity", "sources": sources, "settings": {
        "debug": { "revertStrings": settings.debug.revert_strings },
        "evmVersion": evm_version.name(),
        "libraries": settings.libraries,
        "optimizer": ferrosol::Optimizer { llvm: None, passes: None, profile: None, ..settings.optimizer.clone() },
        "outputSelection": { "*": { "*": ["evm.bytecode.object", "evm.bytecode.linkReferences"] } },
        "remappings": settings.remappings.iter().map(ToString::to_string).collect::<Vec<_>>(),
        "viaIR": settings.via_ir(),
    } });
    // Older releases of solc refuse these keys, so they are sent only where they matter.
    if settings.experimental {
        request["settings"]["experimental"] = true.into();
    }
    if !settings.metadata.append_cbor {
        request["settings"]["metadata"]["appendCBOR"] = false.into();
    }
    if let Some(hash) = settings.metadata.bytecode_hash {
        request["settings"]["metadata"]["bytecodeHash"] = json!(hash);
    }
    request
}

fn summarize(verdicts: &[Verdict], out: &mut dyn Write) -> Result<ExitCode> {
    let [agree, differ, not_deployed, inconclusive] = [
        Verdict::Agree,
        Verdict::Differ,
        Verdict::NotDeployed,
        Verdict::Inconclusive,
    ]
    .map(|kind| verdicts.iter().filter(|&&verdict| verdict == kind).count());
    write!(
        out,
        "{agree} agree, {differ} differ, {not_deployed} not deployed"
    )?;
    if inconclusive > 0 {
        write!(out, ", {inconclusive} inconclusive")?;
    }
    writeln!(out)?;
    Ok(if differ > 0 || not_deployed == verdicts.len() {
        ExitCode::FAILURE
    } else if inconclusive > 0 {
        ExitCode::from(INCONCLUSIVE)
    } else {
        ExitCode::SUCCESS
    })
}

fn show_divergence(divergence: &Divergence, names: [&str; 2], out: &mut dyn Write) -> Result<()> {
    let mismatch = &divergence.mismatch;
    writeln!(out, "DIFFERENT in {} after", mismatch.what)?;
    for line in divergence.script.to_string().lines() {
        writeln!(out, "    {line}")?;
    }
    writeln!(out, "  {}: {}", names[0], mismatch.expected)?;
    writeln!(out, "  {}: {}", names[1], mismatch.found)?;
    Ok(())
}

fn show_agreement(
    agreement: &Agreement,
    interface: &Interface,
    names: [&str; 2],
    out: &mut dyn Write,
) -> Result<()> {
    let [first, second] = [0, 1].map(|build| 100.0 * agreement.coverage[build]);
    write!(
        out,
        "no difference in {} calls, which reach {first:.0}% and {second:.0}% of the code",
        agreement.calls
    )?;
    if agreement.out_of_gas > 0 {
        write!(out, "; {} sequences ended out of gas", agreement.out_of_gas)?;
    }
    let width = names
        .iter()
        .map(|name| name.chars().count())
        .fold(9, usize::max);
    writeln!(
        out,
        "\n  {:>width$} {:>width$} {:>6}",
        names[0], names[1], "saved"
    )?;
    let row = |[before, after]: [u64; 2]| {
        format!(
            "  {before:>width$} {after:>width$} {:>5.0}%",
            100.0 * (1.0 - after as f64 / before.max(1) as f64)
        )
    };
    writeln!(
        out,
        "{}  bytes of code",
        row([0, 1].map(|build| agreement.sizes[build] as u64))
    )?;
    for signature in interface
        .functions
        .iter()
        .map(|function| &function.signature)
    {
        match agreement.functions.get(signature) {
            Some(usage) => writeln!(
                out,
                "{}  gas of {signature}",
                row([0, 1].map(|build| usage.gas[build] / usage.calls))
            )?,
            None => writeln!(
                out,
                "  {:>1$}  {signature}",
                "no call succeeded:",
                2 * width + 8
            )?,
        }
    }
    Ok(())
}
