//! Terms in SMT-LIB.
//!
//! The script allows every real execution, and may allow more. A hash is any injective function.
//! At [`Precision::Abstract`], products, quotients and powers are any functions that obey a few
//! lemmas, since a solver rarely finishes with 256-bit multipliers.

use std::fmt::Write;

use ferrosol_target::word::{is_negative, magnitude};
use ferrosol_target::{Opcode, U256};
use rustc_hash::FxHashSet;

use crate::bytes::Bytes;
use crate::term::{HASH_SPACING_BITS, Linear, Node, Slice, Symbol, Term, Terms};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Precision {
    Abstract,
    Exact,
}

pub(super) fn word_name(term: Term) -> String {
    format!("w{}", term.index())
}

/// The name of a Boolean that tells whether the term is not zero. Only conditions have one.
pub(super) fn condition_name(term: Term) -> String {
    format!("c{}", term.index())
}

fn literal(word: U256) -> String {
    ferrosol_smt::literal(word, 256)
}

pub(super) struct Encoding<'a> {
    terms: &'a Terms,
    precision: Precision,
    script: String,
    declared: FxHashSet<String>,
    hashes: Vec<(Term, Bytes)>,
}

impl Encoding<'_> {
    /// Defines these terms, each of which must come after its operands.
    pub(super) fn of(subterms: &[Term], precision: Precision, terms: &Terms) -> String {
        let mut encoding = Encoding {
            terms,
            precision,
            script: String::new(),
            declared: FxHashSet::default(),
            hashes: Vec::new(),
        };
        for &term in subterms {
            encoding.define(term);
        }
        encoding.script
    }

    fn define(&mut self, term: Term) {
        let node = self.terms.node(term);
        let name = word_name(term);
        let condition = condition_name(term);
        let (zero, one) = (literal(U256::ZERO), literal(U256::ONE));
        if let Some(formula) = self.formula(&node) {
            self.name_condition(&condition, &formula);
            self.line(format!(
                "(define-fun {name} () Word (ite {condition} {one} {zero}))"
            ));
        } else {
            let expression = self.expression(term, &node);
            self.line(format!("(define-fun {name} () Word {expression})"));
            if self.terms.is_condition(term) {
                self.name_condition(&condition, &format!("(= {name} {one})"));
            }
        }
        self.add_lemmas(term, &node);
    }

    /// An assumption has to be a declared constant.
    fn name_condition(&mut self, name: &str, formula: &str) {
        self.line(format!("(declare-const {name} Bool)"));
        self.assert(format!("(= {name} {formula})"));
    }

    fn formula(&mut self, node: &Node) -> Option<String> {
        Some(match *node {
            Node::Less(a, b) => format!("(bvult {} {})", word_name(a), word_name(b)),
            Node::Equal(a, b) => format!("(= {} {})", word_name(a), word_name(b)),
            Node::Not(inner) => format!("(not {})", condition_name(inner)),
            Node::All(ref conjuncts) => {
                let names: Vec<String> = conjuncts.iter().map(|&t| condition_name(t)).collect();
                format!("(and {})", names.join(" "))
            }
            Node::Overflows(a, b) if self.precision == Precision::Abstract => {
                let overflows = self.unknown("overflows", &[a, b], 1);
                format!("(= {overflows} {})", literal(U256::ONE))
            }
            Node::Overflows(a, b) => {
                let [a, b] = [a, b].map(|t| format!("((_ zero_extend 256) {})", word_name(t)));
                format!("(distinct ((_ extract 511 256) (bvmul {a} {b})) (_ bv0 256))")
            }
            _ => return None,
        })
    }

    fn expression(&mut self, term: Term, node: &Node) -> String {
        match node {
            Node::Constant(word) => literal(*word),
            Node::Input(symbol, argument) => self.input(*symbol, *argument),
            Node::Hash(_) => self.unknown(&format!("hash{}", term.index()), &[], 256),
            Node::Concat(constant, slices) => concat(*constant, slices),
            Node::Sum(sum) => linear_sum(sum),
            Node::Operation(Opcode::Mul, operands)
                if let Some(index) = operands.iter().position(|&t| self.terms.is_condition(t)) =>
            {
                let condition = condition_name(operands[index]);
                format!(
                    "(ite {condition} {} (_ bv0 256))",
                    word_name(operands[1 - index])
                )
            }
            Node::Operation(opcode, operands) if self.is_uninterpreted(*opcode) => {
                self.unknown(opcode.name(), operands, 256)
            }
            Node::Operation(opcode, operands) => call(&format!("${}", opcode.name()), operands),
            _ => unreachable!("a condition has a formula"),
        }
    }

    fn is_uninterpreted(&self, opcode: Opcode) -> bool {
        match opcode {
            Opcode::Exp => true,
            Opcode::Mul
            | Opcode::Div
            | Opcode::SDiv
            | Opcode::Mod
            | Opcode::SMod
            | Opcode::AddMod
            | Opcode::MulMod => self.precision == Precision::Abstract,
            _ => false,
        }
    }

    fn input(&mut self, symbol: Symbol, argument: Option<Term>) -> String {
        self.unknown(&format!("{symbol:?}"), argument.as_slice(), symbol.width())
    }

    /// The result of an unknown function, of which only `width` low bits can be set.
    fn unknown(&mut self, name: &str, operands: &[Term], width: usize) -> String {
        let name = format!("|?{name}|");
        if self.declared.insert(name.clone()) {
            let parameters = vec!["Word"; operands.len()].join(" ");
            self.line(format!(
                "(declare-fun {name} ({parameters}) (_ BitVec {width}))"
            ));
        }
        format!(
            "((_ zero_extend {}) {})",
            256 - width,
            call(&name, operands)
        )
    }

    fn add_lemmas(&mut self, term: Term, node: &Node) {
        let result = word_name(term);
        let (zero, one) = (literal(U256::ZERO), literal(U256::ONE));
        let operands: Vec<String> = node.operands().into_iter().map(word_name).collect();
        match (node, &operands[..]) {
            (Node::Hash(data), _) => self.add_hash(term, data),
            (&Node::Input(Symbol::Argument(transaction, offset), _), _) => {
                let size = self.input(Symbol::Environment(transaction, Opcode::CallDataSize), None);
                let offset = literal(U256::from(offset));
                self.assert(format!("(=> (bvule {size} {offset}) (= {result} {zero}))"));
            }
            (Node::Overflows(..), [a, b]) => {
                let half = literal(U256::ONE << 128);
                self.assert(format!(
                    "(=> (= {result} {one}) (and (bvugt {a} {one}) (bvugt {b} {one}) \
                     (or (bvuge {a} {half}) (bvuge {b} {half}))))"
                ));
            }
            (Node::Operation(opcode, terms), [a, b]) if self.is_uninterpreted(*opcode) => {
                if *opcode == Opcode::Mul {
                    let commuted = self.unknown("mul", &[terms[1], terms[0]], 256);
                    self.assert(format!("(= {result} {commuted})"));
                }
                for lemma in arithmetic_lemmas(*opcode, a, b, &result) {
                    self.assert(lemma);
                }
            }
            _ => {}
        }

        // The normal forms rely on the possible bits, which an uninterpreted function could exceed.
        let impossible = !self.terms.possible_bits(term);
        if matches!(node, Node::Operation(..)) && !impossible.is_zero() {
            self.assert(format!(
                "(= (bvand {result} {}) {zero})",
                literal(impossible)
            ));
        }
    }

    fn add_hash(&mut self, term: Term, data: &Bytes) {
        let hash = word_name(term);
        self.assert(format!(
            "(bvuge {hash} {})",
            literal(U256::ONE << HASH_SPACING_BITS)
        ));
        for (other, other_data) in self.hashes.clone() {
            let mut is_same_data = format!("(and true {}", data.len() == other_data.len());
            for (&a, &b) in data.words().iter().zip(other_data.words()) {
                _ = write!(is_same_data, " (= {} {})", word_name(a), word_name(b));
            }
            self.assert(format!(
                "(= (= {hash} {}) {is_same_data}))",
                word_name(other)
            ));
        }
        self.hashes.push((term, data.clone()));
    }

    fn assert(&mut self, formula: String) {
        self.line(format!("(assert {formula})"));
    }

    fn line(&mut self, command: String) {
        self.script += &command;
        self.script.push('\n');
    }
}

