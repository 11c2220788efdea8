//! The facts of a path against concrete evaluation, and each rule where it fires and where it must
//! not.

use super::{Infeasible, Path};
use crate::term::Terms;
use crate::term::tests::{Pool, parse};

fn path_of(conditions: &[&str], terms: &mut Terms) -> Result<Path, Infeasible> {
    let mut path = Path::default();
    for condition in conditions {
        let condition = parse(condition, terms);
        path.assume(condition, terms)?;
    }
    Ok(path)
}

fn are_same(conditions: &[&str], first: &str, second: &str) -> bool {
    let mut terms = Terms::new();
    let mut path = path_of(conditions, &mut terms).unwrap();
    let [a, b] = [first, second].map(|text| {
        let term = parse(text, &mut terms);
        path.simplify(term, &mut terms)
    });
    a == b
}

/// Checks that two terms become the same under `enough`, and not under `too_little`.
#[track_caller]
fn check(enough: &[&str], too_little: &[&str], first: &str, second: &str) {
    assert!(are_same(enough, first, second), "the rule does not fire");
    assert!(
        !are_same(too_little, first, second),
        "the rule fires wrongly"
    );
}

#[test]
fn a_mask_that_clears_nothing_is_dropped() {
    check(&["lt(x, 256)"], &["lt(x, 257)"], "and(x, 255)", "x");
    check(
        &["lt(add(x, y), 256)"],
        &["lt(x, 256)"],
        "and(add(x, y), 255)",
        "add(x, y)",
    );
    check(&["lt(x, 128)"], &["lt(x, 129)"], "signextend(0, x)", "x");
}

#[test]
fn equal_terms_replace_each_other() {
    check(&["eq(x, y)"], &["iszero(eq(x, y))"], "hash(x)", "hash(y)");
    check(
        &["eq(and(x, 3), 1)"],
        &["eq(and(x, 6), 2)"],
        "and(x, 1)",
        "1",
    );
}

#[test]
fn an_earlier_fact_is_respelt() {
    let earlier = "lt(and(x, 255), y)";
    check(&[earlier, "lt(x, 256)"], &[earlier], "lt(x, y)", "1");
    let either = "or(lt(x, y), lt(y, z))";
    check(&[either, "iszero(lt(x, y))"], &[either], "lt(y, z)", "1");
}

#[test]
fn comparisons_cancel_where_nothing_wraps() {
    let small = "lt(x, 1000)";
    check(&[small], &["gt(x, 3)"], "slt(sub(x, 4), 64)", "lt(x, 68)");
    check(&[small, "lt(y, x)"], &[small], "lt(sub(x, y), 1000)", "1");
    check(
        &[small, "lt(y, 9)"],
        &[small],
        "lt(add(x, 5), add(y, 5))",
        "lt(x, y)",
    );
}

#[test]
fn a_bound_on_a_multiple_is_one_on_the_word() {
    check(
        &["lt(x, div(max, 65))"],
        &["lt(x, div(max, 64))"],
        "lt(mul(x, 65), 131)",
        "lt(x, 3)",
    );
}

#[test]
fn a_division_tests_for_overflow_if_its_divisor_is_not_zero() {
    let bare = "eq(y, div(mul(x, y), x))";
    check(
        &["gt(x, 0)"],
        &["gt(y, 0)"],
        bare,
        &format!("or(iszero(x), {bare})"),
    );
}

#[test]
fn only_contradictions_are_infeasible() {
    let is_infeasible = |conditions| path_of(conditions, &mut Terms::new()).is_err();
    assert!(is_infeasible(&["lt(x, 5)", "gt(x, 4)"]));
    assert!(!is_infeasible(&["lt(x, 5)", "gt(x, 3)"]));
    assert!(is_infeasible(&["lt(x, y)", "eq(x, y)"]));
    assert!(!is_infeasible(&["iszero(gt(x, y))", "eq(x, y)"]));
}

#[test]
fn random_facts_hold_for_an_input_that_takes_the_path() {
    for seed in 0..4000 {
        let mut pool = Pool::new(seed);
        let mut path = Path::default();
        for _ in 0..8 {
            for _ in 0..3 {
                pool.grow();
            }
            let (word, value) = pool.words[pool.random.usize(..pool.words.len())];
            let question = path.decide(word, &mut pool.terms);
            if let Err(open) = question {
                let answer = if value.is_zero() {
                    pool.terms.not(open)
                } else {
                    open
                };
                assert_eq!(path.assume(answer, &mut pool.terms), Ok(()), "seed {seed}");
            }
            assert_eq!(
                path.decide(word, &mut pool.terms),
                Ok(!value.is_zero()),
                "seed {seed}"
            );
            let condition = match value.is_zero() {
                true => pool.terms.is_zero(word),
                false => pool.terms.is_nonzero(word),
            };
            assert_eq!(
                path.assume(condition, &mut pool.terms),
                Ok(()),
                "seed {seed}"
            );

            for (term, value) in pool.words.clone() {
                let simplified = path.simplify(term, &mut pool.terms);
                let shown = || [term, simplified].map(|term| pool.terms.show(term, 5));
                assert_eq!(
                    pool.evaluate(simplified),
                    value,
                    "seed {seed}: {:?}",
                    shown()
                );
                let range = path.range(simplified, &pool.terms);
                assert!(range.contains(value), "seed {seed}: {:?}", shown());
            }
        }
    }
}
