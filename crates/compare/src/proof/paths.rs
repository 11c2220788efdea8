//! Runs bytecode on symbols, and takes both ways at each branch that depends on them.
//!
//! Jump targets, and addresses and sizes in memory, must come out constant.

use ferrosol_target::word::eval;
use ferrosol_target::{Opcode, Spaces, U256};
use rustc_hash::FxHashSet;

use super::terms::{Byte, Term, Terms};

const MAX_PATHS: usize = 300;
const MAX_STEPS: usize = 20_000;
const MAX_MEMORY: usize = 1 << 14;
const PUSH0: u8 = 0x5f;
const PUSH32: u8 = 0x7f;
const DUP1: u8 = 0x80;
const DUP16: u8 = 0x8f;
const SWAP1: u8 = 0x90;
const SWAP16: u8 = 0x9f;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ending {
    Success,
    Revert,
    Invalid,
    /// With what the path does that cannot be followed.
    Stuck(&'static str),
}

#[derive(Clone)]
pub(super) struct Path {
    pub ending: Ending,
    /// Words, and whether each is other than zero.
    decisions: Vec<(Term, bool)>,
    /// The length and the words of the returned data.
    output: (usize, Vec<Term>),
    /// Of each log: the number of topics and of bytes, and the topics followed by the data.
    logs: Vec<([usize; 2], Vec<Term>)>,
    /// Storage and transient storage. Once the path has ended, their words at some slot.
    spaces: [Term; 2],
    offset: usize,
    stack: Vec<Term>,
    memory: Vec<Byte>,
}

/// How a path ends, the length of its data, and the sizes of its logs.
type Shape = (Ending, usize, Vec<[usize; 2]>);

struct Machine<'m> {
    terms: &'m mut Terms,
    code: &'m [u8],
    destinations: FxHashSet<usize>,
    calldata: Vec<Byte>,
    pending: Vec<Path>,
}

pub(super) fn explore(
    terms: &mut Terms,
    code: &[u8],
    selector: [u8; 4],
    arguments: &[Term],
) -> Result<Vec<Path>, &'static str> {
    let start = Path {
        ending: Ending::Success,
        decisions: Vec::new(),
        output: (0, Vec::new()),
        logs: Vec::new(),
        spaces: [Opcode::SLoad, Opcode::TLoad].map(|load| terms.initial(load)),
        offset: 0,
        stack: Vec::new(),
        memory: Vec::new(),
    };
    let calldata = selector
        .map(Byte::Known)
        .into_iter()
        .chain(arguments.iter().flat_map(|&word| terms.bytes(word)))
        .collect();
    let destinations = Opcode::offsets(code)
        .filter(|&offset| code[offset] == Opcode::JumpDest as u8)
        .collect();
    let mut machine = Machine {
        terms,
        code,
        destinations,
        calldata,
        pending: vec![start],
    };
    let mut paths = Vec::new();
    while let Some(mut path) = machine.pending.pop() {
        let ending = (0..MAX_STEPS).find_map(|_| machine.step(&mut path).err());
        let ending = ending.filter(|_| paths.len() + machine.pending.len() < MAX_PATHS);
        let spaces = path.spaces.map(|space| machine.terms.probe(space));
        paths.push(Path {
            spaces,
            ending: ending.ok_or("it has a loop, or too many paths")?,
            ..path
        });
    }
    Ok(paths)
}

impl Path {
    pub(super) fn condition(&self) -> String {
        let holds = |&(word, truth): &(Term, bool)| {
            format!(
                " ({} {word} (_ bv0 256))",
                if truth { "distinct" } else { "=" }
            )
        };
        format!(
            "(and true{})",
            self.decisions.iter().map(holds).collect::<String>()
        )
    }

