//! The interpreter's memory, which gives a meaning to the IR's promises about memory.
//!
//! It works like a memory sanitizer, with one shadow bit for each byte:
//!
//! - An [`Op::Object`] gets an address range of its own, far from the heap and from every other
//!   object. So it can be reached only through its own pointer, and no other address moves when a
//!   pass removes it. An access past its end, or after it is freed, is undefined behaviour.
//! - Memory whose contents are unspecified is *poisoned*: a new object, memory that has been freed,
//!   and memory that an object would take over in compiled code. It holds garbage until it is
//!   written.
//!
//! To read poison or to look at an object's address is harmless if nothing depends on the result.
//! So the run only records that this may have happened. The differential test then repeats the run
//! with other addresses and other garbage, and requires the same outcome.
//!
//! ```text
//! p = free_pointer       p is 0x80
//! mstore p, 7
//! o = object.1           o is 0x5a5a000000000000, and the heap is poisoned from 0x80 on
//! a = mload p            garbage: in compiled code, o may lie here
//! reclaim p              frees o, which was made after p was defined
//! b = mload o            undefined behaviour
//! ```

use std::ops::Range;

use indexmap::IndexSet;

use super::{Ending, Snapshot};
use crate::{Op, U256};

/// How a run ends if the compiler's own code finds the free memory pointer too low.
pub(super) const BAD_FREE_POINTER: Ending =
    Ending::Undefined("the free memory pointer is below the heap");

/// The word that holds the free memory pointer.
const FREE_POINTER_WORD: Range<usize> = Op::FREE_POINTER as usize..Op::ZERO_SLOT as usize;
/// An object's address is the base, plus its number shifted by this many bits.
const OBJECT_BITS: usize = 32;
/// The address that a snapshot gives to the first object that it finds.
const FIRST_CANONICAL_ADDRESS: U256 = U256::from_limbs([0, 0, 0, 0x0b1e_c700]);

/// The choices about memory that the IR leaves open. What a program does must not depend on them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MemoryLayout {
    /// Objects are allocated at the free memory pointer and freed memory is used again, as in
    /// compiled code.
    #[default]
    Contiguous,
    /// Each object has an address range of its own, and freed memory is poisoned.
    Isolated,
    /// Like `Isolated`, but at other addresses and with other garbage.
    Relocated,
}

impl MemoryLayout {
    /// The address of the first object.
    fn object_base(self) -> U256 {
        match self {
            MemoryLayout::Relocated => U256::from(0xa5a5_u64 << 48),
            MemoryLayout::Contiguous | MemoryLayout::Isolated => U256::from(0x5a5a_u64 << 48),
        }
    }

    /// What a poisoned byte holds.
    fn garbage(self) -> u8 {
        match self {
            MemoryLayout::Relocated => 0x5a,
            MemoryLayout::Contiguous | MemoryLayout::Isolated => 0xa5,
        }
    }
}

/// An address within the range of an object.
struct ObjectOffset {
    /// The number of objects that were made before this one.
    object: usize,
    offset: usize,
}

/// The heap or one object, with a flag for each byte that says whether it is poisoned.
#[derive(Default)]
struct ShadowedBytes {
    content: Vec<u8>,
    is_poisoned: Vec<bool>,
}

impl ShadowedBytes {
    /// Grows to at least `size` bytes. The new bytes are poisoned if there is `garbage`, and else
    /// zero.
    fn grow(&mut self, size: usize, garbage: Option<u8>) {
        if size > self.content.len() {
            self.content.resize(size, garbage.unwrap_or(0));
            self.is_poisoned.resize(size, garbage.is_some());
        }
    }

    fn poison_from(&mut self, start: usize, garbage: u8) {
        let start = start.min(self.content.len());
        self.content[start..].fill(garbage);
        self.is_poisoned[start..].fill(true);
    }

    /// The words in a range, with `None` for one that has a poisoned byte or lies past the end.
    fn words(&self, range: Range<usize>) -> impl Iterator<Item = Option<U256>> {
        range.step_by(32).map(|start| {
            let is_poisoned = self.is_poisoned.get(start..start + 32)?.contains(&true);
            (!is_poisoned).then(|| U256::from_be_slice(&self.content[start..start + 32]))
        })
    }
}

