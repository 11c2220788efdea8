//! Checks the lattice, and checks its transfer functions against the opcodes.
//!
//! For the transfer functions, the lattice values of the operands are drawn at random. Z3 then
//! tries all the words that they contain, except for products and quotients, where boundary words
//! stand in.

use fastrand::Rng;
use ferrosol_ir::{Arithmetic, Op, Opcode};
use ferrosol_smt::{Satisfiability, Solver, literal};

use super::*;

const HEAP_POINTER: LatticeValue = LatticeValue {
    is_heap_pointer: true,
    ..LatticeValue::ANY
};

fn range(min: u64, max: u64) -> LatticeValue {
    LatticeValue::range(U256::from(min), U256::from(max))
}

/// A word that is likely to lie on a boundary.
fn random_word(rng: &mut Rng) -> U256 {
    let width = rng
        .choice([0, 1, 3, 5, 7, 8, 9, 64, 127, 128, 160, 248, 255, 256])
        .unwrap();
    let noise = U256::from_limbs(std::array::from_fn(|_| rng.u64(..)));
    let mask = low_mask(width);
    [
        mask,
        U256::ONE << width,
        !mask,
        noise & mask,
        noise << width,
    ][rng.usize(..5)]
}

/// A lattice value that is made as the optimizer makes them, and some words that it contains.
struct LatticeSample {
    set: LatticeValue,
    words: Vec<U256>,
}

fn random_sample(rng: &mut Rng) -> LatticeSample {
    let mut words: Vec<U256> = (0..rng.usize(1..4)).map(|_| random_word(rng)).collect();
    let mut tightest = LatticeValue::constant(words[0]);
    for &word in &words {
        tightest = tightest.join(&LatticeValue::constant(word));
    }
    let domains = [
        tightest,
        LatticeValue::range(tightest.min, tightest.max),
        LatticeValue::with_bits(tightest.possible_bits),
        LatticeValue::signed(tightest.signed_width.into()),
        LatticeValue::at_least(tightest.min),
    ];
    let set = domains[rng.usize(..5)].meet(&domains[rng.usize(..5)]);
    assert!(
        words.iter().all(|&word| set.contains(word)),
        "{set:?} leaves out one of {words:?}"
    );

    let signed_max = low_mask(usize::from(set.signed_width) - 1);
    let boundaries = [
        set.min,
        set.max,
        set.possible_bits,
        signed_max,
        !signed_max,
        U256::ONE,
        U256::MAX,
    ];
    words.extend(boundaries.into_iter().filter(|&word| set.contains(word)));
    LatticeSample { set, words }
}

fn word_pairs(a: &LatticeSample, b: &LatticeSample) -> impl Iterator<Item = [U256; 2]> {
    a.words
        .iter()
        .flat_map(move |&first| b.words.iter().map(move |&second| [first, second]))
}

/// The opcodes that compute a word from one or two others.
fn arithmetic_opcodes() -> impl Iterator<Item = Opcode> {
    Opcode::ALL.iter().copied().filter(|&opcode| {
        let operands = &[U256::ONE; 2][..opcode.inputs().min(2)];
        word::eval(opcode, operands).is_some()
    })
}

#[test]
fn each_domain_excludes_words() {
    let contains = |set: LatticeValue, word: u64| set.contains(U256::from(word));
    assert!(contains(range(3, 9), 3) && contains(range(3, 9), 9));
    assert!(!contains(range(3, 9), 2) && !contains(range(3, 9), 10));

    let masked = LatticeValue::with_bits(U256::from(0b1010));
    assert!(contains(masked, 0b1000) && !contains(masked, 0b0100));

    let int8 = LatticeValue::signed(8);
    assert!(contains(int8, 127) && !contains(int8, 128));
    assert!(int8.contains(!U256::from(127)) && !int8.contains(!U256::from(128)));
}

#[test]
fn a_meet_narrows_unless_it_would_be_empty() {
    assert_eq!(range(0, 9).meet(&range(4, 100)), range(4, 9));
    assert_eq!(
        range(0, 4).meet(&range(4, 9)).as_constant(),
        Some(U256::from(4))
    );
    assert_eq!(range(0, 3).meet(&range(4, 9)), range(0, 3));
}

#[test]
fn comparisons_are_decided_only_where_ranges_do_not_overlap() {
    assert_eq!(
        LatticeValue::is_less(&range(0, 4), &range(5, 9)),
        Some(true)
    );
    assert_eq!(LatticeValue::is_less(&range(0, 5), &range(5, 9)), None);
    assert_eq!(
        LatticeValue::is_less(&range(9, 20), &range(5, 9)),
        Some(false)
    );
    assert_eq!(LatticeValue::is_less(&range(8, 20), &range(5, 9)), None);
    assert_eq!(range(0, 0).truth(), Some(false));
    assert_eq!(range(0, 1).truth(), None);
    assert_eq!(range(1, 2).truth(), Some(true));
    assert!(range(0, 1).is_bool() && !range(0, 2).is_bool());
}