    /// What can be seen of the path: its shape, and the terms that fill that.
    pub(super) fn observed(&self) -> Option<(Shape, Vec<Term>)> {
        let mut logs = Vec::new();
        let mut seen = self.output.1.clone();
        match self.ending {
            Ending::Stuck(_) => return None,
            Ending::Revert | Ending::Invalid => {}
            Ending::Success => {
                logs.extend(self.logs.iter().map(|log| log.0));
                seen.extend(self.logs.iter().flat_map(|log| &log.1).chain(&self.spaces));
            }
        }
        Some(((self.ending, self.output.0, logs), seen))
    }
}

impl Machine<'_> {
    fn step(&mut self, path: &mut Path) -> Result<(), Ending> {
        let &byte = self.code.get(path.offset).ok_or(Ending::Success)?;
        let operand = Opcode::operand(self.code, path.offset);
        let height = path.stack.len();
        let below_top = |depth: u8| {
            height
                .checked_sub(usize::from(depth) + 1)
                .ok_or(Ending::Invalid)
        };
        path.offset += 1 + operand.len();
        match byte {
            PUSH0..=PUSH32 => path
                .stack
                .push(self.terms.constant(U256::from_be_slice(operand))),
            DUP1..=DUP16 => path.stack.push(path.stack[below_top(byte - DUP1)?]),
            SWAP1..=SWAP16 => path.stack.swap(below_top(byte - SWAP1 + 1)?, height - 1),
            _ => {
                let opcode = Opcode::from_byte(byte).ok_or(Ending::Invalid)?;
                let first = height.checked_sub(opcode.inputs()).ok_or(Ending::Invalid)?;
                let operands: Vec<Term> = path.stack.drain(first..).rev().collect();
                if opcode.outputs() == 0 {
                    return self.act(path, opcode, &operands);
                }
                let result = self.evaluate(path, opcode, &operands)?;
                path.stack.push(result);
            }
        }
        Ok(())
    }

    fn evaluate(
        &mut self,
        path: &mut Path,
        opcode: Opcode,
        operands: &[Term],
    ) -> Result<Term, Ending> {
        let one_word = self.terms.constant(U256::from(32));
        Ok(match (opcode, operands) {
            _ if eval(opcode, &vec![U256::ZERO; operands.len()]).is_some() => {
                self.terms.arithmetic(opcode, operands)
            }
            (Opcode::Keccak256, &[start, size]) => self
                .range(path, start, size)
                .map(|bytes| self.terms.hash(bytes))?,
            (Opcode::MLoad, &[start]) => self
                .range(path, start, one_word)
                .map(|bytes| self.terms.word(bytes))?,
            (Opcode::SLoad | Opcode::TLoad, &[slot]) => self
                .terms
                .load(path.spaces[usize::from(opcode == Opcode::TLoad)], slot),
            (Opcode::CallDataLoad, &[start]) => {
                let rest = self.calldata.get(self.number(start)?..).unwrap_or_default();
                self.terms.word(&rest[..rest.len().min(32)])
            }
            (Opcode::CallDataSize, _) => self.terms.constant(U256::from(self.calldata.len())),
            (Opcode::CodeSize, _) => self.terms.constant(U256::from(self.code.len())),
            (Opcode::ReturnDataSize, _) => self.terms.constant(U256::ZERO),
            _ if opcode.effects().writes.contains(Spaces::WORLD) => {
                return Err(Ending::Stuck("it calls or creates another contract"));
            }
            _ if opcode.effects().writes.contains(Spaces::METER) => {
                return Err(Ending::Stuck("it makes a call, or reads the gas left"));
            }
            _ => self.terms.environment(opcode, operands),
        })
    }

    fn act(&mut self, path: &mut Path, opcode: Opcode, operands: &[Term]) -> Result<(), Ending> {
        match (opcode, operands) {
            (Opcode::Pop | Opcode::JumpDest, _) => {}
            (Opcode::Jump, &[target]) => path.offset = self.destination(target)?,
            (Opcode::JumpI, &[target, condition]) => {
                let earlier = || {
                    path.decisions
                        .iter()
                        .find(|decision| decision.0 == condition)
                        .map(|decision| decision.1)
                };
                match self
                    .terms
                    .as_constant(condition)
                    .map(|word| !word.is_zero())
                    .or_else(earlier)
                {
                    Some(true) => path.offset = self.destination(target)?,
                    Some(false) => {}
                    None => {
                        let offset = self.destination(target)?;
                        self.pending
                            .push_mut(Path {
                                offset,
                                ..path.clone()
                            })
                            .decisions
                            .push((condition, true));
                        path.decisions.push((condition, false));
                    }
                }
            }
            (Opcode::MStore | Opcode::MStore8, &[start, word]) => {
                let bytes =
                    &self.terms.bytes(word)[if opcode == Opcode::MStore { 0 } else { 31 }..];
                let size = self.terms.constant(U256::from(bytes.len()));
                self.range(path, start, size)?.copy_from_slice(bytes);
            }
            (Opcode::SStore | Opcode::TStore, &[slot, word]) => {
                let space = &mut path.spaces[usize::from(opcode == Opcode::TStore)];
                *space = self.terms.store(*space, slot, word);
            }
            (Opcode::MCopy, &[to, from, size]) => {
                let bytes = self.range(path, from, size)?.to_vec();
                self.range(path, to, size)?.copy_from_slice(&bytes);
            }
            (Opcode::CallDataCopy | Opcode::CodeCopy, &[to, from, size]) => {
                let from = self.number(from)?;
                let source = |index: usize| match opcode {
                    Opcode::CodeCopy => self.code.get(index).copied().map(Byte::Known),
                    _ => self.calldata.get(index).copied(),
                };
                for (index, byte) in self.range(path, to, size)?.iter_mut().enumerate() {
                    *byte = source(from.saturating_add(index)).unwrap_or(Byte::Known(0));
                }
            }
            (
                Opcode::Log0 | Opcode::Log1 | Opcode::Log2 | Opcode::Log3 | Opcode::Log4,
                &[start, size, ref topics @ ..],
            ) => {
                let data = self.range(path, start, size)?;
                let log = (
                    [topics.len(), data.len()],
                    [topics, &self.terms.words(data)].concat(),
                );
                path.logs.push(log);
            }
            (Opcode::Return | Opcode::Revert, &[start, size]) => {
                let data = self.range(path, start, size)?;
                path.output = (data.len(), self.terms.words(data));
                return Err(if opcode == Opcode::Return {
                    Ending::Success
                } else {
                    Ending::Revert
                });
            }
            (Opcode::Stop, _) => return Err(Ending::Success),
            (Opcode::Invalid, _) => return Err(Ending::Invalid),
            _ => {
                return Err(Ending::Stuck(
                    "it copies data from another contract, or destroys itself",
                ));
            }
        }
        Ok(())
    }

    fn number(&self, term: Term) -> Result<usize, Ending> {
        let word = self.terms.as_constant(term).ok_or(Ending::Stuck(
            "it uses an address or a size that depends on its input",
        ))?;
        Ok(word.saturating_to())
    }

    fn destination(&self, target: Term) -> Result<usize, Ending> {
        Some(self.number(target)?)
            .filter(|offset| self.destinations.contains(offset))
            .ok_or(Ending::Invalid)
    }

    fn range<'p>(
        &self,
        path: &'p mut Path,
        start: Term,
        size: Term,
    ) -> Result<&'p mut [Byte], Ending> {
        let size = self.number(size)?;
        let start = if size == 0 { 0 } else { self.number(start)? };
        let end = start
            .checked_add(size)
            .filter(|&end| end <= MAX_MEMORY)
            .ok_or(Ending::Stuck("it uses too much memory"))?;
        path.memory
            .resize(path.memory.len().max(end), Byte::Known(0));
        Ok(&mut path.memory[start..end])
    }
}
