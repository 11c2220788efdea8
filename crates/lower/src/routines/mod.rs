//! Code that depends on types and on no source text: access to data, conversions, ABI coding, calls.
//!
//! What is long becomes a function of its own, keyed by a [`Routine`]. Its builder sees only that key
//! and the options, so two different routines can never share a name. The optimizer inlines those
//! that are not worth a call.

mod arithmetic;
mod arrays;
mod calls;
mod decode;
mod encode;
mod exposed;
mod frozen;
mod memory;
mod overlap;
mod places;
mod pointers;
mod storage;
mod storage_bytes;
mod variants;
mod words;

use std::ops::Deref;

pub(crate) use calls::{Message, Unnamed, Wrapper};
pub(crate) use decode::Coder;
use decode::TailReasons;
use encode::Purpose;
pub(crate) use encode::{Encoding, Layout, Part};
use ferrosol_ir::{Failure, FuncId, Function, IntType, MemoryModel, Opcode, Value, Values};
use ferrosol_sema::hir::Declarations;
use ferrosol_sema::ty::{Location, Ty, TyKind};
use ferrosol_source::{Span, with_stack};
pub(crate) use places::{Place, Spot};
use smallvec::smallvec;

use crate::emitter::Emitter;
use crate::options::MemoryHabits;
use crate::{RevertStrings, Shared};

/// How a function uses memory. It is part of the key of every instance and routine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MemoryMode {
    pub model: MemoryModel,
    pub habits: MemoryHabits,
    /// Whether what is declared `code` lies in memory, as it does during construction.
    pub code_is_in_memory: bool,
}

