//! Proves each rule: asks Z3 for words on which the rule applies and its two sides differ.

use std::collections::BTreeSet;

use ferrosol_smt::{Satisfiability, Solver, literal};

use super::*;

/// The seconds that Z3 gets for one query.
const TIMEOUT: u32 = 300;
/// The rules that Z3 cannot decide at 256 bits, listed under the word width at which it can.
const NARROW_RULES: [(usize, &str); 2] = [
    (
        8,
        "mul-power mul-shifted-one div-power div-shifted-one sdiv-positive mod-power mod-small mod-self smod-positive exp-of-two",
    ),
    (
        32,
        "and-field and-kept-field shl-shl shr-shr shl-restores shr-restores shr-shl-less shr-shl-more shl-masked shr-masked \
          shl-or-outside shr-or-outside shl-extended extend-extended \
          test-low-bits test-both test-truth-and",
    ),
];
/// Z3 cannot decide this rule, and it has no meaning on narrow words. Only `tests.rs` checks it.
const UNPROVED: &str = "exp-of-256";

/// Translates the terms of one rule to SMT-LIB.
struct RuleEncoder {
    /// The number of bits in a word.
    width: usize,
    declarations: BTreeSet<String>,
    /// The rule's conditions, and what the answers to its queries promise.
    assumptions: BTreeSet<String>,
}

impl RuleEncoder {
    fn number(&self, number: usize) -> String {
        literal(U256::from(number), self.width)
    }

    fn term(&mut self, term: &RuleTerm) -> String {
        match term {
            // Counts of bits and of bytes shrink with the word.
            RuleTerm::Number(word) => match word.saturating_to() {
                bits @ 247..=256 if self.width < 256 => self.number(bits + self.width - 256),
                bytes @ 30..=32 if self.width < 256 => self.number(bytes + self.width / 8 - 32),
                _ => literal(*word, self.width),
            },
            RuleTerm::Variable { index, .. } => self.declare(format!("v{index}")),
            RuleTerm::Apply {
                opcode, operands, ..
            } => self.application(*opcode, operands),
            RuleTerm::Query(query, operand) => {
                let word = self.term(operand);
                let one = self.number(1);
                let promise = |answer: &str| match query {
                    FactQuery::Bits => format!("(= {word} (bvand {word} {answer}))"),
                    FactQuery::Min => format!("(bvule {answer} {word})"),
                    FactQuery::Max => format!("(bvule {word} {answer})"),
                    _ => {
                        let width = self.number(self.width);
                        let unused = format!("(bvsub {} {answer})", self.number(self.width));
                        format!(
                            "(and (bvule {one} {answer}) (bvule {answer} {width}) (= {word} (bvashr (bvshl {word} {unused}) {unused})))"
                        )
                    }
                };
                match query {
                    FactQuery::Log => format!(
                        "(bvsub {} ($clz (bvor {one} {word})))",
                        self.number(self.width - 1)
                    ),
                    FactQuery::Mask => format!("(bvsub (bvshl {one} {word}) {one})"),
                    _ => {
                        let answer = format!("{query:?}{word}");
                        self.assumptions.insert(promise(&answer));
                        self.declare(answer)
                    }
                }
            }
        }
    }

    fn declare(&mut self, name: String) -> String {
        self.declarations
            .insert(format!("(declare-const {name} Word)"));
        name
    }

    fn application(&mut self, opcode: Opcode, operands: &[RuleTerm]) -> String {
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

/// Asks for a counterexample to a rule, after checking that its conditions can hold at all.
fn counterexample(rule: &RewriteRule, width: usize, solver: &mut Solver) -> Satisfiability {
    let mut encoder = RuleEncoder {
        width,
        declarations: BTreeSet::new(),
        assumptions: BTreeSet::new(),
    };
    let result = encoder.term(&rule.result);
    let differs = match rule.root {
        RuleRoot::Result(opcode) => format!(
            "(distinct {} {result})",
            encoder.application(opcode, &rule.operands)
        ),
        RuleRoot::Test => format!(
            "(distinct ($iszero {}) ($iszero {result}))",
            encoder.term(&rule.operands[0])
        ),
    };
    for condition in &rule.conditions {
        let holds = format!(
            "(distinct {} {})",
            encoder.term(condition),
            encoder.number(0)
        );
        encoder.assumptions.insert(holds);
    }
    let assertions = encoder
        .assumptions
        .iter()
        .map(|assertion| format!("(assert {assertion})"));
    let premises: String = encoder
        .declarations
        .iter()
        .cloned()
        .chain(assertions)
        .collect();
    assert_eq!(
        solver.check(width, &premises, &[], TIMEOUT).unwrap(),
        Satisfiability::Sat(Vec::new()),
        "{rule:?} never applies"
    );
    solver
        .check(
            width,
            &format!("{premises}(assert {differs})"),
            &[],
            TIMEOUT,
        )
        .unwrap()
}

fn solver() -> Solver {
    Solver::start("z3".as_ref()).expect("the tests need `z3` on the path")
}

#[test]
fn no_rule_has_a_counterexample() {
    let mut solver = solver();
    let rules = RuleSet::ALL.into_iter().flat_map(RuleSet::parse);
    for (name, rule) in rules.filter(|(name, _)| *name != UNPROVED) {
        let width = NARROW_RULES
            .iter()
            .find(|(_, names)| names.split(' ').any(|listed| listed == name))
            .map_or(256, |&(width, _)| width);
        assert_eq!(
            counterexample(&rule, width, &mut solver),
            Satisfiability::Unsat,
            "{name}"
        );
    }
}

#[test]
fn a_rule_without_its_condition_has_one() {
    let (_, rule) = parse::parse_rules("shr-shr (shr #a (shr #b x)) => (shr (add #a #b) x)")
        .next()
        .unwrap();
    assert!(matches!(
        counterexample(&rule, 256, &mut solver()),
        Satisfiability::Sat(_)
    ));
}
