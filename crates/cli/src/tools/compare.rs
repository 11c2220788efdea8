//! `ferrosol compare`: differential testing of two builds of the same contracts.
//!
//! The builds are solc's and ferrosol's, or two files of bytecode. `ferrosol_compare` runs both on
//! the same random calls and, with `--prove`, tries to prove their functions equivalent. This
//! module prepares the builds and prints the results.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use ferrosol::{Artifact, CodePart, EvmVersion, Input, Optimizer};
use ferrosol_compare::{Build, Campaign, Divergence, Interface};
use serde_json::{Value, json};

use super::project::{ContractPath, ProjectArguments};
use crate::{environment, files};

/// The exit status when no difference was found, but the result for some contract is inconclusive.
const INCONCLUSIVE: u8 = 3;

/// The arguments of `ferrosol compare`.
#[derive(Debug, clap::Args)]
pub(crate) struct CompareCommand {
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
    /// Instead of sources: two files of creation code in hex
    #[arg(long, value_names = ["FIRST", "SECOND"], num_args = 2)]
    #[arg(requires = "abi", conflicts_with = "inputs")]
    bytecode: Vec<PathBuf>,
    /// The ABI of that code
    #[arg(long, value_name = "FILE", requires = "bytecode")]
    abi: Option<PathBuf>,
    /// The seed from which all calls are generated
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many times each contract is deployed
    #[arg(long, value_name = "N", default_value_t = 30)]
    sequences: usize,
    /// The number of calls after each deployment
    #[arg(long, value_name = "N", default_value_t = 100)]
    calls: usize,
}

/// Everything that one run of the command compares.
struct ComparisonPlan {
    /// What the report calls the first and the second build of each pair.
    build_names: [String; 2],
    evm_version: EvmVersion,
    pairs: Vec<BuildPair>,
}

