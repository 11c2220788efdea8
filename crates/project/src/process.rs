//! Runs a build tool.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// Returns what a command prints. If it fails, the error has the tool's own message.
pub(crate) fn output(command: &mut Command, tool: &str) -> Result<String> {
    let finished = command.stdin(Stdio::null()).output();
    let finished = finished.with_context(|| format!("cannot start {tool}"))?;
    let complaint = String::from_utf8_lossy(&finished.stderr);
    ensure!(
        finished.status.success(),
        "{tool} cannot build this project:\n{}",
        complaint.trim()
    );
    Ok(String::from_utf8_lossy(&finished.stdout).into_owned())
}
