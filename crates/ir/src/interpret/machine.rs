//! Runs instructions. Frames are on the heap, so recursion is bounded by the budget alone.

use ferrosol_target::word::{self, keccak256, low_mask};
use oxc_index::{IndexVec, index_vec};
use smallvec::{SmallVec, smallvec};

use super::memory::Memory;
use super::work::extra_steps;
use super::world::{World, telling_word};
use super::{Budget, Ending, Halt, Input, Outcome, Snapshot};
use crate::{
    BlobId, Block, Data, Failure, FuncId, Function, IntType, Op, Opcode, Program, Terminator, U256,
    Value,
};

/// The EVM's stack holds no more return addresses than this.
const MAX_FRAMES: usize = 1024;

type Words = SmallVec<[U256; 4]>;
/// Goes on, or ends the run.
type Step<T> = Result<T, Ending>;

/// Runs `entry`, whose calls go to `functions`. All must pass the verifier.
pub fn run(
    functions: &IndexVec<FuncId, Function>,
    entry: &Function,
    input: &Input,
    budget: Budget,
) -> Outcome {
    let mut machine = Machine::new(input, budget, None);
    let (ending, snapshot) =
        match machine.call(functions, &mut vec![Frame::new(entry, &input.arguments, 0)]) {
            Ok(mut results) => {
                let snapshot = machine.memory.snapshot(&mut results);
                let ending = if results.is_empty() {
                    Ending::Success(Vec::new())
                } else {
                    Ending::Results(results.into_vec())
                };
                (ending, snapshot)
            }
            Err(ending) => (ending, Snapshot::default()),
        };
    Outcome {
        snapshot,
        has_objects: machine.memory.object_count() > 0,
        has_read_poison: machine.memory.has_read_poison,
        ..machine.world.finish(ending)
    }
}

