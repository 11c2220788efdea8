//! Tells whether a difference comes from where the heap starts.
//!
//! An allocation panics if it would end past 2^64. For a length just below that, the outcome depends
//! on the address of the new object, in which correct builds may differ. The build that does not
//! panic then fails in another way, because no call can pay for so much memory.

use std::ops::Range;

use ferrosol_chain::{Observer, Receipt, Status, TraceStep};
use ferrosol_target::{Opcode, U256};

use crate::code::PANIC_SELECTOR;

const ALLOCATION_PANIC: u8 = 0x41;
/// The ends that are below the limit by less than a heap can measure.
const NEAR_LIMIT: Range<u64> = u64::MAX - (1 << 24)..u64::MAX;

/// Watches a run for a sum that is just below the limit.
#[derive(Default)]
pub(super) struct HeapLimit {
    pub is_approached: bool,
}

pub(super) fn is_allocation_panic(receipt: &Receipt) -> bool {
    let code = receipt.outcome.output.strip_prefix(&PANIC_SELECTOR);
    receipt.outcome.status == Status::Revert
        && code == Some(&U256::from(ALLOCATION_PANIC).to_be_bytes::<32>())
}

impl Observer for HeapLimit {
    fn step(&mut self, step: TraceStep) {
        if step.opcode == Opcode::Add as u8
            && let Some(sum) = step.stack.last()
        {
            self.is_approached |= NEAR_LIMIT.contains(&sum.saturating_to());
        }
    }
}
