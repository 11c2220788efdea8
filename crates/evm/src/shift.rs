//! Moves all of a program's memory up, so that spill slots can lie where it cannot name them.
//!
//! Afterwards [`Op::HeapStart`] stands for the size of the spill area. An address so large that the
//! sum would wrap has its high bits put back, and so still runs out of gas; an empty range stays free.

use ferrosol_ir::{
    EvmVersion, Function, Inst, Module, Op, Opcode, Operand, Origin, U256, Value, Values,
};

use crate::Error;

pub(crate) fn run(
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
                kept: Vec::new(),
                origin: Origin::NONE,
            };
            insts
                .into_iter()
                .try_for_each(|inst| shifter.rewrite(inst))?;
            function.blocks[block].insts = shifter.kept;
        }
    }
    Ok(())
}

struct Shifter<'f> {
    function: &'f mut Function,
    heap_base: u32,
    evm_version: EvmVersion,
    kept: Vec<Inst>,
    origin: Origin,
}

impl Shifter<'_> {
    fn compute(&mut self, op: impl Into<Op>, args: &[Value]) -> Value {
        let inst = self
            .function
            .add_inst(op.into(), Values::from_slice(args), 1, self.origin);
        self.kept.push(inst);
        self.function.insts[inst].result()
    }

    fn rewrite(&mut self, inst: Inst) -> Result<(), Error> {
        let op = self.function.insts[inst].op;
        self.origin = self.function.insts[inst].origin;
        match op {
            Op::Verbatim(_) => {
                let message = "This code needs more than the stack can reach, and `verbatim` may use any memory. Reserve some with `memoryguard`.";
                return Err(Error {
                    span: self.origin.span,
                    message: message.to_owned(),
                });
            }
            Op::HeapStart(offset) => {
                let args = [self.heap_base, offset].map(|part| part.into_value(self.function));
                (self.function.insts[inst].op, self.function.insts[inst].args) =
                    (Opcode::Add.into(), Values::from_slice(&args));
            }
            Op::Evm(Opcode::MSize) => {
                let size = self.compute(Opcode::MSize, &[]);
                let shift = self.compute(Op::HeapStart(0), &[]);
                let args = [
                    self.compute(Opcode::Sub, &[size, shift]),
                    self.compute(Opcode::Gt, &[size, shift]),
                ];
                (self.function.insts[inst].op, self.function.insts[inst].args) =
                    (Opcode::Mul.into(), Values::from_slice(&args));
            }
            Op::SetImmutable(_) => self.shift_operand(inst, 0),
            Op::Evm(opcode) => {
                for range in opcode.memory_ranges().iter() {
                    self.shift_operand(inst, range.start);
                }
            }
            _ => {}
        }
        self.kept.push(inst);
        Ok(())
    }

    fn shift_operand(&mut self, inst: Inst, index: usize) {
        let address = self.function.insts[inst].args[index];
        let small = self
            .function
            .as_constant(address)
            .and_then(|word| u32::try_from(word).ok())
            .filter(|&offset| offset < 1 << 31);
        let shift = self.compute(Op::HeapStart(small.unwrap_or(0)), &[]);
        self.function.insts[inst].args[index] = if small.is_some() {
            shift
        } else {
            let sum = self.compute(Opcode::Add, &[shift, address]);
            let high = match self.evm_version.has(Opcode::Shr) {
                true => (Opcode::Shr, [128.into_value(self.function), address]),
                false => (
                    Opcode::Div,
                    [address, (U256::ONE << 128_usize).into_value(self.function)],
                ),
            };
            let high = self.compute(high.0, &high.1);
            self.compute(Opcode::Or, &[high, sum])
        };
    }
}
