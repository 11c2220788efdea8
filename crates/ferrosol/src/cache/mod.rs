//! Reuses the EVM code of objects from earlier builds.
//!
//! Every build parses, checks and lowers its sources. A hit saves the optimizer and the back end.
//!
//! The cache is content-addressed, so an entry never has to be invalidated. An object's key is a
//! hash of the lowered IR that it reaches, without the offsets of spans and without ids ([`key`]).
//! A comment, a new file, or a change to a function that the object never calls leaves it the same.
//!
//! An entry holds the object's instructions before they are linked. They depend neither on the
//! metadata nor on the code of embedded objects, so a change to a contract does not reach the
//! contracts that create it.
//!
//! The back end may compile an object several times in its search for settings, and the course of
//! that search does depend on the sizes of embedded objects. So every build runs the search, and an
//! entry has the result of each *attempt* that the last search made. An attempt that is missing is
//! compiled like any other.
//!
//! # Relocation
//!
//! The key comes with the table of the object's [externals](ferrosol_ir::External) in the order of
//! their first use. Objects with the same key have tables that correspond position by position, and
//! stored code names its externals by those positions.
//!
//! ```text
//! first build                    entry         later build
//! bytes 40..63 of file 7    ->   #12      ->   bytes 95..118 of file 8
//! symbol 3                  ->   #13      ->   symbol 5
//! ```

mod digest;
mod key;
mod preparation;
mod spans;

use std::sync::{Mutex, MutexGuard, PoisonError};

use ferrosol_evm::ObjectAssembly;
use ferrosol_ir::{ObjectId, Program};
use ferrosol_opt::{OptimizerSettings, PreparedSummaries};
use indexmap::IndexMap;
use oxc_index::IndexVec;
use rayon::prelude::*;

use self::key::{ObjectKey, ProgramContent};
use self::preparation::LazyPreparation;
use crate::input::{Artifact, Language, Machine};
use crate::services::{CacheKey, CacheStore};
use crate::session::Session;

/// The cache as the compilation of one program sees it.
pub(crate) struct BuildCache<'c> {
    session: &'c Session<'c>,
    store: &'c dyn CacheStore,
    program: &'c Program,
    entries: IndexVec<ObjectId, Entry>,
    preparation: LazyPreparation<'c>,
}

/// What is known of one object.
struct Entry {
    key: ObjectKey,
    attempts: Mutex<IndexMap<CacheKey, StoredAttempt>>,
}

struct StoredAttempt {
    /// The stored form of an [`ObjectAssembly`].
    code: Vec<u8>,
    state: AttemptState,
}

#[derive(Clone, Copy, PartialEq)]
enum AttemptState {
    /// It comes from the store, and this build has not asked for it.
    Unused,
    /// It comes from the store, and this build has asked for it.
    Reused,
    /// This build has compiled it.
    New,
}

/// The form of an entry in the store: the key and the code of each attempt.
type StoredEntry<'e> = Vec<(CacheKey, &'e [u8])>;

impl<'c> BuildCache<'c> {
    /// Reads the entries of the objects of a lowered `program`, and prepares the functions of those
    /// that have none. Returns `None` if there is no store, or if the request needs more than an
    /// entry holds.
    pub(crate) fn open(
        session: &'c Session<'c>,
        program: &'c Program,
        settings: &'c OptimizerSettings,
    ) -> Option<Self> {
        let store = session.services.cache?;
        if program.objects.is_empty() || !can_use_cache(session) {
            return None;
        }

        // The keys need a hash of the compiler and one of each function, which are made side by
        // side.
        let monitor = &session.monitor;
        let open_store = || monitor.run("cache", "the folder", || store.open());
        let hash_functions = || ProgramContent::new(program, monitor);
        let (compiler_id, content) =
            monitor.run_parallel(|| rayon::join(open_store, hash_functions));
        let compiler_id = compiler_id?;

        let read_entry = |index: usize| {
            let id = ObjectId::new(index);
            monitor.run("cache", &program.objects[id].name, || {
                Entry::read(store, content.object_key(id, compiler_id, settings))
            })
        };
        let indices = (0..program.objects.len()).into_par_iter().with_max_len(1);
        let entries: Vec<Entry> = monitor.run_parallel(|| indices.map(read_entry).collect());
        let entries = IndexVec::<ObjectId, Entry>::from_vec(entries);
        session.options().discard(content);

        let is_missing = |&id: &ObjectId| entries[id].attempts().is_empty();
        let missing: Vec<ObjectId> = entries.indices().filter(is_missing).collect();
        Some(BuildCache {
            session,
            store,
            program,
            entries,
            preparation: LazyPreparation::new(program, &missing, settings, monitor),
        })
    }

