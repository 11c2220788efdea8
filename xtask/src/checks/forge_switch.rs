//! Runs `ferrosol forge` on several releases, in turn with solc.

use std::path::Path;

use anyhow::{Result, bail};

pub(super) fn check(_: &Path) -> Result<()> {
    bail!("this check is not built yet")
}
