//! Symbolic words, hash-consed and normalized.
//!
//! A term is an index into [`Terms`], and equal nodes have the same index. Every constructor
//! returns a normal form, so two compilers' ways to compute a word mostly give the same term:
//!
//! - masks, shifts and packing become a [`Node::Concat`] of bit slices (`bits.rs`);
//! - additions and constant factors become a linear [`Node::Sum`] (`sum.rs`);
//! - comparisons and overflow checks become a few kinds of conditions (`logic.rs`).
//!
//! Each rule here holds for all values of the inputs, given the assumption on Keccak-256 in
//! `hash.rs`. The rules that hold only on one path are in `crate::path`.

mod bits;
mod bytes;
mod display;
mod hash;
mod logic;
mod operations;
mod sum;
mod symbol;
#[cfg(test)]
pub(crate) mod tests;

use std::rc::Rc;

use ferrosol_target::word::low_mask;
use ferrosol_target::{Opcode, U256};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

pub(crate) use self::bits::Slice;
pub(crate) use self::bytes::{Bytes, WORD, join_words};
pub(crate) use self::hash::HASH_SPACING_BITS;
pub(crate) use self::operations::{is_arithmetic, unsigned};
pub(crate) use self::sum::Linear;
pub(crate) use self::symbol::{Space, Symbol, Transaction};

/// A 256-bit word that may depend on inputs. Its operands have lower indices than it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Term(u32);

impl Term {
    pub(crate) const ZERO: Term = Term(0);
    pub(crate) const ONE: Term = Term(1);

    pub(crate) fn from_bool(value: bool) -> Term {
        if value { Term::ONE } else { Term::ZERO }
    }

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// The operation at the root of a term. A *condition* is a term that is zero or one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    Constant(U256),
    /// An unknown word, or an unknown function of one word.
    Input(Symbol, Option<Term>),
    Hash(Bytes),
    /// Constant bits and slices, none of which overlap. The slices are sorted by position.
    Concat(U256, Vec<Slice>),
    Sum(Linear),
    /// An arithmetic or bitwise opcode that has no other normal form.
    Operation(Opcode, Vec<Term>),
    /// The unsigned comparison.
    Less(Term, Term),
    Equal(Term, Term),
    /// Whether the product of two words needs more than 256 bits.
    Overflows(Term, Term),
    /// The negation of a condition.
    Not(Term),
    /// The conjunction of conditions, which are sorted.
    All(Vec<Term>),
}

impl Node {
    pub(crate) fn operands(&self) -> Vec<Term> {
        match self {
            Node::Constant(_) => Vec::new(),
            Node::Input(_, argument) => argument.iter().copied().collect(),
            Node::Hash(data) => data.words().to_vec(),
            Node::Concat(_, slices) => slices.iter().map(|slice| slice.source).collect(),
            Node::Sum(sum) => sum.parts.iter().map(|&(term, _)| term).collect(),
            Node::Operation(_, operands) | Node::All(operands) => operands.clone(),
            Node::Less(a, b) | Node::Equal(a, b) | Node::Overflows(a, b) => vec![*a, *b],
            Node::Not(condition) => vec![*condition],
        }
    }
}

/// All terms of one proof.
pub(crate) struct Terms {
    nodes: IndexSet<Rc<Node>, FxBuildHasher>,
    /// For each term, the bits that may be set in it.
    possible_bits: Vec<U256>,
    depths: Vec<usize>,
    /// The constant data that has been hashed, by its hash.
    preimages: FxHashMap<U256, Bytes>,
    /// The results of [`Terms::apply`]. Paths repeat most of each other's operations.
    results: FxHashMap<(Opcode, [Term; 3]), Term>,
}

impl Terms {
    pub(crate) fn new() -> Terms {
        let mut terms = Terms {
            nodes: IndexSet::default(),
            possible_bits: Vec::new(),
            depths: Vec::new(),
            preimages: FxHashMap::default(),
            results: FxHashMap::default(),
        };
        terms.constant(U256::ZERO);
        terms.constant(U256::ONE);
        terms
    }

    pub(crate) fn node(&self, term: Term) -> Rc<Node> {
        Rc::clone(&self.nodes[term.index()])
    }

    pub(crate) fn constant(&mut self, word: U256) -> Term {
        self.intern(Node::Constant(word))
    }

    pub(crate) fn number(&mut self, number: usize) -> Term {
        self.constant(U256::from(number))
    }

    pub(crate) fn input(&mut self, symbol: Symbol) -> Term {
        self.intern(Node::Input(symbol, None))
    }

    /// The value of an unknown function.
    pub(crate) fn input_at(&mut self, symbol: Symbol, argument: Term) -> Term {
        self.intern(Node::Input(symbol, Some(argument)))
    }

    /// The term for an unknown word, if it has been made.
    pub(crate) fn find_input(&self, symbol: Symbol) -> Option<Term> {
        let index = self.nodes.get_index_of(&Node::Input(symbol, None))?;
        Some(Term(index as u32))
    }

