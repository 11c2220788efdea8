//! Alias analysis for memory: which bytes an instruction touches, and whether two accesses overlap.
//!
//! Types prove nothing about aliasing, so the analysis looks only at how addresses are computed. It
//! describes each access by a [`MemoryRegion`], and has three ways to show two regions disjoint:
//!
//! 1. **By offset.** Both are at constant offsets from the same base, and one ends before the other
//!    starts.
//! 2. **By area.** One lies in the 128 bytes below the heap, and the other lies in the heap or in
//!    other bytes below it.
//! 3. **By provenance.** One lies in an [`Op::Object`], and the other is seen to come from
//!    elsewhere.
//!
//! Only under [`MemoryModel::Bounded`] does an address have a provenance, because only there has
//! every offset from a pointer been proved to stay within its allocation. Under the other models,
//! the third rule is not used, and the second knows an address to be in the heap only if it is a
//! constant or a constant offset from the start of the heap.
//!
//! In a bounded function with the parameters `p` and `i`, these are the regions of some words:
//!
//! ```text
//! address            base   offset   area          provenance
//! 0x20               zero   32       bytes 32..64  unknown
//! p                  p      0        any           the caller
//! q = add 32, p      p      32       any           the caller
//! o = object 2       o      0        the heap      the object o
//! e = add i, o       e      0        the heap      the object o
//! ```
//!
//! So `p` and `q` are disjoint by offset, `0x20` and `e` by area, and `p` and `e` by provenance.
//! But `o` and `e` may overlap, and so may `0x20` and `p`.
//!
//! An address that comes from the free memory pointer is in no object that exists. It may point to
//! unallocated memory, though, which the next object takes over. So an allocation invalidates what
//! is known there: see [`MemoryRegion::survives_allocation`].

use ferrosol_ir::tuning::analysis::MAX_PROVENANCE_DEPTH;
use ferrosol_ir::{Block, Function, InstData, MemoryModel, Op, Opcode, U256, Value, ValueDef};

use crate::body::PassContext;
pub(crate) use crate::summary::MemorySet;

/// The number of bytes below the heap: scratch space, the free memory pointer and the zero slot.
const LOW_BYTES: i64 = Op::HEAP_BASE as i64;
/// The size of a word in bytes.
const WORD_SIZE: u32 = 32;

/// The part of an address that is not a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BasePointer {
    /// None: the address is absolute.
    Zero,
    /// The start of the heap, which the back end fixes when it knows how much it spills.
    HeapStart,
    /// Any other value.
    Value(Value),
}

/// An address, as a base plus a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct MemoryAddress {
    pub base: BasePointer,
    pub offset: i64,
}

impl MemoryAddress {
    pub(crate) fn absolute(address: u32) -> MemoryAddress {
        MemoryAddress {
            base: BasePointer::Zero,
            offset: address.into(),
        }
    }

    pub(crate) fn plus(self, bytes: u32) -> MemoryAddress {
        MemoryAddress {
            offset: self.offset + i64::from(bytes),
            ..self
        }
    }

    /// Splits a value into a base and an offset.
    fn of(function: &Function, value: Value) -> MemoryAddress {
        if let Some(address) = small_constant(function, value) {
            return MemoryAddress::absolute(address);
        }
        let (base, offset) = split_offset(function, value).unwrap_or((value, 0));
        match function.definition(base).map(|inst| inst.op) {
            Some(Op::HeapStart(start)) => MemoryAddress {
                base: BasePointer::HeapStart,
                offset,
            }
            .plus(start),
            _ => MemoryAddress {
                base: BasePointer::Value(base),
                offset,
            },
        }
    }
}

/// The word of a value that is a constant below 2^32.
fn small_constant(function: &Function, value: Value) -> Option<u32> {
    u32::try_from(function.as_constant(value)?).ok()
}

/// Converts a number of bytes to words, if it is a small constant and a multiple of a word.
pub(crate) fn as_word_count(function: &Function, bytes: Value) -> Option<u32> {
    let bytes = small_constant(function, bytes)?;
    bytes.is_multiple_of(WORD_SIZE).then_some(bytes / WORD_SIZE)
}

/// If a value is another value plus or minus a small constant, returns that value and the offset.
fn split_offset(function: &Function, value: Value) -> Option<(Value, i64)> {
    let inst = function.definition(value)?;
    let offset = |operand: Value| small_constant(function, operand).map(i64::from);
    match (inst.op, &inst.args[..]) {
        // In a simplified sum, the constant comes first.
        (Op::Evm(Opcode::Add), &[constant, base]) => Some((base, offset(constant)?)),
        (Op::Evm(Opcode::Sub), &[base, constant]) => Some((base, -offset(constant)?)),
        _ => None,
    }
}

