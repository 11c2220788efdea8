//! Symbolic words and storage.
//!
//! Terms are hash-consed: building the same term twice gives the same id. They are also simplified
//! as they are built. Constants are folded, operands are put in a canonical order, and whole bytes
//! are followed through shifts and masks. So two builds that compute the same thing often get the
//! same id, and the solver is not asked about it.

use std::fmt;

use ferrosol_target::word::{eval, low_mask};
use ferrosol_target::{Opcode, U256, keccak256};
use indexmap::IndexSet;

/// A word or a whole storage, in a [`TermTable`]. It prints as its name in SMT-LIB.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct TermId(usize);

impl fmt::Display for TermId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "t{}", self.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum SymbolicByte {
    Known(u8),
    /// A byte of a word, counted from the most significant.
    Of(TermId, u8),
}

impl SymbolicByte {
    pub(super) const ZERO: SymbolicByte = SymbolicByte::Known(0);
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum TermData {
    Constant(U256),
    /// A word of the arguments, by its position.
    Argument(usize),
    /// An arbitrary slot. Two storages are equal if they hold the same word there.
    AnySlot,
    /// What an opcode tells of the call, the block or an account.
    Environment(Opcode, Vec<TermId>),
    Arithmetic(Opcode, Vec<TermId>),
    /// A word that is put together from bytes.
    Bytes(Box<[SymbolicByte; 32]>),
    /// The Keccak hash of `length` bytes, which are padded with zeros to whole words.
    Hash {
        length: usize,
        words: Vec<TermId>,
    },
    /// The storage that this opcode loads from, as the call finds it.
    InitialStorage(Opcode),
    Load {
        storage: TermId,
        slot: TermId,
    },
    /// The storage after a store.
    Store {
        storage: TermId,
        slot: TermId,
        word: TermId,
    },
}

/// The hash of constant bytes, both as a symbol and as its value. The solver is told that the two
/// are equal, so that it can relate the value to the hashes of symbolic bytes.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct KnownHash {
    pub symbol: TermId,
    pub value: TermId,
}

#[derive(Default)]
pub(super) struct TermTable {
    terms: IndexSet<TermData>,
    pub known_hashes: IndexSet<KnownHash>,
}

impl TermTable {
    fn intern(&mut self, data: TermData) -> TermId {
        TermId(self.terms.insert_full(data).0)
    }

    /// All terms. Each comes after its operands.
    pub(super) fn iter(&self) -> impl Iterator<Item = (TermId, &TermData)> {
        (0..).map(TermId).zip(&self.terms)
    }

    pub(super) fn constant(&mut self, word: U256) -> TermId {
        self.intern(TermData::Constant(word))
    }

    pub(super) fn as_constant(&self, term: TermId) -> Option<U256> {
        match self.terms[term.0] {
            TermData::Constant(word) => Some(word),
            _ => None,
        }
    }

    pub(super) fn argument(&mut self, index: usize) -> TermId {
        self.intern(TermData::Argument(index))
    }

    pub(super) fn environment(&mut self, opcode: Opcode, operands: &[TermId]) -> TermId {
        let word = self.intern(TermData::Environment(opcode, operands.to_vec()));
        match opcode {
            // These give an address, whose upper bits are zero.
            Opcode::Address | Opcode::Caller | Opcode::Origin | Opcode::Coinbase => {
                let mask = self.constant(low_mask(160));
                self.arithmetic(Opcode::And, &[mask, word])
            }
            _ => word,
        }
    }

    pub(super) fn arithmetic(&mut self, opcode: Opcode, operands: &[TermId]) -> TermId {
        let constants = operands.iter().map(|&term| self.as_constant(term));
        if let Some(words) = constants.collect::<Option<Vec<U256>>>()
            && let Some(result) = eval(opcode, &words)
        {
            return self.constant(result);
        }
        if let &[left, right] = operands {
            if let Some(constant) = self.as_constant(left)
                && let Some(bytes) = move_bytes(opcode, constant, &self.bytes(right))
            {
                return self.word(&bytes);
            }
            // In the canonical order, a constant comes first, and otherwise the older term does.
            let rank = |term: TermId| (self.as_constant(term).is_none(), term);
            if let Some(commuted) = opcode.commuted()
                && rank(left) > rank(right)
            {
                return self.arithmetic(commuted, &[right, left]);
            }
        }
        self.intern(TermData::Arithmetic(opcode, operands.to_vec()))
    }

