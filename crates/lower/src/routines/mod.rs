//! Code that depends on types but not on source text: data access, conversions, ABI coding and
//! external calls.
//!
//! All of it is written as methods of [`TypedEmitter`]. Short sequences are emitted in place. A
//! long one becomes a helper function, called a *routine*, which is built once and shared. A
//! [`Routine`] value is its key. The code that builds a routine sees only that key, the
//! [`MemoryMode`] and the options, so two routines with different code can never be confused. The
//! optimizer later inlines those that are not worth a call.
//!
//! To add a routine, add a variant to [`Routine`], give it a name there, and emit its body in
//! `TypedEmitter::emit_routine`.

mod abi;
mod arithmetic;
mod arrays;
mod calls;
mod conversions;
mod decode;
mod encode;
mod entry_points;
mod exposed;
mod lvalues;
mod memory;
mod next;
mod overlap;
mod routine;
mod storage;
mod storage_bytes;
mod words;

use std::ops::Deref;

use ferrosol_ir::{Failure, Function, MemoryModel, Op, Opcode, Value, Values};
use ferrosol_sema::hir::Declarations;
use ferrosol_sema::ty::{DataLocation, Ty, TyKind};
use ferrosol_source::{Span, with_stack};
use smallvec::smallvec;

pub(crate) use self::abi::{AbiEncoding, AbiLayout, AbiPart, Coder};
pub(crate) use self::calls::{CallOptionValues, ReturnDataPrefix};
use self::decode::EncodedElements;
use self::encode::EncodingUse;
pub(crate) use self::lvalues::{Lvalue, LvalueRepr, local_word};
pub(crate) use self::memory::{MemoryArea, SCRATCH_WORDS};
pub(crate) use self::routine::{
    ExternalCall, FallbackWrapper, FunctionWrapper, PointerTarget, ReturnedText, Routine,
    SkippedCopies,
};
pub(crate) use self::words::SELECTOR_SHIFT;
use crate::SharedLowering;
use crate::emitter::Emitter;
use crate::options::{MemoryQuirks, RevertStrings, Semantics};

/// How a function uses memory. It is part of the key of every instance and routine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MemoryMode {
    pub model: MemoryModel,
    /// Whether each reference is known to point to a whole object with clean contents, below the
    /// free memory pointer. That holds in bounded code, and in code that is exposed only by what
    /// its assembly reads.
    pub has_intact_heap: bool,
    /// The quirks of solc to imitate. Bounded code has none.
    pub quirks: MemoryQuirks,
    /// Whether data that is declared `code` lies in memory, as it does during construction.
    pub code_is_in_memory: bool,
}

impl MemoryMode {
    /// Returns this mode for a heap that is known to be intact. Gas then keeps the free memory
    /// pointer far below its limit, so allocations need no check.
    pub(crate) fn with_intact_heap(mut self) -> MemoryMode {
        self.has_intact_heap = true;
        self.quirks.checks_allocations = false;
        self
    }
}

/// Returns whether a value of the type may hold an address in memory.
pub(crate) fn refers_to_memory(ty: Ty) -> bool {
    matches!(*ty, TyKind::DataEnum(_) | TyKind::Pointer(_))
        || matches!(
            ty.location(),
            Some(DataLocation::Memory | DataLocation::Slice | DataLocation::Code { .. })
        )
}

/// The middle layer of lowering: an [`Emitter`], to which it dereferences, together with knowledge
/// of Solidity's types.
#[derive(Clone, Copy)]
pub(crate) struct TypedEmitter<'c, 'a> {
    emitter: &'c Emitter,
    pub shared: &'c SharedLowering<'c, 'a>,
    pub declarations: &'c Declarations<'a>,
    pub memory: MemoryMode,
}

impl Deref for TypedEmitter<'_, '_> {
    type Target = Emitter;

    fn deref(&self) -> &Emitter {
        self.emitter
    }
}

