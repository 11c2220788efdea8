//! Each encoding allows the real values of random terms, and refutes what it should.

use std::time::{Duration, Instant};

use ferrosol_target::Opcode;

use super::{Answer, Precision, Solver};
use crate::term::tests::{Pool, parse};
use crate::term::{Term, Terms};

fn start() -> Solver {
    Solver::start("z3".as_ref()).expect("the tests need `z3` on the path")
}

fn ask(solver: &mut Solver, conditions: &[Term], precision: Precision, terms: &Terms) -> Answer {
    let deadline = Instant::now() + Duration::from_secs(60);
    solver
        .check(conditions, precision, terms, deadline)
        .unwrap()
}

#[test]
fn no_encoding_refutes_real_values() {
    let mut solver = start();
    for seed in 0..40 {
        let mut pool = Pool::new(seed);
        for _ in 0..12 {
            pool.grow();
        }
        let mut conditions = Vec::new();
        for (term, value) in pool.words.clone() {
            let value = pool.terms.constant(value);
            conditions.push(pool.terms.apply(Opcode::Eq, &[term, value]));
        }
        for precision in [Precision::Linear, Precision::Bitwise] {
            let answer = ask(&mut solver, &conditions, precision, &pool.terms);
            assert!(
                !matches!(answer, Answer::Impossible),
                "seed {seed}, {precision:?}"
            );
        }
    }
}

#[test]
fn each_precision_refutes_more() {
    let cases: [(&[&str], Option<Precision>); 6] = [
        (
            &["lt(x, y)", "lt(y, z)", "lt(z, x)"],
            Some(Precision::Linear),
        ),
        (
            &["lt(x, y)", "gt(div(x, 10), div(y, 10))"],
            Some(Precision::Linear),
        ),
        (
            &["eq(hash(x), z)", "eq(hash(y), z)", "lt(x, y)"],
            Some(Precision::Linear),
        ),
        (&["lt(or(x, y), xor(x, y))"], Some(Precision::Bitwise)),
        (
            &["eq(mul(and(x, 3), and(y, 3)), 7)"],
            Some(Precision::Exact),
        ),
        (&["lt(x, y)", "gt(add(x, z), add(y, z))"], None),
    ];
    let mut solver = start();
    for (texts, expected) in cases {
        let mut terms = Terms::new();
        let conditions: Vec<Term> = texts.iter().map(|text| parse(text, &mut terms)).collect();
        let mut precisions = [Precision::Linear, Precision::Bitwise, Precision::Exact].into_iter();
        let first = precisions.find(|&precision| {
            matches!(
                ask(&mut solver, &conditions, precision, &terms),
                Answer::Impossible
            )
        });
        assert_eq!(first, expected, "{texts:?}");
    }
}
