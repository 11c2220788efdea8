//! Finds the sources that a metadata file lists.
//!
//! A source unit name need not be a path: Hardhat 3 puts `project/` before it, and a package's
//! files are named without `node_modules`. But the metadata has each source's hash, so any file
//! with that hash is the right one. The name only says where to look.

use std::cell::OnceCell;
use std::ffi::OsString;
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, bail};
use ferrosol_target::keccak256;
use rustc_hash::FxHashMap;
use walkdir::WalkDir;

use crate::rebuild::standard_module;

/// Looks for sources in some folders.
pub struct SourceSearch {
    roots: Vec<PathBuf>,
    /// All files below the roots, by their last name. They are listed only if a source is not where
    /// its name says.
    files_by_name: OnceCell<FxHashMap<OsString, Vec<PathBuf>>>,
}

impl SourceSearch {
    /// Searches these folders, and those within them.
    pub fn new(roots: Vec<PathBuf>) -> SourceSearch {
        SourceSearch {
            roots,
            files_by_name: OnceCell::new(),
        }
    }

    /// The text that has the given hash. `content` is the text that the metadata itself holds.
    pub(crate) fn find(&self, name: &str, hash: &str, content: Option<&str>) -> Result<String> {
        let shown_name = name.escape_debug();
        if let Some(text) = content {
            let Some(text) = with_hash(text, hash) else {
                bail!("the content of `{shown_name}` in the metadata does not have its hash");
            };
            return Ok(text);
        }
        if let Some(text) = standard_module(name).and_then(|text| with_hash(text, hash)) {
            return Ok(text);
        }

        let mut changed = None;
        let elsewhere = std::iter::once_with(|| self.files_named_like(name)).flatten();
        for path in self.files_at(name).chain(elsewhere) {
            let bytes = fs::read(&path).unwrap_or_default();
            let text = ferrosol::decode_source(bytes).unwrap_or_default();
            if let Some(text) = with_hash(&text, hash) {
                return Ok(text);
            }
            changed.get_or_insert(path);
        }
        match changed {
            Some(path) => bail!(
                "`{}` is not the source `{shown_name}` that the metadata lists: its hash differs",
                path.display()
            ),
            None => bail!(
                "cannot find the source `{shown_name}`; name a folder that has it with \
                 `--base-path` or `--include-path`"
            ),
        }
    }

    /// The files that have `name` as their path from a root. The metadata is not trusted, so a name
    /// that could lead out of the roots has none.
    fn files_at(&self, name: &str) -> impl Iterator<Item = PathBuf> {
        let mut parts = Path::new(name).components();
        let stays_inside = parts.all(|part| matches!(part, Component::Normal(_)));
        let paths = self.roots.iter().map(move |root| root.join(name));
        paths.filter(move |path| stays_inside && path.is_file())
    }

    /// The files below the roots whose last name is that of `name`.
    fn files_named_like(&self, name: &str) -> Vec<PathBuf> {
        let files = self.files_by_name.get_or_init(|| {
            let mut files: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for entry in self.roots.iter().flat_map(WalkDir::new).flatten() {
                if entry.file_type().is_file() {
                    let last_name = entry.file_name().to_owned();
                    files.entry(last_name).or_default().push(entry.into_path());
                }
            }
            files
        });
        let found = Path::new(name).file_name().and_then(|last| files.get(last));
        found.cloned().unwrap_or_default()
    }
}

/// Returns the text if it has the hash, as it is or with the line ends that Git may have changed.
fn with_hash(text: &str, hash: &str) -> Option<String> {
    let with_lf = text.replace("\r\n", "\n");
    let with_crlf = with_lf.replace('\n', "\r\n");
    let mut variants = [text.to_owned(), with_lf, with_crlf].into_iter();
    variants.find(|text| const_hex::encode_prefixed(keccak256(text)) == hash)
}
