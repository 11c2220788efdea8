//! What is observed of one frame, so that the symbols of its formula can be given values.

use std::rc::Rc;

use ferrosol_chain::TraceStep;
use ferrosol_compare::source_map::SourceRange;
use ferrosol_cost::Formula;
use ferrosol_target::{Opcode, U256};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::sites::{SiteMap, SiteTracker};

pub(crate) struct AuditedFrame {
    /// An index into the catalogue's contracts.
    pub contract: usize,
    /// The signature of the function, or `constructor`, `receive` or `fallback`.
    pub function: String,
    pub formula: Formula,
    pub code: Vec<u8>,
    pub calldata: Vec<u8>,
    pub tracker: SiteTracker,
    /// The word on top of the stack, which the next instruction takes as its first operand.
    top: U256,
    pub memory_size: usize,
    /// The largest result of `RETURNDATASIZE`.
    pub return_data_size: f64,
    /// The largest result of `EXTCODESIZE`.
    pub other_code_size: f64,
    pub storage_reads: FxHashSet<StorageRead>,
    /// The source ranges that have run.
    pub sites: FxHashSet<SourceRange>,
    /// Those of them that have read storage.
    pub reading_sites: FxHashSet<SourceRange>,
    pub outgoing: Vec<OutgoingFrame>,
    /// The instructions that the formula's symbols list, by offset.
    pub watched: FxHashMap<u32, WatchedInstruction>,
}

#[derive(PartialEq, Eq, Hash)]
pub(crate) struct StorageRead {
    pub slot: U256,
    pub word: U256,
}

/// A call or a creation that the frame has made.
pub(crate) struct OutgoingFrame {
    pub site: Option<SourceRange>,
    pub calldata: Vec<u8>,
    pub gas: u64,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct WatchedInstruction {
    pub runs: f64,
    pub largest_result: f64,
}

impl AuditedFrame {
    pub(crate) fn new(
        contract: usize,
        function: &str,
        formula: Formula,
        code: &[u8],
        calldata: &[u8],
        site_map: Rc<SiteMap>,
    ) -> AuditedFrame {
        let offsets = formula.symbols.iter().flat_map(|symbol| &symbol.offsets);
        let watched = offsets
            .map(|&offset| (offset, WatchedInstruction::default()))
            .collect();
        AuditedFrame {
            contract,
            function: function.to_owned(),
            formula,
            code: code.to_vec(),
            calldata: calldata.to_vec(),
            tracker: SiteTracker::new(site_map),
            top: U256::ZERO,
            memory_size: 0,
            return_data_size: 0.0,
            other_code_size: 0.0,
            storage_reads: FxHashSet::default(),
            sites: FxHashSet::default(),
            reading_sites: FxHashSet::default(),
            outgoing: Vec::new(),
            watched,
        }
    }

    pub(crate) fn observe(&mut self, step: &TraceStep) {
        let result = step.stack.last().copied().unwrap_or_default();
        let site = self.tracker.step(step.offset);
        self.sites.extend(site);

        let watched = self.watched.get_mut(&(step.offset as u32));
        match Opcode::from_byte(step.opcode) {
            Some(Opcode::ReturnDataSize) => {
                self.return_data_size = self.return_data_size.max(result.into());
            }
            Some(Opcode::ExtCodeSize) => {
                self.other_code_size = self.other_code_size.max(result.into());
            }
            Some(Opcode::SLoad) => {
                self.storage_reads.insert(StorageRead {
                    slot: self.top,
                    word: result,
                });
                self.reading_sites.extend(site);
            }
            Some(Opcode::TLoad) => self.reading_sites.extend(site),
            // A member of a packed slot may be cut from a word that was loaded for another.
            Some(Opcode::And | Opcode::Shr | Opcode::Byte | Opcode::Div) if watched.is_some() => {
                self.reading_sites.extend(site);
            }
            _ => {}
        }
        if let Some(watched) = watched {
            watched.runs += 1.0;
            watched.largest_result = watched.largest_result.max(result.into());
        }
        self.top = result;
        self.memory_size = step.memory.len();
    }
}
