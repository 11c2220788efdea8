//! Runs instructions. Frames are on the heap, so recursion is bounded by the budget alone.

use ferrosol_target::word::{self, keccak256, low_mask};
use oxc_index::{IndexVec, index_vec};
use smallvec::{SmallVec, smallvec};

use super::world::{World, telling_word};
use super::{Budget, Ending, Halt, Input, Outcome};
use crate::{BlobId, Block, Data, Failure, FuncId, Function, IntType, Op, Opcode, Program, Terminator, U256, Value};

/// What [`Op::HeapStart`] counts from.
const HEAP_BASE: u64 = 0x80;
const ZERO_SLOT: usize = 0x60;
/// The EVM's stack holds no more return addresses than this.
const MOST_FRAMES: usize = 1024;

type Words = SmallVec<[U256; 4]>;
/// Goes on, or ends the run.
type Step<T> = Result<T, Ending>;

/// Runs `entry`, whose calls go to `functions`. All must pass the verifier.
pub fn run(functions: &IndexVec<FuncId, Function>, entry: &Function, input: &Input, budget: Budget) -> Outcome {
    let (world, memory) = (World::new(input.seed), input.memory.clone());
    let mut machine = Machine {
        budget,
        calldata: &input.calldata,
        memory,
        unspecified: 0,
        return_data: Vec::new(),
        world,
        blobs: None,
    };
    match machine.call(functions, &mut vec![Frame::new(entry, &input.arguments)]) {
        Ok(results) => {
            let ending =
                if results.is_empty() { Ending::Success(Vec::new()) } else { Ending::Results(results.into_vec()) };
            let memory = machine.memory.get(ZERO_SLOT..input.memory.len()).unwrap_or_default().to_vec();
            Outcome { memory, ..machine.world.finish(ending) }
        }
        Err(ending) => machine.world.finish(ending),
    }
}

/// Runs `entry` without a world and without calldata, and gives the data that it ends the call with.
pub fn evaluate(program: &Program, entry: &Function, budget: Budget) -> Result<Vec<u8>, Halt> {
    let mut machine = Machine {
        budget,
        calldata: &[],
        memory: Vec::new(),
        unspecified: 0,
        return_data: Vec::new(),
        world: World::new(0),
        blobs: Some(&program.blobs),
    };
    let mut frames = vec![Frame::new(entry, &[])];
    match (machine.call(&program.functions, &mut frames), frames.len()) {
        (Err(Ending::Success(data)), 1) => Ok(data),
        (ending, _) => {
            let place = |frame: &Frame| {
                frame
                    .function
                    .block_insts(frame.block)
                    .nth(frame.next)
                    .map_or(frame.function.blocks[frame.block].origin, |inst| inst.origin)
                    .span
            };
            Err(Halt {
                ending: ending.err().unwrap_or(Ending::Invalid),
                stack: frames.iter().rev().map(place).collect(),
            })
        }
    }
}

struct Frame<'a> {
    function: &'a Function,
    words: IndexVec<Value, U256>,
    block: Block,
    /// The index in the block of the instruction that is running.
    next: usize,
}

impl<'a> Frame<'a> {
    fn new(function: &'a Function, arguments: &[U256]) -> Frame<'a> {
        let mut frame =
            Frame { function, words: index_vec![U256::ZERO; function.values.len()], block: Block::ENTRY, next: 0 };
        frame.enter(Block::ENTRY, arguments);
        frame
    }

    fn enter(&mut self, block: Block, arguments: &[U256]) {
        (self.block, self.next) = (block, 0);
        self.function.blocks[block].params.iter().zip(arguments).for_each(|(&value, &word)| self.words[value] = word);
    }

    fn read(&self, values: &[Value]) -> Words {
        values.iter().map(|&value| *self.function.as_constant(value).unwrap_or(&self.words[value])).collect()
    }

    fn complete_inst(&mut self, results: &[U256]) {
        let inst = &self.function.insts[self.function.blocks[self.block].insts[self.next]];
        inst.results.iter().zip(results).for_each(|(value, &word)| self.words[value] = word);
        self.next += 1;
    }
}

struct Machine<'a> {
    budget: Budget,
    calldata: &'a [u8],
    memory: Vec<u8>,
    /// The bytes of scratch that the hash of a slot has left with any content.
    unspecified: u64,
    return_data: Vec<u8>,
    world: World,
    /// All the code that an evaluation can read.
    blobs: Option<&'a IndexVec<BlobId, Box<[u8]>>>,
}

