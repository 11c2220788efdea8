//! The files of a package, and the archives that are made of them.
//!
//! An archive depends only on the files' names, their contents, and whether they are programs.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::write::GzEncoder;
use zip::write::SimpleFileOptions;

use crate::{process, workspace};

/// The time of every file in a tar archive: the start of 1980, which is that in a zip archive.
const MODIFICATION_TIME: u64 = 315_532_800;

/// Files by their paths, which have `/` between their parts.
#[derive(Clone, Default)]
pub(super) struct FileTree {
    files: BTreeMap<String, PackedFile>,
}

#[derive(Clone)]
struct PackedFile {
    bytes: Vec<u8>,
    mode: u32,
}

impl FileTree {
    /// Reads all that is in a folder, except what npm has installed there.
    pub(super) fn read(folder: &Path) -> Result<FileTree> {
        let mut tree = FileTree::default();
        let entries = fs::read_dir(folder);
        for entry in entries.with_context(|| format!("cannot read {}", folder.display()))? {
            let entry = entry?;
            let name = entry.file_name().display().to_string();
            if entry.path().is_file() {
                tree.add(&name, fs::read(entry.path())?);
            } else if name != "node_modules" {
                tree.add_tree(&name, FileTree::read(&entry.path())?);
            }
        }
        Ok(tree)
    }

    pub(super) fn add(&mut self, name: &str, bytes: impl Into<Vec<u8>>) {
        self.insert(name, bytes.into(), 0o644);
    }

    pub(super) fn add_program(&mut self, name: &str, bytes: impl Into<Vec<u8>>) {
        self.insert(name, bytes.into(), 0o755);
    }

    fn insert(&mut self, name: &str, bytes: Vec<u8>, mode: u32) {
        self.files.insert(name.into(), PackedFile { bytes, mode });
    }

    pub(super) fn add_from_checkout(&mut self, name: &str) -> Result<()> {
        self.add(name, process::read(&workspace::path(name))?);
        Ok(())
    }

    /// Adds the files of `other` in `folder`, or at the top if that is empty.
    pub(super) fn add_tree(&mut self, folder: &str, other: FileTree) {
        for (name, file) in other.files {
            let path = format!("{folder}/{name}");
            self.files.insert(path.trim_start_matches('/').into(), file);
        }
    }

    /// The same files in a folder.
    pub(super) fn within(self, folder: &str) -> FileTree {
        let mut tree = FileTree::default();
        tree.add_tree(folder, self);
        tree
    }

    /// The name and the content of each file, in the order of their names.
    pub(super) fn contents(&self) -> impl Iterator<Item = (&str, &[u8])> {
        let files = self.files.iter();
        files.map(|(name, file)| (name.as_str(), file.bytes.as_slice()))
    }

    /// Writes an archive, and returns its path.
    pub(super) fn write_tar_gz(&self, path: PathBuf) -> Result<PathBuf> {
        self.write_tar_gz_with_links(path, "", &[])
    }

    /// Writes an archive in which the file `target` has further names, and returns its path.
    pub(super) fn write_tar_gz_with_links(
        &self,
        path: PathBuf,
        target: &str,
        links: &[String],
    ) -> Result<PathBuf> {
        let compressor = GzEncoder::new(File::create(&path)?, Compression::default());
        let mut archive = tar::Builder::new(compressor);
        for (name, file) in &self.files {
            let mut header = tar_header(tar::EntryType::Regular, file.mode, file.bytes.len());
            archive.append_data(&mut header, name, &file.bytes[..])?;
        }
        for link in links {
            let mut header = tar_header(tar::EntryType::Link, self.files[target].mode, 0);
            header.set_link_name(target)?;
            archive.append_data(&mut header, link, io::empty())?;
        }
        archive.into_inner()?.finish()?;
        Ok(path)
    }

    /// Writes an archive, and returns its path.
    pub(super) fn write_zip(&self, path: PathBuf) -> Result<PathBuf> {
        let mut archive = zip::ZipWriter::new(File::create(&path)?);
        let options = SimpleFileOptions::default().last_modified_time(zip::DateTime::default());
        for (name, file) in &self.files {
            archive.start_file(name, options.unix_permissions(file.mode))?;
            archive.write_all(&file.bytes)?;
        }
        archive.finish()?;
        Ok(path)
    }
}

fn tar_header(kind: tar::EntryType, mode: u32, size: usize) -> tar::Header {
    let mut header = tar::Header::new_ustar();
    header.set_entry_type(kind);
    header.set_mode(mode);
    header.set_size(size as u64);
    header.set_uid(0);
    header.set_gid(0);
    header.set_mtime(MODIFICATION_TIME);
    header
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    /// Makes files in this order and with this time, and returns both kinds of archive of them.
    fn archives_of(names: &[&str], time: SystemTime) -> [Vec<u8>; 2] {
        let folder = tempfile::tempdir().unwrap();
        for name in names {
            let path = folder.path().join(name);
            process::write(&path, name).unwrap();
            let file = File::options().write(true).open(path).unwrap();
            file.set_modified(time).unwrap();
        }
        let tree = FileTree::read(folder.path()).unwrap();
        let tar = tree.write_tar_gz(folder.path().join("a.tar.gz"));
        let zip = tree.write_zip(folder.path().join("a.zip"));
        [tar, zip].map(|path| fs::read(path.unwrap()).unwrap())
    }

    #[test]
    fn an_archive_depends_on_neither_the_order_nor_the_times_of_its_files() {
        let now = SystemTime::now();
        let first = archives_of(&["a", "b/c", "d"], now);
        let shuffled = ["d", "node_modules/e", "b/c", "a"];
        assert_eq!(first, archives_of(&shuffled, SystemTime::UNIX_EPOCH));
        assert_ne!(first, archives_of(&["a", "b/c"], now));
    }
}
