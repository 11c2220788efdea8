//! The Standard JSON request that an input stands for, and the two compilers that answer it.

use std::path::Path;
use std::sync::{LazyLock, Mutex};

use anyhow::{Result, bail};
use ferrosol::{NoFiles, Options};
use ferrosol_reference::Solc;
use serde_json::{Value, json};

use crate::data_file::directive;

/// Builds the request for `outputs`. The first source is named `main`.
///
/// `// settings: {..}` gives settings, `// language: Yul` chooses the language, and `// file: NAME`
/// starts another source.
pub(crate) fn request(input: &str, outputs: &[&str]) -> Value {
    let input = expand_repetitions(input);
    let mut files = input.split("// file: ");
    let mut sources = json!({ "main": { "content": files.next() } });
    for (name, content) in files.filter_map(|file| file.split_once('\n')) {
        sources[name] = json!({ "content": content });
    }

    let settings = directive(&input, "settings").unwrap_or("{}");
    let mut settings: Value = serde_json::from_str(settings).unwrap();
    settings["outputSelection"] = json!({ "*": { "*": outputs, "": outputs } });
    let language = directive(&input, "language").unwrap_or("Solidity");
    json!({ "language": language, "sources": sources, "settings": settings })
}

/// Replaces each line `// repeat N: TEXT` by N lines of the text. In them, `#` counts from 0 and
/// `@` from 1.
fn expand_repetitions(input: &str) -> String {
    let mut expanded = String::new();
    for line in input.split_inclusive('\n') {
        let repetition = line.strip_prefix("// repeat ");
        let Some((count, text)) = repetition.and_then(|rest| rest.split_once(": ")) else {
            expanded += line;
            continue;
        };
        for index in 0..count.parse().unwrap() {
            let next: usize = index + 1;
            let numbered = text.replace('#', &index.to_string());
            expanded += &numbered.replace('@', &next.to_string());
        }
    }
    expanded
}

/// Compiles with all of ferrosol's own checks on. With `stack_reach`, `DUP` and `SWAP` reach only
/// that deep.
pub(crate) fn compile(request: &Value, stack_reach: Option<u8>) -> Value {
    let options = Options {
        verify: true,
        stack_reach,
        trial_runs: 2,
        ..Options::default()
    };
    let output = ferrosol::compile_json(request.to_string().as_bytes(), options, &NoFiles);
    serde_json::from_str(&output.to_json()).unwrap()
}

/// The answer of solc, if `REFERENCE_SOLC` names the folder of its npm package.
pub(crate) fn compile_with_solc(request: &Value) -> Result<Option<Value>> {
    static SOLC: LazyLock<Option<Mutex<Solc>>> = LazyLock::new(|| {
        let package = std::env::var_os("REFERENCE_SOLC")?;
        Some(Mutex::new(Solc::start(Path::new(&package)).unwrap()))
    });
    match &*SOLC {
        Some(solc) => Ok(Some(solc.lock().unwrap().compile(request)?)),
        None => Ok(None),
    }
}

/// Whether solc can judge an input: it is in a language that solc has, and no line
/// `// unlike solc: REASON` says that the two are meant to differ.
pub(crate) fn is_judged_by_solc(input: &str) -> bool {
    !input.contains("pragma experimental next") && directive(input, "unlike solc").is_none()
}

/// The errors, warnings and notes of an answer.
pub(crate) fn messages(output: &Value) -> &[Value] {
    output["errors"].as_array().map_or(&[], Vec::as_slice)
}

/// Fails with the first error of an answer, if it has one.
pub(crate) fn ensure_compiled(output: &Value) -> Result<()> {
    for message in messages(output) {
        if message["severity"] == "error" {
            bail!(
                "{}",
                message["formattedMessage"].as_str().unwrap_or_default()
            );
        }
    }
    Ok(())
}
