//! The tests whose expectation is the compiler's messages.
//!
//! The wording is ferrosol's own. When solc is at hand, it must give the same codes, of the same
//! kinds, at the same places.

use anyhow::{Result, ensure};
use bumpalo_herd::Herd;
use ferrosol_reference::diagnostic_identities;
use ferrosol_source::{ErrorCode, FileId};
use ferrosol_syntax::{Target, parse_yul};
use ferrosol_target::{EvmVersion, Release};
use serde_json::Value;

use crate::data_file::{DataFile, directive};
use crate::request::{compile, compile_with_solc, is_judged_by_solc, messages, request};

/// The warnings about a missing version pragma and a missing licence, which nearly every input
/// gets.
const BOILERPLATE_CODES: [&str; 2] = ["3420", "1878"];

/// One source in a file of `tests/codes`.
pub(crate) struct Case<'a> {
    /// The code that the source must get.
    pub code: &'a str,
    /// The head of the file, followed by the case's own text.
    input: String,
}

/// Splits a file at each line `// case: CODE`.
pub(crate) fn cases(file: &DataFile) -> Vec<Case<'_>> {
    let mut parts = file.input.split("// case: ");
    let head = parts.next().unwrap();
    let mut cases = Vec::new();
    for part in parts {
        let (code, text) = part.split_once('\n').unwrap();
        let input = format!("{head}{text}");
        cases.push(Case { code, input });
    }
    cases
}

/// Lists every message that the file gets.
pub(crate) fn run(file: &DataFile) -> Result<String> {
    let mut messages = diagnose(&file.input)?;
    messages.retain(|message| !BOILERPLATE_CODES.contains(&code_of(message)));
    Ok(messages.iter().map(render).collect())
}

/// Compiles each case alone, and lists the first message with the case's code.
pub(crate) fn run_cases(file: &DataFile) -> Result<String> {
    let mut found = String::new();
    let mut failures = String::new();
    for case in cases(file) {
        match run_case(&case) {
            Ok(message) => found += &message,
            Err(error) => failures += &format!("case {}: {error}\n", case.code),
        }
    }
    ensure!(failures.is_empty(), "{failures}");
    Ok(found)
}

fn run_case(case: &Case) -> Result<String> {
    let mut messages = diagnose(&case.input)?;
    if directive(&case.input, "language") == Some("Yul") {
        // As in solc, the messages about Yul input show no codes, so the front end is asked.
        for (message, code) in messages.iter_mut().zip(yul_codes(&case.input)) {
            message["errorCode"] = code.map(|code| code.to_string()).into();
        }
    }
    let wanted = messages
        .iter()
        .find(|message| code_of(message) == case.code);
    wanted.map(render).ok_or_else(|| {
        let others: String = messages.iter().map(render).collect();
        anyhow::anyhow!("the source does not get that code, but\n{others}")
    })
}

fn yul_codes(source: &str) -> Vec<Option<ErrorCode>> {
    let herd = Herd::new();
    let arena = herd.get();
    let target = Target {
        release: Release::LATEST,
        evm_version: EvmVersion::Osaka,
    };
    let parsed = parse_yul(&arena, FileId::new(0), source, target);
    let mut diagnostics = parsed.diagnostics;
    if let Some(tree) = parsed.tree {
        diagnostics.extend(ferrosol_sema::yul::analyze_object(&arena, tree, target).1);
    }
    diagnostics.iter().map(|found| found.code).collect()
}

fn diagnose(input: &str) -> Result<Vec<Value>> {
    let request = request(input, &["evm.bytecode.object"]);
    let output = compile(&request, None);
    if is_judged_by_solc(input)
        && let Some(reference) = compile_with_solc(&request)?
    {
        let ours = diagnostic_identities(&output);
        let theirs = diagnostic_identities(&reference);
        ensure!(ours == theirs, "we give {ours:?}, and solc {theirs:?}");
    }
    Ok(messages(&output).to_vec())
}

fn code_of(message: &Value) -> &str {
    message["errorCode"].as_str().unwrap_or("-")
}

fn render(message: &Value) -> String {
    let text = message["formattedMessage"].as_str().unwrap();
    format!("[{}] {}\n", code_of(message), text.trim_end())
}
