//! Uses the playground in Chromium.

use std::path::Path;

use anyhow::Result;

use crate::web;

/// Playwright is a library for JavaScript, so this check is a script.
pub(super) fn check(_: &Path) -> Result<()> {
    web::ensure_built()?;
    super::run_script("node", "tools/playground.js")
}
