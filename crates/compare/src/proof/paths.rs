//! Runs bytecode on symbols, and follows both sides of each branch that depends on them.
//!
//! Jump targets, and addresses and sizes in memory, must be constants. Memory is then a plain array
//! of symbolic bytes. Only the opcodes that are listed here get a meaning, and any other ends its
//! path as unsupported.

use ferrosol_target::stack::{StepOutcome, step};
use ferrosol_target::word::eval;
use ferrosol_target::{Instruction, Opcode, Spaces, U256, instructions};
use rustc_hash::FxHashSet;

use super::terms::{SymbolicByte, TermId, TermTable};

const MAX_PATHS: usize = 300;
/// A path that runs this many instructions is taken to be in a loop.
const MAX_STEPS: usize = 20_000;
const MAX_MEMORY_BYTES: usize = 1 << 14;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PathEnd {
    Success,
    Revert,
    Invalid,
    /// The path does something that cannot be followed. The text says what.
    Unsupported(&'static str),
}

/// A branch that a path has taken on a symbolic condition.
#[derive(Clone, Copy)]
struct Branch {
    condition: TermId,
    /// Whether the path assumes that the condition is not zero.
    is_taken: bool,
}

/// Bytes that leave the contract, as returned data or in a log.
#[derive(Clone, Default)]
struct SymbolicData {
    length: usize,
    /// The bytes, padded with zeros to whole words.
    words: Vec<TermId>,
}

#[derive(Clone)]
struct SymbolicLog {
    topics: Vec<TermId>,
    data: SymbolicData,
}

/// The state of the machine on one path.
#[derive(Clone)]
struct PathState {
    branches: Vec<Branch>,
    offset: usize,
    stack: Vec<TermId>,
    memory: Vec<SymbolicByte>,
    storage: TermId,
    transient_storage: TermId,
    logs: Vec<SymbolicLog>,
    output: SymbolicData,
}

/// A path that has ended, with what an observer can see of it.
pub(super) struct FinishedPath {
    pub end: PathEnd,
    branches: Vec<Branch>,
    /// The length of the output, and then each log's number of topics and length of data.
    sizes: Vec<usize>,
    /// The words of the output and the logs, and the word at an arbitrary slot of each storage.
    observed: Vec<TermId>,
}

impl FinishedPath {
    fn new(state: PathState, end: PathEnd, terms: &mut TermTable) -> FinishedPath {
        let mut sizes = vec![state.output.length];
        let mut observed = state.output.words;
        // A call that fails leaves no logs and no stores.
        if end == PathEnd::Success {
            for log in state.logs {
                sizes.extend([log.topics.len(), log.data.length]);
                observed.extend(log.topics);
                observed.extend(log.data.words);
            }
            observed.push(terms.load_any_slot(state.storage));
            observed.push(terms.load_any_slot(state.transient_storage));
        }
        FinishedPath {
            end,
            branches: state.branches,
            sizes,
            observed,
        }
    }

    /// The condition, in SMT-LIB, under which the path is taken.
    pub(super) fn condition(&self) -> String {
        let mut conjuncts = String::new();
        for branch in &self.branches {
            let relation = if branch.is_taken { "distinct" } else { "=" };
            conjuncts += &format!(" ({relation} {} (_ bv0 256))", branch.condition);
        }
        format!("(and true{conjuncts})")
    }

    /// The condition under which two paths are observed to differ.
    ///
    /// Returns `None` if they plainly never do. It does so too for an unsupported path, which the
    /// caller must show to be infeasible.
    pub(super) fn differs_from(&self, other: &FinishedPath) -> Option<String> {
        let is_unsupported = |path: &FinishedPath| matches!(path.end, PathEnd::Unsupported(_));
        if is_unsupported(self) || is_unsupported(other) {
            return None;
        }
        if self.end != other.end || self.sizes != other.sizes {
            return Some("true".to_owned());
        }
        let mut disjuncts = String::new();
        for (ours, theirs) in self.observed.iter().zip(&other.observed) {
            if ours != theirs {
                disjuncts += &format!(" (distinct {ours} {theirs})");
            }
        }
        (!disjuncts.is_empty()).then(|| format!("(or false{disjuncts})"))
    }
}

/// Finds all paths of a call with this selector and these arguments, or says why there are too
/// many.
pub(super) fn explore(
    terms: &mut TermTable,
    code: &[u8],
    selector: [u8; 4],
    arguments: &[TermId],
) -> Result<Vec<FinishedPath>, &'static str> {
    let start = PathState {
        branches: Vec::new(),
        offset: 0,
        stack: Vec::new(),
        memory: Vec::new(),
        storage: terms.initial_storage(Opcode::SLoad),
        transient_storage: terms.initial_storage(Opcode::TLoad),
        logs: Vec::new(),
        output: SymbolicData::default(),
    };
    let mut calldata = selector.map(SymbolicByte::Known).to_vec();
    for &argument in arguments {
        calldata.extend(terms.bytes(argument));
    }
    let jump_destinations = instructions(code)
        .filter(|(_, instruction)| *instruction == Instruction::Op(Opcode::JumpDest))
        .map(|(offset, _)| offset)
        .collect();
    let mut executor = SymbolicExecutor {
        terms,
        code,
        jump_destinations,
        calldata,
        pending: vec![start],
    };

    let mut paths = Vec::new();
    while let Some(mut state) = executor.pending.pop() {
        match executor.run(&mut state) {
            Some(end) if paths.len() + executor.pending.len() < MAX_PATHS => {
                paths.push(FinishedPath::new(state, end, executor.terms));
            }
            _ => return Err("it has a loop, or too many paths"),
        }
    }
    Ok(paths)
}

