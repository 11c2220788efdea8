//! The allow-list: which accesses to memory an assembly block may make and still be bounded.
//!
//! An access is allowed if it is proved to touch only one of these:
//!
//! - nothing, because its length is zero;
//! - the four words below the heap, if it reads no byte of the free memory pointer as data. The pointer and the zero
//!   slot may be borrowed, and must be restored before the block ends;
//! - one object. It may read values and the length, write values that have no unused bits, and shorten the length;
//! - memory at or past the free memory pointer, of which it reads only bytes that the block has surely written;
//! - any memory, if the call then ends within the block and reads only bytes that were surely written since.
//!
//! Each such access gives the same result wherever the compiler has put objects, and whatever it has left in
//! unallocated memory. An access that is too long for the gas ends the call in any layout, so afterwards its length
//! is known to be small.

use ferrosol_ir::{Content, Extent, Function, InstData, Op, Opcode, Shape, Spaces, U256, Value};
use ferrosol_target::MemoryRange;

use super::demanded::demanded_bytes;
use super::lengths::Lengths;
use super::linear::Linear;
use super::state::{Interval, POINTER_BYTES, State, low_bytes};
use super::values::{Base, MAX_SIZE, Proof, Unproved, Values, Word, require};
use super::walk::Findings;

/// How far a block may move the free memory pointer. Memory that far away costs more gas than there is.
const MAX_RESERVED: i128 = 4 * MAX_SIZE;

/// Checks the instructions of one assembly block.
pub(super) struct Checker<'c, 'f> {
    pub function: &'f Function,
    pub values: &'c mut Values<'f>,
    pub lengths: &'c mut Lengths,
    pub state: &'c mut State,
    pub findings: &'c mut Findings,
}

impl Checker<'_, '_> {
    /// Takes in an opcode that has a range of memory.
    pub(super) fn access(&mut self, opcode: Opcode, inst: &InstData) -> Proof {
        let is_special = match opcode {
            Opcode::MLoad => self.load_special_word(inst),
            Opcode::MStore => self.store_special_word(inst.args[0], inst.args[1])?,
            _ => false,
        };
        if is_special {
            return Ok(());
        }
        let ranges = opcode.memory_ranges();
        for (index, &operand) in inst.args.iter().enumerate() {
            if !ranges.iter().any(|range| range.start == index) {
                self.values.require_numbers(&[operand])?;
            }
        }
        for range in ranges {
            self.touch(opcode, inst, range)?;
        }
        if opcode == Opcode::MStore {
            self.note_stored_number(inst.args[0], inst.args[1])?;
        }
        if opcode.effects().writes.contains(Spaces::RETURN_DATA) {
            self.state.return_data_size = None;
        }
        self.values.bound_results(inst);
        Ok(())
    }

    /// Takes in a load of the free memory pointer, the zero slot or a length, and says whether it was one.
    fn load_special_word(&mut self, inst: &InstData) -> bool {
        let address = self
            .values
            .as_constant(inst.args[0])
            .and_then(|word| u32::try_from(word).ok());
        let word = match address {
            Some(Op::FREE_POINTER) if self.state.is_intact(Op::FREE_POINTER..Op::ZERO_SLOT) => {
                self.state.free_pointer.clone()
            }
            Some(Op::ZERO_SLOT) if self.state.is_intact(Op::ZERO_SLOT..Op::HEAP_BASE) => {
                Word::exact(Linear::constant(0))
            }
            _ => match self.length_word_of(inst.args[0]) {
                Some(array) => Word::exact(self.lengths.load(array, self.values)),
                None => return false,
            },
        };
        self.values.set(inst.result(), word);
        true
    }

    /// Takes in a store of the free memory pointer or of a length, and says whether it was one.
    fn store_special_word(&mut self, address: Value, value: Value) -> Proof<bool> {
        if let Some(array) = self.length_word_of(address) {
            let length = self.values.integer(value)?;
            self.lengths.store(array, &length, self.values)?;
            return Ok(true);
        }
        let pointer = self.values.get(value);
        if pointer.is_number() {
            return Ok(false);
        }
        require(
            self.values.as_constant(address) == Some(U256::from(Op::FREE_POINTER))
                && !self.state.must_end,
        )?;
        let least = self.least_offset(&pointer)?;
        let prover = &self.values.prover;
        require(prover.at_most(&Linear::constant(0), &least))?;
        require(prover.at_most(&least, &Linear::constant(MAX_RESERVED)))?;

        let bytes = low_bytes(Op::FREE_POINTER.into()..Op::ZERO_SLOT.into());
        self.state.dirty &= !bytes;
        self.state.overwritten &= !bytes;
        self.state.free_pointer = pointer;
        Ok(true)
    }

