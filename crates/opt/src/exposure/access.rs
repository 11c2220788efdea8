//! The allow-list: the accesses to memory that an assembly block may make and still be bounded.
//!
//! A *number* is a word that is the same in any layout of memory. An *address* is not: it is an
//! offset from a base, which is an object or the free memory pointer. [`super::values`] tells the
//! two apart. An access that starts at a number, such as `mload(0x80)`, is *absolute*.
//!
//! An access is allowed if it is proved to touch only one of these:
//!
//! - Nothing, because its length is zero.
//! - The four words below the heap, if it does not read the free memory pointer as data. Only the
//!   last six bytes of that word count, because the others are zero in any layout. The block may
//!   *borrow* the pointer's word and the zero slot, that is, overwrite them with numbers at
//!   constant positions. It must restore them before it ends.
//! - One object. The block may read values and the length, and write values that have no unused
//!   bits. It may store any length up to the array's *capacity*, which is the greatest length that
//!   the array has had. An array's bounds are those of its capacity too.
//! - Memory at or past the free memory pointer, if it reads only bytes that the block has surely
//!   written. Here and below, offsets count from where the pointer was at the start of the block,
//!   and memory counts as unallocated from there on even if the block has since moved the pointer.
//! - Any memory, if it is an absolute write that the rule for the four words does not cover. It may
//!   destroy objects, so it sets [`AssemblyState::must_halt`]: the message call must end within the
//!   block, as by `return` or `revert`. Until then, all accesses must be absolute, and may read
//!   from the heap only what that write or a later one has surely written.
//!
//! For an `mload` from a byte array or from unallocated memory, only the leading bytes that the
//! function uses count as touched. So `byte(0, mload(p))` may read the last byte of an array.
//!
//! Each such access gives the same result wherever the compiler has put objects, and whatever it
//! has left in unallocated memory. The scratch space is an exception. It may be read before it is
//! written, because `docs/semantics.md` does not promise what Solidity code leaves there.
//!
//! At the end of the block, each reference that it has assigned is checked here as well. The walk
//! then checks that the borrowed words are restored, and that `must_halt` is not set.
//!
//! The base of the address selects the rule, and the prover checks the offsets. Here `data` is a
//! `bytes memory` whose length is `n`:
//!
//! ```text
//! p := mload(0x40)                        p is the address  free + 0
//! mstore(p, x)                            initializes the offsets 0..32
//! mcopy(add(p, 32), add(data, 32), n)     reads 32..32+n of data, which has 32+n bytes;
//!                                         now the offsets 0..32+n are initialized
//! h := keccak256(p, add(n, 32))           reads only initialized bytes
//! ```
//!
//! A hash of one more byte would read uninitialized memory. That does not fail the proof, but is
//! recorded in [`MemoryHazards`]: the code is then exposed, but its heap may still move. Any other
//! read that is not on the list is recorded there too. Its result is an opaque number, of which the
//! proof assumes nothing, so the writes that pass the proof still stay where they belong.

use ferrosol_ir::{Content, Extent, Function, InstData, Op, Opcode, Shape, Spaces, U256, Value};
use ferrosol_target::MemoryRange;

use super::demanded::demanded_bytes;
use super::interval::Interval;
use super::lengths::ArrayLengths;
use super::linear::LinearForm;
use super::proof::{BoundsResult, MAX_SIZE, MemoryHazards, Unproved, require};
use super::state::{AssemblyState, FREE_POINTER_WORD, SCRATCH, StoredNumber, ZERO_SLOT_WORD};
use super::values::{AddressBase, SymbolicValue, ValueTable, WORD_SIZE};

/// How far a block may advance the free memory pointer. The limit keeps the pointer from wrapping,
/// and leaves room for a sum of a few lengths, each of which may be as great as [`MAX_SIZE`].
const MAX_ALLOCATION: i128 = 4 * MAX_SIZE;

/// Checks the instructions of an assembly block against the allow-list, and updates the state.
pub(super) struct AccessChecker<'c, 'f> {
    pub function: &'f Function,
    pub values: &'c mut ValueTable<'f>,
    pub lengths: &'c mut ArrayLengths,
    pub state: &'c mut AssemblyState,
    pub hazards: &'c mut MemoryHazards,
}

