//! `ferrosol profile`: replays calls on an unoptimized build, and records how often its code runs.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use ferrosol::{Optimizer, Profile, Selection};
use ferrosol_chain::{ACCOUNTS, Address, Chain, Status, Transaction};
use ferrosol_compare::{Build, Interface, ProfileRecorder, json_values};
use serde::Deserialize;
use serde_json::Value;

use super::is_function_named;
use super::project::ProjectArguments;
use crate::files;

const MAX_REPEATS: u32 = 1_000_000;

/// The arguments of `ferrosol profile`.
#[derive(Debug, clap::Args)]
pub(crate) struct ProfileCommand {
    #[command(flatten)]
    project: ProjectArguments,
    /// A JSON list of deployments and calls
    #[arg(long, value_name = "FILE")]
    calls: PathBuf,
    /// Where the profile is written
    #[arg(long, short, value_name = "FILE", default_value = "profile.json")]
    output: PathBuf,
}

/// An entry of the `--calls` file: a deployment if it has `deploy`, and a call if it has `to`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object that describes a call")]
struct ReplayEntry {
    /// The contract to deploy, as `Name` or `File.sol:Name`.
    deploy: Option<String>,
    /// The name by which later entries refer to the deployed contract. The default is its own.
    r#as: Option<String>,
    /// The receiver: a deployed contract or an address.
    to: Option<String>,
    /// The name or the signature of the function to call.
    function: Option<String>,
    #[serde(default)]
    args: Vec<Value>,
    /// The calldata or the encoded constructor arguments in hex, instead of `function` and `args`.
    data: Option<String>,
    /// The sender: a deployed contract or an address.
    from: Option<String>,
    /// The wei that is sent.
    value: Option<Value>,
    repeat: Option<u32>,
}

impl ReplayEntry {
    fn repeats(&self) -> u32 {
        self.repeat.unwrap_or(1)
    }
}

impl ProfileCommand {
    /// Replays the calls, prints a summary and writes the profile.
    pub(super) fn run(&self, out: &mut dyn Write) -> Result<ExitCode> {
        let entries: Vec<ReplayEntry> = files::read_json(&self.calls)?;
        let mut project = self.project.load()?;
        project.input.settings.optimizer = Optimizer::default();
        let outputs = ProfileRecorder::OUTPUTS.into_iter();
        let output = project.compile_all(outputs.flat_map(|name| Selection::named(name).iter()))?;

        let mut replay = Replay {
            output: &output,
            chain: Chain::new(project.evm_version()),
            recorder: ProfileRecorder::new(&output),
            deployed: BTreeMap::new(),
        };
        for (entry, number) in entries.iter().zip(1..) {
            let failures = replay
                .run(entry)
                .with_context(|| format!("entry {number} of `{}`", self.calls.display()))?;
            if failures > 0 {
                writeln!(
                    out,
                    "entry {number} fails {failures} of {} times",
                    entry.repeats()
                )?;
            }
        }

        let profile: Profile = serde_json::from_value(replay.recorder.profile())?;
        ensure!(!profile.contracts.is_empty(), "no contract was called");
        for (name, contract) in &profile.contracts {
            let calls: u64 = contract.calls.values().sum();
            let functions = contract.calls.len();
            writeln!(out, "{name}: {calls} calls of {functions} functions")?;
        }
        files::write(&self.output, serde_json::to_string(&profile)?)?;
        Ok(ExitCode::SUCCESS)
    }
}

/// The chain on which the entries run, and what has been recorded so far.
struct Replay<'r> {
    /// The compiler's output in Standard JSON.
    output: &'r Value,
    chain: Chain,
    recorder: ProfileRecorder,
    /// The contracts by the names that their entries gave them.
    deployed: BTreeMap<String, DeployedContract>,
}

struct DeployedContract {
    address: Address,
    interface: Interface,
}

