//! Words as integers from 0 to 2^256 - 1, in linear arithmetic.
//!
//! Most questions are about sums and comparisons. The solver answers those far faster in integers
//! than by reasoning about 256-bit adders. Slices and divisions by constants are exact here too.

use std::collections::{BTreeMap, BTreeSet};

use ferrosol_target::word::{is_negative, low_mask, magnitude};
use ferrosol_target::{Opcode, U256};

use super::script::{Script, Theory, condition_name, word_name};
use crate::term::{Linear, Node, Slice, Term, Terms};

const MODULUS: &str = "modulus";

pub(super) struct Integers {
    /// For each word that is sliced, the bits at which a slice starts or ends. The word is the sum
    /// of the fields between them.
    cuts: BTreeMap<Term, BTreeSet<usize>>,
    divided: BTreeSet<Term>,
}

impl Integers {
    pub(super) fn new(subterms: &[Term], terms: &Terms) -> Integers {
        let mut cuts: BTreeMap<Term, BTreeSet<usize>> = BTreeMap::new();
        for &term in subterms {
            if let Node::Concat(_, slices) = &*terms.node(term) {
                for slice in slices {
                    let top = terms.possible_bits(slice.source).bit_len();
                    let cuts = cuts.entry(slice.source).or_default();
                    cuts.extend([0, slice.from, slice.from + slice.width, top]);
                }
            }
        }
        Integers {
            cuts,
            divided: BTreeSet::new(),
        }
    }

    /// The value of a slice in its place.
    fn slice(&mut self, slice: Slice, script: &mut Script) -> String {
        let source = word_name(slice.source);
        let cuts: Vec<usize> = self.cuts[&slice.source].iter().copied().collect();
        let is_new = self.divided.insert(slice.source);
        let (mut whole, mut part) = (String::new(), String::new());
        for cut in cuts.windows(2) {
            let (start, end) = (cut[0], cut[1]);
            let field = script.unknown(&format!("{source} from {start}"), &[], "Int");
            if is_new {
                script.assert(&Self::has_only_bits(&field, low_mask(end - start)));
            }
            whole += &format!("(* {} {field})", U256::ONE << start);
            if (slice.from..slice.from + slice.width).contains(&start) {
                part += &format!(
                    "(* {} {field})",
                    U256::ONE << (start - slice.from + slice.to)
                );
            }
        }
        if is_new {
            script.assert(&format!("(= {source} (+ 0 {whole}))"));
        }
        part
    }
}

impl Theory for Integers {
    const LESS: &str = "<";

    fn prelude(&self) -> String {
        let modulus = format!("(define-fun {MODULUS} () Int (+ {} 1))", U256::MAX);
        format!("(define-sort Word () Int)\n{modulus}")
    }

    fn literal(word: U256) -> String {
        word.to_string()
    }

    fn word(&mut self, term: Term, terms: &Terms, script: &mut Script) -> Option<String> {
        match &*terms.node(term) {
            Node::Concat(constant, slices) => {
                let parts = slices.iter().map(|&slice| self.slice(slice, script));
                Some(format!("(+ {constant} {})", parts.collect::<String>()))
            }
            Node::Sum(sum) => Some(wrapped_sum(term, sum, terms, script)),
            Node::Operation(opcode, operands) => operation(*opcode, operands, terms),
            _ => None,
        }
    }

    fn overflows(&self, _: Term, _: Term) -> Option<String> {
        None
    }

    fn has_only_bits(word: &str, bits: U256) -> String {
        format!("(<= 0 {word} {bits})")
    }
}

fn signed_literal(word: U256) -> String {
    match is_negative(word) {
        true => format!("(- {})", magnitude(word)),
        false => word.to_string(),
    }
}

fn wrapped_sum(term: Term, sum: &Linear, terms: &Terms, script: &mut Script) -> String {
    let mut total = format!("(+ {}", signed_literal(sum.constant));
    // This bounds the magnitude of the total, unless it is `None`.
    let mut reach = Some(magnitude(sum.constant));
    for &(part, factor) in &sum.parts {
        total += &format!(" (* {} {})", signed_literal(factor), word_name(part));
        let most = terms.possible_bits(part).checked_mul(magnitude(factor));
        reach = reach
            .zip(most)
            .and_then(|(reach, most)| reach.checked_add(most));
    }
    total.push(')');

    // A choice between two cases is easier for the solver than an unknown multiple.
    if reach.is_some() {
        return format!("(let ((total {total})) (ite (< total 0) (+ total {MODULUS}) total))");
    }
    let wraps = script.unknown(&format!("wraps of {}", word_name(term)), &[], "Int");
    let word = format!("(- {total} (* {MODULUS} {wraps}))");
    script.assert(&Integers::has_only_bits(&word, U256::MAX));
    word
}

fn operation(opcode: Opcode, operands: &[Term], terms: &Terms) -> Option<String> {
    let &[first, second] = operands else {
        return None;
    };
    let [a, b] = [first, second].map(word_name);
    let has_constant_divisor = terms
        .value(second)
        .is_some_and(|divisor| !divisor.is_zero());
    let signed = |word: &str| {
        format!(
            "(ite (< {word} {}) {word} (- {word} {MODULUS}))",
            U256::ONE << 255
        )
    };
    match opcode {
        Opcode::Div if has_constant_divisor => Some(format!("(div {a} {b})")),
        Opcode::Mod if has_constant_divisor => Some(format!("(mod {a} {b})")),
        Opcode::Mul if terms.is_condition(first) => {
            Some(format!("(ite {} {b} 0)", condition_name(first)))
        }
        Opcode::Mul if terms.is_condition(second) => {
            Some(format!("(ite {} {a} 0)", condition_name(second)))
        }
        Opcode::SLt => Some(format!("(ite (< {} {}) 1 0)", signed(&a), signed(&b))),
        Opcode::SignExtend => {
            // The normal form has cut the operand to its width.
            let width = 8 * terms.value(first)?.to::<usize>() + 8;
            let extended = format!("(+ {b} {})", !low_mask(width));
            Some(format!(
                "(ite (< {b} {}) {b} {extended})",
                U256::ONE << (width - 1)
            ))
        }
        _ => None,
    }
}
