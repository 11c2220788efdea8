//! Which bytes of memory an instruction touches, and whether two accesses can meet.
//!
//! Types prove nothing about aliasing. In any function, two accesses are apart if they are at different offsets from
//! one base, or if one is at a fixed offset from the heap's start and the other in the 128 bytes below the heap.
//!
//! Only under [`MemoryModel::Bounded`] does an address have a provenance, since there every offset from a pointer has
//! been proved to stay within its allocation. Then whatever is computed from a pointer lies in the heap, and an
//! [`Op::Object`] is apart from every address that is seen to come from elsewhere. Such an address may lead to
//! unallocated memory, which the next object takes over: see [`Region::survives_allocation`].

use ferrosol_ir::{Block, Function, InstData, MemoryModel, Op, Opcode, U256, Value, ValueDef};

use crate::body::Context;

/// Scratch, the free memory pointer and the zero slot.
const LOW_BYTES: i64 = Op::HEAP_BASE as i64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Base {
    Zero,
    HeapStart,
    Value(Value),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Address {
    pub base: Base,
    pub offset: i64,
}

/// A set of bytes, without the values that name them: one bit for each low byte, and all the rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Area {
    pub low: u128,
    pub high: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Region {
    /// `None` where only the area is known.
    pub start: Option<Address>,
    /// `None` if it is not a constant.
    pub length: Option<u32>,
    pub area: Area,
    owner: Owner,
}

/// The allocation that a region lies in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Owner {
    Unknown,
    /// The result of an [`Op::Object`].
    Object(Value),
    /// None of the function's own objects, since the function is given the address.
    Caller,
    /// Found by way of the free memory pointer. It is in no live object, but may not be allocated.
    FreePointer,
}

impl Owner {
    fn of(function: &Function, address: Value, depth: u32) -> Owner {
        let Some(inst) = function.definition(address) else {
            return Owner::Unknown;
        };
        match (inst.op, &inst.args[..]) {
            (Op::Object(_), _) => Owner::Object(address),
            (Op::FreePointer | Op::HeapStart(_), _) => Owner::FreePointer,
            (Op::Evm(Opcode::Add), &[a, b]) if depth > 0 => [b, a]
                .into_iter()
                .map(|operand| Owner::of(function, operand, depth - 1))
                .find(|&owner| owner != Owner::Unknown)
                .unwrap_or(Owner::Unknown),
            _ => Owner::Unknown,
        }
    }

    fn excludes(self, other: Owner) -> bool {
        let has_object = matches!(self, Owner::Object(_)) || matches!(other, Owner::Object(_));
        has_object && self != other && self != Owner::Unknown && other != Owner::Unknown
    }
}

impl Area {
    pub(crate) const NONE: Area = Area {
        low: 0,
        high: false,
    };
    pub(crate) const ALL: Area = Area {
        low: u128::MAX,
        high: true,
    };
    const HEAP: Area = Area { low: 0, high: true };

    pub(crate) fn union(self, other: Area) -> Area {
        Area {
            low: self.low | other.low,
            high: self.high || other.high,
        }
    }

    pub(crate) fn meets(self, other: Area) -> bool {
        self.low & other.low != 0 || (self.high && other.high)
    }
}

impl Address {
    pub(crate) fn fixed(offset: u32) -> Address {
        Address {
            base: Base::Zero,
            offset: offset.into(),
        }
    }

    pub(crate) fn plus(self, bytes: u32) -> Address {
        Address {
            offset: self.offset + i64::from(bytes),
            ..self
        }
    }

    fn of(function: &Function, value: Value) -> Address {
        let small = |value: Value| {
            function
                .as_constant(value)
                .and_then(|word| u32::try_from(word).ok())
                .map(i64::from)
        };
        if let Some(offset) = small(value) {
            return Address {
                base: Base::Zero,
                offset,
            };
        }
        let split = function.definition(value).and_then(|inst| match inst.op {
            Op::Evm(Opcode::Add) => Some((inst.args[1], small(inst.args[0])?)),
            Op::Evm(Opcode::Sub) => Some((inst.args[0], -small(inst.args[1])?)),
            _ => None,
        });
        let (base, offset) = split.unwrap_or((value, 0));
        match function.definition(base).map(|inst| inst.op) {
            Some(Op::HeapStart(start)) => Address {
                base: Base::HeapStart,
                offset: offset + i64::from(start),
            },
            _ => Address {
                base: Base::Value(base),
                offset,
            },
        }
    }
}

impl Region {
    pub(crate) fn fixed(offset: u32, length: u32) -> Region {
        Region::at(Address::fixed(offset), Some(length), false)
    }

    pub(crate) fn scratch() -> Region {
        Region::fixed(0, Op::FREE_POINTER)
    }

    pub(crate) fn free_pointer() -> Region {
        Region::fixed(Op::FREE_POINTER, 32)
    }

    pub(crate) fn word(function: &Function, address: Value, in_heap: bool) -> Region {
        Region::of(function, address, Some(32), in_heap)
    }

