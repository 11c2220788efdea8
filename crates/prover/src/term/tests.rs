//! The normal forms against concrete evaluation, and each rule where it fires and where it must
//! not.

use fastrand::Rng;
use ferrosol_target::word::{eval, low_mask};
use ferrosol_target::{Opcode, U256};

use super::{Bytes, Symbol, Term, Terms, WORD, is_arithmetic, join_words};
use crate::counterexample::{Assignment, Model};

/// Reads an expression in Yul's syntax. A letter is an unknown word, `max` is all ones, `maskN` has
/// the N low bits set, and `hash` takes the Keccak-256 of its operands.
pub(crate) fn parse(text: &str, terms: &mut Terms) -> Term {
    let text = text.trim();
    let Some((name, rest)) = text.split_once('(') else {
        return match (text, text.strip_prefix("mask")) {
            (_, Some(bits)) => terms.constant(low_mask(bits.parse().unwrap())),
            ("max", _) => terms.constant(U256::MAX),
            _ => match text.parse() {
                Ok(word) => terms.constant(word),
                Err(_) => terms.input(Symbol::Immutable(text.as_bytes()[0].into())),
            },
        };
    };
    let mut depth = 0;
    let operands = rest[..rest.len() - 1].split(|character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        character == ',' && depth == 0
    });
    let operands: Vec<Term> = operands.map(|operand| parse(operand, terms)).collect();
    match name {
        "hash" => terms.hash(Bytes::from_words(operands.clone(), WORD * operands.len())),
        _ => terms.apply(Opcode::from_name(name).unwrap(), &operands),
    }
}

#[track_caller]
fn check(pairs: &[(&str, &str)], are_same: bool) {
    for &(first, second) in pairs {
        let mut terms = Terms::new();
        let [a, b] = [first, second].map(|text| parse(text, &mut terms));
        let [shown_a, shown_b] = [a, b].map(|term| terms.show(term, 6));
        assert_eq!(
            a == b,
            are_same,
            "{first} is {shown_a}\n{second} is {shown_b}"
        );
    }
}

#[track_caller]
fn same(pairs: &[(&str, &str)]) {
    check(pairs, true);
}

#[track_caller]
fn different(pairs: &[(&str, &str)]) {
    check(pairs, false);
}

#[test]
fn masks_and_shifts() {
    same(&[
        ("shr(96, shl(96, x))", "and(x, mask160)"),
        ("div(x, 256)", "shr(8, x)"),
        ("mul(x, 32)", "shl(5, x)"),
        ("mod(x, 32)", "and(x, 31)"),
        ("byte(31, x)", "and(x, 255)"),
        ("byte(32, x)", "0"),
        ("shl(256, x)", "0"),
        ("or(and(x, mask128), shl(128, shr(128, x)))", "x"),
        (
            "shr(128, or(and(x, mask128), shl(128, y)))",
            "and(y, mask128)",
        ),
        ("xor(and(x, 255), shl(8, y))", "or(shl(8, y), and(x, 255))"),
        ("and(or(x, 1), 1)", "1"),
        ("shr(8, shl(8, add(x, y)))", "and(add(x, y), mask248)"),
    ]);
    different(&[
        ("shr(8, shl(8, x))", "x"),
        ("div(x, 255)", "shr(8, x)"),
        ("xor(and(x, 511), shl(8, y))", "or(shl(8, y), and(x, 511))"),
        ("sar(8, x)", "shr(8, x)"),
    ]);
}

#[test]
fn signed_operations() {
    same(&[
        ("signextend(0, and(x, 255))", "signextend(0, x)"),
        ("and(signextend(1, x), mask16)", "and(x, mask16)"),
        ("signextend(2, signextend(1, x))", "signextend(1, x)"),
        ("signextend(0, and(x, 127))", "and(x, 127)"),
        ("slt(and(x, mask255), 5)", "lt(and(x, mask255), 5)"),
        ("sgt(x, y)", "slt(y, x)"),
        ("sar(y, shr(1, x))", "shr(y, shr(1, x))"),
    ]);
    different(&[
        ("and(signextend(1, x), mask17)", "and(x, mask17)"),
        ("signextend(1, signextend(2, x))", "signextend(2, x)"),
        ("slt(x, 5)", "lt(x, 5)"),
        ("sdiv(x, 2)", "shr(1, x)"),
    ]);
}

