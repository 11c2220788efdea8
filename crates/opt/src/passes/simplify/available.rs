//! The loads whose results are available at one point: what memory, storage and the rest of the
//! state are known to hold.
//!
//! A load or a store adds an entry. An instruction that may write removes every entry that alias
//! analysis cannot separate from the write. Forgetting an entry is always sound, so the lists are
//! short and drop their oldest entries.

use ferrosol_ir::tuning::passes::simplify::MAX_AVAILABLE_LOADS;
use ferrosol_ir::{Function, Op, Opcode, Spaces, Value};

use crate::analysis::memory::{self, MemoryAddress, MemoryRegion, MemorySet};
use crate::analysis::storage::{self, SlotSet};
use crate::body::PassContext;

/// The values that loads would give. Both lists have their oldest entry first.
#[derive(Clone, Default)]
pub(crate) struct AvailableLoads {
    words: Vec<KnownWord>,
    reads: Vec<KnownRead>,
}

/// The content of one word of memory.
#[derive(Clone, Copy, PartialEq)]
struct KnownWord {
    region: MemoryRegion,
    value: Value,
}

/// The result of an opcode that reads something other than memory, such as `SLOAD` or
/// `RETURNDATASIZE`. Such an opcode has at most one operand.
#[derive(Clone, Copy, PartialEq)]
struct KnownRead {
    opcode: Opcode,
    operand: Option<Value>,
    result: Value,
}

impl AvailableLoads {
    /// The content of the word of memory that starts at `address`.
    pub(super) fn word_at(&self, address: MemoryAddress) -> Option<Value> {
        let known = self
            .words
            .iter()
            .find(|word| word.region.start == Some(address))?;
        Some(known.value)
    }

    /// The content of a region of one word.
    pub(super) fn word_in(&self, region: &MemoryRegion) -> Option<Value> {
        self.word_at(region.start?)
    }

    /// Records that a region of one word holds `value`.
    pub(super) fn set_word(&mut self, region: MemoryRegion, value: Value) {
        if self.words.len() == MAX_AVAILABLE_LOADS {
            // Every allocation needs the free memory pointer, so it is never the one to go.
            let evicted = usize::from(self.words[0].region == MemoryRegion::free_pointer());
            self.words.remove(evicted);
        }
        self.words.push(KnownWord { region, value });
    }

    /// What an opcode that does not read memory would give.
    pub(crate) fn result_of(&self, opcode: Opcode, operand: Option<Value>) -> Option<Value> {
        let known = self
            .reads
            .iter()
            .find(|read| read.opcode == opcode && read.operand == operand)?;
        Some(known.result)
    }

    /// Each operand for which the result of an opcode is known, with that result.
    pub(crate) fn results_of(&self, opcode: Opcode) -> impl Iterator<Item = (Value, Value)> {
        let reads = self.reads.iter().filter(move |read| read.opcode == opcode);
        reads.filter_map(|read| Some((read.operand?, read.result)))
    }

    /// Records what an opcode that does not read memory would give.
    pub(crate) fn set_result(&mut self, opcode: Opcode, operand: Option<Value>, result: Value) {
        if self.reads.len() == MAX_AVAILABLE_LOADS {
            self.reads.remove(0);
        }
        self.reads.push(KnownRead {
            opcode,
            operand,
            result,
        });
    }

    /// Keeps only the entries that `other` has too, as where two paths meet.
    pub(crate) fn intersect(&mut self, other: &AvailableLoads) {
        self.words.retain(|entry| other.words.contains(entry));
        self.reads.retain(|read| other.reads.contains(read));
    }

    /// Forgets whatever an instruction may change.
    pub(crate) fn invalidate(
        &mut self,
        function: &Function,
        context: &PassContext,
        op: Op,
        args: &[Value],
        is_heap_pointer: impl Fn(Value) -> bool,
    ) {
        // A value that is reused across a recursive call takes a word of the stack at every level.
        if context.may_recurse(op) {
            *self = AvailableLoads::default();
            return;
        }

        if !self.words.is_empty()
            && let Some(written) =
                memory::access(function, context, op, args, is_heap_pointer).write
            && written.area != MemorySet::NONE
        {
            self.words.retain(|word| !word.region.may_overlap(&written));
        }
        // A new object takes over the unallocated memory past the free memory pointer.
        if let Op::Object(_) = op {
            self.words.retain(|word| word.region.survives_allocation());
        }

        self.invalidate_reads(function, context, op, args);
    }

    /// Forgets what an instruction may change outside memory.
    fn invalidate_reads(
        &mut self,
        function: &Function,
        context: &PassContext,
        op: Op,
        args: &[Value],
    ) {
        let mut written = context.effects(op).writes;
        // Code may measure the gas between two reads of the meter, so no load is merged across one.
        let reads_meter = written.contains(Spaces::METER);
        if reads_meter {
            written |= Spaces::STATE;
        }
        if !written.intersects(Spaces::OUTSIDE) {
            return;
        }

        let preserves_slot = |slot: Value| match op {
            Op::Evm(Opcode::SStore | Opcode::TStore) => {
                !storage::may_alias(function, args[0], slot)
            }
            Op::Call(callee) if !reads_meter => {
                let written_slots = context.summaries[callee].mod_ref.written.slots;
                !written_slots.intersects(SlotSet::of(function, slot))
            }
            _ => false,
        };
        self.reads.retain(|read| {
            if !read.opcode.effects().reads.intersects(written) {
                return true;
            }
            let is_slot_load = matches!(read.opcode, Opcode::SLoad | Opcode::TLoad);
            is_slot_load && read.operand.is_some_and(preserves_slot)
        });
    }
}