    fn of(function: &Function, address: Value, length: Option<u32>, in_heap: bool) -> Region {
        let start = Address::of(function, address);
        if function.attributes.memory != MemoryModel::Bounded {
            return Region::at(
                start,
                length,
                start.base == Base::HeapStart && start.offset >= 0,
            );
        }
        let is_given = matches!(start.base, Base::Value(base) if function.values[base] == ValueDef::Parameter(Block::ENTRY));
        let owner = if is_given {
            Owner::Caller
        } else if in_heap {
            Owner::of(function, address, 3)
        } else {
            Owner::Unknown
        };
        Region {
            owner,
            ..Region::at(start, length, in_heap)
        }
    }

    fn anywhere_in(area: Area) -> Region {
        Region {
            start: None,
            length: None,
            area,
            owner: Owner::Unknown,
        }
    }

    fn at(start: Address, length: Option<u32>, in_heap: bool) -> Region {
        let area = match start.base {
            _ if length == Some(0) => Area::NONE,
            Base::Zero => {
                let from = |offset: i64| {
                    u128::MAX
                        .checked_shl(offset.min(LOW_BYTES) as u32)
                        .unwrap_or(0)
                };
                let end = length.map_or(i64::MAX, |length| start.offset + i64::from(length));
                Area {
                    low: from(start.offset) & !from(end),
                    high: end > LOW_BYTES,
                }
            }
            _ if in_heap => Area::HEAP,
            _ => Area::ALL,
        };
        Region {
            start: Some(start),
            length,
            area,
            owner: Owner::Unknown,
        }
    }

    /// Both regions as offsets from one base, if they have one.
    fn offsets(&self, other: &Region) -> Option<(i64, i64)> {
        let a = self.start?;
        let b = other.start?;
        (a.base == b.base).then_some((a.offset, b.offset))
    }

    pub(crate) fn may_overlap(&self, other: &Region) -> bool {
        let ends_by = |start: i64, length: Option<u32>, limit: i64| {
            length.is_some_and(|n| start + i64::from(n) <= limit)
        };
        self.area.meets(other.area)
            && !self.owner.excludes(other.owner)
            && !self
                .offsets(other)
                .is_some_and(|(a, b)| ends_by(a, self.length, b) || ends_by(b, other.length, a))
    }

    /// Whether the region is known to keep its content when an object is placed at the free memory pointer.
    pub(crate) fn survives_allocation(&self) -> bool {
        !self.area.high || matches!(self.owner, Owner::Object(_) | Owner::Caller)
    }

    pub(crate) fn covers(&self, other: &Region) -> bool {
        let Some(((a, b), (outer, inner))) = self.offsets(other).zip(self.length.zip(other.length))
        else {
            return false;
        };
        a <= b && b + i64::from(inner) <= a + i64::from(outer)
    }

    /// The low bytes that are certainly in the region.
    pub(crate) fn certain_low_bytes(&self) -> u128 {
        let exact =
            self.length.is_some() && self.start.is_some_and(|start| start.base == Base::Zero);
        if exact { self.area.low } else { 0 }
    }
}

#[derive(Default)]
pub(crate) struct Access {
    pub read: Option<Region>,
    /// What may be written.
    pub write: Option<Region>,
    /// Whether all of `write` is.
    pub overwrites: bool,
}

/// What an instruction does to memory. `in_heap` says whether a value points into the heap.
pub(crate) fn access(
    function: &Function,
    context: &Context,
    op: Op,
    args: &[Value],
    in_heap: impl Fn(Value) -> bool,
) -> Access {
    let sized = |start: usize, length: Option<u32>| {
        Region::of(function, args[start], length, in_heap(args[start]))
    };
    let range = |start: usize, length: usize| {
        sized(
            start,
            function
                .as_constant(args[length])
                .and_then(|word: &U256| u32::try_from(word).ok()),
        )
    };
    let (read, write, overwrites) = match op {
        Op::Evm(Opcode::MSize) => (Some(Region::anywhere_in(Area::ALL)), None, false),
        Op::Evm(opcode) => {
            let mut access = Access::default();
            for touched in opcode.memory_ranges() {
                let single = || {
                    sized(
                        touched.start,
                        Some(if opcode == Opcode::MStore8 { 1 } else { 32 }),
                    )
                };
                let region = Some(
                    touched
                        .length
                        .map_or_else(single, |length| range(touched.start, length)),
                );
                if touched.is_written {
                    // A call writes only as much as is returned.
                    (access.write, access.overwrites) = (region, opcode.outputs() == 0);
                } else {
                    access.read = region;
                }
            }
            return access;
        }
        Op::Call(callee) => {
            let summary = &context.summaries[callee].mod_ref;
            (
                Some(Region::anywhere_in(summary.read.memory)),
                Some(Region::anywhere_in(summary.written.memory)),
                false,
            )
        }
        Op::Verbatim(_) => (
            Some(Region::anywhere_in(Area::ALL)),
            Some(Region::anywhere_in(Area::ALL)),
            false,
        ),
        Op::Reclaim => (None, Some(Region::free_pointer()), false),
        Op::Alloc | Op::Object(_) => (
            Some(Region::free_pointer()),
            Some(Region::free_pointer()),
            true,
        ),
        Op::FreePointer => (Some(Region::free_pointer()), None, false),
        Op::MappingSlot | Op::DataSlot => (None, Some(Region::scratch()), false),
        Op::SetImmutable(_) => (None, Some(sized(0, None)), false),
        _ => return Access::default(),
    };
    Access {
        read,
        write,
        overwrites,
    }
}

/// Whether an instruction looks like an allocation. This is an estimate, and no proof may rest on it.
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
