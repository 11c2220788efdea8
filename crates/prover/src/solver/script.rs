//! What the two encodings of terms in SMT-LIB share.
//!
//! A script allows every real execution, and may allow more. So if it has no model, then neither
//! have the conditions. A hash is any injective function with large results.

use std::fmt::Write;

use ferrosol_target::{Opcode, U256};
use rustc_hash::FxHashSet;

use crate::term::{Bytes, HASH_SPACING_BITS, Node, Symbol, Term, Terms};

pub(super) fn word_name(term: Term) -> String {
    format!("w{}", term.index())
}

/// The name of a Boolean that tells whether the term is not zero. Only conditions have one.
pub(super) fn condition_name(term: Term) -> String {
    format!("c{}", term.index())
}

pub(super) fn call(function: &str, operands: &[Term]) -> String {
    if operands.is_empty() {
        return function.to_owned();
    }
    let names: Vec<String> = operands.iter().map(|&term| word_name(term)).collect();
    format!("({function} {})", names.join(" "))
}

#[derive(Default)]
pub(super) struct Script {
    text: String,
    declared: FxHashSet<String>,
}

impl Script {
    pub(super) fn line(&mut self, command: &str) {
        self.text += command;
        self.text.push('\n');
    }

    pub(super) fn assert(&mut self, formula: &str) {
        _ = writeln!(self.text, "(assert {formula})");
    }

    /// The result of an unknown function of words.
    pub(super) fn unknown(&mut self, name: &str, operands: &[Term], sort: &str) -> String {
        let name = format!("|?{name}|");
        if self.declared.insert(name.clone()) {
            let parameters = vec!["Word"; operands.len()].join(" ");
            self.line(&format!("(declare-fun {name} ({parameters}) {sort})"));
        }
        call(&name, operands)
    }
}

/// A way to represent words, as the sort `Word`.
pub(super) trait Theory {
    /// The unsigned comparison.
    const LESS: &str;

    /// The commands that a script starts with.
    fn prelude(&self) -> String;

    fn literal(word: U256) -> String;

    /// The word that a sum, a concatenation or an operation gives, or `None` to leave it unknown.
    fn word(&mut self, term: Term, terms: &Terms, script: &mut Script) -> Option<String>;

    /// Whether a product overflows, or `None` to leave it unknown.
    fn overflows(&self, a: Term, b: Term) -> Option<String>;

    /// The condition that a word has no bits but these, or a weaker one.
    fn has_only_bits(word: &str, bits: U256) -> String;
}

struct Encoder<'a, T> {
    theory: T,
    terms: &'a Terms,
    script: Script,
    hashes: Vec<(Term, Bytes)>,
}

/// Defines these terms, each of which must come after its operands.
pub(super) fn encode(theory: impl Theory, subterms: &[Term], terms: &Terms) -> String {
    let mut script = Script::default();
    script.line(&theory.prelude());
    let mut encoder = Encoder {
        theory,
        terms,
        script,
        hashes: Vec::new(),
    };
    for &term in subterms {
        encoder.define(term);
    }
    encoder.script.text
}

