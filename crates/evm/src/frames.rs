//! Gives each function's spill slots their addresses.
//!
//! A frame lies above those of all its callers, so functions that are never active together share
//! memory. Those on one cycle of calls share a base, and lift their live slots onto the stack around such calls.

use ferrosol_ir::{CallGraph, FuncId, Module};
use oxc_index::{IndexVec, index_vec};

use crate::asm::{Code, Instr};

pub(crate) struct Frames {
    /// In words, as is `words`.
    starts: IndexVec<FuncId, u32>,
    words: u32,
    spilling: Vec<FuncId>,
}

impl Frames {
    pub(crate) fn new(graph: &CallGraph, slots: &IndexVec<FuncId, u32>) -> Frames {
        let mut frames = Frames {
            starts: index_vec![0; slots.len()],
            words: 0,
            spilling: slots.indices().filter(|&id| slots[id] > 0).collect(),
        };
        for component in graph.components.iter().rev() {
            let start = component.iter().map(|&id| frames.starts[id]).max().unwrap_or(0);
            let end = start + component.iter().map(|&id| slots[id]).max().unwrap_or(0);
            component
                .iter()
                .flat_map(|&id| &graph.callees[id])
                .for_each(|&callee| frames.starts[callee] = frames.starts[callee].max(end));
            component.iter().for_each(|&id| frames.starts[id] = start);
            frames.words = frames.words.max(end);
        }
        frames
    }

    /// The bytes of all frames, with a word on either side that a return may overwrite.
    pub(crate) fn size(&self) -> u32 {
        if self.words == 0 { 0 } else { 32 * (self.words + 2) }
    }

    pub(crate) fn spilling(&self) -> impl Iterator<Item = FuncId> {
        self.spilling.iter().copied()
    }

    /// Whether one call of the contract can run both a function that spills and assembly that may use any address.
    pub(crate) fn are_exposed(&self, module: &Module, graph: &CallGraph) -> bool {
        const SPILLS: u8 = 1;
        const STRAYS: u8 = 2;
        let mut reached: IndexVec<FuncId, u8> =
            module.functions.iter().map(|function| u8::from(function.attributes.unsafe_memory) * STRAYS).collect();
        self.spilling().for_each(|id| reached[id] |= SPILLS);
        // An entry point never returns, so it meets only what runs before the dispatch.
        let is_entry_point = |id: &FuncId| module.functions[*id].attributes.is_entry_point;
        for component in &graph.components {
            let callees = component.iter().flat_map(|&id| &graph.callees[id]).filter(|&callee| !is_entry_point(callee));
            let all = component.iter().chain(callees).fold(0, |all, &id| all | reached[id]);
            component.iter().for_each(|&id| reached[id] = all);
        }
        reached
            .indices()
            .filter(is_entry_point)
            .chain([Module::ENTRY])
            .any(|id| reached[id] | reached[Module::ENTRY] == SPILLS | STRAYS)
    }

    /// Puts the frames at `base`, and the heap after them.
    pub(crate) fn place(&self, base: u32, code: &mut Code) {
        code.spill_area = base as usize..(base + self.size()) as usize;
        for item in code.blocks.iter_mut().flat_map(|block| &mut block.items) {
            match item.instr {
                Instr::Slot(function, index) => {
                    item.instr = Instr::Push(base + 32 * (1 + self.starts[function] + index))
                }
                Instr::HeapStart(offset) => item.instr = Instr::Push(base + self.size() + offset),
                _ => {}
            }
        }
    }
}