#[test]
fn sums_and_powers() {
    same(&[
        ("sub(add(x, y), x)", "y"),
        ("add(x, x)", "shl(1, x)"),
        ("shl(5, add(x, 1))", "add(mul(x, 32), 32)"),
        ("add(not(x), 1)", "sub(0, x)"),
        ("xor(x, max)", "not(x)"),
        ("mul(x, y)", "mul(y, x)"),
        ("exp(x, 2)", "mul(x, x)"),
        ("mul(y, exp(2, x))", "shl(x, y)"),
        ("div(y, exp(256, and(x, 31)))", "shr(shl(3, and(x, 31)), y)"),
    ]);
    different(&[
        ("exp(256, x)", "shl(shl(3, x), 1)"),
        ("div(mul(x, 3), 3)", "x"),
        ("div(x, y)", "div(y, x)"),
    ]);
}

#[test]
fn comparisons() {
    same(&[
        ("gt(x, 5)", "iszero(lt(x, 6))"),
        ("lt(x, 1)", "iszero(x)"),
        ("iszero(sub(x, y))", "eq(y, x)"),
        ("iszero(xor(x, y))", "eq(x, y)"),
        ("iszero(or(x, y))", "and(iszero(y), iszero(x))"),
        ("eq(x, and(x, mask160))", "iszero(gt(x, mask160))"),
        ("iszero(shr(64, x))", "lt(x, shl(64, 1))"),
        (
            "eq(shl(96, x), shl(96, y))",
            "eq(and(x, mask160), and(y, mask160))",
        ),
        ("xor(lt(x, y), 1)", "iszero(lt(x, y))"),
        ("eq(and(x, 255), 256)", "0"),
    ]);
    different(&[
        ("gt(x, y)", "iszero(lt(x, y))"),
        ("lt(add(x, 1), add(y, 1))", "lt(x, y)"),
        ("eq(shl(1, x), shl(1, y))", "eq(x, y)"),
        ("iszero(and(x, y))", "or(iszero(x), iszero(y))"),
    ]);
}

#[test]
fn overflow_checks() {
    let by_division = "or(iszero(x), eq(y, div(mul(x, y), x)))";
    same(&[
        ("lt(add(x, y), x)", "gt(y, add(x, y))"),
        ("lt(add(x, y), x)", "gt(x, not(y))"),
        ("gt(sub(x, y), x)", "lt(x, y)"),
        ("lt(add(x, 1), x)", "eq(x, max)"),
        (by_division, "or(iszero(y), eq(x, div(mul(x, y), y)))"),
        (
            by_division,
            "iszero(and(iszero(iszero(x)), gt(y, div(max, x))))",
        ),
        (by_division, "iszero(mul(x, lt(div(mul(x, y), x), y)))"),
        (by_division, "iszero(mul(y, gt(x, div(max, y))))"),
        ("eq(x, div(mul(x, 10), 10))", "iszero(gt(x, div(max, 10)))"),
        ("lt(div(mul(x, 10), 10), x)", "gt(x, div(max, 10))"),
    ]);
    different(&[
        ("gt(add(x, y), x)", "iszero(lt(add(x, y), x))"),
        (by_division, "eq(y, div(mul(x, y), x))"),
        (by_division, "iszero(lt(div(mul(x, y), x), y))"),
        ("iszero(mul(x, y))", "or(iszero(x), iszero(y))"),
        (by_division, "or(iszero(y), eq(y, div(mul(x, y), x)))"),
        (by_division, "or(iszero(x), eq(y, div(mul(x, z), x)))"),
    ]);
}

#[test]
fn hashes() {
    same(&[
        ("eq(hash(x, 1), hash(y, 1))", "eq(x, y)"),
        ("eq(hash(x, 1), hash(y, 2))", "0"),
        ("eq(hash(x), hash(x, 0))", "0"),
        ("eq(add(hash(x), 1), hash(y))", "0"),
        ("eq(hash(x), 7)", "0"),
        ("eq(hash(x, 1), hash(5, 1))", "eq(x, 5)"),
    ]);
    different(&[
        ("eq(hash(x), y)", "0"),
        ("eq(hash(x), mask255)", "0"),
        ("eq(add(hash(x), z), hash(y))", "0"),
        ("eq(add(hash(x), mask200), hash(y))", "0"),
    ]);
}

/// Random terms over a few inputs, each with its value as plain evaluation gives it.
pub(crate) struct Pool {
    pub random: Rng,
    pub terms: Terms,
    pub words: Vec<(Term, U256)>,
    assignment: Assignment,
}

