//! Reads and parses the given files and all that they import.
//!
//! This is a breadth-first search of the import graph, and each level of it is parsed in parallel.
//! The ids of AST nodes depend on the order in which solc parses files, so the files get their ids
//! in that order: first the given files by name, and then each file's new imports by name.

use std::borrow::Cow;
use std::collections::BTreeMap;

use bumpalo_herd::Herd;
use ferrosol_source::{Diagnostic, ErrorType, FileId, Phase, SourceFile, Sources, code};
use ferrosol_syntax::ast::{Import, Item, SourceUnit};
use ferrosol_target::keccak256;
use oxc_index::IndexVec;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::input::{Settings, Source, resolve_import};
use crate::loader::Loader;
use crate::message::Message;
use crate::session::Session;
use crate::standard::{self, STANDARD_LIBRARY};

/// The limit on the size of a source file, which leaves room within offsets of 32 bits.
const MAX_SOURCE_BYTES: usize = 1 << 30;

/// All files of a compilation.
pub(crate) struct LoadedFiles<'a> {
    pub sources: Sources<'a>,
    /// The syntax tree of each file, or `None` if it does not parse.
    pub trees: IndexVec<FileId, Option<&'a SourceUnit<'a>>>,
    /// For each file, the file that each of its imports names. It is complete only if there is no
    /// error.
    pub imports: IndexVec<FileId, Vec<FileId>>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Gets the text of each source that the request lists, or the reasons why some have none.
pub(crate) fn given_sources<'a>(
    session: &Session<'a>,
    arena: &'a Herd,
) -> Result<Sources<'a>, Vec<Message>> {
    let mut sources = Sources::new();
    let mut errors = Vec::new();
    for (name, source) in &session.input.sources {
        if source.content.is_none() && source.urls.is_empty() {
            let text = format!("The source `{name}` needs `content` or `urls`.");
            errors.push(Message::general(ErrorType::Json, text));
            continue;
        }
        let text = match read_given_source(source, session.loader) {
            Ok(Cow::Borrowed(text)) => text,
            Ok(Cow::Owned(text)) => arena.get().alloc_str(&text),
            Err(reason) => {
                let text = format!("Cannot use `{name}`. {reason}");
                errors.push(Message::general(ErrorType::Io, text));
                continue;
            }
        };
        sources.push(SourceFile::new(name, text));
    }
    if errors.is_empty() {
        Ok(sources)
    } else {
        Err(errors)
    }
}

/// Returns a source's content, or else the text of the first of its URLs that can be used.
fn read_given_source<'a>(source: &'a Source, loader: &dyn Loader) -> Result<Cow<'a, str>, String> {
    if let Some(content) = &source.content {
        check_text(source, content)?;
        return Ok(Cow::Borrowed(content));
    }
    let load = |url| -> Result<String, String> {
        let text = loader.load(url)?;
        check_text(source, &text)?;
        Ok(text)
    };
    let mut reasons = Vec::new();
    for url in &source.urls {
        match load(url) {
            Ok(text) => return Ok(Cow::Owned(text)),
            Err(reason) => reasons.push(format!("Tried `{url}`: {reason}")),
        }
    }
    Err(reasons.join(" "))
}

fn check_text(source: &Source, text: &str) -> Result<(), String> {
    if let Some(hash) = &source.keccak256
        && !hash.is_empty()
        && const_hex::decode_to_array(hash) != Ok(keccak256(text))
    {
        return Err("The text does not have the hash given as `keccak256`.".to_owned());
    }
    check_size(text)
}

fn check_size(text: &str) -> Result<(), String> {
    if text.len() > MAX_SOURCE_BYTES {
        return Err("A source file may hold at most 1 GiB. Split it.".to_owned());
    }
    Ok(())
}

/// Parses the `given` files, and reads and parses all that they import.
pub(crate) fn load<'a>(
    session: &Session<'a>,
    arena: &'a Herd,
    given: Sources<'a>,
) -> LoadedFiles<'a> {
    let names = given.iter_enumerated().map(|(id, file)| (file.name, id));
    let mut search = ImportSearch {
        session,
        arena,
        ids: names.collect(),
        files: LoadedFiles {
            sources: given,
            trees: IndexVec::new(),
            imports: IndexVec::new(),
            diagnostics: Vec::new(),
        },
    };
    while search.files.trees.len() < search.files.sources.len() {
        search.parse_next_level();
    }
    search.files
}

