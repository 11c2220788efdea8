//! Verifies contracts on a local anvil, also through lib-sourcify.
//!
//! That is a library for JavaScript, so the steps are in `tools/verification/check.js`.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::{process, test_bed, workspace};

pub(super) fn check(folder: &Path) -> Result<()> {
    let project = folder.join("project");
    process::copy_folder(&workspace::path("tools/verification/project"), &project)?;
    process::run(
        Command::new("node")
            .arg(workspace::path("tools/verification/check.js"))
            .current_dir(project)
            .env("PATH", test_bed::search_path()?)
            .env("FERROSOL", workspace::ferrosol())
            .env("FERROSOL_CACHE", folder.join("cache")),
    )
}
