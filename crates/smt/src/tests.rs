//! These tests run Z3, which must be on the path.

use ferrosol_target::word::{eval, low_mask};
use ferrosol_target::{Opcode, U256};

use crate::{Satisfiability, Solver, literal};

fn solver() -> Solver {
    Solver::start("z3".as_ref()).expect("the tests need `z3` on the path")
}

/// The condition that the definition of `opcode` disagrees with the folder on these operands.
fn disagreement(opcode: Opcode, operands: &[U256]) -> String {
    let terms: String = operands.iter().map(|&word| literal(word, 256)).collect();
    let expected = literal(eval(opcode, operands).unwrap(), 256);
    format!(" (distinct (${} {terms}) {expected})", opcode.name())
}

#[test]
fn each_opcode_means_what_the_folder_computes() {
    let mut words = [0, 1, 2, 30, 31, 32, 255, 256].map(U256::from).to_vec();
    words.extend([
        U256::MAX,
        U256::ONE << 255,
        low_mask(255),
        low_mask(200) / U256::from(7),
    ]);
    let mut solver = solver();
    for &opcode in Opcode::ALL.iter() {
        let is_arithmetic = eval(opcode, &vec![U256::ONE; opcode.inputs()]).is_some();
        if !is_arithmetic {
            continue;
        }
        // Every pair of words is tried, each with one choice of the third operand.
        let mut disagreements = String::new();
        for (i, &first) in words.iter().enumerate() {
            for (j, &second) in words.iter().enumerate() {
                let operands = [first, second, words[(i + 5 * j) % words.len()]];
                disagreements += &disagreement(opcode, &operands[..opcode.inputs()]);
            }
        }
        let script = format!("(assert (or{disagreements}))");
        let answer = solver.check(256, &script, &[], 60).unwrap();
        assert_eq!(answer, Satisfiability::Unsat, "{opcode:?}");
    }
}

#[test]
fn a_model_has_the_wanted_values() {
    let script = "(declare-const x Word) (assert (= ($add x #x03) #x01))";
    let answer = solver().check(8, script, &["x".to_owned()], 60).unwrap();
    assert_eq!(answer, Satisfiability::Sat(vec![U256::from(254)]));
}
