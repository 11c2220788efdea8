//! Loads and runs the scenarios, which are scripts of calls to real contracts.
//!
//! A scenario is a file in `xtask/contracts` that has a contract `Calls`. The external functions of
//! that contract run in the order of the source, each as a transaction in a block of its own. Files
//! whose names are equal up to a hyphen form a group.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use ferrosol::{Input, Loader};
use ferrosol_chain::{Address, Chain, Receipt, Status, Transaction};
use ferrosol_compare::Build;
use ferrosol_target::{EvmVersion, U256, keccak256};
use serde_json::{Value, json};

use crate::{process, workspace};

/// Marks the scenarios that no tuning may use. They show whether a gain holds on other contracts.
const HELD_OUT_PREFIX: &str = "held_out";
/// The time between two calls, in which interest accrues.
const SECONDS_PER_BLOCK: u64 = 12;

pub(crate) struct Scenario {
    /// The name of its file in `xtask/contracts`.
    pub file: String,
    /// The names of the external functions of `Calls`.
    pub calls: Vec<String>,
    sources: BTreeMap<String, Value>,
}

/// Loads the scenarios whose names start with one of `prefixes`. Without prefixes, it loads all that
/// are not held out.
pub(crate) fn load(prefixes: &[String]) -> Result<Vec<Scenario>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder())? {
        let file = entry?.file_name().display().to_string();
        let is_wanted = if prefixes.is_empty() {
            !file.starts_with(HELD_OUT_PREFIX)
        } else {
            prefixes.iter().any(|prefix| file.starts_with(prefix))
        };
        if is_wanted && file.ends_with(".sol") {
            files.push(file);
        }
    }
    files.sort();

    let mut scenarios = Vec::new();
    for file in files {
        let source = process::read(&folder().join(&file))?;
        if let Some((_, script)) = source.split_once("contract Calls") {
            scenarios.push(Scenario {
                sources: with_imports(&file)?,
                calls: external_functions(script),
                file,
            });
        }
    }
    Ok(scenarios)
}

/// The names of the external functions without parameters that `source` declares.
fn external_functions(source: &str) -> Vec<String> {
    let mut names = Vec::new();
    for declaration in source.split("function ") {
        if let Some(first_line) = declaration.lines().next()
            && let Some((name, _)) = first_line.split_once("() external")
        {
            names.push(name.to_owned());
        }
    }
    names
}

impl Scenario {
    /// The outputs that [`Scenario::run`] needs of every contract.
    pub(crate) const OUTPUTS: [&str; 2] = ["evm.bytecode.object", "evm.bytecode.linkReferences"];

    pub(crate) fn name(&self) -> &str {
        self.file.trim_end_matches(".sol")
    }

    pub(crate) fn group(&self) -> &str {
        self.name().split('-').next().unwrap_or_default()
    }

    /// A request in Standard JSON with these settings.
    pub(crate) fn request(&self, optimizer: Value, via_ir: bool, selection: Value) -> Value {
        json!({
            "language": "Solidity",
            "sources": self.sources,
            "settings": {
                "evmVersion": "cancun",
                "optimizer": optimizer,
                "outputSelection": selection,
                "viaIR": via_ir,
            },
        })
    }

    /// Deploys the build in `answer`, makes all calls, and returns their receipts.
    ///
    /// A scenario derives the values that it uses from `sender`. `execute` gets the name of each
    /// call, and runs its transaction with any instruments.
    pub(crate) fn run(
        &self,
        answer: &Value,
        sender: Address,
        mut execute: impl FnMut(&str, &mut Chain, &Transaction) -> Receipt,
    ) -> Result<Vec<Receipt>> {
        let build = Build::from_output(answer, &self.file, "Calls").context("there is no code")?;
        let mut chain = Chain::new(EvmVersion::Cancun);
        build.install_libraries(&mut chain);
        let deployment = chain.run(&Transaction {
            sender,
            data: build.creation,
            ..Transaction::default()
        });
        let address = deployment.created.context("the deployment fails")?;

        let mut receipts = Vec::new();
        for call in &self.calls {
            chain.environment.timestamp += U256::from(SECONDS_PER_BLOCK);
            let transaction = Transaction {
                sender,
                to: Some(address),
                data: keccak256(format!("{call}()"))[..4].to_vec(),
                ..Transaction::default()
            };
            let receipt = execute(call, &mut chain, &transaction);
            ensure!(receipt.outcome.status == Status::Success, "`{call}` fails");
            receipts.push(receipt);
        }
        Ok(receipts)
    }
}

/// A file in `xtask/contracts` and all that it imports, as the `sources` of a request.
pub(crate) fn with_imports(file: &str) -> Result<BTreeMap<String, Value>> {
    let loader = RecordingLoader::default();
    let source = loader.load(file).map_err(anyhow::Error::msg)?;
    let input = Input {
        sources: [(file.to_owned(), source.as_str().into())].into(),
        ..Input::default()
    };
    // The compiler finds the imports, and the loader records them.
    let output = ferrosol::compile(&input, &loader);
    ensure!(!output.has_errors(), "{file}: {}", output.to_json());
    Ok(loader.sources.into_inner()?)
}

/// Reads scenarios and the npm packages that they import, and remembers what it has read.
#[derive(Default)]
struct RecordingLoader {
    sources: Mutex<BTreeMap<String, Value>>,
}

impl Loader for RecordingLoader {
    fn load(&self, name: &str) -> Result<String, String> {
        let text = fs::read_to_string(source_path(name))
            .map_err(|error| format!("{error}. Run `npm install` in {}.", folder().display()))?;
        let text = relax_version_pragmas(&text);
        let mut sources = self.sources.lock().expect("nothing panics with the lock");
        sources.insert(name.to_owned(), json!({ "content": text }));
        Ok(text)
    }
}

fn folder() -> PathBuf {
    workspace::path("xtask/contracts")
}

fn source_path(name: &str) -> PathBuf {
    let packages = folder().join("node_modules");
    if name.starts_with("solmate/") {
        // Uniswap's package brings its own copy of this library.
        packages.join("@uniswap/v4-core/lib").join(name)
    } else if name.contains('/') {
        packages.join(name)
    } else {
        folder().join(name)
    }
}

/// Makes the source acceptable to every 0.8 release, so that all compilers can build it.
fn relax_version_pragmas(source: &str) -> String {
    let mut relaxed = String::new();
    for line in source.split_inclusive('\n') {
        if line.starts_with("pragma solidity") {
            relaxed += "pragma solidity ^0.8.0;\n";
        } else {
            relaxed += line;
        }
    }
    relaxed
}
