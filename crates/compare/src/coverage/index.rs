//! Finds the entry point of a compared contract that a frame runs.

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

/// The code of all contracts in one build.
pub(super) struct CodeIndex<'c> {
    contracts: &'c [Contract],
    indexed: Vec<IndexedContract>,
    /// The contracts that have the runtime code with each hash.
    by_hash: FxHashMap<B256, Vec<usize>>,
}

struct IndexedContract {
    creation: CodePattern,
    /// If the compiler has not given it, it is missing until a deployment succeeds.
    runtime: Option<CodePattern>,
    functions: FxHashMap<[u8; 4], usize>,
    fallback: Option<usize>,
    receive: Option<usize>,
}

impl IndexedContract {
    fn entry_for(&self, calldata: &[u8]) -> Option<usize> {
        let function = calldata
            .first_chunk::<4>()
            .and_then(|selector| self.functions.get(selector));
        let receive = self.receive.filter(|_| calldata.is_empty());
        function.copied().or(receive).or(self.fallback)
    }
}

impl<'c> CodeIndex<'c> {
    pub(super) fn new(contracts: &'c [Contract], build: usize) -> CodeIndex<'c> {
        let mut indexed = Vec::new();
        for contract in contracts {
            let code = &contract.builds[build];
            let entry_of = |kind| {
                contract
                    .interface
                    .entry_points()
                    .position(|entry| entry.kind == kind)
            };
            let selectors = contract
                .interface
                .functions
                .iter()
                .map(AbiFunction::selector);
            indexed.push(IndexedContract {
                creation: CodePattern::new(&code.creation, &code.creation_layout),
                runtime: code
                    .runtime
                    .as_ref()
                    .map(|bytes| CodePattern::new(bytes, &code.runtime_layout)),
                functions: selectors.zip(1..).collect(),
                fallback: entry_of(EntryKind::Fallback),
                receive: entry_of(EntryKind::Receive),
            });
        }
        CodeIndex {
            contracts,
            indexed,
            by_hash: FxHashMap::default(),
        }
    }

    pub(super) fn learn_runtime(&mut self, contract: usize, code: &[u8]) {
        self.indexed[contract]
            .runtime
            .get_or_insert_with(|| CodePattern::of_deployed(code));
    }

    pub(super) fn runtime_size(&self, contract: usize) -> usize {
        let runtime = self.indexed[contract].runtime.as_ref();
        runtime.map_or(0, |pattern| pattern.bytes.len())
    }

    pub(super) fn entry_points(&mut self, frame: &FrameCode) -> Vec<EntryId> {
        let all = 0..self.indexed.len();
        let Some(hash) = frame.hash else {
            let created =
                all.filter(|&contract| self.indexed[contract].creation.is_prefix_of(frame.code));
            return created
                .map(|contract| EntryId { contract, entry: 0 })
                .collect();
        };
        let has_code = |&contract: &usize| {
            let runtime = self.indexed[contract].runtime.as_ref();
            runtime.is_some_and(|pattern| {
                pattern.bytes.len() == frame.code.len() && pattern.is_prefix_of(frame.code)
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

    /// The code that an entry point is in.
    pub(super) fn code(&self, id: EntryId) -> Option<&CodePattern> {
        let indexed = &self.indexed[id.contract];
        if id.entry == 0 {
            Some(&indexed.creation)
        } else {
            indexed.runtime.as_ref()
        }
    }

    pub(super) fn branch_map(&self, id: EntryId) -> Option<BranchMap> {
        let indexed = &self.indexed[id.contract];
        let function = self.contracts[id.contract]
            .interface
            .entry_points()
            .nth(id.entry)?;
        let calldata = match function.kind {
            EntryKind::Constructor | EntryKind::Receive => Calldata::Empty,
            EntryKind::Function => Calldata::Selecting(function.selector()),
            EntryKind::Fallback => {
                let mut selectors = (0..=u32::MAX).map(u32::to_be_bytes);
                let unmatched =
                    selectors.rfind(|selector| !indexed.functions.contains_key(selector));
                Calldata::Unmatched {
                    selector: unmatched.filter(|_| !indexed.functions.is_empty()),
                    may_be_empty: indexed.receive.is_none(),
                }
            }
        };
        BranchMap::new(self.code(id)?, calldata)
    }
}