/// The allocation that a region lies in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Provenance {
    /// It may lie anywhere.
    Unknown,
    /// The [`Op::Object`] that has this result.
    Object(Value),
    /// The function was given the address, so it is in none of the function's own objects.
    Caller,
    /// The address comes from the free memory pointer. It is in no live object, but it may point to
    /// unallocated memory.
    FreePointer,
}

impl Provenance {
    /// Follows a heap pointer through at most `depth` additions to where it comes from.
    fn of_heap_pointer(function: &Function, address: Value, depth: u32) -> Provenance {
        let Some(inst) = function.definition(address) else {
            return Provenance::Unknown;
        };
        match (inst.op, &inst.args[..]) {
            (Op::Object(_), _) => Provenance::Object(address),
            (Op::FreePointer | Op::HeapStart(_), _) => Provenance::FreePointer,
            (Op::Evm(Opcode::Add), &[a, b]) if depth > 0 => {
                match Provenance::of_heap_pointer(function, b, depth - 1) {
                    Provenance::Unknown => Provenance::of_heap_pointer(function, a, depth - 1),
                    known => known,
                }
            }
            _ => Provenance::Unknown,
        }
    }

    /// Whether one is an object, and the other is known to be something else.
    fn is_disjoint(self, other: Provenance) -> bool {
        match (self, other) {
            (Provenance::Unknown, _) | (_, Provenance::Unknown) => false,
            (Provenance::Object(_), _) | (_, Provenance::Object(_)) => self != other,
            _ => false,
        }
    }
}

/// The bytes that one access may touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct MemoryRegion {
    /// `None` if only the area is known.
    pub start: Option<MemoryAddress>,
    /// The length in bytes, if it is a constant.
    pub length: Option<u32>,
    /// A coarse set that contains the region.
    pub area: MemorySet,
    provenance: Provenance,
}

impl MemoryRegion {
    /// The region at a constant address.
    pub(crate) fn absolute(address: u32, length: u32) -> MemoryRegion {
        MemoryRegion::starting_at(MemoryAddress::absolute(address), Some(length), false)
    }

    /// The two words of scratch space.
    pub(crate) fn scratch() -> MemoryRegion {
        MemoryRegion::absolute(0, Op::FREE_POINTER)
    }

    /// The word that holds the free memory pointer.
    pub(crate) fn free_pointer() -> MemoryRegion {
        MemoryRegion::absolute(Op::FREE_POINTER, WORD_SIZE)
    }

    /// The word at an address. `in_heap` says whether the address is known to be a heap pointer.
    pub(crate) fn word(function: &Function, address: Value, in_heap: bool) -> MemoryRegion {
        MemoryRegion::of(function, address, Some(WORD_SIZE), in_heap)
    }

    /// All of an [`Op::Object`] that has this result and this many words.
    pub(crate) fn object(function: &Function, address: Value, words: u32) -> MemoryRegion {
        MemoryRegion::of(function, address, words.checked_mul(WORD_SIZE), true)
    }

    fn of(function: &Function, address: Value, length: Option<u32>, in_heap: bool) -> MemoryRegion {
        let start = MemoryAddress::of(function, address);
        if function.attributes.memory != MemoryModel::Bounded {
            // An offset from a heap pointer may lead anywhere here, so `in_heap` proves nothing.
            let is_past_heap_start = start.base == BasePointer::HeapStart && start.offset >= 0;
            return MemoryRegion::starting_at(start, length, is_past_heap_start);
        }

        let provenance = match start.base {
            BasePointer::Value(base)
                if function.values[base] == ValueDef::Parameter(Block::ENTRY) =>
            {
                Provenance::Caller
            }
            _ if in_heap => Provenance::of_heap_pointer(function, address, MAX_PROVENANCE_DEPTH),
            _ => Provenance::Unknown,
        };
        MemoryRegion {
            provenance,
            ..MemoryRegion::starting_at(start, length, in_heap)
        }
    }

    fn anywhere_in(area: MemorySet) -> MemoryRegion {
        MemoryRegion {
            start: None,
            length: None,
            area,
            provenance: Provenance::Unknown,
        }
    }

