//! The words of the abstract interpreter, and what a path knows about them.
//!
//! Terms are hash-consed, so equal terms have equal ids. They are normalized just enough that a
//! condition which the code tests twice is recognized the second time.

use ferrosol_target::word::{eval, low_mask};
use ferrosol_target::{Opcode, U256};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

const ADDRESS_BITS: usize = 160;
const SELECTOR_SHIFT: usize = 224;
/// A comparison with a limit of at least this many bits can be a check of a value's width.
const MIN_LIMIT_BITS: usize = 32;

/// An index into a [`TermPool`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct WordId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum AbstractWord {
    Number(U256),
    /// A small pushed number, which is kept apart where paths meet.
    Flag(U256),
    /// A pushed jump target, which is kept apart too. The instruction at `offset` has pushed it onto
    /// a stack of this height, so copies are equal and the labels of a recursion are not.
    Label {
        value: U256,
        offset: usize,
        height: usize,
    },
    /// The first word of calldata, of which the selector is known.
    Selector([u8; 4]),
    /// An opcode on up to two operands. [`TermPool::ZERO`] stands for one that is missing.
    Operation(Opcode, [WordId; 2]),
    /// What the instruction at `offset` gave when `block` last ran.
    Result {
        block: usize,
        offset: usize,
    },
    /// A word in which the paths into `block` differ.
    Merged {
        block: usize,
        position: usize,
        origin: Origin,
    },
}

/// What a word is computed from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Origin {
    /// On some path, from the length of the input or of return data.
    pub depends_on_size: bool,
    /// On every path, by adding to a hash, as the slot of an element is.
    pub is_hashed: bool,
}

impl Origin {
    pub(super) fn join(self, other: Origin) -> Origin {
        Origin {
            depends_on_size: self.depends_on_size || other.depends_on_size,
            is_hashed: self.is_hashed && other.is_hashed,
        }
    }
}

pub(super) struct TermPool {
    words: IndexSet<AbstractWord, FxBuildHasher>,
    origins: Vec<Origin>,
}

/// The words that are known to be zero (`false`) or not zero (`true`), in the order of their ids.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Facts(Vec<(WordId, bool)>);

impl Facts {
    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    fn get(&self, word: WordId) -> Option<bool> {
        let index = self.0.binary_search_by_key(&word, |fact| fact.0).ok()?;
        Some(self.0[index].1)
    }

    fn insert(&mut self, word: WordId, holds: bool) {
        if let Err(index) = self.0.binary_search_by_key(&word, |fact| fact.0) {
            self.0.insert(index, (word, holds));
        }
    }

    pub(super) fn intersect(&mut self, other: &Facts) {
        self.0
            .retain(|&(word, holds)| other.get(word) == Some(holds));
    }
}

impl TermPool {
    pub(super) const ZERO: WordId = WordId(0);

    pub(super) fn new() -> TermPool {
        let mut pool = TermPool {
            words: IndexSet::default(),
            origins: Vec::new(),
        };
        pool.number(U256::ZERO);
        pool
    }

    pub(super) fn intern(&mut self, word: AbstractWord) -> WordId {
        let (index, is_new) = self.words.insert_full(word);
        if is_new {
            self.origins.push(self.origin_of(word));
        }
        WordId(index as u32)
    }

    fn origin_of(&self, word: AbstractWord) -> Origin {
        use Opcode::{Add, CallDataSize, CodeSize, Keccak256, ReturnDataSize};
        match word {
            AbstractWord::Operation(opcode, operands) => {
                let [a, b] = operands.map(|operand| self.origin(operand));
                let is_size = matches!(opcode, CallDataSize | ReturnDataSize | CodeSize);
                Origin {
                    depends_on_size: is_size || a.depends_on_size || b.depends_on_size,
                    is_hashed: opcode == Keccak256
                        || (opcode == Add && (a.is_hashed || b.is_hashed)),
                }
            }
            // An optimizer may have computed the hash.
            AbstractWord::Number(value) => Origin {
                depends_on_size: false,
                is_hashed: value.bit_len() > ADDRESS_BITS && value.leading_ones() < MIN_LIMIT_BITS,
            },
            AbstractWord::Merged { origin, .. } => origin,
            _ => Origin::default(),
        }
    }

    pub(super) fn get(&self, id: WordId) -> AbstractWord {
        self.words[id.0 as usize]
    }

    pub(super) fn number(&mut self, value: U256) -> WordId {
        self.intern(AbstractWord::Number(value))
    }

    pub(super) fn value(&self, id: WordId) -> Option<U256> {
        match self.get(id) {
            AbstractWord::Number(value)
            | AbstractWord::Flag(value)
            | AbstractWord::Label { value, .. } => Some(value),
            _ => None,
        }
    }

    pub(super) fn offset(&self, id: WordId) -> Option<usize> {
        let offset: u32 = self.value(id)?.try_into().ok()?;
        Some(offset as usize)
    }

