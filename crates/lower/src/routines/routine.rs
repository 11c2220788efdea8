//! The keys of the shared helper functions.

use ferrosol_ir::{FuncId, IntType, Opcode, U256};
use ferrosol_sema::ty::{DataLocation, Ty};
use ferrosol_source::Span;

use super::abi::{AbiDecoding, AbiEncoding, AbiLayout, AbiPart, Coder, TailReasons};
use super::refers_to_memory;

/// Identifies a helper function. Each variant's comment starts with the parameters and results of
/// that function; `value..` stands for all the words of a value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Routine<'a> {
    /// `(base, exponent) -> power`: exponentiation that panics on overflow.
    Power(IntType),
    /// `(size) -> start`: allocation in exposed code.
    Allocate,
    /// `(to, from, length)`: copies memory by whole words, from the first to the last.
    CopyMemory,
    /// `(to, from, length)`: has the effect of [`Routine::CopyMemory`], and uses `MCOPY` if it can.
    CopyForward,
    /// `() -> object`: a new struct or static array that holds zero values.
    ZeroObject(Ty<'a>),
    /// `(length) -> array`: `new T[](length)`.
    NewArray(Ty<'a>),
    /// `(length, words..) -> string`: copies a literal of the given number of words to memory.
    ShortString(usize),
    /// `() -> string`: copies a longer literal to memory.
    LongString(&'a [u8]),
    /// `(reference..) -> object`: a deep copy from storage or code to memory.
    LoadObject(Ty<'a>),
    /// `(position) -> value..`: reads a data enum from storage or code.
    LoadVariant(Ty<'a>, DataLocation),
    /// `(start, tail, value..) -> end`: serializes a value in the layout of data in code.
    WriteCodeData(Ty<'a>),
    /// `(slot, source..)`: a deep copy into storage.
    StoreObject { from: Ty<'a>, to: Ty<'a> },
    /// `(target, source) -> bool`: whether the slot of a `part` lies within a `whole` in storage.
    Contains { whole: Ty<'a>, part: Ty<'a> },
    /// `(slot)`: clears a value in storage that is not of a value type.
    Clear(Ty<'a>, Padding),
    /// `(slot, count)`: clears the elements that fill `count` slots.
    ClearSlots(Ty<'a>, Padding),
    /// `(head) -> length`: decodes the main slot of `bytes` in storage.
    BytesLength,
    /// `(slot, index) -> slot, shift`: locates one byte of `bytes` in storage.
    BytesIndex,
    /// `(slot) -> slot, shift`: `push()` onto `bytes` in storage. It locates the new byte.
    BytesGrow,
    /// `(slot, byte) -> slot, shift`: `push(byte)` onto `bytes` in storage.
    BytesPush,
    /// `(slot)`: `pop()` from `bytes` in storage.
    BytesPop,
    /// `(slot, to) -> length`: copies the content of `bytes` from storage to memory.
    BytesLoad,
    /// `(slot, source, length)`: copies `bytes` from the given location to storage.
    BytesStore(DataLocation),
    /// `(base, head) -> reference..`: follows and checks an offset in calldata.
    CalldataTail(Ty<'a>, &'static TailReasons),
    /// `(to, value..) -> end`: encodes one part that is more than a word.
    EncodeObject(AbiPart<'a>, AbiLayout),
    /// `(position, end) -> value..`: decodes a value whose bounds have not been checked.
    DecodeObject(Ty<'a>, Coder),
    /// `(position) -> value..`: decodes a value that is known to lie within the data.
    DecodeStatic(Ty<'a>, Coder),
    /// `(data, length, end) -> array`: decodes the elements of an array into memory.
    DecodeElements(Ty<'a>, Coder),
    /// `(position, end)`: makes the checks of [`Routine::DecodeObject`] on a flat array.
    CheckArray(Ty<'a>, Coder),
    /// `(start, end) -> values..`: decodes a tuple.
    DecodeTuple(AbiDecoding<'a>),
    /// `() -> values..`: decodes the calldata after the selector.
    Arguments(AbiDecoding<'a>),
    /// `(operands..) -> bytes`: encodes into a new allocation.
    Encode(AbiEncoding<'a>),
    /// `(operands..) -> hash`: hashes an encoding.
    Hash(AbiEncoding<'a>),
    /// `(operands..)`: reverts with an encoding.
    Revert(AbiEncoding<'a>),
    /// `(operands..)`: ends the call and returns an encoding.
    Return(AbiEncoding<'a>),
    /// `(slot)`: ends the call and returns `bytes` from storage.
    ReturnStoredBytes,
    /// `(topics.., operands..)`: logs an encoding with the given number of topics.
    Log(AbiEncoding<'a>, usize),
    /// `(text..)`: [`Routine::Revert`] with the selector of `Error(string)` built in.
    RevertWithReason(AbiEncoding<'a>),
    /// `(operands..) -> start, length`: encodes the input of an external call.
    CallInput(AbiEncoding<'a>),
    /// `(address, options.., operands..) -> results..`: makes an external call.
    ExternalCall(ExternalCall<'a>),
    /// `() -> bytes`: copies the return data to memory.
    ReturnData,
    /// `() -> string`: the reason in the return data, or zero if that is not an `Error(string)`.
    ErrorReason,
    /// `(hash, v, r, s) -> address`: `ecrecover`.
    Recover,
    /// `(id, arguments..) -> results..`: calls an internal function pointer.
    Dispatch {
        targets: Vec<PointerTarget>,
        argument_count: usize,
        result_count: usize,
    },
    /// `()`: runs an external function or a getter, and ends the call.
    FunctionWrapper(FunctionWrapper<'a>),
    /// `()`: runs `receive` or `fallback`, and ends the call.
    FallbackWrapper(FallbackWrapper),
}

/// What clearing a struct in storage does to the bytes of its slots that hold no field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Padding {
    Kept,
    Cleared,
}

/// A function that an internal function pointer may refer to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PointerTarget {
    /// The value of a pointer to the function. Zero is the uninitialized pointer.
    pub id: usize,
    pub function: FuncId,
}

/// A call with ABI-coded arguments and results. Its operands are the address, then the gas and the
/// value if it has them, and then the operands of `arguments`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ExternalCall<'a> {
    /// `CALL`, `STATICCALL` or `DELEGATECALL`.
    pub opcode: Opcode,
    pub has_gas: bool,
    pub has_value: bool,
    pub arguments: AbiEncoding<'a>,
    pub returns: Vec<Ty<'a>>,
    /// Whether any result is declared as a reference. `returns` does not tell, since it has a
    /// storage reference as a plain word.
    pub returns_references: bool,
    pub coder: Coder,
    /// Whether the call is that of a `try`. Its first result is then whether it succeeded, and a
    /// failure does not revert.
    pub is_tried: bool,
}

/// The code between the dispatcher and an external function: checks, decoding and encoding.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FunctionWrapper<'a> {
    /// The function's ABI signature.
    pub name: &'a str,
    pub span: Span,
    pub function: FuncId,
    pub parameters: &'a [Ty<'a>],
    pub returns: &'a [Ty<'a>],
    pub coder: Coder,
    pub in_library: bool,
    /// Whether the heap must start where solc's does, with no spill slots below it.
    pub pins_heap: bool,
    pub rejects_ether: bool,
    /// Whether only `DELEGATECALL` may reach it, as for a library function that can change state.
    pub rejects_direct_call: bool,
    pub skipped_copies: SkippedCopies<'a>,
}

/// The copies to memory that an entry point leaves out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct SkippedCopies<'a> {
    /// The indices of the `memory` parameters that stay in calldata.
    pub parameters: Vec<usize>,
    /// The text that the function returns, if it does nothing else. It is then not called.
    pub result: Option<ReturnedText<'a>>,
}

/// Where the text lies that a function returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ReturnedText<'a> {
    /// It is the literal of this type.
    Literal(Ty<'a>),
    /// It is stored at this slot.
    Stored(U256),
}

/// The code between the dispatcher and `receive` or `fallback`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FallbackWrapper {
    pub span: Span,
    pub function: FuncId,
    /// Whether the function takes the calldata and returns the bytes to output.
    pub takes_calldata: bool,
    /// Whether the heap must start where solc's does, with no spill slots below it.
    pub pins_heap: bool,
    pub rejects_ether: bool,
}

impl Routine<'_> {
    /// Returns whether the routine uses no memory other than scratch memory, unless it reverts.
    pub(crate) fn ignores_memory(&self) -> bool {
        match self {
            Routine::Power(_)
            | Routine::Contains { .. }
            | Routine::Clear(..)
            | Routine::ClearSlots(..)
            | Routine::BytesLength
            | Routine::BytesIndex
            | Routine::BytesGrow
            | Routine::BytesPush
            | Routine::BytesPop
            | Routine::CalldataTail(..) => true,
            Routine::Revert(encoding) | Routine::RevertWithReason(encoding) => {
                !encoding.reads_memory()
            }
            Routine::Arguments(decoding) => !decoding.types.iter().copied().any(refers_to_memory),
            _ => false,
        }
    }

    pub(super) fn never_returns(&self) -> bool {
        matches!(
            self,
            Routine::Revert(_)
                | Routine::RevertWithReason(_)
                | Routine::Return(_)
                | Routine::ReturnStoredBytes
                | Routine::FunctionWrapper(_)
                | Routine::FallbackWrapper(_)
        )
    }

    /// Returns the source range of the routine. Only a wrapper belongs to one place in the source.
    pub(super) fn span(&self) -> Span {
        match self {
            Routine::FunctionWrapper(wrapper) => wrapper.span,
            Routine::FallbackWrapper(wrapper) => wrapper.span,
            _ => Span::NONE,
        }
    }

    /// Returns the name of the IR function. It is only for display, and need not be unique.
    pub(crate) fn name(&self) -> &str {
        match self {
            Routine::Power(_) => "checked_power",
            Routine::Allocate => "allocate",
            Routine::CopyMemory | Routine::CopyForward => "copy_memory",
            Routine::ZeroObject(_) => "zero_object",
            Routine::NewArray(_) => "new_array",
            Routine::ShortString(_) | Routine::LongString(_) => "string_literal",
            Routine::LoadObject(_) | Routine::BytesLoad => "load_from_storage",
            Routine::LoadVariant(..) => "load_enum",
            Routine::WriteCodeData(_) => "copy_to_code",
            Routine::StoreObject { .. } | Routine::BytesStore(_) => "copy_to_storage",
            Routine::Contains { .. } => "storage_contains",
            Routine::Clear(..) | Routine::ClearSlots(..) => "clear_storage",
            Routine::BytesLength => "bytes_length",
            Routine::BytesIndex => "bytes_index",
            Routine::BytesGrow | Routine::BytesPush => "bytes_push",
            Routine::BytesPop => "bytes_pop",
            Routine::CalldataTail(..) => "calldata_tail",
            Routine::EncodeObject(..) | Routine::Encode(_) | Routine::CallInput(_) => "abi_encode",
            Routine::DecodeObject(..)
            | Routine::DecodeStatic(..)
            | Routine::DecodeElements(..)
            | Routine::CheckArray(..)
            | Routine::DecodeTuple(..)
            | Routine::Arguments(..) => "abi_decode",
            Routine::Hash(_) => "hash_encoding",
            Routine::Revert(_) | Routine::RevertWithReason(_) => "revert_encoding",
            Routine::Return(_) | Routine::ReturnStoredBytes => "return_encoding",
            Routine::Log(..) => "log_encoding",
            Routine::ExternalCall(_) => "message_call",
            Routine::ReturnData => "return_data",
            Routine::ErrorReason => "error_reason",
            Routine::Recover => "recover",
            Routine::Dispatch { .. } => "dispatch_pointer",
            Routine::FunctionWrapper(wrapper) => wrapper.name,
            Routine::FallbackWrapper(_) => "external",
        }
    }
}
