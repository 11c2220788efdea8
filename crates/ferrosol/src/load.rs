//! Reads and parses the given files and all that they import.
//!
//! Files are parsed in waves, each wave in parallel. Their ids follow the order in which solc parses
//! them, on which the ids of AST nodes depend: the given files by name, then each file's new imports by name.

use std::borrow::Cow;
use std::collections::BTreeMap;

use bumpalo_herd::Herd;
use ferrosol_source::{Diagnostic, ErrorType, FileId, Phase, SourceFile, Sources, code};
use ferrosol_syntax::ast::{Import, Item, SourceUnit};
use ferrosol_target::keccak256;
use oxc_index::IndexVec;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::input::resolve_import;
use crate::session::Session;
use crate::{Loader, Message, STANDARD_LIBRARY, Settings, Source, standard};

/// The most bytes in one source file. Offsets are 32 bits wide.
const MAX_SOURCE_BYTES: usize = 1 << 30;

pub(crate) struct Loaded<'a> {
    pub(crate) sources: Sources<'a>,
    /// `None` where a file does not parse.
    pub(crate) trees: IndexVec<FileId, Option<&'a SourceUnit<'a>>>,
    /// For each file, the file that each of its imports names. Complete only if there is no error.
    pub(crate) imports: IndexVec<FileId, Vec<FileId>>,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

/// The text of each of the input's sources, or the reason why some have none.
pub(crate) fn given_sources<'a>(
    session: &Session<'a>,
    arena: &'a Herd,
) -> Result<Sources<'a>, Vec<Message>> {
    let mut sources = Sources::new();
    let mut errors = Vec::new();
    for (name, source) in &session.input.sources {
        match text_of(name, source, session.loader) {
            Ok(Cow::Borrowed(text)) => _ = sources.push(SourceFile::new(name, text)),
            Ok(Cow::Owned(text)) => {
                _ = sources.push(SourceFile::new(name, arena.get().alloc_str(&text)))
            }
            Err((kind, text)) => errors.push(Message::general(kind, text)),
        }
    }
    if errors.is_empty() {
        Ok(sources)
    } else {
        Err(errors)
    }
}

fn text_of<'a>(
    name: &str,
    source: &'a Source,
    loader: &dyn Loader,
) -> Result<Cow<'a, str>, (ErrorType, String)> {
    let checked = |text: Cow<'a, str>| match &source.keccak256 {
        Some(hash)
            if !hash.is_empty() && const_hex::decode_to_array(hash) != Ok(keccak256(&*text)) =>
        {
            Err("The text does not have the hash given as `keccak256`.".to_owned())
        }
        _ => within_limit(text),
    };
    let unreadable = |reason: String| (ErrorType::Io, format!("Cannot use `{name}`. {reason}"));
    if let Some(content) = &source.content {
        return checked(content.into()).map_err(unreadable);
    }
    if source.urls.is_empty() {
        return Err((
            ErrorType::Json,
            format!("The source `{name}` needs `content` or `urls`."),
        ));
    }
    let mut reasons = Vec::new();
    for url in &source.urls {
        match loader.load(url).and_then(|text| checked(text.into())) {
            Ok(text) => return Ok(text),
            Err(reason) => reasons.push(format!("Tried `{url}`: {reason}")),
        }
    }
    Err(unreadable(reasons.join(" ")))
}

fn within_limit<T: AsRef<str>>(text: T) -> Result<T, String> {
    match text.as_ref().len() {
        ..=MAX_SOURCE_BYTES => Ok(text),
        _ => Err("A source file may hold at most 1 GiB. Split it.".to_owned()),
    }
}

pub(crate) fn load<'a>(session: &Session<'a>, arena: &'a Herd, sources: Sources<'a>) -> Loaded<'a> {
    let mut ids: FxHashMap<&str, FileId> = sources
        .iter_enumerated()
        .map(|(id, file)| (file.name, id))
        .collect();
    let mut loaded = Loaded {
        sources,
        trees: IndexVec::new(),
        imports: IndexVec::new(),
        diagnostics: Vec::new(),
    };
    while loaded.trees.len() < loaded.sources.len() {
        let parse = |index: usize| {
            let id = FileId::new(index);
            let file = &loaded.sources.raw[index];
            session.monitor.run("parse", file.name, || {
                ferrosol_syntax::parse(&arena.get(), id, file.text, session.target)
            })
        };
        let wave: Vec<_> = session.monitor.spread(|| {
            (loaded.trees.len()..loaded.sources.len())
                .into_par_iter()
                .map(parse)
                .collect()
        });
        for parsed in wave {
            let file = loaded.trees.push(parsed.tree);
            loaded.diagnostics.extend(parsed.diagnostics);
            let imports = session
                .monitor
                .run("imports", loaded.sources[file].name, || {
                    loaded.follow_imports(session, arena, &mut ids, file)
                });
            loaded.imports.push(imports);
        }
    }
    loaded
}

pub(crate) fn imports_of<'a>(tree: &SourceUnit<'a>) -> impl Iterator<Item = &'a Import<'a>> {
    tree.items.iter().filter_map(|item| {
        if let Item::Import(import) = item {
            Some(*import)
        } else {
            None
        }
    })
}

/// The source unit name that an import stands for.
pub(crate) fn imported_name(importer: &str, import: &Import, settings: &Settings) -> String {
    if import.is_standard {
        import.path.to_owned()
    } else {
        resolve_import(importer, import.path, &settings.remappings)
    }
}

impl<'a> Loaded<'a> {
    /// Reads the files that `file` is the first to import, and gives the id of each import.
    fn follow_imports(
        &mut self,
        session: &Session<'a>,
        arena: &'a Herd,
        ids: &mut FxHashMap<&'a str, FileId>,
        file: FileId,
    ) -> Vec<FileId> {
        let settings = &session.input.settings;
        let Some(tree) = self.trees[file].filter(|_| settings.stop_after.is_none()) else {
            return Vec::new();
        };
        let importer = self.sources[file].name;
        let names: Vec<_> = imports_of(tree)
            .map(|import| imported_name(importer, import, settings))
            .collect();
        let mut new = BTreeMap::new();
        for (import, name) in imports_of(tree).zip(&names) {
            if ids.contains_key(name.as_str()) || new.contains_key(name) {
                continue;
            }
            if import.is_standard {
                match standard::module(name) {
                    Some(text) => _ = new.insert(name, text.to_owned()),
                    None => {
                        let known = STANDARD_LIBRARY.map(|module| module.0).join(", ");
                        self.diagnostics.push(Diagnostic::new(
                            Phase::Parse,
                            ErrorType::Parser,
                            code::UNKNOWN_STANDARD_MODULE,
                            import.span,
                            format!("There is no module `{name}`. Import one of {known}."),
                        ));
                    }
                }
                continue;
            }
            match session.loader.load(name).and_then(within_limit) {
                Ok(text) => _ = new.insert(name, text),
                Err(reason) => {
                    // Foundry and Hardhat look for the opening words of this message.
                    let message = format!("Source \"{name}\" not found: {reason}");
                    self.diagnostics.push(Diagnostic::new(
                        Phase::Parse,
                        ErrorType::Parser,
                        code::SOURCE_NOT_FOUND,
                        import.span,
                        message,
                    ));
                }
            }
        }
        for (name, text) in new {
            let arena = arena.get();
            let source = SourceFile::new(arena.alloc_str(name), arena.alloc_str(&text));
            ids.insert(source.name, self.sources.push(source));
        }
        names
            .iter()
            .filter_map(|name| ids.get(name.as_str()).copied())
            .collect()
    }
}
