//! Keeps `forge script --resume` from sending transactions that another compiler has prepared.
//!
//! forge saves the transactions of a script, which it calls a sequence, in the `broadcast` folder.
//! It then saves their RPC addresses under the same name in its cache folder, and it resumes a
//! sequence only if it finds that companion file.
//!
//! Both compilers share `broadcast`, because tools read it by name, but each has its own cache
//! folder. So a sequence is ferrosol's if ferrosol's companion is no older than it. A companion
//! that is left from before the other compiler's sequence is removed.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use walkdir::WalkDir;

/// The folder in which forge keeps the sequences that it has not sent.
const DRY_RUN_FOLDER: &str = "dry-run";
/// Marks a sequence that can be resumed. For several chains, it is in the name of the folder.
const LATEST_MARK: &str = "-latest";

/// The sequences of a project.
pub(crate) struct Sequences {
    pub broadcast_folder: PathBuf,
    pub own_cache_folder: PathBuf,
    pub plain_cache_folder: PathBuf,
}

impl Sequences {
    /// Keeps this compiler from resuming the sequences of another. Returns whether there are any.
    pub(crate) fn disown_others(&self) -> Result<bool> {
        let (_, others) = self.own_and_others();
        self.remove_older_companions(&others, &self.own_cache_folder)?;
        Ok(!others.is_empty())
    }

    /// Keeps a plain forge from resuming this compiler's sequences.
    pub(crate) fn claim_own(&self) -> Result<()> {
        let (own, _) = self.own_and_others();
        self.remove_older_companions(&own, &self.plain_cache_folder)
    }

    /// The names of the sequences that can be resumed, relative to the `broadcast` folder.
    fn own_and_others(&self) -> (Vec<PathBuf>, Vec<PathBuf>) {
        let mut names = Vec::new();
        for entry in WalkDir::new(&self.broadcast_folder).into_iter().flatten() {
            if let Ok(name) = entry.path().strip_prefix(&self.broadcast_folder)
                && name.to_string_lossy().contains(LATEST_MARK)
                && entry.path().is_file()
            {
                names.push(name.to_owned());
            }
        }
        names.into_iter().partition(|name| {
            modified(&self.own_cache_folder.join(name))
                >= modified(&self.broadcast_folder.join(name))
        })
    }

    /// If forge cannot load a sequence, it sends the dry run in its place. So an earlier dry run
    /// loses its companion too.
    fn remove_older_companions(&self, names: &[PathBuf], cache_folder: &Path) -> Result<()> {
        for name in names {
            let written = modified(&self.broadcast_folder.join(name));
            for companion in [name, &dry_run_of(name)].map(|name| cache_folder.join(name)) {
                if companion.exists() && modified(&companion) < written {
                    fs::remove_file(&companion)
                        .with_context(|| format!("cannot remove `{}`", companion.display()))?;
                }
            }
        }
        Ok(())
    }
}

/// A name is `SCRIPT/CHAIN/run-latest.json`, or for several chains `multi/SCRIPT-latest/run.json`.
fn dry_run_of(name: &Path) -> PathBuf {
    let mut parts = Vec::from_iter(name);
    let position = if name.starts_with("multi") {
        1
    } else {
        parts.len() - 1
    };
    parts.insert(position, DRY_RUN_FOLDER.as_ref());
    PathBuf::from_iter(parts)
}

/// A file that is missing has no time, which sorts before every time.
fn modified(file: &Path) -> Option<SystemTime> {
    fs::metadata(file).ok()?.modified().ok()
}