    fn starting_at(start: MemoryAddress, length: Option<u32>, in_heap: bool) -> MemoryRegion {
        let area = if length == Some(0) {
            MemorySet::NONE
        } else if start.base == BasePointer::Zero {
            absolute_area(start.offset, length)
        } else if in_heap {
            MemorySet::HEAP
        } else {
            MemorySet::ALL
        };
        MemoryRegion {
            start: Some(start),
            length,
            area,
            provenance: Provenance::Unknown,
        }
    }

    /// How many bytes after this region's start the other starts, if both have the same base.
    fn distance_to(&self, other: &MemoryRegion) -> Option<i64> {
        let start = self.start?;
        let other_start = other.start?;
        (start.base == other_start.base).then(|| other_start.offset - start.offset)
    }

    /// Whether this region is known to end at or before the start of the other.
    fn ends_before(&self, other: &MemoryRegion) -> bool {
        match (self.distance_to(other), self.length) {
            (Some(distance), Some(length)) => i64::from(length) <= distance,
            _ => false,
        }
    }

    /// Whether the two regions may have a byte in common.
    pub(crate) fn may_overlap(&self, other: &MemoryRegion) -> bool {
        self.area.intersects(other.area)
            && !self.provenance.is_disjoint(other.provenance)
            && !self.ends_before(other)
            && !other.ends_before(self)
    }

    /// Whether the region surely keeps its contents when an object is placed at the free memory
    /// pointer.
    pub(crate) fn survives_allocation(&self) -> bool {
        !self.area.heap || matches!(self.provenance, Provenance::Object(_) | Provenance::Caller)
    }

    /// Whether this region surely contains every byte of the other.
    pub(crate) fn covers(&self, other: &MemoryRegion) -> bool {
        match (self.distance_to(other), self.length, other.length) {
            (Some(distance @ 0..), Some(outer), Some(inner)) => {
                distance + i64::from(inner) <= i64::from(outer)
            }
            _ => false,
        }
    }

    /// The bytes below the heap that are surely in the region, one bit for each.
    pub(crate) fn certain_low_bytes(&self) -> u128 {
        let is_absolute = self
            .start
            .is_some_and(|start| start.base == BasePointer::Zero);
        if is_absolute && self.length.is_some() {
            self.area.low
        } else {
            0
        }
    }
}

/// The bytes from a constant address on. Without a length, they reach to the end of memory.
fn absolute_area(start: i64, length: Option<u32>) -> MemorySet {
    let bytes_from = |address: i64| {
        u128::MAX
            .checked_shl(address.min(LOW_BYTES) as u32)
            .unwrap_or(0)
    };
    let end = length.map_or(i64::MAX, |length| start + i64::from(length));
    MemorySet {
        low: bytes_from(start) & !bytes_from(end),
        heap: end > LOW_BYTES,
    }
}

/// What one instruction does to memory.
#[derive(Default)]
pub(crate) struct MemoryAccess {
    /// What it may read.
    pub read: Option<MemoryRegion>,
    /// What it may write.
    pub write: Option<MemoryRegion>,
    /// Whether it surely writes every byte of `write`.
    pub must_write: bool,
}

impl MemoryAccess {
    fn may_read(region: MemoryRegion) -> MemoryAccess {
        MemoryAccess {
            read: Some(region),
            ..MemoryAccess::default()
        }
    }

    fn may_write(region: MemoryRegion) -> MemoryAccess {
        MemoryAccess {
            write: Some(region),
            ..MemoryAccess::default()
        }
    }

    fn anywhere_in(read: MemorySet, written: MemorySet) -> MemoryAccess {
        MemoryAccess {
            read: Some(MemoryRegion::anywhere_in(read)),
            write: Some(MemoryRegion::anywhere_in(written)),
            must_write: false,
        }
    }
}

/// What an operation does to memory. `in_heap` says whether a value is known to be a heap pointer.
pub(crate) fn access(
    function: &Function,
    context: &PassContext,
    op: Op,
    args: &[Value],
    in_heap: impl Fn(Value) -> bool,
) -> MemoryAccess {
    match op {
        // The size of memory depends on every earlier access.
        Op::Evm(Opcode::MSize) => MemoryAccess::may_read(MemoryRegion::anywhere_in(MemorySet::ALL)),
        Op::Evm(opcode) => opcode_access(function, opcode, args, in_heap),
        Op::Call(callee) => {
            let mod_ref = &context.summaries[callee].mod_ref;
            MemoryAccess::anywhere_in(mod_ref.read.memory, mod_ref.written.memory)
        }
        Op::Verbatim(_) => MemoryAccess::anywhere_in(MemorySet::ALL, MemorySet::ALL),
        Op::Alloc | Op::Object(_) => MemoryAccess {
            read: Some(MemoryRegion::free_pointer()),
            write: Some(MemoryRegion::free_pointer()),
            must_write: true,
        },
        Op::FreePointer => MemoryAccess::may_read(MemoryRegion::free_pointer()),
        Op::Reclaim => MemoryAccess::may_write(MemoryRegion::free_pointer()),
        Op::MappingSlot | Op::DataSlot => MemoryAccess::may_write(MemoryRegion::scratch()),
        Op::SetImmutable(_) => {
            MemoryAccess::may_write(MemoryRegion::of(function, args[0], None, in_heap(args[0])))
        }
        _ => MemoryAccess::default(),
    }
}

