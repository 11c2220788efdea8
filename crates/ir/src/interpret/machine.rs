//! Executes instructions. Frames are on the heap, so the host's stack does not limit recursion.

use ferrosol_target::word::{self, keccak256, low_mask};
use oxc_index::IndexVec;
use smallvec::smallvec;

use super::frame::{InterpreterFrame, WordList};
use super::inputs::interesting_word;
use super::memory::MemoryState;
use super::steps::extra_steps;
use super::world::{World, to_address};
use super::{Budget, Ending, RunInput};
use crate::{
    BlobId, Data, Failure, FuncId, Function, InstData, Op, Opcode, Spaces, Terminator, U256,
};

/// The EVM's stack holds no more return addresses than this.
const MAX_FRAMES: usize = 1024;
/// In an evaluation at compile time, blob `n` lies at the offset `n + 1` shifted by this many bits.
const BLOB_BITS: usize = 64;
/// The size of a word in bytes.
const WORD_SIZE: U256 = U256::from_limbs([32, 0, 0, 0]);

/// The blobs of a program.
type BlobTable = IndexVec<BlobId, Box<[u8]>>;
/// The result of one step. An error ends the run, whether with success or not.
type StepResult<T> = Result<T, Ending>;

/// The state of one call of a contract, apart from the frames of its functions.
pub(super) struct Interpreter<'a> {
    budget: Budget,
    calldata: &'a [u8],
    is_static: bool,
    pub memory: MemoryState,
    /// One bit for each byte of scratch space that the hash of a slot has left unspecified.
    unspecified_scratch: u64,
    return_data: Vec<u8>,
    pub world: World,
    /// Present in an evaluation at compile time, which can read these and nothing of the world.
    blobs: Option<&'a BlobTable>,
}

