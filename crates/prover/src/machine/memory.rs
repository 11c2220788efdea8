//! The instructions that read and write memory.

use ferrosol_target::{Opcode, U256};

use super::{Context, Event, Machine, Question, Stop};
use crate::term::{Bytes, Term, Transaction, WORD};

/// The most memory that a path may use.
const MAX_MEMORY: usize = 1 << 18;
/// Memory of this size costs more than 2^45 gas, so a frame that asks for it fails.
const UNAFFORDABLE: u64 = 1 << 32;

/// A concrete part of memory. The offset of an empty one is zero.
#[derive(Clone, Copy)]
pub(super) struct Area {
    pub offset: usize,
    pub len: usize,
}

impl Context<'_> {
    pub(super) fn area(&mut self, offset: Term, len: Term) -> Result<Area, Stop> {
        let len = self.memory_number(len)?;
        let offset = match len {
            0 => 0,
            _ => self.memory_number(offset)?,
        };
        Ok(Area { offset, len })
    }

    fn memory_number(&mut self, word: Term) -> Result<usize, Stop> {
        match self.value(word) {
            Ok(number) if number <= MAX_MEMORY => Ok(number.to()),
            Ok(number) if number < UNAFFORDABLE => {
                Err(Question::Unsupported("it uses too much memory").into())
            }
            Err(word) if self.path.range(word, self.terms).min < UNAFFORDABLE => {
                Err(Question::Value(word).into())
            }
            _ => Err(Event::OutOfMemory.into()),
        }
    }

    /// Reads calldata, or a constructor's arguments.
    pub(super) fn read_input(&mut self, offset: Term, len: usize) -> Result<Bytes, Question> {
        let is_inside = self.terms.apply(Opcode::Lt, &[offset, self.calldata.size]);
        let offset = match self.value(offset) {
            Ok(offset) if offset < UNAFFORDABLE => offset.to(),
            Err(offset) if !matches!(self.decide(is_inside), Ok(false)) => {
                return Err(Question::Value(offset));
            }
            _ => return Ok(Bytes::default().read(0, len, self.terms)),
        };
        Ok(self.calldata.read(offset, len, self.terms))
    }
}

impl Machine {
    /// Reads the area whose offset and length are the first two operands.
    pub(super) fn read(&self, operands: &[Term], context: &mut Context) -> Result<Bytes, Stop> {
        let area = context.area(operands[0], operands[1])?;
        Ok(self.memory.read(area.offset, area.len, context.terms))
    }

    pub(super) fn load(&self, offset: Term, context: &mut Context) -> Result<Term, Stop> {
        let offset = context.memory_number(offset)?;
        Ok(self.memory.read_number(offset, WORD, context.terms))
    }

    pub(super) fn store(
        &mut self,
        opcode: Opcode,
        operands: &[Term],
        context: &mut Context,
    ) -> Result<(), Stop> {
        let offset = context.memory_number(operands[0])?;
        let mut data = Bytes::from_word(operands[1]);
        if opcode == Opcode::MStore8 {
            data = data.read(WORD - 1, 1, context.terms);
        }
        self.memory.write(offset, &data, context.terms);
        Ok(())
    }

    pub(super) fn copy(
        &mut self,
        opcode: Opcode,
        operands: &[Term],
        context: &mut Context,
    ) -> Result<(), Stop> {
        let (source, len) = (operands[1], operands[2]);
        if opcode == Opcode::ReturnDataCopy {
            self.check_return_data(source, len, context)?;
        }
        let target = context.area(operands[0], len)?;
        if target.len == 0 {
            return Ok(());
        }
        let data = match opcode {
            Opcode::MCopy => self.read(&operands[1..], context)?,
            Opcode::CallDataCopy if context.calldata.transaction == Transaction::Deployment => {
                Bytes::default().read(0, target.len, context.terms)
            }
            Opcode::CallDataCopy => context.read_input(source, target.len)?,
            Opcode::CodeCopy => self.read_code(source, target.len, context)?,
            _ => {
                let offset = context.value(source).map_err(Question::Value)?;
                self.return_data(offset.to(), target.len, context)
            }
        };
        self.memory.write(target.offset, &data, context.terms);
        Ok(())
    }

    /// Reading past the end of the return data fails.
    fn check_return_data(
        &self,
        offset: Term,
        len: Term,
        context: &mut Context,
    ) -> Result<(), Stop> {
        let size = self.return_data_size(context);
        let rest = context.terms.apply(Opcode::Sub, &[size, offset]);
        for operands in [[size, offset], [rest, len]] {
            let is_past_end = context.terms.apply(Opcode::Lt, &operands);
            if context.decide(is_past_end)? {
                return Err(Event::Fail.into());
            }
        }
        Ok(())
    }

    /// A constructor's arguments follow its code.
    fn read_code(
        &self,
        offset: Term,
        len: usize,
        context: &mut Context,
    ) -> Result<Bytes, Question> {
        let code = &self.program.code;
        let code_size = context.terms.number(code.len());
        let is_creation = context.calldata.transaction == Transaction::Deployment;
        let is_in_code = context.terms.apply(Opcode::Lt, &[offset, code_size]);
        if is_creation && !context.decide(is_in_code)? {
            let offset = context.terms.apply(Opcode::Sub, &[offset, code_size]);
            return context.read_input(offset, len);
        }

        let offset = context.value(offset).map_err(Question::CodeOffset)?;
        let offset: usize = offset.min(U256::from(code.len())).to();
        let mut data = code.read(offset, len, context.terms);
        if is_creation && offset + len > code.len() {
            let arguments = context.read_input(Term::ZERO, offset + len - code.len())?;
            data.write(code.len() - offset, &arguments, context.terms);
        }
        Ok(data)
    }
}
