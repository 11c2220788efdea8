//! The instructions that read the transaction, the block and other accounts.

use ferrosol_target::{Instruction, Opcode};

use super::{Context, Machine, Question};
use crate::bounds::Bound;
use crate::bytes::WORD;
use crate::term::{Symbol, Term, Transaction};

impl Machine {
    pub(super) fn observe(
        &self,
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
            Opcode::Address => context.address,
            Opcode::Origin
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

            Opcode::SelfBalance => terms.input_at(current(Opcode::Balance), context.address),
            Opcode::Balance | Opcode::ExtCodeSize | Opcode::ExtCodeHash => {
                let account = terms.extract(operands[0], 0, 160);
                terms.input_at(current(opcode), account)
            }
            Opcode::Gas => {
                if !self.passes_gas_on() {
                    context.bounds.insert(Bound::SameGas);
                }
                terms.input(current(opcode))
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

    /// Whether the next instruction is a call, which takes the result of this `GAS` as its gas.
    fn passes_gas_on(&self) -> bool {
        matches!(
            self.program.instruction(self.pc + 1),
            Some((
                Instruction::Op(
                    Opcode::Call | Opcode::CallCode | Opcode::DelegateCall | Opcode::StaticCall
                ),
                _
            ))
        )
    }
}
