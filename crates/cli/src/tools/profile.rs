//! `ferrosol profile`: replays calls on a build without the optimizer, and writes what they ran.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use ferrosol::Selection;
use ferrosol_chain::{ACCOUNTS, Address, Chain, Status, Transaction};
use ferrosol_compare::{Build, Interface, ProfileRecorder, json_values};
use serde::Deserialize;
use serde_json::Value;

use super::project::ProjectArguments;
use crate::files;

const MAX_REPEATS: u32 = 1_000_000;

#[derive(Debug, clap::Args)]
pub(crate) struct Profile {
    #[command(flatten)]
    project: ProjectArguments,
    /// A JSON list of deployments and calls
    #[arg(long, value_name = "FILE")]
    calls: PathBuf,
    /// Where the profile is written
    #[arg(long, short, value_name = "FILE", default_value = "profile.json")]
    output: PathBuf,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Call {
    /// The contract to deploy, and the name that it gets, which is by default its own.
    deploy: Option<String>,
    r#as: Option<String>,
    to: Option<String>,
    /// A name or a signature.
    function: Option<String>,
    #[serde(default)]
    args: Vec<Value>,
    /// In hex, in place of `function` and `args`.
    data: Option<String>,
    from: Option<String>,
    value: Option<Value>,
    repeat: Option<u32>,
}

struct Replay<'r> {
    output: &'r Value,
    chain: Chain,
    recorder: ProfileRecorder,
    deployed: BTreeMap<String, (Address, Interface)>,
}

impl Profile {
    pub(crate) fn run(&self, out: &mut dyn Write) -> Result<ExitCode> {
        let calls: Vec<Call> = files::read_json(&self.calls)?;
        let mut project = self.project.load()?;
        project.input.settings.optimizer = ferrosol::Optimizer::default();
        let output = project.compile_all(
            ProfileRecorder::OUTPUTS
                .into_iter()
                .flat_map(|name| Selection::named(name).iter()),
        )?;
        let chain = Chain::new(
            project
                .input
                .settings
                .evm_version(project.input.options.release),
        );
        let mut replay = Replay {
            output: &output,
            chain,
            recorder: ProfileRecorder::new(&output),
            deployed: BTreeMap::new(),
        };
        for (call, number) in calls.iter().zip(1..) {
            let failures = replay
                .run(call)
                .with_context(|| format!("entry {number} of `{}`", self.calls.display()))?;
            if failures > 0 {
                writeln!(
                    out,
                    "entry {number} fails {failures} of {} times",
                    call.repeat.unwrap_or(1)
                )?;
            }
        }
        let profile: ferrosol::Profile = serde_json::from_value(replay.recorder.profile())?;
        ensure!(!profile.contracts.is_empty(), "no contract was called");
        for (name, contract) in &profile.contracts {
            writeln!(
                out,
                "{name}: {} calls of {} functions",
                contract.calls.values().sum::<u64>(),
                contract.calls.len()
            )?;
        }
        files::write(&self.output, serde_json::to_string(&profile)?)?;
        Ok(ExitCode::SUCCESS)
    }
}

impl Replay<'_> {
    /// Gives how often the call fails.
    fn run(&mut self, call: &Call) -> Result<usize> {
        let sender = call
            .from
            .as_deref()
            .map_or(Ok(ACCOUNTS[0]), |name| self.address(name))?;
        let value = call
            .value
            .as_ref()
            .map(json_values::number)
            .transpose()?
            .unwrap_or_default();
        self.chain.fund(sender);
        let receiver = match (&call.deploy, &call.to) {
            (Some(contract), None) => {
                return self.deploy(
                    contract,
                    call,
                    Transaction {
                        sender,
                        value,
                        ..Transaction::default()
                    },
                );
            }
            (None, Some(receiver)) => receiver,
            _ => bail!("give either `deploy` or `to`"),
        };
        let data = match (&call.function, &call.data) {
            (Some(name), None) => {
                let interface = &self
                    .deployed
                    .get(receiver)
                    .with_context(|| format!("`{receiver}` is not deployed"))?
                    .1;
                let is_named = |signature: &str| {
                    signature == name || signature.split('(').next() == Some(name)
                };
                let found: Vec<_> = interface
                    .functions
                    .iter()
                    .filter(|it| is_named(&it.signature))
                    .collect();
                let [function] = found[..] else {
                    bail!("`{receiver}` has {} functions `{name}`", found.len())
                };
                [
                    function.selector().to_vec(),
                    json_values::encode_arguments(&function.inputs, &call.args, &|it| {
                        self.address(it)
                    })?,
                ]
                .concat()
            }
            (None, data) => const_hex::decode(data.as_deref().unwrap_or_default())
                .context("`data` is not hex")?,
            _ => bail!("give either `function` or `data`"),
        };
        let transaction = Transaction {
            sender,
            to: Some(self.address(receiver)?),
            value,
            data,
        };
        let repeats = call.repeat.unwrap_or(1);
        ensure!(repeats <= MAX_REPEATS, "`repeat` is at most {MAX_REPEATS}");
        let statuses = (0..repeats).map(|_| {
            self.chain
                .watch(&transaction, Some(&mut self.recorder))
                .outcome
                .status
        });
        Ok(statuses.filter(|&status| status != Status::Success).count())
    }

    fn deploy(&mut self, contract: &str, call: &Call, transaction: Transaction) -> Result<usize> {
        let (asked_file, name) = contract
            .rsplit_once(':')
            .map_or((None, contract), |(file, name)| (Some(file), name));
        let files = self.output["contracts"].as_object().into_iter().flatten();
        let found: Vec<_> = files
            .filter(|(file, all)| {
                asked_file.is_none_or(|it| it == *file) && all.get(name).is_some()
            })
            .collect();
        let [(file, contracts)] = found[..] else {
            bail!("there are {} contracts `{contract}`", found.len())
        };
        let build = Build::from_output(self.output, file, name)
            .with_context(|| format!("`{contract}` has no code"))?;
        let interface = Interface::from_json(&contracts[name]["abi"])?;
        let arguments = match &call.data {
            Some(data) => const_hex::decode(data).context("`data` is not hex")?,
            None => {
                json_values::encode_arguments(&interface.constructor.inputs, &call.args, &|it| {
                    self.address(it)
                })?
            }
        };
        build.install_libraries(&mut self.chain);
        let transaction = Transaction {
            data: [build.creation, arguments].concat(),
            ..transaction
        };
        let address = self
            .chain
            .watch(&transaction, Some(&mut self.recorder))
            .created
            .context("the deployment fails")?;
        self.deployed.insert(
            call.r#as.as_deref().unwrap_or(name).to_owned(),
            (address, interface),
        );
        Ok(0)
    }

    fn address(&self, name: &str) -> Result<Address> {
        let known = self
            .deployed
            .get(name)
            .map(|deployed| deployed.0)
            .or_else(|| name.parse().ok());
        known.with_context(|| {
            format!("`{name}` is neither an address nor a contract that has been deployed")
        })
    }
}
