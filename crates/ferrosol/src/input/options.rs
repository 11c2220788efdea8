//! How the compiler runs, as opposed to what it is asked for.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use ferrosol_target::Release;

/// The choices that Standard JSON has no key for.
#[derive(Clone, Debug)]
pub struct Options {
    /// The solc release whose pragmas are accepted and whose default EVM version applies.
    pub release: Release,
    /// The number of threads. By default there is one for each core.
    pub jobs: Option<NonZeroUsize>,
    /// A folder that keeps the code of contracts from one build to the next. It is used by
    /// [`compile`](crate::compile), and only with the feature `native`.
    pub cache: Option<PathBuf>,
    /// Whether to check the IR after every pass, and the stack code against the IR.
    pub verify: bool,
    /// Whether to fill [`Output::timings`](crate::Output::timings).
    pub timings: bool,
    /// Whether to leave working memory unfreed, which saves time in a process that is about to
    /// exit.
    pub leak_memory: bool,
    /// For tests of spilling: the greatest depth that `DUP` and `SWAP` may use.
    pub stack_reach: Option<u8>,
    /// For differential tests of the exposure analysis: whether to skip it, and to assume that all
    /// inline assembly can observe the layout of memory.
    pub assume_exposed: bool,
    /// For differential tests of the passes: on how many inputs the interpreter runs each function
    /// before and after each pass.
    pub trial_runs: u64,
    /// The counters that the compiler advances. Keep a clone of this to watch them.
    pub progress: Arc<Progress>,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            release: Release::LATEST,
            jobs: None,
            cache: None,
            verify: false,
            timings: false,
            leak_memory: false,
            stack_reach: None,
            assume_exposed: false,
            trial_runs: 0,
            progress: Arc::default(),
        }
    }
}

impl Options {
    /// Drops a large structure, or leaks it if [`Options::leak_memory`] is set.
    pub(crate) fn discard<T>(&self, value: T) {
        if self.leak_memory {
            std::mem::forget(value);
        }
    }
}

/// Counts objects, which are the creation code and the runtime code of each contract. Another
/// thread can read the counts while a compilation runs.
#[derive(Debug, Default)]
pub struct Progress {
    done: AtomicUsize,
    total: AtomicUsize,
}

impl Progress {
    /// The number of objects that have been compiled so far.
    pub fn done(&self) -> usize {
        self.done.load(Ordering::Relaxed)
    }

    /// The number of objects to compile. It is zero until the sources have been checked and
    /// lowered.
    pub fn total(&self) -> usize {
        self.total.load(Ordering::Relaxed)
    }

    pub(crate) fn add_to_total(&self, count: usize) {
        self.total.fetch_add(count, Ordering::Relaxed);
    }

    pub(crate) fn advance(&self) {
        self.done.fetch_add(1, Ordering::Relaxed);
    }
}