    /// Whether a word is a flag or a label.
    pub(super) fn is_marker(&self, id: WordId) -> bool {
        matches!(
            self.get(id),
            AbstractWord::Flag(_) | AbstractWord::Label { .. }
        )
    }

    pub(super) fn origin(&self, id: WordId) -> Origin {
        self.origins[id.0 as usize]
    }

    /// The same word, but not as a marker.
    pub(super) fn plain(&mut self, id: WordId) -> WordId {
        match self.get(id) {
            AbstractWord::Flag(value) | AbstractWord::Label { value, .. } => self.number(value),
            _ => id,
        }
    }

    /// The result of an opcode that depends on nothing but its operands, of which there are at most
    /// two.
    pub(super) fn apply(&mut self, opcode: Opcode, operands: &[WordId], facts: &Facts) -> WordId {
        if let Some(value) = self.fold(opcode, operands) {
            return self.number(value);
        }
        if let (Opcode::Lt | Opcode::Gt | Opcode::SLt | Opcode::SGt | Opcode::Eq, &[a, b]) =
            (opcode, operands)
        {
            let known = [a, b].map(|operand| self.known_equal(operand, facts));
            if let Some(value) = self.fold(opcode, &known) {
                return self.number(value);
            }
        }
        let mut pair = [TermPool::ZERO; 2];
        for (slot, &operand) in pair.iter_mut().zip(operands) {
            *slot = self.plain(operand);
        }

        // A number comes second where the order is free, and `a > b` is written as `b < a`.
        let rank = |id: WordId| (self.value(id).is_some(), id);
        let [a, b] = pair;
        let (opcode, [a, b]) = match opcode.commuted() {
            Some(other @ (Opcode::Lt | Opcode::SLt)) => (other, [b, a]),
            Some(other) if other == opcode && rank(b) < rank(a) => (opcode, [b, a]),
            _ => (opcode, pair),
        };
        let simplified = self.simplify(opcode, a, b, facts);
        simplified.unwrap_or_else(|| self.intern(AbstractWord::Operation(opcode, [a, b])))
    }

    /// The number that a path has found a word to be, or else the word itself.
    fn known_equal(&self, word: WordId, facts: &Facts) -> WordId {
        if self.value(word).is_some() {
            return word;
        }
        for &(fact, holds) in &facts.0 {
            match self.get(fact) {
                _ if fact == word && !holds => return TermPool::ZERO,
                AbstractWord::Operation(Opcode::Eq, [a, b])
                    if holds && a == word && self.value(b).is_some() =>
                {
                    return b;
                }
                _ => {}
            }
        }
        word
    }

    fn fold(&self, opcode: Opcode, operands: &[WordId]) -> Option<U256> {
        // The unknown bytes after a selector do not matter if the least and the greatest give the
        // same result, and the opcode is monotone in them.
        let is_monotone = matches!(
            opcode,
            Opcode::Shr | Opcode::Div | Opcode::And | Opcode::Byte | Opcode::Lt | Opcode::Gt
        );
        let mut least = [U256::ZERO; 2];
        let mut greatest = [U256::ZERO; 2];
        for (index, &operand) in operands.iter().enumerate() {
            (least[index], greatest[index]) = match self.get(operand) {
                AbstractWord::Number(value)
                | AbstractWord::Flag(value)
                | AbstractWord::Label { value, .. } => (value, value),
                AbstractWord::Selector(selector) if is_monotone => {
                    let word = U256::from_be_slice(&selector) << SELECTOR_SHIFT;
                    (word, word | low_mask(SELECTOR_SHIFT))
                }
                _ => return None,
            };
        }
        let result = eval(opcode, &least[..operands.len()])?;
        (eval(opcode, &greatest[..operands.len()]) == Some(result)).then_some(result)
    }

    fn simplify(&mut self, opcode: Opcode, a: WordId, b: WordId, facts: &Facts) -> Option<WordId> {
        use AbstractWord::Operation;
        let is_zero = b == TermPool::ZERO;
        match (opcode, self.get(a)) {
            (Opcode::Add | Opcode::Sub | Opcode::Or | Opcode::Xor, _) if is_zero => Some(a),
            (Opcode::Mul | Opcode::And | Opcode::Lt, _) if is_zero => Some(TermPool::ZERO),
            (Opcode::Mul | Opcode::Div, _) if self.value(b) == Some(U256::ONE) => Some(a),
            (Opcode::Eq, _) if is_zero => Some(self.apply(Opcode::IsZero, &[a], facts)),
            (Opcode::Eq, _) if a == b => Some(self.number(U256::ONE)),
            (Opcode::Sub | Opcode::Xor | Opcode::Lt, _) if a == b => Some(TermPool::ZERO),
            (Opcode::Sub, Operation(Opcode::Add, [left, right])) if left == b => Some(right),
            (Opcode::Sub, Operation(Opcode::Add, [left, right])) if right == b => Some(left),
            (Opcode::And, _) if self.fits_mask(a, b, facts) => Some(a),
            _ => None,
        }
    }