impl AccessChecker<'_, '_> {
    /// Checks an instruction whose opcode reads or writes a range of memory. The free memory
    /// pointer and the lengths of arrays are tracked as values, so their loads and stores are
    /// handled first. Every other access is checked as ranges of bytes.
    pub(super) fn check_access(&mut self, opcode: Opcode, inst: &InstData) -> BoundsResult {
        if opcode == Opcode::MLoad
            && let Some(loaded) = self.load_known_word(inst.args[0])
        {
            self.values.set(inst.result(), loaded);
            return Ok(());
        }
        if let (Opcode::MStore, &[address, value]) = (opcode, &inst.args[..]) {
            if let Some(array) = self.array_with_length_at(address) {
                let length = self.values.integer(value)?;
                return self.lengths.store(array, &length, self.values);
            }
            if !self.values.is_number(value) {
                return self.check_store_of_address(address, value);
            }
        }

        // Only the start of a range may be an address. As any other operand, it would escape.
        let ranges = opcode.memory_ranges();
        for (index, &operand) in inst.args.iter().enumerate() {
            let is_range_start = ranges.iter().any(|range| range.start == index);
            require(is_range_start || self.values.is_number(operand))?;
        }
        // `memory_ranges` lists reads first, so an instruction cannot initialize its own input.
        for range in ranges {
            self.check_range(opcode, inst, range)?;
        }

        if opcode == Opcode::MStore {
            self.record_stored_number(inst.args[0], inst.args[1])?;
        }
        if opcode.effects().writes.contains(Spaces::RETURN_DATA) {
            self.state.return_data_size = None;
        }
        self.values.bound_opaque_result(inst);
        Ok(())
    }

    /// The result of a load of the free memory pointer, of the zero slot or of an array's length.
    fn load_known_word(&mut self, address: Value) -> Option<SymbolicValue> {
        match self.values.as_constant(address).map(u32::try_from) {
            Some(Ok(Op::FREE_POINTER)) if self.state.is_intact(FREE_POINTER_WORD) => {
                Some(self.state.free_pointer.clone())
            }
            Some(Ok(Op::ZERO_SLOT)) if self.state.is_intact(ZERO_SLOT_WORD) => {
                Some(SymbolicValue::exact(LinearForm::constant(0)))
            }
            _ => {
                let array = self.array_with_length_at(address)?;
                Some(SymbolicValue::exact(self.lengths.load(array, self.values)))
            }
        }
    }

    /// The dynamic array whose length lies at an address.
    fn array_with_length_at(&self, address: Value) -> Option<Value> {
        let SymbolicValue::Address(AddressBase::Object(array, shape), offset) =
            self.values.get(address)
        else {
            return None;
        };
        let is_length = shape.is_dynamic() && offset.as_constant() == Some(0);
        // An empty array may be the zero slot, which holds no length while it is borrowed.
        (is_length && self.state.is_intact(ZERO_SLOT_WORD)).then_some(array)
    }

    /// An address may be stored only as the free memory pointer. The pointer may move back, but not
    /// below where it was at the start of the block.
    fn check_store_of_address(&mut self, destination: Value, stored: Value) -> BoundsResult {
        require(self.values.as_constant(destination) == Some(U256::from(Op::FREE_POINTER)))?;
        require(!self.state.must_halt)?;

        let pointer = self.values.get(stored);
        let offset = self.minimum_free_offset(&pointer)?;
        self.require_at_most(&LinearForm::constant(0), &offset)?;
        self.require_at_most(&offset, &LinearForm::constant(MAX_ALLOCATION))?;
        self.state.set_free_pointer(pointer);
        Ok(())
    }

    /// A lower bound on an address's offset from the free memory pointer at the start of this
    /// block.
    fn minimum_free_offset(&self, address: &SymbolicValue) -> BoundsResult<LinearForm> {
        let free_base = self.state.free_base();
        match address {
            SymbolicValue::Address(base, offset) if *base == free_base => Ok(offset.clone()),
            // The base may be unaligned, so rounding down to a word may take off up to 31 bytes.
            SymbolicValue::Aligned(base, offset) if *base == free_base => {
                Ok(offset + (1 - WORD_SIZE))
            }
            _ => Err(Unproved),
        }
    }

