//! Finds the entry point of a compared contract that a frame runs.

use std::sync::{Arc, OnceLock};

use ferrosol_chain::{B256, FrameCode};
use rustc_hash::FxHashMap;

use crate::abi::{AbiFunction, EntryKind};
use crate::branches::{BranchMap, Calldata};
use crate::build::Contract;
use crate::code::CodePattern;

/// One entry point of one contract.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct EntryId {
    pub contract: usize,
    /// An index into the contract's entry points, of which the constructor is the first.
    pub entry: usize,
}

/// The code of all contracts in one build. Clones share the code, and its analysis.
#[derive(Clone)]
pub(super) struct CodeIndex<'c> {
    contracts: &'c [Contract],
    indexed: Vec<Arc<IndexedContract>>,
    /// If the compiler has not given a runtime code, it is missing until a deployment succeeds.
    runtimes: Vec<Option<Arc<AnalyzedCode>>>,
    /// The contracts that have the runtime code with each hash.
    by_hash: FxHashMap<B256, Vec<usize>>,
}

struct IndexedContract {
    creation: AnalyzedCode,
    functions: FxHashMap<[u8; 4], usize>,
    fallback: Option<usize>,
    receive: Option<usize>,
}

struct AnalyzedCode {
    pattern: CodePattern,
    /// By entry point. Each is made when it is first needed.
    branch_maps: Vec<OnceLock<Option<BranchMap>>>,
}

impl AnalyzedCode {
    fn new(pattern: CodePattern, contract: &Contract) -> AnalyzedCode {
        let entry_points = contract.interface.entry_points();
        AnalyzedCode {
            pattern,
            branch_maps: entry_points.map(|_| OnceLock::new()).collect(),
        }
    }
}

impl IndexedContract {
    fn entry_for(&self, calldata: &[u8]) -> Option<usize> {
        if calldata.is_empty() {
            return self.receive.or(self.fallback);
        }
        let function = calldata
            .first_chunk::<4>()
            .and_then(|selector| self.functions.get(selector));
        function.copied().or(self.fallback)
    }
}

impl<'c> CodeIndex<'c> {
    pub(super) fn new(contracts: &'c [Contract], build: usize) -> CodeIndex<'c> {
        let mut indexed = Vec::new();
        let mut runtimes = Vec::new();
        for contract in contracts {
            let code = &contract.builds[build];
            let interface = &contract.interface;
            let analyzed =
                |bytes, layout| AnalyzedCode::new(CodePattern::new(bytes, layout), contract);
            let entry_of = |kind| {
                interface
                    .entry_points()
                    .position(|entry| entry.kind == kind)
            };
            let selectors = interface.functions.iter().map(AbiFunction::selector);
            indexed.push(Arc::new(IndexedContract {
                creation: analyzed(&code.creation, &code.creation_layout),
                functions: selectors.zip(1..).collect(),
                fallback: entry_of(EntryKind::Fallback),
                receive: entry_of(EntryKind::Receive),
            }));
            let runtime = code.runtime.as_ref();
            runtimes.push(runtime.map(|bytes| Arc::new(analyzed(bytes, &code.runtime_layout))));
        }
        CodeIndex {
            contracts,
            indexed,
            runtimes,
            by_hash: FxHashMap::default(),
        }
    }

    pub(super) fn learn_runtime(&mut self, contract: usize, code: &[u8]) {
        if self.runtimes[contract].is_none() {
            let pattern = CodePattern::of_deployed(code);
            let analyzed = AnalyzedCode::new(pattern, &self.contracts[contract]);
            self.runtimes[contract] = Some(Arc::new(analyzed));
            self.by_hash.clear();
        }
    }

    /// Takes the runtime code that a clone has learnt.
    pub(super) fn merge(&mut self, other: CodeIndex) {
        for (known, learnt) in self.runtimes.iter_mut().zip(other.runtimes) {
            *known = known.take().or(learnt);
        }
        self.by_hash.clear();
    }

    pub(super) fn runtime_size(&self, contract: usize) -> usize {
        let runtime = self.runtimes[contract].as_ref();
        runtime.map_or(0, |code| code.pattern.bytes.len())
    }

    /// The entry point that a frame runs, in each contract that has its code.
    pub(super) fn entry_points(&mut self, frame: &FrameCode) -> Vec<EntryId> {
        let all = 0..self.indexed.len();
        let Some(hash) = frame.hash else {
            let creation = |contract: usize| &self.indexed[contract].creation.pattern;
            let created = all.filter(|&contract| creation(contract).is_prefix_of(frame.code));
            return created
                .map(|contract| EntryId { contract, entry: 0 })
                .collect();
        };
        let has_code = |&contract: &usize| {
            self.runtimes[contract].as_ref().is_some_and(|code| {
                code.pattern.bytes.len() == frame.code.len()
                    && code.pattern.is_prefix_of(frame.code)
            })
        };
        let contracts = self
            .by_hash
            .entry(hash)
            .or_insert_with(|| all.filter(has_code).collect());
        let entry_of = |&contract: &usize| {
            let entry = self.indexed[contract].entry_for(frame.calldata)?;
            Some(EntryId { contract, entry })
        };
        contracts.iter().filter_map(entry_of).collect()
    }

    fn analyzed_code(&self, id: EntryId) -> Option<&AnalyzedCode> {
        if id.entry == 0 {
            Some(&self.indexed[id.contract].creation)
        } else {
            self.runtimes[id.contract].as_deref()
        }
    }

    /// The code that an entry point is in.
    pub(super) fn code(&self, id: EntryId) -> Option<&[u8]> {
        Some(&self.analyzed_code(id)?.pattern.bytes)
    }

    /// Returns `None` if the code is not known yet, or if its analysis fails.
    pub(super) fn branch_map(&self, id: EntryId) -> Option<&BranchMap> {
        let code = self.analyzed_code(id)?;
        let analyze = || BranchMap::new(&code.pattern, self.calldata(id)?);
        code.branch_maps[id.entry].get_or_init(analyze).as_ref()
    }

    fn calldata(&self, id: EntryId) -> Option<Calldata> {
        let indexed = &self.indexed[id.contract];
        let interface = &self.contracts[id.contract].interface;
        let function = interface.entry_points().nth(id.entry)?;
        Some(match function.kind {
            EntryKind::Constructor => Calldata::Creation,
            EntryKind::Receive => Calldata::Empty,
            EntryKind::Function => Calldata::Selecting(function.selector()),
            EntryKind::Fallback => {
                let mut selectors = (0..=u32::MAX).map(u32::to_be_bytes);
                let selector = if indexed.functions.is_empty() {
                    None
                } else {
                    selectors.rfind(|selector| !indexed.functions.contains_key(selector))
                };
                Calldata::Unmatched {
                    selector,
                    may_be_empty: indexed.receive.is_none(),
                }
            }
        })
    }
}