/// All the memory of one run.
pub(super) struct MemoryState {
    layout: MemoryLayout,
    /// The greatest size of the heap in bytes, and separately of all objects together.
    limit: usize,
    /// The ordinary memory, from address 0.
    heap: ShadowedBytes,
    /// From this address on, bytes that have never been touched are poisoned and not zero.
    poisoned_from: usize,
    /// The addresses between the memory that a function was given and its free memory pointer. No
    /// access may touch them.
    gap: Range<usize>,
    /// The objects in the order in which they were made. One that has been freed is `None`.
    objects: Vec<Option<ShadowedBytes>>,
    /// The total size of all objects so far, freed or not.
    object_bytes: usize,
    /// Whether a poisoned byte has been read.
    pub has_read_poison: bool,
}

impl MemoryState {
    pub(super) fn new(initial: &[u8], layout: MemoryLayout, limit: usize) -> MemoryState {
        let first_free = initial
            .get(FREE_POINTER_WORD)
            .map_or(0, |word| U256::from_be_slice(word).saturating_to());
        MemoryState {
            layout,
            limit,
            heap: ShadowedBytes {
                content: initial.to_vec(),
                is_poisoned: vec![false; initial.len()],
            },
            poisoned_from: usize::MAX,
            gap: initial.len()..first_free,
            objects: Vec::new(),
            object_bytes: 0,
            has_read_poison: false,
        }
    }

    /// The size of the heap, as `MSIZE` gives it.
    pub(super) fn size(&self) -> usize {
        self.heap.content.len()
    }

    /// The number of objects that have been made, freed or not.
    pub(super) fn object_count(&self) -> usize {
        self.objects.len()
    }

    pub(super) fn read(&mut self, start: U256, size: U256) -> Result<&[u8], Ending> {
        let (bytes, range) = self.locate(start, size)?;
        self.has_read_poison |= bytes.is_poisoned[range].contains(&true);
        // The flag could not be set while the bytes were borrowed, so they are looked up again.
        let (bytes, range) = self.locate(start, size)?;
        Ok(&bytes.content[range])
    }

    pub(super) fn read_word(&mut self, address: U256) -> Result<U256, Ending> {
        Ok(U256::from_be_slice(self.read(address, U256::from(32))?))
    }

    pub(super) fn write_word(&mut self, address: U256, word: U256) -> Result<(), Ending> {
        self.write(address, U256::from(32))?
            .copy_from_slice(&word.to_be_bytes::<32>());
        Ok(())
    }

    /// The bytes of a range, all of which the caller must overwrite.
    pub(super) fn write(&mut self, start: U256, size: U256) -> Result<&mut [u8], Ending> {
        let (bytes, range) = self.locate(start, size)?;
        bytes.is_poisoned[range.clone()].fill(false);
        Ok(&mut bytes.content[range])
    }

    /// Grows memory to hold a range, as a call does for its output area.
    pub(super) fn touch(&mut self, start: U256, size: U256) -> Result<(), Ending> {
        self.locate(start, size).map(|_| ())
    }

    pub(super) fn free_pointer(&mut self) -> Result<U256, Ending> {
        let pointer = self.read_word(U256::from(Op::FREE_POINTER))?;
        if pointer < Op::HEAP_BASE {
            return Err(BAD_FREE_POINTER);
        }
        Ok(pointer)
    }

    fn set_free_pointer(&mut self, pointer: U256) -> Result<(), Ending> {
        self.write_word(U256::from(Op::FREE_POINTER), pointer)
    }

    pub(super) fn allocate(&mut self, size: U256) -> Result<U256, Ending> {
        let start = self.free_pointer()?;
        self.set_free_pointer(start.wrapping_add(size))?;
        Ok(start)
    }

    pub(super) fn new_object(&mut self, words: u32) -> Result<U256, Ending> {
        let size = U256::from(32 * u64::from(words));
        if self.layout == MemoryLayout::Contiguous {
            return self.allocate(size);
        }
        let size = size.saturating_to();
        self.object_bytes = self.object_bytes.saturating_add(size);
        if self.object_bytes > self.limit {
            return Err(Ending::OutOfMemory);
        }
        // In compiled code, the object may lie at the free memory pointer.
        let unallocated = self.free_pointer()?;
        self.poison_heap_from(unallocated);

        let address = self.layout.object_base() + (U256::from(self.objects.len()) << OBJECT_BITS);
        let mut object = ShadowedBytes::default();
        object.grow(size, Some(self.layout.garbage()));
        self.objects.push(Some(object));
        Ok(address)
    }