pub(crate) fn imports_of<'a>(tree: &SourceUnit<'a>) -> impl Iterator<Item = &'a Import<'a>> {
    tree.items.iter().filter_map(|item| match item {
        Item::Import(import) => Some(*import),
        _ => None,
    })
}

/// The name of the source unit that an import in the file `importer` stands for.
pub(crate) fn imported_name(importer: &str, import: &Import, settings: &Settings) -> String {
    if import.is_standard {
        import.path.to_owned()
    } else {
        resolve_import(importer, import.path, &settings.remappings)
    }
}

/// The state of the search. The files that have a text but no tree yet are its next level.
struct ImportSearch<'s, 'a> {
    session: &'s Session<'a>,
    arena: &'a Herd,
    /// The id of each file that has been read, by its name.
    ids: FxHashMap<&'a str, FileId>,
    files: LoadedFiles<'a>,
}

impl ImportSearch<'_, '_> {
    /// Parses the files that have no tree yet, and reads the files that they import.
    fn parse_next_level(&mut self) {
        let session = self.session;
        let monitor = &session.monitor;
        let arena = self.arena;
        let sources = &self.files.sources;
        let parse = |id: FileId| {
            let file = &sources[id];
            monitor.run("parse", file.name, || {
                ferrosol_syntax::parse(&arena.get(), id, file.text, session.target)
            })
        };
        let unparsed = (self.files.trees.len()..sources.len()).into_par_iter();
        let level: Vec<_> = monitor.run_parallel(|| unparsed.map(FileId::new).map(parse).collect());

        for parsed in level {
            let file = self.files.trees.push(parsed.tree);
            self.files.diagnostics.extend(parsed.diagnostics);
            let name = self.files.sources[file].name;
            let imports = monitor.run("imports", name, || self.follow_imports(file));
            self.files.imports.push(imports);
        }
    }

    /// Reads the files that `file` is the first to import, and returns the id of each import.
    fn follow_imports(&mut self, file: FileId) -> Vec<FileId> {
        let settings = self.session.settings();
        let Some(tree) = self.files.trees[file] else {
            return Vec::new();
        };
        if settings.stop_after.is_some() {
            return Vec::new();
        }

        let importer = self.files.sources[file].name;
        let names: Vec<String> = imports_of(tree)
            .map(|import| imported_name(importer, import, settings))
            .collect();
        let mut new_files = BTreeMap::new();
        for (import, name) in imports_of(tree).zip(&names) {
            if self.ids.contains_key(name.as_str()) || new_files.contains_key(name) {
                continue;
            }
            match read_import(self.session.loader, import, name) {
                Ok(text) => _ = new_files.insert(name, text),
                Err(error) => self.files.diagnostics.push(error),
            }
        }

        for (name, text) in new_files {
            let arena = self.arena.get();
            let name = &*arena.alloc_str(name);
            let source = SourceFile::new(name, arena.alloc_str(&text));
            self.ids.insert(name, self.files.sources.push(source));
        }
        names
            .iter()
            .filter_map(|name| self.ids.get(name.as_str()).copied())
            .collect()
    }
}

/// Gets the text of the source unit `name`, from the standard library or from the loader.
fn read_import(loader: &dyn Loader, import: &Import, name: &str) -> Result<String, Diagnostic> {
    let error = |code, message| {
        Diagnostic::new(Phase::Parse, ErrorType::Parser, code, import.span, message)
    };
    if import.is_standard {
        return standard::module(name).map(str::to_owned).ok_or_else(|| {
            let known = STANDARD_LIBRARY.map(|(name, _)| name).join(", ");
            let message = format!("There is no module `{name}`. Import one of {known}.");
            error(code::UNKNOWN_STANDARD_MODULE, message)
        });
    }

    // Foundry and Hardhat look for the opening words of this message.
    let not_found = |reason| {
        let message = format!("Source \"{name}\" not found: {reason}");
        error(code::SOURCE_NOT_FOUND, message)
    };
    let text = loader.load(name).map_err(not_found)?;
    check_size(&text).map_err(not_found)?;
    Ok(text)
}
