//! The unknowns of a proof. Both builds see the same value for each.

use ferrosol_target::Opcode;

/// No data is 2^32 bytes long, because no block has the gas to pay for that.
const SIZE_BITS: usize = 32;
const ADDRESS_BITS: usize = 160;

/// A proof about a function may start from what the constructor has returned, so it can speak of
/// two transactions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Transaction {
    Deployment,
    Call,
}

/// A map from words to words that a contract can write to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Space {
    Storage,
    Transient,
}

/// An unknown word or function.
///
/// Outgoing calls are numbered from zero in their transaction. An *epoch* is the number of the
/// first call that has not run since the state was last free to change, so it starts at zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Symbol {
    /// What an opcode gives that is the same throughout a transaction, such as `CALLER`.
    Environment(Transaction, Opcode),
    /// What an opcode gives in an epoch, such as `BALANCE`.
    State(Transaction, Opcode, usize),
    /// The contents of a space at the start of an epoch, as a function of the slot.
    Slot(Transaction, Space, usize),
    /// The word of the calldata or of the constructor's arguments that starts at this offset.
    Argument(Transaction, usize),
    /// The word of the calldata at an offset that is not constant.
    ArgumentAt,
    /// What `GAS` gives, by the number of outgoing calls before it and of readings since the last.
    Gas(Transaction, usize, usize),
    /// Whether an outgoing call succeeds.
    Succeeds(Transaction, usize),
    /// The address that a creation gives, which is zero if it fails.
    Created(Transaction, usize),
    /// The length of what an outgoing call returns.
    AnswerSize(Transaction, usize),
    /// A word of what an outgoing call returns, by its index.
    AnswerWord(Transaction, usize, usize),
    /// An immutable, by its index among the sorted names.
    Immutable(usize),
}

impl Symbol {
    /// The number of low bits that may be set.
    pub(crate) fn width(self) -> usize {
        match self {
            Symbol::Environment(_, opcode) | Symbol::State(_, opcode, _) => match opcode {
                Opcode::Address | Opcode::Caller | Opcode::Origin | Opcode::Coinbase => {
                    ADDRESS_BITS
                }
                Opcode::CallDataSize | Opcode::ExtCodeSize => SIZE_BITS,

                _ => 256,
            },
            Symbol::Gas(..) => 64,
            Symbol::Succeeds(..) => 1,
            Symbol::Created(..) => ADDRESS_BITS,
            Symbol::AnswerSize(..) => SIZE_BITS,
            _ => 256,
        }
    }
}
