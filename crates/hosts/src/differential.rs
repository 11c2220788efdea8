//! A differential test: builds a contract for the EVM and for a Wasm host, runs the same
//! transactions on both, and compares the status, output, logs and storage after each.

use std::num::NonZeroUsize;

use ferrosol::{NoFiles, Options};
use ferrosol_chain::{Address, Chain, Receipt, Status, Transaction};
use ferrosol_compare::{Build, Library};
use ferrosol_target::{EvmVersion, keccak256};
use serde_json::{Value, json};

/// If a transaction runs out of gas on the host and takes this much more than on the EVM, it has
/// lost more than the small, fixed allowance of one call.
const MAX_EXTRA_GAS: u64 = 1_000_000;

/// Where code is put if the script does not deploy it.
const INSTALL_ADDRESS: Address = Address::repeat_byte(0xc0);

/// A contract, and the transactions to run on it.
pub struct CallScript<'s> {
    /// The contract's file and name. If the file has only one contract, the name is ignored.
    pub contract: (&'s str, &'s str),
    /// The creation, whose data has only the constructor's arguments. Without it, the creation code
    /// is itself put at an address.
    pub deployment: Option<Transaction>,
    /// The calls in order. Each is sent to the contract, whatever its `to` says.
    pub calls: Vec<Transaction>,
}

/// The result of [`compare_with_evm`].
#[derive(Debug)]
pub enum HostVerdict {
    /// The builds agree. This has the receipt of each transaction on the host, and the compiler's
    /// output for the host.
    Same(Vec<Receipt>, Value),
    /// The compiler has rejected something that the host lacks, with this message.
    Rejected(String),
    /// The builds disagree, or one has failed unexpectedly, as this text describes.
    Different(String),
    /// Two builds for the EVM disagree as well, as when a contract stores the hash of some code.
    DependsOnCode,
    /// A call with a small, fixed amount of gas, as `transfer` makes, runs out on the host alone.
    DependsOnGas,
}

/// One transaction that has run.
struct Observation {
    /// Everything that the builds must agree on, as text.
    behavior: String,
    receipt: Receipt,
}

/// A library that the contract links to.
struct LinkedLibrary<'o> {
    address: Address,
    file: &'o str,
    name: &'o str,
}

/// Runs a script on the EVM and on `target`, which is `ewasm` or `stylus`. `request` is Standard
/// JSON, whose target and output selection are replaced.
pub fn compare_with_evm(request: Value, target: &str, script: &CallScript) -> HostVerdict {
    let evm_version = chain_version(&request);
    let mut evm_request = evm_request(request.clone());
    let evm_output = compile(&evm_request);
    let (file, name) = script.contract;
    let name = only_contract(&evm_output, file).unwrap_or(name);
    let Some(evm_build) = Build::from_output(&evm_output, file, name) else {
        let errors = &evm_output["errors"];
        return HostVerdict::Different(format!("there is no build for the EVM: {errors}"));
    };

    let libraries = linked_libraries(&evm_output, &evm_build);
    let host_output = compile(&host_request(request, target, file, name, &libraries));
    if let Some(verdict) = judge_errors(&host_output) {
        return verdict;
    }
    let host_build = host_build(&host_output, file, name, &libraries);

    let expected = run_script(&evm_build, script, Chain::new(evm_version));
    let found = run_script(&host_build, script, crate::chain(evm_version));
    let mut pairs = expected.iter().zip(&found);
    let Some(step) = pairs.position(|(on_evm, on_host)| on_evm.behavior != on_host.behavior) else {
        let receipts = found.into_iter().map(|observation| observation.receipt);
        return HostVerdict::Same(receipts.collect(), host_output);
    };

    let on_evm = &expected[step];
    let on_host = &found[step];
    if is_short_of_fixed_gas(&on_evm.receipt, &on_host.receipt) {
        return HostVerdict::DependsOnGas;
    }
    // If switching the optimizer changes this step on the EVM too, the host is not to blame.
    let is_optimized = &mut evm_request["settings"]["optimizer"]["enabled"];
    *is_optimized = (*is_optimized != true).into();
    if let Some(other_build) = Build::from_output(&compile(&evm_request), file, name)
        && let Some(other) = run_script(&other_build, script, Chain::new(evm_version)).get(step)
        && other.behavior != on_evm.behavior
    {
        return HostVerdict::DependsOnCode;
    }
    HostVerdict::Different(format!(
        "step {step}\n  EVM: {}\n  Wasm: {}",
        on_evm.behavior, on_host.behavior
    ))
}

/// Both hosts have return data, so the chain runs Byzantium or a later version.
fn chain_version(request: &Value) -> EvmVersion {
    let name = request["settings"]["evmVersion"].as_str();
    let requested = name.and_then(EvmVersion::from_name);
    requested
        .unwrap_or(EvmVersion::Osaka)
        .max(EvmVersion::Byzantium)
}

