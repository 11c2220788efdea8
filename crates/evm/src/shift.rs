//! Moves all of a program's memory up, so that spill slots can lie where it cannot address them.
//!
//! This is for code that may use any address, so that no place is safe for the slots. The size of
//! the spill area is added to every address at the instruction that uses it. Pointers keep their
//! values, and `MSIZE` is corrected, so the program cannot tell.
//!
//! Afterwards [`Op::HeapStart`] stands for the size of the spill area plus its offset. An address
//! so large that the sum would wrap has its high bits put back, and so still runs out of gas. An
//! empty range stays free at any address.

use ferrosol_ir::{
    EvmVersion, Function, Inst, Module, Op, Opcode, Operand, Origin, U256, Value, Values,
};

use crate::Error;

/// A constant address up to this is shifted at compile time, where the sum still fits 32 bits.
const MAX_FOLDED_ADDRESS: u32 = (1 << 31) - 1;

/// The bits of an address from this one up are its high bits. No gas could pay for such an address.
const HIGH_BITS_START: usize = 128;

/// Rewrites every access to memory. `heap_base` is where the program expects its heap to start.
///
/// Fails if the module has `verbatim` code, whose accesses cannot be rewritten.
pub(crate) fn shift_memory(
    module: &mut Module,
    heap_base: u32,
    evm_version: EvmVersion,
) -> Result<(), Error> {
    for function in &mut module.functions {
        for block in function.blocks.indices() {
            let insts = std::mem::take(&mut function.blocks[block].insts);
            let mut shifter = Shifter {
                function,
                heap_base,
                evm_version,
                insts: Vec::new(),
                origin: Origin::NONE,
            };
            for inst in insts {
                shifter.rewrite(inst)?;
            }
            function.blocks[block].insts = shifter.insts;
        }
    }
    Ok(())
}

/// Rewrites the instructions of one block.
struct Shifter<'f> {
    function: &'f mut Function,
    heap_base: u32,
    evm_version: EvmVersion,
    /// The new instructions of the block so far.
    insts: Vec<Inst>,
    /// The origin of the instruction that is being rewritten.
    origin: Origin,
}

impl Shifter<'_> {
    fn rewrite(&mut self, inst: Inst) -> Result<(), Error> {
        self.origin = self.function.insts[inst].origin;
        match self.function.insts[inst].op {
            Op::Verbatim(_) => {
                let message = "This code needs more than the stack can reach, and `verbatim` may \
                               use any memory. Reserve some with `memoryguard`.";
                return Err(Error {
                    span: self.origin.span,
                    message: message.to_owned(),
                });
            }
            Op::HeapStart(offset) => {
                // As the program sees it, the heap starts where it would without any spills.
                let base = self.heap_base.into_value(self.function);
                let offset = offset.into_value(self.function);
                self.replace(inst, Opcode::Add, &[base, offset]);
            }
            Op::Evm(Opcode::MSize) => {
                // The size less the shift, or zero if only spill slots have been touched.
                let size = self.append(Opcode::MSize, &[]);
                let shift = self.append(Op::HeapStart(0), &[]);
                let difference = self.append(Opcode::Sub, &[size, shift]);
                let is_positive = self.append(Opcode::Gt, &[size, shift]);
                self.replace(inst, Opcode::Mul, &[difference, is_positive]);
            }
            Op::SetImmutable(_) => self.shift_operand(inst, 0),
            Op::Evm(opcode) => {
                for range in opcode.memory_ranges() {
                    self.shift_operand(inst, range.start);
                }
            }
            _ => {}
        }
        self.insts.push(inst);
        Ok(())
    }

    fn shift_operand(&mut self, inst: Inst, index: usize) {
        let address = self.function.insts[inst].args[index];
        self.function.insts[inst].args[index] = self.shifted(address);
    }

    fn shifted(&mut self, address: Value) -> Value {
        if let Some(word) = self.function.as_constant(address)
            && let Ok(offset @ ..=MAX_FOLDED_ADDRESS) = u32::try_from(word)
        {
            return self.append(Op::HeapStart(offset), &[]);
        }
        let shift = self.append(Op::HeapStart(0), &[]);
        let sum = self.append(Opcode::Add, &[shift, address]);
        let high_bits = self.high_bits(address);
        self.append(Opcode::Or, &[high_bits, sum])
    }

    fn high_bits(&mut self, address: Value) -> Value {
        if self.evm_version.has(Opcode::Shr) {
            let bits = U256::from(HIGH_BITS_START).into_value(self.function);
            self.append(Opcode::Shr, &[bits, address])
        } else {
            let divisor = (U256::ONE << HIGH_BITS_START).into_value(self.function);
            self.append(Opcode::Div, &[address, divisor])
        }
    }

    /// Adds an instruction before the one that is being rewritten, and returns its result.
    fn append(&mut self, op: impl Into<Op>, args: &[Value]) -> Value {
        let args = Values::from_slice(args);
        let inst = self.function.add_inst(op.into(), args, 1, self.origin);
        self.insts.push(inst);
        self.function.insts[inst].result()
    }

    /// Changes what an instruction computes. It keeps its result.
    fn replace(&mut self, inst: Inst, opcode: Opcode, args: &[Value]) {
        let inst = &mut self.function.insts[inst];
        inst.op = opcode.into();
        inst.args = Values::from_slice(args);
    }
}
