//! The scenarios in `xtask/contracts`: each file with a contract `Calls` is one.
//!
//! Its external functions run in the order of the source, each as a transaction.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use ferrosol::{Input, Loader};
use ferrosol_chain::{Address, Chain, Observer, Receipt, Status, Transaction};
use ferrosol_compare::Build;
use ferrosol_target::{EvmVersion, keccak256};
use serde_json::{Value, json};

pub(crate) struct Scenario {
    pub file: String,
    pub calls: Vec<String>,
    sources: BTreeMap<String, Value>,
}

/// Reads scenarios and packages, with pragmas that any 0.8 release satisfies, and keeps what it reads.
struct Packages(PathBuf, Mutex<BTreeMap<String, Value>>);

impl Loader for Packages {
    fn load(&self, name: &str) -> Result<String, String> {
        let path = match name.strip_prefix("solmate/") {
            Some(rest) => self
                .0
                .join("node_modules/@uniswap/v4-core/lib/solmate")
                .join(rest),
            None if name.starts_with('@') => self.0.join("node_modules").join(name),
            None => self.0.join(name),
        };
        let text = fs::read_to_string(path)
            .map_err(|error| format!("{error}. Run `npm install` in {}.", self.0.display()))?;
        let text: String = text
            .split_inclusive('\n')
            .map(|line| {
                if line.starts_with("pragma solidity") {
                    "pragma solidity ^0.8.0;\n"
                } else {
                    line
                }
            })
            .collect();
        self.1
            .lock()
            .expect("nothing panics with the lock")
            .insert(name.to_owned(), json!({ "content": text }));
        Ok(text)
    }
}

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("contracts")
}

/// A file of the folder and all that it imports, as the `sources` of a request.
pub(crate) fn with_imports(file: &str) -> Result<BTreeMap<String, Value>> {
    let packages = Packages(folder(), Mutex::default());
    let source = packages.load(file).map_err(anyhow::Error::msg)?;
    let input = Input {
        sources: [(file.to_owned(), source.as_str().into())].into(),
        ..Input::default()
    };
    let output = ferrosol::compile(&input, &packages);
    ensure!(!output.has_errors(), "{file}: {}", output.to_json());
    Ok(packages.1.into_inner()?)
}

/// Those whose names start with one of `only`, or all.
pub(crate) fn scenarios(only: &[String]) -> Result<Vec<Scenario>> {
    let mut files: Vec<String> = fs::read_dir(folder())?
        .map(|entry| Ok(entry?.file_name().display().to_string()))
        .collect::<Result<_>>()?;
    files.retain(|file| {
        file.ends_with(".sol")
            && (only.is_empty() || only.iter().any(|only| file.starts_with(only)))
    });
    files.sort();
    let mut scenarios = Vec::new();
    for file in files {
        let source = fs::read_to_string(folder().join(&file))?;
        let Some((_, script)) = source.split_once("contract Calls") else {
            continue;
        };
        let calls = script
            .split("function ")
            .filter_map(|rest| Some(rest.lines().next()?.split_once("() external")?.0.to_owned()));
        scenarios.push(Scenario {
            sources: with_imports(&file)?,
            file,
            calls: calls.collect(),
        });
    }
    Ok(scenarios)
}

impl Scenario {
    pub(crate) fn request(&self, optimizer: Value, via_ir: bool, selection: Value) -> Value {
        let settings = json!({ "evmVersion": "cancun", "optimizer": optimizer, "outputSelection": selection, "viaIR": via_ir });
        json!({ "language": "Solidity", "sources": self.sources, "settings": settings })
    }

    /// The receipt of each call. The sender decides their values. `observed` says which calls the observer sees.
    pub(crate) fn run(
        &self,
        answer: &Value,
        sender: Address,
        observer: &mut dyn Observer,
        observed: impl Fn(&str) -> bool,
    ) -> Result<Vec<Receipt>> {
        let mut chain = Chain::new(EvmVersion::Cancun);
        let data = Build::from_output(answer, &self.file, "Calls")
            .context("there is no code")?
            .creation;
        let to = chain
            .run(&Transaction {
                sender,
                data,
                ..Transaction::default()
            })
            .created
            .context("the deployment fails")?;
        let run = |call: &String| {
            let transaction = Transaction {
                sender,
                to: Some(to),
                data: keccak256(format!("{call}()"))[..4].to_vec(),
                ..Transaction::default()
            };
            let receipt = chain.watch(
                &transaction,
                if observed(call) { Some(observer) } else { None },
            );
            ensure!(receipt.outcome.status == Status::Success, "`{call}` fails");
            Ok(receipt)
        };
        self.calls.iter().map(run).collect()
    }
}
