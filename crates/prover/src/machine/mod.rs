//! An EVM that runs one frame on symbolic words.
//!
//! Offsets in memory, sizes and jump targets are concrete. An instruction that needs more than the
//! path's facts tell stops with a [`Question`], and leaves the machine as it was. The caller adds
//! an answer to the path and runs the machine again. It also stops at each [`Event`] that the
//! outside world can see. Gas is not counted.

mod calls;
mod environment;
mod loops;
mod memory;
mod program;
mod storage;

use std::rc::Rc;
use std::time::Instant;

use ferrosol_target::stack::{self, StepOutcome};
use ferrosol_target::{EvmVersion, Instruction, Opcode, U256};
use rustc_hash::FxHashSet;

pub(crate) use self::calls::Message;
use self::loops::BranchCounts;
pub(crate) use self::program::Program;
pub(crate) use self::storage::Writes;
use crate::bounds::{Bound, Bounds};
use crate::calldata::Calldata;
use crate::path::Path;
use crate::term::{Bytes, Space, Term, Terms, is_arithmetic};

/// The highest address that a precompiled contract has.
pub(crate) const LAST_PRECOMPILE: usize = 0x100;
const STACK_LIMIT: usize = 1024;
/// Terms are walked by recursion, so their depth is limited.
const MAX_TERM_DEPTH: usize = 500;
/// The clock is read once in this many instructions.
const CLOCK_INTERVAL: usize = 64;
/// A path is given up after this many instructions in one build.
const MAX_INSTRUCTIONS: usize = 500_000;

/// Why a machine has stopped.
#[derive(Clone)]
pub(crate) enum Stop {
    Event(Event),
    Question(Question),
}

#[derive(Clone)]
pub(crate) enum Event {
    Return(Bytes),
    Revert(Bytes),
    /// An exceptional halt, such as an invalid instruction.
    Fail,
    /// The exceptional halt of a frame that asks for more memory than any gas can buy.
    OutOfMemory,
    SelfDestruct(Term),
    /// An outgoing call or a creation. [`Machine::answer`] lets the machine go on.
    Send(Message),
}

impl Event {
    pub(crate) fn is_exceptional(&self) -> bool {
        matches!(self, Event::Fail | Event::OutOfMemory)
    }

    /// Whether the frame ends, and all that it has done is undone.
    pub(crate) fn is_failure(&self) -> bool {
        self.is_exceptional() || matches!(self, Event::Revert(_))
    }
}

#[derive(Clone)]
pub(crate) enum Question {
    /// Which way does a `JUMPI` go?
    Branch(Term),
    /// Does this condition hold?
    Condition(Term),
    /// What is the value of this offset or size?
    Value(Term),
    /// What is the value of this offset in the code? All that are possible have to be tried.
    CodeOffset(Term),
    /// The machine can go on only where this condition holds.
    Limit(Term, Bound),
    /// The machine cannot go on, for this reason.
    Unsupported(&'static str),
    OutOfTime,
}

impl From<Question> for Stop {
    fn from(question: Question) -> Stop {
        Stop::Question(question)
    }
}

impl From<Event> for Stop {
    fn from(event: Event) -> Stop {
        Stop::Event(event)
    }
}

/// What a machine runs with. Both builds share it.
pub(crate) struct Context<'a> {
    pub terms: &'a mut Terms,
    pub path: &'a mut Path,
    pub bounds: &'a mut Bounds,
    pub calldata: &'a Calldata,

    pub evm_version: EvmVersion,
    pub deadline: Instant,
    /// Whether calldata can be read at unknown offsets. No counterexample can be built from that.
    pub has_free_offsets: bool,
}

impl Context<'_> {
    pub(crate) fn decide(&mut self, word: Term) -> Result<bool, Question> {
        self.path
            .decide(word, self.terms)
            .map_err(Question::Condition)
    }

    /// The value of a word, or else its simplest form.
    fn value(&mut self, word: Term) -> Result<U256, Term> {
        let word = self.path.simplify(word, self.terms);
        self.terms.value(word).ok_or(word)
    }
}

#[derive(Clone)]
pub(crate) struct Log {
    pub topics: Vec<Term>,
    pub data: Bytes,
}

#[derive(Clone)]
pub(crate) struct Machine {
    program: Rc<Program>,
    pc: usize,
    stack: Vec<Term>,
    memory: Bytes,
    pub storage: Writes,
    pub transient: Writes,
    /// The logs since the epoch began.
    pub logs: Vec<Log>,
    /// Whether the frame has done what is forbidden in a static call.
    pub has_written: bool,
    epoch: usize,
    /// The number of the latest outgoing call.
    last_call: Option<usize>,
    answer: Option<calls::Answer>,
    branch_counts: BranchCounts,
    /// The instruction count at which a branch was last counted.
    last_counted: Option<usize>,
    /// The words that `GAS` has given.
    gas_readings: FxHashSet<Term>,
    /// How many of them have come since the latest outgoing call.
    recent_gas_readings: usize,
    instruction_count: usize,
    /// Kept so that a machine that waits for the other does not compute its event again.
    event: Option<Event>,
}

impl Machine {
    pub(crate) fn new(program: Rc<Program>, calldata: &Calldata) -> Machine {
        Machine {
            program,
            pc: 0,
            stack: Vec::new(),
            memory: Bytes::default(),
            storage: Writes::new(calldata.transaction, Space::Storage),
            transient: Writes::new(calldata.transaction, Space::Transient),
            logs: Vec::new(),
            has_written: false,
            epoch: 0,
            last_call: None,
            answer: None,
            branch_counts: BranchCounts::default(),
            last_counted: None,
            gas_readings: FxHashSet::default(),
            recent_gas_readings: 0,
            instruction_count: 0,
            event: None,
        }
    }

