//! Gives each function's spill slots fixed addresses in memory.
//!
//! The slots of one function are its *frame*. A frame lies above those of all its callers, so
//! functions that are never active together share memory. The functions on one cycle of calls share
//! a base, and save their live slots on the stack around calls within the cycle.
//!
//! ```text
//! main calls f and g:     | padding | main | f         | padding | heap …
//!                                          | g     |
//! ```

use std::ops::Range;

use ferrosol_ir::{CallGraph, FuncId, Module};
use oxc_index::{IndexVec, index_vec};

use crate::asm::{Instr, StackCode, WORD_BYTES};

const SLOT_BYTES: u32 = WORD_BYTES as u32;

/// The unused words on each side of the frames, which code that builds return data may overwrite.
const PADDING_WORDS: u32 = 1;

/// The frames of all functions of an object.
pub(crate) struct SpillFrames {
    /// The index of the word at which each frame starts.
    starts: IndexVec<FuncId, u32>,
    /// The words that all frames take together.
    total_words: u32,
    spilling_functions: Vec<FuncId>,
}

impl SpillFrames {
    pub(crate) fn new(graph: &CallGraph, slot_counts: &IndexVec<FuncId, u32>) -> SpillFrames {
        let mut starts = index_vec![0; slot_counts.len()];
        let mut total_words = 0;
        // Callers come first, and raise the start of each callee past their own end.
        for component in graph.components.iter().rev() {
            let start = component.iter().map(|&id| starts[id]).max().unwrap_or(0);
            let size = component.iter().map(|&id| slot_counts[id]).max();
            let end: u32 = start + size.unwrap_or(0);
            for &callee in component.iter().flat_map(|&id| &graph.callees[id]) {
                starts[callee] = end.max(starts[callee]);
            }
            // This undoes the raise for the callees within the component.
            for &id in component {
                starts[id] = start;
            }
            total_words = end.max(total_words);
        }

        let functions = slot_counts.indices();
        SpillFrames {
            starts,
            total_words,
            spilling_functions: functions.filter(|&id| slot_counts[id] > 0).collect(),
        }
    }

    /// Whether nothing is spilled to memory.
    pub(crate) fn is_empty(&self) -> bool {
        self.total_words == 0
    }

    /// The bytes of all frames, with their padding.
    fn size(&self) -> u32 {
        if self.is_empty() {
            0
        } else {
            SLOT_BYTES * (self.total_words + 2 * PADDING_WORDS)
        }
    }

    /// Whether inline assembly may overwrite a spill slot that is still needed, or may notice one.
    pub(crate) fn are_exposed(&self, module: &Module, graph: &CallGraph) -> bool {
        let functions = &module.functions;
        let spills = reaches_any(module, graph, |id| {
            self.spilling_functions.binary_search(&id).is_ok()
        });
        let is_unsafe = reaches_any(module, graph, |id| functions[id].attributes.unsafe_memory);

        functions.iter_enumerated().any(|(id, function)| {
            // One call of the contract runs the module's entry and at most one entry point.
            let is_root = function.attributes.is_entry_point || id == Module::ENTRY;
            let call_spills = spills[id] || spills[Module::ENTRY];
            let call_is_unsafe = is_unsafe[id] || is_unsafe[Module::ENTRY];
            (is_root && call_spills && call_is_unsafe)
                || (function.attributes.overwrites_frames && spills[id])
        })
    }

    /// The addresses that the frames take if they start at `base`. The heap starts where they end.
    pub(crate) fn area(&self, base: u32) -> Range<u32> {
        base..base + self.size()
    }

    /// The address of a spill slot if the frames start at `base`.
    pub(crate) fn slot_address(&self, base: u32, function: FuncId, slot: u32) -> u32 {
        base + SLOT_BYTES * (PADDING_WORDS + self.starts[function] + slot)
    }

    /// Puts the frames at `base` and the heap after them, and writes the addresses into the code.
    pub(crate) fn assign_addresses(&self, base: u32, code: &mut StackCode) {
        let heap_start = self.area(base).end;
        code.spill_area = base as usize..heap_start as usize;
        for item in code.blocks.iter_mut().flat_map(|block| &mut block.items) {
            match item.instr {
                Instr::SpillSlot(function, slot) => {
                    item.instr = Instr::Push(self.slot_address(base, function, slot));
                }
                Instr::HeapStart(offset) => item.instr = Instr::Push(heap_start + offset),
                _ => {}
            }
        }
    }
}

/// For each function, whether it `has_property` or calls, directly or not, a function that has.
///
/// Calls of entry points are left out. An entry point never returns, so it meets only the code that
/// runs before the dispatch, and no other entry point.
fn reaches_any(
    module: &Module,
    graph: &CallGraph,
    has_property: impl Fn(FuncId) -> bool,
) -> IndexVec<FuncId, bool> {
    let mut reaches: IndexVec<FuncId, bool> =
        module.functions.indices().map(has_property).collect();
    for component in &graph.components {
        let callees = component.iter().flat_map(|&id| &graph.callees[id]);
        let followed = callees.filter(|&&id| !module.functions[id].attributes.is_entry_point);
        let any_reaches = component.iter().chain(followed).any(|&id| reaches[id]);
        for &id in component {
            reaches[id] = any_reaches;
        }
    }
    reaches
}
