//! A cache store that is a folder with one file for each entry.
//!
//! Any number of builds may use the folder at once. An entry is written under a temporary name and
//! renamed when it is complete. It ends in a checksum of its key and its content, so an entry that
//! is truncated, altered or stored under the wrong name reads as missing.

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Write};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::SystemTime;

use xxhash_rust::xxh3::Xxh3;

use crate::services::{CacheKey, CacheStore};

/// Past this total size, the least recently used entries are removed.
const MAX_FOLDER_BYTES: u64 = 512 << 20;
/// The extension of entries. No file with another extension is ever removed.
const EXTENSION: &str = "ferrosol";
/// The size of the pieces in which the executable is read for hashing.
const READ_BUFFER_BYTES: usize = 128 << 10;

/// The [`CacheStore`] that [`compile`](crate::compile) uses: a folder that keeps up to 512 MiB.
pub struct CacheFolder {
    path: PathBuf,
}

/// A file of the folder. The order of the fields sorts the least recently used file first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct EntryFile {
    last_used: SystemTime,
    bytes: u64,
    path: PathBuf,
}

impl CacheStore for CacheFolder {
    /// Creates the folder. The build of the compiler is identified by a hash of its executable.
    fn open(&self) -> Option<u128> {
        static EXECUTABLE_HASH: OnceLock<Option<u128>> = OnceLock::new();
        fs::create_dir_all(&self.path).ok()?;
        *EXECUTABLE_HASH.get_or_init(|| hash_executable().ok())
    }

    fn read(&self, key: CacheKey) -> Option<Vec<u8>> {
        let mut file = File::open(self.entry_path(key)).ok()?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).ok()?;
        let (content, stored_checksum) = bytes.split_last_chunk()?;
        if checksum(key, content) != *stored_checksum {
            return None;
        }
        // Eviction goes by the time of modification, so a use has to count as one.
        _ = file.set_modified(SystemTime::now());
        bytes.truncate(content.len());
        Some(bytes)
    }

    fn write(&self, key: CacheKey, mut content: Vec<u8>) {
        content.extend(checksum(key, &content));
        _ = self.write_atomically(key, &content);
    }

    fn trim(&self) {
        self.trim_to(MAX_FOLDER_BYTES);
    }
}

impl CacheFolder {
    /// The folder is created when the store is opened.
    pub fn new(path: PathBuf) -> CacheFolder {
        CacheFolder { path }
    }

    fn entry_path(&self, key: CacheKey) -> PathBuf {
        let path = self.path.join(const_hex::encode(key));
        path.with_extension(EXTENSION)
    }

    fn write_atomically(&self, key: CacheKey, bytes: &[u8]) -> io::Result<()> {
        // With the extension of an entry, a file that a killed build leaves is evicted in its turn.
        let mut file = tempfile::Builder::new()
            .suffix(&format!(".{EXTENSION}"))
            .tempfile_in(&self.path)?;
        file.write_all(bytes)?;
        file.persist(self.entry_path(key))?;
        Ok(())
    }

    /// Keeps the most recently used entries that fit `max_bytes` together, and removes the rest.
    fn trim_to(&self, max_bytes: u64) {
        let Ok(listing) = fs::read_dir(&self.path) else {
            return;
        };
        let mut files: Vec<EntryFile> = listing
            .flatten()
            .filter_map(|file| EntryFile::at(file.path()))
            .collect();
        files.sort_unstable();

        let mut total_bytes = 0;
        for file in files.into_iter().rev() {
            total_bytes += file.bytes;
            if total_bytes > max_bytes {
                _ = fs::remove_file(file.path);
            }
        }
    }
}

impl EntryFile {
    /// Returns `None` if the file is no entry, or if another build has just removed it.
    fn at(path: PathBuf) -> Option<EntryFile> {
        if path.extension()? != EXTENSION {
            return None;
        }
        let metadata = fs::metadata(&path).ok()?;
        Some(EntryFile {
            last_used: metadata.modified().ok()?,
            bytes: metadata.len(),
            path,
        })
    }
}

fn checksum(key: CacheKey, content: &[u8]) -> [u8; 16] {
    let mut hasher = Xxh3::new();
    hasher.update(&key);
    hasher.update(content);
    hasher.digest128().to_le_bytes()
}

fn hash_executable() -> io::Result<u128> {
    let file = File::open(std::env::current_exe()?)?;
    let mut reader = BufReader::with_capacity(READ_BUFFER_BYTES, file);
    let mut hasher = Xxh3::new();
    io::copy(&mut reader, &mut hasher)?;
    Ok(hasher.digest128())
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn trimming_removes_the_least_recently_used_entries_and_no_other_file() {
        let folder = tempfile::tempdir().unwrap();
        let store = CacheFolder::new(folder.path().to_owned());
        fs::write(folder.path().join("notes.txt"), [0; 1000]).unwrap();
        for age in 1..=3 {
            // With its checksum, each entry has 100 bytes.
            store.write([age; 32], vec![age; 84]);
            let file = File::open(store.entry_path([age; 32])).unwrap();
            let written = SystemTime::now() - Duration::from_secs(age.into());
            file.set_modified(written).unwrap();
        }

        store.read([3; 32]).unwrap();
        store.trim_to(200);

        let is_kept = [1, 2, 3].map(|age| store.read([age; 32]).is_some());
        assert_eq!(is_kept, [true, false, true]);
        assert!(folder.path().join("notes.txt").exists());
    }
}
