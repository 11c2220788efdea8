//! Replays real projects' forge tests on both compilers' builds.

use std::path::Path;

use anyhow::{Result, bail};

pub(super) fn check(_: &Path) -> Result<()> {
    bail!("this check is not built yet")
}
