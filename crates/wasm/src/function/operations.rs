//! Selects instructions: LLVM's own on `i64` where they give the same result, and else a routine.

use ferrosol_ir::{Data, InstData, Op, Opcode, SymbolId, U256, Value};
use ferrosol_source::Span;

use super::slots::SlotPool;
use super::{FunctionWriter, failure_call};
use crate::Error;

/// The offset in bytes of a word's most significant 64 bits.
const TOP_LIMB_OFFSET: u64 = 24;
/// The routine `log` takes an offset, a length, the number of topics, and four topics.
const LOG_PARAMETER_COUNT: usize = 7;
/// The operands of a `LOG` opcode that come before its topics.
const LOG_RANGE_OPERANDS: usize = 2;

/// An operand of an opcode.
#[derive(Clone, Copy)]
struct OpcodeOperand {
    value: Value,
    /// Whether it fits 64 bits at this use. A wide value can, after a check of its range.
    fits: bool,
}

impl FunctionWriter<'_> {
    /// `narrow_operands` has a bit set for each operand that is known to fit 64 bits here.
    pub(super) fn translate_instruction(
        &mut self,
        inst: &InstData,
        narrow_operands: u8,
    ) -> Result<(), Error> {
        let unit = self.context.unit;
        match inst.op {
            Op::Evm(opcode) => return self.translate_opcode(opcode, inst, narrow_operands),
            Op::Guard(failure) => self.translate_guard(inst.args[0], failure),
            Op::Fail(failure) => self.emit(failure_call(failure)),
            Op::Call(callee) => self.translate_call(callee, inst),
            Op::HeapStart(offset) => {
                let address = U256::from(unit.heap_base) + U256::from(offset);
                self.define_narrow(inst.result(), address.to_string());
            }
            Op::DataOffset(data) if data == Data::Object(unit.id) => {
                return Err(self.error_at(inst, "A Wasm module cannot read its own code."));
            }
            Op::DataOffset(data) => {
                self.define_narrow(inst.result(), unit.data_range(data).start.to_string());
            }
            Op::DataSize(data) => {
                self.define_narrow(inst.result(), unit.data_range(data).len().to_string());
            }
            Op::LinkSymbol(symbol) => return self.translate_library_address(symbol, inst),
            Op::LoadImmutable(symbol) => self.translate_immutable_load(symbol, inst.result()),
            Op::DebugValue(_) => self.translate_identity(inst.args[0], inst.result()),
            Op::Mark | Op::DebugEnd(_) => {}
            Op::Verbatim(_) => {
                let message = "`verbatim` is code for the EVM, and has no meaning in Wasm.";
                return Err(self.error_at(inst, message));
            }
            op => unreachable!("{op:?} has been replaced"),
        }
        Ok(())
    }

    fn translate_library_address(
        &mut self,
        symbol: SymbolId,
        inst: &InstData,
    ) -> Result<(), Error> {
        let address = (self.context.unit.library)(symbol)
            .map_err(|name| Error::unlinked(self.span_of(inst), &name))?;
        let constant = self.constant_address(address);
        self.define_by_writing(inst.result(), SlotPool::Memory, |writer, slot| {
            writer.copy(slot, constant);
        });
        Ok(())
    }

    fn translate_immutable_load(&mut self, symbol: SymbolId, result: Value) {
        let symbols = &self.context.unit.immutables.symbols;
        let index = symbols.get_index_of(&symbol).expect("every load is listed");
        self.define_by_writing(result, SlotPool::Memory, |writer, slot| {
            let arguments = format_args!("ptr {slot}, i32 {index}");
            writer.emit_call("load_immutable", SlotPool::Memory, arguments);
        });
    }

    /// A wide result gets a slot of its own, since that of `value` may be freed before it dies.
    fn translate_identity(&mut self, value: Value, result: Value) {
        if self.is_narrow(result) {
            let low = self.low_bits(value);
            self.define_narrow(result, low);
        } else {
            self.define_by_writing(result, self.pool_for("copy"), |writer, slot| {
                writer.store(slot, value);
            });
        }
    }

    fn translate_opcode(
        &mut self,
        mut opcode: Opcode,
        inst: &InstData,
        narrow_operands: u8,
    ) -> Result<(), Error> {
        let mut operands = Vec::with_capacity(inst.args.len());
        for (index, &value) in inst.args.iter().enumerate() {
            let fits = (narrow_operands >> index) & 1 == 1 || self.is_available_narrow(value);
            operands.push(OpcodeOperand { value, fits });
        }
        // `a > b` becomes `b < a`, so that only one direction needs routines.
        if matches!(opcode, Opcode::Gt | Opcode::SGt)
            && let Some(mirrored) = opcode.commuted()
        {
            opcode = mirrored;
            operands.reverse();
        }

        let result = inst.results.iter().next();
        if let Some(result) = result
            && let Some(operand) = self.try_on_i64(opcode, &operands, self.is_narrow(result))
        {
            self.define_narrow(result, operand);
            return Ok(());
        }

        let routine = routine_for(opcode, &operands);
        let Some(signature) = self.context.runtime.signature(&routine) else {
            let host = self.context.unit.host;
            let name = opcode.name();
            let message = format!("{host:?} has nothing like `{name}`, which this code needs.");
            return Err(self.error_at(inst, message));
        };

        let pool = self.pool_for_opcode(opcode, &routine, &operands);
        // A wide result is written through the routine's first parameter.
        let has_result_address = result.is_some() && !signature.returns_narrow;
        let takes_address = &signature.takes_address[usize::from(has_result_address)..];
        let mut arguments = self.routine_arguments(opcode, &operands, takes_address, pool);
        match result {
            None => self.emit_call(&routine, pool, arguments.join(", ")),
            Some(result) if signature.returns_narrow => {
                let register = self.emit_narrow_call(&routine, pool, arguments.join(", "));
                self.define_narrow(result, register);
            }
            Some(result) => self.define_by_writing(result, pool, |writer, slot| {
                arguments.insert(0, format!("ptr {slot}"));
                writer.emit_call(&routine, pool, arguments.join(", "));
            }),
        }
        Ok(())
    }

    /// Computes an opcode with LLVM's instructions on `i64`, if they give its result.
    ///
    /// An operand that fits 64 bits is not negative as a word, so for such operands the signed
    /// opcodes are the same as the unsigned ones.
    fn try_on_i64(
        &mut self,
        opcode: Opcode,
        operands: &[OpcodeOperand],
        is_result_narrow: bool,
    ) -> Option<String> {
        use Opcode::*;
        let all_fit = operands.iter().all(|operand| operand.fits);
        match opcode {
            // The low bits of these results depend on the low bits of the operands alone.
            Add | Sub | Mul | And | Or | Xor if is_result_narrow => {
                Some(self.emit_binary(opcode.name(), operands))
            }
            Shl | Shr | Sar => self.try_shift_on_i64(opcode, operands, is_result_narrow),
            Lt | SLt | Eq if all_fit => {
                let comparison = if opcode == Eq { "icmp eq" } else { "icmp ult" };
                let holds = self.emit_binary(comparison, operands);
                Some(self.extend_flag(&holds))
            }
            IsZero if all_fit => {
                let low = self.low_bits(operands[0].value);
                let holds = self.emit_value(format_args!("icmp eq i64 {low}, 0"));
                Some(self.extend_flag(&holds))
            }
            Div | SDiv if all_fit => Some(self.emit_division("udiv", operands)),
            Mod | SMod if all_fit => Some(self.emit_division("urem", operands)),
            _ => None,
        }
    }

    /// Only a shift by a constant can be done on `i64`.
    fn try_shift_on_i64(
        &mut self,
        opcode: Opcode,
        operands: &[OpcodeOperand],
        is_result_narrow: bool,
    ) -> Option<String> {
        let amount: u64 = self
            .function
            .as_constant(operands[0].value)?
            .saturating_to();
        let shifted = operands[1];
        match (opcode, amount) {
            (Opcode::Shl, ..64) if is_result_narrow => {
                let low = self.low_bits(shifted.value);
                Some(self.emit_value(format_args!("shl i64 {low}, {amount}")))
            }
            (Opcode::Shr | Opcode::Sar, ..64) if shifted.fits => {
                let low = self.low_bits(shifted.value);
                Some(self.emit_value(format_args!("lshr i64 {low}, {amount}")))
            }
            (Opcode::Shr, 64..) if shifted.fits => Some("0".to_owned()),
            // One load gets all bits of the result: they start at a byte, or lie in the top limb.
            (Opcode::Shr, ..256)
                if is_result_narrow
                    && (amount >= 8 * TOP_LIMB_OFFSET || amount.is_multiple_of(8)) =>
            {
                let address = self.address_of(shifted.value, SlotPool::Promoted);
                let offset = (amount / 8).min(TOP_LIMB_OFFSET);
                let pointer = self.emit_value(format_args!(
                    "getelementptr inbounds i8, ptr {address}, i32 {offset}"
                ));
                let bits = self.emit_value(format_args!("load i64, ptr {pointer}, align 1"));
                let remaining = amount - 8 * offset;
                Some(self.emit_value(format_args!("lshr i64 {bits}, {remaining}")))
            }
            _ => None,
        }
    }

    fn emit_binary(&mut self, instruction: &str, operands: &[OpcodeOperand]) -> String {
        let left = self.low_bits(operands[0].value);
        let right = self.low_bits(operands[1].value);
        self.emit_value(format_args!("{instruction} i64 {left}, {right}"))
    }

    /// On the EVM a division by zero gives zero. In LLVM it is undefined behaviour.
    fn emit_division(&mut self, instruction: &str, operands: &[OpcodeOperand]) -> String {
        let dividend = self.low_bits(operands[0].value);
        let divisor = self.low_bits(operands[1].value);
        let is_zero = self.emit_value(format_args!("icmp eq i64 {divisor}, 0"));
        let nonzero = self.emit_value(format_args!("select i1 {is_zero}, i64 1, i64 {divisor}"));
        let result = self.emit_value(format_args!("{instruction} i64 {dividend}, {nonzero}"));
        self.emit_value(format_args!("select i1 {is_zero}, i64 0, i64 {result}"))
    }

    fn extend_flag(&mut self, flag: &str) -> String {
        self.emit_value(format_args!("zext i1 {flag} to i64"))
    }

    /// A shift by an unknown amount is never inlined: its code is long, and LLVM does it in memory.
    fn pool_for_opcode(
        &self,
        opcode: Opcode,
        routine: &str,
        operands: &[OpcodeOperand],
    ) -> SlotPool {
        use Opcode::{Sar, Shl, Shr, SignExtend};
        let is_shift = matches!(opcode, Shl | Shr | Sar | SignExtend);
        if is_shift && self.function.as_constant(operands[0].value).is_none() {
            SlotPool::Memory
        } else {
            self.pool_for(routine)
        }
    }

    /// Passes each operand as its routine takes it: by address, or as an `i64`.
    fn routine_arguments(
        &mut self,
        opcode: Opcode,
        operands: &[OpcodeOperand],
        takes_address: &[bool],
        pool: SlotPool,
    ) -> Vec<String> {
        let mut arguments = Vec::new();
        for (index, (operand, &takes_address)) in operands.iter().zip(takes_address).enumerate() {
            // `mstore8` stores the lowest byte of its value, which saturation would change.
            let is_truncated = opcode == Opcode::MStore8 && index == 1;
            arguments.push(if takes_address {
                format!("ptr {}", self.address_of(operand.value, pool))
            } else if operand.fits || is_truncated {
                format!("i64 {}", self.low_bits(operand.value))
            } else {
                format!("i64 {}", self.saturated(operand.value))
            });
        }
        if is_log(opcode) {
            let topic_count = operands.len() - LOG_RANGE_OPERANDS;
            arguments.insert(LOG_RANGE_OPERANDS, format!("i32 {topic_count}"));
            arguments.resize(LOG_PARAMETER_COUNT, "ptr null".to_owned());
        }
        arguments
    }

    fn error_at(&self, inst: &InstData, message: impl Into<String>) -> Error {
        Error {
            span: self.span_of(inst),
            message: message.into(),
        }
    }

    /// Generated code has no span of its own, and is reported at its function.
    fn span_of(&self, inst: &InstData) -> Span {
        if inst.origin.span.is_none() {
            self.function.span
        } else {
            inst.origin.span
        }
    }
}

/// The name of the routine that implements an opcode. The host may lack it.
fn routine_for(opcode: Opcode, operands: &[OpcodeOperand]) -> String {
    if opcode == Opcode::MStore && operands[1].fits {
        "store_narrow".to_owned()
    } else if is_log(opcode) {
        "log".to_owned()
    } else {
        format!("evm.{}", opcode.name())
    }
}

fn is_log(opcode: Opcode) -> bool {
    opcode.name().starts_with("log")
}
