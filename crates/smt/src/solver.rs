//! A Z3 process, and the dialogue with it.

use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use ferrosol_target::U256;

use crate::words::prelude;

/// The solver is asked to echo this after each command, so that the end of its answer is known.
const END_MARKER: &str = "end-of-answer";

/// Whether a set of assertions can all hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Satisfiability {
    /// They cannot, for any values.
    Unsat,
    /// They can. This has the value of each wanted term in one such model.
    Sat(Vec<U256>),
    /// The solver ran out of time, or gave up.
    Unknown,
}

/// A running Z3, which is killed when this is dropped.
///
/// Z3 does not check its own time limit in every phase. So each of its pipes is served by a thread,
/// and the thread that asks is free to give up and to kill the process.
pub struct Solver {
    /// The executable, which is started again after a timeout.
    program: PathBuf,
    process: Child,
    commands: Sender<String>,
    lines: Receiver<io::Result<String>>,
}

impl Solver {
    /// Starts the Z3 executable at `program`.
    pub fn start(program: &Path) -> io::Result<Solver> {
        let mut process = Command::new(program)
            .arg("-in")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let mut input = process.stdin.take().expect("the input is piped");
        let output = process.stdout.take().expect("the output is piped");

        // Each thread ends when its pipe or its channel closes.
        let (commands, command_receiver) = mpsc::channel::<String>();
        thread::Builder::new().spawn(move || {
            for text in command_receiver {
                if input.write_all(text.as_bytes()).is_err() {
                    break;
                }
            }
        })?;
        let (line_sender, lines) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            for line in BufReader::new(output).lines() {
                if line_sender.send(line).is_err() {
                    break;
                }
            }
        })?;
        Ok(Solver {
            program: program.to_owned(),
            process,
            commands,
            lines,
        })
    }

    /// Checks whether the assertions of `script`, on words of `width` bits, can all hold. If so,
    /// the answer has the values of the `wanted` terms. Each check starts from a clean state.
    pub fn check(
        &mut self,
        width: usize,
        script: &str,
        wanted: &[String],
        seconds: u32,
    ) -> io::Result<Satisfiability> {
        let deadline = Instant::now() + Duration::from_secs(seconds.into());
        self.check_until(width, script, wanted, deadline)
    }

    /// Like [`Solver::check`]. At the deadline the answer is [`Satisfiability::Unknown`], whatever the
    /// solver is doing.
    pub fn check_until(
        &mut self,
        width: usize,
        script: &str,
        wanted: &[String],
        deadline: Instant,
    ) -> io::Result<Satisfiability> {
        match self.solve(width, script, wanted, deadline) {
            Err(error) if error.kind() == io::ErrorKind::TimedOut => {
                *self = Solver::start(&self.program)?;
                Ok(Satisfiability::Unknown)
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
    ) -> io::Result<Satisfiability> {
        // The solver gets the limit too, so that it stops even if this process is killed. To Z3,
        // zero means no limit.
        let time_left = deadline.saturating_duration_since(Instant::now());
        let milliseconds = time_left.as_millis().clamp(1, u32::MAX.into());
        let prelude = prelude(width);
        let question = format!(
            "(reset)\n(set-option :timeout {milliseconds})\n{prelude}{script}\n(check-sat)"
        );
        match self.ask(&question, deadline)?.trim() {
            "unsat" => Ok(Satisfiability::Unsat),
            "unknown" | "timeout" => Ok(Satisfiability::Unknown),
            "sat" => {
                let values = wanted.iter().map(|term| self.model_value(term, deadline));
                Ok(Satisfiability::Sat(values.collect::<io::Result<_>>()?))
            }
            other => Err(io::Error::other(format!("the solver says: {other}"))),
        }
    }

    /// The value of a term in the model that the solver has just found.
    fn model_value(&self, term: &str, deadline: Instant) -> io::Result<U256> {
        let answer = self.ask(&format!("(eval {term} :completion true)"), deadline)?;
        let word = answer
            .trim()
            .strip_prefix("#x")
            .and_then(|digits| U256::from_str_radix(digits, 16).ok());
        word.ok_or_else(|| io::Error::other(format!("the solver says: {answer}")))
    }

    /// Sends commands, and returns all that the solver prints for them.
    fn ask(&self, commands: &str, deadline: Instant) -> io::Result<String> {
        let ended = || io::Error::other("the solver ended without an answer");
        self.commands
            .send(format!("{commands}\n(echo \"{END_MARKER}\")\n"))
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
            if line == END_MARKER {
                return Ok(answer.join("\n"));
            }
            answer.push(line);
        }
    }
}

impl Drop for Solver {
    fn drop(&mut self) {
        if self.process.kill().is_ok() {
            _ = self.process.wait();
        }
    }
}
