//! What the process learns from its environment variables and from its own file name.

use std::path::Path;

use anyhow::{Context, Result};
use ferrosol::Release;

/// Reads an environment variable. An empty one counts as unset.
pub(crate) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// The solc release to stand in for. It comes from the program's path, or else from
/// `FERROSOL_SOLC_VERSION`, and is otherwise the latest.
pub(crate) fn release() -> Result<Release> {
    let program = std::env::args_os().next().unwrap_or_default();
    if let Some(release) = release_in_path(Path::new(&program)) {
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

/// Version managers and explorers select a release only by the name that they give the binary.
/// Blockscout calls every binary `solc`, or `solc.tmp` while it tests it, and names the folder.
fn release_in_path(program: &Path) -> Option<Release> {
    if program.file_stem()? == "solc" {
        release_in_name(program.parent()?)
    } else {
        release_in_name(program)
    }
}

/// Reads the release that ends a name such as `solc-0.8.26` or `v0.8.26+commit.8a97fa7a`.
fn release_in_name(path: &Path) -> Option<Release> {
    let name = path.file_name()?.to_str()?.trim_end_matches(".exe");
    let without_commit = name.split("+commit.").next()?;
    let last_part = without_commit.rsplit('-').next()?;
    Release::parse(last_part.trim_start_matches('v'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_of_the_file_or_of_its_folder_selects_a_release() {
        for (path, minor) in [
            ("bin/solc-0.8.26", Some(26)),
            ("solc-windows-v0.8.7.exe", Some(7)),
            ("solc-linux-amd64-v0.8.26+commit.8a97fa7a", Some(26)),
            ("solc-windows-amd64-v0.8.9+commit.e5eed63a.exe", Some(9)),
            ("compilers/v0.8.26+commit.8a97fa7a/solc", Some(26)),
            ("compilers/v0.8.26+commit.8a97fa7a/solc.tmp", Some(26)),
            ("solc-v0.8.26/solc.exe", Some(26)),
            ("0.8.26/solc-0.8.15", Some(15)),
            ("solc-0.8.26/ferrosol", None),
            ("ferrosol-0.3.0", None),
            ("bin/solc", None),
            ("solc", None),
        ] {
            assert_eq!(
                release_in_path(Path::new(path)),
                minor.map(Release),
                "{path}"
            );
        }
    }
}
