//! Verifies contracts on a local anvil, also through lib-sourcify.

use std::path::Path;

use anyhow::{Result, bail};

pub(super) fn check(_: &Path) -> Result<()> {
    bail!("this check is not built yet")
}
