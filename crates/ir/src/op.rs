//! Operations: the EVM's own, and those that only the IR has.

use ferrosol_source::FileId;
use ferrosol_target::word::{self, low_mask};
use ferrosol_target::{Effects, Opcode, Spaces, U256};

use crate::{BlobId, FuncId, Marker, ObjectId, SymbolId};

/// What an instruction does. Operands are in Yul's order: the first is on top of the stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// Never a jump or `POP`. One that halts is last in its block, before [`crate::Terminator::Unreachable`].
    Evm(Opcode),
    Call(FuncId),
    /// `(condition)`: fails unless the condition is zero. Checks thus leave blocks whole.
    Guard(Failure),
    /// `()`: always fails, and so halts.
    Fail(Failure),

    /// `(a, b) -> r` on clean values of the type; `Panic(0x11)` if the exact result does not fit.
    Checked(Arithmetic, IntType),
    /// `(size) -> p`: the free memory pointer, which then grows by `size`. The memory is not
    /// cleared, and the size is not checked: it is a multiple of 32, and below 2^128.
    Alloc,
    /// `() -> p`: [`Op::Alloc`] of so many words, which code reaches only by way of `p`. The object may or may not
    /// take memory, so afterwards the bytes past the free memory pointer have any content.
    Object(u32),
    /// `() -> p`: the free memory pointer, where the compiler's own code takes it to be above the
    /// zero slot. Assembly may keep anything at its address, and reads it with `MLOAD`.
    FreePointer,
    /// `(p)`: all that has been allocated since the free memory pointer was `p` is dead. May set the pointer back,
    /// or do nothing.
    Reclaim,
    /// `(value) -> value`, which is promised to be a clean value of the type.
    AssumeRange(IntType),
    /// `(key, slot) -> keccak256(key . slot)`. Leaves scratch memory with any content.
    MappingSlot,
    /// `(slot) -> keccak256(slot)`. Leaves scratch memory with any content.
    DataSlot,

    /// The first address above the object's heap base and the back end's spill area, plus an offset.
    HeapStart(u32),
    DataOffset(Data),
    DataSize(Data),
    LoadImmutable(SymbolId),
    /// `(code, value)`: patches every load of the immutable in the copy of an embedded object at `code`.
    SetImmutable(SymbolId),
    /// The address of a library.
    LinkSymbol(SymbolId),
    /// Does nothing, but leaves an instruction in its span, on which coverage tools anchor a statement. As the last
    /// instruction before a branch of the same span, it makes that a [decision](crate::Function::ends_in_decision).
    Mark,
    /// `(value) -> value`: a copy that a debugger shows as a local variable, until that is released.
    DebugValue(LocalWord),
    /// `(value)`: keeps a named value until here, and does nothing.
    DebugEnd(LocalWord),
    /// Opaque bytecode.
    Verbatim(BlobId),
    /// A note for the exposure analysis, which removes it.
    Marker(Marker),
}

const _: () = assert!(size_of::<Op>() <= 12);

/// One word of a local variable, which is known by where its declaration starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LocalWord {
    pub file: FileId,
    /// The offset in the file, and one more for a second word. No declaration is so short that another starts there.
    pub position: u32,
}

/// Bytes that follow an object's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Data {
    /// An embedded object, or the current one with all that it embeds.
    Object(ObjectId),
    Blob(BlobId),
}

/// A revert that needs no operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Failure {
    /// With no data, where a check of the compiler's own fails.
    Empty,
    /// With no data, where the source asks for that. A stack trace tells the two apart.
    Bare,
    /// With `Panic(uint256)` of this code.
    Panic(u8),
    /// With the return data of the last call.
    Bubble,
}

impl Failure {
    pub const ASSERT: Failure = Failure::Panic(0x01);
    pub const OVERFLOW: Failure = Failure::Panic(0x11);
    pub const DIVISION_BY_ZERO: Failure = Failure::Panic(0x12);
    pub const ENUM_RANGE: Failure = Failure::Panic(0x21);
    pub const STORAGE_ENCODING: Failure = Failure::Panic(0x22);
    pub const EMPTY_POP: Failure = Failure::Panic(0x31);
    pub const OUT_OF_BOUNDS: Failure = Failure::Panic(0x32);
    pub const TOO_LARGE: Failure = Failure::Panic(0x41);
    pub const UNSET_FUNCTION: Failure = Failure::Panic(0x51);

    /// The selector of `Error(string)`.
    pub const ERROR_SELECTOR: u32 = 0x08c3_79a0;
    /// The selector of `Panic(uint256)`.
    pub const PANIC_SELECTOR: u32 = 0x4e48_7b71;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Add,
    Sub,
    Mul,
}