/// Runs `entry` without a world and without calldata, and gives the data that it ends the call with.
pub fn evaluate(program: &Program, entry: &Function, budget: Budget) -> Result<Vec<u8>, Halt> {
    let input = Input::default();
    let mut machine = Machine::new(&input, budget, Some(&program.blobs));
    let mut frames = vec![Frame::new(entry, &[], 0)];
    match (machine.call(&program.functions, &mut frames), frames.len()) {
        (Err(Ending::Success(data)), 1) => Ok(data),
        (ending, _) => {
            let place = |frame: &Frame| {
                frame
                    .function
                    .block_insts(frame.block)
                    .nth(frame.next)
                    .map_or(frame.function.blocks[frame.block].origin, |inst| {
                        inst.origin
                    })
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
    /// For each value, how many objects had been made when it was defined. A reclaim frees the later ones.
    object_counts: IndexVec<Value, usize>,
    block: Block,
    /// The index in the block of the instruction that is running.
    next: usize,
}

impl<'a> Frame<'a> {
    fn new(function: &'a Function, arguments: &[U256], object_count: usize) -> Frame<'a> {
        let mut frame = Frame {
            function,
            words: index_vec![U256::ZERO; function.values.len()],
            object_counts: index_vec![object_count; function.values.len()],
            block: Block::ENTRY,
            next: 0,
        };
        frame.enter(Block::ENTRY, arguments, object_count);
        frame
    }

    fn define(&mut self, values: impl Iterator<Item = Value>, words: &[U256], object_count: usize) {
        for (value, &word) in values.zip(words) {
            self.words[value] = word;
            self.object_counts[value] = object_count;
        }
    }

    fn enter(&mut self, block: Block, arguments: &[U256], object_count: usize) {
        (self.block, self.next) = (block, 0);
        self.define(
            self.function.blocks[block].params.iter().copied(),
            arguments,
            object_count,
        );
    }

    fn read(&self, values: &[Value]) -> Words {
        values
            .iter()
            .map(|&value| {
                *self
                    .function
                    .as_constant(value)
                    .unwrap_or(&self.words[value])
            })
            .collect()
    }

    fn complete_inst(&mut self, results: &[U256], object_count: usize) {
        let inst = &self.function.insts[self.function.blocks[self.block].insts[self.next]];
        self.define(inst.results.iter(), results, object_count);
        self.next += 1;
    }
}

struct Machine<'a> {
    budget: Budget,
    calldata: &'a [u8],
    is_static: bool,
    memory: Memory,
    /// The bytes of scratch that the hash of a slot has left with any content.
    unspecified: u64,
    return_data: Vec<u8>,
    world: World,
    /// All the code that an evaluation can read.
    blobs: Option<&'a IndexVec<BlobId, Box<[u8]>>>,
}

impl<'a> Machine<'a> {
    fn new(
        input: &'a Input,
        budget: Budget,
        blobs: Option<&'a IndexVec<BlobId, Box<[u8]>>>,
    ) -> Machine<'a> {
        Machine {
            budget,
            calldata: &input.calldata,
            is_static: input.is_static,
            memory: Memory::new(&input.memory, input.layout, budget.memory_bytes),
            unspecified: 0,
            return_data: Vec::new(),
            world: World::new(input.seed),
            blobs,
        }
    }

    fn call<'f>(
        &mut self,
        functions: &'f IndexVec<FuncId, Function>,
        frames: &mut Vec<Frame<'f>>,
    ) -> Step<Words> {
        let mut steps = 0;
        while steps < self.budget.steps {
            steps += 1;
            let depth = frames.len();
            let object_count = self.memory.object_count();
            let frame = &mut frames[depth - 1];
            let block = &frame.function.blocks[frame.block];
            if let Some(&inst) = block.insts.get(frame.next) {
                let inst = &frame.function.insts[inst];
                let operands = frame.read(&inst.args);
                if self.blobs.is_some() {
                    steps += extra_steps(inst.op, &operands, functions);
                }
                match inst.op {
                    Op::Call(_) if depth > MAX_FRAMES => break,
                    Op::Call(id) => {
                        frames.push(Frame::new(&functions[id], &operands, object_count))
                    }
                    Op::Reclaim => {
                        self.memory
                            .reclaim(operands[0], frame.object_counts[inst.args[0]])?;
                        frame.complete_inst(&[], object_count);
                    }
                    op => frame.complete_inst(
                        &self.execute(op, &operands, inst.results.len())?,
                        object_count,
                    ),
                }
                continue;
            }
            let operands = frame.read(block.terminator.operands());
            let edge = match &block.terminator {
                Terminator::Jump(edge) => edge,
                Terminator::Branch { edges, .. } => &edges[usize::from(operands[0].is_zero())],
                Terminator::Switch { cases, edges, .. } => {
                    &edges[cases
                        .iter()
                        .position(|&case| case == operands[0])
                        .unwrap_or(cases.len())]
                }
                Terminator::Unreachable => return Err(Ending::Undefined("reached `unreachable`")),
                Terminator::Return(_) => {
                    frames.pop();
                    let Some(caller) = frames.last_mut() else {
                        return Ok(operands);
                    };
                    caller.complete_inst(&operands, object_count);
                    continue;
                }
            };
            frame.enter(edge.target, &frame.read(&edge.args), object_count);
        }
        Err(Ending::OutOfSteps)
    }

    fn execute(&mut self, op: Op, operands: &[U256], result_count: usize) -> Step<Words> {
        if let (Op::Evm(opcode), 1..) = (op, self.unspecified) {
            self.follow_scratch(opcode, operands)?;
        }
        if self.is_static && changes_state(op, operands) {
            return Err(halt(self.is_static));
        }
        if let Some(blobs) = self.blobs
            && let Some(results) = self.without_world(blobs, op, operands)?
        {
            return Ok(results);
        }
        let result = match (op, operands) {
            (Op::Evm(opcode), _) if result_count == 0 => {
                return self.act(opcode, operands).map(|()| Words::new());
            }
            (Op::Evm(opcode), _) => self.evaluate(opcode, operands)?,
            (Op::Guard(_), &[U256::ZERO]) => return Ok(Words::new()),
            (Op::Guard(failure) | Op::Fail(failure), _) => return Err(self.fail(failure)),
            (Op::Checked(arithmetic, ty), &[a, b]) if is_clean(ty, a) && is_clean(ty, b) => ty
                .checked(arithmetic, a, b)
                .ok_or_else(|| self.fail(Failure::OVERFLOW))?,
            (Op::Checked(..), _) => {
                return Err(Ending::Undefined(
                    "checked arithmetic on a value outside its type",
                ));
            }
            (Op::Alloc, &[size]) if size.bit_len() <= 128 && size.trailing_zeros() >= 5 => {
                self.memory.allocate(size)?
            }
            (Op::Object(words), _) => self.memory.new_object(words)?,
            (Op::FreePointer, _) => self.memory.free_pointer()?,
            (Op::Alloc, _) => {
                return Err(Ending::Undefined(
                    "allocated a size that is huge or not whole words",
                ));
            }
            (Op::MappingSlot | Op::DataSlot, _) => {
                self.memory
                    .touch(U256::ZERO, U256::from(32 * operands.len()))?;
                self.unspecified = u64::MAX;
                word::hash_words(operands)
            }
            (Op::Mark | Op::DebugEnd(_), _) => return Ok(Words::new()),
            (Op::DebugValue(_), _) => operands[0],
            (Op::AssumeRange(ty), _) => Some(operands[0])
                .filter(|&word| is_clean(ty, word))
                .ok_or(Ending::Undefined("a value is outside its type"))?,
            (Op::HeapStart(offset), _) => U256::from(Op::HEAP_BASE) + U256::from(offset),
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
            (Op::DataOffset(_) | Op::DataSize(_) | Op::LinkSymbol(_), _) => {
                self.world.query(op, &[])
            }
            (Op::Marker(_), _) => return Err(Ending::Undefined("a marker has not been removed")),
            (Op::Call(_) | Op::Reclaim, _) => unreachable!("these need the frame"),
        };
        Ok(smallvec![result])
    }

    /// Gives `None` for an operation that needs no world. Each blob is taken to lie in a stretch of code of its own.
    fn without_world(
        &mut self,
        blobs: &IndexVec<BlobId, Box<[u8]>>,
        op: Op,
        operands: &[U256],
    ) -> Step<Option<Words>> {
        use Opcode::*;
        const BLOB_BITS: usize = 64;
        match (op, operands) {
            (Op::DataOffset(Data::Blob(id)), _) => {
                Ok(Some(smallvec![U256::from(id.index() + 1) << BLOB_BITS]))
            }
            (Op::Evm(CodeCopy), &[to, from, size])
                if let Some(blob) = blobs
                    .raw
                    .get((from >> BLOB_BITS).saturating_to::<usize>().wrapping_sub(1)) =>
            {
                copy_padded(
                    self.memory.write(to, size)?,
                    blob,
                    from & low_mask(BLOB_BITS),
                );
                Ok(Some(Words::new()))
            }
            (Op::Evm(CodeCopy), &[_, _, U256::ZERO]) => Ok(Some(Words::new())),
            (
                Op::Evm(
                    Keccak256 | MLoad | MStore | MStore8 | MCopy | CallDataSize | CallDataCopy
                    | Return | Revert | Stop | Invalid,
                ),
                _,
            ) => Ok(None),
            (Op::Evm(opcode), _) => word::eval(opcode, operands)
                .map(|word| Some(smallvec![word]))
                .ok_or(Ending::Outside(op)),
            (Op::DataOffset(_) | Op::DataSize(_) | Op::LoadImmutable(_) | Op::LinkSymbol(_), _) => {
                Err(Ending::Outside(op))
            }
            _ => Ok(None),
        }
    }

    fn follow_scratch(&mut self, opcode: Opcode, operands: &[U256]) -> Step<()> {
        for range in opcode.memory_ranges() {
            let size = range.length.map_or(
                U256::from(if opcode == Opcode::MStore8 { 1 } else { 32 }),
                |index| operands[index],
            );
            let from = |offset: U256| u64::MAX.checked_shl(offset.saturating_to()).unwrap_or(0);
            let touched =
                from(operands[range.start]) & !from(operands[range.start].saturating_add(size));
            if range.is_written {
                // A callee may return less than there is room for.
                let may_fall_short = opcode.effects().writes.contains(crate::Spaces::RETURN_DATA);
                self.unspecified &= if may_fall_short { u64::MAX } else { !touched };
            } else if self.unspecified & touched != 0 {
                return Err(Ending::Unspecified);
            }
        }
        Ok(())
    }

    /// Runs an opcode that has a result.
    fn evaluate(&mut self, opcode: Opcode, operands: &[U256]) -> Step<U256> {
        Ok(match (opcode, operands) {
            _ if let Some(result) = word::eval(opcode, operands) => result,
            (Opcode::Keccak256, &[start, size]) => {
                U256::from_be_bytes(keccak256(self.memory.read(start, size)?))
            }
            (Opcode::MLoad, &[start]) => {
                U256::from_be_slice(self.memory.read(start, U256::from(32))?)
            }
            (Opcode::MSize, _) => U256::from(self.memory.size()),
            (Opcode::SLoad | Opcode::TLoad, &[slot]) => {
                self.world.load(opcode.effects().reads, slot)
            }
            (Opcode::CallDataLoad, &[offset]) => {
                let mut bytes = [0; 32];
                copy_padded(&mut bytes, self.calldata, offset);
                U256::from_be_bytes(bytes)
            }
            (Opcode::CallDataSize, _) => U256::from(self.calldata.len()),
            (Opcode::ReturnDataSize, _) => U256::from(self.return_data.len()),
            (Opcode::Create | Opcode::Create2, &[value, start, size, ref salt @ ..]) => {
                let succeeded =
                    self.leave_frame(opcode, &[&[value], salt].concat(), start, size)?;
                if succeeded {
                    self.return_data.clear();
                }
                U256::from(succeeded) * (self.world.query(opcode.into(), &[]) | U256::ONE)
            }
            (
                Opcode::Call | Opcode::CallCode | Opcode::DelegateCall | Opcode::StaticCall,
                &[
                    _gas,
                    account,
                    ref value @ ..,
                    start,
                    size,
                    answer_start,
                    answer_size,
                ],
            ) => {
                let succeeded = self.leave_frame(
                    opcode,
                    &[&[account & low_mask(160)], value].concat(),
                    start,
                    size,
                )?;
                self.memory.touch(answer_start, answer_size)?;
                let filled = answer_size.min(U256::from(self.return_data.len()));
                copy_padded(
                    self.memory.write(answer_start, filled)?,
                    &self.return_data,
                    U256::ZERO,
                );
                U256::from(succeeded)
            }
            (Opcode::SelfBalance, _) => self.world.query(
                Opcode::Balance.into(),
                &[self.world.query(Opcode::Address.into(), &[])],
            ),
            (Opcode::Balance | Opcode::ExtCodeSize | Opcode::ExtCodeHash, &[account]) => {
                self.world.query(opcode.into(), &[account & low_mask(160)])
            }
            _ => self.world.query(opcode.into(), operands),
        })
    }

    /// Runs an opcode that has no result.
    fn act(&mut self, opcode: Opcode, operands: &[U256]) -> Step<()> {
        match (opcode, operands) {
            (Opcode::MStore, &[start, word]) => self
                .memory
                .write(start, U256::from(32))?
                .copy_from_slice(&word.to_be_bytes::<32>()),
            (Opcode::MStore8, &[start, word]) => {
                self.memory.write(start, U256::ONE)?[0] = word.byte(0)
            }
            (Opcode::SStore | Opcode::TStore, &[slot, word]) => {
                self.world.store(opcode.effects().writes, slot, word)
            }
            (Opcode::MCopy, &[to, from, size]) => {
                let bytes = self.memory.read(from, size)?.to_vec();
                self.memory.write(to, size)?.copy_from_slice(&bytes);
            }
            (Opcode::ReturnDataCopy, &[_, from, size])
                if from.saturating_add(size) > self.return_data.len() =>
            {
                return Err(halt(self.is_static));
            }
            (
                Opcode::CallDataCopy
                | Opcode::ReturnDataCopy
                | Opcode::CodeCopy
                | Opcode::ExtCodeCopy,
                &[ref account @ .., to, from, size],
            ) => {
                let source = match opcode {
                    Opcode::CallDataCopy => self.calldata.to_vec(),
                    Opcode::ReturnDataCopy => self.return_data.clone(),
                    _ => self
                        .world
                        .code(account.first().map(|&account| account & low_mask(160))),
                };
                copy_padded(self.memory.write(to, size)?, &source, from);
            }
            (
                Opcode::Log0 | Opcode::Log1 | Opcode::Log2 | Opcode::Log3 | Opcode::Log4,
                &[start, size, ref topics @ ..],
            ) => {
                let data = self.memory.read(start, size)?.to_vec();
                self.world.note(opcode.into(), topics, data);
            }
            (Opcode::Stop, _) => return Err(Ending::Success(Vec::new())),
            (Opcode::Return, &[start, size]) => {
                return Err(Ending::Success(self.memory.read(start, size)?.to_vec()));
            }
            (Opcode::Revert, &[start, size]) => {
                return Err(Ending::Revert(self.memory.read(start, size)?.to_vec()));
            }
            (Opcode::SelfDestruct, &[heir]) => {
                return Err(Ending::SelfDestruct(heir & low_mask(160)));
            }
            (Opcode::Invalid, _) => return Err(halt(self.is_static)),
            _ => return Err(Ending::Undefined("an opcode that belongs to the back end")),
        }
        Ok(())
    }

    /// Calls or creates with the data at `start`, and says whether that succeeded.
    fn leave_frame(
        &mut self,
        opcode: Opcode,
        operands: &[U256],
        start: U256,
        size: U256,
    ) -> Step<bool> {
        let data = self.memory.read(start, size)?.to_vec();
        let mut rng = self.world.call(opcode.into(), operands, data);
        self.return_data = (0..rng.u8(..4))
            .flat_map(|_| telling_word(&mut rng).to_be_bytes::<32>())
            .collect();
        Ok(rng.u8(..4) > 0)
    }

    fn fail(&self, failure: Failure) -> Ending {
        Ending::Revert(match failure {
            Failure::Empty | Failure::Bare => Vec::new(),
            Failure::Panic(code) => [
                &Failure::PANIC_SELECTOR.to_be_bytes()[..],
                &[0; 31],
                &[code],
            ]
            .concat(),
            Failure::Bubble => self.return_data.clone(),
        })
    }
}

/// An exceptional halt. Only gas tells it from a revert without data. A static frame gives both one ending, since a
/// store that comes before either may be removed.
fn halt(is_static: bool) -> Ending {
    if is_static {
        Ending::Revert(Vec::new())
    } else {
        Ending::Invalid
    }
}

/// Whether a static frame may not run an operation.
fn changes_state(op: Op, operands: &[U256]) -> bool {
    use Opcode::*;
    match op {
        Op::Evm(Call) => !operands[2].is_zero(),
        Op::Evm(
            SStore | TStore | Log0 | Log1 | Log2 | Log3 | Log4 | Create | Create2 | SelfDestruct,
        ) => true,
        _ => false,
    }
}

fn is_clean(ty: IntType, word: U256) -> bool {
    word <= ty.max() || (ty.signed && word >= ty.min())
}

/// Reads `source` as if zeros followed it.
fn copy_padded(target: &mut [u8], source: &[u8], offset: U256) {
    let source = source.get(offset.saturating_to()..).unwrap_or_default();
    for (index, byte) in target.iter_mut().enumerate() {
        *byte = source.get(index).copied().unwrap_or(0);
    }
}
