//! The EVM's arithmetic in SMT-LIB, and a Z3 process to ask about it.
//!
//! The sort `Word` is a bit vector, and each opcode that depends on its operands alone is a function on it,
//! named as in Yul after a `$`. A test holds these to the folder's `eval` on boundary words.

use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use ferrosol_target::U256;
use ferrosol_target::word::low_mask;

/// Ends each answer.
const END: &str = "end-of-answer";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    Impossible,
    /// With the value of each term that was asked for.
    Possible(Vec<U256>),
    /// The solver ran out of time, or gave up.
    Unknown,
}

/// Z3 does not look at its own time limit in every phase, so a thread serves each of its pipes, and the thread that
/// asks is free to give up and stop the process.
pub struct Solver {
    program: PathBuf,
    process: Child,
    commands: Sender<String>,
    lines: Receiver<io::Result<String>>,
}

/// A word of `width` bits, which keeps the lowest bits of `word`.
pub fn literal(word: U256, width: usize) -> String {
    format!("(_ bv{} {width})", word & low_mask(width))
}

/// Defines `Word` and the opcodes on it. `width` is a multiple of 8.
pub fn prelude(width: usize) -> String {
    let number = |number: usize| literal(U256::from(number), width);
    let zero = number(0);
    let one = number(1);
    let eight = number(8);
    let last_byte = number(width / 8 - 1);
    let truth = |condition: &str| format!("(ite {condition} {one} {zero})");
    let unless_zero =
        |divisor: &str, term: &str| format!("(ite (= {divisor} {zero}) {zero} {term})");
    let modular = |operation: &str| {
        let wide = |name: &str| format!("((_ zero_extend {width}) {name})");
        let remainder = format!(
            "(bvurem ({operation} {} {}) {})",
            wide("a"),
            wide("b"),
            wide("c")
        );
        unless_zero("c", &format!("((_ extract {} 0) {remainder})", width - 1))
    };
    let is_set = |name: &str, bit: usize| format!("(= ((_ extract {bit} {bit}) {name}) #b1)");
    let power = (0..width).rev().fold(one.clone(), |higher, bit| {
        format!(
            "(let ((p {higher})) (ite {} (bvmul a (bvmul p p)) (bvmul p p)))",
            is_set("b", bit)
        )
    });
    let leading_zeros = (0..width).fold(number(width), |lower, bit| {
        format!(
            "(ite {} {} {lower})",
            is_set("a", bit),
            number(width - 1 - bit)
        )
    });
    let bits_after_byte = format!("(bvmul {eight} (bvsub {last_byte} a))");
    let plain = |operation: &str| format!("({operation} a b)");
    let definitions = [
        ("add", 2, plain("bvadd")),
        ("mul", 2, plain("bvmul")),
        ("sub", 2, plain("bvsub")),
        ("div", 2, unless_zero("b", &plain("bvudiv"))),
        ("sdiv", 2, unless_zero("b", &plain("bvsdiv"))),
        ("mod", 2, unless_zero("b", &plain("bvurem"))),
        ("smod", 2, unless_zero("b", &plain("bvsrem"))),
        ("addmod", 3, modular("bvadd")),
        ("mulmod", 3, modular("bvmul")),
        ("exp", 2, power),
        (
            "signextend",
            2,
            format!(
                "(ite (bvult a {last_byte}) (let ((n {bits_after_byte})) (bvashr (bvshl b n) n)) b)"
            ),
        ),
        ("lt", 2, truth(&plain("bvult"))),
        ("gt", 2, truth(&plain("bvugt"))),
        ("slt", 2, truth(&plain("bvslt"))),
        ("sgt", 2, truth(&plain("bvsgt"))),
        ("eq", 2, truth(&plain("="))),
        ("iszero", 1, truth(&format!("(= a {zero})"))),
        ("and", 2, plain("bvand")),
        ("or", 2, plain("bvor")),
        ("xor", 2, plain("bvxor")),
        ("not", 1, "(bvnot a)".to_owned()),
        (
            "byte",
            2,
            format!(
                "(ite (bvugt a {last_byte}) {zero} (bvand {} (bvlshr b {bits_after_byte})))",
                number(255)
            ),
        ),
        ("shl", 2, "(bvshl b a)".to_owned()),
        ("shr", 2, "(bvlshr b a)".to_owned()),
        ("sar", 2, "(bvashr b a)".to_owned()),
        ("clz", 1, leading_zeros),
    ];
    let define = |(name, arity, body): (&str, usize, String)| {
        format!(
            "(define-fun ${name} ({}) Word {body})\n",
            ["(a Word)", "(b Word)", "(c Word)"][..arity].concat()
        )
    };
    format!(
        "(define-sort Word () (_ BitVec {width}))\n{}",
        definitions.map(define).concat()
    )
}