/// Whether a value of the type may hold an address in memory.
pub(crate) fn refers_to_memory(ty: Ty) -> bool {
    matches!(*ty, TyKind::Data(_) | TyKind::Pointer(_))
        || matches!(
            ty.location(),
            Some(Location::Memory | Location::Slice | Location::Code { .. })
        )
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Routine<'a> {
    /// `(base, exponent) -> power`, checked.
    Power(IntType),
    /// `(size) -> start`, in exposed code.
    Allocate,
    /// `(to, from, length)`, by whole words.
    CopyMemory,
    /// `() -> object`.
    ZeroObject(Ty<'a>),
    /// `(length) -> array`.
    NewArray(Ty<'a>),
    /// `(length, word) -> string`.
    ShortString,
    /// `() -> string`.
    LongString(&'a [u8]),
    /// `(reference..) -> object`, from storage or code.
    LoadObject(Ty<'a>),
    /// `(position) -> value..` of a data enum.
    LoadVariant(Ty<'a>, Location),
    /// `(start, tail, value..) -> end`.
    Freeze(Ty<'a>),
    /// `(slot, source..)`.
    StoreObject {
        from: Ty<'a>,
        to: Ty<'a>,
    },
    /// `(target, source) -> bool`: whether the slot of a `part` lies within a `whole` in storage.
    Contains {
        whole: Ty<'a>,
        part: Ty<'a>,
    },
    /// `(slot)`.
    Clear(Ty<'a>, storage::Padding),
    /// `(slot, count)`: clears the elements that fill `count` slots.
    ClearSlots(Ty<'a>, storage::Padding),
    /// `(word) -> length` of `bytes` in storage, as are the next six.
    BytesLength,
    /// `(slot, index) -> slot, shift`.
    BytesIndex,
    /// `(slot) -> slot, shift` of a new last byte.
    BytesGrow,
    /// `(slot, byte) -> slot, shift`.
    BytesPush,
    /// `(slot)`.
    BytesPop,
    /// `(slot, to) -> length`.
    BytesLoad,
    /// `(slot, data, length)`.
    BytesStore(Location),
    /// `(base, head) -> reference` to something dynamic within calldata.
    CalldataTail(Ty<'a>, TailReasons),
    /// `(to, value..) -> end`.
    EncodeObject(Part<'a>, Layout),
    /// `(position, end) -> value..`.
    DecodeObject(Ty<'a>, Coder),
    /// `(position) -> value..`, where all its data is known to be there.
    DecodeStatic(Ty<'a>, Coder),
    /// `(data, length, end) -> array`.
    DecodeElements(Ty<'a>, Coder),
    /// `(start, end) -> values..`.
    DecodeTuple(Vec<Ty<'a>>, Coder),
    /// `() -> values..` from the calldata after the selector.
    Arguments(Vec<Ty<'a>>, Coder),
    /// `(values..) -> bytes`.
    Encode(Encoding<'a>),
    /// `(values..) -> hash`.
    Hash(Encoding<'a>),
    /// `(values..)`, as are the next two; a log's topics come first.
    Revert(Encoding<'a>),
    Return(Encoding<'a>),
    Log(Encoding<'a>, usize),
    /// `(text..)`: [`Routine::Revert`] with the selector of `Error(string)` built in.
    RevertWithReason(Encoding<'a>),
    /// `(values..) -> start, length` of the data of a call.
    Input(Encoding<'a>),
    /// `(options.., values..) -> results..`.
    Message(Message<'a>),
    /// `() -> bytes`.
    ReturnData,
    /// `() -> string`, or zero if the return data is no `Error(string)`.
    ErrorReason,
    /// `(hash, v, r, s) -> address`.
    Recover,
    /// `(id, arguments..) -> results..`.
    Dispatch {
        targets: Vec<(usize, FuncId)>,
        arity: (usize, usize),
    },
    Wrapper(Wrapper<'a>),
    Unnamed(Unnamed),
}

/// An emitter that knows Solidity's types.
#[derive(Clone, Copy)]
pub(crate) struct Code<'c, 'a> {
    emitter: &'c Emitter,
    pub shared: &'c Shared<'c, 'a>,
    pub declarations: &'c Declarations<'a>,
    pub memory: MemoryMode,
}

impl Deref for Code<'_, '_> {
    type Target = Emitter;

    fn deref(&self) -> &Emitter {
        self.emitter
    }
}

/// Builds a function whose body `emit` gives, from its parameters to its results.
pub(crate) fn build<'a>(
    shared: &Shared<'_, 'a>,
    memory: MemoryMode,
    (name, span): (&str, Span),
    (parameter_count, result_count): (usize, usize),
    emit: impl FnOnce(Code<'_, 'a>, &[Value]) -> Values,
) -> Function {
    let (emitter, parameters) = Emitter::new(name, span, parameter_count, result_count);
    emitter.builder().function.attributes.memory = memory.model;
    let results = emit(
        Code {
            emitter: &emitter,
            shared,
            declarations: &shared.program.declarations,
            memory,
        },
        &parameters,
    );
    emitter.builder().ret(&results);
    emitter.finish()
}

impl<'a> Code<'_, 'a> {
    /// The same, for another function.
    pub(crate) fn with<'w>(&'w self, emitter: &'w Emitter) -> Code<'w, 'a> {
        Code { emitter, ..*self }
    }

    /// The same, with another use of memory.
    pub(crate) fn with_memory(&self, memory: MemoryMode) -> Self {
        Code { memory, ..*self }
    }

    pub(crate) fn run(&self, routine: Routine<'a>, args: &[Value], result_count: usize) -> Values {
        // One form of such a routine serves every model, and assumes nothing.
        let mut memory = self.memory;
        if routine.ignores_memory() {
            memory.model = MemoryModel::Exposed;
            memory.habits = MemoryHabits::default();
        }
        let id = self.shared.registry.routine(&routine, memory, || {
            let (name, span) = match &routine {
                Routine::Wrapper(wrapper) => (wrapper.name, wrapper.span),
                Routine::Unnamed(unnamed) => (routine.name(), unnamed.span),
                _ => (routine.name(), Span::NONE),
            };
            build(
                self.shared,
                memory,
                (name, span),
                (args.len(), result_count),
                |code, args| with_stack(|| code.body_of(&routine, args)),
            )
        });
        let results = self.call(id, args, result_count);
        if matches!(
            routine,
            Routine::Revert(_)
                | Routine::RevertWithReason(_)
                | Routine::Return(_)
                | Routine::Wrapper(_)
                | Routine::Unnamed(_)
        ) {
            self.builder().unreachable();
        }
        results
    }

    pub(crate) fn run1(&self, routine: Routine<'a>, args: &[Value]) -> Value {
        self.run(routine, args, 1)[0]
    }

    #[expect(clippy::unit_arg, reason = "`none` marks the arms that give no value")]
    fn body_of(&self, routine: &Routine<'a>, args: &[Value]) -> Values {
        let one = |value: Value| smallvec![value];
        let none = |()| Values::new();
        match *routine {
            Routine::Power(ty) => one(self.power_by_squaring(ty, args[0], args[1])),
            Routine::Allocate => one(self.allocate_exposed(args[0])),
            Routine::CopyMemory => none(self.copy_words(args[0], args[1], args[2])),
            Routine::ZeroObject(ty) => one(self.zero_object(ty)),
            Routine::NewArray(ty) => one(self.new_array(ty, args[0])),
            Routine::ShortString => one(self.short_string(args[0], args[1])),
            Routine::LongString(bytes) => one(self.long_string(bytes)),
            Routine::LoadObject(ty) => one(self.load_object(ty, args)),
            Routine::LoadVariant(ty, location) => self.load_variant(ty, location, args[0]),
            Routine::Freeze(ty) => one(self.freeze_parts(ty, args[0], args[1], &args[2..])),
            Routine::StoreObject { from, to } => {
                none(self.store_object(args[0], to, from, &args[1..]))
            }
            Routine::Contains { whole, part } => {
                one(self.contains_slot(whole, part, args[0], args[1]))
            }
            Routine::Clear(ty, padding) => none(self.clear_object(ty, args[0], padding)),
            Routine::ClearSlots(element, padding) => {
                none(self.clear_slots(element, args[0], args[1], padding))
            }
            Routine::BytesLength => one(self.bytes_length(args[0])),
            Routine::BytesIndex => self.bytes_index(args[0], args[1]),
            Routine::BytesGrow => self.bytes_grow(args[0]),
            Routine::BytesPush => self.bytes_push(args[0], args[1]),
            Routine::BytesPop => none(self.bytes_pop(args[0])),
            Routine::BytesLoad => one(self.bytes_load(args[0], args[1])),
            Routine::BytesStore(from) => none(self.bytes_store(args[0], from, args[1], args[2])),
            Routine::CalldataTail(ty, reasons) => self.calldata_tail(ty, reasons, args[0], args[1]),
            Routine::EncodeObject(part, layout) => {
                one(self.encode_object(part, layout, args[0], &args[1..]))
            }
            Routine::DecodeObject(ty, coder) => self.decode_object(ty, coder, args[0], args[1]),
            Routine::DecodeStatic(ty, coder) => self.decode_static(ty, coder, args[0]),
            Routine::DecodeElements(ty, coder) => {
                one(self.decode_elements(ty, coder, args[0], args[1], args[2]))
            }
            Routine::DecodeTuple(ref types, coder) => {
                self.decode_tuple(types, coder, args[0], args[1])
            }
            Routine::Arguments(ref types, coder) => {
                self.decode_tuple(types, coder, self.value(4), self.calldatasize())
            }
            Routine::Encode(ref encoding) => one(self.encode_to_bytes(encoding, args)),
            Routine::Hash(ref encoding) => {
                let (start, length) = self.encode_briefly(encoding, args, Purpose::Operand);
                one(self.keccak256(start, length))
            }
            Routine::Return(ref encoding) if let Some(ty) = self.returnable_in_place(encoding) => {
                none(self.return_in_place(ty, args[0]))
            }
            Routine::Return(ref encoding) => {
                let (start, length) = self.encode_briefly(encoding, args, Purpose::Return);
                none(self.exit(start, length))
            }
            Routine::Revert(ref encoding) => {
                let (start, length) = self.encode_briefly(encoding, args, Purpose::Revert);
                none(self.revert(start, length))
            }
            Routine::RevertWithReason(ref encoding) => {
                let (start, length) = self.encode_briefly(
                    encoding,
                    &[&[self.value(Failure::ERROR_SELECTOR)], args].concat(),
                    Purpose::Revert,
                );
                none(self.revert(start, length))
            }
            Routine::Log(ref encoding, topics) => {
                none(self.log(encoding, &args[..topics], &args[topics..]))
            }
            Routine::Input(ref encoding) => {
                let (start, length) = self.encode_briefly(encoding, args, Purpose::Operand);
                smallvec![start, length]
            }
            Routine::Message(ref message) => self.send_message(message, args),
            Routine::ReturnData => one(self.return_data()),
            Routine::ErrorReason => one(self.error_reason()),
            Routine::Recover => one(self.recover(args)),
            Routine::Dispatch { ref targets, arity } => {
                none(self.dispatch(targets, args, arity.1, |results| {
                    self.builder().ret(results)
                }))
            }
            Routine::Wrapper(ref wrapper) => none(self.wrapper(wrapper)),
            Routine::Unnamed(ref unnamed) => {
                self.builder().function.attributes.is_entry_point = true;
                none(self.run_unnamed(unnamed))
            }
        }
    }

    /// Marks the start of a statement, or of an expression that coverage tools count as one.
    pub(crate) fn mark(&self) {
        if self.shared.options.follows_source && self.is_counted() {
            self.effect(ferrosol_ir::Op::Mark, &[]);
        }
    }

    pub(crate) fn has(&self, opcode: Opcode) -> bool {
        self.shared.options.evm_version.has(opcode)
    }

    pub(crate) fn gives_reasons(&self) -> bool {
        self.shared.options.revert_strings == RevertStrings::Debug
    }

    /// Reverts if `condition` holds: with no data, or under `revertStrings: debug` with the text that callers match on.
    pub(crate) fn reject_if(&self, condition: Value, reason: &'static str) {
        if self.gives_reasons() {
            self.when(condition, || {
                self.revert_with_reason(Part::Text(reason.as_bytes()), &[])
            });
        } else {
            self.fail_if(condition, Failure::Empty);
        }
    }
}

impl Routine<'_> {
    /// Whether the routine uses no memory but scratch, unless it reverts.
    fn ignores_memory(&self) -> bool {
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
            Routine::Arguments(types, _) => !types.iter().copied().any(refers_to_memory),
            _ => false,
        }
    }

    fn name(&self) -> &'static str {
        match self {
            Routine::Power(_) => "checked_power",
            Routine::Allocate => "allocate",
            Routine::CopyMemory => "copy_memory",
            Routine::ZeroObject(_) => "zero_object",
            Routine::NewArray(_) => "new_array",
            Routine::ShortString | Routine::LongString(_) => "string_literal",
            Routine::LoadObject(_) | Routine::BytesLoad => "load_from_storage",
            Routine::LoadVariant(..) => "load_enum",
            Routine::Freeze(_) => "copy_to_code",
            Routine::StoreObject { .. } | Routine::BytesStore(_) => "copy_to_storage",
            Routine::Contains { .. } => "storage_contains",
            Routine::Clear(..) | Routine::ClearSlots(..) => "clear_storage",
            Routine::BytesLength => "bytes_length",
            Routine::BytesIndex => "bytes_index",
            Routine::BytesGrow | Routine::BytesPush => "bytes_push",
            Routine::BytesPop => "bytes_pop",
            Routine::CalldataTail(..) => "calldata_tail",
            Routine::EncodeObject(..) | Routine::Encode(_) | Routine::Input(_) => "abi_encode",
            Routine::DecodeObject(..)
            | Routine::DecodeStatic(..)
            | Routine::DecodeElements(..)
            | Routine::DecodeTuple(..)
            | Routine::Arguments(..) => "abi_decode",
            Routine::Hash(_) => "hash_encoding",
            Routine::Revert(_) | Routine::RevertWithReason(_) => "revert_encoding",
            Routine::Return(_) => "return_encoding",
            Routine::Log(..) => "log_encoding",
            Routine::Message(_) => "message_call",
            Routine::ReturnData => "return_data",
            Routine::ErrorReason => "error_reason",
            Routine::Recover => "recover",
            Routine::Dispatch { .. } => "dispatch_pointer",
            Routine::Wrapper(_) | Routine::Unnamed(_) => "external",
        }
    }
}
