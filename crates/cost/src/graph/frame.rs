//! Follows code addresses through a block, on the stack and in spill slots. All other words are
//! ignored, so two paths that hold the same addresses in the same places have equal frames.

use ferrosol_ir::{Opcode, U256};
use ferrosol_target::stack::{self, StepOutcome};
use smallvec::{SmallVec, smallvec};

use crate::code::{DecodedCode, DecodedInstruction, Position, PushedReference};

/// Where a jump can go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum JumpAddress {
    /// The return address that the current function was called with.
    Caller,
    Block(Position),
}

/// The addresses that one function holds at some point.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct AddressFrame {
    /// The height of the stack, relative to the function's entry. The arguments lie below zero.
    pub height: i32,
    /// The addresses on the stack, from the lowest.
    stacked: SmallVec<[StackedAddress; 2]>,
    spilled: Vec<SpilledAddress>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct StackedAddress {
    /// Its index in the stack, counted as [`AddressFrame::height`] is.
    index: i32,
    address: JumpAddress,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct SpilledAddress {
    /// Where in memory it is kept.
    slot: usize,
    address: JumpAddress,
}

/// The topmost address on the stack.
#[derive(Clone, Copy)]
pub(super) struct TopAddress {
    pub address: JumpAddress,
    /// The number of words above it.
    pub depth: i32,
}

/// As much of a word as matters for control flow.
#[derive(Clone, Copy)]
enum FrameWord {
    Address(JumpAddress),
    /// A constant that lies in the spill area.
    SpillSlot(usize),
    Other,
}

impl AddressFrame {
    /// The frame at the entry of a function whose return address lies beneath this many words.
    pub(super) fn of_callee(address_depth: i32) -> AddressFrame {
        let return_address = StackedAddress {
            index: -1 - address_depth,
            address: JumpAddress::Caller,
        };
        AddressFrame {
            stacked: smallvec![return_address],
            ..AddressFrame::default()
        }
    }

    pub(super) fn top(&self) -> Option<TopAddress> {
        let top = self.stacked.last()?;
        Some(TopAddress {
            address: top.address,
            depth: self.height - 1 - top.index,
        })
    }

    /// How many addresses on the stack are not the function's own return address.
    pub(super) fn block_address_count(&self) -> usize {
        let stacked = self.stacked.iter();
        stacked
            .filter(|stacked| stacked.address != JumpAddress::Caller)
            .count()
    }

    /// Gives the topmost address to a callee. Returns how many words the callee may use before it
    /// meets another.
    pub(super) fn pass_top_to_callee(&mut self) -> i32 {
        self.stacked.pop();
        self.top().map_or(i32::MAX, |top| top.depth)
    }

    /// Runs a block. Returns the address that was on top of the stack before its last instruction,
    /// which is the destination if that is a jump.
    pub(super) fn run_block(&mut self, code: &DecodedCode, block: Position) -> Option<JumpAddress> {
        // Spell out the part of the stack that the block uses.
        let depth = code.stack_effect(block).depth;
        let bottom = self.height - depth;
        let mut words = vec![FrameWord::Other; depth as usize];
        while let Some(&StackedAddress { index, address }) = self.stacked.last()
            && index >= bottom
        {
            words[(index - bottom) as usize] = FrameWord::Address(address);
            self.stacked.pop();
        }

        let mut top = None;
        for (_, decoded) in code.block(block) {
            top = words.last().copied();
            self.step(code, decoded, &mut words);
        }

        // Keep only the addresses again.
        self.height = bottom + words.len() as i32;
        for (index, word) in (bottom..).zip(words) {
            if let FrameWord::Address(address) = word {
                self.stacked.push(StackedAddress { index, address });
            }
        }
        match top {
            Some(FrameWord::Address(address)) => Some(address),
            _ => None,
        }
    }

    fn step(
        &mut self,
        code: &DecodedCode,
        decoded: &DecodedInstruction,
        words: &mut Vec<FrameWord>,
    ) {
        let pushed_word = |value: U256| match (decoded.reference, value.saturating_to()) {
            (Some(PushedReference::Address(block)), _) => {
                FrameWord::Address(JumpAddress::Block(block))
            }
            (None, slot) if code.spill_area.contains(&slot) => FrameWord::SpillSlot(slot),
            _ => FrameWord::Other,
        };
        match stack::step(words, decoded.instruction, pushed_word) {
            StepOutcome::Done => {}
            StepOutcome::Operation(opcode, operands) => {
                let result = self.run_operation(opcode, &operands);
                if opcode.outputs() == 1 {
                    words.push(result);
                }
            }
            StepOutcome::Invalid => unreachable!("the stack has all the words that the block uses"),
        }
    }

    /// Moves addresses into and out of spill slots. Returns the result, if the opcode has one.
    fn run_operation(&mut self, opcode: Opcode, operands: &[FrameWord]) -> FrameWord {
        match (opcode, operands) {
            // A return address is loaded only once, so a load empties the slot as a store does.
            (Opcode::MLoad, &[FrameWord::SpillSlot(slot)]) => self
                .take_spilled(slot)
                .map_or(FrameWord::Other, FrameWord::Address),
            (Opcode::MStore, &[FrameWord::SpillSlot(slot), value]) => {
                self.take_spilled(slot);
                if let FrameWord::Address(address) = value {
                    self.spilled.push(SpilledAddress { slot, address });
                }
                FrameWord::Other
            }
            _ => FrameWord::Other,
        }
    }

    /// Empties a spill slot, and returns the address that it held.
    fn take_spilled(&mut self, slot: usize) -> Option<JumpAddress> {
        let index = self
            .spilled
            .iter()
            .position(|spilled| spilled.slot == slot)?;
        Some(self.spilled.remove(index).address)
    }
}
