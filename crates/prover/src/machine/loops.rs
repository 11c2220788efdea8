//! Counts how often a path meets the same open branch, which is how loops are bounded.
//!
//! This decides which paths are left out, so a branch must count only when it is really run again.

use std::hash::{BuildHasher, Hash};

use ferrosol_target::stack::{self, StepOutcome};
use ferrosol_target::{Opcode, U256};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Machine;
use crate::term::{Term, Terms};

/// A check is a branch with one side that reverts within this many instructions.
const CHECK_LENGTH: usize = 120;
/// A loop with a known number of rounds may repeat its checks. They do not multiply the paths.
const MAX_CHECK_REPEATS: u8 = 70;

/// How often each branch has been open, by a hash of its offset and of its callers.
pub(super) type BranchCounts = FxHashMap<u64, u8>;

impl Machine {
    /// Counts the `JUMPI` at which the machine has stopped. Returns whether it may go both ways.
    pub(crate) fn count_branch(&mut self, max_repeats: u8, terms: &Terms) -> bool {
        if self.last_counted.replace(self.instruction_count) == Some(self.instruction_count) {
            return true;
        }
        let count = self.branch_counts.entry(self.site(terms)).or_default();
        *count += 1;
        let count = *count;
        count <= max_repeats || (count <= MAX_CHECK_REPEATS && self.is_at_check(terms))
    }

    /// The return addresses on the stack tell the calls of a shared function apart. They are taken
    /// as a set, so that a recursion comes back to the same site.
    fn site(&self, terms: &Terms) -> u64 {
        let mut callers: Vec<Term> = self.stack.clone();
        callers.retain(|&word| {
            let value = terms.value(word);
            value.is_some_and(|value| self.program.is_jump_target(value) == Some(true))
        });
        callers.sort_unstable();
        callers.dedup();
        hash_of((self.pc, callers))
    }

    fn is_at_check(&self, terms: &Terms) -> bool {
        let mut stack: Vec<Option<U256>> = self.stack.iter().map(|&t| terms.value(t)).collect();
        let target = stack.pop().flatten().map(|word| word.saturating_to());
        stack.pop();
        let mut sides = target.into_iter().chain([self.pc + 1]);
        sides.any(|start| self.soon_reverts(start, stack.clone()).is_some())
    }

    fn soon_reverts(&self, mut pc: usize, mut stack: Vec<Option<U256>>) -> Option<()> {
        for _ in 0..CHECK_LENGTH {
            let (instruction, _) = self.program.instruction(pc)?;
            pc += instruction.size();
            match stack::step(&mut stack, instruction, Some) {
                StepOutcome::Done => {}
                StepOutcome::Operation(Opcode::Revert | Opcode::Invalid, _) => return Some(()),
                StepOutcome::Operation(Opcode::Jump, target) => pc = target[0]?.saturating_to(),
                StepOutcome::Operation(opcode, _) if opcode != Opcode::JumpI && !opcode.halts() => {
                    stack.resize(stack.len() + opcode.outputs(), None);
                }
                _ => return None,
            }
        }
        None
    }
}

fn hash_of(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}
