//! The compiler's only way to a file that the input does not hold.

use std::collections::BTreeMap;

/// Supplies imported files, and sources that are given by URL.
pub trait Loader: Sync {
    /// The text of the source unit or URL `name`, or a sentence that says why there is none.
    fn load(&self, name: &str) -> Result<String, String>;
}

/// Supplies nothing: every source has to be in the input.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoFiles;

impl Loader for NoFiles {
    fn load(&self, _: &str) -> Result<String, String> {
        Err("Add it to `sources`: this compilation reads no files.".to_owned())
    }
}

/// Texts by source unit name.
impl Loader for BTreeMap<String, String> {
    fn load(&self, name: &str) -> Result<String, String> {
        self.get(name)
            .cloned()
            .ok_or_else(|| "There is no such file.".to_owned())
    }
}
