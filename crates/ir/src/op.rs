//! Operations: the EVM's own, and those that only the IR has.

use ferrosol_source::FileId;
use ferrosol_target::word::{self, low_mask};
use ferrosol_target::{Effects, Opcode, Spaces, U256};

use crate::arity::Arity;
use crate::{BlobId, FuncId, Marker, ObjectId, SymbolId};

/// What an instruction does.
///
/// A comment that starts with `(a, b) -> r` gives the operands and the result. Operands are in
/// Yul's order: the first is on top of the stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// An opcode of the EVM, but never a jump or `POP`. One that halts is the last in its block,
    /// whose terminator is [`Unreachable`](crate::Terminator::Unreachable).
    Evm(Opcode),
    /// A call to another function of the IR, with any number of operands and results.
    Call(FuncId),
    /// `(condition)`: reverts unless the condition is zero. A check is thus an instruction and not
    /// a branch, and does not split its block.
    Guard(Failure),
    /// `()`: always reverts, and so halts.
    Fail(Failure),

    /// `(a, b) -> r`: arithmetic on clean values of the type. Reverts with `Panic(0x11)` if the
    /// exact result does not fit.
    Checked(Arithmetic, IntType),
    /// `(size) -> p`: the free memory pointer, which then grows by `size`. The memory is not
    /// cleared. The size is not checked, and must be a multiple of 32 below 2^128.
    Alloc,
    /// `() -> p`: an allocation of so many words, which code reaches only through `p`. The
    /// optimizer may split the object into values, so it may or may not take memory. Afterwards,
    /// the bytes past the free memory pointer have unspecified contents.
    Object(u32),
    /// `() -> p`: the free memory pointer, at a point where the compiler's own code knows it to be
    /// above the zero slot. Assembly may keep anything in that word, and so reads it with `MLOAD`.
    FreePointer,
    /// `(p)`: promises that everything allocated since the free memory pointer was `p` is dead. It
    /// may set the pointer back to `p`, or do nothing.
    Reclaim,
    /// `(value) -> value`: promises that the operand is a clean value of the type. The text form
    /// calls it `within`.
    AssumeRange(IntType),
    /// `(key, slot) -> keccak256(key . slot)`. Leaves scratch memory with unspecified contents.
    MappingSlot,
    /// `(slot) -> keccak256(slot)`. Leaves scratch memory with unspecified contents.
    DataSlot,

    /// `() -> p`: the first address above the object's heap base and the back end's spill area,
    /// plus this offset.
    HeapStart(u32),
    /// `() -> offset`: where embedded data starts in the code.
    DataOffset(Data),
    /// `() -> size`: the length of embedded data in bytes.
    DataSize(Data),
    /// `() -> value`: a placeholder in the code, which [`Op::SetImmutable`] fills at deployment.
    LoadImmutable(SymbolId),
    /// `(code, value)`: patches every load of the immutable in the copy of an embedded object at
    /// the address `code`.
    SetImmutable(SymbolId),
    /// `() -> address`: the address of a library, which the linker fills in.
    LinkSymbol(SymbolId),
    /// `()`: does nothing, but leaves an instruction with its span, on which coverage tools anchor
    /// a statement. As the last instruction before a branch with the same span, it makes that
    /// branch a [decision](crate::Function::ends_in_decision).
    Mark,
    /// `(value) -> value`: a copy that a debugger shows as a local variable, until the matching
    /// [`Op::DebugEnd`]. The text form calls it `name`.
    DebugValue(LocalWord),
    /// `(value)`: does nothing, but keeps a debug value alive until here. The text form calls it
    /// `release`.
    DebugEnd(LocalWord),
    /// Opaque bytecode, with any number of operands and results.
    Verbatim(BlobId),
    /// A note for the exposure analysis, which removes it.
    Marker(Marker),
}

const _: () = assert!(size_of::<Op>() <= 12);

/// One word of a local variable, identified by where the variable's declaration starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LocalWord {
    /// The file of the declaration.
    pub file: FileId,
    /// The offset of the declaration in the file, plus 1 for the second word of a variable. This is
    /// unique, because every declaration is longer than one byte.
    pub position: u32,
}

/// Bytes that are embedded after an object's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Data {
    /// An embedded object, or the current object together with all that it embeds.
    Object(ObjectId),
    /// Plain bytes, such as a long string literal.
    Blob(BlobId),
}

/// A revert that needs no operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Failure {
    /// Reverts with no data, where a check of the compiler's own fails.
    Empty,
    /// Reverts with no data, where the source asks for that. A stack trace tells this from `Empty`.
    Bare,
    /// Reverts with `Panic(uint256)` and this code.
    Panic(u8),
    /// Reverts with the return data of the last call.
    Bubble,
}

impl Failure {
    /// The condition of an `assert` is false.
    pub const ASSERT: Failure = Failure::Panic(0x01);
    /// The result of checked arithmetic does not fit its type.
    pub const OVERFLOW: Failure = Failure::Panic(0x11);
    /// The divisor of a division or of a remainder is zero.
    pub const DIVISION_BY_ZERO: Failure = Failure::Panic(0x12);
    /// A number that is converted to an enum names none of its members.
    pub const ENUM_RANGE: Failure = Failure::Panic(0x21);
    /// The length of a byte array in storage contradicts its encoding.
    pub const STORAGE_ENCODING: Failure = Failure::Panic(0x22);
    /// `pop` is called on an empty array.
    pub const EMPTY_POP: Failure = Failure::Panic(0x31);
    /// An index lies past the end of an array.
    pub const OUT_OF_BOUNDS: Failure = Failure::Panic(0x32);
    /// An allocation or an array would be too large.
    pub const TOO_LARGE: Failure = Failure::Panic(0x41);
    /// An internal function pointer is called that was never assigned.
    pub const UNSET_FUNCTION: Failure = Failure::Panic(0x51);

