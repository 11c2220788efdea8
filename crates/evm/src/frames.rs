//! Gives each function's spill slots their addresses.
//!
//! A frame lies above those of all its callers, so functions that are never active together share
//! memory. Those on one cycle of calls share a base, and lift their live slots onto the stack around such calls.

use ferrosol_ir::{CallGraph, FuncId};
use oxc_index::{IndexVec, index_vec};

use crate::asm::{Code, Instr};

pub(crate) struct Frames {
    /// In words, as is `words`.
    starts: IndexVec<FuncId, u32>,
    words: u32,
}

impl Frames {
    pub(crate) fn new(graph: &CallGraph, slots: &IndexVec<FuncId, u32>) -> Frames {
        let mut frames = Frames { starts: index_vec![0; slots.len()], words: 0 };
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

    /// The bytes of all frames.
    pub(crate) fn size(&self) -> u32 {
        32 * self.words
    }

    /// Puts the frames at `base`, and the heap after them.
    pub(crate) fn place(&self, base: u32, code: &mut Code) {
        code.spill_area = base as usize..(base + self.size()) as usize;
        for item in code.blocks.iter_mut().flat_map(|block| &mut block.items) {
            match item.instr {
                Instr::Slot(function, index) => item.instr = Instr::Push(base + 32 * (self.starts[function] + index)),
                Instr::HeapStart(offset) => item.instr = Instr::Push(base + self.size() + offset),
                _ => {}
            }
        }
    }
}
