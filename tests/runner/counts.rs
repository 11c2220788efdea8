//! Makes the listed calls as an execution test does, and counts what the optimized code runs in
//! each.
//!
//! `// counts:` lists opcodes, and perhaps `memory` for the size of memory at the end of the call.

use anyhow::{Result, ensure};
use ferrosol_chain::TraceStep;
use ferrosol_target::Instruction;

use crate::data_file::DataFile;
use crate::request::{compile, request};
use crate::{execute, script};

pub(crate) fn run(file: &DataFile) -> Result<String> {
    let agreed = execute::run(file)?;

    let names = file.list("counts")?;
    let remark = |steps: &[TraceStep]| {
        let counted = |name: &&str| format!("{name} {}", count(steps, name));
        let counts: Vec<String> = names.iter().map(counted).collect();
        format!("  {}\n", counts.join(", "))
    };
    let request = request(&file.input, &["evm.bytecode.object"]);
    let request = execute::with_optimizer(&request, Some(file.runs()?));
    let calls = script::listed_calls(&file.expected);
    let results = script::run(&request, &compile(&request, None), &calls, Some(&remark))?;
    let counted = execute::render(&calls, &results);

    ensure!(
        result_lines(&counted).eq(result_lines(&agreed)),
        "with these runs, the results are\n{counted}\nand not\n{agreed}"
    );
    Ok(counted)
}

/// Counts only what the called contract runs itself.
fn count(steps: &[TraceStep], name: &str) -> usize {
    let own_steps = steps.iter().filter(|step| step.depth == 1);
    if name == "memory" {
        return own_steps.map(|step| step.memory.len()).max().unwrap_or(0);
    }
    own_steps
        .filter_map(|step| Instruction::decode(&[step.opcode], 0))
        .filter(|instruction| instruction.to_string() == name)
        .count()
}

fn result_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !line.starts_with(' '))
}
