//! The names that each file can see at its top level.
//!
//! `import "file";` brings in every name that the other file can see. Copying each name into each
//! file would take quadratic time and space along a chain of imports. But most names are bound only
//! once in the whole compilation. Such a *unique* name can neither clash nor be overloaded, so it
//! is stored once, and a file needs only one bit to say that it sees it. An import is then a union
//! of bit sets, and only the *repeated* names are copied.
//!
//! ```text
//! a.sol: contract A {}  function f(uint) {}
//! b.sol: import "a.sol";  function f(bool) {}
//!
//! unique: [A]
//! b.sol:  table {f: [f(bool), f(uint)]}, imported {0}
//! ```

use ferrosol_source::{FileId, Span};
use ferrosol_syntax::ast::Ident;
use fixedbitset::FixedBitSet;
use oxc_index::IndexVec;
use rustc_hash::FxHashSet;

use super::{OverloadSet, Symbol, SymbolTable};
use crate::hir::Declarations;
use crate::report::Reporter;

/// The top-level scopes of all files.
#[derive(Default)]
pub(crate) struct FileNames<'a> {
    files: IndexVec<FileId, FileScope<'a>>,
    /// The names that are bound in more than one place.
    repeated: FxHashSet<&'a str>,
    /// The unique names that some `import "file";` has brought in so far.
    unique: SymbolTable<'a>,
}

/// The top-level scope of one file.
#[derive(Default)]
struct FileScope<'a> {
    /// What the file declares or imports by name, and the repeated names that it imports.
    table: SymbolTable<'a>,
    /// The indices in `unique` of the names that the file has from `import "file";`.
    imported: FixedBitSet,
}

impl<'a> FileNames<'a> {
    pub(super) fn new(file_count: usize) -> Self {
        FileNames {
            files: (0..file_count).map(|_| FileScope::default()).collect(),
            ..FileNames::default()
        }
    }

    /// Stores the table of what `file` itself declares.
    pub(crate) fn set_declarations(&mut self, file: FileId, table: SymbolTable<'a>) {
        self.files[file].table = table;
    }

    /// Finds the names that are bound more than once. `aliases` has the `b` of each
    /// `import {a as b}`.
    ///
    /// This must be called after all declarations are stored, and before any import.
    pub(super) fn find_repeated_names(&mut self, aliases: impl Iterator<Item = &'a str>) {
        let declared = self
            .files
            .iter()
            .flat_map(|file| file.table.keys().copied());
        let mut seen = FxHashSet::default();
        for name in declared.chain(aliases) {
            if !seen.insert(name) {
                self.repeated.insert(name);
            }
        }
    }

    /// What `name` means at the top level of `file`.
    pub(crate) fn get(&self, file: FileId, name: &str) -> Option<&OverloadSet<'a>> {
        let file = &self.files[file];
        if let Some(symbols) = file.table.get(name) {
            return Some(symbols);
        }
        let (index, _, symbols) = self.unique.get_full(name)?;
        file.imported.contains(index).then_some(symbols)
    }

    /// Each name that a file can see, once.
    pub(crate) fn iter(&self, file: FileId) -> impl Iterator<Item = (&'a str, &OverloadSet<'a>)> {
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
    pub(crate) fn overloads(&self, file: FileId) -> impl Iterator<Item = &OverloadSet<'a>> {
        self.files[file]
            .table
            .values()
            .filter(|symbols| symbols.len() > 1)
    }

    /// Binds `name` to `symbols` in the file that contains `name.span`.
    pub(super) fn import_one(
        &mut self,
        declarations: &Declarations<'a>,
        name: Ident<'a>,
        symbols: &[Symbol<'a>],
        report: &mut Reporter,
    ) {
        let table = &mut self.files[name.span.file].table;
        for &symbol in symbols {
            declarations.declare(table, name, symbol, report);
        }
    }

    /// Applies the `import "file";` at `span`: adds all names that `from` can see at this point.
    pub(super) fn import_all(
        &mut self,
        declarations: &Declarations<'a>,
        from: FileId,
        span: Span,
        report: &mut Reporter,
    ) {
        let file = span.file;
        if from == file {
            return;
        }
        // The exporter is moved out for the duration, so that the importer can be changed.
        let exporter = std::mem::take(&mut self.files[from]);
        self.files[file].imported.union_with(&exporter.imported);
        for (&name, symbols) in &exporter.table {
            if symbols.len() > 1 || self.repeated.contains(name) {
                self.import_one(declarations, Ident { text: name, span }, symbols, report);
            } else {
                let (index, _) = self.unique.insert_full(name, symbols.clone());
                self.files[file].imported.grow_and_insert(index);
            }
        }
        self.files[from] = exporter;
    }
}
