//! Builds a case with ferrosol or with solc, through Standard JSON.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use ferrosol::{NoFiles, Options};
use ferrosol_gas_audit::GasAudit;
use serde_json::{Value, json};

use super::case::{Case, Variant};
use super::sources::{MAIN, sources};
use ferrosol_reference::Solc;

pub(super) struct Compilers {
    pub solc: Option<Solc>,
    /// The ferrosol to test, if it is not the one that this program is linked with.
    pub binary: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum SolcOptimizer {
    Off,
    /// Just enough to free stack slots and to move variables to memory. It is much faster than `Full`.
    Least,
    Full,
}

/// The first error of a compilation.
pub(super) struct CompileError {
    /// Whether the program is invalid. Otherwise the compiler met a limit or a fault of its own.
    pub is_refusal: bool,
    /// The type and the code, and for an internal error the step that failed.
    pub kind: String,
    pub message: String,
}

/// An answer in Standard JSON, unless it has an error.
pub(super) type Compiled = Result<Value, CompileError>;

/// The part of the request that all builds of a case share.
pub(super) fn request(case: &Case) -> Result<Value> {
    let sources = sources(&case.program.source)?;
    let mut selection = json!({});
    // Packages from npm have only internal functions, so they need no code of their own.
    for name in sources
        .as_object()
        .into_iter()
        .flat_map(|files| files.keys())
        .filter(|name| !name.contains('/'))
    {
        selection[name] = json!({ "*": ["evm.bytecode.object", "evm.bytecode.linkReferences"] });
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
    pub(super) fn ferrosol(
        &self,
        mut request: Value,
        case: &Case,
        variant: Variant,
    ) -> Result<Compiled> {
        let settings = &mut request["settings"];
        if case.checks_gas && variant != Variant::PLAIN {
            settings["outputSelection"][MAIN]["*"] = json!(GasAudit::OUTPUTS);
            settings["outputSelection"]["*"][""] = json!(["ast"]);
        }
        settings["optimizer"] =
            json!({ "enabled": variant.runs.is_some(), "runs": variant.runs.unwrap_or(200) });
        if let Some(skipped) = case.skipped_pass
            && variant.runs.is_some()
        {
            settings["optimizer"]["passes"] = ferrosol::pass_names()
                .filter(|&pass| pass != skipped)
                .collect();
        }
        let output = match &self.binary {
            Some(binary) => run_binary(binary, &request, variant)?,
            None => run_linked(&request, variant)?,
        };
        Ok(check(output))
    }

    pub(super) fn solc(
        &mut self,
        mut request: Value,
        optimizer: SolcOptimizer,
    ) -> Result<Compiled> {
        request["settings"]["optimizer"] = match optimizer {
            SolcOptimizer::Off => json!({ "enabled": false }),
            SolcOptimizer::Least => {
                json!({ "enabled": true, "details": { "yul": true, "yulDetails": { "optimizerSteps": "u" } } })
            }
            SolcOptimizer::Full => json!({ "enabled": true }),
        };
        Ok(check(
            self.solc
                .as_mut()
                .context("no solc was given")?
                .compile(&request)?,
        ))
    }
}

fn run_linked(request: &Value, variant: Variant) -> Result<Value> {
    let Variant {
        stack_reach,
        trial_runs,
        ..
    } = variant;
    let options = Options {
        verify: true,
        stack_reach,
        trial_runs,
        jobs: Some(NonZeroUsize::MIN),
        ..Options::default()
    };
    // The compiler turns a panic into an error in its output, so the panic need not be printed too.
    let hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    let output = ferrosol::compile_json(request.to_string().as_bytes(), options, &NoFiles);
    std::panic::set_hook(hook);
    Ok(serde_json::from_str(&output.to_json())?)
}

/// A binary has no switch for the interpreter's check of each pass, so `trial_runs` is ignored.
fn run_binary(binary: &Path, request: &Value, variant: Variant) -> Result<Value> {
    let mut command = Command::new(binary);
    command
        .args(["--standard-json", "--jobs", "1"])
        .env("FERROSOL_TEST_VERIFY", "1");
    if let Some(reach) = variant.stack_reach {
        command.env("FERROSOL_TEST_STACK_REACH", reach.to_string());
    }
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut process = command
        .spawn()
        .with_context(|| format!("cannot start `{}`", binary.display()))?;
    process
        .stdin
        .take()
        .context("the input is piped")?
        .write_all(request.to_string().as_bytes())?;
    let done = process.wait_with_output()?;
    serde_json::from_slice(&done.stdout).with_context(|| {
        format!(
            "`{}` gave no JSON: {}",
            binary.display(),
            String::from_utf8_lossy(&done.stderr)
        )
    })
}

fn check(output: Value) -> Compiled {
    let mut messages = output["errors"].as_array().into_iter().flatten();
    let Some(error) = messages.find(|message| message["severity"] == "error") else {
        return Ok(output);
    };
    let text = |field: &str| error[field].as_str().unwrap_or_default();
    let is_refusal = matches!(
        text("type"),
        "ParserError" | "DeclarationError" | "DocstringParsingError" | "TypeError" | "SyntaxError"
    );
    let mut kind = format!("{} {}", text("type"), text("errorCode"));
    if !is_refusal && let Some(step) = text("message").split('`').nth(1) {
        kind = format!("{kind} {step}");
    }
    Err(CompileError {
        is_refusal,
        kind,
        message: text("formattedMessage").to_owned(),
    })
}
