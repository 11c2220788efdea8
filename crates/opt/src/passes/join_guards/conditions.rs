//! Builds one test that fails exactly if any of several does.
//!
//! Each test is taken apart into terms, and the terms are sorted into classes. A class has one
//! operation in common, which then runs only once:
//!
//! | A term fails if           | Its class fails if            |
//! |---------------------------|-------------------------------|
//! | `x` is not zero           | `x \| y` is not zero          |
//! | `x >> k` is not zero      | `(x \| y) >> k` is not zero   |
//! | the Boolean `x` is zero   | `x & y` is zero               |
//!
//! A term is combined with its class as late as its operand is on the stack in any case. So the
//! partial result seldom lies in the way of other code, and no operand has to wait for it.

use ferrosol_ir::{Function, Op, Opcode, Origin, U256, Value};
use smallvec::SmallVec;

use super::superblock::{Check, Edits, Lifetimes, Test, is_pushed_anew};
use crate::analysis::LatticeValue;
use crate::passes::edit::create_inst;

/// One of the checks that are joined.
pub(super) struct Member {
    /// Its position in the superblock.
    pub position: usize,
    test: Test,
    origin: Origin,
    /// Whether the condition is computed in any case, so that taking it apart would gain nothing.
    pub keeps_condition: bool,
}

impl Member {
    pub(super) fn new(position: usize, check: &Check) -> Member {
        Member {
            position,
            test: check.test,
            origin: check.origin,
            keeps_condition: false,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    /// Fails if the operand is not zero.
    Nonzero,
    /// Fails if the operand has more than this many bits.
    WiderThan(usize),
    /// Fails if the operand, which is zero or one, is zero.
    False,
}

#[derive(Clone, PartialEq)]
enum Operand {
    Existing(Value),
    /// The result of an instruction that has yet to be made.
    Computed(Opcode, SmallVec<[Value; 2]>),
}

struct Term {
    class: Class,
    operand: Operand,
    /// The step before which it is combined with its class.
    position: usize,
}

/// Adds to `edits` the code of a test that holds all of `members`, which are in order. The test is
/// ready at the position of the last. Returns `None` for a single test that cannot be improved.
pub(super) fn combine(
    function: &mut Function,
    members: &[Member],
    lifetimes: &Lifetimes,
    has_shifts: bool,
    edits: &mut Edits,
) -> Option<Test> {
    let last = members.last()?;
    let mut splitter = Splitter {
        function,
        lifetimes,
        has_shifts,
        end: last.position,
        terms: Vec::new(),
        has_shared_operation: false,
    };
    for member in members {
        splitter.split_member(member);
    }
    if members.len() == 1 && !splitter.has_shared_operation {
        return None;
    }
    let terms = splitter.terms;

    let mut builder = Builder {
        function,
        edits,
        origin: last.origin,
    };
    let classes = builder.accumulate(terms);
    Some(builder.finish(&classes, last.position))
}

/// Takes tests apart.
struct Splitter<'a> {
    function: &'a Function,
    lifetimes: &'a Lifetimes<'a>,
    has_shifts: bool,
    /// The position of the last check.
    end: usize,
    terms: Vec<Term>,
    /// Whether two terms share a shift or a negation.
    has_shared_operation: bool,
}

impl<'a> Splitter<'a> {
    fn split_member(&mut self, member: &Member) {
        let Test {
            condition,
            fails_if_zero,
        } = member.test;
        if member.keeps_condition {
            self.add_whole(condition, fails_if_zero, self.end);
            return;
        }

        // An explicit stack, because a condition may be a long chain.
        let mut pending = vec![(condition, fails_if_zero)];
        while let Some((value, fails_if_zero)) = pending.pop() {
            let position = member.position;
            match (self.sole_definition(value), fails_if_zero) {
                (Some((Opcode::IsZero, &[a])), _) => pending.push((a, !fails_if_zero)),
                (Some((Opcode::Or, &[a, b])), false) => pending.extend([(b, false), (a, false)]),
                (Some((Opcode::Eq, &[a, b])), true) => {
                    self.add_computed(Opcode::Xor, &[a, b], position);
                }
                (Some((Opcode::Xor | Opcode::Sub, &[a, b])), true) => {
                    self.add_computed(Opcode::Eq, &[a, b], position);
                }
                (Some((opcode, &[constant, operand])), false)
                    if let Some(bits) = self.tested_width(opcode, constant) =>
                {
                    self.split_width(operand, bits, position);
                }
                _ => self.add_whole(value, fails_if_zero, position),
            }
        }
    }

    /// Adds terms that fail if `value` has more than so many bits.
    fn split_width(&mut self, value: Value, bits: usize, position: usize) {
        let class = Class::WiderThan(bits);
        self.has_shared_operation |= self.terms.iter().any(|term| term.class == class);
        let mut pending = vec![value];
        while let Some(value) = pending.pop() {
            match self.sole_definition(value) {
                Some((Opcode::Or, &[a, b])) => pending.extend([b, a]),
                _ => self.add(class, Operand::Existing(value), position),
            }
        }
    }

