//! Peephole rewrite rules as data, and the matcher that runs them. `words.rules` explains the
//! notation.
//!
//! There are two sets of rules, which [`RuleSet`] describes.
//!
//! The tests check the very rules that run: by a solver, and on boundary and random words.

mod parse;
#[cfg(test)]
mod proofs;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use ferrosol_ir::{Function, Op, Opcode, U256, Value, Values};
use ferrosol_target::word;
use smallvec::SmallVec;

use crate::analysis::LatticeValue;

/// The most distinct variables that one rule may have.
const MAX_VARIABLES: usize = 6;

/// A part of a rule's pattern, result or condition.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum RuleTerm {
    Number(U256),
    /// `x`, or `#c` if it matches only constants.
    Variable {
        /// Its place in [`RuleBindings`].
        index: usize,
        is_constant: bool,
    },
    /// `(op ...)`, or `(op! ...)` if it matches only a value with a single use.
    Apply {
        opcode: Opcode,
        needs_single_use: bool,
        operands: Vec<RuleTerm>,
    },
    /// A number that the facts about the operand give.
    Query(FactQuery, Box<RuleTerm>),
}

/// What a rule may ask about a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FactQuery {
    /// The bits that it may have set.
    Bits,
    /// A lower bound.
    Min,
    /// An upper bound.
    Max,
    /// The number of signed bits that it fits in.
    Width,
    /// The position of the highest bit that is set in a literal.
    Log,
    /// The word in which so many low bits are set.
    Mask,
}

/// What a rule rewrites: the result of an opcode, or a value that is only tested for zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum RuleRoot {
    Result(Opcode),
    Test,
}

/// One line of a file of rules, or a commuted form of it.
#[derive(Clone, Debug)]
pub(crate) struct RewriteRule {
    root: RuleRoot,
    /// The patterns for the operands of the root.
    operands: Vec<RuleTerm>,
    /// The terms that must all evaluate to something other than zero.
    conditions: Vec<RuleTerm>,
    /// What replaces the matched value.
    pub result: RuleTerm,
}

/// The outermost form of an operand, which rules out most rules without matching them.
#[derive(Clone, Copy, PartialEq)]
enum OperandShape {
    Other,
    Constant,
    Result(Opcode),
}

/// The values that a rule's variables matched.
#[derive(Default)]
pub(crate) struct RuleBindings([Option<Value>; MAX_VARIABLES]);

/// The code that rules are matched against.
pub(crate) trait MatchContext {
    fn function(&self) -> &Function;
    /// What is known of a value at the point of the match.
    fn fact(&self, value: Value) -> LatticeValue;
    /// Whether a rule may count on the value becoming dead when its one use is rewritten.
    fn has_single_use(&self, value: Value) -> bool;
}

/// The code that the results of rules are built in.
pub(crate) trait RewriteContext: MatchContext {
    fn constant(&mut self, word: U256) -> Value;
    /// The value to use in place of one that a variable has matched.
    fn operand(&mut self, value: Value) -> Value;
    /// The result of an opcode, to which further rules may apply.
    fn apply(&mut self, opcode: Opcode, args: Values) -> Value;
}

/// A file of rules.
#[derive(Clone, Copy)]
pub(crate) enum RuleSet {
    /// `words.rules`, which give code the canonical form that the analyses expect.
    Canonical,
    /// `late.rules`, which leave that form for a cheaper one once no analysis needs it.
    Late,
}

impl RuleSet {
    const ALL: [RuleSet; 2] = [RuleSet::Canonical, RuleSet::Late];

    /// Its rules as they are written, each with its name.
    fn parse(self) -> impl Iterator<Item = (&'static str, RewriteRule)> {
        parse::parse_rules(match self {
            RuleSet::Canonical => include_str!("words.rules"),
            RuleSet::Late => include_str!("late.rules"),
        })
    }
}

/// A rule, with the shapes that its first two operands must have.
#[derive(Clone)]
struct IndexedRule {
    shapes: [OperandShape; 2],
    rule: RewriteRule,
}

/// The index of each set of rules.
static RULES: LazyLock<[Vec<Vec<IndexedRule>>; 2]> =
    LazyLock::new(|| RuleSet::ALL.map(index_rules));

/// The rules for each root in every commuted form, in the order of the file.
fn index_rules(set: RuleSet) -> Vec<Vec<IndexedRule>> {
    let mut table = vec![Vec::new(); RuleRoot::Test.index() + 1];
    for (_, written) in set.parse() {
        for rule in parse::commuted_forms(&written) {
            let shape = |index: usize| {
                rule.operands
                    .get(index)
                    .map_or(OperandShape::Other, RuleTerm::shape)
            };
            let shapes = [shape(0), shape(1)];
            table[rule.root.index()].push(IndexedRule { shapes, rule });
        }
    }
    table
}

impl RuleRoot {
    /// Its place in an index of rules. An opcode is one byte, so `Test` comes after them all.
    fn index(self) -> usize {
        match self {
            RuleRoot::Result(opcode) => opcode as usize,
            RuleRoot::Test => 256,
        }
    }
}

