//! The [`Services`] of an ordinary operating system: a cache on disk, and LLVM as child processes.
//!
//! This module is the edge of the compiler. No other module of this crate, and no crate that it
//! depends on, uses files, environment variables or processes. It is built only with the feature
//! `native`, and only [`compile`](crate::compile) refers to it.

mod cache_folder;
mod llvm;

pub use self::cache_folder::CacheFolder;
use self::llvm::InstalledLlvm;
pub use self::llvm::Llvm;
use crate::input::Options;
use crate::services::{CacheStore, Services};

/// Owns the services of one compilation. Neither does any work until the compiler first uses it.
pub(crate) struct NativeServices {
    cache: Option<CacheFolder>,
    llvm: InstalledLlvm,
}

impl NativeServices {
    pub(crate) fn new(options: &Options) -> NativeServices {
        NativeServices {
            cache: options.cache.clone().map(CacheFolder::new),
            llvm: InstalledLlvm::default(),
        }
    }

    pub(crate) fn services(&self) -> Services<'_> {
        Services {
            cache: self.cache.as_ref().map(|cache| cache as &dyn CacheStore),
            toolchain: &self.llvm,
        }
    }
}