impl Solver {
    pub fn start(program: &Path) -> io::Result<Solver> {
        let mut process = Command::new(program)
            .arg("-in")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (mut input, output) = process
            .stdin
            .take()
            .zip(process.stdout.take())
            .expect("both ends are piped");
        let (commands, unsent) = mpsc::channel::<String>();
        let (received, lines) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            unsent
                .iter()
                .try_for_each(|text| input.write_all(text.as_bytes()))
        })?;
        thread::Builder::new().spawn(move || {
            BufReader::new(output)
                .lines()
                .try_for_each(|line| received.send(line))
        })?;
        Ok(Solver {
            program: program.to_owned(),
            process,
            commands,
            lines,
        })
    }

    /// Whether the assertions of `script`, on words of `width` bits, can all hold.
    pub fn check(
        &mut self,
        width: usize,
        script: &str,
        wanted: &[String],
        seconds: u32,
    ) -> io::Result<Answer> {
        self.check_until(
            width,
            script,
            wanted,
            Instant::now() + Duration::from_secs(seconds.into()),
        )
    }

    /// As [`Solver::check`]. At the deadline the answer is [`Answer::Unknown`], whatever the solver is doing.
    pub fn check_until(
        &mut self,
        width: usize,
        script: &str,
        wanted: &[String],
        deadline: Instant,
    ) -> io::Result<Answer> {
        match self.solve(width, script, wanted, deadline) {
            Err(error) if error.kind() == io::ErrorKind::TimedOut => {
                *self = Solver::start(&self.program)?;
                Ok(Answer::Unknown)
            }
            answer => answer,
        }
    }

    fn solve(
        &self,
        width: usize,
        script: &str,
        wanted: &[String],
        deadline: Instant,
    ) -> io::Result<Answer> {
        // The solver's own limit ends its work even if this process is killed. To Z3, zero is no limit.
        let milliseconds = deadline
            .saturating_duration_since(Instant::now())
            .as_millis()
            .clamp(1, u32::MAX.into());
        let prelude = prelude(width);
        let question = format!(
            "(reset)\n(set-option :timeout {milliseconds})\n{prelude}{script}\n(check-sat)"
        );
        match self.ask(&question, deadline)?.trim() {
            "unsat" => Ok(Answer::Impossible),
            "unknown" | "timeout" => Ok(Answer::Unknown),
            "sat" => {
                let values = wanted.iter().map(|term| self.value(term, deadline));
                Ok(Answer::Possible(values.collect::<io::Result<_>>()?))
            }
            other => Err(io::Error::other(format!("the solver says: {other}"))),
        }
    }

    fn value(&self, term: &str, deadline: Instant) -> io::Result<U256> {
        let answer = self.ask(&format!("(eval {term} :completion true)"), deadline)?;
        let word = answer
            .trim()
            .strip_prefix("#x")
            .and_then(|digits| U256::from_str_radix(digits, 16).ok());
        word.ok_or_else(|| io::Error::other(format!("the solver says: {answer}")))
    }

    fn ask(&self, commands: &str, deadline: Instant) -> io::Result<String> {
        let ended = || io::Error::other("the solver ended without an answer");
        self.commands
            .send(format!("{commands}\n(echo \"{END}\")\n"))
            .map_err(|_| ended())?;
        let mut answer = Vec::new();
        loop {
            let time_left = deadline
                .checked_duration_since(Instant::now())
                .ok_or(io::ErrorKind::TimedOut)?;
            let line = match self.lines.recv_timeout(time_left) {
                Ok(line) => line?,
                Err(RecvTimeoutError::Timeout) => return Err(io::ErrorKind::TimedOut.into()),
                Err(RecvTimeoutError::Disconnected) => return Err(ended()),
            };
            if line == END {
                return Ok(answer.join("\n"));
            }
            answer.push(line);
        }
    }
}

impl Drop for Solver {
    fn drop(&mut self) {
        _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

#[cfg(test)]
mod tests {
    use ferrosol_target::Opcode;
    use ferrosol_target::word::eval;

    use super::*;

    #[test]
    fn each_opcode_means_what_the_folder_computes() {
        let small = [0, 1, 2, 30, 31, 32, 255, 256].map(U256::from);
        let words = [
            &small[..],
            &[
                U256::MAX,
                U256::ONE << 255,
                low_mask(255),
                low_mask(200) / U256::from(7),
            ],
        ]
        .concat();
        let mut solver = Solver::start("z3".as_ref()).expect("the tests need `z3` on the path");
        let is_arithmetic =
            |opcode: &&Opcode| eval(**opcode, &vec![U256::ONE; opcode.inputs()]).is_some();
        for &opcode in Opcode::ALL.iter().filter(is_arithmetic) {
            let mut wrong = String::new();
            for (i, j) in (0..words.len()).flat_map(|i| (0..words.len()).map(move |j| (i, j))) {
                let operands =
                    &[words[i], words[j], words[(i + 5 * j) % words.len()]][..opcode.inputs()];
                let terms = operands.iter().map(|&word| literal(word, 256));
                let result = eval(opcode, operands).unwrap();
                wrong += &format!(
                    " (distinct (${} {}) {})",
                    opcode.name(),
                    terms.collect::<String>(),
                    literal(result, 256)
                );
            }
            let answer = solver
                .check(256, &format!("(assert (or{wrong}))"), &[], 60)
                .unwrap();
            assert_eq!(answer, Answer::Impossible, "{opcode:?}");
        }
    }
}
