//! Outgoing calls and creations.
//!
//! The instruction runs twice. The first time it stops with its [`Message`]. Once the builds are
//! known to send the same one, it runs again and takes the unknown answer that they share.

use ferrosol_target::{Opcode, U256};

use super::memory::Area;
use super::{Context, Event, Machine, Stop};
use crate::term::{Bytes, Symbol, Term, WORD};

#[derive(Clone)]
pub(crate) struct Message {
    pub opcode: Opcode,
    pub gas: Term,
    /// The callee, or the salt of a creation.
    pub target: Term,
    pub value: Term,
    pub data: Bytes,
    /// The length of the output area.
    pub expected_size: usize,
}

impl Message {
    pub(crate) fn is_creation(&self) -> bool {
        matches!(self.opcode, Opcode::Create | Opcode::Create2)
    }
}

/// The number of the call that the machine is waiting in.
#[derive(Clone, Copy)]
pub(super) struct Answer(usize);

impl Machine {
    /// Lets the machine go on after a message, which is the call with this number.
    pub(crate) fn answer(&mut self, call: usize) {
        self.answer = Some(Answer(call));
        self.event = None;
    }

    /// Starts an epoch in which balances and code are unknown.
    pub(crate) fn start_epoch(&mut self, epoch: usize) {
        self.epoch = epoch;
        self.logs.clear();
    }

    pub(super) fn send(
        &mut self,
        opcode: Opcode,
        operands: &[Term],
        context: &mut Context,
    ) -> Result<Term, Stop> {
        let (gas, target, value, areas) = match (opcode, operands) {
            (Opcode::Create, [value, areas @ ..]) => (Term::ZERO, Term::ZERO, *value, areas),
            (Opcode::Create2, [value, areas @ .., salt]) => (Term::ZERO, *salt, *value, areas),
            (Opcode::Call | Opcode::CallCode, [gas, to, value, areas @ ..]) => {
                (*gas, context.terms.extract(*to, 0, 160), *value, areas)
            }
            _ => {
                let to = context.terms.extract(operands[1], 0, 160);
                (operands[0], to, Term::ZERO, &operands[2..])
            }
        };
        let output = match *areas {
            [_, _, offset, len] => context.area(offset, len)?,
            _ => Area { offset: 0, len: 0 },
        };

        let Some(Answer(call)) = self.answer else {
            let message = Message {
                opcode,
                gas,
                target,
                value,
                data: self.read(areas, context)?,
                expected_size: output.len,
            };
            self.has_written |= message.is_creation();
            return Err(Event::Send(message).into());
        };
        self.last_call = Some(call);
        self.write_output(output, context)?;
        self.answer = None;
        self.recent_gas_readings = 0;

        let transaction = context.calldata.transaction;
        Ok(context.terms.input(match opcode {
            Opcode::Create | Opcode::Create2 => Symbol::Created(transaction, call),
            _ => Symbol::Succeeds(transaction, call),
        }))
    }

    /// Where the return data is shorter than the output area, the rest of the area stays as it is.
    fn write_output(&mut self, area: Area, context: &mut Context) -> Result<(), Stop> {
        let size = self.return_data_size(context);
        let len = context.terms.number(area.len);
        let is_short = context.terms.apply(Opcode::Lt, &[size, len]);
        let is_short = context.decide(is_short)?;

        let mut data = self.return_data(0, area.len, context);
        let terms = &mut *context.terms;
        if is_short {
            let old = self.memory.read(area.offset, area.len, terms);
            let all_ones = terms.constant(U256::MAX);
            let mut words = Vec::new();
            for (index, (&new, &old)) in data.words().iter().zip(old.words()).enumerate() {
                let start = terms.number(WORD * index);
                let mut written = terms.apply(Opcode::Sub, &[size, start]);
                if index > 0 {
                    let is_reached = terms.apply(Opcode::Lt, &[start, size]);
                    written = terms.apply(Opcode::Mul, &[is_reached, written]);
                }
                let written_bits = terms.move_bits(written, 0, 256, 3);
                let kept = terms.apply(Opcode::Shr, &[written_bits, all_ones]);
                let replaced = terms.complement(kept);
                let old = terms.apply(Opcode::And, &[old, kept]);
                let new = terms.apply(Opcode::And, &[new, replaced]);
                words.push(terms.apply(Opcode::Or, &[old, new]));
            }
            data = Bytes::from_words(words, area.len);
        }
        self.memory.write(area.offset, &data, terms);
        Ok(())
    }

    pub(super) fn return_data_size(&self, context: &mut Context) -> Term {
        let transaction = context.calldata.transaction;
        self.last_call.map_or(Term::ZERO, |call| {
            context.terms.input(Symbol::AnswerSize(transaction, call))
        })
    }

    pub(super) fn return_data(&self, offset: usize, len: usize, context: &mut Context) -> Bytes {
        let transaction = context.calldata.transaction;
        Bytes::gather(offset, len, context.terms, |index, terms| {
            self.last_call.map_or(Term::ZERO, |call| {
                terms.input(Symbol::AnswerWord(transaction, call, index))
            })
        })
    }
}
