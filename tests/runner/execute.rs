//! Deploys the contract `C` and makes the listed calls, under every setting that must not change a
//! result. When solc is at hand, its build must give the same results.
//!
//! A file runs under both semantics, unless its settings choose one. Where the two give different
//! results for a call, the expectation lists each:
//!
//! ```text
//! operands(uint256) 1
//!   legacy -> 3
//!   via IR -> 4
//! ```

use anyhow::{Context, Result, ensure};
use ferrosol_gas_audit::GasAudit;
use serde_json::{Value, json};

use crate::data_file::DataFile;
use crate::request::{compile, compile_with_solc, ensure_compiled, is_judged_by_solc, request};
use crate::script;

/// A way to build that must not change any result.
#[derive(Debug)]
struct Configuration {
    /// The optimizer's `runs`, or `None` without the optimizer.
    runs: Option<u64>,
    /// A short reach of `DUP` and `SWAP` makes nearly every function spill.
    stack_reach: Option<u8>,
}

const CONFIGURATIONS: [Configuration; 5] = [
    Configuration {
        runs: None,
        stack_reach: None,
    },
    Configuration {
        runs: Some(200),
        stack_reach: None,
    },
    Configuration {
        runs: Some(1),
        stack_reach: Some(2),
    },
    Configuration {
        runs: Some(1_000_000),
        stack_reach: Some(5),
    },
    Configuration {
        runs: None,
        stack_reach: Some(3),
    },
];

/// What starts the line of a result that holds for the legacy semantics alone.
pub(crate) const LEGACY_LABEL: &str = "  legacy";
const VIA_IR_LABEL: &str = "  via IR";

pub(crate) fn run(file: &DataFile) -> Result<String> {
    let calls = script::listed_calls(&file.expected);
    let chosen = request(&file.input, &[])["settings"]["viaIR"].as_bool();
    if let Some(via_ir) = chosen {
        return Ok(render(&calls, &results(file, &calls, via_ir)?));
    }

    let legacy = results(file, &calls, false).context("with the legacy semantics")?;
    let via_ir = results(file, &calls, true).context("with the semantics of via IR")?;
    let mut merged = Vec::new();
    for (legacy, via_ir) in legacy.into_iter().zip(via_ir) {
        if legacy == via_ir {
            merged.push(legacy);
        } else {
            merged.push(format!("\n{LEGACY_LABEL}{legacy}{VIA_IR_LABEL}{via_ir}"));
        }
    }
    Ok(render(&calls, &merged))
}

/// Prints each call, followed by its result.
pub(crate) fn render(calls: &[&str], results: &[String]) -> String {
    let lines = calls.iter().zip(results);
    lines
        .map(|(call, result)| format!("{call}{result}"))
        .collect()
}

/// The result of each call under one semantics. All configurations and solc must agree on it.
fn results(file: &DataFile, calls: &[&str], via_ir: bool) -> Result<Vec<String>> {
    let mut base = request(&file.input, &GasAudit::OUTPUTS);
    base["settings"]["viaIR"] = via_ir.into();

    let mut agreed: Option<Vec<String>> = None;
    for configuration in &CONFIGURATIONS {
        let request = with_optimizer(&base, configuration.runs);
        let output = compile(&request, configuration.stack_reach);
        let found = script::run(&request, &output, calls, None)?;
        let first = agreed.get_or_insert_with(|| found.clone());
        ensure_same(calls, first, &found).with_context(|| format!("{configuration:?}"))?;
    }
    let agreed = agreed.unwrap();

    if is_judged_by_solc(&file.input)
        && let Some(output) = solc_build(&base)?
    {
        let found = script::run(&base, &output, calls, None).context("solc")?;
        ensure_same(calls, &agreed, &found).context("solc")?;
    }
    Ok(agreed)
}

/// solc's unoptimized build is the reference, because its optimizer drops some stores that would
/// fail in a static call. The optimizer is on only where the stack is too deep without it.
fn solc_build(request: &Value) -> Result<Option<Value>> {
    match compile_with_solc(request)? {
        Some(output) if ensure_compiled(&output).is_err() => {
            compile_with_solc(&with_optimizer(request, Some(200)))
        }
        output => Ok(output),
    }
}

pub(crate) fn with_optimizer(request: &Value, runs: Option<u64>) -> Value {
    let mut request = request.clone();
    request["settings"]["optimizer"] =
        json!({ "enabled": runs.is_some(), "runs": runs.unwrap_or(200) });
    request
}

fn ensure_same(calls: &[&str], agreed: &[String], found: &[String]) -> Result<()> {
    for ((call, agreed), found) in calls.iter().zip(agreed).zip(found) {
        ensure!(
            agreed == found,
            "gives\n{call}{found}and not\n{call}{agreed}"
        );
    }
    Ok(())
}
