//! The names that each file can see at its top level.
//!
//! `import "file";` brings in every name that the other file can see, so a copy of each name in each file would be
//! quadratic along a chain of imports. But most names are bound only once in a whole compilation. Such a name can
//! neither clash nor be overloaded, so a file needs just one bit for it. Only the other names are copied.

use ferrosol_source::{FileId, Span};
use fixedbitset::FixedBitSet;
use oxc_index::IndexVec;
use rustc_hash::FxHashSet;

use super::{Symbol, Symbols, Table};
use crate::hir::Declarations;
use crate::report::Reporter;

#[derive(Default)]
pub(crate) struct FileNames<'a> {
    files: IndexVec<FileId, File<'a>>,
    /// The names that are bound in more than one place.
    contested: FxHashSet<&'a str>,
    /// The other names, as far as they have been imported with a whole file.
    unique: Table<'a>,
}

#[derive(Default)]
struct File<'a> {
    /// What the file declares or imports by name, and the contested names that it imports.
    table: Table<'a>,
    /// The indices of the unique names that it imports with whole files.
    imported: FixedBitSet,
}

impl<'a> FileNames<'a> {
    pub(super) fn new(file_count: usize) -> Self {
        FileNames {
            files: (0..file_count).map(|_| File::default()).collect(),
            ..FileNames::default()
        }
    }

    pub(crate) fn set_declarations(&mut self, file: FileId, table: Table<'a>) {
        self.files[file].table = table;
    }

    /// Must be called after all declarations and before any import, with the new name of each `import {a as b}`.
    pub(super) fn find_contested(&mut self, aliases: impl Iterator<Item = &'a str>) {
        let declared = self
            .files
            .iter()
            .flat_map(|file| file.table.keys().copied());
        let mut seen = FxHashSet::default();
        self.contested = declared
            .chain(aliases)
            .filter(|&name| !seen.insert(name))
            .collect();
    }

    pub(crate) fn get(&self, file: FileId, name: &str) -> Option<&Symbols<'a>> {
        let file = &self.files[file];
        file.table.get(name).or_else(|| {
            let (index, _, symbols) = self.unique.get_full(name)?;
            file.imported.contains(index).then_some(symbols)
        })
    }

    /// Each name that a file can see, once.
    pub(crate) fn iter(&self, file: FileId) -> impl Iterator<Item = (&'a str, &Symbols<'a>)> {
        let file = &self.files[file];
        let imported = file
            .imported
            .ones()
            .filter_map(|index| self.unique.get_index(index));
        let others = imported.filter(|(name, _)| !file.table.contains_key(*name));
        file.table
            .iter()
            .chain(others)
            .map(|(&name, symbols)| (name, symbols))
    }

    /// The sets of declarations that share a name in a file.
    pub(crate) fn overloads(&self, file: FileId) -> impl Iterator<Item = &Symbols<'a>> {
        self.files[file]
            .table
            .values()
            .filter(|symbols| symbols.len() > 1)
    }

    /// Adds a name that is imported at `span`.
    pub(super) fn import_one(
        &mut self,
        declarations: &Declarations<'a>,
        file: FileId,
        (name, span): (&'a str, Span),
        symbols: &[Symbol<'a>],
        report: &mut Reporter,
    ) {
        for &symbol in symbols {
            declarations.declare(&mut self.files[file].table, (name, span), symbol, report);
        }
    }

    /// Adds all the names that `from` can see by now.
    pub(super) fn import_all(
        &mut self,
        declarations: &Declarations<'a>,
        file: FileId,
        (from, span): (FileId, Span),
        report: &mut Reporter,
    ) {
        if from == file {
            return;
        }
        let exporter = std::mem::take(&mut self.files[from]);
        self.files[file].imported.union_with(&exporter.imported);
        for (&name, symbols) in &exporter.table {
            if symbols.len() > 1 || self.contested.contains(name) {
                self.import_one(declarations, file, (name, span), symbols, report);
            } else {
                let (index, _) = self.unique.insert_full(name, symbols.clone());
                self.files[file].imported.grow_and_insert(index);
            }
        }
        self.files[from] = exporter;
    }
}