impl<'a> Interpreter<'a> {
    pub(super) fn new(
        input: &'a RunInput,
        budget: Budget,
        blobs: Option<&'a BlobTable>,
    ) -> Interpreter<'a> {
        Interpreter {
            budget,
            calldata: &input.calldata,
            is_static: input.is_static,
            memory: MemoryState::new(&input.memory, input.layout, budget.memory_bytes),
            unspecified_scratch: 0,
            return_data: Vec::new(),
            world: World::new(input.seed),
            blobs,
        }
    }

    /// Runs until the first frame returns, and gives its results. If the run ends in any other way,
    /// `frames` shows where.
    pub(super) fn run<'f>(
        &mut self,
        functions: &'f IndexVec<FuncId, Function>,
        frames: &mut Vec<InterpreterFrame<'f>>,
    ) -> StepResult<WordList> {
        let mut steps = 0;
        while steps < self.budget.steps {
            steps += 1;
            let frame = &frames[frames.len() - 1];
            if let Some(inst) = frame.current_inst() {
                let operands = frame.read(&inst.args);
                if self.blobs.is_some() {
                    steps += extra_steps(inst.op, &operands, functions);
                }
                self.step_inst(functions, frames, inst, &operands)?;
            } else if let Some(results) = self.step_terminator(frames)? {
                return Ok(results);
            }
        }
        Err(Ending::OutOfSteps)
    }

    fn step_inst<'f>(
        &mut self,
        functions: &'f IndexVec<FuncId, Function>,
        frames: &mut Vec<InterpreterFrame<'f>>,
        inst: &InstData,
        operands: &[U256],
    ) -> StepResult<()> {
        let object_count = self.memory.object_count();
        let depth = frames.len();
        let frame = &mut frames[depth - 1];
        match inst.op {
            Op::Call(_) if depth > MAX_FRAMES => return Err(Ending::OutOfSteps),
            Op::Call(callee) => frames.push(InterpreterFrame::new(
                &functions[callee],
                operands,
                object_count,
            )),
            Op::Reclaim => {
                self.memory
                    .reclaim(operands[0], frame.objects_before(inst.args[0]))?;
                frame.complete_inst(&[], object_count);
            }
            op => {
                let results = self.execute(op, operands, inst.results.len())?;
                frame.complete_inst(&results, object_count);
            }
        }
        Ok(())
    }

    /// Gives the results if the terminator returns from the first frame.
    fn step_terminator(&self, frames: &mut Vec<InterpreterFrame>) -> StepResult<Option<WordList>> {
        let object_count = self.memory.object_count();
        let depth = frames.len();
        let frame = &mut frames[depth - 1];
        let terminator = frame.terminator();
        let operands = frame.read(terminator.operands());

        if let Terminator::Return(_) = terminator {
            frames.pop();
            let Some(caller) = frames.last_mut() else {
                return Ok(Some(operands));
            };
            caller.complete_inst(&operands, object_count);
            return Ok(None);
        }
        let Some(edge) = terminator.edge_for(operands.first().copied().unwrap_or_default()) else {
            return Err(Ending::Undefined("reached `unreachable`"));
        };
        frame.enter_block(edge.target, &frame.read(&edge.args), object_count);
        Ok(None)
    }

    /// Executes an operation that needs no frame.
    fn execute(&mut self, op: Op, operands: &[U256], result_count: usize) -> StepResult<WordList> {
        if let Op::Evm(opcode) = op
            && self.unspecified_scratch != 0
        {
            self.track_scratch(opcode, operands)?;
        }
        if self.is_static && changes_state(op, operands) {
            return Err(self.exceptional_halt());
        }
        if let Some(blobs) = self.blobs
            && let Some(results) = self.execute_at_compile_time(blobs, op, operands)?
        {
            return Ok(results);
        }

        match op {
            Op::Verbatim(_) => {
                let mut rng = self.world.call(op, operands, Vec::new());
                return Ok((0..result_count)
                    .map(|_| interesting_word(&mut rng))
                    .collect());
            }
            Op::Evm(opcode) if result_count == 0 => self.execute_effect(opcode, operands)?,
            Op::Guard(_) if operands[0].is_zero() => {}
            Op::Guard(failure) | Op::Fail(failure) => return Err(self.revert_with(failure)),
            Op::Mark | Op::DebugEnd(_) => {}
            Op::SetImmutable(_) => self.world.record_event(op, &operands[1..], Vec::new()),
            _ => return Ok(smallvec![self.evaluate_op(op, operands)?]),
        }
        Ok(WordList::new())
    }

    /// Executes an operation that has one result, and checks what it promises.
    fn evaluate_op(&mut self, op: Op, operands: &[U256]) -> StepResult<U256> {
        match op {
            Op::Evm(opcode) => self.evaluate_opcode(opcode, operands),
            Op::Checked(arithmetic, ty) => {
                let are_clean = operands.iter().all(|&word| ty.is_clean(word));
                require_defined(are_clean, "checked arithmetic on a value outside its type")?;
                let result = ty.checked(arithmetic, operands[0], operands[1]);
                result.ok_or_else(|| self.revert_with(Failure::OVERFLOW))
            }
            Op::AssumeRange(ty) => {
                require_defined(ty.is_clean(operands[0]), "a value is outside its type")?;
                Ok(operands[0])
            }
            Op::Alloc => {
                let size = operands[0];
                let is_valid = size <= u128::MAX && (size % WORD_SIZE).is_zero();
                require_defined(is_valid, "allocated a size that is huge or not whole words")?;
                self.memory.allocate(size)
            }
            Op::Object(words) => self.memory.new_object(words),
            Op::FreePointer => self.memory.free_pointer(),
            Op::MappingSlot | Op::DataSlot => {
                self.memory
                    .touch(U256::ZERO, U256::from(32 * operands.len()))?;
                self.unspecified_scratch = u64::MAX;
                Ok(word::hash_words(operands))
            }
            Op::DebugValue(_) => Ok(operands[0]),
            Op::HeapStart(offset) => Ok(U256::from(Op::HEAP_BASE) + U256::from(offset)),
            // The immutable's type is not known here. One bit is a clean value of every type that
            // code makes promises about.
            Op::LoadImmutable(_) => Ok(self.world.query(op, &[]) & U256::ONE),
            Op::DataOffset(_) | Op::DataSize(_) | Op::LinkSymbol(_) => {
                Ok(self.world.query(op, &[]))
            }
            Op::Marker(_) => Err(Ending::Undefined("a marker has not been removed")),
            Op::Call(_)
            | Op::Reclaim
            | Op::Verbatim(_)
            | Op::Guard(_)
            | Op::Fail(_)
            | Op::Mark
            | Op::DebugEnd(_)
            | Op::SetImmutable(_) => unreachable!("the callers execute `{op}`"),
        }
    }

    /// Executes an operation differently because there is no world, or fails if it needs one. Gives
    /// `None` for an operation that is executed as usual.
    fn execute_at_compile_time(
        &mut self,
        blobs: &BlobTable,
        op: Op,
        operands: &[U256],
    ) -> StepResult<Option<WordList>> {
        match (op, operands) {
            (Op::DataOffset(Data::Blob(id)), _) => {
                Ok(Some(smallvec![U256::from(id.index() + 1) << BLOB_BITS]))
            }
            (Op::Evm(Opcode::CodeCopy), &[destination, offset, size]) => {
                let index = (offset >> BLOB_BITS)
                    .saturating_to::<usize>()
                    .wrapping_sub(1);
                if let Some(blob) = blobs.raw.get(index) {
                    let offset_in_blob = offset & low_mask(BLOB_BITS);
                    copy_padded(self.memory.write(destination, size)?, blob, offset_in_blob);
                } else if !size.is_zero() {
                    return Err(Ending::NeedsWorld(op));
                }
                Ok(Some(WordList::new()))
            }
            (Op::Evm(opcode), _) if stays_within_frame(opcode) => Ok(None),
            (Op::Evm(opcode), _) => match word::eval(opcode, operands) {
                Some(result) => Ok(Some(smallvec![result])),
                None => Err(Ending::NeedsWorld(op)),
            },
            (Op::DataOffset(_) | Op::DataSize(_) | Op::LoadImmutable(_) | Op::LinkSymbol(_), _) => {
                Err(Ending::NeedsWorld(op))
            }
            _ => Ok(None),
        }
    }

    /// Ends the run if an opcode reads unspecified scratch space, and records what it overwrites.
    fn track_scratch(&mut self, opcode: Opcode, operands: &[U256]) -> StepResult<()> {
        let bytes_from = |address: U256| u64::MAX.checked_shl(address.saturating_to()).unwrap_or(0);
        for range in opcode.memory_ranges() {
            let start = operands[range.start];
            let size = match range.length {
                Some(index) => operands[index],
                None if opcode == Opcode::MStore8 => U256::ONE,
                None => WORD_SIZE,
            };
            let touched = bytes_from(start) & !bytes_from(start.saturating_add(size));
            // A call does not surely overwrite its output area, since the callee may return less.
            let is_call = opcode.effects().writes.contains(Spaces::RETURN_DATA);
            if !range.is_written && self.unspecified_scratch & touched != 0 {
                return Err(Ending::Unspecified);
            }
            if range.is_written && !is_call {
                self.unspecified_scratch &= !touched;
            }
        }
        Ok(())
    }

    /// Executes an opcode that has a result.
    fn evaluate_opcode(&mut self, opcode: Opcode, operands: &[U256]) -> StepResult<U256> {
        if let Some(result) = word::eval(opcode, operands) {
            return Ok(result);
        }
        let result = match (opcode, operands) {
            (Opcode::Keccak256, &[start, size]) => {
                U256::from_be_bytes(keccak256(self.memory.read(start, size)?))
            }
            (Opcode::MLoad, &[address]) => self.memory.read_word(address)?,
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
            (Opcode::Create | Opcode::Create2, _) => self.create(opcode, operands)?,
            (Opcode::Call | Opcode::CallCode | Opcode::DelegateCall | Opcode::StaticCall, _) => {
                self.call_contract(opcode, operands)?
            }
            (Opcode::SelfBalance, _) => {
                let own_address = self.world.query(Opcode::Address.into(), &[]);
                self.world.query(Opcode::Balance.into(), &[own_address])
            }
            (Opcode::Balance | Opcode::ExtCodeSize | Opcode::ExtCodeHash, &[account]) => {
                self.world.query(opcode.into(), &[to_address(account)])
            }
            _ => self.world.query(opcode.into(), operands),
        };
        Ok(result)
    }

    /// Executes an opcode that has no result.
    fn execute_effect(&mut self, opcode: Opcode, operands: &[U256]) -> StepResult<()> {
        match (opcode, operands) {
            (Opcode::MStore, &[address, word]) => self.memory.write_word(address, word)?,
            (Opcode::MStore8, &[address, word]) => {
                self.memory.write(address, U256::ONE)?[0] = word.byte(0)
            }
            (Opcode::SStore | Opcode::TStore, &[slot, word]) => {
                self.world.store(opcode.effects().writes, slot, word);
            }
            (Opcode::MCopy, &[destination, source, size]) => {
                let bytes = self.memory.read(source, size)?.to_vec();
                self.memory
                    .write(destination, size)?
                    .copy_from_slice(&bytes);
            }
            (Opcode::CallDataCopy, &[destination, offset, size]) => {
                copy_padded(self.memory.write(destination, size)?, self.calldata, offset);
            }
            (Opcode::ReturnDataCopy, &[destination, offset, size]) => {
                if offset.saturating_add(size) > self.return_data.len() {
                    return Err(self.exceptional_halt());
                }
                copy_padded(
                    self.memory.write(destination, size)?,
                    &self.return_data,
                    offset,
                );
            }
            (
                Opcode::CodeCopy | Opcode::ExtCodeCopy,
                &[ref account @ .., destination, offset, size],
            ) => {
                let code = self.world.code(account.first().copied().map(to_address));
                copy_padded(self.memory.write(destination, size)?, &code, offset);
            }
            (
                Opcode::Log0 | Opcode::Log1 | Opcode::Log2 | Opcode::Log3 | Opcode::Log4,
                &[start, size, ref topics @ ..],
            ) => {
                let data = self.memory.read(start, size)?.to_vec();
                self.world.record_event(opcode.into(), topics, data);
            }
            _ => return Err(self.halt(opcode, operands)?),
        }
        Ok(())
    }

    /// The ending that an opcode which halts gives to the run.
    fn halt(&mut self, opcode: Opcode, operands: &[U256]) -> StepResult<Ending> {
        let ending = match (opcode, operands) {
            (Opcode::Stop, _) => Ending::Success(Vec::new()),
            (Opcode::Return, &[start, size]) => {
                Ending::Success(self.memory.read(start, size)?.to_vec())
            }
            (Opcode::Revert, &[start, size]) => {
                Ending::Revert(self.memory.read(start, size)?.to_vec())
            }
            (Opcode::SelfDestruct, &[beneficiary]) => Ending::SelfDestruct(to_address(beneficiary)),
            (Opcode::Invalid, _) => self.exceptional_halt(),
            _ => Ending::Undefined("an opcode that belongs to the back end"),
        };
        Ok(ending)
    }

    /// Executes `CREATE` or `CREATE2`, and gives the new address, or zero on failure.
    fn create(&mut self, opcode: Opcode, operands: &[U256]) -> StepResult<U256> {
        let &[value, start, size, ref salt @ ..] = operands else {
            unreachable!("the verifier checks the number of operands");
        };
        let observed = [&[value], salt].concat();
        if !self.run_other_code(opcode, &observed, start, size)? {
            return Ok(U256::ZERO);
        }
        self.return_data.clear();
        Ok(self.world.query(opcode.into(), &[]) | U256::ONE)
    }

    /// Executes a call to another contract, and gives 1 on success.
    fn call_contract(&mut self, opcode: Opcode, operands: &[U256]) -> StepResult<U256> {
        let &[
            _gas,
            account,
            ref value @ ..,
            start,
            size,
            output_start,
            output_size,
        ] = operands
        else {
            unreachable!("the verifier checks the number of operands");
        };
        let observed = [&[to_address(account)], value].concat();
        let has_succeeded = self.run_other_code(opcode, &observed, start, size)?;

        self.memory.touch(output_start, output_size)?;
        let filled = output_size.min(U256::from(self.return_data.len()));
        copy_padded(
            self.memory.write(output_start, filled)?,
            &self.return_data,
            U256::ZERO,
        );
        Ok(U256::from(has_succeeded))
    }

    /// Passes a range of memory to other code, which answers with up to three words and succeeds
    /// three times in four. Returns whether it has succeeded.
    fn run_other_code(
        &mut self,
        opcode: Opcode,
        observed: &[U256],
        start: U256,
        size: U256,
    ) -> StepResult<bool> {
        let data = self.memory.read(start, size)?.to_vec();
        let mut rng = self.world.call(opcode.into(), observed, data);
        self.return_data.clear();
        for _ in 0..rng.u8(..4) {
            self.return_data
                .extend(interesting_word(&mut rng).to_be_bytes::<32>());
        }
        Ok(rng.u8(..4) > 0)
    }

    fn revert_with(&self, failure: Failure) -> Ending {
        let data = match failure {
            Failure::Empty | Failure::Bare => Vec::new(),
            Failure::Panic(code) => {
                let mut data = Failure::PANIC_SELECTOR.to_be_bytes().to_vec();
                data.extend(U256::from(code).to_be_bytes::<32>());
                data
            }
            Failure::Bubble => self.return_data.clone(),
        };
        Ending::Revert(data)
    }

    /// Only gas tells an exceptional halt from a revert without data. A static frame gives both the
    /// same ending, because a pass may remove a store that comes before either.
    fn exceptional_halt(&self) -> Ending {
        if self.is_static {
            Ending::Revert(Vec::new())
        } else {
            Ending::Invalid
        }
    }
}

/// Ends the run with undefined behaviour unless a promise holds.
fn require_defined(holds: bool, message: &'static str) -> StepResult<()> {
    if holds {
        Ok(())
    } else {
        Err(Ending::Undefined(message))
    }
}

/// Whether an opcode that is not pure still needs nothing but memory and calldata.
fn stays_within_frame(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(
        opcode,
        Keccak256
            | MLoad
            | MStore
            | MStore8
            | MCopy
            | CallDataSize
            | CallDataCopy
            | Return
            | Revert
            | Stop
            | Invalid
    )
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

/// Fills `target` from `source` at `offset`, as if zeros followed the end of `source`.
fn copy_padded(target: &mut [u8], source: &[u8], offset: U256) {
    let source = source.get(offset.saturating_to()..).unwrap_or_default();
    for (index, byte) in target.iter_mut().enumerate() {
        *byte = source.get(index).copied().unwrap_or(0);
    }
}