impl Replay<'_> {
    /// Runs an entry, and returns how many of its calls failed. A failed deployment is an error.
    fn run(&mut self, entry: &ReplayEntry) -> Result<usize> {
        let mut transaction = Transaction {
            sender: ACCOUNTS[0],
            ..Transaction::default()
        };
        if let Some(name) = &entry.from {
            transaction.sender = self.resolve_address(name)?;
        }
        if let Some(value) = &entry.value {
            transaction.value = json_values::number(value)?;
        }
        self.chain.fund(transaction.sender);

        match (&entry.deploy, &entry.to) {
            (Some(contract), None) => {
                self.deploy(contract, entry, transaction)?;
                Ok(0)
            }
            (None, Some(receiver)) => self.call(receiver, entry, transaction),
            _ => bail!("give either `deploy` or `to`"),
        }
    }

    /// Sends the call as often as the entry says, and counts the failures.
    fn call(
        &mut self,
        receiver: &str,
        entry: &ReplayEntry,
        mut transaction: Transaction,
    ) -> Result<usize> {
        transaction.data = match (&entry.function, &entry.data) {
            (Some(function), None) => self.encode_call(receiver, function, &entry.args)?,
            (None, Some(data)) => decode_data(data)?,
            (None, None) => Vec::new(),
            (Some(_), Some(_)) => bail!("give either `function` or `data`"),
        };
        transaction.to = Some(self.resolve_address(receiver)?);
        ensure!(
            entry.repeats() <= MAX_REPEATS,
            "`repeat` is at most {MAX_REPEATS}"
        );

        let mut failures = 0;
        for _ in 0..entry.repeats() {
            let receipt = self
                .chain
                .run_observed(&transaction, Some(&mut self.recorder));
            if receipt.outcome.status != Status::Success {
                failures += 1;
            }
        }
        Ok(failures)
    }

    /// Builds the calldata for the one function of `receiver` that `name` matches.
    fn encode_call(&self, receiver: &str, name: &str, arguments: &[Value]) -> Result<Vec<u8>> {
        let contract = self
            .deployed
            .get(receiver)
            .with_context(|| format!("`{receiver}` is not deployed"))?;
        let functions = contract.interface.functions.iter();
        let found: Vec<_> = functions
            .filter(|function| is_function_named(&function.signature, name))
            .collect();
        let [function] = found[..] else {
            bail!("`{receiver}` has {} functions `{name}`", found.len())
        };
        let resolve = |name: &str| self.resolve_address(name);
        let mut calldata = function.selector().to_vec();
        calldata.extend(json_values::encode_arguments(
            &function.inputs,
            arguments,
            &resolve,
        )?);
        Ok(calldata)
    }

    fn deploy(
        &mut self,
        contract: &str,
        entry: &ReplayEntry,
        mut transaction: Transaction,
    ) -> Result<()> {
        let (file, name) = find_contract(self.output, contract)?;
        let build = Build::from_output(self.output, file, name)
            .with_context(|| format!("`{contract}` has no code"))?;
        let interface = Interface::from_json(&self.output["contracts"][file][name]["abi"])?;
        let resolve = |name: &str| self.resolve_address(name);
        let arguments = match &entry.data {
            Some(data) => decode_data(data)?,
            None => {
                json_values::encode_arguments(&interface.constructor.inputs, &entry.args, &resolve)?
            }
        };

        build.install_libraries(&mut self.chain);
        transaction.data = [build.creation, arguments].concat();
        let receipt = self
            .chain
            .run_observed(&transaction, Some(&mut self.recorder));
        let address = receipt.created.context("the deployment fails")?;
        let alias = entry.r#as.as_deref().unwrap_or(name);
        self.deployed
            .insert(alias.to_owned(), DeployedContract { address, interface });
        Ok(())
    }

    /// Looks `name` up among the deployed contracts, or else parses it as an address.
    fn resolve_address(&self, name: &str) -> Result<Address> {
        if let Some(contract) = self.deployed.get(name) {
            return Ok(contract.address);
        }
        name.parse().ok().with_context(|| {
            format!("`{name}` is neither an address nor a contract that has been deployed")
        })
    }
}

/// Returns the file and the name of the one contract that `Name` or `File.sol:Name` matches.
fn find_contract<'a>(output: &'a Value, contract: &'a str) -> Result<(&'a str, &'a str)> {
    let (wanted_file, name) = match contract.rsplit_once(':') {
        Some((file, name)) => (Some(file), name),
        None => (None, contract),
    };
    let mut files = Vec::new();
    for (file, contracts) in output["contracts"].as_object().into_iter().flatten() {
        if wanted_file.is_none_or(|wanted| wanted == file) && contracts.get(name).is_some() {
            files.push(file.as_str());
        }
    }
    let [file] = files[..] else {
        bail!("there are {} contracts `{contract}`", files.len())
    };
    Ok((file, name))
}

fn decode_data(hex: &str) -> Result<Vec<u8>> {
    const_hex::decode(hex).context("`data` is not hex")
}
