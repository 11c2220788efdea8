//! What the process learns from its environment variables and from its own file name.

use std::path::Path;

use anyhow::{Context, Result};
use ferrosol::Release;

/// Reads an environment variable. An empty one counts as unset.
pub(crate) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// The solc release to stand in for. It comes from the program's name, or else from
/// `FERROSOL_SOLC_VERSION`, and is otherwise the latest.
pub(crate) fn release() -> Result<Release> {
    let program = std::env::args_os().next().unwrap_or_default();
    if let Some(release) = release_in_name(Path::new(&program)) {
        return Ok(release);
    }
    let Some(text) = variable("FERROSOL_SOLC_VERSION") else {
        return Ok(Release::LATEST);
    };
    Release::parse(&text).with_context(|| {
        let latest = Release::LATEST;
        format!("FERROSOL_SOLC_VERSION is `{text}`; ferrosol stands in for 0.8.0 to {latest}")
    })
}

/// Version managers select a release only by the name that they give the binary, as in
/// `solc-0.8.26`.
fn release_in_name(program: &Path) -> Option<Release> {
    let name = program.file_name()?.to_string_lossy();
    let (_, suffix) = name.trim_end_matches(".exe").rsplit_once('-')?;
    Release::parse(suffix.trim_start_matches('v'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_end_of_the_file_name_selects_a_release() {
        let release = |path: &str| release_in_name(Path::new(path));
        assert_eq!(release("bin/solc-0.8.26"), Some(Release(26)));
        assert_eq!(release("solc-windows-v0.8.7.exe"), Some(Release(7)));
        assert_eq!(release("solc-0.8.26/ferrosol"), None);
    }
}