    /// Frees the heap from `pointer` on, and all objects but the first `kept`.
    pub(super) fn reclaim(&mut self, pointer: U256, kept: usize) -> Result<(), Ending> {
        if self.layout == MemoryLayout::Contiguous {
            return self.set_free_pointer(pointer);
        }
        self.poison_heap_from(pointer);
        self.objects[kept..].fill_with(|| None);
        Ok(())
    }

    fn poison_heap_from(&mut self, address: U256) {
        let start = address.saturating_to();
        self.heap.poison_from(start, self.layout.garbage());
        self.poisoned_from = self.poisoned_from.min(start);
    }

    /// The object in whose range an address lies, even if that is past its end.
    fn object_at(&self, address: U256) -> Option<ObjectOffset> {
        let distance = address.checked_sub(self.layout.object_base())?;
        let object = usize::try_from(distance >> OBJECT_BITS).ok()?;
        let offset = distance.wrapping_to::<u32>() as usize;
        (object < self.objects.len()).then_some(ObjectOffset { object, offset })
    }

    /// Finds the bytes of a range, and grows the heap to hold it. An empty range may start
    /// anywhere.
    fn locate(
        &mut self,
        start: U256,
        size: U256,
    ) -> Result<(&mut ShadowedBytes, Range<usize>), Ending> {
        if size.is_zero() {
            return Ok((&mut self.heap, 0..0));
        }
        if let Some(ObjectOffset { object, offset }) = self.object_at(start) {
            let Some(bytes) = &mut self.objects[object] else {
                return Err(Ending::Undefined("a freed object is used"));
            };
            let end = offset.saturating_add(size.saturating_to());
            if end > bytes.content.len() {
                return Err(Ending::Undefined("an access leaves its object"));
            }
            return Ok((bytes, offset..end));
        }

        let range = start.saturating_to()..start.saturating_add(size).saturating_to::<usize>();
        if range.end > self.limit {
            return Err(Ending::OutOfMemory);
        }
        if !self.gap.is_empty() && range.start < self.gap.end && self.gap.start < range.end {
            return Err(Ending::Undefined(
                "an access leaves the memory that the function was given",
            ));
        }
        let heap_size = range.end.next_multiple_of(32);
        self.heap.grow(heap_size.min(self.poisoned_from), None);
        self.heap.grow(heap_size, Some(self.layout.garbage()));
        Ok((&mut self.heap, range))
    }

    /// What a caller can see once a function has returned `results`.
    ///
    /// Objects are renumbered in the order in which a traversal finds them, and addresses within
    /// them are replaced, also in `results`. So two runs agree even if one has made fewer objects.
    pub(super) fn snapshot(&self, results: &mut [U256]) -> Snapshot {
        let mut found = IndexSet::new();
        for result in results {
            *result = self.canonicalize(*result, &mut found);
        }
        let mut reachable = Vec::new();
        for word in self.heap.words(Op::ZERO_SLOT as usize..self.gap.start) {
            reachable.push(word.map(|word| self.canonicalize(word, &mut found)));
        }

        let mut next = 0;
        while let Some(&object) = found.get_index(next) {
            next += 1;
            let Some(bytes) = &self.objects[object] else {
                continue;
            };
            for word in bytes.words(0..bytes.content.len()) {
                reachable.push(word.map(|word| self.canonicalize(word, &mut found)));
            }
        }
        Snapshot {
            reachable,
            allocated: self.allocated_words(),
        }
    }

    /// If a word is an address in an object, adds that object to `found` and renumbers the address.
    fn canonicalize(&self, word: U256, found: &mut IndexSet<usize>) -> U256 {
        let Some(ObjectOffset { object, offset }) = self.object_at(word) else {
            return word;
        };
        let (index, _) = found.insert_full(object);
        FIRST_CANONICAL_ADDRESS + (U256::from(index) << OBJECT_BITS) + U256::from(offset)
    }

    /// The words between the first and the current free memory pointer. There are none if the run
    /// started with empty memory, since it then had no such pointer.
    fn allocated_words(&self) -> Vec<Option<U256>> {
        match self.heap.words(FREE_POINTER_WORD).next() {
            Some(Some(pointer)) if self.gap.start > 0 => {
                let end = pointer.saturating_to::<usize>().min(self.size());
                self.heap.words(self.gap.end..end).collect()
            }
            _ => Vec::new(),
        }
    }
}