fn opcode_access(
    function: &Function,
    opcode: Opcode,
    args: &[Value],
    in_heap: impl Fn(Value) -> bool,
) -> MemoryAccess {
    let mut access = MemoryAccess::default();
    for range in opcode.memory_ranges() {
        let length = match range.length {
            Some(index) => small_constant(function, args[index]),
            None if opcode == Opcode::MStore8 => Some(1),
            None => Some(WORD_SIZE),
        };
        let start = args[range.start];
        let region = MemoryRegion::of(function, start, length, in_heap(start));
        if range.is_written {
            access.write = Some(region);
            // A call, which is the only writer with a result, writes only as much as is returned.
            access.must_write = opcode.outputs() == 0;
        } else {
            access.read = Some(region);
        }
    }
    access
}

/// Whether an instruction looks like an allocation. This is an estimate: no proof may rest on it.
pub(crate) fn allocates(function: &Function, context: &PassContext, inst: &InstData) -> bool {
    match inst.op {
        Op::Alloc | Op::Object(_) => true,
        Op::Call(callee) => context.summaries[callee].allocates,
        Op::Evm(Opcode::MStore) => {
            function.as_constant(inst.args[0]) == Some(&U256::from(Op::FREE_POINTER))
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use ferrosol_ir::{Origin, Values};
    use ferrosol_source::Span;

    use super::*;

    fn emit(function: &mut Function, op: Op, args: &[Value]) -> Value {
        let inst = function.add_inst(op, Values::from_slice(args), 1, Origin::NONE);
        function.insts[inst].result()
    }

    /// The regions of the words at `0x20`, `p`, `q`, `o` and `e` in the example at the top.
    fn example(model: MemoryModel) -> [MemoryRegion; 5] {
        let mut function = Function::new("f", Span::NONE, 2, 0);
        function.attributes.memory = model;
        let p = function.parameters()[0];
        let i = function.parameters()[1];
        let constant = function.constant(U256::from(32));
        let q = emit(&mut function, Opcode::Add.into(), &[constant, p]);
        let o = emit(&mut function, Op::Object(2), &[]);
        let e = emit(&mut function, Opcode::Add.into(), &[i, o]);
        [constant, p, q, o, e]
            .map(|value| MemoryRegion::word(&function, value, [o, e].contains(&value)))
    }

    #[test]
    fn bounded_code_has_three_ways_to_separate_regions() {
        let [scratch, p, q, o, e] = example(MemoryModel::Bounded);
        assert!(!p.may_overlap(&q) && !q.may_overlap(&p));
        assert!(!scratch.may_overlap(&e));
        assert!(!p.may_overlap(&e));
        assert!(o.may_overlap(&e));
        assert!(scratch.may_overlap(&p));
        assert!(
            scratch.survives_allocation() && q.survives_allocation() && e.survives_allocation()
        );
    }

    #[test]
    fn exposed_code_has_no_provenance() {
        let [scratch, p, q, _, e] = example(MemoryModel::Exposed);
        assert!(!p.may_overlap(&q));
        assert!(scratch.may_overlap(&e));
        assert!(p.may_overlap(&e));
        assert!(!e.survives_allocation());
    }

    #[test]
    fn one_byte_decides_overlap_and_cover() {
        let region = MemoryRegion::absolute(256, 64);
        assert!(region.may_overlap(&MemoryRegion::absolute(319, 32)));
        assert!(!region.may_overlap(&MemoryRegion::absolute(320, 32)));
        assert!(region.may_overlap(&MemoryRegion::absolute(225, 32)));
        assert!(!region.may_overlap(&MemoryRegion::absolute(224, 32)));
        assert!(
            region.covers(&MemoryRegion::absolute(256, 32))
                && region.covers(&MemoryRegion::absolute(288, 32))
        );
        assert!(
            !region.covers(&MemoryRegion::absolute(255, 32))
                && !region.covers(&MemoryRegion::absolute(289, 32))
        );
    }
}