impl Arithmetic {
    /// The opcode that gives the same result where it fits.
    pub fn opcode(self) -> Opcode {
        match self {
            Arithmetic::Add => Opcode::Add,
            Arithmetic::Sub => Opcode::Sub,
            Arithmetic::Mul => Opcode::Mul,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntType {
    pub signed: bool,
    pub bits: u16,
}

impl IntType {
    pub const UINT256: IntType = IntType {
        signed: false,
        bits: 256,
    };

    pub fn max(self) -> U256 {
        low_mask(usize::from(self.bits) - usize::from(self.signed))
    }

    pub fn min(self) -> U256 {
        if self.signed { !self.max() } else { U256::ZERO }
    }

    /// The result of [`Op::Checked`] on clean operands; `None` on overflow.
    pub fn checked(self, arithmetic: Arithmetic, a: U256, b: U256) -> Option<U256> {
        if !self.signed {
            let exact = match arithmetic {
                Arithmetic::Add => a.checked_add(b),
                Arithmetic::Sub => a.checked_sub(b),
                Arithmetic::Mul => a.checked_mul(b),
            };
            return exact.filter(|&result| result <= self.max());
        }
        let result = word::eval(arithmetic.opcode(), &[a, b])?;
        let wrapped = match arithmetic {
            Arithmetic::Add => word::signed_less(result, a) != word::is_negative(b),
            Arithmetic::Sub => word::signed_less(a, result) != word::is_negative(b),
            Arithmetic::Mul => {
                let negative = word::is_negative(a) != word::is_negative(b);
                word::magnitude(a).checked_mul(word::magnitude(b))?
                    > low_mask(255) + U256::from(negative)
            }
        };
        (!wrapped && word::sign_extend(self.bits.into(), result) == result).then_some(result)
    }
}

impl Op {
    /// The address of the free memory pointer.
    pub const FREE_POINTER: u32 = 0x40;
    /// The address of a word that is always zero, which stands for any empty array.
    pub const ZERO_SLOT: u32 = 0x60;
    /// Where Solidity's heap starts if nothing is spilled.
    pub const HEAP_BASE: u32 = 0x80;

    /// The numbers of operands and results, where the operation alone fixes them.
    pub fn arity(self) -> Option<(usize, usize)> {
        Some(match self {
            Op::Evm(opcode) => (opcode.inputs(), opcode.outputs()),
            Op::Call(_) | Op::Verbatim(_) => return None,
            Op::Marker(marker) => marker.arity(),
            Op::Guard(_) | Op::DebugEnd(_) | Op::Reclaim => (1, 0),
            Op::Fail(_) | Op::Mark => (0, 0),
            Op::Checked(..) | Op::MappingSlot => (2, 1),
            Op::Alloc | Op::DataSlot | Op::DebugValue(_) | Op::AssumeRange(_) => (1, 1),
            Op::FreePointer | Op::Object(_) => (0, 1),
            Op::SetImmutable(_) => (2, 0),
            Op::HeapStart(_)
            | Op::DataOffset(_)
            | Op::DataSize(_)
            | Op::LoadImmutable(_)
            | Op::LinkSymbol(_) => (0, 1),
        })
    }

    /// The most that the operation can do. A summary of its callee says better for a call.
    #[inline]
    pub fn effects(self) -> Effects {
        match self {
            Op::Evm(opcode) => opcode.effects(),
            Op::Call(_) | Op::Verbatim(_) | Op::Marker(_) => Effects::ALL,
            Op::Guard(Failure::Bubble) | Op::Fail(Failure::Bubble) => {
                Effects::new(Spaces::RETURN_DATA, Spaces::REVERT)
            }
            Op::Guard(_) | Op::Fail(_) | Op::Checked(..) => {
                Effects::new(Spaces::empty(), Spaces::REVERT)
            }
            Op::Alloc | Op::Object(_) => Effects::new(Spaces::MEMORY, Spaces::MEMORY),
            Op::FreePointer => Effects::new(Spaces::MEMORY, Spaces::empty()),
            Op::Mark | Op::DebugValue(_) | Op::DebugEnd(_) => {
                Effects::new(Spaces::empty(), Spaces::METER)
            }
            Op::SetImmutable(_) | Op::Reclaim => Effects::new(Spaces::empty(), Spaces::MEMORY),
            Op::AssumeRange(_)
            | Op::MappingSlot
            | Op::DataSlot
            | Op::HeapStart(_)
            | Op::DataOffset(_)
            | Op::DataSize(_)
            | Op::LoadImmutable(_)
            | Op::LinkSymbol(_) => Effects::NONE,
        }
    }

    pub fn halts(self) -> bool {
        match self {
            Op::Evm(opcode) => opcode.halts(),
            Op::Fail(_) => true,
            _ => false,
        }
    }

    /// Whether the operation must be expanded before the back end.
    pub fn is_semantic(self) -> bool {
        matches!(
            self,
            Op::Checked(..)
                | Op::AssumeRange(_)
                | Op::Reclaim
                | Op::Object(_)
                | Op::Alloc
                | Op::FreePointer
                | Op::MappingSlot
                | Op::DataSlot
                | Op::Marker(_)
        )
    }
}

impl From<Opcode> for Op {
    fn from(opcode: Opcode) -> Op {
        Op::Evm(opcode)
    }
}
