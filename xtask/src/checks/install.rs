//! Installs each built package in a clean folder, and runs it.

use std::path::Path;

use anyhow::{Result, bail};

pub(super) fn check(_: &Path) -> Result<()> {
    bail!("this check is not built yet")
}