/// Two builds of one contract.
struct BuildPair {
    title: String,
    interface: Interface,
    builds: [Build; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum PairVerdict {
    Agree,
    Differ,
    /// No deployment succeeded.
    NotDeployed,
    /// No call ran, or else none succeeded and some ran out of gas.
    Inconclusive,
}

impl CompareCommand {
    /// Compares each pair of builds, and prints each result as soon as it is known.
    pub(super) fn run(&self, out: &mut dyn Write) -> Result<ExitCode> {
        let plan = match &self.solc {
            Some(solc) => self.plan_from_sources(solc)?,
            None => self.plan_from_bytecode()?,
        };
        ensure!(
            !plan.pairs.is_empty(),
            "the sources have no contract that can be deployed"
        );
        let campaign = Campaign {
            evm_version: plan.evm_version,
            seed: self.seed,
            sequences: self.sequences,
            calls_per_sequence: self.calls,
        };

        let mut verdicts = Vec::new();
        for pair in &plan.pairs {
            write!(out, "{}: ", pair.title)?;
            let verdict = self.compare_pair(pair, &plan.build_names, &campaign, out)?;
            verdicts.push(verdict);
            out.flush()?;
        }
        summarize(&verdicts, out)
    }

    fn compare_pair(
        &self,
        pair: &BuildPair,
        names: &[String; 2],
        campaign: &Campaign,
        out: &mut dyn Write,
    ) -> Result<PairVerdict> {
        // Run both builds on random calls.
        let builds = pair.builds.each_ref();
        let agreement = match ferrosol_compare::run(&pair.interface, &builds, campaign) {
            Ok(agreement) => agreement,
            Err(divergence) => {
                print_divergence(&divergence, names, out)?;
                return Ok(PairVerdict::Differ);
            }
        };
        if agreement.calls == 0 {
            writeln!(out, "not compared: no deployment succeeded")?;
            return Ok(PairVerdict::NotDeployed);
        }
        writeln!(out, "no difference in {} calls", agreement.calls)?;
        Ok(if agreement.successes > 0 {
            PairVerdict::Agree
        } else {
            PairVerdict::Inconclusive
        })
    }

    /// Builds the project with solc and with ferrosol.
    fn plan_from_sources(&self, solc: &Path) -> Result<ComparisonPlan> {
        let project = self.project.load()?;
        let ours = project.compile_all([
            Artifact::Creation(CodePart::Object),
            Artifact::Creation(CodePart::LinkReferences),
            Artifact::Abi,
        ])?;
        let evm_version = project.evm_version();
        let theirs =
            ferrosol_compare::ask_compiler(solc, &request_for_solc(&project.input, evm_version))?;

        let mut pairs = Vec::new();
        for contract in &project.contracts {
            if let Some(pair) = BuildPair::from_outputs(contract, &theirs, &ours)? {
                pairs.push(pair);
            }
        }
        Ok(ComparisonPlan {
            build_names: ["solc", "ferrosol"].map(String::from),
            evm_version,
            pairs,
        })
    }

    /// Reads the two builds of `--bytecode`.
    fn plan_from_bytecode(&self) -> Result<ComparisonPlan> {
        let abi_path = self.abi.as_ref().context("name an ABI")?;
        let json: Value = files::read_json(abi_path)?;
        // The file is either the ABI itself or a build tool's artifact that contains it.
        let interface = Interface::from_json(json.get("abi").unwrap_or(&json))
            .with_context(|| format!("`{}` is not an ABI", abi_path.display()))?;
        let paths = [&self.bytecode[0], &self.bytecode[1]];
        let pair = BuildPair {
            title: abi_path.display().to_string(),
            interface,
            builds: [read_build(paths[0])?, read_build(paths[1])?],
        };

        let default_version = environment::release()?.default_evm_version();
        let given_version = self.project.request.solc_settings.evm_version;
        Ok(ComparisonPlan {
            build_names: paths.map(|path| path.display().to_string()),
            evm_version: given_version.unwrap_or(default_version),
            pairs: vec![pair],
        })
    }
}

impl BuildPair {
    /// Takes a contract from both compilers' outputs. Returns `None` if it has no code, as an
    /// interface does.
    fn from_outputs(
        contract: &ContractPath,
        theirs: &Value,
        ours: &Value,
    ) -> Result<Option<BuildPair>> {
        let ContractPath { file, name } = contract;
        let Some(their_build) = Build::from_output(theirs, file, name) else {
            return Ok(None);
        };
        let Some(our_build) = Build::from_output(ours, file, name) else {
            return Ok(None);
        };
        let interface = Interface::from_json(&ours["contracts"][file][name]["abi"])
            .with_context(|| format!("cannot read the ABI of `{contract}`"))?;
        Ok(Some(BuildPair {
            title: contract.to_string(),
            interface,
            builds: [their_build, our_build],
        }))
    }
}

fn read_build(path: &Path) -> Result<Build> {
    let hex = files::read_text(path)?;
    let creation = const_hex::decode(hex.trim())
        .with_context(|| format!("`{}` is not linked code in hex", path.display()))?;
    Ok(Build {
        creation,
        ..Build::default()
    })
}

/// A request in Standard JSON with the same sources, and the settings that both compilers know.
fn request_for_solc(input: &Input, evm_version: EvmVersion) -> Value {
    let settings = &input.settings;
    let mut sources = serde_json::Map::new();
    for (name, source) in &input.sources {
        sources.insert(name.clone(), json!({ "content": source.content }));
    }
    let optimizer = Optimizer {
        llvm: None,
        passes: None,
        profile: None,
        ..settings.optimizer.clone()
    };
    let remappings: Vec<String> = settings
        .remappings
        .iter()
        .map(ToString::to_string)
        .collect();
    let outputs = ["evm.bytecode.object", "evm.bytecode.linkReferences"];
    let mut solc_settings = json!({
        "debug": { "revertStrings": settings.debug.revert_strings },
        "evmVersion": evm_version.name(),
        "libraries": settings.libraries,
        "optimizer": optimizer,
        "outputSelection": { "*": { "*": outputs } },
        "remappings": remappings,
        "viaIR": settings.via_ir(),
    });

    // Older releases of solc reject these keys, so they are sent only if they are not the default.
    if settings.experimental {
        solc_settings["experimental"] = true.into();
    }
    if !settings.metadata.append_cbor {
        solc_settings["metadata"]["appendCBOR"] = false.into();
    }
    if let Some(hash) = settings.metadata.bytecode_hash {
        solc_settings["metadata"]["bytecodeHash"] = json!(hash);
    }
    json!({ "language": "Solidity", "sources": sources, "settings": solc_settings })
}

/// Prints the last line of the report, and decides the exit status.
fn summarize(verdicts: &[PairVerdict], out: &mut dyn Write) -> Result<ExitCode> {
    let count = |kind| verdicts.iter().filter(|&&verdict| verdict == kind).count();
    let agree = count(PairVerdict::Agree);
    let differ = count(PairVerdict::Differ);
    let not_deployed = count(PairVerdict::NotDeployed);
    let inconclusive = count(PairVerdict::Inconclusive);

    write!(
        out,
        "{agree} agree, {differ} differ, {not_deployed} not deployed"
    )?;
    if inconclusive > 0 {
        write!(out, ", {inconclusive} inconclusive")?;
    }
    writeln!(out)?;

    if differ > 0 || not_deployed == verdicts.len() {
        Ok(ExitCode::FAILURE)
    } else if inconclusive > 0 {
        Ok(ExitCode::from(INCONCLUSIVE))
    } else {
        Ok(ExitCode::SUCCESS)
    }
}

/// Prints the calls that lead to a difference, and what each build did.
fn print_divergence(
    divergence: &Divergence,
    names: &[String; 2],
    out: &mut dyn Write,
) -> Result<()> {
    let mismatch = &divergence.mismatch;
    writeln!(out, "DIFFERENT in {} after", mismatch.what)?;
    for line in divergence.script.to_string().lines() {
        writeln!(out, "    {line}")?;
    }
    writeln!(out, "  {}: {}", names[0], mismatch.expected)?;
    writeln!(out, "  {}: {}", names[1], mismatch.found)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_contract_with_code_and_an_unreadable_abi_is_an_error() {
        let contract = ContractPath {
            file: "C.sol".to_owned(),
            name: "C".to_owned(),
        };
        let output = json!({ "contracts": { "C.sol": { "C": {
            "abi": "not a list",
            "evm": { "bytecode": { "object": "00", "linkReferences": {} } },
        } } } });
        let error = BuildPair::from_outputs(&contract, &output, &output).err();
        let message = error.map(|error| error.to_string());
        assert_eq!(message.as_deref(), Some("cannot read the ABI of `C.sol:C`"));
    }
}