    /// Whether `word & mask` is known to be `word`.
    fn fits_mask(&mut self, word: WordId, mask: WordId, facts: &Facts) -> bool {
        let Some(bits) = self.value(mask) else {
            return false;
        };
        let possible_bits = match self.get(word) {
            AbstractWord::Operation(Opcode::Caller | Opcode::Address | Opcode::Origin, _) => {
                low_mask(ADDRESS_BITS)
            }
            AbstractWord::Operation(Opcode::And, [_, inner]) => {
                self.value(inner).unwrap_or(U256::MAX)
            }
            _ => U256::MAX,
        };
        if possible_bits & bits == possible_bits {
            return true;
        }

        // The decoder may have checked it, in either of two ways.
        let masked = self.intern(AbstractWord::Operation(Opcode::And, [word, mask]));
        let is_clean = self.apply(Opcode::Eq, &[word, masked], facts);
        let width = self.number(U256::from(bits.bit_len()));
        let excess = self.apply(Opcode::Shr, &[width, word], facts);
        facts.get(is_clean) == Some(true)
            || (facts.get(excess) == Some(false) && bits == low_mask(bits.bit_len()))
    }

    /// Finds a simpler word that is zero exactly if `id` is zero (`true`), or is not (`false`).
    fn condition(&mut self, id: WordId) -> (WordId, bool) {
        let (inner, is_same) = match self.get(id) {
            AbstractWord::Operation(Opcode::IsZero, [a, _]) => (a, false),
            AbstractWord::Operation(Opcode::Lt, [TermPool::ZERO, b]) => (b, true),
            AbstractWord::Operation(Opcode::Sub | Opcode::Xor, [a, b]) => {
                (self.apply(Opcode::Eq, &[a, b], &Facts::default()), false)
            }
            _ => return (id, true),
        };
        let (simplest, inner_is_same) = self.condition(inner);
        (simplest, inner_is_same == is_same)
    }

    /// Whether a word is not zero, if that is known.
    pub(super) fn truth(&mut self, id: WordId, facts: &Facts) -> Option<bool> {
        let (word, is_same) = self.condition(id);
        let known = self.value(word).map(|value| !value.is_zero());
        Some(known.or(facts.get(word))? == is_same)
    }

    pub(super) fn assume(&mut self, id: WordId, holds: bool, facts: &mut Facts) {
        let (word, is_same) = self.condition(id);
        let holds = holds == is_same;
        if self.value(word).is_some() || facts.get(word).is_some() {
            return;
        }
        facts.insert(word, holds);
        if let (AbstractWord::Operation(Opcode::Or, operands), false)
        | (AbstractWord::Operation(Opcode::And, operands), true) = (self.get(word), holds)
        {
            for operand in operands {
                self.assume(operand, holds, facts);
            }
        }
    }

    /// Whether a condition is of a kind that compilers test before they revert without data: the
    /// length of the input, the width of a decoded value, the Ether sent, the code of a callee, or
    /// the address of a library.
    pub(super) fn is_validation(&mut self, id: WordId) -> bool {
        let (word, _) = self.condition(id);
        // A decoder asks whether there are enough bytes, and never for an exact number.
        let is_equality = matches!(self.get(word), AbstractWord::Operation(Opcode::Eq, _));
        if self.origin(word).depends_on_size && !is_equality {
            return true;
        }
        let AbstractWord::Operation(opcode, [a, b]) = self.get(word) else {
            return false;
        };
        match opcode {
            Opcode::CallValue | Opcode::ExtCodeSize => true,
            Opcode::Shr | Opcode::Shl => self.value(a).is_some(),
            Opcode::Lt => self.is_width_limit(a) || self.is_width_limit(b),
            Opcode::Eq => self.is_cleaned(a, b) || self.is_cleaned(b, a),
            Opcode::Or => self.is_validation(a) && self.is_validation(b),
            _ => false,
        }
    }

    fn is_width_limit(&self, id: WordId) -> bool {
        self.value(id).is_some_and(|limit| {
            let is_round = limit.is_power_of_two() || limit == low_mask(limit.bit_len());
            is_round && limit.bit_len() >= MIN_LIMIT_BITS
        })
    }

    /// Whether `cleaned` is `raw` cut to the width of a type, or is the contract's own address.
    fn is_cleaned(&self, cleaned: WordId, raw: WordId) -> bool {
        match self.get(cleaned) {
            AbstractWord::Operation(Opcode::And | Opcode::SignExtend, operands) => {
                operands.contains(&raw)
            }
            AbstractWord::Operation(Opcode::IsZero, [inner, _]) => {
                inner == raw || self.is_cleaned(inner, raw)
            }
            AbstractWord::Operation(Opcode::Address, _) => {
                !matches!(self.get(raw), AbstractWord::Operation(..))
            }
            _ => false,
        }
    }
}
