//! Compares the build for JavaScript with the native one.

use std::path::Path;

use anyhow::{Result, bail};

pub(super) fn check(_: &Path) -> Result<()> {
    bail!("this check is not built yet")
}
