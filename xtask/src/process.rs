//! Runs other programs, and prepares the files that they read.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// How many lines of a failed command's output are shown.
const SHOWN_LINES: usize = 40;

/// Runs a command with its output on the terminal. It must succeed.
pub(crate) fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| cannot_start(command))?;
    ensure!(status.success(), "{command:?} failed: {status}");
    Ok(())
}

/// Runs a command and returns its standard output. It must succeed.
pub(crate) fn output(command: &mut Command) -> Result<String> {
    let finished = command.output().with_context(|| cannot_start(command))?;
    let printed = String::from_utf8_lossy(&finished.stdout).into_owned();
    ensure!(
        finished.status.success(),
        "{command:?} failed:\n{}\n{}",
        last_lines(&printed, SHOWN_LINES),
        last_lines(&String::from_utf8_lossy(&finished.stderr), SHOWN_LINES)
    );
    Ok(printed)
}

fn cannot_start(command: &Command) -> String {
    format!("cannot start {}", command.get_program().display())
}

pub(crate) fn last_lines(text: &str, count: usize) -> String {
    let lines: Vec<&str> = text.lines().collect();
    lines[lines.len().saturating_sub(count)..].join("\n")
}

pub(crate) fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Writes a file, and makes the folders above it.
pub(crate) fn write(path: &Path, text: &str) -> Result<()> {
    fs::create_dir_all(path.parent().context("a file is in a folder")?)?;
    fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}

/// Copies a folder. The links within it stay links.
pub(crate) fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    run(Command::new("cp").arg("-R").arg("-H").arg(from).arg(to))
}
