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

use crate::body::Context;
pub(crate) use crate::summary::Area;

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
// RENAME MemoryAddress
pub(crate) struct Address {
    pub base: BasePointer,
    pub offset: i64,
}

impl Address {
    // RENAME absolute
    pub(crate) fn fixed(address: u32) -> Address {
        Address {
            base: BasePointer::Zero,
            offset: address.into(),
        }
    }

    pub(crate) fn plus(self, bytes: u32) -> Address {
        Address {
            offset: self.offset + i64::from(bytes),
            ..self
        }
    }

    /// Splits a value into a base and an offset.
    fn of(function: &Function, value: Value) -> Address {
        if let Some(address) = small_constant(function, value) {
            return Address::fixed(address);
        }
        let (base, offset) = split_offset(function, value).unwrap_or((value, 0));
        match function.definition(base).map(|inst| inst.op) {
            Some(Op::HeapStart(start)) => Address {
                base: BasePointer::HeapStart,
                offset,
            }
            .plus(start),
            _ => Address {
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
// RENAME MemoryRegion
pub(crate) struct Region {
    /// `None` if only the area is known.
    pub start: Option<Address>,
    /// The length in bytes, if it is a constant.
    pub length: Option<u32>,
    /// A coarse set that contains the region.
    pub area: Area,
    provenance: Provenance,
}

impl Region {
    /// The region at a constant address.
    // RENAME absolute
    pub(crate) fn fixed(address: u32, length: u32) -> Region {
        Region::starting_at(Address::fixed(address), Some(length), false)
    }

    /// The two words of scratch space.
    pub(crate) fn scratch() -> Region {
        Region::fixed(0, Op::FREE_POINTER)
    }

    /// The word that holds the free memory pointer.
    pub(crate) fn free_pointer() -> Region {
        Region::fixed(Op::FREE_POINTER, WORD_SIZE)
    }

    /// The word at an address. `in_heap` says whether the address is known to be a heap pointer.
    pub(crate) fn word(function: &Function, address: Value, in_heap: bool) -> Region {
        Region::of(function, address, Some(WORD_SIZE), in_heap)
    }

    fn of(function: &Function, address: Value, length: Option<u32>, in_heap: bool) -> Region {
        let start = Address::of(function, address);
        if function.attributes.memory != MemoryModel::Bounded {
            // An offset from a heap pointer may lead anywhere here, so `in_heap` proves nothing.
            let is_past_heap_start = start.base == BasePointer::HeapStart && start.offset >= 0;
            return Region::starting_at(start, length, is_past_heap_start);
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
        Region {
            provenance,
            ..Region::starting_at(start, length, in_heap)
        }
    }

    fn anywhere_in(area: Area) -> Region {
        Region {
            start: None,
            length: None,
            area,
            provenance: Provenance::Unknown,
        }
    }

    fn starting_at(start: Address, length: Option<u32>, in_heap: bool) -> Region {
        let area = if length == Some(0) {
            Area::NONE
        } else if start.base == BasePointer::Zero {
            absolute_area(start.offset, length)
        } else if in_heap {
            Area::HEAP
        } else {
            Area::ALL
        };
        Region {
            start: Some(start),
            length,
            area,
            provenance: Provenance::Unknown,
        }
    }

    /// How many bytes after this region's start the other starts, if both have the same base.
    fn distance_to(&self, other: &Region) -> Option<i64> {
        let start = self.start?;
        let other_start = other.start?;
        (start.base == other_start.base).then(|| other_start.offset - start.offset)
    }

    /// Whether this region is known to end at or before the start of the other.
    fn ends_before(&self, other: &Region) -> bool {
        match (self.distance_to(other), self.length) {
            (Some(distance), Some(length)) => i64::from(length) <= distance,
            _ => false,
        }
    }

    /// Whether the two regions may have a byte in common.
    pub(crate) fn may_overlap(&self, other: &Region) -> bool {
        self.area.meets(other.area)
            && !self.provenance.is_disjoint(other.provenance)
            && !self.ends_before(other)
            && !other.ends_before(self)
    }

    /// Whether the region surely keeps its contents when an object is placed at the free memory
    /// pointer.
    pub(crate) fn survives_allocation(&self) -> bool {
        !self.area.high || matches!(self.provenance, Provenance::Object(_) | Provenance::Caller)
    }

    /// Whether this region surely contains every byte of the other.
    pub(crate) fn covers(&self, other: &Region) -> bool {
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
fn absolute_area(start: i64, length: Option<u32>) -> Area {
    let bytes_from = |address: i64| {
        u128::MAX
            .checked_shl(address.min(LOW_BYTES) as u32)
            .unwrap_or(0)
    };
    let end = length.map_or(i64::MAX, |length| start + i64::from(length));
    Area {
        low: bytes_from(start) & !bytes_from(end),
        high: end > LOW_BYTES,
    }
}

/// What one instruction does to memory.
#[derive(Default)]
// RENAME MemoryAccess
pub(crate) struct Access {
    /// What it may read.
    pub read: Option<Region>,
    /// What it may write.
    pub write: Option<Region>,
    /// Whether it surely writes every byte of `write`.
    // RENAME must_write
    pub overwrites: bool,
}

impl Access {
    fn may_read(region: Region) -> Access {
        Access {
            read: Some(region),
            ..Access::default()
        }
    }

    fn may_write(region: Region) -> Access {
        Access {
            write: Some(region),
            ..Access::default()
        }
    }

    fn anywhere_in(read: Area, written: Area) -> Access {
        Access {
            read: Some(Region::anywhere_in(read)),
            write: Some(Region::anywhere_in(written)),
            overwrites: false,
        }
    }
}

/// What an operation does to memory. `in_heap` says whether a value is known to be a heap pointer.
pub(crate) fn access(
    function: &Function,
    context: &Context,
    op: Op,
    args: &[Value],
    in_heap: impl Fn(Value) -> bool,
) -> Access {
    match op {
        // The size of memory depends on every earlier access.
        Op::Evm(Opcode::MSize) => Access::may_read(Region::anywhere_in(Area::ALL)),
        Op::Evm(opcode) => opcode_access(function, opcode, args, in_heap),
        Op::Call(callee) => {
            let mod_ref = &context.summaries[callee].mod_ref;
            Access::anywhere_in(mod_ref.read.memory, mod_ref.written.memory)
        }
        Op::Verbatim(_) => Access::anywhere_in(Area::ALL, Area::ALL),
        Op::Alloc | Op::Object(_) => Access {
            read: Some(Region::free_pointer()),
            write: Some(Region::free_pointer()),
            overwrites: true,
        },
        Op::FreePointer => Access::may_read(Region::free_pointer()),
        Op::Reclaim => Access::may_write(Region::free_pointer()),
        Op::MappingSlot | Op::DataSlot => Access::may_write(Region::scratch()),
        Op::SetImmutable(_) => {
            Access::may_write(Region::of(function, args[0], None, in_heap(args[0])))
        }
        _ => Access::default(),
    }
}

fn opcode_access(
    function: &Function,
    opcode: Opcode,
    args: &[Value],
    in_heap: impl Fn(Value) -> bool,
) -> Access {
    let mut access = Access::default();
    for range in opcode.memory_ranges() {
        let length = match range.length {
            Some(index) => small_constant(function, args[index]),
            None if opcode == Opcode::MStore8 => Some(1),
            None => Some(WORD_SIZE),
        };
        let start = args[range.start];
        let region = Region::of(function, start, length, in_heap(start));
        if range.is_written {
            access.write = Some(region);
            // A call, which is the only writer with a result, writes only as much as is returned.
            access.overwrites = opcode.outputs() == 0;
        } else {
            access.read = Some(region);
        }
    }
    access
}

/// Whether an instruction looks like an allocation. This is an estimate: no proof may rest on it.
pub(crate) fn allocates(function: &Function, context: &Context, inst: &InstData) -> bool {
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
    fn example(model: MemoryModel) -> [Region; 5] {
        let mut function = Function::new("f", Span::NONE, 2, 0);
        function.attributes.memory = model;
        let p = function.parameters()[0];
        let i = function.parameters()[1];
        let constant = function.constant(U256::from(32));
        let q = emit(&mut function, Opcode::Add.into(), &[constant, p]);
        let o = emit(&mut function, Op::Object(2), &[]);
        let e = emit(&mut function, Opcode::Add.into(), &[i, o]);
        [constant, p, q, o, e].map(|value| Region::word(&function, value, [o, e].contains(&value)))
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
        let region = Region::fixed(256, 64);
        assert!(region.may_overlap(&Region::fixed(319, 32)));
        assert!(!region.may_overlap(&Region::fixed(320, 32)));
        assert!(region.may_overlap(&Region::fixed(225, 32)));
        assert!(!region.may_overlap(&Region::fixed(224, 32)));
        assert!(region.covers(&Region::fixed(256, 32)) && region.covers(&Region::fixed(288, 32)));
        assert!(!region.covers(&Region::fixed(255, 32)) && !region.covers(&Region::fixed(289, 32)));
    }
}