#[test]
fn only_an_addition_keeps_a_heap_pointer() {
    let is_pointer = |opcode: Opcode, a: LatticeValue, b: LatticeValue| {
        LatticeValue::of_result(opcode.into(), &a, &b).is_heap_pointer
    };
    assert!(is_pointer(Opcode::Add, HEAP_POINTER, range(0, 32)));
    assert!(is_pointer(Opcode::Add, range(0, 32), HEAP_POINTER));
    assert!(!is_pointer(
        Opcode::Add,
        HEAP_POINTER,
        LatticeValue::constant(U256::MAX)
    ));
    assert!(!is_pointer(Opcode::Add, LatticeValue::ANY, range(0, 32)));
    assert!(!is_pointer(Opcode::Sub, HEAP_POINTER, range(0, 32)));
    assert!(!HEAP_POINTER.join(&LatticeValue::ANY).is_heap_pointer);
    assert!(HEAP_POINTER.join(&HEAP_POINTER).is_heap_pointer);
}

#[test]
fn opcode_results_on_boundary_words_are_contained() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..3000 {
        let a = random_sample(&mut rng);
        let b = random_sample(&mut rng);
        for opcode in arithmetic_opcodes().filter(|&opcode| opcode != Opcode::Exp) {
            let results = LatticeValue::of_result(opcode.into(), &a.set, &b.set);
            for operands in word_pairs(&a, &b) {
                let result = word::eval(opcode, &operands[..opcode.inputs()]).unwrap();
                assert!(
                    results.contains(result),
                    "{opcode:?} of {operands:x?} from {:x?} and {:x?}",
                    a.set,
                    b.set
                );
            }
        }
    }
}

#[test]
fn checked_results_on_boundary_words_are_contained() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..3000 {
        let a = random_sample(&mut rng);
        let b = random_sample(&mut rng);
        let ty = IntType {
            signed: rng.bool(),
            bits: rng.choice([8, 64, 128, 256]).unwrap(),
        };
        let clean = LatticeValue::of_type(ty);
        for arithmetic in [Arithmetic::Add, Arithmetic::Sub, Arithmetic::Mul] {
            let results = LatticeValue::of_result(Op::Checked(arithmetic, ty), &a.set, &b.set);
            let never_overflows = LatticeValue::never_overflows(arithmetic, ty, &a.set, &b.set);
            for [first, second] in word_pairs(&a, &b) {
                if !clean.contains(first) || !clean.contains(second) {
                    continue;
                }
                let is_sound = match ty.checked(arithmetic, first, second) {
                    Some(result) => results.contains(result),
                    None => !never_overflows,
                };
                assert!(
                    is_sound,
                    "{arithmetic:?} {ty:?} of {first:x} and {second:x}"
                );
            }
        }
    }
}

/// An SMT-LIB formula that says that a term is in a set.
fn contains_formula(set: &LatticeValue, term: &str) -> String {
    let min = literal(set.min, 256);
    let max = literal(set.max, 256);
    let mask = literal(set.possible_bits, 256);
    let sign_copies = literal(U256::from(256 - set.signed_width), 256);
    format!(
        "(let ((x {term})) (and (bvule {min} x) (bvule x {max}) (= x (bvand x {mask})) \
         (= x (bvashr (bvshl x {sign_copies}) {sign_copies}))))"
    )
}

#[test]
fn the_solver_finds_no_result_outside_of_its_set() {
    use Opcode::{Div, Exp, Mod, Mul, SDiv, SMod};
    let mut rng = Rng::with_seed(2);
    let mut solver = Solver::start("z3".as_ref()).expect("the tests need `z3` on the path");
    for opcode in arithmetic_opcodes() {
        if matches!(opcode, Mul | Div | SDiv | Mod | SMod | Exp) {
            continue;
        }
        let operands = ["a", "b"][..opcode.inputs()].join(" ");
        let result = format!("(${} {operands})", opcode.name());

        let mut counterexamples = String::new();
        for _ in 0..40 {
            let a = random_sample(&mut rng).set;
            let b = random_sample(&mut rng).set;
            counterexamples += &format!(
                "(and {} {} (not {}))",
                contains_formula(&a, "a"),
                contains_formula(&b, "b"),
                contains_formula(&LatticeValue::of_result(opcode.into(), &a, &b), &result)
            );
        }
        let script = format!(
            "(declare-const a Word) (declare-const b Word) (assert (or {counterexamples}))"
        );
        let answer = solver.check(256, &script, &["a".to_owned(), "b".to_owned()], 300);
        assert_eq!(answer.unwrap(), Satisfiability::Unsat, "{opcode:?}");
    }
}
