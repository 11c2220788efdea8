//! Compares known wrong code of an old release with solc's build of the same sources.
//!
//! The cases come on standard input, and today's compiler has no part in the code that is compared.
//! No case may be proved in full where the old compiler gets it wrong.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use ferrosol_compare::Build;
use serde_json::json;

use super::report::{Report, Status, Verdict};
use crate::answers::ensure_compiled;
use crate::cases::{self, ExecutionCase};
use crate::{process, test_bed, workspace};

/// The kinds of fault that have to be shown as a difference. The name of a case starts with its
/// kind. The others take a deep stack, a static caller or little gas to show.
const VISIBLE_KINDS: [&str; 4] = ["memory/", "scope/", "calls/", "order/"];

#[derive(clap::Args)]
pub(super) struct WrongCode {
    /// The ferrosol binary that has the faults
    #[arg(long, value_name = "BINARY")]
    compiler: PathBuf,
    /// Cases to leave out, because that binary compiles them correctly or not at all
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    skip: Vec<String>,
}

impl WrongCode {
    pub(super) fn run(&self) -> Result<()> {
        let mut cases = cases::from_standard_input()?;
        cases.retain(|case| !self.skip.contains(&case.name));
        ensure!(!cases.is_empty(), "there is no case");

        let mut failures = 0;
        for case in &cases {
            let folder = tempfile::tempdir()?;
            let report = self.compare(case, folder.path());
            let report = report.with_context(|| case.name.clone())?;
            let is_right = is_right(case, &report);
            failures += usize::from(!is_right);

            let mark = if is_right { "ok  " } else { "FAIL" };
            println!("{mark} {}: {:?}", case.name, report.status);
        }
        ensure!(failures == 0, "{failures} faults were missed");
        Ok(())
    }

    fn compare(&self, case: &ExecutionCase, folder: &Path) -> Result<Report> {
        let mut request = case.request(true);
        let outputs = ["abi", "evm.bytecode.object", "evm.bytecode.linkReferences"];
        request["settings"]["outputSelection"]["*"]["*"] = json!(outputs);
        let (file, name) = case.contract();

        for (compiler, code_file) in [(&test_bed::solc(), "a.bin"), (&self.compiler, "b.bin")] {
            let answer = ferrosol_compare::run_compiler(Command::new(compiler), &request)?;
            ensure_compiled(&answer)?;
            let build = Build::from_output(&answer, file, name).context("there is no code")?;
            process::write(&folder.join(code_file), &const_hex::encode(build.creation))?;
            let abi = &answer["contracts"][file][name]["abi"];
            process::write(&folder.join("abi.json"), &abi.to_string())?;
        }

        let mut compare = Command::new(workspace::ferrosol());
        compare.args([
            "compare",
            "--bytecode",
            "a.bin",
            "b.bin",
            "--abi",
            "abi.json",
        ]);
        compare.args(["--evm-version", case.evm_version().name()]);
        compare.current_dir(folder);
        Report::of(compare)
    }
}

fn is_right(case: &ExecutionCase, report: &Report) -> bool {
    if report.status == Status::Different {
        return true;
    }
    let must_differ = VISIBLE_KINDS.iter().any(|kind| case.name.starts_with(kind));
    let mut called = report
        .functions()
        .filter(|function| case.calls_function(&function.signature));
    !must_differ && called.all(|function| function.verdict != Verdict::Proved)
}
