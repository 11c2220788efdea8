//! Keeps the code of contracts from one build to the next.
//!
//! A contract's code depends only on the compiler and on what its metadata records: the settings, and the name and
//! hash of each file that it reaches. Those are the key. Ids depend on what else is compiled, so an entry names
//! files by their paths and symbols by where they are declared.

mod store;

use ferrosol_ir::{ObjectId, SymbolId};
use ferrosol_lower::{Lowered, Symbol};
use ferrosol_sema::hir::{ContractId, Declarations, VariableId, VariableKind};
use ferrosol_source::{FileId, Span};
use indexmap::IndexSet;
use oxc_index::IndexVec;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

use self::store::{Key, Store};

use crate::codegen::Built;
use crate::contracts::Contracts;
use crate::interfaces::Interfaces;

pub(crate) struct Cache<'c, 'a> {
    store: Store,
    interfaces: &'c Interfaces<'c, 'a>,
    files: FxHashMap<&'a str, FileId>,
    /// Each symbol by the span of its declaration.
    symbols: FxHashMap<Span, Symbol>,
}

/// Creation code and runtime code, whose files and symbols are numbered by the lists beside them.
#[derive(Serialize, Deserialize)]
struct Entry<'e> {
    #[serde(borrow)]
    files: Vec<&'e str>,
    symbols: Vec<Span>,
    objects: [Built; 2],
}

/// The code that a cache had. Its symbols are still numbered by the list beside it.
#[derive(Default)]
pub(crate) struct Found(FxHashMap<ContractId, (Vec<Symbol>, [Built; 2])>);

impl<'c, 'a> Cache<'c, 'a> {
    /// `None` if there is no folder to use, or if the request needs more than an entry holds.
    pub(crate) fn open(
        interfaces: &'c Interfaces<'c, 'a>,
        contracts: &[ContractId],
    ) -> Option<Self> {
        let session = interfaces.session;
        let sources = interfaces.sources;
        let declarations = &interfaces.program.declarations;
        let input = session.input;
        let options = &session.input.options;
        let folder = options.cache.as_ref()?;
        if options.verify
            || input.settings.target != crate::Machine::Evm
            || input
                .settings
                .output_selection
                .anywhere()
                .iter()
                .any(crate::Artifact::needs_workings)
        {
            return None;
        }
        let is_immutable = |&id: &VariableId| {
            matches!(
                declarations.variables[id].kind,
                VariableKind::Immutable | VariableKind::Code
            )
        };
        let immutables = declarations
            .variables
            .indices()
            .filter(is_immutable)
            .flat_map(|id| [Symbol::Immutable(id), Symbol::Length(id)]);
        let all = immutables
            .chain(declarations.contracts.indices().map(Symbol::Library))
            .chain([Symbol::DeployAddress]);
        let open = || {
            session
                .monitor
                .run("cache", "the folder", || Store::open(folder))
        };
        let (store, ()) = session
            .monitor
            .spread(|| rayon::join(open, || interfaces.hash_files(contracts)));
        Some(Cache {
            store: store?,
            interfaces,
            files: sources
                .iter_enumerated()
                .map(|(id, file)| (file.name, id))
                .collect(),
            symbols: all
                .map(|symbol| (declaration(symbol, declarations), symbol))
                .collect(),
        })
    }

    pub(crate) fn find(&self, contracts: &[ContractId]) -> Found {
        let monitor = &self.interfaces.session.monitor;
        let find = |&id: &ContractId| {
            let key = self.key(id);
            monitor
                .run("cache", self.name(id), || {
                    self.decode(&self.store.read(key)?)
                })
                .map(|found| (id, found))
        };
        Found(monitor.spread(|| {
            contracts
                .par_iter()
                .with_max_len(1)
                .filter_map(find)
                .collect()
        }))
    }