    /// The dynamic array whose length lies at an address. An empty one may lie in the zero slot.
    fn length_word_of(&self, address: Value) -> Option<Value> {
        let Word::Address(Base::Object(array, shape), offset) = self.values.get(address) else {
            return None;
        };
        let is_length =
            offset.as_constant() == Some(0) && !matches!(shape.extent, Extent::Fixed(_));
        (is_length && self.state.is_intact(Op::ZERO_SLOT..Op::HEAP_BASE)).then_some(array)
    }

    /// The least offset that an address may have from the free memory pointer at the start of this block.
    fn least_offset(&self, address: &Word) -> Proof<Linear> {
        match address {
            Word::Address(base, offset) if *base == Base::Free(self.state.begin) => {
                Ok(offset.clone())
            }
            Word::Aligned(base, offset) if *base == Base::Free(self.state.begin) => {
                Ok(offset + -31)
            }
            _ => Err(Unproved),
        }
    }

    fn note_stored_number(&mut self, address: Value, value: Value) -> Proof {
        match self.values.get(address) {
            Word::Address(Base::Free(_), offset) => self
                .state
                .numbers
                .push((offset, self.values.integer(value)?)),
            Word::Number { form, .. } => {
                if let Some(address @ 0..) = form.as_constant()
                    && let Some(word) = self.values.as_constant(value)
                {
                    self.state.restore_zeros(address, word);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn touch(&mut self, opcode: Opcode, inst: &InstData, range: &MemoryRange) -> Proof {
        let length = match range.length {
            Some(index) => self.values.integer(inst.args[index])?,
            None => Linear::constant(if opcode == Opcode::MStore8 { 1 } else { 32 }),
        };
        if length.as_constant() == Some(0) {
            return Ok(());
        }
        self.values
            .prover
            .assume_at_most(&length, &Linear::constant(MAX_SIZE));
        let start = inst.args[range.start];
        if range.is_written {
            // A call fills its output area only as far as the callee returns data.
            let is_sure = opcode.outputs() == 0;
            return self.write(start, &length, is_sure);
        }
        if self.read(start, &length).is_ok() {
            return Ok(());
        }
        // A load may reach further than is allowed if the bytes that it gets from there are never used.
        if opcode == Opcode::MLoad && self.may_overread(start) {
            let demanded = Linear::constant(demanded_bytes(self.function, inst.result()).into());
            if self.read(start, &demanded).is_ok() {
                return Ok(());
            }
        }
        // The free memory pointer has never moved down, so no address has been left past it.
        self.unallocated_offset(start)?;
        self.findings.reads_leftovers = true;
        Ok(())
    }

    /// The offset of an address that is proved to lie at or past the free memory pointer.
    fn unallocated_offset(&self, address: Value) -> Proof<Linear> {
        let Word::Address(base, offset) = self.values.get(address) else {
            return Err(Unproved);
        };
        require(
            base == Base::Free(self.state.begin)
                && !self.state.must_end
                && self.values.prover.is_small(&offset),
        )?;
        Ok(offset)
    }

    /// An object of fixed size may have no memory at all, so nothing may reach past its end.
    fn may_overread(&self, address: Value) -> bool {
        matches!(
            self.values.get(address),
            Word::Address(
                Base::Free(_)
                    | Base::Object(
                        _,
                        Shape {
                            extent: Extent::Bytes,
                            ..
                        }
                    ),
                _
            )
        )
    }

    fn read(&mut self, start: Value, length: &Linear) -> Proof {
        match self.values.get(start) {
            Word::Number { .. } => {
                let interval = interval(self.values.integer(start)?, length);
                require(interval.is_covered(&self.readable_addresses(), &self.values.prover))
            }
            Word::Address(Base::Object(reference, shape), offset) => {
                require(shape.content != Content::References)?;
                self.require_inside(reference, shape, &interval(offset, length), 0)
            }
            _ => {
                let read = interval(self.unallocated_offset(start)?, length);
                require(read.is_covered(&self.state.written, &self.values.prover))
            }
        }
    }

    /// The fixed addresses whose content does not depend on the layout of the heap.
    fn readable_addresses(&self) -> Vec<Interval> {
        let mut readable = vec![
            Interval::fixed(0..POINTER_BYTES.start),
            Interval::fixed(POINTER_BYTES.end..Op::HEAP_BASE.into()),
        ];
        if low_bytes(POINTER_BYTES) & !self.state.overwritten == 0 {
            readable.push(Interval::fixed(POINTER_BYTES));
        }
        if self.state.must_end {
            readable.extend_from_slice(&self.state.written);
        }
        readable
    }

    fn write(&mut self, start: Value, length: &Linear, is_sure: bool) -> Proof {
        match self.values.get(start) {
            Word::Number { .. } => {
                self.write_at_number(interval(self.values.integer(start)?, length), is_sure);
                Ok(())
            }
            Word::Address(Base::Object(reference, shape), offset) => {
                require(shape.content == Content::Plain)?;
                let length_bytes = if let Extent::Fixed(_) = shape.extent {
                    0
                } else {
                    32
                };
                self.require_inside(reference, shape, &interval(offset, length), length_bytes)
            }
            _ => {
                let written = interval(self.unallocated_offset(start)?, length);
                let prover = &self.values.prover;
                let word = Linear::constant(32);
                self.state.numbers.retain(|(offset, _)| {
                    interval(offset.clone(), &word).is_disjoint(&written, prover)
                });
                if is_sure {
                    self.state.add_written(written);
                }
                Ok(())
            }
        }
    }

    /// A number as an address may be written whatever it is. Past the low words, the price is that the call must end.
    fn write_at_number(&mut self, written: Interval, is_sure: bool) {
        if self
            .values
            .prover
            .at_most(&written.end, &Linear::constant(Op::FREE_POINTER.into()))
        {
            return;
        }
        if let Some((start, end)) = written.start.as_constant().zip(written.end.as_constant()) {
            self.state.write_low(start..end, is_sure);
            if end <= Op::HEAP_BASE.into() {
                return;
            }
        }
        if !self.state.must_end {
            self.state.must_end = true;
            self.state.written.clear();
            self.state.numbers.clear();
        }
        if is_sure {
            self.state.add_written(written);
        }
    }

    /// Requires offsets to lie within an object, from `first` on.
    fn require_inside(
        &mut self,
        reference: Value,
        shape: Shape,
        touched: &Interval,
        first: i128,
    ) -> Proof {
        let size = match shape.extent {
            Extent::Fixed(_) => object_size(shape.extent, &Linear::constant(0))?,
            _ => {
                // An empty array may lie in the zero slot.
                require(self.state.is_intact(Op::ZERO_SLOT..Op::HEAP_BASE))?;
                object_size(shape.extent, &self.lengths.capacity(reference, self.values))?
            }
        };
        let prover = &self.values.prover;
        require(!self.state.must_end)?;
        require(
            prover.at_most(&Linear::constant(first), &touched.start)
                && prover.at_most(&touched.end, &size),
        )
    }

    /// Requires that what assembly has assigned to a reference is a whole object of its shape.
    pub(super) fn require_object(&mut self, address: Value, shape: Shape) -> Proof {
        let is_dynamic = !matches!(shape.extent, Extent::Fixed(_));
        if is_dynamic && self.values.as_constant(address) == Some(U256::from(Op::ZERO_SLOT)) {
            return Ok(());
        }
        // Types with unused bits or with references could be told apart only by more than their shapes.
        require(shape.content == Content::Plain)?;
        // The greatest size also stands for all that are greater.
        require(shape.extent != Extent::Fixed(u16::MAX))?;
        match self.values.get(address) {
            Word::Address(Base::Object(_, other), offset) => {
                require(other == shape && offset.as_constant() == Some(0))
            }
            Word::Address(base, offset) if base == Base::Free(self.state.begin) => {
                self.claim(offset, shape.extent)
            }
            _ => Err(Unproved),
        }
    }

    /// Makes an object of memory that the block has moved the free memory pointer past.
    fn claim(&mut self, offset: Linear, extent: Extent) -> Proof {
        let length = match extent {
            Extent::Fixed(_) => Linear::constant(0),
            _ => self
                .state
                .numbers
                .iter()
                .find(|entry| entry.0 == offset)
                .ok_or(Unproved)?
                .1
                .clone(),
        };
        require(self.values.prover.is_small(&offset))?;
        let object = interval(offset, &object_size(extent, &length)?);
        let prover = &self.values.prover;
        require(!self.state.must_end)?;
        self.findings.reads_leftovers |= !object.is_covered(&self.state.written, prover);
        require(prover.at_most(&object.end, &self.least_offset(&self.state.free_pointer)?))?;
        require(
            self.state
                .claimed
                .iter()
                .all(|other| object.is_disjoint(other, prover)),
        )?;
        self.state.claimed.push(object);
        Ok(())
    }
}

fn interval(start: Linear, length: &Linear) -> Interval {
    Interval {
        end: &start + length,
        start,
    }
}

/// The bytes of an object, without padding. `length` matters only to a dynamic array.
fn object_size(extent: Extent, length: &Linear) -> Proof<Linear> {
    Ok(match extent {
        Extent::Bytes => length + 32,
        Extent::Words => &length.scaled(32).ok_or(Unproved)? + 32,
        Extent::Fixed(words) => Linear::constant(32 * i128::from(words)),
    })
}
