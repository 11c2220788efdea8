//! References that are held in one word within a container, and slices of memory.
//!
//! A zero word must mean no data. So a start and a length share the word, and any other reference is inverted.

use ferrosol_ir::{Failure, Value, Values};
use ferrosol_sema::ty::{Location, Ty};
use ferrosol_target::word::low_mask;
use smallvec::smallvec;

use super::Code;

const LENGTH_BITS: usize = 128;

impl<'a> Code<'_, 'a> {
    pub(super) fn pointer_to(&self, reference: &[Value]) -> Value {
        match *reference {
            [start, length] => self.or(
                self.shl(LENGTH_BITS, start),
                self.and(low_mask(LENGTH_BITS), length),
            ),
            _ => self.not(reference[0]),
        }
    }

    pub(super) fn pointed_at(&self, target: Ty<'a>, pointer: Value) -> Values {
        if self.width(target) == 2 {
            return smallvec![
                self.shr(LENGTH_BITS, pointer),
                self.and(low_mask(LENGTH_BITS), pointer)
            ];
        }
        self.fail_unless(pointer, Failure::UNSET_FUNCTION);
        smallvec![self.not(pointer)]
    }

    /// All of a dynamic array in memory, as a start and a length.
    pub(super) fn whole_slice(&self, ty: Ty<'a>, array: Value) -> Values {
        smallvec![
            self.add(array, 32),
            self.length(self.in_memory(ty), &[array])
        ]
    }

    /// A new array with the same elements. Those that are references still share their data.
    pub(super) fn copy_slice(&self, to: Ty<'a>, slice: &[Value]) -> Value {
        let array = self.allocate_array(to, slice[1]);
        let bytes = if to.is_byte_string() {
            slice[1]
        } else {
            self.shl(5, slice[1])
        };
        self.copy_bytes(self.add(array, 32), Location::Memory, slice[0], bytes);
        array
    }
}
