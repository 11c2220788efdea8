//! The interpreter's memory, which gives the IR's promises about memory a meaning.
//!
//! An [`Op::Object`] gets an address range of its own, far from the heap and from every other object. So it can be
//! reached only through its own pointer, and no other address moves when a pass removes it. Memory that has been freed,
//! or that an object may have taken over, is poisoned: it holds garbage, and the run notes when that is read.

use super::{Ending, Snapshot};
use crate::{Op, U256};

pub(super) const BAD_FREE_POINTER: Ending =
    Ending::Undefined("the free memory pointer is below the heap");

/// An object's address is the base, plus its number shifted by this many bits.
const OBJECT_BITS: usize = 32;
/// What an address in the first object that a snapshot meets is replaced by.
const FIRST_CANONICAL_ADDRESS: U256 = U256::from_limbs([0, 0, 0, 0x0b1e_c700]);

/// The choices that the IR leaves open. What a program does must not depend on them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Layout {
    /// Objects are allocated at the free memory pointer and freed memory is used again, as in compiled code.
    #[default]
    Placed,
    /// Objects lie apart, and freed memory is poisoned.
    Apart,
    /// The same, at other addresses and with other garbage.
    Elsewhere,
}

impl Layout {
    fn object_base(self) -> U256 {
        U256::from(if self == Layout::Elsewhere {
            0xa5a5_u64 << 48
        } else {
            0x5a5a << 48
        })
    }

    fn garbage(self) -> u8 {
        if self == Layout::Elsewhere {
            0x5a
        } else {
            0xa5
        }
    }
}

#[derive(Default)]
struct Bytes {
    content: Vec<u8>,
    is_poisoned: Vec<bool>,
}

impl Bytes {
    fn grow(&mut self, size: usize, garbage: Option<u8>) {
        if size > self.content.len() {
            self.content.resize(size, garbage.unwrap_or(0));
            self.is_poisoned.resize(size, garbage.is_some());
        }
    }

    fn poison(&mut self, range: std::ops::Range<usize>, garbage: u8) {
        let range = range.start.min(self.content.len())..range.end.min(self.content.len());
        if range.start < range.end {
            self.content[range.clone()].fill(garbage);
            self.is_poisoned[range].fill(true);
        }
    }

    /// The whole words in a range, with `None` for one that has poison.
    fn words(&self, range: std::ops::Range<usize>) -> impl Iterator<Item = Option<U256>> {
        range.step_by(32).map(|start| {
            let is_poisoned = self.is_poisoned.get(start..start + 32)?.contains(&true);
            (!is_poisoned).then(|| U256::from_be_slice(&self.content[start..start + 32]))
        })
    }
}

pub(super) struct Memory {
    layout: Layout,
    limit: usize,
    heap: Bytes,
    /// From this address on, bytes that have never been touched are poisoned and not zero.
    poisoned_from: usize,
    /// The addresses between the memory that a function was given and its free memory pointer.
    gap: std::ops::Range<usize>,
    /// `None` once it is freed.
    objects: Vec<Option<Bytes>>,
    object_bytes: usize,
    /// Whether a byte with poison has been read.
    pub has_read_poison: bool,
}