impl<T: Theory> Encoder<'_, T> {
    fn define(&mut self, term: Term) {
        let node = self.terms.node(term);
        let (word, condition) = (word_name(term), condition_name(term));
        let (zero, one) = (T::literal(U256::ZERO), T::literal(U256::ONE));
        if let Some(formula) = self.formula(&node) {
            self.name_condition(&condition, &formula);
            self.name_word(&word, &format!("(ite {condition} {one} {zero})"));
            return;
        }

        let known = match *node {
            Node::Constant(value) => Some(T::literal(value)),
            Node::Input(..) | Node::Hash(_) => None,
            _ => self.theory.word(term, self.terms, &mut self.script),
        };
        match known {
            Some(expression) => self.name_word(&word, &expression),
            None => self.define_unknown(term, &node),
        }
        if self.terms.is_condition(term) {
            self.name_condition(&condition, &format!("(= {word} {one})"));
        }
    }

    fn name_word(&mut self, name: &str, expression: &str) {
        self.script
            .line(&format!("(define-fun {name} () Word {expression})"));
    }

    /// An assumption has to be a declared constant.
    fn name_condition(&mut self, name: &str, formula: &str) {
        self.script.line(&format!("(declare-const {name} Bool)"));
        self.script.assert(&format!("(= {name} {formula})"));
    }

    fn formula(&mut self, node: &Node) -> Option<String> {
        Some(match *node {
            Node::Less(a, b) => call(T::LESS, &[a, b]),
            Node::Equal(a, b) => call("=", &[a, b]),
            Node::Not(inner) => format!("(not {})", condition_name(inner)),
            Node::All(ref conjuncts) => {
                let names: Vec<String> = conjuncts.iter().map(|&t| condition_name(t)).collect();
                format!("(and {})", names.join(" "))
            }
            Node::Overflows(a, b) => match self.theory.overflows(a, b) {
                Some(formula) => formula,
                None => self.unknown_overflow(a, b),
            },
            _ => return None,
        })
    }

    /// A product overflows only if no factor is below 2 and one has more than 128 bits.
    fn unknown_overflow(&mut self, a: Term, b: Term) -> String {
        let [overflows, commuted] =
            [[a, b], [b, a]].map(|operands| self.script.unknown("overflows", &operands, "Bool"));
        let exceeds =
            |term, limit| format!("({} {} {})", T::LESS, T::literal(limit), word_name(term));
        let [a_counts, b_counts] = [a, b].map(|term| exceeds(term, U256::ONE));
        let [a_is_wide, b_is_wide] = [a, b].map(|term| exceeds(term, U256::from(u128::MAX)));
        format!("(and {overflows} {commuted} {a_counts} {b_counts} (or {a_is_wide} {b_is_wide}))")
    }

    fn define_unknown(&mut self, term: Term, node: &Node) {
        let word = word_name(term);
        let (name, operands) = match node {
            Node::Input(symbol, _) => (format!("{symbol:?}"), node.operands()),
            Node::Operation(opcode, operands) => (opcode.name().to_owned(), operands.clone()),
            _ => (word.clone(), Vec::new()),
        };
        let unknown = self.script.unknown(&name, &operands, "Word");
        self.name_word(&word, &unknown);
        self.script
            .assert(&T::has_only_bits(&word, self.terms.possible_bits(term)));

        match (node, &operands[..]) {
            (Node::Hash(data), _) => self.add_hash(term, data),
            (&Node::Input(Symbol::Argument(transaction, offset), _), _) => {
                let size = Symbol::Environment(transaction, Opcode::CallDataSize);
                let size = self.script.unknown(&format!("{size:?}"), &[], "Word");
                let [offset, zero] = [offset, 0].map(|number| T::literal(U256::from(number)));
                self.script.assert(&format!(
                    "(or ({} {offset} {size}) (= {word} {zero}))",
                    T::LESS
                ));
            }
            (&Node::Operation(opcode, _), &[a, b]) => {
                if opcode.commuted() == Some(opcode) {
                    let commuted = self.script.unknown(&name, &[b, a], "Word");
                    self.script.assert(&format!("(= {word} {commuted})"));
                }
                for lemma in lemmas::<T>(opcode, &word_name(a), &word_name(b), &word) {
                    self.script.assert(&lemma);
                }
            }
            _ => {}
        }
    }

    fn add_hash(&mut self, term: Term, data: &Bytes) {
        let hash = word_name(term);
        let least = T::literal(U256::ONE << HASH_SPACING_BITS);
        self.script
            .assert(&format!("(not ({} {hash} {least}))", T::LESS));
        for (other, other_data) in &self.hashes {
            let mut is_same_data = format!("(and true {}", data.len() == other_data.len());
            for (&a, &b) in data.words().iter().zip(other_data.words()) {
                is_same_data += &call("=", &[a, b]);
            }
            let is_same_hash = call("=", &[term, *other]);
            self.script
                .assert(&format!("(= {is_same_hash} {is_same_data}))"));
        }
        self.hashes.push((term, data.clone()));
    }
}

/// What is true of `result`, which is the opcode applied to `a` and `b`.
fn lemmas<T: Theory>(opcode: Opcode, a: &str, b: &str, result: &str) -> Vec<String> {
    let (zero, one) = (&T::literal(U256::ZERO), &T::literal(U256::ONE));
    let less = |a: &str, b: &str| format!("({} {a} {b})", T::LESS);
    let at_most = |a: &str, b: &str| format!("(not {})", less(b, a));
    let case = |operand: &str, value: &str, outcome: &str| {
        format!("(=> (= {operand} {value}) (= {result} {outcome}))")
    };
    match opcode {
        Opcode::Mul => vec![
            case(a, zero, zero),
            case(b, zero, zero),
            case(a, one, b),
            case(b, one, a),
        ],
        Opcode::Div => vec![
            case(b, one, a),
            at_most(result, a),
            format!("(= (= {result} {zero}) (or (= {b} {zero}) {}))", less(a, b)),
        ],
        Opcode::Mod => vec![
            format!(
                "(ite (= {b} {zero}) (= {result} {zero}) {})",
                less(result, b)
            ),
            format!("(=> {} (= {result} {a}))", less(a, b)),
        ],
        Opcode::SDiv | Opcode::SMod => vec![case(a, zero, zero), case(b, zero, zero)],
        Opcode::Exp => vec![case(b, zero, one), case(b, one, a), case(a, one, one)],
        Opcode::And => vec![at_most(result, a), at_most(result, b), case(a, b, a)],
        Opcode::Or => vec![
            at_most(a, result),
            at_most(b, result),
            case(a, zero, b),
            case(b, zero, a),
        ],
        Opcode::Xor => vec![
            format!("(= (= {result} {zero}) (= {a} {b}))"),
            case(a, zero, b),
            case(b, zero, a),
        ],
        Opcode::Shr => vec![at_most(result, b), case(a, zero, b)],
        _ => Vec::new(),
    }
}
