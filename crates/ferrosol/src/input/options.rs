//! How the compiler runs, as opposed to what it is asked for.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use ferrosol_target::Release;

#[derive(Clone, Debug)]
pub struct Options {
    /// The solc release whose pragmas are accepted and whose default EVM version applies.
    pub release: Release,
    /// The number of threads; by default one for each core.
    pub jobs: Option<NonZeroUsize>,
    /// A folder that keeps the code of contracts from one build to the next.
    pub cache: Option<PathBuf>,
    /// Checks the IR after every pass, and the stack code against the IR.
    pub verify: bool,
    /// Fills [`Output::timings`](crate::Output::timings).
    pub timings: bool,
    /// Leaves working memory unfreed, which saves time in a process that is about to exit.
    pub leak_memory: bool,
    /// For tests of spilling: how deep `DUP` and `SWAP` are taken to reach.
    pub stack_reach: Option<u8>,
    /// For tests of passes: on how many inputs the interpreter runs each function before and after each pass.
    pub trial_runs: u64,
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
            trial_runs: 0,
            progress: Arc::default(),
        }
    }
}

impl Options {
    /// Disposes of a large structure that is no longer needed.
    pub(crate) fn discard<T>(&self, value: T) {
        if self.leak_memory {
            std::mem::forget(value);
        }
    }
}

/// Counts pieces of bytecode, for another thread to read while a compilation runs.
#[derive(Debug, Default)]
pub struct Progress {
    done: AtomicUsize,
    total: AtomicUsize,
}

impl Progress {
    pub fn done(&self) -> usize {
        self.done.load(Ordering::Relaxed)
    }

    /// Zero until the sources have been checked.
    pub fn total(&self) -> usize {
        self.total.load(Ordering::Relaxed)
    }

    pub(crate) fn expect(&self, count: usize) {
        self.total.fetch_add(count, Ordering::Relaxed);
    }

    pub(crate) fn advance(&self) {
        self.done.fetch_add(1, Ordering::Relaxed);
    }
}