    pub(crate) fn keep(&self, missing: &[ContractId], contracts: &Contracts) {
        let monitor = &self.interfaces.session.monitor;
        let keep = |&id: &ContractId| {
            let objects = contracts.built(id);
            monitor.run("cache", self.name(id), || {
                self.store
                    .write(self.key(id), self.encode(objects, contracts))
            });
        };
        monitor.spread(|| missing.par_iter().with_max_len(1).for_each(keep));
        if !missing.is_empty() {
            monitor.run("cache", "the folder", || self.store.trim(store::MAX_BYTES));
        }
    }

    fn name(&self, id: ContractId) -> &str {
        self.interfaces.program.declarations.contracts[id].name
    }

    fn key(&self, id: ContractId) -> Key {
        let reach = self.interfaces.session.input.options.stack_reach;
        self.store
            .key(&[reach.as_slice(), self.interfaces.metadata(id).as_bytes()])
    }

    fn encode(&self, mut objects: [Built; 2], contracts: &Contracts) -> Vec<u8> {
        let mut files = IndexSet::<FileId, FxBuildHasher>::default();
        let mut symbols = IndexSet::<SymbolId>::new();
        let mut file = |id| FileId::new(files.insert_full(id).0);
        for built in &mut objects {
            built.bytecode.renumber_files(&mut file);
            built
                .bytecode
                .renumber_symbols(|id| SymbolId::new(symbols.insert_full(id).0));
        }
        let declared = |&id: &SymbolId| {
            let span = declaration(contracts.symbol(id), &self.interfaces.program.declarations);
            if span.is_none() {
                span
            } else {
                Span {
                    file: file(span.file),
                    ..span
                }
            }
        };
        let symbols = symbols.iter().map(declared).collect();
        let files = files
            .iter()
            .map(|&id| self.interfaces.sources[id].name)
            .collect();
        postcard::to_stdvec(&Entry {
            files,
            symbols,
            objects,
        })
        .expect("memory takes any bytes")
    }

    fn decode(&self, bytes: &[u8]) -> Option<(Vec<Symbol>, [Built; 2])> {
        let Entry {
            files,
            symbols,
            mut objects,
        } = postcard::from_bytes(bytes).ok()?;
        let files: IndexVec<FileId, FileId> = files
            .iter()
            .map(|name| self.files.get(name).copied())
            .collect::<Option<_>>()?;
        for built in objects.iter_mut() {
            built.bytecode.renumber_files(|id| files[id]);
        }
        let symbol = |span: Span| {
            self.symbols
                .get(&if span.is_none() {
                    span
                } else {
                    Span {
                        file: files[span.file],
                        ..span
                    }
                })
                .copied()
        };
        Some((
            symbols.into_iter().map(symbol).collect::<Option<_>>()?,
            objects,
        ))
    }
}

fn declaration(symbol: Symbol, declarations: &Declarations) -> Span {
    match symbol {
        Symbol::Immutable(id) => declarations.variables[id].syntax.span,
        Symbol::Length(id) => declarations.variables[id].syntax.ty.span,
        Symbol::Library(id) => declarations.contracts[id].syntax.span,
        Symbol::DeployAddress => Span::NONE,
    }
}

impl Found {
    pub(crate) fn has(&self, id: ContractId) -> bool {
        self.0.contains_key(&id)
    }

    /// The code by its place in `lowered`, to which its symbols are added.
    pub(crate) fn into_objects(
        self,
        lowered: &mut Lowered,
        declarations: &Declarations,
    ) -> Vec<(ObjectId, Built)> {
        let mut objects = Vec::new();
        for (contract, (symbols, built)) in self.0 {
            let ids: IndexVec<SymbolId, SymbolId> = symbols
                .into_iter()
                .map(|symbol| lowered.symbol(symbol, declarations))
                .collect();
            let places = lowered.contracts[&contract];
            for (object, mut built) in [places.creation, places.runtime].into_iter().zip(built) {
                built.bytecode.renumber_symbols(|id| ids[id]);
                objects.push((object, built));
            }
        }
        objects
    }
}
