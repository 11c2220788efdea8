//! Rewrite rules as data, and the matcher that runs them. `words.rules` explains the notation.
//!
//! The tests check the very rules that run: by a solver, and on boundary and random words.

mod parse;
#[cfg(test)]
mod proofs;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use ferrosol_ir::{Function, Op, Opcode, U256, Value};
use ferrosol_target::word;
use smallvec::SmallVec;

use crate::analysis::Fact;

const MAX_VARIABLES: usize = 6;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Term {
    Number(U256),
    Variable {
        index: usize,
        constant: bool,
    },
    Apply {
        opcode: Opcode,
        single_use: bool,
        operands: Vec<Term>,
    },
    Ask(Query, Box<Term>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Query {
    Bits,
    Min,
    Max,
    Width,
    Log,
    Mask,
}

/// What a rule rewrites: the result of an opcode, or a value that is only tested for zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Root {
    Result(Opcode),
    Test,
}

#[derive(Clone, Debug)]
pub(crate) struct Rule {
    root: Root,
    operands: Vec<Term>,
    conditions: Vec<Term>,
    pub result: Term,
}

/// The outermost form of an operand, by which most rules are passed over at a glance.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Other,
    Constant,
    Result(Opcode),
}

/// The values that a rule's variables matched.
#[derive(Default)]
pub(crate) struct Bindings([Option<Value>; MAX_VARIABLES]);

/// The code that rules are matched against.
pub(crate) trait Subject {
    fn function(&self) -> &Function;
    fn fact(&self, value: Value) -> Fact;
    fn has_single_use(&self, value: Value) -> bool;
}

const SOURCE: &str = include_str!("words.rules");

type Form = ([Shape; 2], Rule);

/// The rules for each root, in every commuted form, beside the shapes that they ask for.
static RULES: LazyLock<Vec<Vec<Form>>> = LazyLock::new(|| {
    let mut table = vec![Vec::new(); Root::Test.index() + 1];
    for rule in parse::rules(SOURCE).flat_map(|(_, rule)| parse::commuted_forms(&rule)) {
        let shape = |index: usize| rule.operands.get(index).map_or(Shape::Other, Term::shape);
        table[rule.root.index()].push(([shape(0), shape(1)], rule));
    }
    table
});

impl Root {
    fn index(self) -> usize {
        match self {
            Root::Result(opcode) => opcode as usize,
            Root::Test => 256,
        }
    }
}

/// The first rule that applies.
pub(crate) fn find(
    subject: &impl Subject,
    root: Root,
    args: &[Value],
) -> Option<(&'static Rule, Bindings)> {
    let rules = &RULES[root.index()];
    if rules.is_empty() {
        return None;
    }
    let function = subject.function();
    let shapes = [0, 1].map(|index| {
        match args
            .get(index)
            .map(|&arg| (arg, function.definition(arg).map(|inst| inst.op)))
        {
            Some((_, Some(Op::Evm(opcode)))) => Shape::Result(opcode),
            Some((arg, None)) if function.is_constant(arg) => Shape::Constant,
            _ => Shape::Other,
        }
    });
    let fits = |wanted: &[Shape; 2]| {
        wanted
            .iter()
            .zip(shapes)
            .all(|(&wanted, shape)| wanted == Shape::Other || wanted == shape)
    };
    rules
        .iter()
        .filter(|(wanted, _)| fits(wanted))
        .find_map(|(_, rule)| Some((rule, rule.applies(subject, args)?)))
}

impl Rule {
    fn applies(&self, subject: &impl Subject, args: &[Value]) -> Option<Bindings> {
        let mut bindings = Bindings::default();
        let applies = bindings.match_all(subject, &self.operands, args)
            && self.conditions.iter().all(|term| {
                bindings
                    .evaluate(subject, term)
                    .is_some_and(|word| !word.is_zero())
            });
        applies.then_some(bindings)
    }
}

impl Term {
    fn shape(&self) -> Shape {
        match self {
            Term::Number(_) | Term::Variable { constant: true, .. } => Shape::Constant,
            Term::Apply { opcode, .. } => Shape::Result(*opcode),
            _ => Shape::Other,
        }
    }
}

impl Bindings {
    pub(crate) fn get(&self, index: usize) -> Value {
        self.0[index].expect("a rule's pattern binds every variable that the rule uses")
    }

    fn match_all(&mut self, subject: &impl Subject, terms: &[Term], values: &[Value]) -> bool {
        terms
            .iter()
            .zip(values)
            .all(|(term, &value)| self.match_one(subject, term, value))
    }

    fn match_one(&mut self, subject: &impl Subject, term: &Term, value: Value) -> bool {
        let function = subject.function();
        match term {
            Term::Number(word) => function.as_constant(value) == Some(word),
            Term::Variable { index, constant } => {
                (!constant || function.is_constant(value))
                    && *self.0[*index].get_or_insert(value) == value
            }
            Term::Apply {
                opcode,
                single_use,
                operands,
            } => function.definition(value).is_some_and(|inst| {
                inst.op == Op::Evm(*opcode)
                    && (!single_use || subject.has_single_use(value))
                    && self.match_all(subject, operands, &inst.args)
            }),
            Term::Ask(..) => false,
        }
    }

    /// The value of a term that depends on constants and facts alone.
    pub(crate) fn evaluate(&self, subject: &impl Subject, term: &Term) -> Option<U256> {
        match term {
            Term::Number(word) => Some(*word),
            Term::Variable { index, .. } => {
                subject.function().as_constant(self.get(*index)).copied()
            }
            Term::Apply {
                opcode, operands, ..
            } => {
                let words = operands
                    .iter()
                    .map(|operand| self.evaluate(subject, operand));
                word::eval(*opcode, &words.collect::<Option<SmallVec<[U256; 2]>>>()?)
            }
            Term::Ask(query, operand) => {
                let fact = match **operand {
                    Term::Variable {
                        index,
                        constant: false,
                    } => subject.fact(self.get(index)),
                    _ => Fact::constant(self.evaluate(subject, operand)?),
                };
                Some(match query {
                    Query::Bits => fact.bits,
                    Query::Min => fact.min,
                    Query::Max => fact.max,
                    Query::Width => U256::from(fact.signed_width),
                    Query::Log => U256::from(fact.max.bit_len().saturating_sub(1)),
                    Query::Mask => word::low_mask(fact.max.saturating_to()),
                })
            }
        }
    }
}