impl Pool {
    pub(crate) fn new(seed: u64) -> Pool {
        let mut pool = Pool {
            random: Rng::with_seed(seed),
            terms: Terms::new(),
            words: Vec::new(),
            assignment: Assignment::default(),
        };
        for index in 0..3 {
            let (input, value) = (pool.terms.input(Symbol::Immutable(index)), pool.word());
            pool.assignment.insert(input, value);
            pool.words.push((input, value));
        }
        pool
    }

    /// Mostly a word at which some rule changes.
    fn word(&mut self) -> U256 {
        let bits = [0, 1, 5, 8, 16, 64, 128, 160, 248, 255, 256][self.random.usize(..11)];
        match self.random.u8(..8) {
            0 => U256::from(self.random.u8(..4)),
            1 => U256::from(bits),
            2 => U256::ONE << bits,
            3 => low_mask(bits),
            4 => !low_mask(bits),
            5 => U256::from(self.random.u8(..34)),
            _ => U256::from_limbs([(); 4].map(|()| self.random.u64(..))) & low_mask(bits),
        }
    }

    fn operand(&mut self) -> (Term, U256) {
        let start = match self.random.u8(..3) {
            0 => {
                let word = self.word();
                return (self.terms.constant(word), word);
            }
            1 => self.words.len() - 3,
            _ => 0,
        };
        self.words[self.random.usize(start..self.words.len())]
    }

    fn apply(&mut self, opcode: Opcode, operands: &[(Term, U256)]) -> (Term, U256) {
        let (terms, values): (Vec<Term>, Vec<U256>) = operands.iter().copied().unzip();
        let result = (
            self.terms.apply(opcode, &terms),
            eval(opcode, &values).unwrap(),
        );
        let shown = |pool: &Pool, term| pool.terms.show(term, 5);
        assert_eq!(
            self.evaluate(result.0),
            result.1,
            "{opcode:?} of {:?} became {}",
            terms
                .iter()
                .map(|&term| shown(self, term))
                .collect::<Vec<_>>(),
            shown(self, result.0)
        );
        assert!((result.1 & !self.terms.possible_bits(result.0)).is_zero());
        self.words.push(result);
        result
    }

    /// Adds a term, and checks its normal form.
    pub(crate) fn grow(&mut self) {
        let operands = [(); 3].map(|()| self.operand());
        // A random term is rarely an overflow check.
        if self.random.u8(..16) == 0 {
            let [x, y, _] = operands;
            let product = self.apply(Opcode::Mul, &[x, y]);
            let quotient = self.apply(Opcode::Div, &[product, x]);
            let fits = self.apply(Opcode::Eq, &[quotient, y]);
            let is_zero = self.apply(Opcode::IsZero, &[x]);
            self.apply(Opcode::Or, &[is_zero, fits]);
            return;
        }
        let pure = Opcode::ALL.iter().filter(|opcode| is_arithmetic(**opcode));
        let common = [
            Opcode::Add,
            Opcode::Sub,
            Opcode::And,
            Opcode::Or,
            Opcode::Shl,
            Opcode::Shr,
            Opcode::Lt,
            Opcode::Eq,
        ];
        let opcodes: Vec<Opcode> = pure.copied().chain(common.repeat(3)).collect();
        let opcode = opcodes[self.random.usize(..opcodes.len())];
        self.apply(opcode, &operands[..opcode.inputs()]);
    }

    pub(crate) fn evaluate(&self, term: Term) -> U256 {
        Model::new(&self.terms, &self.assignment, &[]).value(term)
    }
}

#[test]
fn random_terms_keep_their_values() {
    for seed in 0..10_000 {
        let mut pool = Pool::new(seed);
        for _ in 0..20 {
            pool.grow();
        }
    }
}

#[test]
fn random_copies_in_memory_agree_with_plain_bytes() {
    for seed in 0..500 {
        let mut pool = Pool::new(seed);
        let mut memory = Bytes::default();
        let mut expected = vec![0; 400];
        for _ in 0..12 {
            let [from, to, len] = [(); 3].map(|()| pool.random.usize(..100));
            let (word, value) = pool.operand();
            memory.write(from, &Bytes::from_word(word), &mut pool.terms);
            expected[from..from + WORD].copy_from_slice(&value.to_be_bytes::<WORD>());
            let copied = memory.read(from / 2, len, &mut pool.terms);
            memory.write(to, &copied, &mut pool.terms);
            expected.copy_within(from / 2..from / 2 + len, to);
        }
        let words = memory.words().iter().map(|&word| pool.evaluate(word));
        assert_eq!(join_words(words, expected.len()), expected, "seed {seed}");
    }
}
