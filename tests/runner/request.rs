//! The Standard JSON request that a data file stands for.

use std::io::Write;
use std::process::{Command, Stdio};

use ferrosol::{NoFiles, Options};
use serde_json::{Value, json};

use crate::directive;

/// `// settings: {..}` is merged in, `// language: Yul` chooses Yul, and `// file: NAME` starts another source.
pub(crate) fn request(input: &str, outputs: &[&str]) -> Value {
    let mut files = input.split("// file: ");
    let mut sources = json!({ "main": { "content": files.next() } });
    for (name, content) in files.filter_map(|file| file.split_once('\n')) {
        sources[name] = json!({ "content": content });
    }
    let mut settings: Value =
        serde_json::from_str(directive(input, "settings").unwrap_or("{}")).unwrap();
    settings["outputSelection"] = json!({ "*": { "*": outputs, "": outputs } });
    json!({ "language": directive(input, "language").unwrap_or("Solidity"), "sources": sources, "settings": settings })
}

pub(crate) fn compile(request: &Value, stack_reach: Option<u8>) -> Value {
    let options = Options {
        verify: true,
        stack_reach,
        trial_runs: 2,
        ..Options::default()
    };
    serde_json::from_str(
        &ferrosol::compile_json(request.to_string().as_bytes(), options, &NoFiles).to_json(),
    )
    .unwrap()
}

/// The answer of the compiler that `REFERENCE_SOLC` names, if it does.
pub(crate) fn reference(request: &Value) -> Option<Value> {
    let mut solc = Command::new(std::env::var_os("REFERENCE_SOLC")?)
        .arg("--standard-json")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    solc.stdin
        .take()
        .unwrap()
        .write_all(request.to_string().as_bytes())
        .unwrap();
    Some(serde_json::from_slice(&solc.wait_with_output().unwrap().stdout).unwrap())
}

pub(crate) fn first_error(output: &Value) -> Option<String> {
    let error = output["errors"]
        .as_array()?
        .iter()
        .find(|error| error["severity"] == "error")?;
    Some(error["formattedMessage"].as_str()?.to_owned())
}