    /// The opcode and the operands of a value that would be dead without its one use.
    fn sole_definition(&self, value: Value) -> Option<(Opcode, &'a [Value])> {
        let inst = self.lifetimes.pure_step(self.function, value)?;
        match inst.op {
            Op::Evm(opcode) if self.lifetimes.has_single_use(value) => Some((opcode, &inst.args)),
            _ => None,
        }
    }

    /// The `k` for which `opcode(first, x)` is zero exactly if `x` has at most `k` bits.
    fn tested_width(&self, opcode: Opcode, first: Value) -> Option<usize> {
        let word = self.function.as_constant(first)?;
        match opcode {
            Opcode::Shr => usize::try_from(word).ok(),
            Opcode::Lt if self.has_shifts && word.count_ones() == word.bit_len() => {
                Some(word.bit_len())
            }
            _ => None,
        }
    }

    fn add_whole(&mut self, value: Value, fails_if_zero: bool, position: usize) {
        if !fails_if_zero {
            self.add(Class::Nonzero, Operand::Existing(value), position);
        } else if LatticeValue::of_definition(self.function, value).is_bool() {
            self.has_shared_operation |= self.terms.iter().any(|term| term.class == Class::False);
            self.add(Class::False, Operand::Existing(value), position);
        } else {
            self.add_computed(Opcode::IsZero, &[value], position);
        }
    }

    fn add_computed(&mut self, opcode: Opcode, args: &[Value], position: usize) {
        let operand = Operand::Computed(opcode, SmallVec::from_slice(args));
        self.add(Class::Nonzero, operand, position);
    }

    /// Adds a term of the check at `position`.
    fn add(&mut self, class: Class, operand: Operand, position: usize) {
        let mut recent = self.terms.iter().rev().take(MAX_COMPARED_TERMS);
        if recent.any(|term| term.class == class && term.operand == operand) {
            return;
        }
        let last_use = match &operand {
            Operand::Existing(value) => self.last_use(*value),
            Operand::Computed(_, args) => {
                let last_uses = args.iter().map(|&arg| self.last_use(arg));
                last_uses.min().unwrap_or(0)
            }
        };
        self.terms.push(Term {
            class,
            operand,
            position: last_use.saturating_add(1).clamp(position, self.end),
        });
    }

    /// The last step at which a value is at hand. One that needs nothing from the stack can wait.
    fn last_use(&self, value: Value) -> usize {
        let is_free = |&arg: &Value| is_pushed_anew(self.function, arg);
        match self.sole_definition(value) {
            Some((_, args)) if args.iter().all(is_free) => usize::MAX,
            _ => self.lifetimes.end(self.function, value),
        }
    }
}

/// How far back a new term is compared with the others. A term that is repeated does no harm.
const MAX_COMPARED_TERMS: usize = 16;

/// Makes the instructions of the joined test.
struct Builder<'a> {
    function: &'a mut Function,
    edits: &'a mut Edits,
    origin: Origin,
}

impl Builder<'_> {
    /// Combines the operands within each class.
    fn accumulate(&mut self, mut terms: Vec<Term>) -> Vec<(Class, Value)> {
        terms.sort_by_key(|term| term.position);
        let mut classes: Vec<(Class, Value)> = Vec::new();
        for term in terms {
            let value = match term.operand {
                Operand::Existing(value) => value,
                Operand::Computed(opcode, args) => self.emit(opcode, &args, term.position),
            };
            let Some((_, total)) = classes.iter_mut().find(|(class, _)| *class == term.class)
            else {
                classes.push((term.class, value));
                continue;
            };
            let opcode = if term.class == Class::False {
                Opcode::And
            } else {
                Opcode::Or
            };
            *total = self.emit(opcode, &[value, *total], term.position);
        }
        classes
    }

    /// Combines the classes, of which there is at least one.
    fn finish(&mut self, classes: &[(Class, Value)], position: usize) -> Test {
        if let [(Class::False, condition)] = *classes {
            return Test {
                condition,
                fails_if_zero: true,
            };
        }
        let mut any = None;
        for &(class, total) in classes {
            let fails = match class {
                Class::Nonzero => total,
                Class::WiderThan(bits) => {
                    let bits = self.function.constant(U256::from(bits));
                    self.emit(Opcode::Shr, &[bits, total], position)
                }
                Class::False => self.emit(Opcode::IsZero, &[total], position),
            };
            any = Some(match any {
                Some(earlier) => self.emit(Opcode::Or, &[fails, earlier], position),
                None => fails,
            });
        }
        Test {
            condition: any.expect("each test has a term"),
            fails_if_zero: false,
        }
    }

    fn emit(&mut self, opcode: Opcode, args: &[Value], position: usize) -> Value {
        let inst = create_inst(self.function, opcode, args, self.origin);
        self.edits.insert(position, inst);
        self.function.insts[inst].result()
    }
}
