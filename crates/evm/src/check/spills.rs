//! Checks the addresses of the spill slots.
//!
//! The check of the stack code takes each slot for a place of its own, which only a call that may
//! reenter the function can overwrite. That is true if the slots lie between the reserved address
//! and the heap, and if none overlaps another of its function or one of a function that it calls.

use std::collections::BTreeMap;
use std::ops::Range;

use ferrosol_ir::{CallGraph, FuncId};
use oxc_index::index_vec;

use super::{CheckResult, require};
use crate::asm::{Instr, StackCode, WORD_BYTES};
use crate::frames::SpillFrames;

const SLOT_BYTES: u32 = WORD_BYTES as u32;

/// Where the slots are claimed to be. [`super::bytes`] holds the code to these addresses.
#[derive(Debug)]
pub(crate) struct SpillLayout {
    /// The address of each slot that the code uses, by its function and its index.
    pub slots: BTreeMap<FuncId, BTreeMap<u32, u32>>,
    /// The heap starts at the end of this.
    pub area: Range<u32>,
}

impl SpillLayout {
    pub(crate) fn new(code: &StackCode, frames: &SpillFrames, base: u32) -> SpillLayout {
        let mut slots: BTreeMap<FuncId, BTreeMap<u32, u32>> = BTreeMap::new();
        for instr in code.blocks.iter().flat_map(|block| block.instrs()) {
            if let Instr::SpillSlot(function, slot) = instr {
                let address = frames.slot_address(base, function, slot);
                slots.entry(function).or_default().insert(slot, address);
            }
        }
        let area = frames.area(base);
        SpillLayout { slots, area }
    }

    /// Checks the layout for the object `name`, whose memory from `base` on is reserved for it.
    ///
    /// # Panics
    ///
    /// Panics if the layout is wrong, which is a bug in [`crate::frames`].
    pub(crate) fn check(&self, graph: &CallGraph, base: u32, name: &str) {
        if let Err(mismatch) = self.find_overlap(graph, base) {
            panic!("the spill slots of `{name}` are misplaced: {mismatch}");
        }
    }

    fn find_overlap(&self, graph: &CallGraph, base: u32) -> CheckResult {
        require(self.area.start == base, "they are not in reserved memory")?;
        let mut frames = BTreeMap::new();
        for (&function, slots) in &self.slots {
            let addresses: Vec<u32> = slots.values().copied().collect();
            let are_apart = addresses.is_sorted_by(|low, high| low + SLOT_BYTES <= *high);
            require(are_apart, "two slots of one function overlap")?;

            let frame = addresses[0]..addresses[addresses.len() - 1] + SLOT_BYTES;
            require(frame.start >= base, "a slot overlaps the program's memory")?;
            require(frame.end <= self.area.end, "a slot overlaps the heap")?;
            frames.insert(function, frame);
        }

        for (&caller, frame) in &frames {
            for callee in all_callees(graph, caller) {
                if let Some(other) = frames.get(&callee)
                    && !graph.same_component(caller, callee)
                {
                    let are_apart = frame.end <= other.start || other.end <= frame.start;
                    require(are_apart, "a frame overlaps that of a callee")?;
                }
            }
        }
        Ok(())
    }
}

/// The functions that `caller` calls, directly or not.
fn all_callees(graph: &CallGraph, caller: FuncId) -> Vec<FuncId> {
    let mut is_found = index_vec![false; graph.callees.len()];
    let mut found = Vec::new();
    let mut worklist = graph.callees[caller].clone();
    while let Some(function) = worklist.pop() {
        if !is_found[function] {
            is_found[function] = true;
            found.push(function);
            worklist.extend(&graph.callees[function]);
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Function 0 calls 1 and 3. Function 1 calls 2, and 3 and 4 call each other.
    fn check(addresses: [&[u32]; 5]) -> CheckResult {
        let callees: [&[usize]; 5] = [&[1, 3], &[2], &[], &[4], &[3]];
        let callees = callees.map(|ids| ids.iter().copied().map(FuncId::new).collect());
        let graph = CallGraph::from_callees(callees.into_iter().collect());

        let mut slots = BTreeMap::new();
        for (id, addresses) in addresses.into_iter().enumerate() {
            if !addresses.is_empty() {
                let frame = (0..).zip(addresses.iter().copied()).collect();
                slots.insert(FuncId::new(id), frame);
            }
        }
        let area = 128..256;
        SpillLayout { slots, area }.find_overlap(&graph, 128)
    }

    #[test]
    fn only_frames_that_are_never_needed_together_share_memory() {
        assert_eq!(check([&[128, 160], &[192], &[224], &[192], &[192]]), Ok(()));
        let overlap = Err("a frame overlaps that of a callee");
        assert_eq!(check([&[128, 160], &[191], &[], &[], &[]]), overlap);
        assert_eq!(check([&[128], &[], &[128], &[], &[]]), overlap);
        assert_eq!(check([&[128], &[], &[], &[], &[128]]), overlap);
    }

    #[test]
    fn a_slot_has_a_word_of_the_area_to_itself() {
        let check_one = |addresses| check([addresses, &[], &[], &[], &[]]).unwrap_err();
        assert_eq!(check_one(&[128, 159]), "two slots of one function overlap");
        assert_eq!(check_one(&[127]), "a slot overlaps the program's memory");
        assert_eq!(check_one(&[225]), "a slot overlaps the heap");
    }
}
