//! The names by which tools know this compiler.
//!
//! Explorers identify a compiler as `RELEASE+commit.HASH` and accept nothing after the hash. That
//! string is in the metadata, whose hash is in the code, and one version of ferrosol must give the
//! same code however it was built. So the commit is recorded here, and not asked of Git.

use ferrosol_target::Release;

/// The name of this compiler.
pub(super) const COMPILER: &str = "ferrosol";

/// ferrosol's own version.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The commit by which explorers know [`VERSION`]. A commit cannot hold its own hash, so this is
/// an earlier one than the release. `docs/verification.md` has the steps.
pub const COMMIT: &str = "51ff4850";

/// The version in the metadata, by which explorers choose a compiler.
pub fn explorer_version(release: Release) -> String {
    format!("{release}+commit.{COMMIT}")
}

/// The version that `--version` prints. It has ferrosol's name and version where solc has its
/// platform, which tools ignore.
pub fn long_version(release: Release) -> String {
    format!("{}.{COMPILER}.{VERSION}", explorer_version(release))
}

/// The major, minor and patch numbers of [`VERSION`].
pub(super) fn version_bytes() -> Vec<u8> {
    let parts = VERSION.split(['.', '-']);
    parts.filter_map(|part| part.parse().ok()).take(3).collect()
}
