//! The instructions that read the transaction, the block and other accounts.

use ferrosol_target::Opcode;

use super::{Context, Machine, Question};

use crate::term::{Symbol, Term, Transaction, WORD};

impl Machine {
    pub(super) fn observe(
        &mut self,
        opcode: Opcode,
        operands: &[Term],
        context: &mut Context,
    ) -> Result<Term, Question> {
        let transaction = context.calldata.transaction;
        let is_creation = transaction == Transaction::Deployment;
        let fixed = Symbol::Environment(transaction, opcode);
        let current = |opcode| Symbol::State(transaction, opcode, self.epoch);
        let terms = &mut *context.terms;
        Ok(match opcode {
            // After a delegate call, code runs at another address than its constructor did.
            Opcode::Address
            | Opcode::Origin
            | Opcode::Caller
            | Opcode::CallValue
            | Opcode::GasPrice
            | Opcode::Coinbase
            | Opcode::Timestamp
            | Opcode::Number
            | Opcode::PrevRandao
            | Opcode::GasLimit
            | Opcode::ChainId
            | Opcode::BaseFee
            | Opcode::BlobBaseFee
            | Opcode::SlotNum => terms.input(fixed),
            Opcode::BlockHash | Opcode::BlobHash => terms.input_at(fixed, operands[0]),

            Opcode::SelfBalance => {
                let address = terms.input(Symbol::Environment(transaction, Opcode::Address));
                terms.input_at(current(Opcode::Balance), address)
            }
            Opcode::Balance | Opcode::ExtCodeSize | Opcode::ExtCodeHash => {
                let account = terms.extract(operands[0], 0, 160);
                terms.input_at(current(opcode), account)
            }
            Opcode::Gas => {
                let calls = self.last_call.map_or(0, |call| call + 1);
                let gas = terms.input(Symbol::Gas(transaction, calls, self.recent_gas_readings));
                self.recent_gas_readings += 1;
                self.gas_readings.insert(gas);
                gas
            }

            Opcode::CallDataSize | Opcode::CallDataLoad if is_creation => Term::ZERO,
            Opcode::CallDataSize => context.calldata.size,
            Opcode::CallDataLoad => match context.read_input(operands[0], WORD) {
                Ok(word) => word.words()[0],
                Err(_) if context.has_free_offsets => {
                    context.terms.input_at(Symbol::ArgumentAt, operands[0])
                }
                Err(question) => return Err(question),
            },
            Opcode::CodeSize => {
                let size = terms.number(self.program.code.len());
                match is_creation {
                    true => terms.apply(Opcode::Add, &[size, context.calldata.size]),
                    false => size,
                }
            }
            Opcode::Pc => terms.number(self.pc),
            Opcode::ReturnDataSize => self.return_data_size(context),

            Opcode::MSize => return Err(Question::Unsupported("it reads the size of memory")),
            Opcode::ExtCodeCopy => {
                return Err(Question::Unsupported("it copies the code of an account"));
            }
            _ => {
                return Err(Question::Unsupported(
                    "it uses an opcode that is not modelled",
                ));
            }
        })
    }

    /// Whether an instruction uses a result of `GAS` other than as the gas of a call.
    pub(super) fn observes_gas(&self, opcode: Opcode, operands: &[Term]) -> bool {
        let unobserved = match opcode {
            Opcode::Pop
            | Opcode::Call
            | Opcode::CallCode
            | Opcode::DelegateCall
            | Opcode::StaticCall => 1,
            _ => 0,
        };
        operands[unobserved..]
            .iter()
            .any(|operand| self.gas_readings.contains(operand))
    }
}