    pub(super) fn bytes(&self, term: TermId) -> [SymbolicByte; 32] {
        match &self.terms[term.0] {
            TermData::Constant(word) => word.to_be_bytes().map(SymbolicByte::Known),
            TermData::Bytes(bytes) => **bytes,
            _ => std::array::from_fn(|index| SymbolicByte::Of(term, index as u8)),
        }
    }

    /// The word that starts with these bytes, at most 32 of them, and has zeros after them.
    pub(super) fn word(&mut self, start: &[SymbolicByte]) -> TermId {
        let mut bytes = [SymbolicByte::ZERO; 32];
        bytes[..start.len()].copy_from_slice(start);
        if let Some(known) = known_bytes(&bytes) {
            return self.constant(U256::from_be_slice(&known));
        }
        match bytes[0] {
            SymbolicByte::Of(whole, _) if self.bytes(whole) == bytes => whole,
            _ => self.intern(TermData::Bytes(Box::new(bytes))),
        }
    }

    pub(super) fn words(&mut self, bytes: &[SymbolicByte]) -> Vec<TermId> {
        bytes.chunks(32).map(|chunk| self.word(chunk)).collect()
    }

    pub(super) fn hash(&mut self, bytes: &[SymbolicByte]) -> TermId {
        let words = self.words(bytes);
        let symbol = self.intern(TermData::Hash {
            length: bytes.len(),
            words,
        });
        let Some(known) = known_bytes(bytes) else {
            return symbol;
        };
        let value = self.constant(U256::from_be_bytes(keccak256(known)));
        self.known_hashes.insert(KnownHash { symbol, value });
        value
    }

    pub(super) fn initial_storage(&mut self, load: Opcode) -> TermId {
        self.intern(TermData::InitialStorage(load))
    }

    pub(super) fn load(&mut self, storage: TermId, slot: TermId) -> TermId {
        if let TermData::Store {
            storage: earlier,
            slot: stored,
            word,
        } = self.terms[storage.0]
        {
            if stored == slot {
                return word;
            }
            // Two different constants are two different slots, so the store does not matter.
            if self.as_constant(stored).is_some() && self.as_constant(slot).is_some() {
                return self.load(earlier, slot);
            }
        }
        self.intern(TermData::Load { storage, slot })
    }

    pub(super) fn load_any_slot(&mut self, storage: TermId) -> TermId {
        let slot = self.intern(TermData::AnySlot);
        self.load(storage, slot)
    }

    pub(super) fn store(&mut self, storage: TermId, slot: TermId, word: TermId) -> TermId {
        match self.terms[storage.0] {
            // The last store was to the same slot, and this one replaces it.
            TermData::Store {
                storage: earlier,
                slot: stored,
                ..
            } if stored == slot => self.store(earlier, slot, word),
            _ => self.intern(TermData::Store {
                storage,
                slot,
                word,
            }),
        }
    }
}

/// The result of a shift or a mask by `constant`, if it only moves or clears whole bytes.
///
/// This makes a selector a constant, and makes a word that was cleaned twice equal to one that was
/// cleaned once.
fn move_bytes(
    opcode: Opcode,
    constant: U256,
    bytes: &[SymbolicByte; 32],
) -> Option<[SymbolicByte; 32]> {
    let mut result = [SymbolicByte::ZERO; 32];
    match opcode {
        Opcode::Shl | Opcode::Shr if constant < 256 && constant.trailing_zeros() >= 3 => {
            let shift = constant.to::<usize>() / 8;
            let kept = 32 - shift;
            if opcode == Opcode::Shl {
                result[..kept].copy_from_slice(&bytes[shift..]);
            } else {
                result[shift..].copy_from_slice(&bytes[..kept]);
            }
        }
        Opcode::And => {
            for (index, mask) in constant.to_be_bytes::<32>().into_iter().enumerate() {
                match mask {
                    0x00 => {}
                    0xff => result[index] = bytes[index],
                    _ => return None,
                }
            }
        }
        _ => return None,
    }
    Some(result)
}

/// The values of the bytes, if all are known.
fn known_bytes(bytes: &[SymbolicByte]) -> Option<Vec<u8>> {
    let value = |byte: &SymbolicByte| match *byte {
        SymbolicByte::Known(value) => Some(value),
        SymbolicByte::Of(..) => None,
    };
    bytes.iter().map(value).collect()
}
