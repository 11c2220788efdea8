//! Holds [`Fact::of_result`] to the opcodes. The facts of the operands are drawn at random. Z3 then
//! tries all words that they admit, except for products and quotients, where boundary words stand in.

use fastrand::Rng;
use ferrosol_smt::{Answer, Solver, literal};

use super::*;

fn word(rng: &mut Rng) -> U256 {
    let bits = rng
        .choice([0, 1, 3, 5, 7, 8, 9, 64, 127, 128, 160, 248, 255, 256])
        .unwrap();
    let noise = U256::from_limbs(std::array::from_fn(|_| rng.u64(..)));
    [
        low_mask(bits),
        U256::ONE << bits,
        !low_mask(bits),
        noise & low_mask(bits),
        noise << bits,
    ][rng.usize(..5)]
}

/// A fact made as the optimizer makes them, and some words that it admits.
fn fact(rng: &mut Rng) -> (Fact, Vec<U256>) {
    let mut words: Vec<U256> = (0..rng.usize(1..4)).map(|_| word(rng)).collect();
    let tight = words
        .iter()
        .map(|&word| Fact::constant(word))
        .reduce(|a, b| a.union(&b))
        .unwrap();
    let parts = [
        tight,
        Fact::range(tight.min, tight.max),
        Fact::with_bits(tight.bits),
        Fact::signed(tight.signed_width.into()),
        Fact::at_least(tight.min),
    ];
    let fact = parts[rng.usize(..5)].intersection(&parts[rng.usize(..5)]);
    assert!(
        words.iter().all(|&word| fact.admits(word)),
        "{fact:?} leaves out one of {words:?}"
    );
    let most = low_mask(usize::from(fact.signed_width) - 1);
    words.extend(
        [
            fact.min,
            fact.max,
            fact.bits,
            most,
            !most,
            U256::ONE,
            U256::MAX,
        ]
        .into_iter()
        .filter(|&word| fact.admits(word)),
    );
    (fact, words)
}

fn arithmetic() -> impl Iterator<Item = Opcode> {
    Opcode::ALL
        .iter()
        .copied()
        .filter(|&opcode| word::eval(opcode, &[U256::ONE; 2][..opcode.inputs().min(2)]).is_some())
}

#[test]
fn results_on_boundary_words_are_admitted() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..3000 {
        let (fact_a, words_a) = fact(&mut rng);
        let (fact_b, words_b) = fact(&mut rng);
        let pairs = || {
            words_a
                .iter()
                .flat_map(|&a| words_b.iter().map(move |&b| [a, b]))
        };
        for opcode in arithmetic().filter(|&opcode| opcode != Opcode::Exp) {
            let fact = Fact::of_result(opcode.into(), &fact_a, &fact_b);
            for operands in pairs() {
                let result = word::eval(opcode, &operands[..opcode.inputs()]).unwrap();
                assert!(
                    fact.admits(result),
                    "{opcode:?} of {operands:x?} from {fact_a:x?} and {fact_b:x?}"
                );
            }
        }
        let ty = IntType {
            signed: rng.bool(),
            bits: rng.choice([8, 64, 128, 256]).unwrap(),
        };
        for arithmetic in [Arithmetic::Add, Arithmetic::Sub, Arithmetic::Mul] {
            let fact = Fact::of_result(Op::Checked(arithmetic, ty), &fact_a, &fact_b);
            let fits = Fact::always_fits(arithmetic, ty, &fact_a, &fact_b);
            for [a, b] in pairs()
                .filter(|operands| operands.iter().all(|&word| Fact::of_type(ty).admits(word)))
            {
                assert!(
                    ty.checked(arithmetic, a, b)
                        .map_or(!fits, |result| fact.admits(result)),
                    "{arithmetic:?} {ty:?} of {a:x} and {b:x}"
                );
            }
        }
    }
}

#[test]
fn no_admitted_words_give_another_result() {
    use Opcode::*;
    let admits = |fact: &Fact, term: &str| {
        let [min, max, bits, unused] = [
            fact.min,
            fact.max,
            fact.bits,
            U256::from(256 - fact.signed_width),
        ]
        .map(|word| literal(word, 256));
        format!(
            "(let ((x {term})) (and (bvule {min} x) (bvule x {max}) (= x (bvand x {bits})) (= x (bvashr (bvshl x {unused}) {unused}))))"
        )
    };
    let mut rng = Rng::with_seed(2);
    let mut solver = Solver::start("z3".as_ref()).expect("the tests need `z3` on the path");
    for opcode in
        arithmetic().filter(|opcode| !matches!(opcode, Mul | Div | SDiv | Mod | SMod | Exp))
    {
        let result = format!(
            "(${} {})",
            opcode.name(),
            ["a ", "b"][..opcode.inputs()].concat()
        );
        let escapes = |_| {
            let a = fact(&mut rng).0;
            let b = fact(&mut rng).0;
            format!(
                "(and {} {} (not {}))",
                admits(&a, "a"),
                admits(&b, "b"),
                admits(&Fact::of_result(opcode.into(), &a, &b), &result)
            )
        };
        let script = format!(
            "(declare-const a Word) (declare-const b Word) (assert (or {}))",
            (0..40).map(escapes).collect::<String>()
        );
        assert_eq!(
            solver
                .check(256, &script, &["a".to_owned(), "b".to_owned()], 300)
                .unwrap(),
            Answer::Impossible,
            "{opcode:?}"
        );
    }
}
