//! The compiler's only way to a file that the input does not hold.

use std::collections::BTreeMap;

/// Supplies imported files, and sources that are given by URL.
pub trait Loader: Sync {
    /// Returns the text of the source unit or URL `name`, or a sentence for the user that says why
    /// there is none.
    fn load(&self, name: &str) -> Result<String, String>;
}

/// A loader that has no files, so every source has to be in the input.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoFiles;

impl Loader for NoFiles {
    fn load(&self, _: &str) -> Result<String, String> {
        Err("Add it to `sources`: this compilation reads no files.".to_owned())
    }
}

/// A map from source unit names to texts is a loader.
impl Loader for BTreeMap<String, String> {
    fn load(&self, name: &str) -> Result<String, String> {
        self.get(name)
            .cloned()
            .ok_or_else(|| "There is no such file.".to_owned())
    }
}
