//! xtask as a stand-in for solc, which asks the real one once and then repeats that answer.
//!
//! This gives `ferrosol compare` solc's build of the original sources while ferrosol builds a
//! mutant of them. It also saves the minutes that solc would take.

use std::env;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::Result;

use crate::{process, test_bed};

/// When this is set, xtask acts as solc. The value is the file that holds the answer.
pub(crate) const ANSWER_VARIABLE: &str = "XTASK_SOLC_ANSWER";

/// Makes a `ferrosol compare` command use the answer that is, or will be, in `file`.
pub(super) fn attach(compare: &mut Command, file: &Path) -> Result<()> {
    compare.arg("--solc").arg(env::current_exe()?);
    compare.env(ANSWER_VARIABLE, file);
    Ok(())
}

/// Answers the request on standard input.
pub(crate) fn serve(file: &Path) -> Result<()> {
    if !file.exists() {
        let mut solc = Command::new(test_bed::solc());
        solc.arg("--standard-json").stdin(Stdio::inherit());
        process::write(file, &process::output(&mut solc)?)?;
    }
    io::stdout().write_all(process::read(file)?.as_bytes())?;
    Ok(())
}
