//! Measures what one run of a program uses.
//!
//! On Linux, the peak memory of a process is at least that of its parent at the time of its start.
//! The benchmark holds many requests, so each program is started by a fresh copy of `xtask`, which
//! is smaller than any compiler.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

/// The CPU time and the wall time in milliseconds, and the peak memory in MiB.
pub(super) type Usage = [f64; 3];

/// Runs `command` with these standard streams.
pub(super) fn measure(command: &Command, input: Stdio, output: Stdio) -> Result<Usage> {
    let report = tempfile::NamedTempFile::new()?;
    let mut starter = Command::new(env::current_exe()?);
    starter.args(["bench", "--report-to"]).arg(report.path());
    starter.arg("--").arg(command.get_program());
    starter.args(command.get_args());
    for (name, value) in command.get_envs() {
        starter.env(name, value.unwrap_or_default());
    }
    if let Some(folder) = command.get_current_dir() {
        starter.current_dir(folder);
    }

    let outcome = starter.stdin(input).stdout(output).output()?;
    let errors = String::from_utf8_lossy(&outcome.stderr);
    ensure!(
        outcome.status.success(),
        "{}",
        errors.lines().next().unwrap_or_default()
    );
    Ok(serde_json::from_slice(&fs::read(report.path())?)?)
}

/// The starter's side of [`measure`]. `words` has the program and its arguments.
pub(super) fn run_and_report(words: &[String], report: &Path) -> Result<()> {
    let (program, arguments) = words.split_first().context("no program is named")?;
    // An allocator may have turned huge pages off, and the program would inherit that.
    #[cfg(target_os = "linux")]
    rustix::thread::disable_transparent_huge_pages(false)?;

    let start = Instant::now();
    let used = Command::new(program)
        .args(arguments)
        .spawn()
        .with_context(|| format!("cannot start {program}"))?
        .wait4()?;
    let wall_time = start.elapsed();
    ensure!(used.status.success(), "{}", used.status);

    let cpu_time = used.rusage.utime + used.rusage.stime;
    let usage: Usage = [
        1e3 * cpu_time.as_secs_f64(),
        1e3 * wall_time.as_secs_f64(),
        used.rusage.maxrss as f64 / f64::from(1 << 20),
    ];
    Ok(fs::write(report, serde_json::to_vec(&usage)?)?)
}
