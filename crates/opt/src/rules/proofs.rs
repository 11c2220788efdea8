//! Asks Z3 for words on which a rule applies and its two sides differ.

use std::collections::BTreeSet;

use ferrosol_smt::{Answer, Solver, literal};

use super::*;

/// The rules that Z3 does not finish at 256 bits, by the width at which it does.
const NARROW: [(usize, &str); 2] = [
    (
        8,
        "mul-power mul-shifted-one div-power div-shifted-one sdiv-positive mod-power mod-small mod-self smod-positive exp-of-two",
    ),
    (
        32,
        "and-field and-kept-field shl-shl shr-shr shl-restores shr-restores shr-shl-less shr-shl-more shl-masked shr-masked \
          shl-or-outside shr-or-outside shl-extended extend-extended",
    ),
];
/// It has no meaning on narrow words either, so only `tests.rs` checks it.
const UNPROVED: &str = "exp-of-256";

struct Question {
    width: usize,
    declarations: BTreeSet<String>,
    assumptions: BTreeSet<String>,
}

impl Question {
    fn number(&self, number: usize) -> String {
        literal(U256::from(number), self.width)
    }

    fn term(&mut self, term: &Term) -> String {
        match term {
            // Counts of bits and of bytes shrink with the word.
            Term::Number(word) => match word.saturating_to() {
                bits @ 247..=256 if self.width < 256 => self.number(bits + self.width - 256),
                bytes @ 30..=32 if self.width < 256 => self.number(bytes + self.width / 8 - 32),
                _ => literal(*word, self.width),
            },
            Term::Variable { index, .. } => self.declared(format!("v{index}")),
            Term::Apply {
                opcode, operands, ..
            } => self.application(*opcode, operands),
            Term::Ask(query, operand) => {
                let word = self.term(operand);
                let one = self.number(1);
                let promise = |answer: &str| match query {
                    Query::Bits => format!("(= {word} (bvand {word} {answer}))"),
                    Query::Min => format!("(bvule {answer} {word})"),
                    Query::Max => format!("(bvule {word} {answer})"),
                    _ => {
                        let width = self.number(self.width);
                        let unused = format!("(bvsub {} {answer})", self.number(self.width));
                        format!(
                            "(and (bvule {one} {answer}) (bvule {answer} {width}) (= {word} (bvashr (bvshl {word} {unused}) {unused})))"
                        )
                    }
                };
                match query {
                    Query::Log => format!(
                        "(bvsub {} ($clz (bvor {one} {word})))",
                        self.number(self.width - 1)
                    ),
                    Query::Mask => format!("(bvsub (bvshl {one} {word}) {one})"),
                    _ => {
                        let answer = format!("{query:?}{word}");
                        self.assumptions.insert(promise(&answer));
                        self.declared(answer)
                    }
                }
            }
        }
    }

    fn declared(&mut self, name: String) -> String {
        self.declarations
            .insert(format!("(declare-const {name} Word)"));
        name
    }

    fn application(&mut self, opcode: Opcode, operands: &[Term]) -> String {
        format!(
            "(${} {})",
            opcode.name(),
            operands
                .iter()
                .map(|operand| self.term(operand))
                .collect::<Vec<_>>()
                .join(" ")
        )
    }
}

fn counterexample(rule: &Rule, width: usize, solver: &mut Solver) -> Answer {
    let mut question = Question {
        width,
        declarations: BTreeSet::new(),
        assumptions: BTreeSet::new(),
    };
    let result = question.term(&rule.result);
    let differs = match rule.root {
        Root::Result(opcode) => format!(
            "(distinct {} {result})",
            question.application(opcode, &rule.operands)
        ),
        Root::Test => format!(
            "(distinct ($iszero {}) ($iszero {result}))",
            question.term(&rule.operands[0])
        ),
    };
    for condition in &rule.conditions {
        let holds = format!(
            "(distinct {} {})",
            question.term(condition),
            question.number(0)
        );
        question.assumptions.insert(holds);
    }
    let assertions = question
        .assumptions
        .iter()
        .map(|assertion| format!("(assert {assertion})"));
    let premises: String = question
        .declarations
        .iter()
        .cloned()
        .chain(assertions)
        .collect();
    assert_eq!(
        solver.check(width, &premises, &[], 300).unwrap(),
        Answer::Possible(Vec::new()),
        "{rule:?} never applies"
    );
    solver
        .check(width, &format!("{premises}(assert {differs})"), &[], 300)
        .unwrap()
}

fn solver() -> Solver {
    Solver::start("z3".as_ref()).expect("the tests need `z3` on the path")
}

#[test]
fn no_rule_has_a_counterexample() {
    let mut solver = solver();
    for (name, rule) in parse::rules(SOURCE).filter(|(name, _)| *name != UNPROVED) {
        let width = NARROW
            .iter()
            .find(|narrow| narrow.1.split(' ').any(|listed| listed == name))
            .map_or(256, |narrow| narrow.0);
        assert_eq!(
            counterexample(&rule, width, &mut solver),
            Answer::Impossible,
            "{name}"
        );
    }
}

#[test]
fn a_rule_without_its_condition_has_one() {
    let (_, rule) = parse::rules("shr-shr (shr #a (shr #b x)) => (shr (add #a #b) x)")
        .next()
        .unwrap();
    assert!(matches!(
        counterexample(&rule, 256, &mut solver()),
        Answer::Possible(_)
    ));
}
