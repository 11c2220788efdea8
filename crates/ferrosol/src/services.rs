//! What the compiler needs from its surroundings, apart from source files.

use ferrosol_wasm::{NoToolchain, Toolchain};

/// The cache and the tools that a compilation may use. The default has neither.
#[derive(Clone, Copy)]
pub struct Services<'s> {
    /// Keeps the code of contracts from one build to the next.
    pub cache: Option<&'s dyn CacheStore>,
    /// Builds modules for the Wasm targets.
    pub toolchain: &'s dyn Toolchain,
}

impl Default for Services<'_> {
    fn default() -> Self {
        Services {
            cache: None,
            toolchain: &NoToolchain,
        }
    }
}

/// The name of a cache entry: a hash of all that the entry's content depends on.
pub type CacheKey = [u8; 32];

/// A table of byte strings that outlives a compilation. Several threads use it at once.
///
/// No method reports an error, because a build without its cache is only slower.
pub trait CacheStore: Sync {
    /// Gets the store ready for a compilation that can use a cache. Returns `None` if that fails.
    ///
    /// The result identifies the build of the compiler, and goes into every key. It must differ
    /// between any two builds that share the store, since they may generate different code.
    fn open(&self) -> Option<u128>;

    /// Returns exactly the bytes that were written under `key`, or `None`. The compiler trusts
    /// them, so a store whose entries can be damaged has to detect that.
    fn read(&self, key: CacheKey) -> Option<Vec<u8>>;

    /// Stores an entry. The store may drop it at any time.
    fn write(&self, key: CacheKey, content: Vec<u8>);

    /// Is called once after a compilation has written entries, so that the store can evict others.
    fn trim(&self) {}
}
