//! The definitions of words and of opcodes in SMT-LIB.
//!
//! In each definition, the operands are called `a`, `b` and `c`, from the top of the stack down.

use std::fmt::Write;

use ferrosol_target::U256;
use ferrosol_target::word::low_mask;

/// The term for the lowest `width` bits of `word`.
pub fn literal(word: U256, width: usize) -> String {
    format!("(_ bv{} {width})", word & low_mask(width))
}

/// Defines `Word` and the opcodes on it. `width` must be a multiple of 8.
pub fn prelude(width: usize) -> String {
    let terms = TermBuilder { width };
    let mut script = format!("(define-sort Word () (_ BitVec {width}))\n");
    let mut define = |name: &str, arity: usize, body: &str| {
        let parameters = ["(a Word)", "(b Word)", "(c Word)"][..arity].concat();
        _ = writeln!(script, "(define-fun ${name} ({parameters}) Word {body})");
    };
    define("add", 2, "(bvadd a b)");
    define("mul", 2, "(bvmul a b)");
    define("sub", 2, "(bvsub a b)");
    define("div", 2, &terms.unless_zero("b", "(bvudiv a b)"));
    define("sdiv", 2, &terms.unless_zero("b", "(bvsdiv a b)"));
    define("mod", 2, &terms.unless_zero("b", "(bvurem a b)"));
    define("smod", 2, &terms.unless_zero("b", "(bvsrem a b)"));
    define("addmod", 3, &terms.modular("bvadd"));
    define("mulmod", 3, &terms.modular("bvmul"));
    define("exp", 2, &terms.power());
    define("signextend", 2, &terms.sign_extension());
    define("lt", 2, &terms.as_word("(bvult a b)"));
    define("gt", 2, &terms.as_word("(bvugt a b)"));
    define("slt", 2, &terms.as_word("(bvslt a b)"));
    define("sgt", 2, &terms.as_word("(bvsgt a b)"));
    define("eq", 2, &terms.as_word("(= a b)"));
    define("iszero", 1, &terms.as_word(&terms.is_zero("a")));
    define("and", 2, "(bvand a b)");
    define("or", 2, "(bvor a b)");
    define("xor", 2, "(bvxor a b)");
    define("not", 1, "(bvnot a)");
    define("byte", 2, &terms.byte());
    define("shl", 2, "(bvshl b a)");
    define("shr", 2, "(bvlshr b a)");
    define("sar", 2, "(bvashr b a)");
    define("clz", 1, &terms.leading_zeros());
    script
}

/// Builds terms on words of `width` bits.
struct TermBuilder {
    width: usize,
}

impl TermBuilder {
    fn number(&self, number: usize) -> String {
        literal(U256::from(number), self.width)
    }

    fn is_zero(&self, term: &str) -> String {
        format!("(= {term} {})", self.number(0))
    }

    /// One if the condition holds, and otherwise zero.
    fn as_word(&self, condition: &str) -> String {
        format!("(ite {condition} {} {})", self.number(1), self.number(0))
    }

    /// On the EVM, a division by zero gives zero. In SMT-LIB it does not.
    fn unless_zero(&self, divisor: &str, term: &str) -> String {
        format!("(ite {} {} {term})", self.is_zero(divisor), self.number(0))
    }

    /// `a` and `b` combined at twice the width, where nothing wraps, and then reduced modulo `c`.
    fn modular(&self, operation: &str) -> String {
        let [a, b, c] =
            ["a", "b", "c"].map(|name| format!("((_ zero_extend {}) {name})", self.width));
        let remainder = format!("(bvurem ({operation} {a} {b}) {c})");
        self.unless_zero(
            "c",
            &format!("((_ extract {} 0) {remainder})", self.width - 1),
        )
    }

    /// Exponentiation by squaring, from the highest bit of `b` down.
    fn power(&self) -> String {
        let mut power = self.number(1);
        for bit in (0..self.width).rev() {
            let is_set = is_bit_set("b", bit);
            power = format!("(let ((p {power})) (ite {is_set} (bvmul a (bvmul p p)) (bvmul p p)))");
        }
        power
    }

    /// A chain of tests in which that of the highest bit is outermost.
    fn leading_zeros(&self) -> String {
        let mut count = self.number(self.width);
        for bit in 0..self.width {
            let bits_above = self.number(self.width - 1 - bit);
            count = format!("(ite {} {bits_above} {count})", is_bit_set("a", bit));
        }
        count
    }

    fn last_byte(&self) -> String {
        self.number(self.width / 8 - 1)
    }

    /// The number of bits in the bytes that come after byte `a`, from whichever end it is counted.
    fn bits_after_byte(&self) -> String {
        format!("(bvmul {} (bvsub {} a))", self.number(8), self.last_byte())
    }

    /// Shifts the sign bit to the top of the word, and then back with an arithmetic shift.
    fn sign_extension(&self) -> String {
        let last_byte = self.last_byte();
        let shift = self.bits_after_byte();
        format!("(ite (bvult a {last_byte}) (let ((n {shift})) (bvashr (bvshl b n) n)) b)")
    }

    fn byte(&self) -> String {
        let last_byte = self.last_byte();
        let shift = self.bits_after_byte();
        let zero = self.number(0);
        let mask = self.number(0xff);
        format!("(ite (bvugt a {last_byte}) {zero} (bvand {mask} (bvlshr b {shift})))")
    }
}

fn is_bit_set(term: &str, bit: usize) -> String {
    format!("(= ((_ extract {bit} {bit}) {term}) #b1)")
}
