//! What memory, storage and the world are known to hold at one point.

use ferrosol_ir::{Function, Op, Opcode, Spaces, Value};

use crate::analysis::memory::{self, Address, Area, Region};
use crate::analysis::storage::{self, Slots};
use crate::body::Context;

/// The most entries kept of each kind. It bounds the cost of a store, and how long values stay live.
const CAPACITY: usize = 24;

#[derive(Clone, Default)]
pub(super) struct State {
    words: Vec<(Region, Value)>,
    reads: Vec<Read>,
}

/// The result of an opcode with at most one operand that reads something other than memory.
#[derive(Clone, Copy, PartialEq)]
struct Read {
    opcode: Opcode,
    operand: Option<Value>,
    result: Value,
}

impl State {
    pub(super) fn word_at(&self, address: Address) -> Option<Value> {
        self.words
            .iter()
            .find(|(region, _)| region.start == Some(address))
            .map(|entry| entry.1)
    }

    pub(super) fn set_word(&mut self, region: Region, value: Value) {
        if self.words.len() == CAPACITY {
            let oldest = usize::from(self.words[0].0 == Region::free_pointer());
            self.words.remove(oldest);
        }
        self.words.push((region, value));
    }

    pub(super) fn result_of(&self, opcode: Opcode, operand: Option<Value>) -> Option<Value> {
        self.reads
            .iter()
            .find(|read| read.opcode == opcode && read.operand == operand)
            .map(|read| read.result)
    }

    pub(super) fn set_result(&mut self, opcode: Opcode, operand: Option<Value>, result: Value) {
        if self.reads.len() == CAPACITY {
            self.reads.remove(0);
        }
        self.reads.push(Read {
            opcode,
            operand,
            result,
        });
    }

    /// Keeps what `other` knows too.
    pub(super) fn intersect(&mut self, other: &State) {
        self.words.retain(|entry| other.words.contains(entry));
        self.reads.retain(|read| other.reads.contains(read));
    }

    /// Forgets whatever an instruction may change.
    pub(super) fn forget_writes(
        &mut self,
        function: &Function,
        context: &Context,
        op: Op,
        args: &[Value],
        in_heap: impl Fn(Value) -> bool,
    ) {
        // A value that is reused across a recursive call would take a word of the stack at every level.
        if context.may_recurse(op) {
            *self = State::default();
            return;
        }
        if !self.words.is_empty()
            && let Some(written) = memory::access(function, context, op, args, in_heap).write
            && written.area != Area::NONE
        {
            self.words
                .retain(|(region, _)| !region.may_overlap(&written));
        }
        if let Op::Object(_) = op {
            self.words
                .retain(|(region, _)| region.survives_allocation());
        }
        let mut spaces = context.effects(op).writes;
        // Code measures its gas between two reads of the meter, so no load is merged across one.
        if spaces.contains(Spaces::METER) {
            spaces |= Spaces::STATE;
        }
        if spaces.intersects(Spaces::OUTSIDE) {
            let spares_slot = |slot: Value| match op {
                Op::Evm(Opcode::SStore | Opcode::TStore) => {
                    !storage::may_alias(function, args[0], slot)
                }
                Op::Call(callee) if !spaces.contains(Spaces::METER) => !context.summaries[callee]
                    .mod_ref
                    .written
                    .slots
                    .meets(Slots::of(function, slot)),
                _ => false,
            };
            self.reads.retain(|read| match (read.opcode, read.operand) {
                _ if !read.opcode.effects().reads.intersects(spaces) => true,
                (Opcode::SLoad | Opcode::TLoad, Some(slot)) => spares_slot(slot),
                _ => false,
            });
        }
    }
}
