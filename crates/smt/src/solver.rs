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

/// Asks whether some conditions can all hold.
#[derive(Clone, Debug, Default)]
pub struct Question {
    /// Declarations, definitions and assertions. No prelude is added.
    pub script: String,
    /// The names of the Boolean constants that are to be true.
    pub assumptions: Vec<String>,
    /// The bit vectors or natural numbers whose values are wanted, if there is a model.
    pub wanted: Vec<String>,
}

/// The answer to a [`Question`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CoreOrModel {
    /// The indices of some assumptions that cannot all hold.
    Core(Vec<usize>),
    /// The values of the wanted words, where all assumptions hold.
    Model(Vec<U256>),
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

    /// Like [`Solver::check`]. At the deadline the answer is [`Satisfiability::Unknown`], whatever
    /// the solver is doing.
    pub fn check_until(
        &mut self,
        width: usize,
        script: &str,
        wanted: &[String],
        deadline: Instant,
    ) -> io::Result<Satisfiability> {
        let answer = self.restart_if_late(|solver| {
            let commands = format!("{}{script}\n(check-sat)", prelude(width));
            Ok(match solver.is_satisfiable(&commands, deadline)? {
                Some(true) => Some(Satisfiability::Sat(solver.model(wanted, deadline)?)),
                Some(false) => Some(Satisfiability::Unsat),
                None => None,
            })
        })?;
        Ok(answer.unwrap_or(Satisfiability::Unknown))
    }

    /// Answers a question from a clean state. Returns `None` at the deadline, or if the solver
    /// gives up.
    pub fn check_assuming(
        &mut self,
        question: &Question,
        deadline: Instant,
    ) -> io::Result<Option<CoreOrModel>> {
        let commands = format!(
            "(set-option :produce-unsat-cores true)\n{}\n(check-sat-assuming ({}))",
            question.script,
            question.assumptions.join(" ")
        );
        self.restart_if_late(|solver| {
            Ok(match solver.is_satisfiable(&commands, deadline)? {
                Some(true) => Some(CoreOrModel::Model(
                    solver.model(&question.wanted, deadline)?,
                )),
                Some(false) => Some(CoreOrModel::Core(solver.core(question, deadline)?)),
                None => None,
            })
        })
    }

    /// Replaces the process if the dialogue does not end in time.
    fn restart_if_late<T>(
        &mut self,
        dialogue: impl FnOnce(&Solver) -> io::Result<Option<T>>,
    ) -> io::Result<Option<T>> {
        match dialogue(self) {
            Err(error) if error.kind() == io::ErrorKind::TimedOut => {
                *self = Solver::start(&self.program)?;
                Ok(None)
            }
            answer => answer,
        }
    }

    /// Runs commands that end in a check, from a clean state.
    fn is_satisfiable(&self, commands: &str, deadline: Instant) -> io::Result<Option<bool>> {
        // The solver gets the limit too, so that it stops even if this process is killed. To Z3,
        // zero means no limit.
        let time_left = deadline.saturating_duration_since(Instant::now());
        let milliseconds = time_left.as_millis().clamp(1, u32::MAX.into());
        let question = format!("(reset)\n(set-option :timeout {milliseconds})\n{commands}");
        match self.ask(&question, deadline)?.trim() {
            "sat" => Ok(Some(true)),
            "unsat" => Ok(Some(false)),
            "unknown" | "timeout" => Ok(None),
            other => Err(unexpected(other)),
        }
    }

    /// The values of terms in the model that the solver has just found.
    fn model(&self, terms: &[String], deadline: Instant) -> io::Result<Vec<U256>> {
        let commands = terms
            .iter()
            .map(|term| format!("(eval {term} :completion true)\n"));
        let answer = self.ask(&commands.collect::<String>(), deadline)?;
        let parse = |line: &str| line.trim().replace("#x", "0x").parse().ok();
        let values: Option<Vec<U256>> = answer.lines().map(parse).collect();
        let values = values.filter(|values| values.len() == terms.len());
        values.ok_or_else(|| unexpected(&answer))
    }

    /// The assumptions that the solver has just needed for a contradiction.
    fn core(&self, question: &Question, deadline: Instant) -> io::Result<Vec<usize>> {
        let answer = self.ask("(get-unsat-core)", deadline)?;
        let names = answer.trim().trim_matches(['(', ')']).split_whitespace();
        let index_of = |name| question.assumptions.iter().position(|known| known == name);
        let core: Option<Vec<usize>> = names.map(index_of).collect();
        core.ok_or_else(|| unexpected(&answer))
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

fn unexpected(answer: &str) -> io::Error {
    // Z3 reports its own time limit as an error if that ends a command other than a check.
    if answer.contains("canceled") {
        return io::ErrorKind::TimedOut.into();
    }
    io::Error::other(format!("the solver says: {answer}"))
}

impl Drop for Solver {
    fn drop(&mut self) {
        if self.process.kill().is_ok() {
            _ = self.process.wait();
        }
    }
}
