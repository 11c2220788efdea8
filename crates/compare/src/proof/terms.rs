//! Symbolic words and storage. Equal terms are one, and what is constant is folded.

use std::fmt;

use ferrosol_smt::literal;
use ferrosol_target::word::{eval, low_mask};
use ferrosol_target::{Opcode, U256, keccak256};
use indexmap::IndexSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Term(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Byte {
    Known(u8),
    /// Counted from the most significant.
    Of(Term, u8),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Node {
    Constant(U256),
    Argument(usize),
    /// Any slot. Two spaces are equal if they are so there.
    Probe,
    /// What an opcode tells of the call, the block or an account.
    Environment(Opcode, Vec<Term>),
    Arithmetic(Opcode, Vec<Term>),
    Bytes(Box<[Byte; 32]>),
    /// Of so many bytes, padded to words.
    Hash(usize, Vec<Term>),
    /// The space that the opcode loads from, as the call finds it.
    Initial(Opcode),
    Load(Term, Term),
    Store(Term, Term, Term),
}

#[derive(Default)]
pub(super) struct Terms {
    nodes: IndexSet<Node>,
    /// The hashes of constants, each as a symbol and as its value.
    known_hashes: IndexSet<(Term, Term)>,
}

impl Terms {
    fn add(&mut self, node: Node) -> Term {
        Term(self.nodes.insert_full(node).0)
    }

    pub(super) fn constant(&mut self, word: U256) -> Term {
        self.add(Node::Constant(word))
    }

    pub(super) fn as_constant(&self, term: Term) -> Option<U256> {
        if let Node::Constant(word) = self.nodes[term.0] {
            Some(word)
        } else {
            None
        }
    }

    pub(super) fn argument(&mut self, index: usize) -> Term {
        self.add(Node::Argument(index))
    }

    pub(super) fn environment(&mut self, opcode: Opcode, operands: &[Term]) -> Term {
        let word = self.add(Node::Environment(opcode, operands.to_vec()));
        if !matches!(
            opcode,
            Opcode::Address | Opcode::Caller | Opcode::Origin | Opcode::Coinbase
        ) {
            return word;
        }
        let mask = self.constant(low_mask(160));
        self.arithmetic(Opcode::And, &[mask, word])
    }

    pub(super) fn arithmetic(&mut self, opcode: Opcode, operands: &[Term]) -> Term {
        let words: Vec<Option<U256>> = operands
            .iter()
            .map(|&term| self.as_constant(term))
            .collect();
        if let Some(word) = words
            .iter()
            .copied()
            .collect::<Option<Vec<_>>>()
            .and_then(|words| eval(opcode, &words))
        {
            return self.constant(word);
        }
        // Whole bytes are followed through shifts and masks, so that a selector is a constant and clean words are equal.
        let zero = Byte::Known(0);
        match (opcode, &words[..]) {
            (Opcode::Shl | Opcode::Shr, &[Some(bits), _])
                if bits.trailing_zeros() >= 3 && bits < 256 =>
            {
                let bytes = self.bytes(operands[1]);
                let count = bits.to::<usize>() / 8;
                let source = |index: usize| {
                    if opcode == Opcode::Shl {
                        index + count
                    } else {
                        index.wrapping_sub(count)
                    }
                };
                self.word(&std::array::from_fn::<_, 32, _>(|index| {
                    bytes.get(source(index)).copied().unwrap_or(zero)
                }))
            }
            (Opcode::And, &[Some(mask), _])
                if mask
                    .to_be_bytes::<32>()
                    .iter()
                    .all(|byte| matches!(byte, 0 | 255)) =>
            {
                let bytes = self.bytes(operands[1]);
                self.word(&std::array::from_fn::<_, 32, _>(|index| {
                    if mask.byte(31 - index) == 0 {
                        zero
                    } else {
                        bytes[index]
                    }
                }))
            }
            _ => match opcode.commuted() {
                Some(commuted)
                    if (words[0].is_none(), operands[0].0)
                        > (words[1].is_none(), operands[1].0) =>
                {
                    self.arithmetic(commuted, &[operands[1], operands[0]])
                }
                _ => self.add(Node::Arithmetic(opcode, operands.to_vec())),
            },
        }
    }

    pub(super) fn bytes(&self, term: Term) -> [Byte; 32] {
        match &self.nodes[term.0] {
            Node::Constant(word) => word.to_be_bytes().map(Byte::Known),
            Node::Bytes(bytes) => **bytes,
            _ => std::array::from_fn(|index| Byte::Of(term, index as u8)),
        }
    }

    /// The word that starts with at most 32 bytes, and has zeros after them.
    pub(super) fn word(&mut self, start: &[Byte]) -> Term {
        let bytes: [Byte; 32] =
            std::array::from_fn(|index| start.get(index).copied().unwrap_or(Byte::Known(0)));
        match (known(&bytes), bytes[0]) {
            (Some(known), _) => self.constant(U256::from_be_slice(&known)),
            (_, Byte::Of(whole, _)) if self.bytes(whole) == bytes => whole,
            _ => self.add(Node::Bytes(Box::new(bytes))),
        }
    }

    pub(super) fn words(&mut self, bytes: &[Byte]) -> Vec<Term> {
        bytes.chunks(32).map(|chunk| self.word(chunk)).collect()
    }

    pub(super) fn hash(&mut self, bytes: &[Byte]) -> Term {
        let words = self.words(bytes);
        let symbol = self.add(Node::Hash(bytes.len(), words));
        let Some(known) = known(bytes) else {
            return symbol;
        };
        let value = self.constant(U256::from_be_bytes(keccak256(known)));
        self.known_hashes.insert((symbol, value));
        value
    }

    pub(super) fn initial(&mut self, load: Opcode) -> Term {
        self.add(Node::Initial(load))
    }

    pub(super) fn load(&mut self, space: Term, slot: Term) -> Term {
        match self.nodes[space.0] {
            Node::Store(_, stored, word) if stored == slot => word,
            Node::Store(earlier, stored, _)
                if self
                    .as_constant(stored)
                    .and(self.as_constant(slot))
                    .is_some() =>
            {
                self.load(earlier, slot)
            }
            _ => self.add(Node::Load(space, slot)),
        }
    }

    pub(super) fn probe(&mut self, space: Term) -> Term {
        let slot = self.add(Node::Probe);
        self.load(space, slot)
    }

    pub(super) fn store(&mut self, space: Term, slot: Term, word: Term) -> Term {
        match self.nodes[space.0] {
            Node::Store(earlier, stored, _) if stored == slot => self.store(earlier, slot, word),
            _ => self.add(Node::Store(space, slot, word)),
        }
    }

    /// Each term in SMT-LIB under its name, and what is assumed of Keccak.
    pub(super) fn definitions(&self) -> String {
        let mut symbols = IndexSet::from([
            "(declare-fun $sload (Word) Word)\n(declare-fun $tload (Word) Word)\n".to_owned(),
        ]);
        let mut text = String::new();
        let apply = |function: String, operands: &[Term]| match operands {
            [] => function,
            _ => format!(
                "({function}{})",
                operands
                    .iter()
                    .map(|term| format!(" {term}"))
                    .collect::<String>()
            ),
        };
        for (index, node) in self.nodes.iter().enumerate() {
            // A space is a function from slots to words.
            let parameter = if matches!(node, Node::Initial(_) | Node::Store(..)) {
                "(slot Word)"
            } else {
                ""
            };
            let mut free = |name: String, operands: &[Term]| {
                symbols.insert(format!(
                    "(declare-fun {name} ({}) Word)\n",
                    "Word ".repeat(operands.len())
                ));
                apply(name, operands)
            };
            let body = match node {
                Node::Probe => free("probe".to_owned(), &[]),
                Node::Constant(word) => literal(*word, 256),
                Node::Argument(index) => free(format!("argument{index}"), &[]),
                Node::Environment(opcode, operands) => {
                    free(format!("${}", opcode.name()), operands)
                }
                Node::Initial(opcode) => format!("(${} slot)", opcode.name()),
                Node::Hash(length, words) => free(format!("hash{length}"), words),
                Node::Arithmetic(opcode, operands) => {
                    apply(format!("${}", opcode.name()), operands)
                }
                Node::Bytes(bytes) => format!("(concat {})", bytes.map(Byte::in_smt).join(" ")),
                Node::Load(space, slot) => format!("({space} {slot})"),
                Node::Store(space, slot, word) => {
                    format!("(ite (= slot {slot}) {word} ({space} slot))")
                }
            };
            text += &format!("(define-fun {} ({parameter}) Word {body})\n", Term(index));
        }
        symbols.into_iter().chain([text, self.axioms()]).collect()
    }

    fn axioms(&self) -> String {
        let far = |a: &str, b: &str| {
            let gap = literal(U256::ONE << 64, 256);
            let twice = literal(U256::ONE << 65, 256);
            format!("(bvugt (bvadd {gap} (bvsub {a} {b})) {twice})")
        };
        let as_hash = |(index, node)| {
            if let &Node::Hash(length, ref words) = node {
                Some((Term(index).to_string(), length, words))
            } else {
                None
            }
        };
        let hashes: Vec<_> = self.nodes.iter().enumerate().filter_map(as_hash).collect();
        let mut text: String = self
            .known_hashes
            .iter()
            .map(|(symbol, value)| format!("(assert (= {symbol} {value}))\n"))
            .collect();
        for (index, (hash, length, words)) in hashes.iter().enumerate() {
            text += &format!("(assert {})\n", far(hash, &literal(U256::ZERO, 256)));
            for (other, other_length, other_words) in &hashes[..index] {
                let same: String = words
                    .iter()
                    .zip(*other_words)
                    .map(|(a, b)| format!(" (= {a} {b})"))
                    .collect();
                text += &format!(
                    "(assert (or (and {}{same}) {}))\n",
                    length == other_length,
                    far(hash, other)
                );
            }
        }
        text
    }
}

fn known(bytes: &[Byte]) -> Option<Vec<u8>> {
    bytes
        .iter()
        .map(|byte| {
            if let Byte::Known(value) = byte {
                Some(*value)
            } else {
                None
            }
        })
        .collect()
}

impl Byte {
    fn in_smt(self) -> String {
        match self {
            Byte::Known(value) => format!("#x{value:02x}"),
            Byte::Of(term, index) => format!(
                "((_ extract {} {}) {term})",
                255 - 8 * index,
                248 - 8 * index
            ),
        }
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "t{}", self.0)
    }
}