struct SymbolicExecutor<'a> {
    terms: &'a mut TermTable,
    code: &'a [u8],
    jump_destinations: FxHashSet<usize>,
    calldata: Vec<SymbolicByte>,
    /// The paths that have branched off and still have to run.
    pending: Vec<PathState>,
}

/// In these methods, `Err` means that the path has ended, whether well or not.
impl SymbolicExecutor<'_> {
    /// Runs a path to its end. Returns `None` if that takes too many steps.
    fn run(&mut self, state: &mut PathState) -> Option<PathEnd> {
        (0..MAX_STEPS).find_map(|_| self.run_instruction(state).err())
    }

    fn run_instruction(&mut self, state: &mut PathState) -> Result<(), PathEnd> {
        let instruction = Instruction::decode(self.code, state.offset).ok_or(PathEnd::Success)?;
        state.offset += instruction.size();
        match step(&mut state.stack, instruction, |word| {
            self.terms.constant(word)
        }) {
            StepOutcome::Done => Ok(()),
            StepOutcome::Invalid => Err(PathEnd::Invalid),
            StepOutcome::Operation(opcode, operands) if opcode.outputs() == 0 => {
                self.perform(state, opcode, &operands)
            }
            StepOutcome::Operation(opcode, operands) => {
                let result = self.evaluate(state, opcode, &operands)?;
                state.stack.push(result);
                Ok(())
            }
        }
    }

    /// Runs an opcode that has a result.
    fn evaluate(
        &mut self,
        state: &mut PathState,
        opcode: Opcode,
        operands: &[TermId],
    ) -> Result<TermId, PathEnd> {
        let is_arithmetic = eval(opcode, &vec![U256::ZERO; operands.len()]).is_some();
        if is_arithmetic {
            return Ok(self.terms.arithmetic(opcode, operands));
        }
        let writes = opcode.effects().writes;
        Ok(match (opcode, operands) {
            (Opcode::Keccak256, &[start, size]) => {
                let bytes = self.memory(state, start, self.number(size)?)?;
                self.terms.hash(bytes)
            }
            (Opcode::MLoad, &[start]) => {
                let bytes = self.memory(state, start, 32)?;
                self.terms.word(bytes)
            }
            (Opcode::SLoad, &[slot]) => self.terms.load(state.storage, slot),
            (Opcode::TLoad, &[slot]) => self.terms.load(state.transient_storage, slot),
            (Opcode::CallDataLoad, &[start]) => {
                let rest = self.calldata.get(self.number(start)?..).unwrap_or_default();
                self.terms.word(&rest[..rest.len().min(32)])
            }
            (Opcode::CallDataSize, _) => self.terms.constant(U256::from(self.calldata.len())),
            (Opcode::CodeSize, _) => self.terms.constant(U256::from(self.code.len())),
            // No path goes on past a call, so there is never any returned data.
            (Opcode::ReturnDataSize, _) => self.terms.constant(U256::ZERO),
            _ if writes.contains(Spaces::WORLD) => {
                return Err(PathEnd::Unsupported("it calls or creates another contract"));
            }
            _ if writes.contains(Spaces::METER) => {
                return Err(PathEnd::Unsupported(
                    "it makes a call, or reads the gas left",
                ));
            }
            _ => self.terms.environment(opcode, operands),
        })
    }

    /// Runs an opcode that has no result.
    fn perform(
        &mut self,
        state: &mut PathState,
        opcode: Opcode,
        operands: &[TermId],
    ) -> Result<(), PathEnd> {
        use Opcode::*;
        match (opcode, operands) {
            (Pop | JumpDest, _) => {}
            (Jump, &[target]) => state.offset = self.destination(target)?,
            (JumpI, &[target, condition]) => self.branch(state, target, condition)?,
            (MStore, &[start, word]) => {
                self.memory(state, start, 32)?
                    .copy_from_slice(&self.terms.bytes(word));
            }
            (MStore8, &[start, word]) => {
                self.memory(state, start, 1)?[0] = self.terms.bytes(word)[31]
            }
            (SStore, &[slot, word]) => state.storage = self.terms.store(state.storage, slot, word),
            (TStore, &[slot, word]) => {
                state.transient_storage = self.terms.store(state.transient_storage, slot, word);
            }
            (MCopy, &[to, from, size]) => {
                let size = self.number(size)?;
                let bytes = self.memory(state, from, size)?.to_vec();
                self.memory(state, to, size)?.copy_from_slice(&bytes);
            }
            (CallDataCopy | CodeCopy, &[to, from, size]) => {
                let from = self.number(from)?;
                let target = self.memory(state, to, self.number(size)?)?;
                for (index, byte) in target.iter_mut().enumerate() {
                    *byte = self.input_byte(opcode, from.saturating_add(index));
                }
            }
            (Log0 | Log1 | Log2 | Log3 | Log4, &[start, size, ref topics @ ..]) => {
                let data = self.read_data(state, start, size)?;
                state.logs.push(SymbolicLog {
                    topics: topics.to_vec(),
                    data,
                });
            }
            (Return, &[start, size]) => {
                state.output = self.read_data(state, start, size)?;
                return Err(PathEnd::Success);
            }
            (Revert, &[start, size]) => {
                state.output = self.read_data(state, start, size)?;
                return Err(PathEnd::Revert);
            }
            (Stop, _) => return Err(PathEnd::Success),
            (Invalid, _) => return Err(PathEnd::Invalid),
            _ => {
                let reason = "it copies data from another contract, or destroys itself";
                return Err(PathEnd::Unsupported(reason));
            }
        }
        Ok(())
    }

    /// Follows the side of a branch that the path implies, or else queues one side and takes the
    /// other.
    fn branch(
        &mut self,
        state: &mut PathState,
        target: TermId,
        condition: TermId,
    ) -> Result<(), PathEnd> {
        let known = match self.terms.as_constant(condition) {
            Some(word) => Some(!word.is_zero()),
            None => {
                let earlier = state
                    .branches
                    .iter()
                    .find(|branch| branch.condition == condition);
                earlier.map(|branch| branch.is_taken)
            }
        };
        match known {
            Some(true) => state.offset = self.destination(target)?,
            Some(false) => {}
            None => {
                // An error here would end both sides, so it must not count as a known ending.
                let offset = self.destination(target).map_err(|_| {
                    PathEnd::Unsupported("it branches to a place that is not known to be valid")
                })?;
                let mut taken = state.clone();
                taken.offset = offset;
                taken.branches.push(Branch {
                    condition,
                    is_taken: true,
                });
                self.pending.push(taken);
                state.branches.push(Branch {
                    condition,
                    is_taken: false,
                });
            }
        }
        Ok(())
    }

    /// A byte of what `CODECOPY` or `CALLDATACOPY` reads. Past the end it is zero.
    fn input_byte(&self, opcode: Opcode, index: usize) -> SymbolicByte {
        let byte = match opcode {
            Opcode::CodeCopy => self.code.get(index).copied().map(SymbolicByte::Known),
            _ => self.calldata.get(index).copied(),
        };
        byte.unwrap_or(SymbolicByte::ZERO)
    }

    fn read_data(
        &mut self,
        state: &mut PathState,
        start: TermId,
        size: TermId,
    ) -> Result<SymbolicData, PathEnd> {
        let length = self.number(size)?;
        let bytes = self.memory(state, start, length)?;
        Ok(SymbolicData {
            length,
            words: self.terms.words(bytes),
        })
    }

    fn number(&self, term: TermId) -> Result<usize, PathEnd> {
        let reason = "it uses an address or a size that depends on its input";
        let word = self.terms.as_constant(term);
        Ok(word.ok_or(PathEnd::Unsupported(reason))?.saturating_to())
    }

    fn destination(&self, target: TermId) -> Result<usize, PathEnd> {
        let offset = self.number(target)?;
        if self.jump_destinations.contains(&offset) {
            Ok(offset)
        } else {
            Err(PathEnd::Invalid)
        }
    }

    /// A range of the path's memory, which grows to hold it. An empty range may start anywhere.
    fn memory<'s>(
        &self,
        state: &'s mut PathState,
        start: TermId,
        size: usize,
    ) -> Result<&'s mut [SymbolicByte], PathEnd> {
        let start = if size == 0 { 0 } else { self.number(start)? };
        let end = start.saturating_add(size);
        if end > MAX_MEMORY_BYTES {
            return Err(PathEnd::Unsupported("it uses too much memory"));
        }
        if state.memory.len() < end {
            state.memory.resize(end, SymbolicByte::ZERO);
        }
        Ok(&mut state.memory[start..end])
    }
}
