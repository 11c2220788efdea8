//! The tests whose expectation is what the compiler prints.

use serde_json::Value;

use crate::directive;
use crate::request::{compile, first_error, request};

/// Each message with its code and its excerpt. Those about a missing pragma or licence are left out.
pub(crate) fn diagnostics(input: &str, _: &str) -> Result<String, String> {
    let output = compile(&request(input, &["evm.bytecode.object"]), None);
    let shown = output["errors"]
        .as_array()
        .into_iter()
        .flatten()
        .filter(|error| !matches!(error["errorCode"].as_str(), Some("3420" | "1878")));
    Ok(shown
        .map(|error| {
            format!(
                "[{}] {}\n",
                error["errorCode"].as_str().unwrap_or("-"),
                error["formattedMessage"].as_str().unwrap().trim_end()
            )
        })
        .collect())
}

/// Each `// case: CODE` starts a source that follows the head of the file, is compiled alone, and must get that code.
pub(crate) fn refusals(input: &str, _: &str) -> Result<String, String> {
    let mut cases = input.split("// case: ");
    let head = cases.next().unwrap();
    let mut found = String::new();
    let mut misses = String::new();
    for (code, source) in cases.filter_map(|case| case.split_once('\n')) {
        let messages = diagnostics(&format!("{head}{source}"), "")?;
        match messages
            .split("\n[")
            .map(|text| text.trim_start_matches('['))
            .find(|text| text.starts_with(code))
        {
            Some(message) => found += &format!("[{}\n", message.trim_end()),
            None => misses += &format!("{source}does not get {code}, but\n{messages}\n"),
        }
    }
    if misses.is_empty() {
        Ok(found)
    } else {
        Err(misses)
    }
}

/// The outputs that `// outputs:` lists, for every contract and file.
pub(crate) fn outputs(input: &str, _: &str) -> Result<String, String> {
    let names: Vec<&str> = directive(input, "outputs")
        .ok_or("the file lists no outputs")?
        .split(' ')
        .collect();
    let output = compile(&request(input, &names), None);
    first_error(&output).map_or(Ok(()), Err)?;
    let members = |value: &Value| value.as_object().cloned().unwrap_or_default();
    let mut found = String::new();
    for (owner, artifacts) in members(&output["contracts"])
        .values()
        .flat_map(members)
        .chain(members(&output["sources"]))
    {
        for (name, value) in names.iter().filter_map(|name| {
            Some((
                name,
                artifacts.pointer(&format!("/{}", name.replace('.', "/")))?,
            ))
        }) {
            let text = value.as_str().map_or_else(
                || serde_json::to_string_pretty(value).unwrap(),
                str::to_owned,
            );
            found += &format!("{owner} {name}:\n{}\n", text.trim_end());
        }
    }
    Ok(found)
}

/// The formula of each function of `C`, which each call that a `// call:` line gives must keep to.
pub(crate) fn gas(input: &str, _: &str) -> Result<String, String> {
    let mut request = request(input, &ferrosol_compare::Audit::OUTPUTS);
    request["settings"]["optimizer"]["enabled"] = true.into();
    let output = compile(&request, None);
    let calls: String = input
        .lines()
        .filter_map(|line| Some(line.trim().strip_prefix("// call: ")?.to_owned() + "\n"))
        .collect();
    crate::execute::calls(&output, &request, &calls, None)?;
    let formulas: ferrosol::GasFormulas =
        serde_json::from_value(output["contracts"]["main"]["C"]["evm"]["gasFormulas"].clone())
            .unwrap();
    Ok(formulas
        .external
        .iter()
        .map(|(name, bound)| format!("{name}: {bound}\n"))
        .collect())
}

/// What the exposure analysis finds for each external function of `C`, read from the attributes of its entry point.
pub(crate) fn exposure(input: &str, _: &str) -> Result<String, String> {
    let mut request = request(input, &["ssa", "evm.methodIdentifiers"]);
    // No optional pass runs, so entry points with equal code stay apart.
    request["settings"]["optimizer"] = serde_json::json!({ "enabled": true, "passes": [] });
    let output = compile(&request, None);
    first_error(&output).map_or(Ok(()), Err)?;
    let contract = &output["contracts"]["main"]["C"];
    let mut signatures: Vec<&String> = contract["evm"]["methodIdentifiers"]
        .as_object()
        .unwrap()
        .keys()
        .collect();
    let name_of = |signature: &str| signature.split('(').next().unwrap().to_owned();
    signatures.sort_by_key(|signature| input.find(&format!("function {}(", name_of(signature))));
    let mut found = String::new();
    for name in signatures.into_iter().map(|signature| name_of(signature)) {
        let starts_entry = |line: &&str| {
            let rest = line
                .strip_prefix(&format!("fn @{name}"))
                .unwrap_or_default();
            rest.starts_with(['_', '(']) && rest.contains("() inline_never")
        };
        let header = contract["ssa"]
            .as_str()
            .unwrap()
            .lines()
            .find(starts_entry)
            .ok_or(format!("no entry {name}"))?;
        let verdict = match (header.contains("unsafe_memory"), header.contains("_memory")) {
            (true, _) => "exposed, with the heap at 0x80",
            (false, true) => "exposed",
            (false, false) => "bounded",
        };
        found += &format!("{name}: {verdict}\n");
    }
    Ok(found)
}
