//! A folder of entries that any number of builds may use at once.
//!
//! An entry gets its name only when it is whole, and ends in a checksum of its key and its content, so one that is
//! cut short, altered or misplaced reads as missing. Nothing here fails: a build without its cache is only slower.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::SystemTime;

use sha2::{Digest, Sha256};
use xxhash_rust::xxh3::Xxh3;

/// Past this size, the entries that were used longest ago are removed.
pub(super) const MAX_BYTES: u64 = 512 << 20;
/// Only what has this ending is ever removed.
const EXTENSION: &str = "ferrosol";

pub(super) type Key = [u8; 32];

pub(super) struct Store {
    folder: PathBuf,
    /// A hash of the running program.
    build: u128,
}

impl Store {
    pub(super) fn open(folder: &Path) -> Option<Store> {
        static BUILD: OnceLock<Option<u128>> = OnceLock::new();
        fs::create_dir_all(folder).ok()?;
        Some(Store {
            folder: folder.to_owned(),
            build: (*BUILD.get_or_init(|| own_hash().ok()))?,
        })
    }

    pub(super) fn key(&self, parts: &[&[u8]]) -> Key {
        let hasher = Sha256::new_with_prefix(self.build.to_le_bytes());
        parts
            .iter()
            .fold(hasher, |hasher, part| {
                hasher
                    .chain_update(part.len().to_le_bytes())
                    .chain_update(part)
            })
            .finalize()
            .into()
    }

    fn path(&self, key: Key) -> PathBuf {
        self.folder
            .join(const_hex::encode(key))
            .with_extension(EXTENSION)
    }

    pub(super) fn read(&self, key: Key) -> Option<Vec<u8>> {
        let mut file = File::open(self.path(key)).ok()?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).ok()?;
        let (content, stated) = bytes.split_last_chunk()?;
        (checksum(key, content) == *stated).then_some(())?;
        _ = file.set_modified(SystemTime::now());
        bytes.truncate(content.len());
        Some(bytes)
    }

    pub(super) fn write(&self, key: Key, mut content: Vec<u8>) {
        content.extend(checksum(key, &content));
        let write = || -> io::Result<File> {
            let mut file = tempfile::Builder::new()
                .suffix(&format!(".{EXTENSION}"))
                .tempfile_in(&self.folder)?;
            file.write_all(&content)?;
            Ok(file.persist(self.path(key))?)
        };
        _ = write();
    }

    /// Also removes, in their turn, the unnamed entries of builds that were killed.
    pub(super) fn trim(&self, most_bytes: u64) {
        let paths = fs::read_dir(&self.folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        let described = |path: PathBuf| {
            fs::metadata(&path)
                .and_then(|it| Ok((it.modified()?, it.len(), path)))
                .ok()
        };
        let mut entries: Vec<_> = paths
            .filter(|path| path.extension().is_some_and(|it| it == EXTENSION))
            .filter_map(described)
            .collect();
        entries.sort_unstable();
        let mut total = 0;
        for (_, bytes, path) in entries.into_iter().rev() {
            total += bytes;
            if total > most_bytes {
                _ = fs::remove_file(path);
            }
        }
    }
}

fn checksum(key: Key, content: &[u8]) -> [u8; 16] {
    let mut hasher = Xxh3::new();
    hasher.update(&key);
    hasher.update(content);
    hasher.digest128().to_le_bytes()
}

fn own_hash() -> io::Result<u128> {
    let mut hasher = Xxh3::new();
    io::copy(
        &mut io::BufReader::with_capacity(1 << 17, File::open(std::env::current_exe()?)?),
        &mut hasher,
    )?;
    Ok(hasher.digest128())
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn trimming_removes_the_entries_used_longest_ago_and_no_other_file() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path()).unwrap();
        fs::write(folder.path().join("notes.txt"), [0; 1000]).unwrap();
        for age in 1..=3 {
            store.write([age; 32], vec![age; 84]);
            File::open(store.path([age; 32]))
                .unwrap()
                .set_modified(SystemTime::now() - Duration::from_secs(age.into()))
                .unwrap();
        }
        store.read([3; 32]).unwrap();
        store.trim(200);
        assert_eq!(
            [1, 2, 3].map(|age| store.read([age; 32]).is_some()),
            [true, false, true]
        );
        assert!(folder.path().join("notes.txt").exists());
    }
}
