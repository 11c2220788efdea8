//! Reads the rules file. It is part of the compiler, so a fault in it is a panic that any test meets.

use std::iter::Peekable;

use ferrosol_ir::{Opcode, U256};

use super::{Query, Root, Rule, Shape, Term};

/// Each rule with its name.
pub(super) fn rules(source: &str) -> impl Iterator<Item = (&str, Rule)> {
    source
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with(';'))
        .map(|line| {
            let words = line
                .split_ascii_whitespace()
                .flat_map(|word| word.split_inclusive(['(', ')']));
            let tokens = words.flat_map(|piece| match piece.strip_suffix(')') {
                Some(atom) => [atom, ")"],
                None => [piece, ""],
            });
            Parser {
                tokens: tokens.filter(|token| !token.is_empty()).peekable(),
                variables: Vec::new(),
            }
            .rule()
        })
}

struct Parser<'s, Tokens: Iterator<Item = &'s str>> {
    tokens: Peekable<Tokens>,
    variables: Vec<&'s str>,
}

impl<'s, Tokens: Iterator<Item = &'s str>> Parser<'s, Tokens> {
    fn rule(mut self) -> (&'s str, Rule) {
        let name = self.next();
        assert_eq!(self.next(), "(", "in rule {name}");
        let root = match self.next() {
            "test" => Root::Test,
            head => Root::Result(opcode(head)),
        };
        let operands = self.operands();
        assert_eq!(self.next(), "=>", "in rule {name}");
        let result = self.term();
        let conditions = if self.tokens.next_if_eq(&"if").is_some() {
            self.operands()
        } else {
            Vec::new()
        };
        (
            name,
            Rule {
                root,
                operands,
                conditions,
                result,
            },
        )
    }

    fn next(&mut self) -> &'s str {
        self.tokens.next().expect("a rule ends early")
    }

    /// The terms up to a closing parenthesis or the end of the line.
    fn operands(&mut self) -> Vec<Term> {
        let mut terms = Vec::new();
        while self.tokens.next_if_eq(&")").is_none() && self.tokens.peek().is_some() {
            terms.push(self.term());
        }
        terms
    }

    fn term(&mut self) -> Term {
        let token = self.next();
        if token == "(" {
            return self.application();
        }
        if token.starts_with(|first: char| first == '-' || first.is_ascii_digit()) {
            let magnitude: U256 = token
                .trim_start_matches('-')
                .parse()
                .expect("a number in a rule is malformed");
            return Term::Number(if token.starts_with('-') {
                magnitude.wrapping_neg()
            } else {
                magnitude
            });
        }
        let index = self
            .variables
            .iter()
            .position(|&known| known == token)
            .unwrap_or_else(|| {
                self.variables.push(token);
                self.variables.len() - 1
            });
        Term::Variable {
            index,
            constant: token.starts_with('#'),
        }
    }

    fn application(&mut self) -> Term {
        let head = self.next();
        let mut operands = self.operands();
        let query = match head {
            "bits" => Query::Bits,
            "min" => Query::Min,
            "max" => Query::Max,
            "width" => Query::Width,
            "log" => Query::Log,
            "mask" => Query::Mask,
            _ => {
                return Term::Apply {
                    opcode: opcode(head.trim_end_matches('!')),
                    single_use: head.ends_with('!'),
                    operands,
                };
            }
        };
        Term::Ask(query, Box::new(operands.remove(0)))
    }
}

fn opcode(name: &str) -> Opcode {
    Opcode::from_name(name).unwrap_or_else(|| panic!("a rule names the unknown opcode {name}"))
}

/// The rule with the operands of its commutative opcodes in every order that code can have.
pub(super) fn commuted_forms(rule: &Rule) -> Vec<Rule> {
    let opcode = if let Root::Result(opcode) = rule.root {
        Some(opcode)
    } else {
        None
    };
    orders(opcode, &rule.operands)
        .into_iter()
        .map(|operands| Rule {
            operands,
            ..rule.clone()
        })
        .collect()
}

fn orders(opcode: Option<Opcode>, operands: &[Term]) -> Vec<Vec<Term>> {
    let mut lists = vec![Vec::new()];
    for operand in operands {
        let forms = match operand {
            Term::Apply {
                opcode,
                single_use,
                operands,
            } => orders(Some(*opcode), operands)
                .into_iter()
                .map(|operands| Term::Apply {
                    opcode: *opcode,
                    single_use: *single_use,
                    operands,
                })
                .collect(),
            leaf => vec![leaf.clone()],
        };
        lists = lists
            .iter()
            .flat_map(|list| {
                forms
                    .iter()
                    .map(|form| [list, std::slice::from_ref(form)].concat())
            })
            .collect();
    }
    let commutes = opcode.is_some_and(|opcode| opcode.commuted() == Some(opcode));
    if commutes && operands[0].shape() != Shape::Constant && operands[0] != operands[1] {
        let swapped: Vec<_> = lists
            .iter()
            .map(|list| list.iter().rev().cloned().collect())
            .collect();
        lists.extend(swapped);
    }
    lists
}
