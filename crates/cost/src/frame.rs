//! Follows the return addresses through a block, on the stack and in spill slots, and ignores all other words.

use ferrosol_ir::Opcode;
use smallvec::SmallVec;

use crate::code::{Action, Code, Position};

/// Where a jump can go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Address {
    /// The return address that the function was called with.
    Caller,
    Block(Position),
}

/// The part of the stack and of the spill slots that belongs to one function.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Frame {
    /// The height of the stack, less its height at the function's entry. The arguments lie below zero.
    pub height: i32,
    /// Each with its index in the stack, from the lowest.
    stacked: SmallVec<[(i32, Address); 2]>,
    /// Each with its address in memory.
    spilled: Vec<(usize, Address)>,
}

#[derive(Clone, Copy)]
enum Word {
    Address(Address),
    SpillSlot(usize),
    Other,
}

impl Frame {
    /// The frame of a function whose return address lies beneath so many words.
    pub(crate) fn of_callee(address_depth: i32) -> Frame {
        Frame {
            stacked: smallvec::smallvec![(-1 - address_depth, Address::Caller)],
            ..Frame::default()
        }
    }

    /// The topmost address, with the number of words above it.
    pub(crate) fn top(&self) -> Option<(Address, i32)> {
        self.stacked
            .last()
            .map(|&(index, address)| (address, self.height - 1 - index))
    }

    /// How many addresses of blocks are on the stack.
    pub(crate) fn block_count(&self) -> usize {
        self.stacked
            .iter()
            .filter(|entry| entry.1 != Address::Caller)
            .count()
    }

    /// Gives the topmost address to a callee. Returns how many words the callee may use without meeting another.
    pub(crate) fn pass_top(&mut self) -> i32 {
        self.stacked.pop();
        self.top().map_or(i32::MAX, |(_, depth)| depth)
    }

    /// Runs a block. Returns the address that was on top before its last instruction, which a jump goes to.
    pub(crate) fn run(&mut self, code: &Code, first: Position) -> Option<Address> {
        let depth = code.stack_effect(first).depth;
        let bottom = self.height - depth;
        let mut stack = vec![Word::Other; depth as usize];
        while let Some(&(index, address)) = self.stacked.last().filter(|entry| entry.0 >= bottom) {
            stack[(index - bottom) as usize] = Word::Address(address);
            self.stacked.pop();
        }

        let mut top = None;
        for (_, instruction) in code.block(first) {
            top = stack.last().copied();
            self.step(code, instruction.action, &mut stack);
        }

        self.height = bottom + stack.len() as i32;
        for (index, word) in (bottom..).zip(stack) {
            if let Word::Address(address) = word {
                self.stacked.push((index, address));
            }
        }
        if let Some(Word::Address(address)) = top {
            Some(address)
        } else {
            None
        }
    }

    fn step(&mut self, code: &Code, action: Action, stack: &mut Vec<Word>) {
        let height = stack.len();
        let constant = |value| {
            if code.spill_area.contains(&value) {
                Word::SpillSlot(value)
            } else {
                Word::Other
            }
        };
        match action {
            Action::Push(value) => stack.push(constant(value.saturating_to())),
            Action::PushZero => stack.push(constant(0)),
            Action::PushAddress(target) => stack.push(Word::Address(Address::Block(target))),
            Action::PushSymbol(_) => stack.push(Word::Other),
            Action::Dup(depth) => stack.push(stack[height - usize::from(depth)]),
            Action::Swap(depth) => stack.swap(height - 1, height - 1 - usize::from(depth)),
            Action::Op(opcode) => {
                let mut result = Word::Other;
                if let (Opcode::MLoad | Opcode::MStore, Some(&Word::SpillSlot(slot))) =
                    (opcode, stack.last())
                {
                    // A return address is loaded once, so a load empties the slot as a store does.
                    if let Some(index) = self.spilled.iter().position(|spilled| spilled.0 == slot) {
                        result = Word::Address(self.spilled.remove(index).1);
                    }
                    if opcode == Opcode::MStore
                        && let Word::Address(address) = stack[height - 2]
                    {
                        self.spilled.push((slot, address));
                    }
                }
                stack.truncate(height - opcode.inputs());
                if opcode.outputs() == 1 {
                    stack.push(result);
                }
            }
        }
    }
}
