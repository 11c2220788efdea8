//! Records what the compared code does in one transaction on one chain.

use std::hash::BuildHasher;

use ferrosol_chain::{ACCOUNTS, Address, FrameCode, Probe, Reply, Status};
use ferrosol_target::{Opcode, U256};
use rustc_hash::FxBuildHasher;

use super::index::{CodeIndex, EntryId};
use crate::addresses::{STAND_INS, address_word};
use crate::code::{Edge, PANIC_SELECTOR};

/// How many comparisons, and how many reads of storage, are kept of one transaction.
const MAX_HINTS: usize = 768;

const WATCHED: [Opcode; 24] = {
    use Opcode::*;
    [
        JumpI,
        Lt,
        Gt,
        SLt,
        SGt,
        Eq,
        IsZero,
        Sub,
        Xor,
        Mul,
        Div,
        ExtCodeSize,
        SLoad,
        SStore,
        TStore,
        Log0,
        Log1,
        Log2,
        Log3,
        Log4,
        Timestamp,
        Number,
        ChainId,
        SelfDestruct,
    ]
};

#[derive(Default)]
pub(crate) struct Trace {
    /// The frames in the order of their start.
    pub frames: Vec<FrameTrace>,
    pub comparisons: Vec<Comparison>,
    /// The slots of storage that were read, each with its account.
    pub loads: Vec<(Address, U256)>,
    /// Whether the code has read the time, the number of the block or the id of the chain.
    pub reads_block: bool,
    /// The indexes of the frames that have not ended.
    open: Vec<usize>,
}

pub(crate) struct FrameTrace {
    /// The entry point that runs. There are several if contracts have the same code, and none if
    /// the code is not compared.
    pub entries: Vec<EntryId>,
    pub owner: Address,
    pub is_creation: bool,
    pub edges: Vec<Edge>,
    /// How many of the edges come before the frame's last write, log or panic.
    pub edges_before_effect: usize,
    /// Whether the frame has succeeded, and so has each frame around it.
    pub is_kept: bool,
    pub gas: u64,
    /// A hash of its owner, its status and its output, unless that is new code.
    pub outcome: u64,
    /// How many products and quotients were not zero. Where a formula gives zero, this tells how
    /// near its inputs are to giving more.
    pub nonzero_products: usize,
}

/// Two words that the code has compared.
#[derive(Clone, Copy)]
pub(crate) struct Comparison {
    pub operands: [U256; 2],
    /// Whether it asks which is greater, and not only whether they are equal.
    pub is_ordered: bool,
    pub offset: usize,
    pub frame: usize,
    /// The index of the next edge that the frame takes.
    pub next_edge: usize,
}

/// Adds the frames of one build to its [`Trace`].
pub(super) struct Tracer<'a, 'c> {
    pub index: &'a mut CodeIndex<'c>,
    pub trace: &'a mut Trace,
    /// The operands of the last `SUB` or `XOR`, with which optimized code tests for equality.
    pub last_difference: [U256; 2],
}

impl Tracer<'_, '_> {
    fn compare(&mut self, frame: usize, offset: usize, operands: [U256; 2], is_ordered: bool) {
        if self.trace.comparisons.len() < MAX_HINTS {
            self.trace.comparisons.push(Comparison {
                operands,
                is_ordered,
                offset,
                frame,
                next_edge: self.trace.frames[frame].edges.len(),
            });
        }
    }

    /// Notes a test of whether a word is zero, unless the word is the result of a comparison.
    fn test_for_zero(&mut self, frame: usize, offset: usize, word: U256) {
        let next_edge = self.trace.frames[frame].edges.len();
        let last = self.trace.comparisons.last();
        if word <= U256::ONE
            && last.is_some_and(|last| last.frame == frame && last.next_edge == next_edge)
        {
            return;
        }
        let [a, b] = self.last_difference;
        let is_difference = word == a.wrapping_sub(b) || word == a ^ b;
        self.compare(
            frame,
            offset,
            if is_difference {
                [a, b]
            } else {
                [word, U256::ZERO]
            },
            false,
        );
    }
}

impl Probe for Tracer<'_, '_> {
    fn opcodes(&self) -> &[Opcode] {
        &WATCHED
    }

    fn start(&mut self, code: FrameCode) {
        self.trace.open.push(self.trace.frames.len());
        self.trace.frames.push(FrameTrace {
            entries: self.index.entry_points(&code),
            owner: code.owner,
            is_creation: code.hash.is_none(),
            edges: Vec::new(),
            edges_before_effect: 0,
            is_kept: true,
            gas: 0,
            outcome: 0,
            nonzero_products: 0,
        });
    }

    fn before(&mut self, offset: usize, opcode: Opcode, stack: &[U256]) {
        let Some(&index) = self.trace.open.last() else {
            return;
        };
        let frame = &mut self.trace.frames[index];
        if frame.entries.is_empty() {
            return;
        }
        match (opcode, stack) {
            (Opcode::JumpI, &[.., condition, _]) => {
                self.test_for_zero(index, offset, condition);
                self.trace.frames[index]
                    .edges
                    .push(Edge::new(offset, !condition.is_zero()));
            }
            (Opcode::IsZero, &[.., word]) => self.test_for_zero(index, offset, word),
            (Opcode::Sub | Opcode::Xor, &[.., b, a]) => self.last_difference = [a, b],
            (Opcode::Lt | Opcode::Gt | Opcode::SLt | Opcode::SGt | Opcode::Eq, &[.., b, a]) => {
                self.compare(index, offset, [a, b], opcode != Opcode::Eq);
            }
            (Opcode::Mul | Opcode::Div, &[.., b, a]) => {
                let least = if opcode == Opcode::Div { b } else { U256::ONE };
                frame.nonzero_products += usize::from(a >= least && !b.is_zero());
            }
            (Opcode::ExtCodeSize, &[.., account]) => {
                // This is like a comparison with an account of the other kind.
                let is_stand_in = STAND_INS.map(address_word).contains(&account);
                let other = if is_stand_in {
                    ACCOUNTS[1]
                } else {
                    STAND_INS[0]
                };
                self.compare(index, offset, [account, address_word(other)], false);
            }
            (Opcode::SLoad, &[.., slot]) => {
                if self.trace.loads.len() < MAX_HINTS {
                    self.trace.loads.push((frame.owner, slot));
                }
            }
            (Opcode::Timestamp | Opcode::Number | Opcode::ChainId, _) => {
                self.trace.reads_block = true
            }
            _ => frame.edges_before_effect = frame.edges.len(),
        }
    }

    fn stop(&mut self, reply: &Reply) {
        let Some(index) = self.trace.open.pop() else {
            return;
        };
        let frame = &mut self.trace.frames[index];
        frame.gas = reply.gas_used();
        let is_code = frame.is_creation && reply.status == Status::Success;
        let output = (!is_code).then_some(&reply.output);
        frame.outcome = FxBuildHasher.hash_one((frame.owner, reply.status as u8, output));
        if reply.status == Status::Success {
            if frame.is_creation {
                for entry in &frame.entries {
                    self.index.learn_runtime(entry.contract, &reply.output);
                }
            }
            return;
        }
        if reply.status != Status::Revert || reply.output.starts_with(&PANIC_SELECTOR) {
            frame.edges_before_effect = frame.edges.len();
        }
        for undone in &mut self.trace.frames[index..] {
            undone.is_kept = false;
        }
    }
}