fn evm_request(mut request: Value) -> Value {
    let settings = &mut request["settings"];
    let outputs = ["evm.bytecode.object", "evm.bytecode.linkReferences"];
    settings["outputSelection"] = json!({ "*": { "*": outputs } });
    // A request for the EVM cannot name an LLVM pipeline.
    if let Some(optimizer) = settings["optimizer"].as_object_mut() {
        optimizer.remove("llvm");
    }
    request
}

/// Selects only the contract and its libraries, and gives the libraries their addresses.
fn host_request(
    mut request: Value,
    target: &str,
    file: &str,
    name: &str,
    libraries: &[LinkedLibrary],
) -> Value {
    let settings = &mut request["settings"];
    let outputs = json!(["evm.bytecode.object", "evm.deployedBytecode.object", "wasm"]);
    settings["target"] = target.into();
    settings["outputSelection"] = json!({ file: { name: outputs } });
    for &LinkedLibrary {
        address,
        file,
        name,
    } in libraries
    {
        settings["libraries"][file][name] = format!("{address:#x}").into();
        settings["outputSelection"][file][name] = outputs.clone();
    }
    request
}

fn compile(request: &Value) -> Value {
    let options = Options {
        jobs: Some(NonZeroUsize::MIN),
        ..Options::default()
    };
    let output = ferrosol::compile_json(request.to_string().as_bytes(), options, &NoFiles);
    serde_json::from_str(&output.to_json()).expect("the output is JSON")
}

fn only_contract<'o>(output: &'o Value, file: &str) -> Option<&'o str> {
    let contracts = output["contracts"][file].as_object()?;
    if contracts.len() != 1 {
        return None;
    }
    contracts.keys().next().map(String::as_str)
}

/// Finds the names of a build's libraries. [`Build`] derives each address from the name.
fn linked_libraries<'o>(output: &'o Value, build: &Build) -> Vec<LinkedLibrary<'o>> {
    let mut libraries = Vec::new();
    for (file, contracts) in output["contracts"].as_object().into_iter().flatten() {
        for (name, _) in contracts.as_object().into_iter().flatten() {
            let address = Address::from_word(keccak256(format!("{file}:{name}")).into());
            if build
                .libraries
                .iter()
                .any(|library| library.address == address)
            {
                libraries.push(LinkedLibrary {
                    address,
                    file,
                    name,
                });
            }
        }
    }
    libraries
}

/// The verdict on the first error of a build for a host, if it has one.
fn judge_errors(output: &Value) -> Option<HostVerdict> {
    let errors = output["errors"].as_array()?;
    let error = errors.iter().find(|error| error["severity"] == "error")?;
    let message = error["message"].as_str().unwrap_or_default().to_owned();
    let is_tool_failure = message.contains("failed") || message.contains("LLVM");
    if error["type"] == "CodeGenerationError" && !is_tool_failure {
        Some(HostVerdict::Rejected(message))
    } else {
        Some(HostVerdict::Different(message))
    }
}

fn host_build(output: &Value, file: &str, name: &str, libraries: &[LinkedLibrary]) -> Build {
    let creation_code = |file, name| {
        let build = Build::from_output(output, file, name);
        build.unwrap_or_default().creation
    };
    let libraries = libraries.iter().map(|library| Library {
        address: library.address,
        creation: creation_code(library.file, library.name),
        runtime: None,
    });
    Build {
        creation: creation_code(file, name),
        libraries: libraries.collect(),
        ..Build::default()
    }
}

fn is_short_of_fixed_gas(on_evm: &Receipt, on_host: &Receipt) -> bool {
    on_host.ran_out_of_gas
        && !on_evm.ran_out_of_gas
        && on_host.gas.total < on_evm.gas.total + MAX_EXTRA_GAS
}

/// Runs the transactions of a script. If the deployment fails, it is the only one.
fn run_script(build: &Build, script: &CallScript, mut chain: Chain) -> Vec<Observation> {
    build.install_libraries(&mut chain);
    let mut observations = Vec::new();
    let contract = if let Some(deployment) = script.deployment.clone() {
        let data = crate::deployment(&build.creation, &deployment.data);
        let observation = observe(&mut chain, &Transaction { data, ..deployment });
        let created = observation.receipt.created;
        observations.push(observation);
        created
    } else {
        chain.install(INSTALL_ADDRESS, &build.creation);
        Some(INSTALL_ADDRESS)
    };
    if contract.is_some() {
        for call in &script.calls {
            let call = Transaction {
                to: contract,
                ..call.clone()
            };
            observations.push(observe(&mut chain, &call));
        }
    }
    observations
}

fn observe(chain: &mut Chain, transaction: &Transaction) -> Observation {
    let receipt = chain.run(transaction);
    // A module cannot choose between the EVM's two kinds of exceptional halt, so they count as one.
    let status = match receipt.outcome.status {
        Status::OutOfGas => Status::Invalid,
        status => status,
    };
    let output = const_hex::encode(&receipt.outcome.output);
    let logs = &receipt.outcome.logs;
    let behavior = format!("{status:?} {output} {logs:x?} {:x?}", chain.storage());
    Observation { behavior, receipt }
}
