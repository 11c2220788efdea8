//! Words as bit vectors, in which every operation on bits is exact.

use ferrosol_target::word::{is_negative, magnitude};
use ferrosol_target::{Opcode, U256};

use super::script::{Script, Theory, call, condition_name, word_name};
use crate::term::{Linear, Node, Slice, Term, Terms};

pub(super) struct BitVectors {
    /// Whether products and quotients are exact too. The solver then rarely finishes.
    pub multiplies: bool,
}

impl Theory for BitVectors {
    const LESS: &str = "bvult";

    fn prelude(&self) -> String {
        format!("(set-logic QF_UFBV)\n{}", ferrosol_smt::prelude(256))
    }

    fn literal(word: U256) -> String {
        ferrosol_smt::literal(word, 256)
    }

    fn word(&mut self, term: Term, terms: &Terms, _: &mut Script) -> Option<String> {
        let node = terms.node(term);
        let (opcode, operands) = match &*node {
            Node::Concat(constant, slices) => return Some(concat(*constant, slices)),
            Node::Sum(sum) => return Some(linear_sum(sum)),
            Node::Operation(opcode, operands) => (*opcode, operands),
            _ => return None,
        };
        let condition = operands
            .iter()
            .position(|&operand| terms.is_condition(operand));
        match (opcode, condition) {
            (Opcode::Mul, Some(index)) => {
                let other = word_name(operands[1 - index]);
                Some(format!(
                    "(ite {} {other} (_ bv0 256))",
                    condition_name(operands[index])
                ))
            }
            (Opcode::Exp, _) => None,
            (
                Opcode::Mul
                | Opcode::Div
                | Opcode::SDiv
                | Opcode::Mod
                | Opcode::SMod
                | Opcode::AddMod
                | Opcode::MulMod,
                _,
            ) if !self.multiplies => None,
            _ => Some(call(&format!("${}", opcode.name()), operands)),
        }
    }

    fn overflows(&self, a: Term, b: Term) -> Option<String> {
        let [a, b] = [a, b].map(|term| call("(_ zero_extend 256)", &[term]));
        let formula = format!("(distinct ((_ extract 511 256) (bvmul {a} {b})) (_ bv0 256))");
        self.multiplies.then_some(formula)
    }

    fn has_only_bits(word: &str, bits: U256) -> String {
        format!("(= (bvand {word} {}) (_ bv0 256))", Self::literal(!bits))
    }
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
    let mut total = BitVectors::literal(sum.constant);
    for &(term, factor) in &sum.parts {
        let operator = if is_negative(factor) {
            "bvsub"
        } else {
            "bvadd"
        };
        let part = match magnitude(factor) {
            U256::ONE => word_name(term),
            factor => format!(
                "(bvmul {} {})",
                BitVectors::literal(factor),
                word_name(term)
            ),
        };
        total = format!("({operator} {total} {part})");
    }
    total
}