    /// Remembers what an `MSTORE` has stored, if that may be the length of a new array or may
    /// restore borrowed bytes that Solidity keeps at zero. The write must have been checked
    /// already, so an address that is based on a free memory pointer is based on this block's.
    fn record_stored_number(&mut self, address: Value, value: Value) -> BoundsResult {
        match self.values.get(address) {
            SymbolicValue::Address(AddressBase::FreePointer(_), offset) => {
                let number = self.values.integer(value)?;
                self.state
                    .stored_numbers
                    .push(StoredNumber { offset, number });
            }
            SymbolicValue::Number { form, .. } => {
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

    /// Checks one of the ranges of memory that an instruction touches.
    fn check_range(
        &mut self,
        opcode: Opcode,
        inst: &InstData,
        range: &MemoryRange,
    ) -> BoundsResult {
        let length = match range.length {
            Some(index) => self.values.integer(inst.args[index])?,
            None if opcode == Opcode::MStore8 => LinearForm::constant(1),
            None => LinearForm::constant(WORD_SIZE),
        };
        if length.as_constant() == Some(0) {
            return Ok(());
        }
        // An access of more than `MAX_SIZE` bytes runs out of gas in any layout, so the proof need
        // only cover shorter ones. That holds for all the code that this access dominates, too.
        self.values
            .prover
            .assume_at_most(&length, &LinearForm::constant(MAX_SIZE));

        let start = inst.args[range.start];
        if range.is_written {
            // A call, which is the only writer with a result, fills its output area only as far as
            // the callee returns data.
            let must_write = opcode.outputs() == 0;
            return self.check_write(start, &length, must_write);
        }
        if self.check_read(start, &length).is_ok() {
            return Ok(());
        }

        // A load may reach too far if the bytes that it gets from there are never used.
        if opcode == Opcode::MLoad && self.allows_overread(start) {
            let demanded = demanded_bytes(self.function, inst.result());
            if self
                .check_read(start, &LinearForm::constant(demanded.into()))
                .is_ok()
            {
                return Ok(());
            }
        }

        // A read of unallocated memory cannot reveal where the heap starts: code that passes the
        // proof never gives an object back to unallocated memory, and stores no address there.
        if self.unallocated_offset(start).is_ok() {
            self.hazards.reads_uninitialized = true;
        } else {
            self.hazards.reads_anywhere = true;
        }
        Ok(())
    }

    /// The offset of an address from the free memory pointer at the start of this block. Fails
    /// unless the offset is proved to be neither negative nor so great that the address may wrap.
    /// A pointer that an earlier block has loaded fails too, because Solidity code may have
    /// allocated there since.
    fn unallocated_offset(&self, address: Value) -> BoundsResult<LinearForm> {
        let SymbolicValue::Address(base, offset) = self.values.get(address) else {
            return Err(Unproved);
        };
        require(base == self.state.free_base())?;
        require(!self.state.must_halt)?;
        require(self.values.prover.proves_small(&offset))?;
        Ok(offset)
    }

    /// Whether a load from this address may reach past the bytes that it is allowed to use. That is
    /// allowed in unallocated memory and in byte arrays, whose data may end within a word. It would
    /// be unsound for an object of fixed size, which the optimizer may split into values.
    fn allows_overread(&self, address: Value) -> bool {
        match self.values.get(address) {
            SymbolicValue::Address(AddressBase::FreePointer(_), _) => true,
            SymbolicValue::Address(AddressBase::Object(_, shape), _) => {
                shape.extent == Extent::Bytes
            }
            _ => false,
        }
    }

    /// Requires that a read gives the same bytes in any layout. It records no hazard, so the caller
    /// may try a shorter length after a failure.
    fn check_read(&mut self, start: Value, length: &LinearForm) -> BoundsResult {
        match self.values.get(start) {
            SymbolicValue::Number { .. } => {
                let read = Interval::new(self.values.integer(start)?, length);
                require(read.is_covered(&self.state.readable_addresses(), &self.values.prover))
            }
            SymbolicValue::Address(AddressBase::Object(reference, shape), offset) => {
                // A reference that is read as data is an address that escapes.
                require(shape.content != Content::References)?;
                self.require_inside_object(reference, shape, &Interval::new(offset, length), 0)
            }
            _ => {
                let read = Interval::new(self.unallocated_offset(start)?, length);
                require(read.is_covered(&self.state.initialized, &self.values.prover))
            }
        }
    }

    /// Checks a write. A `must_write` surely writes the whole range; any other may write a part.
    fn check_write(&mut self, start: Value, length: &LinearForm, must_write: bool) -> BoundsResult {
        match self.values.get(start) {
            SymbolicValue::Number { .. } => {
                let written = Interval::new(self.values.integer(start)?, length);
                self.record_absolute_write(written, must_write);
                Ok(())
            }
            SymbolicValue::Address(AddressBase::Object(reference, shape), offset) => {
                // Solidity code relies on clean values, valid references and true lengths.
                require(shape.content == Content::Plain)?;
                let data_start = if shape.is_dynamic() { WORD_SIZE } else { 0 };
                let written = Interval::new(offset, length);
                self.require_inside_object(reference, shape, &written, data_start)
            }
            _ => {
                let written = Interval::new(self.unallocated_offset(start)?, length);
                self.record_unallocated_write(written, must_write);
                Ok(())
            }
        }
    }

    /// Records a write at offsets from the free memory pointer.
    fn record_unallocated_write(&mut self, written: Interval, must_write: bool) {
        let prover = &self.values.prover;
        self.state.stored_numbers.retain(|stored| {
            let word = Interval::new(stored.offset.clone(), &LinearForm::constant(WORD_SIZE));
            word.is_disjoint(&written, prover)
        });
        if must_write {
            self.state.add_initialized(written);
        }
    }

    /// Records an absolute write, which is always allowed. Unless it stays within the scratch space
    /// or is a constant range below the heap, the message call must end within the block.
    fn record_absolute_write(&mut self, written: Interval, must_write: bool) {
        let scratch_end = LinearForm::constant(SCRATCH.end);
        if self
            .values
            .prover
            .proves_at_most(&written.end, &scratch_end)
        {
            return;
        }
        if let Some(start) = written.start.as_constant()
            && let Some(end) = written.end.as_constant()
        {
            self.state.clobber_low_bytes(start..end, must_write);
            if end <= Op::HEAP_BASE.into() {
                return;
            }
        }
        // From here on no low word counts as intact, and `initialized` holds absolute addresses.
        self.state.clobber_heap();
        if must_write {
            self.state.add_initialized(written);
        }
    }

    /// Requires the `touched` offsets to lie between `minimum_offset` and the end of an object.
    fn require_inside_object(
        &mut self,
        reference: Value,
        shape: Shape,
        touched: &Interval,
        minimum_offset: i128,
    ) -> BoundsResult {
        let length = if shape.is_dynamic() {
            // An empty array may be the zero slot.
            require(self.state.is_intact(ZERO_SLOT_WORD))?;
            self.lengths.capacity(reference, self.values)
        } else {
            LinearForm::constant(0)
        };
        let size = object_size(shape.extent, &length)?;
        require(!self.state.must_halt)?;
        self.require_at_most(&LinearForm::constant(minimum_offset), &touched.start)?;
        self.require_at_most(&touched.end, &size)
    }

    /// Requires that what assembly has assigned to a reference is a whole object of its shape: the
    /// zero slot as an empty array, an existing object, or one that the block has allocated. This
    /// runs at the end of the block, so no later write in the block can change the object.
    pub(super) fn check_assigned_reference(
        &mut self,
        address: Value,
        shape: Shape,
    ) -> BoundsResult {
        if shape.is_dynamic() && self.values.as_constant(address) == Some(U256::from(Op::ZERO_SLOT))
        {
            return Ok(());
        }
        // Two types that have unused bits or references may differ though their shapes are equal.
        require(shape.content == Content::Plain)?;
        // A shape's size saturates at `u16::MAX` words, so the true size may be greater.
        require(shape.extent != Extent::Fixed(u16::MAX))?;
        match self.values.get(address) {
            SymbolicValue::Address(AddressBase::Object(_, source_shape), offset) => {
                require(source_shape == shape && offset.as_constant() == Some(0))
            }
            SymbolicValue::Address(base, offset) if base == self.state.free_base() => {
                self.check_new_object(offset, shape)
            }
            _ => Err(Unproved),
        }
    }

    /// Checks an object that the block has allocated by hand. It must lie in memory that the block
    /// has moved the free memory pointer past, and must not overlap another such object.
    /// Solidity code may read all of it, so a byte left unwritten counts as an uninitialized read.
    fn check_new_object(&mut self, offset: LinearForm, shape: Shape) -> BoundsResult {
        let length = if shape.is_dynamic() {
            let stored = self
                .state
                .stored_numbers
                .iter()
                .find(|stored| stored.offset == offset);
            stored.ok_or(Unproved)?.number.clone()
        } else {
            LinearForm::constant(0)
        };
        let prover = &self.values.prover;
        require(prover.proves_small(&offset))?;
        let object = Interval::new(offset, &object_size(shape.extent, &length)?);

        require(!self.state.must_halt)?;
        self.hazards.reads_uninitialized |= !object.is_covered(&self.state.initialized, prover);
        let allocated_end = self.minimum_free_offset(&self.state.free_pointer)?;
        self.require_at_most(&object.end, &allocated_end)?;
        for other in &self.state.new_objects {
            require(object.is_disjoint(other, prover))?;
        }
        self.state.new_objects.push(object);
        Ok(())
    }

    fn require_at_most(&self, low: &LinearForm, high: &LinearForm) -> BoundsResult {
        require(self.values.prover.proves_at_most(low, high))
    }
}

/// The size of an object in bytes, without padding. `length` matters only for a dynamic array.
fn object_size(extent: Extent, length: &LinearForm) -> BoundsResult<LinearForm> {
    match extent {
        Extent::Bytes => Ok(length + WORD_SIZE),
        Extent::Words => {
            let data_size = length.scaled(WORD_SIZE).ok_or(Unproved)?;
            Ok(&data_size + WORD_SIZE)
        }
        Extent::Fixed(words) => Ok(LinearForm::constant(WORD_SIZE * i128::from(words))),
    }
}