    /// The selector of `Error(string)`.
    pub const ERROR_SELECTOR: u32 = 0x08c3_79a0;
    /// The selector of `Panic(uint256)`.
    pub const PANIC_SELECTOR: u32 = 0x4e48_7b71;
}

/// The operations that [`Op::Checked`] can perform.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    /// `a + b`
    Add,
    /// `a - b`
    Sub,
    /// `a * b`
    Mul,
}

impl Arithmetic {
    /// The opcode that gives the same result where there is no overflow.
    pub fn opcode(self) -> Opcode {
        match self {
            Arithmetic::Add => Opcode::Add,
            Arithmetic::Sub => Opcode::Sub,
            Arithmetic::Mul => Opcode::Mul,
        }
    }
}

/// An integer type. A word is a *clean* value of it if the word's unused high bits are zeros, or
/// copies of the sign bit for a signed type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntType {
    /// Whether values are in two's complement.
    pub signed: bool,
    /// The width, from 1 to 256.
    pub bits: u16,
}

impl IntType {
    /// The type of which every word is a clean value.
    pub const UINT256: IntType = IntType {
        signed: false,
        bits: 256,
    };

    /// The greatest value of the type.
    pub fn max(self) -> U256 {
        low_mask(usize::from(self.bits) - usize::from(self.signed))
    }

    /// The least value of the type, as a word in two's complement.
    pub fn min(self) -> U256 {
        if self.signed { !self.max() } else { U256::ZERO }
    }

    /// Whether a word is a value of the type, with no dirty bits.
    pub(crate) fn is_clean(self, word: U256) -> bool {
        word <= self.max() || (self.signed && word >= self.min())
    }

    /// The result of [`Op::Checked`] on clean operands, or `None` on overflow.
    pub fn checked(self, arithmetic: Arithmetic, a: U256, b: U256) -> Option<U256> {
        if self.signed {
            self.checked_signed(arithmetic, a, b)
        } else {
            self.checked_unsigned(arithmetic, a, b)
        }
    }

    fn checked_unsigned(self, arithmetic: Arithmetic, a: U256, b: U256) -> Option<U256> {
        let result = match arithmetic {
            Arithmetic::Add => a.checked_add(b)?,
            Arithmetic::Sub => a.checked_sub(b)?,
            Arithmetic::Mul => a.checked_mul(b)?,
        };
        (result <= self.max()).then_some(result)
    }

    fn checked_signed(self, arithmetic: Arithmetic, a: U256, b: U256) -> Option<U256> {
        let result = word::eval(arithmetic.opcode(), &[a, b])?;
        let has_wrapped = match arithmetic {
            // Without wrapping, the result moves away from `a` in the direction that `b` says.
            Arithmetic::Add => word::signed_less(result, a) != word::is_negative(b),
            Arithmetic::Sub => word::signed_less(a, result) != word::is_negative(b),
            Arithmetic::Mul => {
                let is_negative = word::is_negative(a) != word::is_negative(b);
                let max_magnitude = low_mask(255) + U256::from(is_negative);
                word::magnitude(a).checked_mul(word::magnitude(b))? > max_magnitude
            }
        };
        let fits_type = word::sign_extend(self.bits.into(), result) == result;
        (!has_wrapped && fits_type).then_some(result)
    }
}

impl Op {
    /// The address of the free memory pointer. The two words below it are scratch space.
    pub const FREE_POINTER: u32 = 0x40;
    /// The address of a word that is always zero, and that stands for any empty array.
    pub const ZERO_SLOT: u32 = 0x60;
    /// Where Solidity's heap starts if nothing is spilled.
    pub const HEAP_BASE: u32 = 0x80;

    /// The numbers of operands and of results, if the operation alone fixes them.
    pub fn arity(self) -> Option<Arity> {
        Some(match self {
            Op::Evm(opcode) => Arity::new(opcode.inputs(), opcode.outputs()),
            Op::Call(_) | Op::Verbatim(_) => return None,
            Op::Marker(marker) => marker.arity(),
            Op::Guard(_) | Op::DebugEnd(_) | Op::Reclaim => Arity::new(1, 0),
            Op::Fail(_) | Op::Mark => Arity::new(0, 0),
            Op::Checked(..) | Op::MappingSlot => Arity::new(2, 1),
            Op::Alloc | Op::DataSlot | Op::DebugValue(_) | Op::AssumeRange(_) => Arity::new(1, 1),
            Op::FreePointer | Op::Object(_) => Arity::new(0, 1),
            Op::SetImmutable(_) => Arity::new(2, 0),
            Op::HeapStart(_)
            | Op::DataOffset(_)
            | Op::DataSize(_)
            | Op::LoadImmutable(_)
            | Op::LinkSymbol(_) => Arity::new(0, 1),
        })
    }

    /// An upper bound on what the operation can do. For a call, the callee's summary is more
    /// precise.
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

    /// The embedded object or blob whose offset or size the operation gives.
    pub fn data(self) -> Option<Data> {
        match self {
            Op::DataOffset(data) | Op::DataSize(data) => Some(data),
            _ => None,
        }
    }

    /// Whether the operation always ends the call of the contract.
    pub fn halts(self) -> bool {
        match self {
            Op::Evm(opcode) => opcode.halts(),
            Op::Fail(_) => true,
            _ => false,
        }
    }

    /// Whether the operation must be expanded or removed before the back end.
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