/// What is true of `result`, which is the opcode applied to `a` and `b`.
fn arithmetic_lemmas(opcode: Opcode, a: &str, b: &str, result: &str) -> Vec<String> {
    let (zero, one) = (literal(U256::ZERO), literal(U256::ONE));
    let case = |operand: &str, value: &str, outcome: &str| {
        format!("(=> (= {operand} {value}) (= {result} {outcome}))")
    };
    match opcode {
        Opcode::Mul => vec![
            case(a, &zero, &zero),
            case(b, &zero, &zero),
            case(a, &one, b),
            case(b, &one, a),
        ],
        Opcode::Div => vec![
            case(b, &one, a),
            format!("(bvule {result} {a})"),
            format!("(= (= {result} {zero}) (or (= {b} {zero}) (bvult {a} {b})))"),
        ],
        Opcode::Mod => vec![
            format!("(ite (= {b} {zero}) (= {result} {zero}) (bvult {result} {b}))"),
            format!("(=> (bvult {a} {b}) (= {result} {a}))"),
        ],
        Opcode::SDiv | Opcode::SMod => vec![case(a, &zero, &zero), case(b, &zero, &zero)],
        Opcode::Exp => vec![case(b, &zero, &one), case(b, &one, a), case(a, &one, &one)],
        _ => Vec::new(),
    }
}

fn call(function: &str, operands: &[Term]) -> String {
    if operands.is_empty() {
        return function.to_owned();
    }
    let names: Vec<String> = operands.iter().map(|&term| word_name(term)).collect();
    format!("({function} {})", names.join(" "))
}

fn concat(constant: U256, slices: &[Slice]) -> String {
    let constant_bits = |from: usize, to: usize| ferrosol_smt::literal(constant >> from, to - from);
    let mut parts = Vec::new();
    let mut position = 0;
    for slice in slices {
        if position < slice.to {
            parts.push(constant_bits(position, slice.to));
        }
        let last = slice.from + slice.width - 1;
        parts.push(format!(
            "((_ extract {last} {}) {})",
            slice.from,
            word_name(slice.source)
        ));
        position = slice.to + slice.width;
    }
    if position < 256 {
        parts.push(constant_bits(position, 256));
    }
    let joined = parts
        .into_iter()
        .reduce(|low, high| format!("(concat {high} {low})"));
    joined.expect("a word has bits")
}

fn linear_sum(sum: &Linear) -> String {
    let mut total = literal(sum.constant);
    for &(term, factor) in &sum.parts {
        let operator = if is_negative(factor) {
            "bvsub"
        } else {
            "bvadd"
        };
        let part = match magnitude(factor) {
            U256::ONE => word_name(term),
            factor => format!("(bvmul {} {})", literal(factor), word_name(term)),
        };
        total = format!("({operator} {total} {part})");
    }
    total
}
