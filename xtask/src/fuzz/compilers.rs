//! Builds a case with ferrosol or with solc, through Standard JSON.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use ferrosol::{NoFiles, Options};
use ferrosol_gas_audit::GasAudit;
use ferrosol_reference::Solc;
use serde_json::{Value, json};

use super::case::{Case, Variant};
use super::sources::{self, MAIN};
use crate::answers;

/// The types of the errors that mean that a program is invalid.
const REJECTIONS: [&str; 5] = [
    "ParserError",
    "DeclarationError",
    "DocstringParsingError",
    "TypeError",
    "SyntaxError",
];

/// The compilers of one run of the fuzzer.
pub(super) struct Compilers {
    pub solc: Option<Solc>,
    /// The ferrosol to test, if it is not the one that this program is linked with.
    pub binary: Option<PathBuf>,
}

/// How much of solc's optimizer runs.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SolcOptimizer {
    Off,
    /// Just enough to free stack slots and to move variables to memory. It is much faster than
    /// `Full`.
    Minimal,
    Full,
}

/// The first error of a compilation.
pub(super) struct CompileError {
    /// Whether the program is invalid. Otherwise the compiler has met a limit or a bug of its own.
    pub is_rejection: bool,
    /// The type and the code of the error. For an internal error, also the step that failed.
    pub kind: String,
    pub message: String,
}

/// An answer in Standard JSON, or its first error.
pub(super) type Compiled = Result<Value, CompileError>;

/// The part of the request that all builds of a case share.
pub(super) fn request(case: &Case) -> Result<Value> {
    let sources = sources::collect(&case.program.source)?;
    let mut selection = json!({});
    for (name, _) in answers::members(&sources) {
        // The packages from npm have only internal functions, so they need no code of their own.
        if !sources::is_from_package(name) {
            let outputs = ["evm.bytecode.object", "evm.bytecode.linkReferences"];
            selection[name] = json!({ "*": outputs });
        }
    }
    selection[MAIN]["C"] = json!(["abi"]);
    Ok(json!({
        "language": format!("{:?}", case.program.language),
        "sources": sources,
        "settings": {
            "evmVersion": case.dialect.evm_version.name(),
            "outputSelection": selection,
            "viaIR": case.dialect.via_ir,
        },
    }))
}

impl Compilers {
    /// Adds the settings of `variant` to the shared [`request`], and compiles it with ferrosol.
    pub(super) fn ferrosol(
        &self,
        mut request: Value,
        case: &Case,
        variant: Variant,
    ) -> Result<Compiled> {
        let settings = &mut request["settings"];
        if case.checks_gas && variant != Variant::UNOPTIMIZED {
            settings["outputSelection"][MAIN]["*"] = json!(GasAudit::OUTPUTS);
            settings["outputSelection"]["*"][""] = json!(["ast"]);
        }
        settings["optimizer"] =
            json!({ "enabled": variant.is_optimized(), "runs": variant.runs.unwrap_or(200) });
        if let Some(skipped) = case.skipped_pass
            && variant.is_optimized()
        {
            let passes = ferrosol::pass_names().filter(|&pass| pass != skipped);
            settings["optimizer"]["passes"] = passes.collect();
        }

        let answer = match &self.binary {
            Some(binary) => run_binary(binary, &request, variant)?,
            None => run_linked(&request, variant)?,
        };
        Ok(check_for_errors(answer))
    }

    /// Adds the settings of `optimizer` to the shared [`request`], and compiles it with solc.
    pub(super) fn solc(
        &mut self,
        mut request: Value,
        optimizer: SolcOptimizer,
    ) -> Result<Compiled> {
        request["settings"]["optimizer"] = match optimizer {
            SolcOptimizer::Off => json!({ "enabled": false }),
            SolcOptimizer::Minimal => json!({
                "enabled": true,
                "details": { "yul": true, "yulDetails": { "optimizerSteps": "u" } },
            }),
            SolcOptimizer::Full => json!({ "enabled": true }),
        };
        let solc = self.solc.as_mut().context("no solc was given")?;
        Ok(check_for_errors(solc.compile(&request)?))
    }
}

/// Compiles with the ferrosol that this program is linked with.
fn run_linked(request: &Value, variant: Variant) -> Result<Value> {
    let options = Options {
        verify: true,
        stack_reach: variant.stack_reach,
        // The reference must not share the mistakes of the exposure analysis.
        assume_exposed: variant == Variant::UNOPTIMIZED,
        trial_runs: variant.trial_runs,
        jobs: Some(NonZeroUsize::MIN),
        ..Options::default()
    };
    // The compiler reports a panic as an error in its output, so the panic need not be printed too.
    let hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    let output = ferrosol::compile_json(request.to_string().as_bytes(), options, &NoFiles);
    std::panic::set_hook(hook);
    Ok(serde_json::from_str(&output.to_json())?)
}

/// Compiles with a ferrosol binary. It has no switch for `trial_runs`, so that is ignored.
fn run_binary(binary: &Path, request: &Value, variant: Variant) -> Result<Value> {
    let mut command = Command::new(binary);
    command.args(["--jobs", "1"]);
    command.env("FERROSOL_TEST_VERIFY", "1");
    if variant == Variant::UNOPTIMIZED {
        command.env("FERROSOL_TEST_ASSUME_EXPOSED", "1");
    }
    if let Some(reach) = variant.stack_reach {
        command.env("FERROSOL_TEST_STACK_REACH", reach.to_string());
    }
    ferrosol_compare::run_compiler(command, request)
}

fn check_for_errors(answer: Value) -> Compiled {
    let Some(error) = answers::errors(&answer).next() else {
        return Ok(answer);
    };
    let text = |field: &str| error[field].as_str().unwrap_or_default();
    let is_rejection = REJECTIONS.contains(&text("type"));
    let mut kind = format!("{} {}", text("type"), text("errorCode"));
    // The message of an internal error names the step that failed, between backticks.
    if !is_rejection && let Some(step) = text("message").split('`').nth(1) {
        kind = format!("{kind} {step}");
    }
    Err(CompileError {
        is_rejection,
        kind,
        message: text("formattedMessage").to_owned(),
    })
}
