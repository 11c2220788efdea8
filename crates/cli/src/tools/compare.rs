//! `ferrosol compare`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use ferrosol::{Artifact, CodePart, EvmVersion, Input};
use ferrosol_compare::{Agreement, Build, Divergence, Interface, Proof, Settings};
use ferrosol_smt::Solver;
use serde_json::{Value, json};

use super::project::ProjectArguments;

#[derive(Debug, clap::Args)]
pub(crate) struct Compare {
    #[command(flatten)]
    project: ProjectArguments,
    /// The solc to compare with
    #[arg(long, value_name = "PROGRAM", required_unless_present = "bytecode", conflicts_with = "bytecode")]
    solc: Option<PathBuf>,
    /// In place of sources: two files of creation code in hex
    #[arg(long, value_names = ["FIRST", "SECOND"], num_args = 2, requires = "abi")]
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
    #[arg(long, value_name = "PROGRAM", default_value = "z3")]
    solver: PathBuf,
    /// The solver's time for each question
    #[arg(long, value_name = "SECONDS", default_value_t = 10)]
    solver_time: u32,
}

struct Pair {
    title: String,
    interface: Interface,
    builds: [Build; 2],
}

impl Compare {
    pub(super) fn run(&self, out: &mut dyn Write) -> Result<ExitCode> {
        let (pairs, evm_version, names) = match (&self.solc, &self.abi) {
            (Some(solc), _) => {
                self.built(solc).map(|(pairs, evm_version)| (pairs, evm_version, ["solc", "ferrosol"]))?
            }
            (None, abi) => {
                (vec![self.given(abi.as_ref().context("name an ABI")?)?], EvmVersion::Osaka, ["first", "second"])
            }
        };
        ensure!(!pairs.is_empty(), "the sources have no contract that can be deployed");
        let start = || {
            Solver::start(&self.solver)
                .with_context(|| format!("cannot start `{}`; `--prove` needs Z3", self.solver.display()))
        };
        let mut solver = self.prove.then(start).transpose()?;
        let settings =
            Settings { evm_version, seed: self.seed, sequences: self.sequences, calls_per_sequence: self.calls };
        let (mut different, mut undeployed) = (0, 0);
        for pair in &pairs {
            write!(out, "{}: ", pair.title)?;
            match ferrosol_compare::run(&pair.interface, &pair.builds.each_ref(), &settings) {
                Err(divergence) => different += show_divergence(&divergence, names, out).map(|()| 1)?,
                Ok(Agreement { deployment: None, .. }) => {
                    undeployed += writeln!(out, "not compared: no deployment succeeded").map(|()| 1)?
                }
                Ok(ref agreement @ Agreement { deployment: Some(ref deployment), .. }) => {
                    show_agreement(agreement, &pair.interface, names, out)?;
                    let mut is_disproved = false;
                    for function in &pair.interface.functions {
                        let Some(solver) = &mut solver else { break };
                        write!(out, "  {}: ", function.signature)?;
                        match ferrosol_compare::prove(
                            function,
                            pair.builds.each_ref(),
                            deployment,
                            evm_version,
                            (solver, self.solver_time),
                        )? {
                            Proof::Equivalent => writeln!(out, "proved equivalent")?,
                            Proof::Undecided(reason) => writeln!(out, "undecided: {reason}")?,
                            Proof::Different(divergence) => {
                                is_disproved = show_divergence(&divergence, names, out).map(|()| true)?
                            }
                        }
                        out.flush()?;
                    }
                    different += usize::from(is_disproved);
                }
            }
            out.flush()?;
        }
        writeln!(out, "{} agree, {different} differ, {undeployed} not deployed", pairs.len() - different - undeployed)?;
        Ok(if different > 0 || undeployed == pairs.len() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }

    fn built(&self, solc: &Path) -> Result<(Vec<Pair>, EvmVersion)> {
        let project = self.project.load()?;
        let parts = [CodePart::Object, CodePart::LinkReferences].map(Artifact::Creation);
        let ours = project.compile_all(parts.into_iter().chain([Artifact::Abi]))?;
        let evm_version = project.input.settings.evm_version(project.input.options.release);
        let theirs = ferrosol_compare::ask_compiler(solc, &request(&project.input, evm_version))?;
        let pair = |(file, name): &(String, String)| {
            let [first, second] = [&theirs, &ours].map(|output| Build::from_output(output, file, name));
            let interface = Interface::from_json(&ours["contracts"][file][name]["abi"]).ok()?;
            Some(Pair { title: format!("{file}:{name}"), interface, builds: [first?, second?] })
        };
        Ok((project.contracts.iter().filter_map(pair).collect(), evm_version))
    }

    fn given(&self, abi: &Path) -> Result<Pair> {
        let read =
            |path: &Path| std::fs::read_to_string(path).with_context(|| format!("cannot read `{}`", path.display()));
        let build = |path: &Path| {
            let creation = const_hex::decode(read(path)?.trim())
                .with_context(|| format!("`{}` is not linked code in hex", path.display()))?;
            anyhow::Ok(Build { creation, libraries: Vec::new() })
        };
        let interface = serde_json::from_str(&read(abi)?)
            .and_then(|json: Value| Interface::from_json(json.get("abi").unwrap_or(&json)));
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
    let sources: serde_json::Map<_, _> =
        input.sources.iter().map(|(name, source)| (name.clone(), json!({ "content": source.content }))).collect();
    json!({ "language": "Solidity", "sources": sources, "settings": {
        "debug": { "revertStrings": settings.debug.revert_strings },
        "evmVersion": evm_version.name(),
        "libraries": settings.libraries,
        "optimizer": ferrosol::Optimizer { llvm: None, passes: None, profile: None, ..settings.optimizer.clone() },
        "outputSelection": { "*": { "*": ["evm.bytecode.object", "evm.bytecode.linkReferences"] } },
        "remappings": settings.remappings.iter().map(ToString::to_string).collect::<Vec<_>>(),
        "viaIR": settings.via_ir(),
    } })
}

fn show_divergence(divergence: &Divergence, names: [&str; 2], out: &mut dyn Write) -> Result<()> {
    writeln!(out, "DIFFERENT in {} after", divergence.what)?;
    divergence.script.to_string().lines().try_for_each(|line| writeln!(out, "    {line}"))?;
    Ok(names.iter().zip(&divergence.sides).try_for_each(|(name, side)| writeln!(out, "  {name}: {side}"))?)
}

fn show_agreement(agreement: &Agreement, interface: &Interface, names: [&str; 2], out: &mut dyn Write) -> Result<()> {
    let [theirs, ours] = [0, 1].map(|build| 100.0 * agreement.coverage[build]);
    write!(out, "no difference in {} calls, which reach {theirs:.0}% and {ours:.0}% of the code", agreement.calls)?;
    if agreement.out_of_gas > 0 {
        write!(out, "; {} sequences ended out of gas", agreement.out_of_gas)?;
    }
    writeln!(out, "\n  {:>9} {:>9} {:>6}", names[0], names[1], "saved")?;
    let row = |[before, after]: [u64; 2]| {
        format!("  {before:>9} {after:>9} {:>5.0}%", 100.0 * (1.0 - after as f64 / before.max(1) as f64))
    };
    writeln!(out, "{}  bytes of code", row([0, 1].map(|build| agreement.sizes[build] as u64)))?;
    for signature in interface.functions.iter().map(|function| &function.signature) {
        match agreement.functions.get(signature) {
            Some(usage) => {
                writeln!(out, "{}  gas of {signature}", row([0, 1].map(|build| usage.gas[build] / usage.calls)))?
            }
            None => writeln!(out, "  {:>26}  {signature}", "no call succeeded:")?,
        }
    }
    Ok(())
}
