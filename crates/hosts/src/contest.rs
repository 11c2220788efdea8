//! Builds a contract for the EVM and for a Wasm host, makes the same calls on both, and wants the same of them.

use ferrosol::{NoFiles, Options};
use ferrosol_chain::{Address, Chain, Receipt, Status, Transaction};
use ferrosol_compare::{Build, Library};
use ferrosol_target::{EvmVersion, keccak256};
use serde_json::{Value, json};

/// A transaction that takes this much more gas on a host has lost more than a small, fixed amount.
const MAX_EXTRA_GAS: u64 = 1_000_000;

pub struct Script<'s> {
    /// The file and the name.
    pub contract: (&'s str, &'s str),
    /// Its data are the arguments alone. Without it, the code is put at an address as it is.
    pub deployment: Option<Transaction>,
    pub calls: Vec<Transaction>,
}

#[derive(Debug)]
pub enum Verdict {
    /// With the receipt of each call on the host, and the answer of the compiler.
    Same(Vec<Receipt>, Value),
    /// With the compiler's message.
    Refused(String),
    Different(String),
    /// Two builds for the EVM differ as well, as when a contract stores the hash of some code.
    DependsOnCode,
    /// A call with a small, fixed amount of gas, as `transfer` makes, runs out on the host alone.
    DependsOnGas,
}

/// `target` is `ewasm` or `stylus`.
pub fn contest(mut request: Value, target: &str, script: &Script) -> Verdict {
    let evm_version = request["settings"]["evmVersion"]
        .as_str()
        .and_then(EvmVersion::from_name)
        .unwrap_or(EvmVersion::Osaka);
    // Both hosts have return data.
    let evm_version = evm_version.max(EvmVersion::Byzantium);
    request["settings"]["outputSelection"] =
        json!({ "*": { "*": ["evm.bytecode.object", "evm.bytecode.linkReferences"] } });
    // The builds for the EVM cannot have LLVM's pipeline.
    let pipeline = request["settings"]["optimizer"]
        .as_object_mut()
        .and_then(|optimizer| optimizer.remove("llvm"));
    let answer = compile(&request);
    let (file, name) = script.contract;
    let name = answer["contracts"][file]
        .as_object()
        .filter(|all| all.len() == 1)
        .and_then(|all| all.keys().next())
        .map_or(name, |it| it);
    let Some(reference) = Build::from_output(&answer, file, name) else {
        return Verdict::Different(format!(
            "there is no build for the EVM: {}",
            answer["errors"]
        ));
    };

    let mut other_build = request.clone();
    other_build["settings"]["optimizer"]["enabled"] =
        (request["settings"]["optimizer"]["enabled"] != true).into();

    let outputs = json!(["evm.bytecode.object", "evm.deployedBytecode.object", "wasm"]);
    (
        request["settings"]["target"],
        request["settings"]["outputSelection"],
    ) = (target.into(), json!({ file: { name: outputs } }));
    if let Some(pipeline) = pipeline {
        request["settings"]["optimizer"]["llvm"] = pipeline;
    }
    let mut libraries = Vec::new();
    for (file, contracts) in answer["contracts"].as_object().into_iter().flatten() {
        for name in contracts.as_object().into_iter().flat_map(|all| all.keys()) {
            let address = Address::from_word(keccak256(format!("{file}:{name}")).into());
            if reference
                .libraries
                .iter()
                .any(|library| library.address == address)
            {
                request["settings"]["libraries"][file][name] = format!("{address:#x}").into();
                request["settings"]["outputSelection"][file][name] = outputs.clone();
                libraries.push((address, file, name));
            }
        }
    }
    let answer = compile(&request);
    if let Some(error) = answer["errors"]
        .as_array()
        .into_iter()
        .flatten()
        .find(|error| error["severity"] == "error")
    {
        let message = error["message"].as_str().unwrap_or_default().to_owned();
        let is_refusal = error["type"] == "CodeGenerationError"
            && !message.contains("failed")
            && !message.contains("LLVM");
        return if is_refusal {
            Verdict::Refused(message)
        } else {
            Verdict::Different(message)
        };
    }
    let code = |file: &str, name: &str| {
        Build::from_output(&answer, file, name)
            .unwrap_or_default()
            .creation
    };
    let build = Build {
        creation: code(file, name),
        libraries: libraries
            .iter()
            .map(|&(address, file, name)| Library {
                address,
                creation: code(file, name),
            })
            .collect(),
    };
    let expected = play(&reference, script, Chain::new(evm_version));
    let found = play(&build, script, crate::chain(evm_version));
    match expected
        .iter()
        .zip(&found)
        .position(|(expected, found)| expected.0 != found.0)
    {
        Some(step) => {
            let [on_evm, on_host] = [&expected[step].1, &found[step].1];
            if on_host.ran_out_of_gas
                && !on_evm.ran_out_of_gas
                && on_host.gas.total < on_evm.gas.total + MAX_EXTRA_GAS
            {
                return Verdict::DependsOnGas;
            }
            if let Some(other) = Build::from_output(&compile(&other_build), file, name)
                && play(&other, script, Chain::new(evm_version))
                    .get(step)
                    .is_some_and(|it| it.0 != expected[step].0)
            {
                return Verdict::DependsOnCode;
            }
            Verdict::Different(format!(
                "step {step}\n  EVM: {}\n  Wasm: {}",
                expected[step].0, found[step].0
            ))
        }
        None => Verdict::Same(found.into_iter().map(|step| step.1).collect(), answer),
    }
}

fn compile(request: &Value) -> Value {
    let options = Options {
        jobs: Some(std::num::NonZeroUsize::MIN),
        ..Options::default()
    };
    let output = ferrosol::compile_json(request.to_string().as_bytes(), options, &NoFiles);
    serde_json::from_str(&output.to_json()).expect("the answer is JSON")
}

/// For each transaction, what can be seen of it, and its receipt.
fn play(build: &Build, script: &Script, mut chain: Chain) -> Vec<(String, Receipt)> {
    build.install_libraries(&mut chain);
    let run = |chain: &mut Chain, transaction: Transaction| {
        let receipt = chain.run(&transaction);
        // A module has one way of taking all the gas, where the EVM has two.
        let status = if receipt.outcome.status == Status::OutOfGas {
            Status::Invalid
        } else {
            receipt.outcome.status
        };
        let storage = chain.storage();
        (
            format!(
                "{status:?} {} {:x?} {storage:x?}",
                const_hex::encode(&receipt.outcome.output),
                receipt.outcome.logs
            ),
            receipt,
        )
    };
    let mut steps = Vec::new();
    let mut to = Some(Address::repeat_byte(0xc0));
    match script.deployment.clone() {
        Some(deployment) => {
            let data = crate::deployment(&build.creation, &deployment.data);
            to = steps
                .push_mut(run(&mut chain, Transaction { data, ..deployment }))
                .1
                .created;
        }
        None => chain.install(to.unwrap_or_default(), &build.creation),
    }
    steps.extend(
        script
            .calls
            .iter()
            .filter(|_| to.is_some())
            .map(|call| run(&mut chain, Transaction { to, ..call.clone() })),
    );
    steps
}