    /// The result of an earlier attempt at an object with these settings.
    pub(crate) fn find(
        &self,
        id: ObjectId,
        settings: &OptimizerSettings,
        options: &ferrosol_evm::Options,
    ) -> Option<ObjectAssembly> {
        let entry = &self.entries[id];
        self.run_step(id, || {
            let key = entry.key.attempt_key(settings, options);
            let mut attempts = entry.attempts();
            let attempt = attempts.get_mut(&key)?;
            if attempt.state == AttemptState::Unused {
                attempt.state = AttemptState::Reused;
            }
            ObjectAssembly::from_stored(&attempt.code, &entry.key.externals)
        })
    }

    /// A program in which the functions of this object are prepared, with their summaries.
    pub(crate) fn prepared_part_with(&self, id: ObjectId) -> (&Program, &PreparedSummaries) {
        let part = self.preparation.part_with(id);
        (&part.program, &part.shared)
    }

    /// Keeps the result of an attempt for [`BuildCache::save`].
    pub(crate) fn add(
        &self,
        id: ObjectId,
        settings: &OptimizerSettings,
        options: &ferrosol_evm::Options,
        assembly: &ObjectAssembly,
    ) {
        let entry = &self.entries[id];
        self.run_step(id, || {
            if let Some(code) = assembly.to_stored(&entry.key.externals) {
                let key = entry.key.attempt_key(settings, options);
                let state = AttemptState::New;
                entry.attempts().insert(key, StoredAttempt { code, state });
            }
        });
    }

    /// Writes the entries that have new attempts.
    pub(crate) fn save(self) {
        let has_changed = |&id: &ObjectId| self.entries[id].has_new_attempts();
        let changed: Vec<ObjectId> = self.entries.indices().filter(has_changed).collect();

        let monitor = &self.session.monitor;
        let write = |&id: &ObjectId| self.run_step(id, || self.entries[id].write(self.store));
        monitor.run_parallel(|| changed.par_iter().with_max_len(1).for_each(write));
        if !changed.is_empty() {
            monitor.run("cache", "the folder", || self.store.trim());
        }
        self.session.options().discard(self);
    }

    fn run_step<T>(&self, id: ObjectId, work: impl FnOnce() -> T) -> T {
        let name = &self.program.objects[id].name;
        self.session.monitor.run("cache", name, work)
    }
}

impl Entry {
    /// The entry has no attempts if the store has nothing under the key.
    fn read(store: &dyn CacheStore, key: ObjectKey) -> Entry {
        let bytes = store.read(key.digest).unwrap_or_default();
        let stored: StoredEntry = postcard::from_bytes(&bytes).unwrap_or_default();
        let mut attempts = IndexMap::new();
        for (attempt_key, code) in stored {
            let attempt = StoredAttempt {
                code: code.to_vec(),
                state: AttemptState::Unused,
            };
            attempts.insert(attempt_key, attempt);
        }
        Entry {
            key,
            attempts: Mutex::new(attempts),
        }
    }

    /// Leaves out the attempts that this build has not asked for, so that an entry cannot grow
    /// without bound.
    fn write(&self, store: &dyn CacheStore) {
        let attempts = self.attempts();
        let mut stored = StoredEntry::new();
        for (&key, attempt) in attempts.iter() {
            if attempt.state != AttemptState::Unused {
                stored.push((key, &attempt.code));
            }
        }
        let bytes = postcard::to_stdvec(&stored).expect("writing to memory cannot fail");
        store.write(self.key.digest, bytes);
    }

    fn has_new_attempts(&self) -> bool {
        let is_new = |attempt: &StoredAttempt| attempt.state == AttemptState::New;
        self.attempts().values().any(is_new)
    }

    fn attempts(&self) -> MutexGuard<'_, IndexMap<CacheKey, StoredAttempt>> {
        self.attempts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Whether EVM instructions, which are all that an entry holds, satisfy the request.
fn can_use_cache(session: &Session) -> bool {
    let mut selected = session.selected_anywhere.iter();
    session.input.language == Language::Solidity
        && !session.options().verify
        && session.settings().target == Machine::Evm
        && !selected.any(Artifact::needs_intermediate_results)
}