impl Memory {
    pub(super) fn new(initial: &[u8], layout: Layout, limit: usize) -> Memory {
        let pointer = Op::FREE_POINTER as usize..Op::ZERO_SLOT as usize;
        let first_free = initial
            .get(pointer)
            .map_or(0, |word| U256::from_be_slice(word).saturating_to());
        Memory {
            layout,
            limit,
            heap: Bytes {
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

    pub(super) fn size(&self) -> usize {
        self.heap.content.len()
    }

    pub(super) fn object_count(&self) -> usize {
        self.objects.len()
    }

    pub(super) fn read(&mut self, start: U256, size: U256) -> Result<&[u8], Ending> {
        let (bytes, range) = self.locate(start, size)?;
        let is_poisoned = bytes.is_poisoned[range.clone()].contains(&true);
        self.has_read_poison |= is_poisoned;
        Ok(&self.locate(start, size)?.0.content[range])
    }

    /// The bytes of a range, all of which the caller overwrites.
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
        let pointer = U256::from_be_slice(self.read(U256::from(Op::FREE_POINTER), U256::from(32))?);
        if pointer < Op::HEAP_BASE {
            return Err(BAD_FREE_POINTER);
        }
        Ok(pointer)
    }

    fn set_free_pointer(&mut self, pointer: U256) -> Result<(), Ending> {
        self.write(U256::from(Op::FREE_POINTER), U256::from(32))?
            .copy_from_slice(&pointer.to_be_bytes::<32>());
        Ok(())
    }

    pub(super) fn allocate(&mut self, size: U256) -> Result<U256, Ending> {
        let start = self.free_pointer()?;
        self.set_free_pointer(start.wrapping_add(size))?;
        Ok(start)
    }

    pub(super) fn new_object(&mut self, words: u32) -> Result<U256, Ending> {
        let size = 32 * words as usize;
        if self.layout == Layout::Placed {
            return self.allocate(U256::from(size));
        }
        self.object_bytes += size;
        if self.object_bytes > self.limit {
            return Err(Ending::OutOfMemory);
        }
        // In compiled code the object would lie here.
        let unallocated = self.free_pointer()?.saturating_to();
        self.heap
            .poison(unallocated..usize::MAX, self.layout.garbage());
        self.poisoned_from = self.poisoned_from.min(unallocated);

        let address = self.layout.object_base() + (U256::from(self.objects.len()) << OBJECT_BITS);
        let mut object = Bytes::default();
        object.grow(size, Some(self.layout.garbage()));
        self.objects.push(Some(object));
        Ok(address)
    }

    /// Frees the heap from `pointer` on, and all objects but the first `kept`.
    pub(super) fn reclaim(&mut self, pointer: U256, kept: usize) -> Result<(), Ending> {
        if self.layout == Layout::Placed {
            return self.set_free_pointer(pointer);
        }
        self.heap
            .poison(pointer.saturating_to()..usize::MAX, self.layout.garbage());
        self.poisoned_from = self.poisoned_from.min(pointer.saturating_to());
        self.objects[kept..].fill_with(|| None);
        Ok(())
    }

    /// The number of the object in whose range an address lies, and the offset there.
    fn object_at(&self, address: U256) -> Option<(usize, usize)> {
        let distance = address.checked_sub(self.layout.object_base())?;
        let number = usize::try_from(distance >> OBJECT_BITS)
            .ok()
            .filter(|&number| number < self.objects.len())?;
        Some((number, distance.wrapping_to::<u32>() as usize))
    }

    /// Finds a range, and grows the heap to hold it. An empty one may start anywhere.
    fn locate(
        &mut self,
        start: U256,
        size: U256,
    ) -> Result<(&mut Bytes, std::ops::Range<usize>), Ending> {
        if size.is_zero() {
            return Ok((&mut self.heap, 0..0));
        }
        if let Some((number, offset)) = self.object_at(start) {
            let object = self.objects[number]
                .as_mut()
                .ok_or(Ending::Undefined("a freed object is used"))?;
            let end = offset.saturating_add(size.saturating_to());
            if end > object.content.len() {
                return Err(Ending::Undefined("an access leaves its object"));
            }
            return Ok((object, offset..end));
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
        let size = range.end.next_multiple_of(32);
        self.heap.grow(size.min(self.poisoned_from), None);
        self.heap.grow(size, Some(self.layout.garbage()));
        Ok((&mut self.heap, range))
    }

    /// What a caller can see once a function has returned `results`. Objects are numbered as they are met, and the
    /// addresses in them are replaced, in `results` too, so that two runs agree though one has made fewer objects.
    pub(super) fn snapshot(&mut self, results: &mut [U256]) -> Snapshot {
        let mut met: Vec<usize> = Vec::new();
        let canonical = |word: U256, met: &mut Vec<usize>| {
            let Some((number, offset)) = self.object_at(word) else {
                return word;
            };
            let index = met
                .iter()
                .position(|&other| other == number)
                .unwrap_or_else(|| {
                    met.push(number);
                    met.len() - 1
                });
            FIRST_CANONICAL_ADDRESS + (U256::from(index) << OBJECT_BITS) + U256::from(offset)
        };
        for result in results {
            *result = canonical(*result, &mut met);
        }
        let given = self.heap.words(Op::ZERO_SLOT as usize..self.gap.start);
        let mut reachable: Vec<_> = given
            .map(|word| word.map(|word| canonical(word, &mut met)))
            .collect();
        let mut next = 0;
        while let Some(&number) = met.get(next) {
            next += 1;
            if let Some(object) = &self.objects[number] {
                let words = object.words(0..object.content.len());
                reachable.extend(words.map(|word| word.map(|word| canonical(word, &mut met))));
            }
        }
        let pointer = self
            .heap
            .words(Op::FREE_POINTER as usize..Op::ZERO_SLOT as usize)
            .flatten()
            .next();
        let end = pointer
            .filter(|_| self.gap.start > 0)
            .map_or(0, |pointer| pointer.saturating_to::<usize>());
        Snapshot {
            reachable,
            allocated: self
                .heap
                .words(self.gap.end..end.min(self.size()))
                .collect(),
        }
    }
}