/// What must be known of an IR function before its body is emitted. Counts are in words.
#[derive(Clone, Copy)]
pub(crate) struct FunctionHeader<'n> {
    pub name: &'n str,
    pub span: Span,
    pub parameter_count: usize,
    pub result_count: usize,
}

/// Builds an IR function. `emit_body` receives its parameters and returns its results.
pub(crate) fn build_function<'a>(
    shared: &SharedLowering<'_, 'a>,
    memory: MemoryMode,
    header: FunctionHeader,
    emit_body: impl FnOnce(TypedEmitter<'_, 'a>, &[Value]) -> Values,
) -> Function {
    let (emitter, parameters) = Emitter::new(
        header.name,
        header.span,
        header.parameter_count,
        header.result_count,
    );
    emitter.builder().function.attributes.memory = memory.model;
    let typed = TypedEmitter {
        emitter: &emitter,
        shared,
        declarations: &shared.program.declarations,
        memory,
    };
    let results = emit_body(typed, &parameters);
    emitter.builder().ret(&results);
    emitter.finish()
}

impl<'a> TypedEmitter<'_, 'a> {
    /// Returns a copy that emits into another function.
    pub(crate) fn with_emitter<'w>(&'w self, emitter: &'w Emitter) -> TypedEmitter<'w, 'a> {
        TypedEmitter { emitter, ..*self }
    }

    /// Returns a copy that uses memory in another mode.
    pub(crate) fn with_memory(&self, memory: MemoryMode) -> Self {
        TypedEmitter { memory, ..*self }
    }

    /// Emits a call of a routine, which is built if this is its first use.
    pub(crate) fn call_routine(
        &self,
        routine: Routine<'a>,
        args: &[Value],
        result_count: usize,
    ) -> Values {
        let mut memory = self.memory;
        if routine.ignores_memory() {
            // One version, which assumes nothing about memory, serves callers of every model.
            memory.model = MemoryModel::Exposed;
            memory.has_intact_heap = false;
            memory.quirks = MemoryQuirks::default();
        }
        let id = self.shared.registry.routine(&routine, memory, || {
            let header = FunctionHeader {
                name: routine.name(),
                span: routine.span(),
                parameter_count: args.len(),
                result_count,
            };
            build_function(self.shared, memory, header, |code, args| {
                with_stack(|| code.emit_routine(&routine, args))
            })
        });

        let results = self.call(id, args, result_count);
        if routine.never_returns() {
            self.builder().unreachable();
        }
        results
    }

    /// Emits a call of a routine that has one result.
    pub(crate) fn routine_value(&self, routine: Routine<'a>, args: &[Value]) -> Value {
        self.call_routine(routine, args, 1)[0]
    }

    /// Emits the body of a routine, and returns its results.
    #[expect(clippy::unit_arg, reason = "`none` marks the arms that yield no value")]
    fn emit_routine(&self, routine: &Routine<'a>, args: &[Value]) -> Values {
        let one = |value: Value| smallvec![value];
        let none = |()| Values::new();
        match *routine {
            Routine::Power(ty) => one(self.power_by_squaring(ty, args[0], args[1])),

            Routine::Allocate => one(self.allocate_in_place(args[0])),
            Routine::CopyMemory => none(self.copy_words(args[0], args[1], args[2])),
            Routine::CopyForward => none(self.copy_forward(args[0], args[1], args[2])),
            Routine::ZeroObject(ty) => one(self.zero_object(ty)),
            Routine::NewArray(ty) => one(self.new_array(ty, args[0])),
            Routine::ShortString(_) => one(self.short_string(args)),
            Routine::LongString(bytes) => one(self.long_string(bytes)),
            Routine::LoadObject(ty) => one(self.load_object(ty, args)),

            Routine::LoadVariant(ty, location) => self.load_variant(ty, location, args[0]),
            Routine::WriteCodeData(ty) => {
                one(self.write_code_parts(ty, args[0], args[1], &args[2..]))
            }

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
            Routine::DecodeObject(ty, coder) => self.decode_object(ty, coder, args[0], args[1]),
            Routine::DecodeStatic(ty, coder) => self.decode_static(ty, coder, args[0]),
            Routine::DecodeElements(ty, coder) => {
                let elements = EncodedElements {
                    data: args[0],
                    length: args[1],
                    end: args[2],
                };
                one(self.decode_elements(ty, coder, elements))
            }
            Routine::CheckArray(ty, coder) => none(self.check_array(ty, coder, args[0], args[1])),
            Routine::DecodeTuple(ref decoding) => self.decode_tuple(decoding, args[0], args[1]),
            Routine::Arguments(ref decoding) => {
                self.decode_tuple(decoding, self.value(4), self.calldatasize())
            }

            Routine::EncodeObject(part, layout) => {
                one(self.encode_object(part, layout, args[0], &args[1..]))
            }
            Routine::Encode(ref encoding) => one(self.encode_to_bytes(encoding, args)),
            Routine::Hash(ref encoding) => {
                let data = self.encode_temporary(encoding, args, EncodingUse::Operand);
                one(self.keccak256(data.start, data.length))
            }
            Routine::Return(ref encoding) => none(self.return_encoded(encoding, args)),
            Routine::ReturnStoredBytes => none(self.return_stored_bytes(args[0])),
            Routine::Revert(ref encoding) => none(self.revert_encoded(encoding, args)),
            Routine::RevertWithReason(ref encoding) => {
                none(self.revert_encoded_reason(encoding, args))
            }
            Routine::Log(ref encoding, topics) => {
                none(self.log(encoding, &args[..topics], &args[topics..]))
            }
            Routine::CallInput(ref encoding) => {
                let data = self.encode_temporary(encoding, args, EncodingUse::Operand);
                smallvec![data.start, data.length]
            }

            Routine::ExternalCall(ref call) => self.emit_external_call(call, args),
            Routine::ReturnData => one(self.return_data()),
            Routine::ErrorReason => one(self.error_reason()),
            Routine::Recover => one(self.recover(args)),

            Routine::Dispatch {
                ref targets,
                result_count,
                ..
            } => {
                let finish = |results: &[Value]| self.builder().ret(results);
                none(self.dispatch(targets, args, result_count, finish))
            }
            Routine::FunctionWrapper(ref wrapper) => none(self.run_function_wrapper(wrapper)),
            Routine::FallbackWrapper(ref wrapper) => {
                self.builder().function.attributes.is_entry_point = true;
                none(self.run_fallback(wrapper))
            }
        }
    }

    /// Marks the start of a statement, or of an expression that coverage tools count as one.
    pub(crate) fn mark(&self) {
        if self.shared.options.follows_source && self.is_counted() {
            self.effect(Op::Mark, &[]);
        }
    }

    pub(crate) fn semantics(&self) -> &Semantics {
        &self.shared.options.semantics
    }

    /// Returns whether the target EVM version has an opcode.
    pub(crate) fn has_opcode(&self, opcode: Opcode) -> bool {
        self.shared.options.evm_version.has(opcode)
    }

    /// Returns whether the compiler's own checks revert with a reason (`revertStrings: debug`).
    pub(crate) fn has_debug_reasons(&self) -> bool {
        self.shared.options.revert_strings == RevertStrings::Debug
    }

    /// Reverts if `condition` holds: with no data, or under `revertStrings: debug` with `reason`.
    pub(crate) fn revert_if(&self, condition: Value, reason: &'static str) {
        if self.has_debug_reasons() {
            self.if_then(condition, || {
                self.revert_with_reason(AbiPart::Text(reason.as_bytes()), &[])
            });
        } else {
            self.fail_if(condition, Failure::Empty);
        }
    }
}
