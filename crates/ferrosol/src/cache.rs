//! Reuses the EVM code of contracts from earlier builds.
//!
//! The cache is content-addressed. A contract's code depends only on the compiler and on what the
//! contract's metadata records: the settings, and the name and hash of each file that it reaches.
//! So a hash of those is the key, and an entry never has to be invalidated. The entries live in the
//! [`CacheStore`] that the caller supplies.
//!
//! Sources are parsed and checked in every build. A hit saves lowering, optimization and assembly.
//!
//! # Relocation
//!
//! Bytecode refers to files in its source map, and to symbols (immutables and libraries) in its
//! references. The ids of both depend on what else is compiled, so an entry cannot hold them. Like
//! an object file, an entry has tables of its own, and its code refers to those. The tables name a
//! file by its path, and a symbol by the span of its declaration. Both stay the same for as long as
//! the key does.
//!
//! ```text
//! first build               entry                                 later build
//! file 7 is Token.sol   ->  files[0]   = "Token.sol"          ->  file 2 is Token.sol
//! symbol 3 is `owner`   ->  symbols[0] = bytes 40..63, file 0 ->  `owner` becomes symbol 5
//! ```

use ferrosol_ir::{ObjectId, SymbolId};
use ferrosol_lower::{LateBoundSymbol, Lowered};
use ferrosol_sema::hir::{ContractId, Declarations, VariableKind};
use ferrosol_source::{FileId, Span};
use indexmap::IndexSet;
use oxc_index::IndexVec;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::backend::evm::CachedObject;
use crate::contracts::Contracts;
use crate::input::{Artifact, Machine};
use crate::interfaces::Interfaces;
use crate::services::{CacheKey, CacheStore};
use crate::session::Session;

/// The cache as one compilation sees it.
pub(crate) struct BuildCache<'c, 'a> {
    store: &'c dyn CacheStore,
    /// Identifies the build of the compiler.
    compiler_id: u128,
    interfaces: &'c Interfaces<'c, 'a>,
    files_by_name: FxHashMap<&'a str, FileId>,
    /// Every symbol that code could refer to, by the span of its declaration.
    symbols_by_span: FxHashMap<Span, LateBoundSymbol>,
}

/// The stored form of a contract. Its ids of files and symbols are indices into its own tables.
#[derive(Serialize, Deserialize)]
struct CacheEntry<'e> {
    #[serde(borrow)]
    files: Vec<&'e str>,
    /// The span of each symbol's declaration.
    symbols: Vec<Span>,
    code: ContractCode,
}

#[derive(Serialize, Deserialize)]
struct ContractCode {
    creation: CachedObject,
    runtime: CachedObject,
}

/// A contract that was found. Its files have the ids of this compilation, but its symbols get
/// theirs only after lowering, so until then they are indices into `symbols`.
struct CacheHit {
    symbols: Vec<LateBoundSymbol>,
    code: ContractCode,
}

/// The contracts that were found in the cache.
#[derive(Default)]
pub(crate) struct CacheHits(FxHashMap<ContractId, CacheHit>);

impl<'c, 'a> BuildCache<'c, 'a> {
    /// Opens the cache for a compilation of `contracts`. Returns `None` if there is no store, or if
    /// the request needs more than an entry holds.
    pub(crate) fn open(
        interfaces: &'c Interfaces<'c, 'a>,
        contracts: &[ContractId],
    ) -> Option<Self> {
        let session = interfaces.session;
        let store = session.services.cache?;
        if !can_use_cache(session) {
            return None;
        }

        // The keys need a hash of the compiler and one of each source, which are made side by side.
        let monitor = &session.monitor;
        let open_store = || monitor.run("cache", "the folder", || store.open());
        let hash_files = || interfaces.hash_files(contracts);
        let (compiler_id, ()) = monitor.run_parallel(|| rayon::join(open_store, hash_files));

        let files = interfaces.sources.iter_enumerated();
        Some(BuildCache {
            store,
            compiler_id: compiler_id?,
            interfaces,
            files_by_name: files.map(|(id, file)| (file.name, id)).collect(),
            symbols_by_span: symbols_by_span(&interfaces.program.declarations),
        })
    }

    /// Reads the entries of those `contracts` that have one.
    pub(crate) fn look_up(&self, contracts: &[ContractId]) -> CacheHits {
        let monitor = &self.interfaces.session.monitor;
        let look_up = |&id: &ContractId| {
            let key = self.key(id);
            let read = || self.decode(&self.store.read(key)?);
            let hit = monitor.run("cache", self.contract_name(id), read)?;
            Some((id, hit))
        };
        let hits = contracts.par_iter().with_max_len(1).filter_map(look_up);
        CacheHits(monitor.run_parallel(|| hits.collect()))
    }

    /// Writes an entry for each contract that was not found.
    pub(crate) fn save(&self, misses: &[ContractId], contracts: &Contracts) {
        let monitor = &self.interfaces.session.monitor;
        let save = |&id: &ContractId| {
            let objects = contracts.objects_of(id);
            let code = ContractCode {
                creation: contracts.to_cached(objects.creation),
                runtime: contracts.to_cached(objects.runtime),
            };
            monitor.run("cache", self.contract_name(id), || {
                self.store.write(self.key(id), self.encode(code, contracts));
            });
        };
        monitor.run_parallel(|| misses.par_iter().with_max_len(1).for_each(save));
        if !misses.is_empty() {
            monitor.run("cache", "the folder", || self.store.trim());
        }
    }