impl Machine<'_> {
    fn call<'f>(&mut self, functions: &'f IndexVec<FuncId, Function>, frames: &mut Vec<Frame<'f>>) -> Step<Words> {
        for _ in 0..self.budget.steps {
            let depth = frames.len();
            let frame = &mut frames[depth - 1];
            let block = &frame.function.blocks[frame.block];
            if let Some(&inst) = block.insts.get(frame.next) {
                let inst = &frame.function.insts[inst];
                let operands = frame.read(&inst.args);
                match inst.op {
                    Op::Call(_) if depth > MOST_FRAMES => break,
                    Op::Call(id) => frames.push(Frame::new(&functions[id], &operands)),
                    op => frame.complete_inst(&self.execute(op, &operands, inst.results.len())?),
                }
                continue;
            }
            let operands = frame.read(block.terminator.operands());
            let edge = match &block.terminator {
                Terminator::Jump(edge) => edge,
                Terminator::Branch { edges, .. } => &edges[usize::from(operands[0].is_zero())],
                Terminator::Switch { cases, edges, .. } => {
                    &edges[cases.iter().position(|&case| case == operands[0]).unwrap_or(cases.len())]
                }
                Terminator::Unreachable => return Err(Ending::Undefined("reached `unreachable`")),
                Terminator::Return(_) => {
                    frames.pop();
                    let Some(caller) = frames.last_mut() else { return Ok(operands) };
                    caller.complete_inst(&operands);
                    continue;
                }
            };
            frame.enter(edge.target, &frame.read(&edge.args));
        }
        Err(Ending::OutOfSteps)
    }

    fn execute(&mut self, op: Op, operands: &[U256], result_count: usize) -> Step<Words> {
        if let (Op::Evm(opcode), 1..) = (op, self.unspecified) {
            self.follow_scratch(opcode, operands)?;
        }
        if let Some(blobs) = self.blobs
            && let Some(results) = self.without_world(blobs, op, operands)?
        {
            return Ok(results);
        }
        let result = match (op, operands) {
            (Op::Evm(opcode), _) if result_count == 0 => return self.act(opcode, operands).map(|()| Words::new()),
            (Op::Evm(opcode), _) => self.evaluate(opcode, operands)?,
            (Op::Guard(_), &[U256::ZERO]) => return Ok(Words::new()),
            (Op::Guard(failure) | Op::Fail(failure), _) => return Err(self.fail(failure)),
            (Op::Checked(arithmetic, ty), &[a, b]) if is_clean(ty, a) && is_clean(ty, b) => {
                ty.checked(arithmetic, a, b).ok_or_else(|| self.fail(Failure::OVERFLOW))?
            }
            (Op::Checked(..), _) => return Err(Ending::Undefined("checked arithmetic on a value outside its type")),
            (Op::Alloc, &[size]) if size.bit_len() <= 128 && size.trailing_zeros() >= 5 => {
                let start = self.free_pointer()?;
                self.act(Opcode::MStore, &[U256::from(Op::FREE_POINTER), start.wrapping_add(size)])?;
                start
            }
            (Op::Object(words), _) => return self.execute(Op::Alloc, &[U256::from(words) << 5], 1),
            (Op::FreePointer, _) => self.free_pointer()?,
            (Op::Alloc, _) => return Err(Ending::Undefined("allocated a size that is huge or not whole words")),
            (Op::MappingSlot | Op::DataSlot, _) => {
                self.range(U256::ZERO, U256::from(32 * operands.len()))?;
                self.unspecified = u64::MAX;
                word::hash_words(operands)
            }
            (Op::Mark | Op::Release(_) | Op::Reclaim, _) => return Ok(Words::new()),
            (Op::Name(_), _) => operands[0],
            (Op::Within(ty), _) => Some(operands[0])
                .filter(|&word| is_clean(ty, word))
                .ok_or(Ending::Undefined("a value is outside its type"))?,
            (Op::HeapStart(offset), _) => U256::from(HEAP_BASE + u64::from(offset)),
            (Op::SetImmutable(_), _) => {
                self.world.note(op, &operands[1..], Vec::new());
                return Ok(Words::new());
            }
            (Op::Verbatim(_), _) => {
                let mut rng = self.world.call(op, operands, Vec::new());
                return Ok((0..result_count).map(|_| telling_word(&mut rng)).collect());
            }
            // The type is not known here, and one bit is a clean value of every type that code makes promises about.
            (Op::LoadImmutable(_), _) => self.world.query(op, &[]) & U256::ONE,
            (Op::DataOffset(_) | Op::DataSize(_) | Op::LinkSymbol(_), _) => self.world.query(op, &[]),
            (Op::Marker(_), _) => return Err(Ending::Undefined("a marker has not been removed")),
            (Op::Call(_), _) => unreachable!("a call makes a frame"),
        };
        Ok(smallvec![result])
    }

    /// Gives `None` for an operation that needs no world. Each blob is taken to lie in a stretch of code of its own.
    fn without_world(&mut self, blobs: &IndexVec<BlobId, Box<[u8]>>, op: Op, operands: &[U256]) -> Step<Option<Words>> {
        use Opcode::*;
        const BLOB_BITS: usize = 64;
        match (op, operands) {
            (Op::DataOffset(Data::Blob(id)), _) => Ok(Some(smallvec![U256::from(id.index() + 1) << BLOB_BITS])),
            (Op::Evm(CodeCopy), &[to, from, size])
                if let Some(blob) = blobs.raw.get((from >> BLOB_BITS).saturating_to::<usize>().wrapping_sub(1)) =>
            {
                copy_padded(self.range(to, size)?, blob, from & low_mask(BLOB_BITS));
                Ok(Some(Words::new()))
            }
            (Op::Evm(CodeCopy), &[_, _, U256::ZERO]) => Ok(Some(Words::new())),
            (
                Op::Evm(
                    Keccak256 | MLoad | MStore | MStore8 | MCopy | CallDataSize | CallDataCopy | Return | Revert | Stop
                    | Invalid,
                ),
                _,
            ) => Ok(None),
            (Op::Evm(opcode), _) => {
                word::eval(opcode, operands).map(|word| Some(smallvec![word])).ok_or(Ending::Outside(op))
            }
            (Op::DataOffset(_) | Op::DataSize(_) | Op::LoadImmutable(_) | Op::LinkSymbol(_), _) => {
                Err(Ending::Outside(op))
            }
            _ => Ok(None),
        }
    }

    fn follow_scratch(&mut self, opcode: Opcode, operands: &[U256]) -> Step<()> {
        for range in opcode.memory_ranges() {
            let size = range
                .length
                .map_or(U256::from(if opcode == Opcode::MStore8 { 1 } else { 32 }), |index| operands[index]);
            let from = |offset: U256| u64::MAX.checked_shl(offset.saturating_to()).unwrap_or(0);
            let touched = from(operands[range.start]) & !from(operands[range.start].saturating_add(size));
            if range.is_written {
                // A callee may return less than there is room for.
                let may_fall_short = opcode.effects().writes.contains(crate::Spaces::RETURN_DATA);
                self.unspecified &= if may_fall_short { u64::MAX } else { !touched };
            } else if self.unspecified & touched != 0 {
                return Err(Ending::Undefined("read scratch memory after the hash of a slot"));
            }
        }
        Ok(())
    }

    /// Runs an opcode that has a result.
    fn evaluate(&mut self, opcode: Opcode, operands: &[U256]) -> Step<U256> {
        Ok(match (opcode, operands) {
            _ if let Some(result) = word::eval(opcode, operands) => result,
            (Opcode::Keccak256, &[start, size]) => U256::from_be_bytes(keccak256(self.range(start, size)?)),
            (Opcode::MLoad, &[start]) => U256::from_be_slice(self.range(start, U256::from(32))?),
            (Opcode::MSize, _) => U256::from(self.memory.len()),
            (Opcode::SLoad | Opcode::TLoad, &[slot]) => self.world.load(opcode.effects().reads, slot),
            (Opcode::CallDataLoad, &[offset]) => {
                let mut bytes = [0; 32];
                copy_padded(&mut bytes, self.calldata, offset);
                U256::from_be_bytes(bytes)
            }
            (Opcode::CallDataSize, _) => U256::from(self.calldata.len()),
            (Opcode::ReturnDataSize, _) => U256::from(self.return_data.len()),
            (Opcode::Create | Opcode::Create2, &[value, start, size, ref salt @ ..]) => {
                let succeeded = self.leave_frame(opcode, &[&[value], salt].concat(), start, size)?;
                if succeeded {
                    self.return_data.clear();
                }
                U256::from(succeeded) * (self.world.query(opcode.into(), &[]) | U256::ONE)
            }
            (
                Opcode::Call | Opcode::CallCode | Opcode::DelegateCall | Opcode::StaticCall,
                &[_gas, account, ref value @ .., start, size, answer_start, answer_size],
            ) => {
                let succeeded = self.leave_frame(opcode, &[&[account & low_mask(160)], value].concat(), start, size)?;
                let answer = self.return_data.clone();
                self.range(answer_start, answer_size)?.iter_mut().zip(answer).for_each(|(to, byte)| *to = byte);
                U256::from(succeeded)
            }
            (Opcode::SelfBalance, _) => {
                self.world.query(Opcode::Balance.into(), &[self.world.query(Opcode::Address.into(), &[])])
            }
            (Opcode::Balance | Opcode::ExtCodeSize | Opcode::ExtCodeHash, &[account]) => {
                self.world.query(opcode.into(), &[account & low_mask(160)])
            }
            _ => self.world.query(opcode.into(), operands),
        })
    }

    /// Runs an opcode that has no result.
    fn act(&mut self, opcode: Opcode, operands: &[U256]) -> Step<()> {
        match (opcode, operands) {
            (Opcode::MStore, &[start, word]) => {
                self.range(start, U256::from(32))?.copy_from_slice(&word.to_be_bytes::<32>())
            }
            (Opcode::MStore8, &[start, word]) => self.range(start, U256::ONE)?[0] = word.byte(0),
            (Opcode::SStore | Opcode::TStore, &[slot, word]) => self.world.store(opcode.effects().writes, slot, word),
            (Opcode::MCopy, &[to, from, size]) => {
                let bytes = self.range(from, size)?.to_vec();
                self.range(to, size)?.copy_from_slice(&bytes);
            }
            (Opcode::ReturnDataCopy, &[_, from, size]) if from.saturating_add(size) > self.return_data.len() => {
                return Err(Ending::Invalid);
            }
            (
                Opcode::CallDataCopy | Opcode::ReturnDataCopy | Opcode::CodeCopy | Opcode::ExtCodeCopy,
                &[ref account @ .., to, from, size],
            ) => {
                let source = match opcode {
                    Opcode::CallDataCopy => self.calldata.to_vec(),
                    Opcode::ReturnDataCopy => self.return_data.clone(),
                    _ => self.world.code(account.first().map(|&account| account & low_mask(160))),
                };
                copy_padded(self.range(to, size)?, &source, from);
            }
            (
                Opcode::Log0 | Opcode::Log1 | Opcode::Log2 | Opcode::Log3 | Opcode::Log4,
                &[start, size, ref topics @ ..],
            ) => {
                let data = self.range(start, size)?.to_vec();
                self.world.note(opcode.into(), topics, data);
            }
            (Opcode::Stop, _) => return Err(Ending::Success(Vec::new())),
            (Opcode::Return, &[start, size]) => return Err(Ending::Success(self.range(start, size)?.to_vec())),
            (Opcode::Revert, &[start, size]) => return Err(Ending::Revert(self.range(start, size)?.to_vec())),
            (Opcode::SelfDestruct, &[heir]) => return Err(Ending::SelfDestruct(heir & low_mask(160))),
            (Opcode::Invalid, _) => return Err(Ending::Invalid),
            _ => return Err(Ending::Undefined("an opcode that belongs to the back end")),
        }
        Ok(())
    }

    fn free_pointer(&mut self) -> Step<U256> {
        match self.evaluate(Opcode::MLoad, &[U256::from(Op::FREE_POINTER)])? {
            pointer if pointer < HEAP_BASE => Err(Ending::Undefined("the free memory pointer is below the heap")),
            pointer => Ok(pointer),
        }
    }

    /// Calls or creates with the data at `start`, and says whether that succeeded.
    fn leave_frame(&mut self, opcode: Opcode, operands: &[U256], start: U256, size: U256) -> Step<bool> {
        let data = self.range(start, size)?.to_vec();
        let mut rng = self.world.call(opcode.into(), operands, data);
        self.return_data = (0..rng.u8(..4)).flat_map(|_| telling_word(&mut rng).to_be_bytes::<32>()).collect();
        Ok(rng.u8(..4) > 0)
    }

    fn fail(&self, failure: Failure) -> Ending {
        Ending::Revert(match failure {
            Failure::Empty => Vec::new(),
            Failure::Panic(code) => [&Failure::PANIC_SELECTOR.to_be_bytes()[..], &[0; 31], &[code]].concat(),
            Failure::Bubble => self.return_data.clone(),
        })
    }

    /// Grows memory to hold a range. An empty one may start anywhere.
    fn range(&mut self, start: U256, size: U256) -> Step<&mut [u8]> {
        if size.is_zero() {
            return Ok(&mut []);
        }
        let end: usize = start.saturating_add(size).saturating_to();
        if end > self.budget.memory_bytes {
            return Err(Ending::OutOfMemory);
        }
        self.memory.resize(end.next_multiple_of(32).max(self.memory.len()), 0);
        Ok(&mut self.memory[start.to()..end])
    }
}

fn is_clean(ty: IntType, word: U256) -> bool {
    word <= ty.max() || (ty.signed && word >= ty.min())
}

/// Reads `source` as if zeros followed it.
fn copy_padded(target: &mut [u8], source: &[u8], offset: U256) {
    let source = source.get(offset.saturating_to()..).unwrap_or_default();
    target.iter_mut().enumerate().for_each(|(index, byte)| *byte = source.get(index).copied().unwrap_or(0));
}
