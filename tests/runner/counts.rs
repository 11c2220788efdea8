//! Makes the listed calls as an execution test does, and then counts what the optimized code runs in each.

use ferrosol_chain::Step;
use ferrosol_target::Opcode;
use serde_json::json;

use crate::request::{compile, request};
use crate::{directive, execute};

/// `// counts:` lists opcodes, and perhaps `memory` for the bytes that the call ends with. `// runs:` sets that setting.
pub(crate) fn run(input: &str, expected: &str) -> Result<String, String> {
    let agreed = execute::run(input, expected)?;
    let names: Vec<&str> = directive(input, "counts")
        .ok_or("the file lists nothing to count")?
        .split(' ')
        .collect();
    let mut request = request(input, &["evm.bytecode.object"]);
    request["settings"]["optimizer"] = json!({ "enabled": true, "runs": directive(input, "runs").map_or(200, |runs| runs.parse::<u64>().unwrap()) });
    let count = |steps: &[Step], name: &str| match name {
        "memory" => steps
            .iter()
            .map(|step| step.memory.len())
            .max()
            .unwrap_or(0),
        _ => steps
            .iter()
            .filter(|step| Opcode::mnemonic(step.opcode).as_deref() == Some(name))
            .count(),
    };
    let counts = |mut steps: Vec<Step>| {
        steps.retain(|step| step.depth == 1);
        format!(
            "  {}\n",
            names
                .iter()
                .map(|name| format!("{name} {}", count(&steps, name)))
                .collect::<Vec<_>>()
                .join(", ")
        )
    };
    let counted = execute::calls(&compile(&request, None), &request, expected, Some(&counts))?;
    let results = |text: &str| {
        text.lines()
            .filter(|line| !line.starts_with(' '))
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    if results(&counted) == results(&agreed) {
        Ok(counted)
    } else {
        Err(format!("with these runs:\n{counted}\nand not\n{agreed}"))
    }
}