/// Finds the first rule for `root` that applies to `args`, with the values that it binds.
pub(crate) fn find_match(
    code: &impl MatchContext,
    set: RuleSet,
    root: RuleRoot,
    args: &[Value],
) -> Option<(&'static RewriteRule, RuleBindings)> {
    let rules = &RULES[set as usize][root.index()];
    if rules.is_empty() {
        return None;
    }
    let function = code.function();
    let shape = |index: usize| {
        args.get(index)
            .map_or(OperandShape::Other, |&arg| OperandShape::of(function, arg))
    };
    let shapes = [shape(0), shape(1)];
    for candidate in rules {
        if candidate.shapes[0].admits(shapes[0])
            && candidate.shapes[1].admits(shapes[1])
            && let Some(bindings) = candidate.rule.try_match(code, args)
        {
            return Some((&candidate.rule, bindings));
        }
    }
    None
}

impl OperandShape {
    fn of(function: &Function, value: Value) -> OperandShape {
        match function.definition(value).map(|inst| inst.op) {
            Some(Op::Evm(opcode)) => OperandShape::Result(opcode),
            None if function.is_constant(value) => OperandShape::Constant,
            _ => OperandShape::Other,
        }
    }

    /// Whether a pattern of this shape could match a value of the shape `actual`.
    fn admits(self, actual: OperandShape) -> bool {
        self == OperandShape::Other || self == actual
    }
}

impl RewriteRule {
    /// Matches the pattern against `args`, and checks the conditions.
    fn try_match(&self, code: &impl MatchContext, args: &[Value]) -> Option<RuleBindings> {
        let mut bindings = RuleBindings::default();
        if !bindings.match_all(code, &self.operands, args) {
            return None;
        }
        for condition in &self.conditions {
            if bindings.evaluate(code, condition)?.is_zero() {
                return None;
            }
        }
        Some(bindings)
    }
}

impl RuleTerm {
    fn shape(&self) -> OperandShape {
        match self {
            RuleTerm::Number(_)
            | RuleTerm::Variable {
                is_constant: true, ..
            } => OperandShape::Constant,
            RuleTerm::Apply { opcode, .. } => OperandShape::Result(*opcode),
            _ => OperandShape::Other,
        }
    }
}

impl RuleBindings {
    /// The value that a variable has matched.
    fn get(&self, index: usize) -> Value {
        self.0[index].expect("a rule's pattern binds every variable that the rule uses")
    }

    fn match_all(
        &mut self,
        code: &impl MatchContext,
        terms: &[RuleTerm],
        values: &[Value],
    ) -> bool {
        terms
            .iter()
            .zip(values)
            .all(|(term, &value)| self.match_one(code, term, value))
    }

    /// Matches one pattern. A variable that is bound already matches only the same value.
    fn match_one(&mut self, code: &impl MatchContext, term: &RuleTerm, value: Value) -> bool {
        let function = code.function();
        match term {
            RuleTerm::Number(word) => function.as_constant(value) == Some(word),
            RuleTerm::Variable { index, is_constant } => {
                (!is_constant || function.is_constant(value))
                    && *self.0[*index].get_or_insert(value) == value
            }
            RuleTerm::Apply {
                opcode,
                needs_single_use,
                operands,
            } => function.definition(value).is_some_and(|inst| {
                inst.op == Op::Evm(*opcode)
                    && (!needs_single_use || code.has_single_use(value))
                    && self.match_all(code, operands, &inst.args)
            }),
            RuleTerm::Query(..) => false,
        }
    }

    /// Builds a term of a rule's result from the values that the pattern has matched.
    pub(crate) fn instantiate(&self, code: &mut impl RewriteContext, term: &RuleTerm) -> Value {
        if let Some(word) = self.evaluate(code, term) {
            return code.constant(word);
        }
        match term {
            RuleTerm::Variable { index, .. } => code.operand(self.get(*index)),
            RuleTerm::Apply {
                opcode, operands, ..
            } => {
                let mut args = Values::new();
                for operand in operands {
                    args.push(self.instantiate(code, operand));
                }
                code.apply(*opcode, args)
            }
            RuleTerm::Number(_) | RuleTerm::Query(..) => {
                unreachable!("numbers and queries are constants")
            }
        }
    }

    /// The value of a term if it depends on constants and facts alone.
    fn evaluate(&self, code: &impl MatchContext, term: &RuleTerm) -> Option<U256> {
        match term {
            RuleTerm::Number(word) => Some(*word),
            RuleTerm::Variable { index, .. } => {
                code.function().as_constant(self.get(*index)).copied()
            }
            RuleTerm::Apply {
                opcode, operands, ..
            } => {
                let words = operands.iter().map(|operand| self.evaluate(code, operand));
                word::eval(*opcode, &words.collect::<Option<SmallVec<[U256; 2]>>>()?)
            }
            RuleTerm::Query(query, operand) => {
                let fact = match **operand {
                    RuleTerm::Variable {
                        index,
                        is_constant: false,
                    } => code.fact(self.get(index)),
                    _ => LatticeValue::constant(self.evaluate(code, operand)?),
                };
                Some(match query {
                    FactQuery::Bits => fact.possible_bits,
                    FactQuery::Min => fact.min,
                    FactQuery::Max => fact.max,
                    FactQuery::Width => U256::from(fact.signed_width),
                    FactQuery::Log => U256::from(fact.max.bit_len().saturating_sub(1)),
                    FactQuery::Mask => word::low_mask(fact.max.saturating_to()),
                })
            }
        }
    }
}
