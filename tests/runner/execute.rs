//! Deploys the contract `C` and makes the listed calls, under every setting that must not change a result.

use ferrosol_chain::{ACCOUNTS, Chain, Receipt, Status, Step, Transaction};
use ferrosol_compare::Audit;
use ferrosol_target::{EvmVersion, U256, keccak256};
use serde_json::{Value, json};

use crate::request::{compile, first_error, reference, request};

pub(crate) fn run(input: &str, expected: &str) -> Result<String, String> {
    let base = request(input, &Audit::OUTPUTS);
    let semantics = base["settings"]["viaIR"]
        .as_bool()
        .map_or(vec![false, true], |chosen| vec![chosen]);
    let mut agreed: Option<String> = None;
    for via_ir in semantics {
        for (runs, reach) in [
            (None, None),
            (Some(200), None),
            (Some(1), Some(2)),
            (Some(1_000_000), Some(5)),
            (None, Some(3)),
        ] {
            let mut request = base.clone();
            request["settings"]["viaIR"] = via_ir.into();
            request["settings"]["optimizer"] =
                json!({ "enabled": runs.is_some(), "runs": runs.unwrap_or(200) });
            // solc refuses some programs for its stack's sake.
            let other = (runs == Some(200))
                .then(|| reference(&request))
                .flatten()
                .filter(|output| first_error(output).is_none());
            for (compiler, output) in [
                ("ferrosol", Some(compile(&request, reach))),
                ("solc", other),
            ] {
                let Some(output) = output else { continue };
                let found = calls(&output, &request, expected, None)?;
                if *agreed.get_or_insert_with(|| found.clone()) != found {
                    return Err(format!(
                        "{compiler} with viaIR {via_ir}, runs {runs:?} and reach {reach:?} gives\n{found}\nand not\n{}",
                        agreed.unwrap()
                    ));
                }
            }
        }
    }
    Ok(agreed.unwrap())
}

/// Adds to what is said of a call, from its steps.
type Remark<'a> = &'a dyn Fn(Vec<Step>) -> String;

pub(crate) fn calls(
    output: &Value,
    request: &Value,
    expected: &str,
    remark: Option<Remark>,
) -> Result<String, String> {
    let evm_version = request["settings"]["evmVersion"]
        .as_str()
        .and_then(EvmVersion::from_name)
        .unwrap_or(EvmVersion::Osaka);
    first_error(output).map_or(Ok(()), Err)?;
    let mut chain = Chain::new(evm_version);
    let mut audit = Audit::new(request, output);
    let contracts = output["contracts"]["main"]
        .as_object()
        .ok_or("there is no contract")?;
    let mut code = contracts["C"]["evm"]["bytecode"]["object"]
        .as_str()
        .unwrap()
        .to_owned();
    for (name, library) in contracts {
        let placeholder = format!(
            "__${}$__",
            const_hex::encode(&keccak256(format!("main:{name}"))[..17])
        );
        if code.contains(&placeholder) {
            let address = chain
                .deploy(
                    const_hex::decode(library["evm"]["bytecode"]["object"].as_str().unwrap())
                        .unwrap(),
                )
                .created
                .unwrap();
            code = code.replace(&placeholder, &const_hex::encode(address));
        }
    }
    let mut lines = expected
        .lines()
        .filter(|line| !line.starts_with(' '))
        .map(|line| line.split(" ->").next().unwrap())
        .peekable();
    let construction = lines.next_if(|line| line.starts_with("constructor"));
    let deployment = transaction(
        construction.unwrap_or("constructor"),
        const_hex::decode(code).unwrap(),
    );
    let receipt = chain.watch(&deployment, Some(&mut audit));
    let mut found = construction
        .map(|line| describe(line, &receipt))
        .unwrap_or_default();
    for line in lines {
        let signature = line.split(' ').next().unwrap();
        let selector = if signature == "raw" {
            Vec::new()
        } else {
            keccak256(signature)[..4].to_vec()
        };
        let call = Transaction {
            to: Some(receipt.created.ok_or("the contract was not deployed")?),
            ..transaction(line, selector)
        };
        let remark =
            remark.map(|remark| remark(chain.clone().trace(call.to.unwrap(), call.data.clone())));
        found +=
            &(describe(line, &chain.watch(&call, Some(&mut audit))) + &remark.unwrap_or_default());
    }
    audit.excesses.into_iter().next().map_or(Ok(found), Err)
}

/// After the first word of a line: numbers, `"text"` padded to a word, `hex:..` as it is, and `value:N` for Ether.
pub(crate) fn transaction(line: &str, data: Vec<u8>) -> Transaction {
    let mut transaction = Transaction {
        sender: ACCOUNTS[0],
        data,
        ..Transaction::default()
    };
    for word in line.split_whitespace().skip(1) {
        if let Some(value) = word.strip_prefix("value:") {
            transaction.value = value.parse().unwrap();
        } else if let Some(hex) = word.strip_prefix("hex:") {
            transaction.data.extend(const_hex::decode(hex).unwrap());
        } else if let Some(text) = word.strip_prefix('"') {
            let text = text.trim_end_matches('"');
            transaction.data.extend(
                text.bytes()
                    .chain(std::iter::repeat(0))
                    .take(text.len().next_multiple_of(32)),
            );
        } else {
            let magnitude: U256 = word.trim_start_matches('-').parse().unwrap();
            transaction.data.extend(
                (if word.starts_with('-') {
                    magnitude.wrapping_neg()
                } else {
                    magnitude
                })
                .to_be_bytes::<32>(),
            );
        }
    }
    transaction
}

fn describe(line: &str, receipt: &Receipt) -> String {
    let outcome = &receipt.outcome;
    let status = match outcome.status {
        Status::Success => "",
        Status::Revert => " revert",
        Status::OutOfGas | Status::Invalid => " halt",
    };
    let logs = outcome.logs.iter().map(|log| {
        format!(
            "  log{} |{}\n",
            log.topics.iter().copied().map(word).collect::<String>(),
            bytes(&log.data)
        )
    });
    format!(
        "{line} ->{status}{}\n{}",
        bytes(&outcome.output),
        logs.collect::<String>()
    )
}

fn bytes(data: &[u8]) -> String {
    let (head, words) = data.split_at(data.len() % 32);
    let head = if head.is_empty() {
        String::new()
    } else {
        format!(" hex:{}", const_hex::encode(head))
    };
    words
        .chunks(32)
        .map(U256::from_be_slice)
        .map(word)
        .fold(head, |all, next| all + &next)
}

fn word(word: U256) -> String {
    let bytes = word.to_be_bytes::<32>();
    let text = &bytes[..32 - word.trailing_zeros() / 8];
    match () {
        () if word.bit_len() <= 32 => format!(" {word}"),
        () if word.wrapping_neg().bit_len() <= 32 => format!(" -{}", word.wrapping_neg()),
        () if text
            .iter()
            .all(|byte| byte.is_ascii_graphic() || *byte == b' ') =>
        {
            format!(" \"{}\"", String::from_utf8_lossy(text))
        }
        () => format!(" {word:#x}"),
    }
}