    fn contract_name(&self, id: ContractId) -> &str {
        self.interfaces.program.declarations.contracts[id].name
    }

    fn key(&self, id: ContractId) -> CacheKey {
        // This is the one option that changes the code and that the metadata does not record.
        let stack_reach = self.interfaces.session.options().stack_reach;
        let metadata = self.interfaces.metadata(id);

        let mut hasher = Sha256::new_with_prefix(self.compiler_id.to_le_bytes());
        for part in [stack_reach.as_slice(), metadata.as_bytes()] {
            hasher.update(part.len().to_le_bytes());
            hasher.update(part);
        }
        hasher.finalize().into()
    }

    /// Replaces this compilation's ids by indices into the entry's tables, and serializes it.
    fn encode(&self, mut code: ContractCode, contracts: &Contracts) -> Vec<u8> {
        let mut files = IndexSet::<FileId, FxBuildHasher>::default();
        let mut symbols = IndexSet::<SymbolId>::new();
        let mut file_index = |id| FileId::new(files.insert_full(id).0);
        let mut symbol_index = |id| SymbolId::new(symbols.insert_full(id).0);
        for object in [&mut code.creation, &mut code.runtime] {
            object.bytecode.renumber_files(&mut file_index);
            object.bytecode.renumber_symbols(&mut symbol_index);
        }

        let declarations = &self.interfaces.program.declarations;
        let mut symbol_spans = Vec::with_capacity(symbols.len());
        for id in symbols {
            let mut span = declaration_span(contracts.symbol(id), declarations);
            if !span.is_none() {
                span.file = file_index(span.file);
            }
            symbol_spans.push(span);
        }

        let sources = self.interfaces.sources;
        let entry = CacheEntry {
            files: files.iter().map(|&id| sources[id].name).collect(),
            symbols: symbol_spans,
            code,
        };
        postcard::to_stdvec(&entry).expect("writing to memory cannot fail")
    }

    /// Reads an entry. Returns `None` if it names a file or a symbol that does not exist here.
    fn decode(&self, bytes: &[u8]) -> Option<CacheHit> {
        let entry: CacheEntry = postcard::from_bytes(bytes).ok()?;
        let mut file_ids = IndexVec::<FileId, FileId>::with_capacity(entry.files.len());
        for name in entry.files {
            file_ids.push(*self.files_by_name.get(name)?);
        }

        let mut code = entry.code;
        for object in [&mut code.creation, &mut code.runtime] {
            object.bytecode.renumber_files(|index| file_ids[index]);
        }

        let mut symbols = Vec::with_capacity(entry.symbols.len());
        for mut span in entry.symbols {
            if !span.is_none() {
                span.file = file_ids[span.file];
            }
            symbols.push(*self.symbols_by_span.get(&span)?);
        }
        Some(CacheHit { symbols, code })
    }
}

impl CacheHits {
    pub(crate) fn contains(&self, id: ContractId) -> bool {
        self.0.contains_key(&id)
    }

    /// Returns the code by its object in `lowered`, to which the code's symbols are added.
    pub(crate) fn into_objects(
        self,
        lowered: &mut Lowered,
        declarations: &Declarations,
    ) -> Vec<(ObjectId, CachedObject)> {
        let mut objects = Vec::new();
        for (contract, CacheHit { symbols, code }) in self.0 {
            let symbol_ids: IndexVec<SymbolId, SymbolId> = symbols
                .into_iter()
                .map(|symbol| lowered.intern_symbol(symbol, declarations))
                .collect();
            let ids = lowered.contracts[&contract];
            for (id, mut object) in [(ids.creation, code.creation), (ids.runtime, code.runtime)] {
                object.bytecode.renumber_symbols(|index| symbol_ids[index]);
                objects.push((id, object));
            }
        }
        objects
    }
}

/// Whether final EVM code and its maps, which are all that an entry holds, satisfy the request.
fn can_use_cache(session: &Session) -> bool {
    let mut selected = session.selected_anywhere.iter();
    !session.options().verify
        && session.settings().target == Machine::Evm
        && !selected.any(Artifact::needs_intermediate_results)
}

fn symbols_by_span(declarations: &Declarations) -> FxHashMap<Span, LateBoundSymbol> {
    let mut symbols = FxHashMap::default();
    let mut add = |symbol| symbols.insert(declaration_span(symbol, declarations), symbol);
    for (id, variable) in declarations.variables.iter_enumerated() {
        if matches!(variable.kind, VariableKind::Immutable | VariableKind::Code) {
            add(LateBoundSymbol::Immutable(id));
            add(LateBoundSymbol::Length(id));
        }
    }
    for id in declarations.contracts.indices() {
        add(LateBoundSymbol::Library(id));
    }
    add(LateBoundSymbol::DeployAddress);
    symbols
}

/// The span that identifies a symbol across builds. The length of a `code` variable takes the span
/// of the variable's type, to differ from the variable itself.
fn declaration_span(symbol: LateBoundSymbol, declarations: &Declarations) -> Span {
    match symbol {
        LateBoundSymbol::Immutable(id) => declarations.variables[id].syntax.span,
        LateBoundSymbol::Length(id) => declarations.variables[id].syntax.ty.span,
        LateBoundSymbol::Library(id) => declarations.contracts[id].syntax.span,
        LateBoundSymbol::DeployAddress => Span::NONE,
    }
}