    pub(crate) fn value(&self, term: Term) -> Option<U256> {
        match *self.nodes[term.index()] {
            Node::Constant(word) => Some(word),
            _ => None,
        }
    }

    pub(crate) fn possible_bits(&self, term: Term) -> U256 {
        self.possible_bits[term.index()]
    }

    /// The length of the longest chain of operands.
    pub(crate) fn depth(&self, term: Term) -> usize {
        self.depths[term.index()]
    }

    pub(crate) fn is_condition(&self, term: Term) -> bool {
        self.possible_bits(term) <= U256::ONE
    }

    /// These terms and all that they are made of, with operands before their users.
    pub(crate) fn subterms(&self, roots: impl IntoIterator<Item = Term>) -> Vec<Term> {
        let mut seen = FxHashSet::default();
        let mut pending: Vec<Term> = roots.into_iter().collect();
        while let Some(term) = pending.pop() {
            if seen.insert(term) {
                pending.extend(self.node(term).operands());
            }
        }
        let mut subterms: Vec<Term> = seen.into_iter().collect();
        subterms.sort_unstable();
        subterms
    }

    /// The normal form of `node` with other operands, in the order of [`Node::operands`].
    pub(crate) fn rebuild(&mut self, node: &Node, operands: &[Term]) -> Term {
        match node {
            Node::Constant(word) => self.constant(*word),
            Node::Input(symbol, _) => self.intern(Node::Input(*symbol, operands.first().copied())),
            Node::Hash(data) => self.hash(Bytes::from_words(operands.to_vec(), data.len())),
            Node::Concat(constant, slices) => {
                let mut word = self.constant(*constant);
                for (slice, &source) in slices.iter().zip(operands) {
                    let placed = self.move_bits(source, slice.from, slice.width, slice.to);
                    word = self.apply(Opcode::Or, &[word, placed]);
                }
                word
            }
            Node::Sum(sum) => {
                let mut total = Linear::constant(sum.constant);
                for (&(_, factor), &term) in sum.parts.iter().zip(operands) {
                    total.add(&self.linear(term), factor);
                }
                self.sum(total)
            }
            Node::Operation(opcode, _) => self.apply(*opcode, operands),
            Node::Less(..) => self.apply(Opcode::Lt, operands),
            Node::Equal(..) => self.apply(Opcode::Eq, operands),
            Node::Overflows(..) => self.overflows(operands[0], operands[1]),
            Node::Not(_) => self.is_zero(operands[0]),
            Node::All(_) => self.all(operands),
        }
    }

    fn intern(&mut self, node: Node) -> Term {
        if let Some(index) = self.nodes.get_index_of(&node) {
            return Term(index as u32);
        }
        let deepest = node
            .operands()
            .into_iter()
            .map(|operand| self.depth(operand))
            .max();
        self.depths.push(deepest.map_or(0, |depth| depth + 1));
        self.possible_bits.push(self.find_possible_bits(&node));
        Term(self.nodes.insert_full(Rc::new(node)).0 as u32)
    }

    fn find_possible_bits(&self, node: &Node) -> U256 {
        let up_to = |word: U256| low_mask(word.bit_len());
        match node {
            Node::Constant(word) => *word,
            Node::Input(symbol, _) => low_mask(symbol.width()),
            Node::Hash(_) => U256::MAX,
            Node::Concat(constant, slices) => slices.iter().fold(*constant, |bits, slice| {
                bits | slice.place(self.possible_bits(slice.source))
            }),
            Node::Sum(sum) => {
                let mut greatest = sum.constant;
                for &(term, factor) in &sum.parts {
                    let part = self.possible_bits(term).saturating_mul(factor);
                    greatest = greatest.saturating_add(part);
                }
                up_to(greatest) & !low_mask(sum.trailing_zeros())
            }
            Node::Operation(opcode, operands) => {
                let bits = |index: usize| self.possible_bits(operands[index]);
                match opcode {
                    Opcode::And => bits(0) & bits(1),
                    Opcode::Or | Opcode::Xor => bits(0) | bits(1),
                    Opcode::Mul => up_to(bits(0).saturating_mul(bits(1))),
                    Opcode::Div => up_to(bits(0)),
                    Opcode::Mod => up_to(bits(0).min(bits(1))),
                    Opcode::Shr => up_to(bits(1)),
                    Opcode::AddMod | Opcode::MulMod => up_to(bits(2)),
                    Opcode::Byte => low_mask(8),
                    Opcode::Clz => low_mask(9),
                    Opcode::SLt => U256::ONE,
                    _ => U256::MAX,
                }
            }
            Node::Less(..)
            | Node::Equal(..)
            | Node::Overflows(..)
            | Node::Not(_)
            | Node::All(_) => U256::ONE,
        }
    }
}
