//! Prints terms in SMT-LIB.
//!
//! A word is a bit vector, and a storage is a function from slots to words. The environment and
//! Keccak are uninterpreted functions. Of Keccak it is assumed that the hashes of different inputs
//! lie more than 2^64 apart, and that far from zero. Solidity's storage layout assumes the same.

use ferrosol_smt::literal;
use ferrosol_target::U256;
use indexmap::IndexSet;

use super::terms::{SymbolicByte, TermData, TermId, TermTable};

/// The base-2 logarithm of the least distance between two hashes.
const HASH_DISTANCE_BITS: usize = 64;

/// Defines each term under its name, and asserts what is assumed of Keccak.
pub(super) fn definitions(terms: &TermTable) -> String {
    let mut printer = TermPrinter::default();
    let mut text = String::new();
    for (term, data) in terms.iter() {
        let parameters = match data {
            TermData::InitialStorage(_) | TermData::Store { .. } => "(slot Word)",
            _ => "",
        };
        let body = printer.body(data);
        text += &format!("(define-fun {term} ({parameters}) Word {body})\n");
    }
    let declarations: String = printer.declarations.into_iter().collect();
    declarations + &text + &keccak_axioms(terms)
}

#[derive(Default)]
struct TermPrinter {
    /// The uninterpreted functions that have been used so far.
    declarations: IndexSet<String>,
}

impl TermPrinter {
    fn body(&mut self, data: &TermData) -> String {
        match data {
            TermData::Constant(word) => literal(*word, 256),
            TermData::AnySlot => self.uninterpreted("any_slot", &[]),
            TermData::Argument(index) => self.uninterpreted(&format!("argument{index}"), &[]),
            TermData::Environment(opcode, operands) => {
                self.uninterpreted(&format!("${}", opcode.name()), operands)
            }
            TermData::Hash { length, words } => self.uninterpreted(&format!("hash{length}"), words),
            TermData::Arithmetic(opcode, operands) => {
                apply(&format!("${}", opcode.name()), operands)
            }
            TermData::Bytes(bytes) => format!("(concat {})", bytes.map(byte).join(" ")),
            TermData::InitialStorage(opcode) => {
                let name = format!("${}", opcode.name());
                self.declare(&name, 1);
                format!("({name} slot)")
            }
            TermData::Load { storage, slot } => format!("({storage} {slot})"),
            TermData::Store {
                storage,
                slot,
                word,
            } => {
                format!("(ite (= slot {slot}) {word} ({storage} slot))")
            }
        }
    }

    fn uninterpreted(&mut self, name: &str, operands: &[TermId]) -> String {
        self.declare(name, operands.len());
        apply(name, operands)
    }

    fn declare(&mut self, name: &str, arity: usize) {
        let sorts = "Word ".repeat(arity);
        self.declarations
            .insert(format!("(declare-fun {name} ({sorts}) Word)\n"));
    }
}

fn apply(function: &str, operands: &[TermId]) -> String {
    if operands.is_empty() {
        return function.to_owned();
    }
    let operands: String = operands.iter().map(|term| format!(" {term}")).collect();
    format!("({function}{operands})")
}

fn byte(byte: SymbolicByte) -> String {
    match byte {
        SymbolicByte::Known(value) => format!("#x{value:02x}"),
        SymbolicByte::Of(term, index) => {
            let highest_bit = 255 - 8 * index;
            format!("((_ extract {highest_bit} {}) {term})", highest_bit - 7)
        }
    }
}

fn keccak_axioms(terms: &TermTable) -> String {
    let mut text = String::new();
    for known in &terms.known_hashes {
        text += &format!("(assert (= {} {}))\n", known.symbol, known.value);
    }

    let mut earlier: Vec<(String, usize, &[TermId])> = Vec::new();
    for (term, data) in terms.iter() {
        let TermData::Hash { length, words } = data else {
            continue;
        };
        let hash = term.to_string();
        text += &format!("(assert {})\n", far_apart(&hash, &literal(U256::ZERO, 256)));
        for (other, other_length, other_words) in &earlier {
            let pairs = words.iter().zip(*other_words);
            let equal_words: String = pairs.map(|(a, b)| format!(" (= {a} {b})")).collect();
            let equal_inputs = format!("(and {}{equal_words})", length == other_length);
            text += &format!("(assert (or {equal_inputs} {}))\n", far_apart(&hash, other));
        }
        earlier.push((hash, *length, words));
    }
    text
}

/// Says that `a - b` lies outside `-distance..=distance`, with wrapping arithmetic.
fn far_apart(a: &str, b: &str) -> String {
    let distance = U256::ONE << HASH_DISTANCE_BITS;
    let once = literal(distance, 256);
    let twice = literal(distance << 1, 256);
    format!("(bvugt (bvadd {once} (bvsub {a} {b})) {twice})")
}