    pub(crate) fn pc(&self) -> usize {
        self.pc
    }

    pub(crate) fn has_ended(&self) -> bool {
        !matches!(self.event, None | Some(Event::Send(_)))
    }

    pub(crate) fn run(&mut self, context: &mut Context) -> Stop {
        if let Some(event) = &self.event {
            return event.clone().into();
        }
        loop {
            if let Err(stop) = self.step(context) {
                if let Stop::Event(event) = &stop {
                    self.event = Some(event.clone());
                }
                return stop;
            }
        }
    }

    fn step(&mut self, context: &mut Context) -> Result<(), Stop> {
        if self.instruction_count == MAX_INSTRUCTIONS {
            return Err(Question::Unsupported("a path runs too many instructions").into());
        }
        if self.instruction_count.is_multiple_of(CLOCK_INTERVAL)
            && Instant::now() > context.deadline
        {
            return Err(Question::OutOfTime.into());
        }
        if self
            .stack
            .last()
            .is_some_and(|&top| context.terms.depth(top) > MAX_TERM_DEPTH)
        {
            return Err(Question::Unsupported("it computes a word in too many steps").into());
        }
        let unknown = Question::Unsupported("it runs code that is not constant");
        let (instruction, pushed) = self.program.instruction(self.pc).ok_or(unknown)?;
        let mut next = self.pc + instruction.size();
        if next == self.pc + 1
            && instruction.pushed_value().is_some()
            && !context.evm_version.has_push0()
        {
            return Err(Event::Fail.into());
        }

        if let Instruction::Dup(n) | Instruction::Swap(n) = instruction
            && usize::from(n) > context.evm_version.stack_reach()
        {
            return Err(Event::Fail.into());
        }

        match stack::step(&mut self.stack, instruction, |_| pushed) {
            StepOutcome::Done => {}
            StepOutcome::Invalid => return Err(Event::Fail.into()),
            StepOutcome::Operation(opcode, operands) => {
                match self.operate(opcode, &operands, &mut next, context) {
                    Ok(result) => self.stack.extend(result),
                    Err(stop) => {
                        self.stack.extend(operands.iter().rev());
                        return Err(stop);
                    }
                }
            }
        }
        if self.stack.len() > STACK_LIMIT {
            return Err(Event::Fail.into());
        }
        self.pc = next;
        self.instruction_count += 1;
        Ok(())
    }

    /// Returns the opcode's result, if it has one.
    fn operate(
        &mut self,
        opcode: Opcode,
        operands: &[Term],
        next: &mut usize,
        context: &mut Context,
    ) -> Result<Option<Term>, Stop> {
        if !context.evm_version.has(opcode) {
            return Err(Event::Fail.into());
        }
        if self.observes_gas(opcode, operands) {
            context.bounds.insert(Bound::SameGas);
        }
        match opcode {
            Opcode::Pop | Opcode::JumpDest => {}
            Opcode::Jump => *next = self.jump_target(operands[0], context)?,
            Opcode::JumpI => {
                let decision = context.path.decide(operands[1], context.terms);
                if decision.map_err(Question::Branch)? {
                    *next = self.jump_target(operands[0], context)?;
                }
            }

            Opcode::Stop => return Err(Event::Return(Bytes::default()).into()),
            Opcode::Return => return Err(Event::Return(self.read(operands, context)?).into()),
            Opcode::Revert => return Err(Event::Revert(self.read(operands, context)?).into()),
            Opcode::Invalid => return Err(Event::Fail.into()),
            Opcode::SelfDestruct => {
                self.has_written = true;
                return Err(Event::SelfDestruct(context.terms.extract(operands[0], 0, 160)).into());
            }

            Opcode::SLoad => return Ok(Some(self.storage.load(operands[0], context)?)),
            Opcode::TLoad => return Ok(Some(self.transient.load(operands[0], context)?)),
            Opcode::SStore => {
                self.storage.store(operands[0], operands[1], context);
                self.has_written = true;
            }
            Opcode::TStore => {
                self.transient.store(operands[0], operands[1], context);
                self.has_written = true;
            }
            Opcode::Log0 | Opcode::Log1 | Opcode::Log2 | Opcode::Log3 | Opcode::Log4 => {
                let data = self.read(operands, context)?;
                let topics = operands[2..].to_vec();
                self.logs.push(Log { topics, data });
                self.has_written = true;
            }
            Opcode::Keccak256 => {
                let data = self.read(operands, context)?;
                return Ok(Some(context.terms.hash(data)));
            }

            Opcode::MLoad => return Ok(Some(self.load(operands[0], context)?)),
            Opcode::MStore | Opcode::MStore8 => self.store(opcode, operands, context)?,
            Opcode::MCopy | Opcode::CallDataCopy | Opcode::CodeCopy | Opcode::ReturnDataCopy => {
                self.copy(opcode, operands, context)?;
            }

            Opcode::Call
            | Opcode::CallCode
            | Opcode::DelegateCall
            | Opcode::StaticCall
            | Opcode::Create
            | Opcode::Create2 => return Ok(Some(self.send(opcode, operands, context)?)),

            _ if is_arithmetic(opcode) => {
                return Ok(Some(context.terms.apply(opcode, operands)));
            }
            _ => return Ok(Some(self.observe(opcode, operands, context)?)),
        }
        Ok(None)
    }

    fn jump_target(&self, target: Term, context: &mut Context) -> Result<usize, Stop> {
        let target = context.value(target).map_err(Question::CodeOffset)?;
        match self.program.is_jump_target(target) {
            Some(true) => Ok(target.to()),
            Some(false) => Err(Event::Fail.into()),
            None => Err(Question::Unsupported("it jumps to code that is not constant").into()),
        }
    }
}
