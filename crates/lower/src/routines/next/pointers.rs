//! Pointers, which hold a reference in one word of a container, and slices of memory.
//!
//! A new container is filled with zeros, so the zero word must mean "no data". A reference of two
//! words packs its start and its length into the halves of the word, which makes zero an empty
//! array. A reference of one word is stored inverted, and reading a zero word panics.

use ferrosol_ir::{Failure, Value, Values};
use ferrosol_sema::ty::{DataLocation, Ty};
use ferrosol_target::word::low_mask;
use smallvec::smallvec;

use crate::routines::TypedEmitter;

/// The number of low bits of a pointer that hold the length.
const LENGTH_BITS: usize = 128;

impl<'a> TypedEmitter<'_, 'a> {
    /// Returns the pointer word for a reference.
    pub(crate) fn pack_reference(&self, reference: &[Value]) -> Value {
        match *reference {
            [start, length] => self.or(
                self.shl(LENGTH_BITS, start),
                self.and(low_mask(LENGTH_BITS), length),
            ),
            _ => self.not(reference[0]),
        }
    }

    /// Returns the reference of type `target` that a pointer word holds.
    pub(crate) fn unpack_reference(&self, target: Ty<'a>, pointer: Value) -> Values {
        if self.width(target) == 2 {
            return smallvec![
                self.shr(LENGTH_BITS, pointer),
                self.and(low_mask(LENGTH_BITS), pointer)
            ];
        }
        self.fail_unless(pointer, Failure::UNSET_FUNCTION);
        smallvec![self.not(pointer)]
    }

    /// Returns the start and the length of a whole dynamic array in memory.
    pub(crate) fn whole_slice(&self, ty: Ty<'a>, array: Value) -> Values {
        smallvec![
            self.add(array, 32),
            self.length(self.in_memory(ty), &[array])
        ]
    }

    /// Copies a slice to a new array. The copy is shallow: elements that are references still share
    /// their data.
    pub(crate) fn copy_slice(&self, to: Ty<'a>, slice: &[Value]) -> Value {
        let array = self.allocate_array(to, slice[1]);
        let bytes = if to.is_byte_string() {
            slice[1]
        } else {
            self.shl(5, slice[1])
        };
        self.copy_bytes(self.add(array, 32), DataLocation::Memory, slice[0], bytes);
        array
    }
}
