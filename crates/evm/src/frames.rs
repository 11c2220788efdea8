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
            let start = component
                .iter()
                .map(|&id| frames.starts[id])
                .max()
                .unwrap_or(0);
            let end = start + component.iter().map(|&id| slots[id]).max().unwrap_or(0);
            for &callee in component.iter().flat_map(|&id| &graph.callees[id]) {
                frames.starts[callee] = frames.starts[callee].max(end);
            }
            for &id in component.iter() {
                frames.starts[id] = start;
            }
            frames.words = frames.words.max(end);
        }
        frames
    }

    /// The bytes of all frames, with a word on either side that a return may overwrite.
    pub(crate) fn size(&self) -> u32 {
        if self.words == 0 {
            0
        } else {
            32 * (self.words + 2)
        }
    }

    pub(crate) fn spilling(&self) -> impl Iterator<Item = FuncId> {
        self.spilling.iter().copied()
    }

    /// Whether assembly may write to a spill slot that is still needed, or may notice one.
    pub(crate) fn are_exposed(&self, module: &Module, graph: &CallGraph) -> bool {
        let attributes = |id: FuncId| module.functions[id].attributes;
        // For each function, whether it or a callee spills, and whether one of them may use any address.
        let mut spills = index_vec![false; module.functions.len()];
        let mut strays = index_vec![false; module.functions.len()];
        for id in self.spilling() {
            spills[id] = true;
        }
        for component in &graph.components {
            // An entry point never returns, so it meets only what runs before the dispatch.
            let callees = component.iter().flat_map(|&id| &graph.callees[id]);
            let reached = || {
                component.iter().chain(
                    callees
                        .clone()
                        .filter(|&&id| !attributes(id).is_entry_point),
                )
            };
            let any_spills = reached().any(|&id| spills[id]);
            let any_strays = reached().any(|&id| strays[id] || attributes(id).unsafe_memory);
            for &id in component {
                spills[id] = any_spills;
                strays[id] = any_strays;
            }
        }
        module.functions.indices().any(|id| {
            let starts_call = attributes(id).is_entry_point || id == Module::ENTRY;
            let meets_both =
                (spills[id] || spills[Module::ENTRY]) && (strays[id] || strays[Module::ENTRY]);
            (starts_call && meets_both) || (attributes(id).overwrites_frames && spills[id])
        })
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
