//! Parses the rules file, and derives the commuted forms of each rule.
//!
//! The file is part of the compiler, so an error in it is a panic, which any test would meet.

use std::iter::Peekable;

use ferrosol_ir::{Opcode, U256};

use super::{FactQuery, OperandShape, RewriteRule, RuleRoot, RuleTerm};

/// Parses each rule, and returns it with its name.
pub(super) fn parse_rules(source: &str) -> impl Iterator<Item = (&str, RewriteRule)> {
    let lines = source
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with(';'));
    lines.map(|line| {
        let parser = RuleParser {
            tokens: tokenize(line).peekable(),
            variables: Vec::new(),
        };
        parser.parse_rule()
    })
}

/// Splits a line at white space, and makes each parenthesis a token of its own.
fn tokenize(line: &str) -> impl Iterator<Item = &str> {
    line.split_ascii_whitespace()
        .flat_map(|word| word.split_inclusive(['(', ')']))
        .flat_map(|piece| match piece.strip_suffix(')') {
            Some(atom) => [atom, ")"],
            None => [piece, ""],
        })
        .filter(|token| !token.is_empty())
}

/// Parses one rule.
struct RuleParser<'s, Tokens: Iterator<Item = &'s str>> {
    tokens: Peekable<Tokens>,
    /// The names of the variables so far. A name's position is the variable's index.
    variables: Vec<&'s str>,
}

impl<'s, Tokens: Iterator<Item = &'s str>> RuleParser<'s, Tokens> {
    fn parse_rule(mut self) -> (&'s str, RewriteRule) {
        let name = self.next_token();
        assert_eq!(self.next_token(), "(", "in rule {name}");
        let root = match self.next_token() {
            "test" => RuleRoot::Test,
            head => RuleRoot::Result(parse_opcode(head)),
        };
        let operands = self.parse_terms();
        assert_eq!(self.next_token(), "=>", "in rule {name}");
        let result = self.parse_term();
        let conditions = if self.tokens.next_if_eq(&"if").is_some() {
            self.parse_terms()
        } else {
            Vec::new()
        };
        (
            name,
            RewriteRule {
                root,
                operands,
                conditions,
                result,
            },
        )
    }

    fn next_token(&mut self) -> &'s str {
        self.tokens.next().expect("a rule ends early")
    }

    /// The terms up to a closing parenthesis or the end of the line.
    fn parse_terms(&mut self) -> Vec<RuleTerm> {
        let mut terms = Vec::new();
        while self.tokens.next_if_eq(&")").is_none() && self.tokens.peek().is_some() {
            terms.push(self.parse_term());
        }
        terms
    }

    fn parse_term(&mut self) -> RuleTerm {
        let token = self.next_token();
        if token == "(" {
            return self.parse_application();
        }
        if token.starts_with(|first: char| first == '-' || first.is_ascii_digit()) {
            let magnitude: U256 = token
                .trim_start_matches('-')
                .parse()
                .expect("a number in a rule is malformed");
            return RuleTerm::Number(if token.starts_with('-') {
                magnitude.wrapping_neg()
            } else {
                magnitude
            });
        }
        RuleTerm::Variable {
            index: self.variable_index(token),
            is_constant: token.starts_with('#'),
        }
    }

    fn variable_index(&mut self, name: &'s str) -> usize {
        if let Some(index) = self.variables.iter().position(|&known| known == name) {
            return index;
        }
        self.variables.push(name);
        self.variables.len() - 1
    }

    /// Parses what follows an opening parenthesis: an opcode or a query, and its operands.
    fn parse_application(&mut self) -> RuleTerm {
        let head = self.next_token();
        let mut operands = self.parse_terms();
        let query = match head {
            "bits" => FactQuery::Bits,
            "min" => FactQuery::Min,
            "max" => FactQuery::Max,
            "width" => FactQuery::Width,
            "log" => FactQuery::Log,
            "mask" => FactQuery::Mask,
            _ => {
                return RuleTerm::Apply {
                    opcode: parse_opcode(head.trim_end_matches('!')),
                    needs_single_use: head.ends_with('!'),
                    operands,
                };
            }
        };
        RuleTerm::Query(query, Box::new(operands.remove(0)))
    }
}

fn parse_opcode(name: &str) -> Opcode {
    Opcode::from_name(name).unwrap_or_else(|| panic!("a rule names the unknown opcode {name}"))
}

/// The rule with the operands of its commutative opcodes in every order that code can have.
pub(super) fn commuted_forms(rule: &RewriteRule) -> Vec<RewriteRule> {
    let opcode = match rule.root {
        RuleRoot::Result(opcode) => Some(opcode),
        RuleRoot::Test => None,
    };
    let orders = operand_orders(opcode, &rule.operands);
    orders
        .into_iter()
        .map(|operands| RewriteRule {
            operands,
            ..rule.clone()
        })
        .collect()
}

/// Every operand list that results from commuting within `operands`, or from commuting `opcode`.
fn operand_orders(opcode: Option<Opcode>, operands: &[RuleTerm]) -> Vec<Vec<RuleTerm>> {
    let mut lists = vec![Vec::new()];
    for operand in operands {
        let forms = term_forms(operand);
        let mut longer_lists = Vec::new();
        for list in &lists {
            for form in &forms {
                longer_lists.push([list, std::slice::from_ref(form)].concat());
            }
        }
        lists = longer_lists;
    }

    // Canonical code has its constant first, so such a pattern needs no swapped form.
    let commutes = opcode.is_some_and(|opcode| opcode.commuted() == Some(opcode));
    if commutes && operands[0].shape() != OperandShape::Constant && operands[0] != operands[1] {
        let swapped: Vec<Vec<RuleTerm>> = lists
            .iter()
            .map(|list| list.iter().rev().cloned().collect())
            .collect();
        lists.extend(swapped);
    }
    lists
}

/// Every commuted form of one term.
fn term_forms(term: &RuleTerm) -> Vec<RuleTerm> {
    let &RuleTerm::Apply {
        opcode,
        needs_single_use,
        ref operands,
    } = term
    else {
        return vec![term.clone()];
    };
    let orders = operand_orders(Some(opcode), operands);
    orders
        .into_iter()
        .map(|operands| RuleTerm::Apply {
            opcode,
            needs_single_use,
            operands,
        })
        .collect()
}
