//! The code that runs between the dispatcher and the function that an incoming call selects.

use ferrosol_ir::{Op, Opcode, Values};
use smallvec::smallvec;

use super::{AbiLayout, FallbackWrapper, FunctionWrapper, ReturnedText, Routine, TypedEmitter};
use crate::LateBoundSymbol;

impl<'a> TypedEmitter<'_, 'a> {
    /// Initializes the free memory pointer. If the code `pins_heap`, the heap starts at solc's
    /// address and leaves no room for spill slots.
    pub(crate) fn start_heap(&self, pins_heap: bool) {
        self.builder().function.attributes.unsafe_memory = pins_heap;
        let start = if pins_heap {
            self.value(Op::HEAP_BASE)
        } else {
            self.op(Op::HeapStart(0), &[])
        };
        self.mstore(Op::FREE_POINTER, start);
    }

    /// Runs `receive` or `fallback`, and ends the call.
    pub(crate) fn run_fallback(&self, wrapper: &FallbackWrapper) {
        self.start_heap(wrapper.pins_heap);
        if wrapper.rejects_ether {
            self.reject_ether();
        }
        if wrapper.takes_calldata {
            let calldata = [self.value(0), self.calldatasize()];
            let output = self.call(wrapper.function, &calldata, 1)[0];
            self.evm_return(self.add(output, 32), self.mload(output));
        } else {
            self.call(wrapper.function, &[], 0);
            self.effect(Opcode::Stop, &[]);
        }
    }

    /// Reverts if the call carries Ether.
    pub(crate) fn reject_ether(&self) {
        self.revert_if(
            self.op(Opcode::CallValue, &[]),
            "Ether sent to non-payable function",
        );
    }

    /// Reverts if a library runs at its own address, which means that it was not reached by
    /// `DELEGATECALL`.
    fn reject_direct_call(&self) {
        let symbol = self.shared.registry.symbol(LateBoundSymbol::DeployAddress);
        let own_address = self.op(Op::LoadImmutable(symbol), &[]);
        let is_direct = self.eq(own_address, self.op(Opcode::Address, &[]));
        self.revert_if(
            is_direct,
            "Non-view function of library called without DELEGATECALL",
        );
    }

    /// Emits the body of [`Routine::FunctionWrapper`].
    pub(super) fn run_function_wrapper(&self, wrapper: &FunctionWrapper<'a>) {
        self.builder().function.attributes.is_entry_point = true;
        self.start_heap(wrapper.pins_heap);
        if wrapper.rejects_ether {
            self.reject_ether();
        }
        if wrapper.rejects_direct_call {
            self.reject_direct_call();
        }

        let arguments = self.decode_arguments(wrapper);
        if let Some(text) = wrapper.skipped_copies.result {
            return self.return_text(text);
        }
        let result_count = self.total_width(wrapper.returns);
        let results = self.call(wrapper.function, &arguments, result_count);
        if wrapper.returns.is_empty() {
            self.effect(Opcode::Stop, &[]);
            return;
        }

        let types = wrapper.returns.iter().map(|&ty| {
            if wrapper.in_library {
                self.abi_type(ty)
            } else {
                self.encoded_type(self.bare(ty), wrapper.coder)
            }
        });
        let values = self.split_values(types, &results);
        let (encoding, operands) = self.describe_encoding(AbiLayout::Standard, None, values);
        self.call_routine(Routine::Return(encoding), &operands, 0);
    }

    /// Ends the call with a text that is encoded from where it lies.
    fn return_text(&self, text: ReturnedText<'a>) {
        let (routine, operands) = match text {
            ReturnedText::Literal(ty) => {
                let (encoding, operands) =
                    self.describe_encoding(AbiLayout::Standard, None, [(ty, &[][..])]);
                (Routine::Return(encoding), operands)
            }
            ReturnedText::Stored(slot) => (Routine::ReturnStoredBytes, smallvec![self.value(slot)]),
        };
        self.call_routine(routine, &operands, 0);
    }

    fn decode_arguments(&self, wrapper: &FunctionWrapper<'a>) -> Values {
        let parameters = wrapper.parameters;
        if parameters.is_empty() {
            return Values::new();
        }
        let in_place = wrapper.skipped_copies.parameters.clone();
        let routine =
            Routine::Arguments(self.describe_decoding(parameters, wrapper.coder, in_place));
        self.with_intact_heap()
            .call_routine(routine, &[], self.total_width(parameters))
    }
}
