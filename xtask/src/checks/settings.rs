//! Compiles every project with `viaIR` and the optimizer each on and off, with the compiler's own
//! checks on. Some files are also selected alone, as in an incremental build, and must get the same
//! code as in a full one.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::answers::{ensure_compiled, has_code, members};
use crate::test_bed::{self, Project};
use crate::workspace;

/// About this many files of each project are selected alone.
const FILES_ALONE: usize = 4;

pub(super) fn check(_: &Path) -> Result<()> {
    for project in test_bed::projects()? {
        check_files_alone(&project).with_context(|| project.name.clone())?;
        for via_ir in [false, true] {
            for optimize in [false, true] {
                let mut request = project.request.clone();
                request["settings"]["viaIR"] = via_ir.into();
                request["settings"]["optimizer"] = json!({ "enabled": optimize, "runs": 200 });
                compile(&project, &request).with_context(|| {
                    format!("{}, viaIR {via_ir}, optimizer {optimize}", project.name)
                })?;
            }
        }
    }
    Ok(())
}

fn check_files_alone(project: &Project) -> Result<()> {
    let select = |file: &str| {
        let mut request = project.request.clone();
        request["settings"]["outputSelection"] =
            json!({ file: { "*": ["evm.bytecode.object"], "": ["ast"] } });
        compile(project, &request)
    };

    let together = select("*")?;
    let files: Vec<_> = members(&together["contracts"])
        .filter(|(_, contracts)| members(contracts).any(|(_, contract)| has_code(contract)))
        .collect();
    ensure!(!files.is_empty(), "no file has code");
    for &(file, expected) in files.iter().step_by(files.len() / FILES_ALONE + 1) {
        let alone = select(file)?;
        ensure!(
            alone["contracts"][file] == *expected,
            "{file} gets other code when it is selected alone"
        );
    }
    Ok(())
}

fn compile(project: &Project, request: &Value) -> Result<Value> {
    let mut command = workspace::ferrosol_as(&project.release);
    command.env("FERROSOL_TEST_VERIFY", "1");
    let answer = ferrosol_compare::run_compiler(command, request)?;
    ensure_compiled(&answer)?;
    Ok(answer)
}
